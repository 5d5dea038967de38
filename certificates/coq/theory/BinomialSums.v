(** The language's binomial distribution function as a sum of real numbers. *)
From Coq Require Import Reals List Bool Lra Lia Psatz.
From Trilemma Require Import Weights Language Scalars.
Local Open Scope R_scope.

(** A fold over a range, for an associative and commutative operation. *)
Fixpoint accumulate (op : R -> R -> R) start (u : nat -> R) count :=
  match count with O => start | S i => op (accumulate op start u i) (u i) end.

Lemma fold_between_value op start first last f u count :
  (forall a b c, op a (op b c) = op (op a b) c) -> (forall a b, op a b = op b a) ->
  count = Z.to_nat (last - first + 1) -> (forall i, (i < count)%nat ->
    f (Some (IZR first + INR i)) = Some (u i)) ->
  L.fold_between (L.lift2 op) (Some start) first (Some (IZR last)) f =
    Some (accumulate op start u count).
Proof.
  intros Hassoc Hcomm E Hf. unfold L.fold_between. rewrite integer_of_whole. cbn [L.bind].
  unfold L.integers.
  rewrite <- E. clear E. revert start. induction count; intros start; [easy|].
  rewrite seq_S, map_app, fold_right_app. cbn [map fold_right Nat.add]. unfold L.whole at 2.
  rewrite plus_IZR, <- INR_IZR_INZ, Hf by lia. cbn [L.lift2 L.bind]. rewrite IHcount by auto.
  f_equal.
  cbn [accumulate]. generalize (u count). intros v. clear Hf IHcount.
  induction count; cbn [accumulate]; [apply Hcomm|]. now rewrite IHcount, <- !Hassoc, (Hcomm v).
Qed.

Lemma binomial_value m i : (i <= m)%nat -> L.binomial (Some (INR m)) (Some (INR i)) = Some (C m i).
Proof.
  intros Hi. unfold L.binomial. rewrite (INR_IZR_INZ i).
  rewrite (fold_between_value Rmult 1 1 _ _ (fun j => (INR m - INR j) / (1 + INR j)) i);
    try (intros; ring); [|lia|].
  - f_equal. induction i; cbn [accumulate].
    + unfold C. rewrite Nat.sub_0_r. simpl. field. apply INR_fact_neq_0.
    + rewrite IHi, pascal_step3, minus_INR, S_INR by lia. pose proof (pos_INR i). field. lra.
  - intros j _. unfold L.divide. simpl. pose proof (pos_INR j). rewrite decide_false by lra. simpl.
    do 2 f_equal. ring.
Qed.

Lemma natural_power_value u k : L.power (Some u) (Some (INR k)) = Some (u ^ k).
Proof.
  unfold L.power. rewrite INR_IZR_INZ at 1. rewrite integer_of_whole. simpl.
  now rewrite decide_true, pow_powerRZ by apply pos_INR.
Qed.

Definition binomial_term m v i := C m i * v ^ i * (1 - v) ^ (m - i).

Lemma binomial_term_nonneg m v i : 0 <= v <= 1 -> 0 <= binomial_term m v i.
Proof.
  intros. repeat apply Rmult_le_pos; try (apply pow_le; lra); [apply pos_INR|].
  left. apply Rinv_0_lt_compat, Rmult_lt_0_compat; apply INR_fact_lt_0.
Qed.

Lemma binomial_cdf_value m v k : 0 <= v <= 1 -> L.binomial_cdf (Some (INR m)) (Some v) (Some k) =
  Some (if decide (INR m <= k) then 1 else sum (Z.to_nat (Raux.Zfloor k + 1)) (binomial_term m v)).
Proof.
  intros Hv. unfold L.binomial_cdf, L.is_integer. rewrite INR_IZR_INZ at 1.
  rewrite integer_of_whole.
  cbn [L.provided L.choose L.defined L.bind L.conjunction L.less_equal L.lift2 L.whole L.floor
    L.lift].
  rewrite (decide_true (0 <= INR m)), (decide_true (0 <= v)),
    (decide_true (v <= 1)) by (apply pos_INR || lra).
  cbn [L.bind]. case decide_spec; [easy|]. intros Hk.
  assert (Hfloor : (Raux.Zfloor k < Z.of_nat m)%Z).
  { apply lt_IZR. rewrite <- INR_IZR_INZ. pose proof (Raux.Zfloor_lb k). lra. }
  rewrite (fold_between_value Rplus 0 0 _ _ (binomial_term m v) (Z.to_nat (Raux.Zfloor k + 1)));
    try (intros; ring); [|lia|].
  - cbn [L.provided L.choose L.bind]. f_equal. induction (Z.to_nat _); simpl; congruence.
  - intros i Hi. rewrite Rplus_0_l, binomial_value by lia. cbn [L.subtract L.lift2 L.bind L.whole].
    rewrite <- minus_INR, !natural_power_value by lia. simpl. f_equal. unfold binomial_term. ring.
Qed.

Lemma sum_f_R0_sum f m : sum_f_R0 f m = sum (S m) f.
Proof. induction m; [simpl; ring | cbn [sum_f_R0]; now rewrite IHm]. Qed.
