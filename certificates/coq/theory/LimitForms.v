(** The translation of `eventually`, and of a limit of a term that is continuous in the rounds of
    loops, as in certificates/rules/general/elaborator_limits.cpp. Both occur only in goals. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Language Scalars Spaces Terms Clauses Tracking ScalarForms SetForms.
From Trilemma Require Import CurationForms Elaboration Convergence.
From Trilemma Require Extended.
Local Open Scope term_scope.

(** ** Eventually *)

Definition from_some_round s body :=
  Bind (Any naturals) zero (EveryRound
    (substitute naturals (normal_form s (Round 1 + Round 0)) (shift 2 1 body))).

Lemma from_some_round_ok {n : space} {inhabited : inhabited_space} g s body e :
  preserves_values g s -> valid g (from_some_round s body) e <->
  Extended.ultimately (fun t => truth (eval g body (push (Number (INR t)) e)) = true).
Proof.
  intros Hs. unfold from_some_round. set (later := substitute _ _ _).
  assert (E : forall a b, valid g later (push (Number (INR b)) (push (Number (INR a)) e)) <->
    truth (eval g body (push (Number (INR (a + b))) e)) = true).
  { intros a b. unfold later. rewrite valid_iff, eval_substitute; rewrite Hs;
      cbn [eval apply_operator apply_form push]; rewrite !clamp_count; cbn [number];
      rewrite <- plus_INR; [|apply count_in_range].
    now rewrite (eval_shift _ _ _ _ _ (push (Number (INR (a + b))) e)) by now intros []. }
  clearbody later. cbn [valid for_some for_each sort_of]. split.
  - intros (v & [a ->]%natural_range & H). exists a. intros t Ht.
    replace t with (a + (t - a))%nat by lia. apply E, H, count_in_range.
  - intros [a H]. exists (Number (INR a)). split; [apply count_in_range|].
    intros v [b ->]%natural_range. apply E, H. lia.
Qed.

Lemma eventually_elaborates (body : expression A_formula) :
  elaborates A_formula (fun n l => Extended.eventually (fun t =>
    denote n body (Number_item t :: l)))
    (fun s least is_exact variables => if is_goal s then
      with Body <- translate s least is_exact body (enter naturals variables);
      finish s (Plain (from_some_round s (term_of Body)) (from_some_round s (condition Body)))
      else None).
Proof.
  intros s least is_exact n inhabited g Hs Hleast Hexact variables l e X Hl.
  destruct (is_goal s) eqn:Hgoal; [|easy]. destruct translate as [Body|] eqn:E; [|easy].
  apply finish_ok; [easy|]. cbn [related term_of condition]. rewrite Hgoal.
  intros Hdefined%from_some_round_ok; [|easy].
  rewrite (eventually_decided _ (fun t => truth (eval g (term_of Body) (push (Number (INR t)) e)))).
  - f_equal. apply eq_true_iff_eq. now rewrite <- valid_iff, from_some_round_ok, decide_iff.
  - apply (ultimately_map Hdefined). intros t.
    refine (_ (translate_ok _ _ _ g Hs Hleast Hexact _ _ _ (Number_item (L.whole (Z.of_nat t)) :: l)
      (push (Number (INR t)) e) _ _ E)).
    + cbn [related]. now rewrite Hgoal.
    + apply describes_enter; auto using count_in_range. simpl. now rewrite INR_IZR_INZ.
Qed.

Definition eventually body := Derived (eventually_elaborates body).

(** ** Limits. A term that depends on the index is a meaning, and an expression for its limit. *)

Record varying c (tends_to : (L.number -> meaning c) -> meaning c -> Prop) := Varying {
  at_index : space -> items -> L.number -> meaning c;
  at_limit : expression c;
  at_limit_ok : forall n l, tends_to (at_index n l) (denote n at_limit l) }.
Arguments at_index {c tends_to}.
Arguments at_limit {c tends_to}.
Arguments at_limit_ok {c tends_to}.

Notation varying_number := (varying A_number approaches).
Notation varying_function := (varying A_function entries_approach).
Notation Varying_number := (Varying A_number approaches).
Notation Varying_function := (Varying A_function entries_approach).

Definition fixed_number x :=
  Varying_number (fun n l _ => denote n x l) x (fun n l => fixed_approaches _).
Definition fixed_function f :=
  Varying_function (fun n l _ => denote n f l) f (fun n l x => fixed_approaches _).

Definition constant_limit (u : varying_number) :=
  Varying_function (fun n l t => L.constant (at_index u n l t)) (Op1 constant_form (at_limit u))
    (fun n l _ => at_limit_ok u n l).

Definition scalar1_limit {f r} (H : strict1 f r) (Hf : continuous1 f) (u : varying_number) :=
  Varying_number (fun n l t => f (at_index u n l t)) (Op1 (scalar1 H) (at_limit u))
    (fun n l => Hf _ _ (at_limit_ok u n l)).
Definition scalar2_limit {f r} (H : strict2 (@number) f r) (Hf : continuous2 f)
    (u w : varying_number) :=
  Varying_number (fun n l t => f (at_index u n l t) (at_index w n l t))
    (Op2 (scalar2 H) (at_limit u) (at_limit w))
    (fun n l => Hf _ _ _ _ (at_limit_ok u n l) (at_limit_ok w n l)).
Definition pointwise1_limit {f r} (H : strict1 f r) (Hf : continuous1 f) (u : varying_function) :=
  Varying_function (fun n l t => L.each f (at_index u n l t)) (Op1 (pointwise1 H) (at_limit u))
    (fun n l x => Hf _ _ (at_limit_ok u n l x)).
Definition pointwise2_limit {f r} (H : strict2 (@number) f r) (Hf : continuous2 f)
    (u w : varying_function) :=
  Varying_function (fun n l t => L.each2 f (at_index u n l t) (at_index w n l t))
    (Op2 (pointwise2 H) (at_limit u) (at_limit w))
    (fun n l x => Hf _ _ _ _ (at_limit_ok u n l x) (at_limit_ok w n l x)).

Definition scalar_power_limit k (u : varying_number) :=
  Varying_number (fun n l t => L.power (at_index u n l t) (L.whole (Z.of_N k)))
    (Op2 (scalar2 power_form) (at_limit u) (Literal (Z.of_N k)))
    (fun n l => power_continuous k _ _ (at_limit_ok u n l)).
Definition pointwise_power_limit k (u : varying_function) :=
  Varying_function (fun n l t x => L.power (at_index u n l t x) (L.whole (Z.of_N k)))
    (Op2 (pointwise2 power_form) (at_limit u) (Op1 constant_form (Literal (Z.of_N k))))
    (fun n l x => power_continuous k _ _ (at_limit_ok u n l x)).

Definition value_at_limit (u : varying_function) (x : expression A_state) :=
  Varying_number (fun n l t => L.value_at (at_index u n l t) (denote n x l))
    (Op2 value_at_form (at_limit u) x) (fun n l => value_at_continuous _ _ _ (at_limit_ok u n l)).

Definition reduction_limit {reduce r} (H :
  translates2 A_function A_set A_number (fun _ => reduce) r)
    (Hreduce : continuous_reduction reduce) (u : varying_function) (A : expression A_set) :=
  Varying_number (fun n l t => reduce (at_index u n l t) (denote n A l)) (Op2 H (at_limit u) A)
    (fun n l => Hreduce _ _ _ (at_limit_ok u n l)).
Definition sum_over_limit := reduction_limit sum_over_form sum_over_continuous.
Definition min_over_limit := reduction_limit min_over_form min_over_continuous.
Definition max_over_limit := reduction_limit max_over_form max_over_continuous.

Definition E_limit (p : expression A_function) (u : varying_function) :=
  Varying_number (fun n l t => L.E (denote n p l) (at_index u n l t)) (Op2 E_form p (at_limit u))
    (fun n l => E_continuous _ _ _ (at_limit_ok u n l)).

Definition round_limit {r k} (Hr : shifts r k) (p : expression A_process) :=
  Varying_function (fun n l t => L.round (denote n p l) (r t)) (Op1 limit_form p)
    (fun n l => round_approaches _ Hr).

Definition round_expectation_limit {r k} (Hr : shifts r k) (p : expression A_process)
    (Hp : forall n l, is_loop (denote n p l)) (u : varying_function) :=
  let total := sum_over_limit (pointwise2_limit multiply_form multiply_continuous
    (round_limit Hr p) u)
    (Op0 X_form) in
  Varying_number (fun n l t => L.E (L.round (denote n p l) (r t)) (at_index u n l t))
    (at_limit total)
    (fun n l => refined_approaches _ _ _ (at_limit_ok total n l)
      (fun t v => round_expectation _ _ _ _ (Hp n l))).

Lemma limit_elaborates {form} (Hform : is_limit form) (u : varying_number) :
  elaborates A_number (fun n l => form (at_index u n l)) (fun s least is_exact variables =>
    if is_goal s then translate s least is_exact (at_limit u) variables else None).
Proof.
  intros s least is_exact n inhabited g Hs Hleast Hexact variables l e X Hl.
  destruct (is_goal s) eqn:Hgoal; [intros E | easy].
  generalize (translate_ok _ _ _ g Hs Hleast Hexact _ _ _ _ _ _ Hl E). cbn [related]. rewrite Hgoal.
  intros H Hdefined. exact (Hform _ _ _ (at_limit_ok u n l) (H Hdefined)).
Qed.

Lemma entry_limits_elaborate {form} (Hform : is_limit form) (u : varying_function) :
  elaborates A_function (fun n l x => form (fun t => at_index u n l t x))
    (fun s least is_exact variables => if is_goal s then
      with X <- translate s least is_exact (at_limit u) variables;
      Some (Plain (term_of X) (condition X)) else None).
Proof.
  intros s least is_exact n inhabited g Hs Hleast Hexact variables l e X Hl.
  destruct (is_goal s) eqn:Hgoal; [|easy]. destruct translate eqn:E; [intros [= <-] | easy].
  destruct (translate_ok _ _ _ g Hs Hleast Hexact _ _ _ _ _ _ Hl E) as [H _]. split; [|easy].
  rewrite Hgoal in *. intros z Hdefined. exact (Hform _ _ _ (at_limit_ok u n l _) (H z Hdefined)).
Qed.

Definition take_limit {form} Hform u := Derived (@limit_elaborates form Hform u).
Definition take_entry_limits {form} Hform u := Derived (@entry_limits_elaborate form Hform u).
