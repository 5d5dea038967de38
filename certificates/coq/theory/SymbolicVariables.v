(** The variables of a claim as coordinates of real terms. *)
From Coq Require Import Reals QArith List Bool Lra Lia.
From Trilemma Require Import Weights Language Scalars Bridge.
From Trilemma Require Import RealTerms SymbolicScalars SymbolicFunctions SymbolicCuration.
Local Open Scope R_scope.

(** The coordinates of a distribution: the share of state x in the mass of the states from x on. *)
Definition get_share p x := Rmin 1 (Rmax 0 (values p x / (1 - sum x (values p)))).

Fixpoint remaining_mass first x :=
  match x with
  | O => Integer 1
  | S y => apply2 Times (remaining_mass first y) (apply2 Minus (Integer 1) (Coordinate (first + y)))
  end.

Section Variables.
Context {point : environment} {n : space}.

Lemma real_ok i {x} : L.holds (L.is_real x) -> coordinate i = L.value x ->
  number_ok (Coordinate i) x.
Proof. destruct x; [intros _ E _; simpl; now rewrite E | easy]. Qed.

Definition has_coordinates first count (f : nat -> R) :=
  map (fun x => coordinate (first + x)) (seq 0 count) = map f (seq 0 count).

Lemma read_coordinate first count f x : has_coordinates first count f -> (x < count)%nat ->
  coordinate (first + x) = f x.
Proof. intros H Hx. apply (ext_in_map H), in_seq. lia. Qed.

Lemma reward_ok first {f} : L.holds (L.is_reward f) -> has_coordinates first n (values f) ->
  function_ok (tabulate false (fun x => Coordinate (first + x))) f.
Proof.
  intros Hf%reward_represents H. apply table_ok; [|easy]. intros x Hx _. cbn [evaluate].
  now rewrite (read_coordinate _ _ _ _ H), Hf.
Qed.

Lemma share_of_remainder p x : distribution n (values p) -> (x < n)%nat ->
  (1 - sum x (values p)) * get_share p x = values p x.
Proof.
  intros [Hp Hone] Hx. assert (H : sum (S x) (values p) <= 1).
  { rewrite <- Hone. clear Hone. induction Hx as [|m Hm IH]; [lra|].
    pose proof (Hp m (le_n _)). specialize (IH (fun y Hy => Hp y (le_S _ _ Hy))).
    cbn [sum] in *. lra. }
  cbn [sum] in H. unfold get_share. destruct (Hp x Hx) as [Hpos | <-].
  - rewrite Rmax_right by (left; apply Rdiv_lt_0_compat; lra). rewrite Rmin_right; [field; lra|].
    apply Rle_trans with (1 / 1); [apply quotient_le|]; lra.
  - rewrite Rmax_left, Rmin_right; lra.
Qed.

Lemma dist_ok first {p} : L.holds (L.is_dist p) -> has_coordinates first (pred n) (get_share p) ->
  function_ok (tabulate true (fun x => if (S x =? n)%nat then remaining_mass first x
    else apply2 Times (remaining_mass first x) (Coordinate (first + x)))) p.
Proof.
  intros Hp%is_dist_iff H. apply table_ok; [|easy]. destruct Hp as [Hf Hp].
  assert (E : forall x, (x < n)%nat -> evaluate (remaining_mass first x) = 1 - sum x (values p)).
  { induction x; intros Hx; cbn [remaining_mass sum]; [rewrite evaluate_integer; lra|].
    rewrite !evaluate_apply2, evaluate_integer, IHx, <- (share_of_remainder p x) by (easy || lia).
    simpl. rewrite (read_coordinate _ _ _ _ H) by lia. ring. }
  intros x Hx _. rewrite Hf by easy. f_equal. case Nat.eqb_spec; intros F.
  - destruct Hp as [_ Hone]. rewrite <- F in Hone. rewrite E by easy. simpl in Hone. lra.
  - rewrite evaluate_apply2, E by easy. simpl.
    now rewrite (read_coordinate _ _ _ _ H), share_of_remainder by (easy || lia).
Qed.

Lemma share_range_ok i p x {b P} : coordinate i = get_share p x -> witness_ok b P ->
  witness_ok (If (conjunction (less_equal (Integer 0) (Coordinate i))
    (less_equal (Coordinate i) (Integer 1))) b Verum) P.
Proof.
  intros E. refine (assuming_ok _ (conjunction_ok (relate less_equal_ok (whole_ok 0) (coordinate_ok
    i))
    (relate less_equal_ok (coordinate_ok i) (whole_ok 1)))).
  rewrite E. unfold get_share, L.holds. simpl.
  rewrite (decide_true (_ <= 1)) by apply Rmin_l.
  rewrite decide_true; [easy | apply Rmin_glb; [lra | apply Rmax_l]].
Qed.

(** The kinds of a variable whose value is an integer by its type. *)
Lemma whole_is_integer_ok z {a} : number_ok a (L.whole z) ->
  formula_ok Verum (L.is_integer (L.whole z)).
Proof. intros _. unfold L.is_integer, L.whole. rewrite integer_of_whole. exact (literal_ok true).
  Qed.

Definition whole_is_pool_ok z {a} (Ha : number_ok a (L.whole z)) :
  formula_ok _ (L.is_pool (L.whole z)) :=
  conjunction_ok (whole_is_integer_ok z Ha) (relate less_equal_ok (whole_ok 2) Ha).

(** ** Steps that refute a claim *)

Lemma supposing_ok {a f b} : formula_ok a f -> (L.holds f -> witness_ok b False) ->
  witness_ok (If a b Falsum) False.
Proof.
  intros Ha Hb H. destruct (holds_ok Ha (fun F : is_valid b => F) H) as [F G]. exact (Hb F G).
Qed.

Lemma cases_ok {a f b c} : formula_ok a f -> witness_ok b False -> witness_ok c False ->
  witness_ok (If a b c) False.
Proof.
  intros _ Hb Hc [[_ Hvalue] Hsign]. simpl in Hsign. destruct Rle_dec; [apply Hb | apply Hc]; easy.
Qed.

Lemma absurd_ok : witness_ok Falsum False.
Proof. intros [_ H]. rewrite evaluate_integer in H. lra. Qed.
End Variables.

Lemma holds_in_round {f} t : L.holds (L.forall_rounds f) -> L.holds (f (L.whole (Z.of_nat t))).
Proof.
  intros H. generalize (proj1 (for_all_holds _ _) H (S t) I). cbn [L.first_rounds].
  now destruct L.first_rounds as [[]|].
Qed.

Lemma whole_less_equal a b : L.holds (L.less_equal (L.whole a) (L.whole b)) -> (a <= b)%Z.
Proof. unfold L.holds. simpl. case decide_spec; [auto using le_IZR | easy]. Qed.

Lemma whole_less a b : L.holds (L.less (L.whole a) (L.whole b)) -> (a < b)%Z.
Proof. unfold L.holds. simpl. case decide_spec; [auto using lt_IZR | easy]. Qed.

(** Proves what follows from the literal bounds of integer variables. *)
Ltac by_integer_bounds := repeat match goal with
  | H : L.holds (L.less_equal (L.whole _) (L.whole _)) |- _ => apply whole_less_equal in H
  | H : L.holds (L.less (L.whole _) (L.whole _)) |- _ => apply whole_less in H
  end; lia.
