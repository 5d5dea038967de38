(** The axioms that compare whole pools: `weight_coupling`, `weight_lipschitz`, `weight_reward` and
    `weight_gain`. *)
From Coq Require Import Reals List Bool Lra Lia Psatz FunctionalExtensionality.
From Coquelicot Require Hierarchy Derive AutoDerive.
From Trilemma Require Import Weights Loop Language Spaces Analysis Rivals Terms Signs Clauses.
From Trilemma Require Import Dynamics WeightRules.
Import ListNotations.
Local Open Scope R_scope.

Section Shares.
Import Hierarchy Derive AutoDerive.

(** The logistic function has a slope of at most 1 / 4. *)
Lemma logistic_slope P Q d : 0 <= P -> 0 <= Q -> 0 < P + Q -> 0 <= d ->
  P * exp d / (P * exp d + Q) - P / (P + Q) <= d / 4.
Proof.
  intros HP HQ Hsum [Hd | <-]; [|rewrite exp_0, Rmult_1_r; lra].
  assert (Hpos : forall x, 0 < P * exp x + Q) by (intros x; pose proof (exp_pos x);
    destruct HP as [|<-]; nra).
  destruct (increase_by_derivative (fun x => P * exp x / (P * exp x + Q)) (fun x =>
    P * exp x * Q / ((P * exp x + Q) * (P * exp x + Q))) 0 d) as (x & _ & E); [|easy|].
  - intros x. specialize (Hpos x). apply is_derive_Reals. auto_derive; [lra | field; lra].
  - rewrite exp_0, Rmult_1_r in E. rewrite E. specialize (Hpos x). set (u := P * exp x) in *.
    assert (H : u * Q / ((u + Q) * (u + Q)) <= 1 / 4) by (apply quotient_le;
      [nra | lra | pose proof (Rle_0_sqr (u - Q)); unfold Rsqr in *; lra]).
    apply (Rmult_le_compat_r d) in H; lra.
Qed.
End Shares.

Lemma share_change a b w w' f f' U W : 0 <= b <= a -> 0 <= W <= a -> 0 < a -> 0 < w <= U ->
  0 < w' <= U -> 0 <= f <= 1 -> 0 <= f' <= 1 ->
  (b + w * f) / (a + w) - (b + w' * f') / (a + w') <= U / (U + W).
Proof.
  intros Hb HW Ha Hw Hw' Hf Hf'. assert (Hshare : forall v, 0 < v <= U ->
    0 <= v / (a + v) <= U / (U + W)).
  { intros v Hv. split; [left; apply Rdiv_lt_0_compat; lra | apply quotient_le; try lra;
      clear - Hv HW; nra]. }
  assert (Hmu : 0 <= b / a <= 1) by (split; [replace 0 with (0 / 1) by field |
    replace 1 with (1 / 1) by field]; apply quotient_le; lra).
  replace (_ - _) with (w / (a + w) * (f - b / a) + w' / (a + w') * (b / a - f')) by (field; lra).
  generalize (Hshare w Hw) (Hshare w' Hw') Hmu.
  generalize (w / (a + w)) (w' / (a + w')) (b / a) (U / (U + W)). clear - Hf Hf'.
  intros s s' mu c Hs Hs' Hmu.
  assert (s * (f - mu) <= c * (1 - mu)) by (clear - Hs Hf Hmu; nra).
  assert (s' * (mu - f') <= c * mu) by (clear - Hs' Hf' Hmu; nra). lra.
Qed.

Section Pools.
Context {n : space} {inhabited : inhabited_space}.

(** The mean of f at the pick, from m draws and others of total strength a, of which b is weighted
    by f. *)
Fixpoint pick (p r f : point -> R) m a b :=
  match m with O => b / a | S j =>
    total (fun y => p y * pick p r f j (a + exp (r y)) (b + exp (r y) * f y)) end.

Lemma pick_value p r f m : forall a b, pick p r f (S m) a b =
  b * inverse_mean p r (S m) a + INR (S m) * total (fun y =>
    p y * (exp (r y) * f y * inverse_mean p r m (a + exp (r y)))).
Proof.
  induction m; intros a b; rewrite inverse_mean_step.
  { cbn [pick]. apply total_linear. intros y. unfold inverse_mean. simpl. rewrite Rplus_0_r.
    unfold Rdiv. ring. }
  change (pick p r f (S (S m)) a b) with (total (fun y =>
    p y * pick p r f (S m) (a + exp (r y)) (b + exp (r y) * f y))).
  rewrite (S_INR (S m)), Rmult_plus_distr_r, Rmult_1_l.
  set (own := total (fun y => p y * (exp (r y) * f y * _))).
  assert (E : own = total (fun y =>
    total (fun z => p y * (p z * (exp (r z) * f z * inverse_mean p r m (a + exp (r y) +
    exp (r z))))))).
  { rewrite total_swap. apply total_ext. intros z. rewrite inverse_mean_step, <- !total_scale.
    apply total_ext. intros y.
    replace (a + exp (r z) + exp (r y)) with (a + exp (r y) + exp (r z)) by ring. ring. }
  rewrite E at 1. unfold own. rewrite <- !total_scale, <- !total_plus. apply total_ext. intros y.
  rewrite IHm, total_scale. ring.
Qed.

Lemma curated_mean p r f m : total (fun x => p x * pool_weight p r (S m) x * f x) =
  pick p r f (S m) 0 0.
Proof. rewrite pick_value, Rmult_0_l, Rplus_0_l. apply total_scaled. intros x.
  rewrite weight_as_mean, Rplus_0_l. ring. Qed.

Lemma total_difference f h : total (fun x => f x - h x) = total f - total h.
Proof. rewrite (total_linear 1 (-1) f h); intros; ring. Qed.

Lemma average_gap p f h c : is_distribution p -> (forall y, f y - h y <= c) ->
  total (fun y => p y * f y) - total (fun y => p y * h y) <= c.
Proof.
  intros Hp H. rewrite <- total_difference, <- (average_constant p Hp c). apply total_le. intros y.
  pose proof (Rmult_le_compat_l _ _ _ (proj1 Hp y) (H y)). lra.
Qed.

Definition excess (p q : point -> R) x := ind (decide (q x < p x)).

Lemma distance_as_excess p q : total p = total q -> distance p q = total (fun x =>
  p x * excess p q x) - total (fun x => q x * excess p q x).
Proof.
  intros E. rewrite distance_abs, <- total_difference,
    (total_linear 2 (-1) (fun x => p x * excess p q x - q x * excess p q x) (fun x => p x - q x)).
  - rewrite (total_difference p q). lra.
  - intros x. unfold excess, Rabs. case decide_spec; case Rcase_abs; simpl; lra.
Qed.

Lemma mean_change p q f c : is_distribution p -> is_distribution q ->
  (forall x y, f x - f y <= c) ->
  total (fun x => p x * f x) - total (fun x => q x * f x) <= c * distance p q.
Proof.
  intros [_ Hp] [_ Hq] H. set (low := choice (fun x => - f x) (fun _ => true)).
  rewrite distance_as_excess, <- !total_difference by lra.
  apply Rle_trans with (total (fun x => c * (p x * excess p q x - q x * excess p q x) +
    f low * (p x - q x))).
  - apply total_le. intros x.
    destruct (choice_spec (fun x => - f x) (fun _ => true) x eq_refl) as [_ Hlow]. fold low in Hlow.
    specialize (H x low). unfold excess. case decide_spec; simpl; intros; nra.
  - rewrite total_plus, !total_scale, (total_difference p q), Hp, Hq. lra.
Qed.

Lemma curated_distribution_total p r m : is_distribution p ->
  total (fun x => p x * pool_weight p r (S m) x) = 1.
Proof. intros. apply pool_weight_average; [easy | lia]. Qed.

(** The draws change from p to q one at a time. *)
Lemma pick_change p q r f U V m : is_distribution p -> is_distribution q -> (1 <= m)%nat ->
  0 <= V ->
  (forall y, V <= exp (r y) <= U) -> (forall y, 0 <= f y <= 1) ->
  pick p r f (S m) 0 0 - pick q r f (S m) 0 0 <= INR (S m) * (U / (U + INR m * V) * distance p q).
Proof.
  intros Hp Hq Hm HV Hr Hf. set (c := U / _).
  assert (Hadd : forall a b y, 0 <= b <= a -> 0 <= b + exp (r y) * f y <= a + exp (r y)).
  { intros a b y H. pose proof (exp_pos (r y)) as Hw. specialize (Hf y). clear - H Hw Hf. nra. }
  assert (Hswap : forall j a b x y, 0 <= b <= a -> INR m * V <= a + INR j * V -> (j = O -> 0 < a) ->
    pick q r f j (a + exp (r x)) (b + exp (r x) * f x) - pick q r f j (a + exp (r y)) (b +
      exp (r y) * f y) <= c).
  { induction j; intros a b x y Hb Ha Hpos; cbn [pick].
    - pose proof (Rmult_le_pos _ _ (pos_INR m) HV). simpl in Ha. apply share_change; auto; try lra;
        (split; [apply exp_pos | apply Hr]).
    - apply average_gap; [easy|]. intros z. rewrite !(Rplus_comm (_ + _)), <- !Rplus_assoc,
        (Rplus_comm _ a), (Rplus_comm _ b).
      rewrite S_INR in Ha. pose proof (Hr z). pose proof (exp_pos (r z)).
      apply IHj; [now apply Hadd | lra | intros; lra]. }
  assert (H : forall j a b, 0 <= b <= a -> INR (S m) * V <= a + INR j * V -> (j = S m \/ 0 < a) ->
    pick p r f j a b - pick q r f j a b <= INR j * (c * distance p q)).
  { induction j; intros a b Hb Ha Hpos; [simpl; lra|]. cbn [pick]. rewrite !S_INR in *.
    pose proof (mean_change p q _ c Hp Hq (fun x y => Hswap j a b x y Hb ltac:(lra) ltac:(intros ->;
      destruct Hpos; [lia | easy]))) as F.
    enough (G : total (fun y => p y * pick p r f j (a + exp (r y)) (b + exp (r y) * f y)) -
      total (fun y => p y * pick q r f j (a + exp (r y)) (b + exp (r y) * f y)) <=
        INR j * (c * distance p q)) by lra.
    apply average_gap; [easy|]. intros y. pose proof (Hr y). pose proof (exp_pos (r y)).
    apply IHj; [now apply Hadd | lra | right; lra]. }
  apply H; auto; lra.
Qed.

Notation curated w p r m := (fun x => p%R x * w p%R r (S m) x).

Lemma curated_lipschitz p q r U V m : is_distribution p -> is_distribution q -> (1 <= m)%nat ->
  0 <= V -> (forall y, V <= exp (r y) <= U) ->
  (U + INR m * V) * distance (curated pool_weight p r m) (curated pool_weight q r m) <=
    INR (S m) * U * distance p q.
Proof.
  intros Hp Hq Hm HV Hr. rewrite distance_as_excess,
    !curated_mean by now rewrite !curated_distribution_total.
  assert (HU : 0 < U + INR m * V) by (pose proof (Hr (point_at 0));
    pose proof (exp_pos (r (point_at 0))); pose proof (Rmult_le_pos _ _ (pos_INR m) HV); lra).
  eapply Rle_trans; [apply Rmult_le_compat_l, (pick_change p q r _ U V m); auto using Rlt_le;
    intros; apply ind_bounds | right; field; lra].
Qed.

(** With the probability (1 - TV)^K, all draws are from the common part of p and q. *)
Lemma best_coupling p q r m : is_distribution p -> is_distribution q ->
  distance (curated best_weight p r m) (curated best_weight q r m) <= INR (S m) * distance p q.
Proof.
  intros Hp Hq. set (common x := Rmin (p x) (q x)).
  assert (Hcommon : forall x, 0 <= common x) by (intros; apply Rmin_glb; [apply Hp | apply Hq]).
  assert (Hgap : forall u v, is_distribution u -> is_distribution v -> forall c,
    (forall x, c x <= u x /\ c x <= v x) -> distance u v <= 1 - total c).
  { intros u v [_ Hu] [_ Hv] c H. rewrite distance_as_excess, <- Hu, <- !total_difference by lra.
    apply total_le. intros x. specialize (H x).
    unfold excess. case decide; simpl; lra. }
  assert (Hmass : total common = 1 - distance p q).
  { rewrite distance_as_excess, <- (proj2 Hp), <- !total_difference by now rewrite (proj2 Hp),
      (proj2 Hq). apply total_ext. intros x.
    unfold common, excess, Rmin. case decide_spec; case Rle_dec; simpl; lra. }
  assert (Hbelow : forall u, (forall x, common x <= u x) -> forall x,
    common x * best_weight common r (S m) x <= u x * best_weight u r (S m) x).
  { intros u H x. assert (F : forall A, 0 <= total_over A common <= total_over A u).
    { intros A. split; [apply total_nonneg | apply total_le]; intros z; specialize (H z);
        specialize (Hcommon z); case A; simpl; lra. }
    apply Rmult_le_compat; auto; [apply mixed_powers_nonneg | apply mixed_powers_monotone]; apply F.
    }
  assert (Hdist : forall u, is_distribution u -> is_distribution (curated best_weight u r m)).
  { intros u Hu. split; [intros x; apply Rmult_le_pos; [apply Hu | apply mixed_powers_nonneg;
      now apply total_over_bounds] | apply best_weight_average; [easy | lia]]. }
  eapply Rle_trans; [apply (Hgap _ _ (Hdist p Hp) (Hdist q Hq) (curated best_weight common r m));
    split; apply Hbelow; intros; [apply Rmin_l | apply Rmin_r]|].
  rewrite <- total_over_all, best_lower_total, total_over_all by (easy || lia).
  pose proof (total_nonneg _ Hcommon) as Hpos.
  replace (distance p q) with (1 - total common) by lra. revert Hpos.
  generalize (total common) (S m). clear. intros u k Hu.
  induction k; [simpl; lra|]. rewrite S_INR. cbn [pow]. apply (Rmult_le_compat_l u _ _ Hu) in IHk.
  pose proof (Rmult_le_pos _ _ (pos_INR k) (Rle_0_sqr (1 - u))). unfold Rsqr in *. lra.
Qed.

Lemma curated_reward_change p r r' a b m : is_distribution p -> (forall z, b <= r' z - r z <= a) ->
  distance (curated pool_weight p r m) (curated pool_weight p r' m) <= (a - b) / 4.
Proof.
  intros Hp Hr. rewrite distance_as_excess,
    !curated_mean by now rewrite !curated_distribution_total. unfold excess.
  set (f x := ind (decide _)). assert (Hf : forall x, f x = 1 \/ f x = 0) by (intros; unfold f;
    case decide; auto). clearbody f.
  assert (H : forall j s t s' t', 0 <= t <= s -> 0 <= t' <= s' -> t * exp b <= t' ->
    s' - t' <= (s - t) * exp a -> (j = O -> 0 < s /\ 0 < s') ->
    pick p r f j s t - pick p r' f j s' t' <= (a - b) / 4).
  { induction j; intros s t s' t' Ht Ht' Hin Hout Hpos; cbn [pick].
    - destruct Hpos as [Hs Hs']; [easy|].
      pose proof (logistic_slope (s - t) t (a - b) ltac:(lra) ltac:(lra) ltac:(lra)
        ltac:(specialize (Hr (point_at 0)); lra)) as F.
      assert (E : exp a = exp (a - b) * exp b) by (rewrite <- exp_plus; f_equal; ring).
      pose proof (exp_pos (a - b)) as Hd. set (d := exp (a - b)) in *.
      assert (G : (s' - t') / s' <= (s - t) * d / ((s - t) * d + t)).
      { apply quotient_le; [easy | clear - Ht Hs Hd; destruct (proj1 Ht) as [|<-]; nra|].
        rewrite E in Hout.
        apply (Rmult_le_compat_l t) in Hout; [|lra]. apply (Rmult_le_compat_l ((s - t) * d)) in
          Hin; [lra | apply Rmult_le_pos; lra]. }
      replace (t / s - t' / s') with ((s' - t') / s' - (s - t) / (s - t + t)) by (field; lra). lra.
    - apply average_gap; [easy|]. intros y. pose proof (exp_pos (r y)). pose proof (exp_pos (r' y)).
      specialize (Hr y).
      pose proof (exp_le (r y + b) (r' y) ltac:(lra)) as Hlow.
      pose proof (exp_le (r' y) (r y + a) ltac:(lra)) as Hhigh. rewrite exp_plus in *.
      apply IHj; destruct (Hf y) as [E | E]; rewrite ?E; intros; lra. }
  apply H; easy || lra.
Qed.

Lemma pick_of_one p r m : is_distribution p -> forall a, 0 < a -> pick p r (fun _ => 1) m a a = 1.
Proof.
  intros Hp. induction m; intros a Ha; cbn [pick]; [field; lra|].
  rewrite <- (average_constant p Hp 1) at 1. apply total_ext. intros y.
  pose proof (exp_pos (r y)). rewrite Rmult_1_r, IHm; lra.
Qed.

(** The gain of curation less a multiple of the covariance, as a sum over pairs of draws. *)
Lemma gain_by_pairs p r f m c : is_distribution p ->
  2 * (c * (total (fun x => p x * pool_weight p r (S (S m)) x * f x) - total (fun x => p x * f x)) -
    INR (S m) * (total (fun x => p x * exp (r x) * f x) - total (fun x =>
      p x * exp (r x)) * total (fun x => p x * f x))) =
  total (fun x => total (fun y => p x * p y * INR (S m) * ((exp (r x) - exp (r y)) * (f x - f y)) *
    (c * inverse_mean p r m (exp (r x) + exp (r y)) - 1))).
Proof.
  intros Hp. set (h x y :=
    p x * p y * INR (S m) * ((exp (r x) - exp (r y)) * f x) * (c * inverse_mean p r m (exp (r x) +
    exp (r y)) - 1)).
  transitivity (total (fun x => total (h x)) + total (fun x => total (fun y => h y x))).
  2: { rewrite <- total_plus. apply total_ext. intros x. rewrite <- total_plus. apply total_ext.
  intros y. unfold h. rewrite (Rplus_comm (exp (r y))). ring. }
  rewrite <- (total_swap h), <- double. f_equal. set (M := total (fun x => p x * exp (r x))).
  rewrite <- (total_scale M), <- !total_difference, <- !total_scale, <- total_difference.
  apply total_ext. intros x.
  pose proof (pick_of_one p r (S m) Hp _ (exp_pos (r x))) as E. rewrite pick_value in E.
  rewrite weight_as_mean, (S_INR (S m)).
  set (J := total (fun y => p y * (exp (r y) * 1 * _))) in E.
  assert (F : total (h x) =
    p x * f x * INR (S m) * (c * (exp (r x) * inverse_mean p r (S m) (exp (r x)) - J) -
    (exp (r x) * total p - M))).
  { unfold J, M. rewrite inverse_mean_step. repeat rewrite <- ?total_scale, <- ?total_difference.
    apply total_ext. intros y. unfold h. ring. }
  rewrite F, (proj2 Hp). apply (f_equal (Rmult (c * p x * f x))) in E. lra.
Qed.

Lemma inverse_mean_level (is_below : bool) p r m c : is_distribution p -> (forall z, 0 < p z ->
  if is_below then r z <= c else c <= r z) ->
  forall a k, 0 < a -> (if is_below then a + INR m * exp c <= k else 0 <= k <= a + INR m * exp c) ->
  if is_below then 1 <= k * inverse_mean p r m a else k * inverse_mean p r m a <= 1.
Proof.
  intros Hp Hc. induction m; intros a k Ha Hk.
  - unfold inverse_mean. simpl in *. rewrite Rplus_0_r. replace 1 with (a * / a) by (field; lra).
    apply Rinv_0_lt_compat in Ha.
    destruct is_below; apply Rmult_le_compat_r; lra.
  - rewrite inverse_mean_step, <- total_scale, <- (average_constant p Hp 1),
      (total_ext (fun x => k * _) (fun y => p y * (k * inverse_mean p r m (a + exp (r y)))))
      by (intros; ring). rewrite S_INR in Hk.
    destruct is_below; (apply average_le; [easy|]); intros y Hy%Hc%exp_le;
      pose proof (exp_pos (r y)); apply IHm; lra.
Qed.
End Pools.

Notation CuratedDistance w p r q r' K :=
  (Total (Absolute (p @ State 0 * (Node (Named w) (Node Both p r) K @ State 0) - q @ State 0 *
    (Node (Named w) (Node Both q r') K @ State 0))) / 2%Z)%term.

Definition is_best_weight a := match a with Node _ w _ => has_form BestWeight w | _ => false end.

Lemma weight_coupling_rule : sound 2 (fun _ a q => for_curator a (fun p r K x =>
  let clause w := [Valid #p #K /\ Distribution #q ~>
    CuratedDistance w #p #r #q #r #K <= #K * Distance #p #q] in
  if is_best_weight a then clause BestWeight else clause Weight))%term%Z.
Proof.
  start. intros a q. case is_best_weight; curator; clauses; intros [Hv Hq%distribution_condition];
    use_pool Hv;
    rewrite (weigh_distribution _ q) by (easy || lia); apply Rge_le, Rge_minus, Rle_ge.
  - exact (best_coupling p q r m Hp Hq).
  - set (U := exp (r (choice r (fun _ => true)))). apply (Rmult_le_reg_l U); [apply exp_pos|].
    pose proof (curated_lipschitz p q r U 0 m Hp Hq Hm (Rle_refl 0)) as F. unfold distance in F.
    lapply F; [lra|].
    intros y. split; [left; apply exp_pos | now apply exp_le, choice_spec].
Qed.

Lemma weight_lipschitz_rule : sound 4 (fun _ atom q a b => for_curator atom (fun p r K x =>
  [Valid #p #K /\ Distribution #q /\ Within #r #a #b ~>
   (Exponential #a + (#K - 1) * Exponential #b) * CuratedDistance Weight #p #r #q #r #K <=
     #K * Exponential #a * Distance #p #q]))%term%Z.
Proof.
  start. intros atom q a b. curator. clauses. intros (Hv & Hq%distribution_condition & Ha & Hb).
  use_pool Hv.
  rewrite (weigh_distribution _ q) by (easy || lia). apply Rge_le, Rge_minus, Rle_ge.
  apply (curated_lipschitz p q r (exp a) (exp b) m Hp Hq Hm); [left; apply exp_pos|]. intros y.
  specialize (Ha y). specialize (Hb y). split; apply exp_le; lra.
Qed.

Lemma weight_reward_rule : sound 4 (fun _ atom other a b => for_curator atom (fun p r K x =>
  [Valid #p #K /\ Every (#other @ State 0 - #r @ State 0 <= #a) /\
    Every (#b <= #other @ State 0 - #r @ State 0) ~>
   4 * CuratedDistance Weight #p #r #p #other #K <= #a - #b]))%term%Z.
Proof.
  start. intros atom other a b. curator. clauses. intros (Hv & Ha & Hb). use_pool Hv.
  pose proof (curated_reward_change p r other a b m Hp) as F. unfold distance in F.
  lapply F; [lra|]. intros z. specialize (Ha z). specialize (Hb z). lra.
Qed.

Lemma weight_gain_rule : sound 3 (fun _ a f c => for_curator a (fun p r K x =>
  let mean := Total (#p @ State 0 * #f @ State 0) in
  let excess := #K * Exponential #c * (Total (#p @ State 0 * H #p #r #K (State 0) * #f @ State 0) -
    mean) -
    (#K - 1) * (Total (#p @ State 0 * Strength #r (State 0) * #f @ State 0) - Total
      (#p @ State 0 * Strength #r (State 0)) * mean) in
  [Valid #p #K /\ Monotone #r #f /\ RivalsBelow #p #r #c ~> 0 <= excess; Valid #p #K /\
    Monotone #r #f /\ RivalsAbove #p #r #c ~> excess <= 0]))%term%Z.
Proof.
  start. intros a f c. curator.
  assert (Hpair : (forall x y, 0 <= r y - r x -> 0 <= f y - f x) -> forall x y,
    0 <= (exp (r x) - exp (r y)) * (f x - f y)).
  { intros F u v. destruct (Rle_dec (r u) (r v)); [pose proof (exp_le (r u) (r v) ltac:(lra)) as G;
      specialize (F u v ltac:(lra)) |
      pose proof (exp_le (r v) (r u) ltac:(lra)) as G; specialize (F v u ltac:(lra))]; clear - F G;
        nra. }
  assert (Hzero : total (fun _ : point => total (fun _ : point => 0)) = 0)
    by (apply total_zero; intros; now apply total_zero).
  clauses; intros (Hv & Hf & Hc); use_pool Hv; (destruct m as [|m]; [lia|]);
    pose proof (gain_by_pairs p r f m (INR (S (S m)) * exp c) Hp) as F;
    match type of F with _ = ?gain => match type of Hzero with ?zero = _ =>
      first [enough (zero <= gain) by lra | enough (gain <= zero) by lra] end end;
    clear F; apply total_le; intros u; apply total_le; intros v;
      (destruct (proj1 Hp u) as [Hu | <-]; [|lra]); (destruct (proj1 Hp v) as [Hv | <-]; [|lra]);
    assert (Hfactor : 0 <= p u * p v * INR (S m) * ((exp (r u) - exp (r v)) * (f u - f v))) by
      (apply Rmult_le_pos; [signs | now apply Hpair]);
    pose proof (exp_pos (r u)); pose proof (exp_pos (r v)); pose proof (Hc u ltac:(lra));
      pose proof (Hc v ltac:(lra)).
  - apply Rmult_le_pos; [easy|]. apply Rge_le, Rge_minus, Rle_ge,
      (inverse_mean_level true p r m c Hp); [intros z ?; specialize (Hc z); lra | lra|].
    pose proof (exp_le (r u) c ltac:(lra)). pose proof (exp_le (r v) c ltac:(lra)). rewrite !S_INR.
    lra.
  - rewrite <- (Rmult_0_r (p u * p v * INR (S m) * ((exp (r u) - exp (r v)) * (f u - f v)))).
    apply Rmult_le_compat_l; [easy|].
    apply Rle_minus, (inverse_mean_level false p r m c Hp); [intros z ?; specialize (Hc z); lra |
      lra|].
    pose proof (exp_le c (r u) ltac:(lra)). pose proof (exp_le c (r v) ltac:(lra)).
    split; [signs | rewrite !S_INR; lra].
Qed.
