(** The axioms `weight_pool` and `weight_order`. Both rest on Chebyshev's inequality for the
    integrals
    that give the weights, here as a statement on their antiderivatives. *)
From Coq Require Import Reals List Bool Lra Lia Psatz FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Analysis Rivals Terms Signs Clauses.
From Trilemma Require Import WeightRules.
Import ListNotations.
Local Open Scope R_scope.

Lemma derivative_ext f h u D D' : derivable_pt_lim f u D -> (forall v, f v = h v) -> D = D' ->
  derivable_pt_lim h u D'.
Proof. now intros H <-%functional_extensionality <-. Qed.

Definition signed (is_strict : bool) v := if is_strict then 0 < v else 0 <= v.

(** F' = f, F(0) = 0, and F tends to l. *)
Definition integrates (f F : R -> R) l := (forall u, derivable_pt_lim F u (f u)) /\ F 0 = 0 /\
  Un_cv (fun k => F (INR k)) l.

Lemma chebyshev is_strict a A la b B lb a' A' la' b' B' lb' :
  integrates a A la -> integrates b B lb -> integrates a' A' la' -> integrates b' B' lb' ->
  (forall s T, 0 < s < T -> signed is_strict (a T * b' s + b' T * a s - (b T * a' s + a' T * b s)))
    ->
  signed is_strict (la * lb' - lb * la').
Proof.
  intros (Da & Za & La) (Db & Zb & Lb) (Da' & Za' & La') (Db' & Zb' & Lb') H.
  assert (Hinner : forall T, 0 < T ->
    signed is_strict (a T * B' T + A T * b' T - (b T * A' T + B T * a' T))).
  { intros T HT. destruct (increase_by_derivative (fun s =>
      a T * B' s + b' T * A s - (b T * A' s + a' T * B s))
      (fun s => a T * b' s + b' T * a s - (b T * a' s + a' T * b s)) 0 T) as (s & Hs%H & E);
        [|easy|].
    - intros s. exact (derivable_pt_lim_minus _ _ s _ _
        (derivable_pt_lim_plus _ _ s _ _ (derivable_pt_lim_scal _ _ s _ (Db' s))
          (derivable_pt_lim_scal _ _ s _ (Da s)))
        (derivable_pt_lim_plus _ _ s _ _ (derivable_pt_lim_scal _ _ s _ (Da' s))
          (derivable_pt_lim_scal _ _ s _ (Db s)))).
    - rewrite Za, Zb, Za', Zb' in E. destruct is_strict; simpl in *;
        [pose proof (Rmult_lt_0_compat _ _ Hs HT) |
          pose proof (Rmult_le_pos _ _ Hs (Rlt_le _ _ HT))]; lra. }
  set (gap k := A (INR k) * B' (INR k) - B (INR k) * A' (INR k)).
  assert (Hstep : forall k, signed is_strict (gap (S k) - gap k)).
  { intros k. unfold gap. rewrite S_INR. pose proof (pos_INR k).
    destruct (increase_by_derivative (fun T => A T * B' T - B T * A' T)
      (fun T => a T * B' T + A T * b' T - (b T * A' T + B T * a' T)) (INR k) (INR k + 1)) as
        (T & HT & ->); [|lra|].
    - intros T. exact (derivable_pt_lim_minus _ _ T _ _ (derivable_pt_lim_mult _ _ T _ _ (Da T)
        (Db' T)) (derivable_pt_lim_mult _ _ T _ _ (Db T) (Da' T))).
    - replace (INR k + 1 - INR k) with 1 by ring. rewrite Rmult_1_r. apply Hinner. lra. }
  assert (Hlimit : gap 1%nat <= la * lb' - lb * la').
  { apply growing_ineq; [intros k; specialize (Hstep k); destruct is_strict; simpl in Hstep; lra |
      apply CV_minus; now apply CV_mult]. }
  specialize (Hstep O). replace (gap O) with 0 in Hstep by (unfold gap; simpl; rewrite Za, Zb;
    ring). destruct is_strict; simpl in *; lra.
Qed.

Lemma decay_derivative a u : derivable_pt_lim (fun v => exp (- a * v)) u (- a * exp (- a * u)).
Proof.
  apply (derivative_ext _ _ _ _ _ (derivable_pt_lim_comp _ _ u _ _ (derivable_pt_lim_scal id (- a) u
    _ (derivable_pt_lim_id u)) (derivable_pt_lim_exp _)));
    [easy | unfold mult_real_fct, id; ring].
Qed.

Section Laplace.
Context {n : space} {inhabited : inhabited_space}.

Definition laplace (p r : point -> R) s := total (fun y => p y * exp (- exp (r y) * s)).

Fixpoint partial_mean p r m a T :=
  match m with O => (1 - exp (- a * T)) / a | S j =>
    total (fun y => p y * partial_mean p r j (a + exp (r y)) T) end.

Lemma laplace_integrates p r m : forall a, 0 < a ->
  integrates (fun s =>
    exp (- a * s) * laplace p r s ^ m) (partial_mean p r m a) (inverse_mean p r m a).
Proof.
  induction m; intros a Ha.
  - split; [intros u | split]; cbn [partial_mean].
    + apply (derivative_ext _ _ _ _ _ (derivable_pt_lim_scal _ (/ a) u _ (derivable_pt_lim_minus _ _
        u _ _ (derivable_pt_lim_const 1 u) (decay_derivative a u))));
        intros; unfold mult_real_fct, minus_fct, fct_cte; simpl; field; lra.
    + rewrite Rmult_0_r, exp_0. lra.
    + assert (H : 0 <= exp (- a) < 1) by (rewrite <- exp_0; split; [left; apply exp_pos |
        apply exp_increasing; lra]).
      apply (limit_ext _ _ _ _ (CV_mult _ _ _ _ (CV_minus _ _ _ _ (constant_converges 1)
        (powers_vanish _ H)) (constant_converges (/ a))));
        [intros k; now rewrite exp_pow, (Rmult_comm (INR k)) | unfold inverse_mean; simpl; field;
          lra].
  - pose proof (fun y => IHm _ (Rplus_lt_0_compat _ _ Ha (exp_pos (r y)))) as IH.
    split; [intros u | split].
    + apply (derivative_ext _ _ _ _ _ (total_derivative (fun T y =>
        p y * partial_mean p r m (a + exp (r y)) T) u _
        (fun y => derivable_pt_lim_scal _ (p y) u _ (proj1 (IH y) u)))); [easy|].
      rewrite (total_scaled (exp (- a * u) * laplace p r u ^ m) (fun y =>
        p y * exp (- exp (r y) * u))); [fold (laplace p r u); simpl; ring|].
      intros y. rewrite Ropp_plus_distr, Rmult_plus_distr_r, exp_plus. ring.
    + cbn [partial_mean]. apply total_zero. intros y. rewrite (proj1 (proj2 (IH y))). ring.
    + rewrite inverse_mean_step.
      apply (total_converges (fun k y => p y * partial_mean p r m (a + exp (r y)) (INR k))).
      intros y.
      apply CV_mult; [apply constant_converges | apply IH].
Qed.

Lemma signed_product is_strict u v w : signed is_strict u -> signed is_strict v -> w = u * v ->
  signed is_strict w.
Proof. intros Hu Hv ->. destruct is_strict; [now apply Rmult_lt_0_compat | now apply Rmult_le_pos].
  Qed.

Lemma positive_signed is_strict u : 0 < u -> signed is_strict u.
Proof. destruct is_strict; simpl; lra. Qed.

(** The kernel of the two exponential laws is totally positive. *)
Lemma kernel_order is_strict a b s T : signed is_strict (b - a) -> s < T ->
  signed is_strict (exp (- exp a * T) * exp (- exp b * s) - exp (- exp b * T) * exp (- exp a * s)).
Proof.
  intros H HT. rewrite <- !exp_plus. destruct is_strict; simpl in
    *; [apply Rlt_Rminus, exp_increasing | apply Rge_le, Rge_minus, Rle_ge, exp_le];
    [pose proof (exp_increasing a b ltac:(lra)) | pose proof (exp_le a b ltac:(lra))]; nra.
Qed.

(** The ratio lemma. *)
Lemma weight_ratios is_strict p q r j m x y : signed is_strict (r y - r x) ->
  (forall s T, 0 < s < T ->
    signed is_strict (laplace p r T ^ j * laplace q r s ^ m - laplace p r s ^ j * laplace q r T ^
    m)) ->
  signed is_strict (pool_weight p r (S j) x * pool_weight q r (S m) y - pool_weight p r (S j) y *
    pool_weight q r (S m) x).
Proof.
  intros Hr H. rewrite !weight_as_mean.
  eapply (signed_product _ (INR (S j) * INR (S m) * exp (r x) * exp (r y))).
  - apply positive_signed. repeat apply Rmult_lt_0_compat; auto using exp_pos, lt_0_INR with arith.
  - apply (chebyshev is_strict _ _ _ _ _ _ _ _ _ _ _ _ (laplace_integrates p r j _ (exp_pos (r x)))
      (laplace_integrates p r j _ (exp_pos (r y)))
      (laplace_integrates q r m _ (exp_pos (r x))) (laplace_integrates q r m _ (exp_pos (r y)))).
    intros s T HT. apply (signed_product _ _ _ _ (kernel_order _ _ _ s T Hr (proj2 HT)) (H s T HT)).
    ring.
  - ring.
Qed.

Lemma laplace_positive p r s : is_distribution p -> 0 < laplace p r s.
Proof.
  intros Hp. destruct (some_mass p Hp) as [y Hy]. apply (total_positive _ y);
    [intros z; apply Rmult_le_pos; [apply Hp | left] | apply Rmult_lt_0_compat];
    auto using exp_pos.
Qed.

Lemma larger_pool_ratios p r j k x y : is_distribution p -> r x <= r y ->
  0 <= pool_weight p r (S j) x * pool_weight p r (S (k + j)) y - pool_weight p r (S j) y *
    pool_weight p r (S (k + j)) x.
Proof.
  intros Hp Hr. apply (weight_ratios false); [simpl; lra|]. intros s T HT. rewrite !pow_add.
  pose proof (laplace_positive p r s Hp). pose proof (laplace_positive p r T Hp).
  apply (signed_product _ (laplace p r T ^ j * laplace p r s ^ j) (laplace p r s ^ k - laplace p r T
    ^ k)); [| |ring].
  - apply Rmult_le_pos; apply pow_le; lra.
  - apply Rge_le, Rge_minus, Rle_ge, pow_incr. split; [lra|]. apply average_le; [easy|]. intros z _.
    apply exp_le. pose proof (exp_pos (r z)). nra.
Qed.

Lemma inverse_mean_antitone p r m : is_distribution p -> forall a b, 0 < a <= b ->
  inverse_mean p r m b <= inverse_mean p r m a.
Proof.
  intros Hp. induction m; intros a b H; [apply Rinv_le_contravar; lra|]. rewrite !inverse_mean_step.
  apply average_le; [easy|].
  intros y _. pose proof (exp_pos (r y)). apply IHm. lra.
Qed.

Lemma more_rivals p r j k a : is_distribution p -> 0 < a ->
  inverse_mean p r (k + j) a <= inverse_mean p r j a.
Proof.
  intros Hp Ha. induction k; [apply Rle_refl|]. cbn [Nat.add]. rewrite inverse_mean_step,
    <- (average_constant p Hp (inverse_mean p r j a)).
  apply average_le; [easy|]. intros y _. pose proof (exp_pos (r y)).
  eapply Rle_trans; [apply inverse_mean_antitone | exact IHk]; easy || lra.
Qed.

(** The likelihood-ratio order carries over to the Laplace transforms. *)
Lemma laplace_order p q r s T : s < T -> (forall a b, 0 < r b - r a ->
  0 <= p a * q b - p b * q a - 0) ->
  let gap := laplace p r T * laplace q r s - laplace p r s * laplace q r T in
  0 <= gap /\ forall a b, 0 < r b - r a -> 0 < p a * q b - p b * q a -> 0 < gap.
Proof.
  intros HT H gap. set (kernel a b :=
    exp (- exp (r a) * T) * exp (- exp (r b) * s) - exp (- exp (r b) * T) * exp (- exp (r a) * s)).
  set (f a b := (p a * q b - p b * q a) * kernel a b).
  assert (Hf : forall a b, 0 <= f a b).
  { assert (G : forall a b, 0 < r b - r a -> 0 <= f a b).
    { intros a b Hab. apply Rmult_le_pos; [specialize (H a b); lra | left;
        now apply (kernel_order true)]. }
    intros a b. destruct (Rtotal_order (r a) (r b)) as [|[E|]]; [apply G | unfold f, kernel;
      rewrite E | replace (f a b) with (f b a) by (unfold f, kernel; ring); apply G]; lra. }
  assert (Hgap : gap = total (fun a => total (fun b => p a * q b * kernel a b))).
  { rewrite (total_linear (laplace q r s) (- laplace q r T) (fun a =>
      p a * exp (- exp (r a) * T)) (fun a => p a * exp (- exp (r a) * s)));
      [unfold gap, laplace; ring|]. intros a.
    rewrite (total_linear (p a * exp (- exp (r a) * T)) (- p a * exp (- exp (r a) * s)) (fun b =>
      q b * exp (- exp (r b) * s)) (fun b => q b * exp (- exp (r b) * T)));
      unfold laplace, kernel; intros; ring. }
  assert (E : gap + gap = total (fun a => total (f a))).
  { rewrite Hgap. rewrite (total_swap (fun a b => p a * q b * kernel a b)) at 1.
    rewrite <- total_plus. apply total_ext. intros a.
    rewrite <- total_plus. apply total_ext. intros b. unfold f, kernel. ring. }
  pose proof (fun a => total_nonneg _ (Hf a)) as Hrow.
  split; [pose proof (total_nonneg _ Hrow); lra|]. intros a b Hab Hminor.
  enough (0 < total (fun a => total (f a))) by lra. apply (total_positive _ a Hrow),
    (total_positive _ b (Hf a)), Rmult_lt_0_compat; [easy|].
  now apply (kernel_order true).
Qed.
End Laplace.

Lemma weight_pool_rule : sound 3 (fun _ a M y => for_curator a (fun p r K x =>
  provided (is_integral M)
  (let larger := Valid #p #K /\ 2 <=: #M /\ #K <= #M in let h := H #p #r #K #x in let h' :=
    H #p #r #M #x in
  [larger /\ #r @ #x <= #r @ #y ~> h' * H #p #r #K #y <= H #p #r #M #y * h;
   larger /\ RivalsBelow #p #r (#r @ #x) ~> h <= h'; larger /\ RivalsAbove #p #r (#r @ #x) ~>
     h' <= h;
   larger ~> h' * #K <= h * #M])))%term%Z.
Proof.
  start. intros a M y. apply for_curator_valid. intros p' r' K' x' HK. apply provided_valid.
  intros HM%(is_integral_ok g _ no_values). read.
  revert HK HM. generalize (number (eval g K' no_values)) (number (eval g M no_values))
    (table (eval g p' no_values)) (table (eval g r' no_values))
    (state (eval g x' no_values)) (state (eval g y no_values)). clear - inhabited.
    intros K M p r x y HK HM.
  clauses; [intros [(Hv & Htwo & Hle) Hc] .. | intros (Hv & Htwo & Hle)];
    destruct (valid_curator p M HM (conj (proj1 Hv) Htwo)) as (_ & j & -> & _ & F);
    clear HM; use_pool Hv; rewrite F; assert (Hj : (S m <= S j)%nat) by (apply INR_le; lra);
      replace j with (j - m + m)%nat by lia;
    generalize (j - m)%nat; intros k; clear F Hj Hle Htwo E.
  - pose proof (larger_pool_ratios p r m k x y Hp). lra.
  - rewrite <- (Rmult_1_r (pool_weight _ _ (S (_ + _)) x)),
      <- (Rmult_1_r (pool_weight _ _ (S m) x)).
    rewrite <- (pool_weight_average p r (S m) Hp) at 1 by lia.
    rewrite <- (pool_weight_average p r (S (k + m)) Hp), <- !total_scale by lia.
    apply Rge_le, Rge_minus, Rle_ge, total_le. intros z. destruct (proj1 Hp z) as [Hz | <-]; [|lra].
    specialize (Hc z).
    pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Hz) (larger_pool_ratios p r m k z x Hp ltac:(lra))).
    lra.
  - rewrite <- (Rmult_1_r (pool_weight _ _ (S (_ + _)) x)),
      <- (Rmult_1_r (pool_weight _ _ (S m) x)).
    rewrite <- (pool_weight_average p r (S (k + m)) Hp) at 1 by lia.
    rewrite <- (pool_weight_average p r (S m) Hp), <- !total_scale by lia.
    apply Rge_le, Rge_minus, Rle_ge, total_le. intros z. destruct (proj1 Hp z) as [Hz | <-]; [|lra].
    specialize (Hc z).
    pose proof (Rmult_le_pos _ _ (Rlt_le _ _ Hz) (larger_pool_ratios p r m k x z Hp ltac:(lra))).
    lra.
  - rewrite !weight_as_mean. pose proof (more_rivals p r m k _ Hp (exp_pos (r x))) as G.
    apply Rle_ge, Rge_minus, Rge_le in G.
    refine (product_sign (INR (S m) * INR (S (k + m)) * exp (r x)) _ _ _ G _); [signs | ring].
Qed.

Lemma weight_order_rule : sound 3 (fun _ a q y => for_curator a (fun p r K x =>
  let is_less := #r @ State 1 < #r @ State 0 in let minor :=
    #p @ State 1 * #q @ State 0 - #p @ State 0 * #q @ State 1 in
  let is_higher := Valid #p #K /\ Distribution #q /\ Every (Every (is_less ~> 0 <= minor)) in
  let excess := H #p #r #K #x * H #q #r #K #y - H #p #r #K #y * H #q #r #K #x in
  [is_higher /\ #r @ #x <= #r @ #y ~> 0 <= excess;
   is_higher /\ #r @ #x < #r @ #y /\ Exists (Exists (is_less /\ 0 < minor)) ~> 0 < excess]))%term%Z.
Proof.
  start. intros a q y. curator. clauses; intros [(Hv & Hq%distribution_condition & Horder) Hr];
    use_pool Hv;
    rewrite !(weigh_distribution _ q), Rminus_0_r by (easy || lia); [apply (weight_ratios false) |
      apply (weight_ratios true)]; try apply Hr;
    intros s T [_ HT]; rewrite <- !Rpow_mult_distr;
      destruct (laplace_order p q r s T HT Horder) as [Hgap Hstrict];
    pose proof (Rmult_lt_0_compat _ _ (laplace_positive p r s Hp) (laplace_positive q r T Hq)) as
      Hpos;
    set (u := laplace p r s * _) in *; set (v := laplace p r T * _) in *; unfold signed.
  - pose proof (pow_incr u v m). lra.
  - destruct Hr as (_ & b & c & Hbc & Hminor). specialize (Hstrict b c Hbc ltac:(lra)).
    destruct m as [|m]; [lia|].
    pose proof (pow_incr u v m ltac:(lra)) as Hle. pose proof (pow_lt u m Hpos) as Hlt. cbn [pow].
    clearbody u v. clear - Hle Hlt Hstrict Hpos. nra.
Qed.
