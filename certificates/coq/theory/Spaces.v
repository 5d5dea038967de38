(** The functions that give the terms of general proofs their values. A state is an element of a
    finite type here, so no statement needs a bound on an index. *)
From Coq Require Import Reals List Bool Lra Lia Psatz Classical FunctionalExtensionality.
From Flocq Require Raux.
From Trilemma Require Import Weights Loop Language.
Local Open Scope R_scope.

Class inhabited_space {n : space} := has_state : (0 < n)%nat.

Lemma decide_iff P : decide P = true <-> P.
Proof. now destruct (decide_spec P). Qed.

Lemma decide_ext P Q : (P <-> Q) -> decide P = decide Q.
Proof. destruct (decide_spec P), (decide_spec Q); tauto. Qed.

Definition ind (b : bool) := if b then 1 else 0.

Lemma ind_bounds b : 0 <= ind b <= 1.
Proof. destruct b; simpl; lra. Qed.

(** ** Numbers *)

Definition integral (r : R) := exists z, r = IZR z.
Definition natural (r : R) := exists k, r = INR k.
Definition to_count (r : R) := Z.to_nat (Raux.Zfloor r).

Lemma to_count_INR k : to_count (INR k) = k.
Proof. unfold to_count. now rewrite INR_IZR_INZ, Raux.Zfloor_IZR, Nat2Z.id. Qed.

Lemma natural_INR k : natural (INR k).
Proof. now exists k. Qed.

Lemma natural_iff r : natural r <-> integral r /\ 0 <= r.
Proof.
  split; [intros [k ->]; split; [eexists; apply INR_IZR_INZ | apply pos_INR]|].
  intros [[z ->] Hz%le_IZR]. exists (Z.to_nat z). now rewrite INR_IZR_INZ, Z2Nat.id.
Qed.

(** A power of an atom. The exponent 0 arises from u / u, so it gives 0 at 0 as all others do. *)
Definition atom_power (u : R) k := if decide (u = 0) then 0 else powerRZ u k.
Definition natural_power u r := if decide (natural r) then u ^ to_count r else 1.
Definition log_abs u := ln (Rabs u).
Definition ceiling u := - IZR (Raux.Zfloor (- u)).
Definition binomial_mass trials v k :=
  Rmax 0 (Language.value (Language.binomial_cdf (Some trials) (Some v) (Some k))).

Lemma atom_power_zero k : atom_power 0 k = 0.
Proof. unfold atom_power. now rewrite decide_true. Qed.

Lemma atom_power_nonzero u k : u <> 0 -> atom_power u k = powerRZ u k.
Proof. intros. unfold atom_power. now rewrite decide_false. Qed.

Lemma atom_power_add u j k : atom_power u (j + k) = atom_power u j * atom_power u k.
Proof. unfold atom_power. case decide_spec; intros; [ring | now apply powerRZ_add]. Qed.

Lemma atom_power_one u : atom_power u 1 = u.
Proof. unfold atom_power. case decide_spec; simpl; intros; lra. Qed.

Lemma atom_power_opp u k : atom_power u (- k) = / atom_power u k.
Proof. unfold atom_power. case decide; [now rewrite Rinv_0 | apply powerRZ_neg']. Qed.

Lemma atom_power_RZ u k : k <> 0%Z -> atom_power u k = powerRZ u k.
Proof.
  intros Hk. unfold atom_power. case decide_spec; [intros -> | easy].
  destruct k; simpl; [easy | |]; now rewrite pow_i, ?Rinv_0 by lia.
Qed.

Lemma natural_power_INR u k : natural_power u (INR k) = u ^ k.
Proof. unfold natural_power. now rewrite decide_true, to_count_INR by apply natural_INR. Qed.

Lemma ceiling_bounds u : u <= ceiling u < u + 1.
Proof.
  unfold ceiling. pose proof (Raux.Zfloor_lb (- u)). pose proof (Raux.Zfloor_ub (- u)). lra.
Qed.

Lemma ceiling_integral u : integral (ceiling u).
Proof. eexists. symmetry. apply opp_IZR. Qed.

Lemma ceiling_unique u z : u <= IZR z < u + 1 -> ceiling u = IZR z.
Proof.
  intros. unfold ceiling. rewrite (Raux.Zfloor_imp (- z)); rewrite ?plus_IZR, opp_IZR; lra.
Qed.

Lemma log_abs_zero : log_abs 0 = 0.
Proof. unfold log_abs, ln. rewrite Rabs_R0. destruct Rlt_dec; [exfalso; lra | easy]. Qed.

Lemma log_abs_positive u : 0 < u -> log_abs u = ln u.
Proof. intros. unfold log_abs. now rewrite Rabs_pos_eq by lra. Qed.

Definition limit_value (u : nat -> R) :=
  match ClassicalDedekindReals.sig_not_dec (Cauchy_crit u) with
  | left converges => proj1_sig (R_complete _ (NNPP _ converges))
  | right _ => 0
  end.

Lemma limit_value_spec u l : Un_cv u l -> limit_value u = l.
Proof.
  intros Hl. unfold limit_value.
  destruct ClassicalDedekindReals.sig_not_dec as [|[]]; [|apply CV_Cauchy; eauto].
  destruct R_complete. eapply UL_sequence; eauto.
Qed.

Lemma constant_converges c : Un_cv (fun _ => c) c.
Proof. intros eps Heps. exists O. intros. now rewrite R_dist_eq. Qed.

(** The sum of a^i b^j over i + j = k - 1. *)
Fixpoint mixed_powers (a b : R) k := match k with O => 0 | S j =>
  a * mixed_powers a b j + b ^ j end.

Section Spaces.
Context {n : space} {inhabited : inhabited_space}.

(** ** States and sums *)

Definition point := {i | (i <= pred n)%nat}.
Definition index (x : point) := proj1_sig x.
Definition point_at i : point := exist _ (Nat.min i (pred n)) (Nat.le_min_r _ _).

Lemma index_bound x : (index x < n)%nat.
Proof. pose proof has_state. destruct x. simpl. lia. Qed.

Lemma index_at i : (i < n)%nat -> index (point_at i) = i.
Proof. simpl. lia. Qed.

Lemma index_injective x y : index x = index y -> x = y.
Proof. destruct x, y. simpl. intros ->. f_equal. apply Peano_dec.le_unique. Qed.

Lemma at_index x : point_at (index x) = x.
Proof. apply index_injective, index_at, index_bound. Qed.

Definition total (f : point -> R) := sum n (fun i => f (point_at i)).

Lemma total_ext f h : (forall x, f x = h x) -> total f = total h.
Proof. intros. now apply sum_eq. Qed.

Lemma total_plus f h : total (fun x => f x + h x) = total f + total h.
Proof. apply sum_plus. Qed.

Lemma total_scale c f : total (fun x => c * f x) = c * total f.
Proof. apply sum_scale. Qed.

Lemma total_le f h : (forall x, f x <= h x) -> total f <= total h.
Proof. intros. now apply sum_le. Qed.

(** These three reduce a statement on sums to one on their terms. *)
Lemma total_scaled c f h : (forall x, h x = c * f x) -> total h = c * total f.
Proof. intros. rewrite <- total_scale. now apply total_ext. Qed.

Lemma total_linear a b f f' h :
  (forall x, h x = a * f x + b * f' x) -> total h = a * total f + b * total f'.
Proof. intros. rewrite <- !total_scale, <- total_plus. now apply total_ext. Qed.

Lemma total_zero f : (forall x, f x = 0) -> total f = 0.
Proof. intros Hf. rewrite (total_scaled 0 f); [ring | intros; rewrite Hf; ring]. Qed.

Lemma total_nonneg f : (forall x, 0 <= f x) -> 0 <= total f.
Proof. intros. now apply sum_nonneg. Qed.

Lemma term_le_total f y : (forall x, 0 <= f x) -> f y <= total f.
Proof.
  intros. rewrite <- (at_index y). apply (term_le_sum n (fun i => f (point_at i)));
    auto using index_bound.
Qed.

Lemma total_positive f y : (forall x, 0 <= f x) -> 0 < f y -> 0 < total f.
Proof. intros Hf. pose proof (term_le_total f y Hf). lra. Qed.

Lemma positive_term f : 0 < total f -> exists x, 0 < f x.
Proof.
  intros Hf. apply NNPP. intros Hnone. rewrite <- (total_zero (fun _ => 0)) in Hf by easy.
  apply (Rlt_not_le _ _ Hf), total_le. intros x. apply Rnot_lt_le. eauto.
Qed.

Lemma total_single f y : (forall x, x <> y -> f x = 0) -> total f = f y.
Proof.
  intros Hf. enough (Hm : forall m, (m <= n)%nat ->
    sum m (fun i => f (point_at i)) = if le_lt_dec m (index y) then 0 else f y).
  { unfold total. rewrite Hm by auto. pose proof (index_bound y). destruct le_lt_dec; [lia | easy].
    }
  induction m; intros Hm; [easy|]. cbn [sum]. rewrite IHm by lia.
  destruct (Nat.eq_dec m (index y)) as [->|Hne];
    [rewrite at_index | rewrite (Hf (point_at m)) by (intros <-; now rewrite index_at in Hne)];
    repeat destruct le_lt_dec; lia || lra.
Qed.

Lemma total_swap (f : point -> point -> R) :
  total (fun x => total (f x)) = total (fun y => total (fun x => f x y)).
Proof.
  unfold total at 1 4. generalize (n : nat) at 1 2. intros m.
  induction m; cbn [sum]; [now rewrite total_zero | now rewrite total_plus, IHm].
Qed.

Lemma total_constant c : total (fun _ => c) = INR n * c.
Proof. unfold total. generalize (n : nat). induction n0; [simpl | rewrite S_INR; simpl]; lra. Qed.

Lemma total_converges u l :
  (forall x, Un_cv (fun t => u t x) (l x)) -> Un_cv (fun t => total (u t)) (total l).
Proof.
  intros Hu. unfold total. generalize (n : nat). intros m.
  induction m; [apply (constant_converges 0) | now apply CV_plus].
Qed.

Definition total_over (A : point -> bool) f := total (fun x => ind (A x) * f x).

(** ** Maximisers *)

Fixpoint choice_below (f : point -> R) (A : point -> bool) m :=
  match m with
  | O => point_at 0
  | S i => let c := choice_below f A i in
    if A (point_at i) && (negb (A c) || decide (f c < f (point_at i))) then point_at i else c
  end.
Definition choice f A := choice_below f A n.

Lemma choice_spec f A z : A z = true -> A (choice f A) = true /\ f z <= f (choice f A).
Proof.
  rewrite <- (at_index z). generalize (index z) (index_bound z). unfold choice.
  generalize (n : nat) at 1 2 3. intros m. induction m; intros i Hi Hz; [lia|]. cbn [choice_below].
  set (c := choice_below f A m) in *. destruct (Nat.eq_dec i m) as [->|].
  - rewrite Hz. destruct (A c) eqn:E; [case decide_spec|]; simpl; split; auto; lra.
  - destruct (IHm i) as [Hc ?]; [lia | easy |]. rewrite Hc.
    destruct (A (point_at m)) eqn:E; [case decide_spec|]; simpl; split; auto; lra.
Qed.

(** ** Distributions and loops *)

Definition is_distribution (p : point -> R) := (forall x, 0 <= p x) /\ total p = 1.
Definition uniform (_ : point) := / INR n.
Definition or_uniform p := if decide (is_distribution p) then p else uniform.

Lemma uniform_positive x : 0 < uniform x.
Proof. apply Rinv_0_lt_compat, lt_0_INR, has_state. Qed.

Lemma uniform_distribution : is_distribution uniform.
Proof.
  split; [left; apply uniform_positive|]. unfold uniform. rewrite total_constant.
  apply Rinv_r, Rgt_not_eq, lt_0_INR, has_state.
Qed.

Lemma or_uniform_distribution p : is_distribution (or_uniform p).
Proof. unfold or_uniform. case decide_spec; auto using uniform_distribution. Qed.

Lemma or_uniform_id p : is_distribution p -> or_uniform p = p.
Proof. intros. unfold or_uniform. now rewrite decide_true. Qed.

Lemma or_uniform_positive p : (forall x, 0 < p x) -> forall x, 0 < or_uniform p x.
Proof. unfold or_uniform. case decide; auto using uniform_positive. Qed.

Lemma mass_bounds p x : is_distribution p -> 0 <= p x <= 1.
Proof. intros [Hp <-]. auto using term_le_total. Qed.

Lemma some_mass p : is_distribution p -> exists x, 0 < p x.
Proof. intros [_ Hp]. apply positive_term. lra. Qed.

Lemma total_over_bounds A p : is_distribution p -> 0 <= total_over A p <= 1.
Proof.
  intros [Hp <-]. split; [apply total_nonneg | apply total_le]; intros x; specialize (Hp x);
    destruct (A x); simpl; lra.
Qed.

Fixpoint orbit start (step : (point -> R) -> nat -> point -> R) t :=
  or_uniform match t with O => start | S s => step (orbit start step s) s end.

Lemma orbit_distribution start step t : is_distribution (orbit start step t).
Proof. destruct t; apply or_uniform_distribution. Qed.

Definition round_at (q : nat -> point -> R) r :=
  or_uniform (if decide (natural r) then q (to_count r) else uniform).

Lemma round_at_orbit start step t : round_at (orbit start step) (INR t) = orbit start step t.
Proof.
  unfold round_at. rewrite decide_true, to_count_INR by apply natural_INR.
  apply or_uniform_id, orbit_distribution.
Qed.

Definition tends_to (q : nat -> point -> R) l := forall x, Un_cv (fun t => q t x) (l x).
Definition converges q := exists l, tends_to q l.
Definition limit_table (q : nat -> point -> R) := or_uniform (fun x => limit_value (fun t =>
  q t x)).

Lemma limit_distribution q l : (forall t, is_distribution (q t)) -> tends_to q l ->
  is_distribution l.
Proof.
  intros Hq Hl. split.
  - intros x. apply (@Rle_cv_lim (fun _ => 0) (fun t => q t x)); auto using constant_converges.
    intros. apply Hq.
  - apply (UL_sequence (fun t => total (q t))); [now apply total_converges|].
    apply (Un_cv_ext (fun _ => 1)); [intros; symmetry; apply Hq | apply constant_converges].
Qed.

Lemma limit_table_spec q l : (forall t, is_distribution (q t)) -> tends_to q l -> limit_table q = l.
Proof.
  intros Hq Hl. rewrite <- (or_uniform_id l) by now apply (limit_distribution q).
  unfold limit_table. f_equal. extensionality x. now apply limit_value_spec.
Qed.

(** ** Weights. Each is 1 unless its masses can be normalised and its pool is a positive integer. *)

Definition pool_weight (p r : point -> R) k x :=
  weight n (fun i => p (point_at i)) (fun i => r (point_at i)) k (index x).

Definition mass_below (p r : point -> R) x := total_over (fun z => decide (0 < r x - r z)) p.
Definition mass_up_to (p r : point -> R) x := total_over (fun z => decide (0 <= r x - r z)) p.
Definition best_weight p r k x := mixed_powers (mass_below p r x) (mass_up_to p r x) k.

Definition scaled (p : point -> R) x := p x / total p.
Definition curates p K := (forall x, 0 <= p x) /\ 0 < total p /\ natural K /\ 1 <= K.
Definition weigh (w : (point -> R) -> (point -> R) -> nat -> point -> R) p r K :=
  if decide (curates p K) then w (scaled p) r (to_count K) else fun _ => 1.

Lemma scaled_distribution p : (forall x, 0 <= p x) -> 0 < total p -> is_distribution (scaled p).
Proof.
  intros Hp Hsum. unfold scaled. split.
  - intros x. apply Rmult_le_pos; [auto | left; now apply Rinv_0_lt_compat].
  - rewrite (total_scaled (/ total p) p); [field | intros]; lra.
Qed.

Lemma scaled_id p : is_distribution p -> scaled p = p.
Proof. intros [_ Hp]. extensionality x. unfold scaled. rewrite Hp. field. Qed.

Lemma weigh_distribution w p r k : is_distribution p -> (1 <= k)%nat ->
  weigh w p r (INR k) = w p r k.
Proof.
  intros Hp Hk%le_INR. unfold weigh. rewrite decide_true, scaled_id, to_count_INR; auto.
  destruct Hp. repeat split; auto using natural_INR. lra.
Qed.

(** What holds of the weights for all distributions and pools, and of 1, holds always. *)
Lemma weigh_cases (P : (point -> R) -> Prop) w p r K : P (fun _ => 1) ->
  (forall k, 0 < total p -> is_distribution (scaled p) -> (1 <= k)%nat -> P (w (scaled p) r k)) ->
  P (weigh w p r K).
Proof.
  intros Hone Hw. unfold weigh. case decide_spec; [intros (Hp & Hsum & [k ->] & Hk) | easy].
  rewrite to_count_INR. apply Hw; auto using scaled_distribution. now apply INR_le.
Qed.

Lemma indexed_distribution p : is_distribution p -> distribution n (fun i => p (point_at i)).
Proof. intros [Hp Hone]. now split. Qed.

Lemma pool_weight_positive p r K x : 0 < weigh pool_weight p r K x.
Proof.
  apply (weigh_cases (fun h => 0 < h x)); [lra|]. intros.
  apply weights_are_positive; auto using indexed_distribution, index_bound.
Qed.

Lemma mixed_powers_nonneg a b k : 0 <= a -> 0 <= b -> 0 <= mixed_powers a b k.
Proof. intros Ha Hb. induction k; simpl; [|pose proof (pow_le b k Hb)]; nra. Qed.

Lemma mixed_powers_law a b k : (b - a) * mixed_powers a b k = b ^ k - a ^ k.
Proof. induction k; simpl; nra. Qed.

Lemma best_weight_nonneg p r K x : 0 <= weigh best_weight p r K x.
Proof.
  apply (weigh_cases (fun h => 0 <= h x)); [lra|]. intros.
  apply mixed_powers_nonneg; now apply total_over_bounds.
Qed.

(** ** Reward levels *)

Definition lower_set (r : point -> R) (A : point -> bool) :=
  forall x y, A x = true -> r y <= r x -> A y = true.

Lemma level_induction r (P : (point -> bool) -> Prop) : P (fun _ => false) ->
  (forall x, P (fun z => decide (0 < r x - r z)) -> P (fun z => decide (0 <= r x - r z))) ->
  forall A, lower_set r A -> P A.
Proof.
  intros Hempty Hstep. enough (Hm : forall m A, total_over A (fun _ => 1) < INR m ->
    lower_set r A -> P A).
  { intros A. apply (Hm (S n)). rewrite S_INR. apply Rle_lt_trans with (total (fun _ => 1)).
    - apply total_le. intros x. destruct (A x); simpl; lra.
    - rewrite total_constant. lra. }
  induction m; intros A Hsize HA.
  { destruct (Rlt_not_le _ _ Hsize). apply total_nonneg. intros x. destruct (A x); simpl; lra. }
  destruct (classic (exists z, A z = true)) as [[z Hz] | Hnone].
  2: { replace A with (fun _ : point => false); [easy|]. extensionality z.
       destruct (A z) eqn:E; [destruct Hnone; eauto | easy]. }
  destruct (choice_spec r A z Hz) as [Hc _]. pose proof (choice_spec r A) as Hmax.
  set (c := choice r A) in *. clearbody c.
  assert (E : A = fun z => decide (0 <= r c - r z)).
  { extensionality y. apply eq_true_iff_eq. rewrite decide_iff.
    split; [intros [_ ?]%Hmax; lra | intros; apply (HA c); [easy | lra]]. }
  rewrite E in Hsize |- *. apply Hstep, IHm; [|intros x y; rewrite !decide_iff; lra].
  rewrite S_INR in Hsize. eapply Rplus_lt_reg_r, Rle_lt_trans; [|exact Hsize].
  pose proof (term_le_total (fun z => 1 * (ind (decide (0 <= r c - r z)) * 1) +
    -1 * (ind (decide (0 < r c - r z)) * 1)) c) as Hterm.
  rewrite total_plus, !total_scale, (decide_true (0 <= _)), (decide_false (0 < _)) in Hterm by lra.
  unfold total_over. lapply Hterm; [simpl; lra|]. intros y. do 2 case decide_spec; simpl; lra.
Qed.

(** The sum of p f over the level of x is at most c if f (b - a) is, where a and b are the masses
    below that level and up to it. *)
Lemma level_total p r f x c : (forall z, 0 <= p z) ->
  (mass_up_to p r x = mass_below p r x -> 0 <= c) ->
  (forall z, r z = r x -> 0 < p z -> (mass_up_to p r x - mass_below p r x) * f z <= c) ->
  mass_up_to (fun z => p z * f z) r x - mass_below (fun z => p z * f z) r x <= c.
Proof.
  intros Hp Hzero Hf. set (w z := ind (decide (r z = r x)) * p z).
  assert (Hlevel : forall h, mass_up_to h r x - mass_below h r x =
    total (fun z => ind (decide (r z = r x)) * h z)).
  { intros h. symmetry. erewrite (total_linear 1 (-1)) with
      (f := fun z => ind (decide (0 <= r x - r z)) * h z)
      (f' := fun z => ind (decide (0 < r x - r z)) * h z).
    - unfold mass_up_to, mass_below, total_over. ring.
    - intros z. do 3 case decide_spec; simpl; lra. }
  assert (Hw : forall z, 0 <= w z) by (intros; apply Rmult_le_pos; [apply ind_bounds | easy]).
  pose proof (Hlevel p) as Hmass. fold w in Hmass. rewrite Hmass in Hf. rewrite Hlevel.
  destruct (total_nonneg w Hw) as [Hpos | Hnil].
  - apply (Rmult_le_reg_l _ _ _ Hpos). rewrite (Rmult_comm _ c), <- (total_scale c), <- total_scale.
    apply total_le. intros z. specialize (Hf z). unfold w at 2. case decide_spec; simpl; [|lra].
    intros E. destruct (Hp z) as [Hz | <-]; [specialize (Hf E Hz); nra | lra].
  - rewrite total_zero; [lra|]. intros z. pose proof (term_le_total w z Hw). specialize (Hw z).
    rewrite <- Rmult_assoc. fold (w z). replace (w z) with 0; lra.
Qed.

Lemma telescope p r f (F : R -> R) A : (forall z, 0 <= p z) -> lower_set r A ->
  (forall x, 0 < p x ->
    (mass_up_to p r x - mass_below p r x) * f x <= F (mass_up_to p r x) - F (mass_below p r x)) ->
  total_over A (fun z => p z * f z) <= F (total_over A p) - F 0.
Proof.
  intros Hp HA Hf. pattern A. revert A HA. apply level_induction.
  { unfold total_over. rewrite !total_zero; simpl; intros; lra. }
  intros x. pose proof (level_total p r f x (F (mass_up_to p r x) - F (mass_below p r x)) Hp) as H.
  lapply H; [clear H; intros H | intros ->; lra]. lapply H; [unfold mass_up_to, mass_below; lra|].
  intros z E Hz%Hf. unfold mass_up_to, mass_below in *. now rewrite E in Hz.
Qed.

Lemma best_lower_total p r k A : (forall z, 0 <= p z) -> (1 <= k)%nat -> lower_set r A ->
  total_over A (fun z => p z * best_weight p r k z) = total_over A p ^ k.
Proof.
  intros Hp Hk HA. pose proof (telescope p r (best_weight p r k) (fun u => u ^ k) A Hp HA) as Hle.
  pose proof (telescope p r (fun z => - best_weight p r k z) (fun u => - u ^ k) A Hp HA) as Hge.
  cbv beta in *. rewrite pow_i in * by easy. unfold total_over at 1 in Hge.
  rewrite (total_scaled (-1) (fun z => ind (A z) * (p z * best_weight p r k z))) in Hge
    by (intros; ring).
  pose proof (fun x => mixed_powers_law (mass_below p r x) (mass_up_to p r x) k) as Hlaw.
  lapply Hle; [lapply Hge; [unfold total_over; lra|] |]; intros x _; specialize (Hlaw x);
    unfold best_weight; lra.
Qed.

Lemma total_over_all f : total_over (fun _ => true) f = total f.
Proof. apply total_ext. simpl. intros. ring. Qed.

Definition averages_one (w : (point -> R) -> (point -> R) -> nat -> point -> R) :=
  forall p r k, is_distribution p -> (1 <= k)%nat -> total (fun x => p x * w p r k x) = 1.

Lemma pool_weight_average : averages_one pool_weight.
Proof.
  intros p r k Hp%indexed_distribution Hk.
  rewrite <- (weights_average_one n _ (fun i => r (point_at i)) Hp k Hk). apply sum_eq.
  intros i Hi. unfold pool_weight. now rewrite index_at.
Qed.

Lemma best_weight_average : averages_one best_weight.
Proof.
  intros p r k [Hp Hone] Hk.
  now rewrite <- total_over_all, best_lower_total, total_over_all, Hone, pow1.
Qed.

Lemma weigh_average w p r K c m : averages_one w -> (forall x, p x = c * m x) ->
  total (fun x => m x * weigh w p r K x) = total m.
Proof.
  intros Hw Hm. apply (weigh_cases (fun h => total (fun x => m x * h x) = total m)).
  { apply total_ext. intros. ring. }
  intros k Hsum Hp Hk. rewrite <- (Rmult_1_r (total m)), <- (Hw _ r k Hp Hk). apply total_scaled.
  intros x. unfold scaled at 2. rewrite (total_scaled c m p Hm), Hm in *. field. nra.
Qed.

End Spaces.
