(** The retraining loop, and where it ends. *)
From Coq Require Import Reals List Lra Lia Psatz.
From Trilemma Require Import Weights.
Local Open Scope R_scope.

(** A curator is a reward and a pool size. The paper's loop has two, the Owner and the Public. *)
Definition curator : Type := (nat -> R) * nat.

Definition reweigh n (p : nat -> R) (c : curator) x := p x * weight n p (fst c) (snd c) x.

Definition one_round n (curators : list curator) p := fold_left (reweigh n) curators p.

Definition trajectory n curators p0 (t : nat) := Nat.iter t (one_round n curators) p0.

Definition mass n (A : nat -> bool) (p : nat -> R) := sum n (fun x => if A x then p x else 0).

Definition conditioned n A (p : nat -> R) x := (if A x : bool then p x else 0) / mass n A p.

Definition geometric (u : nat -> R) :=
  exists C rho, 0 <= rho < 1 /\ forall t, Rabs (u t) <= C * rho ^ t.

Definition pools_from (least : nat) := Forall (fun c : curator => (least <= snd c)%nat).
Definition tied curators x y := Forall (fun c : curator => fst c x = fst c y) curators.
Definition no_better curators x y := Forall (fun c : curator => fst c x <= fst c y) curators.
Definition shared_optimum n curators y := forall x, (x < n)%nat -> no_better curators x y.

(** What one round multiplies the mass of x by. *)
Fixpoint growth n (curators : list curator) p x :=
  match curators with
  | nil => 1
  | c :: later => weight n p (fst c) (snd c) x * growth n later (reweigh n p c) x
  end.

(** From every distribution, a round multiplies p(x) / p(y) by at most G. *)
Definition ratio_at_most n curators x y G :=
  0 <= G /\ forall p, distribution n p -> growth n curators p x <= G * growth n curators p y.

Lemma geometric_below u v c : geometric v -> (forall t, Rabs (u t) <= c * Rabs (v t)) ->
  geometric u.
Proof.
  intros (C & rho & Hrho & Hv) Hu. exists (Rabs c * C), rho. split; [auto|]. intros t.
  specialize (Hu t). specialize (Hv t).
  pose proof (Rle_abs c). pose proof (Rabs_pos c). pose proof (Rabs_pos (v t)). nra.
Qed.

Lemma geometric_zero u : (forall t, u t = 0) -> geometric u.
Proof. intros Hu. exists 0, 0. split; [lra|]. intros. rewrite Hu, Rabs_R0. lra. Qed.

Lemma geometric_plus u v : geometric u -> geometric v -> geometric (fun t => u t + v t).
Proof.
  assert (Hslower : forall w C a b, 0 <= a <= b -> (forall t, Rabs (w t) <= C * a ^ t) ->
                                    forall t, Rabs (w t) <= C * b ^ t).
  { intros w C a b Hab Hw t. pose proof (Hw O) as Hstart. pose proof (Rabs_pos (w O)).
    pose proof (pow_incr a b t Hab). specialize (Hw t). simpl in Hstart. nra. }
  intros (C & a & Ha & Hu) (D & b & Hb & Hv). exists (C + D), (Rmax a b).
  split; [apply Rmax_case; auto|]. intros t. pose proof (Rabs_triang (u t) (v t)).
  pose proof (Hslower u C a _ (conj (proj1 Ha) (Rmax_l a b)) Hu t).
  pose proof (Hslower v D b _ (conj (proj1 Hb) (Rmax_r a b)) Hv t). lra.
Qed.

Lemma geometric_sum n u :
  (forall x, (x < n)%nat -> geometric (fun t => u t x)) -> geometric (fun t => sum n (u t)).
Proof. induction n; simpl; intros; [now apply geometric_zero | apply geometric_plus; auto]. Qed.

Lemma geometric_converges u l : geometric (fun t => u t - l) -> Un_cv u l.
Proof.
  intros (C & rho & Hrho & Hu) eps Heps. pose proof (Rle_abs C). pose proof (Rabs_pos C).
  destruct (pow_lt_1_zero rho) with (y := eps / (Rabs C + 1)) as [N HN].
  { rewrite Rabs_pos_eq; lra. } { apply Rdiv_lt_0_compat; lra. }
  exists N. intros t Ht. specialize (HN t Ht). pose proof (pow_le rho t (proj1 Hrho)).
  rewrite Rabs_pos_eq in HN by auto. eapply Rle_lt_trans; [apply Hu|].
  replace eps with ((Rabs C + 1) * (eps / (Rabs C + 1))) by (field; lra). nra.
Qed.

Lemma reweigh_distribution n p c :
  (1 <= snd c)%nat -> distribution n p -> distribution n (reweigh n p c).
Proof.
  intros HK Hp. split; [|now apply weights_average_one]. intros x Hx.
  apply Rmult_le_pos; [now apply Hp | left; now apply weights_are_positive].
Qed.

Lemma one_round_growth n curators x :
  forall p, one_round n curators p x = p x * growth n curators p x.
Proof. induction curators; simpl; intros; [|rewrite IHcurators; unfold reweigh at 1]; ring. Qed.

Lemma trajectory_step n curators p0 t x :
  trajectory n curators p0 (S t) x =
  trajectory n curators p0 t x * growth n curators (trajectory n curators p0 t) x.
Proof. apply one_round_growth. Qed.

Lemma one_round_distribution n curators : pools_from 1 curators ->
  forall p, distribution n p -> distribution n (one_round n curators p).
Proof. induction 1; simpl; auto using reweigh_distribution. Qed.

Lemma growth_positive n curators x : (x < n)%nat -> pools_from 1 curators ->
  forall p, distribution n p -> 0 < growth n curators p x.
Proof.
  induction 2; simpl; intros; [lra|].
  apply Rmult_lt_0_compat; auto using weights_are_positive, reweigh_distribution.
Qed.

Lemma tied_growth n curators x y :
  tied curators x y -> forall p, growth n curators p x = growth n curators p y.
Proof. induction 1; simpl; intros; f_equal; auto using equal_rewards_weigh_the_same. Qed.

Lemma optimum_grows n curators y : (y < n)%nat -> pools_from 1 curators ->
  shared_optimum n curators y -> forall p, distribution n p -> 1 <= growth n curators p y.
Proof.
  induction 2 as [|c later Hc _ IH]; simpl; intros Hy p Hp; [lra|].
  rewrite <- (Rmult_1_l 1). apply Rmult_le_compat; try lra.
  - apply maximisers_weigh_at_least_one; auto. intros x Hx. exact (Forall_inv (Hy x Hx)).
  - apply IH; [|now apply reweigh_distribution]. intros x Hx. exact (Forall_inv_tail (Hy x Hx)).
Qed.

Lemma ratio_of_no_curator n x y : ratio_at_most n nil x y 1.
Proof. split; simpl; intros; lra. Qed.

(** The ratio bounds of the stages multiply. *)
Lemma ratio_of_stages n c later x y G G' :
  (x < n)%nat -> pools_from 1 (c :: later) -> 0 <= G ->
  (forall p, distribution n p ->
    weight n p (fst c) (snd c) x <= G * weight n p (fst c) (snd c) y) ->
  ratio_at_most n later x y G' -> ratio_at_most n (c :: later) x y (G * G').
Proof.
  intros Hx Hpools HG Hc [HG' Hlater]. inversion_clear Hpools. split; [nra|]. intros p Hp. simpl.
  eapply Rle_trans; [apply Rmult_le_compat; [left | left | apply Hc | apply Hlater] | right; ring];
    auto using weights_are_positive, growth_positive, reweigh_distribution.
Qed.

Lemma pools_from_two curators : pools_from 2 curators -> pools_from 1 curators.
Proof. apply Forall_impl. lia. Qed.

Lemma ratio_of_no_better n curators x y :
  (x < n)%nat -> pools_from 2 curators -> no_better curators x y ->
  exists G, ratio_at_most n curators x y G /\ G <= 1 /\ (G < 1 \/ tied curators x y).
Proof.
  intros Hx Hpools Hle. induction Hle as [|c later Hc _ IH].
  { exists 1. split; [apply ratio_of_no_curator|]. split; [lra | right; constructor]. }
  destruct (IH (Forall_inv_tail Hpools)) as (G' & HG' & Hone & Hcases). pose proof (proj1 HG').
  pose proof (pools_from_two _ Hpools). destruct Hc as [Hlt|Heq].
  - destruct (weights_rise_strictly n (fst c) (snd c) x y (Forall_inv Hpools) Hx Hlt) as
      (G & ? & ?).
    exists (G * G'). split; [now apply ratio_of_stages|]. split; [|left]; nra.
  - exists (1 * G'). split; [|split; [lra | destruct Hcases; [left; lra | right; now constructor]]].
    apply ratio_of_stages; auto; [lra|]. intros.
    rewrite (equal_rewards_weigh_the_same _ _ _ _ x y Heq). lra.
Qed.

Section AnySequence.
Variables (n : nat) (p : nat -> nat -> R).
Hypothesis Hp : forall t, distribution n (p t).
Notation p0 := (p O).

Definition keeps_ratio x y := forall t, p t x * p0 y = p0 x * p t y.

(** Every round multiplies p(x) / p(y) by at most G. *)
Definition outgrown x y G := forall t, exists a b,
  0 < a /\ 0 < b /\ p (S t) x = p t x * a /\ p (S t) y = p t y * b /\ a <= G * b.

Theorem odds_contract x y G t : (x < n)%nat -> (y < n)%nat -> outgrown x y G ->
  p t x * p0 y <= G ^ t * p0 x * p t y.
Proof.
  intros Hx Hy HG. induction t; [simpl; lra|]. destruct (HG t) as (a & b & Ha & _ & -> & -> & Hab).
  apply Rle_trans with (p t x * p0 y * a); [right; ring|].
  eapply Rle_trans; [apply Rmult_le_compat; [| left; exact Ha | exact IHt | exact Hab]|].
  - apply Rmult_le_pos; now apply Hp.
  - right. cbn [pow]. ring.
Qed.

Lemma neither_outgrown x y : (x < n)%nat -> (y < n)%nat -> outgrown x y 1 -> outgrown y x 1 ->
  keeps_ratio x y.
Proof.
  intros Hx Hy Hxy Hyx t. apply (odds_contract _ _ _ t) in Hxy, Hyx; auto. rewrite pow1 in *. lra.
Qed.

Theorem outgrown_states_die x y G : (x < n)%nat -> (y < n)%nat -> 0 < p0 y ->
  outgrown x y G -> G < 1 \/ p0 x = 0 -> geometric (fun t => p t x).
Proof.
  intros Hx Hy Hpos HG Hcases.
  assert (0 <= G) by (destruct (HG O) as (a & b & ? & ? & _ & _ & ?); nra).
  assert (Hbound : forall t, Rabs (p t x) <= p0 x / p0 y * G ^ t).
  { intros t. rewrite Rabs_pos_eq by now apply Hp.
    apply Rmult_le_reg_r with (p0 y); [auto|]. eapply Rle_trans; [now apply odds_contract, HG|].
    replace (_ / _ * _ * _) with (G ^ t * p0 x * 1) by (field; lra).
    apply Rmult_le_compat_l; [|now apply (mass_le_one n)].
    apply Rmult_le_pos; [now apply pow_le | now apply Hp]. }
  destruct Hcases as [|Hzero]; [now exists (p0 x / p0 y), G|].
  exists 0, 0. split; [lra|]. intros t. specialize (Hbound t). rewrite Hzero in Hbound. lra.
Qed.

Lemma mass_positive A y : (y < n)%nat -> A y = true -> 0 < p0 y -> 0 < mass n A p0.
Proof.
  intros Hy HA Hpos. eapply Rlt_le_trans; [|apply (term_le_sum n _ y); [|auto]]; cbv beta.
  - now rewrite HA.
  - intros x Hx. destruct (A x); [now apply Hp | lra].
Qed.

(** If the states outside a class of tied states die, the loop ends at p0 conditioned on it. *)
Theorem geometric_convergence A y : (y < n)%nat -> A y = true -> 0 < p0 y ->
  (forall x, (x < n)%nat -> if A x then keeps_ratio x y else geometric (fun t => p t x)) ->
  geometric (fun t => mass n (fun x => negb (A x)) (p t)) /\
  forall x, (x < n)%nat -> geometric (fun t => p t x - conditioned n A p0 x).
Proof.
  intros Hy HAy Hpos HA. pose proof (mass_positive A y Hy HAy Hpos) as Hmass.
  assert (Hout : geometric (fun t => mass n (fun x => negb (A x)) (p t))).
  { apply geometric_sum; intros x Hx. specialize (HA x Hx).
    destruct (A x); [now apply geometric_zero | auto]. }
  split; [auto|]. intros x Hx. unfold conditioned. pose proof (HA x Hx) as Hclass.
  destruct (A x).
  - apply (geometric_below _ _ (Rabs (- p0 x / mass n A p0)) Hout). intros t.
    rewrite <- Rabs_mult. right. f_equal.
    assert (Hscaled : forall z, keeps_ratio z y -> p t z = p t y / p0 y * p0 z).
    { intros z Hz. apply Rmult_eq_reg_r with (p0 y); [|lra].
      rewrite Hz. field. lra. }
    assert (Hall : p t y / p0 y * mass n A p0 + mass n (fun x => negb (A x)) (p t) = 1).
    { rewrite <- (proj2 (Hp t)). unfold mass.
      rewrite <- sum_scale, <- sum_plus. apply sum_eq; intros z Hz. specialize (HA z Hz).
      destruct (A z); cbn [negb]; [rewrite (Hscaled z HA)|]; ring. }
    replace (mass n (fun x => negb (A x)) (p t)) with (1 - p t y / p0 y * mass n A p0) by lra.
    rewrite (Hscaled x Hclass). field. lra.
  - apply (geometric_below _ _ 1 Hclass). intros t. rewrite Rmult_1_l. right. f_equal. lra.
Qed.

End AnySequence.

Section OneTrajectory.
Variables (n : nat) (curators : list curator) (p0 : nat -> R).
Hypotheses (Hpools : pools_from 1 curators) (Hp0 : distribution n p0).
Notation p := (trajectory n curators p0).

Theorem rounds_are_distributions t : distribution n (p t).
Proof. induction t; [auto | now apply one_round_distribution]. Qed.

Theorem zero_mass_stays_zero x t : p0 x = 0 -> p t x = 0.
Proof. intros. induction t; [auto | rewrite trajectory_step, IHt; ring]. Qed.

Theorem positive_mass_stays_positive x t : (x < n)%nat -> 0 < p0 x -> 0 < p t x.
Proof.
  intros. induction t; [auto|]. rewrite trajectory_step.
  apply Rmult_lt_0_compat; auto using growth_positive, rounds_are_distributions.
Qed.

Theorem equal_rewards_keep_their_ratio x y t : tied curators x y -> p t x * p0 y = p0 x * p t y.
Proof.
  intros Htied. induction t; [reflexivity|].
  rewrite !trajectory_step, (tied_growth _ _ _ _ Htied), <- (Rmult_assoc (p0 x)), <- IHt. ring.
Qed.

Theorem mass_on_the_shared_optimum_never_falls A t :
  (forall y, (y < n)%nat -> A y = true -> shared_optimum n curators y) ->
  mass n A (p t) <= mass n A (p (S t)).
Proof.
  intros HA. apply sum_le; intros y Hy. specialize (HA y Hy). destruct (A y); [|lra].
  pose proof (rounds_are_distributions t) as Hp. pose proof (proj1 Hp y Hy).
  pose proof (optimum_grows n curators y Hy Hpools (HA eq_refl) _ Hp).
  rewrite trajectory_step. nra.
Qed.

Lemma outgrown_by_ratio x y G : (x < n)%nat -> (y < n)%nat -> ratio_at_most n curators x y G ->
  outgrown p x y G.
Proof.
  intros Hx Hy [_ HG] t. exists (growth n curators (p t) x), (growth n curators (p t) y).
  repeat split; auto using growth_positive, rounds_are_distributions, trajectory_step.
Qed.

End OneTrajectory.

Theorem dominated_states_die n curators p0 x y :
  pools_from 2 curators -> distribution n p0 -> (x < n)%nat -> (y < n)%nat -> 0 < p0 y ->
  no_better curators x y -> ~ tied curators x y ->
    geometric (fun t => trajectory n curators p0 t x).
Proof.
  intros Hpools Hp0 Hx Hy Hpos Hle Hne.
  destruct (ratio_of_no_better n curators x y Hx Hpools Hle) as (G & HG & _ & [Hlt|]); [|easy].
  apply (outgrown_states_die n _ (rounds_are_distributions n _ _ (pools_from_two _ Hpools) Hp0) x y
    G);
    auto using outgrown_by_ratio, pools_from_two.
Qed.

(** Theorem 2 on a finite space, for any number of curators. A is the set of shared optima, and the
    start gives mass to one of them. *)
Theorem consensus_on_the_shared_optimum n curators p0 A y :
  pools_from 2 curators -> distribution n p0 ->
  (forall x, (x < n)%nat -> A x = true <-> shared_optimum n curators x) ->
  (y < n)%nat -> A y = true -> 0 < p0 y ->
  geometric (fun t => mass n (fun x => negb (A x)) (trajectory n curators p0 t)) /\
  forall x, (x < n)%nat -> Un_cv (fun t => trajectory n curators p0 t x) (conditioned n A p0 x).
Proof.
  intros Hpools Hp0 HA Hy HAy Hpos. pose proof (proj1 (HA y Hy) HAy) as Hbest.
  destruct (geometric_convergence n _ (rounds_are_distributions n _ _ (pools_from_two _ Hpools) Hp0)
    A y Hy HAy Hpos).
  2: split; auto using geometric_converges.
  intros x Hx. specialize (HA x Hx). destruct (A x).
  - intros t. apply equal_rewards_keep_their_ratio.
    eapply Forall_impl; [|exact (Forall_and (Hbest x Hx) (proj1 HA eq_refl y Hy))].
    cbv beta. intros. lra.
  - apply (dominated_states_die n curators p0 x y); auto. intros Htied.
    enough (false = true) by easy. apply HA. intros z Hz.
    eapply Forall_impl; [|exact (Forall_and (Hbest z Hz) Htied)]. cbv beta. intros. lra.
Qed.

(** Theorem 1 on a finite space: y is the only shared optimum, and the start gives it mass. *)
Theorem collapse_to_the_only_optimum n curators p0 y :
  pools_from 2 curators -> distribution n p0 ->
  (forall x, (x < n)%nat -> x = y <-> shared_optimum n curators x) -> (y < n)%nat -> 0 < p0 y ->
  geometric (fun t => mass n (fun x => negb (x =? y)) (trajectory n curators p0 t)) /\
  forall x, (x < n)%nat -> Un_cv (fun t => trajectory n curators p0 t x) (if x =? y then 1 else 0).
Proof.
  intros Hpools Hp0 Honly Hy Hpos.
  destruct (consensus_on_the_shared_optimum n curators p0 (fun x => x =? y) y) as [Hout Hlimit];
    auto using Nat.eqb_refl.
  { intros x Hx. rewrite Nat.eqb_eq. auto. }
  split; [auto|]. intros x Hx.
  replace (if x =? y then 1 else 0) with (conditioned n (fun x => x =? y) p0 x); [auto|].
  assert (Hmass : forall m, mass m (fun x => x =? y) p0 = if le_lt_dec m y then 0 else p0 y).
  { unfold mass. induction m; [reflexivity|]. cbn [sum]. rewrite IHm.
    destruct (Nat.eqb_spec m y) as [->|]; repeat destruct le_lt_dec; lia || lra. }
  unfold conditioned. rewrite Hmass. destruct le_lt_dec; [lia|].
  destruct (Nat.eqb_spec x y) as [->|]; field; lra.
Qed.
