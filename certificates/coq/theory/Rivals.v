(** The weight as a mean over the total strength of the rivals, and inequalities on it. *)
From Coq Require Import Reals List Bool Lra Lia Psatz FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Analysis.
Local Open Scope R_scope.

Section Mean.
Context {n : space} {inhabited : inhabited_space}.

(** The mean of F(S), where S is the sum of exp(r) over m independent draws from p. *)
Fixpoint mean (p r : point -> R) m (F : R -> R) :=
  match m with O => F 0 | S j => total (fun y => p y * mean p r j (fun s => F (exp (r y) + s))) end.

Lemma mean_ext p r m F G : (forall s, F s = G s) -> mean p r m F = mean p r m G.
Proof. now intros ->%functional_extensionality. Qed.

Lemma mean_linear p r m a b : forall F G, mean p r m (fun s =>
  a * F s + b * G s) = a * mean p r m F + b * mean p r m G.
Proof. induction m; intros; [easy|]. cbn [mean]. apply total_linear. intros y.
  rewrite (IHm (fun s => F (_ + s)) (fun s => G (_ + s))). ring. Qed.

(** The mean of 1 / (a + S). *)
Definition inverse_mean p r m a := mean p r m (fun s => / (a + s)).

Lemma inverse_mean_step p r m a : inverse_mean p r (S m) a = total (fun y =>
  p y * inverse_mean p r m (a + exp (r y))).
Proof. apply total_ext. intros y. f_equal. apply mean_ext. intros. now rewrite Rplus_assoc. Qed.

Lemma weight_as_mean p r m x :
  pool_weight p r (S m) x = INR (S m) * exp (r x) * inverse_mean p r m (exp (r x)).
Proof.
  unfold pool_weight. rewrite weight_by_inverse_mean, at_index. f_equal.
  replace (S m - 1)%nat with m by lia.
  generalize (exp (r x)). induction m; intros a; [easy|]. rewrite Weights.inverse_mean_step,
    inverse_mean_step.
  apply sum_eq. intros. now rewrite IHm.
Qed.

Variables (p r : point -> R).
Hypothesis Hp : is_distribution p.
Notation w x := (exp (r x)).

Lemma average_constant c : total (fun y => p y * c) = c.
Proof. rewrite (total_scaled c p), (proj2 Hp); intros; ring. Qed.

Lemma average_le f h : (forall y, 0 < p y -> f y <= h y) ->
  total (fun y => p y * f y) <= total (fun y => p y * h y).
Proof. intros H. apply total_le. intros y. destruct (proj1 Hp y) as [Hy | <-]; [specialize (H y Hy);
  nra | lra]. Qed.

Lemma average_cases (A : point -> bool) a b : total (fun y => p y * (if A y then a else b)) =
  total_over A p * a + (1 - total_over A p) * b.
Proof.
  rewrite (total_linear (a - b) b (fun y => ind (A y) * p y) p), (proj2 Hp); [unfold total_over;
    ring|]. intros y. case A; simpl; ring.
Qed.

Lemma mean_affine m : forall c d, mean p r m (fun s => c + d * s) = c + d * (INR m * total (fun y =>
  p y * w y)).
Proof.
  induction m; intros c d; [simpl; ring|]. cbn [mean]. rewrite S_INR.
  rewrite (total_linear (c + d * (INR m * total (fun y => p y * w y))) d p (fun y => p y * w y)),
    (proj2 Hp); [ring|].
  intros y. rewrite (mean_ext _ _ _ _ (fun s => (c + d * w y) + d * s)), IHm; intros; ring.
Qed.

Inductive possible : nat -> R -> Prop :=
  | no_rival : possible 0 0
  | one_rival m s y : 0 < p y -> possible m s -> possible (S m) (w y + s).

Lemma mean_sign (is_strict : bool) m : forall F, (forall s, possible m s ->
  if is_strict then 0 < F s else 0 <= F s) ->
  if is_strict then 0 < mean p r m F else 0 <= mean p r m F.
Proof.
  induction m; intros F H; [apply H; constructor|]. cbn [mean].
  pose proof (fun y Hy => IHm (fun s => F (w y + s)) (fun s Hs =>
    H _ (one_rival m s y Hy Hs))) as Hnext.
  assert (Hterm : forall y, 0 <= p y * mean p r m (fun s => F (w y + s))).
  { intros y. destruct (proj1 Hp y) as [Hy | <-]; [specialize (Hnext y Hy); destruct is_strict;
      nra | lra]. }
  destruct is_strict; [|now apply total_nonneg]. destruct (some_mass p Hp) as [y Hy].
  apply (total_positive _ y Hterm), Rmult_lt_0_compat; auto.
Qed.

Lemma possible_sign m s : possible m s -> 0 <= s /\ ((1 <= m)%nat -> 0 < s).
Proof. induction 1; [split; [lra | lia] | pose proof (exp_pos (r y)); split; intros; lra]. Qed.

Lemma possible_below m s c : (forall z, 0 < p z -> r z <= c) -> possible m s -> s <= INR m * exp c.
Proof. intros H. induction 1 as [|m s y Hy%H%exp_le]; [simpl | rewrite S_INR]; lra. Qed.

Lemma possible_above m s c : (forall z, 0 < p z -> c <= r z) -> possible m s -> INR m * exp c <= s.
Proof. intros H. induction 1 as [|m s y Hy%H%exp_le]; [simpl | rewrite S_INR]; lra. Qed.

(** A linear inequality on the weights of x and y holds if it holds against all possible rivals. *)
Lemma against_rivals (is_strict : bool) m x y a b c d result :
  result = a * pool_weight p r (S m) x + b * pool_weight p r (S m) y + c +
    d * (INR m * total (fun z => p z * w z)) ->
  (forall s, possible m s -> 0 <= s ->
    let v := INR (S m) * (a * w x * (w y + s) + b * w y * (w x + s)) + (c + d * s) * (w x +
      s) * (w y + s) in
    if is_strict then 0 < v else 0 <= v) ->
  if is_strict then 0 < result else 0 <= result.
Proof.
  intros -> H. rewrite !weight_as_mean, Rplus_assoc, <- mean_affine, <- !Rmult_assoc.
  unfold inverse_mean. rewrite <- mean_linear.
  rewrite <- (Rmult_1_l (mean _ _ _ _)), <- (Rmult_1_l (mean _ _ _ (fun s => c + _))),
    <- mean_linear. apply mean_sign.
  intros s Hs. destruct (possible_sign _ _ Hs) as [Hpos _]. specialize (H s Hs Hpos). cbv zeta in H.
  pose proof (exp_pos (r x)). pose proof (exp_pos (r y)). set (v := INR (S m) * _ + _) in H.
  replace (1 * _ + 1 * _) with (v * / ((w x + s) * (w y + s))) by (unfold v; field; lra).
  assert (Hinv : 0 < / ((w x + s) * (w y + s))) by (apply Rinv_0_lt_compat; nra). clear - H Hinv.
  destruct is_strict; nra.
Qed.

Lemma inverse_mean_bounds m : forall a, 0 < a -> 0 <= inverse_mean p r m a <= / a.
Proof.
  induction m; intros a Ha; [unfold inverse_mean; simpl; rewrite Rplus_0_r;
    apply Rinv_0_lt_compat in Ha; lra|].
  rewrite inverse_mean_step, <- (average_constant 0), <- (average_constant (/ a)).
  split; apply average_le; intros y _; pose proof (exp_pos (r y));
    destruct (IHm (a + w y)) as [? Hle]; try lra.
  apply (Rle_trans _ _ _ Hle), Rinv_le_contravar; lra.
Qed.

(** Jensen's inequality within the pool. *)
Lemma inverse_mean_pair m : forall a, 0 < a -> inverse_mean p r m a <= total (fun z =>
  p z * / (a + INR m * w z)).
Proof.
  induction m; intros a Ha.
  { rewrite (total_ext _ (fun z => p z * / a)), average_constant by (intros; simpl;
      now rewrite Rmult_0_l, Rplus_0_r). now apply inverse_mean_bounds. }
  rewrite inverse_mean_step, S_INR. pose proof (pos_INR m) as Hm. set (k := INR m) in *.
  set (f z := / (a + (k + 1) * w z)).
  change (total (fun z => p z * / _)) with (total (fun z => p z * f z)).
  set (M := total (fun z => p z * f z)).
  apply Rle_trans with (total (fun y => p y * ((f y + k * M) / (k + 1)))).
  - apply average_le. intros y _. pose proof (exp_pos (r y)). eapply Rle_trans; [apply IHm; lra|].
    apply Rle_trans with (total (fun z => p z * ((f y + k * f z) / (k + 1)))).
    + apply average_le. intros z _. pose proof (exp_pos (r z)). unfold f.
      assert (0 <= k * w z /\ 0 <= k * w y) by (split; nra).
      apply Rminus_le, Ropp_le_cancel. rewrite Ropp_0.
      replace (- _) with (k * ((w y - w z) * (w y - w z)) * (k + 1) * / ((a + w y + k * w z) * (a +
        (k + 1) * w y) * (a + (k + 1) * w z) * (k + 1)))
        by (field; lra).
      apply Rmult_le_pos; [apply Rmult_le_pos; [apply Rmult_le_pos; [easy | apply Rle_0_sqr] |
        lra]|].
      left. apply Rinv_0_lt_compat. repeat apply Rmult_lt_0_compat; lra.
    + right. rewrite (total_linear (f y / (k + 1)) (k / (k + 1)) p (fun z => p z * f z)),
        (proj2 Hp); intros; unfold M; field; lra.
  - right. rewrite (total_linear (/ (k + 1)) (k * M / (k + 1)) (fun z => p z * f z) p), (proj2 Hp);
      intros; unfold M; field; lra.
Qed.

(** ** The event that the rivals are in a set *)

Variables (A : point -> bool) (V : R).
Hypothesis HV : 0 < V.
Notation mu := (total_over A p).

Lemma event_below m : (forall z, A z = true -> w z <= V) -> forall a, 0 < a ->
  mu ^ m * / (a + INR m * V) <= inverse_mean p r m a.
Proof.
  intros HA. induction m; intros a Ha; [unfold inverse_mean; simpl; rewrite Rmult_0_l; lra|].
  rewrite inverse_mean_step, S_INR.
  apply Rle_trans with (total (fun y => p y * if A y then mu ^ m * / (a + (INR m + 1) * V) else 0));
    [rewrite average_cases; simpl; lra|].
  apply average_le. intros y _. pose proof (exp_pos (r y)).
  destruct (A y) eqn:E; [apply HA in E | apply inverse_mean_bounds; lra].
  eapply Rle_trans; [|apply IHm; lra]. apply Rmult_le_compat_l;
    [now apply pow_le, total_over_bounds|].
  pose proof (pos_INR m). apply Rinv_le_contravar; nra.
Qed.

Lemma event_above own m : (forall z, A z = true -> V <= w z) -> 0 < own -> forall a, own <= a ->
  inverse_mean p r m a <= mu ^ m * / (a + INR m * V) + (1 - mu ^ m) * / own.
Proof.
  intros HA Hown. induction m; intros a Ha; [unfold inverse_mean; simpl; rewrite Rmult_0_l; lra|].
  rewrite inverse_mean_step, S_INR.
  apply Rle_trans with (total (fun y => p y * if A y then mu ^ m * / (a + (INR m + 1) * V) +
    (1 - mu ^ m) * / own else / own));
    [|rewrite average_cases; simpl; lra].
  apply average_le. intros y _. pose proof (exp_pos (r y)). destruct (A y) eqn:E; [apply HA in E|].
  - eapply Rle_trans; [apply IHm; lra|]. apply Rplus_le_compat_r, Rmult_le_compat_l;
      [now apply pow_le, total_over_bounds|].
    pose proof (pos_INR m). apply Rinv_le_contravar; nra.
  - eapply Rle_trans; [apply inverse_mean_bounds | apply Rinv_le_contravar]; lra.
Qed.

(** The mean of 1 / (i + N), where N counts the rivals in A. *)
Fixpoint count_mean m i := match m with O => / INR i | S j =>
  mu * count_mean j (S i) + (1 - mu) * count_mean j i end.

Lemma count_shares m : forall i, INR i * count_mean (S m) i + INR (S m) * mu * count_mean m (S i) <=
  1.
Proof.
  pose proof (total_over_bounds A p Hp) as Hmu. induction m; intros i.
  - cbn [count_mean]. change (INR 1) with 1. destruct i; [simpl; rewrite Rinv_1; lra|].
    rewrite (S_INR (S i)).
    pose proof (lt_0_INR (S i) ltac:(lia)). right. field. lra.
  - pose proof (Rmult_le_compat_l mu _ _ (proj1 Hmu) (IHm (S i))) as H1.
    pose proof (Rmult_le_compat_l (1 - mu) _ _ ltac:(lra) (IHm i)) as H2.
    rewrite (S_INR (S m)). rewrite (S_INR i) in H1. cbn [count_mean] in *. lra.
Qed.

Lemma event_count own m : (forall z, A z = true -> V <= w z) -> 0 < own -> forall a i,
  own + INR i * V <= a ->
  inverse_mean p r m a <= match i with O => (1 - mu) ^ m * / own | _ =>
    0 end + 2 / V * count_mean m (S i).
Proof.
  intros HA Hown. induction m; intros a i Ha.
  - unfold inverse_mean. cbn [mean count_mean pow]. rewrite Rplus_0_r.
    pose proof (Rinv_0_lt_compat _ HV). destruct i.
    + simpl in *. rewrite Rinv_1. pose proof (Rinv_le_contravar own a). lra.
    + rewrite (S_INR (S i)). pose proof (le_INR 1 (S i) ltac:(lia)) as Hi. change (INR 1) with 1 in
        Hi.
      replace (0 + _) with (/ (V * (INR (S i) + 1) / 2)) by (field; lra). apply Rinv_le_contravar;
        nra.
  - rewrite inverse_mean_step.
    eapply Rle_trans; [apply (average_le _ (fun y => if A y then 0 + 2 / V * count_mean m (S (S i))
      else match i with O => (1 - mu) ^ m * / own | _ => 0 end + 2 / V * count_mean m (S i)))|].
    + intros y _. pose proof (exp_pos (r y)).
      destruct (A y) eqn:E; [apply HA in E; apply (IHm _ (S i)); rewrite S_INR | apply IHm]; lra.
    + rewrite average_cases. cbn [count_mean pow]. destruct i; lra.
Qed.
End Mean.

Section Comparison.
Context {n : space} {inhabited : inhabited_space}.

(** All K draws are in A with probability p(A)^K, and then so is the pick. *)
Lemma pool_inside p r m A : is_distribution p -> total_over A p ^ S m <= total_over A (fun x =>
  p x * pool_weight p r (S m) x).
Proof.
  intros Hp. set (mu := total_over A p). assert (Hpart : forall x, 0 <= ind (A x) * p x <= p x).
  { intros x. pose proof (proj1 Hp x). case A; simpl; lra. }
  destruct (proj1 (total_over_bounds A p Hp)) as [Hmu | Hmu]; fold mu in Hmu.
  2: { rewrite <- Hmu, pow_i by lia. apply total_nonneg. intros x. rewrite <- Rmult_assoc.
  apply Rmult_le_pos; [apply Hpart|].
       left. apply weights_are_positive; auto using indexed_distribution, index_bound with arith. }
  set (q := scaled (fun x => ind (A x) * p x)).
  assert (Hq : is_distribution q) by (apply scaled_distribution; [apply Hpart | easy]).
  assert (E : forall x, mu * q x = ind (A x) * p x) by (intros; unfold q, scaled;
    fold (total_over A p) mu; field; lra).
  assert (H : forall j a, 0 < a -> mu ^ j * inverse_mean q r j a <= inverse_mean p r j a).
  { induction j; intros a Ha; [unfold inverse_mean; simpl; lra|]. rewrite !inverse_mean_step,
      <- total_scale. apply total_le. intros y.
    pose proof (exp_pos (r y)).
    apply Rle_trans with (mu * q y * (mu ^ j * inverse_mean q r j (a + exp (r y)))); [simpl; lra|].
    rewrite E. apply Rmult_le_compat; try apply Hpart; [|apply IHj; lra].
    apply Rmult_le_pos; [apply pow_le | apply inverse_mean_bounds]; easy || lra. }
  rewrite <- (Rmult_1_r (mu ^ _)), <- (pool_weight_average q r (S m) Hq), <- total_scale by lia.
  apply total_le. intros x.
  rewrite <- (Rmult_assoc (ind _)), <- E, !weight_as_mean. pose proof (exp_pos (r x)) as Hw.
  assert (F : 0 <= mu * q x * (INR (S m) * exp (r x))) by (rewrite E; apply Rmult_le_pos;
    [apply Hpart | apply Rmult_le_pos; [apply pos_INR | lra]]).
  pose proof (Rmult_le_compat_l _ _ _ F (H m _ Hw)). cbn [pow]. lra.
Qed.

Lemma weight_converges p r (ps rs : nat -> point -> R) m x : tends_to ps p -> tends_to rs r ->
  Un_cv (fun t => pool_weight (ps t) (rs t) (S m) x) (pool_weight p r (S m) x).
Proof.
  intros Hp Hr. assert (Hw : forall y, Un_cv (fun t => exp (rs t y)) (exp (r y))).
  { intros y. apply (continuity_seq exp); [apply derivable_continuous, derivable_exp | apply Hr]. }
  assert (H : forall u a, Un_cv u a -> 0 < a ->
    Un_cv (fun t => inverse_mean (ps t) (rs t) m (u t)) (inverse_mean p r m a)).
  { induction m; intros u a Hu Ha.
    - apply (inverse_converges (fun t => u t + 0)); [apply CV_plus, constant_converges; easy | lra].
    - eapply limit_ext; [|intros; symmetry; apply inverse_mean_step | symmetry;
        apply inverse_mean_step].
      apply (total_converges (fun t y =>
        ps t y * inverse_mean (ps t) (rs t) m (u t + exp (rs t y)))). intros y.
      apply CV_mult; [apply Hp|]. apply IHm; [now apply CV_plus | pose proof (exp_pos (r y)); lra].
      }
  eapply limit_ext; [|intros; symmetry; apply weight_as_mean | symmetry; apply weight_as_mean].
  apply CV_mult; [apply CV_mult; [apply constant_converges | easy] | apply H; auto using exp_pos].
Qed.
End Comparison.
