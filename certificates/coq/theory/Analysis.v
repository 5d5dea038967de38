(** Facts on real sequences and derivatives, for the axioms of general proofs. *)
From Coq Require Import Reals Lra Lia Psatz Classical ConstructiveEpsilon.
From Trilemma Require Import Weights Loop Language Spaces.
Local Open Scope R_scope.

Lemma exp_pow u k : exp u ^ k = exp (INR k * u).
Proof. induction k; [now rewrite Rmult_0_l, exp_0|]. cbn [pow]. rewrite IHk, <- exp_plus, S_INR.
  f_equal. ring. Qed.

Lemma tangent a b : exp a * (1 + b - a) <= exp b /\ (a <> b -> exp a * (1 + b - a) < exp b).
Proof.
  replace (exp b) with (exp a * exp (b - a)) by (rewrite <- exp_plus; f_equal; ring).
  pose proof (exp_pos a). pose proof (exp_ineq1_le (b - a)). split; [nra|]. intros.
  pose proof (exp_ineq1 (b - a) ltac:(lra)). nra.
Qed.

Lemma increase_by_derivative f f' a b : (forall x, derivable_pt_lim f x (f' x)) -> a < b ->
  exists x, a < x < b /\ f b - f a = f' x * (b - a).
Proof. intros H Hab. destruct (MVT_cor2 f f' a b) as (x & ? & ?); eauto. Qed.

Lemma total_derivative {n : space} (f : R -> point -> R) u D :
  (forall x, derivable_pt_lim (fun v => f v x) u (D x)) -> derivable_pt_lim (fun v =>
  total (f v)) u (total D).
Proof.
  intros H. unfold total. generalize (n : nat) at 1 3. intros m.
  induction m; [apply (derivable_pt_lim_const 0) |
    exact (derivable_pt_lim_plus _ _ _ _ _ IHm (H _))].
Qed.

Lemma minimum_at_zero f f' : (forall x, derivable_pt_lim f x (f' x)) ->
  (forall x, 0 < x -> 0 <= f' x) -> (forall x, x < 0 -> f' x <= 0) -> forall x, f 0 <= f x.
Proof.
  intros H Hpos Hneg x. destruct (Rtotal_order x 0) as [Hx | [-> | Hx]]; [|lra|];
    destruct (increase_by_derivative f f' _ _ H Hx) as (y & Hy & E);
    [specialize (Hneg y (proj2 Hy)) | specialize (Hpos y (proj1 Hy))]; nra.
Qed.

Lemma countable_choice (P : nat -> nat -> Prop) : (forall k, exists t, P k t) -> exists f, forall k,
  P k (f k).
Proof.
  intros H. assert (F : forall k, {t | P k t}).
  { intros k. apply constructive_indefinite_ground_description_nat; [|easy]. intros t.
    destruct (decide_spec (P k t)); auto. }
  exists (fun k => proj1_sig (F k)). intros k. now destruct (F k).
Qed.

Lemma limit_le u v a b : Un_cv u a -> Un_cv v b -> (forall t, u t <= v t) -> a <= b.
Proof. intros. now apply (@Rle_cv_lim u v). Qed.

Lemma limit_ext u v a b : Un_cv u a -> (forall t, u t = v t) -> a = b -> Un_cv v b.
Proof. intros H E <-. now apply (Un_cv_ext u). Qed.

Lemma squeeze u v l c : Un_cv v 0 -> (forall t, Rabs (u t - l) <= c * v t) -> Un_cv u l.
Proof.
  intros Hv%(CV_mult _ _ _ _ (constant_converges c)) H eps Heps. destruct (Hv eps Heps) as [T HT].
  exists T. intros t Ht%HT.
  unfold R_dist in *. rewrite Rmult_0_r, Rminus_0_r in Ht. specialize (H t).
  pose proof (Rle_abs (c * v t)). lra.
Qed.

Lemma reciprocals_vanish : Un_cv (fun t => / (INR t + 1)) 0.
Proof. exact RinvN_cv. Qed.

Lemma powers_vanish rho : 0 <= rho < 1 -> Un_cv (pow rho) 0.
Proof.
  intros H. apply geometric_converges. exists 1, rho. split; [easy|]. intros t.
  rewrite Rminus_0_r, Rabs_pos_eq by now apply pow_le. lra.
Qed.

Lemma subsequence_converges u l (f : nat -> nat) : Un_cv u l -> (forall k, (k <= f k)%nat) ->
  Un_cv (fun k => u (f k)) l.
Proof. intros H Hf eps [T HT]%H. exists T. intros k Hk. apply HT. specialize (Hf k). lia. Qed.

Lemma inverse_converges u l : Un_cv u l -> l <> 0 -> Un_cv (fun t => / u t) (/ l).
Proof.
  intros H Hl. apply (continuity_seq Rinv); [|easy]. apply (continuity_pt_inv id);
    [apply derivable_continuous, derivable_id | easy].
Qed.

Lemma pow_converges u l k : Un_cv u l -> Un_cv (fun t => u t ^ k) (l ^ k).
Proof. intros H. induction k; [apply (constant_converges 1) | now apply CV_mult]. Qed.

Lemma level_mass {n : space} {inhabited : inhabited_space} p r x : (forall z, 0 <= p z) ->
  (mass_below p r x + p x <= mass_up_to p r x).
Proof.
  intros Hp. pose proof (term_le_total (fun z => 1 * (ind (decide (0 <= r x - r z)) * p z) +
    -1 * (ind (decide (0 < r x - r z)) * p z)) x) as H.
  rewrite total_plus, !total_scale, (decide_true (0 <= _)), (decide_false (0 < _)) in H by lra.
  unfold mass_below, mass_up_to, total_over. lapply H; [simpl; lra|]. intros z. specialize (Hp z).
  do 2 case decide_spec; simpl; lra.
Qed.

(** ** Growth *)

Lemma outgrows u sigma rho T : 0 < u T -> 0 <= rho < sigma -> (forall t, (T <= t)%nat -> 0 < u t ->
  sigma * u t <= u (S t)) ->
  ~ exists C, forall t, u t <= C * rho ^ t.
Proof.
  intros HT Hrho Hstep [C HC]. assert (H : forall k, u T * sigma ^ k <= u (k + T)%nat).
  { induction k; [simpl; lra|]. pose proof (pow_lt sigma k ltac:(lra)).
    specialize (Hstep (k + T)%nat ltac:(lia) ltac:(nra)). simpl. nra. }
  assert (Hratio : 0 <= rho / sigma < 1) by (assert (rho / sigma * sigma = rho) by (field; lra);
    nra).
  apply (Rlt_not_le _ _ HT). rewrite <- (Rmult_0_r (C * rho ^ T)).
  apply (limit_le _ _ _ _ (constant_converges _) (CV_mult _ _ _ _ (constant_converges _)
    (powers_vanish _ Hratio))).
  intros k. apply (Rmult_le_reg_r (sigma ^ k)); [apply pow_lt; lra|].
  rewrite Rmult_assoc, <- Rpow_mult_distr.
  replace (rho / sigma * sigma) with rho by (field; lra). specialize (H k).
  specialize (HC (k + T)%nat). rewrite pow_add in HC. lra.
Qed.

(** A sequence whose ratios tend to at least 1 does not decay geometrically. *)
Lemma never_geometric u v D : (forall t, 0 < u t <= v t) -> (forall t, (1 <= t)%nat ->
  u t <= (1 + D / INR t) * u (S t)) -> ~ geometric v.
Proof.
  intros Hu Hstep (C & rho & Hrho & Hv). set (gap := (1 - rho) / 2).
  destruct (CV_mult _ _ _ _ (constant_converges D) reciprocals_vanish gap) as [T HT];
    [unfold gap; lra|].
  apply (outgrows u (1 - gap) rho (S T)); [apply Hu | unfold gap; lra | |].
  - intros [|t] Ht _; [lia|]. specialize (HT t ltac:(lia)). specialize (Hstep (S t) ltac:(lia)).
    rewrite S_INR in Hstep.
    unfold R_dist in HT. rewrite Rmult_0_r, Rminus_0_r in HT. apply Rabs_def2 in HT.
    destruct (Hu (S t)), (Hu (S (S t))).
    assert (0 < gap < 1) by (unfold gap; lra).
    assert (u (S t) <= (1 + gap) * u (S (S t))) by (unfold Rdiv in Hstep; nra). nra.
  - exists C. intros t. pose proof (Rle_abs (v t)). specialize (Hv t). specialize (Hu t). lra.
Qed.

Lemma eventually_bounded u rho T : 0 < rho -> (forall t, (T <= t)%nat -> u (S t) <= rho * u t) ->
  exists C, forall t, u t <= C * rho ^ t.
Proof.
  intros Hrho. revert u. induction T; intros u H.
  - exists (u O). induction t; [simpl; lra|]. specialize (H t ltac:(lia)). simpl. nra.
  - destruct (IHT (fun t => u (S t))) as [C HC]; [intros; apply H; lia|].
    exists (Rmax (u O) (C / rho)). intros [|t].
    + simpl. rewrite Rmult_1_r. apply Rmax_l.
    + apply (Rle_trans _ _ _ (HC t)). replace (C * rho ^ t) with (C / rho * rho ^ S t) by (simpl;
        field; lra).
      apply Rmult_le_compat_r; [apply pow_le; lra | apply Rmax_r].
Qed.

(** ** The simplex is compact *)

Lemma bounded_subsequence u : (forall t, 0 <= u t <= 1) -> exists f l, (forall k, (k <= f k)%nat) /\
  Un_cv (fun k => u (f k)) l.
Proof.
  intros H. destruct (Bolzano_Weierstrass u _ (compact_P3 0 1) H) as [l Hl].
  destruct (countable_choice (fun k t => (k <= t)%nat /\ Rabs (u t - l) < RinvN k)) as [f Hf].
  { intros k. apply (Hl (disc l (RinvN k)) k). now exists (RinvN k). }
  exists f, l. split; [apply Hf|]. apply (squeeze _ _ _ 1 reciprocals_vanish). intros k.
  rewrite Rmult_1_l. left. apply Hf.
Qed.

Lemma convergent_subsequence {n : space} {inhabited : inhabited_space} q :
  (forall t, is_distribution (q t)) ->
  exists f l, (forall k, (k <= f k)%nat) /\ tends_to (fun k => q (f k)) l /\ is_distribution l.
Proof.
  intros Hq. assert (H : forall m, exists f, (forall k, (k <= f k)%nat) /\
    forall i, (i < m)%nat -> exists l, Un_cv (fun k => q (f k) (point_at i)) l).
  { induction m as [|m (f & Hf & IH)]; [exists (fun k => k); split; [easy | lia]|].
    destruct (bounded_subsequence (fun k => q (f k) (point_at m))) as (h & l & Hh & Hl);
      [intros; now apply mass_bounds|].
    exists (fun k => f (h k)). split; [intros k; specialize (Hf (h k)); specialize (Hh k); lia|].
    intros i Hi.
    destruct (Nat.eq_dec i m) as [->|]; [eauto|]. destruct (IH i) as [l' Hl']; [lia|]. exists l'.
    exact (subsequence_converges _ _ h Hl' Hh). }
  destruct (H n) as (f & Hf & Hl). exists f, (fun x => limit_value (fun k => q (f k) x)).
  split; [easy|].
  assert (Hlimit : tends_to (fun k => q (f k)) (fun x => limit_value (fun k => q (f k) x))).
  { intros x. destruct (Hl _ (index_bound x)) as [l Hx]. rewrite at_index in Hx.
    now rewrite (limit_value_spec _ _ Hx). }
  split; [easy|]. revert Hlimit. now apply limit_distribution.
Qed.
