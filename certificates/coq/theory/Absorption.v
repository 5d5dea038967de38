(** The expectation of an observable with values in [0, 1] at the limit of a random loop. If each
    value is absorbed within one round with positive probability, then the limit exists, and
    finitely many rounds enclose the expectation. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Estimates Language Scalars Functions Bridge Recurrences.
From Trilemma Require Import Convergence.
From Trilemma Require Extended Comparisons.
Local Open Scope R_scope.

(** ** Chains. [P q v] is the expectation of v one round after q. *)
Section Chains.
Context {A : Type} (values : list A) (P : A -> (A -> R) -> R) (absorbs : A -> bool).
Hypothesis P_bound : forall q v w u c d, In q values ->
  (forall y, In y values -> v y <= w y + c * u y + d) -> P q v <= P q w + c * P q u + d.
Hypothesis P_constant : forall q c, In q values -> P q (fun _ => c) = c.

Fixpoint stopped (F : A -> R) c k q :=
  if absorbs q then F q else match k with O => c | S j => P q (stopped F c j) end.

Lemma P_monotone q v w : In q values -> (forall y, In y values -> v y <= w y) -> P q v <= P q w.
Proof. intros Hq H. lapply (P_bound q v w v 0 0 Hq); [lra | intros y ?%H; lra]. Qed.

Lemma stopped_monotone F c d j k : (forall q, In q values -> stopped F c j q <= stopped F d k q) ->
  forall i q, In q values -> stopped F c (i + j) q <= stopped F d (i + k) q.
Proof.
  intros H. induction i; [exact H|]. intros q Hq. simpl. case absorbs; [lra | now apply P_monotone].
Qed.

Lemma stopped_bounds F c k : 0 <= c <= 1 ->
  (forall q, In q values -> absorbs q = true -> 0 <= F q <= 1) ->
  forall q, In q values -> 0 <= stopped F c k q <= 1.
Proof.
  intros Hc HF. induction k; intros q Hq; simpl; destruct absorbs eqn:E; auto.
  rewrite <- (P_constant q 0 Hq) at 1. rewrite <- (P_constant q 1 Hq) at 1.
  split; apply P_monotone; auto; intros; now apply IHk.
Qed.

Notation remains := (stopped (fun _ => 0) 1).
Hypothesis is_transient : forall q, In q values -> remains 1 q < 1.

Lemma stopped_gap F q : In q values -> Un_cv (fun k => stopped F 1 k q - stopped F 0 k q) 0.
Proof.
  assert (exists rho, 0 <= rho < 1 /\ forall q, In q values ->
    remains 1 q <= rho) as (rho & Hrho & H).
  { clear - is_transient. induction values as [|y l IH]; [exists 0; split; [lra | easy]|].
    destruct IH as (rho & ? & H); [auto with datatypes|]. exists (Rmax rho (remains 1 y)).
    pose proof (Rmax_l rho (remains 1 y)). split; [split; [lra|] | intros q [<- | ?%H]];
      [apply Rmax_lub_lt; [lra | auto with datatypes] | apply Rmax_r | lra]. }
  assert (G : forall k q, In q values ->
    stopped F 1 k q <= stopped F 0 k q + rho ^ k * remains 0 q).
  { clear q. induction k; intros q Hq; [simpl; case absorbs; lra|]. specialize (H q Hq).
    pose proof (pow_le rho k (proj1 Hrho)).
    lapply (P_bound q (stopped F 1 k) (stopped F 0 k) (remains 0) (rho ^ k) 0 Hq);
      [|intros y ?%IHk; lra].
    revert H. simpl. case absorbs; [lra | nra]. }
  intros Hq eps Heps. destruct (pow_lt_1_zero rho) with (y := eps) as [j Hj];
    [rewrite Rabs_pos_eq; lra | easy |].
  exists j. intros k [? ?]%Hj%Rabs_def2. specialize (G k q Hq).
  pose proof (pow_le rho k (proj1 Hrho)).
  assert (stopped F 0 (k + 0) q <= stopped F 1 (k + 0) q).
  { apply stopped_monotone; [|easy]. intros y _. simpl. case absorbs; lra. }
  rewrite Nat.add_0_r in *. simpl in G. apply Rabs_def1; destruct absorbs; lra.
Qed.

Lemma stopped_surely q : In q values -> Un_cv (fun k => stopped (fun _ => 1) 0 k q) 1.
Proof.
  intros Hq. assert (E : forall k q, In q values -> stopped (fun _ => 1) 1 k q = 1).
  { induction k; intros y Hy; simpl; case absorbs; try easy.
    etransitivity; [|apply (P_constant y _ Hy)].
    apply Rle_antisym; apply P_monotone; auto; intros z ->%IHk; lra. }
  pose proof (CV_minus _ _ _ _ (constant_tends 1) (stopped_gap (fun _ => 1) q Hq)) as H.
  rewrite Rminus_0_r in H. revert H. apply Un_cv_ext.
  intros k. cbv beta. rewrite E by easy. ring.
Qed.

Lemma stopped_limit F q k : (forall q, In q values -> absorbs q = true -> 0 <= F q <= 1) ->
  In q values -> exists l, Un_cv (fun k => stopped F 0 k q) l /\
    stopped F 0 k q <= l <= stopped F 1 k q.
Proof.
  intros HF Hq. assert (B : forall j y, In y values -> 0 <= stopped F 0 j y <= 1)
    by (intros; apply stopped_bounds; auto; lra).
  assert (Hgrows : Un_growing (fun k => stopped F 0 k q)).
  { intros j. generalize (fun H => stopped_monotone F 0 0 0 1 H j q Hq).
    rewrite Nat.add_0_r, Nat.add_1_r. intros H. apply H. intros y Hy. generalize (B 1%nat y Hy).
    simpl.
    case absorbs; lra. }
  destruct (growing_cv _ Hgrows) as [l Hl]; [exists 1; intros ? [j ->]; now apply B|].
  exists l. split; [easy|]. split; [exact (growing_ineq _ _ Hgrows Hl k)|].
  refine (Rle_cv_lim _ (CV_shift' _ k _ Hl) (constant_tends _)). intros j. cbv beta.
  rewrite Nat.add_comm.
  replace (stopped F 1 k q) with (stopped F 1 (k + 0) q) by now rewrite Nat.add_0_r.
  apply stopped_monotone; [|easy]. intros y Hy. generalize (B j y Hy).
  destruct j; simpl; case absorbs; lra.
Qed.
End Chains.

Section Loops.
Context {n : space}.

(** ** Draws *)

Fixpoint outcomes count : list (list nat) :=
  match count with O => nil :: nil | S k => flat_map (fun x =>
    map (cons x) (outcomes k)) L.states end.

Lemma in_outcomes x l k : (x < n)%nat -> In l (outcomes k) -> In (x :: l) (outcomes (S k)).
Proof. intros Hx%in_states Hl. apply in_flat_map. eauto using in_map. Qed.

Fixpoint expect p count (v : list nat -> R) :=
  match count with O => v nil | S k => sum n (fun x => p x * expect p k (fun l => v (x :: l))) end.

Lemma expect_constant p k c : distribution n p -> expect p k (fun _ => c) = c.
Proof.
  intros [_ Hp]. induction k; [easy|]. simpl. rewrite IHk.
  rewrite (sum_eq _ _ (fun x => c * p x)), sum_scale, Hp by (intros; ring). ring.
Qed.

Lemma expect_bound p k c d : distribution n p -> forall v w u,
  (forall l, In l (outcomes k) -> v l <= w l + c * u l + d) ->
  expect p k v <= expect p k w + c * expect p k u + d.
Proof.
  intros [Hp Hone]. induction k; intros v w u H; [apply H; now left|]. cbn [expect].
  replace d with (d * sum n p) by (rewrite Hone; ring). rewrite <- !sum_scale, <- !sum_plus.
  apply sum_le. intros x Hx. eapply Rle_trans.
  - apply Rmult_le_compat_l; [auto|]. apply (IHk _ (fun l => w (x :: l)) (fun l => u (x :: l))).
    intros l Hl. now apply H, in_outcomes.
  - right. ring.
Qed.

Lemma draws_expect d p k : represents (L.normalize d) p -> distribution n p -> forall f v,
  (forall l, In l (outcomes k) -> f l = Some (v l)) -> Extended.draws d k f = Some (expect p k v).
Proof.
  intros Hd Hp. induction k; intros f v H; [apply H; now left|]. apply (E_represents _ _ _ _ Hd Hp).
  intros x Hx. apply IHk. intros l Hl. now apply H, in_outcomes.
Qed.

(** ** The condition on each value of the loop *)

Section Meaning.
Variables (start : L.function) (source step : L.function -> L.function) (size : L.number).
Variable f : L.function -> L.number.
Notation is_absorbing := (Extended.is_absorbing source size step).
Notation mean_within := (Extended.mean_within source size step).

Definition can_advance q := L.conjunction (L.is_reward q) (L.is_reward (L.normalize (source q))).

Lemma advance_draws q count h : L.pool_of size = Some count -> can_advance q = Some true ->
  Extended.advance source size step q h =
  Extended.draws (source q) count (fun l => h (step (Extended.empirical l))).
Proof.
  unfold can_advance, Extended.advance, Extended.sample, Extended.surely, L.given.
  intros ->. destruct (L.is_reward q) as [[]|]; try discriminate.
  cbn [L.conjunction L.choose L.bind]. now intros ->.
Qed.

Definition is_regular q :=
  L.conjunction (can_advance q)
    (L.choose (is_absorbing q)
      (L.conjunction (L.less_equal (L.whole 0) (f q)) (L.less_equal (f q) (L.whole 1)))
      (L.less (mean_within (fun _ => L.whole 0) (L.whole 1) 1 q) (L.whole 1))).

Lemma term_limit_of u v l : (forall k, u k = Some (v k)) -> Un_cv v l ->
  Extended.lim (Extended.term_at u) = Some l.
Proof.
  intros Hu Hv. apply (lim_approached _ (Some l)); [|easy]. intros ? [= <-]. exists v.
  split; [easy|]. exists O. intros t _. unfold Extended.term_at. now rewrite round_of_count.
Qed.

Theorem mean_at_limit_bounds count k : (0 < n)%nat -> L.pool_of size = Some count ->
  (forall q, In q (start :: map (fun l => step (Extended.empirical l)) (outcomes count)) ->
    is_regular q = Some true) ->
  exists low l high, Extended.mean_at_limit start source size step f = Some l /\ low <= l <= high /\
    mean_within f (L.whole 0) k start = Some low /\ mean_within f (L.whole 1) k start = Some high.
Proof.
  intros Hn Hsize. set (V := _ :: _). intros H. assert (Hstart : In start V) by now left.
  assert (Hnext : forall l, In l (outcomes count) -> In (step (Extended.empirical l)) V)
    by (right; now apply (in_map (fun l => step (Extended.empirical l)))).
  clearbody V. unfold is_regular in H.
  assert (Hvalid : forall q, In q V -> can_advance q = Some true).
  { intros q G%H. now destruct can_advance as [[]|]. }
  assert (Hsource : forall q, In q V -> L.is_reward (L.normalize (source q)) = Some true).
  { intros q G%Hvalid. unfold can_advance in G. now destruct (L.is_reward q) as [[]|]. }
  pose proof (fun q Hq => normalize_distribution _ Hn (Hsource q Hq)) as Hdist.
  pose (P q v := expect (values (L.normalize (source q))) count
    (fun l => v (step (Extended.empirical l)))).
  pose (absorbs q := match is_absorbing q with Some b => b | None => false end).
  assert (Habsorbs : forall q, In q V -> is_absorbing q = Some (absorbs q)).
  { intros q Hq. generalize (H q Hq). rewrite Hvalid by easy. unfold absorbs.
    now destruct Extended.is_absorbing. }
  clearbody absorbs.
  assert (Hmean : forall h F c, (forall q, In q V -> absorbs q = true -> h q = Some (F q)) ->
    forall j q, In q V -> mean_within h (Some c) j q = Some (stopped P absorbs F c j q)).
  { intros h F c Hh. induction j; intros q Hq; cbn [Extended.mean_within stopped];
      rewrite Habsorbs by easy; destruct absorbs eqn:E; try now apply Hh. easy.
    rewrite (advance_draws q count) by auto. apply draws_expect; auto using reward_represents. }
  assert (HF : forall q, In q V -> absorbs q = true ->
    f q = Some (L.value (f q)) /\ 0 <= L.value (f q) <= 1).
  { intros q Hq E. generalize (H q Hq). rewrite Hvalid, Habsorbs, E by easy.
    destruct (f q); [|easy]. simpl. case decide_spec; [|easy]. now case decide_spec. }
  assert (Htransient : forall q, In q V -> stopped P absorbs (fun _ => 0) 1 1 q < 1).
  { intros q Hq. destruct (absorbs q) eqn:E; [simpl; rewrite E; lra|]. generalize (H q Hq).
    unfold L.whole. rewrite Hvalid, Habsorbs, E, (Hmean _ (fun _ => 0)) by easy.
    generalize (stopped P absorbs (fun _ => 0) 1 1 q). intros w. simpl. now case decide_spec. }
  assert (Hbound : forall q v w u c d, In q V -> (forall y, In y V -> v y <= w y + c * u y + d) ->
    P q v <= P q w + c * P q u + d) by (intros; apply expect_bound; auto).
  assert (Hconstant : forall q c, In q V -> P q (fun _ => c) = c)
    by (intros q c Hq; exact (expect_constant _ count c (Hdist q Hq))).
  destruct (stopped_limit V P absorbs Hbound Hconstant (fun q => L.value (f q)) start k)
    as (l & Hl & Hbetween); [intros; now apply HF | easy |].
  pose proof (fun c j => Hmean f _ c (fun q Hq E => proj1 (HF q Hq E)) j start Hstart) as Hf.
  eexists _, l, _. split; [|split; [exact Hbetween | split; apply Hf]].
  unfold Extended.mean_at_limit. cbv beta zeta. unfold L.whole.
  rewrite (term_limit_of _ _ _ (Hf 0) Hl), (term_limit_of _ _ _
    (fun j => Hmean (fun _ => Some 1) (fun _ => 1) 0 (fun _ _ _ => eq_refl) j start Hstart)
    (stopped_surely V P absorbs Hbound Hconstant Htransient start Hstart)).
  cbn [L.choose L.equal L.lift2 L.bind]. now rewrite decide_true.
Qed.
End Meaning.

(** ** Calculation *)

Context {chosen : setting}.
Notation entries := (nat -> option estimate).

Section Calculation.
Variables (start : entries) (source step : entries -> entries) (size : option estimate).
Variable h : entries -> option estimate.

Definition advance q : random entries :=
  sample (source q) size (fun drawn v => v (given q (fun _ => step drawn))).
Definition is_absorbing q :=
  equal (advance q (fun next =>
    choose None (everywhere equal next q) (fun _ => whole 0) (fun _ => whole 1))) (whole 0).

Fixpoint mean_within (v : entries -> option estimate) otherwise k q :=
  choose None (is_absorbing q) (fun _ => v q)
    (fun _ => match k with O => otherwise | S j => advance q (mean_within v otherwise j) end).

Definition test_value q :=
  conjunction (conjunction (is_reward q) (fun _ => is_reward (normalize (source q))))
    (fun _ => choose Unknown (is_absorbing q)
    (fun _ => conjunction (less_equal (whole 0) (h q)) (fun _ => less_equal (h q) (whole 1)))
    (fun _ => less (mean_within (fun _ => whole 0) (whole 1) 1 q) (whole 1))).

Definition mean_at_limit count depth :=
  if forallb (fun q => match test_value q with Known true => true | _ => false end)
       (start :: map (fun l => step (empirical l)) (outcomes count)) && (0 <? n)
  then L.lift2 Comparisons.between (mean_within h (whole 0) depth start)
    (mean_within h (whole 1) depth start)
  else None.
End Calculation.

Lemma is_same_ok {a f b g} : function_ok a f -> function_ok b g ->
  formula_ok (everywhere equal a b) (Extended.is_same f g).
Proof.
  intros Ha Hb. generalize (everywhere_ok equal_ok Ha Hb). unfold Extended.is_same.
  destruct (L.everywhere L.equal f g); [easy|].
  destruct (everywhere equal a b); cbn; try easy; now intros [].
Qed.

Lemma mean_at_limit_ok depth {a start s source b size r step h f} : function_ok a start ->
  (forall c q, function_ok c q -> function_ok (s c) (source q)) -> number_ok b size ->
  (forall c q, function_ok c q -> function_ok (r c) (step q)) ->
  (forall c q, function_ok c q -> number_ok (h c) (f q)) ->
  number_ok (L.bind (integer_of b) (fun z =>
      if (1 <=? z)%Z then mean_at_limit a s r b h (Z.to_nat z) depth else None))
    (Extended.mean_at_limit start source size step f).
Proof.
  intros Ha Hs Hnumber Hr Hf. pose proof (integer_of_ok Hnumber) as Hb.
  destruct integer_of as [z|]; [|exact I]. cbn [L.bind].
  destruct (1 <=? z)%Z eqn:Hz; [|exact I]. set (count := Z.to_nat z).
  assert (Hsize : L.pool_of size = Some count) by (unfold L.pool_of; rewrite Hb; cbn [L.bind];
    now rewrite Hz).
  assert (Hadvance : forall c q, function_ok c q ->
    random_ok function_ok (advance s r b c) (Extended.advance source size step q)).
  { intros c q Hc. exact (sample_ok function_ok (Hs c q Hc) Hnumber (fun d drawn Hd =>
      surely_ok function_ok (given_function_ok Hc (Hr d drawn Hd)))). }
  assert (Habsorbing : forall c q, function_ok c q ->
    formula_ok (is_absorbing s r b c) (Extended.is_absorbing source size step q)).
  { intros c q Hc. exact (relate equal_ok (Hadvance c q Hc _ _ (fun d next Hd =>
      choose_number_ok (is_same_ok Hd Hc) (whole_ok 0) (whole_ok 1))) (whole_ok 0)). }
  assert (Hmean : forall v w o, (forall c q, function_ok c q -> number_ok (v c) (w q)) ->
    forall k c q, function_ok c q -> number_ok (mean_within s r b v (whole o) k c)
      (Extended.mean_within source size step w (L.whole o) k q)).
  { intros v w o Hv. induction k; intros c q Hc.
    - exact (choose_number_ok (Habsorbing c q Hc) (Hv c q Hc) (whole_ok o)).
    - exact (choose_number_ok (Habsorbing c q Hc) (Hv c q Hc) (Hadvance c q Hc _ _ IHk)). }
  assert (Htest : forall c q, function_ok c q ->
    formula_ok (test_value s r b h c) (is_regular source step size f q)).
  { intros c q Hc. exact (conjunction_ok
      (conjunction_ok (is_reward_ok Hc) (is_reward_ok (normalize_ok (Hs c q Hc))))
      (choose_formula_ok (Habsorbing c q Hc)
        (conjunction_ok (relate less_equal_ok (whole_ok 0) (Hf c q Hc))
          (relate less_equal_ok (Hf c q Hc) (whole_ok 1)))
        (relate less_ok (Hmean _ _ 1%Z (fun _ _ _ => whole_ok 0) 1%nat c q Hc) (whole_ok 1)))). }
  unfold mean_at_limit. destruct (_ && _) eqn:E; [|exact I].
  apply andb_true_iff in E as [E Hn%Nat.ltb_lt]. rewrite forallb_forall in E.
  destruct (mean_at_limit_bounds start source step size f count depth Hn Hsize)
    as (low & l & high & -> & Hl & Hlow & Hhigh).
  { intros q Hq. assert (exists c, function_ok c q /\
      In c (a :: map (fun l => r (empirical l)) (outcomes count))) as (c & Hc%Htest & G%E).
    { destruct Hq as [<- | (l & <- & Hin)%in_map_iff]; [exists a | exists (r (empirical l))].
      - split; [exact Ha | now left].
      - split; [apply Hr, empirical_ok | right; exact (in_map (fun l => r (empirical l)) _ _ Hin)].
        }
    destruct test_value as [[]| |]; try discriminate. exact Hc. }
  generalize (Hmean _ _ 0%Z Hf depth _ _ Ha) (Hmean _ _ 1%Z Hf depth _ _ Ha). rewrite Hlow, Hhigh.
  destruct (mean_within _ _ _ _ (whole 0)); [|exact (fun _ _ => I)].
  destruct mean_within; [|exact (fun _ _ => I)]. intros (u & [= <-] & Hu) (v & [= <-] & Hv).
  exists l. split; [reflexivity | exact (Comparisons.near_between _ _ _ _ _ Hu Hv (or_introl Hl))].
Qed.

End Loops.
