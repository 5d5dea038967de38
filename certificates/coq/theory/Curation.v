(** Calculation of weights: by the multinomial form while that is short, else by moments. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Evaluation Moments Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge.
Local Open Scope R_scope.

#[export] Hint Resolve near_plus near_minus near_times near_over near_exp near_integer near_blur
  near_larger near_smaller : near.

Section Curation.
Context {chosen : setting} {n : space}.

Definition near_all (a : nat -> estimate) (p : nat -> R) :=
  forall x, (x < n)%nat -> near (a x) (p x).
Definition estimates (a : nat -> option estimate) x :=
  match a x with Some e => e | None => integer 0 end.

Lemma near_estimates {a f} : function_ok a f -> is_reward a = Known true ->
  near_all (estimates a) (values f).
Proof.
  intros Ha Hknown x Hx%in_states. unfold estimates, values. specialize (Ha x).
  destruct (a x) eqn:E; [now destruct Ha as (v & -> & Hv)|]. exfalso.
  unfold is_reward, forall_in, L.X in Hknown. induction L.states as [|y l IH]; [easy|].
  simpl in Hknown.
  destruct Hx as [->|Hx]; [rewrite E in Hknown | destruct (a y); [now apply IH|]];
    simpl in Hknown; now destruct every as [[]| |].
Qed.

Lemma near_table a p : near_all a p -> near_all (table (integer 0) a) p.
Proof. intros Ha x Hx. rewrite table_entry; auto. Qed.

Fixpoint add_up m (a : nat -> estimate) :=
  match m with O => integer 0 | S l => plus (add_up l a) (a l) end.

Lemma near_add_up a p : near_all a p -> near (add_up n a) (sum n p).
Proof. unfold near_all. induction n; intros; [apply near_integer | apply near_plus; auto]. Qed.

Lemma near_count k : near (integer (Z.of_nat k)) (INR k).
Proof. rewrite INR_IZR_INZ. apply near_integer. Qed.

Definition is_same a b := let o := compare a b in negb (may_be_less o || may_be_greater o).

Lemma is_same_sound a b x y : near a x -> near b y -> is_same a b = true -> x = y.
Proof.
  intros Ha Hb [H1 H3]%negb_true_iff%orb_false_iff. apply (compare_allows _ _ _ _ Ha Hb) in H1, H3.
  lra.
Qed.

(** ** Levels *)

Definition near_levels :=
  Forall2 (fun (a : estimate * estimate) l => near (fst a) (fst l) /\ near (snd a) (snd l)).

Fixpoint add_level a w (levels : list (estimate * estimate)) :=
  match levels with
  | nil => (a, w) :: nil
  | (b, v) :: rest => if is_same w v then (plus a b, v) :: rest else (b, v) :: add_level a w rest
  end.

Fixpoint levels_of m (p w : nat -> estimate) :=
  match m with
  | O => nil
  | S x => if is_nil (p x) then levels_of x p w else add_level (p x) (w x) (levels_of x p w)
  end.

Lemma near_add_level a w x y levels l : near a x -> near w y -> near_levels levels l ->
  exists l', near_levels (add_level a w levels) l' /\
    forall g, level_mean l g + x * g y = level_mean l' g.
Proof.
  intros Ha Hw. induction 1 as [|[b v] [z u] rest l [Hb Hv] Hrest (l' & Hl' & Hmean)];
    cbn [add_level fst snd] in *.
  - exists ((x, y) :: nil). split; [now repeat constructor | simpl; intros; ring].
  - destruct is_same eqn:E.
    + apply (is_same_sound _ _ _ _ Hw Hv) in E as ->. exists ((x + z, u) :: l).
      split; [constructor; cbn [fst snd]; auto with near | simpl; intros; ring].
    + exists ((z, u) :: l'). split; [now constructor | simpl; intros; rewrite <- Hmean; ring].
Qed.

Lemma near_levels_of a w p v : near_all a p -> near_all w v ->
  exists l, near_levels (levels_of n a w) l /\ forall g, sum n (fun y => p y * g (v y)) =
    level_mean l g.
Proof.
  unfold near_all. induction n as [|m IH]; intros Ha Hw; [exists nil; split; constructor|].
  destruct IH as (l & Hl & Hmean); auto. cbn [levels_of sum]. destruct is_nil eqn:E.
  - exists l. split; [auto|]. intros. rewrite Hmean, (near_nil (a m) (p m)); auto. ring.
  - destruct (near_add_level (a m) (w m) (p m) (v m) _ l (Ha m (le_n _)) (Hw m (le_n _)) Hl) as
      (l' & ? & Hadd).
    exists l'. split; [auto|]. intros. now rewrite Hmean.
Qed.

(** ** The multinomial form *)

Definition divided_powers a :=
  recurrence (fun i c => over (times c a) (integer (Z.of_nat (S i)))) (integer 1).
Definition multiples w := recurrence (fun _ s => plus s w) (integer 0).

Lemma near_divided_powers a x i : near a x -> near (divided_powers a i) (divided_power x i).
Proof.
  intros. unfold divided_powers. induction i; [apply near_integer|].
  rewrite recurrence_step. cbn [divided_power]. auto using near_count with near.
Qed.

Lemma near_multiples w x i : near w x -> near (multiples w i) (INR i * x).
Proof.
  intros. unfold multiples. induction i; [rewrite Rmult_0_l; apply near_integer|].
  rewrite recurrence_step, S_INR, Rmult_plus_distr_r, Rmult_1_l. auto with near.
Qed.

Fixpoint add_splits (f : nat -> nat -> estimate) i k :=
  match k with O => f i O | S j => plus (f i k) (add_splits f (S i) j) end.

Lemma near_add_splits a k : forall first f, (forall i j, near (a (first + i)%nat j) (f i j)) ->
  near (add_splits a first k) (splits k f).
Proof.
  induction k; intros first f Hf; pose proof (Hf O) as Hfirst; rewrite Nat.add_0_r in Hfirst;
    [apply Hfirst|].
  apply near_plus; [auto|]. apply IHk. intros. rewrite Nat.add_succ_comm. auto.
Qed.

Fixpoint multinomial_sum centre (tables : list ((nat -> estimate) * (nat -> estimate))) k s :=
  match tables with
  | nil => match k with O => minus (inverse s) centre | S _ => integer 0 end
  | (c, d) :: nil => times (c k) (minus (inverse (plus s (d k))) centre)
  | (c, d) :: rest =>
    add_splits (fun i j => times (c i) (multinomial_sum centre rest j (plus s (d i)))) 0 k
  end.

Definition tables_of (prepare : estimate -> estimate) :=
  map (fun level => (divided_powers (prepare (fst level)), multiples (prepare (snd level)))).

Lemma near_multinomial prepare levels l centre c :
  (forall e x, near e x -> near (prepare e) x) -> near centre c -> near_levels levels l ->
  forall k s x, near s x ->
    near (multinomial_sum centre (tables_of prepare levels) k s)
      (multinomial (fun t => / t - c) l k x).
Proof.
  intros Hprepare Hc. induction 1 as [|a [y w] rest l [Ha Hw] Hrest IH]; intros k s x Hs.
  { destruct k; [apply near_minus; auto using near_inverse | apply near_integer]. }
  destruct Hrest.
  - rewrite multinomial_of_one_level.
    apply near_times; [|apply near_minus; [apply near_inverse|]];
      auto using near_divided_powers, near_multiples with near.
  - apply near_add_splits. intros.
    apply near_times; [|apply IH]; auto using near_divided_powers, near_multiples with near.
Qed.

(** The number of multisets of k draws from m + 1 levels. *)
Fixpoint multisets (m : nat) (k : Z) : Z :=
  match m with O => 1 | S l => multisets l k * (k + Z.of_nat m) / Z.of_nat m end.

(** The exporter has the same limits, to foresee which route is taken. *)
Definition is_short (terms K : Z) := (terms <=? 20000)%Z && (K <=? 2000)%Z.

Definition is_exact levels (terms : Z) :=
  let is_rational e := is_fraction e || is_series e in
  (terms <=? 2 * Z.pos bits)%Z &&
  forallb (fun l => is_rational (fst l) && is_rational (snd l)) levels.

Definition midpoint_of e :=
  match I.midpoint (range e) with
  | Specific_ops.Float m k => let f := Specific_ops.Float m k in Range nil (Float.Ibnd f f)
  | _ => integer 0
  end.

Lemma near_midpoint e : exists c, near (midpoint_of e) c.
Proof.
  unfold midpoint_of. destruct I.midpoint as [|m k]; [exists 0; apply near_integer|].
  exists (Xreal.proj_val (Binary.toX (Specific_ops.Float m k))). apply near_plain.
  change (Interval.contains (Interval.Ibnd (Binary.toX (Specific_ops.Float m k))
    (Binary.toX (Specific_ops.Float m k))) (Xreal.Xreal (Xreal.proj_val
    (Binary.toX (Specific_ops.Float m k))))).
  destruct Binary.toX; simpl; lra.
Qed.

(** The terms are taken relative to a point near their mean. The error of a mass is then multiplied
    by their spread and not by their size, and does not double in each round of a slow loop. *)
Definition by_multinomial levels (terms K : Z) (w : nat -> estimate) :=
  let exact := is_exact levels terms in
  let prepare e := if exact then e else blur e in
  let tables := tables_of prepare levels in
  let k := (Z.to_nat K - 1)%nat in
  let scale := inverse (divided_powers (prepare (integer 1)) k) in
  let others := if exact then integer 0 else times (integer (K - 1)) (fold_right
    (fun l => plus (times (prepare (fst l)) (prepare (snd l)))) (integer 0) levels) in
  fun x =>
    let own := prepare (w x) in
    let centre := if exact then integer 0 else midpoint_of (inverse (plus own others)) in
    times (times (integer K) own) (plus centre (times (multinomial_sum centre tables k own) scale)).

Lemma near_by_multinomial a p w r terms k : distribution n p ->
  near_all a p -> near_all w (fun x => exp (r x)) ->
  near_all (by_multinomial (levels_of n a w) terms (Z.of_nat k) w) (weight n p r k).
Proof.
  intros Hp Ha Hw x Hx. destruct (near_levels_of _ _ _ _ Ha Hw) as (l & Hl & Hmean).
  unfold by_multinomial. rewrite Nat2Z.id. destruct is_exact; cbv beta iota zeta;
    [pose proof (near_integer 0) as Hc | edestruct near_midpoint as [c Hc]];
    (erewrite (weight_multinomial _ _ _ l) by assumption);
    (apply near_times; [apply near_times; auto using near_count with near|]);
    (apply near_plus; [exact Hc | apply near_over]);
    first [apply near_divided_powers | apply near_multinomial]; auto with near.
Qed.

(** ** Moments *)

Definition extremum (op : estimate -> estimate -> estimate) (w : nat -> estimate) :=
  fold_right (fun x => op (w x)) (w O) L.states.

Lemma near_extremum op f (below : R -> R -> Prop) w v : (0 < n)%nat -> near_all w v ->
  (forall a b x y, near a x -> near b y -> near (op a b) (f x y)) ->
  (forall x y, (f x y = x \/ f x y = y) /\ below (f x y) x /\ forall z, below y z ->
    below (f x y) z) ->
  exists y, near (extremum op w) (v y) /\ forall x, (x < n)%nat -> below (v y) (v x).
Proof.
  intros Hn Hw Hop Hf. setoid_rewrite <- in_states. unfold extremum.
  generalize (fun x => proj1 (in_states x)).
  induction L.states as [|x l IH]; simpl; intros Hl; [exists O; split; [auto | easy]|].
  destruct IH as (y & Hy & Hbelow); [auto|].
  specialize (Hop _ _ _ _ (Hw x (Hl x (or_introl eq_refl))) Hy).
  destruct (Hf (v x) (v y)) as ([E|E] & Hx & Hrest); rewrite E in *; [exists x | exists y];
    (split; [auto|]); intros z [<-|]; auto.
Qed.

Lemma near_least w v : (0 < n)%nat -> near_all w v ->
  exists y, near (extremum smaller w) (v y) /\ forall x, (x < n)%nat -> v y <= v x.
Proof.
  intros. apply (near_extremum _ Rmin); auto with near. intros. unfold Rmin.
  case Rle_dec; repeat split; intros; lra.
Qed.

Lemma near_greatest w v : (0 < n)%nat -> near_all w v ->
  exists y, near (extremum larger w) (v y) /\ forall x, (x < n)%nat -> v x <= v y.
Proof.
  intros. apply (near_extremum _ Rmax (fun a b => b <= a)); auto with near.
  intros. unfold Rmax. case Rle_dec; repeat split; intros; lra.
Qed.

Definition by_moments (p w : nat -> estimate) K :=
  let mean := add_up n (fun y => times (p y) (w y)) in
  let variance := minus (add_up n (fun y => times (p y) (times (w y) (w y)))) (times mean mean) in
  let least := extremum smaller w in
  let k := minus K (integer 1) in
  fun x =>
    let m := plus (times K mean) (minus (w x) mean) in
    let low := over (times K (w x)) m in
    between low (times low
      (plus (integer 1) (over (times k variance) (times m (plus (w x) (times k least)))))).

(** The weights to second order in 1 / K, for a pool size that is a series. *)
Definition by_six_moments (p w : nat -> estimate) K :=
  let mean := add_up n (fun y => times (p y) (w y)) in
  let moment j :=
    add_up n (fun y => times (p y) (Nat.iter j (times (minus (w y) mean)) (integer 1))) in
  let '(m2, m3, m4, m5, m6) := (moment 2, moment 3, moment 4, moment 5, moment 6)%nat in
  let k := minus K (integer 1) in
  let add_pairs first pairs := times k (plus first (times (minus k (integer 1)) pairs)) in
  let product c a b := times (integer c) (times a b) in
  let fourth := add_pairs m4 (product 3%Z m2 m2) in
  let fifth := add_pairs m5 (product 10%Z m2 m3) in
  let sixth := add_pairs m6 (plus (plus (product 15%Z m2 m4) (product 10%Z m3 m3))
    (times (minus k (integer 2)) (product 15%Z m2 (times m2 m2)))) in
  let least := extremum smaller w in
  fun x =>
    let v := inverse (plus (w x) (times k mean)) in
    let alternate a b := minus a (times v b) in
    let remainder := over (times (range_up_to 1) sixth) (plus (w x) (times k least)) in
    times (times (times K (w x)) v) (plus (integer 1) (times (times v v)
      (alternate (times k m2) (alternate (times k m3)
        (alternate fourth (minus fifth remainder)))))).

Lemma near_by_six_moments a p w r K k : distribution n p -> (1 <= k)%nat ->
  near_all a p -> near_all w (fun x => exp (r x)) -> near K (INR k) ->
  near_all (by_six_moments a w K) (weight n p r k).
Proof.
  intros Hp Hk Ha Hw HK x Hx. destruct (near_least w _ ltac:(lia) Hw) as (y & Hleast & Hy).
  destruct (weight_by_six_moments n p r Hp k x _ (Rlt_le _ _ (exp_pos (r y))) Hy)
    as (theta & Htheta%near_range_up_to & ->).
  unfold by_six_moments. set (mean := add_up n _).
  assert (Hmean : near mean (mean_strength n p r)).
  { apply near_add_up. intros z Hz. auto with near. }
  assert (Hmoment : forall j, near (add_up n (fun y =>
    times (a y) (Nat.iter j (times (minus (w y) mean)) (integer 1)))) (central_moment n p r j)).
  { intros j. apply near_add_up. intros z Hz. apply near_times; [auto|].
    induction j; [apply near_integer | apply near_times; auto with near]. }
  specialize (Hw x Hx). rewrite minus_INR by auto. change (INR 1) with 1. cbv beta iota zeta.
  unfold second_moment, third_moment, fourth_moment, fifth_moment, sixth_moment.
  repeat first [simple apply Hmoment | simple apply near_integer | simple apply near_over
    | simple apply near_minus | simple apply near_inverse | simple apply near_times
    | simple apply near_plus]; assumption.
Qed.

(** If no two states share a level, each inexact strength is enclosed once. *)
Definition weights (p w : nat -> estimate) (K : estimate) :=
  if is_series K then by_six_moments p w K else
  match integer_of (Some K) with
  | Some z =>
      let levels := levels_of n p w in
      let terms := multisets (length levels - 1) (z - 1) in
      if is_short terms z then
        if (length levels =? n) && negb (is_exact levels terms)
        then let v := table (integer 0) (fun x => blur (w x)) in
             by_multinomial (levels_of n p v) terms z v
        else by_multinomial levels terms z w
      else by_moments p w K
  | None => by_moments p w K
  end.

Lemma near_weights a p w r K k : distribution n p -> (1 <= k)%nat ->
  near_all a p -> near_all w (fun x => exp (r x)) -> near K (INR k) ->
    near_all (weights a w K) (weight n p r k).
Proof.
  intros Hp Hk Ha Hw HK x Hx. assert (Hmoments : near (by_moments a w K x) (weight n p r k x)).
  { destruct (near_least w _ ltac:(lia) Hw) as (y & Hleast & Hy).
    assert (Hmean : near (add_up n (fun y => times (a y) (w y))) (mean_strength n p r)).
    { apply near_add_up. intros z Hz. auto with near. }
    assert (Hsquare : near (add_up n (fun y => times (a y) (times (w y) (w y))))
                           (sum n (fun y => p y * (exp (r y) * exp (r y))))).
    { apply near_add_up. intros z Hz. auto with near. }
    pose proof (weight_by_moments n p r Hp k x _ (Rlt_le _ _ (exp_pos (r y))) Hy) as Hbounds.
    cbv zeta in Hbounds. rewrite minus_INR in Hbounds by auto. change (INR 1) with 1 in Hbounds.
    replace (exp (r x) + _ * mean_strength n p r) with
      (INR k * mean_strength n p r + (exp (r x) - mean_strength n p r)) in Hbounds by ring.
    specialize (Hw x Hx).
    refine (near_between _ _ _ _ _ _ _ (or_introl Hbounds)); unfold strength_variance;
      repeat first [assumption | simple apply near_integer | simple apply near_over
        | simple apply near_minus
                   | simple apply near_times | simple apply near_plus]. }
  unfold weights. case is_series; [now apply near_by_six_moments|]. generalize
    (@integer_of_ok _ (Some K) (Some (INR k)) (ex_intro _ _ (conj eq_refl HK))).
  destruct integer_of as [z|]; [|auto]. rewrite INR_IZR_INZ, integer_of_whole. intros [= <-].
  cbv zeta. case is_short; [|auto]. case andb; apply near_by_multinomial; auto.
  apply near_table. intros y Hy. auto with near.
Qed.

(** ** The language's forms *)

Definition valid_pool K := conjunction (is_integer K) (fun _ => less_equal (whole 1) K).

Lemma valid_pool_ok {K k} : number_ok K k ->
  formula_ok (valid_pool K) (L.conjunction (L.is_integer k) (L.less_equal (L.whole 1) k)).
Proof.
  intros HK. exact (conjunction_ok (is_integer_ok HK) (relate less_equal_ok (whole_ok 1) HK)).
Qed.

Lemma valid_pool_sound e K : number_ok (Some e) K -> valid_pool (Some e) = Known true ->
  exists k, K = Some (INR k) /\ (1 <= k)%nat /\ near e (INR k).
Proof.
  intros HK E. pose proof (valid_pool_ok HK) as Hvalid. rewrite E in Hvalid.
  apply pool_from in Hvalid as (k & -> & Hk); [|easy]. destruct HK as (v & [= <-] & Hv). eauto.
Qed.

(** Rewards are taken relative to the first, which keeps more strengths rational. *)
Definition weights_of p r K :=
  given p (fun _ => given r (fun _ =>
    match K, valid_pool K with
    | Some pool, Known true =>
        let w := table (integer 0) (fun x => exp_of (minus (estimates r x) (estimates r O))) in
        let h := weights (estimates p) w pool in
        table None (fun x => Some (h x))
    | _, _ => constant None
    end)).

Lemma H_ok {a p b r c K} : function_ok a p -> function_ok b r -> number_ok c K ->
  function_ok (weights_of (normalize a) b c) (L.H p r K).
Proof.
  intros Ha%normalize_ok Hb Hc. apply (given_ok Ha). intros Hp Hmasses%(near_estimates Ha).
  apply (given_ok Hb). intros _ Hrewards%(near_estimates Hb).
  destruct c as [e|]; [|easy]. destruct valid_pool as [[]| |] eqn:E; try easy.
  destruct (valid_pool_sound _ _ Hc E) as (k & -> & Hk & He). rewrite pool_of_count by auto.
  apply table_ok. intros x Hx. eexists. split; [reflexivity|].
  rewrite (weight_shifted _ _ _ (values (L.normalize p)) (fun y =>
    values r y - values r O) (values r O)) by
    (auto; intros; unfold values; lra).
  apply near_weights; auto; [apply normalize_distribution; [lia | auto]|].
  apply near_table. intros y Hy. apply near_exp, near_minus; apply Hrewards; lia.
Qed.

Definition curate a r K := let p := normalize a in each2 (L.lift2 times) p (weights_of p r K).

Lemma curate_ok {a p b r c K} : function_ok a p -> function_ok b r -> number_ok c K ->
  function_ok (curate a b c) (L.curate p r K).
Proof. intros Ha Hb Hc. exact (each2_ok multiply_ok (normalize_ok Ha) (H_ok Ha Hb Hc)). Qed.

Definition infinite_weights p r :=
  given r (fun _ => let w := each (option_map exp_of) r in
    each2 divide w (constant (expectation p w))).

Lemma H_inf_ok {a p b r} : function_ok a p -> function_ok b r ->
  function_ok (infinite_weights a b) (L.H_inf p r).
Proof.
  intros Ha Hb. pose proof (each_ok exp_ok Hb) as Hw.
  exact (given_ok Hb (fun _ _ => each2_ok divide_ok Hw (constant_ok (E_ok Ha Hw)))).
Qed.

Definition curate_inf p r := each2 (L.lift2 times) (normalize p) (infinite_weights p r).

Lemma curate_inf_ok {a p b r} : function_ok a p -> function_ok b r ->
  function_ok (curate_inf a b) (L.curate_inf p r).
Proof. intros Ha Hb. exact (each2_ok multiply_ok (normalize_ok Ha) (H_inf_ok Ha Hb)). Qed.

Definition best_of a r K :=
  let p := normalize a in
  table None (fun x =>
    let below := sum_over p (such_that L.X (fun y => conjunction (Known (negb (y =? x))) (fun _ =>
      less (r y) (r x)))) in
    let level := sum_over p (such_that L.X (fun y =>
      disjunction (Known (y =? x)) (fun _ => equal (r y) (r x)))) in
    provided (conjunction (is_reward r) (fun _ => valid_pool K)) (fun _ =>
      choose None (equal (p x) (whole 0)) (fun _ => whole 0) (fun _ =>
        L.lift2 times (divide (p x) level) (L.lift2 minus (power (L.lift2 plus below level) K)
          (power below K))))).

Lemma best_of_ok {a p b r c K} : function_ok a p -> function_ok b r -> number_ok c K ->
  function_ok (best_of a b c) (L.best_of p r K).
Proof.
  intros Ha%normalize_ok Hb Hc. apply tabulate_ok. intros x.
  pose proof (fun y => same_state_ok (the_state_ok y) (the_state_ok x)) as Hsame.
  pose proof (sum_over_ok Ha (such_that_ok X_ok (fun y =>
    conjunction_ok (negation_ok (Hsame y)) (relate less_ok (Hb y) (Hb x))))) as Hbelow.
  pose proof (sum_over_ok Ha (such_that_ok X_ok (fun y =>
    disjunction_ok (Hsame y) (relate equal_ok (Hb y) (Hb x))))) as Hlevel.
  exact (provided_ok (conjunction_ok (is_reward_ok Hb) (valid_pool_ok Hc))
    (choose_number_ok (relate equal_ok (Ha x) (whole_ok 0)) (whole_ok 0)
      (on2 multiply_ok (on2 divide_ok (Ha x) Hlevel)
        (on2 subtract_ok (on2 power_ok (on2 add_ok Hbelow Hlevel) Hc) (on2 power_ok Hbelow Hc))))).
Qed.

Definition best_of_inf p r :=
  given r (fun _ =>
    normalize (each2 (L.lift2 times) (normalize p) (indicator (argmax r (support p))))).

Lemma best_of_inf_ok {a p b r} : function_ok a p -> function_ok b r ->
  function_ok (best_of_inf a b) (L.best_of_inf p r).
Proof.
  intros Ha Hb. exact (given_ok Hb (fun _ _ =>
    normalize_ok (each2_ok multiply_ok (normalize_ok Ha)
      (indicator_ok (argmax_ok Hb (support_ok Ha)))))).
Qed.

End Curation.
