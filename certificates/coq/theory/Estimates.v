(** Computable knowledge of a real number: an exact form while that stays small, else an interval.
    *)
From Coq Require Import Reals Qreals List Lra Lia Psatz Bool.
From Flocq Require Raux.
From Bignums Require Import BigQ.
From Interval Require Import Xreal Basic Interval Specific_bigint Specific_ops Float_full.
From Coq Require Import QArith_base Qround.
Local Open Scope R_scope.

Module Binary := SpecificFloat BigIntRadix2.
Module I := FloatIntervalFull Binary.

(** The precision of intervals, and pool sizes of which only a lower bound is known. *)
Class setting := {
  bits : positive;
  least_pool : positive;
  pool_sizes : list Z;
  pools_are_large : Forall (Z.le (Z.pos least_pool)) pool_sizes }.

(** A [Series] is a sum of coefficients times monomials in the pool sizes, with its [Range]. *)
Inductive estimate :=
  | Fraction (q : bigQ)
  | Logarithm (q c u : bigQ)
  | Exponential (e : estimate)
  | Pool (j : nat)
  | Range (degrees : list Z) (i : I.type)
  | Series (terms : list (list Z * estimate)) (degrees : list Z) (i : I.type).

Definition real_of (q : bigQ) : R := Q2R (BigQ.to_Q q).
Definition inside (i : I.type) (x : R) := contains (I.convert i) (Xreal x).

Lemma real_of_integer z : real_of (BigQ.Qz (BigZ.of_Z z)) = IZR z.
Proof. unfold real_of, Q2R. simpl. rewrite BigZ.spec_of_Z. lra. Qed.
Lemma real_of_zero : real_of BigQ.zero = 0. Proof. exact (real_of_integer 0). Qed.
Lemma real_of_one : real_of BigQ.one = 1. Proof. exact (real_of_integer 1). Qed.
Lemma real_of_add a b : real_of (BigQ.add_norm a b) = real_of a + real_of b.
Proof. unfold real_of. now rewrite (Qeq_eqR _ _ (BigQ.spec_add_norm a b)), Q2R_plus. Qed.
Lemma real_of_mul a b : real_of (BigQ.mul_norm a b) = real_of a * real_of b.
Proof. unfold real_of. now rewrite (Qeq_eqR _ _ (BigQ.spec_mul_norm a b)), Q2R_mult. Qed.
Lemma real_of_inv a : real_of (BigQ.inv a) = / real_of a.
Proof.
  unfold real_of. rewrite (Qeq_eqR _ _ (BigQ.spec_inv a)), RMicromega.Q2R_inv_ext.
  destruct Qeq_bool eqn:E; [|auto].
  now rewrite (RMicromega.Qeq_true _ _ E), RMicromega.Q2R_0, Rinv_0.
Qed.
Lemma real_of_compare a b :
  CompareSpec (real_of a = real_of b) (real_of a < real_of b) (real_of b < real_of a)
    (BigQ.compare a b).
Proof.
  rewrite BigQ.spec_compare. unfold real_of.
  destruct (Qcompare_spec (BigQ.to_Q a) (BigQ.to_Q b)); constructor; auto using Qeq_eqR, Qlt_Rlt.
Qed.
Lemma real_of_power a z : z = Z.abs z \/ real_of a <> 0 ->
  real_of (BigQ.power a z) = powerRZ (real_of a) z.
Proof.
  unfold real_of. intros Hz. rewrite (Qeq_eqR _ _ (BigQ.spec_power a z)).
  apply RMicromega.Q2RpowerRZ.
  destruct Hz as [|Hz]; [right; lia | left]. intros E%Qeq_eqR. now rewrite RMicromega.Q2R_0 in E.
Qed.
Ltac reals_of := repeat rewrite ?real_of_add, ?real_of_mul, ?real_of_inv, ?real_of_integer,
  ?real_of_zero, ?real_of_one in *.

Lemma ln_powerRZ u z : 0 < u -> ln (powerRZ u z) = IZR z * ln u.
Proof. intros. rewrite powerRZ_Rpower by auto. apply ln_exp. Qed.

(** An interval that holds "no value" holds everything, so it also holds Coq's total result. *)
Lemma inside_total i v x : contains (I.convert i) v -> v = Xnan \/ v = Xreal x -> inside i x.
Proof. unfold inside. intros Hv [-> | ->]; [now destruct (I.convert i) | auto]. Qed.

Section Enclosures.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).

Definition pool_size j := nth j pool_sizes (Z.pos least_pool).

Lemma pool_size_large j : (Z.pos least_pool <= pool_size j)%Z.
Proof.
  unfold pool_size. destruct (nth_in_or_default j pool_sizes (Z.pos least_pool)) as [Hin| ->];
    [|lia].
  exact (proj1 (Forall_forall _ _) pools_are_large _ Hin).
Qed.

Lemma pool_size_positive j : 0 < IZR (pool_size j).
Proof. apply IZR_lt. pose proof (pool_size_large j). lia. Qed.

(** A product of powers of the pool sizes. Keeping it apart lets K / (K + 1) come out near 1. *)
Fixpoint monomial (j : nat) (degrees : list Z) : R :=
  match degrees with nil => 1 | d :: rest =>
    powerRZ (IZR (pool_size j)) d * monomial (S j) rest end.

Definition is_sum (near : estimate -> R -> Prop) :=
  fix is_sum (terms : list (list Z * estimate)) (x : R) :=
    match terms with
    | nil => x = 0
    | (d, c) :: rest => exists y z, near c y /\ is_sum rest z /\ x = monomial 0 d * y + z
    end.

Fixpoint near (e : estimate) (x : R) : Prop :=
  match e with
  | Fraction q => x = real_of q
  | Logarithm q c u => 0 < real_of u /\ x = real_of q + real_of c * ln (real_of u)
  | Exponential a => exists y, near a y /\ x = exp y
  | Pool j => x = IZR (pool_size j)
  | Range d i => exists y, inside i y /\ x = monomial 0 d * y
  | Series terms d i => is_sum near terms x /\ exists y, inside i y /\ x = monomial 0 d * y
  end.

Fixpoint merge (f : Z -> Z -> Z) (a b : list Z) : list Z :=
  match a with nil => map (f 0%Z) b | d :: rest => f d (hd 0%Z b) :: merge f rest (tl b) end.

Lemma monomial_positive d : forall j, 0 < monomial j d.
Proof.
  induction d; simpl; intros; [lra|].
  apply Rmult_lt_0_compat; auto using powerRZ_lt, pool_size_positive.
Qed.

Lemma monomial_add a : forall b j, monomial j (merge Z.add a b) = monomial j a * monomial j b.
Proof.
  induction a as [|d a IH]; intros b j; simpl.
  - rewrite (map_id b : map (Z.add 0) b = b). ring.
  - pose proof (pool_size_positive j). rewrite IH, powerRZ_add by lra. destruct b; simpl; ring.
Qed.

Lemma monomial_opp a : forall j, monomial j (map Z.opp a) = / monomial j a.
Proof. induction a; simpl; intros; [lra|]. now rewrite IHa, powerRZ_neg', Rinv_mult. Qed.

(** The library adds exactly before it rounds, which would take 10^9 bits for 1 + 2^-(10^9). So an
    end that is negligible beside the other summand's is first moved outwards. *)
Definition moved_out (gap outwards : bigZ) (other own : Binary.type) : option Binary.type :=
  match other, own with
  | Float m e, Float k f =>
      if (e - gap <? f)%bigZ then None else if (m =? 0)%bigZ then None
      else Some (Float (if (0 <? k * outwards)%bigZ then outwards else 0%bigZ) (e - gap / 2)%bigZ)
  | _, _ => None
  end.

Definition beside gap (other own : I.type) :=
  match other, own with
  | Float.Ibnd a b, Float.Ibnd l u =>
      match moved_out gap (-1) a l, moved_out gap 1 b u with
      | None, None => own
      | Some l, None => I.join own (Float.Ibnd l u)
      | None, Some u => I.join own (Float.Ibnd l u)
      | Some l, Some u => I.join own (Float.Ibnd l u)
      end
  | _, _ => own
  end.

Definition add_intervals a b :=
  let gap := BigZ.of_Z (Z.pos bits~0~0) in I.add precision (beside gap b a) (beside gap a b).

Lemma inside_add a b x y : inside a x -> inside b y -> inside (add_intervals a b) (x + y).
Proof.
  assert (Hbeside : forall gap other own v, inside own v -> inside (beside gap other own) v).
  { intros gap [|c d] [|l u] v Hv; try exact Hv. unfold beside.
    destruct (moved_out _ _ c l), (moved_out _ _ d u); [apply I.join_correct; left ..|];
      exact Hv. }
  intros. apply (I.add_correct precision _ _ (Xreal x) (Xreal y)); now apply Hbeside.
Qed.

Lemma inside_mul a b x y : inside a x -> inside b y -> inside (I.mul precision a b) (x * y).
Proof. apply (I.mul_correct precision a b (Xreal x) (Xreal y)). Qed.
Lemma inside_exp a x : inside a x -> inside (I.exp precision a) (exp x).
Proof. exact (I.exp_correct precision a (Xreal x)). Qed.
Lemma inside_inv a x : inside a x -> inside (I.inv precision a) (/ x).
Proof.
  intros Ha. apply (inside_total _ _ _ (I.inv_correct _ _ _ Ha)). simpl. unfold Xinv'.
  case is_zero; auto.
Qed.
Lemma inside_ln a x : inside a x -> inside (I.ln precision a) (ln x).
Proof.
  intros Ha. apply (inside_total _ _ _ (I.ln_correct _ _ _ Ha)). simpl. unfold Xln'.
  case is_positive; auto.
Qed.
Lemma inside_power a x z : inside a x -> inside (I.power_int precision a z) (powerRZ x z).
Proof.
  intros Ha. apply (inside_total _ _ _ (I.power_int_correct _ z _ _ Ha)).
  destruct z; simpl; auto. case is_zero; auto.
Qed.

Definition integer_range (z : bigZ) : I.type := let f := Float z 0%bigZ in Float.Ibnd f f.

Lemma inside_integer z : inside (integer_range z) (IZR (BigZ.to_Z z)).
Proof.
  enough (E : Binary.toX (Float z 0%bigZ) = Xreal (IZR (BigZ.to_Z z))).
  { unfold inside, integer_range. rewrite (I.bnd_correct _ _ eq_refl eq_refl : I.convert
      (Float.Ibnd (Float z 0%bigZ) (Float z 0%bigZ)) = _).
    change I.F.toX with Binary.toX. rewrite E. simpl. lra. }
  unfold Binary.toX, Binary.toF. generalize (BigIntRadix2.mantissa_sign_correct z).
  unfold BigIntRadix2.MtoZ.
  destruct BigIntRadix2.mantissa_sign as [|[] p]; [intros -> | intros [-> _] ..]; reflexivity.
Qed.

Definition fraction_range (q : bigQ) :=
  match q with
  | BigQ.Qz a => integer_range a
  | BigQ.Qq a b => I.div precision (integer_range a) (integer_range (BigZ.Pos b))
  end.

Lemma inside_fraction q : inside (fraction_range q) (real_of q).
Proof.
  unfold real_of, Q2R. destruct q as [a|a b]; cbn [fraction_range BigQ.to_Q].
  { cbn [Qnum Qden]. rewrite Rinv_1, Rmult_1_r. apply inside_integer. }
  apply (inside_total _ _ _ (I.div_correct _ _ _ _ _ (inside_integer a) (inside_integer _))).
  cbn [Xbind2 BigZ.to_Z]. unfold Xdiv'. case is_zero_spec; [now left | right].
  rewrite BigN.spec_eqb, BigN.spec_0. pose proof (BigN.spec_pos b).
  destruct (BigN.to_Z b); now try lia.
Qed.

Definition pool_range := I.upper_extent (I.fromZ precision (Z.pos least_pool)).

Lemma inside_pool j : inside pool_range (IZR (pool_size j)).
Proof. eapply I.upper_extent_correct; [apply I.fromZ_correct | apply IZR_le, pool_size_large]. Qed.

Fixpoint times_monomial (degrees : list Z) i :=
  match degrees with
  | nil => i
  | d :: rest => I.mul precision (I.power_int precision pool_range d) (times_monomial rest i)
  end.

Lemma inside_monomial d i x :
  inside i x -> forall j, inside (times_monomial d i) (monomial j d * x).
Proof.
  induction d; cbn [times_monomial monomial]; intros; [now rewrite Rmult_1_l|].
  rewrite Rmult_assoc. auto using inside_mul, inside_power, inside_pool.
Qed.

Fixpoint range (e : estimate) : I.type :=
  match e with
  | Fraction q => fraction_range q
  | Logarithm q c u =>
      add_intervals (fraction_range q)
        (I.mul precision (fraction_range c) (I.ln precision (fraction_range u)))
  | Exponential a => I.exp precision (range a)
  | Pool _ => pool_range
  | Range d i | Series _ d i => times_monomial d i
  end.

Lemma inside_range e : forall x, near e x -> inside (range e) x.
Proof.
  induction e; cbn [near range]; intros x;
    [intros -> | intros [_ ->] | intros (y & ? & ->) | intros -> | intros (y & ? & ->)
      | intros (_ & y & ? & ->)];
    auto using inside_fraction, inside_add, inside_mul, inside_ln, inside_exp, inside_pool,
      inside_monomial.
Qed.

Lemma near_plain i x : inside i x -> near (Range nil i) x.
Proof. exists x. split; [auto | simpl; ring]. Qed.

Definition factored (e : estimate) : list Z * I.type :=
  match e with
  | Range d i | Series _ d i => (d, i)
  | Pool j => (repeat 0%Z j ++ 1%Z :: nil, I.fromZ precision 1)
  | _ => (nil, range e)
  end.

Definition blur e := let (d, i) := factored e in Range d i.

Lemma near_blur e x : near e x -> near (blur e) x.
Proof.
  intros He. destruct e; try exact (near_plain _ _ (inside_range _ _ He));
    [|auto | apply He].
  exists 1. split; [apply I.fromZ_correct|]. rewrite He. change j with (0 + j)%nat at 1.
  generalize O.
  clear. induction j; intros k; simpl;
    [rewrite Nat.add_0_r | rewrite Nat.add_succ_r, (IHj (S k) : IZR (pool_size (S (k + j))) = _)];
    simpl; ring.
Qed.

End Enclosures.

Ltac factor e H := apply near_blur in H; unfold blur in H; destruct (factored e);
  destruct H as (? & H & ->).
