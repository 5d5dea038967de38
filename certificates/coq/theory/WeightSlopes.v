(** The mean value theorem for the weight as a function of the distribution. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights.
Local Open Scope R_scope.

Lemma mean_value f f' x y :
  (forall z, x <= z <= y \/ y <= z <= x -> derivable_pt_lim f z (f' z)) ->
  exists z, (x <= z <= y \/ y <= z <= x) /\ f x - f y = f' z * (x - y).
Proof.
  intros Hf. destruct (Rtotal_order x y) as [Hlt|[->|Hgt]].
  - destruct (MVT_cor2 f f' x y Hlt) as (z & E & Hz); [auto|]. exists z. lra.
  - exists y. lra.
  - destruct (MVT_cor2 f f' y x Hgt) as (z & E & Hz); [auto|]. exists z. lra.
Qed.

Lemma sum_swap a b f : sum a (fun y => sum b (f y)) = sum b (fun z => sum a (fun y => f y z)).
Proof. induction a; simpl; [induction b; simpl; lra | now rewrite sum_plus, IHa]. Qed.

Lemma sum_derivative m (f : R -> nat -> R) u D :
  (forall y, derivable_pt_lim (fun v => f v y) u (D y)) ->
  derivable_pt_lim (fun v => sum m (f v)) u (sum m D).
Proof.
  intros Hf. induction m; [exact (derivable_pt_lim_const 0 u)|].
  exact (derivable_pt_lim_plus _ _ _ _ _ IHm (Hf m)).
Qed.

Section Segment.
Variables (n : nat) (p q r : nat -> R).

Definition segment u y := q y + u * (p y - q y).

Lemma segment_derivative u y : derivable_pt_lim (fun v => segment v y) u (p y - q y).
Proof.
  refine (eq_ind _ _ (derivable_pt_lim_plus _ _ _ _ _ (derivable_pt_lim_const (q y) u)
    (derivable_pt_lim_mult _ _ _ _ _ (derivable_pt_lim_id u)
      (derivable_pt_lim_const (p y - q y) u))) _ _).
  unfold fct_cte. ring.
Qed.

Lemma inverse_mean_derivative u k : forall s,
  derivable_pt_lim (fun v => inverse_mean n (segment v) r k s) u
    (INR k * sum n (fun j => (p j - q j) * inverse_mean n (segment u) r (k - 1) (s + exp (r j)))).
Proof.
  induction k; intros s.
  { rewrite Rmult_0_l. exact (derivable_pt_lim_const (/ (s + 0)) u). }
  eapply derivable_pt_lim_ext; [intros v; symmetry; apply inverse_mean_step|].
  refine (eq_ind _ _ (sum_derivative n _ u _ (fun y =>
    derivable_pt_lim_mult _ _ _ _ _ (segment_derivative u y) (IHk (s + exp (r y))))) _ _).
  rewrite sum_plus, S_INR, Rmult_plus_distr_r, Rmult_1_l, Rplus_comm.
  replace (S k - 1)%nat with k by lia. f_equal. clear IHk.
  rewrite (sum_eq _ _ (fun y => INR k * sum n (fun j => segment u y *
    ((p j - q j) * inverse_mean n (segment u) r (k - 1) (s + exp (r y) + exp (r j)))))), sum_scale
    by (intros; rewrite sum_scale; ring).
  destruct k; [simpl; ring|]. f_equal. rewrite sum_swap. apply sum_eq. intros j _.
  rewrite inverse_mean_step, <- sum_scale. apply sum_eq. intros y _.
  replace (S k - 1)%nat with k by lia.
  replace (s + exp (r j) + exp (r y)) with (s + exp (r y) + exp (r j)) by ring. ring.
Qed.

Lemma segment_distribution u : 0 <= u <= 1 -> distribution n p -> distribution n q ->
  distribution n (segment u).
Proof.
  intros Hu [Hp Hp1] [Hq Hq1]. split.
  - intros y Hy. generalize (Hp y Hy) (Hq y Hy). unfold segment. nra.
  - rewrite (sum_eq _ _ (fun y => (1 - u) * q y + u * p y)) by (intros; unfold segment; ring).
    rewrite sum_plus, !sum_scale, Hp1, Hq1. ring.
Qed.

End Segment.

Lemma inverse_mean_ext n p q r r' k : (forall y, (y < n)%nat -> p y = q y /\ r y = r' y) ->
  forall s, inverse_mean n p r k s = inverse_mean n q r' k s.
Proof.
  intros E. induction k; intros s; [easy|]. rewrite !inverse_mean_step. apply sum_eq.
  intros y [-> ->]%E. now rewrite IHk.
Qed.

(** [f] on the states below [n], and [last] on the additional state [n]. *)
Definition extend {A} n (f : nat -> A) (last : A) y := if y <? n then f y else last.

Lemma extend_below {A} n f (last : A) y : (y < n)%nat -> extend n f last y = f y.
Proof. unfold extend. now intros ->%Nat.ltb_lt. Qed.

Lemma extend_last {A} n f (last : A) : extend n f last n = last.
Proof. unfold extend. now rewrite Nat.ltb_irrefl. Qed.

Lemma extend_distribution n p : distribution n p -> distribution (S n) (extend n p 0).
Proof.
  intros [Hp Hone]. split.
  - intros y _. unfold extend. destruct (Nat.ltb_spec y n); [auto | lra].
  - cbn [sum]. rewrite extend_last, (sum_eq _ _ p) by apply extend_below. lra.
Qed.

(** The derivative of H(x) by p(j) is K w_x / (w_x + w_j) times the weight, in a pool of K - 1, of
    an additional state that has no mass and the strength w_x + w_j. *)
Definition weight_slope n p r K x j :=
  let s := exp (r x) + exp (r j) in
  INR K * exp (r x) / s * weight (S n) (extend n p 0) (extend n r (ln s)) (K - 1) n.

Theorem weight_mean_value n p q r K x : exists u, 0 <= u <= 1 /\
  weight n p r K x - weight n q r K x =
  sum n (fun j => weight_slope n (segment p q u) r K x j * (p j - q j)).
Proof.
  destruct (mean_value _ _ 1 0 (fun u _ => inverse_mean_derivative n p q r u (K - 1) (exp (r x))))
    as (u & Hu & E).
  exists u. split; [lra|]. rewrite (inverse_mean_ext n (segment p q 1) p r r),
    (inverse_mean_ext n (segment p q 0) q r r) in E by (intros; unfold segment; split; ring).
  rewrite !weight_by_inverse_mean, <- Rmult_minus_distr_l, E, Rminus_0_r, Rmult_1_r, <- !sum_scale.
  apply sum_eq. intros j _. unfold weight_slope. cbv zeta.
  assert (Hs : 0 < exp (r x) + exp (r j)) by (apply Rplus_lt_0_compat; apply exp_pos).
  rewrite weight_by_inverse_mean, extend_last, exp_ln by easy.
  assert (Hsame : forall m a k s,
    inverse_mean (S n) (extend n m 0) (extend n r a) k s = inverse_mean n m r k s).
  { induction k; intros s; [easy|]. rewrite !inverse_mean_step. cbn [sum].
    rewrite extend_last, Rmult_0_l, Rplus_0_r. apply sum_eq. intros y Hy.
    now rewrite IHk, !extend_below. }
  rewrite Hsame. field. lra.
Qed.
