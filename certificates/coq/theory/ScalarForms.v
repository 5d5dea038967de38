(** The translation of the operations on numbers and formulas, as in
    certificates/rules/general/elaborator.cpp. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia Classical.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
From Trilemma Require Import Spaces Terms Signs Products Formulas Atoms Clauses Tracking Binomial.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

Lemma decided P : decide P = true -> P.
Proof. apply decide_iff. Qed.

Definition exactly {A} (x : option A) v (d : Prop) := ((d -> x = Some v) /\ (x <> None -> d))%type.

(** An operation that needs the value of each operand. Its translation maps the terms of the
    operands
    to a term and to the exact condition under which it has a value. *)
Definition strict1 (f : L.number -> L.number) (t : setting -> term -> term * term) :=
  (f None = None /\ forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s ->
    forall a e,
    exactly (f (Some (number (eval g a e)))) (number (eval g (fst (t s (Done a))) e))
      (valid g (snd (t s (Done a))) e))%type.
Definition strict2 {A} (read : forall n : space, value -> A) (f : L.number -> L.number -> option A)
    (t : setting -> term -> term -> term * term) :=
  ((forall x y, f x y <> None -> x <> None /\ y <> None) /\
  forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s -> forall a b e,
    exactly (f (Some (number (eval g a e))) (Some (number (eval g b e))))
      (read n (eval g (fst (t s (Done a) (Done b))) e)) (valid g (snd (t s (Done a) (Done b)))
        e))%type.

Definition apply1 (t : setting -> term -> term * term) s X :=
  let r := t s !X in Plain (fst r) (Defined X /\ snd r).
Definition apply2 (t : setting -> term -> term -> term * term) s X Y :=
  let r := t s !X !Y in Plain (fst r) (Defined X /\ Defined Y /\ snd r).

Lemma scalar1 {f t} : strict1 f t -> translates1 A_number A_number (fun _ => f) (apply1 t).
Proof.
  intros [Hnone Hf] n inhabited g s Hs e x X Hx. unfold apply1. unwrap.
  apply (tracks_then Hx); [congruence | intros ->]. apply tracks_exactly; now apply Hf.
Qed.

Lemma strict2_tracks {A read f t} : @strict2 A read f t ->
  forall (n : space) (inhabited : inhabited_space) g s, preserves_values g s -> forall e x X y Y,
  related g s A_number x (wrapped X) e -> related g s A_number y (wrapped Y) e ->
  approximates (is_goal s) (f x y) (read n (eval g (term_of (apply2 t s X Y)) e))
    (valid g (condition (apply2 t s X Y)) e).
Proof.
  intros [Hnone Hf] n inhabited g s Hs e x X y Y Hx Hy. unfold apply2. unwrap.
  apply (tracks_then Hx); [apply Hnone | intros ->].
  apply (tracks_then Hy); [apply Hnone | intros ->].
  apply tracks_exactly; now apply Hf.
Qed.

Lemma scalar2 {f t} : strict2 (@number) f t -> translates2 A_number A_number A_number (fun _ =>
  f) (apply2 t).
Proof. exact (fun H => strict2_tracks H). Qed.

Lemma relation {f t} : strict2 (@truth) f t -> translates2 A_number A_number A_formula (fun _ =>
  f) (apply2 t).
Proof. exact (fun H => strict2_tracks H). Qed.

Lemma pointwise1 {f t} : strict1 f t -> translates1 A_function A_function (fun _ =>
  L.each f) (apply1 t).
Proof.
  intros H n inhabited g s Hs e x X [Hx _]. split; [intros z | easy].
  exact (scalar1 H n _ g s Hs _ _ X (Hx z)).
Qed.

Lemma pointwise2 {f t} : strict2 (@number) f t ->
  translates2 A_function A_function A_function (fun _ => L.each2 f) (apply2 t).
Proof.
  intros H n inhabited g s Hs e x X y Y [Hx _] [Hy _]. split; [intros z | easy].
  exact (scalar2 H n _ g s Hs _ _ X _ Y (Hx z) (Hy z)).
Qed.

Lemma comparison {f t} : strict2 (@truth) f t ->
  translates2 A_function A_function A_formula (fun n => @L.everywhere n f) (fun s X Y =>
    let Z := apply2 t s X Y in
      Plain (everywhere s (term_of Z)) (in_goal s (everywhere s (condition Z)))).
Proof.
  intros H n inhabited g s Hs e x X y Y [Hx _] [Hy _]. cbn [related term_of condition].
  unfold L.everywhere.
  rewrite X_listed. eapply (approximates_forall _ _ (forall_in_quantifies _ _)).
  - intros z _. exact (relation H n _ g s Hs _ _ X _ Y (Hx z) (Hy z)).
  - rewrite <- valid_iff, everywhere_ok by easy. setoid_rewrite valid_iff. intuition.
  - apply in_goal_ok. rewrite everywhere_ok by easy. auto.
Qed.

Ltac strictly := split; [first [reflexivity | now intros [] []]|]; intros n inhabited g s Hs;
  intros;
  cbn [fst snd]; evaluate.

(** Proves [exactly] for a result that is known to be a value or None, from linear conditions. *)
Ltac settle := intros; simpl; split; intros; first [lra | exfalso; lra | easy].

Lemma negate_form : strict1 L.negate (fun _ a => (- a, Always)).
Proof. strictly. now rewrite Rminus_0_l. Qed.
Lemma exp_form : strict1 L.exp (fun _ a => (Exponential a, Always)).
Proof. now strictly. Qed.
Lemma log_form : strict1 L.log (fun _ a => (Logarithm a, 0 < a)).
Proof.
  strictly. unfold L.log. simpl. case decide_spec; [intros; rewrite log_abs_positive by easy|];
    settle.
Qed.
Lemma sqrt_form : strict1 L.sqrt (fun _ a => (Unary Root a, 0 <= a)).
Proof. strictly. unfold L.sqrt. simpl. case decide_spec; settle. Qed.

Lemma max_is_abs u : Rmax u (0 - u) = Rabs u.
Proof. unfold Rmax, Rabs. case Rle_dec; case Rcase_abs; lra. Qed.

Lemma abs_form : strict1 L.abs (fun _ a => (Absolute a, Always)).
Proof. strictly. now rewrite max_is_abs. Qed.
Lemma ceil_form : strict1 L.ceil (fun _ a => (Unary Ceil a, Always)).
Proof. now strictly. Qed.
Lemma floor_form : strict1 L.floor (fun _ a => (- Unary Ceil (- a), Always)).
Proof. strictly. unfold ceiling. now rewrite !Rminus_0_l, !Ropp_involutive. Qed.

Lemma add_form : strict2 (@number) L.add (fun _ a b => (a + b, Always)).
Proof. now strictly. Qed.
Lemma subtract_form : strict2 (@number) L.subtract (fun _ a b => (a - b, Always)).
Proof. now strictly. Qed.
Lemma multiply_form : strict2 (@number) L.multiply (fun _ a b => (a * b, Always)).
Proof. now strictly. Qed.
Lemma divide_form : strict2 (@number) L.divide (fun _ a b => (a / b, Nonzero b)).
Proof.
  split; [intros x y [_ H]%provided_defined; now destruct x, y|]. intros. unfold L.divide. simpl.
  case decide_spec; settle.
Qed.
Lemma max_form : strict2 (@number) L.max (fun _ a b => (Node Max a b, Always)).
Proof. now strictly. Qed.
Lemma min_form : strict2 (@number) L.min (fun _ a b => (- Node Max (- a) (- b), Always)).
Proof. strictly. now rewrite !Rminus_0_l, Ropp_Rmax, !Ropp_involutive. Qed.

Lemma less_form : strict2 (@truth) L.less (fun _ a b => (a < b, Always)).
Proof. strictly. split; [intros _; simpl; f_equal; apply decide_ext; lra | easy]. Qed.
Lemma less_equal_form : strict2 (@truth) L.less_equal (fun _ a b => (a <= b, Always)).
Proof. strictly. split; [intros _; simpl; f_equal; apply decide_ext; lra | easy]. Qed.
Lemma equal_form : strict2 (@truth) L.equal (fun _ a b => (a == b, Always)).
Proof. strictly. split; [intros _; simpl; f_equal; do 3 case decide_spec; easy || lra | easy]. Qed.

(** ** Powers *)

Definition integer_power s a b :=
  let is_always d := same_term (normal_form s d) Always in
  let inverse := 1 / a ^ (- b) in
  if is_always (0 <=: b) then a ^ b else if is_always (0 <=: - b) then inverse
  else inverse + Iverson (0 <=: b) * (a ^ b - inverse).

Definition real_power (is_constant : bool) a b :=
  Exponential (b * Logarithm a) *
  (Iverson (0 < a) + Iverson (a < 0) * (if is_constant then 0 else Whole (-1) ^ Unary Ceil
    (Absolute b)) +
   Iverson (a == 0 /\ b == 0)).

Definition translate_power s a b :=
  let exponent := normal_form s b in
  let domain nonnegative := (nonnegative \/ Nonzero a) /\ (0 <= a \/ Unary Ceil b <= b) in
  let constant := constant_value (to_polynomial exponent) in
  match match constant with Some c => small_integer c 1000 | None => None end with
  | Some k => (if k =? 0 then one else Node (Factor k) (Done (normal_form s a)) one,
    domain (0 <= b))
  | None =>
    if is_integral exponent then (integer_power s a b, domain (0 <=: b))
    else (real_power (if constant then same_term (normal_form s (Unary Ceil b <= b)) Never else
      false) a b,
          domain (0 <= b))
  end.

Section Powers.
Local Open Scope R_scope.
Local Close Scope term_scope.

Definition power_domain u v := (0 <= v - 0 \/ 0 < u - 0 \/ 0 < 0 - u) /\
  (0 <= u - 0 \/ 0 <= v - ceiling v).

Lemma integer_power_value u z :
  exactly (L.power (Some u) (Some (IZR z))) (powerRZ u z) (power_domain u (IZR z)).
Proof.
  unfold L.power, power_domain. rewrite integer_of_whole, (ceiling_unique _ z) by lra. simpl.
  destruct (decide_spec (0 <= IZR z)), (decide_spec (u = 0)); settle.
Qed.

Lemma power_by_sign u z : (0 <= IZR z -> powerRZ u z = natural_power u (IZR z)) /\
  (IZR z <= 0 -> powerRZ u z = 1 / natural_power u (0 - IZR z)).
Proof.
  assert (H : forall z, 0 <= IZR z -> powerRZ u z = natural_power u (IZR z)).
  { intros y Hy%le_IZR. now rewrite <- (Z2Nat.id y), <- INR_IZR_INZ, natural_power_INR, pow_powerRZ.
    }
  split; [apply H|]. intros. rewrite Rminus_0_l, <- opp_IZR, <- H, powerRZ_neg' by (rewrite opp_IZR;
    lra).
  unfold Rdiv. now rewrite Rinv_inv, Rmult_1_l.
Qed.

Lemma real_power_value u v parity :
  (integral v -> parity = natural_power (-1) (ceiling (Rmax v (0 - v)))) ->
  exactly (L.power (Some u) (Some v))
    (exp (v * log_abs u) * (ind (decide (0 < u - 0)) + ind (decide (0 < 0 - u)) * parity +
      ind (decide (0 <= 0 - u) && decide (0 <= u - 0) && (decide (0 <= 0 - v) &&
        decide (0 <= v - 0)))))
    (power_domain u v).
Proof.
  intros Hparity. set (factor := (_ + _)%R).
  assert (Hfactor : (0 < u -> factor = 1) /\ (u < 0 -> factor = parity) /\
                    (u = 0 -> v = 0 -> factor = 1) /\ (u = 0 -> v <> 0 -> factor = 0)).
  { unfold factor. repeat split; intros; rewrite ?(decide_true (0 <= 0 - v)),
      ?(decide_true (0 <= v - 0)) by lra;
      repeat (case decide_spec; intros; try lra); simpl; lra. }
  clearbody factor. destruct Hfactor as (Hpos & Hneg & Hone & Hzero).
  destruct (classic (integral v)) as [Hv | Hv].
  - specialize (Hparity Hv). destruct Hv as [z ->]. destruct (integer_power_value u z) as [H ?].
    split; [intros Hd; rewrite H by easy; f_equal | easy].
    destruct (Rtotal_order u 0) as [Hu | [-> | Hu]].
    + rewrite Hneg, Hparity, max_is_abs, <- abs_IZR, (ceiling_unique _ (Z.abs z)) by lra.
      rewrite <- (proj1 (power_by_sign _ _)) by (apply IZR_le; lia).
      replace (log_abs u) with (log_abs (- u)) by (unfold log_abs; now rewrite Rabs_Ropp).
      rewrite exp_log_power by lra. replace u with (- u * -1)%R at 1 by ring. rewrite powerRZ_mult.
      f_equal.
      destruct z; try easy. simpl. rewrite <- pow_inv. f_equal. field.
    + rewrite log_abs_zero, Rmult_0_r, exp_0. destruct (Z.eq_dec z 0) as [->|Hz];
        [rewrite Hone; simpl; lra|].
      rewrite Hzero, <- atom_power_RZ, atom_power_zero; auto using not_0_IZR. ring.
    + rewrite Hpos, exp_log_power by easy. ring.
  - assert (v <> 0) by (intros ->; apply Hv; now exists 0%Z).
    unfold L.power. destruct L.integer_of eqn:E; [destruct Hv; apply integer_of_defined;
      congruence|].
    rewrite <- integral_ceiling in Hv. unfold power_domain, L.log. simpl.
    case decide_spec; intros Hu.
    + rewrite Hzero, Rmult_0_r by easy. clear - Hu Hv H. destruct (decide_spec (0 < v)); settle.
    + destruct (decide_spec (0 < u)); [rewrite Hpos, Rmult_1_r, log_abs_positive by easy|];
        clear Hpos Hneg Hone Hzero Hparity; settle.
Qed.
End Powers.

Lemma power_form : strict2 (@number) L.power translate_power.
Proof.
  split.
  { intros [u|] [v|]; try easy; unfold L.power; cbn [L.integer_of L.bind]; try easy.
    - intros H. exfalso. apply H. simpl. now case decide.
    - destruct (if decide _ then _ else _); [now intros [_ ?]%provided_defined | easy]. }
  intros n inhabited g s Hs a b e. unfold translate_power. cbv zeta.
  assert (Hb : number (eval g (normal_form s (Done b)) e) = number (eval g b e)) by now rewrite Hs.
  assert (Hsame : forall d c, same_term (normal_form s d) (literal c) = true ->
    truth (eval g d e) = c).
  { intros d c E%same_term_eq. now rewrite <- Hs, E, literal_ok. }
  destruct (match constant_value _ with Some c => small_integer c 1000 | None =>
    None end) as [k|] eqn:E.
  { destruct constant_value eqn:F; [|easy]. apply small_integer_ok in E.
    apply (constant_value_ok g _ _ e) in F.
    rewrite amount_to, Hb, E in F. cbn [fst snd]. destruct (Z.eqb_spec k 0) as [->|]; evaluate;
      rewrite F, ?Hs, ?atom_power_RZ, ?Rmult_1_r by easy; apply integer_power_value. }
  destruct is_integral eqn:F; cbn [fst snd].
  - destruct (is_integral_ok g _ e F) as [z Hz]. rewrite Hb in Hz. evaluate.
    replace (number (eval g (integer_power s (Done a) (Done b)) e)) with
      (powerRZ (number (eval g a e)) z).
    { rewrite Hz. apply integer_power_value. }
    destruct (power_by_sign (number (eval g a e)) z) as [Hpos Hneg]. unfold integer_power. cbv zeta.
    destruct same_term eqn:G; [apply (Hsame _ true), valid_iff in G | clear G;
      destruct same_term eqn:G; [apply (Hsame _ true), valid_iff in G|]]; evaluate; rewrite Hz in *.
    + apply Hpos. lra.
    + apply Hneg. lra.
    + case decide_spec; intros; simpl; [rewrite Hpos | rewrite Hneg]; lra.
  - unfold real_power. evaluate. apply real_power_value. intros Hv%integral_ceiling.
    match goal with |- context [if ?test then zero else _] => destruct test eqn:G end;
      [|reflexivity].
    destruct constant_value; [|discriminate].
    apply (Hsame _ false) in G. evaluate. now rewrite decide_true in G.
Qed.

Lemma binomial_cdf_form : translates3 A_number A_number A_number A_number (fun _ =>
  L.binomial_cdf) (fun _ X Y W =>
  Plain (Node Cdf (Node Both !X !Y) !W)
    (Defined X /\ Defined Y /\ Defined W /\ Unary Ceil !X <= !X /\ 0 <= !X /\ 0 <= !Y /\ !Y <= 1)).
Proof.
  intros n inhabited g s Hs e x X y Y w W Hx Hy Hw. unwrap.
  apply (tracks_then Hx); [apply binomial_cdf_operands | intros ->].
  apply (tracks_then Hy); [apply binomial_cdf_operands | intros ->].
  apply (tracks_then Hw); [apply binomial_cdf_operands | intros ->]. apply tracks_exactly.
  - intros (?%integral_ceiling & ? & ?). apply binomial_mass_ok; [apply natural_iff; split|];
      easy || lra.
  - intros [[?%integral_ceiling ?]%natural_iff ?]%binomial_cdf_domain. lra.
Qed.

(** ** Connectives *)

Lemma negation_form : translates1 A_formula A_formula (fun _ => L.negation) (fun _ X =>
  Plain (~ !X) (Defined X)).
Proof. intros n inhabited g s Hs e x X Hx. unwrap. apply (tracks_map Hx); [apply bind_defined |
  now intros ->]. Qed.

Lemma choose_tracks {A} is_goal c (x y : option A) b u v (dc dx dy : Prop) :
  approximates is_goal c b dc -> approximates is_goal x u dx -> approximates is_goal y v dy ->
  approximates is_goal (L.choose c x y) (if b then u else v) (dc /\ (b = true -> dx) /\
    (b = true \/ dy))%type.
Proof.
  intros Hc Hx Hy. apply (tracks_then Hc); [apply bind_defined | intros ->].
  destruct b; [revert Hx | revert Hy]; apply tracks_iff; intuition easy.
Qed.

Lemma value_tracks {A} is_goal (v : A) : approximates is_goal (Some v) v True.
Proof. now apply tracks_exactly. Qed.

Lemma conjunction_form : translates2 A_formula A_formula A_formula (fun _ =>
  L.conjunction) (fun _ X Y =>
  Plain (!X /\ !Y) (Defined X /\ (!X ~> Defined Y))).
Proof.
  intros n inhabited g s Hs e x X y Y Hx Hy. unwrap.
  generalize (choose_tracks _ _ _ _ _ _ _ _ _ _ Hx Hy (value_tracks _ false)). apply tracks_iff.
  tauto.
Qed.

Lemma disjunction_form : translates2 A_formula A_formula A_formula (fun _ =>
  L.disjunction) (fun _ X Y =>
  Plain (!X \/ !Y) (Defined X /\ (!X \/ Defined Y))).
Proof.
  intros n inhabited g s Hs e x X y Y Hx Hy. unwrap.
  generalize (choose_tracks _ _ _ _ _ _ _ _ _ _ Hx (value_tracks _ true) Hy). apply tracks_iff.
  tauto.
Qed.

Notation Select_formula c a b := ((c ~> a) /\ (c \/ b))%term.
Notation Select_number c a b := (b + Iverson c * (a - b))%term.

Lemma select_formula (c a b : bool) : (negb c || a) && (c || b) = if c then a else b.
Proof. now destruct a, b, c. Qed.
Lemma select_number (c : bool) a b : (b + ind c * (a - b) = if c then a else b)%R.
Proof. destruct c; simpl; ring. Qed.

Lemma choose_number_form : translates3 A_formula A_number A_number A_number (fun _ =>
  L.choose_number) (fun _ C X Y =>
  Plain (Select_number !C !X !Y) (Defined C /\ Select_formula !C (Defined X) (Defined Y))).
Proof. intros n inhabited g s Hs e c C x X y Y Hc Hx Hy. unwrap. rewrite select_number.
  now apply choose_tracks. Qed.

Lemma choose_formula_form : translates3 A_formula A_formula A_formula A_formula (fun _ =>
  L.choose_formula) (fun _ C X Y =>
  Plain (Select_formula !C !X !Y) (Defined C /\ Select_formula !C (Defined X) (Defined Y))).
Proof. intros n inhabited g s Hs e c C x X y Y Hc Hx Hy. unwrap. rewrite select_formula.
  now apply choose_tracks. Qed.

Lemma choose_set_form : translates3 A_formula A_set A_set A_set (fun _ =>
  L.choose_set) (fun _ C X Y =>
  Plain (Select_formula (Done (lift (term_of C))) !X !Y) (Defined C /\
    Select_formula !C (Defined X) (Defined Y))).
Proof.
  intros n inhabited g s Hs e c C x X y Y Hc Hx Hy. unwrap.
  replace (listed _) with (if truth (eval g (term_of C) e) then listed (fun z =>
    truth (eval g (term_of X) (push (Point z) e)))
    else listed (fun z => truth (eval g (term_of Y) (push (Point z) e))));
      [now apply choose_tracks|].
  destruct truth eqn:E; apply where_listed; intros z; now rewrite at_index, select_formula,
    eval_lift, E.
Qed.

Lemma choose_function_form :
  translates3 A_formula A_function A_function A_function (fun _ =>
    L.choose_function) (fun _ C X Y =>
    let test := Done (lift (term_of C)) in
    Plain (Select_number test !X !Y) (Done (lift (condition C)) /\
      Select_formula test (Defined X) (Defined Y))).
Proof.
  intros n inhabited g s Hs e c C x X y Y Hc [Hx _] [Hy _]. split; [intros z | easy]. unwrap.
  rewrite !eval_lift, select_number. now apply choose_tracks.
Qed.

(** ** The kinds of numbers *)

Lemma is_real_form : translates1 A_number A_formula (fun _ => L.is_real) (fun _ X =>
  Plain Always (Defined X)).
Proof. intros n inhabited g s Hs e x X Hx. unwrap. apply (tracks_map Hx); [apply bind_defined |
  now intros ->]. Qed.

Lemma is_integer_form : translates1 A_number A_formula (fun _ => L.is_integer) (fun _ X =>
  Plain Always (Defined X /\ Unary Ceil !X <= !X)).
Proof.
  intros n inhabited g s Hs e x X Hx. unwrap. apply (tracks_then Hx); [now destruct x | intros ->].
  apply tracks_exactly; rewrite integral_ceiling; unfold L.is_integer.
  - intros [z ->]. now rewrite integer_of_whole.
  - now intros [?%defined_holds%integer_of_defined _]%provided_defined.
Qed.
