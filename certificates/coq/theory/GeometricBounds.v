(** A bound C rho^t with rho < 1 on the mass of a set implies that it decays. A claim that some C
    and rho give such a bound is therefore refuted by a loop whose mass does not decay. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
Import L.
Local Open Scope R_scope.

Lemma bound_is_geometric u C rho : rho < 1 -> (forall t, 0 <= u t <= C * rho ^ t) -> geometric u.
Proof.
  intros Hrho H. destruct (Rle_lt_dec 0 rho).
  - exists C, rho. split; [easy|]. intros t. rewrite Rabs_pos_eq; apply H.
  - assert (C = 0) as -> by (generalize (H 0%nat) (H 1%nat); simpl; nra).
    apply geometric_zero. intros t. specialize (H t). lra.
Qed.

Section Bounds.
Context {n : space}.

Lemma normalize_is_nonnegative f x v : (x < n)%nat -> normalize f x = Some v -> 0 <= v.
Proof.
  intros Hx. unfold normalize. destruct everywhere as [ [] | ] eqn:E; try easy.
  apply nonnegative_everywhere in E as [Hf Hpos]. rewrite (sum_over_states _ _ Hf), (Hf x Hx).
  unfold divide. simpl. case decide_spec; [easy|]. intros ? [= <-].
  pose proof (sum_nonneg _ _ Hpos). apply Rmult_le_pos; [auto | left; apply Rinv_0_lt_compat; lra].
Qed.

Lemma mass_is_nonnegative start step t A v : holds (is_subset A) ->
  sum_over (loop start step t) A = Some v -> 0 <= v.
Proof.
  destruct A as [l|]; [|easy]. unfold holds, is_subset. cbn [bind].
  destruct list_eq_dec as [E|]; [intros _ | easy].
  assert (Hl : forall x, In x l -> (x < n)%nat)
    by (rewrite E; now intros x [?%in_states _]%filter_In).
  clear E. revert v. induction l as [|x l IH]; intros v; [intros [= <-]; lra|].
  cbn [sum_over bind fold_right] in *. destruct (loop start step t x) as [m|] eqn:E; [|easy].
  destruct fold_right; intros [= <-]. apply Rplus_le_le_0_compat; [|apply IH; auto using in_cons].
  destruct t; cbn [loop] in E; [|unfold given in E; destruct is_reward as [ [] | ]; try easy];
    exact (normalize_is_nonnegative _ _ _ (Hl x (in_eq _ _)) E).
Qed.

Lemma refute_geometric_bound {start step A C rho} :
  holds (is_subset A) /\ fails (decays (loop start step) A) -> holds (less rho (whole 1)) ->
  ~ holds (forall_rounds (fun t =>
    less_equal (sum_over (round (loop start step) t) A) (multiply C (power rho t)))).
Proof.
  intros [HA Hslow] Hrho Hall. set (u t := value (sum_over (loop start step t) A)).
  destruct rho as [r|]; [|easy]. unfold holds in Hrho. simpl in Hrho.
  destruct (decide_spec (r < 1)) as [Hr|]; [|easy].
  assert (H : forall t, sum_over (loop start step t) A = Some (u t) /\ u t <= value C * r ^ t).
  { intros t. generalize (proj1 (for_all_holds _ _) Hall (S t) I). cbn [first_rounds].
    destruct first_rounds as [ [] | ]; try easy. rewrite round_of_count. unfold power, u.
    unfold whole at 1. rewrite integer_of_whole. change (fun x => ?f x) with f.
    destruct sum_over; [|easy]. destruct C; [|easy]. destruct disjunction as [ [] | ]; try easy.
    simpl. rewrite pow_powerRZ. now case decide_spec. }
  unfold fails in Hslow. rewrite (decays_meaning _ _ u), decide_true in Hslow; [easy | | apply H].
  apply (bound_is_geometric u (value C) r Hr). intros t. destruct (H t) as [E ?].
  split; [exact (mass_is_nonnegative _ _ _ _ _ HA E) | easy].
Qed.
End Bounds.
