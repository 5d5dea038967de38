(** How the terms of general proofs, which always have a value, stand for the forms of the claim
    language, which may have none. *)
From Coq Require Import Reals List Bool Lra Lia Classical FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
From Trilemma Require Import Spaces Terms Signs Products Formulas Clauses.
Import ListNotations.
Local Open Scope R_scope.

(** In a goal, the condition d implies [agrees]. In a hypothesis, [has_value] implies both. *)
Definition tracks (is_goal : bool) (has_value agrees d : Prop) :=
  if is_goal then d -> agrees else has_value -> agrees /\ d.
Definition approximates {A} is_goal (x : option A) v d := tracks is_goal (x <> None) (x = Some v) d.

Section Tracks.
Context {is_goal : bool}.

Lemma tracks_then {has agrees d} {has' agrees' d' : Prop} : tracks is_goal has agrees d ->
  (has' -> has) ->
  (agrees -> tracks is_goal has' agrees' d') -> tracks is_goal has' agrees' (d /\ d').
Proof. destruct is_goal; simpl; tauto. Qed.

Lemma tracks_map {has agrees d} {has' agrees' : Prop} : tracks is_goal has agrees d ->
  (has' -> has) ->
  (agrees -> agrees') -> tracks is_goal has' agrees' d.
Proof. destruct is_goal; simpl; tauto. Qed.

Lemma tracks_iff {has agrees d'} d : (d <-> d') -> tracks is_goal has agrees d ->
  tracks is_goal has agrees d'.
Proof. destruct is_goal; simpl; tauto. Qed.

Lemma tracks_exactly (has agrees d : Prop) : (d -> agrees) -> (has -> d) ->
  tracks is_goal has agrees d.
Proof. destruct is_goal; simpl; tauto. Qed.

Lemma tracks_either (has agrees d : Prop) : (has -> d) -> (d -> is_goal = true \/ has -> agrees) ->
  tracks is_goal has agrees d.
Proof. destruct is_goal; simpl; tauto. Qed.

Lemma tracks_where {I} (P : I -> Prop) {has agrees d : I -> Prop} :
  (forall i, P i -> tracks is_goal (has i) (agrees i) (d i)) ->
  tracks is_goal (forall i, P i -> has i) (forall i, P i -> agrees i) (forall i, P i -> d i).
Proof. destruct is_goal; simpl; firstorder. Qed.

Lemma tracks_all {I} {has agrees d : I -> Prop} :
  (forall i, tracks is_goal (has i) (agrees i) (d i)) ->
  tracks is_goal (forall i, has i) (forall i, agrees i) (forall i, d i).
Proof. destruct is_goal; simpl; firstorder. Qed.

(** What the quantifiers of the language have in common. *)
Definition quantifies {I} (y : L.formula) (P : I -> Prop) (f : I -> L.formula) :=
  (y = Some true <-> forall i, P i -> f i = Some true) /\
  (y = Some false -> exists i, P i /\ f i = Some false) /\
  ((forall i, P i -> f i <> None) -> y <> None).

Lemma for_all_quantifies {I} (P : I -> Prop) f : quantifies (L.for_all P f) P f.
Proof.
  split; [apply for_all_holds|]. unfold L.for_all, L.fails, L.holds.
  case decide_spec; [easy|]. intros Hnone. case decide_spec; [easy|]. intros Hsome. split; [easy|].
  intros H. destruct Hsome. intros i Hi. specialize (H i Hi).
  destruct (f i) as [[]|] eqn:E; try easy. destruct Hnone. eauto.
Qed.

Lemma approximates_forall {I y} {P : I -> Prop} {f b d} B (D : Prop) : quantifies y P f ->
  (forall i, P i -> approximates is_goal (f i) (b i) (d i)) ->
  (B = true <-> forall i, P i -> b i = true) ->
  (if is_goal then D -> forall i, P i -> d i else D) -> approximates is_goal y B D.
Proof.
  intros (Htrue & Hfalse & Hvalue) Hf HB HD.
  assert (H : y <> None -> (forall i, P i -> f i <> None -> f i = Some (b i)) -> y = Some B).
  { intros Hy Hb. destruct y as [[]|]; [f_equal; symmetry; apply HB | | easy].
    - intros i Hi. pose proof (proj1 Htrue eq_refl i Hi) as E. rewrite Hb in E; congruence.
    - destruct Hfalse as (i & Hi & E); [easy|]. destruct B; [|easy].
      rewrite Hb, (proj1 HB) in E; congruence. }
  unfold approximates in *. destruct is_goal; simpl in *.
  - intros Hd. apply H; [apply Hvalue; intros i Hi; now rewrite Hf by auto | auto].
  - intros Hy. split; [apply H; [easy|]; intros; now apply Hf | easy].
Qed.
End Tracks.

Lemma bind_defined {A B} (a : option A) (f : A -> option B) : L.bind a f <> None -> a <> None.
Proof. now destruct a. Qed.

Lemma provided_defined {A} c (a : option A) : L.provided c a <> None -> c = Some true /\ a <> None.
Proof. now destruct c as [[]|]. Qed.

Lemma defined_holds {A} (a : option A) : L.defined a = Some true <-> a <> None.
Proof. now destruct a. Qed.

Lemma integral_ceiling u : 0 <= u - ceiling u <-> integral u.
Proof.
  split; [|intros [z ->]; rewrite (ceiling_unique _ z); lra]. intros H.
  replace u with (ceiling u) by (pose proof (ceiling_bounds u); lra). apply ceiling_integral.
Qed.

Lemma integer_of_defined u : L.integer_of (Some u) <> None -> integral u.
Proof. destruct L.integer_of as [z|] eqn:E; [|easy]. apply integer_of_inv in E as [= ->].
  now exists z. Qed.

Section Sets.
Context {n : space} {inhabited : inhabited_space}.

Definition denotes (f : L.function) (p : point -> R) := forall z, f (index z) = Some (p z).
Definition listed (A : point -> bool) := L.states_where (fun i => A (point_at i)).

Lemma denotes_represents f p : denotes f p -> represents f (fun i => p (point_at i)).
Proof. intros H i Hi. now rewrite <- H, index_at. Qed.

Lemma represents_denotes f p : represents f p -> denotes f (fun z => p (index z)).
Proof. intros H z. apply H, index_bound. Qed.

Lemma in_listed A i : In i (listed A) <-> exists z, i = index z /\ A z = true.
Proof.
  unfold listed, L.states_where. rewrite filter_In, in_states. split.
  - intros [Hi H]. exists (point_at i). now rewrite index_at.
  - intros (z & -> & H). rewrite at_index. auto using index_bound.
Qed.

Lemma index_listed A z : A z = true -> In (index z) (listed A).
Proof. intros. apply in_listed. eauto. Qed.

Lemma has_in l i : L.has l i = true <-> In i l.
Proof.
  unfold L.has. rewrite existsb_exists.
  split; [now intros (j & ? & ->%Nat.eqb_eq) | eauto using Nat.eqb_refl].
Qed.

Lemma has_listed A z : L.has (listed A) (index z) = A z.
Proof.
  apply eq_true_iff_eq. rewrite has_in. split; [|apply index_listed].
  now intros (y & ->%index_injective & ?)%in_listed.
Qed.

Lemma where_listed test A : (forall z, test (index z) = A z) -> L.states_where test = listed A.
Proof. intros H. apply filter_ext_in. intros i Hi%in_states. now rewrite <- H, index_at. Qed.

Lemma X_listed : L.X = Some (listed (fun _ => true)).
Proof. unfold L.X, listed, L.states_where. f_equal. induction L.states; simpl; congruence. Qed.

Lemma empty_listed : L.empty = Some (listed (fun _ => false)).
Proof. unfold L.empty, listed, L.states_where. f_equal. now induction L.states. Qed.

Lemma forall_in_quantifies A f :
  quantifies (L.forall_in (Some (listed A)) f) (fun z => A z = true) (fun z => f (index z)).
Proof.
  destruct (for_all_quantifies (fun i => In i (listed A)) f) as (Htrue & Hfalse & Hvalue).
  cbn [L.forall_in L.bind]. split; [rewrite Htrue; split | split].
  - auto using index_listed.
  - intros H i (z & -> & ?)%in_listed. auto.
  - intros (i & (z & -> & ?)%in_listed & ?)%Hfalse. eauto.
  - intros H. apply Hvalue. intros i (z & -> & ?)%in_listed. auto.
Qed.

Lemma forall_X_holds f : L.forall_in L.X f = Some true <-> forall z, f (index z) = Some true.
Proof. rewrite X_listed, (proj1 (forall_in_quantifies _ f)). firstorder. Qed.

Lemma is_reward_holds f : L.is_reward f = Some true <-> forall z, f (index z) <> None.
Proof. unfold L.is_reward. rewrite forall_X_holds. now setoid_rewrite defined_holds. Qed.

Lemma given_defined f h x : L.given f h x <> None -> (forall z, f (index z) <> None) /\ h x <> None.
Proof. intros [H ?]%provided_defined. split; [now apply is_reward_holds | easy]. Qed.

Lemma given_denotes f p h x : denotes f p -> L.given f h x = h x.
Proof. intros H%denotes_represents. now rewrite (represents_given _ _ _ H). Qed.

Lemma such_that_listed A f B : (forall z, A z = true -> f (index z) = Some (B z)) ->
  L.such_that (Some (listed A)) f = Some (listed (fun z => A z && B z)).
Proof.
  intros H. cbn [L.such_that L.bind]. rewrite (select_where f (fun i => B (point_at i))).
  - f_equal. unfold listed, L.states_where. induction L.states as [|i l IH]; [easy|]. cbn [filter].
    destruct (A (point_at i)); cbn [filter andb]; now rewrite IH.
  - intros i (z & -> & ?)%in_listed. rewrite at_index. auto.
Qed.

Lemma such_that_defined A f : L.such_that (Some (listed A)) f <> None -> forall z, A z = true ->
  f (index z) <> None.
Proof.
  intros H z Hz%index_listed. cbn [L.such_that L.bind] in H. induction (listed A) as [|i l IH];
    [easy|].
  simpl in H. destruct Hz as [<-|]; destruct (f i), (L.select f l); try easy. now apply IH.
Qed.

Lemma sum_over_listed A f p : (forall z, A z = true -> f (index z) = Some (p z)) ->
  L.sum_over f (Some (listed A)) = Some (total_over A p).
Proof.
  intros H. pose (h i := Some (p (point_at i))). transitivity (L.sum_over h (Some (listed A))).
  - rewrite !(sum_over_list _ (fun i => p (point_at i))); try easy.
    intros i (z & -> & ?)%in_listed. rewrite at_index. auto.
  - unfold listed. rewrite (sum_over_where h (fun i => p (point_at i))) by easy. f_equal.
    apply sum_eq. intros i _. case A; simpl; ring.
Qed.

Lemma sum_over_denotes f p : denotes f p -> L.sum_over f L.X = Some (total p).
Proof. intros H. now rewrite X_listed, (sum_over_listed _ _ p), total_over_all. Qed.

Lemma fold_defined op (f : L.function) start l :
  fold_right (fun x => L.lift2 op (f x)) start l <> None -> start <> None /\ forall x, In x l ->
    f x <> None.
Proof.
  induction l as [|x l IH]; simpl; [easy|]. destruct (f x) eqn:E; [|easy].
  destruct fold_right; [|easy].
  destruct IH; [easy|]. split; [easy|]. intros y [<- | ?]; [congruence | auto].
Qed.

Lemma sum_over_defined A f : L.sum_over f (Some (listed A)) <> None -> forall z, A z = true ->
  f (index z) <> None.
Proof. intros [_ H]%fold_defined z Hz. now apply H, index_listed. Qed.

Lemma extreme_defined op A f : L.extreme (L.lift2 op) f (Some (listed A)) <> None ->
  (exists z, A z = true) /\ forall z, A z = true -> f (index z) <> None.
Proof.
  pose proof (in_listed A) as Hin. cbn [L.extreme L.bind]. destruct (listed A) as [|i l]; [easy|].
  intros [Hi Hl]%fold_defined. split; [destruct (proj1 (Hin i)) as (z & _ & ?); simpl; eauto|].
  intros z Hz. destruct (proj2 (Hin (index z))) as [<- | ?]; eauto.
Qed.

(** [op] selects the operand with the greater key. *)
Lemma extreme_listed op (key : R -> R) A f p z :
  (forall u v, (op u v = u \/ op u v = v) /\ key u <= key (op u v) /\ key v <= key (op u v)) ->
  (forall u v, key u = key v -> u = v) -> A z = true -> (forall z, A z = true ->
    f (index z) = Some (p z)) ->
  L.extreme (L.lift2 op) f (Some (listed A)) = Some (p (choice (fun z => key (p z)) A)).
Proof.
  intros Hop Hkey Hz Hf. pose proof (fun i => proj1 (in_listed A i)) as Hin.
  pose proof (index_listed A) as Hall.
  cbn [L.extreme L.bind]. destruct (listed A) as [|i l]; [now destruct (Hall z)|].
  assert (H : exists y, A y = true /\ fold_right (fun x => L.lift2 op (f x)) (f i) l = Some (p y) /\
    forall x, In (index x) (i :: l) -> key (p x) <= key (p y)).
  { clear Hall. induction l as [|j l IH].
    - destruct (Hin i) as (y & -> & Hy); [now left|]. exists y.
      repeat split; [easy | now apply Hf |].
      intros x [->%index_injective | []]. lra.
    - destruct IH as (y & Hy & E & Hmax); [intros; apply Hin; simpl in *; tauto|].
      destruct (Hin j) as (w & -> & Hw); [simpl; auto|]. cbn [fold_right]. rewrite E, Hf by easy.
      destruct (Hop (p w) (p y)) as ([F|F] & H1 & H2); [exists w | exists y]; simpl; rewrite F in *;
        repeat split; auto; intros x [?|[<-%index_injective|?]]; try lra; specialize (Hmax x);
        lapply Hmax; simpl; auto; lra. }
  destruct H as (y & Hy & E & Hmax). etransitivity; [exact E|].
  destruct (choice_spec (fun z => key (p z)) A y Hy) as [Hc%Hall%Hmax ?].
  f_equal. apply Hkey. lra.
Qed.

Lemma normalize_defined f x : L.normalize f x <> None -> forall z, f (index z) <> None.
Proof.
  intros [H _]%provided_defined z. generalize (proj1 (forall_X_holds _) H z).
  now destruct (f (index z)).
Qed.

Lemma normalize_conditions f p x : denotes f p -> L.normalize f x <> None -> (forall z, 0 <= p z) /\
  0 < total p.
Proof.
  intros Hf [H [Hsum _]%provided_defined]%provided_defined. assert (Hp : forall z, 0 <= p z).
  { intros z. generalize (proj1 (forall_X_holds _) H z). rewrite Hf. intros [= E].
    now apply decide_iff. }
  split; [easy|]. rewrite (sum_over_denotes _ _ Hf) in Hsum. simpl in Hsum.
  pose proof (total_nonneg p Hp). destruct (decide_spec (total p = 0)); [easy | lra].
Qed.

Lemma normalize_denotes f p : denotes f p -> (forall z, 0 <= p z) -> 0 < total p ->
  denotes (L.normalize f) (scaled p).
Proof.
  intros Hf%denotes_represents Hp Hsum z.
  rewrite (normalize_scales _ _ Hf), at_index; auto using index_bound.
Qed.

Lemma normalize_id f p : denotes f p -> is_distribution p -> denotes (L.normalize f) p.
Proof. intros Hf Hp. rewrite <- (scaled_id p Hp). destruct Hp. apply normalize_denotes; auto. lra.
  Qed.

End Sets.

(** ** Translations of the nodes of a claim *)

(** [Entries i k] is a list of the entries from i on, of a function on k states. *)
Inductive category := A_number | A_formula | A_state | A_set | A_function | A_predicate | A_process
  | Entries (offset length : nat).

Definition meaning c : Type :=
  match c with
  | A_number => L.number | A_formula => L.formula | A_state => L.state | A_set => L.set
  | A_function => L.function | A_predicate => nat -> L.formula | A_process => L.process
  | Entries _ _ => list L.number
  end.

(** The term of a set, and both terms of a function or predicate, have the state as one more bound
    variable. [is_normalised] marks a function that is a distribution if it has any value. *)
Record translation := Translation { term_of : term; condition : term; is_normalised : bool }.
Notation Plain t d := (Translation t d false).
Notation "! X" := (Done (term_of X)) (at level 1, format "! X") : term_scope.
Notation Defined X := (Done (condition X)).
Definition wrapped X := Translation (Done (term_of X)) (Done (condition X)) (is_normalised X).

Record setting := Setting { normal_form : term -> term; is_goal : bool }.

Definition in_goal s d := if is_goal s then d else Always.

(** That d holds wherever [guard] does, conjunct by conjunct. *)
Definition require_all s k guard d :=
  fold_right (fun part rest => Bind (All k) zero (guard ~> Done part) /\ rest)%term Always
    (parts_of true (normal_form s d)).
Definition everywhere s d := require_all s states Always d.

Definition at_state s body x :=
  Done (normal_form s (substitute states (cast StateType (normal_form s x)) body)).

Section Related.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value) (s : setting).
Notation N t e := (number (eval g t e)).
Notation T t e := (truth (eval g t e)).
Notation At z e := (push (Point z) e).

(** The function f has the values p, and P holds, as soon as it has any value. *)
Definition tabulates (f : L.function) p (P : Prop) d :=
  tracks (is_goal s) (exists z, f (index z) <> None) (denotes f p /\ P) d.

Definition related c : meaning c -> translation -> (nat -> value) -> Prop :=
  match c with
  | A_number => fun x X e => approximates (is_goal s) x (N (term_of X) e) (valid g (condition X) e)
  | A_formula => fun x X e => approximates (is_goal s) x (T (term_of X) e) (valid g (condition X) e)
  | A_state => fun x X e =>
    approximates (is_goal s) x (index (state (eval g (term_of X) e))) (valid g (condition X) e)
  | A_set => fun x X e =>
    approximates (is_goal s) x (listed (fun z => T (term_of X) (At z e))) (valid g (condition X) e)
  | A_function => fun f X e =>
    (forall z, approximates (is_goal s) (f (index z)) (N (term_of X) (At z e))
      (valid g (condition X) (At z e))) /\
    (is_normalised X = true -> tabulates f (fun z => N (term_of X) (At z e))
      (is_distribution (fun z => N (term_of X) (At z e))) (forall z,
        valid g (condition X) (At z e)))
  | A_predicate => fun f X e =>
    forall z, approximates (is_goal s) (f (index z)) (T (term_of X) (At z e)) (valid g (condition X)
      (At z e))
  | A_process => fun p X e =>
    (forall t, is_distribution (rounds (eval g (term_of X) e) t)) /\
    tracks (is_goal s) True (forall t, is_goal s = true \/ (exists z, p t (index z) <> None) ->
      denotes (p t) (rounds (eval g (term_of X) e) t)) (valid g (condition X) e)
  | Entries offset length => fun l X e => (offset <= length)%nat /\ (length = n -> forall z,
    if (index z <? offset)%nat then N (term_of X) (At z e) = 0 /\ valid g (condition X) (At z e)
    else approximates (is_goal s) (nth (index z - offset) l None) (N (term_of X) (At z e))
      (valid g (condition X) (At z e)))
  end.

Definition preserves_values := forall t e, eval g (normal_form s t) e = eval g t e.
Hypothesis normal_ok : preserves_values.

Lemma parts_valid d e : (forall part, In part (parts_of true (normal_form s d)) ->
  T part e = true) <-> valid g d e.
Proof. rewrite valid_iff, <- normal_ok. apply (parts_ok g true). Qed.

Lemma require_all_ok k guard d e : valid g (require_all s k guard d) e <->
  forall v, in_range k v -> valid g guard (push v e) -> valid g d (push v e).
Proof.
  setoid_rewrite <- (parts_valid d). unfold require_all. induction parts_of as [|part l IH];
    [easy|].
  cbn [fold_right valid In]. rewrite IH, for_each_iff. clear IH. cbn [eval].
  split; [intros [? ?] v ? ? t [<- | ?]; eauto | eauto 8].
Qed.

Lemma require_where guard d e : valid g (require_all s states guard d) e <->
  forall z, valid g guard (At z e) -> valid g d (At z e).
Proof. rewrite require_all_ok. symmetry.
  exact (for_each_iff states (fun v => _ -> valid g d (push v e))). Qed.

Lemma everywhere_ok d e : valid g (everywhere s d) e <-> forall z, valid g d (At z e).
Proof. unfold everywhere. rewrite require_where. simpl. intuition. Qed.

Lemma at_state_ok body x e : eval g (at_state s body x) e = eval g body (At (state (eval g x e)) e).
Proof. unfold at_state. cbn [eval]. now rewrite normal_ok, eval_substitute; rewrite eval_cast,
  normal_ok. Qed.

Lemma valid_lift d v e : valid g (lift d) (push v e) <-> valid g d e.
Proof. now rewrite !valid_iff, eval_lift. Qed.

Lemma in_goal_ok d e (P : Prop) : (valid g d e -> P) -> if is_goal s then valid g (in_goal s d) e ->
  P else valid g (in_goal s d) e.
Proof. unfold in_goal. now case is_goal. Qed.

Lemma related_ext c x X Y e : is_normalised Y = is_normalised X ->
  (forall e, eval g (term_of Y) e = eval g (term_of X) e) ->
  (forall e, eval g (condition Y) e = eval g (condition X) e) -> related c x X e -> related c x Y e.
Proof.
  intros Hflag H Hcondition.
  assert (Hterm : eval g (term_of Y) = eval g (term_of X)) by now apply functional_extensionality.
  clear H.
  assert (Hd : forall e, valid g (condition X) e <-> valid g (condition Y) e)
    by (intros; now rewrite !valid_iff, Hcondition).
  destruct c; cbn [related]; rewrite ?Hflag, Hterm; try (apply tracks_iff, Hd).
  - intros [H Hwhole]. split; [intros z; apply (tracks_iff _ (Hd _)), H|].
    intros E%Hwhole. revert E. apply tracks_iff. now setoid_rewrite Hd.
  - intros H z. apply (tracks_iff _ (Hd _)), H.
  - intros [? H]. split; [easy|]. apply (tracks_iff _ (Hd _)), H.
  - intros [? H]. split; [easy|]. intros E z. specialize (H E z).
    destruct Nat.ltb; [now rewrite <- Hd | apply (tracks_iff _ (Hd _)), H].
Qed.

(** A function all of whose entries have the condition d. *)
Lemma tabulates_related f t d flag (P : Prop) e :
  tabulates f (fun z => N t (At z e)) P (valid g d e) ->
  (flag = true -> P -> is_distribution (fun z => N t (At z e))) ->
    related A_function f (Translation t (lift d) flag) e.
Proof.
  intros H HP. cbn [related term_of condition is_normalised]. split.
  - intros z. apply (tracks_iff (valid g d e)); [now rewrite valid_lift|].
    apply (tracks_map H); [eauto | now intros [-> _]].
  - intros Hflag. apply (tracks_iff (valid g d e)); [setoid_rewrite valid_lift; pose (point_at 0);
      intuition|].
    apply (tracks_map H); tauto.
Qed.
End Related.

(** An operation of the language, and a translation that keeps [related]. *)
Definition translates0 c (m : space -> meaning c) (t : setting -> translation) :=
  forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s -> forall e,
    related g s c (m n) (t s) e.
Definition translates1 a c (m : space -> meaning a -> meaning c) (t : setting -> translation ->
  translation) :=
  forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s -> forall e x X,
    related g s a x (wrapped X) e -> related g s c (m n x) (t s X) e.
Definition translates2 a b c (m : space -> meaning a -> meaning b -> meaning c)
    (t : setting -> translation -> translation -> translation) :=
  forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s -> forall e x X y Y,
    related g s a x (wrapped X) e -> related g s b y (wrapped Y) e ->
      related g s c (m n x y) (t s X Y) e.
Definition translates3 a b d c (m : space -> meaning a -> meaning b -> meaning d -> meaning c)
    (t : setting -> translation -> translation -> translation -> translation) :=
  forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s ->
    forall e x X y Y w W,
    related g s a x (wrapped X) e -> related g s b y (wrapped Y) e ->
      related g s d w (wrapped W) e ->
    related g s c (m n x y w) (t s X Y W) e.

Ltac unwrap := cbv beta zeta; cbn [related wrapped term_of condition is_normalised] in *; evaluate.
