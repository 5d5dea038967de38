(** The normal forms of elementary functions and of sums, as in certificates/terms. *)
From Coq Require Import Reals QArith Qreals Qround List Bool Lra Lia Psatz Classical.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products.
Import ListNotations.
Local Open Scope R_scope.

Definition small_integer (c : Q) bound :=
  if (Qden c =? 1)%positive && (Z.abs (Qnum c) <=? bound)%Z then Some (Qnum c) else None.

Lemma small_integer_ok c bound z : small_integer c bound = Some z -> Q2R c = IZR z.
Proof.
  unfold small_integer. branch; [intros [= <-] | easy]. destruct c. apply Pos.eqb_eq in H.
  simpl in H. subst. apply Q2R_whole.
Qed.

(** The argument and the coefficient of a summand n log b. *)
Definition integer_logarithm (s : Q * monomial) :=
  match plain_atom [(1%Q, snd s)], small_integer (fst s) 64 with
  | Some a, Some k => match operands Log a with Some (b, _) => Some (b, k) | None => None end
  | _, _ => None
  end.

Definition log_atom p := atom (Unary Log (of_polynomial p)).

(** Prime factors below 100 are split off. *)
Fixpoint integer_log fuel (divisor m : positive) : polynomial :=
  if (m =? 1)%positive then [] else
  match fuel with
  | O => log_atom (constant (Z.pos m # 1))
  | S fuel =>
    let quotient := Z.to_pos (Z.pos m / Z.pos divisor) in
    if (100 <=? divisor)%positive then log_atom (constant (Z.pos m # 1))
    else if (divisor * quotient =? m)%positive
    then plus (log_atom (constant (Z.pos divisor # 1))) (integer_log fuel divisor quotient)
    else integer_log fuel (Pos.succ divisor) m
  end.

Definition constant_value (p : polynomial) :=
  match p with [] => Some 0%Q | [(c, [])] => Some c | _ => None end.

Definition ceiling_of t :=
  if is_integral t then to_polynomial t else
  match constant_value (to_polynomial t) with
  | Some c => constant (Qceiling c # 1)
  | None => atom (Unary Ceil t)
  end.

(** The factors that do not depend on the innermost variable, outside of its binder, and the others.
    *)
Definition separate (m : monomial) : monomial * monomial :=
  fold_right (fun f parts =>
    match lower (fst f) with
    | Some a => ((a, snd f) :: fst parts, snd parts)
    | None => (fst parts, f :: snd parts)
    end) ([], []) m.

Fixpoint find_some {A B} (f : A -> option B) l :=
  match l with [] => None | x :: rest => match f x with None => find_some f rest | y => y end end.

Lemma find_some_in {A B} (f : A -> option B) l y : find_some f l = Some y -> exists x, In x l /\
  f x = Some y.
Proof.
  induction l as [|x l IH]; simpl; [easy|]. destruct (f x) eqn:E; [intros <-; eauto|].
  intros (z & ? & ?)%IH. eauto.
Qed.

(** The state y of an atom [z = y], for the innermost variable z. *)
Definition selected_state (f : term * Z) :=
  match operands Indicator (fst f) with
  | Some (test, _) =>
    match operands Same test with
    | Some (x, y) => if same_term x (State 0) then lower y else if same_term y (State 0) then lower
      x else None
    | None => None
    end
  | None => None
  end.

(** The masses of an atom that is a weight at the innermost variable. *)
Definition weighted_masses a :=
  match operands Apply a with
  | Some (w, x) =>
    if same_term x (State 0) && (has_form Weight w || has_form BestWeight w) then
      match lower w with
      | Some (Node _ (Node Both (Bind Tabulate _ masses) _) _) => Some masses
      | _ => None
      end
    else None
  | None => None
  end.

(** m without its factor f, if f is a weight whose masses are a multiple of that. *)
Definition without_weight (m : monomial) (f : term * Z) :=
  match weighted_masses (fst f) with
  | Some masses =>
    let rest := filter (fun h => negb (same_term (fst h) (fst f))) m in
    match to_polynomial masses with
    | [(_, factors)] =>
      if same_term (of_monomial (snd (separate factors))) (of_monomial rest) &&
         same_term (of_monomial (insert_factor false (fst f) 1 rest)) (of_monomial m)
      then Some (of_monomial rest) else None
    | _ => None
    end
  | None => None
  end.

Section Atoms.
Variable normal : term -> term.
Notation times := (times normal).
Notation numeric := (numeric normal).

Definition exponential_summand (s : Q * monomial) : polynomial :=
  let subdivided _ :=
    let k := match small_integer (Qred (fst s * 720)) 1048576 with
             | Some (Zpos k) => Zpos k
             | Some (Zneg k) => Zneg k
             | _ => if (0 <? Qnum (fst s))%Z then 1%Z else (-1)%Z
             end in
    [(1%Q, [(Unary Exp (of_polynomial [(Qred (fst s * / (k # 1)), snd s)]), k)])] in
  match integer_logarithm s with
  | Some (b, k) => if is_positive b then raise normal (to_polynomial b) k else subdivided tt
  | None => subdivided tt
  end.
Definition exponential (p : polynomial) := fold_right (fun s =>
  times (exponential_summand s)) (constant 1) p.

(** A pair is the logarithm of a product, and the indicator that the product is not 0. *)
Definition add_log_factor base logarithm (pair : polynomial * polynomial) :=
  let is_nonzero := numeric (Unary Indicator (nonzero (finished base))) in
  (plus (times is_nonzero (fst pair)) (times (snd pair) logarithm), times (snd pair) is_nonzero).

Definition add_signed_factor (f : term * Z) :=
  let base := expand normal (atom (fst f)) in
  add_log_factor base (scale (snd f # 1)
    match operands Exp (fst f) with
    | Some (u, _) => to_polynomial u
    | None => if has_form Indicator (fst f) then [] else log_atom base
    end).

(** These stay together with the coefficient's sign, so that a positive argument stays positive. *)
Definition add_unsigned_factors (c : Q) (m : monomial) pair :=
  if is_empty m then pair else
  let is_inverse := match m with [(_, k)] => (k =? -1)%Z | _ => false end in
  let base := expand normal [(if (0 <? Qnum c)%Z then 1%Q else (-1)%Q,
    if is_inverse then inverse m else m)] in
  add_log_factor base (if is_inverse then opposite (log_atom base) else log_atom base) pair.

Definition logarithm p :=
  match single_summand normal p with
  | [] => []
  | [(c, m)] =>
    if (Qnum c =? 0)%Z then [] else
    fst (add_unsigned_factors c (filter (fun f => negb (is_signed (fst f))) m)
      (fold_right add_signed_factor
        (minus (integer_log 200 2 (Z.to_pos (Z.abs (Qnum c)))) (integer_log 200 2 (Qden c)),
          constant 1)
        (filter (fun f => is_signed (fst f)) m)))
  | _ => log_atom p
  end.

Definition power_of u r :=
  if is_whole 1 u || is_whole 0 r then constant 1 else
  let offset := match to_polynomial r with (c, []) :: _ => small_integer c 64 | _ => None end in
  match offset with
  | Some (Zpos k) =>
    let rest := of_polynomial (minus (to_polynomial r) (constant (Zpos k # 1))) in
    if is_natural rest
    then times (raise normal (to_polynomial u) (Zpos k)) (numeric (Node Power (Done u) (Done rest)))
    else atom (Node Power u r)
  | _ => atom (Node Power u r)
  end.

Definition ordered o a b := match compare a b with Gt => Node o b a | _ => Node o a b end.

Definition maximum a b :=
  let p := to_polynomial a in
  let q := to_polynomial b in
  if is_signed (of_polynomial (minus p q)) then p else
  if is_signed (of_polynomial (minus q p)) then q else
  if same_polynomial (opposite p) q then
    let common := filter (fun f => is_signed (fst f)) (content p) in
    let factor := [(common_scale p, common)] in
    let quotient := scale (/ common_scale p) (shift_exponents normal p common) in
    if negb (is_empty common && is_unit (common_scale p)) && is_signed (of_polynomial factor) &&
       same_polynomial (times factor quotient) p
    then let rest := expand normal quotient in
      times factor (numeric (Node Max (finished rest) (finished (opposite rest))))
    else atom (ordered Max a b)
  else atom (ordered Max a b).

(** The sum of a monomial whose factors all depend on the state. *)
Fixpoint has_row t :=
  match t with
  | Node Row _ _ => true
  | Node _ a b | Bind _ a b => if has_row a then true else has_row b
  | _ => false
  end.

(** The sum of [rest] times the sum a, with the two sums exchanged, if that eliminates the outer
    one, as for a mixture of the rows of a kernel. *)
Definition exchanged a (rest : monomial) :=
  match operands Sum a with
  | Some (Bind Tabulate _ inner, _) =>
    if has_row inner then
      let body := normal (Unary Sum (Lambda (Node Multiply (Done (shift 1 1 (of_monomial rest)))
        (substitute states (State 1) (shift 1 2 inner))))) in
      if existsb (fun s => existsb (fun f => has_form Sum (fst f)) (snd s)) (to_polynomial body)
      then None else Some (numeric (Unary Sum (Done (Lambda body))))
    else None
  | _ => None
  end.

Fixpoint exchange_sums (before m : monomial) :=
  match m with
  | [] => None
  | (a, k) :: after =>
    match (if (k =? 1)%Z then exchanged a (before ++ after) else None) with
    | None => exchange_sums (before ++ [(a, k)]) after
    | found => found
    end
  end.

Definition sum_monomial (m : monomial) :=
  match find_some selected_state m with
  | Some y => numeric (substitute states (cast StateType y) (of_monomial m))
  | None =>
    match find_some (without_weight m) m with
    | Some rest => numeric (Unary Sum (Done (Lambda rest)))
    | None =>
      match exchange_sums [] m with
      | Some p => p
      | None => if mass_table (of_monomial m) then constant 1 else atom
        (Unary Sum (Lambda (of_monomial m)))
      end
    end
  end.

Definition sum_polynomial (p : polynomial) :=
  cancel normal (sum_of (fun s =>
    let parts := separate (snd s) in times [(fst s, fst parts)] (sum_monomial (snd parts))) p).

Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation N t e := (number (eval g t e)).
Notation amount := (amount g).
Notation product := (product g).

Lemma integer_logarithm_ok c m b k e : integer_logarithm (c, m) = Some (b, k) ->
  Q2R c * product m e = IZR k * log_abs (N b e).
Proof.
  unfold integer_logarithm. cbn [fst snd]. destruct plain_atom as [a|] eqn:E; [|easy].
  destruct small_integer eqn:F; [|easy]. repeat (branch; try easy). intros [= -> ->].
  apply (plain_atom_ok g _ _ e) in E. autorewrite with amounts in E.
  rewrite (small_integer_ok _ _ _ F). evaluate. rewrite <- E. ring.
Qed.

Lemma exp_log_power u k : 0 < u -> exp (IZR k * log_abs u) = powerRZ u k.
Proof. intros. now rewrite log_abs_positive, powerRZ_Rpower. Qed.

Lemma amount_log_atom p e : amount (log_atom p) e = log_abs (amount p e).
Proof. unfold log_atom. rewrite amount_atom. evaluate. now rewrite amount_of. Qed.

Lemma integer_log_ok fuel e : forall divisor m, amount (integer_log fuel divisor m) e =
  ln (IZR (Z.pos m)).
Proof.
  assert (H : forall m, amount (log_atom (constant (Z.pos m # 1))) e = ln (IZR (Z.pos m))).
  { intros. rewrite amount_log_atom, amount_constant, Q2R_whole. now apply log_abs_positive, IZR_lt.
    }
  induction fuel; intros divisor m; cbn [integer_log];
    (case Pos.eqb_spec; [intros ->; now rewrite ln_1 | intros _]); [easy|].
  case Pos.leb; [easy|]. case Pos.eqb_spec; [intros E | easy].
  rewrite amount_plus, H, IHfuel, <- ln_mult, <- mult_IZR, <- Pos2Z.inj_mul, E; auto;
    now apply IZR_lt.
Qed.

Lemma constant_value_ok p c e : constant_value p = Some c -> amount p e = Q2R c.
Proof. destruct p as [|[d []] []]; try easy; intros [= <-]; autorewrite with amounts; lra. Qed.

Lemma ceiling_of_ok t e : amount (ceiling_of t) e = ceiling (N t e).
Proof.
  unfold ceiling_of. destruct is_integral eqn:E.
  { rewrite amount_to. destruct (is_integral_ok g t e E) as [z ->]. symmetry. apply ceiling_unique.
    lra. }
  destruct constant_value as [c|] eqn:F; [|now rewrite amount_atom].
  rewrite <- (amount_to g t), (constant_value_ok _ _ e F), amount_constant, Q2R_whole. symmetry.
  apply ceiling_unique. generalize (Qle_Rle _ _ (Qle_ceiling c)) (Qlt_Rlt _ _ (Qceiling_lt c)).
  unfold inject_Z. rewrite !Q2R_whole, minus_IZR. lra.
Qed.

Lemma separate_ok m v e :
  product m (push v e) = product (fst (separate m)) e * product (snd (separate m)) (push v e).
Proof.
  induction m as [|[a k] m IH]; [simpl; ring|]. unfold separate in *. cbn [fold_right fst snd].
  destruct lower eqn:E; cbn [fst snd]; rewrite !product_cons, IH, ?(eval_lower g _ _ E);
    unfold monomial in *; ring.
Qed.

Lemma selected_state_ok f y x e : selected_state f = Some y -> x <> state (eval g y e) ->
  N (fst f) (push (Point x) e) = 0.
Proof.
  unfold selected_state. destruct f as [a k]. cbn [fst].
  repeat (branch; try easy); intros E Hx; evaluate; rewrite (eval_lower g _ _ E), decide_false;
    auto.
Qed.

Lemma weighted_masses_ok a masses e : weighted_masses a = Some masses -> exists w r K,
  averages_one w /\
  forall x, N a (push (Point x) e) = weigh w (fun z => N masses (push (Point z) e)) r K x.
Proof.
  unfold weighted_masses. destruct operands as [[w x]|] eqn:E; [|easy].
  destruct andb eqn:F; [|easy]. decode. subst. destruct lower as [u|] eqn:L; [|easy].
  assert (Hform : forall o a b, u = Node o a b -> o = Weight \/ o = BestWeight).
  { intros o a b ->. revert L H0. unfold lower, has_form. case all_bound; [|easy].
    destruct same_term; [|easy]. repeat (branch; try easy); intros [= <-]; auto. }
  destruct u as [| | |o [| | |[| | | |[]] p r| | | |] K| | | |]; try easy.
  destruct p as [| | | |[] z body| | |]; try easy. intros [= ->].
  destruct (Hform _ _ _ eq_refl) as [-> | ->]; [exists pool_weight | exists best_weight];
    do 2 eexists;
    (split; [auto using pool_weight_average, best_weight_average|]); intros x; evaluate;
    now rewrite (eval_lower g _ _ L).
Qed.

Lemma without_weight_ok m f rest e : without_weight m f = Some rest ->
  total (fun x => product m (push (Point x) e)) = total (fun x => N rest (push (Point x) e)).
Proof.
  unfold without_weight. destruct weighted_masses as [masses|] eqn:E; [|easy].
  destruct (weighted_masses_ok _ _ e E) as (w & r & K & Hw & Ha). cbv zeta.
  set (others := filter _ m).
  pose proof (amount_to g masses) as Hmasses. destruct (to_polynomial masses) as [|[c factors] []];
    try easy.
  destruct andb eqn:F; [intros [= <-] | easy]. decode.
  etransitivity; [|apply (weigh_average w (fun z => N masses (push (Point z) e)) r K
    (Q2R c * product (fst (separate factors)) e)); [easy|]].
  - apply total_ext. intros x. rewrite <- product_of, <- H0, !product_of, product_insert by easy.
    rewrite atom_power_one, Ha. ring.
  - intros x. rewrite <- Hmasses, amount_single, separate_ok, <- H, product_of. ring.
Qed.

Hypothesis normal_ok : forall t e, eval g (normal t) e = eval g t e.

Lemma exponential_summand_ok c m e :
  amount (exponential_summand (c, m)) e = exp (Q2R c * product m e).
Proof.
  unfold exponential_summand. cbn [fst snd]. set (k := match small_integer _ _ with Some _ =>
    _ | _ => _ end).
  assert (Hk : k <> 0%Z) by (unfold k; destruct small_integer as [[]|]; try easy; now case Z.ltb).
  clearbody k. set (subdivided := [(1%Q, _)]).
  assert (H : amount subdivided e = exp (Q2R c * product m e)).
  { unfold subdivided. autorewrite with amounts. evaluate. autorewrite with amounts.
    rewrite Q2R_inverse, Q2R_whole, atom_power_RZ, powerRZ_Rpower by auto using exp_pos.
    unfold Rpower. rewrite ln_exp, Rmult_1_l, Rmult_1_r, !Rplus_0_r. f_equal. field.
    now apply not_0_IZR. }
  destruct integer_logarithm as [[b j]|] eqn:E; [|easy]. destruct is_positive eqn:F; [|easy].
  rewrite amount_raise, amount_to, (integer_logarithm_ok _ _ _ _ e E), exp_log_power;
    auto using is_positive_ok.
Qed.

Lemma exponential_ok p e : amount (exponential p) e = exp (amount p e).
Proof.
  unfold exponential. induction p as [|[c m] p IH]; cbn [fold_right].
  - now rewrite amount_constant, Q2R_whole, amount_nil, exp_0.
  - now rewrite amount_times, exponential_summand_ok, IH, amount_cons, exp_plus.
Qed.

Definition logs (pair : polynomial * polynomial) u e :=
  amount (fst pair) e = log_abs u /\ amount (snd pair) e = atom_power u 0.

Lemma add_log_factor_ok base logarithm pair u v e : logs pair v e ->
  (u = 0 <-> amount base e = 0) ->
  amount logarithm e = log_abs u -> logs (add_log_factor base logarithm pair) (u * v) e.
Proof.
  intros [Hlog Hguard] Hbase Hu. unfold logs, add_log_factor. cbn [fst snd].
  rewrite amount_plus, !amount_times, amount_numeric, Hlog, Hguard, Hu by easy.
  change (N (Unary Indicator ?f) e) with (ind (truth (eval g f e))). rewrite ind_nonzero.
  change (N (finished base) e) with (N (of_polynomial base) e). rewrite amount_of.
  destruct (Req_dec u 0) as [->|]; [|destruct (Req_dec v 0) as [->|]].
  - rewrite (proj1 Hbase), Rmult_0_l, atom_power_zero, log_abs_zero by easy. lra.
  - rewrite Rmult_0_r, atom_power_zero, log_abs_zero. lra.
  - rewrite !atom_power_nonzero by (tauto || now apply Rmult_integral_contrapositive).
    unfold log_abs. rewrite Rabs_mult, ln_mult by now apply Rabs_pos_lt. simpl. lra.
Qed.

Lemma log_abs_inverse u : log_abs (/ u) = - log_abs u.
Proof.
  destruct (Req_dec u 0) as [->|]; [rewrite Rinv_0, log_abs_zero; lra|].
  unfold log_abs. now rewrite Rabs_inv, ln_Rinv by now apply Rabs_pos_lt.
Qed.

Lemma log_abs_power u k : 0 <= u -> log_abs (atom_power u k) = IZR k * log_abs u.
Proof.
  intros [Hu | <-]; [|rewrite atom_power_zero, log_abs_zero; ring].
  rewrite atom_power_nonzero, <- exp_log_power by lra. now rewrite log_abs_positive,
    ln_exp by apply exp_pos.
Qed.

Lemma add_signed_factor_ok a k pair v e : is_signed a = true -> logs pair v e ->
  logs (add_signed_factor (a, k) pair) (atom_power (N a e) k * v) e.
Proof.
  intros Ha%(is_signed_ok g _ e) Hpair. apply add_log_factor_ok; [easy | |]; cbn [fst snd].
  - rewrite amount_expand, amount_atom by easy. split; [|intros ->; apply atom_power_zero].
    destruct Ha as [Ha|]; [apply (atom_power_sign Positive _ k) in Ha; simpl in Ha; lra | easy].
  - rewrite amount_scale, Q2R_whole, log_abs_power by easy. f_equal. unfold has_form. clear Ha.
    repeat branch; [| |now rewrite amount_log_atom, amount_expand, amount_atom]; evaluate.
    + now rewrite amount_to, log_abs_positive, ln_exp by apply exp_pos.
    + destruct truth; simpl; now rewrite ?log_abs_zero, ?log_abs_positive, ?ln_1 by lra.
Qed.

Lemma add_unsigned_factors_ok c m pair v e : logs pair v e ->
  logs (add_unsigned_factors c m pair) (product m e * v) e.
Proof.
  intros Hpair. unfold add_unsigned_factors.
  destruct is_empty eqn:E; [destruct m; [now rewrite Rmult_1_l | easy]|]. cbv zeta.
  generalize (match m with [(_, k)] => (k =? -1)%Z | _ => false end). intros is_inverse.
  set (s := if (0 <? Qnum c)%Z then _ else _).
  assert (Hs : Q2R s = 1 \/ Q2R s = -1) by (unfold s; case Z.ltb; rewrite Q2R_whole; auto).
  assert (Hlog : forall u, log_abs (Q2R s * u) = log_abs u).
  { intros u. unfold log_abs. f_equal. unfold Rabs. do 2 case Rcase_abs; destruct Hs as [-> | ->];
      lra. }
  apply add_log_factor_ok; [easy | |]; destruct is_inverse;
    rewrite ?amount_opposite, ?amount_log_atom, amount_expand, amount_single, ?product_inverse,
      ?Hlog, ?log_abs_inverse by easy; try lra.
  - split; [intros ->; rewrite Rinv_0; ring|]. intros H. apply NNPP. intros ?%Rinv_neq_0_compat.
    nra.
  - split; nra.
Qed.

Lemma logarithm_ok p e : amount (logarithm p) e = log_abs (amount p e).
Proof.
  unfold logarithm. pose proof (amount_single_summand normal g normal_ok p e) as E.
  destruct single_summand as [|[c m] []]; [|rewrite <- E, amount_single | apply amount_log_atom].
  { rewrite <- E. symmetry. apply log_abs_zero. }
  destruct Z.eqb eqn:Hc; [now rewrite Q2R_zero, Rmult_0_l, log_abs_zero | apply Z.eqb_neq in Hc].
  rewrite (product_partition g (fun f => is_signed (fst f)) m), <- Rmult_assoc, Rmult_comm.
  apply add_unsigned_factors_ok. rewrite Rmult_comm. clear E.
  induction m as [|[a k] m IH]; cbn [filter fst].
  - assert (0 < IZR (Z.pos (Qden c))) by now apply IZR_lt. apply not_0_IZR in Hc as Hnum.
    rewrite product_nil, Rmult_1_l. split; cbn [fold_right fst snd].
    + rewrite amount_minus, !integer_log_ok, Z2Pos.id, abs_IZR by lia. unfold log_abs, Q2R.
      rewrite Rabs_mult, Rabs_inv, (Rabs_pos_eq (IZR (Z.pos _))), ln_mult, ln_Rinv;
        auto using Rabs_pos_lt, Rinv_0_lt_compat, Rlt_le.
    + rewrite amount_constant, Q2R_whole, atom_power_nonzero; [easy|].
      apply Rmult_integral_contrapositive_currified, Rinv_neq_0_compat; lra.
  - destruct is_signed eqn:Ha; [|easy]. rewrite product_cons, Rmult_assoc.
    now apply add_signed_factor_ok.
Qed.

Lemma power_of_ok u r e : amount (power_of u r) e = natural_power (N u e) (N r e).
Proof.
  unfold power_of. destruct orb eqn:E; [|clear E].
  { rewrite amount_constant, Q2R_whole.
    apply orb_true_iff in E as [->%is_whole_eq | ->%is_whole_eq]; evaluate.
    - unfold natural_power. case decide; now rewrite ?pow1.
    - symmetry. apply (natural_power_INR _ 0). }
  cbv zeta. destruct (match to_polynomial r with (c, []) :: _ => _ | _ => _ end) as [[|k|]|];
    try now rewrite amount_atom. destruct is_natural eqn:E; [|now rewrite amount_atom].
  rewrite amount_times, amount_raise, amount_numeric, amount_to by easy. evaluate.
  destruct (is_natural_ok g _ e E) as [j Hj]. rewrite Hj. autorewrite with amounts in Hj.
  replace (N r e) with (INR (Pos.to_nat k + j)) by (rewrite plus_INR, INR_IZR_INZ, positive_nat_Z;
    lra).
  now rewrite !natural_power_INR, pow_add.
Qed.

Lemma maximum_ok a b e : amount (maximum a b) e = Rmax (N a e) (N b e).
Proof.
  assert (H : amount (atom (ordered Max a b)) e = Rmax (N a e) (N b e)).
  { rewrite amount_atom. unfold ordered. case compare; easy || apply Rmax_comm. }
  unfold maximum. cbv zeta.
  do 2 (destruct is_signed eqn:E; [apply (is_signed_ok g _ e) in E; autorewrite with amounts in E;
    rewrite amount_to; unfold Rmax; case Rle_dec; lra | clear E]).
  destruct same_polynomial eqn:E; [|easy]. set (factor := [(common_scale _, _)]).
  set (quotient := scale _ _).
  destruct andb eqn:F; [|easy]. clearbody factor quotient.
  apply andb_true_iff in F as [[_ Hfactor%(is_signed_ok g _ e)]%andb_true_iff F].
  apply (same_polynomial_eq g _ _ e) in E, F. rewrite amount_times, ?amount_numeric in * by easy.
  unfold finished. evaluate. rewrite ?amount_of, ?amount_opposite, ?amount_to in *.
  rewrite amount_expand, <- RmaxRmult by easy. f_equal; lra.
Qed.

Lemma exchanged_ok a rest p e : exchanged a rest = Some p ->
  amount p e = total (fun x => product rest (push (Point x) e) * N a (push (Point x) e)).
Proof.
  unfold exchanged. destruct operands as [[[| | | |[] z inner| | |] b]|] eqn:E; try discriminate.
  apply operands_eq in E as ->. case has_row; [|discriminate]. cbv zeta.
  case existsb; [discriminate | intros [= <-]]. rewrite amount_numeric by easy. evaluate.
  erewrite (total_ext (fun x => _ * _)) by (intros; symmetry; apply total_scale).
  rewrite total_swap. apply total_ext. intros y. rewrite normal_ok. evaluate. apply total_ext.
  intros x. rewrite eval_substitute, <- product_of by easy. evaluate.
  f_equal; f_equal; apply eval_shift; [now intros [] | now intros [|[]]].
Qed.

Lemma exchange_sums_ok p e m : forall before, exchange_sums before m = Some p ->
  amount p e = total (fun x => product (before ++ m) (push (Point x) e)).
Proof.
  induction m as [|[a k] m IH]; intros before; [discriminate|]. cbn [exchange_sums].
  destruct (if (k =? 1)%Z then _ else _) eqn:E; [intros [= ->] | intros ->%IH;
    now rewrite <- app_assoc].
  destruct (Z.eqb_spec k 1) as [->|]; [|discriminate]. rewrite (exchanged_ok _ _ _ e E).
  apply total_ext. intros x. clear. induction before as [|[b j] l IH]; cbn [app];
    rewrite !product_cons, ?atom_power_one, <- ?IH; ring.
Qed.

Lemma sum_monomial_ok m e : amount (sum_monomial m) e = total (fun x =>
  product m (push (Point x) e)).
Proof.
  unfold sum_monomial. destruct find_some as [y|] eqn:E; [|clear E].
  { apply find_some_in in E as (f & Hin & Hf).
    rewrite amount_numeric, eval_substitute, product_of, eval_cast by (rewrite ?eval_cast; easy).
    symmetry. apply (total_single (fun x => product m (push (Point x) e))). intros x Hx.
    apply (product_zero g m f _ Hin). now apply (selected_state_ok f y). }
  destruct find_some as [rest|] eqn:E; [|clear E].
  { apply find_some_in in E as (f & _ & Hf). now rewrite amount_numeric,
      (without_weight_ok _ _ _ e Hf). }
  destruct exchange_sums eqn:E; [exact (exchange_sums_ok _ e _ _ E) | clear E].
  destruct mass_table eqn:E.
  - destruct (mass_table_spec g _ _ e E) as [[_ Hone] Hm]. rewrite amount_constant, Q2R_whole,
      <- Hone.
    apply total_ext. intros x. now rewrite <- Hm, product_of.
  - rewrite amount_atom. apply total_ext. intros x. apply product_of.
Qed.

Lemma sum_polynomial_ok p e : amount (sum_polynomial p) e = total (fun x =>
  amount p (push (Point x) e)).
Proof.
  unfold sum_polynomial. rewrite amount_cancel, amount_sum_of by easy.
  induction p as [|[c m] p IH]; [now rewrite total_zero|]. cbn [fold_right fst snd].
  rewrite IH, amount_times, amount_single, sum_monomial_ok, <- total_scale, <- total_plus by easy.
  apply total_ext. intros x. rewrite amount_cons, (separate_ok m). ring.
Qed.

End Atoms.
