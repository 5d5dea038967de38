(** The Bradley-Terry weight on the states 0, ..., n - 1, for every n and every pool size. *)
From Coq Require Import Reals List Lra Lia Psatz.
Local Open Scope R_scope.

Fixpoint sum (n : nat) (f : nat -> R) : R :=
  match n with O => 0 | S m => sum m f + f m end.

Definition distribution n (p : nat -> R) := (forall x, (x < n)%nat -> 0 <= p x) /\ sum n p = 1.

(** The expectation of F over k independent draws from p. *)
Fixpoint draws n (p : nat -> R) (k : nat) (F : list nat -> R) : R :=
  match k with
  | O => F nil
  | S j => sum n (fun y => p y * draws n p j (fun ys => F (y :: ys)))
  end.

Definition strength (r : nat -> R) (ys : list nat) : R :=
  fold_right (fun y s => exp (r y) + s) 0 ys.

(** Definition 3: H(x) = E[K e^r(x) / (e^r(x) + e^r(Y_1) + ... + e^r(Y_(K-1)))]. *)
Definition weight n (p r : nat -> R) (K x : nat) : R :=
  draws n p (K - 1) (fun ys => INR K * exp (r x) / (exp (r x) + strength r ys)).

Lemma sum_le n f g : (forall x, (x < n)%nat -> f x <= g x) -> sum n f <= sum n g.
Proof. induction n; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_eq n f g : (forall x, (x < n)%nat -> f x = g x) -> sum n f = sum n g.
Proof. induction n; simpl; intros; f_equal; auto. Qed.

Lemma sum_plus n f g : sum n (fun x => f x + g x) = sum n f + sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scale n c f : sum n (fun x => c * f x) = c * sum n f.
Proof. induction n; simpl; [|rewrite IHn]; ring. Qed.

Lemma sum_nonneg n f : (forall x, (x < n)%nat -> 0 <= f x) -> 0 <= sum n f.
Proof. induction n; simpl; intros; [lra | apply Rplus_le_le_0_compat; auto]. Qed.

Lemma term_le_sum n f y : (forall x, (x < n)%nat -> 0 <= f x) -> (y < n)%nat -> f y <= sum n f.
Proof.
  induction n; simpl; intros Hf Hy; [lia|].
  assert (0 <= f n) by auto. assert (0 <= sum n f) by (apply sum_nonneg; auto).
  destruct (Nat.eq_dec y n) as [->|]; [lra|].
  enough (f y <= sum n f) by lra. apply IHn; [auto | lia].
Qed.

Lemma mass_le_one n p x : distribution n p -> (x < n)%nat -> p x <= 1.
Proof. intros [Hp <-]. now apply term_le_sum. Qed.

Lemma mean_positive n p g :
  distribution n p -> (forall x, (x < n)%nat -> 0 < g x) -> 0 < sum n (fun x => p x * g x).
Proof.
  intros [Hp Hone] Hg. assert (Hsum : 0 < sum n p) by lra. clear Hone.
  induction n; simpl in *; [lra|].
  assert (0 <= sum n (fun x => p x * g x)) by (apply sum_nonneg; intros; apply Rmult_le_pos;
    [|left]; auto).
  assert (0 < g n) by auto. destruct (Hp n (le_n _)) as [|E]; [nra|]. rewrite <- E in *.
  enough (0 < sum n (fun x => p x * g x)) by lra. apply IHn; auto. lra.
Qed.

Lemma maximum_exists n (r : nat -> R) :
  (0 < n)%nat -> exists y, (y < n)%nat /\ forall x, (x < n)%nat -> r x <= r y.
Proof.
  induction 1 as [|m _ (y & Hy & Hmax)].
  - exists O. split; [lia|]. intros x Hx. replace x with O by lia. lra.
  - destruct (Rle_dec (r m) (r y)); [exists y | exists m]; (split; [lia|]); intros x Hx;
      (destruct (Nat.eq_dec x m) as [->|]; [lra|]); specialize (Hmax x ltac:(lia)); lra.
Qed.

Lemma exp_le a b : a <= b -> exp a <= exp b.
Proof. intros [Hlt| ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma quotient_le a b c d : 0 < b -> 0 < d -> a * d <= c * b -> a / b <= c / d.
Proof.
  intros. apply Rmult_le_reg_r with (b * d); [nra|].
  replace (a / b * (b * d)) with (a * d) by (field; lra).
  now replace (c / d * (b * d)) with (c * b) by (field; lra).
Qed.

Lemma strength_nonneg r ys : 0 <= strength r ys.
Proof. induction ys as [|y]; simpl; [|pose proof (exp_pos (r y))]; lra. Qed.

Definition rivals n k (ys : list nat) := length ys = k /\ Forall (fun y => (y < n)%nat) ys.

Lemma strength_above n k r lo ys :
  (forall x, (x < n)%nat -> lo <= exp (r x)) -> rivals n k ys -> INR k * lo <= strength r ys.
Proof.
  intros Hlo [<- Hys]. induction Hys as [|y ys Hy]; [simpl; lra|].
  cbn [length]. rewrite S_INR. specialize (Hlo y Hy). simpl. lra.
Qed.

Lemma strength_below n k r hi ys :
  (forall x, (x < n)%nat -> exp (r x) <= hi) -> rivals n k ys -> strength r ys <= INR k * hi.
Proof.
  intros Hhi [<- Hys]. induction Hys as [|y ys Hy]; [simpl; lra|].
  cbn [length]. rewrite S_INR. specialize (Hhi y Hy). simpl. lra.
Qed.

Lemma draws_eq n p k : forall F G, (forall ys, F ys = G ys) -> draws n p k F = draws n p k G.
Proof. induction k; simpl; intros; [auto|]. apply sum_eq; intros. f_equal. auto. Qed.

Lemma draws_scale n p k c : forall F, draws n p k (fun ys => c * F ys) = c * draws n p k F.
Proof.
  induction k; simpl; intros; [auto|]. rewrite <- sum_scale. apply sum_eq; intros.
  rewrite IHk. ring.
Qed.

(** E[1 / (s + e^r(Y_1) + ... + e^r(Y_k))], which can be unfolded one draw at a time. *)
Definition inverse_mean n p r k s := draws n p k (fun ys => / (s + strength r ys)).

Lemma inverse_mean_step n p r k s :
  inverse_mean n p r (S k) s = sum n (fun y => p y * inverse_mean n p r k (s + exp (r y))).
Proof. apply sum_eq; intros. f_equal. apply draws_eq; intros. simpl. f_equal. ring. Qed.

Lemma weight_by_inverse_mean n p r K x :
  weight n p r K x = INR K * exp (r x) * inverse_mean n p r (K - 1) (exp (r x)).
Proof. apply draws_scale. Qed.

Theorem equal_rewards_weigh_the_same n p r K x y :
  r x = r y -> weight n p r K x = weight n p r K y.
Proof. unfold weight. now intros ->. Qed.

(** The share of x over that of y, when their rivals have total strength s. *)
Definition share_ratio (r : nat -> R) x y s :=
  exp (r x) * (exp (r y) + s) / (exp (r y) * (exp (r x) + s)).

Lemma share_ratio_le r x y s G : 0 <= s ->
  share_ratio r x y s <= G <-> exp (r x) * (exp (r y) + s) <= G * (exp (r y) * (exp (r x) + s)).
Proof.
  intros. pose proof (exp_pos (r x)). pose proof (exp_pos (r y)).
  replace (exp (r x) * (exp (r y) + s)) with (share_ratio r x y s * (exp (r y) * (exp (r x) + s)))
    by (unfold share_ratio; field; lra).
  assert (0 < exp (r y) * (exp (r x) + s)) by nra.
  split; [apply Rmult_le_compat_r; lra | now apply Rmult_le_reg_r].
Qed.

Section OneDistribution.
Variables (n : nat) (p r : nat -> R).
Hypothesis Hp : distribution n p.

Lemma draws_le k : forall F G,
  (forall ys, rivals n k ys -> F ys <= G ys) -> draws n p k F <= draws n p k G.
Proof.
  induction k; simpl; intros F G HFG; [apply HFG; now split|].
  apply sum_le; intros y Hy. apply Rmult_le_compat_l; [now apply Hp|].
  apply IHk. intros ys [<- Hys]. apply HFG. split; auto.
Qed.

Lemma mean_of_constant c : sum n (fun y => p y * c) = c.
Proof.
  rewrite (sum_eq _ _ (fun y => c * p y)) by (intros; ring).
  rewrite sum_scale, (proj2 Hp). ring.
Qed.

Lemma draws_constant k c : draws n p k (fun _ => c) = c.
Proof. induction k; simpl; [auto|]. rewrite IHk. apply mean_of_constant. Qed.

(** The shares of s and of k exchangeable draws add up to 1. *)
Lemma shares_add_up k : forall s, 0 <= s -> (k = O -> 0 < s) ->
  s * inverse_mean n p r k s +
  INR k * sum n (fun y => p y * (exp (r y) * inverse_mean n p r (k - 1) (s + exp (r y)))) = 1.
Proof.
  induction k; intros s Hs Hpos.
  - specialize (Hpos eq_refl). unfold inverse_mean. simpl. field. lra.
  - rewrite <- (mean_of_constant 1), inverse_mean_step, S_INR. replace (S k - 1)%nat with k by lia.
    set (own := sum n (fun y => p y * (exp (r y) * inverse_mean n p r k (s + exp (r y))))).
    set (rest := fun y => sum n (fun z =>
           p z * (exp (r z) * inverse_mean n p r (k - 1) (s + exp (r y) + exp (r z))))).
    assert (Hswap : INR k * own = INR k * sum n (fun y => p y * rest y)).
    { destruct k; [simpl; ring|]. f_equal. unfold own, rest. replace (S k - 1)%nat with k by lia.
      assert (Hsums : forall a b f, sum a (fun y => sum b (f y)) =
                                    sum b (fun z => sum a (fun y => f y z))).
      { induction a; simpl; intros; [induction b; simpl; lra | now rewrite sum_plus, IHa]. }
      rewrite (sum_eq _ (fun y => p y * sum _ _) _ (fun y _ => eq_sym (sum_scale _ _ _))), Hsums.
      apply sum_eq; intros z _. rewrite inverse_mean_step, <- !sum_scale. apply sum_eq; intros y _.
      replace (s + exp (r z) + exp (r y)) with (s + exp (r y) + exp (r z)) by ring. ring. }
    rewrite Rmult_plus_distr_r, Hswap, Rmult_1_l. unfold own.
    rewrite <- !sum_scale, <- !sum_plus. apply sum_eq; intros y _. pose proof (exp_pos (r y)).
    rewrite <- (IHk (s + exp (r y))) by (intros; lra). unfold rest. ring.
Qed.

Theorem weights_average_one K : (1 <= K)%nat -> sum n (fun x => p x * weight n p r K x) = 1.
Proof.
  intros HK. rewrite <- (shares_add_up K 0) by (lra || lia).
  rewrite Rmult_0_l, Rplus_0_l, <- sum_scale. apply sum_eq; intros.
  rewrite weight_by_inverse_mean, Rplus_0_l. ring.
Qed.

Lemma weight_above K x hi : (1 <= K)%nat -> (x < n)%nat ->
  (forall z, (z < n)%nat -> r z <= hi) -> exp (r x) / exp hi <= weight n p r K x.
Proof.
  intros HK Hx Hhi. rewrite <- (draws_constant (K - 1) (_ / _)). apply draws_le; intros ys Hys.
  pose proof (strength_below n _ r _ ys (fun z Hz => exp_le _ _ (Hhi z Hz)) Hys) as Hs.
  rewrite minus_INR in Hs by auto. simpl in Hs. pose proof (exp_le _ _ (Hhi x Hx)).
  pose proof (strength_nonneg r ys). pose proof (exp_pos (r x)). apply quotient_le; nra.
Qed.

Theorem weights_are_positive K x : (1 <= K)%nat -> (x < n)%nat -> 0 < weight n p r K x.
Proof.
  intros HK Hx. destruct (maximum_exists n r) as (y & _ & Hy); [lia|].
  eapply Rlt_le_trans; [|now apply (weight_above K x (r y))].
  apply Rdiv_lt_0_compat; apply exp_pos.
Qed.

Theorem maximisers_weigh_at_least_one K y : (1 <= K)%nat -> (y < n)%nat ->
  (forall x, (x < n)%nat -> r x <= r y) -> 1 <= weight n p r K y.
Proof.
  intros. replace 1 with (exp (r y) / exp (r y)) by (field; apply exp_neq_0).
  now apply weight_above.
Qed.

Lemma weight_ratio K x y G :
  (forall ys, rivals n (K - 1) ys -> share_ratio r x y (strength r ys) <= G) ->
  weight n p r K x <= G * weight n p r K y.
Proof.
  intros HG. unfold weight. rewrite <- draws_scale. apply draws_le; intros ys Hys.
  pose proof (strength_nonneg r ys). pose proof (exp_pos (r x)). pose proof (exp_pos (r y)).
  replace (INR K * exp (r x) / _) with
    (share_ratio r x y (strength r ys) * (INR K * exp (r y) / (exp (r y) + strength r ys)))
    by (unfold share_ratio; field; lra).
  apply Rmult_le_compat_r; [|auto]. pose proof (pos_INR K).
  apply Rmult_le_pos; [nra | left; apply Rinv_0_lt_compat; lra].
Qed.

(** The ratio bound. Whatever p is, H(x) / H(y) is at most the larger of its values against K - 1
    weakest and against K - 1 strongest rivals. Swapping x and y gives the lower bound. *)
Theorem ratio_bound K x y lo hi : 0 <= lo -> (forall z, (z < n)%nat -> lo <= exp (r z) <= hi) ->
  weight n p r K x <=
  Rmax (share_ratio r x y (INR (K - 1) * lo)) (share_ratio r x y (INR (K - 1) * hi)) *
  weight n p r K y.
Proof.
  intros Hlo Hr. apply weight_ratio; intros ys Hys.
  pose proof (strength_above n _ r lo ys (fun z Hz => proj1 (Hr z Hz)) Hys).
  pose proof (strength_below n _ r hi ys (fun z Hz => proj2 (Hr z Hz)) Hys).
  assert (0 <= INR (K - 1) * lo) by (apply Rmult_le_pos; [apply pos_INR | auto]).
  set (a := INR _ * lo) in *. set (b := INR _ * hi) in *. set (G := Rmax _ _).
  assert (Ha : share_ratio r x y a <= G) by apply Rmax_l.
  assert (Hb : share_ratio r x y b <= G) by apply Rmax_r.
  rewrite share_ratio_le in * by lra. destruct (Rle_dec (exp (r x)) (G * exp (r y))); nra.
Qed.

(** One bound for all pools from K1 on. *)
Theorem ratio_bound_for_large_pools K1 K x y lo : (K1 <= K)%nat ->
  0 <= lo -> (forall z, (z < n)%nat -> lo <= exp (r z)) ->
  weight n p r K x <=
  Rmax (share_ratio r x y (INR (K1 - 1) * lo)) (exp (r x) / exp (r y)) * weight n p r K y.
Proof.
  intros HK Hlo Hr. apply weight_ratio; intros ys Hys.
  pose proof (strength_above n _ r lo ys Hr Hys). pose proof (exp_pos (r y)).
  assert (INR (K1 - 1) * lo <= INR (K - 1) * lo) by (apply Rmult_le_compat_r, le_INR; [auto|lia]).
  assert (0 <= INR (K1 - 1) * lo) by (apply Rmult_le_pos; [apply pos_INR | auto]).
  set (a := INR (K1 - 1) * lo) in *. set (G := Rmax _ _).
  assert (Ha : share_ratio r x y a <= G) by apply Rmax_l.
  assert (exp (r x) <= G * exp (r y)).
  { replace (exp (r x)) with (exp (r x) / exp (r y) * exp (r y)) by (field; lra).
    apply Rmult_le_compat_r; [lra | apply Rmax_r]. }
  rewrite share_ratio_le in * by lra. nra.
Qed.

Theorem weights_rise_with_reward K x y : r x <= r y -> weight n p r K x <= weight n p r K y.
Proof.
  intros Hr%exp_le. rewrite <- (Rmult_1_l (weight n p r K y)). apply weight_ratio; intros ys _.
  pose proof (strength_nonneg r ys). apply share_ratio_le; nra.
Qed.

End OneDistribution.

(** A lower reward has a lower weight, by a factor that does not depend on p. *)
Theorem weights_rise_strictly n r K x y : (2 <= K)%nat -> (x < n)%nat -> r x < r y ->
  exists G, 0 <= G < 1 /\ forall p, distribution n p -> weight n p r K x <= G * weight n p r K y.
Proof.
  intros HK Hx Hr%exp_increasing.
  destruct (maximum_exists n (fun z => - r z)) as (z & _ & Hz); [lia|].
  pose proof (exp_pos (r x)). pose proof (exp_pos (r z)).
  assert (Hbelow : forall a b, 0 < a < b -> 0 < a / b < 1).
  { intros a b Hab. assert (a / b * b = a) by (field; lra). nra. }
  eexists. split; cycle 1.
  - intros p Hp. apply (ratio_bound_for_large_pools n p r Hp 2 K x y (exp (r z))); [auto | lra |].
    intros v Hv. apply exp_le. specialize (Hz v Hv). lra.
  - apply Rmax_case; (eapply and_ind; [|apply Hbelow]); cycle 1.
    all: simpl; try (intros Hpos Hlt; split; [left; exact Hpos | exact Hlt]); nra.
Qed.
