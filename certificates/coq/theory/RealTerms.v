(** Real terms in finitely many coordinates, with a domain. A formula is a term that is true where
    it is not negative. The rules for boxes, roots and counter-strategies decide such terms. *)
From Coq Require Import Reals QArith Qreals List Bool Lra.
From Bignums Require Import BigQ.
From Trilemma Require Import Estimates Arithmetic Comparisons.
Local Open Scope R_scope.

(** [TimesLog] is x log x, and 0 for x <= 0. [Second] only requires a value of its first operand. *)
Inductive unary := Exp | Log | Inverse | Root | Square | TimesLog.
Inductive binary := Plus | Minus | Times | Second.
Inductive real_term :=
  | Constant (q : Q) | Coordinate (i : nat) | Undefined
  | Apply1 (o : unary) (a : real_term) | Apply2 (o : binary) (a b : real_term)
  | If (condition a b : real_term).

Notation Integer z := (Constant (Qmake z 1)).
Notation Verum := (Integer 0).
Notation Falsum := (Integer (-1)).

Class environment := coordinate : nat -> R.

Definition apply_unary o x :=
  match o with
  | Exp => exp x | Log => ln x | Inverse => / x | Root => sqrt x | Square => x * x
  | TimesLog => x * ln x
  end.
Definition in_domain o x :=
  match o with Log => 0 < x | Inverse => x <> 0 | Root => 0 <= x | _ => True end.
Definition apply_binary o x y :=
  match o with Plus => x + y | Minus => x - y | Times => x * y | Second => y end.

Lemma Q2R_integer z : Q2R (Qmake z 1) = IZR z.
Proof. unfold Q2R. simpl. lra. Qed.

Lemma ln_nonpositive x : x <= 0 -> ln x = 0.
Proof. intros. unfold ln. case Rlt_dec; [intros; exfalso; lra | easy]. Qed.

Fixpoint same_term s t :=
  match s, t with
  | Constant p, Constant q => (Qnum p =? Qnum q)%Z && (Qden p =? Qden q)%positive
  | Coordinate i, Coordinate j => (i =? j)%nat
  | Undefined, Undefined => true
  | Apply1 o a, Apply1 o' a' =>
    match o, o' with
    | Exp, Exp | Log, Log | Inverse, Inverse | Root, Root | Square, Square | TimesLog, TimesLog =>
      same_term a a'
    | _, _ => false
    end
  | Apply2 o a b, Apply2 o' a' b' =>
    match o, o' with
    | Plus, Plus | Minus, Minus | Times, Times | Second, Second =>
      if same_term a a' then same_term b b' else false
    | _, _ => false
    end
  | If c a b, If c' a' b' =>
    if same_term c c' then if same_term a a' then same_term b b' else false else false
  | _, _ => false
  end.

Lemma same_term_eq s : forall t, same_term s t = true -> s = t.
Proof.
  induction s as [[]| | |o|o|]; intros [[]| | |o'|o'|]; try discriminate; simpl.
  - now intros [->%Z.eqb_eq ->%Pos.eqb_eq]%andb_true_iff.
  - now intros ->%Nat.eqb_eq.
  - easy.
  - destruct o, o'; try discriminate; intros; f_equal; auto.
  - destruct o, o'; try discriminate; intros [? ?]%andb_true_iff; f_equal; auto.
  - intros [? [? ?]%andb_true_iff]%andb_true_iff. f_equal; auto.
Qed.

Section Values.
Context {point : environment}.

Fixpoint evaluate t :=
  match t with
  | Constant q => Q2R q
  | Coordinate i => coordinate i
  | Undefined => 0
  | Apply1 o a => apply_unary o (evaluate a)
  | Apply2 o a b => apply_binary o (evaluate a) (evaluate b)
  | If c a b => if Rle_dec 0 (evaluate c) then evaluate a else evaluate b
  end.

Fixpoint has_value t :=
  match t with
  | Undefined => False
  | Apply1 o a => has_value a /\ in_domain o (evaluate a)
  | Apply2 _ a b => has_value a /\ has_value b
  | If c a b => has_value c /\ if Rle_dec 0 (evaluate c) then has_value a else has_value b
  | _ => True
  end.

Definition is_valid t := has_value t /\ 0 <= evaluate t.
End Values.

Section Enclosure.
Context {chosen : setting}.
(** [is_zero] recognises terms that are known to be 0. *)
Variables (box : option estimate) (is_zero : real_term -> bool).

Definition decide_sign x :=
  let o := sign x in
  if may_be_less o then if may_be_equal o || may_be_greater o then None else Some false
  else Some true.

Lemma decide_sign_ok e x b : near e x -> decide_sign e = Some b -> if b then 0 <= x else x < 0.
Proof.
  intros He%sign_allows. unfold decide_sign. destruct (sign e) as [[] [] []], He as (H1 & H2 & H3);
    intros [= <-]; auto. specialize (H2 eq_refl). specialize (H3 eq_refl). lra.
Qed.

(** The operation has a value and is continuous at all that x encloses. *)
Definition is_regular o x :=
  match o with
  | Exp | Square => true
  | Log | TimesLog => negb (may_be_less (sign x) || may_be_equal (sign x))
  | Inverse => negb (may_be_equal (sign x))
  | Root => negb (may_be_less (sign x))
  end.

Lemma is_regular_ok o e x : near e x -> is_regular o e = true ->
  in_domain o x /\ (o = TimesLog -> 0 < x).
Proof.
  intros (H1 & H2 & _)%sign_allows. destruct o; cbn [is_regular in_domain]; try easy;
    rewrite negb_true_iff, ?orb_false_iff; intuition (discriminate || lra).
Qed.

Definition enclose_unary o x :=
  match o with
  | Exp => exp_of x | Log => log_of x | Inverse => inverse x | Root => square_root x
  | Square => times x x | TimesLog => times x (log_of x)
  end.
Definition enclose_binary o x y :=
  match o with Plus => plus x y | Minus => minus x y | Times => times x y | Second => y end.

(** Every coordinate is enclosed by [box]. *)
Fixpoint enclose t : option estimate :=
  if is_zero t then Some (integer 0) else
  match t with
  | Constant q => Some (Fraction (BigQ.of_Q q))
  | Coordinate _ => box
  | Undefined => None
  | Apply1 o a =>
    match enclose a with
    | Some x => if is_regular o x then Some (enclose_unary o x) else None
    | None => None
    end
  | Apply2 o a b =>
    match enclose a with Some x => option_map (enclose_binary o x) (enclose b) | None => None end
  | If c a b =>
    match enclose c with
    | Some x =>
      match decide_sign x with Some true => enclose a | Some false => enclose b | None => None end
    | None => None
    end
  end.

Definition decide_term t := match enclose t with Some x => decide_sign x | None => None end.

Context {point : environment}.
Hypothesis box_ok : forall x i, box = Some x -> near x (coordinate i).
Hypothesis is_zero_ok : forall t, is_zero t = true -> has_value t /\ evaluate t = 0.

Lemma enclose_ok t : forall x, enclose t = Some x -> has_value t /\ near x (evaluate t).
Proof.
  induction t as [q|i| |o a Ha|o a Ha b Hb|c Hc a Ha b Hb]; intros x; cbn [enclose];
    (destruct is_zero eqn:E; [apply is_zero_ok in E as [? ->]; intros [= <-];
       split; [easy | apply (near_integer 0)] | clear E]); cbn [has_value evaluate].
  - intros [= <-]. split; [easy|]. symmetry. apply Qeq_eqR, BigQ.spec_of_Q.
  - auto.
  - discriminate.
  - destruct (enclose a) as [y|]; [|discriminate]. destruct (Ha y eq_refl) as [? Hy].
    destruct is_regular eqn:E; [intros [= <-] | discriminate].
    apply (is_regular_ok _ _ _ Hy) in E. split; [tauto|].
    destruct o; cbn [enclose_unary apply_unary];
      auto using near_exp, near_log, near_inverse, near_square_root, near_times.
  - destruct (enclose a) as [y|]; [|discriminate].
    destruct (enclose b) as [z|]; [intros [= <-] | discriminate].
    destruct (Ha y eq_refl), (Hb z eq_refl). split; [tauto|].
    destruct o; cbn [enclose_binary apply_binary]; auto using near_plus, near_minus, near_times.
  - destruct (enclose c) as [y|]; [|discriminate]. destruct (Hc y eq_refl) as [? Hy].
    destruct (decide_sign y) as [[]|] eqn:E; [intros ?%Ha | intros ?%Hb | discriminate];
      apply (decide_sign_ok _ _ _ Hy) in E; case Rle_dec; tauto || lra.
Qed.

Lemma decide_term_ok t b : decide_term t = Some b ->
  has_value t /\ if b then 0 <= evaluate t else evaluate t < 0.
Proof.
  unfold decide_term. destruct enclose eqn:E; [|discriminate]. apply enclose_ok in E as [? Hx].
  now intros ?%(decide_sign_ok _ _ _ Hx).
Qed.
End Enclosure.

(** ** Terms without coordinates *)

Definition with_precision bits := Build_setting bits 2 nil (Forall_nil _).
Definition enclose_closed := @enclose (with_precision 128) None (fun _ => false).
Definition decide_closed := @decide_term (with_precision 128) None (fun _ => false).

Definition fold_constant t :=
  match enclose_closed t with
  | Some (Fraction q) => Constant (BigQ.to_Q (BigQ.red q))
  | _ => t
  end.

Definition simplify t :=
  match t with
  | If c a b => match decide_closed c with Some true => a | Some false => b | None => t end
  | Apply2 Times a b =>
    if same_term (Integer 1) a then b else if same_term (Integer 1) b then a else fold_constant t
  | Apply2 Plus a b =>
    if same_term (Integer 0) a then b else if same_term (Integer 0) b then a else fold_constant t
  | Apply2 Second (Coordinate _) b => b
  | Apply2 Second a b => if enclose_closed a then b else t
  | _ => fold_constant t
  end.

Section Simplification.
Context {point : environment}.

Lemma enclose_closed_ok t x : enclose_closed t = Some x ->
  has_value t /\ @near (with_precision 128) x (evaluate t).
Proof. apply enclose_ok; discriminate. Qed.

Lemma decide_closed_ok t b : decide_closed t = Some b ->
  has_value t /\ if b then 0 <= evaluate t else evaluate t < 0.
Proof. apply decide_term_ok; discriminate. Qed.

Definition refines s t := evaluate s = evaluate t /\ (has_value s -> has_value t).

Lemma fold_constant_ok t : refines (fold_constant t) t.
Proof.
  unfold fold_constant. generalize (enclose_closed_ok t). destruct (enclose_closed t) as [[]|];
    intros H; try (split; now auto). destruct (H _ eq_refl) as [? E]. split; [|easy].
  rewrite E. apply Qeq_eqR, BigQ.spec_red.
Qed.

Lemma simplify_ok t : refines (simplify t) t.
Proof.
  destruct t as [| | | |[] a b|c a b]; cbn [simplify]; try simple apply fold_constant_ok.
  1,2: destruct (same_term _ a) eqn:E; [|clear E; destruct (same_term _ b) eqn:E];
    [apply same_term_eq in E as <-; split; simpl; [rewrite Q2R_integer; ring | tauto] ..
    | apply fold_constant_ok].
  - assert (H : refines (if enclose_closed a then b else Apply2 Second a b) (Apply2 Second a b)).
    { generalize (enclose_closed_ok a). destruct (enclose_closed a); intros H; [|split; auto].
      destruct (H _ eq_refl). split; simpl; tauto. }
    destruct a; try exact H. split; simpl; tauto.
  - generalize (decide_closed_ok c). destruct (decide_closed c) as [[]|]; intros H;
      [destruct (H _ eq_refl); split; simpl; case Rle_dec; tauto || lra .. | split; auto].
Qed.
End Simplification.

#[global] Opaque simplify.
