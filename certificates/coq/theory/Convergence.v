(** The limit of a term that is continuous in the rounds of loops is its value at their limits. *)
From Coq Require Import Reals List Bool Lra Lia Classical.
From Trilemma Require Import Weights Loop Language Scalars Bridge Extended.
Local Open Scope R_scope.

Lemma ultimately_and {P Q} : ultimately P -> ultimately Q -> ultimately (fun t => P t /\ Q t).
Proof. intros [a Ha] [b Hb]. exists (a + b)%nat. split; [apply Ha | apply Hb]; lia. Qed.

Lemma ultimately_map {P} {Q : nat -> Prop} : ultimately P -> (forall t, P t -> Q t) -> ultimately Q.
Proof. intros [a Ha] H. exists a. auto. Qed.

Lemma ultimately_some {P} : ultimately P -> exists t, P t.
Proof. intros [a Ha]. eauto. Qed.

Lemma eventually_holds f :
  eventually f = Some true <-> ultimately (fun t => f (L.whole (Z.of_nat t)) = Some true).
Proof. unfold eventually. case decide_spec; [easy | now case decide]. Qed.

Lemma eventually_decided f b : ultimately (fun t => f (L.whole (Z.of_nat t)) = Some (b t)) ->
  eventually f = Some (decide (ultimately (fun t => b t = true))).
Proof.
  intros Hf. destruct (decide_spec (ultimately (fun t => b t = true))) as [H|H].
  - apply eventually_holds, (ultimately_map (ultimately_and Hf H)). now intros t [-> ->].
  - unfold eventually, L.holds, L.fails. rewrite !decide_false; [easy | |]; intros G;
      apply H, (ultimately_map (ultimately_and Hf G)); intros t [-> ?]; destruct (b t); congruence.
Qed.

Lemma ultimately_above v l c : Un_cv v l -> c < l -> ultimately (fun t => c < v t).
Proof.
  intros H Hc. destruct (H (l - c)) as [a Ha]; [lra|]. exists a. intros t [? ?]%Ha%Rabs_def2. lra.
Qed.

Lemma ultimately_below v l c : Un_cv v l -> l < c -> ultimately (fun t => v t < c).
Proof.
  intros H Hc. destruct (H (c - l)) as [a Ha]; [lra|]. exists a. intros t [? ?]%Ha%Rabs_def2. lra.
Qed.

Lemma constant_tends c : Un_cv (fun _ => c) c.
Proof. intros eps H. exists O. intros. now rewrite R_dist_eq. Qed.

Definition tends (u : L.number -> L.number) l :=
  exists v, Un_cv v l /\ ultimately (fun t => u (L.whole (Z.of_nat t)) = Some (v t)).
Definition approaches u (x : L.number) := forall l, x = Some l -> tends u l.
Definition entries_approach (u : L.number -> L.function) (f : L.function) :=
  forall x, approaches (fun t => u t x) (f x).

Lemma fixed_approaches x : approaches (fun _ => x) x.
Proof. intros l ->. exists (fun _ => l). split; [apply constant_tends | now exists O]. Qed.

Lemma refined_approaches u w x : approaches u x -> (forall t v, u t = Some v -> w t = Some v) ->
  approaches w x.
Proof.
  intros Hu H l (v & ? & Hv)%Hu. exists v. split; [easy | apply (ultimately_map Hv); auto].
Qed.

(** ** Arithmetic *)

Definition continuous1 (f : L.number -> L.number) :=
  forall u x, approaches u x -> approaches (fun t => f (u t)) (f x).
Definition continuous2 (f : L.number -> L.number -> L.number) :=
  forall u x w y, approaches u x -> approaches w y -> approaches (fun t => f (u t) (w t)) (f x y).

Lemma lift_continuous f : continuity f -> continuous1 (L.lift f).
Proof.
  intros Hf u [a|] Hu l [= <-]. destruct (Hu a eq_refl) as (v & ? & Hv). exists (fun t => f (v t)).
  split; [now apply continuity_seq | apply (ultimately_map Hv); now intros t ->].
Qed.

Lemma lift2_continuous f :
  (forall v w a b, Un_cv v a -> Un_cv w b -> Un_cv (fun t => f (v t) (w t)) (f a b)) ->
  continuous2 (L.lift2 f).
Proof.
  intros Hf u [a|] w [b|] Hu Hw l [= <-].
  destruct (Hu a eq_refl) as (v & ? & Hv), (Hw b eq_refl) as (v' & ? & Hv').
  exists (fun t => f (v t) (v' t)). split; [auto|].
  apply (ultimately_map (ultimately_and Hv Hv')). now intros t [-> ->].
Qed.

Lemma negate_continuous : continuous1 L.negate.
Proof. apply lift_continuous. intros x. reg. Qed.
Lemma exp_continuous : continuous1 L.exp.
Proof. apply lift_continuous, derivable_continuous, derivable_exp. Qed.
Lemma abs_continuous : continuous1 L.abs.
Proof. apply lift_continuous, Rcontinuity_abs. Qed.
Lemma add_continuous : continuous2 L.add.
Proof. apply lift2_continuous, CV_plus. Qed.
Lemma subtract_continuous : continuous2 L.subtract.
Proof. apply lift2_continuous, CV_minus. Qed.
Lemma multiply_continuous : continuous2 L.multiply.
Proof. apply lift2_continuous, CV_mult. Qed.

(** The maximum and the minimum are (a + b + c |a - b|) / 2, with c = 1 and c = -1. *)
Lemma extremum_continuous f c : (forall a b, f a b = (a + b + c * Rabs (a - b)) * / 2) ->
  continuous2 (L.lift2 f).
Proof.
  intros Hf. apply lift2_continuous. intros v w a b Hv Hw. rewrite Hf.
  eapply Un_cv_ext; [intros t; symmetry; apply Hf|]. apply CV_mult; [|apply constant_tends].
  apply CV_plus; [now apply CV_plus|]. apply CV_mult; [apply constant_tends|].
  now apply cv_cvabs, CV_minus.
Qed.

Lemma max_continuous : continuous2 L.max.
Proof.
  apply (extremum_continuous _ 1). intros. unfold Rmax, Rabs.
  case Rle_dec; case Rcase_abs; lra.
Qed.
Lemma min_continuous : continuous2 L.min.
Proof.
  apply (extremum_continuous _ (-1)). intros. unfold Rmin, Rabs. case Rle_dec; case Rcase_abs; lra.
Qed.

Lemma log_continuous : continuous1 L.log.
Proof.
  intros u [a|] Hu l; [|easy]. unfold L.log. simpl. case decide_spec; [intros Ha [= <-] | easy].
  destruct (Hu a eq_refl) as (v & Hcv & Hv). exists (fun t => ln (v t)). split.
  - apply continuity_seq; [|easy]. apply derivable_continuous_pt. eexists.
    now apply derivable_pt_lim_ln.
  - apply (ultimately_map (ultimately_and Hv (ultimately_above _ _ _ Hcv Ha))). intros t [-> ?].
    simpl. now rewrite decide_true.
Qed.

Lemma divide_continuous : continuous2 L.divide.
Proof.
  intros u x w [b|] Hu Hw l; [|easy]. unfold L.divide. simpl. case decide_spec; [easy | intros Hb].
  destruct x as [a|]; [intros [= <-] | easy].
  destruct (Hu a eq_refl) as (v & ? & Hv), (Hw b eq_refl) as (v' & Hcv & Hv').
  exists (fun t => v t / v' t). split.
  - apply CV_mult; [easy|]. apply (continuity_seq Rinv); [|easy].
    apply (continuity_pt_inv id); [apply derivable_continuous_pt, derivable_pt_id | easy].
  - pose proof (ultimately_above _ _ 0 (cv_cvabs _ _ Hcv) (Rabs_pos_lt _ Hb)) as Hnonzero.
    apply (ultimately_map (ultimately_and (ultimately_and Hv Hv') Hnonzero)). intros t [[-> ->] G].
    simpl. rewrite decide_false; [easy|]. intros E. rewrite E, Rabs_R0 in G. lra.
Qed.

Lemma power_continuous k : continuous1 (fun x => L.power x (L.whole (Z.of_N k))).
Proof.
  assert (E : forall x, L.power x (L.whole (Z.of_N k)) = L.lift (fun a => a ^ N.to_nat k) x).
  { intros x. unfold L.power, L.whole. rewrite integer_of_whole. cbn [L.less_equal L.lift2 L.bind].
    rewrite decide_true by (apply IZR_le; lia). destruct x; [|easy]. now destruct k. }
  intros u x Hu. rewrite E.
  apply (refined_approaches _ _ _ (lift_continuous _ (derivable_continuous _
    (derivable_pow _)) _ _ Hu)).
  intros t v. now rewrite E.
Qed.

(** ** Reductions over a fixed set *)

Definition continuous_reduction (reduce : L.function -> L.set -> L.number) :=
  forall u f A, entries_approach u f -> approaches (fun t => reduce (u t) A) (reduce f A).

Lemma sum_over_continuous : continuous_reduction L.sum_over.
Proof.
  intros u f [l|] H; [|easy]. induction l; [apply fixed_approaches | now apply add_continuous].
Qed.

Lemma extreme_continuous op : continuous2 op -> continuous_reduction (L.extreme op).
Proof. intros Hop u f [[|y l]|] H; try easy. induction l; [apply H | now apply Hop]. Qed.

Definition min_over_continuous : continuous_reduction L.min_over :=
  extreme_continuous _ min_continuous.
Definition max_over_continuous : continuous_reduction L.max_over :=
  extreme_continuous _ max_continuous.

Lemma value_at_continuous u f x : entries_approach u f ->
  approaches (fun t => L.value_at (u t) x) (L.value_at f x).
Proof. intros H. destruct x; [apply H | easy]. Qed.

Lemma E_continuous {n : space} p u f : entries_approach u f ->
  approaches (fun t => L.E p (u t)) (L.E p f).
Proof.
  intros H. apply sum_over_continuous. intros x.
  apply multiply_continuous; [apply fixed_approaches | apply H].
Qed.

(** ** Rounds *)

Definition shifts (r : L.number -> L.number) k :=
  forall t, r (L.whole (Z.of_nat t)) = L.whole (Z.of_nat (t + k)).

Lemma no_shift : shifts (fun t => t) 0.
Proof. intros t. now rewrite Nat.add_0_r. Qed.
Lemma shift_by k : shifts (fun t => L.add t (L.whole (Z.of_N k))) (N.to_nat k).
Proof. intros t. unfold L.whole. now rewrite Nat2Z.inj_add, N_nat_Z, plus_IZR. Qed.

Lemma round_approaches {n : space} {r k} p : shifts r k ->
  entries_approach (fun t => L.round p (r t)) (L.limit p).
Proof.
  intros Hr x l. unfold L.limit, L.given. destruct L.is_reward as [[]|]; try easy.
  cbn [L.provided L.choose L.bind]. unfold L.limit_of.
  destruct L.for_all as [[]|] eqn:Hdefined; try easy. rewrite for_all_holds in Hdefined.
  destruct ClassicalDedekindReals.sig_not_dec; [|easy]. destruct R_complete as [a Ha].
  intros [= <-]. eexists. split; [exact (CV_shift' _ k _ Ha)|]. exists O. intros t _.
  rewrite Hr, round_of_count. specialize (Hdefined (t + k)%nat I). now destruct (p _ x).
Qed.

Definition is_loop {n : space} p := exists start step, p = L.loop start step.

Lemma loop_is_loop {n : space} start step : is_loop (L.loop start step).
Proof. now exists start, step. Qed.

Lemma round_distribution {n : space} p t q : is_loop p -> (0 < n)%nat ->
  represents (L.round p t) q -> distribution n q.
Proof.
  intros (start & step & ->) Hn Hq. assert (H : exists f, represents (L.normalize f) q).
  { pose proof (Hq O Hn) as H0. unfold represents, L.round in *.
    destruct L.integer_of as [z|]; [|easy]. cbn [L.bind] in *. destruct Z.leb; [|easy].
    destruct (Z.to_nat z); [now exists start|]. cbn [L.loop] in *. unfold L.given in *.
    destruct L.is_reward as [[]|]; try easy. eexists. exact Hq. }
  destruct H as [f Hf]. destruct (normalize_distribution f Hn
    (represents_reward _ _ Hf)) as [H1 H2].
  assert (E : forall x, (x < n)%nat -> values (L.normalize f) x = q x)
    by (intros; unfold values; now rewrite Hf).
  split; [intros; rewrite <- E; auto | now rewrite <- (sum_eq _ _ _ E)].
Qed.

(** A mass that tends to 0 does not remove its state from the expectation, so the limit is a sum
    over all states. *)
Lemma round_expectation {n : space} p t f v : is_loop p ->
  L.sum_over (L.each2 L.multiply (L.round p t) f) L.X = Some v -> L.E (L.round p t) f = Some v.
Proof.
  intros Hp Hv. destruct (Nat.eq_0_gt_0_cases n) as [Hn|Hn].
  { revert Hv. unfold L.E, L.support, L.X, L.states. now replace (seq 0 n) with (@nil nat)
      by now rewrite Hn. }
  pose proof (fun q => round_distribution p t q Hp Hn) as Hdist. set (d := L.round p t) in *.
  assert (H : forall x, In x L.states -> d x = Some (values d x) /\ f x = Some (values f x)).
  { revert v Hv. cbn [L.sum_over L.X L.bind]. induction L.states as [|y l IH]; [easy|].
    cbn [fold_right]. destruct fold_right; [|now destruct (L.each2 _ d f y)].
    intros v Hv x [<-|]; [|eauto]. revert Hv. unfold L.each2, values. now destruct (d y), (f y). }
  assert (Hd : represents d (values d)) by (intros x Hx%in_states; now apply H).
  assert (Hf : represents f (values f)) by (intros x Hx%in_states; now apply H).
  rewrite (E_represents _ _ _ _ (normalize_represents _ _ Hd (Hdist _ Hd)) (Hdist _ Hd) Hf), <- Hv.
  symmetry. apply sum_over_states. intros x Hx. unfold L.each2. now rewrite Hd, Hf.
Qed.

(** ** The forms of limits *)

Lemma liminf_approached u x l : approaches u x -> x = Some l -> liminf u = Some l.
Proof.
  intros H (v & Hcv & Hv)%H. unfold liminf. set (P c := L.holds _).
  assert (Hlow : forall c, c < l -> P c).
  { intros c Hc. apply eventually_holds.
    apply (ultimately_map (ultimately_and Hv (ultimately_above _ _ _ Hcv Hc))). intros t [-> ?].
    simpl. now rewrite decide_true by lra. }
  assert (Hhigh : is_upper_bound P l).
  { intros c Hc%eventually_holds. apply Rnot_lt_le. intros G%(ultimately_below _ _ _ Hcv).
    destruct (ultimately_some (ultimately_and Hv (ultimately_and Hc G))) as (t & E & F & ?).
    rewrite E in F. simpl in F. now rewrite decide_false in F by lra. }
  unfold supremum. destruct ClassicalDedekindReals.sig_not_dec as [|[]].
  - destruct completeness as [s [Hs Hleast]]. simpl. f_equal. apply Rle_antisym; [auto|].
    apply Rnot_lt_le. intros G. lapply (Hs ((s + l) / 2)); [|apply Hlow]; lra.
  - split; [now exists l | exists (l - 1); apply Hlow; lra].
Qed.

Lemma limsup_approached u x l : approaches u x -> x = Some l -> limsup u = Some l.
Proof.
  intros H%negate_continuous ->. unfold limsup. rewrite (liminf_approached _ _ _ H eq_refl). simpl.
  now rewrite Ropp_involutive.
Qed.

Lemma lim_approached u x l : approaches u x -> x = Some l -> lim u = Some l.
Proof.
  intros H E. unfold lim. rewrite (liminf_approached _ _ _ H E), (limsup_approached _ _ _ H E).
  simpl. now rewrite decide_true.
Qed.

Definition is_limit (form : (L.number -> L.number) -> L.number) :=
  forall u x l, approaches u x -> x = Some l -> form u = Some l.
