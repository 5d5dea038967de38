(** What each form of the claim language means. A term may have no value, which is [None]: Coq's own
    division and logarithm are total, so they are used only inside their domains. *)
From Coq Require Import Reals List Bool Classical.
From Flocq Require Raux.
From Trilemma Require Import Weights Loop.

(** The number of states. They are 0, 1, ... *)
Class space := state_count : nat.

Definition decide (P : Prop) : bool := if ClassicalDedekindReals.sig_not_dec P then true else false.

Lemma decide_spec (P : Prop) : reflect P (decide P).
Proof.
  unfold decide. destruct ClassicalDedekindReals.sig_not_dec;
    [apply ReflectT, NNPP | apply ReflectF]; auto.
Qed.

Lemma decide_true (P : Prop) : P -> decide P = true.
Proof. now destruct (decide_spec P). Qed.

Lemma decide_false (P : Prop) : ~ P -> decide P = false.
Proof. now destruct (decide_spec P). Qed.

(** The infimum of the ratios rho for which u(t) <= C rho^t with some C. For u between 0 and 1 this
    is the lim sup of u(t)^(1/t). *)
Definition outlasts (u : nat -> R) (rho : R) :=
  (rho = 0 \/ 0 <= rho <= 1 /\ ~ exists C, forall t, u t <= C * rho ^ t)%R.

Definition decay_rate (u : nat -> R) : {rate | is_lub (outlasts u) rate}.
Proof.
  apply completeness; [exists 1%R; intros rho [-> | [[_ ?] _]]; auto using Rle_0_1|].
  exists 0%R. now left.
Qed.

Module Language.
Local Open Scope R_scope.

Definition number := option R.
Definition formula := option bool.
Definition state := option nat.
Definition set := option (list nat).
Definition function := nat -> number.
Definition process := nat -> function.

Definition holds (f : formula) := f = Some true.
Definition fails (f : formula) := f = Some false.
(** The body of `exists`. The function makes Coq read its connectives as those of propositions. *)
Definition satisfying (P : Prop) := P.

Definition bind {A B} (a : option A) (f : A -> option B) :=
  match a with Some x => f x | None => None end.
Definition lift (f : R -> R) (a : number) : number := bind a (fun x => Some (f x)).
Definition lift2 {A B} (f : A -> A -> B) (a b : option A) :=
  bind a (fun x => bind b (fun y => Some (f x y))).
Definition choose {A} (c : formula) (a b : option A) := bind c (fun yes => if yes then a else b).
Definition provided {A} (c : formula) (a : option A) := choose c a None.

(** ** Formulas. `and` and `or` read their second part only if the first leaves the result open. *)

Definition negation (a : formula) : formula := bind a (fun x => Some (negb x)).
Definition conjunction (a b : formula) : formula := choose a b (Some false).
Definition disjunction (a b : formula) : formula := choose a (Some true) b.
Definition defined {A} (a : option A) : formula := bind a (fun _ => Some true).
Definition equal : number -> number -> formula := lift2 (fun x y => decide (x = y)).
Definition less : number -> number -> formula := lift2 (fun x y => decide (x < y)).
Definition less_equal : number -> number -> formula := lift2 (fun x y => decide (x <= y)).

(** False if one case is false, true if all are true, and otherwise without value. *)
Definition for_all {A} (domain : A -> Prop) (f : A -> formula) : formula :=
  if decide (exists x, domain x /\ fails (f x)) then Some false
  else if decide (forall x, domain x -> holds (f x)) then Some true else None.

(** ** Numbers *)

Coercion whole (z : Z) : number := Some (IZR z).
Definition integer_of (a : number) : option Z :=
  bind a (fun x => if decide (x = IZR (Raux.Zfloor x)) then Some (Raux.Zfloor x) else None).
Definition is_integer (a : number) : formula := provided (defined (integer_of a)) (Some true).

Definition negate := lift Ropp.
Definition add : number -> number -> number := lift2 Rplus.
Definition subtract : number -> number -> number := lift2 Rminus.
Definition multiply : number -> number -> number := lift2 Rmult.
Definition divide (a b : number) : number := provided (negation (equal b 0%Z)) (lift2 Rdiv a b).
Definition exp := lift Rtrigo_def.exp.
Definition log (a : number) : number := provided (less 0%Z a) (lift ln a).
Definition sqrt (a : number) : number := provided (less_equal 0%Z a) (lift R_sqrt.sqrt a).
Definition abs := lift Rabs.
Definition floor := lift (fun x => IZR (Raux.Zfloor x)).
Definition ceil a := negate (floor (negate a)).
Definition min : number -> number -> number := lift2 Rmin.
Definition max : number -> number -> number := lift2 Rmax.

Definition power (a b : number) : number :=
  match integer_of b with
  | Some z => provided (disjunction (less_equal 0%Z b) (negation (equal a 0%Z))) (lift (fun x =>
    powerRZ x z) a)
  | None => choose (equal a 0%Z) (provided (less 0%Z b) (whole 0)) (exp (multiply b (log a)))
  end.

Definition integers (first last : Z) :=
  map (fun i => first + Z.of_nat i)%Z (seq 0 (Z.to_nat (last - first + 1))).

Definition fold_between (op : number -> number ->
  number) (start : number) (first : Z) (last : number)
    (f : number -> number) : number :=
  bind (integer_of last) (fun last =>
    fold_right (fun i => op (f (whole i))) start (integers first last)).

Definition binomial (n i : number) :=
  fold_between multiply 1%Z 1 i (fun j => divide (subtract (add n 1%Z) j) j).

Definition binomial_cdf (n v k : number) : number :=
  provided (conjunction (is_integer n) (conjunction (less_equal 0%Z n)
           (conjunction (less_equal 0%Z v) (less_equal v 1%Z))))
    (choose (less_equal n k) (whole 1) (fold_between add 0%Z 0 (floor k) (fun i =>
       multiply (binomial n i) (multiply (power v i) (power (subtract 1%Z v) (subtract n i)))))).

Definition forall_between (a b : number) (f : number -> formula) : formula :=
  bind (integer_of (ceil a)) (fun first => bind (integer_of (floor b)) (fun last =>
    for_all (fun k => first <= k <= last)%Z (fun k => f (whole k)))).
Definition exists_between a b (f : number -> formula) :=
  negation (forall_between a b (fun k => negation (f k))).

(** Rounds are read in order, like the parts of an `and`. *)
Fixpoint first_rounds (count : nat) (f : number -> formula) : formula :=
  match count with O => Some true | S t => conjunction (first_rounds t f) (f (Z.of_nat t)) end.
Definition forall_rounds (f : number -> formula) :=
  for_all (fun _ => True) (fun count => first_rounds count f).

(** ** Functions on states *)

Coercion the_state (x : nat) : state := Some x.
Definition same_state : state -> state -> formula := lift2 Nat.eqb.
Definition value_at (f : function) (x : state) : number := bind x f.
Definition entries (values : list number) : function := fun x => nth x values None.
Definition constant (a : number) : function := fun _ => a.
Definition choose_number : formula -> number -> number -> number := choose.
Definition choose_formula : formula -> formula -> formula -> formula := choose.
Definition choose_state : formula -> state -> state -> state := choose.
Definition choose_set : formula -> set -> set -> set := choose.
Definition choose_function (c : formula) (f g : function) : function :=
  fun x => choose c (f x) (g x).
Definition each (op : number -> number) (f : function) : function := fun x => op (f x).
Definition each2 (op : number -> number -> number) (f g : function) : function :=
  fun x => op (f x) (g x).
Definition each3 (op : number -> number -> number -> number) (f g h : function) : function :=
  fun x => op (f x) (g x) (h x).
Definition value (a : number) : R := match a with Some x => x | None => 0 end.
Definition has (members : list nat) x := existsb (Nat.eqb x) members.

Fixpoint select (f : nat -> formula) (members : list nat) : set :=
  match members with
  | nil => Some nil
  | x :: rest => bind (f x) (fun yes =>
    bind (select f rest) (fun l => Some (if yes then x :: l else l)))
  end.

Section States.
Context {n : space}.

(** ** Sets. A set has a value only as a whole. *)

Definition states := seq 0 n.
Definition X : set := Some states.
Definition empty : set := Some nil.
Definition states_where (test : nat -> bool) := filter test states.
Definition set_of (members : list nat) : set := Some (states_where (has members)).
Definition set_operation (op : bool -> bool -> bool) : set -> set -> set :=
  lift2 (fun A B => states_where (fun x => op (has A x) (has B x))).
Definition intersection := set_operation andb.
Definition union := set_operation orb.
Definition difference := set_operation (fun a b => a && negb b).
Definition singleton (x : state) : set := bind x (fun x => set_of (x :: nil)).
Definition member (x : state) (A : set) : formula :=
  bind x (fun x => bind A (fun A => Some (has A x))).
Definition same_set : set -> set -> formula :=
  lift2 (fun A B => forallb (fun x => eqb (has A x) (has B x)) states).
Definition such_that (A : set) (f : nat -> formula) : set := bind A (select f).
Definition nth_state (a : number) : state :=
  bind (integer_of a) (fun z => if (1 <=? z)%Z && (z <=? Z.of_nat n)%Z then Some (Z.to_nat (z - 1))
    else None).

Definition forall_in (A : set) (f : nat -> formula) : formula :=
  bind A (fun A => for_all (fun x => In x A) f).
Definition exists_in A (f : nat -> formula) := negation (forall_in A (fun x => negation (f x))).
Definition everywhere (relation : number -> number -> formula) (f g : function) :=
  forall_in X (fun x => relation (f x) (g x)).

Definition sum_over (f : function) (A : set) : number :=
  bind A (fold_right (fun x => add (f x)) (whole 0)).
Definition extreme (op : number -> number -> number) (f : function) (A : set) : number :=
  bind A (fun A => match A with nil => None | y :: rest =>
    fold_right (fun x => op (f x)) (f y) rest end).
Definition min_over := extreme min.
Definition max_over := extreme max.
Definition argmax (f : function) (A : set) : set :=
  provided (defined (max_over f A)) (such_that A (fun x =>
    forall_in A (fun y => disjunction (same_state y x) (less_equal (f y) (f x))))).
Definition support (f : function) : set := such_that X (fun x => less 0%Z (f x)).
Definition indicator (A : set) : function := fun x => choose (member x A) (whole 1) (whole 0).

(** ** What variables range over *)

Definition is_real (a : number) := defined a.
Definition is_pool (a : number) := conjunction (is_integer a) (less_equal 2%Z a).
Definition is_state (x : state) := member x X.
Definition is_subset (A : set) : formula :=
  bind A (fun A => Some (if list_eq_dec Nat.eq_dec A (states_where (has A)) then true else false)).
Definition is_reward (f : function) := forall_in X (fun x => defined (f x)).
Definition is_dist (p : function) :=
  conjunction (everywhere less_equal (constant 0%Z) p) (equal (sum_over p X) 1%Z).

(** ** Curation. What takes a distribution normalises it first. *)

Definition given (needed f : function) : function := fun x => provided (is_reward needed) (f x).

Definition normalize (f : function) : function :=
  fun x => provided (everywhere less_equal (constant 0%Z) f) (divide (f x) (sum_over f X)).

Definition E (p f : function) : number :=
  sum_over (each2 multiply (normalize p) f) (support (normalize p)).

Definition pool_of (K : number) : option nat :=
  bind (integer_of K) (fun z => if (1 <=? z)%Z then Some (Z.to_nat z) else None).

Definition H (p r : function) (K : number) : function :=
  given (normalize p) (given r (fun x => bind (pool_of K) (fun K =>
    Some (weight n (fun y => value (normalize p y)) (fun y => value (r y)) K x)))).

Definition H_inf (p r : function) : function :=
  given r (each2 divide (each exp r) (constant (E p (each exp r)))).

Definition curate p r K := each2 multiply (normalize p) (H p r K).
Definition curate_inf p r := each2 multiply (normalize p) (H_inf p r).

Definition best_of (p r : function) (K : number) : function := fun x =>
  let p := normalize p in
  let below := sum_over p (such_that X (fun y =>
    conjunction (negation (same_state y x)) (less (r y) (r x)))) in
  let level := sum_over p (such_that X (fun y => disjunction (same_state y x) (equal (r y) (r x))))
    in
  provided (conjunction (is_reward r) (conjunction (is_integer K) (less_equal 1%Z K)))
    (choose (equal (p x) 0%Z) (whole 0)
       (multiply (divide (p x) level) (subtract (power (add below level) K) (power below K)))).

Definition best_of_inf (p r : function) : function :=
  given r (normalize (each2 multiply (normalize p) (indicator (argmax r (support p))))).

(** ** Loops *)

Fixpoint loop (start : function) (step : function -> number -> function) (t : nat) : function :=
  match t with
  | O => normalize start
  | S before => let p := loop start step before in given p (normalize (step p (Z.of_nat before)))
  end.

Definition round (p : process) (t : number) : function :=
  fun x => bind (integer_of t) (fun t => if (0 <=? t)%Z then p (Z.to_nat t) x else None).

Definition limit_of (u : nat -> number) : number :=
  provided (for_all (fun _ => True) (fun t => defined (u t)))
    match ClassicalDedekindReals.sig_not_dec (Cauchy_crit (fun t => value (u t))) with
    | left converges => Some (proj1_sig (R_complete _ (NNPP _ converges)))
    | right _ => None
    end.

Definition limit (p : process) : function := let l x := limit_of (fun t => p t x) in given l l.

(** Some C and some rho < 1 have |p[t](A)| <= C rho^t for all t. *)
Definition decays (p : process) (A : set) : formula :=
  provided (for_all (fun _ => True) (fun t => defined (sum_over (p t) A)))
    (Some (decide (geometric (fun t => value (sum_over (p t) A))))).

Definition rate (p : process) (A : set) : number :=
  provided (for_all (fun _ => True) (fun t => defined (sum_over (p t) A)))
    (Some (proj1_sig (decay_rate (fun t => value (sum_over (p t) A))))).

End States.

Declare Scope claim_scope.
Bind Scope claim_scope with number formula function set.
Notation "[[ a ; .. ; b ]]" := (entries (@cons number a .. (@cons number b nil) ..)) : claim_scope.
Notation "- a" := (negate a) : claim_scope.
Infix "+" := add : claim_scope.
Infix "-" := subtract : claim_scope.
Infix "*" := multiply : claim_scope.
Infix "/" := divide : claim_scope.
Infix "^" := power : claim_scope.
Infix "==" := equal (at level 70, no associativity) : claim_scope.
Infix "<" := less : claim_scope.
Infix "<=" := less_equal : claim_scope.
Notation "~ a" := (negation a) : claim_scope.
Infix "/\" := conjunction : claim_scope.
Infix "\/" := disjunction : claim_scope.
Infix ":&:" := intersection (at level 48, left associativity) : claim_scope.
Infix ":-:" := difference (at level 50, left associativity) : claim_scope.
Infix ":|:" := union (at level 52, left associativity) : claim_scope.
(** With a dot, an operator applies at every state. *)
Infix ".+" := (each2 add) (at level 50, left associativity) : claim_scope.
Infix ".-" := (each2 subtract) (at level 50, left associativity) : claim_scope.
Infix ".*" := (each2 multiply) (at level 40, left associativity) : claim_scope.
Infix "./" := (each2 divide) (at level 40, left associativity) : claim_scope.
Infix ".^" := (each2 power) (at level 30, right associativity) : claim_scope.
Infix ".==" := (everywhere equal) (at level 70, no associativity) : claim_scope.
Infix ".<" := (everywhere less) (at level 70, no associativity) : claim_scope.
Infix ".<=" := (everywhere less_equal) (at level 70, no associativity) : claim_scope.

End Language.
