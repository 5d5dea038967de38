(** The domain of the binomial distribution function, and Chernoff's bound on it. *)
From Coq Require Import Reals List Bool Lra Lia Psatz.
From Trilemma Require Import Weights Language Scalars Spaces Analysis Tracking BinomialSums.
Export BinomialSums.
Local Open Scope R_scope.

Lemma binomial_mass_ok trials v k : natural trials -> 0 <= v <= 1 ->
  L.binomial_cdf (Some trials) (Some v) (Some k) = Some (binomial_mass trials v k).
Proof.
  intros [m ->] Hv. unfold binomial_mass. rewrite binomial_cdf_value by easy. cbn [L.value].
  rewrite Rmax_right; [easy|]. case decide; [lra|]. apply sum_nonneg. intros.
  now apply binomial_term_nonneg.
Qed.

Lemma binomial_cdf_domain trials v k : L.binomial_cdf (Some trials) (Some v) k <> None ->
  natural trials /\ 0 <= v <= 1.
Proof.
  intros [H _]%provided_defined. revert H. unfold L.is_integer.
  pose proof (integer_of_defined trials) as Hz.
  destruct L.integer_of; [|easy]. simpl. repeat (case decide_spec; simpl; [intros ? | easy]).
  intros _.
  rewrite natural_iff. repeat split; auto. now apply Hz.
Qed.

Lemma binomial_cdf_operands x y k : L.binomial_cdf x y k <> None -> x <> None /\ y <> None /\
  k <> None.
Proof.
  intros [H H']%provided_defined. destruct x, k; try easy. destruct y; [easy|]. exfalso. revert H.
  destruct L.is_integer as [[]|]; try easy. simpl. now case decide.
Qed.

(** Markov's inequality for s^N, with s = exp(-3/4). *)
Theorem chernoff m v k : 0 <= v <= 1 -> 2 * k <= INR m * v ->
  binomial_mass (INR m) v k <= exp (- (INR m * v) / 8).
Proof.
  intros Hv Hk. unfold binomial_mass. rewrite binomial_cdf_value by easy. cbn [L.value].
  apply Rmax_lub; [left; apply exp_pos|]. pose proof (pos_INR m). case decide_spec; intros Hm.
  { replace (INR m) with 0 by nra. rewrite <- exp_0. apply exp_le. lra. }
  set (s := exp (-3 / 4)). assert (Hs : 0 < s <= 1 / 2).
  { assert (H2 : (1 + 3 / 20) ^ 5 <= exp (3 / 20) ^ 5) by (apply pow_incr; split;
      [lra | apply exp_ineq1_le]).
    rewrite exp_pow in H2. assert (s * exp (INR 5 * (3 / 20)) = 1).
    { unfold s. rewrite <- exp_plus, <- exp_0 at 1. f_equal. simpl. lra. }
    assert (0 < s) by apply exp_pos. nra. }
  set (tilted i := exp (3 / 4 * k) * (binomial_term m v i * s ^ i)).
  assert (Htilted : forall i, 0 <= tilted i).
  { intros i. apply Rmult_le_pos; [left; apply exp_pos|].
    apply Rmult_le_pos; [now apply binomial_term_nonneg | apply pow_le; lra]. }
  apply Rle_trans with (sum (S m) tilted).
  - pose proof (Raux.Zfloor_lb k) as Hfloor.
    apply Rle_trans with (sum (Z.to_nat (Raux.Zfloor k + 1)) tilted).
    + apply sum_le. intros i Hi. assert (INR i <= k).
      { eapply Rle_trans; [|exact Hfloor]. rewrite INR_IZR_INZ. apply IZR_le. lia. }
      pose proof (binomial_term_nonneg m v i Hv).
      enough (1 <= exp (3 / 4 * k) * s ^ i) by (unfold tilted; nra).
      unfold s. rewrite exp_pow, <- exp_plus, <- exp_0 at 1. apply exp_le. lra.
    + assert (Hle : (Z.to_nat (Raux.Zfloor k + 1) <= S m)%nat).
      { enough (Raux.Zfloor k < Z.of_nat m)%Z by lia. apply lt_IZR. rewrite <- INR_IZR_INZ. lra. }
      induction Hle as [|j]; [lra|]. specialize (Htilted j). simpl. lra.
  - unfold tilted. rewrite sum_scale,
      (sum_eq _ _ (fun i => C m i * (v * s) ^ i * (1 - v) ^ (m - i)))
      by (intros; unfold binomial_term; rewrite Rpow_mult_distr; ring).
    rewrite <- sum_f_R0_sum, <- binomial.
    apply Rle_trans with (exp (3 / 4 * k) * exp (- v / 2) ^ m).
    + apply Rmult_le_compat_l; [left; apply exp_pos|]. apply pow_incr.
      pose proof (exp_ineq1_le (- v / 2)). nra.
    + rewrite exp_pow, <- exp_plus. apply exp_le. lra.
Qed.
