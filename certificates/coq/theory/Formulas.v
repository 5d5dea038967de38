(** The normal forms of formulas, as in certificates/terms/formulas.cpp. The operands of a
    connective
    are sorted, so that the order in which a certificate lists them does not matter. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia Psatz Classical.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products.
Import ListNotations.
Local Open Scope R_scope.

(** The argument c is true for a conjunction, and false for a disjunction. *)
Definition connective (c : bool) := if c then And else Or.
Definition literal (c : bool) := Unary (if c then Top else Bottom) zero.
Definition comparison_with_zero (strict : bool) t :=
  Unary (if strict then AboveZero else AtLeastZero) t.

Fixpoint parts_of c t :=
  match t with
  | Node (Named f) a b =>
    if (form_code f =? form_code (connective c))%positive then a :: parts_of c b
    else if same_term t (literal c) then [] else [t]
  | _ => [t]
  end.

Fixpoint connect c l :=
  match l with
  | [] => literal c
  | a :: rest => if is_empty rest then a else Node (connective c) a (connect c rest)
  end.

Fixpoint insert_term a l :=
  match l with
  | [] => [a]
  | b :: rest => match compare a b with Lt => a :: l | Eq => l | Gt => b :: insert_term a rest end
  end.
Definition merge_terms l l' := fold_right insert_term l' l.

Fixpoint contains a l :=
  match l with [] => false | b :: rest => if same_term a b then true else contains a rest end.

Definition negative t := of_polynomial (opposite (to_polynomial t)).

Fixpoint negate t :=
  match t with
  | Node Not a _ => a
  | Node AtLeastZero a _ => Unary AboveZero (negative a)
  | Node AboveZero a _ => Unary AtLeastZero (negative a)
  | Node And a b => connect false (insert_term (negate a) (parts_of false (negate b)))
  | Node Or a b => connect true (insert_term (negate a) (parts_of true (negate b)))
  | Node Top _ _ => literal false
  | Node Bottom _ _ => literal true
  | Bind (All k) _ b => Bind (Any k) zero (negate b)
  | Bind (Any k) _ b => Bind (All k) zero (negate b)
  | _ => Unary Not t
  end.

Definition join c a b :=
  let absorbing := literal (negb c) in
  if same_term a absorbing then a else if same_term b absorbing then b else
  let left := parts_of c a in
  let right := parts_of c b in
  if is_empty right then a else
  if existsb (fun t =>
    if has_form (connective (negb c)) t then false else contains (negate t) right) left
  then absorbing else connect c (merge_terms left right).

Lemma contains_in a l : contains a l = true -> In a l.
Proof. induction l; simpl; [easy|]. branch; auto. Qed.

Lemma in_insert_term t a l : In t (insert_term a l) <-> In t (a :: l).
Proof.
  induction l as [|b l IH]; [easy|]. cbn [insert_term].
  destruct compare eqn:E; [apply compare_eq in E as <-|..]; simpl in *; tauto.
Qed.

Lemma in_merge_terms t l l' : In t (merge_terms l l') <-> In t l \/ In t l'.
Proof. induction l; simpl; rewrite ?in_insert_term; simpl; tauto. Qed.

Section Connectives.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation N t e := (number (eval g t e)).
Notation T t e := (truth (eval g t e)).

(** A conjunction is true, and a disjunction is false, exactly if each operand is. *)
Definition all_are (c : bool) l e := forall t, In t l -> T t e = c.

Lemma all_are_cons c a l e : all_are c (a :: l) e <-> T a e = c /\ all_are c l e.
Proof. unfold all_are. simpl. intuition subst; auto. Qed.

Lemma all_are_nil c e : all_are c [] e <-> True.
Proof. easy. Qed.

Lemma connective_ok c a b e : T (Node (connective c) a b) e = c <-> T a e = c /\ T b e = c.
Proof. destruct c; [apply andb_true_iff | apply orb_false_iff]. Qed.

Lemma literal_ok c e : T (literal c) e = c.
Proof. now destruct c. Qed.

Lemma parts_ok c t e : all_are c (parts_of c t) e <-> T t e = c.
Proof.
  assert (H : forall t, all_are c [t] e <-> T t e = c) by (intros; rewrite all_are_cons,
    all_are_nil; tauto).
  induction t as [| | |[] a _ b IH| | | |]; try apply H. cbn [parts_of]. case Pos.eqb_spec.
  - intros ->%form_code_injective. now rewrite all_are_cons, IH, connective_ok.
  - intros _. destruct same_term eqn:E; [|apply H]. apply same_term_eq in E as ->.
    now rewrite literal_ok.
Qed.

Lemma connect_ok c l e : T (connect c l) e = c <-> all_are c l e.
Proof.
  induction l as [|a l IH]; cbn [connect]; [now rewrite literal_ok|]. rewrite all_are_cons.
  destruct l; cbn [is_empty]; [rewrite all_are_nil; tauto | now rewrite connective_ok, IH].
Qed.

Lemma insert_term_ok c a l e : all_are c (insert_term a l) e <-> all_are c (a :: l) e.
Proof. split; intros H t Ht; now apply H, in_insert_term || (apply H; now apply in_insert_term in
  Ht). Qed.

Lemma negative_ok t e : N (negative t) e = - N t e.
Proof. unfold negative. now autorewrite with amounts. Qed.

Lemma equal_at (c a b : bool) : (a = c <-> b = c) -> a = b.
Proof. destruct a, b, c; intuition congruence. Qed.

Lemma negate_ok t : forall e, T (negate t) e = negb (T t e).
Proof.
  induction t as [| | |[| | | |[]] a Ha b Hb|[] a _ b Hb| | |]; intros e; try reflexivity;
    cbn [negate].
  1, 2: evaluate; rewrite negative_ok; do 2 case decide_spec; simpl; easy || lra.
  - symmetry. apply negb_involutive.
  - apply (equal_at false). rewrite connect_ok, insert_term_ok, all_are_cons, parts_ok, Ha, Hb.
    evaluate. now rewrite negb_andb, orb_false_iff.
  - apply (equal_at true). rewrite connect_ok, insert_term_ok, all_are_cons, parts_ok, Ha, Hb.
    evaluate. now rewrite negb_orb, andb_true_iff.
  - evaluate. apply (equal_at true). rewrite negb_true_iff, <- not_true_iff_false, !decide_iff.
    split.
    + intros (v & Hv & H) Hall. now rewrite Hb, Hall in H.
    + intros (v & [? H]%imply_to_and)%not_all_ex_not. exists v. rewrite Hb. now destruct truth.
  - evaluate. apply (equal_at true). rewrite negb_true_iff, <- not_true_iff_false, !decide_iff.
    split.
    + intros Hall (v & Hv%Hall & H). now rewrite Hb, H in Hv.
    + intros H v Hv. rewrite Hb. destruct truth eqn:E; [destruct H; eauto | easy].
Qed.

Lemma join_ok c a b e : T (join c a b) e = T (Node (connective c) a b) e.
Proof.
  apply (equal_at c). rewrite connective_ok. unfold join. pose proof (no_fixpoint_negb c) as Hc.
  do 2 (branch; [rewrite literal_ok; tauto|]). rewrite <- (parts_ok c b).
  destruct is_empty eqn:E; [destruct (parts_of c b); [rewrite all_are_nil; tauto | easy]|].
  rewrite <- (parts_ok c a). destruct existsb eqn:F.
  - rewrite literal_ok. split; [easy|]. intros [Ha Hb]. apply existsb_exists in
      F as (t & Ht%Ha & F).
    destruct has_form; [easy|]. apply contains_in, Hb in F. now rewrite negate_ok, Ht in F.
  - rewrite connect_ok. unfold all_are. split; [split; intros; apply H, in_merge_terms; auto|].
    intros [? ?] t [|]%in_merge_terms; auto.
Qed.

End Connectives.

Section Formulas.
Variable normal : term -> term.

(** That the nonnegative atom a is positive. *)
Definition atom_positive a :=
  match operands Indicator a, operands Denominator a with
  | Some (f, _), _ => f
  | _, Some (p, _) => normal (Unary AboveZero (Done p))
  | _, _ => Unary AboveZero a
  end.

Definition product_positive_formula (m : monomial) :=
  fold_right (fun f => join true (atom_positive (fst f))) (literal true) m.

Definition primitive_comparison strict (p : polynomial) :=
  let general _ := comparison_with_zero strict (of_polynomial (scale (/ common_scale p) p)) in
  match p with
  | [(c, m)] =>
    if forallb (fun f => is_signed (fst f)) m && (0 <? Qnum (if strict then c else - c))%Z then
      if strict then product_positive_formula m else negate (product_positive_formula m)
    else general tt
  | _ => general tt
  end.

Definition compare_with_zero (strict : bool) t :=
  if (if strict then is_positive t else is_signed t) then literal true else
  if (if strict then is_signed (negative t) else is_positive (negative t)) then literal false else
  let p := to_polynomial t in
  let divisor := filter (fun f => is_positive (fst f)) (content p) in
  if is_empty divisor then primitive_comparison strict p
  else normal (comparison_with_zero strict
    (finished (expand normal (shift_exponents normal p divisor)))).

(** A pool is 2 plus a nonnegative number, and a positive integer variable is 1 plus one. *)
Definition least_count t :=
  match t with
  | Free (Kind Pools _) _ | Bound (Kind Pools _) _ => Some 2%Z
  | Free (Kind Integers Positive) _ | Bound (Kind Integers Positive) _ => Some 1%Z
  | _ => None
  end.
Definition shift_count (f : term * Z) : polynomial :=
  match least_count (fst f), snd f with
  | Some m, Zpos k => positive_power normal
    (plus (constant (m # 1)) (atom (Node Max (Node (Summand (- m # 1)) one (fst f)) zero))) k
  | _, _ => [(1%Q, [f])]
  end.
Definition shift_counts t :=
  of_polynomial (sum_of (fun s => fold_right (fun f =>
    times normal (shift_count f)) (constant (fst s)) (snd s))
    (to_polynomial t)).

Definition is_nonzero_test f :=
  match operands Or f with
  | Some (a, b) =>
    match operands AboveZero a, operands AboveZero b with
    | Some (u, _), Some (v, _) => same_term u (negative v)
    | _, _ => false
    end
  | None => false
  end.

(** Of a formula and its negation, only one gets an indicator atom. *)
Definition is_complement f :=
  match f with
  | Node Or _ _ => negb (is_nonzero_test f)
  | Node (Not | Bottom) _ _ | Bind (All _) _ _ => true
  | Node AtLeastZero a _ => is_signed (negative a)
  | Node AboveZero a _ => negb (is_signed a)
  | _ => false
  end.

Definition indicator_of f :=
  fold_right (fun part => times normal
    (if is_complement part then minus (constant 1)
      (numeric normal (Unary Indicator (Done (negate part))))
     else atom (Unary Indicator part))) (constant 1) (parts_of true f).

Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation N t e := (number (eval g t e)).
Notation T t e := (truth (eval g t e)).
Hypothesis normal_ok : forall t e, eval g (normal t) e = eval g t e.

Lemma atom_positive_ok a e : T (atom_positive a) e = decide (0 < N a e).
Proof.
  unfold atom_positive. repeat branch; rewrite ?normal_ok; try easy. evaluate.
  destruct truth; simpl; case decide_spec; easy || lra.
Qed.

Lemma product_positive_ok m e : forallb (fun f => is_signed (fst f)) m = true ->
  0 <= product g m e /\ T (product_positive_formula m) e = decide (0 < product g m e).
Proof.
  induction m as [|[a k] m IH]; [simpl; rewrite decide_true; intuition lra|].
  intros [Ha%(is_signed_ok g _ e) [Hm Hrest]%IH]%andb_true_iff.
  cbn [product_positive_formula fold_right fst] in *.
  rewrite join_ok, product_cons. cbn [connective]. evaluate. unfold product_positive_formula in
    Hrest.
  rewrite Hrest, atom_positive_ok. destruct Ha as [Ha | <-].
  - apply (atom_power_sign Positive _ k) in Ha as Hk. simpl in Hk. rewrite decide_true by easy.
    split; [|apply decide_ext; split]; nra.
  - rewrite atom_power_zero, Rmult_0_l, decide_false; intuition lra.
Qed.

Lemma comparison_scaled strict s t c e : 0 < c -> N s e = c * N t e ->
  T (comparison_with_zero strict s) e = T (comparison_with_zero strict t) e.
Proof. intros Hc E. destruct strict; apply decide_ext; fold (eval g); rewrite E; split; nra. Qed.

Lemma primitive_comparison_ok strict t e :
  T (primitive_comparison strict (to_polynomial t)) e = T (comparison_with_zero strict t) e.
Proof.
  pose proof (amount_to g t e) as E. set (p := to_polynomial t) in *. clearbody p.
  unfold primitive_comparison. set (general := comparison_with_zero _ _).
  assert (H : T general e = T (comparison_with_zero strict t) e).
  { apply (comparison_scaled _ _ _ (/ Q2R (common_scale p))).
    - apply Rinv_0_lt_compat, common_scale_positive.
    - now rewrite amount_of, amount_scale, Q2R_inverse, E. }
  destruct p as [|[c m] []]; try exact H. destruct andb eqn:F; [clear H | exact H].
  apply andb_true_iff in F as [[Hm Hformula]%(product_positive_ok m e) Hc%Q2R_positive].
  rewrite amount_single in E. destruct strict; rewrite ?negate_ok, Hformula, ?Q2R_opp in *;
    unfold comparison_with_zero; evaluate; do 2 case decide_spec; simpl; easy || nra.
Qed.

Lemma compare_with_zero_ok strict t e :
  T (compare_with_zero strict t) e = T (comparison_with_zero strict t) e.
Proof.
  unfold compare_with_zero. destruct (if strict then is_positive t else _) eqn:E; [|clear E].
  { symmetry. destruct strict; apply decide_true; [now apply is_positive_ok |
      now apply is_signed_ok]. }
  destruct (if strict then is_signed _ else _) eqn:E; [|clear E].
  { symmetry. destruct strict; apply decide_false; fold (eval g);
      [apply (is_signed_ok g _ e) in E | apply (is_positive_ok g _ e) in E]; rewrite negative_ok in
        E; lra. }
  cbv zeta. set (divisor := filter _ _). case is_empty; [apply primitive_comparison_ok|].
  assert (H : forall f, In f divisor -> 0 < N (fst f) e) by (intros f []%filter_In;
    now apply is_positive_ok).
  rewrite normal_ok. apply (comparison_scaled _ _ _ (/ product g divisor e)).
  - now apply Rinv_0_lt_compat, product_positive.
  - unfold finished. evaluate. rewrite amount_of, amount_expand, amount_shift, amount_to; auto.
    intros f ?%H. lra.
Qed.

Lemma least_count_ok t m e : least_count t = Some m -> IZR m <= N t e.
Proof.
  assert (H : forall v, 1 <= number (clamp (Kind Integers Positive) v)).
  { intros v. destruct (clamp_in_range (Kind Integers Positive) v) as (_ & Hpos & z & Hz).
    cbn [sign_of has_sign] in Hpos. rewrite Hz in *. apply lt_IZR in Hpos. apply IZR_le. lia. }
  destruct t as [|[[] s]|[[] s]| | | | |]; try discriminate; cbn [least_count];
    first [intros [= <-]; apply (clamp_in_range (Kind Pools s)) | destruct s; intros [= <-];
      apply H].
Qed.

Lemma shift_counts_ok t e : N (shift_counts t) e = N t e.
Proof.
  unfold shift_counts. rewrite amount_of, <- (Rmult_1_l (N t e)), <- amount_to.
  apply amount_sum_scaled.
  intros c m. cbn [fst snd]. induction m as [|[a k] m IH]; cbn [fold_right];
    [autorewrite with amounts; ring|].
  rewrite amount_times, IH, product_cons by easy.
  replace (amount g (shift_count (a, k)) e) with (atom_power (N a e) k); [ring|].
  unfold shift_count. cbn [fst snd]. destruct least_count eqn:E; [destruct k|];
    rewrite ?amount_positive_power by easy; autorewrite with amounts; try ring.
  apply (least_count_ok _ _ e) in E. evaluate.
  rewrite atom_power_RZ, Q2R_whole, opp_IZR, Rmax_left by (easy || lra). cbn [powerRZ]. f_equal.
  ring.
Qed.

Lemma indicator_of_ok f e : amount g (indicator_of f) e = ind (T f e).
Proof.
  replace (T f e) with (forallb (fun t => T t e) (parts_of true f))
    by (apply (equal_at true); rewrite forallb_forall; apply (parts_ok g true f)).
  unfold indicator_of. induction (parts_of true f) as [|a l IH]; cbn [fold_right forallb].
  { now rewrite amount_constant, Q2R_whole. }
  rewrite amount_times, IH by easy. case is_complement; autorewrite with amounts;
    rewrite ?amount_numeric by easy; evaluate; rewrite ?negate_ok; destruct (T a e); simpl; ring.
Qed.

End Formulas.
