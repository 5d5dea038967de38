(** From the nodes of a general proof to the statement of its claim. *)
From Coq Require Import Reals List Bool Lra Lia FMapPositive Uint63.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
From Trilemma Require Import Spaces Terms Signs Products Formulas Normal Clauses Replay Large.
From Trilemma Require Import Tracking ScalarForms SetForms CurationForms Elaboration.
Import ListNotations.

(** The hypothesis that gives a variable its sign: full support, or a bound from below. *)
Inductive evidence := No_evidence | Full_support | Above (is_strict : bool) (bound :
  expression A_number).

(** An `exists` variable has the value of a term of the proof. *)
Inductive declaration := Universal (k : kind) (why : evidence) | Chosen (s : sort) (term_index :
  positive).

(** A goal of a claim, with the variables and the hypotheses before it, and the node that proves it.
    *)
Record sequent := Sequent {
  declarations : list declaration; hypotheses : list (expression A_formula); goal :
    expression A_formula; root : int }.

Record general_proof := Proof_of {
  least_states : nat; has_fixed_size : bool; is_large : list bool;
  entries : list entry; steps : list node; sequents : list sequent }.

Inductive outcome := Accepted | Invalid_node (index : positive) | Invalid_goal (index : nat).

Definition is_pool_expression K :=
  Op2 conjunction_form (Op1 is_integer_form K) (Op2 (relation less_equal_form) (Literal 2) K).
Definition is_dist_expression p := Op2 conjunction_form
  (Op2 (comparison less_equal_form) (Op1 constant_form (Literal 0)) p)
  (Op2 (relation equal_form) (Op2 sum_over_form p (Op0 X_form)) (Literal 1)).
Definition is_state_expression x := Op2 member_form x (Op0 X_form).

Definition name_at (position : nat) := Pos.of_succ_nat position.

Fixpoint large_names (flags : list bool) position :=
  match flags with [] => [] | flag :: rest => (if flag then [name_at position] else []) ++
    large_names rest (S position) end.

Definition sequent_at c i :=
  nth i (sequents c) (Sequent [] [] (Op1 is_real_form (Literal 0)) 0%uint63).

Section Check.
Variable c : general_proof.

Definition normal := normalise (least_states c).
Definition term_table (_ : unit) := read_terms normal (entries c).
Definition constants := Pos.of_nat (list_max (map (fun s => length (declarations s)) (sequents c))).
Definition granted_clause := large_clause constants (large_names (is_large c) 0).
Definition translation_of is_goal {a} (x : expression a) :=
  translate (Setting normal is_goal) (least_states c) (has_fixed_size c) x.

Definition evidence_sign k why :=
  match why with
  | No_evidence => match sort_of k with Pools => Positive | Distributions | Kernels => Nonnegative
    | _ => Unsigned end
  | Full_support => match sort_of k with Functions | Distributions => Positive | _ => Unsigned end
  | Above is_strict bound =>
    match translation_of false bound [] with
    | Some X => if is_strict && is_signed (term_of X) then Positive else term_sign (term_of X)
    | None => Unsigned
    end
  end.

Definition chosen_term terms i := match PositiveMap.find i terms with Some t => t | None =>
  zero end.

Definition is_declared terms position d :=
  match d with
  | Universal k why =>
    match sort_of k with Pools | States | Subsets => true | _ =>
      at_least (sign_of k) (stronger (evidence_sign k why) (evidence_sign k No_evidence)) end
  | Chosen s i =>
    let t := chosen_term terms i in
    all_free (fun _ name => name <? name_at position)%positive t &&
    match s with Integers | Pools => is_integral t | Families | Kernels => false | _ => true end
  end.

Definition variable_of terms position d :=
  match d with
  | Universal k _ => (sort_type (sort_of k), Free k (name_at position))
  | Chosen s i => (sort_type s, chosen_term terms i)
  end.

Fixpoint scope_of terms position ds : option scope :=
  match ds with
  | [] => Some []
  | d :: rest => if is_declared terms position d
    then option_map (cons (variable_of terms position d)) (scope_of terms (S position) rest) else
      None
  end.

Definition formula_of X := join true (condition X) (term_of X).

Definition state_cases :=
  if has_fixed_size c && (least_states c <=? 8)%nat then
    [normal (Bind (All states) zero
      (fold_right (fun i => Node Or (Node Same (State 0) (numbered_state i))) (literal false)
        (seq 0 (least_states c))))]
  else [].

Definition check_sequent terms theorems s :=
  match scope_of terms 0 (declarations s) with
  | None => false
  | Some variables =>
    let facts := state_cases ++ flat_map (fun h =>
      match translation_of false h variables with Some X => [formula_of X] | None =>
        [] end) (hypotheses s) in
    let proved := theorem_at theorems (root s) in
    match translation_of true (goal s) variables with
    | Some X => forallb (follows facts) (assumptions proved) &&
      follows (conclusion proved :: facts) (formula_of X)
    | None => false
    end
  end.

Definition check :=
  let terms := term_table tt in
  match replay normal terms constants granted_clause (steps c) 1 (PositiveMap.empty theorem) with
  | inr i => Invalid_node i
  | inl theorems =>
    match find (fun i =>
      negb (check_sequent terms theorems (sequent_at c i))) (seq 0 (length (sequents c))) with
    | Some i => Invalid_goal i
    | None => Accepted
    end
  end.
End Check.

Local Open Scope R_scope.

Section Soundness.
Context {n : space}.

Definition item_value x :=
  match x with
  | Number_item a => Number (L.value a)
  | State_item i => Point (point_at i)
  | Set_item A => Members (fun z => match A with Some l => L.has l (index z) | None => false end)
  | Function_item f => Table (fun z => L.value (f (index z)))
  | Family_item u => Rounds (fun i z => L.value (u (index (point_at i)) (index z)))
  end.
Definition valuation (l : items) name := item_value (item_at l (Nat.pred (Pos.to_nat name))).

Definition chosen_value c i l := eval (valuation l) (chosen_term (term_table c tt) i) no_values.
Definition real_witness v : L.number := Some (number v).
Definition integer_witness v := Raux.Zfloor (number v).
Definition state_witness v := index (state v).
Definition set_witness v : L.set := Some (listed (members v)).
Definition function_witness v : L.function := fun i => Some (table v (point_at i)).

Definition chosen_item s v :=
  match s with
  | Reals => Number_item (real_witness v)
  | Integers | Pools => Number_item (L.whole (integer_witness v))
  | States => State_item (state_witness v)
  | Subsets => Set_item (set_witness v)
  | Functions | Distributions => Function_item (function_witness v)
  | Families | Kernels => Number_item None
  end.

Definition has_sort s x :=
  match s, x with
  | Reals, Number_item a => L.holds (L.is_real a)
  | Integers, Number_item a => L.holds (L.is_integer a)
  | Pools, Number_item a => L.holds (L.is_pool a)
  | States, State_item i => L.holds (L.is_state (L.the_state i))
  | Subsets, Set_item A => L.holds (L.is_subset A)
  | Functions, Function_item f => L.holds (L.is_reward f)
  | Distributions, Function_item f => L.holds (L.is_dist f)
  | Families, Family_item u => L.holds (L.forall_in L.X (fun i => L.is_reward (u i)))
  | Kernels, Family_item u => L.holds (L.forall_in L.X (fun i => L.is_dist (u i)))
  | _, _ => False
  end.

Definition is_evident why x :=
  let relation (is_strict : bool) := if is_strict then L.less else L.less_equal in
  match why, x with
  | No_evidence, _ => True
  | Full_support, Function_item f => L.holds (L.same_set (L.support f) L.X)
  | Above is_strict bound, Number_item a => L.holds (relation is_strict (denote n bound []) a)
  | Above is_strict bound, Function_item f =>
    L.holds (L.everywhere (relation is_strict) (L.constant (denote n bound [])) f)
  | _, _ => False
  end.

(** [before] are the items of the earlier declarations. *)
Fixpoint declared c (before : items) ds (l : items) :=
  match ds, l with
  | [], [] => True
  | Universal k why :: ds, x :: l => (has_sort (sort_of k) x /\ is_evident why x) /\
    declared c (before ++ [x]) ds l
  | Chosen s i :: ds, x :: l => x = chosen_item s (chosen_value c i before) /\
    declared c (before ++ [x]) ds l
  | _, _ => False
  end.

Fixpoint all_hold hs l := match hs with [] => True | h :: rest =>
  L.holds (denote n (c := A_formula) h l) /\ all_hold rest l end.

Definition fits c :=
  if has_fixed_size c then (least_states c <= n <= least_states c)%nat else (least_states c <=
  n)%nat.

(** The clauses of `large` are true at the values l. *)
Definition grants c l := forall G g, In G (large_arguments (term_table c tt) (steps c)) ->
  admissible (constants c) (valuation l) g -> is_true g (granted_clause c G).

(** l differs from [given] only in its large pools, which are at least [least]. *)
Fixpoint is_enlarged least (flags : list bool) (given l : items) :=
  match flags, given, l with
  | [], _, _ => given = l
  | true :: flags, _ :: given, x :: l =>
    (exists K, x = Number_item (L.whole K) /\ (least <= K)%Z) /\ is_enlarged least flags given l
  | false :: flags, y :: given, x :: l => y = x /\ is_enlarged least flags given l
  | _, _, _ => False
  end.

Context {inhabited : inhabited_space} (c : general_proof).
Hypothesis Hsize : fits c.

Lemma size_ok : (least_states c <= n)%nat /\ (has_fixed_size c = true -> least_states c = n).
Proof. unfold fits in Hsize. destruct has_fixed_size; lia. Qed.

Lemma normal_ok g t e : eval g (normal c t) e = eval g t e.
Proof. apply normalise_ok, size_ok. Qed.

Lemma translation_ok g is_goal a (x : expression a) variables l X :
  describes g variables l no_values ->
  translation_of c is_goal x variables = Some X ->
    related g (Setting (normal c) is_goal) a (denote n x l) (wrapped X) no_values.
Proof. apply translate_ok; [easy | exact (normal_ok g) | apply size_ok ..]. Qed.

Lemma above_sign (g : positive -> value) k (is_strict : bool) bound u :
  (if is_strict then L.less else L.less_equal) (denote n (c := A_number) bound []) (Some u) =
    Some true ->
  has_sign (evidence_sign c k (Above is_strict bound)) u.
Proof.
  cbn [evidence_sign]. destruct translation_of as [X|] eqn:E; [intros H | easy].
  destruct (translation_ok g false _ _ _ [] _ (Forall2_nil _) E) as [F _]; [now destruct is_strict,
    (denote n bound [])|].
  rewrite F in H. cbn [wrapped term_of eval] in H.
  pose proof (proj1 (term_sign_ok g (term_of X) no_values)) as Hsign.
  destruct is_strict; injection H as H%decided; [|now apply (sign_monotone _ _ _ Hsign)].
  destruct is_signed eqn:G; [apply (is_signed_ok g _ no_values) in G; simpl; lra |
    apply (sign_monotone _ _ _ Hsign); lra].
Qed.

Lemma evident_number k why u : sort_type (sort_of k) = NumberType -> sort_of k <> Pools ->
  is_evident why (Number_item (Some u)) ->
  has_sign (stronger (evidence_sign c k why) (evidence_sign c k No_evidence)) u.
Proof.
  intros Hk Hpool H. assert (has_sign (evidence_sign c k No_evidence) u) by (simpl;
    now destruct (sort_of k)).
  apply stronger_sign; [|easy]. destruct why; try easy. now apply (above_sign (fun _ => Number 0)).
Qed.

Lemma evident_function k why f p z : denotes f p -> is_evident why (Function_item f) ->
  has_sign (evidence_sign c k No_evidence) (p z) ->
    has_sign (stronger (evidence_sign c k why) (evidence_sign c k No_evidence)) (p z).
Proof.
  intros Hf H Hbase. apply stronger_sign; [|easy]. destruct why; [easy | |]; cbn [is_evident] in H.
  - apply positive_has_sign. rewrite (support_where _ _ (denotes_represents _ _ Hf)), X_listed in H.
    injection H as H.
    apply decided, (proj1 (same_listed (fun z => decide (0 < p z)) _) H z).
  - apply (above_sign (fun _ => Number 0)). rewrite <- Hf. apply (proj1 (forall_X_holds _) H z).
Qed.

Lemma dist_denotes f : L.is_dist f = Some true ->
  denotes f (fun z => L.value (f (index z))) /\ is_distribution (fun z => L.value (f (index z))).
Proof.
  intros Hx. unfold L.is_dist in Hx. destruct L.everywhere as [[]|] eqn:F; try easy.
  apply nonnegative_everywhere in F as [H%represents_denotes Hpos].
  rewrite (sum_over_denotes _ _ H) in Hx. injection Hx as Hx%decided. repeat split; try easy.
  intros. apply Hpos, index_bound.
Qed.

Lemma universal_stands k why x position terms : is_declared c terms position (Universal k why) =
  true ->
  has_sort (sort_of k) x -> is_evident why x -> in_range k (item_value x) /\
    stands (sort_type (sort_of k)) x (item_value x).
Proof.
  cbn [is_declared]. intros Hk Hx Hwhy. pose proof (evident_number k why) as Hnumber.
  pose proof (evident_function k why) as Hfunction.
  assert (Hf : forall f : L.function, (forall z, f (index z) <> None) -> denotes f (fun z =>
    L.value (f (index z)))).
  { intros f H z. specialize (H z). now destruct (f (index z)). }
  unfold in_range, constraint. cbn [evidence_sign] in Hfunction.
  destruct (sort_of k) eqn:E, x as [[u|]|i|[A|]|f|rows]; try easy;
    cbn [has_sort sort_type item_value stands number table members state L.value] in *;
    unfold L.holds in Hx.
  - repeat split. now apply (at_least_sign _ _ _ Hk), Hnumber.
  - repeat split; [now apply (at_least_sign _ _ _ Hk), Hnumber|]. apply integer_of_defined.
    unfold L.is_integer in Hx. now destruct L.integer_of.
  - destruct (pool_from 2 (Some u)) as (m & [= ->] & Hm%le_INR); [easy | exact Hx |].
    repeat split; [exact Hm | apply natural_iff, natural_INR].
  - injection Hx as Hx%has_in%in_states. now rewrite index_at.
  - pose proof (Hf f (proj1 (is_reward_holds f) Hx)) as H. repeat split; [|easy]. intros z.
    apply (at_least_sign _ _ _ Hk). cbn [evidence_sign]. rewrite E. now apply (Hfunction f _ z H).
  - destruct (dist_denotes _ Hx) as (H & Hp & ?).
    repeat split; try easy. intros z.
    apply (at_least_sign _ _ _ Hk). cbn [evidence_sign]. rewrite E. apply (Hfunction f _ z H);
      [easy | apply Hp].
  - repeat split. cbn [L.is_subset L.bind] in Hx. destruct list_eq_dec as [F|]; [|easy]. f_equal.
    rewrite F at 1. now apply where_listed.
  - rewrite forall_X_holds in Hx. cbn [rounds]. repeat split.
    + intros i z. apply (at_least_sign _ _ _ Hk). destruct why; try easy. cbn [evidence_sign].
      now rewrite E.
    + intros y. rewrite at_index. apply Hf, is_reward_holds, Hx.
  - rewrite forall_X_holds in Hx. cbn [rounds]. split; [split; [easy | intros i] | intros y].
    2: rewrite at_index; now apply dist_denotes.
    destruct (dist_denotes _ (Hx (point_at i))) as [_ H]. split; [intros z | easy].
    apply (at_least_sign _ _ _ Hk). destruct why; try easy. cbn [evidence_sign]. rewrite E. apply H.
Qed.

Lemma item_at_app before l i :
  item_at (before ++ l) i = if (i <? length before)%nat then item_at before i else item_at l
  (i - length before).
Proof. revert i. induction before; intros [|i]; try easy. apply IHbefore. Qed.

Lemma scope_ok ds : forall before l variables, declared c before ds l ->
  scope_of c (term_table c tt) (length before) ds = Some variables ->
    describes (valuation (before ++ l)) variables l no_values.
Proof.
  induction ds as [|d ds IH]; intros before l variables H; cbn [scope_of];
    [destruct l; [intros [= <-]; constructor | easy]|].
  destruct is_declared eqn:Hd; [|easy]. destruct scope_of as [later|] eqn:E; [intros [= <-] | easy].
  destruct l as [|x l]; [now destruct d|]. constructor.
  2: { change (x :: l) with ([x] ++ l). rewrite app_assoc. apply IH; [destruct d; apply H|].
  now rewrite app_length, Nat.add_comm. }
  destruct d as [k why|s i]; destruct H as [H _]; cbn [variable_of fst snd].
  - destruct (universal_stands k why x _ _ Hd (proj1 H) (proj2 H)) as [Hrange ?]. cbn [eval].
    unfold valuation, name_at.
    rewrite SuccNat2Pos.pred_id, item_at_app, Nat.ltb_irrefl, Nat.sub_diag. cbn [item_at].
    now rewrite clamp_id.
  - apply andb_true_iff in Hd as [Hfree Hintegral].
    rewrite (eval_free _ _ (valuation before) _) with (2 := Hfree).
    2: { intros k name Hname%Pos.ltb_lt. unfold valuation, name_at in *. rewrite item_at_app.
    case Nat.ltb_spec; [easy | lia]. }
    subst x. unfold chosen_value. destruct s; cbn [chosen_item sort_type stands]; try reflexivity;
      try discriminate Hintegral.
    1, 2: unfold integer_witness;
      destruct (is_integral_ok (valuation before) _ no_values Hintegral) as [z ->];
      now rewrite Raux.Zfloor_IZR.
    all: intros z; unfold function_witness; now rewrite at_index.
Qed.

Lemma state_cases_ok g : Forall (is_true g) (state_cases c).
Proof.
  unfold state_cases. destruct has_fixed_size eqn:E; [case Nat.leb|]; repeat constructor.
  unfold is_true.
  rewrite normal_ok, (proj2 size_ok E). apply valid_iff. intros z. apply valid_iff.
  assert (H : In (index z) (seq 0 n)) by apply in_states, index_bound.
  induction (seq 0 n) as [|i l IH]; [easy|]. cbn [fold_right]. evaluate. rewrite numbered_state_ok.
  destruct H as [-> | H]; [now rewrite at_index, decide_true | now rewrite IH, orb_true_r].
Qed.

Lemma formula_of_ok g X : is_true g (formula_of X) <-> is_true g (condition X) /\
  is_true g (term_of X).
Proof. unfold is_true, formula_of. rewrite join_ok. apply andb_true_iff. Qed.

Lemma accepted_holds i l : check c = Accepted -> grants c l ->
  declared c [] (declarations (sequent_at c i)) l ->
  all_hold (hypotheses (sequent_at c i)) l -> L.holds (denote n (goal (sequent_at c i)) l).
Proof.
  destruct (le_lt_dec (length (sequents c)) i) as [Hi | Hi]; [unfold sequent_at;
    now rewrite nth_overflow|].
  unfold check. cbv zeta. destruct replay as [theorems|] eqn:Hreplay; [|easy].
  destruct find eqn:E; [easy|].
  assert (Hs := find_none _ _ E i ltac:(apply in_seq; lia)). apply negb_false_iff in Hs. clear E Hi.
  set (s := sequent_at c i) in *. clearbody s. intros _ Hgrants Hdeclared Hhypotheses.
  unfold check_sequent in Hs.
  destruct scope_of as [variables|] eqn:E; [|easy]. apply (scope_ok _ [] _ _ Hdeclared) in E.
  cbn [app] in E. cbv zeta in Hs.
  set (g := valuation l) in *. set (facts := _ ++ _) in Hs.
  assert (Hfacts : Forall (is_true g) facts).
  { apply Forall_app. split; [apply state_cases_ok|]. clear Hs facts.
    induction (hypotheses s) as [|h hs IH]; [constructor|].
    destruct Hhypotheses as [Hh ?]. apply Forall_app. split; [|auto].
    destruct (translation_of c false h) as [X|] eqn:F; repeat constructor.
    unfold L.holds in Hh. destruct (translation_ok g _ _ _ _ _ _ E F) as [G ?]; [now rewrite Hh|].
    apply formula_of_ok. split; [easy|]. rewrite Hh in G. now injection G. }
  destruct (translation_of c true) as [X|] eqn:F; [|easy]. apply andb_true_iff in
    Hs as [Hassumed Hgoal]. rewrite forallb_forall in Hassumed.
  assert (Hroot := replay_ok _ _ _ _ g normal_ok _ _ _ _ Hgrants (no_theorems_ok _ _) Hreplay
    (root s) g (fun _ _ => eq_refl)).
  assert (H : is_true g (formula_of X)).
  { apply (follows_ok g _ _ Hgoal). constructor; [|easy]. apply Hroot. intros a Ha%Hassumed.
    now apply (follows_ok g _ _ Ha). }
  apply formula_of_ok in H as [Hdefined Htrue]. unfold L.holds.
  rewrite (translation_ok g _ _ _ _ _ _ E F Hdefined). now f_equal.
Qed.

Lemma is_enlarged_ok least flags : forall position given l j, is_enlarged least flags given l ->
  if is_listed (large_names flags position) (name_at (position + j))
  then exists K, item_at l j = Number_item (L.whole K) /\ (least <= K)%Z else item_at l j =
    item_at given j.
Proof.
  assert (Hlater : forall flags position j, (j < position)%nat ->
    is_listed (large_names flags position) (name_at j) = false).
  { clear. induction flags as [|[] flags IH]; intros; cbn [large_names app is_listed existsb];
      [easy | apply orb_false_intro |];
      try (apply IH; lia). apply Pos.eqb_neq. unfold name_at. lia. }
  induction flags as [|flag flags IH]; intros position given l j H; [simpl in *; now subst|].
  destruct flag, given as [|y given], l as [|x l]; try easy; destruct H as [Hx H];
    cbn [large_names app];
    destruct j; rewrite ?Nat.add_0_r, ?Nat.add_succ_r; cbn [item_at].
  - unfold is_listed. cbn [existsb]. now rewrite Pos.eqb_refl.
  - unfold is_listed. cbn [existsb]. replace (_ =? _)%positive with false by (symmetry;
      apply Pos.eqb_neq; unfold name_at; lia). exact (IH (S position) _ _ j H).
  - now rewrite Hlater by lia.
  - exact (IH (S position) _ _ j H).
Qed.

Lemma enlarged_grants given :
  forallb (fun i => i <=? constants c)%positive (large_names (is_large c) 0) = true ->
  exists least, forall l, is_enlarged least (is_large c) given l -> grants c l.
Proof.
  rewrite forallb_forall. intros Hpools.
  destruct (for_large_all (constants c) (large_names (is_large c) 0) (valuation given) _
    (large_arguments (term_table c tt) (steps c))
    (large_clause_ok _ _ _)) as [least H].
  exists (Z.max 2 least). intros l Hl G g HG Hg. apply H; [|easy].
  pose proof (fun i => is_enlarged_ok _ _ 0 _ _ (Nat.pred (Pos.to_nat i)) Hl) as Hitems.
  assert (Hname : forall i, name_at (0 + Nat.pred (Pos.to_nat i)) = i) by (intros; unfold name_at;
    lia).
  split; intros i; specialize (Hitems i); rewrite Hname in Hitems.
  - intros Hi E. rewrite E in Hitems. rewrite Hg by easy. unfold valuation. now rewrite Hitems.
  - intros Hi. rewrite (proj2 (is_listed_in _ _) Hi) in Hitems. destruct Hitems as (K & E & HK).
    cbn [pool_variable eval].
    rewrite Hg by now apply Pos.leb_le, Hpools. unfold valuation.
    rewrite E, clamp_id; [apply IZR_le; lia|].
    repeat split; [apply IZR_le; lia | now exists K].
Qed.
End Soundness.

(** What the claim's own data must meet: a space is not empty, and a large pool is a constant. *)
Definition is_well_formed c :=
  (1 <=? least_states c)%nat && forallb (fun i =>
    i <=? constants c)%positive (large_names (is_large c) 0).
Definition is_accepted c := if is_well_formed c then check c else Invalid_goal 0.

Section Theorems.
Context {c : general_proof} (Haccepted : is_accepted c = Accepted) (n : space) (Hsize : fits c).

Lemma accepted_parts : inhabited_space /\ check c = Accepted /\
  forallb (fun i => i <=? constants c)%positive (large_names (is_large c) 0) = true.
Proof.
  unfold is_accepted in Haccepted. destruct is_well_formed eqn:E; [|easy]. apply andb_true_iff in
    E as [?%Nat.leb_le ?].
  repeat split; try easy. unfold inhabited_space, fits in *. destruct has_fixed_size; lia.
Qed.

Theorem large_threshold given : exists least, forall l, is_enlarged least (is_large c) given l ->
  grants c l.
Proof. destruct accepted_parts as (inhabited & _ & H). now apply enlarged_grants. Qed.

Theorem no_large_pool : is_large c = [] -> forall l, grants c l.
Proof. intros E l. destruct (large_threshold l) as [least H]. apply H. now rewrite E. Qed.

Theorem sequent_holds i l : grants c l -> declared c [] (declarations (sequent_at c i)) l ->
  all_hold (hypotheses (sequent_at c i)) l -> L.holds (denote n (goal (sequent_at c i)) l).
Proof. destruct accepted_parts as (inhabited & H & _). now apply accepted_holds. Qed.
End Theorems.

(** Proves [is_enlarged] from the bounds on the pools in the context. *)
Ltac compare_pools :=
  hnf; repeat (split; [first [reflexivity | eexists; split; [reflexivity | eassumption]] | hnf]);
  reflexivity.

#[global] Strategy expand [declared has_sort is_evident all_hold sequent_at chosen_item].
