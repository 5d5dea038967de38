(** Affine arithmetic on a box. A form encloses a number by a range, and by a centre plus a linear
    function of the offsets of the coordinates from the midpoint of the box. *)
From Coq Require Import Reals QArith List Bool Lra.
From Interval Require Import Xreal Basic Interval.
From Trilemma Require Import Estimates Scalars RealTerms Linearization.
Import ListNotations.
Local Open Scope R_scope.

(** [spread] encloses the linear part. [gradient] approximates the range of the derivative, and
    only selects the axis to bisect. *)
Record form := {
  bounds : I.type; centre : I.type; slopes : list I.type; spread : I.type;
  gradient : deferred (list I.type); is_defined : bool }.

Definition get_midpoint X := let m := I.midpoint X in if Binary.real m then I.bnd m m else I.zero.

Lemma midpoint_exists X : {m | inside (get_midpoint X) m}.
Proof.
  unfold get_midpoint, inside. cbv zeta. generalize (I.midpoint X). intros f.
  rewrite Binary.real_correct. destruct (Binary.toX f) as [|m] eqn:E; [exists 0;
    apply inside_zero|].
  exists m. change (contains (Ibnd (Binary.toX f) (Binary.toX f)) (Xreal m)). rewrite E. simpl. lra.
Qed.

Section Forms.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).
Notation add := (I.add precision).
Notation sub := (I.sub precision).
Notation mul := (I.mul precision).

(** The enclosures of the offsets. *)
Variable deviations : list I.type.

Definition scale c := map (mul c).
Fixpoint add_slopes a b :=
  match a, b with
  | x :: a', y :: b' => add x y :: add_slopes a' b'
  | [], _ => b
  | _, [] => a
  end.
Fixpoint bound_linear a D :=
  match a with [] => I.zero | x :: rest =>
    add (mul x (hd I.whole D)) (bound_linear rest (tl D)) end.

Definition make_form X C a G defined :=
  let L := bound_linear a deviations in
  Build_form (I.meet X (add C L)) C a L (defer G) defined.
Definition make_range X G defined := Build_form X X [] I.zero (defer G) defined.
Definition get_gradient f := force (gradient f).

Definition negate_form f :=
  Build_form (I.neg (bounds f)) (I.neg (centre f)) (map I.neg (slopes f)) (I.neg (spread f))
    (defer (fun _ => map I.neg (get_gradient f))) (is_defined f).

Definition add_forms f g :=
  make_form (add (bounds f) (bounds g)) (add (centre f) (centre g))
    (add_slopes (slopes f) (slopes g)) (fun _ => add_slopes (get_gradient f) (get_gradient g))
    (is_defined f && is_defined g).

Definition multiply_forms f g :=
  make_form (mul (bounds f) (bounds g)) (add (mul (centre f) (centre g)) (mul (spread f) (spread
    g)))
    (add_slopes (scale (centre g) (slopes f)) (scale (centre f) (slopes g)))
    (fun _ => add_slopes (scale (bounds g) (get_gradient f)) (scale (bounds f) (get_gradient g)))
    (is_defined f && is_defined g).

Definition apply_unary_form o f :=
  let M := get_midpoint (bounds f) in
  let X := I.join (bounds f) M in
  let Y := enclose_range o X in
  let defined := is_defined f && is_within_domain o X in
  match linearize o X M Y with
  | Some (V, A, C) =>
    let D := sub X M in
    make_form Y (add (add V (mul A (sub (centre f) M))) (mul C (I.sqr precision D)))
      (scale A (slopes f)) (fun _ => scale (add A (mul C (add D D))) (get_gradient f)) defined
  | None => make_range Y (fun _ => get_gradient f) defined
  end.

Definition apply_binary_form o f g :=
  match o with
  | Plus => add_forms f g
  | Minus => add_forms f (negate_form g)
  | Times => multiply_forms f g
  | Second => Build_form (bounds g) (centre g) (slopes g) (spread g) (gradient g)
      (is_defined f && is_defined g)
  end.

(** An undecided condition contributes its gradient in proportion to the width of the result. *)
Definition join_forms c f g :=
  let X := I.join (bounds f) (bounds g) in
  let defined := is_defined c && is_defined f && is_defined g in
  let width X := sub X X in
  make_range X (fun _ =>
    if defined then
      add_slopes (scale (I.div precision (width X) (I.bnd (I.upper (width (bounds c)))
        (I.upper (width (bounds c))))) (get_gradient c))
        (add_slopes (map I.abs (get_gradient f)) (map I.abs (get_gradient g)))
    else get_gradient c) defined.

(** The coordinates are read from [registers]. *)
Fixpoint enclose_form (registers : list (deferred form)) t :=
  let unknown := fun _ : unit => make_range I.whole (fun _ => []) false in
  match t with
  | Constant q =>
    make_range (mul (I.fromZ precision (Qnum q))
      (I.inv precision (I.fromZ precision (Z.pos (Qden q))))) (fun _ => []) true
  | Coordinate i => match nth_error registers i with Some f => force f | None => unknown tt end
  | Undefined => unknown tt
  | Apply1 o a => apply_unary_form o (enclose_form registers a)
  | Apply2 o a b => apply_binary_form o (enclose_form registers a) (enclose_form registers b)
  | If c a b =>
    let condition := enclose_form registers c in
    if is_at_least_zero (bounds condition)
    then apply_binary_form Second condition (enclose_form registers a)
    else if is_negative (bounds condition)
    then apply_binary_form Second condition (enclose_form registers b)
    else join_forms condition (enclose_form registers a) (enclose_form registers b)
  end.

Fixpoint is_linear (a : list I.type) (offset : nat -> R) v :=
  match a with
  | [] => v = 0
  | A :: rest => exists c w, inside A c /\ is_linear rest (fun i => offset (S i)) w /\
      v = c * offset O + w
  end.

Lemma map_is_linear op k a : (forall A c, inside A c -> inside (op A) (k * c)) ->
  forall t v, is_linear a t v -> is_linear (map op a) t (k * v).
Proof.
  intros Hop. induction a; cbn [is_linear map]; intros t v; [intros ->; ring|].
  intros (c & w & ? & ? & ->). exists (k * c), (k * w). split; [auto|]. split; [auto | ring].
Qed.

Lemma scale_is_linear K k a t v : inside K k -> is_linear a t v -> is_linear (scale K a) t (k * v).
Proof. intros H. apply map_is_linear. intros. now apply inside_mul. Qed.

Lemma sum_is_linear a : forall b t v w, is_linear a t v -> is_linear b t w ->
  is_linear (add_slopes a b) t (v + w).
Proof.
  induction a as [|A a IH]; intros b t v w; [intros ->; now rewrite Rplus_0_l|].
  destruct b; [intros ? ->; now rewrite Rplus_0_r|].
  intros (c & v' & ? & ? & ->) (d & w' & ? & ? & ->). exists (c + d), (v' + w').
  split; [now apply inside_sum|]. split; [auto | ring].
Qed.

Lemma bound_linear_ok a : forall D t v, (forall i, inside (nth i D I.whole) (t i)) ->
  is_linear a t v -> inside (bound_linear a D) v.
Proof.
  induction a; intros D t v H; [intros ->; apply inside_zero|]. intros (c & w & ? & Hw & ->).
  apply inside_sum; [apply inside_mul; [easy | now destruct D; apply (H O)]|].
  refine (IHa _ _ _ _ Hw). intros i. specialize (H (S i)). destruct D; [now destruct i | easy].
Qed.

Variable offset : nat -> R.
Hypothesis deviations_ok : forall i, inside (nth i deviations I.whole) (offset i).

Definition form_ok f x := inside (bounds f) x /\
  exists v, is_linear (slopes f) offset v /\ inside (spread f) v /\ inside (centre f) (x - v).

Lemma make_form_ok X C a G defined x c v : inside X x -> inside C c -> is_linear a offset v ->
  x = c + v -> form_ok (make_form X C a G defined) x.
Proof.
  intros Hx Hc Hv ->. pose proof (bound_linear_ok _ _ _ _ deviations_ok Hv).
  split; [apply I.meet_correct; [easy | now apply inside_sum]|]. exists v.
  now replace (c + v - v) with c by ring.
Qed.

Lemma make_range_ok X G defined x : inside X x -> form_ok (make_range X G defined) x.
Proof. split; [easy|]. exists 0. rewrite Rminus_0_r. now split; [|split; [apply inside_zero|]]. Qed.

Lemma add_forms_ok f g x y : form_ok f x -> form_ok g y -> form_ok (add_forms f g) (x + y).
Proof.
  intros (Hx & v & Hv & _ & Hc) (Hy & w & Hw & _ & Hd).
  apply (make_form_ok _ _ _ _ _ _ _ _ (inside_sum _ _ _ _ Hx Hy) (inside_sum _ _ _ _ Hc Hd)
    (sum_is_linear _ _ _ _ _ Hv Hw)). ring.
Qed.

Lemma negate_form_ok f x : form_ok f x -> form_ok (negate_form f) (- x).
Proof.
  intros (Hx & v & Hv & Hs & Hc). split; [now apply inside_neg|]. exists (- v).
  replace (- x - - v) with (- (x - v)) by ring. split; [|split; now apply inside_neg].
  replace (- v) with (-1 * v) by ring. apply map_is_linear; [|easy]. intros.
  replace (-1 * c) with (- c) by ring. now apply inside_neg.
Qed.

Lemma multiply_forms_ok f g x y : form_ok f x -> form_ok g y ->
  form_ok (multiply_forms f g) (x * y).
Proof.
  intros (Hx & v & Hv & Hs & Hc) (Hy & w & Hw & Ht & Hd).
  apply (make_form_ok _ _ _ _ _ _ _ _ (inside_mul _ _ _ _ Hx Hy)
    (inside_sum _ _ _ _ (inside_mul _ _ _ _ Hc Hd) (inside_mul _ _ _ _ Hs Ht))
    (sum_is_linear _ _ _ _ _ (scale_is_linear _ _ _ _ _ Hd Hv) (scale_is_linear _ _ _ _ _ Hc Hw))).
  ring.
Qed.

Lemma apply_unary_form_ok o f x : form_ok f x -> form_ok (apply_unary_form o f) (apply_unary o x) /\
  (is_defined (apply_unary_form o f) = true -> is_defined f = true /\ in_domain o x).
Proof.
  intros (Hx & v & Hv & _ & Hc). unfold apply_unary_form. cbv zeta.
  destruct (midpoint_exists (bounds f)) as [m HM]. set (M := get_midpoint _) in *.
  assert (inside (I.join (bounds f) M) x /\ inside (I.join (bounds f) M) m) as [HX Hm]
    by (split; apply I.join_correct; auto).
  set (X := I.join _ _) in *. generalize (linearize_ok o _ _ _ _ HX Hm HM).
  destruct linearize as [[[V A] C]|]; intros H; (split;
    [|intros [? ?%(is_within_domain_ok _ _ _ HX)]%andb_true_iff; auto]);
    [|now apply make_range_ok, enclose_range_ok].
  destruct H as (value & a & c & HV & HA & HC & E).
  apply (make_form_ok _ _ _ _ _ _ _ _ (enclose_range_ok o _ _ HX)
    (inside_sum _ _ _ _ (inside_sum _ _ _ _ HV (inside_mul _ _ _ _ HA (inside_sub _ _ _ _ Hc HM)))
      (inside_mul _ _ _ _ HC (inside_sqr _ _ (inside_sub _ _ _ _ HX HM))))
    (scale_is_linear _ _ _ _ _ HA Hv)). rewrite E. ring.
Qed.

Context {point : environment}.

Definition encloses f t := form_ok f (evaluate t) /\ (is_defined f = true -> has_value t).

Fixpoint substitute (meanings : list real_term) t :=
  match t with
  | Coordinate i => nth i meanings Undefined
  | Apply1 o a => Apply1 o (substitute meanings a)
  | Apply2 o a b => Apply2 o (substitute meanings a) (substitute meanings b)
  | If c a b => If (substitute meanings c) (substitute meanings a) (substitute meanings b)
  | _ => t
  end.

Definition registers_ok := Forall2 (fun f => encloses (force f)).

Lemma enclose_form_ok registers meanings t : registers_ok registers meanings ->
  encloses (enclose_form registers t) (substitute meanings t).
Proof.
  assert (Hunknown : encloses (make_range I.whole (fun _ => []) false) Undefined)
    by (split; [apply make_range_ok, I.whole_correct | discriminate]).
  intros H. induction t as [q|i| |o a [Ha Da]|o a [Ha Da] b [Hb Db]|c [Hc Dc] a [Ha Da] b [Hb Db]];
    cbn [enclose_form substitute].
  - split; [|easy]. apply make_range_ok, inside_mul; [|apply inside_inv]; apply inside_integer.
  - revert i. induction H; intros [|i]; cbn [nth_error nth]; auto.
  - exact Hunknown.
  - destruct (apply_unary_form_ok o _ _ Ha) as [? F]. split; [easy|]. intros [? ?]%F. split; auto.
  - split; [|destruct o; intros [? ?]%andb_true_iff; split; auto].
    destruct o; [now apply add_forms_ok | now apply add_forms_ok, negate_form_ok
      | now apply multiply_forms_ok | exact Hb].
  - unfold encloses. cbn [evaluate has_value].
    destruct is_at_least_zero eqn:E; [apply (is_at_least_zero_ok _ _ (proj1 Hc)) in E|
      destruct is_negative eqn:F; [apply (is_negative_ok _ _ (proj1 Hc)) in F|]].
    1,2: destruct Rle_dec; try lra; split; [assumption | intros [? ?]%andb_true_iff; auto].
    split; [apply make_range_ok, I.join_correct; destruct Rle_dec; [left; apply Ha | right;
      apply Hb]|].
    intros [[? ?]%andb_true_iff ?]%andb_true_iff. destruct Rle_dec; auto.
Qed.
End Forms.
