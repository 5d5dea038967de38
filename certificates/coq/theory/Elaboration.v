(** The nodes of a claim as data, with their meaning in the language and their translation to terms.
    *)
From Coq Require Import Reals List Bool Lra Lia Classical FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
From Trilemma Require Import Spaces Terms Signs Products Formulas Clauses Tracking ScalarForms.
From Trilemma Require Import SetForms CurationForms.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

Inductive item := Number_item (x : L.number) | State_item (i : nat) | Set_item (A : L.set) |
  Function_item (f : L.function) | Family_item (u : nat -> L.function).
Definition items := list item.

(** The type and the term of each variable. *)
Definition scope := list (type * term).

Definition stands {n : space} ty x v :=
  match ty, x with
  | NumberType, Number_item x => x = Some (number v)
  | StateType, State_item i => i = index (state v)
  | SetType, Set_item A => A = Some (listed (members v))
  | TableType, Function_item f => denotes f (table v)
  | FamilyType, Family_item u => forall z, denotes (u (index z)) (rounds v (index z))
  | _, _ => False
  end.

Definition describes {n : space} g (variables : scope) (l : items) e :=
  Forall2 (fun v x => stands (fst v) x (eval g (snd v) e)) variables l.

(** The guarantee of [translate], for a form whose meaning m and translation t another file defines.
    The space has at least [least] states, and exactly that many if [is_exact]. *)
Definition elaborates c (m : space -> items -> meaning c)
    (t : setting -> nat -> bool -> scope -> option translation) :=
  forall s least is_exact (n : space) (inhabited : inhabited_space) g, preserves_values g s ->
    (least <= n)%nat -> (is_exact = true -> least = n) -> forall variables l e X,
    describes g variables l e -> t s least is_exact variables = Some X ->
    related g s c (m n l) (wrapped X) e.

(** A variable is a position in a list of items, of which the innermost bound one is the first. *)
Inductive expression : category -> Type :=
  | Literal (z : Z) : expression A_number
  | Number_variable (i : nat) : expression A_number
  | State_variable (i : nat) : expression A_state
  | Set_variable (i : nat) : expression A_set
  | Function_variable (i : nat) : expression A_function
  | State_number (z : Z) : expression A_state
  | Op0 {c m t} : translates0 c m t -> expression c
  | Op1 {a c m t} : translates1 a c m t -> expression a -> expression c
  | Op2 {a b c m t} : translates2 a b c m t -> expression a -> expression b -> expression c
  | Op3 {a b d c m t} : translates3 a b d c m t -> expression a -> expression b -> expression d ->
    expression c
  | Entry_at (f : expression A_function) (i : nat) : expression A_number
  | List_of (length : nat) (l : expression (Entries 0 length)) : expression A_function
  | Function_of (body : expression A_number) : expression A_function
  | Predicate_of (body : expression A_formula) : expression A_predicate
  | Between (first last : expression A_number) (body : expression A_formula) : expression A_formula
  | All_rounds (body : expression A_formula) : expression A_formula
  | Loop_of (start step : expression A_function) : expression A_process
  | Derived {c m t} (guarantee : elaborates c m t) : expression c.

Fixpoint item_at (l : items) i {struct l} :=
  match l, i with [], _ => Number_item None | x :: _, O => x | _ :: rest, S j => item_at rest j end.
Definition number_at l i := match item_at l i with Number_item x => x | _ => None end.
Definition state_at l i := match item_at l i with State_item x => x | _ => O end.
Definition set_at l i := match item_at l i with Set_item A => A | _ => None end.
Definition function_at l i := match item_at l i with Function_item f => f | _ => fun _ => None end.

(** For a claim's formula, this is convertible to the formula in its statement. *)
Fixpoint denote (n : space) {c} (x : expression c) (l : items) : meaning c :=
  match x in expression c return meaning c with
  | Literal z => L.whole z
  | Number_variable i => number_at l i
  | State_variable i => L.the_state (state_at l i)
  | Set_variable i => set_at l i
  | Function_variable i => function_at l i
  | State_number z => L.nth_state (L.whole z)
  | @Op0 _ m _ _ => m n
  | @Op1 _ _ m _ _ a => m n (denote n a l)
  | @Op2 _ _ _ m _ _ a b => m n (denote n a l) (denote n b l)
  | @Op3 _ _ _ _ m _ _ a b d => m n (denote n a l) (denote n b l) (denote n d l)
  | Entry_at f i => (denote n f l : L.function) (state_at l i)
  | List_of _ entries => L.entries (denote n entries l)
  | Function_of body => fun i => denote n body (State_item i :: l)
  | Predicate_of body => fun i => denote n body (State_item i :: l)
  | Between first last body =>
    L.forall_between (denote n first l) (denote n last l) (fun k =>
      denote n body (Number_item k :: l))
  | All_rounds body => L.forall_rounds (fun t => denote n body (Number_item t :: l))
  | Loop_of start step => L.loop (denote n start l) (fun p t =>
    denote n step (Number_item t :: Function_item p :: l))
  | @Derived _ m _ _ => m n l
  end.

#[global] Strategy expand [denote item_at number_at state_at set_at function_at].

Definition enter k (variables : scope) : scope :=
  (sort_type (sort_of k), Bound k 0) :: map (fun v => (fst v, lift (snd v))) variables.

Definition variable_term (variables : scope) ty i :=
  match nth_error variables i with
  | Some (found, t) => if (type_code found =? type_code ty)%positive then Some (Done t) else None
  | None => None
  end.

Notation "'with' x <- a ; b" := (match a with Some x => b | None => None end) (at level 200, x name,
  right associativity).

Definition loop_translation s Start Step :=
  let start := normalised s Start in
  let step := normalised s Step in
  let loop := normal_form s (Bind Recur (Lambda (fst start)) (Bind Sequence zero
    (Lambda (fst step)))) in
  (* Every round is a distribution with the sign of the loop. *)
  let reachable := Kind Distributions (if is_positive loop then Positive else Nonnegative) in
  let step_condition :=
    substitute distributions (Bound reachable 0)
      (shift 1 1 (normal_form s (require_all s naturals Always (snd step)))) in
  Plain (Done loop) (if is_goal s then snd start /\
    require_all s reachable Always step_condition else Always).

Section Translate.
(** The space has at least [least] states, and exactly that many if [is_exact]. *)
Variables (s : setting) (least : nat) (is_exact : bool).

Definition finish X :=
  Some (Translation (normal_form s (term_of X)) (normal_form s (condition X)) (is_normalised X)).

Definition integer_quantifier k guard Body :=
  Plain (require_all s k guard !Body) (in_goal s (require_all s k guard (Defined Body))).

Fixpoint translate {c} (x : expression c) (variables : scope) : option translation :=
  match x with
  | Literal z => finish (Plain (Whole z) Always)
  | Number_variable i => with t <- variable_term variables NumberType i; finish (Plain t Always)
  | State_variable i => with t <- variable_term variables StateType i; finish (Plain t Always)
  | Set_variable i => with t <- variable_term variables SetType i;
    finish (Plain (lift t ? State 0) Always)
  | Function_variable i => with t <- variable_term variables TableType i;
    finish (Plain (lift t @ State 0) Always)
  | State_number z =>
    if (1 <=? z) && (z <=? Z.of_nat least) then finish (Plain (numbered_state (Z.to_nat (z - 1)))
      Always) else None
  | @Op0 _ _ t _ => finish (t s)
  | @Op1 _ _ _ t _ a => with A <- translate a variables; finish (t s A)
  | @Op2 _ _ _ _ t _ a b => with A <- translate a variables; with B <- translate b variables;
    finish (t s A B)
  | @Op3 _ _ _ _ _ t _ a b d =>
    with A <- translate a variables; with B <- translate b variables;
      with D <- translate d variables; finish (t s A B D)
  | Entry_at f i =>
    with F <- translate f variables; with t <- variable_term variables StateType i;
    finish (Plain (at_state s (term_of F) t) (at_state s (condition F) t))
  | List_of length l =>
    if is_exact && (length =? least)%nat then with X <- translate l variables;
      Some (Plain (term_of X) (condition X)) else None
  | Function_of body | Predicate_of body =>
    with X <- translate body (enter states variables); Some (Plain (term_of X) (condition X))
  | Between first last body =>
    with A <- translate first variables; with B <- translate last variables;
    let k := Kind Integers (if is_signed (term_of A) then Nonnegative else Unsigned) in
    with Body <- translate body (enter k variables);
    let Q := integer_quantifier k (Outer (term_of A) <= Bound k 0 /\
      Bound k 0 <= Outer (term_of B)) Body in
    finish (Plain (term_of Q) (Defined A /\ Defined B /\ condition Q))
  | All_rounds body => with Body <- translate body (enter naturals variables);
    finish (integer_quantifier naturals Always Body)
  | Loop_of start step =>
    with Start <- translate start variables;
      with Step <- translate step (enter naturals (enter distributions variables));
    finish (loop_translation s Start Step)
  | @Derived _ _ t _ => t s least is_exact variables
  end.

Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Hypotheses (Hs : preserves_values g s) (least_ok : (least <= n)%nat) (exact_ok : is_exact = true ->
  least = n).

Lemma describes_enter k variables l e x v : describes g variables l e -> in_range k v ->
  stands (sort_type (sort_of k)) x v ->
  describes g (enter k variables) (x :: l) (push v e).
Proof.
  intros H Hv Hx. constructor; [cbn [fst snd eval push]; now rewrite clamp_id|].
  induction H; constructor; [cbn [fst snd]; now rewrite eval_lift | easy].
Qed.

Lemma variable_term_ok variables l e ty i t : describes g variables l e ->
  variable_term variables ty i = Some t ->
  stands ty (item_at l i) (eval g t e).
Proof.
  unfold variable_term. intros H. revert i. induction H as [|[found u] x]; intros [|i]; try easy;
    [|apply IHForall2].
  cbn [nth_error]. case Pos.eqb_spec; [now intros ->%type_code_injective [= <-] | easy].
Qed.

Lemma finish_ok c x X Y e : related g s c x X e -> finish X = Some Y ->
  related g s c x (wrapped Y) e.
Proof. intros H [= <-]. revert H. apply related_ext; [easy | apply Hs ..]. Qed.

Lemma integer_quantifier_ok {I} y (P : I -> Prop) f (number_of : I -> R) k guard Body e :
  quantifies y P f ->
  (forall i, P i -> in_range k (Number (number_of i)) /\
    valid g guard (push (Number (number_of i)) e))%type ->
  (forall v, in_range k v -> valid g guard (push v e) -> exists i, P i /\
    v = Number (number_of i))%type ->
  (forall i, P i -> related g s A_formula (f i) (wrapped Body) (push (Number (number_of i)) e)) ->
  related g s A_formula y (integer_quantifier k guard Body) e.
Proof.
  intros Hy Hinto Honto Hf. cbn [related integer_quantifier term_of condition].
  apply (approximates_forall _ _ Hy Hf).
  - rewrite <- valid_iff, require_all_ok by easy. split; [intros H i []%Hinto; now apply H|].
    intros H v Hv Hguard. destruct (Honto v Hv Hguard) as (i & ? & ->). now apply H.
  - apply in_goal_ok. rewrite require_all_ok by easy. intros H i []%Hinto. now apply H.
Qed.

Lemma rounds_quantifies f : quantifies (L.forall_rounds f) (fun _ => True) (fun t =>
  f (L.whole (Z.of_nat t))).
Proof.
  destruct (for_all_quantifies (fun _ => True) (fun count =>
    L.first_rounds count f)) as (Htrue & Hfalse & Hvalue).
  unfold L.forall_rounds. split; [rewrite Htrue; split | split].
  - intros H t _. generalize (H (S t) I). cbn [L.first_rounds]. now rewrite H.
  - intros H t _. induction t; [easy|]. cbn [L.first_rounds]. rewrite IHt. now apply H.
  - intros (t & _ & H)%Hfalse. induction t; [easy|]. cbn [L.first_rounds] in H.
    destruct (L.first_rounds t f) as [[]|]; eauto; easy.
  - intros H. apply Hvalue. intros t _. induction t; [easy|]. cbn [L.first_rounds].
    destruct (L.first_rounds t f) as [[]|]; try easy. now apply H.
Qed.

Lemma between_quantifies u v f :
  quantifies (L.forall_between (Some u) (Some v) f) (fun k => u <= IZR k <= v)%R (fun k =>
    f (L.whole k)).
Proof.
  unfold L.forall_between. cbn [L.ceil L.floor L.negate L.lift L.bind].
  rewrite <- opp_IZR, !integer_of_whole. cbn [L.bind].
  set (P k := (_ <= k <= _)%Z). assert (E : forall k, P k <-> (u <= IZR k <= v)%R).
  { intros k. unfold P. pose proof (Raux.Zfloor_lb v). pose proof (Raux.Zfloor_lb (- u)). split.
    - intros [?%IZR_le ?%IZR_le]. rewrite opp_IZR in *. lra.
    - intros [? ?%Raux.Zfloor_lub]. pose proof (Raux.Zfloor_lub (- k) (- u)) as F.
      rewrite opp_IZR in F. lapply F; [lia | lra]. }
  generalize (for_all_quantifies P (fun k => f (L.whole k))). unfold quantifies.
  now setoid_rewrite <- E.
Qed.

Lemma loop_translation_ok start Start step Step e :
  related g s A_function start (wrapped Start) e ->
  (forall p d t, denotes p d -> is_distribution d ->
    related g s A_function (step p (L.whole (Z.of_nat t))) (wrapped Step) (push (Number (INR t))
      (push (Table d) e))) ->
  related g s A_process (L.loop start step) (loop_translation s Start Step) e.
Proof.
  intros Hstart%normalised_ok Hstep; [|easy]. unfold loop_translation. cbv zeta.
  cbn [related term_of condition eval].
  set (loop := normal_form s (Bind Recur _ _)). set (reachable := Kind Distributions _).
  set (q := orbit (entries_of g (fst (normalised s Start)) e)
    (fun d t => entries_of g (fst (normalised s Step)) (push (Number (INR t)) (push (Table d) e)))).
  assert (Hq : rounds (eval g loop e) = q) by (unfold loop; now rewrite Hs).
  assert (Hdist : forall t, is_distribution (q t)) by apply orbit_distribution.
  assert (Hreachable : forall t, in_range reachable (Table (q t))).
  { intros t. split; [easy | split; [|apply Hdist]]. cbn [reachable sign_of table].
    destruct is_positive eqn:E; [|apply Hdist]. intros z. rewrite <- Hq.
    apply (at_least_sign _ _ _ E), term_sign_ok. }
  clearbody loop reachable. rewrite Hq. split; [easy|].
  pose proof (fun t H =>
    normalised_ok g s Hs _ _ _ (Hstep (L.loop start step t) (q t) t H (Hdist t))) as Hnext.
  assert (Hfinal : (forall f p, denotes f p /\ is_distribution p -> denotes f (or_uniform p))%type)
    by (intros f p [? ?]; now rewrite or_uniform_id).
  unfold distributes, tabulates, tracks in *. destruct (is_goal s).
  - intros [Hd Hall] t _. rewrite require_all_ok in Hall by easy.
    induction t; [now apply Hfinal, Hstart|].
    intros z. cbn [L.loop]. rewrite (given_denotes _ _ _ _ IHt). revert z.
    apply Hfinal, (Hnext t IHt).
    specialize (Hall _ (Hreachable t) I). rewrite valid_iff, eval_substitute in
      Hall; cbn [eval push] in *;
      rewrite (clamp_id _ _ (Hreachable t)) in *; [|now apply distribution_in_range].
    rewrite (eval_shift _ _ _ _ _ (push (Table (q t)) e)), Hs, <- valid_iff, require_all_ok in
      Hall by (easy || now intros []).
    now apply Hall; [apply count_in_range|].
  - intros _. split; [|easy]. intros t [|H]; [easy|]. induction t; [now apply Hfinal, Hstart|].
    destruct H as [y [Hbefore H]%given_defined]. specialize (IHt (ex_intro _ y (Hbefore y))).
    intros z. cbn [L.loop]. rewrite (given_denotes _ _ _ _ IHt). revert z.
    apply Hfinal, (Hnext t IHt). eauto.
Qed.

Theorem translate_ok c (x : expression c) : forall variables l e X,
  describes g variables l e -> translate x variables = Some X ->
    related g s c (denote n x l) (wrapped X) e.
Proof.
  induction x; intros variables items e X Hl; cbn [translate denote]; cbv zeta;
    repeat match goal with
    | |- match ?a with Some _ => _ | None => _ end = _ -> _ => destruct a eqn:?; [|discriminate]
    | |- (if ?a then _ else None) = _ -> _ => destruct a eqn:?; [|discriminate]
    | H : variable_term _ _ _ = Some _ |- _ => apply (variable_term_ok _ _ _ _ _ _ Hl) in H
    end; try apply finish_ok; unfold number_at, state_at, set_at, function_at.
  2-5: destruct item_at; try easy; cbn [stands] in *.
  - apply value_tracks.
  - subst. apply value_tracks.
  - subst. apply value_tracks.
  - unwrap. subst. replace (listed (fun z => members (eval g (lift t) (push (Point z) e)) z)) with
      (listed (members (eval g t e)));
      [apply value_tracks|]. apply where_listed. intros z. now rewrite at_index, eval_lift.
  - split; [intros z | easy]. unwrap. rewrite eval_lift, Heqo. apply value_tracks.
  - apply andb_true_iff in Heqb as [Hone%Z.leb_le Hleast%Z.leb_le]. cbn [related term_of].
    unfold L.nth_state, L.whole.
    rewrite integer_of_whole, numbered_state_ok, index_at by lia. cbn [L.bind].
    rewrite !(proj2 (Z.leb_le _ _)) by lia.
    apply value_tracks.
  - now apply t0.
  - apply t0; eauto.
  - apply t0; eauto.
  - apply t0; eauto.
  - destruct item_at; try easy. cbn [stands related term_of condition] in *. subst.
    eapply tracks_iff; [now rewrite valid_iff, at_state_ok|]. rewrite at_state_ok by easy.
    now apply (IHx _ _ _ _ Hl Heqo).
  - intros [= <-]. split; [intros z | easy]. destruct (IHx _ _ _ _ Hl Heqo) as [_ H].
    apply andb_true_iff in Heqb as [E%exact_ok ->%Nat.eqb_eq]. specialize (H E z).
    now rewrite Nat.sub_0_r in H.
  - intros [= <-]. split; [intros z | easy]. refine (IHx _ _ _ _ _ Heqo). now apply describes_enter.
  - intros [= <-] z. refine (IHx _ _ _ _ _ Heqo). now apply describes_enter.
  - cbn [related term_of condition valid].
    apply (tracks_then (IHx1 _ _ _ _ Hl Heqo)); [now destruct (denote n x1 items) | intros ->].
    apply (tracks_then (IHx2 _ _ _ _ Hl Heqo0)); [|intros ->].
    { unfold L.forall_between. destruct (denote n x2 items); [easy|].
      now destruct (L.integer_of (L.ceil _)). }
    set (k := Kind Integers _) in *. cbn [wrapped term_of eval].
    assert (Hk : forall i, (number (eval g (term_of t) e) <= IZR i)%R ->
      in_range k (Number (IZR i))).
    { intros i Hi. repeat split; [|now exists i]. cbn [k sign_of number]. destruct is_signed eqn:E;
        [|easy].
      apply (is_signed_ok g _ e) in E. simpl. lra. }
    apply (integer_quantifier_ok _ _ _ IZR _ _ _ _ (between_quantifies _ _ _)).
    + intros i [Hi ?]. split; [auto|]. evaluate. rewrite !eval_lift, clamp_id by auto. simpl. lra.
    + intros v Hv. evaluate. rewrite !eval_lift, clamp_id by easy. destruct Hv as (<- & _ & i & Hi).
      cbn [k sort_of sort_type coerce number] in *.
      rewrite Hi. exists i. split; [lra | easy].
    + intros i [Hi _]. refine (IHx3 _ _ _ _ _ Heqo1). now apply describes_enter; auto.
  - apply (integer_quantifier_ok _ _ _ INR _ _ _ _ (rounds_quantifies _)).
    + intros i _. split; [apply count_in_range | easy].
    + intros v [i ->]%natural_range _. now exists i.
    + intros i _. refine (IHx _ _ _ _ _ Heqo). apply describes_enter; auto using count_in_range.
      simpl. now rewrite INR_IZR_INZ.
  - apply loop_translation_ok; [eauto|]. intros p d i Hp Hd. refine (IHx2 _ _ _ _ _ Heqo0).
    apply describes_enter; [apply describes_enter|..]; auto using count_in_range,
      distribution_in_range. simpl. now rewrite INR_IZR_INZ.
  - exact (guarantee _ _ _ _ _ _ Hs least_ok exact_ok _ _ _ _ Hl).
Qed.
End Translate.
