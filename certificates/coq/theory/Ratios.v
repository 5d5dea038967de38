(** The limit of a loop by the ratio bound. It applies to a step that multiplies each mass by
    weights and by fixed positive functions, in any number of stages. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Rounds.
Local Open Scope R_scope.

Section Ratios.
Context {chosen : setting} {n : space}.

Definition ratios := option (nat -> nat -> estimate).

(** From every distribution p, F gives a positive function g, or p g if [with_masses]. The estimate
    at x and y is of a bound on g(x) / g(y) that does not depend on p. *)
Definition ratios_ok (with_masses : bool) (a : ratios) (F : L.function -> L.function) :=
  match a with
  | None => True
  | Some bound => forall x y, (x < n)%nat -> (y < n)%nat -> exists G, near (bound x y) G /\
      forall f p, represents f p -> distribution n p -> exists g,
        represents (F f) (fun z => (if with_masses then p z else 1) * g z) /\
        (forall z, (z < n)%nat -> 0 < g z) /\ g x <= G * g y
  end.

Lemma masses_ratios : ratios_ok true (Some (fun _ _ => integer 1)) (fun p => p).
Proof.
  intros x y _ _. exists 1. split; [apply near_integer|]. intros f p Hf _. exists (fun _ => 1).
  repeat split; try (intros; lra). intros z Hz. now rewrite Rmult_1_r, Hf.
Qed.

Definition product (a b : ratios) : ratios := L.lift2 (fun a b x y => times (a x y) (b x y)) a b.

Lemma product_ratios {s t a b F F'} : ratios_ok s a F -> ratios_ok t b F' -> s && t = false ->
  ratios_ok (s || t) (product a b) (fun p => L.each2 L.multiply (F p) (F' p)).
Proof.
  destruct a as [a|], b as [b|]; try easy. intros Ha Hb Hst x y Hx Hy.
  destruct (Ha x y Hx Hy) as (G & HG & HF), (Hb x y Hx Hy) as (G' & HG' & HF').
  exists (G * G'). split; [now apply near_times|]. intros f p Hf Hp.
  destruct (HF f p Hf Hp) as (g & Hg & Hpos & Hle), (HF' f p Hf Hp) as (g' & Hg' & Hpos' & Hle').
  exists (fun z => g z * g' z). repeat split.
  - intros z Hz. unfold L.each2. rewrite Hg, Hg' by auto. simpl. f_equal.
    destruct s, t; try easy; simpl; ring.
  - intros. apply Rmult_lt_0_compat; auto.
  - eapply Rle_trans; [apply Rmult_le_compat; [left | left | exact Hle | exact Hle'] | right; ring];
      auto.
Qed.

Lemma normalize_tilt f p g : represents f (fun z => p z * g z) -> distribution n p ->
  (forall z, (z < n)%nat -> 0 < g z) ->
  exists c, 0 < c /\ represents (L.normalize f) (fun z => p z * (g z * c)) /\
    distribution n (fun z => p z * (g z * c)).
Proof.
  intros Hf Hp Hg. pose proof (mean_positive n p g Hp Hg) as Hsum.
  pose proof (Rinv_0_lt_compat _ Hsum).
  assert (Hpos : forall z, (z < n)%nat -> 0 <= p z * g z) by (intros; apply Rmult_le_pos;
    [apply Hp | left]; auto).
  exists (/ sum n (fun z => p z * g z)). repeat split; auto.
  - intros z Hz. rewrite (normalize_scales _ _ Hf) by auto. f_equal. apply Rmult_assoc.
  - intros z Hz. specialize (Hpos z Hz). nra.
  - rewrite (sum_eq _ _ (fun z => / sum n (fun z => p z * g z) * (p z * g z))), sum_scale
      by (intros; ring). field. lra.
Qed.

Lemma normalize_ratios {a F} : ratios_ok true a F -> ratios_ok true a (fun p => L.normalize (F p)).
Proof.
  destruct a as [a|]; [|easy]. intros Ha x y Hx Hy. destruct (Ha x y Hx Hy) as (G & HG & HF).
  exists G. split; [auto|]. intros f p Hf Hp. destruct (HF f p Hf Hp) as (g & Hg & Hpos & Hle).
  destruct (normalize_tilt _ _ _ Hg Hp Hpos) as (c & Hc & Hnormal & _).
  exists (fun z => g z * c). repeat split; [auto | intros; apply Rmult_lt_0_compat; auto | nra].
Qed.

Lemma normalized_input a F f p : ratios_ok true (Some a) F -> (0 < n)%nat -> represents f p ->
  distribution n p ->
  exists q, represents (L.normalize (F f)) q /\ distribution n q.
Proof.
  intros Ha Hn Hf Hp.
  destruct (Ha O O Hn Hn) as (G & _ & HF), (HF f p Hf Hp) as (g & Hg & Hpos & _).
  destruct (normalize_tilt _ _ _ Hg Hp Hpos) as (c & _ & Hq). eauto.
Qed.

Definition is_below a b := let o := compare a b in negb (may_be_equal o || may_be_greater o).

Lemma is_below_sound a b x y : near a x -> near b y -> is_below a b = true -> x < y.
Proof.
  intros Ha Hb [H2 H3]%negb_true_iff%orb_false_iff. apply (compare_allows _ _ _ _ Ha Hb) in H2, H3.
  lra.
Qed.

Definition with_reward (r : nat -> option estimate) (body : (nat -> estimate) -> ratios) : ratios :=
  match is_reward r with Known true => body (estimates r) | _ => None end.

Lemma with_reward_ok s a r body F : function_ok a r ->
  (forall e v, near_all e v -> represents r v -> ratios_ok s (body e) F) ->
    ratios_ok s (with_reward a body) F.
Proof.
  intros Ha Hbody. unfold with_reward. pose proof (is_reward_ok Ha).
  destruct is_reward as [[]| |] eqn:E; try easy.
  apply (Hbody _ (values r)); auto using near_estimates, reward_represents.
Qed.

Definition fixed a := with_reward a (fun g =>
  if forallb (fun x => is_below (integer 0) (g x)) L.states then Some (fun x y => over (g x) (g y))
    else None).

Lemma fixed_ratios {a f} : function_ok a f -> ratios_ok false (fixed a) (fun _ => f).
Proof.
  intros Ha. apply (with_reward_ok _ _ _ _ _ Ha). intros e g He Hg. destruct forallb eqn:E; [|easy].
  assert (Hpos : forall z, (z < n)%nat -> 0 < g z).
  { intros z Hz. apply (is_below_sound _ _ _ _ (near_integer 0) (He z Hz)). now apply
      (proj1 (forallb_forall _ _) E), in_states. }
  intros x y Hx Hy. exists (g x / g y). split; [auto with near|]. intros _ _ _ _. exists g.
  repeat split; auto.
  - intros z Hz. now rewrite Rmult_1_l, Hg.
  - specialize (Hpos y Hy). right. field. lra.
Qed.

Definition stage_ratio (r : nat -> estimate) pool :=
  let w := table (integer 0) (fun z => blur (exp_of (r z))) in
  let least := extremum smaller w in
  let greatest := extremum larger w in
  fun x y =>
    let against K v := let s := times (minus K (integer 1)) v in
      over (times (w x) (plus (w y) s)) (times (w y) (plus (w x) s)) in
    if is_same (r x) (r y) then integer 1 else
    match pool with
    | Pool _ => larger (against (integer (Z.pos least_pool)) least) (over (w x) (w y))
    | K => larger (against K least) (against K greatest)
    end.

Lemma near_stage_ratio a K r k x y : (x < n)%nat -> (y < n)%nat -> (1 <= k)%nat -> near_all a r ->
  near K (INR k) ->
  exists G, near (stage_ratio a K x y) G /\ forall p, distribution n p ->
    weight n p r k x <= G * weight n p r k y.
Proof.
  intros Hx Hy Hk Ha HK. unfold stage_ratio. set (w := table _ _). cbv zeta. destruct is_same eqn:E.
  { exists 1. split;
      [apply near_integer|]. intros. rewrite (equal_rewards_weigh_the_same _ _ _ _ x y); [lra|].
    exact (is_same_sound _ _ _ _ (Ha x Hx) (Ha y Hy) E). }
  assert (Hw : near_all w (fun z => exp (r z))) by (apply near_table; intros z Hz; auto with near).
  clearbody w.
  destruct (near_least w _ ltac:(lia) Hw) as (lo & Hlo & Hleast),
    (near_greatest w _ ltac:(lia) Hw) as (hi & Hhi & Hgreatest).
  pose proof (Rlt_le _ _ (exp_pos (r lo))). pose proof (Hw x Hx). pose proof (Hw y Hy).
  assert (Hagainst : forall K k v u, (1 <= k)%nat -> near K (INR k) -> near v u ->
    near (let s := times (minus K (integer 1)) v in over (times (w x) (plus (w y) s))
      (times (w y) (plus (w x) s)))
         (share_ratio r x y (INR (k - 1) * u))).
  { intros. unfold share_ratio. rewrite minus_INR by auto. change (INR 1) with 1. cbv zeta.
    apply near_over; apply near_times; auto with near. }
  destruct K; (eexists; split; [|intros p Hp]).
  8: apply (ratio_bound_for_large_pools n p r Hp (Z.to_nat (Z.pos least_pool)) k x y (exp (r lo)));
    auto.
  all: try match goal with |- weight _ _ _ _ _ <= _ =>
    apply (ratio_bound n p r Hp k x y (exp (r lo)) (exp (r hi))); auto end.
  5: { cbn [near] in HK. rewrite INR_IZR_INZ in HK. apply eq_IZR in HK. pose proof
    (pool_size_large j). lia. }
  all: apply near_larger; try (apply Hagainst; auto).
  all: [> lia | rewrite INR_IZR_INZ, Z2Nat.id by lia; apply near_integer | auto with near].
Qed.

Definition weighed (input : ratios) r K := with_reward r (fun r =>
  match input, K, valid_pool K with Some _, Some pool, Known true => Some (stage_ratio r pool)
    | _, _, _ => None end).

Lemma H_ratios {a F b r c K} : ratios_ok true a F -> function_ok b r -> number_ok c K ->
  ratios_ok false (weighed a b c) (fun p => L.H (F p) r K).
Proof.
  intros Ha Hb Hc. apply (with_reward_ok _ _ _ _ _ Hb). intros e v He Hr.
  destruct a as [a|], c as [pool|]; try exact I.
  destruct valid_pool as [[]| |] eqn:E; try exact I.
  destruct (valid_pool_sound _ _ Hc E) as (k & -> & Hk & Hpool).
  intros x y Hx Hy. destruct (near_stage_ratio e pool v k x y) as (G & HG & Hratio); auto.
  exists G. split; [auto|]. intros f p Hf Hp.
  destruct (normalized_input a F f p) as (q & Hq & Hdist); auto; [lia|].
  exists (weight n q v k). repeat split; auto using weights_are_positive.
  intros z Hz. rewrite Rmult_1_l. now apply H_represents.
Qed.

Definition weighed_in_the_limit (input : ratios) r :=
  with_reward r (fun r => option_map (fun _ x y => exp_of (minus (r x) (r y))) input).

Lemma H_inf_ratios {a F b r} : ratios_ok true a F -> function_ok b r ->
  ratios_ok false (weighed_in_the_limit a b) (fun p => L.H_inf (F p) r).
Proof.
  intros Ha Hb. apply (with_reward_ok _ _ _ _ _ Hb). intros e v He Hr.
  destruct a as [a|]; [|exact I].
  intros x y Hx Hy. exists (exp (v x - v y)). split; [auto with near|]. intros f p Hf Hp.
  destruct (normalized_input a F f p) as (q & Hq & Hdist); auto; [lia|].
  pose proof (mean_positive n q _ Hdist (fun z _ => exp_pos (v z))) as Hmean.
  assert (Hw : represents (L.each L.exp r) (fun z => exp (v z))) by (intros z Hz; unfold L.each;
    now rewrite Hr).
  exists (fun z => exp (v z) / sum n (fun z => q z * exp (v z))). repeat split.
  - intros z Hz. unfold L.H_inf.
    rewrite (represents_given _ _ _ Hr), (E_represents _ _ _ _ Hq Hdist Hw), Rmult_1_l.
    unfold L.each2, L.divide. rewrite Hw by auto. simpl. now rewrite decide_false by lra.
  - intros. apply Rdiv_lt_0_compat; auto using exp_pos.
  - right. unfold Rdiv. rewrite <- Rmult_assoc, <- exp_plus. do 2 f_equal. ring.
Qed.

Definition curate_ratios {a F b r c K} (Ha : ratios_ok true a F) (Hb : function_ok b r)
  (Hc : number_ok c K) :
  ratios_ok true _ (fun p => L.curate (F p) r K) :=
    product_ratios (normalize_ratios Ha) (H_ratios Ha Hb Hc) eq_refl.

Definition curate_inf_ratios {a F b r} (Ha : ratios_ok true a F) (Hb : function_ok b r) :
  ratios_ok true _ (fun p => L.curate_inf (F p) r) :=
    product_ratios (normalize_ratios Ha) (H_inf_ratios Ha Hb) eq_refl.

(** ** The limit *)

Definition condition_on (A : nat -> bool) start :=
  let kept := table (integer 0) (fun x => if A x then start x else integer 0) in
  table (integer 0) (fun x => over (kept x) (add_up n kept)).

Lemma near_condition_on A start p : near_all start p ->
  near_all (condition_on A start) (conditioned n A p).
Proof.
  intros Hstart. unfold condition_on. set (kept := table _ (fun x => if A x then _ else _)).
  assert (Hkept : near_all kept (fun x => if A x then p x else 0)).
  { apply near_table. intros x Hx. case A; auto with near. }
  apply near_table. intros x Hx. apply near_over; [now apply Hkept | now apply near_add_up].
Qed.

Section Leader.
Variables (bound : nat -> nat -> estimate) (start : nat -> estimate).

Definition is_tied y x :=
  (x =? y) || is_same (bound x y) (integer 1) && is_same (bound y x) (integer 1).

(** y has mass, and every other state is tied with it, has no mass, or has a bound below 1. *)
Definition leads y :=
  is_below (integer 0) (start y) &&
  forallb (fun x => is_tied y x || is_nil (start x) || is_below (bound x y) (integer 1)) L.states.

Definition leading_class :=
  option_map (fun y => condition_on (is_tied y) start) (find leads L.states).

Lemma leading_class_ok p : near_all start (values (p O)) ->
  ((0 < n)%nat -> forall t, represents (p t) (values (p t)) /\ distribution n (values (p t))) ->
  (forall x y, (x < n)%nat -> (y < n)%nat -> exists G, near (bound x y) G /\
    outgrown (fun t => values (p t)) x y G) ->
  ending_ok leading_class p.
Proof.
  intros Hstart Hp Hbound. unfold leading_class. destruct find as [y|] eqn:E; [|easy].
  apply find_some in E as [Hy%in_states [Hpos Hall]%andb_true_iff]. specialize (Hp ltac:(lia)).
  pose proof (fun t => proj2 (Hp t)) as Hdist.
  apply (is_below_sound _ _ _ _ (near_integer 0) (Hstart y Hy)) in Hpos.
  rewrite forallb_forall in Hall.
  exists (conditioned n (is_tied y) (values (p O))). split; [now apply near_condition_on|].
  exists (fun t => values (p t)). split; [apply Hp|].
  apply (geometric_convergence n _ Hdist _ y); auto.
  { unfold is_tied. now rewrite Nat.eqb_refl. }
  intros x Hx. specialize (Hall x (proj2 (in_states x) Hx)).
  destruct (Hbound x y Hx Hy) as (G & HG & Hxy), (Hbound y x Hy Hx) as (G' & HG' & Hyx).
  destruct is_tied eqn:Etied.
  - apply orb_true_iff in Etied as [->%Nat.eqb_eq | [Hone Hone']%andb_true_iff]; [intros t; ring|].
    apply (is_same_sound _ _ _ _ HG (near_integer 1)) in Hone as ->.
    apply (is_same_sound _ _ _ _ HG' (near_integer 1)) in Hone' as ->.
    now apply (neither_outgrown n).
  - apply (outgrown_states_die n _ Hdist x y G); auto. apply orb_true_iff in Hall as [Hnil|Hbelow].
    + right. exact (near_nil _ _ (Hstart x Hx) Hnil).
    + left. exact (is_below_sound _ _ _ _ HG (near_integer 1) Hbelow).
Qed.

End Leader.

Definition ending_by_ratios start (a : ratios) :=
  let p0 := normalize start in
  match is_reward p0, a with Known true, Some bound => leading_class bound (estimates p0) | _, _ =>
    None end.

Lemma ending_by_ratios_ok {a start b F} : function_ok a start -> ratios_ok true b F ->
  ending_ok (ending_by_ratios a b) (L.loop start (fun p _ => F p)).
Proof.
  intros Ha%normalize_ok Hb. unfold ending_by_ratios. pose proof (is_reward_ok Ha) as Hstart.
  destruct is_reward as [[]| |] eqn:E; try exact I. destruct b as [bound|]; [|exact I].
  set (p := L.loop _ _).
  assert (Hp : (0 < n)%nat -> forall t, represents (p t) (values (p t)) /\
    distribution n (values (p t))).
  { intros Hn. induction t as [|t [Hf Hdist]];
      [split; [now apply reward_represents | now apply normalize_distribution]|].
    change (p (S t)) with (L.given (p t) (L.normalize (F (p t)))).
    rewrite (represents_given _ _ _ Hf).
    destruct (normalized_input _ _ _ _ Hb Hn Hf Hdist) as (q & Hq%represents_reward & _).
    split; [now apply reward_represents | now apply normalize_distribution]. }
  apply leading_class_ok; [now apply near_estimates | auto |]. intros x y Hx Hy.
  destruct (normalize_ratios Hb x y Hx Hy) as (G & HG & HF). exists G. split; [auto|]. intros t.
  destruct (Hp ltac:(lia) t) as [Hf Hdist], (HF _ _ Hf Hdist) as (g & Hg & Hpos & Hle).
  exists (g x), (g y).
  change (p (S t)) with (L.given (p t) (L.normalize (F (p t)))).
  rewrite (represents_given _ _ _ Hf).
  unfold values at 1 3. rewrite !Hg by auto. repeat split; auto.
Qed.

Definition loop_by_ratios_ok {a start h F b} (Ha : function_ok a start)
  (Hb : ratios_ok true b F) Hstep :=
  @run_ok _ _ a start h (fun p _ => F p) _ Ha Hstep (ending_by_ratios_ok Ha Hb).

End Ratios.
