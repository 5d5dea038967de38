(** The normaliser. It applies the rewrites of certificates/terms, and preserves the value of every
    term. Nothing else is proved of it, or needed. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia Classical FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products Formulas Atoms.
Import ListNotations.
Local Open Scope R_scope.

Definition has_type ty t := (type_code (type_of t) =? type_code ty)%positive.
Definition as_number p := cast NumberType (of_polynomial p).
Definition as_formula := cast FormulaType.

Section Step.
(** The space has at least [least] states. *)
Variables (least : nat) (normal : term -> term).

Fixpoint polynomial_of t : polynomial :=
  match t with
  | Whole z => constant (z # 1)
  | Done a => to_polynomial a
  | Node (Summand c) a b => plus (scale c (polynomial_of a)) (polynomial_of b)
  | Node (Factor k) a b =>
    if (k =? 0)%Z then atom t else
    times normal match operands Exp a with
                 | Some (u, _) => exponential normal (scale (k # 1) (numeric normal u))
                 | None => raise normal (polynomial_of a) k
                 end (polynomial_of b)
  | Node Add a b => plus (polynomial_of a) (polynomial_of b)
  | Node Subtract a b => minus (polynomial_of a) (polynomial_of b)
  | Node Multiply a b => times normal (polynomial_of a) (polynomial_of b)
  | Node Divide a b =>
    cancel normal (times normal (polynomial_of a) (raise normal (polynomial_of b) (-1)))
  | Node Denominator a _ => polynomial_of a
  | _ => numeric normal t
  end.

Definition is_distribution_by_form t :=
  if is_mass_table t then true else if is_signed t then is_whole 1 (normal (Unary Sum (Done t)))
    else false.

(** Whether the form of the normal form t shows that it is in the range k. *)
Definition has_kind k t :=
  has_type (sort_type (sort_of k)) t && at_least (sign_of k) (term_sign t) &&
  match sort_of k with
  | Integers => is_integral t
  | Pools | Families | Kernels => false
  | Distributions => is_distribution_by_form t
  | _ => true
  end.

(** Round 0 and up to 8 successor rounds unfold if they are distributions by form. *)
Definition unfolded loop t :=
  match loop with
  | Bind Recur start step =>
    let before k := of_polynomial (minus (to_polynomial t) (constant k)) in
    if is_whole 0 t then Some start
    else if is_natural (before 1%Q) && negb (is_natural (before 9%Q)) then
      let previous := normal (Node Iterate (Done loop) (Done (before 1%Q))) in
      Some (normal (Node Index (substitute distributions previous step) (Done (before 1%Q))))
    else None
  | _ => None
  end.

Definition state_number t :=
  match operands NthState t with
  | Some (i, _) =>
    match constant_value (to_polynomial i) with Some c => small_integer c (Z.of_nat least) | None =>
      None end
  | None => None
  end.

Definition same_states a b :=
  if same_term a b then literal true else
  match state_number a, state_number b with
  | Some (Zpos i), Some (Zpos j) => literal (i =? j)%positive
  | _, _ => ordered Same a b
  end.

(** The form f, applied to the normal forms a and b. *)
Definition combine f a b :=
  match f with
  | Exp => as_number (exponential normal (to_polynomial a))
  | Log => as_number (logarithm normal (to_polynomial a))
  | Ceil => as_number (ceiling_of a)
  | Max => as_number (maximum normal a b)
  | Power => as_number (power_of normal a b)
  | Indicator => as_number (indicator_of normal a)
  | Sum =>
    match a with Bind Tabulate _ body => as_number (sum_polynomial normal (to_polynomial body)) |
      _ => Node f a b end
  | Apply =>
    match a with
    | Bind Tabulate _ body => cast NumberType (normal (substitute states (cast StateType b) body))
    | _ => Node f a b
    end
  | Member =>
    match a with
    | Bind Select _ body => as_formula (normal (substitute states (cast StateType b) body))
    | _ => Node f a b
    end
  | Index =>
    match a with
    | Bind Sequence _ body =>
      if has_kind naturals b then cast TableType (normal (substitute naturals b body)) else Node f a
        b
    | _ => Node f a b
    end
  | Iterate =>
    match unfolded a b with
    | Some next => if is_distribution_by_form next then cast TableType next else Node f a b
    | None => Node f a b
    end
  | AtLeastZero =>
    (* The unused operand 1 asks for the test of a pool size. *)
    as_formula (if (if is_whole 1 b then is_signed (shift_counts normal a) else false) then literal
      true
                else compare_with_zero normal false a)
  | AboveZero => as_formula (compare_with_zero normal true a)
  | Same => same_states a b
  | Not => as_formula (negate a)
  | And => as_formula (join true a b)
  | Or => as_formula (join false a b)
  | _ => Node f a b
  end.

(** No range is empty, so a quantifier whose variable does not occur has no effect. *)
Definition quantify o a body :=
  match o with
  | All _ | Any _ => match lower body with Some f => as_formula f | None => Bind o a body end
  | _ => Bind o a body
  end.

(** The step [inner] of a recurrence, at the normal forms [previous] and [round]. *)
Definition successor inner previous round :=
  Node Apply (substitute reals previous (normal (substitute naturals (lift round) inner))) zero.

(** An index of at most 0, and up to 8 successors, unfold. *)
Definition unrolled a body :=
  match a, body with
  | Node Both start count, Bind Sequence _ inner =>
    let before k := of_polynomial (minus (to_polynomial count) (constant k)) in
    if is_signed (of_polynomial (opposite (to_polynomial count))) then cast NumberType start
    else if is_natural (before 1%Q) && negb (is_natural (before 9%Q)) then
      normal (successor inner
        (normal (Bind Unroll (Node Both (Done start) (Done (before 1%Q))) (Done body)))
        (cast NumberType (before 1%Q)))
    else Bind Unroll a body
  | _, _ => Bind Unroll a body
  end.

Definition is_arithmetic o :=
  match o with
  | Summand _ | Factor _ | Named (Add | Subtract | Multiply | Divide | Denominator) => true
  | _ => false
  end.

Definition step t :=
  match t with
  | Whole (0 | 1)%Z | Free _ _ | Bound _ _ => t
  | Whole _ => as_number (polynomial_of t)
  | Done a => a
  | Closed a => if closed_below 0 a then a else t
  | Call k a body =>
    let v := normal a in
      if closed_below 1 body && has_kind k v then normal (substitute k v body) else t
  | Bind Unroll a body => unrolled (normal a) (normal body)
  | Bind o a body => quantify o (normal a) (normal body)
  | Node o a b =>
    if is_arithmetic o then as_number (polynomial_of t) else
    match o with
    | Named f => combine f (normal a) (normal b)
    | Cast ty => cast ty (normal a)
    | Clamp k => let v := normal a in if has_kind k v then v else Node o v zero
    | _ => t
    end
  end.

Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Hypotheses (least_ok : (least <= n)%nat) (normal_ok : forall t e, eval g (normal t) e = eval g t e).
Notation N t e := (number (eval g t e)).

Lemma as_number_ok p e : eval g (as_number p) e = Number (amount g p e).
Proof. unfold as_number. now rewrite eval_cast, <- amount_of. Qed.

Lemma polynomial_of_ok t e : amount g (polynomial_of t) e = N t e.
Proof.
  induction t as [z| | |[c|k| | |[]] a Ha b Hb| | | |];
    try exact (amount_numeric normal g normal_ok _ e);
    cbn [polynomial_of].
  3: destruct (Z.eqb_spec k 0); [apply amount_atom|].
  all: rewrite ?amount_cancel, ?amount_times, ?amount_raise by easy; autorewrite with amounts;
    rewrite ?Ha, ?Hb; try easy; evaluate.
  - f_equal. rewrite atom_power_RZ by easy. repeat branch; [|now rewrite amount_raise, Ha].
    rewrite exponential_ok, amount_scale, amount_numeric, Q2R_whole by easy. evaluate.
    rewrite powerRZ_Rpower by apply exp_pos. unfold Rpower. now rewrite ln_exp.
  - simpl. now rewrite Rmult_1_r.
Qed.

Lemma distribution_by_form_ok t e : is_distribution_by_form t = true ->
  is_distribution (table (eval g t e)).
Proof.
  unfold is_distribution_by_form. destruct is_mass_table eqn:E;
    [intros _; now apply mass_table_distribution|].
  destruct is_signed eqn:F; [intros H%is_whole_eq | easy]. split.
  - intros x. apply (at_least_sign _ _ _ F), term_sign_ok.
  - apply (f_equal (fun t => N t e)) in H. now rewrite normal_ok in H.
Qed.

Lemma has_type_ok ty t e : has_type ty t = true -> coerce ty (eval g t e) = eval g t e.
Proof. intros <-%Pos.eqb_eq%type_code_injective. apply eval_typed. Qed.

Lemma has_kind_ok k t e : has_kind k t = true -> in_range k (eval g t e).
Proof.
  intros [[Htype Hsign]%andb_true_iff H]%andb_true_iff. split; [now apply has_type_ok|].
  destruct (term_sign_ok g t e) as (Hnumber & Htable & _).
  pose proof (fun r => at_least_sign _ _ r Hsign) as Hs.
  unfold constraint. destruct (sort_of k); auto using is_integral_ok, distribution_by_form_ok; easy.
Qed.

Lemma unfolded_ok loop t next e : unfolded loop t = Some next ->
  eval g (Node Iterate loop t) e = Table (or_uniform (table (eval g next e))).
Proof.
  destruct loop as [| | | |[] start body| | |]; try easy. unfold unfolded. cbv zeta.
  destruct is_whole eqn:E; [apply is_whole_eq in E as ->; intros [= <-]|].
  { evaluate. f_equal. apply (round_at_orbit _ _ 0). }
  set (s := of_polynomial (minus _ (constant 1))). destruct (is_natural s) eqn:F; [|easy].
  case negb; [intros [= <-] | easy]. destruct (is_natural_ok g s e F) as [k Hk].
  assert (Ht : N t e = INR (S k)) by (rewrite S_INR, <- Hk; unfold s; autorewrite with amounts;
    ring).
  clearbody s. rewrite normal_ok. evaluate. rewrite eval_substitute; rewrite normal_ok; evaluate.
  - now rewrite Ht, Hk, to_count_INR, !round_at_orbit.
  - apply distribution_in_range, or_uniform_distribution.
Qed.

Lemma state_number_ok t i e : state_number t = Some (Z.pos i) ->
  index (state (eval g t e)) = pred (Pos.to_nat i).
Proof.
  unfold state_number. destruct operands as [[u v]|] eqn:E; [decode; subst | easy].
  destruct constant_value as [c|] eqn:F; [intros H | easy]. evaluate.
  rewrite <- amount_to, (constant_value_ok g _ _ e F), (small_integer_ok _ _ _ H).
  rewrite <- positive_nat_Z, <- INR_IZR_INZ, to_count_INR. apply index_at. revert H.
  unfold small_integer. branch; [intros [= E] | easy]. lia.
Qed.

Lemma same_states_ok a b e : eval g (same_states a b) e = eval g (Node Same a b) e.
Proof.
  assert (H : eval g (ordered Same a b) e = eval g (Node Same a b) e).
  { unfold ordered. case compare; try easy. evaluate. f_equal. now apply decide_ext. }
  unfold same_states. branch; [evaluate; now rewrite decide_true|].
  destruct (state_number a) as [[|i|]|] eqn:Ea; try easy.
  destruct (state_number b) as [[|j|]|] eqn:Eb; try easy. apply (state_number_ok _ _ e) in Ea, Eb.
  case Pos.eqb_spec; intros E; evaluate.
  - now rewrite decide_true by (apply index_injective; congruence).
  - now rewrite decide_false by (intros F; rewrite F in Ea; lia).
Qed.

Lemma combine_ok f a b e : eval g (combine f a b) e = eval g (Node f a b) e.
Proof.
  destruct f; try reflexivity; cbn [combine]; unfold as_formula; rewrite ?as_number_ok, ?eval_cast;
    cbn [coerce].
  - now rewrite exponential_ok, amount_to.
  - now rewrite logarithm_ok, amount_to.
  - now rewrite ceiling_of_ok.
  - now rewrite maximum_ok.
  - now rewrite power_of_ok.
  - now rewrite indicator_of_ok.
  - destruct a as [| | | |[]| | |]; try reflexivity.
    now rewrite eval_cast, normal_ok, eval_substitute; rewrite eval_cast.
  - destruct a as [| | | |[]| | |]; try reflexivity.
    rewrite as_number_ok, sum_polynomial_ok by easy.
    evaluate. f_equal. apply total_ext. intros. apply amount_to.
  - destruct unfolded eqn:E; [|easy]. destruct is_distribution_by_form eqn:F; [|easy].
    now rewrite (unfolded_ok _ _ _ e E), or_uniform_id,
      eval_cast by now apply distribution_by_form_ok.
  - destruct a as [| | | |[]| | |]; try reflexivity. destruct has_kind eqn:E; [|easy].
    apply (has_kind_ok _ _ e) in E. rewrite eval_cast, normal_ok, eval_substitute by easy.
    destruct E as [E [k Hk]%and_comm%natural_iff]. evaluate. now rewrite Hk, to_count_INR, <- Hk,
      <- E.
  - destruct (if is_whole 1 b then _ else _) eqn:E; [|now rewrite compare_with_zero_ok].
    apply andb_true_iff in E as [_ E%(is_signed_ok g _ e)]. rewrite shift_counts_ok in E by easy.
    cbn [literal]. evaluate. now rewrite decide_true.
  - now rewrite compare_with_zero_ok.
  - apply same_states_ok.
  - destruct a as [| | | |[]| | |]; try reflexivity.
    now rewrite eval_cast, normal_ok, eval_substitute; rewrite eval_cast.
  - now rewrite negate_ok.
  - now rewrite join_ok.
  - now rewrite join_ok.
Qed.

Lemma quantify_ok o a body e : eval g (quantify o a body) e = eval g (Bind o a body) e.
Proof.
  destruct o as [| | | |k|k|]; try reflexivity; cbn [quantify]; destruct lower as [f|] eqn:E;
    try reflexivity;
    unfold as_formula; rewrite eval_cast; evaluate; f_equal; apply (equal_at true);
      rewrite decide_iff;
    pose proof (eval_lower g _ _ E) as H; pose proof (clamp_in_range k (Number 0)) as Hv; split.
  - intros. now rewrite H.
  - intros F. now rewrite <- (F _ Hv), H.
  - intros. eexists. split; [exact Hv | now rewrite H].
  - intros (v & _ & F). now rewrite H in F.
Qed.

Lemma successor_ok inner previous round u t e : eval g previous e = Number u ->
  eval g round e = Number (INR t) -> eval g (successor inner previous round) e =
  Number (table (eval g inner (push (Number (INR t)) (push (Number u) e))) (point_at 0)).
Proof.
  intros Hu Ht. unfold successor. evaluate. rewrite eval_substitute, normal_ok, eval_substitute;
    rewrite ?eval_lift, ?Hu, ?Ht; auto using count_in_range, real_in_range.
Qed.

Lemma unroll_start start next r : r <= 0 -> unroll start next r = start.
Proof.
  intros H. unfold unroll. case decide_spec; [intros [k ->] | easy]. rewrite to_count_INR.
  destruct k; [easy|]. rewrite S_INR in H. pose proof (pos_INR k). lra.
Qed.

Lemma unroll_next start next t : unroll start next (INR (S t)) = next (unroll start next (INR t)) t.
Proof. unfold unroll. now rewrite !decide_true, !to_count_INR by apply natural_INR. Qed.

Lemma unrolled_ok a body e : eval g (unrolled a body) e = eval g (Bind Unroll a body) e.
Proof.
  destruct a as [| | |[| | | |[]] start count| | | |]; try reflexivity.
  destruct body as [| | | |[] z inner| | |]; try reflexivity. cbn [unrolled].
  destruct is_signed eqn:E.
  { apply (is_signed_ok g _ e) in E. autorewrite with amounts in E. rewrite eval_cast. evaluate.
    now rewrite unroll_start by lra. }
  set (s := of_polynomial (minus _ (constant 1))). destruct (is_natural s) eqn:F; [|reflexivity].
  case negb; [cbn [andb] | reflexivity]. destruct (is_natural_ok g s e F) as [k Hk].
  assert (Ht : N count e = INR (S k)) by (rewrite S_INR, <- Hk; unfold s; autorewrite with amounts;
    ring).
  clearbody s. erewrite normal_ok, (successor_ok _ _ _ _ k);
    [|rewrite normal_ok; evaluate; reflexivity | rewrite eval_cast; cbn [coerce]; now rewrite Hk].
  evaluate. now rewrite Ht, ?Hk, unroll_next.
Qed.

Lemma step_ok t e : eval g (step t) e = eval g t e.
Proof.
  destruct t as [z| | |o a b|o a b| |a|k a b]; try reflexivity; cbn [step].
  - destruct z as [|[]|]; try reflexivity; now rewrite as_number_ok, polynomial_of_ok.
  - destruct is_arithmetic eqn:E.
    { rewrite as_number_ok, polynomial_of_ok. now destruct o as [| | | |[]]. }
    destruct o; try reflexivity.
    + destruct has_kind eqn:F; evaluate; [apply (has_kind_ok _ _ e) in F|];
        rewrite normal_ok in *; [now rewrite clamp_id | easy].
    + now rewrite eval_cast, normal_ok.
    + rewrite combine_ok. cbn [eval]. now rewrite !normal_ok.
  - transitivity (eval g (Bind o (normal a) (normal b)) e);
      [destruct o; apply quantify_ok || apply unrolled_ok|].
    cbn [eval]. f_equal; [|extensionality v]; apply normal_ok.
  - destruct closed_below eqn:E; [exact (eval_closed g a _ _ E) | easy].
  - destruct andb eqn:E; [|easy]. apply andb_true_iff in E as [E F%(has_kind_ok _ _ e)].
    rewrite normal_ok, eval_substitute by easy. rewrite normal_ok in *. cbn [eval].
    rewrite clamp_id by easy. now apply eval_closed_body.
Qed.

End Step.

Fixpoint normalise_within least fuel t :=
  match fuel with O => t | S fuel => step least (normalise_within least fuel) t end.
Definition normalise least := normalise_within least max_depth.

Theorem normalise_ok {n : space} {inhabited : inhabited_space} least : (least <= n)%nat ->
  forall g t e, eval g (normalise least t) e = eval g t e.
Proof. intros Hleast g. unfold normalise. induction max_depth; [easy | now apply step_ok]. Qed.

#[global] Opaque normalise.
