(** Calculation with loops: their rounds, and what follows once their limit is known. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Streams Functions Bridge Curation.
Local Open Scope R_scope.

Lemma true_ok {a f} : formula_ok a f -> witness_ok a (L.holds f).
Proof. now intros H ->. Qed.

Section Rounds.
Context {chosen : setting} {n : space}.

Definition ending_ok (ending : option (nat -> estimate)) (p : L.process) :=
  match ending with Some a => exists l, near_all a l /\ settles p l | None => True end.

Record run := { round_at : Z -> nat -> option estimate;
  ending : deferred (option (nat -> estimate)) }.

Definition rounds (a : run) (t : nat) := round_at a (Z.of_nat t).

Definition process_ok (a : run) (p : L.process) :=
  (forall t, function_ok (rounds a t) (p t)) /\ ending_ok (force (ending a)) p.

Definition run_of start step (ending : unit -> option (nat -> estimate)) :=
  {| round_at := indexed_recurrence (fun t p => given p (fun _ => normalize (step p (whole t))))
    (normalize start);
     ending := defer ending |}.

Lemma run_ok {a start h step e} : function_ok a start ->
  (forall b p, function_ok b p -> forall c t, number_ok c t -> function_ok (h b c) (step p t)) ->
  ending_ok e (L.loop start step) -> process_ok (run_of a h (fun _ => e)) (L.loop start step).
Proof.
  intros Ha Hstep He. split; [|exact He]. unfold rounds. cbn [round_at run_of].
  induction t; [now apply normalize_ok|].
  rewrite indexed_recurrence_step. apply (given_ok IHt). intros _ _.
  apply normalize_ok, Hstep; auto using whole_ok.
Qed.

Definition loop_ok {a start h step} Ha Hstep := @run_ok a start h step None Ha Hstep I.

(** The loop rule `cycle`, for a start that is a fixed point of a step that ignores the round. *)
Definition ending_at_rest a (h : (nat -> option estimate) -> option estimate -> nat ->
  option estimate) :=
  let first := normalize a in
  match is_reward first, everywhere equal (normalize (h first (whole 0))) first with
  | Known true, Known true => Some (estimates first)
  | _, _ => None
  end.

Lemma ending_at_rest_ok {a start h step} : function_ok a start ->
  (forall b p, function_ok b p -> forall c t, number_ok c t -> function_ok (h b c) (step p t)) ->
  (forall p t, step p t = step p (L.whole 0)) -> ending_ok (ending_at_rest a h) (L.loop start step).
Proof.
  intros Ha%normalize_ok Hstep Hsame. unfold ending_at_rest. cbv zeta.
  pose proof (is_reward_ok Ha) as Hstart.
  destruct is_reward as [[]| |] eqn:Hknown; try easy. destruct everywhere as [[]| |] eqn:Hequal;
    try easy.
  apply reward_represents in Hstart. set (l := values (L.normalize start)) in *.
  exists l. split; [now apply near_estimates|]. exists (fun _ => l).
  split; [|intros; apply geometric_zero; intros; ring]. induction t; [easy|].
  assert (Hround : function_ok (normalize a) (L.loop start step t)).
  { intros x. destruct (le_lt_dec n x); [|rewrite IHt, <- Hstart by easy; apply Ha].
    unfold normalize, table, L.states. now rewrite nth_overflow by now rewrite map_length,
      seq_length. }
  pose proof (everywhere_ok equal_ok (normalize_ok (Hstep _ _ Hround _ _ (whole_ok 0))) Ha) as H.
  rewrite Hequal in H.
  intros x Hx. cbn [L.loop]. rewrite (represents_given _ _ _ IHt), Hsame.
  generalize (proj1 (forall_states _) H x Hx).
  rewrite (Hstart x Hx). destruct (L.normalize (step _ _) x); [simpl | easy].
  now case decide_spec; [intros ->|].
Qed.

Definition loop_at_rest_ok {a start h step} Ha Hstep Hsame :=
  @run_ok a start h step _ Ha Hstep (ending_at_rest_ok Ha Hstep Hsame).

Definition round (a : run) t :=
  match integer_of t with
  | Some z => if (0 <=? z)%Z then round_at a z else constant None
  | None => constant None
  end.

Lemma round_ok {a p b t} : process_ok a p -> number_ok b t -> function_ok (round a b) (L.round p t).
Proof.
  intros [Ha _] Hb%integer_of_ok x. unfold round, L.round. destruct (integer_of b); [|easy].
  rewrite Hb. cbn [L.bind]. case Z.leb_spec; [intros Hz | easy].
  rewrite <- (Z2Nat.id _ Hz) at 1. apply Ha.
Qed.

Definition limit (a : run) :=
  match force (ending a) with Some l => table None (fun x => Some (l x)) | None =>
    constant None end.

Lemma limit_ok {a p} : process_ok a p -> function_ok (limit a) (L.limit p).
Proof.
  intros [_ Ha]. unfold limit. destruct force; [|easy].
  destruct Ha as (l & Hnear & Hl%limit_represents).
  apply table_ok. intros x Hx. exists (l x). auto.
Qed.

Definition decays (a : run) (A : L.set) :=
  match force (ending a), A with
  | Some _, Some members =>
      if forallb (fun x => x <? n) members then equal (sum_over (limit a) A) (whole 0) else Unknown
  | _, _ => Unknown
  end.

Lemma decays_ok {a p b A} : process_ok a p -> set_ok b A -> formula_ok (decays a b) (L.decays p A).
Proof.
  intros Ha Hb. pose proof (relate equal_ok (sum_over_ok (limit_ok Ha) Hb) (whole_ok 0)) as Hzero.
  destruct Ha as [_ Ha]. unfold decays. destruct force; [|easy]. destruct b as [members|]; [|easy].
  destruct forallb eqn:E; [|easy]. rewrite forallb_forall in E. setoid_rewrite Nat.ltb_lt in E.
  destruct Ha as (l & _ & Hl). rewrite Hb in Hzero |- *. rewrite (decays_by_limit p l) by auto.
  rewrite (sum_over_list _ l) in Hzero; [exact Hzero|]. intros. apply limit_represents; auto.
Qed.

End Rounds.
