(** The loop rule `trap`. Take the region in which the odds of each state against the leader are at
    most those of one round. If each state with mass is tied with the leader, or has a smaller
    factor on the region, the loop stays in the region and the untied states decay. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Analysis Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Rounds Ratios Steps Factors.
Local Open Scope R_scope.

Section Traps.
Context {chosen : setting} {n : space}.

(** An estimate below 1 is not sufficient: the bound must be uniform on the region. *)
Let max_ratio := 1 - / 1000000000000.
Definition max_ratio_estimate := minus (integer 1) (inverse (integer 1000000000000)).

Section Leader.
Variables (a : factor) (y : nat) (start current : nat -> estimate).

Definition enclose_region :=
  let odds := table (integer 0) (fun x =>
    if x =? y then integer 1 else
    if are_tied a x y then over (start x) (start y) else
    if is_nil (start x) then integer 0 else between (integer 0) (over (current x) (current y))) in
  let total := add_up n odds in
  table (integer 0) (fun x => over (odds x) total).

Definition is_trapped :=
  let g := enclose a enclose_region in
  is_below (integer 0) (start y) && are_tied a y y && all_states (fun x =>
    are_tied a x y || is_nil (start x) || is_below (g x) (times max_ratio_estimate (g y))).

Variables (G : (nat -> R) -> nat -> R) (q : nat -> nat -> R) (T : nat).
Hypotheses (Hy : (y < n)%nat) (HG : describes a G) (Hq : multiplies G q)
  (Hstart : near_all start (q O)) (Hcurrent : near_all current (q T)) (Hleader : 0 < q O y).

Let odds t x := q t x / q t y.
Let leader_positive := mass_stays_positive a G q y HG Hq Hy Hleader.
Let Hdist := round_is_distribution G q Hq.

Lemma odds_nonnegative t x : (x < n)%nat -> 0 <= odds t x.
Proof. intros. apply Rmult_le_pos; [now apply Hdist | left; now apply Rinv_0_lt_compat]. Qed.

Lemma odds_step t x : (x < n)%nat -> odds (S t) x = odds t x * (G (q t) x / G (q t) y).
Proof.
  intros Hx. unfold odds. rewrite !(round_multiplies _ _ Hq) by easy. unfold Rdiv.
  rewrite Rinv_mult. ring.
Qed.

Lemma tied_odds t x : (x < n)%nat -> are_tied a x y = true -> odds t x = odds O x.
Proof.
  intros Hx Htied. induction t; [easy|].
  rewrite odds_step, IHt, (factor_tied _ _ HG _ x y) by auto. field. now apply Rgt_not_eq, HG.
Qed.

Lemma zero_odds t x : (x < n)%nat -> is_nil (start x) = true -> odds t x = 0.
Proof.
  intros Hx Hnil. unfold odds.
  rewrite (mass_stays_zero G q x Hq Hx (near_nil _ _ (Hstart x Hx) Hnil)). apply Rmult_0_l.
Qed.

Lemma near_region t : (forall x, (x < n)%nat -> odds t x <= odds T x) ->
  near_all enclose_region (q t).
Proof.
  intros Hbelow. unfold enclose_region. set (e := table _ (fun x => if x =? y then _ else _)).
  pose proof (leader_positive t) as Hpos. assert (He : near_all e (odds t)).
  { apply near_table. intros x Hx. destruct (Nat.eqb_spec x y) as [->|_].
    { unfold odds, Rdiv. rewrite Rinv_r by lra. apply near_integer. }
    destruct are_tied eqn:Htied; [rewrite tied_odds by easy; apply near_over; auto|].
    destruct is_nil eqn:Hnil; [rewrite zero_odds by easy; apply near_integer|].
    apply (near_between _ _ 0 (odds T x)); [apply near_integer | apply near_over; auto|].
    auto using odds_nonnegative. }
  clearbody e. apply near_table. intros x Hx. replace (q t x) with (odds t x / sum n (odds t)).
  { apply near_over; [auto | now apply near_add_up]. }
  rewrite (sum_eq _ _ (fun z => / q t y * q t z)), sum_scale, (proj2 (Hdist t))
    by (intros; apply Rmult_comm).
  unfold odds. field. lra.
Qed.

Hypothesis Htrapped : forall x, (x < n)%nat -> are_tied a x y || is_nil (start x) ||
  is_below (enclose a enclose_region x)
    (times max_ratio_estimate (enclose a enclose_region y)) = true.

Lemma odds_shrink t x : (forall x, (x < n)%nat -> odds t x <= odds T x) -> (x < n)%nat ->
  are_tied a x y = false -> odds (S t) x <= max_ratio * odds t x.
Proof.
  intros Hbox%near_region Hx Htied. generalize (Htrapped x Hx). rewrite Htied.
  intros [Hnil|Hbelow]%orb_true_iff; [rewrite !zero_odds by easy; lra|].
  pose proof (factor_enclosed _ _ HG _ _ (Hdist t) Hbox) as Hg.
  apply (is_below_sound _ _ (G (q t) x) (max_ratio * G (q t) y)) in Hbelow; [|auto|].
  - rewrite odds_step, Rmult_comm by easy. apply Rmult_le_compat_r; [now apply odds_nonnegative|].
    replace max_ratio with (max_ratio / 1) by field. apply quotient_le; [now apply HG | lra ..].
  - apply near_times; [|auto]. apply near_minus, near_inverse; apply near_integer.
Qed.

Lemma stays_in_region t : (T <= t)%nat -> forall x, (x < n)%nat -> odds t x <= odds T x.
Proof.
  induction 1 as [|t _ IH]; intros x Hx; [lra|]. destruct (are_tied a x y) eqn:Htied.
  - rewrite (tied_odds (S t)), (tied_odds T) by easy. lra.
  - generalize (odds_shrink t x IH Hx Htied) (IH x Hx) (odds_nonnegative t x Hx).
    unfold max_ratio. lra.
Qed.

Lemma trapped_states x : (x < n)%nat ->
  if are_tied a x y then keeps_ratio q x y else geometric (fun t => q t x).
Proof.
  intros Hx. assert (Hmass : forall t, q t x = odds t x * q t y).
  { intros t. unfold odds. field. apply Rgt_not_eq, leader_positive. }
  destruct (are_tied a x y) eqn:Htied.
  { intros t. rewrite !Hmass, (tied_odds t) by easy. ring. }
  destruct (eventually_bounded (fun t => odds t x) max_ratio T) as [C HC].
  - unfold max_ratio. lra.
  - intros t Ht. apply odds_shrink; auto using stays_in_region.
  - exists C, max_ratio. split; [unfold max_ratio; lra|]. intros t.
    rewrite Rabs_pos_eq by now apply Hdist. eapply Rle_trans; [|apply HC].
    rewrite Hmass, <- Rmult_1_r. apply Rmult_le_compat_l; [now apply odds_nonnegative|].
    now apply (mass_le_one n).
Qed.

End Leader.

Definition trap_rule term y : loop_rule := fun rounds T =>
  match get_factor term, get_estimates (rounds O), get_estimates (rounds T) with
  | Some a, Some start, Some current =>
      if (y <? n) && is_trapped a y start current
      then Some {| limit_masses := condition_on (fun x => are_tied a x y) start;
                   late_masses := enclose_region a y start current |}
      else None
  | _, _, _ => None
  end.

Theorem trap_rule_ok (y : nat) {term F start} : denotes term F ->
  rule_ok (trap_rule term y) (L.loop start (fun p _ => F p)).
Proof.
  intros Hterm rounds Hrounds T. unfold trap_rule. destruct get_factor as [a|] eqn:Ha; [|easy].
  destruct (get_estimates (rounds O)) as [first|] eqn:Efirst; [|easy].
  destruct (get_estimates (rounds T)) as [current|] eqn:Ecurrent; [|easy].
  destruct (get_estimates_ok (Hrounds _) Efirst) as [Hstart Hfirst].
  destruct (get_estimates_ok (Hrounds _) Ecurrent) as [_ Hcurrent].
  destruct (_ && _) eqn:E; [|easy].
  apply andb_true_iff in E as [Hy%Nat.ltb_lt [[Hpos Hself]%andb_true_iff Hall]%andb_true_iff].
  apply (is_below_sound _ _ _ _ (near_integer 0) (Hfirst y Hy)) in Hpos.
  pose proof (all_states_sound _ Hall) as Htrapped.
  destruct (get_factor_ok start Hterm Ha ltac:(lia) Hstart) as (G & HG & Hdefined & Hq). split.
  - eexists. split; [exact (near_condition_on _ _ _ Hfirst)|]. eexists. split; [exact Hdefined|].
    apply (geometric_convergence n _ (round_is_distribution _ _ Hq) _ y); auto.
    exact (trapped_states a y first current G _ _ Hy HG Hq Hfirst Hcurrent Hpos Htrapped).
  - intros t Ht. split; [apply Hdefined|].
    exact (near_region a y first current G _ _ Hy HG Hq Hfirst Hcurrent Hpos t
      (stays_in_region a y first current G _ _ Hy HG Hq Hfirst Hcurrent Hpos Htrapped t Ht)).
Qed.

End Traps.
