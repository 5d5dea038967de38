(** The semantics of the forms of the claim language that Language.v does not define: constants,
    folds, families, recurrences, samples and limits. *)
From Coq Require Import Reals List Bool Classical.
From Trilemma Require Import Language.
Import Language.Language.
Local Open Scope R_scope.

(** ** Numbers *)

Definition pi : number := Some PI.
Definition is_natural (a : number) := conjunction (is_integer a) (less_equal 0%Z a).
Definition factorial (a : number) : number :=
  provided (is_natural a) (fold_between multiply 1%Z 1 a (fun i => i)).
Definition binomial_coefficient (a k : number) : number :=
  provided (conjunction (is_natural a) (is_integer k))
    (choose (less k 0%Z) (whole 0) (binomial a k)).

(** ** Folds. [reduce] is [sum_over], [product_over], [min_over] or [max_over]. *)

Definition product_over (f : function) (A : set) : number :=
  bind A (fold_right (fun x => multiply (f x)) (whole 1)).
Definition over_set (reduce : function -> set -> number) (A : set) (f : nat -> number) : number :=
  reduce f A.
Definition over_range (reduce : function -> set -> number) (a b : number) (f : number -> number)
    : number :=
  bind (integer_of (ceil a)) (fun first => bind (integer_of (floor b)) (fun last =>
    reduce (fun i => f (first + Z.of_nat i)%Z) (Some (seq 0 (Z.to_nat (last - first + 1)))))).

(** ** Families. An index set is a number of elements, which a form takes as its argument [n]. *)

Definition family := nat -> function.
Definition members (l : list function) : family := fun i => nth i l (constant None).
Definition constant_family (a : number) : family := fun _ => constant a.
Definition member_at (u : family) (i : state) : function := fun x => bind i (fun i => u i x).
Definition all_members (A : set) (test : function -> formula) (u : family) : formula :=
  forall_in A (fun i => test (u i)).
Definition compare_members {n : space} (A : set) (relation : number -> number -> formula)
    (u v : family) : formula :=
  forall_in A (fun i => everywhere relation (u i) (v i)).

(** ** Recurrences. The value of coupled recurrences is a nested pair. *)

Fixpoint recurrence {A} (start : A) (step : A -> number -> A) (t : nat) : A :=
  match t with O => start | S before => step (recurrence start step before) (Z.of_nat before) end.
Definition firsts {A B} (a : nat -> A * B) t := fst (a t).
Definition seconds {A B} (a : nat -> A * B) t := snd (a t).

(** As [given] and [round], for numbers. *)
Definition given_number (previous next : number) : number := provided (defined previous) next.
Definition term_at (a : nat -> number) (t : number) : number := round (fun t _ => a t) t O.

(** ** Limits, as an integer tends to infinity *)

Definition ultimately (P : nat -> Prop) := exists first, forall t, (first <= t)%nat -> P t.

Definition eventually (f : number -> formula) : formula :=
  if decide (ultimately (fun t => holds (f (Z.of_nat t)))) then Some true
  else if decide (ultimately (fun t => ~ fails (f (Z.of_nat t)))) then None else Some false.

Definition supremum (P : R -> Prop) : number :=
  match ClassicalDedekindReals.sig_not_dec (bound P /\ exists x, P x) with
  | left H => Some (proj1_sig (completeness P (proj1 (NNPP _ H)) (proj2 (NNPP _ H))))
  | right _ => None
  end.

Definition liminf (f : number -> number) : number :=
  supremum (fun c => holds (eventually (fun t => less_equal (Some c) (f t)))).
Definition limsup (f : number -> number) : number := negate (liminf (fun t => negate (f t))).
Definition lim (f : number -> number) : number := provided (equal (liminf f) (limsup f)) (liminf f).

(** ** Samples. A random value is the map from each observable to its expectation. *)

Definition random A := (A -> number) -> number.
Definition surely {A} (a : A) : random A := fun f => f a.

Fixpoint draws {n : space} (d : function) (count : nat) : random (list nat) := fun f =>
  match count with O => f nil | S k => E d (fun x => draws d k (fun l => f (x :: l))) end.
Definition empirical (l : list nat) : function :=
  fun x => divide (Z.of_nat (count_occ Nat.eq_dec l x)) (Z.of_nat (length l)).

(** [rest] at the empirical distribution of [size] independent draws from d. *)
Definition sample {n : space} {A} (d : function) (size : number) (rest : function -> random A)
    : random A := fun f =>
  match provided (is_reward (normalize d)) (pool_of size) with
  | Some count => draws d count (fun l => rest (empirical l) f)
  | None => rest (constant None) f
  end.

(** Extends [path], which is known up to round t, by [count] rounds. *)
Fixpoint extend {A} (step : A -> number -> random A) (count t : nat) (path : nat -> A)
    : random (nat -> A) := fun f =>
  match count with
  | O => f path
  | S k => step (path t) (Z.of_nat t) (fun next =>
      extend step k (S t) (fun u => if u <=? t then path u else next) f)
  end.

(** 0 unless t is an integer. Such a round has no value on any path, so it needs no draws. *)
Definition round_index (t : number) : Z := match integer_of t with Some z => z | None => 0%Z end.
Definition max_round (t u : number) : number := Z.max (round_index t) (round_index u).

(** The expectation of f, which reads a random recurrence in rounds up to [last]. *)
Definition mean {A} (start : A) (step : A -> number -> random A) (last : number)
    (f : (nat -> A) -> number) : number :=
  extend step (Z.to_nat (round_index last)) 0 (fun _ => start) f.

(** ** The limit of a loop whose next value is [step] of a sample from [source] of its value. Such a
    loop has finitely many values, so it converges only by reaching one that it never leaves. *)
Section Absorption.
Context {n : space}.
Variables (start : function) (source : function -> function) (size : number).
Variable step : function -> function.

Definition advance (q : function) : random function :=
  sample (source q) size (fun drawn => surely (given q (step drawn))).
(** False, rather than without value, if f or g has no value. *)
Definition is_same (f g : function) : formula :=
  match everywhere equal f g with None => Some false | result => result end.
Definition is_absorbing (q : function) : formula :=
  equal (advance q (fun next => choose (is_same next q) (whole 0) (whole 1))) 0%Z.

(** The expectation of f at the absorbing value. It is [otherwise] unless [count] rounds from q
    reach one. *)
Fixpoint mean_within (f : function -> number) (otherwise : number) (count : nat) q : number :=
  choose (is_absorbing q) (f q)
    match count with O => otherwise | S k => advance q (mean_within f otherwise k) end.

(** On a path that reaches no absorbing value, f is applied to a limit that has no value. *)
Definition mean_at_limit (f : function -> number) : number :=
  let absorbed f := lim (term_at (fun count => mean_within f 0%Z count start)) in
  let probability := absorbed (fun _ => whole 1) in
  choose (equal probability 1%Z) (absorbed f)
    (add (absorbed f) (multiply (subtract 1%Z probability) (f (constant None)))).
End Absorption.
