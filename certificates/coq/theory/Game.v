(** The theory's theorems in the terms of the claim language, for the proofs in Claims.v. *)
From Coq Require Import Reals List Bool Lra Lia Classical.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
Local Open Scope R_scope.

Section Forms.
Context {n : space}.

Definition where_ A : L.set := Some (L.states_where A).
Definition inhabited (A : nat -> bool) := exists y, (y < n)%nat /\ A y = true.

Lemma in_where A x : In x (L.states_where A) <-> (x < n)%nat /\ A x = true.
Proof. unfold L.states_where. now rewrite filter_In, in_states. Qed.

Lemma has_where A x : (x < n)%nat -> L.has (L.states_where A) x = A x.
Proof.
  intros Hx. apply eq_true_iff_eq. unfold L.has. rewrite existsb_exists. split.
  - now intros (y & [_ Hy]%in_where & ->%Nat.eqb_eq).
  - exists x. now rewrite in_where, Nat.eqb_refl.
Qed.

Lemma where_ext A B : (forall x, (x < n)%nat -> A x = B x) -> where_ A = where_ B.
Proof. intros Hsame. apply (f_equal Some), filter_ext_in. intros x Hx%in_states. auto. Qed.

Lemma X_where : L.X = where_ (fun _ => true).
Proof. apply (f_equal Some). unfold L.states_where. induction L.states; simpl; congruence. Qed.

Lemma operation_where op A B :
  L.set_operation op (where_ A) (where_ B) = where_ (fun x => op (A x) (B x)).
Proof. apply where_ext. intros. now rewrite !has_where. Qed.

Lemma same_set_where A B :
  L.holds (L.same_set (where_ A) (where_ B)) -> forall x, (x < n)%nat -> A x = B x.
Proof.
  intros [= Hall] x Hx. rewrite <- (has_where A), <- (has_where B) by auto.
  now apply eqb_prop, (proj1 (forallb_forall _ _) Hall), in_states.
Qed.

Lemma nonempty_where A : L.holds (L.negation (L.same_set (where_ A) L.empty)) -> inhabited A.
Proof.
  unfold where_. destruct (L.states_where A) as [|y l] eqn:E.
  - unfold L.holds. simpl. now rewrite (proj2 (forallb_forall _ _)).
  - exists y. apply in_where. rewrite E. now left.
Qed.

Lemma conjunction_holds a b : L.holds (L.conjunction a b) -> L.holds a.
Proof. now destruct a as [[]|]. Qed.

Lemma forall_where A f :
  (forall x, (x < n)%nat -> A x = true -> L.holds (f x)) -> L.holds (L.forall_in (where_ A) f).
Proof. intros Hf. apply for_all_holds. intros x []%in_where. now apply Hf. Qed.

Lemma forall_rounds_holds f :
  (forall t, L.holds (f (L.whole (Z.of_nat t)))) -> L.holds (L.forall_rounds f).
Proof.
  intros Hf. apply for_all_holds. intros count _.
  induction count as [|t IH]; [reflexivity|]. cbn [L.first_rounds]. rewrite IH. apply Hf.
Qed.

Lemma decide_holds (P : Prop) : P -> L.holds (Some (decide P)).
Proof. intros. now rewrite decide_true. Qed.

Lemma divide_values x y : y <> 0 -> L.divide (Some x) (Some y) = Some (x / y).
Proof. intros. unfold L.divide. simpl. now rewrite decide_false. Qed.

Definition best (r : nat -> R) A x :=
  A x && decide (forall y, (y < n)%nat -> A y = true -> r y <= r x).

Lemma best_spec r A x :
  best r A x = true <-> A x = true /\ forall y, (y < n)%nat -> A y = true -> r y <= r x.
Proof. unfold best. rewrite andb_true_iff. now case decide_spec. Qed.

Lemma best_tied r A x y : (x < n)%nat -> (y < n)%nat ->
  best r A x = true -> best r A y = true -> r x = r y.
Proof. intros Hx Hy []%best_spec []%best_spec. apply Rle_antisym; auto. Qed.

Lemma best_inhabited r A : inhabited A -> inhabited (best r A).
Proof.
  intros (z & Hz & HAz).
  destruct (maximum_exists n (fun x => if A x then r x else r z - 1)) as (y & Hy & Hmax); [lia|].
  exists y. split; [auto|]. apply best_spec. pose proof (Hmax z Hz) as Hle. rewrite HAz in Hle.
  destruct (A y); [|lra]. split; [auto|]. intros x Hx HAx. generalize (Hmax x Hx). now rewrite HAx.
Qed.

(** An extremum is one of the values, and is [below] all of them. *)
Lemma extreme_where op (below : R -> R -> Prop) f r A : represents f r -> inhabited A ->
  (forall x, below x x) -> (forall x y, (op x y = x \/ op x y = y) /\ below (op x y) x /\
                                        forall z, below y z -> below (op x y) z) ->
  exists y, L.extreme (L.lift2 op) f (where_ A) = Some (r y) /\
            forall x, In x (L.states_where A) -> below (r y) (r x).
Proof.
  intros Hf (z & Hz%in_where) Hrefl Hop. generalize (fun x => proj1 (in_where A x)). simpl.
  destruct (L.states_where A) as [|y l]; [easy|]. clear Hz. intros Hl.
  induction l as [|x l IH]; simpl in *.
  { exists y. split; [apply Hf, Hl; auto | now intros x [<-|]]. }
  destruct IH as (v & -> & Hv); [intros ? []; auto|]. rewrite Hf by (apply Hl; auto). simpl.
  destruct (Hop (r x) (r v)) as ([E|E] & Hx & Hrest); rewrite E in *; [exists x | exists v];
    (split; [auto|]); intros u [|[<-|]]; auto.
Qed.

Lemma max_where f r A : represents f r -> inhabited A ->
  exists y, L.max_over f (where_ A) = Some (r y) /\ forall x, In x (L.states_where A) -> r x <= r y.
Proof.
  intros. apply (extreme_where Rmax (fun a b => b <= a)); auto using Rle_refl.
  intros. unfold Rmax. case Rle_dec; repeat split; intros; lra.
Qed.

Lemma min_where f r A : represents f r -> inhabited A ->
  exists y, L.min_over f (where_ A) = Some (r y) /\ forall x, In x (L.states_where A) -> r y <= r x.
Proof.
  intros. apply (extreme_where Rmin Rle); auto using Rle_refl.
  intros. unfold Rmin. case Rle_dec; repeat split; intros; lra.
Qed.

Lemma argmax_where f r A : represents f r -> inhabited A ->
  L.argmax f (where_ A) = where_ (best r A).
Proof.
  intros Hf HA. unfold L.argmax. destruct (max_where f r A Hf HA) as (v & -> & _).
  transitivity (Some (filter (best r A) (L.states_where A))).
  - apply select_where. intros x [Hx HAx]%in_where. unfold best. rewrite HAx.
    assert (Hcase : forall y, (y < n)%nat ->
      L.disjunction (L.same_state (L.the_state y) (L.the_state x)) (L.less_equal (f y) (f x)) =
      Some (decide (r y <= r x))).
    { intros y Hy. rewrite !Hf by auto. simpl.
      destruct (Nat.eqb_spec y x) as [->|]; [now rewrite decide_true by lra | auto]. }
    case decide_spec; [intros Hall | intros (y & Hy)%not_all_ex_not].
    + apply forall_where. intros y Hy HAy. rewrite Hcase by auto. apply decide_holds. auto.
    + apply (for_all_fails _ _ y); [apply in_where; tauto|].
      rewrite Hcase, decide_false; tauto.
  - apply (f_equal Some). unfold L.states_where. induction L.states as [|x l IH]; [auto|].
    simpl. destruct (A x) eqn:E; simpl; rewrite IH; [auto|]. unfold best at 2. now rewrite E.
Qed.

Definition optimal f := best (values f) (fun _ => true).

Lemma all_inhabited : (2 <= n)%nat -> inhabited (fun _ => true).
Proof. exists O. split; [lia | auto]. Qed.

Lemma argmax_states f : (2 <= n)%nat -> L.holds (L.is_reward f) ->
  L.argmax f L.X = where_ (optimal f).
Proof.
  intros. rewrite X_where.
  apply argmax_where; [now apply reward_represents | now apply all_inhabited].
Qed.

Lemma indicator_where A : represents (L.indicator (where_ A)) (fun x => if A x then 1 else 0).
Proof. intros x Hx. unfold L.indicator. simpl. rewrite has_where by auto. now destruct (A x). Qed.

Lemma dist_represents f :
  L.holds (L.is_dist f) -> represents f (values f) /\ distribution n (values f).
Proof.
  intros Hf. pose proof (conjunction_holds _ _ Hf) as Hpos. unfold L.is_dist in Hf.
  rewrite Hpos in Hf. apply nonnegative_everywhere in Hpos as [Hvalues Hpos].
  rewrite (sum_over_states _ _ Hvalues) in Hf. revert Hf. simpl. now case decide_spec.
Qed.

Lemma full_support f : L.holds (L.is_dist f) -> L.holds (L.same_set (L.support f) L.X) ->
  forall x, (x < n)%nat -> 0 < values f x.
Proof.
  intros [Hf _]%dist_represents. rewrite (support_where _ _ Hf), X_where. intros Hsame x Hx.
  generalize (same_set_where _ _ Hsame x Hx). now case decide_spec.
Qed.

Lemma mass_of_one_state A p x : sum n (fun z => if A z : bool then 1 else 0) = 1 ->
  (x < n)%nat -> A x = true -> mass n A p = p x.
Proof.
  unfold mass. induction n as [|m IH]; [lia|]. cbn [sum]. intros Hone Hx HAx.
  assert (Hterm : forall z, (z < m)%nat -> A z = true ->
    1 <= sum m (fun z => if A z then 1 else 0)).
  { intros z Hz HAz. eapply Rle_trans; [|apply (term_le_sum m _ z); [|auto]]; cbv beta.
    - rewrite HAz. lra.
    - intros y _. destruct (A y); lra. }
  destruct (A m) eqn:E.
  - destruct (Nat.eq_dec x m) as [->|]; [|specialize (Hterm x ltac:(lia) HAx); lra].
    rewrite (sum_eq _ _ (fun z => 0 * p z)), sum_scale; [ring|].
    intros z Hz. specialize (Hterm z Hz). destruct (A z); [specialize (Hterm eq_refl)|]; lra.
  - rewrite IH; [ring | lra | destruct (Nat.eq_dec x m); [congruence | lia] | auto].
Qed.

(** ** Chains of curators *)

Definition stage : Type := L.function * Z.
Definition curated (stages : list stage) p :=
  fold_left (fun p s => L.curate p (fst s) (L.whole (snd s))) stages p.
Definition curator_of (s : stage) : curator := (values (fst s), Z.to_nat (snd s)).
Definition valid (s : stage) :=
  L.holds (L.is_reward (fst s)) /\ L.holds (L.is_pool (L.whole (snd s))).

Lemma pool_count K :
  L.holds (L.is_pool (L.whole K)) -> L.whole K = Some (INR (Z.to_nat K)) /\ (2 <= Z.to_nat K)%nat.
Proof.
  intros (k & [= E] & Hk)%pool_from; [|easy]. rewrite INR_IZR_INZ in E. apply eq_IZR in E as ->.
  now rewrite Nat2Z.id, INR_IZR_INZ.
Qed.

Lemma valid_pools stages : Forall valid stages -> pools_from 2 (map curator_of stages).
Proof. induction 1 as [|s ? [_ HK%pool_count]]; now constructor. Qed.

Definition is_distribution f p := represents f p /\ distribution n p.

Lemma weights_represent f p r K : is_distribution f p -> valid (r, K) ->
  represents (L.H f r (L.whole K)) (weight n p (values r) (Z.to_nat K)).
Proof.
  intros [Hf Hp] [Hr [HK Htwo]%pool_count]. cbn [fst snd] in *. rewrite HK.
  apply H_represents; [now apply normalize_represents | now apply reward_represents | lia].
Qed.

Lemma curate_represents f p r K : is_distribution f p -> valid (r, K) ->
  is_distribution (L.curate f r (L.whole K)) (reweigh n p (curator_of (r, K))).
Proof.
  intros Hf Hs. split.
  - intros x Hx. unfold L.curate, L.each2.
    now rewrite (weights_represent f p), (normalize_represents f p) by (auto; apply Hf).
  - apply reweigh_distribution; [|apply Hf]. destruct Hs as [_ [_ Htwo]%pool_count]. simpl in *.
    lia.
Qed.

Lemma curated_represents stages : Forall valid stages -> forall f p, is_distribution f p ->
  is_distribution (curated stages f) (one_round n (map curator_of stages) p).
Proof.
  induction 1 as [|[r K] ? Hs _ IH]; intros f p Hf; [auto | now apply IH, curate_represents].
Qed.

Section Chain.
Variables (stages : list stage) (start : L.function).
Hypotheses (Hstages : Forall valid stages) (Hstart : L.holds (L.is_dist start)).
Notation curators := (map curator_of stages).
Notation p := (L.loop start (fun p _ => curated stages p)).
Notation q := (trajectory n curators (values start)).

Let Hpools := pools_from_two _ (valid_pools _ Hstages).
Let Hp0 := proj2 (dist_represents _ Hstart).

Lemma loop_represents t : is_distribution (p t) (q t).
Proof.
  split; [|now apply rounds_are_distributions]. induction t.
  - apply normalize_represents; now apply dist_represents.
  - cbn [L.loop]. rewrite (represents_given _ _ _ IHt).
    pose proof (rounds_are_distributions n _ _ Hpools Hp0 t) as Hq.
    destruct (curated_represents _ Hstages _ _ (conj IHt Hq)). now apply normalize_represents.
Qed.

Lemma round_represents t : is_distribution (L.round p (L.whole (Z.of_nat t))) (q t).
Proof. rewrite round_of_count. apply loop_represents. Qed.

Lemma mass_in_round t A :
  L.sum_over (L.round p (L.whole (Z.of_nat t))) (where_ A) = Some (mass n A (q t)).
Proof. apply sum_over_where, round_represents. Qed.

Lemma decays_where A : geometric (fun t => mass n A (q t)) -> L.holds (L.decays p (where_ A)).
Proof.
  intros. rewrite (decays_meaning _ _ (fun t => mass n A (q t))); [now apply decide_holds|].
  intros. apply sum_over_where, loop_represents.
Qed.

Lemma ratios_are_kept A : L.holds (L.same_set (L.support start) L.X) ->
  (forall x y, (x < n)%nat -> (y < n)%nat -> A x = true -> A y = true -> tied curators x y) ->
  L.holds (L.forall_rounds (fun t =>
    L.forall_in (where_ A) (fun x => L.forall_in (where_ A) (fun y =>
    L.equal (L.divide (L.round p t x) (L.round p t y)) (L.divide (start x) (start y)))))).
Proof.
  intros Hfull Htied. apply forall_rounds_holds; intros t.
  apply forall_where; intros x Hx HAx. apply forall_where; intros y Hy HAy.
  pose proof (full_support _ Hstart Hfull y Hy) as Hpos.
  pose proof (positive_mass_stays_positive n _ _ Hpools Hp0 y t Hy Hpos).
  rewrite !(proj1 (round_represents t)), !(proj1 (dist_represents _ Hstart)), !divide_values
    by (auto; lra).
  apply decide_holds, Rle_antisym; apply quotient_le; auto;
    rewrite equal_rewards_keep_their_ratio by auto; lra.
Qed.

Lemma consensus A : L.holds (L.same_set (L.support start) L.X) -> inhabited A ->
  (forall x, (x < n)%nat -> A x = true <-> shared_optimum n curators x) ->
  L.holds (L.decays p (L.difference L.X (where_ A))) /\ 0 < mass n A (values start) /\
  represents (L.limit p) (conditioned n A (values start)).
Proof.
  intros Hfull (y & Hy & HAy) HA. pose proof (full_support _ Hstart Hfull y Hy) as Hpos.
  destruct (consensus_on_the_shared_optimum n _ _ A y (valid_pools _ Hstages) Hp0 HA Hy HAy Hpos)
    as [Hout Hlimit].
  split; [|split].
  - unfold L.difference. rewrite X_where, operation_where. now apply decays_where.
  - now apply (mass_positive n (fun _ => values start) (fun _ => Hp0) A y).
  - assert (Hl : represents (fun x =>
      L.limit_of (fun t => p t x)) (conditioned n A (values start))).
    { intros x Hx. apply (limit_of_sequence _ (fun t => q t x));
        [|auto]. intros. now apply loop_represents. }
    unfold L.limit. now rewrite (represents_given _ _ _ Hl).
Qed.

End Chain.

Lemma optimal_spec f x : optimal f x = true <-> forall y, (y < n)%nat -> values f y <= values f x.
Proof. unfold optimal. rewrite best_spec. split; [intros []|]; auto. Qed.

Lemma shared_by_two r K s M x :
  optimal r x && optimal s x =
    true <-> shared_optimum n (map curator_of ((r, K) :: (s, M) :: nil)) x.
Proof.
  rewrite andb_true_iff, !optimal_spec. split.
  - intros [] y Hy. repeat apply Forall_cons; simpl; auto.
  - intros Hbest. split; intros y Hy; specialize (Hbest y Hy).
    + exact (Forall_inv Hbest).
    + exact (Forall_inv (Forall_inv_tail Hbest)).
Qed.

Lemma equal_weights f p r K x y : is_distribution f p -> valid (r, K) -> (x < n)%nat ->
  (y < n)%nat ->
  optimal r x = true -> optimal r y = true ->
  exists v, L.H f r (L.whole K) x = Some v /\ L.H f r (L.whole K) y = Some v /\ 1 <= v.
Proof.
  intros Hf Hs Hx Hy Hbest Hbest'. rewrite !(weights_represent f p) by auto.
  rewrite (equal_rewards_weigh_the_same _ _ _ _ x y)
    by exact (best_tied _ _ _ _ Hx Hy Hbest Hbest').
  eexists. repeat split. destruct Hs as [_ [_ HK]%pool_count].
  apply maximisers_weigh_at_least_one;
    [apply Hf | simpl in HK; lia | auto | now apply optimal_spec].
Qed.

Lemma conditioned_meaning f A : L.holds (L.is_dist f) -> 0 < mass n A (values f) ->
  represents (L.normalize (L.each2 L.multiply f (L.indicator (where_ A))))
    (conditioned n A (values f)).
Proof.
  intros [Hf [Hpos _]]%dist_represents Hmass.
  apply (normalize_scales _ (fun x => if A x then values f x else 0)); [| |exact Hmass].
  - intros x Hx. unfold L.each2. rewrite Hf, indicator_where by auto. simpl. f_equal. case A; ring.
  - intros x Hx. case A; [auto | lra].
Qed.

Lemma equal_everywhere f g p q : represents f p -> represents g q ->
  (forall x, (x < n)%nat -> p x = q x) -> L.holds (L.everywhere L.equal f g).
Proof.
  intros Hf Hg Hsame. apply forall_states. intros x Hx. rewrite Hf, Hg by auto. apply decide_holds.
  auto.
Qed.

Lemma both_hold a b : L.holds a -> L.holds b -> L.holds (L.conjunction a b).
Proof. now intros ->. Qed.

Lemma weight_ratios p r k x y lo hi : distribution n p -> (1 <= k)%nat -> (x < n)%nat ->
  (y < n)%nat ->
  (forall z, (z < n)%nat -> lo <= r z <= hi) ->
  let tilt level := (1 + (INR k - 1) * exp (level - r y)) / (1 + (INR k - 1) * exp (level - r x)) in
  Rmin (tilt lo) (tilt hi) <= weight n p r k x / weight n p r k y <= Rmax (tilt lo) (tilt hi).
Proof.
  intros Hp Hk Hx Hy Hr tilt.
  pose proof (weights_are_positive n p r Hp k x Hk Hx).
  pose proof (weights_are_positive n p r Hp k y Hk Hy).
  pose proof (fun x y => ratio_bound n p r Hp k x y (exp lo) (exp hi) (Rlt_le _ _ (exp_pos lo))
    (fun z Hz => conj (exp_le _ _ (proj1 (Hr z Hz))) (exp_le _ _ (proj2 (Hr z Hz))))) as Hbound.
  assert (Htilt : forall v, share_ratio r x y (INR (k - 1) * exp v) = tilt v /\ 0 < tilt v /\
                            share_ratio r y x (INR (k - 1) * exp v) = / tilt v).
  { intros v. unfold tilt, share_ratio, Rminus at 2 4 6 8 10 12.
    rewrite !exp_plus, !exp_Ropp, minus_INR by auto. change (INR 1) with 1.
    pose proof (exp_pos (r x)). pose proof (exp_pos (r y)). pose proof (exp_pos v).
    pose proof (le_INR _ _ Hk : 1 <= INR k). assert (0 <= (INR k - 1) * exp v) by nra.
    split; [field; lra | split; [|field; lra]].
    apply Rdiv_lt_0_compat; rewrite <- Rmult_assoc; apply Rplus_lt_le_0_compat, Rle_mult_inv_pos;
      lra. }
  generalize (Hbound x y) (Hbound y x).
  destruct (Htilt lo) as (-> & Hlo & ->), (Htilt hi) as (-> & Hhi & ->). clearbody tilt.
  clear Hbound.
  intros Hup Hdown. split; apply Rmult_le_reg_r with (weight n p r k y); auto;
    replace (_ / _ * _) with (weight n p r k x) by (field; lra); [|auto].
  assert (Hone : forall a, 0 < a -> weight n p r k y <= / a * weight n p r k x ->
                           a * weight n p r k y <= weight n p r k x).
  { intros a Ha Hle%(Rmult_le_compat_l a);
      [|lra]. now rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l in Hle by lra. }
  pose proof (Rmin_l (tilt lo) (tilt hi)). pose proof (Rmin_r (tilt lo) (tilt hi)).
  revert Hdown. apply Rmax_case; intros Hdown%Hone; auto; nra.
Qed.

Lemma weight_below_pool p r k x : distribution n p -> (2 <= k)%nat -> (x < n)%nat ->
  weight n p r k x < INR k.
Proof.
  intros Hp Hk Hx. destruct (maximum_exists n (fun z => - r z)) as (z & _ & Hz); [lia|].
  pose proof (exp_pos (r x)). pose proof (exp_pos (r z)). pose proof (lt_0_INR k ltac:(lia)).
  pose proof (lt_0_INR (k - 1) ltac:(lia)). assert (0 < INR (k - 1) * exp (r z)) by nra.
  apply Rle_lt_trans with (INR k * exp (r x) / (exp (r x) + INR (k - 1) * exp (r z))).
  - rewrite <- (draws_constant n p Hp (k - 1)). apply draws_le; [auto|]. intros ys Hys.
    assert (INR (k - 1) * exp (r z) <= strength r ys).
    { apply (strength_above n); [|auto]. intros v Hv. apply exp_le. specialize (Hz v Hv). lra. }
    apply Rmult_le_compat_l, Rinv_le_contravar; nra.
  - apply Rmult_lt_reg_r with (exp (r x) + INR (k - 1) * exp (r z)); [lra|].
    unfold Rdiv. rewrite Rmult_assoc, Rinv_l; nra.
Qed.

End Forms.
