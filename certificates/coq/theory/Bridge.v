(** Where all their terms have values, the language's forms are those of the theory. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Evaluation Language Scalars.
Local Open Scope R_scope.

Section Bridge.
Context {n : space}.

Definition represents (f : L.function) (p : nat -> R) := forall x, (x < n)%nat -> f x = Some (p x).
Definition values (f : L.function) x := L.value (f x).

Lemma in_states x : In x L.states <-> (x < n)%nat.
Proof. unfold L.states. rewrite in_seq. lia. Qed.

Lemma forall_states f : L.forall_in L.X f = Some true <-> forall x, (x < n)%nat -> f x = Some true.
Proof. simpl. rewrite for_all_holds. split; intros Hf x Hx; now apply Hf, in_states. Qed.

Lemma reward_represents f : L.is_reward f = Some true -> represents f (values f).
Proof.
  intros Hf x Hx. unfold values. generalize (proj1 (forall_states _) Hf x Hx). now destruct (f x).
Qed.

Lemma represents_reward f p : represents f p -> L.is_reward f = Some true.
Proof. intros Hf. apply forall_states. intros x Hx. now rewrite Hf. Qed.

Lemma represents_given f p g : represents f p -> L.given f g = fun x => g x.
Proof. intros Hf. unfold L.given. now rewrite (represents_reward f p). Qed.

Definition total (p : nat -> R) := fold_right (fun x s => p x + s) 0.

Lemma sum_over_list f p l : (forall x, In x l -> f x = Some (p x)) ->
  L.sum_over f (Some l) = Some (total p l).
Proof.
  induction l as [|x l IH]; intros Hf; [reflexivity|]. simpl in *. rewrite IH, Hf; auto.
Qed.

Lemma sum_over_where f p A :
  represents f p -> L.sum_over f (Some (L.states_where A)) = Some (mass n A p).
Proof.
  intros Hf. rewrite (sum_over_list f p) by (intros x [Hx%in_states _]%filter_In; auto). f_equal.
  unfold L.states_where, L.states, mass. clear. induction n as [|m IH]; [reflexivity|].
  rewrite seq_S, filter_app. cbn [sum Nat.add filter]. rewrite <- IH. unfold total.
  rewrite fold_right_app.
  clear IH. induction (filter A (seq 0 m)); simpl in *; [destruct (A m); simpl|]; lra.
Qed.

Lemma sum_over_states f p : represents f p -> L.sum_over f L.X = Some (sum n p).
Proof.
  intros Hf. etransitivity; [|exact (sum_over_where f p (fun _ => true) Hf)].
  do 2 (unfold L.X; f_equal). unfold L.states_where. induction L.states; simpl; congruence.
Qed.

Lemma nonnegative_everywhere f :
  L.everywhere L.less_equal (L.constant (L.whole 0)) f = Some true <->
  represents f (values f) /\ forall x, (x < n)%nat -> 0 <= values f x.
Proof.
  unfold L.everywhere. rewrite forall_states. unfold represents, values. split.
  - intros Hf. split; intros x Hx; specialize (Hf x Hx); destruct (f x) as [v|]; try easy.
    simpl in *. now destruct (decide_spec (0 <= v)).
  - intros [Hf Hpos] x Hx. rewrite Hf by auto. simpl. rewrite decide_true; auto.
Qed.

Lemma normalize_scales f p : represents f p -> (forall x, (x < n)%nat -> 0 <= p x) -> 0 < sum n p ->
  represents (L.normalize f) (fun x => p x / sum n p).
Proof.
  intros Hf Hpos Hsum x Hx. unfold L.normalize. rewrite (proj2 (nonnegative_everywhere f)).
  - rewrite (sum_over_states f p), Hf by auto. unfold L.divide. simpl.
    now rewrite decide_false by lra.
  - split; intros y Hy; unfold values; rewrite Hf; simpl; auto.
Qed.

Lemma normalize_represents f p : represents f p -> distribution n p -> represents (L.normalize f) p.
Proof.
  intros Hf [Hpos Hone] x Hx. rewrite (normalize_scales f p), Hone by (auto; lra). f_equal. field.
Qed.

Lemma normalize_distribution f : (0 < n)%nat -> L.is_reward (L.normalize f) = Some true ->
  distribution n (values (L.normalize f)).
Proof.
  intros Hn Hdefined. generalize (reward_represents _ Hdefined O Hn).
  unfold values at 1 2, L.normalize.
  destruct (L.everywhere _ _ _) as [[]|] eqn:E; try easy.
  apply nonnegative_everywhere in E as [Hf Hpos].
  rewrite (sum_over_states _ _ Hf). pose proof (sum_nonneg _ _ Hpos). unfold L.divide. simpl.
  case decide_spec; [easy|]. intros Hsum _. simpl. split.
  - intros x Hx. rewrite Hf by auto. apply Rmult_le_pos; [auto | left; apply Rinv_0_lt_compat; lra].
  - rewrite (sum_eq _ _ (fun x => / sum n (values f) * values f x)), sum_scale; [now field|].
    intros x Hx. rewrite Hf by auto. apply Rmult_comm.
Qed.

Lemma pool_of_count k : (1 <= k)%nat -> L.pool_of (Some (INR k)) = Some k.
Proof.
  intros Hk. unfold L.pool_of. rewrite INR_IZR_INZ, integer_of_whole. cbn [L.bind].
  destruct (Z.leb_spec 1 (Z.of_nat k)); [now rewrite Nat2Z.id | lia].
Qed.

Lemma pool_from least K :
  (0 <= least)%Z -> L.conjunction (L.is_integer K) (L.less_equal (L.whole least) K) = Some true ->
  exists k, K = Some (INR k) /\ (Z.to_nat least <= k)%nat.
Proof.
  intros Hleast. unfold L.is_integer. destruct (L.integer_of K) as [z|] eqn:E; [|easy].
  apply integer_of_inv in E as ->. simpl. case decide_spec; [|easy]. intros Hz%le_IZR _.
  exists (Z.to_nat z). rewrite INR_IZR_INZ, Z2Nat.id; [split; [auto|] |]; lia.
Qed.

Lemma H_represents f p r reward k : represents (L.normalize f) p -> represents r reward ->
  (1 <= k)%nat ->
  represents (L.H f r (Some (INR k))) (weight n p reward k).
Proof.
  intros Hnormal Hr Hk x Hx. unfold L.H.
  rewrite (represents_given _ _ _ Hnormal), (represents_given _ _ _ Hr), pool_of_count by auto.
  cbn [L.bind]. f_equal. apply (weight_shifted _ _ _ _ _ 0); [auto|]. intros y Hy.
  rewrite Hnormal, Hr by auto. simpl. lra.
Qed.

Lemma select_where f test l : (forall x, In x l -> f x = Some (test x)) ->
  L.select f l = Some (filter test l).
Proof. induction l as [|x l IH]; simpl; intros Hf; [auto|]. rewrite Hf, IH; auto. Qed.

Lemma support_where f p :
  represents f p -> L.support f = Some (L.states_where (fun x => decide (0 < p x))).
Proof. intros Hf. apply select_where. intros x Hx%in_states. now rewrite Hf. Qed.

Lemma E_represents f p g v : represents (L.normalize f) p -> distribution n p -> represents g v ->
  L.E f g = Some (sum n (fun x => p x * v x)).
Proof.
  intros Hf [Hpos _] Hg. unfold L.E.
  rewrite (support_where _ p), (sum_over_where _ (fun x => p x * v x)); auto.
  - f_equal. apply sum_eq. intros x Hx. specialize (Hpos x Hx). case decide_spec; [auto|].
    intros. replace (p x) with 0 by lra. ring.
  - intros x Hx. unfold L.each2. now rewrite Hf, Hg.
Qed.

Lemma round_of_count p t : L.round p (L.whole (Z.of_nat t)) = fun x => p t x.
Proof.
  unfold L.round, L.whole. rewrite integer_of_whole. cbn [L.bind].
  destruct (Z.leb_spec 0 (Z.of_nat t)); [now rewrite Nat2Z.id | lia].
Qed.

(** The rounds of p have values, and approach l geometrically. *)
Definition settles (p : L.process) (l : nat -> R) :=
  exists q, (forall t, represents (p t) (q t)) /\ forall x, (x < n)%nat ->
    geometric (fun t => q t x - l x).

Lemma limit_of_sequence u v l : (forall t, u t = Some (v t)) -> Un_cv v l -> L.limit_of u = Some l.
Proof.
  intros Hu Hl. unfold L.limit_of. rewrite (proj2 (for_all_holds _ _)) by (intros; now rewrite Hu).
  assert (Hcv : Un_cv (fun t => L.value (u t)) l) by (apply (Un_cv_ext v);
    [intros; now rewrite Hu | auto]).
  destruct ClassicalDedekindReals.sig_not_dec as [|[]]; [|apply CV_Cauchy; eauto].
  destruct R_complete. simpl. f_equal. eapply UL_sequence; eauto.
Qed.

Lemma limit_represents p l : settles p l -> represents (L.limit p) l.
Proof.
  intros (q & Hq & Hl). assert (Hlimit : represents (fun x => L.limit_of (fun t => p t x)) l).
  { intros x Hx. apply (limit_of_sequence _ (fun t => q t x));
      [intros; now apply Hq | auto using geometric_converges]. }
  unfold L.limit. now rewrite (represents_given _ _ _ Hlimit).
Qed.

Lemma decays_meaning p A u : (forall t, L.sum_over (p t) A = Some (u t)) ->
  L.decays p A = Some (decide (geometric u)).
Proof.
  intros Hu. unfold L.decays. rewrite (proj2 (for_all_holds _ _)) by (intros; now rewrite Hu).
  simpl. f_equal.
  destruct (decide_spec (geometric u)) as [Hg|Hg];
    [apply decide_true | apply decide_false; contradict Hg];
    apply (geometric_below _ _ 1 Hg); intros; rewrite Hu; simpl; lra.
Qed.

(** The mass of a set decays if and only if its limit is 0. *)
Lemma decays_by_limit p l A : settles p l -> (forall x, In x A -> (x < n)%nat) ->
  L.decays p (Some A) = Some (decide (total l A = 0)).
Proof.
  intros (q & Hq & Hl) HA. rewrite (decays_meaning p _ (fun t => total (q t) A)).
  2: { intros t. apply sum_over_list. intros. apply Hq. auto. }
  assert (Hgap : geometric (fun t => total (q t) A - total l A)).
  { induction A as [|x A IH]; [apply geometric_zero; simpl; intros; lra|]. simpl in HA.
    apply (geometric_below _ _ 1 (geometric_plus _ _ (Hl x (HA x (or_introl eq_refl)))
      (IH (fun y Hy => HA y (or_intror Hy))))).
    intros. rewrite Rmult_1_l. right. f_equal. simpl. ring. }
  f_equal. destruct (decide_spec (total l A = 0)) as [Hzero|Hnonzero].
  - apply decide_true, (geometric_below _ _ 1 Hgap). intros. rewrite Hzero, Rminus_0_r. lra.
  - apply decide_false. intros Hg.
    apply Hnonzero, (UL_sequence (fun t => total (q t) A)); apply geometric_converges; [auto|].
    apply (geometric_below _ _ 1 Hg). intros. rewrite Rminus_0_r. lra.
Qed.

End Bridge.
