(** Products and quotients of Laurent polynomials, as in certificates/terms. Each function calls the
    normaliser [normal] for its subproblems, and needs only that it preserves values. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia Psatz Classical.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs.
Import ListNotations.
Local Open Scope R_scope.

(** With [cancels], a factor whose exponent becomes 0 is dropped, which needs that it is not 0. *)
Fixpoint insert_factor (cancels : bool) a k (m : monomial) : monomial :=
  match m with
  | [] => [(a, k)]
  | (b, j) :: rest =>
    match compare a b with
    | Lt => (a, k) :: m
    | Gt => (b, j) :: insert_factor cancels a k rest
    | Eq => if cancels && (k + j =? 0)%Z then rest else (b, (k + j)%Z) :: rest
    end
  end.
Definition merge_factors cancels (a b : monomial) :=
  fold_right (fun f => insert_factor cancels (fst f) (snd f)) b a.
Definition inverse (m : monomial) : monomial := map (fun f => (fst f, (- snd f)%Z)) m.

Definition finished p := Done (of_polynomial p).
Definition same_polynomial p q := same_term (of_polynomial p) (of_polynomial q).
Definition sum_of {A} (f : A -> polynomial) l := fold_right (fun x => plus (f x)) [] l.
Definition nonzero t := Node Or (Unary AboveZero t) (Unary AboveZero (Node Subtract zero t)).

(** The least exponent of each atom that is positive or occurs in every summand. Nothing is proved
    of it: each use tests what it needs. *)
Definition common_factors (a b : monomial) : monomial :=
  let exponent t m := find (fun f : term * Z => same_term t (fst f)) m in
  let is_kept (f : term * Z) := if (snd f <? 0)%Z then is_positive (fst f) else false in
  fold_right (fun f rest =>
      match exponent (fst f) b with
      | Some (_, j) => insert_factor false (fst f) (Z.min (snd f) j) rest
      | None => if is_kept f then insert_factor false (fst f) (snd f) rest else rest
      end)
    (filter (fun f => if is_kept f then if exponent (fst f) a then false else true else false) b) a.
Definition content (p : polynomial) :=
  match p with [] => [] | (_, m) :: rest => fold_left (fun c s =>
    common_factors c (snd s)) rest m end.

(** The positive number by which division leaves coprime integer coefficients. *)
Definition common_scale (p : polynomial) : Q :=
  Z.pos (Z.to_pos (fold_right (fun s => Z.gcd (Qnum (fst s))) 0%Z p)) #
  Z.to_pos (fold_right (fun s => Z.lcm (Z.pos (Qden (fst s)))) 1%Z p).

Lemma Q2R_inverse c : Q2R (/ c) = / Q2R c.
Proof.
  destruct (Qeq_dec c 0) as [E|]; [|now apply Q2R_inv]. destruct c as [[] d]; try easy.
  now rewrite (Q2R_zero (0 # d)), Rinv_0, Q2R_zero.
Qed.

Lemma common_scale_positive p : 0 < Q2R (common_scale p).
Proof. now apply Q2R_positive. Qed.

Section Products.
Variable normal : term -> term.

Definition numeric t := to_polynomial (normal t).

(** The indicator that the atom a is not 0. *)
Definition guard a :=
  Unary Indicator (normal (nonzero (Done match operands Denominator a with Some (p, _) =>
    p | None => a end))).

Definition resolve_cancelled (m : monomial) :=
  if existsb (fun f => snd f =? 0)%Z m then
    fold_right (fun f rest =>
      if (snd f =? 0)%Z then
        if is_positive (fst f) then rest else insert_factor false (guard (fst f)) 1 rest
      else insert_factor false (fst f) (snd f) rest) [] m
  else m.

Definition flatten_indicators (m : monomial) : monomial :=
  map (fun f => if has_form Indicator (fst f) then (fst f, 1%Z) else f) m.

Definition may_guard t :=
  match operands Indicator t with
  | Some (f, _) => has_form Or f || has_form AboveZero f
  | None => false
  end.

(** u^k [u <> 0] = u^k. *)
Definition drop_guards (m : monomial) :=
  if existsb (fun f => may_guard (fst f)) m then
    let guards := map (fun f => guard (fst f))
      (filter (fun f => negb (has_form Indicator (fst f)) && negb (is_positive (fst f))) m) in
    filter (fun f => negb (existsb (same_term (fst f)) guards)) m
  else m.

Definition tidy m := drop_guards (flatten_indicators (resolve_cancelled m)).

Definition times (p q : polynomial) :=
  sum_of (fun s =>
    if is_empty (snd s) then scale (fst s) q
    else sum_of (fun t => [(Qred (fst s * fst t),
      if is_empty (snd t) then snd s else tidy (merge_factors false (snd s) (snd t)))]) q) p.

(** The quotient of p by a monomial whose atoms are not 0. *)
Definition shift_exponents (p : polynomial) divisor :=
  if is_empty divisor then p
  else sum_of (fun s => [(fst s, tidy (merge_factors true (inverse divisor) (snd s)))]) p.

Fixpoint positive_power p k :=
  match k with
  | xH => p
  | xO j => let q := positive_power p j in times q q
  | xI j => let q := positive_power p j in times p (times q q)
  end.

Definition is_expandable (f : term * Z) := (0 <? snd f)%Z && has_form Denominator (fst f).
Definition expand_factor (f : term * Z) :=
  match operands Denominator (fst f), snd f with
  | Some (p, _), Zpos k => positive_power (to_polynomial p) k
  | _, _ => [(1%Q, [f])]
  end.

(** Replaces each denominator that has a positive exponent by its polynomial. *)
Definition expand (p : polynomial) :=
  if existsb (fun s => existsb is_expandable (snd s)) p then
    sum_of (fun s => fold_right (fun f => times (expand_factor f))
      [(fst s, filter (fun f => negb (is_expandable f)) (snd s))] (filter is_expandable (snd s))) p
  else p.

Definition as_denominator (p : polynomial) :=
  match p with
  | (c, _) :: _ :: _ =>
    let s := (if (0 <? Qnum c)%Z then common_scale p else - common_scale p)%Q in
    scale s (atom (Unary Denominator (of_polynomial (scale (/ s) p))))
  | _ => p
  end.

Fixpoint factorise fuel (p : polynomial) :=
  match fuel, p with
  | S fuel, _ :: _ :: _ =>
    let common := [(1%Q, content p)] in
    let rest := shift_exponents p (content p) in
    if same_polynomial (times common rest) p then
      times common (if existsb (fun s => existsb is_expandable (snd s)) rest
                    then factorise fuel (expand rest) else as_denominator rest)
    else as_denominator p
  | _, _ => p
  end.

(** p as one summand. *)
Definition single_summand := factorise 20.

Definition reciprocal p :=
  match single_summand p with
  | [] => []
  | [(c, m)] => expand [(Qred (/ c), tidy (inverse m))]
  | _ => [(1%Q, [(Unary Denominator (of_polynomial p), (-1)%Z)])]
  end.

Definition plain_atom (p : polynomial) :=
  match p with
  | [(c, [(a, k)])] => if is_unit c && (k =? 1)%Z then Some a else None
  | _ => None
  end.

Definition raise p k :=
  if (k =? 0)%Z then constant 1 else if (k =? 1)%Z then p else
  match plain_atom p with
  | Some a => expand [(1%Q, flatten_indicators [(a, k)])]
  | None => if (0 <? k)%Z then positive_power p (Z.to_pos k) else positive_power (reciprocal p)
    (Z.to_pos (- k))
  end.

(** Cancels a denominator that is common to all summands against their sum. *)
Definition cancel p :=
  if existsb (fun f => has_form Denominator (fst f)) (content p) then expand (single_summand p) else
    p.

Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Hypothesis normal_ok : forall t e, eval g (normal t) e = eval g t e.
Notation N t e := (number (eval g t e)).
Notation amount := (amount g).
Notation product := (product g).

Lemma amount_numeric t e : amount (numeric t) e = N t e.
Proof. unfold numeric. now rewrite amount_to, normal_ok. Qed.

Lemma product_insert cancels a k m e : (cancels = true -> N a e <> 0) ->
  product (insert_factor cancels a k m) e = atom_power (N a e) k * product m e.
Proof.
  intros Ha. induction m as [|[b j] m IH]; [easy|]. cbn [insert_factor].
  destruct compare eqn:E; [|easy | rewrite !product_cons, IH; ring]. apply compare_eq in E as <-.
  rewrite (product_cons g a j), <- Rmult_assoc, <- atom_power_add. branch; [|easy].
  apply Z.eqb_eq in H0 as ->. rewrite atom_power_nonzero by auto. simpl. ring.
Qed.

Lemma product_merge cancels a b e : (cancels = true -> forall f, In f a -> N (fst f) e <> 0) ->
  product (merge_factors cancels a b) e = product a e * product b e.
Proof.
  induction a as [|f a IH]; simpl; intros Ha; [ring|]. rewrite product_insert, IH by auto. ring.
Qed.

Lemma product_inverse m e : product (inverse m) e = / product m e.
Proof.
  induction m as [|f m IH]; simpl; [lra|]. now rewrite IH, atom_power_opp, Rinv_mult.
Qed.

Lemma amount_sum_of {A} (f : A -> polynomial) l e :
  amount (sum_of f l) e = fold_right (fun x r => amount (f x) e + r) 0 l.
Proof. induction l; simpl; now rewrite ?amount_plus, ?IHl. Qed.

Lemma amount_sum_scaled c (f : Q * monomial -> polynomial) p e :
  (forall d m, amount (f (d, m)) e = c * (Q2R d * product m e)) ->
    amount (sum_of f p) e = c * amount p e.
Proof. intros Hf. rewrite amount_sum_of. induction p as [|[d m] p IH]; simpl; rewrite ?IH, ?Hf;
  ring. Qed.

Lemma ind_nonzero t e : ind (truth (eval g (nonzero t) e)) = atom_power (N t e) 0.
Proof. unfold nonzero, atom_power. evaluate. do 3 case decide_spec; simpl; lra. Qed.

Lemma guard_ok a e : N (guard a) e = atom_power (N a e) 0.
Proof. unfold guard. evaluate. rewrite normal_ok, ind_nonzero. now repeat branch. Qed.

Lemma indicator_power t k e : has_form Indicator t = true -> atom_power (N t e) k = N t e.
Proof.
  unfold has_form. branch; [intros _ | easy]. evaluate. destruct truth; simpl;
    [rewrite atom_power_nonzero by lra; apply powerRZ_R1 | apply atom_power_zero].
Qed.

Lemma product_flatten m e : product (flatten_indicators m) e = product m e.
Proof.
  induction m as [|f m IH]; [easy|]. simpl. rewrite IH. branch; [|easy]. cbn [fst snd].
  now rewrite !indicator_power.
Qed.

Lemma product_zero m f e : In f m -> N (fst f) e = 0 -> product m e = 0.
Proof.
  intros Hin Hf. induction m; [easy|]. simpl.
  destruct Hin as [->|]; [rewrite Hf, atom_power_zero | rewrite IHm by easy]; ring.
Qed.

Lemma product_filter test m e :
  (forall f, test f = false -> atom_power (N (fst f) e) (snd f) = 1) ->
  product (filter test m) e = product m e.
Proof.
  intros H. induction m as [|f m IH]; [easy|]. simpl.
  destruct test eqn:E; simpl; rewrite IH; [|rewrite (H f E)]; ring.
Qed.

Lemma product_drop_guards m e : product (drop_guards m) e = product m e.
Proof.
  unfold drop_guards. case existsb; [|easy]. cbv zeta. set (guards := map _ _).
  assert (Hguards : forall t, existsb (same_term t) guards = true ->
    exists f, In f m /\ has_form Indicator (fst f) = false /\ t = guard (fst f)).
  { intros t (u & (f & <- & [? H]%filter_In)%in_map_iff & ->%same_term_eq)%existsb_exists.
    exists f. now destruct has_form. }
  destruct (classic (exists f, In f m /\ has_form Indicator (fst f) = false /\ N (fst f) e = 0))
    as [(f & Hin & Hform & Hf) | Hnone].
  - rewrite !(product_zero _ f); auto. apply filter_In. split; [easy|].
    destruct existsb eqn:E; [|easy]. destruct (Hguards _ E) as (h & _ & _ & Eh). now rewrite Eh in
      Hform.
  - apply product_filter. intros f (h & ? & ? & ->)%negb_false_iff%Hguards.
    rewrite indicator_power, guard_ok, atom_power_nonzero; try easy. intros ?. apply Hnone. eauto.
Qed.

Lemma product_tidy m e : product (tidy m) e = product m e.
Proof.
  unfold tidy, resolve_cancelled. rewrite product_drop_guards, product_flatten.
  case existsb; [|easy].
  induction m as [|[a k] m IH]; [easy|]. cbn [fold_right fst snd]. rewrite product_cons, <- IH.
  destruct (Z.eqb_spec k 0) as [->|]; [destruct is_positive eqn:E|]; rewrite ?product_insert;
    try easy.
  - apply (is_positive_ok g _ e) in E. rewrite atom_power_nonzero by lra. simpl. ring.
  - now rewrite atom_power_one, guard_ok.
Qed.

Lemma amount_times p q e : amount (times p q) e = amount p e * amount q e.
Proof.
  rewrite Rmult_comm. apply amount_sum_scaled. intros c a. cbn [fst snd]. rewrite Rmult_comm.
  destruct is_empty eqn:E; [destruct a; [|easy]; rewrite amount_scale, product_nil; ring|].
  apply amount_sum_scaled. intros d b. cbn [fst snd]. rewrite amount_single, Q2R_red, Q2R_mult.
  destruct b; cbn [is_empty]; [rewrite product_nil | rewrite product_tidy, product_merge by easy];
    ring.
Qed.

Lemma amount_shift p divisor e : (forall f, In f divisor -> N (fst f) e <> 0) ->
  amount (shift_exponents p divisor) e = / product divisor e * amount p e.
Proof.
  intros H. unfold shift_exponents. destruct is_empty eqn:E;
    [destruct divisor; [simpl; lra | easy]|].
  apply amount_sum_scaled. intros c m. cbn [fst snd].
  rewrite amount_single, product_tidy, product_merge, product_inverse; [ring|].
  intros _ f (h & <- & Hin)%in_map_iff. exact (H h Hin).
Qed.

Lemma amount_positive_power p k e : amount (positive_power p k) e = amount p e ^ Pos.to_nat k.
Proof.
  induction k; cbn [positive_power]; rewrite ?amount_times, ?IHk, <- ?pow_add.
  - rewrite Pos2Nat.inj_xI. simpl. now rewrite Nat.add_0_r.
  - f_equal. lia.
  - simpl. ring.
Qed.

Lemma amount_expand p e : amount (expand p) e = amount p e.
Proof.
  unfold expand. case existsb; [|easy]. rewrite <- Rmult_1_l. apply amount_sum_scaled. intros c m.
  cbn [fst snd]. rewrite (product_partition g is_expandable m).
  induction (filter is_expandable m) as [|[a k] l IH]; cbn [fold_right];
    [rewrite amount_single, product_nil; ring|].
  rewrite amount_times, IH, product_cons.
  replace (amount (expand_factor (a, k)) e) with (atom_power (N a e) k); [ring|].
  unfold expand_factor. cbn [fst snd].
  repeat branch; rewrite ?amount_positive_power; autorewrite with amounts; try ring.
  now rewrite atom_power_RZ.
Qed.

Lemma amount_as_denominator p e : amount (as_denominator p) e = amount p e.
Proof.
  unfold as_denominator. pose proof (common_scale_positive p). destruct p as [|[c m] [|s p]];
    try easy.
  cbv zeta. rewrite amount_scale, amount_atom. evaluate. rewrite amount_of, amount_scale,
    Q2R_inverse.
  case Z.ltb; rewrite ?Q2R_opp; field; lra.
Qed.

Lemma same_polynomial_eq p q e : same_polynomial p q = true -> amount p e = amount q e.
Proof. intros E%same_term_eq. now rewrite <- !amount_of, E. Qed.

Lemma amount_single_summand p e : amount (single_summand p) e = amount p e.
Proof.
  unfold single_summand. generalize 20%nat. intros fuel. revert p. induction fuel; intros p;
    [easy|].
  cbn [factorise]. destruct p as [|s [|t p]]; try easy.
  destruct same_polynomial eqn:E; [|apply amount_as_denominator].
  rewrite <- (same_polynomial_eq _ _ e E), !amount_times.
  case existsb; now rewrite ?IHfuel, ?amount_expand, ?amount_as_denominator.
Qed.

Lemma amount_reciprocal p e : amount (reciprocal p) e = / amount p e.
Proof.
  unfold reciprocal. pose proof (amount_single_summand p e) as E.
  destruct single_summand as [|[c m] []].
  - rewrite <- E. symmetry. apply Rinv_0.
  - now rewrite <- E, amount_expand, !amount_single, Q2R_red, Q2R_inverse, product_tidy,
      product_inverse, Rinv_mult.
  - rewrite amount_single, product_cons, (atom_power_opp _ 1). evaluate. autorewrite with amounts.
    ring.
Qed.

Lemma plain_atom_ok p a e : plain_atom p = Some a -> amount p e = N a e.
Proof.
  destruct p as [|[c [|[b k] []]] []]; try easy. cbn [plain_atom]. branch; [intros [= ->] | easy].
  apply Z.eqb_eq in H0 as ->. autorewrite with amounts. rewrite Q2R_unit by easy. ring.
Qed.

Lemma amount_raise p k e : amount (raise p k) e = powerRZ (amount p e) k.
Proof.
  unfold raise. destruct (Z.eqb_spec k 0) as [->|Hk]; [now rewrite amount_constant, Q2R_whole|].
  destruct (Z.eqb_spec k 1) as [->|_]; [simpl; ring|]. destruct plain_atom eqn:E.
  - rewrite (plain_atom_ok _ _ e E), amount_expand, amount_single, product_flatten.
    autorewrite with amounts. rewrite atom_power_RZ by easy. ring.
  - destruct k; [easy | |]; cbn [Z.ltb Z.compare Z.opp Z.to_pos powerRZ];
      now rewrite amount_positive_power, ?amount_reciprocal, ?pow_inv.
Qed.

Lemma amount_cancel p e : amount (cancel p) e = amount p e.
Proof. unfold cancel. case existsb; now rewrite ?amount_expand, ?amount_single_summand. Qed.

End Products.
