(** The axioms on elementary functions. *)
From Coq Require Import Reals QArith List Bool Lra Lia Psatz.
From Coquelicot Require Hierarchy Derive AutoDerive.
From Trilemma Require Import Weights Loop Language Spaces Analysis Terms Signs Products Formulas.
From Trilemma Require Import Atoms Clauses Binomial.
Import ListNotations.

Section Facts.
Import Hierarchy Derive AutoDerive.
Local Open Scope R_scope.

Lemma exp_signs u : (0 < u -> 1 < exp u) /\ (u < 0 -> exp u < 1) /\ (u = 0 -> exp u = 1).
Proof. rewrite <- exp_0. repeat split; auto using exp_increasing. now intros ->. Qed.

Lemma exp_above_cubic u : ((u + 3) * u + 6) * u + 6 <= 6 * exp u.
Proof.
  pose proof (minimum_at_zero (fun u => - (((u + 3) * u + 6) * u + 6) / exp u) (fun u =>
    u * (u * u * / exp u))) as H.
  assert (Hsquare : forall x, 0 <= x * x * / exp x) by (intros; apply Rmult_le_pos;
    [nra | left; apply Rinv_0_lt_compat, exp_pos]).
  assert (F : - (((0 + 3) * 0 + 6) * 0 + 6) / exp 0 <= - (((u + 3) * u + 6) * u + 6) / exp u).
  { apply H; intros x; [|specialize (Hsquare x); nra ..]. pose proof (exp_pos x).
    apply is_derive_Reals. auto_derive; [lra | field; lra]. }
  rewrite exp_0 in F. pose proof (exp_pos u). apply (Rmult_le_compat_r (exp u)) in F; [|lra].
  unfold Rdiv in F. rewrite (Rmult_assoc _ (/ exp u)), Rinv_l in F; lra.
Qed.

Lemma pade_bound u : (exp u - 1) * (5 * exp u + 1) <= 2 * exp u * (exp u + 2) * u.
Proof.
  set (factor x := (exp x - 1) * (exp x - 1) * / (exp x * (exp x + 2) * (exp x + 2))).
  set (f x := x - (exp x - 1) * (5 * exp x + 1) / (2 * exp x * (exp x + 2))).
  assert (Hfactor : forall x, 0 <= factor x).
  { intros x. pose proof (exp_pos x). apply Rmult_le_pos; [apply Rle_0_sqr|]. left.
    apply Rinv_0_lt_compat. repeat apply Rmult_lt_0_compat; lra. }
  assert (F : f 0 <= f u).
  { apply (minimum_at_zero f (fun x => (exp x - 1) * factor x)); intros x.
    2, 3: intros Hx%exp_signs; specialize (Hfactor x); nra.
    pose proof (exp_pos x). apply is_derive_Reals. unfold f, factor.
    auto_derive; [nra | field; lra]. }
  pose proof (exp_pos u). replace (f 0) with 0 in F by (unfold f; rewrite exp_0; field).
  apply (Rmult_le_pos (2 * exp u * (exp u + 2))) in F; [|nra].
  replace (_ * f u) with (2 * exp u * (exp u + 2) * u - (exp u - 1) * (5 * exp u + 1)) in
    F by (unfold f; field; lra). lra.
Qed.

Lemma chord_strict u s : u <> 0 ->
  (0 < s < 1 -> 0 < 1 - s + s * exp u - exp (s * u)) /\ (s < 0 \/ 1 < s ->
    1 - s + s * exp u - exp (s * u) < 0).
Proof.
  intros Hu. assert (H : forall a b c x y, a <> b -> 0 < x -> 0 < y ->
    x * (b - a) + y * (c - a) = 0 -> (x + y) * exp a < x * exp b + y * exp c).
  { intros a b c x y Hab%tangent Hx Hy E. pose proof (proj1 (tangent a c)) as Hc.
    apply (Rmult_lt_compat_l x _ _ Hx) in Hab. apply (Rmult_le_compat_l y) in Hc; [|lra].
    apply (f_equal (Rmult (exp a))) in E. lra. }
  split; [intros Hs; specialize (H (s * u) u 0 s (1 - s)) |
    intros [Hs | Hs]; [specialize (H 0 u (s * u) (- s) 1) | specialize (H u 0 (s * u) (s - 1) 1)]];
    rewrite exp_0 in H; repeat (lapply H; [clear H; intros H | nra]); lra.
Qed.

Lemma chord u s : let gap := 1 - s + s * exp u - exp (s * u) in
  (0 <= s * (1 - s) -> 0 <= gap) /\ (s * (1 - s) <= 0 -> gap <= 0).
Proof.
  cbv zeta. destruct (Req_dec u 0) as [->|[Hin Hout]%(chord_strict u s)]; [rewrite Rmult_0_r, exp_0;
    lra|].
  destruct (Req_dec s 0) as [->|]; [rewrite !Rmult_0_l, exp_0; lra|].
  destruct (Req_dec s 1) as [->|]; [rewrite !Rmult_1_l; lra|].
  split; left; [apply Hin | apply Hout]; nra.
Qed.

Lemma pow_tangent u v k : 0 <= u -> 0 <= v -> INR (S k) * u ^ k * (v - u) <= v ^ S k - u ^ S k.
Proof.
  intros Hu Hv. induction k; [simpl; lra|]. rewrite (S_INR (S k)). cbn [pow] in *.
  apply (Rmult_le_compat_l v _ _ Hv) in IHk.
  assert (0 <= INR (S k) * u ^ k * ((v - u) * (v - u))) by (apply Rmult_le_pos; [apply Rmult_le_pos;
    auto using pos_INR, pow_le | apply Rle_0_sqr]). lra.
Qed.

Lemma to_natural r : integral r -> 0 <= r - 0 -> exists k, r = INR k.
Proof. intros. apply natural_iff. split; [easy | lra]. Qed.
End Facts.

Local Open Scope Z_scope.
Local Open Scope term_scope.

(** A term for exp(u), and the condition under which it is that: each n log b becomes b^n. *)
Definition expanded_exponential (normal : term -> term) u :=
  let raw := fold_right (fun s rest =>
    match integer_logarithm s with
    | Some (b, k) => (finished (raise normal (to_polynomial b) k) * fst rest, 0 < Done b /\
      snd rest)
    | None => (Exponential (finished [s]) * fst rest, snd rest)
    end) (one, Always) (to_polynomial u) in
  (normal (fst raw), normal (snd raw)).

Lemma expanded_exponential_ok {n : space} {inhabited : inhabited_space} g normal u :
  (forall t e, eval g (normal t) e = eval g t e) -> let '(v, c) := expanded_exponential normal u in
  truth (eval g c no_values) = true ->
    number (eval g v no_values) = exp (number (eval g u no_values)).
Proof.
  intros normal_ok. unfold expanded_exponential. cbv zeta. rewrite !normal_ok, <- valid_iff,
    <- (amount_to g u).
  induction (to_polynomial u) as [|[c m] p IH]; [intros _; symmetry; apply exp_0|].
  cbn [fold_right]. rewrite amount_cons, exp_plus.
  destruct integer_logarithm as [[b k]|] eqn:E; cbn [fst snd]; evaluate.
  - intros [Hb ->%IH]. unfold finished. evaluate.
    rewrite amount_of, amount_raise, amount_to, (integer_logarithm_ok g _ _ _ _ _ E),
      exp_log_power by (easy || lra). easy.
  - intros ->%IH. unfold finished. evaluate. now rewrite amount_of, amount_single.
Qed.

Ltac with_exponential u :=
  match goal with H : forall t e, eval ?g (?normal t) e = _ |- _ =>
    generalize (expanded_exponential_ok g normal u H); destruct (expanded_exponential normal u);
      cbn [fst snd]
  end.

Lemma exp_order_rule : sound 1 (fun normal u => let E := expanded_exponential normal u in
  let v := Done (fst E) in let c := Done (snd E) in
  [c /\ 0 <= #u ~> 1 <= v; c /\ 0 < #u ~> 1 < v; c /\ 1 <= v ~> 0 <= #u; c /\ 1 < v ~> 0 < #u]).
Proof.
  start. intros u. cbv zeta. with_exponential u. intros E. read.
  pose proof (exp_signs (number (eval g u no_values))).
  clauses; intros [?%E ?]; lra.
Qed.

Lemma exp_tangent_rule : sound 1 (fun normal u => let E := expanded_exponential normal u in
  [Done (snd E) ~> 1 + #u <= Done (fst E); Done (snd E) /\ Nonzero #u ~> 1 + #u < Done (fst E)]).
Proof.
  start. intros u. cbv zeta. with_exponential u. intros E. read.
  pose proof (tangent 0 (number (eval g u no_values))) as H.
  rewrite exp_0 in H. clauses; [intros ?%E | intros [?%E ?]]; lra.
Qed.

Lemma exp_cubic_rule : sound 1 (fun normal u => let E := expanded_exponential normal u in
  [Done (snd E) ~> ((#u + 3) * #u + 6) * #u + 6 <= 6 * Done (fst E)]).
Proof.
  start. intros u. cbv zeta. with_exponential u. intros E. read.
  pose proof (exp_above_cubic (number (eval g u no_values))).
  clauses. intros ?%E. lra.
Qed.

Lemma log_pade_rule : sound 1 (fun normal u => let E := expanded_exponential normal u in let v :=
  Done (fst E) in
  [Done (snd E) ~> (v - 1) * (5 * v + 1) <= 2 * v * (v + 2) * #u]).
Proof.
  start. intros u. cbv zeta. with_exponential u. intros E. read.
  pose proof (pade_bound (number (eval g u no_values))).
  clauses. intros ->%E. lra.
Qed.

Lemma exp_chord_rule : sound 2 (fun normal u s =>
  let E := expanded_exponential normal u in let F :=
    expanded_exponential normal (normal (#s * #u)) in
  let c := Done (snd E) /\ Done (snd F) in let gap := 1 - #s + #s * Done (fst E) - Done (fst F) in
  [c /\ 0 <= #s * (1 - #s) ~> 0 <= gap; c /\ #s * (1 - #s) <= 0 ~> gap <= 0;
   c /\ 0 < #s * (1 - #s) /\ Nonzero #u ~> 0 < gap; c /\ #s * (1 - #s) < 0 /\ Nonzero #u ~>
     gap < 0]).
Proof.
  start. intros u s. cbv zeta. with_exponential u. with_exponential (normal (#s * #u)).
  rewrite normal_ok. intros F E. read.
  set (x := number (eval g u no_values)) in *. set (y := number (eval g s no_values)) in *.
  clauses; intros [[->%E ->%F] H].
  1, 2: pose proof (chord x y) as G; cbv zeta in G; lra.
  all: destruct (chord_strict x y) as [Hin Hout]; [lra|]; destruct H as [H _].
  - lapply Hin; [lra | clear - H; nra].
  - lapply Hout; [lra | clear - H; nra].
Qed.

Lemma exp_log_rule : sound 1 (fun _ u => let half := Exponential (Logarithm #u / 2) in
  [0 < #u ~> half * half == #u; 0 < #u ~> half == Unary Root #u; 0 < #u ~>
    2 * Logarithm (Unary Root #u) == Logarithm #u]).
Proof.
  start. intros u. read. generalize (number (eval g u no_values)). intros x.
  assert (H : (0 < x - 0)%R -> exp (log_abs x / 2) = sqrt x).
  { intros. rewrite log_abs_positive, <- Rpower_sqrt by lra. unfold Rpower. f_equal. lra. }
  clauses; intros Hx; [rewrite H, sqrt_sqrt | rewrite H | rewrite <- H, (log_abs_positive (exp _)),
    ln_exp by (easy || apply exp_pos)]; lra.
Qed.

Lemma max_rule : sound 2 (fun _ u v => let m := Node Max #u #v in [#u <= m; #v <= m; #v <= #u ~>
  m <= #u; #u <= #v ~> m <= #v]).
Proof. start. intros u v. read. unfold Rmax. case Rle_dec; intros; clauses; lra. Qed.

Lemma ceil_rule : sound 1 (fun _ u => [#u <= Unary Ceil #u; Unary Ceil #u - #u < 1]).
Proof. start. intros u. read. pose proof (ceiling_bounds (number (eval g u no_values))).
  clauses; lra. Qed.

Lemma root_rule : sound 3 (fun _ u a b => let s := Unary Root #u in
  [0 <= #u ~> #u <= s * s; 0 <= #u ~> s * s <= #u;
   0 <= #u /\ 0 <= #a /\ #b * #b <= #a * #a * #u ~> #b <= #a * s; 0 <= #u /\ 0 <= #b /\
     #a * #a * #u <= #b * #b ~> #a * s <= #b;
   0 <= #u /\ 0 <= #a /\ #b * #b < #a * #a * #u ~> #b < #a * s; 0 <= #u /\ 0 <= #b /\
     #a * #a * #u < #b * #b ~> #a * s < #b]).
Proof.
  start. intros u a b. read.
  generalize (number (eval g u no_values)) (number (eval g a no_values))
    (number (eval g b no_values)).
  clear. intros u a b. pose proof (sqrt_pos u) as Hs.
  assert (E : (0 <= u - 0 -> a * a * u = (a * sqrt u) * (a * sqrt u))%R) by (intros;
    rewrite <- (sqrt_sqrt u) at 1; lra).
  assert (P : (0 <= a - 0 -> 0 <= a * sqrt u)%R) by nra.
  clauses; [intros; rewrite sqrt_sqrt; lra | intros; rewrite sqrt_sqrt; lra | ..];
    intros (Hu%E & H & F); rewrite Hu in F;
    try apply P in H; clear - H F; set (v := (a * sqrt u)%R) in *; clearbody v; nra.
Qed.

Lemma power_rule : sound 2 (fun _ u m => let v := #u ^ #m in let d := 0 <=: #m /\ 0 <= #u in
  provided (is_integral m)
  [d /\ 0 < #u ~> 0 < v; d ~> 0 <= v; d /\ #u <= 1 ~> v <= 1; d /\ 1 <=: #m /\ #u <= 1 ~> v <= #u;
   d ~> 1 + #m * (#u - 1) <= v; d ~> v <= Exponential (#m * (#u - 1));
   d /\ 0 < #u ~> v == Exponential (#m * Logarithm #u); d /\ 0 < #u ~>
     Logarithm v == #m * Logarithm #u]).
Proof.
  start. intros u m. cbv zeta. apply provided_valid. intros Hm%(is_integral_ok g _ no_values). read.
  generalize (number (eval g u no_values)). intros x. pose proof (to_natural _ Hm) as N.
  assert (Hone : forall k, (0 <= x <= 1 -> x ^ k <= 1)%R) by (intros k ?; rewrite <- (pow1 k);
    now apply pow_incr).
  assert (Hexp : forall k, (0 < x -> x ^ k = exp (INR k * log_abs x))%R) by (intros;
    now rewrite <- Analysis.exp_pow, log_abs_positive, exp_ln).
  clauses; first [intros [[[k ->]%N Hx] H] | intros [[k ->]%N Hx]]; rewrite natural_power_INR;
    rewrite Rminus_0_r in *; clear N Hm.
  - now apply pow_lt.
  - now apply pow_le.
  - specialize (Hone k). lra.
  - destruct k; simpl in *; [lra|]. specialize (Hone k ltac:(lra)). nra.
  - destruct k; [simpl; lra|]. pose proof (pow_tangent 1 x k Rle_0_1 Hx) as H. rewrite !pow1 in H.
    lra.
  - rewrite <- Analysis.exp_pow. pose proof (exp_ineq1_le (x - 1)).
    pose proof (pow_incr x (exp (x - 1)) k). lra.
  - rewrite Hexp by easy. lra.
  - rewrite Hexp, (log_abs_positive (exp _)), ln_exp by (easy || apply exp_pos). lra.
Qed.

Lemma power_order_rule : sound 3 (fun _ u v m => let gap := #v ^ #m - #u ^ #m in let d :=
  1 <=: #m /\ 0 <= #u in
  provided (is_integral m)
  [0 <=: #m /\ 0 <= #u /\ #u <= #v ~> 0 <= gap; d /\ #u < #v ~> 0 < gap;
   d /\ 0 <= #v ~> #m * #u ^ (#m - 1) * (#v - #u) <= gap; (#u * #v) ^ #m == #u ^ #m * #v ^ #m]).
Proof.
  start. intros u v m. cbv zeta. apply provided_valid. intros Hm%(is_integral_ok g _ no_values).
  read.
  generalize (number (eval g u no_values)) (number (eval g v no_values)). intros x y.
  assert (N : (0 <= number (eval g m no_values) - 1)%R -> exists k,
    number (eval g m no_values) = INR (S k)).
  { intros H. destruct (to_natural _ Hm) as [[|k] E]; [lra | simpl in E; lra | eauto]. }
  split; [|split; [|split]].
  - intros ([k ->]%(to_natural _ Hm) & ? & ?). rewrite !natural_power_INR.
    pose proof (pow_incr x y k). lra.
  - intros [[[k ->]%N ?] ?]. rewrite !natural_power_INR. pose proof (pow_incr x y k ltac:(lra)).
    pose proof (pow_lt y k ltac:(lra)). simpl. nra.
  - intros [[[k ->]%N ?] ?]. replace (INR (S k) - 1)%R with (INR k) by (rewrite S_INR; ring).
    rewrite !natural_power_INR.
    pose proof (pow_tangent x y k). lra.
  - unfold natural_power. case decide; rewrite ?Rpow_mult_distr; clauses; lra.
Qed.

Lemma power_sum_rule : sound 3 (fun _ u j k => let d := 0 <=: #j /\ 0 <=: #k in
  provided (is_integral j && is_integral k)
  [d ~> #u ^ (#j + #k) == #u ^ #j * #u ^ #k; d ~> (#u ^ #j) ^ #k == #u ^ (#j * #k)]).
Proof.
  start. intros u j k. cbv zeta. apply provided_valid.
  intros [Hj%(is_integral_ok g _ no_values) Hk%(is_integral_ok g _ no_values)]%andb_true_iff. read.
  clauses; intros [[a ->]%(to_natural _ Hj) [b ->]%(to_natural _ Hk)];
    rewrite <- ?plus_INR, <- ?mult_INR, !natural_power_INR, ?pow_add, ?pow_mult; lra.
Qed.

Lemma chernoff_rule : sound 3 (fun _ m v k => provided (is_integral m)
  [0 <=: #m /\ 0 <= #v /\ #v <= 1 /\ 2 * #k <= #m * #v ~>
    Node Cdf (Node Both #m #v) #k <= Exponential (- (#m * #v) / 8)]).
Proof.
  start. intros m v k. apply provided_valid. intros Hm%(is_integral_ok g _ no_values). read.
  clauses.
  intros ([j ->]%(to_natural _ Hm) & ? & ? & ?). rewrite Rminus_0_l.
  pose proof (chernoff j (number (eval g v no_values)) (number (eval g k no_values))). lra.
Qed.
