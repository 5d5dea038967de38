(** The entry point of the rule for counter-strategies. An irrational constant becomes an unknown
    number between two close rationals, so that the term is rational. *)
From Coq Require Import Reals QArith List Bool Lra Lia.
From Trilemma Require Arithmetic Comparisons.
From Trilemma Require Import RealTerms Algebra.
Local Open Scope R_scope.

Fixpoint is_closed t :=
  match t with
  | Coordinate _ => false
  | Apply1 _ a => is_closed a
  | Apply2 _ a b => is_closed a && is_closed b
  | If c a b => is_closed c && is_closed a && is_closed b
  | _ => true
  end.

Lemma evaluate_closed x y t : is_closed t = true -> @evaluate x t = @evaluate y t.
Proof.
  induction t; cbn [is_closed evaluate]; rewrite ?andb_true_iff; try easy; intros;
    now rewrite ?IHt, ?IHt1, ?IHt2, ?IHt3 by tauto.
Qed.

Fixpoint find_irrational t :=
  let either a b := match a with None => b tt | _ => a end in
  match t with
  | Apply1 (Inverse | Square) a => find_irrational a
  | Apply1 _ a => if is_closed a then Some t else None
  | Apply2 _ a b => either (find_irrational a) (fun _ => find_irrational b)
  | If c a b =>
    either (find_irrational c) (fun _ => either (find_irrational a) (fun _ => find_irrational b))
  | _ => None
  end.

(** Replaces [constant] by [image], which is the only user of the coordinates after [last]. *)
Fixpoint replace_constant constant image last t :=
  if same_term constant t then image else
  let replace := replace_constant constant image last in
  match t with
  | Coordinate i => if (i <=? last)%nat then t else Undefined
  | Apply1 o a => Apply1 o (replace a)
  | Apply2 o a b => Apply2 o (replace a) (replace b)
  | If c a b => If (replace c) (replace a) (replace b)
  | _ => t
  end.

Lemma replace_constant_ok (x y : environment) constant image last t : @has_value x constant ->
  @evaluate y image = @evaluate x constant -> (forall i, (i <= last)%nat -> y i = x i) ->
  @has_value y (replace_constant constant image last t) ->
  @has_value x t /\ @evaluate y (replace_constant constant image last t) = @evaluate x t.
Proof.
  intros Hconstant Himage Hsame. induction t as [|i| |o a Ha|o a Ha b Hb|c Hc a Ha b Hb];
    cbn [replace_constant]; (destruct same_term eqn:E; [now apply same_term_eq in E as <-|]);
    cbn [has_value evaluate]; try tauto.
  - case Nat.leb_spec; [split; [|apply Hsame]|]; easy.
  - intros [[? E']%Ha F]. rewrite E' in *. tauto.
  - intros [[? ->]%Ha [? ->]%Hb]. tauto.
  - intros [[? ->]%Hc F]. revert F. generalize (@evaluate x c). intros v. destruct Rle_dec; tauto.
Qed.

Definition guess_bounds constant : Q * Q :=
  let scale := (2 ^ 40)%positive in
  match enclose_closed (Apply2 Times (Integer (Zpos scale)) constant) with
  | Some e => let z := @Comparisons.guess_floor (with_precision 128) e in (z - 1 # scale,
    z + 2 # scale)
  | None => (0, 0)%Q
  end.

Definition is_below a b := match decide_closed (Apply2 Minus a b) with Some false => true | _ =>
  false end.

(** The coordinates up to [count] are the choices, and those from there to [last] are generators. *)
Fixpoint holds_with_irrationals fuel count last t :=
  match fuel, find_irrational t with
  | S fuel, Some constant =>
    let (low, high) := guess_bounds constant in
    let generator := Coordinate (S last) in
    let image := Apply2 Times (Apply2 Plus (Constant low) (Apply2 Times (Constant high) generator))
      (Apply1 Inverse (Apply2 Plus (Integer 1) generator)) in
    if is_closed constant && is_below (Constant low) constant && is_below constant (Constant high)
    then holds_with_irrationals fuel count (S last) (replace_constant constant image last t) else
      false
  | _, _ => holds_in_all_cases count t
  end.

Lemma is_below_ok {point : environment} a b : is_below a b = true ->
  has_value a /\ evaluate a < evaluate b.
Proof.
  unfold is_below. destruct decide_closed as [[]|] eqn:E; try discriminate.
  apply decide_closed_ok in E as [[? _] E]. simpl in E. split; [easy | lra].
Qed.

Lemma holds_with_irrationals_ok fuel count : forall last t choices,
  (forall i, (count <= i)%nat -> 0 < choices i) ->
    holds_with_irrationals fuel count last t = true ->
  eventually (fun x => @is_valid (push x choices) t).
Proof.
  induction fuel as [|fuel IH]; intros last t choices Hpositive; cbn [holds_with_irrationals];
    [|destruct find_irrational as [c|]]; try now apply holds_in_all_cases_ok.
  destruct guess_bounds as [low high]. cbv zeta. destruct andb eqn:E; [|discriminate].
  apply andb_true_iff in E as [[Hclosed Hlow]%andb_true_iff Hhigh].
  destruct (@is_below_ok choices _ _ Hlow) as [_ Fl], (@is_below_ok choices _ _ Hhigh) as [_ Fh].
  cbn [evaluate] in Fl, Fh. set (v := @evaluate choices c) in *.
  set (next i := if (i =? last)%nat then (v - Q2R low) / (Q2R high - v) else choices i).
  intros H%(IH _ _ next);
    [|intros i Hi; unfold next; case Nat.eqb; [apply Rdiv_lt_0_compat; lra | auto]].
  apply (eventually_weaken H). intros x [F G].
  apply (replace_constant_ok (push x choices)) in F as [? E]; [split; [|rewrite <- E]; easy | ..].
  - exact (proj1 (is_below_ok _ _ Hhigh)).
  - rewrite (evaluate_closed _ choices c Hclosed). fold v. simpl. unfold coordinate, push, next.
    rewrite Nat.eqb_refl, Q2R_integer. field. lra.
  - intros [|i] ?; [easy|]. unfold next. simpl. case Nat.eqb_spec; [lia | easy].
Qed.

Definition at_index (choices : list R) (index : nat) : environment :=
  push (IZR (Z.of_nat index)) (fun i => nth i choices 1).

Theorem by_algebra choices {t} {P : Prop} :
  (forall index, @is_valid (at_index choices index) t -> P) ->
  holds_with_irrationals 8 (length choices) (length choices) t = true -> P.
Proof.
  intros H [least F]%(holds_with_irrationals_ok _ _ _ _ (fun i => nth i choices 1));
    [|intros; rewrite nth_overflow by easy; lra].
  apply (H (Z.to_nat (up least))), F. apply Rle_trans with (IZR (up least));
    [left; apply archimed | apply IZR_le; lia].
Qed.
