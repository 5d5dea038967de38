(** Expansions in 1 / K: sums of coefficients times monomials in the large pool sizes. A coefficient
    may depend on the pool sizes within its estimate, so a remainder is an ordinary term. *)
From Coq Require Import Reals List Lra Lia Bool.
From Bignums Require Import BigQ.
From Interval Require Import Xreal Interval.
From Trilemma Require Import Estimates Coefficients.
Local Open Scope R_scope.

Section Expansions.
Context {chosen : setting}.
Notation terms := (list (list Z * estimate)).
Notation near_terms := (is_sum near).

(** ** Monomials *)

Definition total_degree := fold_right Z.add 0%Z.
Definition divide_degrees d e := merge Z.add d (map Z.opp e).
Definition is_constant := forallb (Z.eqb 0).

Lemma monomial_divide d e : monomial 0 d = monomial 0 e * monomial 0 (divide_degrees d e).
Proof.
  unfold divide_degrees. rewrite monomial_add, monomial_opp. field.
  apply Rgt_not_eq, monomial_positive.
Qed.

Lemma monomial_constant d : is_constant d = true -> forall j, monomial j d = 1.
Proof.
  induction d as [|[] d IH]; try easy. intros Hd j. cbn [monomial powerRZ].
  rewrite IH; [ring | auto].
Qed.

(** ** Lists of terms, by decreasing total degree *)

Lemma near_term d c y : near c y -> near_terms ((d, c) :: nil) (monomial 0 d * y).
Proof. exists y, 0. repeat split; [auto | ring]. Qed.

Definition prepend_term d c (l : terms) := if is_nil c then l else (d, c) :: l.

Lemma near_prepend_term d c l y z :
  near c y -> near_terms l z -> near_terms (prepend_term d c l) (monomial 0 d * y + z).
Proof.
  intros Hc Hl. unfold prepend_term. destruct is_nil eqn:E; [|now exists y, z].
  now rewrite (near_nil _ _ Hc E), Rmult_0_r, Rplus_0_l.
Qed.

Fixpoint insert_term d c (l : terms) : terms :=
  match l with
  | nil => prepend_term d c nil
  | (e, b) :: rest =>
      if is_constant (divide_degrees d e) then prepend_term e (plain_plus c b) rest
      else if (total_degree e <? total_degree d)%Z then prepend_term d c l
      else (e, b) :: insert_term d c rest
  end.

Lemma near_insert_term d c y l : near c y -> forall z,
  near_terms l z -> near_terms (insert_term d c l) (monomial 0 d * y + z).
Proof.
  intros Hc. induction l as [|[e b] l IH]; intros z Hl; [now apply near_prepend_term|].
  cbn [insert_term]. destruct is_constant eqn:E; [|case Z.ltb; [now apply near_prepend_term|]];
    destruct Hl as (u & v & Hb & Hl & ->).
  - rewrite (monomial_divide d e), (monomial_constant _ E), Rmult_1_r, <- Rplus_assoc,
      <- Rmult_plus_distr_l.
    auto using near_prepend_term, near_plain_plus.
  - exists u, (monomial 0 d * y + v). repeat split; [auto | now apply IH | ring].
Qed.

(** Adds to [start] the image of each term of [l], if [f] multiplies a term's value by a factor. *)
Definition add_images (f : list Z -> estimate -> list Z * estimate) (l start : terms) :=
  fold_right (fun t => let (d, c) := f (fst t) (snd t) in insert_term d c) start l.

Lemma near_add_images f factor start z l : near_terms start z ->
  (forall d c y, near c y -> exists v, near (snd (f d c)) v /\
     monomial 0 (fst (f d c)) * v = factor * (monomial 0 d * y)) ->
  forall x, near_terms l x -> near_terms (add_images f l start) (factor * x + z).
Proof.
  intros Hstart Hf. induction l as [|[d c] l IH]; intros x.
  { intros ->. now rewrite Rmult_0_r, Rplus_0_l. }
  intros (y & rest & Hc & Hl & ->). destruct (Hf d c y Hc) as (v & Hv & E).
  rewrite Rmult_plus_distr_l, Rplus_assoc, <- E. cbn [add_images fold_right fst snd].
  destruct (f d c). apply near_insert_term; [exact Hv | now apply IH].
Qed.

Definition multiply_terms (a b : terms) :=
  fold_right (fun t => add_images (fun d c => (merge Z.add (fst t) d, plain_times (snd t) c)) b)
    nil a.

Lemma near_multiply_terms a b y : near_terms b y -> forall x,
  near_terms a x -> near_terms (multiply_terms a b) (x * y).
Proof.
  intros Hb. induction a as [|[e c] a IH]; intros x; [intros ->; apply Rmult_0_l|].
  intros (u & z & Hc & Ha & ->). rewrite Rmult_plus_distr_r.
  apply near_add_images; [now apply IH | | exact Hb]. intros d c' v Hv. exists (u * v).
  cbn [fst snd]. rewrite monomial_add. split; [now apply near_plain_times | ring].
Qed.

(** Rewrites c K^d as (c K^(d - e)) K^e, where e is [target d], and encloses the coefficient. *)
Definition regroup (target : list Z -> list Z) (l : terms) :=
  add_images (fun d c => let e := target d in let ratio := divide_degrees d e in
    if is_constant ratio then (d, c) else (e, Range nil (times_monomial ratio (range c)))) l nil.

Lemma near_regroup target l x : near_terms l x -> near_terms (regroup target l) x.
Proof.
  intros Hl. replace x with (1 * x + 0) by ring. apply near_add_images; [easy | | exact Hl].
  intros d c y Hc. cbv zeta. case is_constant; cbn [fst snd]; [exists y; split; [auto | ring]|].
  eexists. split; [apply near_plain, (inside_monomial _ _ _ (inside_range _ _ Hc) O)|].
  rewrite (monomial_divide d (target d)). ring.
Qed.

(** Increments the first occurrence of the minimum. *)
Fixpoint increment_minimum (d : list Z) :=
  match d with
  | nil => nil
  | a :: rest => if forallb (Z.leb a) rest then (a + 1)%Z :: rest else a :: increment_minimum rest
  end.

(** A term more than three degrees below the leading one joins the remainder. *)
Definition truncate (l : terms) :=
  match l with
  | nil => nil
  | (top, _) :: _ => regroup (fun d => let relative := divide_degrees d top in
      merge Z.add top (Z.iter (-3 - total_degree relative) increment_minimum relative)) l
  end.

Lemma near_truncate l x : near_terms l x -> near_terms (truncate l) x.
Proof. destruct l as [|[]]; [easy | apply near_regroup]. Qed.

(** ** Series as estimates *)

Definition get_terms e : terms :=
  match e with
  | Series l _ _ => l
  | Range d i => (d, Range nil i) :: nil
  | Pool j => (fst (factored e), integer 1) :: nil
  | _ => prepend_term nil e nil
  end.

Lemma near_get_terms e x : near e x -> near_terms (get_terms e) x.
Proof.
  intros He. pose proof (near_prepend_term nil e nil x 0 He eq_refl) as Hconstant.
  cbn [monomial] in Hconstant. rewrite Rmult_1_l, Rplus_0_r in Hconstant.
  destruct e; try exact Hconstant; [| | apply He].
  - apply near_blur in He as (y & Hy & ->). apply near_term.
    change (1 <= y <= 1) in Hy. replace y with 1 by lra. apply near_integer.
  - destruct He as (y & Hy & ->). now apply near_term, near_plain.
Qed.

Fixpoint enclose_terms (l : terms) :=
  match l with
  | nil => integer 0
  | (d, c) :: rest => plain_plus (Range d (range c)) (enclose_terms rest)
  end.

Lemma near_enclose_terms l : forall x, near_terms l x -> near (enclose_terms l) x.
Proof.
  induction l as [|[d c] l IH]; intros x; [intros ->; apply near_integer|].
  intros (y & z & Hc%inside_range & Hl & ->). apply near_plain_plus; [now exists y | auto].
Qed.

Definition make_series (l : terms) :=
  let series := let (d, i) := factored (enclose_terms l) in Series l d i in
  match l with
  | nil => integer 0
  | (d, c) :: nil => if is_constant d then c else series
  | _ => series
  end.

Lemma near_make_series l x : near_terms l x -> near (make_series l) x.
Proof.
  intros Hl. assert (Hseries : near (let (d, i) := factored (enclose_terms l) in Series l d i) x).
  { generalize (near_blur _ _ (near_enclose_terms _ _ Hl)). unfold blur. destruct factored.
    now split. }
  destruct l as [|[d c] [|]]; [rewrite Hl; apply near_integer | | exact Hseries].
  unfold make_series. destruct is_constant eqn:E; [|exact Hseries].
  destruct Hl as (y & z & Hc & -> & ->). now rewrite (monomial_constant _ E), Rmult_1_l, Rplus_0_r.
Qed.

Definition add_series a b := make_series (truncate (add_images pair (get_terms a) (get_terms b))).
Definition multiply_series a b :=
  make_series (truncate (multiply_terms (get_terms a) (get_terms b))).

Lemma near_add_series a b x y : near a x -> near b y -> near (add_series a b) (x + y).
Proof.
  intros. apply near_make_series, near_truncate. rewrite <- (Rmult_1_l x).
  apply near_add_images; auto using near_get_terms. intros d c v Hv. exists v.
  now rewrite Rmult_1_l.
Qed.

Lemma near_multiply_series a b x y : near a x -> near b y -> near (multiply_series a b) (x * y).
Proof.
  intros. apply near_make_series, near_truncate, near_multiply_terms; now apply near_get_terms.
Qed.

(** ** Signs *)

Definition is_signed (negative : bool) c :=
  match I.sign_strict (range c) with Xlt => negative | Xgt => negb negative | _ => false end.

Lemma is_signed_sound negative c y :
  near c y -> is_signed negative c = true -> if negative then y < 0 else 0 < y.
Proof.
  intros Hc%inside_range. unfold is_signed. generalize (I.sign_strict_correct (range c)).
  destruct I.sign_strict, negative; try easy; intros Hsign _; apply (Hsign _ Hc).
Qed.

(** Each term is merged into the first one whose monomial is a multiple of its own. So
    1 / K + 1 / M - 1 / (K M) is positive. *)
Definition has_signed_terms negative (l : terms) :=
  let find_multiple d :=
    match find (fun t => forallb (Z.leb 0) (divide_degrees (fst t) d)) l with
    | Some t => fst t
    | None => d
    end in
  match regroup find_multiple l with
  | nil => false
  | merged => forallb (fun t => is_signed negative (snd t)) merged
  end.

Lemma has_signed_terms_sound negative l x :
  near_terms l x -> has_signed_terms negative l = true -> if negative then x < 0 else 0 < x.
Proof.
  unfold has_signed_terms. cbv zeta. set (target := fun d : list Z => _).
  intros Hl%(near_regroup target). revert x Hl.
  induction (regroup target l) as [|[d c] rest IH]; [easy|].
  intros x (y & z & Hc & Hrest & ->) [Hy%(is_signed_sound _ _ _ Hc) Hall]%andb_prop.
  pose proof (monomial_positive d 0).
  destruct rest; [rewrite Hrest | specialize (IH z Hrest Hall)]; destruct negative; nra.
Qed.

(** ** Integers *)

Definition is_polynomial : terms -> bool :=
  forallb (fun t =>
    match snd t with Fraction (BigQ.Qz _) => forallb (Z.leb 0) (fst t) | _ => false end).

Lemma is_polynomial_sound l : is_polynomial l = true -> forall x,
  near_terms l x -> exists z, x = IZR z.
Proof.
  induction l as [|[d c] l IH]; [intros _ x ->; now exists 0%Z|].
  intros [Hd Hl]%andb_prop x (y & rest & Hc & (z & ->)%(IH Hl) & ->).
  destruct c as [[a|]| | | | |]; try easy. cbn [fst snd] in Hd.
  assert (Hmonomial : forall j, exists m, monomial j d = IZR m).
  { induction d as [|k d IHd]; intros j; [now exists 1%Z|].
    apply andb_prop in Hd as [Hk%Z.leb_le Hd]. cbn [monomial]. destruct (IHd Hd (S j)) as [m ->].
    rewrite <- (Z2Nat.id k Hk), <- pow_powerRZ, pow_IZR, <- mult_IZR. eauto. }
  destruct (Hmonomial O) as [m ->]. exists (m * BigZ.to_Z a + z)%Z.
  rewrite plus_IZR, mult_IZR, Hc. unfold real_of, Q2R. simpl. field.
Qed.

End Expansions.
