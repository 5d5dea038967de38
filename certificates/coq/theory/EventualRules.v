(** The axiom `eventual_decay`: a mass that decays is eventually below 1 / P(t), for a polynomial P.
    *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Language Spaces Terms Clauses LoopRules.
Import ListNotations.
Local Open Scope R_scope.

Definition keeps_decay (f : nat -> R) := forall u, geometric u -> geometric (fun t => f t * u t).

Lemma dominated_keeps_decay f h c :
  keeps_decay h -> (forall t, Rabs (f t) <= Rabs c * Rabs (h t)) ->
  keeps_decay f.
Proof.
  intros Hh Hf u (C & rho & ? & H)%Hh. exists (Rabs c * C), rho. split; [easy|]. intros t.
  rewrite Rmult_assoc. eapply Rle_trans; [|apply Rmult_le_compat_l; [apply Rabs_pos | apply H]].
  rewrite !Rabs_mult, <- Rmult_assoc. apply Rmult_le_compat_r; [apply Rabs_pos | apply Hf].
Qed.

Lemma equal_keeps_decay f h : keeps_decay h -> (forall t, f t = h t) -> keeps_decay f.
Proof. intros Hh E. apply (dominated_keeps_decay _ _ 1 Hh). intros t. rewrite E, Rabs_R1. lra. Qed.

Lemma constant_keeps_decay c : keeps_decay (fun _ => c).
Proof.
  apply (dominated_keeps_decay _ (fun _ => 1) c); [|intros; rewrite Rabs_R1; lra].
  intros u (C & rho & ? & H). exists C, rho. split; [easy|]. intros t. now rewrite Rmult_1_l.
Qed.

Lemma product_keeps_decay f h : keeps_decay f -> keeps_decay h -> keeps_decay (fun t => f t * h t).
Proof.
  intros Hf Hh u (C & rho & ? & H)%Hh%Hf. exists C, rho. split; [easy|]. intros t.
  now rewrite Rmult_assoc.
Qed.

Lemma sum_keeps_decay f h : keeps_decay f -> keeps_decay h -> keeps_decay (fun t => f t + h t).
Proof.
  intros Hf Hh u Hu. destruct (geometric_plus _ _ (Hf u Hu) (Hh u Hu)) as (C & rho & ? & H).
  exists C, rho. split; [easy|]. intros t. now rewrite Rmult_plus_distr_r.
Qed.

(** (1 + t h) rho^t <= (rho + h)^t for 0 <= rho <= 1. *)
Lemma index_keeps_decay : keeps_decay INR.
Proof.
  intros u (C & rho & Hrho & H). pose (h := (1 - rho) / 2). assert (Hh : 0 < h) by (unfold h; lra).
  assert (HC : 0 <= C) by (pose proof (H O); pose proof (Rabs_pos (u O)); simpl in *; lra).
  exists (C / h), (rho + h). split; [unfold h; lra|]. clearbody h. intros t.
  assert (B : INR t * h * rho ^ t <= (rho + h) ^ t).
  { induction t; [simpl; lra|]. rewrite S_INR. simpl. pose proof (pow_le rho t (proj1 Hrho)).
    assert (rho ^ t <= (rho + h) ^ t) by (apply pow_incr; lra).
    assert (rho * rho ^ t <= (rho + h) ^ t) by nra. nra. }
  rewrite Rabs_mult, Rabs_pos_eq by apply pos_INR.
  apply Rle_trans with (C / h * (INR t * h * rho ^ t)).
  - replace (C / h * _) with (INR t * (C * rho ^ t)) by (field; lra).
    apply Rmult_le_compat_l; [apply pos_INR | apply H].
  - apply Rmult_le_compat_l; [|easy].
    apply Rmult_le_pos; [easy | now apply Rlt_le, Rinv_0_lt_compat].
Qed.

Lemma power_keeps_decay k : keeps_decay (fun t => atom_power (INR t) k).
Proof.
  assert (Hpower : forall f j, keeps_decay f -> keeps_decay (fun t => f t ^ j)).
  { induction j; intros; [apply (constant_keeps_decay 1) | apply (product_keeps_decay f); auto]. }
  apply (dominated_keeps_decay _ (fun t => powerRZ (INR t) k) 1).
  2: { intros t. unfold atom_power. rewrite Rabs_R1. case decide; [|lra].
       rewrite Rabs_R0, Rmult_1_l. apply Rabs_pos. }
  destruct k; [apply (constant_keeps_decay 1) | apply Hpower, index_keeps_decay |].
  apply (equal_keeps_decay _ (fun t => (/ INR t) ^ Pos.to_nat p)); [|intros; now rewrite pow_inv].
  apply Hpower, (dominated_keeps_decay _ _ 1 (constant_keeps_decay 1)). intros [|t].
  - simpl. rewrite Rinv_0, Rabs_R0, Rabs_R1. lra.
  - pose proof (pos_INR t). rewrite S_INR, Rabs_R1, Rabs_inv, Rabs_pos_eq by lra.
    replace (1 * 1) with (/ 1) by lra. apply Rinv_le_contravar; lra.
Qed.

(** Whether the normal form t is a Laurent polynomial in the innermost variable. *)
Fixpoint is_polynomial t :=
  match t with
  | Node (Summand _) a b => is_polynomial a && is_polynomial b
  | Node (Factor _) a b => (same_term a (Round 0) || closed_below 0 a) && is_polynomial b
  | _ => same_term t (Round 0) || closed_below 0 t
  end.

Section Polynomials.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation values_of a := (fun t => number (eval g a (push (Number (INR t)) no_values))).

Lemma atom_keeps_decay (f : R -> R) a : keeps_decay (fun t => f (INR t)) ->
  same_term a (Round 0) || closed_below 0 a = true -> keeps_decay (fun t => f (values_of a t)).
Proof.
  intros Hf [->%same_term_eq | H]%orb_true_iff.
  - apply (equal_keeps_decay _ _ Hf). intros t. cbn [eval push]. now rewrite clamp_count.
  - apply (equal_keeps_decay _ _ (constant_keeps_decay (f (number (eval g a no_values))))).
    intros t. now rewrite (eval_closed _ _ _ no_values H).
Qed.

Lemma polynomial_keeps_decay a : is_polynomial a = true -> keeps_decay (values_of a).
Proof.
  induction a as [| | |[] a IHa b IHb| | | |];
    try exact (atom_keeps_decay (fun x => x) _ index_keeps_decay);
    intros [Ha Hb]%andb_true_iff; cbn [eval apply_operator number].
  - auto using sum_keeps_decay, product_keeps_decay, constant_keeps_decay.
  - apply product_keeps_decay; [|auto].
    exact (atom_keeps_decay (fun x => atom_power x k) _ (power_keeps_decay k) Ha).
Qed.
End Polynomials.

Lemma eventual_decay_rule : sound 4 (fun _ q A P F => for_loop q (fun origin step =>
  let at_index t f := Call naturals t (lambda_body f) in
  provided (is_polynomial (lambda_body P))
  [EveryRound (0 < Round 0 /\
     at_index (Round 0) P * SumOver #A (RoundOf (Loop origin step) (Round 1)) < 1 ~>
     at_index (Round 0) F) /\ Vanishes (Loop origin step) #A ~>
   Bind (Any naturals) zero (EveryRound (at_index (Round 1 + Round 0) F))]))%term%Z.
Proof.
  start. intros q A P F. a_loop. cbv zeta. apply provided_valid.
  intros HP%(polynomial_keeps_decay g). read_loop. clauses. intros [H Hdecay%HP].
  destruct (geometric_converges (fun t => number (eval g (lambda_body P)
    (push (Number (INR t)) no_values)) * total_over (members (eval g A no_values))
    (orbit_of g origin step t)) 0) with (eps := 1) as [a Ha]; [|lra|].
  { apply (geometric_below _ _ 1 Hdecay). intros t. rewrite Rminus_0_r, Rmult_1_l. now right. }
  exists (Number (INR (S a))). split; [apply count_in_range|]. intros v [b ->]%natural_range.
  rewrite !clamp_count. cbn [number]. rewrite <- plus_INR, clamp_count.
  specialize (H _ (count_in_range (S a + b))). at_round H. apply H.
  destruct (Rabs_def2 _ _ (Ha (S a + b)%nat ltac:(lia))).
  pose proof (lt_0_INR (S a + b) ltac:(lia)).
  unfold total_over in *. lra.
Qed.
