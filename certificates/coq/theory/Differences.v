(** The entry point of the rule `boxes`. Two coordinates that occur only in their difference, such
    as the rewards of two states, are replaced by it, which saves one dimension of the search. *)
From Coq Require Import Reals QArith List Bool Lra.
From Interval Require Import Xreal Basic Interval.
From Trilemma Require Import Estimates RealTerms AffineForms Boxes.
Import ListNotations.

Fixpoint list_differences t (found : list real_term) :=
  match t with
  | Apply2 Minus (Coordinate _) (Coordinate _) =>
    if existsb (same_term t) found then found else t :: found
  | Apply1 _ a => list_differences a found
  | Apply2 _ a b => list_differences a (list_differences b found)
  | If c a b => list_differences c (list_differences a (list_differences b found))
  | _ => found
  end.

(** Whether the coordinates of the difference d occur in t only in d and in constant bounds. *)
Fixpoint is_isolated d t :=
  if same_term d t then true else
  match t with
  | Coordinate _ =>
    match d with Apply2 _ a b => negb (same_term a t || same_term b t) | _ => false end
  | If (Apply2 Minus (Coordinate _) (Constant _) | Apply2 Minus (Constant _) (Coordinate _)) a
      (Constant _) => is_isolated d a
  | Apply1 _ a => is_isolated d a
  | Apply2 _ a b => is_isolated d a && is_isolated d b
  | If c a b => is_isolated d c && is_isolated d a && is_isolated d b
  | _ => true
  end.

Fixpoint find_axis t (axes : list real_term) i :=
  match axes with
  | [] => None
  | a :: rest => if same_term a t then Some i else find_axis t rest (S i)
  end.

(** The inverse of [substitute axes], which is checked where it is used. *)
Fixpoint abstract axes t :=
  match find_axis t axes 0, t with
  | Some i, _ => Coordinate i
  | None, Apply1 o a => Apply1 o (abstract axes a)
  | None, Apply2 o a b => Apply2 o (abstract axes a) (abstract axes b)
  | None, If c a b => If (abstract axes c) (abstract axes a) (abstract axes b)
  | None, _ => t
  end.

Fixpoint has_coordinates_in (axes : list real_term) t :=
  match t with
  | Coordinate i =>
    match nth i axes Undefined with
    | Coordinate _ | Apply2 _ (Coordinate _) (Coordinate _) => true
    | _ => false
    end
  | Apply1 _ a => has_coordinates_in axes a
  | Apply2 _ a b => has_coordinates_in axes a && has_coordinates_in axes b
  | If c a b => has_coordinates_in axes c && has_coordinates_in axes a && has_coordinates_in axes b
  | _ => true
  end.

Definition on_axes {point : environment} axes : environment :=
  fun i => evaluate (nth i axes Undefined).

Lemma substitute_axes {point : environment} axes t : has_coordinates_in axes t = true ->
  evaluate (substitute axes t) = @evaluate (on_axes axes) t /\
  (@has_value (on_axes axes) t -> has_value (substitute axes t)).
Proof.
  induction t as [|i| |o a Ha|o a Ha b Hb|c Hc a Ha b Hb];
    cbn [has_coordinates_in substitute evaluate has_value]; try tauto.
  - intros H. split; [easy|]. now destruct (nth i axes Undefined) as [| | | |? [] []|].
  - intros [-> ?]%Ha. tauto.
  - intros [[-> ?]%Ha [-> ?]%Hb]%andb_true_iff. tauto.
  - intros [[[-> ?]%Hc [-> ?]%Ha]%andb_true_iff [-> ?]%Hb]%andb_true_iff. destruct Rle_dec; tauto.
Qed.

Section Search.
Context {chosen : setting}.
Variables (dimension : nat) (is_partial : bool).

Definition search_domain t :=
  let B := narrow_by_premises dimension is_partial t (fun _ => I.whole) in
  let axes := filter (fun d => is_isolated d t) (list_differences t []) ++
    map Coordinate (seq 0 dimension) in
  let sides := map (fun a =>
    match enclose_on dimension a B with Some f => bounds f | None => I.whole end) axes in
  let u := abstract axes t in
  if same_term (substitute axes u) t && has_coordinates_in axes u
  then search (length axes) is_partial u (fun i => nth i sides I.whole) else false.

Lemma search_domain_ok {point : environment} t : search_domain t = true -> is_proved is_partial t.
Proof.
  unfold search_domain. cbv zeta.
  destruct (narrow_by_premises_ok dimension is_partial t (fun _ => I.whole)) as [|HB];
    [intros i; apply I.whole_correct | easy |].
  revert HB. generalize (narrow_by_premises dimension is_partial t (fun _ => I.whole)). intros B HB.
  set (axes := _ ++ _). clearbody axes. generalize (abstract axes t). intros u.
  destruct andb eqn:E; [|discriminate].
  apply andb_true_iff in E as [<-%same_term_eq [E ?]%substitute_axes].
  intros F%(@search_ok _ _ _ (on_axes axes)); [unfold is_proved in *; rewrite E; tauto|].
  clear - HB. unfold is_in, coordinate, on_axes.
  induction axes as [|a]; intros [|i]; cbn [map nth]; auto; try apply I.whole_correct.
  destruct enclose_on eqn:E; [apply (enclose_on_ok _ _ _ _ HB E) | apply I.whole_correct].
Qed.
End Search.

(** The product of two mantissas of 30 bits fits in a machine integer. *)
Definition holds_on_boxes dimension is_partial t :=
  if @search_domain (with_precision 30) dimension is_partial t then true
  else @search_domain (with_precision 64) dimension is_partial t.

Lemma holds_on_boxes_ok {point : environment} dimension is_partial t :
  holds_on_boxes dimension is_partial t = true -> is_proved is_partial t.
Proof. intros [H|H]%orb_true_iff; exact (search_domain_ok _ _ _ H). Qed.

Theorem by_boxes {point : environment} dimension {t} {P : Prop} : (is_valid t -> P) ->
  holds_on_boxes dimension true t = true -> P.
Proof. intros H [? ?]%holds_on_boxes_ok. apply H. split; auto. Qed.
