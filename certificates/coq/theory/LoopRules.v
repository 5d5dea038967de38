(** The axioms on loops and limits. *)
From Coq Require Import Reals List Bool Lra Lia Psatz FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Analysis Terms Signs Products Formulas.
From Trilemma Require Import Clauses Continuity Dynamics.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

(** The clauses for the start and the body of the step of a loop. *)
Definition for_loop q (clauses : term -> term -> list term) :=
  match q with Bind Recur start step => clauses start step | _ => [] end.

Notation Loop start step := (Closed (Bind Recur start step)).
Notation RoundOf q t := (Node Iterate q t).
Notation LimitOf q := (Unary Limit q).
Notation Applied F d := (Call distributions d (lambda_body F)).
Notation Next step d t := (Node Index (Call distributions d step) t).
Notation Vanishes q A := (Node Decays q A).

(** The start is a distribution, and the step maps each distribution d to the distribution [next d].
    *)
Definition describe_loop start step (next : term -> term -> term) :=
  Distribution #start /\
  EveryDistribution (EveryRound (Every (Next step (Masses 2) (Round 1) @ State 0 ==
    next (Masses 2) (State 0)))) /\
  EveryDistribution (Every (0 <= next (Masses 1) (State 0)) /\ Total (next (Masses 1) (State 0)) ==
    1).
Definition multiplicative start step F := describe_loop start step (fun d x =>
  d @ x * Applied F d @ x).
Definition autonomous start step := describe_loop start step (fun d x => Next step d 0 @ x).

Local Close Scope term_scope.
Local Open Scope R_scope.

Lemma to_count_zero : to_count 0 = O.
Proof. exact (to_count_INR 0). Qed.

Section Loops.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).

Lemma for_loop_valid q clauses : (forall start step, all_valid g (clauses start step)) ->
  all_valid g (for_loop q clauses).
Proof. intros H. now destruct q as [| | | |[]| | |]; try apply H. Qed.

Definition step_of step d := rounds (eval g step (push (Table d) no_values)).
Definition orbit_of start step := orbit (table (eval g start no_values)) (step_of step).
Definition map_of F d := table (eval g (lambda_body F) (push (Table d) no_values)).

Lemma orbit_ok start step t : is_distribution (orbit_of start step t).
Proof. apply orbit_distribution. Qed.

Lemma described start step next (T : (point -> R) -> point -> R) :
  (forall d x i e, is_distribution d -> e i = Table d ->
    number (eval g (next (Masses (S i)) (State 0)) (push (Point x) e)) = T d x) ->
  truth (eval g (describe_loop start step next) no_values) = true ->
  orbit_of start step 0 = table (eval g start no_values) /\
    (forall t, orbit_of start step (S t) = T (orbit_of start step t)) /\
  forall d, is_distribution d -> is_distribution (T d).
Proof.
  intros Hnext H%valid_iff. unfold describe_loop in H. evaluate.
  destruct H as (Hstart%distribution_condition & Hstep & HT).
  assert (Hclosed : forall d, is_distribution d -> is_distribution (T d)).
  { intros d Hd. specialize (HT _ (distribution_in_range d Hd)). apply distribution_condition in HT.
    erewrite (functional_extensionality (T d)); [exact HT|]. intros x. symmetry. now apply Hnext. }
  split; [now apply or_uniform_id | split; [|easy]]. intros t.
  pose proof (orbit_ok start step t) as Hd.
  rewrite <- (or_uniform_id _ (Hclosed _ Hd)).
  change (orbit_of start step (S t)) with (or_uniform (step_of step (orbit_of start step t) t)).
  f_equal. extensionality x.
  specialize (Hstep _ (distribution_in_range _ Hd) _ (count_in_range t) x).
  rewrite (Hnext (orbit_of start step t)), !clamp_distribution, clamp_count in Hstep by easy.
  cbn [number] in Hstep.
  rewrite to_count_INR in Hstep. unfold step_of. lra.
Qed.

Lemma multiplicative_ok start step F : truth (eval g (multiplicative start step F) no_values) =
  true ->
  orbit_of start step 0 = table (eval g start no_values) /\
  forall t x, orbit_of start step (S t) x =
    orbit_of start step t x * map_of F (orbit_of start step t) x.
Proof.
  intros H. apply (described _ _ _ (fun d x => d x * map_of F d x)) in H as (? & H & _);
    [split; [easy|]; intros; now rewrite H|].
  intros d x i e Hd E. evaluate. now rewrite E, !clamp_distribution.
Qed.

Lemma autonomous_ok start step : truth (eval g (autonomous start step) no_values) = true ->
  (forall t, orbit_of start step (S t) = step_of step (orbit_of start step t) 0) /\
  forall d, is_distribution d -> is_distribution (step_of step d 0).
Proof.
  intros H. apply (described _ _ _ (fun d => step_of step d 0)) in H; [easy|].
  intros d x i e Hd E. evaluate. now rewrite E, !clamp_distribution, to_count_zero.
Qed.

Lemma round_of_orbit start step t : round_at (orbit_of start step) (INR t) = orbit_of start step t.
Proof. apply round_at_orbit. Qed.

Lemma limit_of_orbit start step l : tends_to (orbit_of start step) l ->
  limit_table (orbit_of start step) = l /\ is_distribution l.
Proof. intros H. split; [apply limit_table_spec | apply (limit_distribution (orbit_of start step))];
  auto using orbit_ok. Qed.

(** The step of round 0, as a transform. *)
Definition first_step (normal : term -> term) step := normal (Node Index (Done step) zero).

Lemma first_step_continuous normal step : (forall t e, eval g (normal t) e = eval g t e) ->
  is_continuous_body normal (first_step normal step) = true -> continuous_map (fun d =>
    step_of step d 0).
Proof.
  intros normal_ok H%(continuous_body_ok g _ _ normal_ok) ds d Hds Hl x.
  specialize (H ds d Hds Hl x). unfold first_step in H.
  apply (limit_ext _ _ _ _ H); intros; rewrite normal_ok; evaluate; now rewrite to_count_zero.
Qed.
End Loops.

(** Introduces the parts of a loop. *)
Ltac a_loop := apply for_loop_valid; let start := fresh "origin" in let step := fresh "step" in
  intros start step; cbv zeta.
Ltac read_loop := read; repeat match goal with
  |- context [orbit (table (eval ?g ?start no_values)) (fun d =>
    rounds (eval ?g ?step (push (Table d) no_values)))] =>
    change (orbit (table (eval g start no_values)) (fun d =>
      rounds (eval g step (push (Table d) no_values)))) with (orbit_of g start step)
  end.
(** Rewrites a premise that was instantiated at a round. *)
Ltac at_round H := rewrite ?clamp_count in H; cbn [number] in H;
  rewrite <- ?S_INR, ?clamp_count, ?round_of_orbit, ?natural_power_INR in H.

Lemma unfold_rule : sound 2 (fun normal q t => for_loop q (fun origin step =>
  let before := normal (#t - 1) in
  let clause next := [Distribution next ~> Agree (RoundOf (Loop origin step) #t) next] in
  if is_whole 0 t then clause #origin
  else provided (is_natural before) (clause (Next step (RoundOf (Loop origin step) #before)
    #before))))%term%Z.
Proof.
  start. intros q t. a_loop. destruct is_whole eqn:E.
  - apply is_whole_eq in E as ->. read_loop. clauses. intros H%distribution_condition x.
    rewrite (round_of_orbit _ _ _ 0). cbn [orbit_of orbit]. rewrite or_uniform_id by easy. lra.
  - apply provided_valid. intros [k Hk]%(is_natural_ok g _ no_values). read_loop. rewrite Hk.
    rewrite normal_ok in Hk. evaluate.
    replace (number (eval g t no_values)) with (INR (S k)) by (rewrite S_INR; lra).
    rewrite !round_of_orbit, clamp_distribution, to_count_INR by apply orbit_ok. clauses.
    intros H%distribution_condition x.
    change (orbit_of g origin step (S k)) with
      (or_uniform (step_of g step (orbit_of g origin step k) k)).
    rewrite or_uniform_id by easy. unfold step_of. lra.
Qed.

Lemma odds_rule : sound 4 (fun _ A B rho m =>
  let a t := Call naturals t (lambda_body A) in let b t := Call naturals t (lambda_body B) in
    provided (is_natural m)
  [0 <= #rho /\ EveryRound (0 < b (Round 0)) /\
    EveryRound (a (Round 0 + 1) * b (Round 0) <= #rho * a (Round 0) * b (Round 0 + 1)) ~>
   a (0 + #m) * b 0 <= #rho ^ #m * a 0 * b (0 + #m)])%term%Z.
Proof.
  start. intros A B rho m. cbv zeta. apply provided_valid.
  intros [k Hk]%(is_natural_ok g _ no_values). read. clauses.
  rewrite Hk, Rplus_0_l, clamp_start, clamp_count, natural_power_INR. clear Hk.
  generalize (number (eval g rho no_values)). intros c (Hc & Hb & Hstep).
  set (a t := number (eval g (lambda_body A) (push (Number (INR t)) no_values))).
  set (b t := number (eval g (lambda_body B) (push (Number (INR t)) no_values))).
  assert (Hpos : forall t, 0 < b t) by (intros t; specialize (Hb _ (count_in_range t)); at_round Hb;
    unfold b; lra).
  change (0 <= c ^ k * a O * b k - a k * b O). induction k; [simpl; lra|].
  specialize (Hstep _ (count_in_range k)). at_round Hstep.
  change (0 <= c * a k * b (S k) - a (S k) * b k) in Hstep.
  apply (Rmult_le_reg_l _ _ _ (Hpos k)). pose proof (Hpos (S k)).
  apply (Rmult_le_pos (c * b (S k))) in IHk; [|clear - Hc H; nra].
  apply (Rmult_le_pos _ _ (Rlt_le _ _ (Hpos O))) in Hstep. cbn [pow]. lra.
Qed.

Lemma decay_rule : sound 3 (fun normal q A F => for_loop q (fun origin step =>
  provided (is_continuous_body normal (lambda_body F))
  [Done (normal (multiplicative origin step F)) /\
   Every (#A ? State 0 /\ 0 < #origin @ State 0 ~>
     Exists (0 < #origin @ State 0 /\
       EveryDistribution (Applied F (Masses 0) @ State 2 < Applied F (Masses 0) @ State 1))) ~>
   Vanishes (Loop origin step) #A]))%term%Z.
Proof.
  start. intros q A F. a_loop. apply provided_valid. intros HF%(continuous_body_ok g _ _ normal_ok).
  read_loop. rewrite normal_ok. clauses.
  intros [[Hstart Hstep]%multiplicative_ok H].
  apply (dominated_decays _ (map_of g F) (orbit_ok g _ _) Hstep _ HF). rewrite Hstart.
  intros x HA Hx. destruct (H x) as (y & Hy & Hless); [split; [easy | lra]|]. exists y.
  split; [lra|]. intros d Hd.
  specialize (Hless _ (distribution_in_range d Hd)). rewrite !clamp_distribution in Hless by easy.
  unfold map_of. lra.
Qed.

Lemma geometric_rule : sound 4 (fun _ q A C rho => for_loop q (fun origin step =>
  [0 <= #rho /\ #rho < 1 /\ EveryRound (SumOver #A (RoundOf (Loop origin step) (Round 1)) <=
    #C * #rho ^ Round 0) ~>
   Vanishes (Loop origin step) #A]))%term%Z.
Proof.
  start. intros q A C rho. a_loop. read_loop. clauses. intros (? & ? & H).
  exists (number (eval g C no_values)), (number (eval g rho no_values)). split; [lra|]. intros t.
  specialize (H _ (count_in_range t)). at_round H. rewrite Rabs_pos_eq by apply total_over_bounds,
    orbit_ok. unfold total_over. lra.
Qed.

Lemma persist_rule : sound 3 (fun _ q A c => for_loop q (fun origin step =>
  [0 < #c /\ EveryRound (#c <= (Round 0 + 2) * SumOver #A (RoundOf (Loop origin step) (Round 1 +
    1))) ~> ~ Vanishes (Loop origin step) #A]))%term%Z.
Proof.
  start. intros q A c. a_loop. read_loop. clauses. generalize (number (eval g c no_values)).
  intros k [Hk H] (C & rho & Hrho & HC).
  apply (never_geometric (fun t => k / (INR t + 2)) (fun t =>
    total_over (members (eval g A no_values)) (orbit_of g origin step (S t))) 1).
  - intros t. specialize (H _ (count_in_range t)). at_round H. pose proof (pos_INR t).
    split; [apply Rdiv_lt_0_compat; lra|].
    rewrite <- (Rmult_1_r (total_over _ _)), <- Rinv_1. apply quotient_le; unfold total_over; lra.
  - intros t Ht%le_INR. rewrite S_INR. simpl in Ht.
    replace (_ * (k / _)) with (k * (INR t + 1) / (INR t * (INR t + 3))) by (field; lra).
    apply quotient_le; nra.
  - exists (C * rho), rho. split; [easy|]. intros t. specialize (HC (S t)). cbn [pow] in HC. lra.
Qed.

Lemma limit_rule : sound 4 (fun normal q A B F => for_loop q (fun origin step =>
  let mass := Done (normal (SumOver #A #origin)) in
  [Done (normal (multiplicative origin step F)) /\ Every (#A ? State 0 \/ #B ? State 0) /\
    Vanishes (Loop origin step) #B /\
   Every (#A ? State 0 ~> Every (#A ? State 0 ~>
     EveryDistribution (Applied F (Masses 0) @ State 1 <= Applied F (Masses 0) @ State 2))) ~>
   Unary Converges (Loop origin step) /\ 0 < mass /\
   Every (LimitOf (Loop origin step) @ State 0 == #origin @ State 0 * Iverson (#A ? State 0) /
     #(normal mass))]))%term%Z.
Proof.
  start. intros q A B F. a_loop. read_loop. repeat (rewrite !normal_ok; evaluate). clauses.
  intros ([Hstart Hstep]%multiplicative_ok & Hcover & Hdecays & Hsame).
  destruct (conditioned_limit _ (map_of g F) (orbit_ok g _ _) Hstep _ _ Hcover Hdecays) as
    [Hpos Hlimit].
  { intros x y t Hx Hy. pose proof (orbit_ok g origin step t) as Hd.
    specialize (Hsame x Hx y Hy _ (distribution_in_range _ Hd)).
    rewrite !clamp_distribution in Hsame by easy. unfold map_of. lra. }
  rewrite (proj1 (limit_of_orbit _ _ _ _ Hlimit)). rewrite Hstart in *. unfold total_over in *.
  split; [eexists; exact Hlimit | split; [|intros x]; lra].
Qed.

Lemma attract_rule : sound 2 (fun normal q L => for_loop q (fun origin step =>
  provided (is_continuous_body normal (first_step normal step))
  [Done (normal (autonomous origin step)) /\ Distribution #L /\
   EveryDistribution (0 < Distance (Masses 1) #L ~>
     Distance (Next step (Masses 1) 0) #L < Distance (Masses 1) #L) ~>
   Unary Converges (Loop origin step) /\ Agree (LimitOf (Loop origin step)) #L]))%term%Z.
Proof.
  start. intros q L. a_loop. apply provided_valid.
  intros HT%(first_step_continuous g _ _ normal_ok). read_loop. rewrite normal_ok. clauses.
  generalize (table (eval g L no_values)).
  intros l ([Hstep Hclosed]%autonomous_ok & Hl%distribution_condition & H).
  assert (Hcloser : forall d, is_distribution d -> 0 < distance d l ->
    distance (step_of g step d 0) l < distance d l).
  { intros d Hd. specialize (H _ (distribution_in_range d Hd)). rewrite !clamp_distribution,
      to_count_zero in H by easy.
    unfold distance, step_of. cbn [table] in H. lra. }
  assert (Hlimit := attracted _ _ (orbit_ok g origin step) Hstep HT l (attractor_is_fixed _ HT
    Hclosed l Hl Hcloser) Hcloser).
  rewrite (proj1 (limit_of_orbit _ _ _ _ Hlimit)). split; [now exists l | intros; lra].
Qed.

Lemma contraction_rule : sound 2 (fun normal q q' => for_loop q (fun origin step =>
  for_loop q' (fun origin' _ =>
  [Done (normal (autonomous origin step)) /\ Done (normal (autonomous origin' step)) /\
   EveryDistribution (EveryDistribution (0 < Distance (Masses 2) (Masses 1) ~>
     Distance (Next step (Masses 2) 0) (Next step (Masses 1) 0) < Distance (Masses 2) (Masses 1)))
       ~>
   Unary Converges (Loop origin step) /\ Unary Converges (Loop origin' step) /\
   Agree (LimitOf (Loop origin step)) (LimitOf (Loop origin' step))])))%term%Z.
Proof.
  start. intros q q'. a_loop. apply for_loop_valid. intros origin' _. read_loop. rewrite !normal_ok.
  clauses.
  intros ([Hstep Hclosed]%autonomous_ok & [Hstep' _]%autonomous_ok & H).
  set (T d := step_of g step d 0).
  assert (Hcloser : forall d e, is_distribution d -> is_distribution e -> 0 < distance d e ->
    distance (T d) (T e) < distance d e).
  { intros d e Hd He. specialize (H _ (distribution_in_range d Hd) _ (distribution_in_range e He)).
    rewrite !clamp_distribution, to_count_zero in H by easy. unfold distance, T, step_of.
    cbn [table] in H. lra. }
  pose proof (contraction_is_continuous T Hcloser) as HT.
  destruct (contraction_has_fixed_point _ T (orbit_ok g origin step) Hstep HT Hclosed Hcloser) as
    (l & Hl & E).
  assert (Hattracts : forall d, is_distribution d -> 0 < distance d l ->
    distance (T d) l < distance d l) by (intros; rewrite <- E at 1; auto).
  assert (H1 := attracted _ T (orbit_ok g origin step) Hstep HT l E Hattracts).
  assert (H2 := attracted _ T (orbit_ok g origin' step) Hstep' HT l E Hattracts).
  rewrite (proj1 (limit_of_orbit _ _ _ _ H1)), (proj1 (limit_of_orbit _ _ _ _ H2)).
  repeat split; try (now exists l); lra.
Qed.

Lemma fixed_point_rule : sound 1 (fun normal q => for_loop q (fun origin step =>
  provided (is_continuous_body normal (first_step normal step))
  [Unary Converges (Loop origin step) /\ Done (normal (autonomous origin step)) ~>
   Agree (LimitOf (Loop origin step)) (Next step (LimitOf (Loop origin step)) 0)]))%term%Z.
Proof.
  start. intros q. a_loop. apply provided_valid. intros HT%(first_step_continuous g _ _ normal_ok).
  read_loop. rewrite normal_ok. clauses.
  intros [[l Hl] [Hstep _]%autonomous_ok] x. destruct (limit_of_orbit _ _ _ _ Hl) as [-> Hdist].
  rewrite clamp_distribution, to_count_zero by easy.
  fold (step_of g step l). rewrite <- (limit_is_fixed _ _ (orbit_ok g origin step) Hstep HT l Hl).
  lra.
Qed.

Lemma cauchy_rule : sound 4 (fun _ q q' C rho => for_loop q (fun origin step =>
  for_loop q' (fun origin' step' =>
  let p := Loop origin step in let p' := Loop origin' step' in
  let near later decay :=
    EveryRound (Every (later @ State 0 <= #C * decay + RoundOf p (Round 1) @ State 0)) in
  let is_ratio := 0 <= #rho /\ #rho < 1 in let either := Unary Converges p \/ Unary Converges p' in
  let agree := Unary Converges p /\ Unary Converges p' /\ Agree (LimitOf p) (LimitOf p') in
  [is_ratio /\ near (RoundOf p (Round 1 + 1)) (#rho ^ Round 1) ~> Unary Converges p;
   either /\ is_ratio /\ near (RoundOf p' (Round 1)) (#rho ^ Round 1) ~> agree;
   either /\ near (RoundOf p' (Round 1)) (1 / (Round 1 + 1)) ~> agree])))%term%Z.
Proof.
  start. intros q q' C rho. a_loop. apply for_loop_valid. intros origin' step'. read_loop.
  generalize (number (eval g C no_values)) (number (eval g rho no_values)). intros c r. clauses.
  - intros [? H]. apply (summable_steps _ c r (orbit_ok g _ _)); [lra|]. intros t x.
    specialize (H _ (count_in_range t) x). at_round H. lra.
  - intros (Heither & ? & H).
    destruct (same_limit _ _ _ c (orbit_ok g origin step) (orbit_ok g origin' step')
      (powers_vanish r ltac:(lra))) as (l & H1 & H2);
      [intros t x; specialize (H _ (count_in_range t) x); at_round H; lra | easy |].
    rewrite (proj1 (limit_of_orbit _ _ _ _ H1)), (proj1 (limit_of_orbit _ _ _ _ H2)).
    repeat split; try (now exists l); lra.
  - intros (Heither & H).
    destruct (same_limit _ _ _ c (orbit_ok g origin step) (orbit_ok g origin' step')
      reciprocals_vanish) as (l & H1 & H2);
      [intros t x; specialize (H _ (count_in_range t) x); at_round H; rewrite S_INR in H; lra |
        easy |].
    rewrite (proj1 (limit_of_orbit _ _ _ _ H1)), (proj1 (limit_of_orbit _ _ _ _ H2)).
    repeat split; try (now exists l); lra.
Qed.

Lemma closed_rule : sound 2 (fun normal q F => for_loop q (fun origin step =>
  provided (is_continuous_body normal (lambda_body F))
  [Unary Converges (Loop origin step) /\
    EveryRound (Every (0 <= Applied F (RoundOf (Loop origin step) (Round 1 + 1)) @ State 0)) ~>
   Every (0 <= Applied F (LimitOf (Loop origin step)) @ State 0)]))%term%Z.
Proof.
  start. intros q F. a_loop. apply provided_valid. intros HF%(continuous_body_ok g _ _ normal_ok).
  read_loop. clauses.
  intros [[l Hl] H] x. destruct (limit_of_orbit _ _ _ _ Hl) as [-> Hdist].
  rewrite clamp_distribution, Rminus_0_r by easy.
  apply (limit_le _ _ _ _ (constant_converges 0) (subsequence_converges _ _ S
    (HF _ _ (orbit_ok g _ _) Hl x) Nat.le_succ_diag_r)).
  intros t. specialize (H _ (count_in_range t) x). at_round H. rewrite clamp_distribution in
    H by apply orbit_ok. lra.
Qed.

Lemma rate_rule : sound 3 (fun normal q A F => for_loop q (fun origin step =>
  let final := Applied F (LimitOf (Loop origin step)) in
  let premise := Unary Converges (Loop origin step) /\
    Done (normal (multiplicative origin step F)) in
  provided (is_continuous_body normal (lambda_body F) && is_positive origin &&
    is_positive (lambda_body F))
  [premise ~> Every (final @ State 0 <= 1);
   premise /\ Exists (#A ? State 0) ~>
     Node Rate (Loop origin step) #A == final @ Node Choice final #A]))%term%Z.
Proof.
  start. intros q A F. a_loop. apply provided_valid.
  intros [[HF%(continuous_body_ok g _ _ normal_ok) Horigin]%andb_true_iff Hfactor]%andb_true_iff.
  read_loop. rewrite normal_ok.
  assert (Hpos : forall t e x, is_positive t = true -> 0 < table (eval g t e) x) by (intros t e x H;
    apply (at_least_sign _ _ _ H), term_sign_ok).
  clauses; [intros [[l Hl] [Hstart Hstep]%multiplicative_ok] x |
    intros [[[l Hl] [Hstart Hstep]%multiplicative_ok] [z Hz]]];
    destruct (limit_of_orbit _ _ _ _ Hl) as [-> Hdist]; rewrite clamp_distribution by easy;
      fold (map_of g F l);
    assert (H0 : forall x, 0 < orbit_of g origin step 0 x) by (rewrite Hstart; auto).
  - pose proof (final_factor_bound _ (map_of g F) (orbit_ok g _ _) Hstep l HF Hl H0 (fun _ _ =>
      Hpos _ _ _ Hfactor) x). lra.
  - rewrite (rate_is_factor _ (map_of g F) (orbit_ok g _ _) Hstep l HF Hl H0 (fun _ _ =>
      Hpos _ _ _ Hfactor) _ z Hz).
    unfold map_of. lra.
Qed.
