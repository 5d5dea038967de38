(** The checker of general proofs, as in certificates/rules/general/replay.cpp. *)
From Coq Require Import Reals QArith List Bool Lra Lia FMapPositive Uint63.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products Formulas Atoms.
From Trilemma Require Import Normal Clauses.
Import ListNotations.

(** ** The tables of a certificate. Machine integers are the numerals that Coq reads fastest. *)

Inductive indices := NoIndex | Index_and (i : int) (rest : indices).
Inductive factors := NoFactor | Factor_and (i : int) (rest : factors) | Power_and (i : int) (k :
  Z) (rest : factors).
Inductive summands := NoSummand | Plus_and (m : factors) (rest : summands) | Minus_and (m :
  factors) (rest : summands)
  | Multiple_and (c : Z) (d : positive) (m : factors) (rest : summands).

Inductive entry :=
  | Symbol (k : kind) (name : int)
  | Numbered (i : Z)
  | Polynomial (s : summands)
  | Abstraction (variable body : int)
  | Recurrence (start step : int)
  | Quantified (is_universal : bool) (predicate : int)
  | Unrolled (start step index : int)
  | Operation (f : form) (arguments : indices).

Inductive inference := Assume | Logic | Discharge | Generalize | Large | By (a : axiom).
Inductive node := Step (rule : inference) (conclusion : int) (arguments children : indices).

(** An index counts from 1. *)
Definition key (i : int) := Z.to_pos (to_Z_rec 20 i).

Fixpoint read_indices {A} (get : int -> A) l :=
  match l with NoIndex => [] | Index_and i rest => get i :: read_indices get rest end.

(** Terms are data of the proof: nothing depends on how they are read. *)
Section Reading.
Variables (normal : term -> term) (terms : PositiveMap.t term).

Definition term_at i := match PositiveMap.find (key i) terms with Some t => t | None => zero end.

Fixpoint abstract_at name depth t : bool * term :=
  match t with
  | Free k i => if (i =? name)%positive then (true, Bound k depth) else (false, t)
  | Node o a b => rebuild (Node o) (abstract_at name depth a) (abstract_at name depth b)
  | Bind o a b => rebuild (Bind o) (abstract_at name depth a) (abstract_at name (S depth) b)
  | _ => (false, t)
  end.

Fixpoint read_factors m :=
  match m with
  | NoFactor => one
  | Factor_and i rest => Node Multiply (Done (term_at i)) (read_factors rest)
  | Power_and i k rest => Node (Factor k) (Done (term_at i)) (read_factors rest)
  end.

Fixpoint read_summands s :=
  match s with
  | NoSummand => zero
  | Plus_and m rest => Node Add (read_factors m) (read_summands rest)
  | Minus_and m rest => Node (Summand (-1)) (read_factors m) (read_summands rest)
  | Multiple_and c d m rest => Node (Summand (Qmake c d)) (read_factors m) (read_summands rest)
  end.

Definition read_entry e :=
  match e with
  | Symbol k name => Free k (key name)
  | Numbered i => normal (Unary NthState (Whole i))
  | Polynomial s => normal (read_summands s)
  | Abstraction variable body =>
    match term_at variable with
    | Free k name =>
      (* The step of a recurrence becomes a sequence, which the normaliser leaves a binder. *)
      let inner := match sort_of k, term_at body with
                   | Reals, (Bind (All _) _ a) as t =>
                     if has_type NumberType a then Bind Sequence zero (Lambda (lift a)) else t
                   | _, t => t
                   end in
      let b := normal (mark (abstract_at name 0 inner)) in
      Bind match sort_of k, type_of b with
           | States, NumberType => Tabulate
           | States, FormulaType => Select
           | Integers, TableType => Sequence
           | _, _ => All k
           end zero b
    | _ => zero
    end
  | Recurrence start step => Bind Recur (term_at start) (lambda_body (term_at step))
  | Unrolled start step index => normal (Bind Unroll
      (Node Both (Done (term_at start)) (Done (term_at index))) (Done (lambda_body (term_at step))))
  | Quantified is_universal i =>
    let P := term_at i in
      quantify ((if is_universal then All else Any) (lambda_kind P)) zero (lambda_body P)
  | Operation f arguments =>
    normal match f, read_indices (fun i => Done (term_at i)) arguments with
           | And, l => fold_right (Node And) (literal true) l
           | Or, l => fold_right (Node Or) (literal false) l
           | _, [p; r; K; x] => Node Apply (Node f (Node Both p r) K) x
           | _, [a; b; c] => Node f (Node Both a b) c
           | _, l => Node f (nth 0 l zero) (nth 1 l zero)
           end
  end.
End Reading.

Definition read_terms normal (entries : list entry) :=
  fst (fold_left (fun state e =>
    (PositiveMap.add (snd state) (read_entry normal (fst state) e) (fst state),
      Pos.succ (snd state)))
    entries (PositiveMap.empty term, 1%positive)).

(** ** Unit propagation *)

Fixpoint is_refuted (falsehoods : list term) t :=
  if contains t falsehoods then true else
  match t with
  | Node And a b => if is_refuted falsehoods a then true else is_refuted falsehoods b
  | Node Or a b => if is_refuted falsehoods a then is_refuted falsehoods b else false
  | Node Bottom _ _ => true
  | _ => false
  end.

(** Formulas that are false, and lists of formulas of which one is true. None is a conflict. *)
Definition knowledge := option (list term * list (list term)).

Fixpoint add_fact t (known : knowledge) : knowledge :=
  match known with
  | None => None
  | Some (falsehoods, alternatives) =>
    if is_refuted falsehoods t then None else
    match t with
    | Node And a b => add_fact a (add_fact b (Some (negate t :: falsehoods, alternatives)))
    | Node Or _ _ => Some (negate t :: falsehoods, parts_of false t :: alternatives)
    | Node AboveZero a _ =>
      let weak := Unary AtLeastZero a in
      if contains weak falsehoods then None else Some (negate t :: negate weak :: falsehoods,
        alternatives)
    | _ => Some (negate t :: falsehoods, alternatives)
    end
  end.

Definition add_alternative (l : list term) (known : knowledge) : knowledge :=
  match known with
  | None => None
  | Some (falsehoods, alternatives) =>
    match filter (fun t => negb (is_refuted falsehoods t)) l with
    | [] => None
    | [t] => add_fact t known
    | open => Some (falsehoods, open :: alternatives)
    end
  end.

(** If propagation stops, one alternative is split into its cases, [splits] times at most. *)
Fixpoint find_conflict (fuel splits : nat) (known : knowledge) :=
  match known, fuel with
  | None, _ => true
  | _, O => false
  | Some (falsehoods, alternatives), S fuel =>
    match fold_right add_alternative (Some (falsehoods, [])) alternatives with
    | None => true
    | Some (more, open) as next =>
      if (length falsehoods <? length more)%nat then find_conflict fuel splits next else
      match splits with
      | O => false
      | S splits =>
        if find (forallb (fun t => find_conflict fuel splits (add_fact t next))) open then true else
          false
      end
    end
  end.

Definition follows facts goal :=
  if contains goal facts then true
  else find_conflict max_depth 1 (fold_right add_fact (Some ([], [])) (negate goal :: facts)).

(** ** Nodes *)

Record theorem := Theorem_of { assumptions : list term; conclusion : term }.

Section Nodes.
(** The free variables up to [constants] belong to the claim. [granted] lists the clauses of `large`
    for a number, which are true only from some pool sizes on. *)
Variables (normal : term -> term) (terms : PositiveMap.t term) (constants : positive).
Variable granted : term -> term.

Definition check_node (rule : inference) goal arguments (children : list theorem) :=
  let facts := map conclusion children in
  let assumed := fold_right (fun child => merge_terms (assumptions child)) [] children in
  let conclude assumed facts :=
    if follows facts goal then Some (Theorem_of assumed goal) else None in
  match rule with
  | Assume => Some (Theorem_of [goal] goal)
  | Logic => conclude assumed facts
  | Discharge =>
    let A := hd zero arguments in
    conclude (filter (fun t => negb (same_term A t)) assumed) (map (join false (negate A)) facts)
  | Generalize =>
    match arguments with
    | [P; Free k name] =>
      let body := lambda_body P in
      if (constants <? name)%positive && forallb (is_fresh name) (body :: assumed) &&
         follows facts (normal (substitute k (Free k name) body))
      then conclude assumed [quantify (All k) zero body] else None
    | _ => None
    end
  | Large => conclude assumed (normal (granted (hd zero arguments)) :: facts)
  | By a => conclude assumed (map normal (instantiate a normal arguments) ++ facts)
  end.

Definition theorem_at (theorems : PositiveMap.t theorem) i :=
  match PositiveMap.find (key i) theorems with Some t => t | None =>
    Theorem_of [] (literal true) end.

(** The theorems of all nodes, or the index of the first node that does not follow. *)
Fixpoint replay (nodes : list node) next theorems : PositiveMap.t theorem + positive :=
  match nodes with
  | [] => inl theorems
  | Step rule goal arguments children :: rest =>
    match check_node rule (term_at terms goal) (read_indices (term_at terms) arguments)
      (read_indices (theorem_at theorems) children) with
    | Some t => replay rest (Pos.succ next) (PositiveMap.add next t theorems)
    | None => inr next
    end
  end.

Definition large_arguments (nodes : list node) :=
  flat_map (fun s => match s with
    | Step Large _ arguments _ => [hd zero (read_indices (term_at terms) arguments)]
    | _ => []
    end) nodes.
End Nodes.

Section Soundness.
Context {n : space} {inhabited : inhabited_space}.

Definition is_true g t := truth (eval g t no_values) = true.

Section Propagation.
Variable g : positive -> value.
Notation T t := (truth (eval g t no_values)).

Definition consistent (known : knowledge) :=
  match known with
  | None => False
  | Some (falsehoods, alternatives) =>
    all_are g false falsehoods no_values /\ forall l, In l alternatives -> exists t, In t l /\
      T t = true
  end.

Lemma is_refuted_ok falsehoods t : all_are g false falsehoods no_values ->
  is_refuted falsehoods t = true -> T t = false.
Proof.
  intros H. induction t as [| | |o a Ha b Hb| | | |]; cbn [is_refuted];
    (destruct contains eqn:E; [intros _; now apply H, contains_in | try discriminate]).
  destruct o as [| | | |[]]; try discriminate; evaluate; [..| easy].
  - intros [->%Ha | ->%Hb]%orb_true_iff; auto using andb_false_r.
  - now intros [->%Ha ->%Hb]%andb_true_iff.
Qed.

Lemma add_fact_ok t : forall known, T t = true -> consistent known -> consistent (add_fact t known).
Proof.
  assert (Hadd : forall t falsehoods alternatives, T t = true ->
    consistent (Some (falsehoods, alternatives)) ->
    consistent (Some (negate t :: falsehoods, alternatives))).
  { intros s l l' Hs [? ?]. split; [|easy]. apply all_are_cons. now rewrite negate_ok, Hs. }
  induction t as [| | |o a Ha b Hb| | | |]; intros [[falsehoods alternatives]|] Ht H; try easy;
    cbn [add_fact];
    (destruct is_refuted eqn:E; [now rewrite (is_refuted_ok _ _ (proj1 H) E) in
      Ht | try now apply Hadd]).
  destruct o as [| | | |[]]; try now apply Hadd.
  - assert (Hweak : T (Unary AtLeastZero a) = true) by (evaluate; rewrite decide_iff in *; lra).
    destruct contains eqn:F; [apply contains_in, (proj1 H) in F; congruence | auto].
  - apply andb_true_iff in Ht as Hboth. destruct Hboth. auto.
  - destruct (Hadd _ _ _ Ht H) as [? Hrest]. split; [easy|]. intros l [<- | ?]; [|auto].
    apply Classical_Prop.NNPP. intros Hnone. apply not_false_iff_true in Ht. apply Ht, parts_ok.
    intros t Hin. apply not_true_iff_false. eauto.
Qed.

Lemma add_alternative_ok l known : (exists t, In t l /\ T t = true) -> consistent known ->
  consistent (add_alternative l known).
Proof.
  intros (t & Hin & Ht) H. destruct known as [[falsehoods alternatives]|]; [|easy].
  unfold add_alternative.
  assert (Hopen : In t (filter (fun t => negb (is_refuted falsehoods t)) l)).
  { apply filter_In. destruct is_refuted eqn:E; [now rewrite (is_refuted_ok _ _ (proj1 H) E) in
      Ht | easy]. }
  destruct filter as [|a []]; [easy | destruct Hopen as [-> | []]; now apply add_fact_ok |].
  destruct H. split; [easy|]. intros l' [<- | ?]; eauto.
Qed.

Lemma find_conflict_ok fuel : forall splits known, consistent known ->
  find_conflict fuel splits known = false.
Proof.
  induction fuel; intros splits [[falsehoods alternatives]|] H; try easy. cbn [find_conflict].
  assert (Hnext : consistent (fold_right add_alternative (Some (falsehoods, [])) alternatives)).
  { destruct H as [? H]. induction alternatives; [easy|]. simpl in H. apply add_alternative_ok;
      auto. }
  destruct fold_right as [[more open]|]; [|easy]. case Nat.ltb; [auto|]. destruct splits; [easy|].
  destruct find eqn:E; [|easy]. apply List.find_some in E as [(t & Hin & Ht)%(proj2 Hnext) E].
  rewrite forallb_forall in E. rewrite <- (E t Hin). now apply IHfuel, add_fact_ok.
Qed.

Lemma follows_ok facts goal : follows facts goal = true -> Forall (is_true g) facts ->
  is_true g goal.
Proof.
  unfold follows. intros H Hfacts. destruct contains eqn:E.
  { apply contains_in in E. revert E. now apply Forall_forall. }
  apply not_false_iff_true. intros Hgoal. rewrite find_conflict_ok in H; [easy|]. clear H E.
  apply add_fact_ok; [now rewrite negate_ok, Hgoal|].
  induction Hfacts; [easy | now apply add_fact_ok].
Qed.
End Propagation.

Variables (normal : term -> term) (terms : PositiveMap.t term) (constants : positive).
Variables (granted : term -> term) (given : positive -> value).
Hypothesis normal_ok : forall g t e, eval g (normal t) e = eval g t e.

Definition admissible (g : positive -> value) := forall i, (i <= constants)%positive ->
  g i = given i.
Definition is_theorem t :=
  forall g, admissible g -> (forall a, In a (assumptions t) -> is_true g a) ->
    is_true g (conclusion t).

Lemma children_ok children g : Forall is_theorem children -> admissible g ->
  (forall a, In a (fold_right (fun child => merge_terms (assumptions child)) [] children) ->
    is_true g a) ->
  Forall (is_true g) (map conclusion children).
Proof.
  induction 1 as [|child rest Hchild _ IH]; intros Hg H; constructor;
    [apply Hchild | apply IH]; auto; intros; apply H, in_merge_terms; auto.
Qed.

Lemma check_node_ok rule goal arguments children t : Forall is_theorem children ->
  (rule = Large -> forall g, admissible g -> is_true g (granted (hd zero arguments))) ->
  check_node normal constants granted rule goal arguments children = Some t -> is_theorem t.
Proof.
  intros Hchildren Hlarge. pose proof (fun g => children_ok children g Hchildren) as Hfacts.
  unfold check_node. cbv zeta. set (assumed := fold_right _ _ _) in *.
  set (facts := map _ children) in *.
  assert (Hconclude : forall l l', (forall g, admissible g -> (forall a, In a l -> is_true g a) ->
    Forall (is_true g) l') ->
    (if follows l' goal then Some (Theorem_of l goal) else None) = Some t -> is_theorem t).
  { intros l l' H. destruct follows eqn:E; [intros [= <-] g Hg Hl | easy].
    apply (follows_ok g _ _ E). auto. }
  destruct rule.
  - intros [= <-] g _ H. apply H. now left.
  - now apply Hconclude.
  - apply Hconclude. intros g Hg H. apply Forall_map. set (A := hd zero arguments) in *.
    assert (Hjoin : forall f, (is_true g A -> is_true g f) -> is_true g (join false (negate A) f)).
    { unfold is_true. intros f. rewrite join_ok. cbn [connective]. evaluate. rewrite negate_ok.
      destruct (truth (eval g A no_values)); auto. }
    apply Forall_forall. intros f Hf. apply Hjoin. intros HA. revert f Hf.
    apply Forall_forall, Hfacts; [easy|].
    intros a Ha. destruct (same_term A a) eqn:E; [now apply same_term_eq in E as <-|].
    apply H, filter_In. now rewrite E.
  - destruct arguments as [|P [|[|k name| | | | | |] []]]; try easy. destruct andb eqn:E; [|easy].
    apply andb_true_iff in E as [[Hname%Pos.ltb_lt Hfresh]%andb_true_iff E].
    rewrite forallb_forall in Hfresh.
    apply Hconclude. intros g Hg H. repeat constructor. unfold is_true. rewrite quantify_ok.
    apply decide_iff. intros v Hv. set (g' i := if (name =? i)%positive then v else g i).
    assert (Hsame : forall a e, In a (lambda_body P :: assumed) -> eval g a e = eval g' a e).
    { intros a e Ha%Hfresh. refine (eval_free _ g g' a _ Ha e). unfold g'.
      now intros j i ->%negb_true_iff. }
    rewrite Hsame by now left. rewrite <- (follows_ok g' _ _ E).
    + rewrite normal_ok, eval_substitute by apply clamp_in_range. cbn [eval]. unfold g' at 3.
      now rewrite Pos.eqb_refl, clamp_id.
    + apply Hfacts; [intros i Hi; unfold g'; destruct (Pos.eqb_spec name i); [lia | auto]|].
      intros a Ha. unfold is_true. rewrite <- Hsame by now right. now apply H.
  - apply Hconclude. intros g Hg H. constructor; [|auto]. unfold is_true. rewrite normal_ok.
    now apply Hlarge.
  - apply Hconclude. intros g Hg H. apply Forall_app. split; [|auto].
    apply Forall_map, Forall_forall.
    intros c Hc. unfold is_true. rewrite normal_ok. revert Hc.
    now apply all_valid_in, instances_valid.
Qed.

Theorem replay_ok nodes : forall next theorems result,
  (forall G g, In G (large_arguments terms nodes) -> admissible g -> is_true g (granted G)) ->
  (forall i, is_theorem (theorem_at theorems i)) ->
  replay normal terms constants granted nodes next theorems = inl result -> forall i,
    is_theorem (theorem_at result i).
Proof.
  induction nodes as [|[rule goal arguments children] nodes IH];
    intros next theorems result Hlarge H;
    cbn [replay]; [now intros [= <-]|]. destruct check_node as [t|] eqn:E; [|easy].
  apply IH; [intros; apply Hlarge; [apply in_or_app|]; auto|].
  intros i. unfold theorem_at. rewrite PositiveMapAdditionalFacts.gsspec.
  destruct PositiveMap.E.eq_dec; [|apply H]. revert E. apply check_node_ok.
  - clear Hlarge. induction children; constructor; auto.
  - intros -> g. apply Hlarge. now left.
Qed.

Lemma no_theorems_ok i : is_theorem (theorem_at (PositiveMap.empty theorem) i).
Proof. unfold theorem_at. now rewrite PositiveMap.gempty. Qed.

End Soundness.
