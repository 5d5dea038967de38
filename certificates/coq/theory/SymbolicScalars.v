(** Translation of the language's numbers and formulas to real terms. The lemmas have the names of
    those of Scalars.v, so the exporter writes both kinds of proof in the same way. *)
From Coq Require Import Reals QArith List Bool Lra Lia.
From Trilemma Require Import Language Scalars RealTerms.
Local Open Scope R_scope.

Definition apply1 o a := simplify (Apply1 o a).
Definition apply2 o a b := simplify (Apply2 o a b).
Definition branch c a b := simplify (If c a b).

Definition negation a := branch a Falsum Verum.
Definition conjunction a b := branch a b Falsum.
Definition less_equal a b := apply2 Minus b a.
Definition less a b := negation (less_equal b a).
Definition equal a b := conjunction (less_equal a b) (less_equal b a).
Definition divide a b := apply2 Times a (apply1 Inverse b).
Definition get_integer a := match a with Constant (Qmake z xH) => Some z | _ => None end.

Fixpoint raise a (p : positive) :=
  match p with
  | xH => a
  | xO q => apply1 Square (raise a q)
  | xI q => apply2 Times a (apply1 Square (raise a q))
  end.

Definition raise_to_integer a z :=
  match z with
  | Z0 => apply2 Second a (Integer 1)
  | Zpos p => raise a p
  | Zneg p => raise (apply1 Inverse a) p
  end.

Section Scalars.
Context {point : environment}.

Definition is_nonnegative x := if Rle_dec 0 x then true else false.
Definition denotes {A} (read : R -> A) a (x : option A) :=
  has_value a -> x = Some (read (evaluate a)).
Definition number_ok : real_term -> L.number -> Prop := denotes (fun x => x).
Definition formula_ok : real_term -> L.formula -> Prop := denotes is_nonnegative.

Lemma evaluate_simplify t : evaluate (simplify t) = evaluate t.
Proof. apply simplify_ok. Qed.
Lemma simplify_has_value t : has_value (simplify t) -> has_value t.
Proof. apply simplify_ok. Qed.
Lemma evaluate_apply1 o a : evaluate (apply1 o a) = apply_unary o (evaluate a).
Proof. apply evaluate_simplify. Qed.
Lemma evaluate_apply2 o a b : evaluate (apply2 o a b) = apply_binary o (evaluate a) (evaluate b).
Proof. apply evaluate_simplify. Qed.
Lemma evaluate_integer z : evaluate (Integer z) = IZR z.
Proof. apply Q2R_integer. Qed.

Lemma simplify_denotes {A} (read : R -> A) a x : denotes read a x -> denotes read (simplify a) x.
Proof. intros H ?%simplify_has_value. rewrite evaluate_simplify. auto. Qed.

Lemma undefined_ok {A} (read : R -> A) x : denotes read Undefined x.
Proof. now intros []. Qed.

Lemma whole_ok z : number_ok (Integer z) (L.whole z).
Proof. intros _. now rewrite evaluate_integer. Qed.

Lemma coordinate_ok i : number_ok (Coordinate i) (Some (coordinate i)).
Proof. easy. Qed.

Lemma literal_ok (b : bool) : formula_ok (if b then Verum else Falsum) (Some b).
Proof.
  intros _. unfold is_nonnegative. destruct b; rewrite evaluate_integer; case Rle_dec; easy || lra.
Qed.

Lemma choose_ok {A} {read : R -> A} {c f a x b y} : formula_ok c f -> denotes read a x ->
  denotes read b y -> denotes read (branch c a b) (L.choose f x y).
Proof.
  intros Hc Ha Hb. apply simplify_denotes. intros [->%Hc H]. unfold is_nonnegative. simpl.
  destruct Rle_dec; auto.
Qed.

(** [a] is only required to have a value. *)
Lemma second_ok {A} {read : R -> A} {a b x} : (has_value a -> denotes read b x) ->
  denotes read (apply2 Second a b) x.
Proof. intros H. apply simplify_denotes. intros [? ?]. now apply H. Qed.

Definition choose_number_ok {c f a x b y} :
  _ -> number_ok a x -> number_ok b y -> number_ok _ (L.choose_number f x y) :=
  @choose_ok _ _ c f a x b y.
Definition choose_formula_ok {c f a x b y} :
  _ -> formula_ok a x -> formula_ok b y -> formula_ok _ (L.choose_formula f x y) :=
  @choose_ok _ _ c f a x b y.
Definition provided_ok {c f a x} Hc (Ha : number_ok a x) : number_ok _ (L.provided f x) :=
  @choose_ok _ _ c f _ _ _ _ Hc Ha (undefined_ok _ None).

Lemma negation_ok {a f} : formula_ok a f -> formula_ok (negation a) (L.negation f).
Proof.
  intros Ha. generalize (choose_ok Ha (literal_ok false) (literal_ok true)).
  now destruct f as [[]|].
Qed.

Definition conjunction_ok {a b f g} (Ha : formula_ok a f) (Hb : formula_ok b g) :
  formula_ok (conjunction a b) (L.conjunction f g) := choose_ok Ha Hb (literal_ok false).
Definition disjunction_ok {a b f g} (Ha : formula_ok a f) (Hb : formula_ok b g) :
  formula_ok (branch a Verum b) (L.disjunction f g) := choose_ok Ha (literal_ok true) Hb.

Lemma is_real_ok {a x} : number_ok a x -> formula_ok (apply2 Second a Verum) (L.is_real x).
Proof. intros Ha. apply second_ok. intros ->%Ha. exact (literal_ok true). Qed.

Definition unary_ok op f := forall a x, number_ok a x -> number_ok (op a) (f x).
Definition binary_ok op f :=
  forall a x b y, number_ok a x -> number_ok b y -> number_ok (op a b) (f x y).
Definition relation_ok (is_equality : bool) op f := (is_equality = true -> f = L.equal) /\
  forall a x b y, number_ok a x -> number_ok b y -> formula_ok (op a b) (f x y).

Definition on1 {op f} (H : unary_ok op f) {a x} := H a x.
Definition on2 {op f} (H : binary_ok op f) {a x b y} := H a x b y.
Definition relate {is_equality op f} (H : relation_ok is_equality op f) {a x b y} :=
  proj2 H a x b y.

Lemma apply2_ok o : binary_ok (apply2 o) (L.lift2 (apply_binary o)).
Proof. intros a x b y Ha Hb. apply simplify_denotes. now intros [->%Ha ->%Hb]. Qed.

Definition add_ok : binary_ok _ L.add := apply2_ok Plus.
Definition subtract_ok : binary_ok _ L.subtract := apply2_ok Minus.
Definition multiply_ok : binary_ok _ L.multiply := apply2_ok Times.

Lemma apply1_ok o (f : L.number -> L.number) :
  (forall v, in_domain o v -> f (Some v) = Some (apply_unary o v)) -> unary_ok (apply1 o) f.
Proof. intros Hf a x Ha. apply simplify_denotes. intros [->%Ha ?]. now apply Hf. Qed.

Lemma exp_ok : unary_ok (apply1 Exp) L.exp.
Proof. now apply apply1_ok. Qed.
Lemma log_ok : unary_ok (apply1 Log) L.log.
Proof. apply apply1_ok. unfold L.log. simpl. intros. now rewrite decide_true. Qed.
Lemma sqrt_ok : unary_ok (apply1 Root) L.sqrt.
Proof. apply apply1_ok. unfold L.sqrt. simpl. intros. now rewrite decide_true. Qed.

Lemma negate_ok : unary_ok (apply2 Minus (Integer 0)) L.negate.
Proof.
  intros a x Ha. generalize (on2 subtract_ok (whole_ok 0) Ha). destruct x; [|easy]. simpl.
  now rewrite Rminus_0_l.
Qed.

Lemma divide_ok : binary_ok divide L.divide.
Proof.
  intros a x b y Ha Hb. apply simplify_denotes. intros [->%Ha [->%Hb ?]%simplify_has_value].
  cbn [evaluate]. rewrite evaluate_apply1. unfold L.divide. simpl. now rewrite decide_false.
Qed.

Lemma less_equal_ok : relation_ok false less_equal L.less_equal.
Proof.
  split; [easy|]. intros a x b y Ha Hb. apply simplify_denotes. intros [->%Hb ->%Ha].
  unfold is_nonnegative. simpl. case decide_spec; case Rle_dec; easy || lra.
Qed.

Lemma less_ok : relation_ok false less L.less.
Proof.
  split; [easy|]. intros a x b y Ha Hb.
  refine (eq_ind _ (formula_ok _) (negation_ok (relate less_equal_ok Hb Ha)) _ _).
  destruct x, y; try easy. simpl. repeat (case decide_spec; simpl); easy || lra.
Qed.

Lemma equal_ok : relation_ok true equal L.equal.
Proof.
  split; [easy|]. intros a x b y Ha Hb. refine (eq_ind _ (formula_ok _)
    (conjunction_ok (relate less_equal_ok Ha Hb) (relate less_equal_ok Hb Ha)) _ _).
  destruct x, y; try easy. simpl. repeat (case decide_spec; simpl); easy || lra.
Qed.

Lemma min_ok : binary_ok (fun a b => branch (less_equal a b) a b) L.min.
Proof.
  intros a x b y Ha Hb.
  refine (eq_ind _ (number_ok _) (choose_number_ok (relate less_equal_ok Ha Hb) Ha Hb) _ _).
  destruct x, y; try easy. simpl. unfold Rmin. now case decide_spec; case Rle_dec.
Qed.

Lemma max_ok : binary_ok (fun a b => branch (less_equal a b) b a) L.max.
Proof.
  intros a x b y Ha Hb.
  refine (eq_ind _ (number_ok _) (choose_number_ok (relate less_equal_ok Ha Hb) Hb Ha) _ _).
  destruct x, y; try easy. simpl. unfold Rmax. now case decide_spec; case Rle_dec.
Qed.

Lemma abs_ok : unary_ok (fun a => branch a a (apply2 Minus (Integer 0) a)) L.abs.
Proof.
  intros a x Ha. apply simplify_denotes. intros [->%Ha _]. cbn [evaluate].
  rewrite evaluate_apply2, evaluate_integer. simpl. f_equal. unfold Rabs.
  case Rcase_abs; case Rle_dec; lra.
Qed.

Lemma get_integer_ok {a x z} : number_ok a x -> get_integer a = Some z -> x = L.whole z.
Proof.
  destruct a as [[? []]| | | | |]; try discriminate. intros H [= ->].
  now rewrite H, evaluate_integer.
Qed.

Lemma is_integer_ok {a x} : number_ok a x ->
  formula_ok (if get_integer a then Verum else Undefined) (L.is_integer x).
Proof.
  intros Ha. destruct get_integer eqn:E; [|apply undefined_ok]. rewrite (get_integer_ok Ha E).
  unfold L.is_integer, L.whole. rewrite integer_of_whole. exact (literal_ok true).
Qed.

Definition is_pool_ok {a x} (Ha : number_ok a x) : formula_ok _ (L.is_pool x) :=
  conjunction_ok (is_integer_ok Ha) (relate less_equal_ok (whole_ok 2) Ha).

Lemma raise_ok a p : evaluate (raise a p) = evaluate a ^ Pos.to_nat p /\
  (has_value (raise a p) -> has_value a).
Proof.
  induction p as [p [E H]|p [E H]|]; cbn [raise]; [| |split; [simpl; ring | easy]];
    rewrite ?evaluate_apply2, evaluate_apply1, E, ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO; simpl;
    rewrite pow_add, Nat.add_0_r; (split; [easy | intros [? ?]%simplify_has_value; auto]).
Qed.

Lemma raise_to_integer_ok a z : evaluate (raise_to_integer a z) = powerRZ (evaluate a) z /\
  (has_value (raise_to_integer a z) -> has_value a /\ ((0 <= z)%Z \/ evaluate a <> 0)).
Proof.
  destruct z as [|p|p]; cbn [raise_to_integer powerRZ].
  - rewrite evaluate_apply2, evaluate_integer. split; [easy|]. intros [? _]%simplify_has_value.
    auto with zarith.
  - destruct (raise_ok a p). auto with zarith.
  - destruct (raise_ok (apply1 Inverse a) p) as [-> H]. rewrite evaluate_apply1.
    split; [apply pow_inv | intros [? ?]%H%simplify_has_value; auto].
Qed.

Definition power a b :=
  match get_integer b with
  | Some z => raise_to_integer a z
  | None => apply1 Exp (apply2 Times b (apply1 Log a))
  end.

Lemma power_ok : binary_ok power L.power.
Proof.
  intros a x b y Ha Hb. unfold power, L.power. destruct get_integer as [z|] eqn:E.
  - rewrite (get_integer_ok Hb E). unfold L.whole at 1. rewrite integer_of_whole.
    destruct (raise_to_integer_ok a z) as [Hvalue H]. intros [->%Ha Hz]%H. rewrite Hvalue. simpl.
    case decide_spec; [easy|]. destruct Hz as [Hz%IZR_le|]; [easy | now rewrite decide_false].
  - intros [[->%Hb [->%Ha Hpositive]%simplify_has_value]%simplify_has_value _]%simplify_has_value.
    rewrite evaluate_apply1, evaluate_apply2, evaluate_apply1. simpl in Hpositive.
    destruct L.integer_of eqn:F; unfold L.log; simpl;
      rewrite (decide_false (evaluate a = 0)) by lra; [|now rewrite decide_true].
    apply integer_of_inv in F as [= ->]. case decide; simpl; now rewrite powerRZ_Rpower.
Qed.

(** ** From a real term to a proposition *)

Definition witness_ok a (P : Prop) := is_valid a -> P.

Lemma true_ok {a f} : formula_ok a f -> witness_ok a (L.holds f).
Proof. intros Ha [->%Ha ?]. unfold is_nonnegative. now case Rle_dec. Qed.

Lemma fails_ok {a f} : formula_ok a f -> witness_ok (negation a) (L.fails f).
Proof. intros Ha H. generalize (true_ok (negation_ok Ha) H). now destruct f as [[]|]. Qed.

Lemma holds_ok {a f b P} : formula_ok a f -> witness_ok b P ->
  witness_ok (If a b Falsum) (L.holds f /\ P).
Proof.
  intros Ha Hb [[Hc Hrest] H]. simpl in H. destruct Rle_dec; [|rewrite Q2R_integer in H; lra].
  split; [now apply (true_ok Ha) | now apply Hb].
Qed.

Lemma assuming_ok {a f b P} : L.holds f -> formula_ok a f -> witness_ok b P ->
  witness_ok (If a b Verum) P.
Proof.
  intros Hf Ha Hb [[E%Ha Hrest] H]. rewrite Hf in E. unfold is_nonnegative in E. simpl in H.
  destruct Rle_dec; [now apply Hb | easy].
Qed.

Lemma by_evaluation {a P} : witness_ok a P -> decide_closed a = Some true -> P.
Proof. intros H ?%decide_closed_ok. now apply H. Qed.
End Scalars.
