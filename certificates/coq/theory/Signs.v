(** Terms as Laurent polynomials, and what the form of a term shows about its value. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia Psatz.
From Trilemma Require Import Weights Loop Language Spaces Terms.
Import ListNotations.
Local Open Scope R_scope.

Definition monomial := list (term * Z).
Definition polynomial := list (Q * monomial).

Definition is_whole z t := match t with Whole y => (y =? z)%Z | _ => false end.
Definition is_unit (c : Q) := match c with (1 # 1)%Q => true | _ => false end.

Fixpoint to_monomial t : monomial :=
  match t with
  | Node (Factor k) a b => (a, k) :: to_monomial b
  | _ => if is_whole 1 t then [] else [(t, 1%Z)]
  end.
Fixpoint to_polynomial t : polynomial :=
  match t with
  | Node (Summand c) a b => (c, to_monomial a) :: to_polynomial b
  | _ => if is_whole 0 t then [] else [(1%Q, to_monomial t)]
  end.

Definition is_empty {A} (l : list A) := match l with [] => true | _ => false end.

Fixpoint of_monomial (m : monomial) :=
  match m with
  | [] => one
  | (a, k) :: rest => if is_empty rest &&
    (k =? 1)%Z then a else Node (Factor k) a (of_monomial rest)
  end.
Fixpoint of_polynomial (p : polynomial) :=
  match p with
  | [] => zero
  | (c, m) :: rest =>
    if is_empty rest && is_unit c then of_monomial m
    else Node (Summand c) (of_monomial m) (of_polynomial rest)
  end.

Fixpoint compare_monomials (a b : monomial) :=
  match a, b with
  | [], [] => Eq
  | [], _ => Lt
  | _, [] => Gt
  | (s, j) :: a, (t, k) :: b => lexical (j ?= k)%Z (lexical (compare s t) (compare_monomials a b))
  end.

Fixpoint plus (p : polynomial) : polynomial -> polynomial :=
  match p with
  | [] => fun q => q
  | (c, a) :: p' => fix plus_p q :=
    match q with
    | [] => p
    | (d, b) :: q' =>
      match compare_monomials a b with
      | Lt => (c, a) :: plus p' q
      | Gt => (d, b) :: plus_p q'
      | Eq => let s := Qred (c + d) in if (Qnum s =? 0)%Z then plus p' q' else (s, a) :: plus p' q'
      end
    end
  end.

Definition scale (c : Q) (p : polynomial) : polynomial :=
  if (Qnum c =? 0)%Z then [] else if is_unit c then p else map (fun s =>
    (Qred (c * fst s), snd s)) p.
Definition opposite (p : polynomial) : polynomial := map (fun s => (Qopp (fst s), snd s)) p.
Definition minus p q := plus p (opposite q).
Definition constant (c : Q) := scale c [(1%Q, [])].
Definition atom t : polynomial := [(1%Q, [(t, 1%Z)])].

Definition weaker s t :=
  match s, t with Unsigned, _ | _, Unsigned => Unsigned | Positive, Positive => Positive | _, _ =>
    Nonnegative end.
Definition stronger s t :=
  match s, t with Positive, _ | _, Positive => Positive | Unsigned, Unsigned => Unsigned | _, _ =>
    Nonnegative end.
Definition at_least s t :=
  match s, t with Unsigned, _ | _, Positive | Nonnegative, Nonnegative => true | _, _ => false end.

(** A variable, round or limit that is a distribution. *)
Definition is_mass_table t :=
  match t with
  | Free (Kind Distributions _) _ | Bound (Kind Distributions _) _ => true
  | Node Row (Free (Kind Kernels _) _ | Bound (Kind Kernels _) _) _ => true
  | _ => has_form Iterate t || has_form Limit t
  end.

(** Whether t is the mass of the innermost variable in a distribution that does not depend on it. *)
Definition mass_table t :=
  match operands Apply t with
  | Some (p, x) =>
    if same_term x (State 0) && is_mass_table p then lower p else None
  | None => None
  end.

(** A distribution at whose states of positive mass the monomial m is positive. *)
Definition supporting_table (sign_of : term -> sign) (m : monomial) :=
  match filter (fun f => negb (at_least Positive (sign_of (fst f)))) m with
  | [(a, _)] => mass_table a
  | _ => None
  end.

Section SignStep.
(** The list says which bound variables are known to be positive. *)
Variables (sign : list bool -> term -> sign) (known : list bool).

Definition form_sign f a b :=
  match f with
  | Weight | Exp => Positive
  | BestWeight | Cdf | Rate | Limit => Nonnegative
  | Indicator =>
    match operands AboveZero a with
    | Some (u, _) => stronger Nonnegative (sign known u)
    | None => Nonnegative
    end
  | Apply | Ceil | Power | Denominator | Row => sign known a
  | Root | Iterate => stronger Nonnegative (sign known a)
  | Log => sign known (of_polynomial (minus (to_polynomial a) (constant 1)))
  | Max => stronger (stronger (sign known a) (sign known b))
    (if same_term (of_polynomial (opposite (to_polynomial a))) b then Nonnegative else Unsigned)
  | Sum =>
    match sign known a, a with
    | Nonnegative, Bind Tabulate _ body =>
      if supporting_table (sign (false :: known)) (to_monomial body) then Positive else Nonnegative
    | s, _ => s
    end
  | _ => Unsigned
  end.

(** Whether a recurrence with this start and step has the sign s, by induction. *)
Definition keeps_sign s start step :=
  if at_least s (sign known start)
  then at_least s (sign (false :: known) (substitute reals (Bound (Kind Reals s) 0)
    (shift 1 1 step)))
  else false.

Definition sign_step t :=
  match t with
  | Whole 0 => Nonnegative
  | Whole (Zpos _) => Positive
  | Free k _ => sign_of k
  | Bound k i => if nth i known false then Positive else sign_of k
  | Node (Summand c) a b =>
    if (0 <? Qnum c)%Z then
      match sign known a with
      | Unsigned => Unsigned
      | s => match sign known b with Unsigned => Unsigned | t => stronger s t end
      end
    else Unsigned
  | Node (Factor k) a b =>
    weaker (stronger (sign known a) (if Z.even k then Nonnegative else Unsigned)) (sign known b)
  | Node (Named f) a b => form_sign f a b
  | Bind (Tabulate | Sequence) _ b => sign (false :: known) b
  | Bind Recur a b => stronger Nonnegative (weaker (sign known a) (sign (true :: known) b))
  | Bind Unroll (Node Both start _) b =>
    if keeps_sign Positive start b then Positive
    else if keeps_sign Nonnegative start b then Nonnegative else Unsigned
  | Done a => sign known a
  | _ => Unsigned
  end.
End SignStep.

Fixpoint sign_within fuel known t :=
  match fuel with O => Unsigned | S fuel => sign_step (sign_within fuel) known t end.

(** The recursion depth that is allowed to every function on terms. *)
Definition max_depth := Z.to_nat 4000.
#[global] Opaque max_depth.
Definition term_sign := sign_within max_depth [].
Definition is_signed t := at_least Nonnegative (term_sign t).
Definition is_positive t := at_least Positive (term_sign t).

Fixpoint is_integral t :=
  match t with
  | Whole _ | Node Ceil _ _ => true
  | Free (Kind (Integers | Pools) _) _ | Bound (Kind (Integers | Pools) _) _ => true
  | Node (Summand c) a b => (Qden c =? 1)%positive && is_integral a && is_integral b
  | Node (Factor (Zpos _) | Max) a b => is_integral a && is_integral b
  | Node Power a _ => is_integral a
  | _ => false
  end.
Definition is_natural t := is_integral t && is_signed t.

Lemma Q2R_whole z : Q2R (z # 1) = IZR z.
Proof. unfold Q2R. simpl. field. Qed.
Lemma Q2R_red c : Q2R (Qred c) = Q2R c.
Proof. apply Qeq_eqR, Qred_correct. Qed.
Lemma Q2R_zero c : (Qnum c =? 0)%Z = true -> Q2R c = 0.
Proof. unfold Q2R. intros ->%Z.eqb_eq. ring. Qed.
Lemma Q2R_unit c : is_unit c = true -> Q2R c = 1.
Proof. destruct c as [[|[]|] []]; try easy. now rewrite Q2R_whole. Qed.
Lemma Q2R_positive c : (0 <? Qnum c)%Z = true -> 0 < Q2R c.
Proof. intros H%Z.ltb_lt%IZR_lt. apply Rdiv_lt_0_compat; [easy | now apply IZR_lt]. Qed.

Lemma compare_monomials_eq a : forall b, compare_monomials a b = Eq -> a = b.
Proof.
  induction a as [|[s j] a IH]; intros [|[t k] b]; try easy. cbn [compare_monomials]. intros.
  decode_comparisons. repeat f_equal; auto using compare_eq.
Qed.

Lemma at_least_sign s t r : at_least s t = true -> has_sign t r -> has_sign s r.
Proof. destruct s, t; simpl; easy || lra. Qed.
Lemma stronger_sign s t r : has_sign s r -> has_sign t r -> has_sign (stronger s t) r.
Proof. now destruct s, t. Qed.
Lemma sign_monotone s u v : has_sign s u -> u <= v -> has_sign s v.
Proof. destruct s; simpl; lra. Qed.

Lemma atom_power_sign s u k : has_sign s u -> has_sign s (atom_power u k).
Proof.
  unfold atom_power. case decide_spec; [now intros -> | intros Hu].
  destruct s; simpl; intros; [easy | left |]; apply powerRZ_lt; lra.
Qed.

Lemma integral_plus u v : integral u -> integral v -> integral (u + v).
Proof. intros [y ->] [z ->]. eexists. symmetry. apply plus_IZR. Qed.
Lemma integral_times u v : integral u -> integral v -> integral (u * v).
Proof. intros [y ->] [z ->]. eexists. symmetry. apply mult_IZR. Qed.
Lemma integral_pow u k : integral u -> integral (u ^ k).
Proof. intros [z ->]. eexists. apply pow_IZR. Qed.

Section Signs.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation N t e := (number (eval g t e)).

Definition product (m : monomial) e := fold_right (fun f r =>
  atom_power (N (fst f) e) (snd f) * r) 1 m.
Definition amount (p : polynomial) e := fold_right (fun s r =>
  Q2R (fst s) * product (snd s) e + r) 0 p.

Lemma product_cons a k m e : product ((a, k) :: m) e = atom_power (N a e) k * product m e.
Proof. easy. Qed.
Lemma amount_cons c m p e : amount ((c, m) :: p) e = Q2R c * product m e + amount p e.
Proof. easy. Qed.
Lemma product_nil e : product [] e = 1.
Proof. easy. Qed.
Lemma amount_nil e : amount [] e = 0.
Proof. easy. Qed.

Lemma is_whole_eq z t : is_whole z t = true -> t = Whole z.
Proof. destruct t; try easy. now intros ->%Z.eqb_eq. Qed.

Lemma product_to t e : product (to_monomial t) e = N t e.
Proof.
  assert (H : forall t, product (if is_whole 1 t then [] else [(t, 1%Z)]) e = N t e).
  { intros s. destruct is_whole eqn:E; [now apply is_whole_eq in E as ->|].
    rewrite product_cons, atom_power_one. apply Rmult_1_r. }
  induction t as [| | |[] a _ b IH| | | |]; try apply H. cbn [to_monomial].
  now rewrite product_cons, IH.
Qed.

Lemma amount_to t e : amount (to_polynomial t) e = N t e.
Proof.
  assert (H : forall t, amount (if is_whole 0 t then [] else [(1%Q, to_monomial t)]) e = N t e).
  { intros s. destruct is_whole eqn:E; [now apply is_whole_eq in E as ->|].
    rewrite amount_cons, product_to, Q2R_whole, amount_nil. ring. }
  induction t as [| | |[] a _ b IH| | | |]; try apply H. cbn [to_polynomial].
  now rewrite amount_cons, product_to, IH.
Qed.

Lemma product_of m e : N (of_monomial m) e = product m e.
Proof.
  induction m as [|[a k] m IH]; [easy|]. cbn [of_monomial]. rewrite product_cons.
  destruct andb eqn:E; [|now rewrite <- IH]. apply andb_true_iff in E as [? ->%Z.eqb_eq].
  destruct m; [|easy]. now rewrite atom_power_one, Rmult_1_r.
Qed.

Lemma amount_of p e : N (of_polynomial p) e = amount p e.
Proof.
  induction p as [|[c m] p IH]; [easy|]. cbn [of_polynomial]. rewrite amount_cons, <- product_of.
  destruct andb eqn:E; [|now rewrite <- IH]. apply andb_true_iff in E as [? ->%Q2R_unit].
  destruct p; [|easy]. rewrite amount_nil. ring.
Qed.

Lemma amount_plus e p : forall q, amount (plus p q) e = amount p e + amount q e.
Proof.
  induction p as [|[c a] p IH]; intros q; [symmetry; apply Rplus_0_l|].
  induction q as [|[d b] q IHq]; [symmetry; apply Rplus_0_r|]. cbn [plus] in *.
  destruct compare_monomials eqn:E; [|rewrite !amount_cons, ?IH, ?IHq, ?amount_cons; ring ..].
  apply compare_monomials_eq in E as <-. pose proof (Q2R_zero (Qred (c + d))) as Hzero.
  destruct Z.eqb; rewrite !amount_cons, IH; rewrite Q2R_red, Q2R_plus in *; [|ring].
  replace (Q2R c) with (- Q2R d) by (specialize (Hzero eq_refl); lra). ring.
Qed.

Lemma amount_scale c p e : amount (scale c p) e = Q2R c * amount p e.
Proof.
  unfold scale. destruct Z.eqb eqn:E; [rewrite Q2R_zero, amount_nil by easy; ring|].
  destruct is_unit eqn:U; [rewrite Q2R_unit by easy; ring|].
  induction p as [|[d m] p IH]; cbn [map fst snd];
    rewrite ?amount_nil, ?amount_cons, ?IH, ?Q2R_red, ?Q2R_mult; ring.
Qed.

Lemma amount_opposite p e : amount (opposite p) e = - amount p e.
Proof.
  unfold opposite. induction p as [|[d m] p IH]; cbn [map fst snd];
    rewrite ?amount_nil, ?amount_cons, ?IH, ?Q2R_opp; ring.
Qed.

Lemma amount_minus p q e : amount (minus p q) e = amount p e - amount q e.
Proof. unfold minus. now rewrite amount_plus, amount_opposite. Qed.

Lemma amount_single c m e : amount [(c, m)] e = Q2R c * product m e.
Proof. apply Rplus_0_r. Qed.

Lemma amount_constant c e : amount (constant c) e = Q2R c.
Proof. unfold constant. rewrite amount_scale, amount_single, Q2R_whole, product_nil. ring. Qed.

Lemma amount_atom t e : amount (atom t) e = N t e.
Proof.
  unfold atom. rewrite amount_single, Q2R_whole, product_cons, atom_power_one, product_nil. ring.
Qed.

Lemma product_partition test m e :
  product m e = product (filter test m) e * product (filter (fun f => negb (test f)) m) e.
Proof.
  induction m as [|[a k] m IH]; cbn [filter]; [rewrite product_nil; ring|].
  case test; cbn [negb]; rewrite !product_cons, IH; ring.
Qed.

Lemma product_positive m e : (forall f, In f m -> 0 < N (fst f) e) -> 0 < product m e.
Proof.
  induction m as [|f m IH]; simpl; intros Hm; [lra|].
  apply Rmult_lt_0_compat; [apply (atom_power_sign Positive), Hm|]; auto.
Qed.

Lemma mass_table_distribution t e : is_mass_table t = true -> is_distribution (table (eval g t e)).
Proof.
  assert (H : has_form Iterate t || has_form Limit t = true ->
    is_distribution (table (eval g t e))).
  { unfold has_form. repeat branch; try easy; intros _; apply or_uniform_distribution. }
  destruct t as [|[[] s]|[[] s]|[| | | |[]] a b| | | |]; try exact H;
    [intros _; apply (clamp_in_range (Kind Distributions s)) ..|].
  destruct a as [|[[] s]|[[] s]| | | | |]; try exact H; intros _;
    apply (clamp_in_range (Kind Kernels s)).
Qed.

Lemma mass_table_spec t p e : mass_table t = Some p ->
  is_distribution (table (eval g p e)) /\ forall x, N t (push (Point x) e) = table (eval g p e) x.
Proof.
  unfold mass_table. repeat (branch; try easy). intros L. pose proof (eval_lower g _ _ L) as E.
  split.
  - rewrite <- (E (Number 0)). now apply mass_table_distribution.
  - intros x. evaluate. now rewrite E.
Qed.

Definition signed s v :=
  has_sign s (number v) /\ (forall x, has_sign s (table v x)) /\ forall t x,
    has_sign s (rounds v t x).

Ltac split_signed := repeat split; cbn [number table rounds]; auto using positive_has_sign, Rlt_0_1.

Lemma signed_number s r : has_sign s r -> signed s (Number r).
Proof. split_signed. Qed.
Lemma signed_table s f : (forall x, has_sign s (f x)) -> signed s (Table f).
Proof. split_signed. Qed.
Lemma signed_rounds s q : (forall t x, has_sign s (q t x)) -> signed s (Rounds q).
Proof. split_signed. Qed.

Lemma signed_clamp k v : signed (sign_of k) (clamp k v).
Proof.
  destruct (clamp_in_range k v) as [<- H].
  destruct k as [[] s]; cbn [coerce sort_type sort_of sign_of];
    split_signed; try apply H; try (intros; apply H). apply positive_has_sign. destruct H as [H _].
    cbn [coerce sort_type sort_of number] in H. lra.
Qed.

Definition agrees (known : list bool) (e : nat -> value) :=
  forall i, nth i known false = true -> signed Positive (e i).

Lemma agrees_push known e v : agrees known e -> agrees (false :: known) (push v e).
Proof. intros H [|i]; [easy | apply H]. Qed.

Section SignStep.
Variable sign : list bool -> term -> sign.
Hypothesis sign_ok : forall known t e, agrees known e -> signed (sign known t) (eval g t e).

Lemma sum_sign known a b e : agrees known e ->
  has_sign (form_sign sign known Sum a b) (total (table (eval g a e))).
Proof.
  intros He. destruct (sign_ok known a e He) as (_ & Ha & _). cbn [form_sign].
  destruct (sign known a); [easy | |].
  2: { apply (total_positive _ (point_at 0)); [left|]; apply Ha. }
  pose proof (total_nonneg _ Ha) as Hsum. destruct a as [| | | |[] a body| | |]; try exact Hsum.
  destruct supporting_table as [p|] eqn:E; [|exact Hsum]. unfold supporting_table in E.
  destruct filter as [|[u k] []] eqn:F; try easy.
  destruct (mass_table_spec _ _ e E) as [[x Hx]%some_mass Hu]. apply (total_positive _ x Ha).
  evaluate.
  rewrite <- product_to,
    (product_partition (fun f => at_least Positive (sign (false :: known) (fst f)))), F.
  apply Rmult_lt_0_compat; apply product_positive.
  - intros f [_ Hf]%filter_In. now apply (at_least_sign _ _ _ Hf), sign_ok, agrees_push.
  - intros f [<- | []]. cbn [fst]. now rewrite Hu.
Qed.

Lemma form_sign_ok known f a b e : agrees known e ->
  signed (form_sign sign known f a b) (apply_form f (eval g a e) (eval g b e)).
Proof.
  intros He. destruct (sign_ok known a e He) as (Ha & Htable & Hrounds).
  destruct f; try exact (conj I (conj (fun _ => I) (fun _ _ => I)));
    first [apply signed_number | apply signed_table; intros x]; try (now apply sum_sign);
    cbn [form_sign has_sign]; auto using exp_pos, pool_weight_positive, best_weight_nonneg.
  - destruct (sign_ok known (of_polynomial (minus (to_polynomial a) (constant 1))) e He) as [H _].
    rewrite amount_of, amount_minus, amount_to, amount_constant, Q2R_whole in H. clear - H.
    destruct sign; simpl in *; [easy | |]; rewrite log_abs_positive, <- ln_1 by lra;
      [destruct H; [left | right; f_equal; lra]|]; apply ln_increasing; lra.
  - destruct (sign known a); simpl; auto using sqrt_pos, sqrt_lt_R0.
  - apply (sign_monotone _ _ _ Ha), ceiling_bounds.
  - repeat apply stronger_sign.
    + apply (sign_monotone _ _ _ Ha), Rmax_l.
    + eapply sign_monotone, Rmax_r. now apply sign_ok.
    + branch; [|easy]. rewrite amount_of, amount_opposite, amount_to. simpl. unfold Rmax.
      case Rle_dec; lra.
  - unfold natural_power. case decide; [|apply positive_has_sign, Rlt_0_1].
    destruct (sign known a); simpl; auto using pow_le, pow_lt.
  - apply Rmax_l.
  - destruct operands as [[u v]|] eqn:E; [apply operands_eq in E as -> | apply ind_bounds].
    destruct (sign_ok known u e He) as [H _]. destruct (sign known u); try apply ind_bounds.
    simpl. rewrite decide_true by exact H. apply Rlt_0_1.
  - destruct decay_rate as [r Hr]. apply Hr. now left.
  - destruct (sign known a); try apply or_uniform_distribution. apply or_uniform_positive.
    case decide; [apply Hrounds | apply uniform_positive].
  - apply or_uniform_distribution.
Qed.

Lemma even_power_nonneg u k : Z.even k = true -> 0 <= atom_power u k.
Proof. intros [j ->]%Z.even_spec. rewrite <- Z.add_diag, atom_power_add. apply Rle_0_sqr. Qed.

Lemma keeps_sign_ok known s start step e r :
  agrees known e -> keeps_sign sign known s start step = true ->
  has_sign s (unroll (N start e) (fun u t =>
    rounds (eval g step (push (Number u) e)) t (point_at 0)) r).
Proof.
  intros He [Hstart Hstep]%andb_true_iff. unfold unroll.
  pose proof (at_least_sign _ _ _ Hstart (proj1 (sign_ok known start e He))). case decide; [|easy].
  induction to_count as [|t IH]; [easy|]. cbn [unroll_steps]. set (u := unroll_steps _ _ t) in *.
  assert (E : eval g (Bound (Kind Reals s) 0) (push (Number u) e) = Number u) by now apply clamp_id.
  pose proof (sign_ok _ (substitute reals (Bound (Kind Reals s) 0) (shift 1 1 step)) _
    (agrees_push known e (Number u) He)) as (_ & _ & G).
  rewrite eval_substitute, E, (eval_shift _ _ _ _ _ (push (Number u) e)) in G
    by (now rewrite E) || now intros [].
  exact (at_least_sign _ _ _ Hstep (G _ _)).
Qed.

Lemma sign_step_ok known t e : agrees known e -> signed (sign_step sign known t) (eval g t e).
Proof.
  intros He. assert (Hnone : forall v, signed Unsigned v) by easy.
  destruct t as [[]| |k i|[c|k| | |] a b|[] a b| | |]; cbn [sign_step]; try apply Hnone;
    cbn [eval apply_operator apply_binder].
  - apply signed_number, Rle_refl.
  - now apply signed_number, IZR_lt.
  - apply signed_clamp.
  - destruct nth eqn:E; [apply He in E | apply signed_clamp]. cbn [eval]. unfold clamp.
    destruct (sort_of k); try (case decide; [easy|]); split_signed;
      first [apply uniform_positive | intros _; apply uniform_positive | simpl; lra].
  - destruct Z.ltb eqn:E; [apply Q2R_positive in E | easy]. apply signed_number.
    generalize (proj1 (sign_ok known a e He)) (proj1 (sign_ok known b e He)). clear - E.
    do 2 destruct sign; simpl; auto; nra.
  - apply signed_number. assert (H : has_sign (stronger (sign known a)
      (if Z.even k then Nonnegative else Unsigned)) (atom_power (N a e) k)).
    { apply stronger_sign; [now apply atom_power_sign, sign_ok|].
      destruct Z.even eqn:E; [now apply even_power_nonneg | easy]. }
    generalize H (proj1 (sign_ok known b e He)). clear.
    destruct stronger, sign; simpl; auto; nra.
  - now apply form_sign_ok.
  - apply signed_table. intros. now apply sign_ok, agrees_push.
  - apply signed_rounds. intros. now apply sign_ok, agrees_push.
  - apply signed_rounds. pose proof (sign_ok known a e He) as Ha.
    pose proof (sign_ok (true :: known) b) as Hb.
    destruct (sign known a), (sign (true :: known) b); intros t; try apply orbit_distribution.
    induction t; apply or_uniform_positive; [apply Ha | apply Hb].
    intros [|i]; [intros _; now apply signed_table | apply He].
  - destruct a as [| | |[| | | |[]] start count| | | |]; try apply Hnone. apply signed_number.
    destruct (keeps_sign _ _ Positive) eqn:E; [now apply (keeps_sign_ok known)|].
    destruct (keeps_sign _ _ Nonnegative) eqn:F; [now apply (keeps_sign_ok known) | easy].
  - now apply sign_ok.
Qed.
End SignStep.

Lemma term_sign_ok t e : signed (term_sign t) (eval g t e).
Proof.
  unfold term_sign. assert (He : agrees [] e) by now intros []. revert t e He.
  generalize (@nil bool).
  induction max_depth; [easy | now apply sign_step_ok].
Qed.

Opaque term_sign.

Lemma at_least_ok s t e : at_least s (term_sign t) = true -> has_sign s (N t e).
Proof. intros H. apply (at_least_sign _ _ _ H), term_sign_ok. Qed.

Lemma is_signed_ok t e : is_signed t = true -> 0 <= N t e.
Proof. apply (at_least_ok Nonnegative). Qed.
Lemma is_positive_ok t e : is_positive t = true -> 0 < N t e.
Proof. apply (at_least_ok Positive). Qed.

Lemma is_integral_ok t e : is_integral t = true -> integral (N t e).
Proof.
  induction t as [z|[[] s]|[[] s]|[[c d]|[]| | |[]] a Ha b Hb| | | |]; try discriminate;
    cbn [is_integral Qden]; intros H; decode;
    try apply (clamp_in_range (Kind Integers s)); try apply (clamp_in_range (Kind Pools s));
      evaluate.
  - now exists z.
  - apply Pos.eqb_eq in H as ->. rewrite Q2R_whole. apply integral_plus; auto.
    apply integral_times; auto. now exists c.
  - rewrite atom_power_RZ by easy. apply integral_times; auto. apply integral_pow; auto.
  - apply ceiling_integral.
  - apply Rmax_case; auto.
  - unfold natural_power. case decide; [auto using integral_pow | now exists 1%Z].
Qed.

Lemma is_natural_ok t e : is_natural t = true -> natural (N t e).
Proof. intros [? ?]%andb_true_iff. apply natural_iff. auto using is_integral_ok, is_signed_ok. Qed.

End Signs.

#[global] Opaque term_sign.

#[export] Hint Rewrite @product_cons @product_nil @amount_single @amount_cons @amount_nil
  @product_to
  @amount_to @product_of @amount_of @amount_plus @amount_scale @amount_opposite @amount_minus
  @amount_constant @amount_atom Q2R_whole Q2R_red Q2R_mult atom_power_one : amounts.
