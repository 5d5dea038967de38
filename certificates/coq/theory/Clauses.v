(** What an axiom of general proofs is, and a notation for its clauses. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products Formulas.
Import ListNotations.

Declare Scope term_scope.
Delimit Scope term_scope with term.
Bind Scope term_scope with term.
Coercion Whole : Z >-> term.

Notation "# a" := (Closed a) (at level 1, format "# a") : term_scope.
Notation "f @ x" := (Node (Named Apply) f x) (at level 20, left associativity) : term_scope.
Notation "A ? x" := (Node (Named Member) A x) (at level 20, left associativity) : term_scope.
Notation "a ^ b" := (Node (Named Power) a b) : term_scope.
Notation "- a" := (Node (Named Subtract) zero a) : term_scope.
Notation "a * b" := (Node (Named Multiply) a b) : term_scope.
Notation "a / b" := (Node (Named Divide) a b) : term_scope.
Notation "a + b" := (Node (Named Add) a b) : term_scope.
Notation "a - b" := (Node (Named Subtract) a b) : term_scope.
Notation "a <= b" := (Unary AtLeastZero (Node (Named Subtract) b a)) : term_scope.
Notation "a < b" := (Unary AboveZero (Node (Named Subtract) b a)) : term_scope.
(** As <=, but its normal form is true if it holds by form for all pool sizes. *)
Notation "a <=: b" := (Node (Named AtLeastZero) (Node (Named Subtract) b a) one) (at level 70) :
  term_scope.
Notation "a /\ b" := (Node (Named And) a b) : term_scope.
Notation "a \/ b" := (Node (Named Or) a b) : term_scope.
Notation "~ a" := (Unary Not a) : term_scope.
Notation "a ~> b" := (Node (Named Or) (Unary Not a) b) (at level 90, right associativity) :
  term_scope.
Notation "a == b" := (a <= b /\ b <= a)%term (at level 70) : term_scope.
Notation "a <=> b" := ((a ~> b) /\ (b ~> a))%term (at level 95) : term_scope.

Local Open Scope term_scope.
Notation Always := (Unary Top zero).
Notation Never := (Unary Bottom zero).
Notation Nonzero a := (0%Z < a \/ a < 0%Z).
Notation Exponential a := (Unary Exp a).
Notation Logarithm a := (Unary Log a).
Notation Iverson a := (Unary Indicator a).
Notation Absolute a := (Node (Named Max) a (- a)).
Notation Total body := (Unary Sum (Lambda body)).
Notation Subset body := (Bind Select zero body).
Notation Every body := (Bind (All states) zero body).
Notation Exists body := (Bind (Any states) zero body).
Notation EveryRound body := (Bind (All naturals) zero body).
Notation EveryDistribution body := (Bind (All distributions) zero body).
Notation Round i := (Bound naturals i).
Notation Masses i := (Bound distributions i).

(** These take terms that have no bound variable, or are under [Closed]. *)
Notation Distribution p := (Node (Named And) (Every (0%Z <= p @ State 0)) (Unary Sum p == 1%Z)).
Notation SumOver A f := (Total (Iverson (A ? State 0) * f @ State 0)).
Notation Distance p q := (Total (Absolute (p @ State 0 - q @ State 0)) / 2%Z).
Notation Agree p q := (Every (p @ State 0 == q @ State 0)).
Local Close Scope term_scope.

(** A lambda is stored under the binder of its type, and under [All] if its type has none. *)
Definition lambda_kind t :=
  match t with Bind (All k) _ _ => k | Bind Sequence _ _ => naturals | _ => states end.
Definition lambda_body t := match t with Bind _ _ body => body | _ => t end.

Fixpoint clauses_of (arity : nat) : Type := match arity with O => list term | S k => term ->
  clauses_of k end.

Fixpoint with_arguments {arity} : clauses_of arity -> list term -> list term :=
  match arity with
  | O => fun clauses _ => clauses
  | S k => fun clauses arguments => with_arguments (clauses (hd zero arguments)) (tl arguments)
  end.

Definition provided (side_condition : bool) (clauses : list term) :=
  if side_condition then clauses else [].

Section Validity.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).

Fixpoint all_valid (clauses : list term) :=
  match clauses with [] => True | c :: rest => valid g c no_values /\ all_valid rest end.

Fixpoint always_valid {arity} : clauses_of arity -> Prop :=
  match arity with O => all_valid | S k => fun clauses => forall a, always_valid (clauses a) end.

Lemma provided_valid side clauses : (side = true -> all_valid clauses) ->
  all_valid (provided side clauses).
Proof. destruct side; simpl; auto. Qed.

Lemma all_valid_app l l' : all_valid l -> all_valid l' -> all_valid (l ++ l').
Proof. induction l; simpl; tauto. Qed.

Lemma all_valid_in l c : all_valid l -> In c l -> truth (eval g c no_values) = true.
Proof. induction l; [easy|]. intros [? ?] [<- | ?]; [now apply valid_iff | auto]. Qed.

Lemma natural_range v : in_range naturals v -> exists t, v = Number (INR t).
Proof. intros [<- [t Ht]%and_comm%natural_iff]. exists t. simpl. now f_equal. Qed.

Lemma distribution_range v : in_range distributions v -> exists d, v = Table d /\ is_distribution d.
Proof. intros (<- & _ & H). now exists (table v). Qed.

Lemma clamp_count t : clamp naturals (Number (INR t)) = Number (INR t).
Proof. apply clamp_id, count_in_range. Qed.

Lemma clamp_start : clamp naturals (Number 0) = Number 0.
Proof. exact (clamp_count 0). Qed.

Lemma clamp_distribution d : is_distribution d -> clamp distributions (Table d) = Table d.
Proof. intros. now apply clamp_id, distribution_in_range. Qed.

Lemma distribution_condition (p : point -> R) :
  ((forall x, 0 <= p x - 0) /\ 0 <= 1 - total p /\ 0 <= total p - 1 <-> is_distribution p)%R.
Proof. split; intros [Hp ?]; (split; [intros x; specialize (Hp x)|]); lra. Qed.
End Validity.

(** The clauses are true for all arguments, in every space. They may call the normaliser. *)
Definition sound arity (clauses : (term -> term) -> clauses_of arity) :=
  forall (n : space) (inhabited : inhabited_space) g normal,
    (forall t e, eval g (normal t) e = eval g t e) -> always_valid g (clauses normal).

Record axiom := Axiom_of {
  instantiate : (term -> term) -> list term -> list term;
  instances_valid : forall (n : space) (inhabited : inhabited_space) g normal,
    (forall t e, eval g (normal t) e = eval g t e) -> forall arguments,
      all_valid g (instantiate normal arguments) }.

Lemma sound_instances {arity clauses} : sound arity clauses ->
  forall (n : space) (inhabited : inhabited_space) g normal,
    (forall t e, eval g (normal t) e = eval g t e) ->
    forall arguments, all_valid g (with_arguments (clauses normal) arguments).
Proof.
  intros H n inhabited g normal Hnormal. specialize (H n inhabited g normal Hnormal). revert H.
  generalize (clauses normal). clear. induction arity; simpl; auto.
Qed.

Definition axiom_of {arity clauses} (H : sound arity clauses) :=
  Axiom_of (fun normal => with_arguments (clauses normal)) (sound_instances H).

(** Starts the proof of [sound], with the arguments in the goal. *)
Ltac start := intros n inhabited g normal normal_ok; cbn [always_valid].

(** Turns the clauses into propositions, after their side conditions were introduced. *)
Ltac read := cbv zeta; cbn [all_valid]; evaluate.

Ltac clauses := repeat match goal with |- _ /\ _ => split | |- True => exact I end.
