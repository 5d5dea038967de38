(** The long-run behaviour of sequences of distributions. *)
From Coq Require Import Reals List Bool Lra Lia Psatz Classical FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Analysis Continuity.
Local Open Scope R_scope.

Section Dynamics.
Context {n : space} {inhabited : inhabited_space}.

Lemma total_geometric (u : nat -> point -> R) : (forall x, geometric (fun t => u t x)) ->
  geometric (fun t => total (u t)).
Proof. intros H. now apply (geometric_sum n (fun t i => u t (point_at i))). Qed.

Section Multiplicative.
Variables (q : nat -> point -> R) (F : (point -> R) -> point -> R).
Hypotheses (Hq : forall t, is_distribution (q t)) (Hstep : forall t x,
  q (S t) x = q t x * F (q t) x).

Lemma stays_zero x t : q O x = 0 -> q t x = 0.
Proof. intros H. induction t; [easy | rewrite Hstep, IHt; ring]. Qed.

Lemma uniform_ratio x y : continuous_map F -> (forall d, is_distribution d -> F d x < F d y) ->
  exists rho, 0 <= rho < 1 /\ forall t, F (q t) x <= rho * F (q t) y.
Proof.
  intros HF Hless. apply NNPP. intros Hnone.
  destruct (countable_choice (fun k t => (1 - / (INR k + 1)) * F (q t) y <= F (q t) x)) as [f Hf].
  { intros k. apply NNPP. intros Hno. apply Hnone. exists (1 - / (INR k + 1)).
    pose proof (pos_INR k). split.
    - pose proof (Rinv_le_contravar 1 (INR k + 1)). pose proof (Rinv_0_lt_compat (INR k + 1)). lra.
    - intros t. left. apply Rnot_le_lt. eauto. }
  destruct (convergent_subsequence (fun k => q (f k))) as (h & l & Hh & Hl & Hdist); [easy|].
  apply (Rlt_not_le _ _ (Hless l Hdist)). pose proof (HF _ _ (fun k => Hq _) Hl) as Hlimit.
  rewrite <- (Rmult_1_l (F l y)), <- (Rminus_0_r 1).
  refine (limit_le _ _ _ _ _ (Hlimit x) (fun k => Hf (h k))). apply CV_mult; [|apply Hlimit].
  apply CV_minus; [apply constant_converges |
    exact (subsequence_converges _ _ h reciprocals_vanish Hh)].
Qed.

Lemma dominated_decays A : continuous_map F ->
  (forall x, A x = true -> 0 < q O x -> exists y, 0 < q O y /\ forall d, is_distribution d ->
    F d x < F d y) ->
  geometric (fun t => total_over A (q t)).
Proof.
  intros HF HA. apply (total_geometric (fun t x => ind (A x) * q t x)). intros x.
  destruct (A x) eqn:E; [|apply geometric_zero; intros; apply Rmult_0_l].
  destruct (proj1 (Hq O) x) as [Hx | Hx]; [|apply geometric_zero; intros;
    rewrite stays_zero by easy; ring].
  destruct (HA x E Hx) as (y & Hy & Hless).
  destruct (uniform_ratio x y HF Hless) as (rho & Hrho & Hratio).
  assert (H : forall t, q t x * q O y <= rho ^ t * q t y).
  { induction t; [pose proof (mass_bounds _ x (Hq O)); simpl; nra|].
    pose proof (pow_le rho t (proj1 Hrho)) as Hpow. pose proof (proj1 (Hq (S t)) y) as Hnext.
    destruct (proj1 (Hq t) x) as [Hpos | Hzero].
    - pose proof (proj1 (Hq (S t)) x) as Hfactor. rewrite !Hstep in *.
      assert (Hsign : 0 <= F (q t) x) by (clear - Hpos Hfactor; nra).
      pose proof (Rmult_le_compat _ _ _ _ (Rmult_le_pos _ _ (Rlt_le _ _ Hpos) (Rlt_le _ _ Hy)) Hsign
        IHt (Hratio t)). simpl. lra.
    - rewrite Hstep, <- Hzero, !Rmult_0_l. apply Rmult_le_pos; [now apply pow_le | easy]. }
  exists (/ q O y), rho. split; [easy|]. intros t. rewrite Rmult_1_l, Rabs_pos_eq by apply Hq.
  apply (Rmult_le_reg_r _ _ _ Hy).
  replace (_ * _ * q O y) with (rho ^ t) by (field; lra). specialize (H t).
  pose proof (mass_bounds _ y (Hq t)). pose proof (pow_le rho t (proj1 Hrho)). nra.
Qed.

Lemma conditioned_limit A B : (forall x, A x = true \/ B x = true) -> geometric (fun t =>
  total_over B (q t)) ->
  (forall x y t, A x = true -> A y = true -> F (q t) y <= F (q t) x) ->
  0 < total_over A (q O) /\ tends_to q (fun x => q O x * ind (A x) / total_over A (q O)).
Proof.
  intros Hcover Hdecays Hsame.
  assert (HB : Un_cv (fun t => total_over B (q t)) 0).
  { apply geometric_converges, (geometric_below _ _ 1 Hdecays). intros. rewrite Rminus_0_r. lra. }
  assert (HA : Un_cv (fun t => total_over A (q t)) 1).
  { apply (squeeze _ _ _ 1 HB). intros t. pose proof (total_over_bounds A _ (Hq t)).
    rewrite Rabs_left1 by lra.
    enough (1 <= total_over A (q t) + total_over B (q t)) by lra. unfold total_over.
    rewrite <- (proj2 (Hq t)), <- total_plus.
    apply total_le. intros x. pose proof (proj1 (Hq t) x). destruct (Hcover x), (A x), (B x); simpl;
      easy || lra. }
  assert (Hpos : 0 < total_over A (q O)).
  { destruct (proj1 (total_over_bounds A _ (Hq O))) as [|Hzero]; [easy|].
    destruct (Rlt_not_le _ _ Rlt_0_1).
    apply (limit_le _ _ _ _ HA (constant_converges 0)). intros t. right. apply total_zero. intros x.
    pose proof (term_le_total (fun z => ind (A z) * q O z) x (fun z =>
      Rmult_le_pos _ _ (proj1 (ind_bounds _)) (proj1 (Hq O) z))) as H.
    fold (total_over A (q O)) in H. pose proof (proj1 (Hq O) x). cbv beta in H.
    destruct (A x); simpl in *; [rewrite stays_zero|]; lra. }
  split; [easy|]. intros x. destruct (A x) eqn:E.
  - apply (limit_ext _ _ _ _ (CV_mult _ _ _ _ (constant_converges (q O x / total_over A (q O)))
      HA)); [|simpl; lra]. intros t.
    enough (H : q O x * total_over A (q t) = q t x * total_over A (q O)) by
      (apply (Rmult_eq_reg_r (total_over A (q O))); [rewrite <- H; field|]; lra).
    unfold total_over. rewrite <- !total_scale. apply total_ext. intros y.
    destruct (A y) eqn:G; simpl; [|ring]. rewrite !Rmult_1_l.
    induction t; [easy|]. rewrite !Hstep, <- Rmult_assoc, IHt,
      (Rle_antisym _ _ (Hsame x y t E G) (Hsame y x t G E)). ring.
  - apply (squeeze _ _ _ 1 HB). intros t.
    replace (q t x - _) with (ind (B x) * q t x) by (destruct (Hcover x) as [|G];
      [congruence | rewrite G; simpl; lra]).
    pose proof (fun z => Rmult_le_pos _ _ (proj1 (ind_bounds (B z))) (proj1 (Hq t) z)) as H.
    rewrite Rmult_1_l, Rabs_pos_eq by easy.
    exact (term_le_total _ x H).
Qed.

Section Rate.
Variable l : point -> R.
Hypotheses (HF : continuous_map F) (Hl : tends_to q l) (Hstart : forall x, 0 < q O x) (Hfactor :
  forall d x, 0 < F d x).

Lemma always_positive t x : 0 < q t x.
Proof. induction t; [easy | rewrite Hstep; now apply Rmult_lt_0_compat]. Qed.

Lemma slower_than x rho : 0 <= rho < F l x -> ~ exists C, forall t, q t x <= C * rho ^ t.
Proof.
  intros Hrho. destruct (HF _ _ Hq Hl x ((F l x - rho) / 2)) as [T HT]; [lra|].
  apply (outgrows (fun t => q t x) ((F l x + rho) / 2) rho T); [apply always_positive | lra|].
  intros t Ht%HT%Rabs_def2 Hpos. rewrite Hstep. nra.
Qed.

Lemma final_factor_bound x : F l x <= 1.
Proof.
  apply Rnot_lt_le. intros H. apply (slower_than x 1); [lra|]. exists 1. intros t.
  rewrite pow1, Rmult_1_l. now apply mass_bounds.
Qed.

Lemma rate_is_factor A z : A z = true -> proj1_sig (decay_rate (fun t => total_over A (q t))) =
  F l (choice (F l) A).
Proof.
  intros [Hc _]%(choice_spec (F l)). pose proof (choice_spec (F l) A) as Hmax.
  set (c := choice _ _) in *. clearbody c.
  destruct decay_rate as [rate [Hupper Hleast]]. cbn [proj1_sig]. pose proof (Hfactor l c) as Hpos.
  apply Rle_antisym.
  - apply Hleast. intros rho [-> | [_ Hno]]; [lra|]. apply Rnot_lt_le. intros Hrho. apply Hno.
    assert (H : forall x, exists C, forall t, ind (A x) * q t x <= C * rho ^ t).
    { intros x. destruct (A x) eqn:E; [apply Hmax in E | exists 0; intros; simpl; lra].
      destruct (HF _ _ Hq Hl x (rho - F l c)) as [T HT]; [lra|]. apply (eventually_bounded _ rho T);
        [lra|].
      intros t Ht%HT%Rabs_def2. rewrite Hstep. pose proof (always_positive t x). simpl. nra. }
    unfold total_over, total. clear - H. generalize (n : nat) at 1. intros m.
    induction m as [|m [C HC]]; [exists 0; intros; simpl; lra|].
    destruct (H (point_at m)) as [D HD]. exists (C + D). intros t. specialize (HC t).
    specialize (HD t). cbn [sum]. lra.
  - apply Rnot_lt_le. intros Hrate. assert (0 <= rate) by (apply Hupper; now left).
    pose proof (final_factor_bound c).
    enough ((rate + F l c) / 2 <= rate) by lra. apply Hupper. right. split; [lra|]. intros [C HC].
    apply (slower_than c ((rate + F l c) / 2)); [lra|]. exists C. intros t.
    eapply Rle_trans; [|apply HC].
    pose proof (term_le_total _ c (fun z =>
      Rmult_le_pos _ _ (proj1 (ind_bounds (A z))) (proj1 (Hq t) z))) as G.
    cbv beta in G. now rewrite Hc, Rmult_1_l in G.
Qed.
End Rate.
End Multiplicative.

(** ** Total variation *)

Definition distance (p q : point -> R) := total (fun x => Rmax (p x - q x) (0 - (p x - q x))) / 2.

Lemma distance_abs p q : distance p q = total (fun x => Rabs (p x - q x)) / 2.
Proof. unfold distance. f_equal. apply total_ext. intros x. unfold Rmax, Rabs.
  case Rle_dec; case Rcase_abs; lra. Qed.

Lemma distance_entry p q x : Rabs (p x - q x) <= 2 * distance p q.
Proof. rewrite distance_abs. pose proof (term_le_total (fun x => Rabs (p x - q x)) x (fun _ =>
  Rabs_pos _)). lra. Qed.

Lemma distance_self p : distance p p = 0.
Proof. rewrite distance_abs, total_zero; [lra|]. intros. now rewrite Rminus_diag_eq, Rabs_R0. Qed.

Lemma distance_cases p q : p = q \/ 0 < distance p q.
Proof.
  destruct (Rlt_le_dec 0 (distance p q)); [now right | left]. extensionality x.
  pose proof (distance_entry p q x) as H.
  unfold Rabs in H. destruct Rcase_abs; lra.
Qed.

Lemma distance_nonneg p q : 0 <= distance p q.
Proof. destruct (distance_cases p q) as [->|]; rewrite ?distance_self; lra. Qed.

Lemma distance_converges ps qs p q : tends_to ps p -> tends_to qs q ->
  Un_cv (fun t => distance (ps t) (qs t)) (distance p q).
Proof.
  intros Hp Hq. apply (CV_mult _ _ _ _), constant_converges.
  apply (total_converges (fun t x => Rmax _ _)). intros x.
  apply max_converges; repeat apply CV_minus; auto using constant_converges.
Qed.

Lemma by_distance q l : Un_cv (fun t => distance (q t) l) 0 -> tends_to q l.
Proof. intros H x. apply (squeeze _ _ _ 2 H). intros. apply distance_entry. Qed.

Lemma constant_tends p : tends_to (fun _ => p) p.
Proof. intros x. apply constant_converges. Qed.

Section Autonomous.
Variables (q : nat -> point -> R) (T : (point -> R) -> point -> R).
Hypotheses (Hq : forall t, is_distribution (q t)) (Hstep : forall t, q (S t) = T (q t)) (HT :
  continuous_map T).
Hypothesis Hclosed : forall d, is_distribution d -> is_distribution (T d).

Lemma limit_is_fixed l : tends_to q l -> l = T l.
Proof.
  intros Hl. extensionality x. apply (UL_sequence (fun t => q (S t) x));
    [apply (subsequence_converges _ _ S (Hl x)); lia|].
  apply (limit_ext _ _ _ _ (HT _ _ Hq Hl x)); intros; now rewrite ?Hstep.
Qed.

(** LaSalle's principle, for the distance to a continuous target. *)
Lemma invariance U : continuous_map U ->
  (forall t, distance (q (S t)) (U (q (S t))) <= distance (q t) (U (q t))) ->
  exists l, is_distribution l /\ distance (T l) (U (T l)) = distance l (U l) /\ Un_cv (fun t =>
    distance (q t) (U (q t))) (distance l (U l)).
Proof.
  intros HU Hdecreasing.
  destruct (decreasing_cv (fun t => distance (q t) (U (q t))) Hdecreasing) as [V HV].
  { exists 0. intros v [t ->]. unfold opp_seq. pose proof (distance_nonneg (q t) (U (q t))). lra. }
  destruct (convergent_subsequence q Hq) as (f & l & Hf & Hl & Hdist). exists l. split; [easy|].
  assert (H : forall h d, (forall k, (k <= h k)%nat) -> tends_to (fun k => q (h k)) d ->
    distance d (U d) = V).
  { intros h d Hh Hd. apply (UL_sequence _ _ _ (distance_converges _ _ _ _ Hd (HU _ _ (fun _ =>
      Hq _) Hd))).
    exact (subsequence_converges _ _ h HV Hh). }
  rewrite (H f l) by easy. split; [|easy]. apply (H (fun k => S (f k)));
    [intros k; specialize (Hf k); lia|].
  intros x. apply (limit_ext _ _ _ _ (HT _ _ (fun _ => Hq _) Hl x)); intros; now rewrite ?Hstep.
Qed.

Lemma attracted L : T L = L -> (forall d, is_distribution d -> 0 < distance d L ->
  distance (T d) L < distance d L) -> tends_to q L.
Proof.
  intros Hfixed Hcloser. destruct (invariance (fun _ => L)) as (l & Hl & E & Hlimit);
    [intros ? ? _ _; apply constant_tends | |].
  - intros t. rewrite Hstep. destruct (distance_cases (q t) L) as [-> | ?]; [rewrite Hfixed; lra |
      left; auto].
  - apply by_distance. destruct (distance_cases l L) as [-> | ?%(Hcloser l Hl)];
      [now rewrite distance_self in Hlimit | lra].
Qed.

Lemma attractor_is_fixed L : is_distribution L ->
  (forall d, is_distribution d -> 0 < distance d L -> distance (T d) L < distance d L) -> T L = L.
Proof.
  intros HL Hcloser. destruct (distance_cases (T L) L) as [|Hfar]; [easy|].
  set (ds k x := L x + / (INR k + 1) * (T L x - L x)).
  assert (Hk : forall k, 0 < / (INR k + 1) <= 1).
  { intros k. pose proof (pos_INR k). pose proof (Rinv_le_contravar 1 (INR k + 1)).
    pose proof (Rinv_0_lt_compat (INR k + 1)). lra. }
  assert (Hds : forall k, is_distribution (ds k)).
  { intros k. destruct HL as [H1 E1], (Hclosed L) as [H2 E2]; [easy|].
    split; [intros x; unfold ds; specialize (H1 x); specialize (H2 x); specialize (Hk k); nra|].
    rewrite (total_linear (1 - / (INR k + 1)) (/ (INR k + 1)) L (T L)), E1, E2; unfold ds; intros;
      ring. }
  assert (Hlimit : tends_to ds L).
  { intros x. apply (squeeze _ _ _ (Rabs (T L x - L x)) reciprocals_vanish). intros k. right.
    rewrite <- (Rabs_pos_eq (/ _)), <- Rabs_mult by (left; apply Hk). f_equal. unfold ds. ring. }
  destruct (Rlt_not_le _ _ Hfar). rewrite <- (distance_self L).
  apply (limit_le _ _ _ _ (distance_converges _ _ _ _ (HT _ _ Hds Hlimit) (constant_tends L))
    (distance_converges _ _ _ _ Hlimit (constant_tends L))).
  intros k. left. apply Hcloser; [easy|]. destruct (distance_cases (ds k) L) as [E|]; [|easy].
  replace (T L) with L in Hfar; [rewrite distance_self in Hfar; lra|]. extensionality x.
  apply (f_equal (fun p => p x)) in E. unfold ds in E. specialize (Hk k). nra.
Qed.

Lemma contraction_has_fixed_point :
  (forall d e, is_distribution d -> is_distribution e -> 0 < distance d e ->
    distance (T d) (T e) < distance d e) ->
  exists L, is_distribution L /\ T L = L.
Proof.
  intros Hcloser. destruct (invariance T HT) as (l & Hl & E & _).
  - intros t. rewrite Hstep. destruct (distance_cases (q t) (T (q t))) as [G | ?];
      [rewrite <- !G; lra | left; auto].
  - exists l. split; [easy|]. destruct (distance_cases l (T l)) as [|H]; [easy|]. apply Hcloser in
      H; auto. lra.
Qed.
End Autonomous.

Lemma contraction_is_continuous T :
  (forall d e, is_distribution d -> is_distribution e -> 0 < distance d e ->
    distance (T d) (T e) < distance d e) -> continuous_map T.
Proof.
  intros H ds d Hds Hlimit.
  pose proof (distance_converges _ _ _ _ Hlimit (constant_tends d)) as Hzero.
  rewrite distance_self in Hzero.
  apply by_distance, (squeeze _ _ _ 1 Hzero). intros t. rewrite Rminus_0_r, Rmult_1_l,
    Rabs_pos_eq by apply distance_nonneg.
  destruct (distance_cases (ds t) d) as [-> | ?]; [rewrite !distance_self; lra | left].
  apply H; eauto using limit_distribution.
Qed.

Lemma summable_steps q C rho : (forall t, is_distribution (q t)) -> 0 <= rho < 1 ->
  (forall t x, q (S t) x <= C * rho ^ t + q t x) -> converges q.
Proof.
  intros Hq Hrho H. exists (fun x => limit_value (fun t => q t x)). intros x.
  set (D := Rabs C / (1 - rho)).
  assert (HD : 0 <= D /\ D * (1 - rho) = Rabs C).
  { split; [apply Rmult_le_pos; [apply Rabs_pos | left; apply Rinv_0_lt_compat; lra] | unfold D;
      field; lra]. }
  destruct (decreasing_cv (fun t => q t x + D * rho ^ t)) as [l Hl].
  - intros t. specialize (H t x).
    pose proof (Rmult_le_compat_r _ _ _ (pow_le rho t (proj1 Hrho)) (Rle_abs C)) as G.
    rewrite <- (proj2 HD) in G. simpl. lra.
  - exists 0. intros v [t ->]. unfold opp_seq. pose proof (proj1 (Hq t) x).
    pose proof (pow_le rho t (proj1 Hrho)). nra.
  - assert (G : Un_cv (fun t => q t x) (l - D * 0)).
    { apply (limit_ext _ _ _ _ (CV_minus _ _ _ _ Hl (CV_mult _ _ _ _ (constant_converges D)
        (powers_vanish rho Hrho)))); intros; ring. }
    now rewrite (limit_value_spec _ _ G).
Qed.

Lemma same_limit q q' b C : (forall t, is_distribution (q t)) ->
  (forall t, is_distribution (q' t)) -> Un_cv b 0 ->
  (forall t x, q' t x <= C * b t + q t x) -> converges q \/ converges q' -> exists l,
    tends_to q l /\ tends_to q' l.
Proof.
  intros Hq Hq' Hb H Hconverges. assert (Hgap : forall x, Un_cv (fun t => q' t x - q t x) 0).
  { intros x. apply cv_cvabs in Hb. rewrite Rabs_R0 in Hb.
    apply (squeeze _ _ _ ((INR n + 1) * Rabs C) Hb). intros t.
    pose proof (term_le_total (fun z => C * b t + (1 * q t z + -1 * q' t z)) x) as G.
    rewrite !total_plus, total_constant, !total_scale, (proj2 (Hq t)), (proj2 (Hq' t)) in G.
    lapply G; [clear G; intros G | intros z; specialize (H t z); lra]. specialize (H t x).
    rewrite Rmult_assoc, <- Rabs_mult.
    pose proof (pos_INR n). set (c := C * b t) in *. clearbody c. unfold Rabs.
    do 2 case Rcase_abs; nra. }
  destruct Hconverges as [[l Hl] | [l Hl]]; exists l; split; try easy; intros x.
  - apply (limit_ext _ _ _ _ (CV_plus _ _ _ _ (Hl x) (Hgap x))); intros; ring.
  - apply (limit_ext _ _ _ _ (CV_minus _ _ _ _ (Hl x) (Hgap x))); intros; ring.
Qed.
End Dynamics.
