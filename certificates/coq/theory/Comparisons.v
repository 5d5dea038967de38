(** Comparison of estimates, and the operations that need it. *)
From Coq Require Import Reals Qreals List Lra Lia Psatz Bool.
From Flocq Require Raux.
From Bignums Require Import BigQ.
From Interval Require Import Xreal Basic Interval Specific_bigint Specific_ops Float_full.
From Coq Require Import QArith_base Qround.
From Trilemma Require Import Estimates Arithmetic.
From Trilemma Require Expansions.
Local Open Scope R_scope.

Section Comparisons.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).

(** Which of x < y, x = y and x > y are still possible. *)
Record order := { may_be_less : bool; may_be_equal : bool; may_be_greater : bool }.

Definition allows o x y :=
  (may_be_less o = false -> y <= x) /\ (may_be_equal o = false -> x <> y) /\
    (may_be_greater o = false -> x <= y).

Definition sign_of_range i :=
  {| may_be_less := match I.sign_large i with Xeq | Xgt => false | _ => true end;
     may_be_equal := match I.sign_strict i with Xlt | Xgt => false | _ => true end;
     may_be_greater := match I.sign_large i with Xeq | Xlt => false | _ => true end |}.

Definition sign e : order :=
  match e with
  | Fraction q =>
      match BigQ.compare q BigQ.zero with
      | Lt => Build_order true false false | Eq => Build_order false true false | Gt =>
        Build_order false false true
      end
  | Series terms _ i =>
      if Expansions.has_signed_terms true terms then Build_order true false false
      else if Expansions.has_signed_terms false terms then Build_order false false true
      else sign_of_range i
  | _ => sign_of_range (snd (factored e))
  end.

Lemma sign_allows e x : near e x -> allows (sign e) x 0.
Proof.
  intros He. enough (allows (sign_of_range (snd (factored e))) x 0).
  { destruct e; auto; cbn [sign].
    - rewrite He. case real_of_compare; reals_of; repeat split; simpl; easy || lra.
    - pose proof (fun negative => Expansions.has_signed_terms_sound negative _ _ (proj1 He))
        as Hsign.
      destruct (Expansions.has_signed_terms true) eqn:E;
        [|clear E; destruct (Expansions.has_signed_terms false) eqn:E; [|auto]];
        apply Hsign in E; repeat split; simpl; easy || lra. }
  apply near_blur in He. unfold blur in He. destruct (factored e) as [d i], He as (y & Hy & ->).
  pose proof (monomial_positive d 0). unfold sign_of_range. cbn [snd].
  generalize (I.sign_large_correct i) (I.sign_strict_correct i). intros Hlarge Hstrict.
  repeat split; cbn [may_be_less may_be_equal may_be_greater];
    [destruct (I.sign_large i) | destruct (I.sign_strict i) | destruct (I.sign_large i)];
      try discriminate; intros _;
    first [injection (Hlarge _ Hy) as E | destruct (Hlarge _ Hy) as [_ E] | idtac].
  all: try (simpl in E; nra).
  all: destruct (Hstrict _ Hy) as [_ E']; simpl in E'; nra.
Qed.

Definition is_fraction e := match e with Fraction _ => true | _ => false end.

Definition compare a b : order :=
  match is_fraction a && is_fraction b, exact_log a, exact_log b with
  | false, Some l, Some m => sign (minus l m)
  | _, _, _ => sign (minus a b)
  end.

Lemma compare_allows a b x y : near a x -> near b y -> allows (compare a b) x y.
Proof.
  intros Ha Hb. unfold compare. assert (Hplain : allows (sign (minus a b)) x y).
  { destruct (sign_allows _ _ (near_minus _ _ _ _ Ha Hb)) as (H1 & H2 & H3).
    repeat split; [intros ?%H1 | intros ?%H2 | intros ?%H3]; lra. }
  destruct (_ && _), (exact_log a) as [l|] eqn:La, (exact_log b) as [m|] eqn:Lb; try exact Hplain.
  apply (near_exact_log _ _ _ Ha) in La as [Hx La].
  apply (near_exact_log _ _ _ Hb) in Lb as [Hy Lb].
  destruct (sign_allows _ _ (near_minus _ _ _ _ La Lb)) as (H1 & H2 & H3).
  pose proof (ln_increasing x y Hx). pose proof (ln_increasing y x Hy).
  repeat split; [intros ?%H1 | intros ?%H2 -> | intros ?%H3]; lra.
Qed.

Definition between a b := Range nil (I.join (range a) (range b)).

Lemma near_between a b x y z : near a x -> near b y -> x <= z <= y \/ y <= z <= x ->
  near (between a b) z.
Proof.
  intros Ha%inside_range Hb%inside_range Hz. apply near_plain.
  destruct Hz as [Hz|Hz]; (eapply contains_connected; [| | exact Hz]); apply I.join_correct; auto.
Qed.

Definition larger a b :=
  let o := compare a b in if may_be_less o then if may_be_greater o then between a b else b else a.

Lemma near_larger a b x y : near a x -> near b y -> near (larger a b) (Rmax x y).
Proof.
  intros Ha Hb. destruct (compare_allows _ _ _ _ Ha Hb) as (H1 & _ & H3). unfold larger.
  destruct may_be_less; [destruct may_be_greater; [|rewrite Rmax_right; auto] | rewrite Rmax_left;
    auto].
  apply (near_between _ _ _ _ _ Ha Hb). unfold Rmax. case Rle_dec; lra.
Qed.

Definition smaller a b :=
  let o := compare a b in if may_be_less o then if may_be_greater o then between a b else a else b.

Lemma near_smaller a b x y : near a x -> near b y -> near (smaller a b) (Rmin x y).
Proof.
  intros Ha Hb. destruct (compare_allows _ _ _ _ Ha Hb) as (H1 & _ & H3). unfold smaller.
  destruct may_be_less; [destruct may_be_greater; [|rewrite Rmin_left; auto] | rewrite Rmin_right;
    auto].
  apply (near_between _ _ _ _ _ Ha Hb). unfold Rmin. case Rle_dec; lra.
Qed.

Definition magnitude a :=
  let o := sign a in
  if may_be_less o then if may_be_greater o then Range nil (I.abs (range a)) else opposite a else a.

Lemma near_magnitude a x : near a x -> near (magnitude a) (Rabs x).
Proof.
  intros Ha. destruct (sign_allows _ _ Ha) as (H1 & _ & H3). unfold magnitude.
  destruct may_be_less;
    [destruct may_be_greater; [|rewrite Rabs_left1; auto using near_opposite] | rewrite Rabs_pos_eq;
    auto].
  apply near_plain, (I.abs_correct _ (Xreal x)), inside_range, Ha.
Qed.

Definition square_root a :=
  if is_nil a then a else
  match exact_log a with
  | Some l => exp_of (times (inverse (integer 2)) l)
  | None => if is_series a && Expansions.is_signed false a then exp_of (times half (log_of a))
            else Range nil (I.sqrt precision (range a))
  end.

Lemma near_square_root a x : near a x -> near (square_root a) (sqrt x).
Proof.
  intros Ha. unfold square_root.
  destruct is_nil eqn:E; [pose proof (near_nil _ _ Ha E) as ->; now rewrite sqrt_0|].
  destruct exact_log eqn:L.
  { apply (near_exact_log _ _ _ Ha) in L as [Hx L]. rewrite <- Rpower_sqrt by auto.
    apply near_exp. auto using near_times, near_inverse, near_integer. }
  destruct andb eqn:Hx; [|apply near_plain, (I.sqrt_correct _ _ (Xreal x)), inside_range, Ha].
  apply andb_prop in Hx as [_ Hx%(Expansions.is_signed_sound _ _ _ Ha)].
  rewrite <- Rpower_sqrt by auto. apply near_exp. auto using near_times, near_half, near_log.
Qed.

Definition guess_floor a : Z :=
  match a with
  | Fraction q => Qfloor (BigQ.to_Q q)
  | _ => match I.midpoint (range a) with
         | Float m e => Z.shiftl (BigZ.to_Z m) (Z.min (BigZ.to_Z e) (Z.pos bits))
         | _ => 0%Z
         end
  end.

Definition floor_of a :=
  let z := guess_floor a in
  let next := compare a (integer (z + 1)) in
  if may_be_less (compare a (integer z)) || may_be_equal next || may_be_greater next
  then Range nil (I.nearbyint rnd_DN (range a)) else integer z.

Lemma near_floor a x : near a x -> near (floor_of a) (IZR (Raux.Zfloor x)).
Proof.
  intros Ha. unfold floor_of. set (z := guess_floor a). destruct (_ || _) eqn:E.
  { apply near_plain, (I.nearbyint_correct rnd_DN _ (Xreal x)), inside_range, Ha. }
  rewrite !orb_false_iff in E. destruct E as [[H1 H2] H3].
  apply (compare_allows _ _ _ _ Ha (near_integer _)) in H1, H2, H3.
  rewrite (Raux.Zfloor_imp z) by lra. apply near_integer.
Qed.

(** A quotient of logarithms, such as log 8 / log 4, is exact if it is a fraction whose denominator
    divides the least common multiple of 1, ..., 16. *)
Definition quotient a b :=
  let rough := over a b in
  let is_logarithm e := match e with Logarithm _ _ _ => true | _ => false end in
  if is_logarithm a && is_logarithm b then
    let scale := integer 720720 in
    let guess := over (integer (guess_floor (plus (times rough scale) (inverse (integer 2))))) scale
      in
    if is_nil (minus a (times guess b)) then guess else rough
  else rough.

Lemma near_quotient a b x y : near a x -> near b y -> y <> 0 -> near (quotient a b) (x / y).
Proof.
  intros Ha Hb Hy. pose proof (near_over _ _ _ _ Ha Hb) as Hrough.
  unfold quotient. destruct (_ && _); [|exact Hrough]. set (z := guess_floor _). clearbody z.
  generalize (near_over _ _ _ _ (near_integer z) (near_integer 720720)).
  generalize (over (integer z) (integer 720720)). intros guess Hguess.
  destruct is_nil eqn:E; [|auto].
  apply (near_nil _ _ (near_minus _ _ _ _ Ha (near_times _ _ _ _ Hguess Hb))) in E.
  apply Rminus_diag_uniq in E. rewrite E.
  now replace (_ * y / y) with (IZR z / 720720) by (field; auto).
Qed.

End Comparisons.
