(** The weight to second order in 1 / K, from the first six moments of the pool's strength. *)
From Coq Require Import Reals List Lra Lia Psatz.
From Trilemma Require Import Weights Evaluation.
Local Open Scope R_scope.

Section Moments.
Variables (n : nat) (p r : nat -> R).
Hypothesis Hp : distribution n p.
Notation mean := (mean_strength n p r).

Definition central_moment j := sum n (fun y => p y * (exp (r y) - mean) ^ j).
Notation m := central_moment.

(** The central moments of the sum of k draws. *)
Definition second_moment k := k * m 2.
Definition third_moment k := k * m 3.
Definition fourth_moment k := k * (m 4 + (k - 1) * (3 * (m 2 * m 2))).
Definition fifth_moment k := k * (m 5 + (k - 1) * (10 * (m 2 * m 3))).
Definition sixth_moment k := k * (m 6 + (k - 1) *
  (15 * (m 2 * m 4) + 10 * (m 3 * m 3) + (k - 2) * (15 * (m 2 * (m 2 * m 2))))).

Definition sextic a0 a1 a2 a3 a4 a5 a6 t :=
  a0 + a1 * t + a2 * t ^ 2 + a3 * t ^ 3 + a4 * t ^ 4 + a5 * t ^ 5 + a6 * t ^ 6.

Lemma mean_of_sextic a0 a1 a2 a3 a4 a5 a6 :
  sum n (fun y => p y * sextic a0 a1 a2 a3 a4 a5 a6 (exp (r y) - mean)) =
  a0 + a2 * m 2 + a3 * m 3 + a4 * m 4 + a5 * m 5 + a6 * m 6.
Proof.
  rewrite (sum_eq _ _ (fun y => let term j := p y * (exp (r y) - mean) ^ j in
    (a0 - a1 * mean) * p y + a1 * (p y * exp (r y)) + a2 * term 2%nat + a3 * term 3%nat +
    a4 * term 4%nat + a5 * term 5%nat + a6 * term 6%nat))
    by (intros; unfold sextic; cbv zeta; ring).
  cbv zeta. rewrite !sum_plus, !sum_scale, (proj2 Hp). unfold central_moment, mean_strength. ring.
Qed.

Lemma draws_sextic k : forall a0 a1 a2 a3 a4 a5 a6,
  draws n p k (fun ys => sextic a0 a1 a2 a3 a4 a5 a6 (strength r ys - INR k * mean)) =
  a0 + a2 * second_moment (INR k) + a3 * third_moment (INR k) + a4 * fourth_moment (INR k) +
  a5 * fifth_moment (INR k) + a6 * sixth_moment (INR k).
Proof.
  induction k; intros.
  { unfold sextic, second_moment, third_moment, fourth_moment, fifth_moment, sixth_moment. simpl.
    ring. }
  cbn [draws]. rewrite S_INR. revert IHk.
  set (M2 := second_moment (INR k)). set (M3 := third_moment (INR k)).
  set (M4 := fourth_moment (INR k)). set (M5 := fifth_moment (INR k)).
  set (M6 := sixth_moment (INR k)). intros IH.
  rewrite (sum_eq _ _ (fun y => p y * sextic
    (a0 + a2 * M2 + a3 * M3 + a4 * M4 + a5 * M5 + a6 * M6)
    (a1 + 3 * a3 * M2 + 4 * a4 * M3 + 5 * a5 * M4 + 6 * a6 * M5)
    (a2 + 6 * a4 * M2 + 10 * a5 * M3 + 15 * a6 * M4) (a3 + 10 * a5 * M2 + 20 * a6 * M3)
    (a4 + 15 * a6 * M2) a5 a6 (exp (r y) - mean))).
  - rewrite mean_of_sextic.
    unfold M2, M3, M4, M5, M6, second_moment, third_moment, fourth_moment, fifth_moment,
      sixth_moment.
    ring.
  - intros y _. f_equal. set (d := exp (r y) - mean).
    rewrite (draws_eq _ _ _ _ (fun ys => sextic (sextic a0 a1 a2 a3 a4 a5 a6 d)
      (sextic a1 (2 * a2) (3 * a3) (4 * a4) (5 * a5) (6 * a6) 0 d)
      (sextic a2 (3 * a3) (6 * a4) (10 * a5) (15 * a6) 0 0 d)
      (sextic a3 (4 * a4) (10 * a5) (20 * a6) 0 0 0 d) (a4 + 5 * a5 * d + 15 * a6 * d ^ 2)
      (a5 + 6 * a6 * d) a6 (strength r ys - INR k * mean))), IH; [unfold sextic; ring|].
    intros ys. replace (strength r (y :: ys) - _) with (d + (strength r ys - INR k * mean))
      by (unfold d; simpl; ring).
    generalize (strength r ys - INR k * mean). clearbody d. intros. unfold sextic. ring.
Qed.

(** With S the pool's strength, 1 / v its mean and D = S - 1 / v,
    1 / S = v (1 - v D + ... - (v D)^5) + (v D)^6 / S, and 0 <= 1 / S <= 1 / (w + k lo). *)
Theorem weight_by_six_moments K x lo : 0 <= lo -> (forall z, (z < n)%nat -> lo <= exp (r z)) ->
  let w := exp (r x) in
  let k := INR (K - 1) in
  let v := / (w + k * mean) in
  exists theta, 0 <= theta <= 1 /\
  weight n p r K x = INR K * w * v * (1 + v * v * (second_moment k - v * (third_moment k -
    v * (fourth_moment k - v * (fifth_moment k - theta * sixth_moment k / (w + k * lo)))))).
Proof.
  intros Hlo Hr w k v. assert (Hw : 0 < w) by apply exp_pos. assert (0 <= k) by apply pos_INR.
  assert (0 < mean) by (apply mean_positive; auto using exp_pos).
  assert (0 < w + k * mean) by nra. assert (Hleast : 0 < w + k * lo) by nra.
  set (series := fun c => sextic v (- v ^ 2) (v ^ 3) (- v ^ 4) (v ^ 5) (- v ^ 6) (v ^ 6 * c)).
  assert (Hexact : forall s, 0 <= s -> / (w + s) = series (/ (w + s)) (s - k * mean)).
  { intros s Hs. replace (s - k * mean) with (w + s - (w + k * mean)) by ring.
    assert (0 < w + s) by lra. unfold series, sextic, v. set (a := w + s) in *.
    set (b := w + k * mean) in *. clearbody a b. field. lra. }
  assert (Hrises : forall c d t, c <= d -> series c t <= series d t).
  { intros c d t Hcd. apply Rplus_le_compat_l. assert (Hsquare := pow2_ge_0 (v ^ 3 * t ^ 3)).
    apply (Rmult_le_compat_l _ _ _ Hsquare) in Hcd. lra. }
  set (bound := fun c => draws n p (K - 1) (fun ys => series c (strength r ys - k * mean))).
  assert (Hbounds : bound 0 <= inverse_mean n p r (K - 1) w <= bound (/ (w + k * lo))).
  { split; (apply draws_le; [auto|]); intros ys Hys; pose proof (strength_nonneg r ys);
      rewrite (Hexact (strength r ys)) by auto; apply Hrises; [left; apply Rinv_0_lt_compat; lra|].
    apply Rinv_le_contravar, Rplus_le_compat_l;
      [auto | exact (strength_above n _ r lo ys Hr Hys)]. }
  assert (Hconvex : forall a b c, a <= b <= c -> exists t, 0 <= t <= 1 /\ b = a + t * (c - a)).
  { clear. intros a b c Hb. destruct (Req_dec a c); [exists 0; lra|].
    assert (E : (b - a) / (c - a) * (c - a) = b - a) by (field; lra). exists ((b - a) / (c - a)).
    assert (0 < c - a) by lra. revert E. generalize ((b - a) / (c - a)). intros. nra. }
  apply Hconvex in Hbounds as (theta & Htheta & E). exists theta. split; [auto|].
  rewrite weight_by_inverse_mean. fold w. rewrite E. unfold bound, series, k.
  rewrite !draws_sextic. unfold Rdiv. ring.
Qed.

End Moments.
