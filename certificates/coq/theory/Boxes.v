(** The rule `boxes`: a real term is not negative, by bisection and affine arithmetic. The bounds of
    the coordinates are read from the premises of the term. *)
From Coq Require Import Reals QArith List Bool Lra Lia.
From Bignums Require Import BigZ.
From Interval Require Import Xreal Basic Interval.
From Trilemma Require Import Estimates Scalars RealTerms Linearization AffineForms.
Import ListNotations.
Local Open Scope R_scope.

(** ** Common subterms. A program lists its instructions from the last to the first, and the
    coordinate i of an instruction is the result of the i-th before it. Nothing is proved of the
    compiler, since its result is expanded again and compared. *)

Fixpoint find_instruction t (program : list real_term) (index : Z) :=
  match program with
  | [] => None
  | s :: rest => if same_term s t then Some index else find_instruction t rest (index - 1)
  end.

(** The operands of an instruction are still absolute indices, as integer constants. *)
Fixpoint compile t (state : list real_term * Z) : real_term * (list real_term * Z) :=
  let emit t (state : list real_term * Z) :=
    let (program, last) := state in
    match find_instruction t program last with
    | Some index => (Integer index, state)
    | None => (Integer (last + 1), (t :: program, (last + 1)%Z))
    end in
  match t with
  | Apply1 o a => let (a, state) := compile a state in emit (Apply1 o a) state
  | Apply2 o a b =>
    let (a, state) := compile a state in let (b, state) := compile b state in
    emit (Apply2 o a b) state
  | If c a b =>
    let (c, state) := compile c state in let (a, state) := compile a state in
    let (b, state) := compile b state in emit (If c a b) state
  | _ => emit t state
  end.

Fixpoint relocate (program : list real_term) (index : Z) :=
  let operand a :=
    match a with Constant q => Coordinate (Z.to_nat (index - 1 - Qnum q)) | _ => a end in
  match program with
  | [] => []
  | t :: rest =>
    match t with
    | Coordinate i => Coordinate (Z.to_nat index + i)
    | Apply1 o a => Apply1 o (operand a)
    | Apply2 o a b => Apply2 o (operand a) (operand b)
    | If c a b => If (operand c) (operand a) (operand b)
    | _ => t
    end :: relocate rest (index - 1)
  end.

Definition make_program t := let (program, last) := snd (compile t ([], (-1)%Z)) in
  relocate program last.

Definition expand (dimension : nat) :=
  fold_right (fun t meanings => substitute meanings t :: meanings)
    (map Coordinate (seq 0 dimension)).

(** ** Boxes *)

Definition box := nat -> I.type.
Definition set_side (B : box) i X : box := fun j => if (j =? i)%nat then X else B j.

Section Search.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).
(** If [is_partial], the term must have a value. *)
Variables (dimension : nat) (is_partial : bool).

Definition get_deviations (B : box) :=
  map (fun i => I.sub precision (B i) (get_midpoint (B i))) (seq 0 dimension).

Definition make_coordinate D (B : box) i :=
  let unit_vector := repeat I.zero i ++ [I.fromZ precision 1] in
  make_form D (B i) (get_midpoint (B i)) unit_vector (fun _ => unit_vector) true.

Definition run program (B : box) :=
  let D := get_deviations B in
  enclose_form D (fold_right
    (fun t registers => defer (fun _ => enclose_form D registers t) :: registers)
    (map (fun i => defer (fun _ => make_coordinate D B i)) (seq 0 dimension)) program) (Coordinate
      0).

Definition is_program_of t program := same_term (nth 0 (expand dimension program) Undefined) t.

(** The axis along which the term varies most, or the next in turn if that is unbounded. *)
Definition select_axis (G D : list I.type) turn :=
  let weights := map (fun pair => I.upper (I.abs (I.mul precision (fst pair) (snd pair))))
    (combine G D) in
  let best := fold_right (fun w best => match Binary.cmp (fst w) (fst best) with Xgt => w | _ =>
    best end)
    (Binary.zero, (turn mod dimension)%nat) (combine weights (seq 0 dimension)) in
  if forallb Binary.real weights then snd best else (turn mod dimension)%nat.

Fixpoint bisect program depth (B : box) :=
  let f := run program B in
  if is_at_least_zero (bounds f) && implb is_partial (is_defined f) then true else
  match depth with
  | O => false
  | S depth =>
    if is_negative (bounds f) then false else
    let i := select_axis (get_gradient f) (get_deviations B) depth in
    let halves := I.bisect (B i) in
    if bisect program depth (set_side B i (fst halves))
    then bisect program depth (set_side B i (snd halves)) else false
  end.

Definition enclose_on t B :=
  let program := make_program t in if is_program_of t program then Some (run program B) else None.

(** Uses that [low] is at most [high]. *)
Definition narrow_by_order low high (B : box) :=
  let restrict a b extent (B : box) :=
    match a with
    | Coordinate i =>
      match enclose_on b B with
      | Some f => set_side B i (I.meet (B i) (extent (bounds f)))
      | None => B
      end
    | _ => B
    end in
  restrict low high I.lower_extent (restrict high low I.upper_extent B).

(** Uses that t is not negative. *)
Fixpoint narrow t B :=
  match t with
  | Apply2 Minus a b => narrow_by_order b a B
  | Apply2 Second _ b => narrow b B
  | If c a b =>
    if same_term b Falsum then narrow a (narrow c B) else
    if same_term a Falsum then match c with Apply2 Minus x y => narrow_by_order x y B | _ => B end
    else B
  | _ => B
  end.

Fixpoint narrow_by_premises t B :=
  match t with
  | If premise rest b =>
    match same_term b Verum, enclose_on premise B with
    | true, Some f =>
      if implb is_partial (is_defined f) then narrow_by_premises rest (narrow premise B) else B
    | _, _ => B
    end
  | _ => B
  end.

Definition max_depth := 100%nat.

Definition search t B :=
  let program := make_program t in
  if is_program_of t program then bisect program max_depth B else false.

Context {point : environment}.

Definition is_in (B : box) := forall i, inside (B i) (coordinate i).
Definition is_proved t := (is_partial = true -> has_value t) /\ 0 <= evaluate t.

Lemma set_side_ok B i X : is_in B -> inside X (coordinate i) -> is_in (set_side B i X).
Proof. intros H Hx j. unfold set_side. case Nat.eqb_spec; [now intros -> | auto]. Qed.

Lemma run_ok t program B : is_program_of t program = true -> is_in B ->
  inside (bounds (run program B)) (evaluate t) /\ (is_defined (run program B) = true ->
    has_value t).
Proof.
  intros <-%same_term_eq H. set (offset i := coordinate i - proj1_sig (midpoint_exists (B i))).
  assert (HD : forall i, inside (nth i (get_deviations B) I.whole) (offset i)).
  { intros i. unfold get_deviations. set (side := fun i => I.sub _ _ _).
    destruct (le_lt_dec dimension i);
      [rewrite nth_overflow by (now rewrite map_length, seq_length); apply I.whole_correct|].
    rewrite (nth_indep _ _ (side O)), map_nth, seq_nth by now rewrite ?map_length, ?seq_length.
    apply inside_sub; [apply H | apply proj2_sig]. }
  enough (F : encloses offset (run program B) (nth 0 (expand dimension program) Undefined))
    by (split; apply F).
  apply (enclose_form_ok _ _ HD _ _ (Coordinate 0)). unfold expand.
  induction program; [|constructor; [now apply enclose_form_ok | easy]]. cbn [fold_right].
  induction (seq 0 dimension) as [|i]; constructor; [|easy]. split; [|easy].
  apply (make_form_ok _ _ HD _ _ _ _ _ _ _ (offset i) (H i) (proj2_sig (midpoint_exists (B i))));
    [|unfold offset; ring]. generalize offset. clear.
  induction i; intros t; [exists 1, 0 | exists 0, (t (S i))];
    (split; [apply inside_integer || apply inside_zero | split; [|ring]]);
    [easy | apply (IHi (fun j => t (S j)))].
Qed.

Lemma enclose_on_ok t B f : is_in B -> enclose_on t B = Some f ->
  inside (bounds f) (evaluate t) /\ (is_defined f = true -> has_value t).
Proof.
  unfold enclose_on. cbv zeta. intros H. destruct is_program_of eqn:E; [|discriminate].
  generalize (run_ok _ _ _ E H). generalize (run (make_program t) B). now intros ? ? [= <-].
Qed.

Lemma bisect_ok t program depth : is_program_of t program = true ->
  forall B, is_in B -> bisect program depth B = true -> is_proved t.
Proof.
  intros Hprogram. induction depth; intros B H; cbn [bisect]; cbv zeta;
    destruct (run_ok _ _ _ Hprogram H) as [Hx Hdefined]; (destruct andb eqn:E;
      [apply andb_true_iff in E as [?%(is_at_least_zero_ok _ _ Hx) E]; split; [|easy];
       intros F; rewrite F in E; auto|]); [discriminate|].
  destruct is_negative; [discriminate|]. generalize (select_axis (get_gradient (run program B))
    (get_deviations B) depth). intros i [Hlow Hhigh]%andb_true_iff.
  destruct (I.bisect_correct _ _ (H i)); [revert Hlow | revert Hhigh];
    now apply IHdepth, set_side_ok.
Qed.

Lemma narrow_by_order_ok low high B : evaluate low <= evaluate high -> is_in B ->
  is_in (narrow_by_order low high B).
Proof.
  intros Horder H. unfold narrow_by_order. cbv beta zeta.
  set (B' := match high with Coordinate _ => _ | _ => B end).
  assert (H' : is_in B'); [unfold B'; destruct high | clearbody B'; destruct low]; try assumption;
    (destruct enclose_on eqn:E; [|assumption]); (apply enclose_on_ok in E as [E _]; [|assumption]);
    (apply set_side_ok, I.meet_correct; [assumption | apply H || apply H' |]).
  - exact (I.upper_extent_correct _ _ _ E Horder).
  - exact (I.lower_extent_correct _ _ _ E Horder).
Qed.

Lemma narrow_ok t : forall B, 0 <= evaluate t -> is_in B -> is_in (narrow t B).
Proof.
  induction t as [| | | |[] a _ b Hb|c Hc a Ha b _]; intros B; cbn [narrow evaluate apply_binary];
    auto.
  - intros. apply narrow_by_order_ok; [lra | easy].
  - destruct (same_term b _) eqn:E; [|clear E; destruct (same_term a _) eqn:E; [|auto]];
      apply same_term_eq in E as ->; cbn [evaluate]; rewrite Q2R_integer;
      destruct Rle_dec as [|F]; auto; try lra.
    destruct c as [| | | |[]|]; auto. cbn [evaluate apply_binary] in F. intros.
    apply narrow_by_order_ok; [lra | easy].
Qed.

Lemma narrow_by_premises_ok t : forall B, is_in B -> is_proved t \/ is_in (narrow_by_premises t B).
Proof.
  induction t as [| | | | |c _ a Ha b _]; auto. intros B H. cbn [narrow_by_premises].
  destruct same_term eqn:E; [apply same_term_eq in E as -> | auto].
  destruct enclose_on eqn:E; [apply (enclose_on_ok _ _ _ H) in E as [_ E] | auto].
  destruct implb eqn:F; [|auto].
  assert (is_partial = true -> has_value c) by (intros G; rewrite G in F; auto).
  unfold is_proved in *. cbn [has_value evaluate]. rewrite Q2R_integer.
  destruct Rle_dec as [Hc|]; [generalize (Ha _ (narrow_ok _ _ Hc H)) | generalize (Rle_refl 0)];
    tauto.
Qed.

Lemma search_ok t B : is_in B -> search t B = true -> is_proved t.
Proof.
  unfold search. cbv zeta. destruct is_program_of eqn:E; [|discriminate]. now apply bisect_ok.
Qed.
End Search.
