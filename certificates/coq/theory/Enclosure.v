(** The axiom `enclosure`: a constant is positive by interval arithmetic. *)
From Coq Require Import Reals QArith List Bool Lra.
From Trilemma Require Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Spaces Terms Signs Clauses.
Import ListNotations.
Local Open Scope R_scope.

Section Enclosure.
Context {chosen : Estimates.setting}.

Fixpoint enclose t : option Estimates.estimate :=
  match t with
  | Whole z => Some (Arithmetic.integer z)
  | Node (Summand c) a b => Language.lift2 (fun x y => Arithmetic.plus (Arithmetic.times
      (Arithmetic.over (Arithmetic.integer (Qnum c)) (Arithmetic.integer (Z.pos (Qden c)))) x) y)
        (enclose a) (enclose b)
  | Node (Factor k) a b =>
    if (k =? 0)%Z then None else Language.lift2 (fun x y =>
      Arithmetic.times (Arithmetic.raised x k) y) (enclose a) (enclose b)
  | Node Exp a _ => option_map Arithmetic.exp_of (enclose a)
  | Node Log a _ => option_map (fun x => Arithmetic.log_of (Comparisons.magnitude x)) (enclose a)
  | Node Root a _ => option_map Comparisons.square_root (enclose a)
  | Node Denominator a _ => enclose a
  | _ => None
  end.

Definition encloses (a : option Estimates.estimate) v := match a with Some x => Estimates.near x v |
  None => True end.

Lemma encloses_map op a u v : encloses a u -> (forall x, Estimates.near x u ->
  Estimates.near (op x) v) ->
  encloses (option_map op a) v.
Proof. destruct a; simpl; auto. Qed.

Lemma encloses_both op a b u v w : encloses a u -> encloses b v ->
  (forall x y, Estimates.near x u -> Estimates.near y v -> Estimates.near (op x y) w) ->
    encloses (Language.lift2 op a b) w.
Proof. destruct a, b; simpl; auto. Qed.

Lemma enclose_ok {n : space} g e t : encloses (enclose t) (number (eval g t e)).
Proof.
  induction t as [z| | |[c|k| | |[]] a Ha b Hb| | | |];
    cbn [enclose eval apply_operator apply_form number];
    try match goal with |- encloses None _ => exact I end.
  - exact (Arithmetic.near_integer z).
  - apply (encloses_both _ _ _ _ _ _ Ha Hb). intros x y Hx Hy. apply Arithmetic.near_plus;
      [|exact Hy].
    apply Arithmetic.near_times; [|exact Hx].
    exact (Arithmetic.near_over _ _ _ _ (Arithmetic.near_integer (Qnum c)) (Arithmetic.near_integer
      (Z.pos (Qden c)))).
  - destruct (Z.eqb_spec k 0) as [|Hk]; [exact I|]. rewrite (atom_power_RZ _ _ Hk).
    apply (encloses_both _ _ _ _ _ _ Ha Hb).
    intros x y Hx Hy. exact (Arithmetic.near_times _ _ _ _ (Arithmetic.near_raised _ _ k Hx) Hy).
  - exact (encloses_map _ _ _ _ Ha (fun x => Arithmetic.near_exp x _)).
  - exact (encloses_map _ _ _ _ Ha (fun x H =>
      Arithmetic.near_log _ _ (Comparisons.near_magnitude x _ H))).
  - exact (encloses_map _ _ _ _ Ha (fun x => Comparisons.near_square_root x _)).
  - exact Ha.
Qed.

Definition is_certainly_positive t :=
  match enclose t with
  | Some x => let order := Comparisons.sign x in
    negb (Comparisons.may_be_less order || Comparisons.may_be_equal order)
  | None => false
  end.

Lemma certainly_positive {n : space} g e t : is_certainly_positive t = true ->
  0 < number (eval g t e).
Proof.
  unfold is_certainly_positive. generalize (enclose_ok g e t). destruct (enclose t) as [x|];
    [|discriminate]. cbv zeta.
  intros Hx. generalize (Comparisons.sign_allows x _ Hx). generalize (Comparisons.sign x). clear Hx.
  intros order (H & F & _) [?%H ?%F]%negb_true_iff%orb_false_iff. lra.
Qed.
End Enclosure.

Definition precise := Estimates.Build_setting 128 2 [] (Forall_nil _).

Lemma enclosure_rule : sound 1 (fun _ c =>
  provided (@is_certainly_positive precise c) [0 < #c]%term%Z).
Proof.
  start. intros c. apply provided_valid. intros H.
  pose proof (@certainly_positive precise n g no_values c H) as F. clear H.
  read. split; [lra | exact I].
Qed.
