(** Translation of sets and functions on a fixed number of states to real terms. *)
From Coq Require Import Reals QArith List Bool Lra Lia.
From Trilemma Require Functions.
From Trilemma Require Import Weights Language Scalars Bridge RealTerms SymbolicScalars.
Local Open Scope R_scope.

(** A set has a value where [domain] has one. *)
Record symbolic_set := { domain : real_term; membership : nat -> real_term }.
(** [is_normalized] saves the division by the sum, which would widen every enclosure. *)
Record symbolic_function := { is_normalized : bool; entry : nat -> real_term }.

Definition require_all (a : nat -> real_term) body :=
  fold_right (fun x => apply2 Second (a x)) body.
Definition conjoin (a : nat -> real_term) := fold_right (fun x => conjunction (a x)) Verum.

Section Functions.
Context {point : environment} {n : space}.
Notation is_true a := (is_nonnegative (evaluate a)).

Definition state_ok := Functions.state_ok.
Definition the_state_ok x : state_ok (Some x) (L.the_state x) := eq_refl.
Definition set_ok a (A : L.set) :=
  has_value (domain a) -> A = Some (L.states_where (fun x => is_true (membership a x))).
Definition is_distribution f := represents f (values f) /\ distribution n (values f).
Definition function_ok a (f : L.function) := (forall x, number_ok (entry a x) (f x)) /\
  (is_normalized a = true -> forall x, has_value (entry a x) -> is_distribution f).

Lemma require_all_ok {A} {read : R -> A} {a body l y} :
  ((forall x, In x l -> has_value (a x)) -> denotes read body y) ->
  denotes read (require_all a body l) y.
Proof.
  induction l; intros H; [now apply H|]. apply second_ok. intros. apply IHl. intros.
  apply H. intros x [<-|]; auto.
Qed.

Lemma require_all_has_value a body l x : has_value (require_all a body l) -> In x l ->
  has_value (a x).
Proof. induction l; [easy|]. intros [? ?]%simplify_has_value [<-|]; auto. Qed.

Lemma is_true_literal (b : bool) : is_true (if b then Verum else Falsum) = b.
Proof. assert (H := literal_ok b). destruct b; now injection (H I). Qed.

Lemma is_true_branch c a b : is_true (branch c a b) = if is_true c then is_true a else is_true b.
Proof.
  unfold branch. rewrite evaluate_simplify. cbn [evaluate]. unfold is_nonnegative at 2.
  now case Rle_dec.
Qed.

Lemma branch_has_value c a b : has_value (branch c a b) -> has_value (if is_true c then a else b).
Proof. intros [_ H]%simplify_has_value. unfold is_nonnegative. now destruct Rle_dec. Qed.

Ltac read_truth := unfold negation, conjunction;
  rewrite ?is_true_branch, ?(is_true_literal true), ?(is_true_literal false).

Lemma conjoin_ok a f l : (forall x, formula_ok (a x) (f x)) ->
  formula_ok (conjoin a l) (L.for_all (fun x => In x l) f).
Proof.
  intros Ha. induction l as [|x l IH]; intros H; cbn [conjoin fold_right] in *; read_truth;
    [now apply for_all_holds|]. fold (conjoin a l) in *.
  pose proof (Ha x (proj1 (simplify_has_value _ H))) as Hx. apply branch_has_value in H.
  destruct (is_true (a x)); [|apply (for_all_fails _ _ x); simpl; auto].
  apply (both_ok (fun y => In y (x :: l)) _ f x (Known true) (Known _) (fun _ => iff_refl _) Hx
    (IH H)).
Qed.

(** ** Sets *)

Definition tabulate_terms := Functions.table Undefined.

Lemma tabulate_terms_cases a x :
  (x < n)%nat /\ tabulate_terms a x = a x \/ tabulate_terms a x = Undefined.
Proof.
  destruct (le_lt_dec n x); [right | left; split; [easy | now apply Functions.table_entry]].
  apply nth_overflow. unfold L.states. now rewrite map_length, seq_length.
Qed.

Lemma make_set_ok condition a A :
  (has_value condition -> A = Some (L.states_where (fun x => is_true (a x)))) ->
  set_ok (Build_symbolic_set condition (tabulate_terms a)) A.
Proof.
  intros H ->%H. f_equal. apply filter_ext_in. intros x Hx%in_states. cbn [membership].
  unfold tabulate_terms. now rewrite Functions.table_entry.
Qed.

Definition make_fixed_set (test : nat -> bool) :=
  Build_symbolic_set Verum (fun x => if test x then Verum else Falsum).

Lemma fixed_set_ok test : set_ok (make_fixed_set test) (Some (L.states_where test)).
Proof. intros _. f_equal. apply filter_ext. intros. symmetry. apply is_true_literal. Qed.

Lemma X_ok : set_ok (make_fixed_set (fun _ => true)) L.X.
Proof.
  refine (eq_ind _ (set_ok _) (fixed_set_ok _) _ _). unfold L.X, L.states_where. f_equal.
  induction L.states; simpl; congruence.
Qed.

Lemma empty_ok : set_ok (make_fixed_set (fun _ => false)) L.empty.
Proof.
  refine (eq_ind _ (set_ok _) (fixed_set_ok _) _ _). unfold L.empty, L.states_where. f_equal.
  now induction L.states.
Qed.

Definition set_of_ok members : set_ok _ (L.set_of members) := fixed_set_ok _.

Lemma singleton_ok {a x} : state_ok a x -> set_ok match a with
  | Some y => make_fixed_set (L.has (y :: nil))
  | None => Build_symbolic_set Undefined (fun _ => Undefined) end (L.singleton x).
Proof. destruct a; [intros ->; apply fixed_set_ok | easy]. Qed.

Lemma nth_state_ok {a x} : number_ok a x -> state_ok (L.bind (get_integer a) (fun z =>
  if (1 <=? z)%Z && (z <=? Z.of_nat n)%Z then Some (Z.to_nat (z - 1)) else None)) (L.nth_state x).
Proof.
  intros Ha. destruct get_integer eqn:E; [|easy]. rewrite (get_integer_ok Ha E).
  unfold L.nth_state, L.whole. rewrite integer_of_whole. cbn [L.bind]. now case andb.
Qed.

Lemma same_state_ok {a x b y} : state_ok a x -> state_ok b y -> formula_ok
  match a, b with Some i, Some j => if (i =? j)%nat then Verum else Falsum | _, _ => Undefined end
  (L.same_state x y).
Proof. destruct a, b; intros Ha Hb; try apply undefined_ok. rewrite Ha, Hb. apply literal_ok. Qed.

Lemma has_where test x : L.has (L.states_where test) x = (x <? n)%nat && test x.
Proof.
  apply eq_true_iff_eq. unfold L.has, L.states_where.
  rewrite existsb_exists, andb_true_iff, Nat.ltb_lt, <- in_states, <- filter_In.
  split; [now intros (y & ? & ->%Nat.eqb_eq) | exists x; auto using Nat.eqb_refl].
Qed.

Lemma has_state test x : In x L.states -> L.has (L.states_where test) x = test x.
Proof. intros Hx%in_states%Nat.ltb_lt. now rewrite has_where, Hx. Qed.

Lemma set_operation_ok op h : (forall a b, is_true (op a b) = h (is_true a) (is_true b)) ->
  forall a A b B, set_ok a A -> set_ok b B -> set_ok (Build_symbolic_set
    (apply2 Second (domain a) (domain b))
    (tabulate_terms (fun x => op (membership a x) (membership b x)))) (L.set_operation h A B).
Proof.
  intros Hop a A b B Ha Hb. apply make_set_ok. intros [->%Ha ->%Hb]%simplify_has_value.
  unfold L.set_operation. cbn [L.lift2 L.bind]. f_equal. apply filter_ext_in. intros.
  now rewrite Hop, !has_state.
Qed.

Section TwoSets.
Context {a A b B} (Ha : set_ok a A) (Hb : set_ok b B).
Definition intersection_ok : set_ok _ (L.intersection A B) :=
  set_operation_ok conjunction andb ltac:(intros; now read_truth) _ _ _ _ Ha Hb.
Definition union_ok : set_ok _ (L.union A B) :=
  set_operation_ok (fun s => branch s Verum) orb ltac:(intros; now read_truth) _ _ _ _ Ha Hb.
Definition difference_ok : set_ok _ (L.difference A B) :=
  set_operation_ok (fun s t => conjunction s (negation t)) (fun s t => s && negb t)
    ltac:(intros; now read_truth) _ _ _ _ Ha Hb.

Lemma same_set_ok : formula_ok (apply2 Second (domain a) (apply2 Second (domain b) (conjoin (fun x
  =>
  branch (membership a x) (membership b x) (negation (membership b x))) L.states))) (L.same_set A
    B).
Proof.
  apply second_ok. intros ->%Ha. apply second_ok. intros ->%Hb _. unfold L.same_set.
  cbn [L.lift2 L.bind]. f_equal. generalize (incl_refl L.states). generalize L.states at 1 3 4.
  induction l as [|x l IH]; [symmetry; apply (is_true_literal true)|].
  intros [Hx Hl]%incl_cons_inv. cbn [forallb conjoin fold_right]. rewrite IH, !has_state by easy.
  unfold conjoin. read_truth. now destruct (is_true (membership a x)), (is_true (membership b x)).
Qed.
End TwoSets.

Lemma member_ok {s x a A} : state_ok s x -> set_ok a A -> formula_ok
  match s with
  | Some y => apply2 Second (domain a) (if (y <? n)%nat then membership a y else Falsum)
  | None => Undefined
  end (L.member x A).
Proof.
  destruct s as [y|]; [intros -> Ha | intros; apply undefined_ok]. apply second_ok. intros ->%Ha.
  unfold L.member. cbn [L.bind]. rewrite has_where. case Nat.ltb; [easy | apply (literal_ok false)].
Qed.

Definition such_that a h := let test := fun x => conjunction (membership a x) (h x) in
  Build_symbolic_set (apply2 Second (domain a) (require_all test Verum L.states))
    (tabulate_terms test).

Lemma such_that_ok {a A h f} : set_ok a A -> (forall x, formula_ok (h x) (f x)) ->
  set_ok (such_that a h) (L.such_that A f).
Proof.
  intros Ha Hf. apply make_set_ok. intros [->%Ha H]%simplify_has_value.
  unfold L.such_that, L.states_where. cbn [L.bind]. induction L.states as [|x l IH]; [easy|].
  apply simplify_has_value in H as [Hx%branch_has_value H]. cbn [filter].
  unfold conjunction at 1. rewrite is_true_branch, (is_true_literal false).
  destruct (is_true (membership a x)); [cbn [L.select]; now rewrite (Hf x Hx), IH | auto].
Qed.

Definition forall_in a h :=
  apply2 Second (domain a) (conjoin (fun x => branch (membership a x) (h x) Verum) L.states).

Lemma forall_in_ok {a A h f} : set_ok a A -> (forall x, formula_ok (h x) (f x)) ->
  formula_ok (forall_in a h) (L.forall_in A f).
Proof.
  intros Ha Hf. apply second_ok. intros ->%Ha.
  refine (eq_ind _ (formula_ok _) (conjoin_ok _ (fun x =>
    L.choose (Some (is_true (membership a x))) (f x) (Some true)) _
    (fun x => choose_ok (fun _ => eq_refl) (Hf x) (literal_ok true))) _ _).
  assert (Hsame : forall P Q : Prop, (P <-> Q) -> decide P = decide Q)
    by (intros P Q; do 2 case decide_spec; tauto).
  unfold L.forall_in, L.for_all, L.states_where, L.holds, L.fails. cbn [L.choose L.bind].
  apply (f_equal2 (fun b c : bool => if b then Some false else if c then Some true else None));
    apply Hsame; setoid_rewrite filter_In.
  - split; intros [x H]; exists x; destruct (is_true _); intuition discriminate.
  - split; intros H x; specialize (H x); destruct (is_true _); intuition discriminate.
Qed.

Definition exists_in_ok {a A h f} (Ha : set_ok a A) (Hf : forall x, formula_ok (h x) (f x)) :
  formula_ok _ (L.exists_in A f) := negation_ok (forall_in_ok Ha (fun x => negation_ok (Hf x))).

(** ** Functions *)

Definition tabulate is_normalized a := Build_symbolic_function is_normalized (tabulate_terms a).

Lemma table_ok flag a f : (forall x, (x < n)%nat -> number_ok (a x) (f x)) ->
  (flag = true -> forall x, (x < n)%nat -> has_value (a x) -> is_distribution f) ->
  function_ok (tabulate flag a) f.
Proof.
  intros Ha Hflag. split; cbn [entry tabulate is_normalized]; [|intros E]; intros x;
    destruct (tabulate_terms_cases a x) as [[? ->] | ->]; eauto; now intros [].
Qed.

Lemma tabulate_ok {a f} : (forall x, number_ok (a x) (f x)) -> function_ok (tabulate false a) f.
Proof. intros. now apply table_ok. Qed.

Lemma value_at_ok {a f s x} : function_ok a f -> state_ok s x ->
  number_ok match s with Some y => entry a y | None => Undefined end (L.value_at f x).
Proof. intros [Ha _]. destruct s; [intros ->; apply Ha | intros; apply undefined_ok]. Qed.

Definition entries l := Build_symbolic_function false (fun x => nth x l Undefined).

Lemma no_entries_ok : function_ok (entries nil) (L.entries nil).
Proof. split; [now intros [] [] | easy]. Qed.

Lemma entry_ok {a v l rest} : number_ok a v -> function_ok (entries l) (L.entries rest) ->
  function_ok (entries (a :: l)) (L.entries (v :: rest)).
Proof. intros Ha [Hl _]. split; [intros [|x]; [exact Ha | apply Hl] | easy]. Qed.

Definition constant_ok {a x} (Ha : number_ok a x) : function_ok _ (L.constant x) :=
  tabulate_ok (fun _ => Ha).
Definition choose_function_ok {c t a f b g} (Hc : formula_ok c t) (Ha : function_ok a f)
  (Hb : function_ok b g) : function_ok _ (L.choose_function t f g) :=
  tabulate_ok (fun x => choose_number_ok Hc (proj1 Ha x) (proj1 Hb x)).
Definition each_ok {op h} (Hop : unary_ok op h) {a f} (Ha : function_ok a f) :
  function_ok _ (L.each h f) := tabulate_ok (fun x => on1 Hop (proj1 Ha x)).
Definition each2_ok {op h} (Hop : binary_ok op h) {a f b g} (Ha : function_ok a f)
  (Hb : function_ok b g) : function_ok _ (L.each2 h f g) :=
  tabulate_ok (fun x => on2 Hop (proj1 Ha x) (proj1 Hb x)).

(** Two distributions that agree on the other states agree on the last. *)
Definition everywhere is_equality op a b :=
  let compare := conjoin (fun x => op (entry a x) (entry b x)) in
  if is_equality && is_normalized a && is_normalized b
  then apply2 Second (entry a 0) (apply2 Second (entry b 0) (compare (seq 0 (pred n))))
  else compare L.states.

Lemma everywhere_ok {is_equality op h} : relation_ok is_equality op h -> forall {a f b g},
  function_ok a f -> function_ok b g ->
  formula_ok (everywhere is_equality op a b) (L.everywhere h f g).
Proof.
  intros Hop a f b g [Ha Hf] [Hb Hg]. unfold everywhere.
  pose proof (fun l => conjoin_ok _ _ l (fun x => relate Hop (Ha x) (Hb x))) as Hall.
  destruct andb eqn:E; [|apply Hall].
  apply andb_true_iff in E as [[->%(proj1 Hop) Ea]%andb_true_iff Eb].
  apply second_ok. intros (Hp & _ & Sp)%(Hf Ea). apply second_ok. intros (Hq & _ & Sq)%(Hg Eb) H.
  generalize (Hall _ H). clear - Hp Hq Sp Sq. destruct is_nonnegative.
  - rewrite for_all_holds. intros H. apply forall_states.
    assert (E : forall x, (x < pred n)%nat -> values f x = values g x).
    { intros x Hx. specialize (H x ltac:(apply in_seq; lia)). rewrite Hp, Hq in H by lia.
      simpl in H. now destruct (decide_spec (values f x = values g x)). }
    intros x Hx. rewrite Hp, Hq by easy. simpl. rewrite decide_true; [easy|].
    destruct (Nat.eq_dec x (pred n)) as [->|]; [|apply E; lia]. apply sum_eq in E.
    clear - E Sp Sq. destruct n; simpl in *; lra.
  - unfold L.for_all at 1. case decide_spec; [|now case decide]. intros (x & Hx%in_seq & E) _.
    apply (for_all_fails _ _ x); [apply in_states; lia | exact E].
Qed.

Definition add_terms (a : nat -> real_term) := fold_right (fun x => apply2 Plus (a x)) (Integer 0).
Definition sum_over a s := apply2 Second (domain s)
  (add_terms (fun x => branch (membership s x) (entry a x) (Integer 0)) L.states).

Lemma sum_over_ok {a f s A} : function_ok a f -> set_ok s A ->
  number_ok (sum_over a s) (L.sum_over f A).
Proof.
  intros [Ha _] Hs. apply second_ok. intros ->%Hs. unfold L.sum_over, L.states_where. cbn [L.bind].
  induction L.states as [|x l IH]; [apply whole_ok|].
  refine (eq_ind _ (number_ok _)
    (on2 add_ok (choose_number_ok (fun _ => eq_refl) (Ha x) (whole_ok 0)) IH) _ _).
  cbn [filter]. destruct (is_true (membership s x)); [easy|]. simpl.
  destruct fold_right; simpl; [now rewrite Rplus_0_l | easy].
Qed.

(** The members of a set that does not depend on the coordinates. *)
Definition list_members s :=
  L.bind (decide_closed (domain s)) (fun _ =>
    L.select (fun x => decide_closed (membership s x)) L.states).

Lemma list_members_ok s A l : set_ok s A -> list_members s = Some l -> A = Some l.
Proof.
  intros Hs. unfold list_members. destruct decide_closed eqn:E; [|easy].
  apply decide_closed_ok in E as [->%Hs _]. unfold L.states_where. cbn [L.bind]. revert l.
  induction L.states as [|x rest IH]; [easy|]. intros l. cbn [L.select filter].
  destruct decide_closed as [yes|] eqn:E; [|easy]. destruct L.select; [|easy].
  injection (IH _ eq_refl) as ->. apply decide_closed_ok in E as [_ E]. intros <-.
  unfold is_nonnegative. destruct yes, Rle_dec; easy || lra.
Qed.

Lemma extreme_ok {op h} : binary_ok op h -> forall {a f s A}, function_ok a f -> set_ok s A ->
  number_ok match list_members s with
    | Some (y :: rest) => fold_right (fun x => op (entry a x)) (entry a y) rest
    | _ => Undefined
    end (L.extreme h f A).
Proof.
  intros Hop a f s A [Ha _] Hs. destruct list_members as [[|y l]|] eqn:E; try apply undefined_ok.
  rewrite (list_members_ok _ _ _ Hs E). clear E. induction l; [apply Ha | now apply Hop].
Qed.

Definition min_over_ok {a f s A} : function_ok a f -> set_ok s A -> number_ok _ (L.min_over f A) :=
  extreme_ok min_ok.
Definition max_over_ok {a f s A} : function_ok a f -> set_ok s A -> number_ok _ (L.max_over f A) :=
  extreme_ok max_ok.

Lemma defined_set_ok {a x s A} : number_ok a x -> set_ok s A ->
  set_ok (Build_symbolic_set (apply2 Second a (domain s)) (membership s))
    (L.provided (L.defined x) A).
Proof. intros Ha Hs. now intros [->%Ha ->%Hs]%simplify_has_value. Qed.

Definition argmax_ok {a f s A} (Ha : function_ok a f) (Hs : set_ok s A) :
  set_ok _ (L.argmax f A) :=
  defined_set_ok (max_over_ok Ha Hs) (such_that_ok Hs (fun x => forall_in_ok Hs (fun y =>
    disjunction_ok (same_state_ok (the_state_ok y) (the_state_ok x))
      (relate less_equal_ok (proj1 Ha y) (proj1 Ha x))))).
Definition support_ok {a f} (Ha : function_ok a f) : set_ok _ (L.support f) :=
  such_that_ok X_ok (fun x => relate less_ok (whole_ok 0) (proj1 Ha x)).
Definition indicator_ok {s A} (Hs : set_ok s A) : function_ok _ (L.indicator A) :=
  tabulate_ok (fun x =>
    choose_number_ok (member_ok (the_state_ok x) Hs) (whole_ok 1) (whole_ok 0)).
Definition is_state_ok {s x} (Hs : state_ok s x) : formula_ok _ (L.is_state x) := member_ok Hs X_ok.
Definition is_reward_ok {a f} (Ha : function_ok a f) : formula_ok _ (L.is_reward f) :=
  forall_in_ok X_ok (fun x => is_real_ok (proj1 Ha x)).
Definition given_ok {a f b g} (Ha : function_ok a f) (Hb : function_ok b g) :
  function_ok _ (L.given f g) := tabulate_ok (fun x => provided_ok (is_reward_ok Ha) (proj1 Hb x)).
End Functions.
