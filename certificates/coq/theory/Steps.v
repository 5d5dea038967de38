(** The step of a loop as a syntax tree, which the trap and contraction rules analyse. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Evaluation Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Rounds.
Local Open Scope R_scope.

(** A number is represented by the constant function. The leaves are the calculations of the
    subterms that do not depend on the distribution. *)
Inductive step_term :=
  | Masses
  | Fixed (a : nat -> option estimate)
  | Sum (a b : step_term)
  | Difference (a b : step_term)
  | Product (a b : step_term)
  | Quotient (a b : step_term)
  | Power (a b : step_term)
  | Negated (a : step_term)
  | Exp (a : step_term)
  | Log (a : step_term)
  | Normalized (a : step_term)
  | Total (a : step_term) (A : L.set)
  | Entry (a : step_term) (x : L.state)
  | Mean (a b : step_term)
  | Weight (a : step_term) (r : nat -> option estimate) (K : option estimate)
  | Curated (a : step_term) (r : nat -> option estimate) (K : option estimate)
  | InfiniteWeight (a : step_term) (r : nat -> option estimate).

Section Steps.
Context {chosen : setting} {n : space}.

Inductive denotes : step_term -> (L.function -> L.function) -> Prop :=
  | masses_term : denotes Masses (fun p => p)
  | fixed_term {a f} : function_ok a f -> denotes (Fixed a) (fun _ => f)
  | add_term {a F b G} : denotes a F -> denotes b G ->
      denotes (Sum a b) (fun p => L.each2 L.add (F p) (G p))
  | subtract_term {a F b G} : denotes a F -> denotes b G ->
      denotes (Difference a b) (fun p => L.each2 L.subtract (F p) (G p))
  | multiply_term {a F b G} : denotes a F -> denotes b G ->
      denotes (Product a b) (fun p => L.each2 L.multiply (F p) (G p))
  | divide_term {a F b G} : denotes a F -> denotes b G ->
      denotes (Quotient a b) (fun p => L.each2 L.divide (F p) (G p))
  | power_term {a F b G} : denotes a F -> denotes b G ->
      denotes (Power a b) (fun p => L.each2 L.power (F p) (G p))
  | negate_term {a F} : denotes a F -> denotes (Negated a) (fun p => L.each L.negate (F p))
  | exp_term {a F} : denotes a F -> denotes (Exp a) (fun p => L.each L.exp (F p))
  | log_term {a F} : denotes a F -> denotes (Log a) (fun p => L.each L.log (F p))
  | normalize_term {a F} : denotes a F -> denotes (Normalized a) (fun p => L.normalize (F p))
  | sum_over_term {a F b A} : denotes a F -> set_ok b A ->
      denotes (Total a b) (fun p => L.constant (L.sum_over (F p) A))
  | value_at_term {a F b x} : denotes a F -> state_ok b x ->
      denotes (Entry a b) (fun p => L.constant (L.value_at (F p) x))
  | E_term {a F b G} : denotes a F -> denotes b G ->
      denotes (Mean a b) (fun p => L.constant (L.E (F p) (G p)))
  | H_term {a F b r c K} : denotes a F -> function_ok b r -> number_ok c K ->
      denotes (Weight a b c) (fun p => L.H (F p) r K)
  | curate_term {a F b r c K} : denotes a F -> function_ok b r -> number_ok c K ->
      denotes (Curated a b c) (fun p => L.curate (F p) r K)
  | H_inf_term {a F b r} : denotes a F -> function_ok b r ->
      denotes (InfiniteWeight a b) (fun p => L.H_inf (F p) r).

Definition curate_inf_term {a F b r} (Ha : denotes a F) (Hb : function_ok b r) :
  denotes _ (fun p => L.curate_inf (F p) r) := multiply_term (normalize_term Ha) (H_inf_term Ha Hb).

(** ** The leaves *)

Definition all_states (test : nat -> bool) := forallb test L.states.

Lemma all_states_sound test : all_states test = true -> forall x, (x < n)%nat -> test x = true.
Proof. intros Hall x Hx. now apply (proj1 (forallb_forall _ _) Hall), in_states. Qed.

Definition get_estimates a :=
  match is_reward a with Known true => Some (estimates a) | _ => None end.

Lemma get_estimates_ok {a f e} : function_ok a f -> get_estimates a = Some e ->
  represents f (values f) /\ near_all e (values f).
Proof.
  intros Ha. unfold get_estimates. pose proof (is_reward_ok Ha).
  destruct is_reward as [[]| |] eqn:E; try easy. intros [= <-].
  auto using near_estimates, reward_represents.
Qed.

(** The strengths relative to the first state, and the pool size. *)
Definition get_curator r K :=
  match get_estimates r, K, valid_pool K with
  | Some e, Some pool, Known true =>
      Some (table (integer 0) (fun x => exp_of (minus (e x) (e O))), pool)
  | _, _, _ => None
  end.

Lemma get_curator_ok {b r c K w pool} : function_ok b r -> number_ok c K ->
  get_curator b c = Some (w, pool) ->
  exists v k, (1 <= k)%nat /\ near pool (INR k) /\ near_all w (fun x => exp (v x)) /\
    forall f p, represents (L.normalize f) p -> represents (L.H f r K) (weight n p v k).
Proof.
  intros Hb Hc. unfold get_curator. destruct get_estimates as [e|] eqn:Er; [|easy].
  destruct (get_estimates_ok Hb Er) as [Hr He]. destruct c as [size|]; [|easy].
  destruct valid_pool as [[]| |] eqn:E; try easy. intros [= <- <-].
  destruct (valid_pool_sound _ _ Hc E) as (k & -> & Hk & Hpool).
  exists (fun x => values r x - values r O), k. repeat split; auto.
  - apply near_table. intros x Hx. apply near_exp, near_minus; apply He; lia.
  - intros f p Hf x Hx. rewrite (H_represents _ _ _ _ _ Hf Hr Hk x Hx). f_equal.
    apply (weight_shifted _ _ _ _ _ (values r O)); auto. intros. lra.
Qed.

Lemma represents_ext f p q : represents f p -> (forall x, (x < n)%nat -> p x = q x) ->
  represents f q.
Proof. intros Hf E x Hx. now rewrite Hf, E. Qed.

Lemma divide_values x y : y <> 0 -> L.divide (Some x) (Some y) = Some (x / y).
Proof. intros. unfold L.divide. simpl. now rewrite decide_false. Qed.

(** ** The rounds of a loop whose step does not depend on the round *)

Definition get_round start (F : L.function -> L.function) := L.loop start (fun p _ => F p).

Lemma next_round start F t p : represents (get_round start F t) p ->
  get_round start F (S t) = fun x => L.normalize (F (get_round start F t)) x.
Proof. apply represents_given. Qed.

Lemma round_distribution start F t : (0 < n)%nat ->
  represents (get_round start F t) (values (get_round start F t)) ->
  distribution n (values (get_round start F t)).
Proof.
  intros Hn Ht. destruct t; [exact (normalize_distribution _ Hn (represents_reward _ _ Ht))|].
  generalize (Ht O Hn) (represents_reward _ _ Ht). unfold get_round. cbn [L.loop]. unfold L.given.
  destruct (L.is_reward (L.loop _ _ t)) as [[]|]; try easy. intros _.
  now apply normalize_distribution.
Qed.

Lemma earlier_round start F s t : (0 < n)%nat -> (s <= t)%nat ->
  represents (get_round start F t) (values (get_round start F t)) ->
  represents (get_round start F s) (values (get_round start F s)).
Proof.
  intros Hn. induction 1 as [|t _ IH]; [easy|]. intros Ht. apply IH, reward_represents.
  generalize (Ht O Hn). unfold get_round. cbn [L.loop]. unfold L.given.
  now destruct (L.is_reward (L.loop _ _ t)) as [[]|].
Qed.

(** ** Loop rules *)

(** What a rule derives at a round T: the limit, and a box that contains the rounds from T on. *)
Record enclosure := { limit_masses : nat -> estimate; late_masses : nat -> estimate }.

Definition enclosure_ok T (a : option enclosure) (p : L.process) :=
  match a with
  | Some e => ending_ok (Some (limit_masses e)) p /\ forall t, (T <= t)%nat ->
      represents (p t) (values (p t)) /\ near_all (late_masses e) (values (p t))
  | None => True
  end.

Definition loop_rule := (nat -> nat -> option estimate) -> nat -> option enclosure.

Definition rule_ok (rule : loop_rule) (p : L.process) :=
  forall rounds, (forall t, function_ok (rounds t) (p t)) ->
  forall T, enclosure_ok T (rule rounds T) p.

Fixpoint find_ending (attempt : nat -> option enclosure) (hints : list Z) :=
  match hints with
  | nil => None
  | T :: rest => match attempt (Z.to_nat T) with
                 | Some e => Some (limit_masses e) | None => find_ending attempt rest end
  end.

(** Unless [a] has a limit, tries [rule] at each round of [hints]. *)
Definition loop_by_rule hints (rule : loop_rule) (a : run) :=
  {| round_at := round_at a;
     ending := defer (fun _ => match force (ending a) with
                               | Some l => Some l
                               | None => find_ending (rule (rounds a)) hints end) |}.

Lemma loop_by_rule_ok hints {rule a p} : rule_ok rule p -> process_ok a p ->
  process_ok (loop_by_rule hints rule a) p.
Proof.
  intros Hrule [Hrounds Hending]. split; [exact Hrounds|].
  change (ending_ok match force (ending a) with
                    | Some l => Some l | None => find_ending (rule (rounds a)) hints end p).
  destruct (force (ending a)); [exact Hending|]. induction hints as [|T rest IH]; [easy|].
  specialize (Hrule _ Hrounds (Z.to_nat T)). cbn [find_ending].
  destruct (rule (rounds a) (Z.to_nat T)); [apply Hrule | exact IH].
Qed.

End Steps.
