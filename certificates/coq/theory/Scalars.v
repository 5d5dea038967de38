(** Calculation with the language's numbers and formulas. Each form has a computable counterpart,
    which may answer "unknown", and a lemma NAME_ok which says that its other answers are right. An
    exported proof is the claim itself, written with these lemmas. *)
From Coq Require Import Reals List Bool Classical Lra Lia.
From Flocq Require Raux.
From Trilemma Require Import Estimates Arithmetic Comparisons.
From Trilemma Require Import Language.
From Trilemma Require Expansions.
Local Open Scope R_scope.

Module L := Language.

Lemma for_all_holds {A} (P : A -> Prop) f : L.for_all P f = Some true <-> forall x, P x ->
  f x = Some true.
Proof.
  unfold L.for_all, L.holds, L.fails.
  case decide_spec; [intros (x & Hx & E) | case decide_spec; easy].
  split; [easy|]. intros Hall. now rewrite (Hall x Hx) in E.
Qed.

Lemma for_all_fails {A} (P : A -> Prop) f x : P x -> f x = Some false -> L.for_all P f = Some false.
Proof. intros. unfold L.for_all. rewrite decide_true; eauto. Qed.

Lemma integer_of_whole z : L.integer_of (Some (IZR z)) = Some z.
Proof. simpl. now rewrite Raux.Zfloor_IZR, decide_true. Qed.

Lemma integer_of_inv a z : L.integer_of a = Some z -> a = Some (IZR z).
Proof. destruct a; [|easy]. simpl. case decide_spec; congruence. Qed.

(** A term that is calculated when first needed, and only once: Coq's virtual machine remembers
    the value of a cofixpoint. *)
CoInductive deferred (A : Type) := Deferred : A -> deferred A.
Arguments Deferred {A}.
Definition force {A} (d : deferred A) := match d with Deferred a => a end.
Definition defer {A} (a : unit -> A) := cofix d := Deferred (a tt).
Definition share {A B} (a : unit -> A) (body : deferred A -> B) := body (defer a).

Lemma share_ok {A X B Y} (R : A -> X -> Prop) (Q : B -> Y -> Prop) {a x f g} :
  R a x -> (forall d x, R (force d) x -> Q (f d) (g x)) -> Q (share (fun _ => a) f) (g x).
Proof. intros Ha Hbody. now apply Hbody. Qed.

(** A sequence given by a recurrence, whose terms are remembered in the same way. *)
CoInductive stream (A : Type) := Next : A -> stream A -> stream A.
Arguments Next {A}.
CoFixpoint later_terms {A} (step : nat -> A -> A) t a := let b :=
  step t a in Next b (later_terms step (S t) b).
Fixpoint term {A} (s : stream A) t :=
  match s, t with Next a _, O => a | Next _ rest, S u => term rest u end.
Definition recurrence {A} (step : nat -> A -> A) a := let s := Next a (later_terms step 0 a) in
  fun t => term s t.

Lemma recurrence_step {A} (step : nat -> A -> A) a t :
  recurrence step a (S t) = step t (recurrence step a t).
Proof.
  unfold recurrence. change t with (0 + t)%nat at 2. generalize O. revert a.
  induction t; intros a k; [simpl; now rewrite Nat.add_0_r|]. rewrite Nat.add_succ_r.
  destruct t; exact (IHt (step k a) (S k)).
Qed.

(** [Either] is a formula that has a value, which is not known. *)
Inductive truth := Known (b : bool) | Either | Unknown.

Definition formula_ok (t : truth) (f : L.formula) :=
  match t with Known b => f = Some b | Either => exists b, f = Some b | Unknown => True end.

(** For states, sets and integers, which are known exactly or not at all. *)
Definition exactly {A} (a x : option A) := match a with Some _ => x = a | None => True end.

Definition negation t := match t with Known b => Known (negb b) | _ => t end.

Lemma negation_ok {a f} : formula_ok a f -> formula_ok (negation a) (L.negation f).
Proof. destruct a; simpl; [intros -> | intros [? ->] |]; simpl; eauto. Qed.

Definition conjunction a (b : unit -> truth) :=
  match a with
  | Known true => b tt
  | Either => match b tt with Known true => Either | other => other end
  | _ => a
  end.

Lemma conjunction_ok {a b f g} :
  formula_ok a f -> formula_ok b g -> formula_ok (conjunction a (fun _ => b)) (L.conjunction f g).
Proof.
  destruct a as [[]| |]; simpl; [intros -> | intros -> | intros [[] ->] |]; auto;
    destruct b as [[]| |]; simpl; eauto.
Qed.

Definition disjunction a b := negation (conjunction (negation a) (fun _ => negation (b tt))).

Lemma disjunction_ok {a b f g} :
  formula_ok a f -> formula_ok b g -> formula_ok (disjunction a (fun _ => b)) (L.disjunction f g).
Proof.
  intros Ha Hb. replace (L.disjunction f g) with
    (L.negation (L.conjunction (L.negation f) (L.negation g)))
    by now destruct f as [[]|], g as [[]|].
  now apply negation_ok, conjunction_ok; apply negation_ok.
Qed.

Definition choose {A} (unknown : A) c (a b : unit -> A) :=
  match c with Known true => a tt | Known false => b tt | _ => unknown end.

Lemma choose_ok {A X} (R : A -> option X -> Prop) unknown : (forall x, R unknown x) ->
  forall c f a x b y, formula_ok c f -> R a x -> R b y ->
  R (choose unknown c (fun _ => a) (fun _ => b)) (L.choose f x y).
Proof. intros Hunknown [[]| |] f a x b y Hc; simpl in *; subst; auto. Qed.

Definition choose_formula_ok {c f a x b y} := choose_ok formula_ok Unknown (fun _ => I) c f a x b y.
Definition choose_exactly_ok {A c f a x b y} :=
  choose_ok (@exactly A) None (fun _ => I) c f a x b y.

(** One case of a [forall], and then the others unless it is false. *)
Definition both a (b : unit -> truth) :=
  match a with Unknown => match b tt with Known false => Known false | _ => Unknown end | _ =>
    conjunction a b end.

Lemma both_ok {A} (P Q : A -> Prop) f x a b : (forall y, P y <-> x = y \/ Q y) ->
  formula_ok a (f x) -> formula_ok b (L.for_all Q f) ->
    formula_ok (both a (fun _ => b)) (L.for_all P f).
Proof.
  intros HP Ha Hb. assert (Hx : P x) by (apply HP; auto).
  assert (Hfalse : L.for_all Q f = Some false -> L.for_all P f = Some false).
  { unfold L.for_all at 1. case decide_spec; [|now case decide].
    intros (y & Hy & E) _. apply (for_all_fails _ _ y); [apply HP|]; auto. }
  assert (Hsplit : f x <> None -> L.for_all Q f <> None \/ f x = Some false ->
    L.for_all P f = L.conjunction (f x) (L.for_all Q f)).
  { destruct (f x) as [[]|] eqn:E; [|intros; now apply (for_all_fails _ _ x) | easy].
    destruct (L.for_all Q f) as [[]|] eqn:EQ; [|auto | now intros _ []]. intros _ _.
    apply for_all_holds. intros y [<-|Hy]%HP; [auto | now apply (for_all_holds Q)]. }
  pose proof (conjunction_ok Ha Hb) as Hand.
  destruct a as [[]| |], b as [[]| |]; cbn [both conjunction formula_ok] in *; auto; rewrite Hsplit;
    auto;
    repeat match goal with H : exists _, _ |- _ => destruct H end; try left; unfold L.formula in *;
      congruence.
Qed.

Fixpoint every {A} (f : A -> truth) (l : list A) :=
  match l with nil => Known true | x :: rest => both (f x) (fun _ => every f rest) end.

Lemma every_ok {A} (a : A -> truth) f l : (forall x, formula_ok (a x) (f x)) ->
  formula_ok (every a l) (L.for_all (fun x => In x l) f).
Proof.
  intros Ha. induction l as [|x l IH]; [now apply for_all_holds|].
  now apply (both_ok _ (fun y => In y l) f x).
Qed.

Section Numbers.
Context {chosen : setting}.

Definition number_ok (a : option estimate) (x : L.number) :=
  match a with Some e => exists v, x = Some v /\ near e v | None => True end.

Definition unary_ok op f := forall a x, number_ok a x -> number_ok (op a) (f x).
Definition binary_ok op f :=
  forall a x b y, number_ok a x -> number_ok b y -> number_ok (op a b) (f x y).
Definition ternary_ok op f := forall a x b y c z,
  number_ok a x -> number_ok b y -> number_ok c z -> number_ok (op a b c) (f x y z).
Definition relation_ok op f :=
  forall a x b y, number_ok a x -> number_ok b y -> formula_ok (op a b) (f x y).

Definition on1 {op f} (H : unary_ok op f) {a x} := H a x.
Definition on2 {op f} (H : binary_ok op f) {a x b y} := H a x b y.
Definition on3 {op f} (H : ternary_ok op f) {a x b y c z} := H a x b y c z.
Definition relate {op f} (H : relation_ok op f) {a x b y} := H a x b y.

Definition choose_number_ok {c f a x b y} := choose_ok number_ok None (fun _ => I) c f a x b y.
Definition provided {A} c (a : unit -> option A) := choose None c a (fun _ => None).

Lemma provided_ok {c f a x} : formula_ok c f -> number_ok a x ->
  number_ok (provided c (fun _ => a)) (L.provided f x).
Proof. intros Hc Ha. exact (choose_number_ok Hc Ha (I : number_ok None None)). Qed.

Definition whole z := Some (integer z).

Lemma whole_ok z : number_ok (whole z) (L.whole z).
Proof. exists (IZR z). auto using near_integer. Qed.

Lemma large_pool_ok j K : pool_size j = K -> number_ok (Some (Pool j)) (L.whole K).
Proof. intros <-. now eexists. Qed.

(** The same pool size, with which all calculations are expanded in 1 / K. *)
Lemma expanded_pool_ok j K : pool_size j = K ->
  number_ok (Some (Expansions.make_series (Expansions.get_terms (Pool j)))) (L.whole K).
Proof.
  intros <-. eexists. split; [reflexivity|].
  now apply Expansions.near_make_series, Expansions.near_get_terms.
Qed.

Lemma lift_ok op f : (forall e v, near e v -> near (op e) (f v)) ->
  unary_ok (option_map op) (L.lift f).
Proof. intros Hop [e|] x; [intros (v & -> & ?) | easy]. simpl. eauto. Qed.

Lemma lift2_ok op f : (forall a b x y, near a x -> near b y -> near (op a b) (f x y)) ->
  binary_ok (L.lift2 op) (L.lift2 f).
Proof. intros Hop [a|] x [b|] y; try easy. intros (u & -> & ?) (v & -> & ?). simpl. eauto. Qed.

Definition negate_ok : unary_ok _ L.negate := lift_ok _ _ near_opposite.
Definition exp_ok : unary_ok _ L.exp := lift_ok _ _ near_exp.
Definition abs_ok : unary_ok _ L.abs := lift_ok _ _ near_magnitude.
Definition floor_ok : unary_ok _ L.floor := lift_ok _ _ near_floor.
Definition add_ok : binary_ok _ L.add := lift2_ok _ _ near_plus.
Definition subtract_ok : binary_ok _ L.subtract := lift2_ok _ _ near_minus.
Definition multiply_ok : binary_ok _ L.multiply := lift2_ok _ _ near_times.
Definition min_ok : binary_ok _ L.min := lift2_ok _ _ near_smaller.
Definition max_ok : binary_ok _ L.max := lift2_ok _ _ near_larger.

Definition relation (may_hold may_fail : order -> bool) (a b : option estimate) :=
  match L.lift2 compare a b with
  | Some o => if may_hold o then if may_fail o then Either else Known true else Known false
  | None => Unknown
  end.

Lemma relation_sound may_hold may_fail (P : R -> R -> Prop) :
  (forall o x y, allows o x y -> (may_hold o = false -> ~ P x y) /\
    (may_fail o = false -> P x y)) ->
  relation_ok (relation may_hold may_fail) (L.lift2 (fun x y => decide (P x y))).
Proof.
  intros HP [a|] x [b|] y; try easy. intros (u & -> & Hu) (v & -> & Hv).
  destruct (HP _ _ _ (compare_allows _ _ _ _ Hu Hv)) as [Hno Hyes]. unfold relation.
  cbn [L.lift2 L.bind].
  destruct may_hold; [destruct may_fail|]; simpl;
    [eauto | rewrite decide_true | rewrite decide_false]; auto.
Qed.

Definition equal := relation may_be_equal (fun o => may_be_less o || may_be_greater o).
Definition less := relation may_be_less (fun o => may_be_equal o || may_be_greater o).
Definition less_equal := relation (fun o => may_be_less o || may_be_equal o) may_be_greater.

Ltac by_order := apply relation_sound; intros [[] [] []] x y (H1 & H2 & H3); simpl in *;
  try specialize (H1 eq_refl); try specialize (H2 eq_refl); try specialize (H3 eq_refl);
  split; discriminate || (intros _; lra).

Lemma equal_ok : relation_ok equal L.equal. Proof. by_order. Qed.
Lemma less_ok : relation_ok less L.less. Proof. by_order. Qed.
Lemma less_equal_ok : relation_ok less_equal L.less_equal. Proof. by_order. Qed.

Definition defined {A} (a : option A) := if a then Known true else Unknown.

Lemma is_real_ok {a x} : number_ok a x -> formula_ok (defined a) (L.is_real x).
Proof. destruct a; [now intros (v & -> & _) | easy]. Qed.

Definition divide a b := provided (negation (equal b (whole 0))) (fun _ => L.lift2 quotient a b).

Lemma divide_ok : binary_ok divide L.divide.
Proof.
  intros a x b y Ha Hb. pose proof (negation_ok (relate equal_ok Hb (whole_ok 0))) as Hnonzero.
  unfold divide, L.divide. destruct (negation _) as [[]| |]; try easy. rewrite Hnonzero.
  destruct a, b; try easy. destruct Ha as (u & -> & Hu), Hb as (v & -> & Hv).
  exists (u / v). split; [auto|]. apply near_quotient; auto. simpl in Hnonzero.
  now destruct (decide_spec (v = 0)).
Qed.

Definition log a := provided (less (whole 0) a) (fun _ => option_map log_of a).
Definition sqrt_of a := provided (less_equal (whole 0) a) (fun _ => option_map square_root a).
Definition ceil a := option_map opposite (option_map floor_of (option_map opposite a)).

Lemma log_ok : unary_ok log L.log.
Proof.
  intros a x Ha. exact (provided_ok (relate less_ok (whole_ok 0) Ha)
    (on1 (lift_ok _ _ near_log) Ha)).
Qed.

Lemma sqrt_ok : unary_ok sqrt_of L.sqrt.
Proof.
  intros a x Ha. exact (provided_ok (relate less_equal_ok (whole_ok 0) Ha)
    (on1 (lift_ok _ _ near_square_root) Ha)).
Qed.

Lemma ceil_ok : unary_ok ceil L.ceil.
Proof. intros a x Ha. exact (on1 negate_ok (on1 floor_ok (on1 negate_ok Ha))). Qed.

Definition integer_of (a : option estimate) : option Z :=
  L.bind a (fun e => let z := guess_floor e in
    match equal a (whole z) with Known true => Some z | _ => None end).

Lemma integer_of_ok {a x} : number_ok a x -> exactly (integer_of a) (L.integer_of x).
Proof.
  intros Ha. destruct a as [e|]; [|easy]. cbn [integer_of L.bind].
  generalize (relate equal_ok Ha (whole_ok (guess_floor e))). destruct equal as [[]| |]; try easy.
  destruct Ha as (v & -> & _). cbn [formula_ok L.equal L.lift2 L.bind L.whole].
  case decide_spec; [|easy].
  intros -> _. apply integer_of_whole.
Qed.

Definition is_integer a :=
  match a with
  | Some (Pool _) => Known true
  | Some (Series terms _ _) => if Expansions.is_polynomial terms then Known true else Unknown
  | _ => defined (integer_of a)
  end.

Lemma is_integer_ok {a x} : number_ok a x -> formula_ok (is_integer a) (L.is_integer x).
Proof.
  intros Ha. unfold L.is_integer.
  assert (formula_ok (defined (integer_of a))
    (L.provided (L.defined (L.integer_of x)) (Some true))).
  { generalize (integer_of_ok Ha). destruct integer_of; [now intros -> | easy]. }
  destruct a as [[]|]; cbn [is_integer]; [assumption .. | | assumption | | assumption].
  - destruct Ha as (v & -> & ->). rewrite integer_of_whole. reflexivity.
  - destruct Expansions.is_polynomial eqn:E; [|easy]. destruct Ha as (v & -> & Hv & _).
    destruct (Expansions.is_polynomial_sound _ E _ Hv) as [z ->]. rewrite integer_of_whole.
    reflexivity.
Qed.

Definition is_pool_ok {a x} (Ha : number_ok a x) : formula_ok _ (L.is_pool x) :=
  conjunction_ok (is_integer_ok Ha) (relate less_equal_ok (whole_ok 2) Ha).

Definition power a b :=
  match integer_of b with
  | Some z => provided (disjunction (less_equal (whole 0) b) (fun _ =>
    negation (equal a (whole 0))))
                       (fun _ => option_map (fun e => raised e z) a)
  | None => choose None (equal a (whole 0)) (fun _ =>
    provided (less (whole 0) b) (fun _ => whole 0))
                   (fun _ => option_map exp_of (L.lift2 times b (log a)))
  end.

Lemma power_ok : binary_ok power L.power.
Proof.
  intros a x b y Ha Hb. unfold power, L.power. generalize (integer_of_ok Hb).
  pose proof (relate equal_ok Ha (whole_ok 0)) as Hzero. destruct (integer_of b) as [z|].
  { intros ->. apply provided_ok; [|apply lift_ok; auto using near_raised].
    exact (disjunction_ok (relate less_equal_ok (whole_ok 0) Hb) (negation_ok Hzero)). }
  intros _. pose proof
    (choose_number_ok Hzero (provided_ok (relate less_ok (whole_ok 0) Hb) (whole_ok 0))
                          (on1 exp_ok (on2 multiply_ok Hb (on1 log_ok Ha)))) as Hreal.
  destruct (L.integer_of y) as [z|] eqn:E; [|exact Hreal]. apply integer_of_inv in E as ->.
  destruct (choose None _ _ _); [|easy]. destruct Hreal as (v & Hv & Hnear). exists v.
  split; [|auto].
  clear - Hv. destruct x as [u|]; [|easy]. revert Hv. unfold L.log. simpl.
  destruct (decide_spec (u = 0)) as [->|]; simpl.
  - case decide_spec; [|easy]. intros Hz [= <-]. rewrite decide_true by lra. simpl. f_equal.
    apply lt_IZR in Hz. destruct z; try lia. apply pow_i. lia.
  - case decide_spec; [|easy]. intros Hu [= <-]. case decide; simpl; now rewrite powerRZ_Rpower.
Qed.

Definition fold_between op start first last (f : option estimate -> option estimate) :
  option estimate :=
  L.bind (integer_of last) (fun last =>
    fold_right (fun i => op (f (whole i))) start (L.integers first last)).

Lemma fold_between_ok {op g} (Hop : binary_ok op g) start first {a x h f} :
  number_ok a x -> unary_ok h f ->
  number_ok (fold_between op (whole start) first a h) (L.fold_between g (L.whole start) first x f).
Proof.
  intros Ha Hf. unfold fold_between, L.fold_between. generalize (integer_of_ok Ha).
  destruct integer_of as [last|]; [intros -> | easy]. cbn [L.bind].
  induction (L.integers first last); [apply whole_ok | apply Hop; auto using whole_ok].
Qed.

Definition binomial_cdf_ok : ternary_ok _ L.binomial_cdf := fun a n b v c k Hn Hv Hk =>
  provided_ok
    (conjunction_ok (is_integer_ok Hn) (conjunction_ok (relate less_equal_ok (whole_ok 0) Hn)
      (conjunction_ok (relate less_equal_ok (whole_ok 0) Hv)
        (relate less_equal_ok Hv (whole_ok 1)))))
    (choose_number_ok (relate less_equal_ok Hn Hk) (whole_ok 1)
      (fold_between_ok add_ok 0 0 (on1 floor_ok Hk) (fun d i Hi =>
        on2 multiply_ok
          (fold_between_ok multiply_ok 1 1 Hi (fun e j Hj =>
            on2 divide_ok (on2 subtract_ok (on2 add_ok Hn (whole_ok 1)) Hj) Hj))
          (on2 multiply_ok (on2 power_ok Hv Hi) (on2 power_ok (on2 subtract_ok (whole_ok 1) Hv)
            (on2 subtract_ok Hn Hi)))))).

Fixpoint every_from (f : Z -> truth) (fuel : nat) (first last : Z) :=
  if (last <? first)%Z then Known true else
  match fuel with O => Unknown | S fuel =>
    both (f first) (fun _ => every_from f fuel (first + 1) last) end.

(** Only the first 100000 cases are looked at. *)
Definition forall_between a b (f : option estimate -> truth) :=
  match integer_of (ceil a), integer_of (option_map floor_of b) with
  | Some first, Some last =>
    every_from (fun k => f (whole k)) (Z.to_nat (Z.min (last - first + 1) 100000)) first last
  | _, _ => Unknown
  end.

Lemma forall_between_ok {a x b y h f} : number_ok a x -> number_ok b y ->
  (forall c k, number_ok c k -> formula_ok (h c) (f k)) ->
    formula_ok (forall_between a b h) (L.forall_between x y f).
Proof.
  intros Ha Hb Hf. unfold forall_between, L.forall_between.
  generalize (integer_of_ok (on1 ceil_ok Ha)) (integer_of_ok (on1 floor_ok Hb)).
  destruct (integer_of (ceil a)) as [first|]; [|easy]. destruct integer_of as [last|]; [|easy].
  intros -> ->.
  cbn [L.bind]. generalize (Z.to_nat (Z.min (last - first + 1) 100000)). intros fuel. revert first.
  induction fuel; intros first; cbn [every_from];
    (destruct (Z.ltb_spec last first); [apply for_all_holds; lia|]); [easy|].
  apply (both_ok _ (fun k => first + 1 <= k <= last)%Z (fun k => f (L.whole k)) first);
    [lia | auto using whole_ok ..].
Qed.

Definition exists_between_ok {a x b y h f} (Ha : number_ok a x) (Hb : number_ok b y)
    (Hf : forall c k, number_ok c k -> formula_ok (h c) (f k)) :
      formula_ok _ (L.exists_between x y f) :=
  negation_ok (forall_between_ok Ha Hb (fun c k Hk => negation_ok (Hf c k Hk))).

Fixpoint first_rounds count (f : option estimate -> truth) :=
  match count with O => Known true | S t =>
    conjunction (first_rounds t f) (fun _ => f (whole (Z.of_nat t))) end.

(** As [first_rounds], with a binary counter. *)
Definition rounds_below (count : N) (f : option estimate -> truth) :=
  N.peano_rect (fun _ => truth) (Known true)
    (fun t earlier => conjunction earlier (fun _ => f (whole (Z.of_N t)))) count.

Definition forall_rounds horizon f :=
  match rounds_below (N.succ (Z.to_N horizon)) f with Known false => Known false | _ => Unknown end.

Lemma forall_rounds_ok horizon {h f} : (forall c t, number_ok c t -> formula_ok (h c) (f t)) ->
  formula_ok (forall_rounds horizon h) (L.forall_rounds f).
Proof.
  intros Hf. unfold forall_rounds. generalize (N.succ (Z.to_N horizon)). intros count.
  assert (Hfirst : formula_ok (rounds_below count h) (L.first_rounds (N.to_nat count) f)).
  { unfold rounds_below. induction count using N.peano_ind; [reflexivity|].
    rewrite N.peano_rect_succ, Nnat.N2Nat.inj_succ. cbn [L.first_rounds]. rewrite N_nat_Z.
    apply conjunction_ok; auto using whole_ok. }
  destruct rounds_below as [[]| |]; try easy. now apply (for_all_fails _ _ (N.to_nat count)).
Qed.

End Numbers.

(** ** From a calculation to a theorem *)

Definition witness_ok (t : truth) (P : Prop) := t = Known true -> P.

Lemma fails_ok {a f} : formula_ok a f -> witness_ok (negation a) (L.fails f).
Proof. now destruct a as [[]| |]. Qed.

Lemma holds_ok {a f b P} : formula_ok a f -> witness_ok b P ->
  witness_ok (conjunction a (fun _ => b)) (L.holds f /\ P).
Proof.
  intros Ha Hb. destruct a as [[]| |]; try easy; [split; auto | now destruct b as [[]| |]].
Qed.

Lemma contradicted {f} : L.fails f -> ~ L.holds f.
Proof. unfold L.fails, L.holds. congruence. Qed.

Lemma supposing {A B C : Prop} : (B -> ~ C) -> A /\ B -> ~ (A -> C).
Proof. tauto. Qed.

(** Tries each precision in turn. *)
Fixpoint succeeds (calculation : positive -> truth) (precisions : list positive) :=
  match precisions with
  | nil => false
  | bits :: higher => match calculation bits with Known true => true | _ =>
    succeeds calculation higher end
  end.

Lemma by_calculation precisions {calculation P} :
  (forall bits, witness_ok (calculation bits) P) -> succeeds calculation precisions = true -> P.
Proof.
  intros Hsound. induction precisions as [|bits higher]; [easy|]. specialize (Hsound bits). simpl.
  destruct (calculation bits) as [[]| |]; auto.
Qed.
