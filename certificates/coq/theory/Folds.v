(** Calculation with the constants, folds and families of Extended.v. *)
From Coq Require Import Reals List Bool Lia.
From Trilemma Require Import Estimates Arithmetic Language Scalars Functions.
From Trilemma Require Extended.

Section Folds.
Context {chosen : setting}.

Lemma pi_ok : number_ok (Some (Range nil (I.pi (Binary.PtoP bits)))) Extended.pi.
Proof. exists PI. split; [reflexivity | apply near_plain, I.pi_correct]. Qed.

Definition is_natural_ok {a x} (Ha : number_ok a x) : formula_ok _ (Extended.is_natural x) :=
  conjunction_ok (is_integer_ok Ha) (relate less_equal_ok (whole_ok 0) Ha).

Definition factorial_ok : unary_ok _ Extended.factorial := fun a x Ha =>
  provided_ok (is_natural_ok Ha) (fold_between_ok multiply_ok 1 1 Ha (fun b i Hi => Hi)).

Definition binomial_coefficient_ok : binary_ok _ Extended.binomial_coefficient :=
  fun a x b k Ha Hk =>
  provided_ok (conjunction_ok (is_natural_ok Ha) (is_integer_ok Hk))
    (choose_number_ok (relate less_ok Hk (whole_ok 0)) (whole_ok 0)
      (fold_between_ok multiply_ok 1 1 Hk (fun c j Hj =>
        on2 divide_ok (on2 subtract_ok (on2 add_ok Ha (whole_ok 1)) Hj) Hj))).

Definition reduction_ok op (reduce : L.function -> L.set -> L.number) :=
  forall a f b A, function_ok a f -> set_ok b A -> number_ok (op a b) (reduce f A).

Definition product_over (a : nat -> option estimate) (A : L.set) :=
  L.bind A (fold_right (fun x => L.lift2 times (a x)) (whole 1)).

Lemma product_reduction : reduction_ok product_over Extended.product_over.
Proof.
  intros a f [l|] A Ha; [intros -> | easy]. induction l; [apply whole_ok | now apply multiply_ok].
Qed.

Definition sum_reduction : reduction_ok _ L.sum_over := fun a f b A Ha Hb => sum_over_ok Ha Hb.
Definition min_reduction : reduction_ok _ L.min_over := fun a f b A Ha Hb => min_over_ok Ha Hb.
Definition max_reduction : reduction_ok _ L.max_over := fun a f b A Ha Hb => max_over_ok Ha Hb.

Lemma over_set_ok {op reduce} (Hop : reduction_ok op reduce) {b A h f} : set_ok b A ->
  (forall x, number_ok (h x) (f x)) -> number_ok (op h b) (Extended.over_set reduce A f).
Proof. intros Hb Hf. now apply Hop. Qed.

Definition over_range (op : (nat -> option estimate) -> L.set -> option estimate) a b
    (h : option estimate -> option estimate) :=
  L.bind (integer_of (ceil a)) (fun first =>
  L.bind (integer_of (option_map Comparisons.floor_of b)) (fun last =>
    op (fun i => h (whole (first + Z.of_nat i))) (Some (seq 0 (Z.to_nat (last - first + 1)))))).

Lemma over_range_ok {op reduce} (Hop : reduction_ok op reduce) {a x b y h f} :
  number_ok a x -> number_ok b y -> (forall c k, number_ok c k -> number_ok (h c) (f k)) ->
  number_ok (over_range op a b h) (Extended.over_range reduce x y f).
Proof.
  intros Ha Hb Hf. unfold over_range, Extended.over_range.
  generalize (integer_of_ok (on1 ceil_ok Ha)) (integer_of_ok (on1 floor_ok Hb)).
  destruct (integer_of (ceil a)) as [first|]; [|easy]. destruct integer_of as [last|]; [|easy].
  intros -> ->. apply Hop; [|reflexivity]. intros i. apply Hf, whole_ok.
Qed.

(** ** Families *)

Definition family_ok (a : nat -> nat -> option estimate) (u : Extended.family) :=
  forall i, function_ok (a i) (u i).
Definition members (l : list (nat -> option estimate)) i := nth i l (constant None).

Lemma no_members_ok : family_ok (members nil) (Extended.members nil).
Proof. now intros []. Qed.

Lemma add_member_ok {a f l functions} : function_ok a f ->
  family_ok (members l) (Extended.members functions) ->
  family_ok (members (a :: l)) (Extended.members (f :: functions)).
Proof. intros Ha Hl [|i]; [exact Ha | apply Hl]. Qed.

Lemma constant_family_ok {a x} : number_ok a x ->
  family_ok (fun _ => constant a) (Extended.constant_family x).
Proof. intros Ha i y. exact Ha. Qed.

Lemma member_at_ok {a u b i} : family_ok a u -> state_ok b i ->
  function_ok (match b with Some j => a j | None => constant None end) (Extended.member_at u i).
Proof. intros Ha. destruct b; [intros ->; apply Ha | easy]. Qed.

Definition all_members_ok {b A h test a u} (Hb : set_ok b A)
    (Htest : forall c f, function_ok c f -> formula_ok (h c) (test f)) (Ha : family_ok a u) :
    formula_ok _ (Extended.all_members A test u) :=
  forall_in_ok Hb (fun i => Htest _ _ (Ha i)).

Definition compare_members_ok {n : space} {c A op relation a u b v} (Hc : set_ok c A)
    (Hop : relation_ok op relation) (Ha : family_ok a u) (Hb : family_ok b v) :
    formula_ok _ (Extended.compare_members A relation u v) :=
  forall_in_ok Hc (fun i => everywhere_ok Hop (Ha i) (Hb i)).

End Folds.
