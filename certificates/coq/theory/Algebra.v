(** The rule for counter-strategies: a rational real term is valid for all values of the choices, at
    all large values of the index. The index is coordinate 0. Each choice is split into intervals,
    which are the images of a positive generator, and a polynomial has the sign of its
    coefficients. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia.
From Trilemma Require Import RealTerms.
Import ListNotations.
Local Open Scope R_scope.

(** [Horner low high] is low + x high, where x is the first variable and [low] has only the
    others. *)
Inductive polynomial := Scalar (q : Q) | Horner (low high : polynomial).

Definition push (x : R) (rest : nat -> R) i := match i with O => x | S j => rest j end.

Fixpoint value_of p (x : nat -> R) :=
  match p with
  | Scalar q => Q2R q
  | Horner low high => value_of low (fun i => x (S i)) + x O * value_of high x
  end.

Definition make_horner low high :=
  match low, high with Scalar _, Scalar (Qmake Z0 _) => low | _, _ => Horner low high end.

Fixpoint add_scalar c p :=
  match p with
  | Scalar q => Scalar (Qred (c + q))
  | Horner low high => Horner (add_scalar c low) high
  end.

Fixpoint add p q :=
  match p, q with
  | Scalar c, _ => add_scalar c q
  | _, Scalar c => add_scalar c p
  | Horner a b, Horner c d => make_horner (add a c) (add b d)
  end.

Fixpoint scale c p :=
  match p with
  | Scalar q => Scalar (Qred (c * q))
  | Horner low high => make_horner (scale c low) (scale c high)
  end.

Fixpoint multiply p q :=
  match p with
  | Scalar c => scale c q
  | Horner a b =>
    add ((fix times_low q := match q with
          | Scalar c => make_horner (scale c a) (Scalar 0)
          | Horner c d => make_horner (multiply a c) (times_low d)
          end) q)
      (make_horner (Scalar 0) (multiply b q))
  end.

Lemma make_horner_ok a b x : value_of (make_horner a b) x = value_of (Horner a b) x.
Proof. destruct a, b as [[[]]|]; try reflexivity. simpl. unfold Q2R at 3. simpl. ring. Qed.

Lemma add_scalar_ok c p : forall x, value_of (add_scalar c p) x = Q2R c + value_of p x.
Proof.
  induction p; intros; cbn [add_scalar value_of];
    [now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus | rewrite IHp1; ring].
Qed.

Lemma add_ok p : forall q x, value_of (add p q) x = value_of p x + value_of q x.
Proof.
  induction p; intros []; intros; cbn [add]; rewrite ?add_scalar_ok, ?make_horner_ok;
    cbn [value_of];
    rewrite ?IHp1, ?IHp2; ring.
Qed.

Lemma scale_ok c p : forall x, value_of (scale c p) x = Q2R c * value_of p x.
Proof.
  induction p; intros; cbn [scale]; rewrite ?make_horner_ok; cbn [value_of];
    [now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_mult | rewrite IHp1, IHp2; ring].
Qed.

Lemma multiply_ok p : forall q x, value_of (multiply p q) x = value_of p x * value_of q x.
Proof.
  induction p as [|a Ha b Hb]; intros r x; [apply scale_ok|]. cbn [multiply].
  rewrite add_ok, make_horner_ok. cbn [value_of]. rewrite Hb, Q2R_integer, Rmult_plus_distr_r.
  f_equal; [|ring]. induction r as [|c _ d IH]; rewrite make_horner_ok; cbn [value_of];
    [rewrite scale_ok, Q2R_integer | rewrite Ha, IH]; ring.
Qed.

Fixpoint make_variable i :=
  match i with O => Horner (Scalar 0) (Scalar 1) | S j => Horner (make_variable j) (Scalar 0) end.

Lemma make_variable_ok i : forall x, value_of (make_variable i) x = x i.
Proof. induction i; intros; cbn [make_variable value_of]; rewrite ?IHi, !Q2R_integer; ring. Qed.

(** ** Signs *)

Definition has_sign s x := match s with Eq => x = 0 | Lt => x < 0 | Gt => 0 < x end.

(** The sign where all variables are positive. *)
Fixpoint get_sign p :=
  match p with
  | Scalar q => Some (q ?= 0)%Q
  | Horner low high =>
    match get_sign low, get_sign high with
    | Some Eq, s | s, Some Eq => s
    | Some Lt, Some Lt => Some Lt
    | Some Gt, Some Gt => Some Gt
    | _, _ => None
    end
  end.

Lemma get_sign_ok p : forall s x, (forall i, 0 < x i) -> get_sign p = Some s ->
  has_sign s (value_of p x).
Proof.
  induction p as [q|a Ha b Hb]; intros s x Hx; cbn [get_sign value_of].
  - intros [= <-]. destruct (Qcompare_spec q 0) as [H%Qeq_eqR|H%Qlt_Rlt|H%Qlt_Rlt];
      now rewrite Q2R_integer in H.
  - specialize (fun s => Ha s _ (fun i => Hx (S i))). specialize (fun s => Hb s x Hx).
    specialize (Hx O). destruct (get_sign a) as [[]|], (get_sign b) as [[]|]; intros [= <-];
      generalize (Ha _ eq_refl) (Hb _ eq_refl); clear - Hx; simpl; nra.
Qed.

(** The sign where the first variable is large and the others are positive. *)
Fixpoint get_eventual_sign p :=
  match p with
  | Scalar _ => get_sign p
  | Horner low high => match get_eventual_sign high with Some Eq => get_sign low | s => s end
  end.

Definition eventually (P : R -> Prop) := exists least, forall x, least <= x -> P x.

Lemma eventually_both {P Q S : R -> Prop} : eventually P -> eventually Q ->
  (forall x, P x -> Q x -> S x) -> eventually S.
Proof.
  intros [a Ha] [b Hb] H. exists (Rmax a b). intros x Hx.
  apply H; [apply Ha | apply Hb]; eauto using Rle_trans, Rmax_l, Rmax_r.
Qed.

Lemma eventually_weaken {P Q : R -> Prop} : eventually P -> (forall x, P x -> Q x) -> eventually Q.
Proof. intros [a Ha] H. exists a. auto. Qed.

Section Generators.
Variable g : nat -> R.
Hypothesis g_is_positive : forall i, 0 < g i.

Lemma get_eventual_sign_ok p s : get_eventual_sign p = Some s ->
  eventually (fun x => has_sign s (value_of p (push x g))).
Proof.
  set (is_beyond s c v := match s with Eq => v = 0 | Lt => v <= - c | Gt => c <= v end).
  assert (Hconstant : forall s v, has_sign s v -> exists c, 0 < c /\ is_beyond s c v).
  { intros [] v; [exists 1 | exists (- v) | exists v]; simpl in *; lra. }
  intros H. enough (exists c, 0 < c /\ eventually (fun x => is_beyond s c (value_of p (push x g))))
    as (c & ? & F) by (apply (eventually_weaken F); destruct s; simpl; intros; lra).
  revert s H. induction p as [q|a _ b IH]; intros s; cbn [get_eventual_sign].
  { intros (c & ? & ?)%(get_sign_ok _ _ g g_is_positive)%Hconstant. exists c. split; [|exists 0];
    easy. }
  cbn [value_of push]. change (fun i => g i) with g.
  destruct (get_eventual_sign b) as [t|]; [|discriminate]. destruct (IH t eq_refl) as (c & Hc & F).
  assert (G : eventually (fun x => 0 <= x /\ 1 + Rabs (value_of a g) <= x * c)).
  { exists ((1 + Rabs (value_of a g)) / c). intros x Hx%(Rmult_le_compat_r c); [|lra].
    unfold Rdiv in Hx. rewrite Rmult_assoc, Rinv_l in Hx by lra.
    pose proof (Rabs_pos (value_of a g)). split; [nra | lra]. }
  destruct t; [intros (d & ? & ?)%(get_sign_ok _ _ g g_is_positive)%Hconstant; exists d |
    intros [= <-]; exists 1 ..]; (split; [lra|]); apply (eventually_both F G);
      intros x E [Hx Hlarge].
  { now rewrite E, Rmult_0_r, Rplus_0_r. }
  all: apply (Rmult_le_compat_l x _ _ Hx) in E; simpl; revert Hlarge; unfold Rabs; case Rcase_abs;
    lra.
Qed.

(** ** Rational functions *)

Definition negate := scale (-1).

Definition combine o (u v : polynomial * polynomial) :=
  let (a, b) := u in let (c, d) := v in
  match o with
  | Plus => (add (multiply a d) (multiply c b), multiply b d)
  | Minus => (add (multiply a d) (negate (multiply c b)), multiply b d)
  | Times => (multiply a c, multiply b d)
  | Second => v
  end.

(** Every denominator is positive. *)
Fixpoint to_quotient t : option (polynomial * polynomial) :=
  match t with
  | Constant q => Some (Scalar q, Scalar 1)
  | Coordinate i => Some (make_variable i, Scalar 1)
  | Apply1 Square a => option_map (fun u => combine Times u u) (to_quotient a)
  | Apply1 Inverse a =>
    match to_quotient a with
    | Some (p, q) =>
      match get_eventual_sign p with
      | Some Gt => Some (q, p) | Some Lt => Some (negate q, negate p) | _ => None
      end
    | None => None
    end
  | Apply2 o a b =>
    match to_quotient a with Some u => option_map (combine o u) (to_quotient b) | None => None end
  | If c a b =>
    match to_quotient c with
    | Some (p, _) =>
      match get_eventual_sign p with
      | Some Lt => to_quotient b | Some _ => to_quotient a | None => None
      end
    | None => None
    end
  | _ => None
  end.

Definition is_quotient (u : polynomial * polynomial) t (x : environment) :=
  has_value t /\ 0 < value_of (snd u) x /\ value_of (fst u) x = evaluate t * value_of (snd u) x.

Ltac read_quotient := unfold is_quotient, negate in *;
  cbn [combine fst snd has_value evaluate apply_unary apply_binary in_domain has_sign] in *;
  unfold negate; rewrite ?add_ok, ?scale_ok, ?multiply_ok, ?make_variable_ok; cbn [value_of];
  rewrite ?Q2R_integer.

Lemma to_quotient_ok t : forall u, to_quotient t = Some u ->
  eventually (fun x => is_quotient u t (push x g)).
Proof.
  induction t as [q|i| |[] a Ha|o a Ha b Hb|c Hc a Ha b Hb]; intros u; cbn [to_quotient];
    try discriminate.
  1,2: intros [= <-]; exists 0; intros; read_quotient; unfold coordinate; repeat split; lra.
  - destruct (to_quotient a) as [[p q]|]; [|discriminate].
    destruct (get_eventual_sign p) as [[]|] eqn:E; intros [= <-];
      apply (eventually_both (Ha _ eq_refl) (get_eventual_sign_ok _ _ E));
      intros x (? & ? & F) G; read_quotient; rewrite F in *;
      assert (@evaluate (push x g) a <> 0) by (intros Z; rewrite Z in G; lra);
      repeat split; easy || lra || now field.
  - destruct (to_quotient a) as [[p q]|]; intros [= <-]. apply (eventually_weaken (Ha _ eq_refl)).
    intros x (? & ? & F). read_quotient. rewrite F.
    repeat split; auto using Rmult_lt_0_compat. ring.
  - destruct (to_quotient a) as [[p q]|]; [|discriminate].
    destruct (to_quotient b) as [[r s]|]; intros [= <-].
    apply (eventually_both (Ha _ eq_refl) (Hb _ eq_refl)). intros x (? & ? & F) (? & ? & G).
    destruct o; read_quotient; rewrite ?F, G; repeat split; auto using Rmult_lt_0_compat; ring.
  - destruct (to_quotient c) as [[p q]|]; [|discriminate].
    destruct (get_eventual_sign p) as [s|] eqn:E; [|discriminate].
    assert (F : eventually (fun x => @has_value (push x g) c /\ has_sign s (@evaluate (push x g)
      c))).
    { apply (eventually_both (Hc _ eq_refl) (get_eventual_sign_ok _ _ E)). intros x (? & Hq & F).
      cbn [fst snd] in *. rewrite F. split; [easy|]. clear - Hq H0. destruct s; simpl in *; nra. }
    destruct s; [intros G%Ha | intros G%Hb | intros G%Ha]; apply (eventually_both F G);
      intros x [? ?] ?; read_quotient; destruct Rle_dec; tauto || lra.
Qed.

Definition is_eventually_valid t := if to_quotient (If t Verum Undefined) then true else false.

Lemma is_eventually_valid_ok t : is_eventually_valid t = true ->
  eventually (fun x => @is_valid (push x g) t).
Proof.
  unfold is_eventually_valid. destruct to_quotient eqn:E; [intros _ | discriminate].
  apply (eventually_weaken (to_quotient_ok _ _ E)). intros x [[? H] _]. now destruct Rle_dec.
Qed.
End Generators.

(** ** Cases *)

Fixpoint insert c (l : list Q) :=
  match l with
  | [] => [c]
  | d :: rest => match (c ?= d)%Q with Lt => c :: l | Eq => l | Gt => d :: insert c rest end
  end.

(** The constants with which t compares coordinate i. *)
Fixpoint list_breakpoints i t l :=
  match t with
  | Apply2 Minus (Coordinate j) (Constant c) | Apply2 Minus (Constant c) (Coordinate j) =>
    if (i =? j)%nat then insert c l else l
  | Apply1 _ a => list_breakpoints i a l
  | Apply2 _ a b => list_breakpoints i a (list_breakpoints i b l)
  | If c a b => list_breakpoints i c (list_breakpoints i a (list_breakpoints i b l))
  | _ => l
  end.

(** The numbers from c on, as terms in a positive generator. *)
Fixpoint list_cases_from generator c (l : list Q) :=
  Constant c ::
  match l with
  | [] => [Apply2 Plus (Constant c) generator]
  | d :: rest =>
    Apply2 Times (Apply2 Plus (Constant c) (Apply2 Times (Constant d) generator))
      (Apply1 Inverse (Apply2 Plus (Integer 1) generator)) :: list_cases_from generator d rest
  end.

Definition list_cases i t :=
  let l := list_breakpoints i t [0%Q] in
  Apply2 Minus (Constant (hd 0%Q l)) (Coordinate i) :: list_cases_from (Coordinate i) (hd 0%Q l) (tl
    l).

Lemma list_cases_ok i t v : exists case g, In case (list_cases i t) /\ 0 < g /\
  forall x : environment, x i = g -> evaluate case = v.
Proof.
  unfold list_cases. cbv zeta. generalize (hd 0%Q (list_breakpoints i t [0%Q])). intros c.
  destruct (Rlt_le_dec v (Q2R c)) as [|H].
  { eexists _, (Q2R c - v). split; [now left|]. split; [lra|]. simpl. unfold coordinate. intros.
  lra. }
  generalize (tl (list_breakpoints i t [0%Q])). intros l.
  enough (exists case g, In case (list_cases_from (Coordinate i) c l) /\ 0 < g /\
    forall x : environment, x i = g -> evaluate case = v) as (case & g & ? & ?)
    by (exists case, g; split; [now right | easy]).
  revert c H. induction l as [|d l IH]; intros c [H|H];
    try (exists (Constant c), 1; split; [now left | split; [lra | easy]]).
  { eexists _, (v - Q2R c). split; [right; now left|]. split; [lra|]. simpl. unfold coordinate.
    intros. lra. }
  destruct (Rlt_le_dec v (Q2R d)) as [|(case & g & ? & ?)%IH];
    [|exists case, g; split; [now do 2 right | easy]].
  eexists _, ((v - Q2R c) / (Q2R d - v)). split; [right; now left|].
  split; [apply Rdiv_lt_0_compat; lra|]. simpl. unfold coordinate. intros x ->.
  rewrite Q2R_integer. field. lra.
Qed.

Fixpoint replace_coordinate i case t :=
  match t with
  | Coordinate j => if (j =? i)%nat then case else t
  | Apply1 o a => Apply1 o (replace_coordinate i case a)
  | Apply2 o a b => Apply2 o (replace_coordinate i case a) (replace_coordinate i case b)
  | If c a b =>
    If (replace_coordinate i case c) (replace_coordinate i case a) (replace_coordinate i case b)
  | _ => t
  end.

Lemma replace_coordinate_ok (x y : environment) i case t : @evaluate y case = x i ->
  (forall j, j <> i -> y j = x j) ->
  @evaluate y (replace_coordinate i case t) = @evaluate x t /\
  (@has_value y (replace_coordinate i case t) -> @has_value x t).
Proof.
  intros Hi Hother. induction t as [|j| |o a [Ea ?]|o a [Ea ?] b [Eb ?]|c [Ec ?] a [Ea ?] b [Eb ?]];
    cbn [replace_coordinate evaluate has_value]; rewrite ?Ec, ?Ea, ?Eb; try tauto.
  - case Nat.eqb_spec; [now intros -> | split; [now apply Hother | easy]].
  - destruct Rle_dec; tauto.
Qed.

(** The coordinates from 1 to [count] are arbitrary reals. *)
Fixpoint holds_in_all_cases count t :=
  match count with
  | O => is_eventually_valid t
  | S before => forallb (fun case => holds_in_all_cases before (replace_coordinate count case t))
      (list_cases count t)
  end.

Lemma holds_in_all_cases_ok count : forall t choices, (forall i, (count <= i)%nat ->
  0 < choices i) ->
  holds_in_all_cases count t = true -> eventually (fun x => @is_valid (push x choices) t).
Proof.
  induction count as [|k IH]; intros t choices Hpositive; cbn [holds_in_all_cases].
  { apply is_eventually_valid_ok. auto with arith. }
  rewrite forallb_forall. intros H.
  destruct (list_cases_ok (S k) t (choices k)) as (case & g & Hcase%H & Hg & E).
  set (next i := if (i =? k)%nat then g else choices i).
  apply (IH _ next) in Hcase; [|intros i Hi; unfold next; case Nat.eqb_spec; auto with zarith].
  apply (eventually_weaken Hcase). intros x. unfold is_valid.
  destruct (replace_coordinate_ok (push x choices) (push x next) (S k) case t) as [-> ?];
    [..|tauto].
  - apply E. unfold next. simpl. now rewrite Nat.eqb_refl.
  - intros [|j] ?; [easy|]. unfold next. simpl. case Nat.eqb_spec; congruence.
Qed.
