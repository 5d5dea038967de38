(** The loop rules `contraction` and `affine`. If k rounds contract a ball and map it into itself,
    and k consecutive rounds of the loop are in the ball, the loop converges geometrically. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Analysis Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Rounds Ratios.
From Trilemma Require Import Steps Jets StepJets.
From Trilemma Require Spaces.
Local Open Scope R_scope.

Lemma abs_bounds x e : Rabs x <= e <-> - e <= x <= e.
Proof. unfold Rabs. case Rcase_abs; lra. Qed.

Lemma geometric_increments u C rho : 0 <= rho < 1 ->
  (forall t, Rabs (u (S t) - u t) <= C * rho ^ t) -> exists l, geometric (fun t => u t - l).
Proof.
  intros Hrho Hu. set (e t := C / (1 - rho) * rho ^ t).
  assert (Hstep : forall t, Rabs (u (S t) - u t) <= e t - e (S t)).
  { intros t. eapply Rle_trans; [apply Hu|]. right. unfold e. simpl. field. lra. }
  assert (Hpos : forall t, 0 <= e t).
  { intros t. unfold e, Rdiv. rewrite Rmult_comm, <- Rmult_assoc, (Rmult_comm _ C).
    apply Rmult_le_pos; [|left; apply Rinv_0_lt_compat; lra].
    exact (Rle_trans _ _ _ (Rabs_pos _) (Hu t)). }
  assert (Hnested : forall s t, (s <= t)%nat -> u s - e s <= u t - e t /\ u t + e t <= u s + e s).
  { induction 1 as [|t _ IH]; [lra|]. generalize (proj1 (abs_bounds _ _) (Hstep t)). lra. }
  assert (Hbound : forall t, is_upper_bound (fun v => exists s, v = u s - e s) (u t + e t)).
  { intros t v [s ->]. generalize (Hpos s) (Hpos t).
    destruct (Nat.le_ge_cases s t) as [?%Hnested|?%Hnested]; lra. }
  destruct (completeness _ (ex_intro _ _ (Hbound O))) as (l & Habove & Hleast);
    [now eexists; exists O|].
  exists l, (C / (1 - rho)), rho. split; [easy|]. intros t. apply abs_bounds.
  generalize (Habove _ (ex_intro _ t eq_refl)) (Hleast _ (Hbound t)). unfold e. lra.
Qed.

Lemma finite_choice m (P : nat -> R -> Prop) : (forall x, (x < m)%nat -> exists v, P x v) ->
  exists l, forall x, (x < m)%nat -> P x (l x).
Proof.
  induction m; intros HP; [now exists (fun _ => 0)|].
  destruct IHm as [l Hl], (HP m) as [v Hv]; auto. exists (fun x => if x =? m then v else l x).
  intros x Hx. destruct (Nat.eqb_spec x m) as [->|]; [easy | apply Hl; lia].
Qed.

Section Contractions.
Context {chosen : setting} {n : space}.

Lemma within_weaken y d e p q : within y d p q -> d <= e -> within y e p q.
Proof. intros Hd Hle j Hj%Hd. lra. Qed.

Lemma within_triangle y d e p q s : within y d p q -> within y e q s -> within y (d + e) p s.
Proof.
  intros Hd He j Hj. generalize (Hd j Hj) (He j Hj). rewrite !abs_bounds. unfold displacement.
  case Nat.eqb; lra.
Qed.

Section Orbit.
Variables (region : ball) (center start : L.function) (F : L.function -> L.function)
  (radius factor error : R) (k T : nat).
Notation in_ball := (in_ball region center radius).
Notation within := (within (pivot region)).
Let p := get_round start F.
Let q t := values (p t).

Hypotheses (Hn : (0 < n)%nat) (Hk : (0 < k)%nat) (Hfactor : 0 < factor < 1)
  (Herror : 0 <= error <= radius) (Hcenter : in_ball center)
  (Hdefined : forall f, in_ball f -> represents (advance F k f) (values (advance F k f)))
  (Hcontracts : forall f g e, in_ball f -> in_ball g -> within e (values f) (values g) ->
    within (factor * e) (values (advance F k f)) (values (advance F k g)))
  (Hdrift : within ((1 - factor) * error) (values (advance F k center)) (values center))
  (Hfirst : forall i, (i < k)%nat -> in_ball (p (i + T)%nat)).

Lemma later_round t : p (k + t)%nat = advance F k (p t).
Proof.
  generalize k. intros i. induction i as [|i IH]; [easy|]. exact (f_equal (advance F 1) IH).
Qed.

Lemma approaches_center t e : in_ball (p t) -> within e (q t) (values center) ->
  within (factor * e + (1 - factor) * error) (q (k + t)%nat) (values center).
Proof.
  intros Ht He. unfold q. rewrite later_round.
  exact (within_triangle _ _ _ _ _ _ (Hcontracts _ _ _ Ht Hcenter He) Hdrift).
Qed.

Lemma stays_in_ball t : (T <= t)%nat -> in_ball (p t).
Proof.
  induction t as [t IH] using lt_wf_ind. intros Ht. destruct (le_lt_dec (k + T) t).
  2: { replace t with (t - T + T)%nat by lia. apply Hfirst. lia. }
  specialize (IH (t - k)%nat ltac:(lia) ltac:(lia)). replace t with (k + (t - k))%nat by lia.
  pose proof (Hdefined _ IH) as Hnext. rewrite <- later_round in Hnext.
  split; [easy|]. split; [now apply round_distribution|].
  apply (within_weaken _ _ _ _ _ (approaches_center _ _ IH (proj2 (proj2 IH)))).
  clear - Hfactor Herror. nra.
Qed.

Lemma rounds_represent t : represents (p t) (q t).
Proof. apply (earlier_round _ _ t (t + T) Hn); [lia | apply stays_in_ball; lia]. Qed.

Let Hdist t : distribution n (q t) := round_distribution start F t Hn (rounds_represent t).

Lemma increments_vanish : exists C rho, 0 <= rho < 1 /\
  forall t, within (C * rho ^ t) (q (S t)) (q t).
Proof.
  set (rho := exp (ln factor / INR k)). pose proof (lt_0_INR k Hk) as Hcount.
  assert (Hpower : rho ^ k = factor).
  { unfold rho. rewrite exp_pow. rewrite <- (exp_ln factor) at 2 by lra. f_equal. field. lra. }
  assert (Hrho : 0 < rho < 1).
  { split; [apply exp_pos|]. apply Rnot_le_lt. intros Hle%(pow_R1_Rle _ k). lra. }
  clearbody rho. exists (/ rho ^ (k + T)), rho. split; [lra|].
  induction t as [t IH] using lt_wf_ind. destruct (le_lt_dec (k + T) t).
  - specialize (IH (t - k)%nat ltac:(lia)). apply Hcontracts in IH; [|apply stays_in_ball; lia ..].
    rewrite <- !later_round, Nat.add_succ_r in IH. replace t with (k + (t - k))%nat by lia.
    apply (within_weaken _ _ _ _ _ IH). rewrite (pow_add rho k (t - k)), Hpower. right. ring.
  - apply (within_weaken _ 1).
    + intros j Hj. apply abs_bounds. generalize (proj1 (Hdist t) j Hj) (proj1 (Hdist (S t)) j Hj)
        (mass_le_one _ _ _ (Hdist t) Hj) (mass_le_one _ _ _ (Hdist (S t)) Hj).
      unfold displacement. case Nat.eqb; lra.
    + replace (k + T)%nat with (k + T - t + t)%nat by lia.
      rewrite pow_add, Rinv_mult, Rmult_assoc, Rinv_l, Rmult_1_r,
        <- pow_inv by (apply pow_nonzero; lra).
      apply pow_R1_Rle. rewrite <- Rinv_1. apply Rinv_le_contravar; lra.
Qed.

Theorem contraction_settles : (forall t, (T <= t)%nat -> in_ball (p t)) /\ exists l, settles p l /\
  forall x, (x < n)%nat -> Rabs (l x - values center x) <= INR n * error.
Proof.
  split; [exact stays_in_ball|]. destruct increments_vanish as (C & rho & Hrho & Hsteps).
  destruct (finite_choice n (fun x v => geometric (fun t => q t x - v))) as [l Hl].
  { intros x Hx. apply (geometric_increments _ (INR n * C) rho Hrho). intros t.
    rewrite Rmult_assoc. now apply (within_entry (pivot region)). }
  exists l. split; [exists q; split; [exact rounds_represent | exact Hl]|]. intros x Hx.
  assert (Hnear : forall m,
    within (error + radius * factor ^ m) (q (m * k + T)%nat) (values center)).
  { induction m.
    - apply (within_weaken _ radius); [now apply stays_in_ball | simpl; lra].
    - apply approaches_center in IHm; [|apply stays_in_ball; lia]. rewrite Nat.add_assoc in IHm.
      apply (within_weaken _ _ _ _ _ IHm). right. simpl. ring. }
  pose proof Spaces.constant_converges as Hconstant.
  replace (INR n * error) with (INR n * (error + radius * 0)) by ring.
  apply (limit_le (fun m => Rabs (q (m * k + T)%nat x - values center x))
                  (fun m => INR n * (error + radius * factor ^ m))).
  - apply cv_cvabs, CV_minus; [|easy].
    apply (subsequence_converges (fun t => q t x)); [auto using geometric_converges | intros; nia].
  - apply CV_mult, CV_plus, CV_mult, powers_vanish; auto. lra.
  - intros m. apply (within_entry (pivot region)); auto. apply Hcenter.
Qed.

End Orbit.

(** ** The computation *)

Fixpoint distance y m (a b : nat -> estimate) :=
  match m with
  | O => integer 0
  | S j => larger (distance y j a b) (magnitude (if j =? y then integer 0 else minus (a j) (b j)))
  end.

Lemma near_distance y a b p q : near_all a p -> near_all b q ->
  exists d, near (distance y n a b) d /\ 0 <= d /\ within y d p q.
Proof.
  unfold near_all, within. generalize (n : nat) as m. induction m as [|m IH]; intros Ha Hb.
  { exists 0. split; [apply near_integer|]. split; [lra | easy]. }
  destruct IH as (d & Hd & Hpos & Hall); auto. exists (Rmax d (Rabs (displacement y p q m))).
  split; [|split; [exact (Rle_trans _ _ _ Hpos (Rmax_l _ _))|]].
  - apply near_larger, near_magnitude; [easy|]. unfold displacement.
    case Nat.eqb; [apply near_integer | apply near_minus; auto].
  - intros j Hj. destruct (Nat.eq_dec j m) as [->|]; [apply Rmax_r|].
    eapply Rle_trans; [apply Hall; lia | apply Rmax_l].
Qed.

(** Encloses [-e, e], and is exact if e is 0. *)
Definition plus_or_minus e := if is_nil e then e else between (opposite e) e.

Lemma near_plus_or_minus e v d : near e v -> Rabs d <= v -> near (plus_or_minus e) d.
Proof.
  intros He Hd%abs_bounds. unfold plus_or_minus. destruct is_nil eqn:E.
  - apply (near_nil _ _ He) in E. now replace d with v by lra.
  - apply (near_between _ _ _ _ _ (near_opposite _ _ He) He). now left.
Qed.

Definition factor_estimate (z : Z) := minus (integer 1) (inverse (integer z)).

(** A power of two z for which each row of slopes has a norm below 1 - 1 / z. *)
Definition find_factor y (a : nat -> jet) :=
  let norms := table (integer 0) (fun x => add_up n (fun j => magnitude (slopes (a x) j))) in
  find (fun z => (1 <? z)%Z && all_states (fun x =>
    (x =? y) || is_below (norms x) (factor_estimate z)))
    (map (fun i => 2 ^ Z.of_nat i)%Z (seq 1 40)).

Lemma find_factor_ok region center radius a P z : jets_ok region center radius (Some a) P ->
  find_factor (pivot region) a = Some z -> exists factor, near (factor_estimate z) factor /\
  0 < factor < 1 /\ forall f g e, in_ball region center radius f ->
    in_ball region center radius g ->
    within (pivot region) e (values f) (values g) ->
    within (pivot region) (factor * e) (values (P f)) (values (P g)).
Proof.
  intros [_ Ha] [_ [Hz%Z.ltb_lt%IZR_lt Hall]%andb_true_iff]%find_some.
  pose proof (near_minus _ _ _ _ (near_integer 1) (near_inverse _ _ (near_integer z))) as Hnear.
  assert (Hrange : 0 < 1 - / IZR z < 1).
  { generalize (Rinv_0_lt_compat (IZR z)) (Rinv_lt_contravar 1 (IZR z)). rewrite Rinv_1. lra. }
  exists (1 - / IZR z). split; [exact Hnear|]. split; [easy|]. intros f g e Hf Hg He x Hx.
  pose proof (Rle_trans _ _ _ (Rabs_pos _) (He x Hx)) as Hpos.
  generalize (all_states_sound _ Hall x Hx). unfold displacement at 1. destruct (x =? pivot region).
  { intros _. rewrite Rabs_R0. apply Rmult_le_pos; lra. }
  rewrite table_entry by easy. intros Hnorm.
  destruct (proj1 (proj2 (Ha x Hx)) f g Hf Hg) as (v & Hv & ->).
  apply (Rle_trans _ _ _ (sum_abs_le _ _ _ _ He)), Rmult_le_compat_r; [easy|]. left.
  refine (is_below_sound _ _ _ _ _ Hnear Hnorm). apply near_add_up. intros j Hj.
  now apply near_magnitude, Hv.
Qed.

Section Attempt.
Variables (term : step_term) (y : nat) (c : nat -> estimate) (power slack : Z)
  (rounds : nat -> nat -> option estimate).

Definition is_round_in_ball radius t :=
  match get_estimates (rounds t) with
  | Some e => is_below (distance y n e c) radius
  | None => false
  end.

Definition enclose_ball e :=
  table (integer 0) (fun x => plus (c x) (plus_or_minus (times (integer (Z.of_nat n)) e))).

Lemma near_ball e v p q : near e v -> near_all c q ->
  (forall x, (x < n)%nat -> Rabs (p x - q x) <= INR n * v) -> near_all (enclose_ball e) p.
Proof.
  intros He Hc Hclose. apply near_table. intros x Hx.
  replace (p x) with (q x + (p x - q x)) by ring.
  exact (near_plus _ _ _ _ (Hc x Hx)
    (near_plus_or_minus _ _ _ (near_times _ _ _ _ (near_count n) He) (Hclose x Hx))).
Qed.

(** The radius is power + 1/8 times the distance of round T from the center, plus 2^-slack. *)
Definition contract_ball T :=
  let k := S (Z.to_nat (power - 1)) in
  L.bind (get_estimates (rounds T)) (fun first =>
    let radius := plus (times (over (integer (8 * power + 1)) (integer 8)) (distance y n first c))
                       (inverse (integer (2 ^ slack))) in
    if forallb (fun i => is_round_in_ball radius (i + T)) (seq 0 k) then
    L.bind (advance_jets (Build_ball y (plus_or_minus radius)) term k c) (fun a =>
    L.bind (find_factor y a) (fun z =>
      let error := over (distance y n (fun x => center_value (a x)) c)
                        (minus (integer 1) (factor_estimate z)) in
      if is_below error radius
      then Some {| limit_masses := enclose_ball error; late_masses := enclose_ball radius |}
      else None))
    else None).

Lemma contract_ball_ok F start center T : denotes term F -> (0 < n)%nat ->
  represents center (values center) -> distribution n (values center) ->
    near_all c (values center) ->
  (forall t, function_ok (rounds t) (get_round start F t)) ->
  enclosure_ok T (contract_ball T) (get_round start F).
Proof.
  intros Hterm Hn Hcenter Hdist Hc Hrounds. unfold contract_ball.
  generalize (Nat.lt_0_succ (Z.to_nat (power - 1))).
  generalize (S (Z.to_nat (power - 1))). intros k Hk. cbv zeta.
  destruct (get_estimates (rounds T)) as [first|] eqn:E; [cbn [L.bind] | easy].
  set (r := plus (times _ (distance y n first c)) _).
  assert (exists radius, near r radius) as [radius Hr].
  { destruct (near_distance y _ _ _ _ (proj2 (get_estimates_ok (Hrounds T) E)) Hc) as (d & Hd & _).
    eexists. apply near_plus; [apply near_times; [apply near_over | exact Hd] | apply near_inverse];
      apply near_integer. }
  clearbody r. clear E first. set (region := Build_ball y _). destruct forallb eqn:E; [|easy].
  assert (Hfirst : forall i, (i < k)%nat ->
    in_ball region center radius (get_round start F (i + T))).
  { intros i Hi. generalize (proj1 (forallb_forall _ _) E i ltac:(apply in_seq; lia)).
    unfold is_round_in_ball. destruct get_estimates as [e|] eqn:Ei; [intros Hbelow | easy].
    destruct (get_estimates_ok (Hrounds _) Ei) as [Hround He].
    destruct (near_distance y _ _ _ _ He Hc) as (d & Hd & _ & Hwithin).
    split; [easy|]. split; [now apply round_distribution|].
    exact (within_weaken _ _ _ _ _ Hwithin (Rlt_le _ _ (is_below_sound _ _ _ _ Hd Hr Hbelow))). }
  assert (Hball : ball_ok region center radius).
  { split; [|intros d; now apply near_plus_or_minus]. split; [easy|]. split; [easy|]. intros j Hj.
    refine (Rle_trans _ _ _ _ (Rle_trans _ _ _ (Rabs_pos _) (proj2 (proj2 (Hfirst O Hk)) j Hj))).
    apply abs_bounds. unfold displacement. case Nat.eqb; lra. }
  clear E. generalize (advance_jets_ok region center radius Hball Hn term F k c Hterm Hc).
  destruct advance_jets as [a|]; [intros Ha; cbn [L.bind] | easy].
  destruct find_factor as [z|] eqn:E; [cbn [L.bind] | easy].
  destruct (find_factor_ok _ _ _ _ _ _ Ha E) as (factor & Hnear & Hfactor & Hcontracts).
  destruct (near_distance y (fun x => center_value (a x)) c (values (advance F k center)) _
    (fun x Hx => proj1 (proj2 Ha x Hx)) Hc) as (drift & Hdrift & Hpos & Hwithin).
  pose proof (near_over _ _ _ _ Hdrift (near_minus _ _ _ _ (near_integer 1) Hnear)) as Herror.
  destruct is_below eqn:Hbelow; [|easy]. apply (is_below_sound _ _ _ _ Herror Hr) in Hbelow.
  destruct (contraction_settles region center start F radius factor (drift / (1 - factor)) k T Hn Hk
    Hfactor) as (Hlate & l & Hl & Hclose);
    [ | apply Hball | apply Ha | exact Hcontracts | | exact Hfirst |].
  - split; [|lra]. apply Rmult_le_pos; [easy | left; apply Rinv_0_lt_compat; lra].
  - apply (within_weaken _ _ _ _ _ Hwithin). right. field. lra.
  - split; [exists l; split; [exact (near_ball _ _ _ _ Herror Hc Hclose) | exact Hl]|].
    intros t (Hround & Hmasses & Hinside)%Hlate. split; [exact Hround|].
    exact (near_ball _ _ _ _ Hr Hc (fun x => within_entry _ _ _ _ x Hmasses Hdist Hinside)).
Qed.

End Attempt.

(** The center is proportional to [weights]. Unless [is_exact], it is kept as intervals. *)
Definition contraction_rule term y (weights : list Z) (is_exact : bool) power slack : loop_rule :=
  match get_estimates (normalize (fun x => whole (nth x weights 0%Z))), 0 <? n with
  | Some c, true =>
      contract_ball term y (table (integer 0) (fun x => if is_exact then c x else blur (c x)))
        power slack
  | _, _ => fun _ _ => None
  end.

Theorem contraction_rule_ok y weights is_exact power slack {term F start} : denotes term F ->
  rule_ok (contraction_rule term y weights is_exact power slack) (L.loop start (fun p _ => F p)).
Proof.
  intros Hterm rounds Hrounds T. unfold contraction_rule.
  destruct get_estimates as [c|] eqn:E; [|easy]. destruct (Nat.ltb_spec 0 n) as [Hn|]; [|easy].
  destruct (get_estimates_ok (normalize_ok (fun x => whole_ok (nth x weights 0%Z))) E)
    as [Hcenter Hc].
  eapply contract_ball_ok; [exact Hterm | easy | exact Hcenter | | | exact Hrounds].
  - exact (normalize_distribution _ Hn (represents_reward _ _ Hcenter)).
  - apply near_table. intros x Hx. destruct is_exact; [|apply near_blur]; auto.
Qed.

End Contractions.
