(** The remainders of the Taylor polynomials of degree 2 of the exponential and the logarithm. *)
From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Hierarchy Derive AutoDerive.
Import Hierarchy Derive AutoDerive.
Local Open Scope R_scope.

Lemma cubic_remainder f f' g : - / 2 <= g <= / 2 -> f 0 = 0 ->
  (forall t, - / 2 <= t <= / 2 -> derivable_pt_lim f t (f' t) /\ 0 <= f' t <= 2 * (t * t)) ->
  exists w, 0 <= w <= 2 /\ f g = g * (g * (g * w)).
Proof.
  intros Hg Hzero Hf. destruct (Req_dec g 0) as [->|Hnonzero]; [exists 0; lra|].
  assert (Hmean : exists t, - / 2 <= t <= / 2 /\ t * t <= g * g /\ f g = f' t * g).
  { destruct (Rlt_dec 0 g);
      [destruct (MVT_cor2 f f' 0 g) as (t & E & Ht) | destruct (MVT_cor2 f f' g 0) as (t & E & Ht)];
      try lra; try (intros; apply Hf; lra); exists t; repeat split; nra. }
  destruct Hmean as (t & [_ Ht]%Hf & Hsquare & ->). exists (f' t / (g * g)).
  split; [|now field]. assert (0 < g * g) by nra.
  assert (E : f' t / (g * g) * (g * g) = f' t) by now field.
  revert E. generalize (f' t / (g * g)) (g * g) Hsquare H. intros. nra.
Qed.

Lemma exp_remainder g : - / 2 <= g <= / 2 ->
  exists w, 0 <= w <= 2 /\ exp g - 1 - g - g * g / 2 = g * (g * (g * w)).
Proof.
  intros Hg.
  apply (cubic_remainder (fun t => exp t - 1 - t - t * t / 2) (fun t => exp t - 1 - t) g Hg).
  { rewrite exp_0. lra. }
  intros t Ht. split; [apply is_derive_Reals; auto_derive; [easy | field]|].
  pose proof (exp_ineq1_le t). pose proof (exp_ineq1_le (- t)).
  assert (exp t * exp (- t) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  assert (exp t * (1 - t) <= 1) by nra. split; nra.
Qed.

Lemma log_remainder g : - / 2 <= g <= / 2 ->
  exists w, 0 <= w <= 2 /\ ln (1 + g) - g + g * g / 2 = g * (g * (g * w)).
Proof.
  intros Hg.
  apply (cubic_remainder (fun t => ln (1 + t) - t + t * t / 2) (fun t => t * t / (1 + t)) g Hg).
  { rewrite Rplus_0_r, ln_1. lra. }
  intros t Ht. split; [apply is_derive_Reals; auto_derive; [lra | field; lra]|].
  assert (E : t * t / (1 + t) * (1 + t) = t * t) by (field; lra). assert (0 <= t * t) by nra.
  revert E. generalize (t * t / (1 + t)) (t * t) H. intros. nra.
Qed.
