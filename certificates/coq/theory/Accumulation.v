(** The loop rule `accumulation`: if the share of new data is of the order 1 / t, then no starting
    mass
    decays geometrically. *)
From Coq Require Import Reals List Bool Lra Lia Psatz.
From Trilemma Require Analysis.
From Trilemma Require Import Weights Loop Estimates Language Scalars Functions Bridge.
Local Open Scope R_scope.

Definition is_known t := match t with Known true => true | _ => false end.

Lemma known_true {a f} : formula_ok a f -> is_known a = true -> f = Some true.
Proof. now destruct a as [[]| |]. Qed.

Notation at_round t := (L.whole (Z.of_nat t)).

(** From round 1 on, v is at least or at most a positive multiple of t^k. *)
Definition at_least k (v : nat -> R) := exists c, 0 < c /\ forall t, (1 <= t)%nat ->
  c * powerRZ (INR t) k <= v t.
Definition at_most k (v : nat -> R) := exists c, 0 < c /\ forall t, (1 <= t)%nat ->
  v t <= c * powerRZ (INR t) k.

Lemma power_positive t k : (1 <= t)%nat -> 0 < powerRZ (INR t) k.
Proof. intros. now apply powerRZ_lt, lt_0_INR. Qed.

Lemma power_add t j k : (1 <= t)%nat ->
  powerRZ (INR t) (j + k) = powerRZ (INR t) j * powerRZ (INR t) k.
Proof. intros. apply powerRZ_add, not_0_INR. lia. Qed.

Lemma at_most_weaken j k v : (j <= k)%Z -> at_most j v -> at_most k v.
Proof.
  intros Hjk (c & Hc & H). exists c. split; [easy|]. intros t Ht. apply (Rle_trans _ _ _ (H t Ht)),
    Rmult_le_compat_l; [lra|].
  rewrite !powerRZ_Rpower by now apply lt_0_INR.
  apply Rle_Rpower; [now apply (le_INR 1) | now apply IZR_le].
Qed.

Lemma at_most_plus j k u v : at_most j u -> at_most k v -> at_most (Z.max j k) (fun t => u t + v t).
Proof.
  intros (c & ? & Hu)%(at_most_weaken j (Z.max j k) u (Z.le_max_l _ _)) (d & ? & Hv)%(at_most_weaken
    k (Z.max j k) v (Z.le_max_r _ _)).
  exists (c + d). split; [lra|]. intros t Ht. specialize (Hu t Ht). specialize (Hv t Ht). lra.
Qed.

Lemma at_least_above k u v : at_least k u -> (forall t, u t <= v t) -> at_least k v.
Proof. intros (c & ? & H) Huv. exists c. split; [easy|]. intros t Ht%H. specialize (Huv t). lra.
  Qed.

Lemma at_most_times j k u v : (forall t, 0 <= u t) -> (forall t, 0 <= v t) -> at_most j u ->
  at_most k v -> at_most (j + k) (fun t => u t * v t).
Proof.
  intros Hu Hv (c & ? & Hc) (d & ? & Hd). exists (c * d). split; [nra|]. intros t Ht.
  rewrite power_add by easy.
  pose proof (Rmult_le_compat _ _ _ _ (Hu t) (Hv t) (Hc t Ht) (Hd t Ht)). lra.
Qed.

Lemma at_least_times j k u v : at_least j u -> at_least k v -> at_least (j + k) (fun t =>
  u t * v t).
Proof.
  intros (c & ? & Hc) (d & ? & Hd). exists (c * d). split; [nra|]. intros t Ht.
  rewrite power_add by easy.
  pose proof (power_positive t j Ht). pose proof (power_positive t k Ht).
  pose proof (Rmult_le_compat (c * powerRZ (INR t) j) _ (d * powerRZ (INR t) k) _ ltac:(nra)
    ltac:(nra) (Hc t Ht) (Hd t Ht)). lra.
Qed.

(** A coefficient of the order t^k, and whether it is positive in round 0 too. *)
Definition grows (order : option (Z * bool)) (u : L.number -> L.number) :=
  match order with
  | Some (k, is_positive) => exists v, (forall t, u (at_round t) = Some (v t)) /\
      (forall t, 0 <= v t) /\ (is_positive = true -> forall t, 0 < v t) /\ at_least k v /\
        at_most k v
  | None => True
  end.

Lemma round_grows : grows (Some (1%Z, false)) (fun t => t).
Proof.
  exists INR. repeat split; try easy; [intros; now rewrite INR_IZR_INZ | apply pos_INR | ..];
    exists 1; split; intros; simpl; lra.
Qed.

Lemma add_grows {a u b v} : grows a u -> grows b v ->
  grows (L.lift2 (fun x y => (Z.max (fst x) (fst y), snd x || snd y)) a b) (fun t =>
    L.add (u t) (v t)).
Proof.
  destruct a as [[j p]|], b as [[k q]|]; try easy.
  intros (x & Ex & Hx & Px & Lx & Mx) (y & Ey & Hy & Py & Ly & My).
  exists (fun t => x t + y t). cbn [fst snd]. repeat split; [intros; now rewrite Ex, Ey | intros;
    now apply Rplus_le_le_0_compat | | | now apply at_most_plus].
  - intros [H | H]%orb_true_iff t; [specialize (Px H t) | specialize (Py H t)]; specialize (Hx t);
      specialize (Hy t); lra.
  - apply Z.max_case; [apply (at_least_above _ _ _ Lx) | apply (at_least_above _ _ _ Ly)]; intros t;
      specialize (Hx t); specialize (Hy t); lra.
Qed.

Definition order_product := L.lift2 (fun x y : Z * bool => ((fst x + fst y)%Z, snd x && snd y)).
Definition order_inverse (a : option (Z * bool)) := match a with Some (k, true) =>
  Some ((- k)%Z, true) | _ => None end.

Lemma multiply_grows {a u b v} : grows a u -> grows b v -> grows (order_product a b) (fun t =>
  L.multiply (u t) (v t)).
Proof.
  destruct a as [[j p]|], b as [[k q]|]; try easy.
  intros (x & Ex & Hx & Px & Lx & Mx) (y & Ey & Hy & Py & Ly & My).
  exists (fun t => x t * y t). cbn [fst snd].
  repeat split; auto using at_least_times, at_most_times, Rmult_le_pos; [intros; now rewrite Ex,
    Ey|].
  intros [? ?]%andb_true_iff t. apply Rmult_lt_0_compat; auto.
Qed.

Lemma inverse_grows {a u} : grows a u -> grows (order_inverse a) (fun t =>
  L.divide (L.whole 1) (u t)).
Proof.
  destruct a as [[k []]|]; try easy. intros (x & Ex & _ & Px & (c & Hc & Lx) & (d & Hd & Mx)).
  specialize (Px eq_refl).
  exists (fun t => / x t). repeat split; auto using Rlt_le, Rinv_0_lt_compat;
    [|exists (/ d) | exists (/ c)].
  2, 3: split; [now apply Rinv_0_lt_compat|]; intros t Ht; pose proof (power_positive t k Ht);
    rewrite powerRZ_neg', <- Rinv_mult;
    apply Rinv_le_contravar; auto using Rmult_lt_0_compat.
  intros t. rewrite Ex. specialize (Px t). unfold L.divide. simpl. rewrite decide_false by lra.
  simpl. f_equal. lra.
Qed.

Lemma divide_as_product x y : L.divide x y = L.multiply (L.divide (L.whole 1) y) x.
Proof. destruct x, y; try easy; unfold L.divide; simpl; case decide; simpl; try easy. f_equal. lra.
  Qed.

Lemma divide_grows {a u b v} : grows a u -> grows b v ->
  grows (order_product (order_inverse b) a) (fun t => L.divide (u t) (v t)).
Proof.
  intros Hu Hv%inverse_grows. generalize (multiply_grows Hv Hu). destruct order_product as [[]|];
    [|easy].
  intros (x & E & H). exists x. split; [intros; now rewrite divide_as_product | easy].
Qed.

Section Accumulation.
Context {chosen : setting} {n : space}.

Lemma fixed_grows {a x} : number_ok a x -> grows (if is_known (less (whole 0) a) then Some (0%Z,
  true) else None) (fun _ => x).
Proof.
  intros H. destruct is_known eqn:E; [|easy]. apply (known_true (relate less_ok (whole_ok 0) H)) in
    E. destruct x as [u|]; [|easy].
  simpl in E. destruct (decide_spec (0 < u)); [|easy]. exists (fun _ => u).
  repeat split; auto using Rlt_le; exists u; split; intros; simpl; lra.
Qed.

(** F maps distributions to distributions. *)
Definition yields (is_valid : bool) (F : L.function -> L.function) :=
  is_valid = true -> forall p d, represents p d -> distribution n d -> exists e,
    represents (F p) e /\ distribution n e.

Lemma masses_yield : yields true (fun p => p).
Proof. intros _ p d. eauto. Qed.

Lemma curate_yields {ok F a r b K} : yields ok F -> function_ok a r -> number_ok b K ->
  yields (ok && is_known (is_reward a) && is_known (conjunction (is_integer b) (fun _ =>
    less_equal (whole 2) b))) (fun p => L.curate (F p) r K).
Proof.
  intros HF Hr HK [[Hok Ha%(known_true (is_reward_ok Hr))%reward_represents]%andb_true_iff
    Hb%(known_true (is_pool_ok HK))]%andb_true_iff p d Hp Hd.
  destruct (HF Hok p d Hp Hd) as (e & He & Hdist).
  destruct (pool_from 2 K ltac:(easy) Hb) as (k & -> & Hk). apply normalize_represents in
    He; [|easy].
  exists (reweigh n e (values r, k)). split; [|apply reweigh_distribution; simpl; [lia | easy]].
  intros x Hx. unfold L.curate, L.each2. now rewrite He, (H_represents _ _ _ _ k He Ha) by lia.
Qed.

(** A step is own(t) p plus a rest. The first order bounds own from below if it is positive, and the
    second bounds the sum of the rest from above. *)
Definition mixes (orders : option (option Z * Z)) (S : L.function -> L.number -> L.function) :=
  match orders with
  | Some (own_order, rest_order) => exists own bound,
      (forall t, 0 <= own t) /\ (forall t, 0 <= bound t) /\ at_most rest_order bound /\
      match own_order with Some k => (forall t, 0 < own t) /\ at_least k own | None => True end /\
      forall t p d, represents p d -> distribution n d -> exists rest, (forall x, (x < n)%nat ->
        0 <= rest x) /\ sum n rest <= bound t /\
        represents (S p (at_round t)) (fun x => own t * d x + rest x)
  | None => True
  end.

Lemma constant_at_most c : at_most 0 (fun _ => c).
Proof. exists (Rabs c + 1). pose proof (Rle_abs c). pose proof (Rabs_pos c).
  split; intros; simpl; lra. Qed.

(** There is no rest, so any order bounds it. *)
Lemma masses_mix : mixes (Some (Some 0, -1000)%Z) (fun p _ => p).
Proof.
  exists (fun _ => 1), (fun _ => 0). repeat split; intros; try lra.
  - exists 1. split; [lra|]. intros t Ht. pose proof (power_positive t (-1000) Ht). lra.
  - exists 1. split; intros; simpl; lra.
  - exists (fun x => 0 * d x). rewrite sum_scale. repeat split; intros; try lra. intros x Hx.
    rewrite H by easy. f_equal. ring.
Qed.

Lemma bounded_mixes c F : 0 <= c -> (forall p d, represents p d -> distribution n d ->
  exists e, represents (F p) e /\ (forall x, (x < n)%nat -> 0 <= e x) /\ sum n e = c) ->
    mixes (Some (None, 0%Z)) (fun p _ => F p).
Proof.
  intros Hc H. exists (fun _ => 0), (fun _ => c). repeat split; auto using constant_at_most,
    Rle_refl. intros t p d Hp Hd.
  destruct (H p d Hp Hd) as (e & He & ? & ?). exists e. repeat split; [easy | lra|]. intros x Hx.
  rewrite He by easy. f_equal. ring.
Qed.

Lemma batch_mixes {ok F} : yields ok F -> mixes (if ok then Some (None, 0%Z) else None) (fun p _ =>
  F p).
Proof. destruct ok; [|easy]. intros H. exact (bounded_mixes 1 F Rle_0_1 (H eq_refl)). Qed.

Lemma fixed_mixes {a f} : function_ok a f ->
  mixes (if is_known (everywhere less_equal (constant (whole 0)) a) then Some (None,
    0%Z) else None) (fun _ _ => f).
Proof.
  intros H. destruct is_known eqn:E; [|easy].
  apply (known_true (everywhere_ok less_equal_ok (constant_ok (whole_ok 0)) H)),
    nonnegative_everywhere in E as [? Hpos].
  apply (bounded_mixes _ (fun _ => f) (sum_nonneg _ _ Hpos)). eauto.
Qed.

Lemma add_mixes {a S b T} : mixes a S -> mixes b T ->
  mixes (L.lift2 (fun x y => (match fst x, fst y with Some j, Some k => Some (Z.max j k) | None, o |
    o, None => o end, Z.max (snd x) (snd y))) a b)
    (fun p t => L.each2 L.add (S p t) (T p t)).
Proof.
  destruct a as [[o j]|], b as [[o' k]|]; try easy.
  intros (u & B & Hu & HB & MB & Lu & HS) (v & C & Hv & HC & MC & Lv & HT).
  exists (fun t => u t + v t), (fun t => B t + C t). cbn [fst snd].
  repeat split; auto using Rplus_le_le_0_compat, at_most_plus.
  - assert (Hleft : forall k, (forall t, 0 < u t) /\ at_least k u -> (forall t, 0 < u t + v t) /\
      at_least k (fun t => u t + v t)).
    { intros i [P L]. split; [|apply (at_least_above _ _ _ L)]; intros t; specialize (P t);
        specialize (Hv t); lra. }
    assert (Hright : forall k, (forall t, 0 < v t) /\ at_least k v -> (forall t, 0 < u t + v t) /\
      at_least k (fun t => u t + v t)).
    { intros i [P L]. split; [|apply (at_least_above _ _ _ L)]; intros t; specialize (P t);
        specialize (Hu t); lra. }
    destruct o, o'; auto. apply Z.max_case; auto.
  - intros t p d Hp Hd. destruct (HS t p d Hp Hd) as (x & ? & ? & Ex),
      (HT t p d Hp Hd) as (y & ? & ? & Ey). exists (fun i => x i + y i).
    rewrite sum_plus. repeat split; [auto using Rplus_le_le_0_compat | lra|]. intros i Hi.
    unfold L.each2. rewrite Ex, Ey by easy. simpl. f_equal. ring.
Qed.

Definition scale_orders (a : option (Z * bool)) (b : option (option Z * Z)) :=
  L.bind a (fun x => L.bind b (fun y =>
    Some (if snd x then option_map (Z.add (fst x)) (fst y) else None, (fst x + snd y)%Z))).

Lemma multiple_mixes {a u b S} T : grows a u -> mixes b S ->
  (forall p t x, T p t x = L.multiply (u t) (S p t x)) -> mixes (scale_orders a b) T.
Proof.
  destruct a as [[j positive]|], b as [[o k]|]; try easy.
  intros (c & Ec & Hc & Pc & Lc & Mc) (v & B & Hv & HB & MB & Lv & HS) HT.
  exists (fun t => c t * v t), (fun t => c t * B t). cbn [fst snd].
  repeat split; auto using Rmult_le_pos, at_most_times.
  - destruct positive, o; try easy. destruct Lv. split; auto using Rmult_lt_0_compat,
      at_least_times.
  - intros t p d Hp Hd. destruct (HS t p d Hp Hd) as (x & ? & ? & Ex). exists (fun i => c t * x i).
    rewrite sum_scale.
    repeat split; auto using Rmult_le_pos, Rmult_le_compat_l. intros i Hi.
    rewrite HT, Ec, Ex by easy. simpl. f_equal. ring.
Qed.

Lemma left_multiple_mixes {a u b S} : grows a u -> mixes b S -> mixes (scale_orders a b) (fun p t =>
  L.each2 L.multiply (L.constant (u t)) (S p t)).
Proof. intros Hu HS. now apply (multiple_mixes _ Hu HS). Qed.

Lemma right_multiple_mixes {a u b S} : grows a u -> mixes b S ->
  mixes (scale_orders a b) (fun p t => L.each2 L.multiply (S p t) (L.constant (u t))).
Proof. intros Hu HS. apply (multiple_mixes _ Hu HS). intros. unfold L.each2, L.constant.
  destruct (u t), (S p t x); simpl; f_equal. ring. Qed.

Lemma quotient_mixes {a u b S} : grows a u -> mixes b S ->
  mixes (scale_orders (order_inverse a) b) (fun p t => L.each2 L.divide (S p t) (L.constant (u t))).
Proof. intros Hu%inverse_grows HS. apply (multiple_mixes _ Hu HS). intros. apply divide_as_product.
  Qed.

Lemma accumulated_mass start step j k x u : mixes (Some (Some k, j)) step -> (j < k)%Z ->
  (x < n)%nat ->
  L.is_reward (L.normalize start) = Some true -> L.normalize start x = Some u -> 0 < u ->
  let q t := values (L.loop start step t) in
  (forall t, represents (L.loop start step t) (q t) /\ distribution n (q t) /\ 0 < q t x) /\
  exists D, forall t, (1 <= t)%nat -> q t x <= (1 + D / INR t) * q (S t) x.
Proof.
  intros (own & bound & _ & _ & Hmost & (Hown & c & Hc & Hleast) & Hstep) Hjk Hx Hstart Eu Hu q.
  destruct (at_most_weaken j (k + -1) bound ltac:(lia) Hmost) as (C & HC & Hbound).
  assert (Hnext : forall t, represents (L.loop start step t) (q t) /\ distribution n (q t) /\
    0 < q t x ->
    (represents (L.loop start step (S t)) (q (S t)) /\ distribution n (q (S t)) /\ 0 < q (S t) x) /\
      own t * q t x <= (own t + bound t) * q (S t) x).
  { intros t (Hq & Hd & Hpos). destruct (Hstep t _ _ Hq Hd) as (rest & Hrest & Hsum & E).
    specialize (Hown t). pose proof (sum_nonneg _ _ Hrest) as Hr.
    assert (Htotal : sum n (fun y => own t * q t y + rest y) = own t +
      sum n rest) by (rewrite sum_plus, sum_scale, (proj2 Hd); ring).
    apply normalize_scales in E; [|intros y Hy; pose proof (proj1 Hd y Hy); specialize (Hrest y Hy);
      nra | lra]. rewrite Htotal in E.
    assert (F : L.loop start step (S t) = fun y =>
      L.normalize (step (L.loop start step t) (at_round t)) y) by apply (represents_given _ _ _ Hq).
    pose proof (represents_reward _ _ E) as Hreward. unfold q at 1 2 3 5. rewrite F.
    unfold values at 3 4. rewrite E by easy. cbn [L.value]. specialize (Hrest x Hx).
    assert (G : 0 < (own t * q t x + rest x) / (own t + sum n rest)) by (apply Rdiv_lt_0_compat;
      nra).
    split; [split; [now apply reward_represents | split; [apply (normalize_distribution (step _ _));
      [lia | easy] | easy]]|].
    apply Rle_trans with ((own t + sum n rest) * ((own t * q t x + rest x) / (own t + sum n rest)));
      [field_simplify; lra | apply Rmult_le_compat_r; lra]. }
  assert (Hall : forall t, represents (L.loop start step t) (q t) /\ distribution n (q t) /\
    0 < q t x).
  { induction t; [|now apply Hnext]. split; [now apply reward_represents | split;
      [apply normalize_distribution; [lia | easy]|]].
    unfold q, values. cbn [L.loop]. now rewrite Eu. }
  split; [easy|]. exists (C / c). intros t Ht. destruct (Hnext t (Hall t)) as [(_ & _ & Hpos) H].
  apply (Rmult_le_reg_l _ _ _ (Hown t)), (Rle_trans _ _ _ H).
  rewrite <- Rmult_assoc. apply Rmult_le_compat_r; [lra|]. specialize (Hbound t Ht).
  specialize (Hleast t Ht). rewrite power_add in Hbound by easy.
  pose proof (lt_0_INR t Ht). apply (Rmult_le_compat_r (C / c / INR t)) in
    Hleast; [|left; repeat apply Rdiv_lt_0_compat; easy].
  replace (c * _ * _) with (C * (powerRZ (INR t) k * powerRZ (INR t) (-1))) in
    Hleast by (simpl; field; lra). lra.
Qed.

Lemma decays_by_accumulation_ok {a start orders step b A} : function_ok a start ->
  mixes orders step -> set_ok b A ->
  formula_ok match orders, b with
    | Some (Some k, j), Some l =>
      let first := normalize a in
      if (j <? k)%Z && is_known (is_reward first) && forallb (fun x =>
        x <? n) l && existsb (fun x => is_known (less (whole 0) (first x))) l
      then Known false else Unknown
    | _, _ => Unknown
    end (L.decays (L.loop start step) A).
Proof.
  intros Ha%normalize_ok Hstep Hb. destruct orders as [[[k|] j]|], b as [l|]; try easy. cbv zeta.
  destruct andb eqn:E; [rewrite Hb | easy].
  apply andb_true_iff in
    E as [[[Hjk%Z.ltb_lt Hstart%(known_true (is_reward_ok Ha))]%andb_true_iff Hl]%andb_true_iff
    (x & Hx & Hpos)%existsb_exists].
  rewrite forallb_forall in Hl. setoid_rewrite Nat.ltb_lt in Hl.
  apply (known_true (relate less_ok (whole_ok 0) (Ha x))) in Hpos.
  destruct (L.normalize start x) as [u|] eqn:Eu; [|easy]. simpl in Hpos.
  destruct (decide_spec (0 < u)) as [Hu|]; [|easy].
  destruct (accumulated_mass start step j k x u Hstep Hjk (Hl x Hx) Hstart Eu Hu) as [Hq [D HD]].
  cbn [formula_ok]. rewrite (decays_meaning _ _ (fun t =>
    total (values (L.loop start step t)) l)) by (intros; apply sum_over_list; intros; apply Hq;
    auto).
  f_equal. apply decide_false, (Analysis.never_geometric (fun t =>
    values (L.loop start step t) x) _ D); [|easy]. intros t.
  destruct (Hq t) as (_ & [Hd _] & ?). split; [easy|]. revert Hd.
  generalize (values (L.loop start step t)). clear - Hx Hl. intros d Hd.
  enough (0 <= total d l /\ (In x l -> d x <= total d l)) by tauto. clear Hx.
  induction l as [|y l IH]; simpl; [split; [lra | easy]|].
  destruct IH as [? IH]; [intros; apply Hl; now right|].
  pose proof (Hd y (Hl y (or_introl eq_refl))). split; [|intros [<- | ?%IH]]; lra.
Qed.
End Accumulation.
