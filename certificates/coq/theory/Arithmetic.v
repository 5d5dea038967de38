(** Arithmetic on estimates. If an operand is a series, so is the result. For each operation, a
    lemma says that it follows the real one. *)
From Coq Require Import Reals Qreals List Lra Lia Psatz Bool.
From Flocq Require Raux.
From Bignums Require Import BigQ.
From Interval Require Import Xreal Basic Interval Specific_bigint Specific_ops Float_full.
From Coq Require Import QArith_base Qround.
From Trilemma Require Import Estimates Coefficients Expansions Remainders.
Export Coefficients.
Local Open Scope R_scope.

(** [Export] does not provide qualified names. *)
Notation integer := Coefficients.integer.
Notation near_integer := Coefficients.near_integer.

Section Arithmetic.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).

Definition is_series e := match e with Series _ _ _ => true | _ => false end.

Definition plus a b := if is_series a || is_series b then add_series a b else plain_plus a b.
Definition times a b := if is_series a || is_series b then multiply_series a b else plain_times a b.

Lemma near_plus a b x y : near a x -> near b y -> near (plus a b) (x + y).
Proof. unfold plus. case orb; [apply near_add_series | apply near_plain_plus]. Qed.
Lemma near_times a b x y : near a x -> near b y -> near (times a b) (x * y).
Proof. unfold times. case orb; [apply near_multiply_series | apply near_plain_times]. Qed.

Definition opposite a :=
  match a with Range d i => Range d (I.neg i) | _ => times (integer (-1)) a end.

Lemma near_opposite a x : near a x -> near (opposite a) (- x).
Proof.
  intros Ha. pose proof (near_times _ _ _ _ (near_integer (-1)) Ha) as Hproduct.
  replace (-1 * x) with (- x) in Hproduct by ring. destruct a; try exact Hproduct.
  destruct Ha as (y & Hy & ->). exists (- y). split; [exact (I.neg_correct _ _ Hy) | ring].
Qed.

(** a + g (b + g (c + g d)) *)
Definition evaluate_cubic a b c d g := plus a (times g (plus b (times g (plus c (times g d))))).

Lemma near_cubic a b c d g x y z w u v : near a x -> near b y -> near c z -> near d w ->
  near g u -> v = x + u * (y + u * (z + u * w)) -> near (evaluate_cubic a b c d g) v.
Proof. intros ? ? ? ? ? ->. now repeat (apply near_plus || apply near_times). Qed.

Definition is_nonzero e :=
  let c := Range nil (snd (factored e)) in is_signed true c || is_signed false c.

Lemma is_nonzero_sound e x : near e x -> is_nonzero e = true -> x <> 0.
Proof.
  intros He. unfold is_nonzero. factor e He. apply near_plain in He.
  intros [E|E]%orb_prop; apply (is_signed_sound _ _ _ He) in E;
    (apply Rmult_integral_contrapositive_currified; [apply Rgt_not_eq, monomial_positive | lra]).
Qed.

(** With l the leading term of x, and g = 1 - x / l: 1 / x = (1 + g + g^2 + g^3 l / x) / l. *)
Definition inverse a :=
  match a with
  | Series ((d, c) :: rest) _ _ =>
      if is_nonzero a && is_nonzero c then
        let scale := make_series ((map Z.opp d, plain_inverse c) :: nil) in
        let g := opposite (times scale (make_series rest)) in
        let last := plain_inverse (plain_times scale a) in
        times scale (evaluate_cubic (integer 1) (integer 1) (integer 1) last g)
      else plain_inverse a
  | _ => plain_inverse a
  end.

Lemma near_inverse a x : near a x -> near (inverse a) (/ x).
Proof.
  intros Ha. pose proof (near_plain_inverse _ _ Ha) as Hplain.
  destruct a as [| | | | |[|[d c] rest] e i]; try exact Hplain. unfold inverse.
  destruct andb eqn:E; [|exact Hplain]. apply andb_prop in E as [Hx%(is_nonzero_sound _ _ Ha) Hy].
  destruct (proj1 Ha) as (y & z & Hc & Hrest%near_make_series & E).
  apply (is_nonzero_sound _ _ Hc) in Hy. pose proof (monomial_positive d 0) as Hpositive.
  pose proof (near_make_series _ _ (near_term (map Z.opp d) _ _ (near_plain_inverse _ _ Hc)))
    as Hscale.
  rewrite monomial_opp in Hscale. set (s := / monomial 0 d * / y) in *.
  replace (/ x) with (s * / (s * x)) by (unfold s; field; lra). apply near_times; [exact Hscale|].
  eapply near_cubic; [apply near_integer .. | | |].
  - exact (near_plain_inverse _ _ (near_plain_times _ _ _ _ Hscale Ha)).
  - exact (near_opposite _ _ (near_times _ _ _ _ Hscale Hrest)).
  - unfold s. rewrite E in *. field. lra.
Qed.

Definition minus a b := plus a (opposite b).
Definition over a b := times a (inverse b).

Lemma near_minus a b x y : near a x -> near b y -> near (minus a b) (x - y).
Proof. intros. now apply near_plus, near_opposite. Qed.
Lemma near_over a b x y : near a x -> near b y -> near (over a b) (x / y).
Proof. intros. now apply near_times, near_inverse. Qed.

(** ** The exponential and the logarithm, as Taylor polynomials of a small series g *)

Definition half := plain_inverse (integer 2).

Lemma near_half : near half (/ 2).
Proof. apply near_plain_inverse, near_integer. Qed.

Definition is_small g :=
  is_signed false (plain_plus g half) && is_signed true (plain_plus g (opposite half)).

Lemma is_small_sound g u : near g u -> is_small g = true -> - / 2 <= u <= / 2.
Proof.
  intros Hg [Hlower Hupper]%andb_prop.
  apply (is_signed_sound _ _ _ (near_plain_plus _ _ _ _ Hg near_half)) in Hlower.
  apply (is_signed_sound _ _ _ (near_plain_plus _ _ _ _ Hg (near_opposite _ _ near_half)))
    in Hupper.
  lra.
Qed.

Definition range_up_to z := Range nil (I.join (range (integer 0)) (range (integer z))).

Lemma near_range_up_to z x : 0 <= x <= IZR z -> near (range_up_to z) x.
Proof.
  intros Hx. apply near_plain. eapply contains_connected; [| | exact Hx];
    apply I.join_correct; [left | right]; apply inside_range, near_integer.
Qed.

(** The constant term of a series, if it is the leading one, and the other terms. *)
Definition split_constant a :=
  match a with
  | Series ((d, c) :: rest) _ _ => if is_constant d then (c, make_series rest) else (integer 0, a)
  | _ => (integer 0, a)
  end.

Lemma near_split_constant a x : near a x ->
  exists y z, near (fst (split_constant a)) y /\ near (snd (split_constant a)) z /\ x = y + z.
Proof.
  intros Ha. assert (Hwhole : exists y z, near (integer 0) y /\ near a z /\ x = y + z).
  { exists 0, x. split; [apply near_integer | split; [auto | ring]]. }
  destruct a as [| | | | |[|[d c] rest] e i]; try exact Hwhole. unfold split_constant.
  destruct is_constant eqn:E; [|exact Hwhole].
  destruct Ha as [(y & z & Hc & Hrest%near_make_series & ->) _]. exists y, z.
  now rewrite (monomial_constant _ E), Rmult_1_l.
Qed.

Definition exp_of a :=
  if negb (is_series a) then plain_exp a else
  let (c, g) := split_constant a in
  if is_small g
  then times (plain_exp c) (evaluate_cubic (integer 1) (integer 1) half (range_up_to 2) g)
  else plain_exp a.

Lemma near_exp a x : near a x -> near (exp_of a) (exp x).
Proof.
  intros Ha. pose proof (near_plain_exp _ _ Ha) as Hplain. unfold exp_of. case negb; [auto|].
  destruct (near_split_constant _ _ Ha) as (y & z & Hc & Hg & ->), (split_constant a) as [c g].
  destruct is_small eqn:E; [|auto].
  destruct (exp_remainder z (is_small_sound _ _ Hg E)) as (w & Hw%near_range_up_to & Hexp).
  rewrite exp_plus. apply near_times; [now apply near_plain_exp|].
  apply (near_cubic _ _ _ _ _ _ _ _ _ _ _ (near_integer 1) (near_integer 1) near_half Hw Hg). lra.
Qed.

Definition log_of a :=
  if negb (is_series a) then plain_log a else
  let (c, rest) := split_constant a in
  let g := over rest c in
  if is_signed false c && is_small g
  then evaluate_cubic (plain_log c) (integer 1) (opposite half) (range_up_to 2) g
  else plain_log a.

Lemma near_log a x : near a x -> near (log_of a) (ln x).
Proof.
  intros Ha. pose proof (near_plain_log _ _ Ha) as Hplain. unfold log_of. case negb; [auto|].
  destruct (near_split_constant _ _ Ha) as (y & z & Hc & Hz & ->), (split_constant a) as [c rest].
  pose proof (near_over _ _ _ _ Hz Hc) as Hg. cbn [fst snd] in *. destruct andb eqn:E; [|auto].
  apply andb_prop in E as [Hy%(is_signed_sound _ _ _ Hc) Hsmall%(is_small_sound _ _ Hg)].
  destruct (log_remainder _ Hsmall) as (w & Hw%near_range_up_to & Hlog).
  apply (near_cubic _ _ _ _ _ _ _ _ _ _ _ (near_plain_log _ _ Hc) (near_integer 1)
    (near_opposite _ _ near_half) Hw Hg).
  replace (y + z) with (y * (1 + z / y)) by (field; lra). rewrite ln_mult; lra.
Qed.

(** ** Integer powers *)

Definition raised a (z : Z) :=
  match a, z with
  | _, Z0 => integer 1
  | Fraction q, Z.pos _ => if fits (z * size q) then Fraction (BigQ.power q z)
    else Range nil (I.power_int precision (range a) z)
  | _, _ =>
      match exact_log a with
      | Some l => exp_of (times (integer z) l)
      | None => if (Z.abs z <=? if is_series a then 64 else 8)%Z
                then (if (0 <? z)%Z then fun e => e
                  else inverse) (Nat.iter (Z.abs_nat z) (times a) (integer 1))
                else Range nil (I.power_int precision (range a) z)
      end
  end.

Lemma near_raised a x z : near a x -> near (raised a z) (powerRZ x z).
Proof.
  intros Ha. pose proof (near_plain _ _ (inside_power _ _ z (inside_range _ _ Ha))) as Hrange.
  assert (Hiter : forall k, near (Nat.iter k (times a) (integer 1)) (x ^ k)).
  { induction k; [apply near_integer | now apply near_times]. }
  assert (Hrest : near match exact_log a with
      | Some l => exp_of (times (integer z) l)
      | None => if (Z.abs z <=? if is_series a then 64 else 8)%Z
                then (if (0 <? z)%Z then fun e => e
                  else inverse) (Nat.iter (Z.abs_nat z) (times a) (integer 1))
                else Range nil (I.power_int precision (range a) z)
      end (powerRZ x z)).
  { destruct exact_log eqn:E.
    - apply (near_exact_log _ _ _ Ha) in E as [Hx Hl]. rewrite powerRZ_Rpower by auto.
      apply near_exp. auto using near_times, near_integer.
    - case Z.leb; [|auto].
      destruct z; [apply (near_inverse _ _) in Ha | apply Hiter | apply near_inverse, Hiter].
      cbn [powerRZ]. rewrite <- Rinv_1. apply near_inverse, near_integer. }
  destruct a, z; try exact Hrest; try apply near_integer. unfold raised. case fits; [|auto].
  cbn [near] in *. rewrite real_of_power, Ha; auto.
Qed.

End Arithmetic.
