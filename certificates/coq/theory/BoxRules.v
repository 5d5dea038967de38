(** The axiom `boxes`: a formula is true where its atoms are within rational bounds. *)
From Coq Require Import Reals QArith List Bool Lra.
From Trilemma Require RealTerms Differences.
From Trilemma Require Import Language Spaces Terms Signs Clauses.
Import ListNotations.
Local Open Scope R_scope.

Module Real := RealTerms.
Notation Integer z := (Real.Constant (Qmake z 1)).

Fixpoint find_atom t atoms index :=
  match atoms with
  | [] => None
  | a :: rest => if same_term a t then Some index else find_atom t rest (S index)
  end.

Definition multiply a b :=
  if Real.same_term (Integer 1) a then b else if Real.same_term (Integer 1) b then a
  else Real.Apply2 Real.Times a b.

Fixpoint raise a (p : positive) :=
  match p with
  | xH => a
  | xO q => Real.Apply1 Real.Square (raise a q)
  | xI q => Real.Apply2 Real.Times a (Real.Apply1 Real.Square (raise a q))
  end.

(** A power of an exponential is one exponential. *)
Definition raise_to_integer a k :=
  match a, k with
  | Real.Apply1 Real.Exp u, _ => Real.Apply1 Real.Exp (multiply (Integer k) u)
  | _, Z0 => Integer 1
  | _, Zpos p => raise a p
  | _, Zneg p => raise (Real.Apply1 Real.Inverse a) p
  end.

Section Translation.
Variable atoms : list term.

Fixpoint translate_number t : option Real.real_term :=
  match find_atom t atoms 0 with
  | Some i => Some (Real.Coordinate i)
  | None =>
    match t with
    | Whole z => Some (Integer z)
    | Node (Summand c) a b => Language.lift2
        (fun x y => Real.Apply2 Real.Plus (multiply (Real.Constant c) x) y)
        (translate_number a) (translate_number b)
    | Node (Factor k) a b =>
      if (k =? 0)%Z then None else Language.lift2 (fun x => multiply (raise_to_integer x k))
        (translate_number a) (translate_number b)
    | Node Max a b => Language.lift2 (fun x y => Real.If (Real.Apply2 Real.Minus y x) y x)
        (translate_number a) (translate_number b)
    | Node Exp a _ => option_map (Real.Apply1 Real.Exp) (translate_number a)
    | Node Log a _ => option_map (fun x => Real.Apply1 Real.Log
        (Real.If x x (Real.Apply2 Real.Minus (Integer 0) x))) (translate_number a)
    | Node Root a _ => option_map (Real.Apply1 Real.Root) (translate_number a)
    | Node Denominator a _ => translate_number a
    | _ => None
    end
  end.

(** A real term that is not negative only if t is true. *)
Fixpoint translate_formula t :=
  match t with
  | Node AtLeastZero a _ => match translate_number a with Some x => x | None => Integer (-1) end
  | Node AboveZero a _ =>
    match translate_number a with
    | Some x => Real.If (Real.Apply2 Real.Minus (Integer 0) x) (Integer (-1)) (Integer 0)
    | None => Integer (-1)
    end
  | Node And a b => Real.If (translate_formula a) (translate_formula b) (Integer (-1))
  | Node Or a b => Real.If (translate_formula a) (Integer 0) (translate_formula b)
  | Node Top _ _ => Integer 0
  | _ => Integer (-1)
  end.

(** [bounds] has an atom, its lower bound and its upper bound, for each atom in turn. *)
Fixpoint translate_clause bounds goal :=
  match bounds with
  | a :: low :: high :: rest =>
    match translate_number a, translate_number low, translate_number high with
    | Some x, Some l, Some h => Real.If (Real.Apply2 Real.Minus x l)
        (Real.If (Real.Apply2 Real.Minus h x) (translate_clause rest goal) (Integer 0)) (Integer 0)
    | _, _, _ => Integer (-1)
    end
  | _ => translate_formula goal
  end.

Fixpoint make_clause bounds goal :=
  match bounds with
  | a :: low :: high :: rest => (#low <= #a /\ #a <= #high ~> make_clause rest goal)%term
  | _ => Closed goal
  end.

Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation number_of t := (number (eval g t no_values)).
Local Instance at_atoms : Real.environment := fun i => number_of (nth i atoms zero).

Lemma find_atom_ok t l : forall index i, find_atom t l index = Some i ->
  exists j, i = (j + index)%nat /\ nth j l zero = t.
Proof.
  induction l as [|a l IH]; [discriminate|]. intros index i. cbn [find_atom].
  destruct same_term eqn:E; [intros [= <-]; exists O; auto using same_term_eq|].
  intros (j & -> & ?)%IH. exists (S j). now rewrite Nat.add_succ_r.
Qed.

Lemma evaluate_multiply a b : Real.evaluate (multiply a b) = Real.evaluate a * Real.evaluate b.
Proof.
  unfold multiply. destruct (Real.same_term _ a) eqn:E; [|clear E; destruct Real.same_term eqn:E];
    [apply Real.same_term_eq in E as <-; simpl; rewrite Real.Q2R_integer; ring .. | easy].
Qed.

Lemma evaluate_raise a p : Real.evaluate (raise a p) = Real.evaluate a ^ Pos.to_nat p.
Proof.
  induction p; [rewrite Pos2Nat.inj_xI | rewrite Pos2Nat.inj_xO | simpl; ring]; simpl;
    now rewrite IHp, pow_add, Nat.add_0_r.
Qed.

Lemma evaluate_power a k : Real.evaluate (raise_to_integer a k) = powerRZ (Real.evaluate a) k.
Proof.
  assert (H : Real.evaluate match k with
    | Z0 => Integer 1 | Zpos p => raise a p | Zneg p => raise (Real.Apply1 Real.Inverse a) p end =
    powerRZ (Real.evaluate a) k).
  { destruct k; rewrite ?evaluate_raise; [apply Real.Q2R_integer | easy | apply pow_inv]. }
  destruct a as [| | |[] u| |]; try exact H. cbn [raise_to_integer Real.evaluate Real.apply_unary].
  rewrite evaluate_multiply, powerRZ_Rpower by apply exp_pos. unfold Rpower. simpl.
  now rewrite ln_exp, Real.Q2R_integer.
Qed.

Lemma translate_number_ok t : forall x, translate_number t = Some x ->
  Real.evaluate x = number_of t.
Proof.
  induction t as [z| | |o a Ha b Hb| | | |]; intros x; cbn [translate_number];
    (destruct find_atom eqn:E; [apply find_atom_ok in E as (j & -> & <-); intros [= <-];
       now rewrite Nat.add_0_r | clear E; try discriminate]).
  { intros [= <-]. apply Real.Q2R_integer. }
  destruct o as [c|k| | |[]]; try discriminate; try (case Z.eqb_spec; [discriminate | intros Hk]);
    (destruct (translate_number a); [|discriminate]);
    cbn [eval apply_operator apply_form number Language.lift2 Language.bind option_map];
    rewrite <- (Ha _ eq_refl);
    try (lazymatch goal with |- context [translate_number b] => idtac end;
      (destruct (translate_number b); [rewrite <- (Hb _ eq_refl) | discriminate]));
    intros [= <-]; cbn [Real.evaluate Real.apply_unary Real.apply_binary];
    rewrite ?evaluate_multiply, ?Real.Q2R_integer; try reflexivity.
  - now rewrite evaluate_power, atom_power_RZ.
  - unfold log_abs, Rabs. f_equal. case Rle_dec; case Rcase_abs; lra.
  - unfold Rmax. repeat case Rle_dec; lra.
Qed.

Ltac read_real := cbn [Real.evaluate Real.apply_binary]; rewrite ?Real.Q2R_integer.

Lemma translate_formula_ok t : 0 <= Real.evaluate (translate_formula t) -> valid g t no_values.
Proof.
  assert (Hfalse : forall P : Prop, 0 <= Real.evaluate (Integer (-1)) -> P) by (read_real; intros;
    lra).
  induction t as [| | |[| | | |[]] a Ha b Hb| | | |]; cbn [translate_formula];
    try exact (Hfalse _); rewrite ?valid_or; cbn [valid].
  1,2: destruct (translate_number a) eqn:E; [|apply Hfalse];
    rewrite <- (translate_number_ok _ _ E).
  - easy.
  - read_real. case Rle_dec; lra.
  - read_real. case Rle_dec; [auto | lra].
  - read_real. case Rle_dec; auto.
  - easy.
Qed.

Lemma translate_clause_ok goal : forall bounds, 0 <= Real.evaluate (translate_clause bounds goal) ->
  valid g (make_clause bounds goal) no_values.
Proof.
  fix IH 1. intros [|a [|low [|high rest]]]; cbn [translate_clause make_clause].
  1-3: now intros ?%translate_formula_ok%valid_iff.
  specialize (IH rest).
  destruct (translate_number a) eqn:Ea; [destruct (translate_number low) eqn:El;
    [destruct (translate_number high) eqn:Eh|]|]; read_real; [|intros; lra ..].
  apply translate_number_ok in Ea as ->, El as ->, Eh as ->. evaluate. repeat case Rle_dec; tauto.
Qed.
End Translation.

Fixpoint list_atoms (bounds : list term) :=
  match bounds with a :: _ :: _ :: rest => a :: list_atoms rest | _ => [] end.

Definition list_box_clauses (arguments : list term) :=
  let goal := hd zero arguments in let bounds := tl arguments in let atoms := list_atoms bounds in
  provided (Differences.holds_on_boxes (length atoms) false (translate_clause atoms bounds goal))
    [make_clause bounds goal].

Lemma box_clauses_valid {n : space} {inhabited : inhabited_space} g arguments :
  all_valid g (list_box_clauses arguments).
Proof.
  apply provided_valid. intros H. split; [|exact I].
  exact (translate_clause_ok _ g _ _ (proj2 (Differences.holds_on_boxes_ok _ _ _ H))).
Qed.

Definition boxes_axiom : axiom :=
  Axiom_of (fun _ => list_box_clauses) (fun _ _ g _ _ => box_clauses_valid g).
