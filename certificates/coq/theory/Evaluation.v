(** Two ways to evaluate the weight without unfolding all n^(K-1) pools. *)
From Coq Require Import Reals List Lra Lia Psatz.
From Trilemma Require Import Weights.
Local Open Scope R_scope.

(** The sum of f i j over i + j = k. *)
Fixpoint splits (k : nat) (f : nat -> nat -> R) : R :=
  match k with O => f O O | S j => f O k + splits j (fun i => f (S i)) end.

Lemma splits_eq k : forall f g, (forall i j, (i + j = k)%nat -> f i j = g i j) ->
  splits k f = splits k g.
Proof.
  induction k; simpl; intros f g Hfg; [auto|]. f_equal; [auto|]. apply IHk. simpl in *. intros.
  apply Hfg. lia.
Qed.

Lemma splits_plus k : forall f g, splits k (fun i j => f i j + g i j) = splits k f + splits k g.
Proof.
  induction k; simpl; intros; [|rewrite (IHk (fun i => f (S i)) (fun i => g (S i)))]; ring.
Qed.

Lemma splits_scale k c : forall f, splits k (fun i j => c * f i j) = c * splits k f.
Proof. induction k; simpl; intros; [|rewrite (IHk (fun i => f (S i)))]; ring. Qed.

Lemma splits_zero k f : (forall i j, f i j = 0) -> splits k f = 0.
Proof.
  intros Hf. rewrite (splits_eq _ _ (fun i j => 0 * f i j)), splits_scale; intros; rewrite ?Hf;
    ring.
Qed.

Lemma splits_last k : forall f, splits (S k) f = splits k (fun i j => f i (S j)) + f (S k) O.
Proof.
  induction k; intros; [reflexivity|]. cbn [splits] in *. rewrite (IHk (fun i => f (S i))). ring.
Qed.

(** a^i / i! *)
Fixpoint divided_power (a : R) (i : nat) : R :=
  match i with O => 1 | S j => divided_power a j * a / INR i end.

(** A level is a mass and a strength e^r. States of equal reward can share one. *)
Fixpoint level_mean (levels : list (R * R)) (g : R -> R) : R :=
  match levels with nil => 0 | (a, w) :: rest => a * g w + level_mean rest g end.

(** The sum, over the ways to share k draws among the levels, of their probability over k!, times
    g of s plus their strength. *)
Fixpoint multinomial (g : R -> R) (levels : list (R * R)) (k : nat) (s : R) : R :=
  match levels with
  | nil => match k with O => g s | S _ => 0 end
  | (a, w) :: rest => splits k (fun i j => divided_power a i * multinomial g rest j (s + INR i * w))
  end.

Lemma multinomial_of_one_level g a w k s :
  multinomial g ((a, w) :: nil) k s = divided_power a k * g (s + INR k * w).
Proof.
  destruct k; [reflexivity|]. cbn [multinomial].
  rewrite splits_last, splits_zero; [apply Rplus_0_l|].
  intros. ring.
Qed.

Lemma multinomial_step g levels : forall k s,
  INR (S k) * multinomial g levels (S k) s = level_mean levels (fun w =>
    multinomial g levels k (s + w)).
Proof.
  induction levels as [|[a w] rest IH]; intros k s; [simpl; ring|].
  set (term := fun i j => divided_power a i * multinomial g rest j (s + INR i * w)).
  transitivity (splits (S k) (fun i j => INR i * term i j + INR j * term i j)).
  { cbn [multinomial]. rewrite <- splits_scale. apply splits_eq; intros i j <-.
    rewrite plus_INR. unfold term. ring. }
  rewrite splits_plus, (splits_last k (fun i j => INR j * term i j)).
  cbn [splits level_mean multinomial]. change (INR 0) with 0.
  rewrite !Rmult_0_l, Rplus_0_l, Rplus_0_r. f_equal.
  - rewrite <- splits_scale. apply splits_eq; intros i j _. unfold term. cbn [divided_power].
    replace (s + INR (S i) * w) with (s + w + INR i * w) by (rewrite S_INR; ring).
    field. now apply not_0_INR.
  - rewrite (splits_eq _ _ (fun i j =>
      divided_power a i * level_mean rest (fun v => multinomial g rest j (s + INR i * w + v)))).
    2: { intros. rewrite <- IH. unfold term. ring. }
    generalize (multinomial g rest). clear. intros f.
    induction rest as [|[b v] rest IH]; cbn [level_mean].
    + apply splits_zero. intros. ring.
    + rewrite <- IH, <- splits_scale, <- splits_plus. apply splits_eq; intros.
      replace (s + v + INR i * w) with (s + INR i * w + v) by ring. ring.
Qed.

(** The multinomial form: one term for each multiset of the rivals' levels. The
    probabilities add up to 1, so any constant c can be taken out of the terms. *)
Theorem weight_multinomial n p r levels K x c : distribution n p ->
  (forall g, sum n (fun y => p y * g (exp (r y))) = level_mean levels g) ->
  weight n p r K x =
  INR K * exp (r x) *
  (c + multinomial (fun s => / s - c) levels (K - 1) (exp (r x)) / divided_power 1 (K - 1)).
Proof.
  intros Hp Hlevels. rewrite weight_by_inverse_mean. f_equal. generalize (exp (r x)).
  induction (K - 1)%nat as [|k IH]; intros s.
  - clear. unfold inverse_mean, Rdiv. simpl. rewrite Rinv_1, Rmult_1_r, Rplus_0_r.
    induction levels as [|[a w] rest IH]; simpl; [|rewrite Rmult_0_l, Rplus_0_r]; lra.
  - assert (Hpos : 0 < divided_power 1 k).
    { clear. induction k; cbn [divided_power]; [lra|].
      apply Rdiv_lt_0_compat; [lra | apply lt_0_INR; lia]. }
    transitivity (sum n (fun y => p y * c) +
      / divided_power 1 k * (INR (S k) * multinomial (fun s => / s - c) levels (S k) s)).
    + rewrite inverse_mean_step, multinomial_step, <- Hlevels, <- sum_scale, <- sum_plus.
      apply sum_eq; intros. rewrite IH. field. lra.
    + rewrite mean_of_constant by auto. cbn [divided_power]. field.
      split; [now apply not_0_INR | lra].
Qed.

(** Only the masses and the differences of the rewards matter. *)
Lemma weight_shifted n p r p' r' c K x : (x < n)%nat ->
  (forall y, (y < n)%nat -> p y = p' y /\ r y = r' y + c) -> weight n p r K x = weight n p' r' K x.
Proof.
  intros Hx Hsame. rewrite !weight_by_inverse_mean, (proj2 (Hsame x Hx)), exp_plus, !Rmult_assoc.
  do 2 f_equal. generalize (exp (r' x)). induction (K - 1)%nat as [|k IH]; intros s.
  - unfold inverse_mean. simpl.
    rewrite !Rplus_0_r, Rinv_mult, Rmult_comm, Rmult_assoc, Rinv_l by apply exp_neq_0. ring.
  - rewrite !inverse_mean_step, <- sum_scale. apply sum_eq; intros y Hy.
    destruct (Hsame y Hy) as [-> ->].
    rewrite <- IH, exp_plus, Rmult_plus_distr_r. ring.
Qed.

Section Moments.
Variables (n : nat) (p r : nat -> R).
Hypothesis Hp : distribution n p.

Definition mean_strength := sum n (fun y => p y * exp (r y)).
Definition strength_variance :=
  sum n (fun y => p y * (exp (r y) * exp (r y))) - mean_strength * mean_strength.

Lemma draws_quadratic k : forall a b c,
  draws n p k (fun ys => a + b * strength r ys + c * strength r ys ^ 2) =
  a + b * (INR k * mean_strength) + c * ((INR k * mean_strength) ^ 2 + INR k * strength_variance).
Proof.
  induction k; intros; [simpl; ring|]. cbn [draws]. set (m := INR k * mean_strength) in *.
  rewrite (sum_eq _ _ (fun y => (a + b * m + c * (m ^ 2 + INR k * strength_variance)) * p y +
    (b + 2 * c * m) * (p y * exp (r y)) + c * (p y * (exp (r y) * exp (r y))))).
  - rewrite !sum_plus, !sum_scale, (proj2 Hp), S_INR. unfold m, strength_variance, mean_strength.
    ring.
  - intros y _. set (w := exp (r y)).
    rewrite (draws_eq _ _ _ _ (fun ys => a + b * w + c * w ^ 2 + (b + 2 * c * w) * strength r ys +
                                         c * strength r ys ^ 2)), IHk; [ring|].
    intros. cbn [strength fold_right]. fold (strength r ys) w. ring.
Qed.

(** With S the pool's strength and m its mean, 1/S = 1/m - (S - m)/m^2 + (S - m)^2/(m^2 S). Dropping
    the last term gives Jensen's bound, and S >= least gives one above it by O(1/K). *)
Theorem weight_by_moments K x lo : 0 <= lo -> (forall z, (z < n)%nat -> lo <= exp (r z)) ->
  let w := exp (r x) in
  let k := INR (K - 1) in
  let m := w + k * mean_strength in
  INR K * w / m <= weight n p r K x <=
  INR K * w / m * (1 + k * strength_variance / (m * (w + k * lo))).
Proof.
  intros Hlo Hr w k m. assert (Hw : 0 < w) by apply exp_pos. assert (0 <= k) by apply pos_INR.
  assert (0 <= mean_strength).
  { apply sum_nonneg; intros y Hy. apply Rmult_le_pos; [now apply Hp | left; apply exp_pos]. }
  assert (0 < m) by (unfold m; nra). assert (0 < w + k * lo) by nra.
  set (tangent := fun c s => / m - (w + s - m) / m ^ 2 + c * ((w + s - m) / m) ^ 2).
  assert (Hmean : forall c, draws n p (K - 1) (fun ys => tangent c (strength r ys)) =
                            / m + c * k * strength_variance / m ^ 2).
  { intros c. rewrite (draws_eq _ _ _ _ (fun ys => tangent c 0 +
      (2 * c * (w - m) - 1) / m ^ 2 * strength r ys + c / m ^ 2 * strength r ys ^ 2)).
    - rewrite draws_quadratic. fold k. unfold tangent, m in *. field. lra.
    - intros. unfold tangent. field. lra. }
  assert (Hexact : forall s, 0 <= s -> / (w + s) = tangent (/ (w + s)) s).
  { intros. unfold tangent. field. lra. }
  assert (Hrises : forall c d s, c <= d -> tangent c s <= tangent d s).
  { intros. apply Rplus_le_compat_l, Rmult_le_compat_r; [apply pow2_ge_0 | auto]. }
  assert (0 <= INR K * w) by (pose proof (pos_INR K); nra).
  rewrite weight_by_inverse_mean. fold w. unfold Rdiv at 1 2. rewrite (Rmult_assoc (INR K * w)).
  split; (apply Rmult_le_compat_l; [auto|]).
  - apply Rle_trans with (draws n p (K - 1) (fun ys => tangent 0 (strength r ys))).
    { rewrite Hmean. right. field. lra. }
    apply draws_le; [auto|]. intros ys _. pose proof (strength_nonneg r ys).
    rewrite Hexact by auto. apply Hrises. left. apply Rinv_0_lt_compat. lra.
  - apply Rle_trans with (draws n p (K - 1) (fun ys => tangent (/ (w + k * lo)) (strength r ys))).
    2: { rewrite Hmean. right. field. lra. }
    apply draws_le; [auto|]. intros ys Hys. pose proof (strength_above n _ r lo ys Hr Hys) as Hs.
    rewrite Hexact by apply strength_nonneg.
    apply Hrises, Rinv_le_contravar; [auto | fold k in Hs; lra].
Qed.

End Moments.
