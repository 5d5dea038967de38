(** The axiom `mean_value`, with the derivatives of certificates/rules/general/calculus_axioms.cpp.
    *)
From Coq Require Import Reals QArith List Bool Lra Lia Psatz FunctionalExtensionality.
From Coquelicot Require Hierarchy Derive ElemFct AutoDerive.
From Trilemma Require Import Weights Loop Language Spaces Analysis Terms Signs Products Formulas.
From Trilemma Require Import Clauses AlgebraRules.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

(** A multiple of a derivative, and the conditions under which the function is continuous, and under
    which it is also differentiable. *)
Record derivative := Derivative { slope : polynomial; continuous_if : term; differentiable_if :
  term }.

Definition is_constant_in depth := all_bound (fun i => negb (i =? depth)%nat).
Definition flat := Derivative [] Always Always.
Definition unknown := Derivative [] Never Never.

Section Differentiate.
Variable normal : term -> term.
Notation times := (times normal).

Definition add_derivatives d d' :=
  Derivative (plus (slope d) (slope d')) (continuous_if d /\
    continuous_if d') (differentiable_if d /\ differentiable_if d').

(** [of_atom a c] is c times the derivative of a. *)
Fixpoint differentiate_monomial (of_atom : term -> polynomial -> derivative) depth (m :
  monomial) cofactor :=
  match m with
  | [] => flat
  | (a, k) :: rest =>
    let others := differentiate_monomial of_atom depth rest (times cofactor [(1%Q, [(a, k)])]) in
    if is_constant_in depth a then others else if k =? 0 then unknown else
    let d := of_atom a (times cofactor [(inject_Z k, if k =? 1 then rest else (a,
      k - 1)%Z :: rest)]) in
    add_derivatives (Derivative (slope d) (continuous_if d /\
      if k <? 0 then Nonzero a else Always) (differentiable_if d)) others
  end.

Definition differentiate_polynomial of_atom depth (p : polynomial) :=
  fold_right (fun s =>
    add_derivatives (differentiate_monomial of_atom depth (snd s) (constant (fst s)))) flat p.

Definition differentiate_atom (inner : nat -> term -> derivative) depth a cofactor :=
  match a with
  | Bound k i => if (i =? depth)%nat && match sort_of k with Reals => true | _ =>
    false end then Derivative cofactor Always Always else unknown
  | Node Sum (Bind Tabulate _ body) _ =>
    let d := inner (S depth) body in
    Derivative (times (numeric normal (Total (finished (slope d)))) cofactor)
      (Every (continuous_if d)) (Every (differentiable_if d))
  | Node (Named f) u m =>
    let d := inner depth u in
    let product := times (slope d) cofactor in
    match f with
    | Denominator => Derivative product (continuous_if d) (differentiable_if d)
    | Exp => Derivative (times product (atom a)) (continuous_if d) (differentiable_if d)
    | Log =>
      match single_summand normal (to_polynomial u) with
      | [(c, divisor)] =>
        Derivative (scale (/ c) (expand normal (shift_exponents normal product divisor)))
          (continuous_if d /\ Nonzero (Done u)) (differentiable_if d)
      | _ => unknown
      end
    | Root => Derivative (scale (Qmake 1 2) (shift_exponents normal product [(a, 1)]))
      (continuous_if d) (differentiable_if d /\ 0 < Done u)
    | Power =>
      if is_constant_in depth m && is_integral m then
        Derivative (times (times product (to_polynomial m))
          (numeric normal (Done u ^ (Done m - 1))))
          (continuous_if d /\ 0 <=: Done m) (differentiable_if d)
      else unknown
    | _ => unknown
    end
  | _ => unknown
  end.

(** The variable has the kind k, and is the bound variable [depth]. *)
Fixpoint differentiate k fuel depth t :=
  match fuel with
  | O => unknown
  | S fuel => differentiate_polynomial (fun a cofactor =>
      if match a with Bound j _ => same_kind j k | _ => true end
      then differentiate_atom (differentiate k fuel) depth a cofactor else unknown) depth
        (to_polynomial t)
  end.
End Differentiate.

Local Close Scope term_scope.
Local Open Scope R_scope.

Section Elementary.
Import Hierarchy Coquelicot.Continuity Derive ElemFct AutoDerive.

Lemma root_continuous u : continuity_pt sqrt u.
Proof. apply continuity_pt_filterlim, continuous_sqrt. Qed.

Lemma log_abs_derivative u : u <> 0 -> derivable_pt_lim log_abs u (/ u).
Proof.
  intros Hu. replace log_abs with (fun v => ln (v * v) / 2).
  - apply is_derive_Reals. auto_derive; [nra | now field].
  - extensionality v. destruct (Req_dec v 0) as [->|Hv%Rabs_pos_lt].
    + pose proof log_abs_zero as H. unfold log_abs in *. rewrite Rabs_R0 in *. rewrite Rmult_0_l.
      lra.
    + replace (v * v) with (Rabs v * Rabs v) by (unfold Rabs; case Rcase_abs; intros; ring).
      rewrite ln_mult by easy. unfold log_abs. lra.
Qed.

Lemma power_derivative u k : k <> 0%Z -> ((k < 0)%Z -> u <> 0) -> derivable_pt_lim (fun v =>
  atom_power v k) u (IZR k * powerRZ u (k - 1)).
Proof.
  intros Hk Hu. replace (fun v => atom_power v k) with (fun v => powerRZ v k) by (extensionality v;
    now rewrite atom_power_RZ).
  destruct k as [|k|k]; [easy | |]; cbn [powerRZ].
  - replace (Z.pos k - 1)%Z with (Z.of_nat (pred (Pos.to_nat k))) by lia.
    rewrite <- pow_powerRZ, <- positive_nat_Z, <- INR_IZR_INZ.
    apply derivable_pt_lim_pow.
  - specialize (Hu eq_refl). replace (Z.neg k - 1)%Z with (- Z.of_nat (S (Pos.to_nat k)))%Z by lia.
    change (Z.neg k) with (- Z.pos k)%Z. rewrite powerRZ_neg', <- pow_powerRZ, opp_IZR,
      <- positive_nat_Z, <- INR_IZR_INZ.
    destruct (Pos2Nat.is_succ k) as [j ->]. generalize (derivable_pt_lim_pow u (S j)).
    intros H%is_derive_Reals.
    apply is_derive_Reals. apply is_derive_inv in H; [|now apply pow_nonzero].
    pose proof (pow_nonzero u j Hu).
    replace (- INR (S j) * _) with (- (INR (S j) * u ^ pred (S j)) / (u ^ S j) ^ 2); [exact H|].
    cbn [pred pow]. now field.
Qed.
End Elementary.

Section Soundness.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value) (normal : term -> term).
Hypothesis normal_ok : forall t e, eval g (normal t) e = eval g t e.

(** The variable has the value [path v], and the derivative is taken at v = u. *)
Variables (k : kind) (path : R -> R) (u : R) (is_interior : Prop).
Hypotheses (Hrange : forall v, in_range k (Number (path v))) (Hpath : continuity_pt path u).
Hypothesis Hinterior : is_interior -> derivable_pt_lim path u 1.

Definition derives (f : R -> R) cofactor d e := valid g (continuous_if d) e -> continuity_pt f u /\
  (is_interior -> valid g (differentiable_if d) e -> exists D, derivable_pt_lim f u D /\
    amount g (slope d) e = cofactor * D).

Lemma derives_ext f h c d e : (forall v, f v = h v) -> derives f c d e -> derives h c d e.
Proof. now intros ->%functional_extensionality. Qed.

Lemma constant_continuous c : continuity_pt (fun _ => c) u.
Proof. now apply continuity_pt_const. Qed.

Lemma flat_derives c cofactor e : derives (fun _ => c) cofactor flat e.
Proof. split; [apply constant_continuous|]. exists 0. split; [apply derivable_pt_lim_const | simpl;
  ring]. Qed.

Lemma unknown_derives f c e : derives f c unknown e.
Proof. discriminate. Qed.

Lemma product_derives f h c d d' e : derives f (c * h u) d e -> derives h (c * f u) d' e ->
  derives (fun v => f v * h v) c (add_derivatives d d') e.
Proof.
  intros Hf Hh [[Cf Df]%Hf [Ch Dh]%Hh]. split; [now apply (continuity_pt_mult f h)|].
  intros Hi [(x & Hx & Ex)%(Df Hi) (y & Hy & Ey)%(Dh Hi)].
  eexists. split; [exact (derivable_pt_lim_mult f h u _ _ Hx Hy)|]. cbn [slope add_derivatives].
  rewrite amount_plus, Ex, Ey. ring.
Qed.

(** The chain rule, for an outer function h with the derivative h' at f u. *)
Lemma chain_derives h h' f c c' d d' e : derives f c d e ->
  (valid g (continuous_if d') e -> valid g (continuous_if d) e /\ continuity_pt h (f u) /\
    (valid g (differentiable_if d') e -> valid g (differentiable_if d) e /\
      derivable_pt_lim h (f u) h' /\
      forall D, amount g (slope d) e = c * D -> amount g (slope d') e = c' * (h' * D))) ->
  derives (fun v => h (f v)) c' d' e.
Proof.
  intros Hf H ([Cf Df]%Hf & Ch & Dh)%H. split; [now apply (continuity_pt_comp f h)|].
  intros Hi ((x & Hx & Ex)%(Df Hi) & Hh & E)%Dh. exists (h' * x).
  split; [now apply (derivable_pt_lim_comp f h) | auto].
Qed.

Lemma derivable_is_continuous h x D : derivable_pt_lim h x D -> continuity_pt h x.
Proof. intros H. apply derivable_continuous_pt. now exists D. Qed.

Definition varies depth (es : R -> nat -> value) := (forall v, es v depth = Number (path v)) /\
  forall v i, i <> depth -> es v i = es u i.

Lemma constant_value depth es a v : varies depth es -> is_constant_in depth a = true ->
  eval g a (es v) = eval g a (es u).
Proof. intros [_ H] Ha. apply (eval_bound g a _ _ _ Ha). intros i ?%negb_true_iff%Nat.eqb_neq. auto.
  Qed.

Notation along a es := (fun v => number (eval g a (es v))).

Lemma polynomial_derives of_atom depth es p : varies depth es ->
  (forall a c, derives (along a es) (amount g c (es u)) (of_atom a c) (es u)) ->
  derives (fun v => amount g p (es v)) 1 (differentiate_polynomial normal of_atom depth p) (es u).
Proof.
  intros Hes Hatom.
  assert (Hm : forall m c, derives (fun v =>
    product g m (es v)) (amount g c (es u)) (differentiate_monomial normal of_atom depth m c)
    (es u)).
  { induction m as [|[a j] m IH]; intros c; [apply (flat_derives 1)|]. cbn [differentiate_monomial].
    cbv zeta.
    specialize (IH (times normal c [(1%Q, [(a, j)])])). rewrite amount_times in IH by easy.
    autorewrite with amounts in IH. rewrite Rmult_1_l, Rmult_1_r, ?Rplus_0_r in IH.
    destruct is_constant_in eqn:E.
    { apply (derives_ext (fun v => atom_power (number (eval g a (es u))) j * product g m (es v)));
        [intros; now rewrite product_cons, (constant_value _ _ _ v Hes E)|].
      eapply (chain_derives (Rmult _) _ _ _ _ _ _ _ IH).
      pose proof (fun x y => derivable_pt_lim_scal id x y 1 (derivable_pt_lim_id y)) as Hscale.
      intros ?. repeat split; try easy; [eapply derivable_is_continuous, Hscale | apply Hscale |
        intros D ->; ring]. }
    destruct (Z.eqb_spec j 0) as [|Hj]; [apply unknown_derives|].
    apply (product_derives (fun v => atom_power (number (eval g a (es v))) j) (fun v =>
      product g m (es v))); [|easy].
    eapply (chain_derives (fun x => atom_power x j)); [apply Hatom|].
    cbn [continuous_if differentiable_if slope]. intros [? Hnonzero].
    assert (HD := power_derivative (number (eval g a (es u))) j Hj).
    lapply HD; [clear HD; intros HD | intros Hneg%Z.ltb_lt; rewrite Hneg in Hnonzero; evaluate;
      lra].
    repeat split; eauto using derivable_is_continuous. intros D ->.
    rewrite amount_times, amount_single by easy. unfold inject_Z. rewrite Q2R_whole.
    destruct (Z.eqb_spec j 1) as [->|]; [simpl (powerRZ _ _) | rewrite product_cons,
      atom_power_RZ by lia]; ring. }
  induction p as [|[c m] p IH]; [apply (flat_derives 0)|]. intros [[Cm Dm]%Hm [Cp Dp]%IH]. split.
  - apply (continuity_pt_plus (fun v => Q2R c * product g m (es v)));
      [now apply (continuity_pt_scal (fun v => product g m (es v))) | easy].
  - intros Hi [(x & Hx & Ex)%(Dm Hi) (y & Hy & Ey)%(Dp Hi)]. eexists. split.
    + exact (derivable_pt_lim_plus _ _ u _ _ (derivable_pt_lim_scal _ (Q2R c) u _ Hx) Hy).
    + cbn [differentiate_polynomial fold_right slope add_derivatives fst snd] in *.
      rewrite amount_plus, Ex, amount_constant. unfold differentiate_polynomial in Ey. rewrite Ey.
      ring.
Qed.

Lemma total_continuous (f : R -> point -> R) : (forall x, continuity_pt (fun v => f v x) u) ->
  continuity_pt (fun v => total (f v)) u.
Proof.
  intros H. unfold total. generalize (n : nat) at 1. intros m.
  induction m; [apply (constant_continuous 0) | exact (continuity_pt_plus _ _ _ IHm (H _))].
Qed.

Lemma atom_derives inner depth es a c : varies depth es -> match a with Bound j _ => same_kind j k |
  _ => true end = true ->
  (forall depth es t, varies depth es -> derives (along t es) 1 (inner depth t) (es u)) ->
  derives (along a es) (amount g c (es u)) (differentiate_atom normal inner depth a c) (es u).
Proof.
  intros Hes Hkind Hinner. destruct a as [| |j i|[| | | |[]] a m| | | |]; try apply unknown_derives;
    cbn [differentiate_atom]; cbv zeta;
    try pose proof (Hinner depth es a Hes) as Ha.
  - destruct andb eqn:E; [|apply unknown_derives]. apply andb_true_iff in E as [->%Nat.eqb_eq _].
    apply same_kind_eq in Hkind as ->.
    apply (derives_ext path); [intros v; cbn [eval]; now rewrite (proj1 Hes), clamp_id|].
    split; [easy|]. exists 1. split; [auto | simpl; ring].
  - eapply (chain_derives exp _ _ _ _ _ _ _ Ha). intros ?.
    repeat split; eauto using derivable_is_continuous, derivable_pt_lim_exp.
    intros D E. cbn [slope]. rewrite !amount_times, amount_atom, E by easy. evaluate. ring.
  - pose proof (amount_single_summand normal g normal_ok (to_polynomial a) (es u)) as E.
    destruct single_summand as [|[b divisor] []]; try apply unknown_derives.
    rewrite amount_to, amount_single in E. eapply (chain_derives log_abs _ _ _ _ _ _ _ Ha).
    cbn [continuous_if differentiable_if slope]. intros [? Hsign].
    assert (Hnonzero : number (eval g a (es u)) <> 0) by (evaluate; lra).
    repeat split; eauto using derivable_is_continuous, log_abs_derivative.
    intros D F. rewrite amount_scale, amount_expand, amount_shift, amount_times, F, Q2R_inverse,
      <- E, Rinv_mult; try easy; [ring|].
    intros f Hf Hzero. rewrite (product_zero g _ _ _ Hf Hzero) in E. lra.
  - eapply (chain_derives sqrt (/ (2 * sqrt (number (eval g a (es u))))) _ _ _ _ _ _ Ha).
    cbn [continuous_if differentiable_if slope]. intros ?.
    split; [easy | split; [apply root_continuous|]]. intros [? Hpos]. evaluate.
    rewrite Rminus_0_r in Hpos.
    repeat split; auto using derivable_pt_lim_sqrt. apply sqrt_lt_R0 in Hpos. intros D F.
    rewrite amount_scale, amount_shift, amount_times, F, product_cons, atom_power_one, product_nil;
      try easy; [evaluate; unfold Q2R; simpl; field | intros f [<- | []]; simpl]; lra.
  - destruct andb eqn:E; [|apply unknown_derives]. apply andb_true_iff in
      E as [Hm Hintegral%(is_integral_ok g _ (es u))]. intros Hc.
    destruct (proj2 (natural_iff (number (eval g m (es u))))) as [j Ej];
      [split; [easy | destruct Hc as [_ Hc]; evaluate; lra]|]. revert Hc.
    apply (derives_ext (fun v => number (eval g a (es v)) ^ j)); [intros v; evaluate;
      now rewrite (constant_value _ _ m v Hes Hm), Ej, natural_power_INR|].
    eapply (chain_derives (fun x => x ^ j) _ _ _ _ _ _ _ Ha).
    cbn [continuous_if differentiable_if slope]. intros [? _].
    repeat split; eauto using derivable_is_continuous, derivable_pt_lim_pow. intros D F.
    rewrite !amount_times, amount_numeric, amount_to, F by easy. evaluate. rewrite Ej.
    destruct j; [simpl; ring|]. replace (INR (S j) - 1) with (INR j) by (rewrite S_INR; ring).
    rewrite natural_power_INR. cbn [pred]. ring.
  - eapply (chain_derives id 1 _ _ _ _ _ _ Ha). intros ?.
    repeat split; eauto using derivable_is_continuous, derivable_pt_lim_id.
    intros D E. cbn [slope]. rewrite amount_times, E by easy. ring.
  - destruct a as [| | | |[] z body| | |]; try apply unknown_derives. clear Ha.
    assert (H : forall x, derives (fun v =>
      number (eval g body (push (Point x) (es v)))) 1 (inner (S depth) body)
      (push (Point x) (es u))).
    { intros x. apply (Hinner (S depth) (fun v => push (Point x) (es v))). destruct Hes.
      split; [easy|]. intros v [|i] ?; simpl; auto. }
    intros Hc. split; [apply (total_continuous (fun v x =>
      number (eval g body (push (Point x) (es v))))); intros x; apply (H x (Hc x))|].
    intros Hi Hd. exists (total (fun x =>
      amount g (slope (inner (S depth) body)) (push (Point x) (es u)))). split.
    + apply (total_derivative (fun v x => number (eval g body (push (Point x) (es v))))). intros x.
      destruct (proj2 (H x (Hc x)) Hi (Hd x)) as (D & ? & ->). now rewrite Rmult_1_l.
    + cbn [slope]. rewrite amount_times, amount_numeric, Rmult_comm by easy. f_equal.
      apply total_ext. intros x. apply amount_of.
Qed.

Theorem differentiate_derives fuel : forall depth es t, varies depth es ->
  derives (along t es) 1 (differentiate normal k fuel depth t) (es u).
Proof.
  induction fuel; intros depth es t Hes; [apply unknown_derives|].
  apply (derives_ext (fun v => amount g (to_polynomial t) (es v))); [intros; apply amount_to|].
  apply polynomial_derives; [easy|]. intros a c. destruct (match a with Bound j _ => same_kind j k |
    _ => true end) eqn:E; [now apply atom_derives | apply unknown_derives].
Qed.
End Soundness.

(** The nearest point of [a, b]. *)
Definition confine a b v := Rmax a (Rmin b v).

Lemma confine_inside a b v : a <= v <= b -> confine a b v = v.
Proof. intros. unfold confine. now rewrite Rmin_right, Rmax_right by lra. Qed.

Lemma confine_continuous a b u : continuity_pt (confine a b) u.
Proof.
  intros eps Heps. exists eps. split; [easy|]. intros v [_ H%Rabs_def2].
  apply Rabs_def1; unfold confine, Rmax, Rmin; repeat destruct Rle_dec; lra.
Qed.

Lemma confine_derivative a b u : a < u < b -> derivable_pt_lim (confine a b) u 1.
Proof.
  intros Hu eps Heps. assert (Hgap : 0 < Rmin (u - a) (b - u)) by (apply Rmin_pos; lra).
  exists (mkposreal _ Hgap). intros h Hh H%Rabs_def2. simpl in H.
  pose proof (Rmin_l (u - a) (b - u)). pose proof (Rmin_r (u - a) (b - u)).
  rewrite !confine_inside by lra.
  replace (_ - 1) with 0 by now field. now rewrite Rabs_R0.
Qed.

Lemma mean_value_theorem f (P : R -> Prop) a b : a < b -> (forall v, a <= v <= b ->
  continuity_pt f v) ->
  (forall v, a < v < b -> exists D, derivable_pt_lim f v D /\ P D) -> exists D, P D /\
    f b - f a = D * (b - a).
Proof.
  intros Hab Hf HD. assert (Hderive : forall v, a < v < b ->
    derivable_pt_lim f v (Derive.Derive f v) /\ P (Derive.Derive f v)).
  { intros v (D & H & ?)%HD.
    now rewrite (Derive.is_derive_unique f v D) by now apply Derive.is_derive_Reals. }
  pose (pr v (Hv : a < v < b) := exist (derivable_pt_abs f v) _ (proj1 (Hderive v Hv)) :
    derivable_pt f v).
  destruct (MVT f id a b pr (fun v _ => derivable_pt_id v) Hab Hf (fun v _ =>
    derivable_continuous _ derivable_id v)) as (v & Hv & E).
  exists (Derive.Derive f v). split; [now apply Hderive|]. rewrite derive_pt_id in E.
  unfold id in E. simpl in E. lra.
Qed.

Lemma mean_value_rule : sound 3 (fun normal f a b =>
  let k := Kind Reals (sign_of (lambda_kind f)) in
  let d := differentiate normal k max_depth 0 (lambda_body f) in
  let on_closed c := Bind (All k) zero (#a <= Bound k 0 /\ Bound k 0 <= #b ~> c) in
  let on_open c := Bind (All k) zero (#a < Bound k 0 /\ Bound k 0 < #b ~> c) in
  let is_regular := Done (normal (range_condition k a /\ range_condition k b /\
    on_closed (continuous_if d) /\ on_open (differentiable_if d))) in
  let gain := Done (normal (substitute k b (lambda_body f) - substitute k a (lambda_body f))) in
  [#a <= #b /\ is_regular /\ on_open (0 <= finished (slope d)) ~> 0 <= gain;
   #a < #b /\ is_regular /\ on_open (0 < finished (slope d)) ~> 0 < gain])%term%Z.
Proof.
  start. intros f a b. cbv zeta. generalize (sign_of (lambda_kind f)) (lambda_body f). clear f.
  intros s body.
  set (k := Kind Reals s). set (d := differentiate _ _ _ _ _).
  set (regular := (range_condition k a /\ _)%term). set (gain := (substitute k b body - _)%term).
  set (x := number (eval g a no_values)). set (y := number (eval g b no_values)).
  assert (H : forall P : R -> Prop, valid g regular no_values ->
    (forall v, in_range k (Number v) -> x < v < y ->
      P (amount g (slope d) (push (Number v) no_values))) ->
    (x = y -> number (eval g gain no_values) = 0) /\ (x < y -> exists D, P D /\
      number (eval g gain no_values) = D * (y - x))).
  { intros P (Ha%range_condition_ok & Hb%range_condition_ok & Hcontinuous & Hdifferentiable) HP.
    unfold gain. evaluate.
    rewrite !eval_substitute, <- (proj1 Ha), <- (proj1 Hb) by easy.
    cbn [k sort_of sort_type coerce]. fold x y. split; [intros ->; ring | intros Hxy].
    assert (Hrange : forall v, in_range k (Number (confine x y v))) by (split;
      [easy | apply (sign_monotone _ _ _ (proj2 Ha)), Rmax_l]).
    assert (Hinside : forall v, x <= v <= y -> in_range k (Number v)) by (intros v Hv;
      now rewrite <- (confine_inside _ _ _ Hv)).
    set (es v := push (Number (confine x y v)) no_values).
    assert (Hderives : forall v, x <= v <= y -> continuity_pt (fun v =>
      number (eval g body (es v))) v /\
      (x < v < y -> valid g (differentiable_if d) (es v) -> exists D, derivable_pt_lim (fun v =>
        number (eval g body (es v))) v D /\ amount g (slope d) (es v) = 1 * D)).
    { intros v Hv. apply (differentiate_derives g normal normal_ok k (confine x y) v _ Hrange
        (confine_continuous _ _ _) (confine_derivative _ _ _) max_depth 0 es).
      - split; [easy | now intros w []].
      - unfold es. rewrite confine_inside by easy. apply Hcontinuous; [auto|].
        rewrite clamp_id by auto. fold x y. simpl. lra. }
    destruct (mean_value_theorem (fun v => number (eval g body (es v))) P x y Hxy) as (D & HD & E);
      [apply Hderives | |].
    - intros v Hv. assert (Hk : in_range k (Number v)) by (apply Hinside; lra).
      destruct (proj2 (Hderives v ltac:(lra)) Hv) as (D & ? & E); unfold es in
        *; rewrite confine_inside in * by lra.
      + apply Hdifferentiable; [easy|]. rewrite clamp_id by easy. fold x y. simpl. lra.
      + exists D. split; [easy|]. rewrite <- Rmult_1_l, <- E. auto.
    - exists D. unfold es in E. now rewrite !confine_inside in E by lra. }
  clearbody regular gain d. unfold finished. read. cbn [k sort_of].
  rewrite !normal_ok, <- valid_iff. fold x y. clauses; intros (Hxy & Hregular & Hslope).
  - destruct (H (fun D => 0 <= D) Hregular) as [Hsame Hless].
    + intros v Hk Hv. specialize (Hslope _ Hk). cbv beta in Hslope. rewrite clamp_id, amount_of in
        Hslope by easy. simpl in Hslope. lra.
    + destruct (Req_dec x y) as [->%Hsame|]; [lra|]. destruct Hless as (D & ? & ->); nra.
  - destruct (H (fun D => 0 < D) Hregular) as [_ (D & ? & ->)]; [|lra | nra].
    intros v Hk Hv. specialize (Hslope _ Hk). cbv beta in Hslope. rewrite clamp_id, amount_of in
      Hslope by easy. simpl in Hslope. lra.
Qed.
