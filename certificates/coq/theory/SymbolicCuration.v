(** Translation of distributions, expectations and weights to real terms. *)
From Coq Require Import Reals QArith List Bool Lra Lia FunctionalExtensionality.
From Trilemma Require Import Weights Evaluation Language Scalars Bridge.
From Trilemma Require Import RealTerms SymbolicScalars SymbolicFunctions.
Local Open Scope R_scope.

(** ** The multinomial form of Evaluation.v *)

Notation Count k := (Integer (Z.of_nat k)).

Fixpoint divided_power_term a i :=
  match i with
  | O => Integer 1
  | S j => apply2 Times (divided_power_term a j) (divide a (Count i))
  end.

Definition add_multiple s i w :=
  match i with O => s | _ => apply2 Plus s (apply2 Times (Count i) w) end.

Fixpoint splits_term k (f : nat -> nat -> real_term) :=
  match k with O => f O O | S j => apply2 Plus (f O k) (splits_term j (fun i => f (S i))) end.

Fixpoint multinomial_term (levels : list (real_term * real_term)) k s :=
  match levels with
  | nil => match k with O => apply1 Inverse s | S _ => Integer 0 end
  | (a, w) :: nil => divide (divided_power_term a k) (add_multiple s k w)
  | (a, w) :: rest => splits_term k (fun i j =>
      apply2 Times (divided_power_term a i) (multinomial_term rest j (add_multiple s i w)))
  end.

Section Curation.
Context {point : environment} {n : space}.

Lemma evaluate_count k : evaluate (Count k) = INR k.
Proof. now rewrite evaluate_integer, INR_IZR_INZ. Qed.

Lemma evaluate_divide a b : evaluate (divide a b) = evaluate a / evaluate b.
Proof. unfold divide. now rewrite evaluate_apply2, evaluate_apply1. Qed.

Lemma evaluate_divided_power a i :
  evaluate (divided_power_term a i) = divided_power (evaluate a) i.
Proof.
  induction i; [apply evaluate_integer|]. cbn [divided_power_term divided_power].
  rewrite evaluate_apply2, evaluate_divide, evaluate_count, IHi. symmetry. apply Rmult_assoc.
Qed.

Lemma evaluate_add_multiple s i w : evaluate (add_multiple s i w) = evaluate s + INR i * evaluate w.
Proof.
  destruct i; [simpl; ring|]. unfold add_multiple. now rewrite !evaluate_apply2, evaluate_count.
Qed.

Lemma evaluate_splits k : forall f,
  evaluate (splits_term k f) = splits k (fun i j => evaluate (f i j)).
Proof. induction k; intros; [easy|]. cbn [splits_term]. now rewrite evaluate_apply2, IHk. Qed.

Lemma evaluate_multinomial (a w : nat -> real_term) l : forall k s,
  evaluate (multinomial_term (map (fun y => (a y, w y)) l) k s) =
  multinomial Rinv (map (fun y => (evaluate (a y), evaluate (w y))) l) k (evaluate s).
Proof.
  induction l as [|y [|z l] IH]; intros k s.
  - destruct k; [apply evaluate_apply1 | apply evaluate_integer].
  - cbn [map multinomial_term].
    now rewrite multinomial_of_one_level, evaluate_divide, evaluate_divided_power,
      evaluate_add_multiple.
  - etransitivity; [apply evaluate_splits|]. apply splits_eq. intros i j _.
    rewrite evaluate_apply2, evaluate_divided_power, <- evaluate_add_multiple.
    apply (f_equal (Rmult _)), IH.
Qed.

(** Strengths are relative to that of x, so that each summand reads a reward once. A pair of
    states has one difference, which Differences.v can make an axis. *)
Definition weight_term (p r : nat -> real_term) k x :=
  let strength y := if (y =? x)%nat then Integer 1 else apply1 Exp
    (if (x <? y)%nat then apply2 Minus (r y) (r x)
     else apply2 Minus (Integer 0) (apply2 Minus (r x) (r y))) in
  apply2 Times (divide (Count k) (divided_power_term (Integer 1) (k - 1)))
    (multinomial_term (map (fun y => (p y, strength y)) (rev L.states)) (k - 1) (Integer 1)).

Lemma evaluate_weight p r k x : (x < n)%nat -> distribution n (fun y => evaluate (p y)) ->
  evaluate (weight_term p r k x) = weight n (fun y => evaluate (p y)) (fun y => evaluate (r y)) k x.
Proof.
  intros Hx Hp. unfold weight_term.
  rewrite (weight_shifted _ _ _ (fun y => evaluate (p y))
    (fun y => evaluate (r y) - evaluate (r x)) (evaluate (r x))) by (easy || (split; lra)).
  rewrite evaluate_apply2, evaluate_multinomial, evaluate_divide, evaluate_divided_power,
    evaluate_count, evaluate_integer.
  set (levels := map _ _). rewrite (weight_multinomial _ _ _ levels _ _ 0 Hp).
  - replace (fun s => / s - 0) with Rinv by (extensionality s; ring).
    rewrite Rminus_eq_0, exp_0. unfold Rdiv. simpl. ring.
  - intros g. unfold levels, L.states. clear. induction n as [|m IH]; [easy|].
    rewrite seq_S, rev_unit. cbn [map level_mean sum Nat.add]. rewrite <- IH, Rplus_comm.
    do 3 f_equal. case Nat.eqb_spec; [intros -> | intros _].
    + now rewrite Rminus_eq_0, exp_0, evaluate_integer.
    + rewrite evaluate_apply1. apply (f_equal exp).
      case Nat.ltb; rewrite !evaluate_apply2, ?evaluate_integer; simpl; ring.
Qed.

(** ** Distributions *)

Lemma represented_distribution f p : represents f p -> distribution n p -> is_distribution f.
Proof.
  intros Hf [Hp Hone]. assert (E : forall x, (x < n)%nat -> values f x = p x)
    by (intros; unfold values; now rewrite Hf).
  repeat split; [intros x ?; rewrite E; auto .. | now rewrite (sum_eq _ _ _ E)].
Qed.

Lemma normalize_is_distribution f x v : (x < n)%nat -> L.normalize f x = Some v ->
  is_distribution (L.normalize f).
Proof.
  intros Hx H. enough (Hall : L.is_reward (L.normalize f) = Some true)
    by (split; [now apply reward_represents | apply normalize_distribution; [lia | easy]]).
  unfold L.normalize in H. destruct L.everywhere as [[]|] eqn:E; try easy.
  apply nonnegative_everywhere in E as [Hf Hpos]. eapply represents_reward, normalize_scales; eauto.
  destruct (sum_nonneg _ _ Hpos) as [|E]; [easy|]. rewrite (sum_over_states _ _ Hf) in H.
  unfold L.divide in H. simpl in H. now rewrite decide_true in H.
Qed.

Lemma is_dist_iff f : L.is_dist f = Some true <-> is_distribution f.
Proof.
  unfold L.is_dist. split.
  - destruct L.everywhere as [[]|] eqn:E; try easy. apply nonnegative_everywhere in E as [Hf ?].
    rewrite (sum_over_states _ _ Hf). simpl. now case decide_spec.
  - intros (Hf & ? & ?). rewrite (proj2 (nonnegative_everywhere f)), (sum_over_states _ _ Hf)
      by easy. simpl. now rewrite decide_true.
Qed.

Definition is_nonnegative_ok {a f} (Ha : function_ok a f) :=
  everywhere_ok less_equal_ok (constant_ok (whole_ok 0)) Ha.

Definition is_nonnegative_term a :=
  everywhere false less_equal (tabulate false (fun _ => Integer 0)) a.
Definition total_term a := sum_over a (make_fixed_set (fun _ => true)).

Lemma is_dist_ok {a f} : function_ok a f -> formula_ok
  (if is_normalized a then apply2 Second (entry a 0) Verum
   else conjunction (is_nonnegative_term a) (equal (total_term a) (Integer 1))) (L.is_dist f).
Proof.
  intros Ha. destruct is_normalized eqn:E.
  - apply second_ok. intros ->%(proj2 Ha E)%is_dist_iff. exact (literal_ok true).
  - exact (conjunction_ok (is_nonnegative_ok Ha)
      (relate equal_ok (sum_over_ok Ha X_ok) (whole_ok 1))).
Qed.

Definition normalize a := tabulate true
  (if is_normalized a then entry a else
   let valid := is_nonnegative_term a in let total := total_term a in
   fun x => branch valid (divide (entry a x) total) Undefined).

Lemma normalize_ok {a f} : function_ok a f -> function_ok (normalize a) (L.normalize f).
Proof.
  intros Ha. unfold normalize. set (b := if is_normalized a then _ else _).
  assert (H : forall x, (x < n)%nat -> number_ok (b x) (L.normalize f x)).
  { intros x Hx. unfold b. destruct is_normalized eqn:E.
    - intros H. destruct (proj2 Ha E x H) as [Hf Hp].
      rewrite (normalize_represents _ _ Hf Hp), <- Hf by easy. now apply Ha.
    - exact (provided_ok (is_nonnegative_ok Ha)
        (on2 divide_ok (proj1 Ha x) (sum_over_ok Ha X_ok))). }
  apply table_ok; [easy|]. intros _ x Hx ?%H; eauto using normalize_is_distribution.
Qed.

(** t / factor, if t is [factor] times other factors on its right. *)
Fixpoint remove_factor factor t :=
  if same_term factor t then Some (Integer 1) else
  match t with
  | Apply2 Times a b => option_map (fun rest => apply2 Times rest b) (remove_factor factor a)
  | _ => None
  end.

Lemma remove_factor_ok factor t : forall rest, remove_factor factor t = Some rest ->
  evaluate t = evaluate factor * evaluate rest /\
  (has_value t -> has_value factor) /\ (has_value factor -> has_value rest -> has_value t).
Proof.
  induction t as [| | | |o a Ha b _|]; intros rest; cbn [remove_factor];
    (destruct same_term eqn:E; [apply same_term_eq in E as <-; intros [= <-];
       rewrite evaluate_integer, Rmult_1_r; tauto | try discriminate]).
  destruct o; try discriminate. destruct (remove_factor factor a); intros [= <-].
  destruct (Ha _ eq_refl) as (F & ? & ?). rewrite evaluate_apply2. simpl. rewrite F.
  split; [ring|]. split; [tauto | intros ? [? ?]%simplify_has_value; tauto].
Qed.

(** Simplifies log(p / q) where p is positive, as in the divergence between the input and the output
    of curation. The result is bounded near p = 0. *)
Definition cancel_mass p f :=
  match f with
  | Apply1 Log (Apply2 Times a (Apply1 Inverse q)) =>
    if same_term p a then
      match remove_factor q p, remove_factor p q with
      | Some ratio, _ => Apply1 Log ratio
      | None, Some ratio => Apply2 Minus (Integer 0) (Apply1 Log ratio)
      | None, None => f
      end
    else f
  | _ => f
  end.

Lemma cancel_mass_ok p f : has_value p -> 0 < evaluate p -> has_value (cancel_mass p f) ->
  has_value f /\ evaluate (cancel_mass p f) = evaluate f.
Proof.
  intros Hp Hpositive. unfold cancel_mass. destruct f as [| | |[] f| |]; auto.
  destruct f as [| | | |[] a f|]; auto. destruct f as [| | |[] q| |]; auto.
  destruct same_term eqn:E; [apply same_term_eq in E as <- | auto].
  destruct (remove_factor q p) as [r|] eqn:E;
    [|clear E; destruct (remove_factor p q) as [r|] eqn:E; [|auto]];
    apply remove_factor_ok in E as (E & ? & ?); simpl; rewrite ?Q2R_integer.
  - intros [? ?]. assert (evaluate q <> 0) by (intros F; rewrite F in E; lra).
    replace (evaluate p * / evaluate q) with (evaluate r) by (rewrite E; now field). tauto.
  - intros (_ & ? & Hr). pose proof (Rmult_lt_0_compat _ _ Hpositive Hr).
    replace (evaluate p * / evaluate q) with (/ evaluate r) by (rewrite E; field; lra).
    rewrite ln_Rinv by easy. repeat split; auto using Rinv_0_lt_compat; lra.
Qed.

(** The summand of an expectation. That of the entropy is bounded near a mass of 0. *)
Definition weigh_term p f :=
  if match p with Constant _ => false | _ => same_term f (Apply1 Log p) end then Apply1 TimesLog p
  else branch (less_equal p (Integer 0)) (Integer 0) (apply2 Times p (cancel_mass p f)).

Lemma weigh_term_ok p x f y : number_ok p x -> number_ok f y ->
  number_ok (weigh_term p f) (L.choose (L.less (L.whole 0) x) (L.multiply x y) (L.whole 0)).
Proof.
  intros Hp Hf. unfold weigh_term. destruct (match p with Constant _ => _ | _ => _ end) eqn:E.
  - assert (f = Apply1 Log p) as -> by (apply same_term_eq; now destruct p). intros [H _].
    rewrite (Hp H). simpl. case decide_spec; intros; [now rewrite Hf|].
    now rewrite ln_nonpositive, Rmult_0_r by lra.
  - apply simplify_denotes. intros [[_ H]%simplify_has_value F]. revert F. rewrite (Hp H).
    unfold less_equal. cbn [evaluate]. rewrite !evaluate_apply2, Q2R_integer, evaluate_integer.
    simpl. case Rle_dec; case decide_spec; try (easy || lra).
    intros Hpositive _ [_ [G ->]%(cancel_mass_ok _ _ H Hpositive)]%simplify_has_value.
    now rewrite (Hf G).
Qed.

Lemma E_ok {a p b f} : function_ok a p -> function_ok b f -> number_ok
  (let q := normalize a in add_terms (fun x => weigh_term (entry q x) (entry b x)) L.states)
  (L.E p f).
Proof.
  intros [Ha _]%normalize_ok [Hb _]. unfold L.E, L.support, L.such_that, L.X, L.each2.
  cbn [L.bind]. cbv zeta. induction L.states as [|x l IH]; [apply whole_ok|].
  intros H. etransitivity; [|exact (on2 add_ok (weigh_term_ok _ _ _ _ (Ha x) (Hb x)) IH H)].
  clear. cbn [L.select]. destruct (L.less _ _) as [[]|]; [..| easy];
    (destruct L.select; cbn [L.bind L.choose L.sum_over fold_right]); try easy.
  - now destruct L.multiply.
  - destruct fold_right; simpl; [now rewrite Rplus_0_l | easy].
Qed.

(** ** Weights *)

Definition weights p r K := tabulate false (fun x =>
  match get_integer K with
  | Some (Zpos k) =>
    require_all (entry p) (require_all (entry r)
      (weight_term (entry p) (entry r) (Pos.to_nat k) x) L.states) L.states
  | _ => Undefined
  end).

Lemma H_ok {a p b r c K} : function_ok a p -> function_ok b r -> number_ok c K ->
  function_ok (weights (normalize a) b c) (L.H p r K).
Proof.
  intros [Ha Hnormal]%normalize_ok [Hb _] Hc. apply table_ok; [|easy]. intros x Hx.
  destruct get_integer as [[|k|]|] eqn:E; try apply undefined_ok. rewrite (get_integer_ok Hc E).
  apply require_all_ok. intros Hp. apply require_all_ok. intros Hr _.
  assert (F : represents (L.normalize p) (fun y => evaluate (entry (normalize a) y)))
    by (intros y ?%in_states; apply Ha; auto).
  unfold L.whole. rewrite evaluate_weight, <- positive_nat_Z, <- INR_IZR_INZ; [|easy|].
  { apply H_represents; [easy | intros y ?%in_states; apply Hb; auto | lia | easy]. }
  destruct (Hnormal eq_refl x) as (_ & Hmass & Hone); [now apply Hp, in_states|].
  unfold values in *. split; [intros y Hy; generalize (Hmass y Hy); now rewrite F|].
  rewrite <- Hone. apply sum_eq. intros y Hy. now rewrite F.
Qed.

Lemma curate_is_distribution p r K x v : (x < n)%nat -> L.curate p r K x = Some v ->
  is_distribution (L.curate p r K).
Proof.
  intros Hx. unfold L.curate, L.each2. destruct (L.normalize p x) eqn:E; [|easy].
  destruct (normalize_is_distribution _ _ _ Hx E) as [Hp Hmasses].
  unfold L.H. rewrite (represents_given _ _ _ Hp). unfold L.given.
  destruct (L.is_reward r) as [[]|]; try easy. destruct (L.pool_of K) as [k|] eqn:F; [|easy].
  assert (Hk : (1 <= k)%nat).
  { unfold L.pool_of in F. destruct L.integer_of as [z|]; [|easy]. cbn [L.bind] in F.
    destruct (Z.leb_spec 1 z); [injection F; lia | easy]. }
  intros _. apply (represented_distribution _ (fun y =>
    values (L.normalize p) y * weight n (values (L.normalize p)) (values r) k y)).
  - intros y Hy. now rewrite (Hp y Hy).
  - split; [|now apply weights_average_one]. intros y Hy.
    apply Rmult_le_pos; [now apply Hmasses | left; now apply weights_are_positive].
Qed.

Lemma curate_ok {a p b r c K} : function_ok a p -> function_ok b r -> number_ok c K ->
  function_ok (let q := normalize a in let h := weights q b c in
    tabulate true (fun x => apply2 Times (entry q x) (entry h x))) (L.curate p r K).
Proof.
  intros Ha Hb Hc.
  pose proof (fun x => on2 multiply_ok (proj1 (normalize_ok Ha) x) (proj1 (H_ok Ha Hb Hc) x)) as H.
  apply table_ok; [intros; apply H|]. intros _ x Hx E%H.
  exact (curate_is_distribution _ _ _ _ _ Hx E).
Qed.

Definition H_inf_ok {a p b r} (Ha : function_ok a p) (Hb : function_ok b r) :
  function_ok _ (L.H_inf p r) :=
  given_ok Hb (each2_ok divide_ok (each_ok exp_ok Hb) (constant_ok (E_ok Ha (each_ok exp_ok Hb)))).
Definition curate_inf_ok {a p b r} (Ha : function_ok a p) (Hb : function_ok b r) :
  function_ok _ (L.curate_inf p r) := each2_ok multiply_ok (normalize_ok Ha) (H_inf_ok Ha Hb).
End Curation.
