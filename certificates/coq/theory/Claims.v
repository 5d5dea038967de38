(** Claims of the shipped libraries, proved for every number of states and every pool size.

    Each statement is what trilemma's translator writes for the claim of that name. A report credits
    a claim whose translation stands here, and a test prints the new text when a claim changes. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Language Scalars Bridge Game.
Import L.
Local Open Scope Z_scope.
Local Open Scope claim_scope.

(** The hypotheses come in the same order in each family of claims, so these can name them. *)
Ltac one_curator :=
  cbv zeta; intros n Hn p r K Hdist Hr HK; pose proof (dist_represents _ Hdist) as Hp;
  pose proof (weights_represent _ _ r K Hp (conj Hr HK)) as Hweights;
  destruct (pool_count _ HK) as [Hcount Htwo].

Ltac two_curators :=
  cbv zeta; intros n Hn r_O r_P p0 K M HO HP Hp0 HK HM;
  assert (Howner : valid (r_O, K)) by (now split);
  assert (Hpublic : valid (r_P, M)) by (now split);
  assert (Hstages : Forall valid ((r_O, K) :: (r_P, M) :: nil)) by auto;
  rewrite ?argmax_states by auto; unfold intersection; rewrite ?operation_where.

Ltac refined_optima :=
  match goal with Hn : (2 <= _)%nat |- context [argmax ?s (where_ (optimal ?r))] =>
    assert (Hsome : inhabited (optimal r)) by apply best_inhabited, all_inhabited, Hn;
    rewrite (argmax_where s (values s)) by (auto; now apply reward_represents); unfold difference
  end.

Ltac each_round :=
  apply forall_rounds_holds; intros t;
  match goal with Hstages : Forall valid _, Hp0 : holds (is_dist _) |- _ =>
    pose proof (round_represents _ _ Hstages Hp0 t) as Hround;
    pose proof (curate_represents _ _ _ _ Hround (Forall_inv Hstages)) as Hmiddle
  end;
  cbn [curated fold_left fst snd] in *.

Ltac each_pair_in_each_round :=
  each_round; apply forall_where; intros x Hx HAx; apply forall_where; intros y Hy HAy;
  try apply andb_true_iff in HAx as [], HAy as [].

Theorem weights_average_one :
  forall n : space, (2 <= n)%nat ->
  forall (p r : function) (K : Z),
  holds (is_dist p) ->
  holds (is_reward r) ->
  holds (is_pool K) ->
  (* E(p, H(p, r, K)) == 1 *)
  holds (E p (H p r K) == 1).
Proof.
  one_curator. pose proof (normalize_represents _ _ (proj1 Hp) (proj2 Hp)) as Hnormal.
  rewrite (E_represents _ _ _ _ Hnormal (proj2 Hp) Hweights).
  apply decide_holds, Weights.weights_average_one; [apply Hp | lia].
Qed.

Theorem weights_follow_rewards :
  forall n : space, (2 <= n)%nat ->
  forall (p r : function) (K : Z),
  holds (is_dist p) ->
  holds (is_reward r) ->
  holds (is_pool K) ->
  let weight : function := H p r K in
  (* forall x, y in X: r(x) < r(y) implies weight(x) < weight(y) *)
  holds (forall_in X (fun x => forall_in X (fun y => ~ (r x < r y) \/ weight x < weight y))) /\
  (* forall x in X: 0 < weight(x) < K *)
  holds (forall_in X (fun x => 0 < weight x /\ weight x < K)).
Proof.
  one_curator. assert (Hpos := weights_are_positive n _ (values r) (proj2 Hp) (Z.to_nat K)).
  split; apply forall_states; intros x Hx.
  - apply forall_states; intros y Hy. rewrite !Hweights, !(reward_represents _ Hr) by auto. simpl.
    case decide_spec; [intros Hlt | auto]. apply decide_holds.
    destruct (weights_rise_strictly n _ _ x y Htwo Hx Hlt) as (G & HG & Hle).
    specialize (Hle _ (proj2 Hp)). specialize (Hpos y ltac:(lia) Hy). nra.
  - rewrite Hweights, Hcount by auto.
    apply both_hold; apply decide_holds; [apply Hpos | apply weight_below_pool]; apply Hp || lia.
Qed.

Theorem optimum_never_loses_mass :
  forall n : space, (2 <= n)%nat ->
  forall (p r : function) (K : Z),
  holds (is_dist p) ->
  holds (is_reward r) ->
  holds (is_pool K) ->
  let q : process := loop p (fun q t' => curate q r K) in
  (* forall t: q[t + 1](argmax(r)) >= q[t](argmax(r)) *)
  holds (forall_rounds (fun t => sum_over (round q t) (argmax r X) <= sum_over (round q (t + 1))
      (argmax r X))).
Proof.
  one_curator. rewrite argmax_states by auto. apply forall_rounds_holds; intros t.
  replace (Z.of_nat t + 1) with (whole (Z.of_nat (S t)))
    by (unfold whole; now rewrite Nat2Z.inj_succ, succ_IZR).
  assert (Hstages : Forall valid ((r, K) :: nil)) by now repeat constructor.
  rewrite !(mass_in_round _ _ Hstages Hdist).
  apply decide_holds, mass_on_the_shared_optimum_never_falls; [| apply Hp |].
  - now apply pools_from_two, valid_pools.
  - intros y _ Hy x Hx. apply Forall_cons; [now apply optimal_spec | constructor].
Qed.

Theorem c0_ratio :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let weight : function := H p0 r_O K in
  (* forall x, y in X: least(r_O, K, x, y) <= weight(x) / weight(y) <= most(r_O, K, x, y) *)
  holds (forall_in X (fun x => forall_in X (fun y => let term : number := (1 + (K - 1) * exp
      (min_over r_O X - r_O y)) / (1 + (K - 1) * exp (min_over r_O X - r_O x)) in let term' : number
      := (1 + (K - 1) * exp (max_over r_O X - r_O y)) / (1 + (K - 1) * exp (max_over r_O X - r_O x))
      in min term term' <= weight x / weight y /\ weight x / weight y <= max term term'))).
Proof.
  two_curators. pose proof (reward_represents _ HO) as Hr. apply dist_represents in Hp0.
  destruct (pool_count _ HK) as [Hcount Htwo].
  apply forall_states; intros x Hx. apply forall_states; intros y Hy.
  rewrite !(weights_represent _ _ _ _ Hp0 Howner), !Hr, Hcount, X_where by auto.
  destruct (min_where _ _ _ Hr (all_inhabited Hn)) as (lo & -> & Hlo).
  destruct (max_where _ _ _ Hr (all_inhabited Hn)) as (hi & -> & Hhi).
  assert (Hpos : forall v, (1 + (INR (Z.to_nat K) - 1) * Rtrigo_def.exp v <> 0)%R).
  { intros v. pose proof (exp_pos v). apply le_INR in Htwo. simpl in Htwo. nra. }
  cbn [add subtract multiply exp lift lift2 bind whole].
  rewrite !divide_values
    by (auto; apply Rgt_not_eq, weights_are_positive; apply Hp0 || lia).
  apply both_hold; apply decide_holds, weight_ratios; try (apply Hp0 || lia);
    (split; [apply Hlo | apply Hhi]; now apply in_where).
Qed.

Theorem theorem1 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  (* perfect(r_O, r_P) *)
  holds (same_set A_O A_P) ->
  let size : number := sum_over (indicator A_O) X in
  (* size(A_O) == 1 *)
  holds (size == 1) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t => curate (curate p r_O K) r_P M) in
  (* decays(p, X - A_O) *)
  holds (decays p (X :-: A_O)) /\
  (* limit(p) == indicator(A_O) *)
  holds (limit p .== indicator A_O).
Proof.
  two_curators. intros Hsame Hsize Hfull. assert (Hperfect := same_set_where _ _ Hsame).
  destruct (consensus _ _ Hstages Hp0 (optimal r_O) Hfull) as (Hdecays & Hmass & Hlimit).
  { now apply best_inhabited, all_inhabited. }
  { intros x Hx. rewrite <- shared_by_two, <- Hperfect, andb_diag; easy. }
  split; [exact Hdecays|]. apply (equal_everywhere _ _ _ _ Hlimit (indicator_where _)).
  rewrite (sum_over_states _ _ (indicator_where _)) in Hsize. revert Hsize. simpl.
  case decide_spec; [intros Hone _ x Hx | easy]. unfold conditioned.
  destruct (optimal r_O x) eqn:Hbest; [|lra].
  rewrite (mass_of_one_state _ _ x Hone Hx Hbest) in *. field. lra.
Qed.

Theorem lemma2 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  (* perfect(r_O, r_P) *)
  holds (same_set A_O A_P) ->
  let size : number := sum_over (indicator A_O) X in
  (* size(A_O) == 1 *)
  holds (size == 1) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t' => curate (curate p r_O K) r_P M) in
  (* forall t: p[t](A_O) >= p0(A_O) *)
  holds (forall_rounds (fun t => sum_over p0 A_O <= sum_over (round p t) A_O)).
Proof.
  two_curators. intros Hsame _ _. assert (Hperfect := same_set_where _ _ Hsame).
  apply forall_rounds_holds; intros t. pose proof (dist_represents _ Hp0) as [Hstart Hdist].
  rewrite (mass_in_round _ _ Hstages Hp0). unfold where_. rewrite (sum_over_where _ _ _ Hstart).
  apply decide_holds. induction t; [apply Rle_refl|]. apply (Rle_trans _ _ _ IHt).
  apply mass_on_the_shared_optimum_never_falls; auto using pools_from_two, valid_pools.
  intros y Hy Hbest. apply shared_by_two. now rewrite <- Hperfect, Hbest.
Qed.

Theorem theorem2 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  let A_shared : set := A_O :&: A_P in
  (* partial(r_O, r_P) *)
  holds ((~ same_set A_shared empty /\ ~ same_set (A_O :-: A_P) empty) /\ ~ same_set (A_P :-: A_O)
      empty) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t => curate (curate p r_O K) r_P M) in
  (* decays(p, X - A_shared) *)
  holds (decays p (X :-: A_shared)) /\
  (* limit(p)(A_shared) == 1 *)
  holds (sum_over (limit p) A_shared == 1) /\
  let condition : function := normalize (p0 .* indicator A_shared) in
  (* limit(p) == condition(p0, A_shared) *)
  holds (limit p .== condition).
Proof.
  two_curators. intros Hshared%conjunction_holds%conjunction_holds%nonempty_where Hfull.
  destruct (consensus _ _ Hstages Hp0 _ Hfull Hshared (fun x _ => shared_by_two _ _ _ _ x))
    as (Hdecays & Hmass & Hlimit).
  repeat split; [exact Hdecays | |].
  - unfold where_. rewrite (sum_over_where _ _ _ Hlimit). apply decide_holds.
    rewrite <- (Rinv_l _ (Rgt_not_eq _ _ Hmass)). unfold mass at 1 3. rewrite <- sum_scale.
    apply sum_eq. intros x _. unfold conditioned. destruct (_ && _); lra.
  - now apply (equal_everywhere _ _ _ _ Hlimit (conditioned_meaning _ _ Hp0 Hmass)).
Qed.

Theorem lemma4 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  let A_shared : set := A_O :&: A_P in
  (* partial(r_O, r_P) *)
  holds ((~ same_set A_shared empty /\ ~ same_set (A_O :-: A_P) empty) /\ ~ same_set (A_P :-: A_O)
      empty) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t' => curate (curate p r_O K) r_P M) in
  (* forall t: forall x, y in A_shared: H_O(t)(x) == H_O(t)(y) *)
  holds (forall_rounds (fun t => forall_in A_shared (fun x => forall_in A_shared (fun y => H (round
      p t) r_O K x == H (round p t) r_O K y)))) /\
  (* forall t: forall x, y in A_shared: H_P(t)(x) == H_P(t)(y) *)
  holds (forall_rounds (fun t => let term : function := H (curate (round p t) r_O K) r_P M in
      forall_in A_shared (fun x => forall_in A_shared (fun y => term x == term y)))).
Proof.
  two_curators. intros _ _. split; each_pair_in_each_round.
  - destruct (equal_weights _ _ _ _ x y Hround Howner) as (v & -> & -> & _); auto.
    now apply decide_holds.
  - destruct (equal_weights _ _ _ _ x y Hmiddle Hpublic) as (v & -> & -> & _); auto.
    now apply decide_holds.
Qed.

Theorem prop8 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  let A_shared : set := A_O :&: A_P in
  (* partial(r_O, r_P) *)
  holds ((~ same_set A_shared empty /\ ~ same_set (A_O :-: A_P) empty) /\ ~ same_set (A_P :-: A_O)
      empty) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t' => curate (curate p r_O K) r_P M) in
  (* forall t: forall x, y in A_shared: F(t)(x) == F(t)(y) *)
  holds (forall_rounds (fun t => let term : function := H (round p t) r_O K .* H (curate (round p t)
      r_O K) r_P M in forall_in A_shared (fun x => forall_in A_shared (fun y => term x == term y))))
      /\
  (* forall t: forall x in A_shared: F(t)(x) >= 1 *)
  holds (forall_rounds (fun t => forall_in A_shared (fun x => 1 <= (H (round p t) r_O K .* H (curate
      (round p t) r_O K) r_P M) x))).
Proof.
  two_curators. intros _ _. unfold each2. split.
  - each_pair_in_each_round.
    destruct (equal_weights _ _ _ _ x y Hround Howner) as (v & -> & -> & _); auto.
    destruct (equal_weights _ _ _ _ x y Hmiddle Hpublic) as (w & -> & -> & _); auto.
    now apply decide_holds.
  - each_round. apply forall_where; intros x Hx []%andb_true_iff.
    destruct (equal_weights _ _ _ _ x x Hround Howner) as (v & -> & _ & ?); auto.
    destruct (equal_weights _ _ _ _ x x Hmiddle Hpublic) as (w & -> & _ & ?); auto.
    apply decide_holds. nra.
Qed.

Theorem lemma7 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  let A_shared : set := A_O :&: A_P in
  (* partial(r_O, r_P) *)
  holds ((~ same_set A_shared empty /\ ~ same_set (A_O :-: A_P) empty) /\ ~ same_set (A_P :-: A_O)
      empty) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t' => curate (curate p r_O K) r_P M) in
  (* forall t: forall x, y in A_shared: p[t](x) / p[t](y) == p0(x) / p0(y) *)
  holds (forall_rounds (fun t => forall_in A_shared (fun x => forall_in A_shared (fun y => round p t
      x / round p t y == p0 x / p0 y)))).
Proof.
  two_curators. intros _ Hfull. apply (ratios_are_kept _ _ Hstages Hp0 _ Hfull).
  intros x y Hx Hy []%andb_true_iff []%andb_true_iff.
  repeat apply Forall_cons; [..| constructor]; now apply (best_tied _ (fun _ => true)).
Qed.

Theorem theorem3_ii :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  (* disjoint(r_O, r_P) *)
  holds (same_set (A_O :&: A_P) empty) ->
  let A_PO : set := argmax r_P A_O in
  (* A_PO != A_O *)
  holds (~ same_set A_PO A_O) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t => curate (curate p r_O K) r_P M) in
  (* decays(p, A_O - A_PO) *)
  holds (decays p (A_O :-: A_PO)).
Proof.
  two_curators. intros _ _ Hfull. refined_optima. rewrite operation_where.
  apply (decays_where _ _ Hstages Hp0), geometric_sum. intros x Hx.
  destruct (_ && _) eqn:Hcase; [|now apply geometric_zero].
  apply andb_true_iff in Hcase as [Hown Hnot%negb_true_iff].
  destruct (best_inhabited (values r_P) _ Hsome) as (y & Hy & [Hown' Hbest]%best_spec).
  apply (dominated_states_die _ _ _ x y); auto using valid_pools, full_support.
  - now apply dist_represents.
  - repeat apply Forall_cons; [now apply optimal_spec | now apply Hbest | constructor].
  - intros Htied%Forall_inv_tail%Forall_inv. simpl in Htied.
    apply not_true_iff_false in Hnot. apply Hnot, best_spec. now rewrite Htied.
Qed.

Theorem lemma8 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  (* disjoint(r_O, r_P) *)
  holds (same_set (A_O :&: A_P) empty) ->
  let A_PO : set := argmax r_P A_O in
  (* A_PO != A_O *)
  holds (~ same_set A_PO A_O) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t' => curate (curate p r_O K) r_P M) in
  (* forall t: forall x, y in A_O: H_O(t)(x) == H_O(t)(y) *)
  holds (forall_rounds (fun t => forall_in A_O (fun x => forall_in A_O (fun y => H (round p t) r_O K
      x == H (round p t) r_O K y)))).
Proof.
  two_curators. intros _ _ _. each_pair_in_each_round.
  destruct (equal_weights _ _ _ _ x y Hround Howner) as (v & -> & -> & _); auto.
  now apply decide_holds.
Qed.

Theorem lemma11 :
  forall n : space, (2 <= n)%nat ->
  forall (r_O r_P p0 : function) (K M : Z),
  holds (is_reward r_O) ->
  holds (is_reward r_P) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A_O : set := argmax r_O X in
  let A_P : set := argmax r_P X in
  (* disjoint(r_O, r_P) *)
  holds (same_set (A_O :&: A_P) empty) ->
  let A_PO : set := argmax r_P A_O in
  (* A_PO != A_O *)
  holds (~ same_set A_PO A_O) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  let p : process := loop p0 (fun p t' => curate (curate p r_O K) r_P M) in
  (* forall t: forall x, y in A_PO: p[t](x) / p[t](y) == p0(x) / p0(y) *)
  holds (forall_rounds (fun t => forall_in A_PO (fun x => forall_in A_PO (fun y => round p t x /
      round p t y == p0 x / p0 y)))).
Proof.
  two_curators. intros _ _ Hfull. refined_optima. apply (ratios_are_kept _ _ Hstages Hp0 _ Hfull).
  intros x y Hx Hy Hbest Hbest'. repeat apply Forall_cons; [| | constructor].
  - apply best_spec in Hbest, Hbest'. now apply (best_tied _ (fun _ => true)).
  - exact (best_tied _ _ _ _ Hx Hy Hbest Hbest').
Qed.
