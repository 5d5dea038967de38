(** The axioms on weights, on best of n, and on reward levels. *)
From Coq Require Import Reals List Bool Lra Lia Psatz FunctionalExtensionality.
From Trilemma Require Evaluation.
From Trilemma Require Import Weights Loop Language Spaces Analysis Rivals Terms Signs Products.
From Trilemma Require Import Formulas Clauses Replay.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

(** The clauses for the masses, rewards, pool and state of a weight atom. *)
Definition for_curator a (clauses : term -> term -> term -> term -> list term) :=
  match a with Node _ (Node _ (Node _ p r) K) x => provided (is_integral K) (clauses p r K x) | _ =>
    [] end.

Notation H p r K x := (Node Weight (Node Both p r) K @ x).
Notation B p r K x := (Node BestWeight (Node Both p r) K @ x).
Notation Valid p K := (Node (Named And) (Distribution p) (2 <=: K)).
Notation Strength r x := (Exponential (r @ x)).
Notation RivalsBelow p r c := (Every (0 < p @ State 0 ~> r @ State 0 <= c)).
Notation RivalsAbove p r c := (Every (0 < p @ State 0 ~> c <= r @ State 0)).
Notation Within r upper lower :=
  (Node (Named And) (Every (r @ State 0 <= upper)) (Every (lower <= r @ State 0))).
Notation Monotone r f := (Every (Every (r @ State 1 <= r @ State 0 ~> f @ State 1 <= f @ State 0))).
Notation MassBelow p r x := (Total (Iverson (r @ State 0 < r @ x) * p @ State 0)).
Notation MassUpTo p r x := (Total (Iverson (r @ State 0 <= r @ x) * p @ State 0)).
Local Close Scope term_scope.
Local Open Scope R_scope.

Section Facts.
Context {n : space} {inhabited : inhabited_space}.

Lemma for_curator_valid g a clauses :
  (forall p r K x, integral (number (eval g K no_values)) -> all_valid g (clauses p r K x)) ->
    all_valid g (for_curator a clauses).
Proof.
  intros H. destruct a as [| | |? [| | |? [| | |? p r| | | |] K| | | |] x| | | |]; try exact I.
  apply provided_valid. auto using is_integral_ok.
Qed.

(** What the premise of most clauses gives. *)
Lemma valid_curator p K : integral K -> ((forall x, 0 <= p x - 0) /\ 0 <= 1 - total p /\
  0 <= total p - 1) /\ 0 <= K - 2 ->
  is_distribution p /\ exists m, K = INR (S m) /\ (1 <= m)%nat /\ forall w r,
    weigh w p r (INR (S m)) = w p r (S m).
Proof.
  intros HK [Hp%distribution_condition H]. split; [easy|].
  destruct (proj2 (natural_iff K)) as [k ->]; [split; [easy | lra]|].
  assert (2 <= k)%nat by (apply INR_le; simpl; lra). destruct k; [lia|]. exists k.
  repeat split; [lia|]. intros.
  apply weigh_distribution; [easy | lia].
Qed.

Lemma always_weigh (P : (point -> R) -> Prop) w p r K : P (fun _ => 1) ->
  (forall q m, is_distribution q -> P (w q r (S m))) -> P (weigh w p r K).
Proof. intros Hone H. apply weigh_cases; [easy|]. intros [|m] _ ? ?; [lia | auto]. Qed.

Lemma rivals_below p r c m s : (forall z : point, 0 < p z - 0 -> 0 <= c - r z) ->
  possible p r m s -> s <= INR m * exp c.
Proof. intros H. apply possible_below. intros z Hz. specialize (H z). lra. Qed.
Lemma rivals_above p r c m s : (forall z : point, 0 < p z - 0 -> 0 <= r z - c) ->
  possible p r m s -> INR m * exp c <= s.
Proof. intros H. apply possible_above. intros z Hz. specialize (H z). lra. Qed.

Lemma product_sign a b c : 0 <= a -> 0 <= b -> c = a * b -> 0 <= c.
Proof. intros ? ? ->. now apply Rmult_le_pos. Qed.

Lemma weight_spread p r m x y a b : is_distribution p -> (forall z, 0 <= a - r z) ->
  (forall z, 0 <= r z - b) ->
  pool_weight p r (S m) x * INR (S m) * exp b * exp (r y) <= exp (r x) * (exp a +
    INR m * exp b) * pool_weight p r (S m) y.
Proof.
  intros Hp Ha Hb. apply Rge_le, Rminus_ge, Rle_ge.
  apply (against_rivals p r Hp false m x y (- (INR (S m) * exp b * exp (r y))) (exp (r x) * (exp a +
    INR m * exp b)) 0 0); [ring|].
  intros s Hs%(rivals_above _ _ b) Hpos; [|auto]. cbv zeta. pose proof (pos_INR m).
  pose proof (exp_pos b).
  assert (Hx : exp b <= exp (r x)) by (apply exp_le; specialize (Hb x); lra).
  assert (Hy : exp b <= exp (r y) <= exp a) by (split; apply exp_le; specialize (Ha y);
    specialize (Hb y); lra).
  apply (product_sign (INR (S m) * exp (r x) * exp (r y)) ((exp a + INR m * exp b) * (exp (r x) +
    s) - (INR m + 1) * exp b * (exp (r y) + s)));
    [repeat apply Rmult_le_pos; try apply pos_INR; lra | | rewrite S_INR; ring].
  assert (0 <= (exp a - exp b) * (s - INR m * exp b)) by (apply Rmult_le_pos; lra).
  assert (0 <= (exp a + INR m * exp b) * (exp (r x) - exp b)) by (apply Rmult_le_pos; nra).
  assert (0 <= (INR m + 1) * exp b * (exp a - exp (r y))) by (repeat apply Rmult_le_pos; lra). lra.
Qed.

Lemma level_masses p r x : is_distribution p ->
  0 <= mass_below p r x /\ mass_below p r x + p x <= mass_up_to p r x <= 1.
Proof. intros Hp. repeat split; try now apply total_over_bounds. apply level_mass, Hp. Qed.

Lemma mixed_powers_monotone a b a' b' k : 0 <= a <= a' -> 0 <= b <= b' ->
  mixed_powers a b k <= mixed_powers a' b' k.
Proof.
  intros Ha Hb. induction k; simpl; [lra|]. pose proof (pow_incr b b' k Hb).
  pose proof (mixed_powers_nonneg a b k). nra.
Qed.

Lemma mixed_powers_bounds a b m : 0 <= a <= b ->
  b ^ m + INR m * a ^ m <= mixed_powers a b (S m) /\
    2 * mixed_powers a b (S m) <= INR (S m) * (a ^ m + b ^ m).
Proof.
  intros Hab. assert (Hlow : forall k, INR (S k) * a ^ k <= mixed_powers a b (S k) /\
    mixed_powers a b (S k) <= INR (S k) * b ^ k).
  { induction k; [simpl; lra|]. rewrite (S_INR (S k)).
    change (mixed_powers a b (S (S k))) with (a * mixed_powers a b (S k) + b ^ S k).
    pose proof (pow_incr a b (S k) Hab). pose proof (mixed_powers_nonneg a b (S k)). cbn [pow] in *.
    nra. }
  split; [destruct m; [simpl; lra|]; destruct (Hlow m);
    change (mixed_powers a b (S (S m))) with (a * mixed_powers a b (S m) + b ^ S m); cbn [pow];
    nra|].
  induction m; [simpl; lra|]. rewrite (S_INR (S m)).
  change (mixed_powers a b (S (S m))) with (a * mixed_powers a b (S m) + b ^ S m).
  pose proof (mixed_powers_law a b (S m)) as Hlaw. destruct (Hlow m) as [_ Hhigh].
  apply (Rmult_le_compat_l (b - a)) in Hhigh; [|lra]. apply (Rmult_le_compat_l a) in IHm; [|lra].
  cbn [pow] in *. lra.
Qed.

Lemma total_over_le (A A' : point -> bool) p : (forall z, 0 <= p z) -> (forall z, 0 < p z ->
  A z = true -> A' z = true) -> total_over A p <= total_over A' p.
Proof.
  intros Hp H. apply total_le. intros z. destruct (Hp z) as [Hz | <-]; [specialize (H z Hz) | lra].
  destruct (A z); [rewrite H by easy | destruct (A' z)]; simpl; lra.
Qed.

Lemma best_inside p r m A : is_distribution p -> total_over A p ^ S m <= total_over A (fun x =>
  p x * best_weight p r (S m) x).
Proof.
  intros Hp. set (q z := ind (A z) * p z). assert (Hq : forall z, 0 <= q z <= p z) by (intros z;
    pose proof (proj1 Hp z); unfold q; case A; simpl; lra).
  change (total_over A p) with (total q). rewrite <- total_over_all, <- (best_lower_total q r),
    total_over_all by (apply Hq || lia || easy).
  apply total_le. intros x. rewrite <- Rmult_assoc. apply Rmult_le_compat_l; [apply Hq|].
  apply mixed_powers_monotone; (split; [apply total_nonneg | apply total_le]); intros z;
    specialize (Hq z); case decide; simpl; lra.
Qed.

Lemma dominance d r f : 0 <= total d -> (forall x, mass_up_to d r x <= 0) ->
  (forall x y, r x <= r y -> f x <= f y) ->
  0 <= total (fun z => d z * f z).
Proof.
  intros Hsum Hd Hf. set (top := choice r (fun _ => true)).
  assert (Htop : forall z, r z <= r top) by (intros; now apply choice_spec).
  assert (Hall : total d <= 0).
  { rewrite <- total_over_all. eapply Rle_trans; [|apply (Hd top)]. right. apply total_ext.
    intros z. specialize (Htop z). now rewrite decide_true by lra. }
  enough (H : total_over (fun _ => true) d <= 0 /\ forall c, (forall z, true = true -> f z <= c) ->
    c * total_over (fun _ => true) d <= total_over (fun _ => true) (fun z => d z * f z)).
  { destruct H as [_ H]. specialize (H (f top) ltac:(auto)). rewrite !total_over_all,
      (Rle_antisym _ _ Hall Hsum) in H. lra. }
  apply (level_induction r (fun A => total_over A d <= 0 /\ forall c, (forall z, A z = true ->
    f z <= c) ->
    c * total_over A d <= total_over A (fun z => d z * f z))); [| |easy].
  { unfold total_over. rewrite !total_zero; simpl; intros; try split; intros; lra. }
  intros x [_ IH]. split; [apply Hd|]. intros c Hc. specialize (Hc x ltac:(apply decide_true; lra)).
  specialize (Hd x).
  specialize (IH (f x)). lapply IH; [clear IH; intros IH | intros z; rewrite decide_iff; intros;
    apply Hf; lra].
  enough (E : mass_up_to (fun z => d z * f z) r x - f x * mass_up_to d r x = mass_below (fun z =>
    d z * f z) r x - f x * mass_below d r x)
    by (unfold mass_up_to, mass_below in *; nra).
  unfold mass_up_to, mass_below, total_over, Rminus at 1 4. rewrite !Ropp_mult_distr_l,
    <- !total_scale, <- !total_plus. apply total_ext. intros z.
  do 2 case decide_spec; simpl; intros; try lra. replace (f z) with (f x) by (apply Rle_antisym;
    apply Hf; lra). lra.
Qed.
End Facts.

(** Introduces the parts of the curator as values, and turns the clauses into propositions. *)
Ltac curator :=
  apply for_curator_valid; let p := fresh "p" in let r := fresh "r" in let K := fresh "K" in
    let x := fresh "x" in
  intros p r K x HK; read;
  repeat match goal with
  | |- context [table (eval ?g ?t no_values)] => generalize (table (eval g t no_values)); clear t;
    intros t
  | |- context [members (eval ?g ?t no_values)] => generalize (members (eval g t no_values));
    clear t; intros t
  | |- context [state (eval ?g ?t no_values)] => generalize (state (eval g t no_values)); clear t;
    intros t
  | |- context [number (eval ?g ?t no_values)] =>
    generalize dependent (number (eval g t no_values)); clear t; intros t; intros
  end.

(** From the premise [Hv] that the curator is valid: the pool is m + 1. *)
Ltac use_pool Hv :=
  let Hp := fresh "Hp" in let m := fresh "m" in let Hm := fresh "Hm" in let E := fresh "E" in
    let Hrivals := fresh "Hrivals" in
  match goal with HK : integral ?K |- _ => destruct (valid_curator _ K HK Hv) as (Hp & m & ->
    & Hm & E); clear Hv HK end;
  rewrite ?E; replace (INR (S m) - 1) with (INR m) by (rewrite S_INR; ring);
    pose proof (pos_INR m) as Hrivals.

Ltac signs := repeat apply Rmult_le_pos; auto using pos_INR, exp_pos, Rlt_le; lra.

Lemma weight_bounds_rule : sound 1 (fun _ a => for_curator a (fun p r K x =>
  let h := H #p #r #K #x in let w := Strength #r #x in
  [Valid #p #K ~> h < #K;
   Valid #p #K ~> #K * w <= h * (w + (#K - 1) * Total (#p @ State 0 * Strength #r (State 0)));
   Valid #p #K ~> h * #p @ #x <= 1;
   Total (#p @ State 0 * H #p #r #K (State 0)) == Unary Sum #p]))%term%Z.
Proof.
  start. intros a. curator.
  rewrite (weigh_average pool_weight p r K 1 p pool_weight_average) by (intros; ring).
  pose proof (exp_pos (r x)) as Hw. clauses; try lra; intros Hv; use_pool Hv.
  - apply (against_rivals p r Hp true m x x (-1) 0 (INR (S m)) 0); [ring|].
    intros s [_ Hs]%possible_sign _. specialize (Hs Hm). cbv zeta.
    replace (_ + _) with (INR (S m) * s * (exp (r x) + s)) by ring. rewrite S_INR.
    repeat apply Rmult_lt_0_compat; lra.
  - set (M := INR m * total _). assert (HM : 0 <= M) by (apply Rmult_le_pos, total_nonneg;
      [easy | intros; apply Rmult_le_pos; [apply Hp | left; apply exp_pos]]).
    set (D := exp (r x) + M). set (c := INR (S m) * exp (r x)).
    assert (HD : 0 < D) by (unfold D; lra).
    apply (against_rivals p r Hp false m x x D 0 (- c - c * M / D) (c / D)); [fold M; field; lra|].
    intros s _ Hs. cbv zeta.
    apply (product_sign (c * / D * (exp (r x) + s)) ((s - M) * (s - M))); [|apply Rle_0_sqr |
      unfold c, D in *; field; lra].
    apply Rinv_0_lt_compat in HD. signs.
  - rewrite <- (pool_weight_average p r (S m) Hp) by lia. rewrite Rmult_comm.
    apply Rge_le, Rge_minus, Rle_ge.
    apply (term_le_total (fun z => p z * pool_weight p r (S m) z)). intros z. rewrite <- E.
    apply Rmult_le_pos; [apply Hp | left; apply pool_weight_positive].
Qed.

Lemma weight_pair_rule : sound 1 (fun _ a => for_curator a (fun p r K x =>
  let w := Strength #r #x in let bound :=
    Total (#p @ State 0 * #K * w / (w + (#K - 1) * Strength #r (State 0))) in
  [Valid #p #K ~> H #p #r #K #x <= bound; Valid #p #K /\ #K <= 2 ~>
    bound <= H #p #r #K #x]))%term%Z.
Proof.
  start. intros a. curator. clauses; [intros Hv | intros [Hv Htwo]]; use_pool Hv;
    rewrite weight_as_mean, (total_scaled (INR (S m) * exp (r x)) (fun z =>
      p z * / (exp (r x) + INR m * exp (r z)))),
      <- Rmult_minus_distr_l by (intros; unfold Rdiv; ring); (apply Rmult_le_pos; [signs|]).
  - pose proof (inverse_mean_pair p r Hp m _ (exp_pos (r x))). lra.
  - replace m with 1%nat by (assert (S m <= 2)%nat by (apply INR_le; simpl (INR 2); lra); lia).
    apply Rge_le, Rge_minus. right. apply total_ext. intros z. simpl. do 2 f_equal. ring.
Qed.

Lemma weight_level_rule : sound 2 (fun _ a c => for_curator a (fun p r K x =>
  let w := Strength #r #x in let scaled := H #p #r #K #x * (w + (#K - 1) * Exponential #c) in
  [Valid #p #K /\ RivalsBelow #p #r #c ~> #K * w <= scaled; Valid #p #K /\ RivalsAbove #p #r #c ~>
    scaled <= #K * w]))%term%Z.
Proof.
  start. intros a c. curator. pose proof (exp_pos (r x)). clauses; intros [Hv Hc]; use_pool Hv.
  - apply (against_rivals p r Hp false m x x (exp (r x) + INR m * exp c) 0 (- INR (S m) * exp (r x))
      0); [ring|].
    intros s Hs%(rivals_below _ _ _ _ _ Hc) ?.
    apply (product_sign (INR (S m) * exp (r x) * (exp (r x) + s)) (INR m * exp c - s));
      [signs | lra | ring].
  - apply (against_rivals p r Hp false m x x (- (exp (r x) + INR m * exp c)) 0
      (INR (S m) * exp (r x)) 0); [ring|].
    intros s Hs%(rivals_above _ _ _ _ _ Hc) ?.
    apply (product_sign (INR (S m) * exp (r x) * (exp (r x) + s)) (s - INR m * exp c));
      [signs | lra | ring].
Qed.

Lemma weight_monotone_rule : sound 2 (fun _ a y => for_curator a (fun p r K x =>
  let hx := H #p #r #K #x in let hy := H #p #r #K #y in
  [#r @ #x <= #r @ #y ~> hx <= hy; Valid #p #K /\ #r @ #x < #r @ #y ~> hx < hy;
   #r @ #x <= #r @ #y ~> hy * Strength #r #x <= hx * Strength #r #y]))%term%Z.
Proof.
  start. intros a y. curator. pose proof (exp_pos (r x)).
  clauses; [intros Hr | intros [Hv Hr]; use_pool Hv | intros Hr];
    pose proof (exp_le (r x) (r y) ltac:(lra)).
  - apply (always_weigh (fun h => 0 <= h y - h x)); [lra|]. intros q m Hq.
    apply (against_rivals q r Hq false m x y (-1) 1 0 0); [ring|].
    intros s _ ?. apply (product_sign (INR (S m) * s) (exp (r y) - exp (r x)));
      [signs | lra | ring].
  - apply (against_rivals p r Hp true m x y (-1) 1 0 0); [ring|]. intros s [_ Hs]%possible_sign _.
    specialize (Hs Hm). cbv zeta.
    pose proof (exp_increasing (r x) (r y) ltac:(lra)).
    replace (_ + _) with (INR (S m) * s * (exp (r y) - exp (r x))) by ring.
    rewrite S_INR. repeat apply Rmult_lt_0_compat; lra.
  - apply (always_weigh (fun h => 0 <= h x * exp (r y) - h y * exp (r x))); [lra|]. intros q m Hq.
    apply (against_rivals q r Hq false m x y (exp (r y)) (- exp (r x)) 0 0); [ring|].
    intros s _ ?. apply (product_sign (INR (S m) * exp (r x) * exp (r y)) (exp (r y) - exp (r x)));
      [signs | lra | ring].
Qed.

Lemma weight_ratio_rule : sound 3 (fun _ a y c => for_curator a (fun p r K x =>
  let s := (#K - 1) * Exponential #c in let wx := Strength #r #x in let wy := Strength #r #y in
  let excess := H #p #r #K #x * wy * (wx + s) - H #p #r #K #y * wx * (wy + s) in
  [Valid #p #K /\ #r @ #x <= #r @ #y /\ RivalsBelow #p #r #c ~> 0 <= excess;
   Valid #p #K /\ #r @ #x <= #r @ #y /\ RivalsAbove #p #r #c ~> excess <= 0]))%term%Z.
Proof.
  start. intros a y c. curator. clauses; intros (Hv & Hr & Hc); use_pool Hv;
    pose proof (exp_le (r x) (r y) ltac:(lra));
    set (u := exp (r y) * (exp (r x) + INR m * exp c));
      set (v := exp (r x) * (exp (r y) + INR m * exp c)).
  - apply (against_rivals p r Hp false m x y u (- v) 0 0); unfold u, v; [ring|].
    intros s Hs%(rivals_below _ _ _ _ _ Hc) ?.
    apply (product_sign (INR (S m) * exp (r x) * exp (r y) * (exp (r y) - exp (r x)))
      (INR m * exp c - s)); [signs | lra | ring].
  - apply (against_rivals p r Hp false m x y (- u) v 0 0); unfold u, v; [ring|].
    intros s Hs%(rivals_above _ _ _ _ _ Hc) ?.
    apply (product_sign (INR (S m) * exp (r x) * exp (r y) * (exp (r y) - exp (r x)))
      (s - INR m * exp c)); [signs | lra | ring].
Qed.

Lemma weight_spread_rule : sound 4 (fun _ atom y a b => for_curator atom (fun p r K x =>
  let upper := Strength #r #x * (Exponential #a + (#K - 1) * Exponential #b) in let lower :=
    H #p #r #K #x * #K * Exponential #b in
  [Valid #p #K /\ Within #r #a #b ~> lower * Strength #r #y <= upper * H #p #r #K #y;
   Valid #p #K /\ Within #r #a #b ~> lower * Total (#p @ State 0 * Strength #r (State 0)) <=
     upper]))%term%Z.
Proof.
  start. intros atom y a b. curator. clauses; intros (Hv & Ha & Hb); use_pool Hv; apply Rge_le,
    Rge_minus, Rle_ge.
  - now apply weight_spread.
  - rewrite <- (Rmult_1_r (exp (r x) * _)), <- (pool_weight_average p r (S m) Hp),
      <- !total_scale by lia. apply total_le. intros z.
    pose proof (Rmult_le_compat_l _ _ _ (proj1 Hp z) (weight_spread p r m x z a b Hp Ha Hb)). lra.
Qed.

Lemma weight_shift_rule : sound 2 (fun _ a other => for_curator a (fun p r K x =>
  [Every (#r @ State 0 - #other @ State 0 == #r @ #x - #other @ #x) ~>
    H #p #other #K #x <= H #p #r #K #x]))%term%Z.
Proof.
  start. intros a other. curator. clauses. intros Hshift. unfold weigh. case decide; [|lra].
  unfold pool_weight.
  rewrite (Evaluation.weight_shifted n _ _ (fun i => scaled p (point_at i)) (fun i =>
    other (point_at i)) (r x - other x));
    [lra | apply index_bound|]. intros i _. specialize (Hshift (point_at i)). lra.
Qed.

Lemma weight_event_rule : sound 3 (fun _ a A c => for_curator a (fun p r K x =>
  let mass := SumOver #A #p in let h := H #p #r #K #x in let w := Strength #r #x in let level :=
    Exponential #c in
  let D := w + (#K - 1) * level in let inside := mass ^ (#K - 1) in let above :=
    Every (#A ? State 0 ~> #c <= #r @ State 0) in
  [Valid #p #K /\ Every (#A ? State 0 ~> #r @ State 0 <= #c) ~> #K * w * inside <= h * D;
   Valid #p #K /\ above ~> h * D <= #K * (w * inside + (1 - inside) * D);
   Valid #p #K /\ above ~> h * mass * level <= #K * (1 - mass) ^ (#K - 1) * mass * level + 2 * w;
   Valid #p #K ~> mass ^ #K <=
     Total (Iverson (#A ? State 0) * (#p @ State 0 * H #p #r #K (State 0)))]))%term%Z.
Proof.
  start. intros a A c. curator. fold (total_over A p). pose proof (exp_pos (r x)) as Hw.
  pose proof (exp_pos c) as HV.
  assert (Habove : (forall z, A z = true -> 0 <= r z - c) -> forall z, A z = true ->
    exp c <= exp (r z)) by (intros F z ?%F; apply exp_le; lra).
  clauses; [intros [Hv Hc] .. | intros Hv]; use_pool Hv; rewrite !natural_power_INR.
  4: { pose proof (pool_inside p r m A Hp) as F. unfold total_over at 2 in F. lra. }
  all: rewrite weight_as_mean; assert (HD : 0 < exp (r x) + INR m * exp c) by nra;
    pose proof (pos_INR (S m)) as Hpool.
  - pose proof (event_below p r Hp A (exp c) m ltac:(intros z ?%Hc; apply exp_le; lra) _ Hw) as F.
    apply Rle_ge, Rge_minus, Rge_le in F.
    refine (product_sign (INR (S m) * exp (r x) * (exp (r x) + INR m * exp c)) _ _ _ F _);
      [signs | field; lra].
  - pose proof (event_above p r Hp A _ HV _ m (Habove Hc) Hw _ (Rle_refl _)) as F.
    apply Rle_ge, Rge_minus, Rge_le in F.
    refine (product_sign (INR (S m) * exp (r x) * (exp (r x) + INR m * exp c)) _ _ _ F _);
      [signs | field; lra].
  - pose proof (event_count p r Hp A _ HV _ m (Habove Hc) Hw (exp (r x)) 0 ltac:(simpl; lra)) as F.
    cbv iota in F.
    pose proof (count_shares p Hp A m 0) as G. change (INR 0) with 0 in G.
    apply (Rmult_le_compat_l (2 * exp (r x))) in G; [|lra].
    pose proof (proj1 (total_over_bounds A p Hp)) as Hmu. set (mu := total_over A p) in *.
    apply (Rmult_le_compat_l (INR (S m) * exp (r x) * mu * exp c)) in F; [|clearbody mu; signs].
    replace (_ * (_ + _)) with (INR (S m) * (1 - mu) ^ m * mu * exp c +
      2 * exp (r x) * (INR (S m) * mu * count_mean p A m 1)) in F by (field; lra). lra.
Qed.

(** ** Best of n *)

Lemma best_law_rule : sound 1 (fun _ atom => for_curator atom (fun p r K x =>
  let a := MassBelow #p #r #x in let b := MassUpTo #p #r #x in let h := B #p #r #K #x in
  let low := a ^ (#K - 1) in let high := b ^ (#K - 1) in
  [Valid #p #K ~> (b - a) * h == b ^ #K - a ^ #K; Valid #p #K ~> (b - a) * h == b * high - a * low;
   Valid #p #K ~> high + (#K - 1) * low <= h; Valid #p #K ~> 2 * h <= #K * (low + high);
   Total (#p @ State 0 * B #p #r #K (State 0)) == Unary Sum #p]))%term%Z.
Proof.
  start. intros a. curator.
  rewrite (weigh_average best_weight p r K 1 p best_weight_average) by (intros; ring).
  change (total (fun z => ind (decide (0 < _)) * _)) with (mass_below p r x).
  change (total (fun z => ind (decide (0 <= _)) * _)) with (mass_up_to p r x).
  clauses; try lra; intros Hv; use_pool Hv; rewrite !natural_power_INR; unfold best_weight.
  1, 2: rewrite mixed_powers_law; simpl; lra.
  all: pose proof (level_masses p r x Hp); pose proof (proj1 Hp x);
    destruct (mixed_powers_bounds (mass_below p r x) (mass_up_to p r x) m); lra.
Qed.

Lemma best_bounds_rule : sound 2 (fun _ a y => for_curator a (fun p r K x => let h :=
  B #p #r #K #x in
  [Valid #p #K /\ RivalsBelow #p #r (#r @ #x) ~> 1 <= h; Valid #p #K /\
    RivalsAbove #p #r (#r @ #x) ~> h <= 1;
   Valid #p #K ~> h <= #K; Valid #p #K /\ 0 < #p @ #x ~> 0 < h; #r @ #x <= #r @ #y ~>
     h <= B #p #r #K #y]))%term%Z.
Proof.
  start. intros a y. curator. clauses; [intros [Hv Hc] | intros [Hv Hc] | intros Hv |
    intros [Hv Hc] | intros Hr].
  5: { apply (always_weigh (fun h => 0 <= h y - h x)); [lra|]. intros q m Hq.
  apply Rge_le, Rge_minus, Rle_ge.
       apply mixed_powers_monotone; (split; [now apply total_over_bounds | apply total_over_le;
         [apply Hq|]]); intros z _; rewrite !decide_iff; lra. }
  all: use_pool Hv; unfold best_weight; destruct (level_masses p r x Hp) as (Ha & Hab & Hb);
    pose proof (proj1 Hp x) as Hx;
    pose proof (mixed_powers_nonneg (mass_below p r x) (mass_up_to p r x) m Ha ltac:(lra)) as Hrest.
  - assert (F : total_over (fun _ => true) p <= mass_up_to p r x).
    { apply total_over_le; [apply Hp|]. intros z Hz _. apply decide_true, Hc. lra. }
    rewrite total_over_all, (proj2 Hp) in F. pose proof (pow_R1_Rle _ m F). simpl. nra.
  - assert (F : mass_below p r x = 0).
    { apply total_zero. intros z. specialize (Hc z). pose proof (proj1 Hp z).
      case decide_spec; simpl; lra. }
    rewrite F. pose proof (pow_incr (mass_up_to p r x) 1 m) as G. rewrite pow1 in G. simpl. lra.
  - pose proof (mixed_powers_monotone (mass_below p r x) (mass_up_to p r x) 1 1 (S m)) as F.
    pose proof (mixed_powers_bounds 1 1 m) as G. rewrite pow1 in G. lra.
  - pose proof (pow_lt (mass_up_to p r x) m ltac:(lra)). simpl. nra.
Qed.

Lemma best_lower_set_rule : sound 2 (fun _ a A => for_curator a (fun p r K x =>
  let excess := Total (Iverson (#A ? State 0) * (#p @ State 0 * B #p #r #K (State 0))) - SumOver #A
    #p ^ #K in
  [Valid #p #K /\ Every (Every (#A ? State 1 /\ ~ #A ? State 0 ~> #r @ State 1 < #r @ State 0)) ~>
    excess == 0;
   Valid #p #K ~> 0 <= excess]))%term%Z.
Proof.
  start. intros a A. curator. clauses; [intros [Hv HA] | intros Hv]; use_pool Hv;
    rewrite natural_power_INR.
  - pose proof (best_lower_total p r (S m) A (proj1 Hp) ltac:(lia)) as F. unfold total_over in F.
    rewrite F; [lra|].
    intros y z Hy Hr. destruct (A z) eqn:G; [easy|]. specialize (HA y z). rewrite G in HA.
    lapply HA; [lra | easy].
  - pose proof (best_inside p r m A Hp) as F. unfold total_over in F. lra.
Qed.

(** ** Reward levels *)

Lemma dominance_rule : sound 3 (fun _ d r f =>
  [0 <= Unary Sum #d /\ Monotone #r #f /\ Every (MassUpTo #d #r (State 1) <= 0) ~>
    0 <= Total (#d @ State 0 * #f @ State 0)])%term%Z.
Proof.
  start. intros d r f. read. clauses. intros (Hsum & Hf & Hd). rewrite Rminus_0_r in *.
  apply (dominance _ (table (eval g r no_values))); [easy | intros x; specialize (Hd x);
    unfold mass_up_to, total_over; lra|].
  intros x y. specialize (Hf x y). lra.
Qed.

Lemma telescope_rule : sound 5 (fun normal p r f u F =>
  let body := normal (mark (abstract_at (match u with Free _ name => name | _ =>
    1%positive end) 0 F)) in
  let at_mass v := Call (Kind Reals Unsigned) v body in
  let a := MassBelow #p #r (State 1) in let b := MassUpTo #p #r (State 1) in
  [Distribution #p /\ Every (0 < #p @ State 0 ~> (b - a) * #f @ State 0 <= at_mass b - at_mass a) ~>
   Total (#p @ State 0 * #f @ State 0) <= at_mass 1 - at_mass 0])%term%Z.
Proof.
  start. intros p r f u F. cbv zeta.
  generalize (normal (mark (abstract_at match u with Free _ name => name | _ =>
    1%positive end 0 F))).
  intros body. read. clauses. intros [Hp%distribution_condition Hf].
  pose proof (telescope (table (eval g p no_values)) (table (eval g r no_values))
    (table (eval g f no_values))
    (fun v => number (eval g body (push (clamp (Kind Reals Unsigned) (Number v)) no_values)))
      (fun _ => true) (proj1 Hp)) as G.
  rewrite !total_over_all, (proj2 Hp) in G. apply Rge_le, Rge_minus, Rle_ge, G; [easy|].
  intros x Hx.
  apply Rge_le, Rminus_ge, Rle_ge, Hf. lra.
Qed.
