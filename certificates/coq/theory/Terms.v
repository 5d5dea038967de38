(** The terms of general proofs, their values, and substitution. docs/internals/general-rules.md
    describes the forms. A bound variable is a de Bruijn index. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces.
Local Open Scope R_scope.

Inductive sort := Reals | Integers | Pools | States | Functions | Distributions | Subsets
  | Families | Kernels.
Inductive sign := Unsigned | Nonnegative | Positive.
Record kind := Kind { sort_of : sort; sign_of : sign }.
Inductive type := NumberType | FormulaType | StateType | TableType | SetType | OtherType
  | FamilyType.

Inductive form :=
  | Add | Subtract | Multiply | Divide | Exp | Log | Root | Ceil | Max | Power | Denominator | Cdf
  | Indicator | Apply | Sum | Rate
  | Weight | BestWeight | Iterate | Limit | Index | Choice | NthState | Both
  | AtLeastZero | AboveZero | Same | Member | Decays | Converges | Not | And | Or | Top | Bottom
  | Row.

(** A polynomial is a chain of summands c a + b, and a monomial is a chain of factors a^k b. *)
Inductive operator := Summand (c : Q) | Factor (k : Z) | Clamp (k : kind) | Cast (t : type)
  | Named (f : form).
Coercion Named : form >-> operator.
Inductive binder := Tabulate | Select | Sequence | Recur | All (k : kind) | Any (k : kind)
  | Unroll.

(** The last three are removed by normalisation. [Done] marks a normal form. [Closed] hides all
    bound variables from its term, and [Call] hides all but one, to which it gives a value. *)
Inductive term :=
  | Whole (z : Z)
  | Free (k : kind) (i : positive)
  | Bound (k : kind) (i : nat)
  | Node (o : operator) (a b : term)
  | Bind (o : binder) (a body : term)
  | Done (a : term)
  | Closed (a : term)
  | Call (k : kind) (a body : term).

Notation zero := (Whole 0).
Notation one := (Whole 1).
Notation Unary o a := (Node (Named o) a zero).
Notation Lambda body := (Bind Tabulate zero body).
Notation states := (Kind States Unsigned).
Notation reals := (Kind Reals Unsigned).
Notation naturals := (Kind Integers Nonnegative).
Notation distributions := (Kind Distributions Nonnegative).
Notation State i := (Bound states i).

(** ** Order *)

Definition sort_code s : positive :=
  match s with
  | Reals => 1 | Integers => 2 | Pools => 3 | States => 4 | Functions => 5 | Distributions => 6
  | Subsets => 7 | Families => 8 | Kernels => 9
  end.
Definition kind_code k : positive :=
  match sign_of k with
  | Unsigned => (sort_code (sort_of k))~0~0
  | Nonnegative => (sort_code (sort_of k))~0~1
  | Positive => (sort_code (sort_of k))~1~0
  end.
Definition type_code t : positive :=
  match t with
  | NumberType => 1 | FormulaType => 2 | StateType => 3 | TableType => 4 | SetType => 5
  | OtherType => 6 | FamilyType => 7
  end.
Definition form_code f : positive :=
  match f with
  | Add => 1 | Subtract => 2 | Multiply => 3 | Divide => 4 | Exp => 5 | Log => 6 | Root => 7
  | Ceil => 8 | Max => 9 | Power => 10 | Denominator => 11 | Cdf => 12 | Indicator => 13
  | Apply => 14 | Sum => 15 | Rate => 16 | Weight => 17 | BestWeight => 18 | Iterate => 19
  | Limit => 20 | Index => 21 | Choice => 22 | NthState => 23 | Both => 24 | AtLeastZero => 25
  | AboveZero => 26 | Same => 27 | Member => 28 | Decays => 29 | Converges => 30 | Not => 31
  | And => 32 | Or => 33 | Top => 34 | Bottom => 35 | Row => 36
  end.
Definition binder_code o : positive :=
  match o with
  | Tabulate => 1 | Select => 3 | Sequence => 5 | Recur => 7 | Unroll => 9
  | All k => (kind_code k)~0~0 | Any k => (kind_code k)~1~0
  end.

Lemma kind_code_injective a b : kind_code a = kind_code b -> a = b.
Proof. destruct a as [s []], b as [t []]; try discriminate; now destruct s, t. Qed.
Lemma type_code_injective a b : type_code a = type_code b -> a = b.
Proof. now destruct a, b. Qed.
Lemma form_code_injective a b : form_code a = form_code b -> a = b.
Proof.
  intros E. assert (H : (form_code a =? form_code b)%positive = true) by now apply Pos.eqb_eq.
  clear E. destruct a, b; try exact (False_ind _ (diff_false_true H)); reflexivity.
Qed.
Lemma binder_code_injective a b : binder_code a = binder_code b -> a = b.
Proof. destruct a, b; try easy; now intros [= ->%kind_code_injective]. Qed.

Notation lexical first second := (match first with Eq => second | Lt => Lt | Gt => Gt end).

Definition operator_rank o : positive :=
  match o with Summand _ => 1 | Factor _ => 2 | Clamp _ => 3 | Cast _ => 4 | Named _ => 5 end.
Definition compare_operators a b :=
  match a, b with
  | Named f, Named h => (form_code f ?= form_code h)%positive
  | Summand c, Summand d => lexical (Qnum c ?= Qnum d)%Z (Qden c ?= Qden d)%positive
  | Factor j, Factor k => (j ?= k)%Z
  | Clamp j, Clamp k => (kind_code j ?= kind_code k)%positive
  | Cast s, Cast t => (type_code s ?= type_code t)%positive
  | _, _ => (operator_rank a ?= operator_rank b)%positive
  end.

Definition term_rank t : positive :=
  match t with
  | Whole _ => 1 | Free _ _ => 2 | Bound _ _ => 3 | Node _ _ _ => 4 | Bind _ _ _ => 5 | _ => 6
  end.

(** A total order on normal forms. The second operand, often a state, tends to differ sooner. *)
Fixpoint compare s t :=
  match s, t with
  | Whole y, Whole z => (y ?= z)%Z
  | Free j h, Free k i => lexical (h ?= i)%positive (kind_code j ?= kind_code k)%positive
  | Bound j h, Bound k i => lexical (h ?= i)%nat (kind_code j ?= kind_code k)%positive
  | Node o a b, Node o' a' b' =>
    lexical (compare_operators o o') (lexical (compare b b') (compare a a'))
  | Bind o a b, Bind o' a' b' =>
    lexical (binder_code o ?= binder_code o')%positive (lexical (compare a a') (compare b b'))
  | _, _ => if (term_rank s <? term_rank t)%positive then Lt else Gt
  end.

Lemma lexical_eq (a b : comparison) : lexical a b = Eq -> a = Eq /\ b = Eq.
Proof. now destruct a. Qed.

Ltac decode_comparisons := repeat match goal with
  | H : lexical _ _ = Eq |- _ => apply lexical_eq in H as [? ?]
  | H : (_ ?= _)%positive = Eq |- _ => apply Pos.compare_eq in H
  | H : (_ ?= _)%Z = Eq |- _ => apply Z.compare_eq in H
  | H : (_ ?= _)%nat = Eq |- _ => apply Nat.compare_eq in H
  end.

Lemma compare_operators_eq a b : compare_operators a b = Eq -> a = b.
Proof.
  destruct a as [[u v]| | | |], b as [[u' v']| | | |]; try discriminate;
    cbn [compare_operators Qnum Qden];
    intros; decode_comparisons; subst; f_equal;
    auto using kind_code_injective, type_code_injective, form_code_injective.
Qed.

Lemma compare_eq s : forall t, compare s t = Eq -> s = t.
Proof.
  induction s; intros []; try discriminate; cbn [compare]; intros; decode_comparisons; f_equal;
    auto using kind_code_injective, binder_code_injective, compare_operators_eq.
Qed.

Definition same_term s t := match compare s t with Eq => true | _ => false end.
Definition same_kind j k := (kind_code j =? kind_code k)%positive.

Lemma same_term_eq s t : same_term s t = true -> s = t.
Proof. unfold same_term. destruct compare eqn:E; try easy. now apply compare_eq in E. Qed.
Lemma same_kind_eq j k : same_kind j k = true -> j = k.
Proof. now intros ?%Pos.eqb_eq%kind_code_injective. Qed.

(** The operands of t, if it has the form f. *)
Definition operands f t :=
  match t with
  | Node (Named h) a b => if (form_code f =? form_code h)%positive then Some (a, b) else None
  | _ => None
  end.
Definition has_form f t := if operands f t then true else false.

Lemma operands_eq f t a b : operands f t = Some (a, b) -> t = Node f a b.
Proof.
  destruct t as [| | |[]| | | |]; try easy. simpl.
  case Pos.eqb_spec; [now intros ->%form_code_injective [= -> ->] | easy].
Qed.

(** ** Variables *)

Fixpoint shift amount depth t :=
  match t with
  | Bound k i => if (i <? depth)%nat then t else Bound k (amount + i)
  | Node o a b => Node o (shift amount depth a) (shift amount depth b)
  | Bind o a b => Bind o (shift amount depth a) (shift amount (S depth) b)
  | Done a => Done (shift amount depth a)
  | Call k a b => Call k (shift amount depth a) b
  | _ => t
  end.
Definition lift := shift 1 0.

(** Whether all variables pass a test. A bound one is tested by its index outside of t. *)
Fixpoint all_bound (test : nat -> bool) t :=
  match t with
  | Bound _ i => test i
  | Node _ a b => if all_bound test a then all_bound test b else false
  | Bind _ a b =>
    if all_bound test a then all_bound (fun i => match i with O => true | S j => test j end) b
    else false
  | Done a | Call _ a _ => all_bound test a
  | _ => true
  end.
Definition closed_below depth := all_bound (fun i => i <? depth)%nat.

Fixpoint all_free (test : kind -> positive -> bool) t :=
  match t with
  | Free k i => test k i
  | Node _ a b | Bind _ a b | Call _ a b => if all_free test a then all_free test b else false
  | Done a | Closed a => all_free test a
  | _ => true
  end.
Definition is_fresh i := all_free (fun _ j => negb (i =? j)%positive).

(** A result says whether it differs from its argument by more than indices. The parts that do not
    are marked, so that they are not normalised again. *)
Definition mark (result : bool * term) := if fst result then snd result else Done (snd result).
Definition rebuild (make : term -> term -> term) (a b : bool * term) :=
  if fst a || fst b then (true, make (mark a) (mark b)) else (false, make (snd a) (snd b)).

Fixpoint substitute_at k v depth t : bool * term :=
  match t with
  | Bound j i =>
    match (i ?= depth)%nat with
    | Lt => (false, t)
    | Gt => (false, Bound j (pred i))
    | Eq => let w := match depth with O => v | _ => shift depth 0 v end in
      (true, if same_kind j k then Done w else Node (Clamp j) w zero)
    end
  | Node o a b => rebuild (Node o) (substitute_at k v depth a) (substitute_at k v depth b)
  | Bind o a b => rebuild (Bind o) (substitute_at k v depth a) (substitute_at k v (S depth) b)
  | Done a => substitute_at k v depth a
  | Call j a b => (true, Call j (mark (substitute_at k v depth a)) b)
  | Closed _ => (true, t)
  | _ => (false, t)
  end.

(** The normal form [body], with the normal form v of kind k for its innermost variable. *)
Definition substitute k v body := mark (substitute_at k v 0 body).

Fixpoint unshift depth t :=
  match t with
  | Bound k i => if (i <? depth)%nat then t else Bound k (pred i)
  | Node o a b => Node o (unshift depth a) (unshift depth b)
  | Bind o a b => Bind o (unshift depth a) (unshift (S depth) b)
  | _ => t
  end.

(** t outside of the innermost binder, if it does not depend on it. *)
Definition lower t :=
  if all_bound (fun i => match i with O => false | _ => true end) t
  then let u := unshift 0 t in if same_term (lift u) t then Some u else None else None.

(** ** Types *)

Definition sort_type s :=
  match s with
  | States => StateType | Functions | Distributions => TableType | Subsets => SetType
  | Families | Kernels => FamilyType
  | _ => NumberType
  end.

Definition type_of t :=
  match t with
  | Whole _ | Node (Summand _ | Factor _) _ _ => NumberType
  | Free k _ | Bound k _ | Node (Clamp k) _ _ => sort_type (sort_of k)
  | Node (Cast ty) _ _ => ty
  | Node (Named f) _ _ =>
    match f with
    | Weight | BestWeight | Iterate | Limit | Index | Row => TableType
    | Choice | NthState => StateType
    | Both => OtherType
    | AtLeastZero | AboveZero | Same | Member | Decays | Converges | Not | And | Or | Top
    | Bottom => FormulaType
    | _ => NumberType
    end
  | Bind Tabulate _ _ => TableType
  | Bind Select _ _ => SetType
  | Bind Unroll _ _ => NumberType
  | Bind (All _ | Any _) _ _ => FormulaType
  | _ => OtherType
  end.

Definition cast ty t :=
  if (type_code (type_of t) =? type_code ty)%positive then t else Node (Cast ty) t zero.

Definition has_sign s r := match s with Unsigned => True | Nonnegative => 0 <= r | Positive =>
  0 < r end.

Lemma positive_has_sign s r : 0 < r -> has_sign s r.
Proof. destruct s; simpl; lra. Qed.

Section Values.
Context {n : space} {inhabited : inhabited_space}.

(** ** Values. A projection of another type's value is positive, so that it has every sign. *)

Inductive value :=
  | Number (r : R) | Truth (b : bool) | Point (x : point) | Table (f : point -> R)
  | Members (A : point -> bool) | Rounds (q : nat -> point -> R) | Pair (a b : value).

Definition number v := match v with Number r => r | _ => 1 end.
Definition truth v := match v with Truth b => b | _ => false end.
Definition state v := match v with Point x => x | _ => point_at 0 end.
Definition table v := match v with Table f => f | _ => fun _ => 1 end.
Definition members v := match v with Members A => A | _ => fun _ => false end.
Definition rounds v := match v with Rounds q => q | _ => fun _ _ => 1 end.
Definition first v := match v with Pair a _ => a | _ => v end.
Definition second v := match v with Pair _ b => b | _ => v end.

Definition coerce ty v :=
  match ty with
  | NumberType => Number (number v) | FormulaType => Truth (truth v) | StateType => Point (state v)
  | TableType => Table (table v) | SetType => Members (members v) | OtherType => v
  | FamilyType => Rounds (rounds v)
  end.

Definition constraint k v :=
  match sort_of k with
  | Reals => has_sign (sign_of k) (number v)
  | Integers => has_sign (sign_of k) (number v) /\ integral (number v)
  | Pools => 2 <= number v /\ integral (number v)
  | Functions => forall x, has_sign (sign_of k) (table v x)
  | Distributions => (forall x, has_sign (sign_of k) (table v x)) /\ is_distribution (table v)
  | States | Subsets => True
  | Families => forall i x, has_sign (sign_of k) (rounds v i x)
  | Kernels => forall i, (forall x, has_sign (sign_of k) (rounds v i x)) /\
    is_distribution (rounds v i)
  end.
Definition in_range k v := coerce (sort_type (sort_of k)) v = v /\ constraint k v.

(** A variable reads its value through this, so it is in its range in every environment. *)
Definition clamp k v :=
  match sort_of k with
  | States => Point (state v)
  | Subsets => Members (members v)
  | Functions | Distributions => if decide (in_range k v) then v else Table uniform
  | Families | Kernels => if decide (in_range k v) then v else Rounds (fun _ => uniform)
  | _ => if decide (in_range k v) then v else Number 2
  end.

Lemma clamp_in_range k v : in_range k (clamp k v).
Proof.
  pose proof uniform_positive. pose proof uniform_distribution.
  assert (integral 2) by now exists 2%Z. assert (0 < 2) by lra.
  destruct k as [[] s]; unfold clamp; cbn [sort_of]; try (case decide_spec; [easy | intros _]);
    (split; [easy|]); unfold constraint; simpl; auto using positive_has_sign, Rle_refl.
Qed.

Lemma clamp_id k v : in_range k v -> clamp k v = v.
Proof. intros H. destruct k as [[] s]; unfold clamp; cbn [sort_of];
  now rewrite ?decide_true || apply H. Qed.

Definition apply_form f a b :=
  match f with
  | Add => Number (number a + number b)
  | Subtract => Number (number a - number b)
  | Multiply => Number (number a * number b)
  | Divide => Number (number a / number b)
  | Exp => Number (exp (number a))
  | Log => Number (log_abs (number a))
  | Root => Number (sqrt (number a))
  | Ceil => Number (ceiling (number a))
  | Max => Number (Rmax (number a) (number b))
  | Power => Number (natural_power (number a) (number b))
  | Denominator => Number (number a)
  | Cdf => Number (binomial_mass (number (first a)) (number (second a)) (number b))
  | Indicator => Number (ind (truth a))
  | Apply => Number (table a (state b))
  | Sum => Number (total (table a))
  | Rate => Number (proj1_sig (decay_rate (fun t => total_over (members b) (rounds a t))))
  | Weight => Table (weigh pool_weight (table (first a)) (table (second a)) (number b))
  | BestWeight => Table (weigh best_weight (table (first a)) (table (second a)) (number b))
  | Iterate => Table (round_at (rounds a) (number b))
  | Limit => Table (limit_table (rounds a))
  | Index => Table (rounds a (to_count (number b)))
  | Choice => Point (choice (table a) (members b))
  | NthState => Point (point_at (pred (to_count (number a))))
  | Both => Pair a b
  | AtLeastZero => Truth (decide (0 <= number a))
  | AboveZero => Truth (decide (0 < number a))
  | Same => Truth (decide (state a = state b))
  | Member => Truth (members a (state b))
  | Decays => Truth (decide (geometric (fun t => total_over (members b) (rounds a t))))
  | Converges => Truth (decide (converges (rounds a)))
  | Not => Truth (negb (truth a))
  | And => Truth (truth a && truth b)
  | Or => Truth (truth a || truth b)
  | Top => Truth true
  | Bottom => Truth false
  | Row => Table (rounds a (index (state b)))
  end.

Definition apply_operator o a b :=
  match o with
  | Summand c => Number (Q2R c * number a + number b)
  | Factor k => Number (atom_power (number a) k * number b)
  | Clamp k => clamp k a
  | Cast ty => coerce ty a
  | Named f => apply_form f a b
  end.

Fixpoint unroll_steps start (step : R -> nat -> R) count :=
  match count with O => start | S t => step (unroll_steps start step t) t end.
Definition unroll start step r :=
  if decide (natural r) then unroll_steps start step (to_count r) else start.

(** [Unroll] is the term `recurrence`. Its operand is the start and the index, and its body is a
    sequence of constant functions. *)
Definition apply_binder o a (body : value -> value) :=
  match o with
  | Tabulate => Table (fun x => number (body (Point x)))
  | Select => Members (fun x => truth (body (Point x)))
  | Sequence => Rounds (fun t => table (body (Number (INR t))))
  | Recur => Rounds (orbit (table a) (fun d => rounds (body (Table d))))
  | All k => Truth (decide (forall v, in_range k v -> truth (body v) = true))
  | Any k => Truth (decide (exists v, in_range k v /\ truth (body v) = true))
  | Unroll => Number (unroll (number (first a)) (fun u t => rounds (body (Number u)) t (point_at 0))
      (number (second a)))
  end.

Definition push (v : value) (e : nat -> value) i := match i with O => v | S j => e j end.
Definition no_values (_ : nat) := Number 0.

(** g gives the values of the free variables, and e those of the bound ones. *)
Fixpoint eval (g : positive -> value) t e :=
  match t with
  | Whole z => Number (IZR z)
  | Free k i => clamp k (g i)
  | Bound k i => clamp k (e i)
  | Node o a b => apply_operator o (eval g a e) (eval g b e)
  | Bind o a b => apply_binder o (eval g a e) (fun v => eval g b (push v e))
  | Done a => eval g a e
  | Closed a => eval g a no_values
  | Call k a b => eval g b (push (clamp k (eval g a e)) no_values)
  end.

Lemma eval_shift g amount t : forall depth e e',
  (forall i, e' i = e (if (i <? depth)%nat then i else (amount + i)%nat)) ->
  eval g (shift amount depth t) e = eval g t e'.
Proof.
  induction t; intros depth e e' He; cbn [shift eval]; auto.
  - rewrite He. now case Nat.ltb.
  - f_equal; auto.
  - f_equal; auto. extensionality v. apply IHt2. intros [|i]; [easy|]. cbn [push]. rewrite He.
    change (S i <? S depth)%nat with (i <? depth)%nat. rewrite Nat.add_succ_r. now case Nat.ltb.
  - now rewrite (IHt1 depth e e').
Qed.

Lemma eval_lift g t v e : eval g (lift t) (push v e) = eval g t e.
Proof. now apply eval_shift. Qed.

Lemma eval_lower g t u : lower t = Some u -> forall v e, eval g t (push v e) = eval g u e.
Proof.
  unfold lower. case all_bound; [|easy]. destruct same_term eqn:E; [|easy]. intros [= <-] v e.
  apply same_term_eq in E. rewrite <- E at 1. apply eval_lift.
Qed.

Lemma eval_bound g t : forall test e e', all_bound test t = true ->
  (forall i, test i = true -> e i = e' i) -> eval g t e = eval g t e'.
Proof.
  induction t; intros test e e'; cbn [all_bound eval]; eauto.
  - intros. f_equal. auto.
  - intros [? ?]%andb_true_iff ?. f_equal; eauto.
  - intros [? H]%andb_true_iff ?. f_equal; eauto. extensionality v. apply (IHt2 _ _ _ H).
    intros [|i]; simpl; auto.
  - intros. now rewrite (IHt1 test e e').
Qed.

Lemma eval_closed g t e e' : closed_below 0 t = true -> eval g t e = eval g t e'.
Proof. intros H. now apply (eval_bound g t _ _ _ H). Qed.

Lemma eval_closed_body g t v e e' :
  closed_below 1 t = true -> eval g t (push v e) = eval g t (push v e').
Proof. intros H. apply (eval_bound g t _ _ _ H). now intros []. Qed.

Lemma eval_free test g g' t : (forall k i, test k i = true -> clamp k (g i) = clamp k (g' i)) ->
  all_free test t = true -> forall e, eval g t e = eval g' t e.
Proof.
  intros Hg. induction t; cbn [all_free eval]; auto; intros [? ?]%andb_true_iff e;
    [f_equal; auto | f_equal; [|extensionality v]; auto | rewrite IHt1; auto].
Qed.

Lemma eval_mark g result e : eval g (mark result) e = eval g (snd result) e.
Proof. now destruct result as [[]]. Qed.

Lemma eval_substitute_at g k v t : forall depth e e',
  in_range k (e' depth) -> e' depth = eval g v (fun i => e (depth + i)%nat) ->
  (forall i, (i < depth)%nat -> e' i = e i) -> (forall i, (depth <= i)%nat -> e' (S i) = e i) ->
  eval g (snd (substitute_at k v depth t)) e = eval g t e'.
Proof.
  induction t; intros depth e e' Hk Hv Hlow Hhigh; cbn [substitute_at]; auto.
  - destruct (Nat.compare_spec i depth) as [->| |]; cbn [snd eval].
    + assert (Hw : eval g match depth with O => v | _ => shift depth 0 v end e = e' depth).
      { rewrite Hv. destruct depth; [easy | now apply eval_shift]. }
      destruct same_kind eqn:E; cbn [eval apply_operator]; rewrite Hw; [|easy].
      apply same_kind_eq in E as ->. now rewrite clamp_id.
    + now rewrite Hlow.
    + destruct i; [lia|]. now rewrite Hhigh by lia.
  - unfold rebuild. case orb; cbn [snd eval]; rewrite ?eval_mark; f_equal; auto.
  - unfold rebuild. case orb; cbn [snd eval]; rewrite ?eval_mark; f_equal; auto; extensionality w;
      rewrite ?eval_mark; apply IHt2; auto; intros [|i] ?; simpl; auto with arith; lia.
  - now apply IHt.
  - cbn [snd eval]. now rewrite eval_mark, (IHt1 depth e e').
Qed.

Lemma eval_substitute g k v body e : in_range k (eval g v e) ->
  eval g (substitute k v body) e = eval g body (push (eval g v e) e).
Proof. intros. unfold substitute. rewrite eval_mark. apply eval_substitute_at; easy. Qed.

Lemma eval_typed g t e : coerce (type_of t) (eval g t e) = eval g t e.
Proof.
  destruct t as [| | |[| | |[]|[]]|[]| | |]; try reflexivity; apply clamp_in_range.
Qed.

Lemma eval_cast g ty t e : eval g (cast ty t) e = coerce ty (eval g t e).
Proof.
  unfold cast. case Pos.eqb_spec; [intros <-%type_code_injective; now rewrite eval_typed | easy].
Qed.

Lemma point_in_range x : in_range states (Point x).
Proof. easy. Qed.

Lemma real_in_range u : in_range reals (Number u).
Proof. easy. Qed.

Lemma count_in_range t : in_range naturals (Number (INR t)).
Proof. split; [easy|]. apply and_comm, natural_iff, natural_INR. Qed.

Lemma distribution_in_range d : is_distribution d -> in_range distributions (Table d).
Proof. intros H. repeat split; apply H. Qed.

(** ** Formulas as propositions *)

Definition for_each k (P : value -> Prop) :=
  match sort_of k with States => forall x, P (Point x) | _ => forall v, in_range k v -> P v end.
Definition for_some k (P : value -> Prop) :=
  match sort_of k with States => exists x, P (Point x) | _ => exists v, in_range k v /\ P v end.

Lemma for_each_iff k P : for_each k P <-> forall v, in_range k v -> P v.
Proof.
  destruct k as [[] s]; try reflexivity. split; [intros H v [<- _]; apply H | intros H x;
    now apply H].
Qed.

Lemma for_some_iff k P : for_some k P <-> exists v, in_range k v /\ P v.
Proof.
  destruct k as [[] s]; try reflexivity.
  split; [intros [x ?]; now exists (Point x) | intros (v & [<- _] & H); now exists (state v)].
Qed.

Fixpoint valid (g : positive -> value) t e :=
  match t with
  | Node AtLeastZero a _ => 0 <= number (eval g a e)
  | Node AboveZero a _ => 0 < number (eval g a e)
  | Node Same a b => state (eval g a e) = state (eval g b e)
  | Node Decays a b =>
    geometric (fun t => total_over (members (eval g b e)) (rounds (eval g a e) t))
  | Node Converges a _ => converges (rounds (eval g a e))
  | Node And a b => valid g a e /\ valid g b e
  | Node Or (Node Not a _) b => valid g a e -> valid g b e
  | Node Or a b => valid g a e \/ valid g b e
  | Node Not a _ => ~ valid g a e
  | Node Top _ _ => True
  | Bind (All k) _ b => for_each k (fun v => valid g b (push v e))
  | Bind (Any k) _ b => for_some k (fun v => valid g b (push v e))
  | _ => truth (eval g t e) = true
  end.

Lemma valid_or g a b e : valid g (Node Or a b) e <-> valid g a e \/ valid g b e.
Proof.
  destruct a as [| | |[| | | |[]]| | | |]; try reflexivity. cbn [valid].
  destruct (decide_spec (valid g a1 e)); tauto.
Qed.

Lemma valid_iff g t : forall e, valid g t e <-> truth (eval g t e) = true.
Proof.
  induction t as [| | |[| | | |[]] a Ha b Hb|[] a _ b Hb| | |]; intros e; try reflexivity;
    rewrite ?valid_or; cbn [valid eval apply_operator apply_form apply_binder truth];
    rewrite ?decide_iff; try reflexivity.
  - now rewrite Ha, negb_true_iff, not_true_iff_false.
  - now rewrite Ha, Hb, andb_true_iff.
  - now rewrite Ha, Hb, orb_true_iff.
  - easy.
  - rewrite for_each_iff. now setoid_rewrite Hb.
  - rewrite for_some_iff. now setoid_rewrite Hb.
Qed.

End Values.

(** Reduces the value of a term whose outer forms are known. *)
Ltac evaluate :=
  cbn [valid eval apply_operator apply_form apply_binder number truth state table members rounds
    first
       second coerce push for_each for_some sort_of sign_of] in *;
  repeat change (clamp states ?v) with (Point (state v)) in *;
  cbn [number truth state table members rounds] in *.

(** One case for each branch of the outermost tests in the goal, with what the test shows. *)
Ltac decode := repeat match goal with
  | H : _ && _ = true |- _ => apply andb_true_iff in H as [? ?]
  | H : same_term _ _ = true |- _ => apply same_term_eq in H
  | H : same_kind _ _ = true |- _ => apply same_kind_eq in H
  | H : operands _ _ = Some ?p |- _ => (is_var p; destruct p) || apply operands_eq in H
  | H : Some _ = Some _ |- _ => injection H as H
  end.

Ltac branch := match goal with
  | |- context [match ?test with _ => _ end] =>
    lazymatch test with context [match _ with _ => _ end] => fail | _ => idtac end;
    (is_var test; destruct test) || destruct test eqn:?
  end; decode; subst.
