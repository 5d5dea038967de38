(** A step that multiplies each mass p(x) by a factor G(p)(x). The analysis shows that G is positive
    and continuous, finds the states whose factors are equal, and encloses G on a box. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Loop Analysis Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Ratios Steps.
From Trilemma Require Spaces.
Local Open Scope R_scope.

Notation constant_converges := Spaces.constant_converges.

Lemma sum_converges m (u : nat -> nat -> R) l :
  (forall x, (x < m)%nat -> Un_cv (fun t => u t x) (l x)) -> Un_cv (fun t => sum m (u t)) (sum m l).
Proof. induction m; intros; cbn [sum]; [apply constant_converges | apply CV_plus; auto]. Qed.

Section Factors.
Context {chosen : setting} {n : space}.

Definition converges_to (ps : nat -> nat -> R) p :=
  forall x, (x < n)%nat -> Un_cv (fun t => ps t x) (p x).

Record factor := {
  enclose : (nat -> estimate) -> nat -> estimate;
  are_tied : nat -> nat -> bool }.

Record describes (a : factor) (G : (nat -> R) -> nat -> R) := {
  factor_positive : forall p x, distribution n p -> (x < n)%nat -> 0 < G p x;
  factor_continuous : forall ps p, (forall t, distribution n (ps t)) -> distribution n p ->
    converges_to ps p -> converges_to (fun t => G (ps t)) (G p);
  factor_enclosed : forall box p, distribution n p -> near_all box p ->
    near_all (enclose a box) (G p);
  factor_tied : forall p x y, distribution n p -> (x < n)%nat -> (y < n)%nat ->
    are_tied a x y = true -> G p x = G p y }.

Definition fixed_factor e :=
  {| enclose _ := e; are_tied x y := (x =? y) || is_same (e x) (e y) |}.

Lemma fixed_describes e v : near_all e v -> (forall x, (x < n)%nat -> 0 < v x) ->
  describes (fixed_factor e) (fun _ => v).
Proof.
  intros He Hv. split; auto.
  - intros ps p _ _ _ x _. apply constant_converges.
  - intros p x y _ Hx Hy [->%Nat.eqb_eq | E]%orb_true_iff; [easy|].
    exact (is_same_sound _ _ _ _ (He x Hx) (He y Hy) E).
Qed.

Definition pointwise (op : estimate -> estimate -> estimate) a b :=
  table (integer 0) (fun x : nat => op (a x) (b x)).

Lemma near_pointwise op (f : R -> R -> R) a b p q :
  (forall a b x y, near a x -> near b y -> near (op a b) (f x y)) ->
  near_all a p -> near_all b q -> near_all (pointwise op a b) (fun x => f (p x) (q x)).
Proof. intros Hop Ha Hb. apply near_table. intros x Hx. auto. Qed.

Definition combine op a b :=
  {| enclose box := pointwise op (enclose a box) (enclose b box);
     are_tied x y := are_tied a x y && are_tied b x y |}.

Lemma combine_describes op (f : R -> R -> R) :
  (forall a b x y, near a x -> near b y -> near (op a b) (f x y)) ->
  (forall x y, 0 < x -> 0 < y -> 0 < f x y) ->
  (forall u v x y, 0 < y -> Un_cv u x -> Un_cv v y -> Un_cv (fun t => f (u t) (v t)) (f x y)) ->
  forall a G b G', describes a G -> describes b G' ->
  describes (combine op a b) (fun p x => f (G p x) (G' p x)).
Proof.
  intros Hop Hpos Hcv a G b G' [A1 A2 A3 A4] [B1 B2 B3 B4]. split.
  - auto.
  - intros ps p Hps Hp Hl x Hx. apply Hcv; [auto | now apply A2 | now apply B2].
  - intros. apply near_pointwise; auto.
  - intros p x y Hp Hx Hy [? ?]%andb_true_iff. f_equal; auto.
Qed.

Definition plus_describes :=
  combine_describes plus Rplus near_plus Rplus_lt_0_compat (fun u v x y _ => CV_plus u v x y).
Definition times_describes :=
  combine_describes times Rmult near_times Rmult_lt_0_compat (fun u v x y _ => CV_mult u v x y).
Definition over_describes := combine_describes over Rdiv near_over Rdiv_lt_0_compat
  (fun u v x y Hy Hu Hv => CV_mult _ _ _ _ Hu (inverse_converges v y Hv (Rgt_not_eq _ _ Hy))).

Definition enclose_mean box e :=
  let s := add_up n (fun y => times (box y) (e y)) in fun _ : nat => s.
Definition mean_factor a :=
  {| enclose box := enclose_mean box (enclose a box); are_tied _ _ := true |}.

Lemma mean_describes a G : describes a G ->
  describes (mean_factor a) (fun p _ => sum n (fun y => p y * G p y)).
Proof.
  intros [A1 A2 A3 _]. split; [| | |easy].
  - intros. apply mean_positive; auto.
  - intros ps p Hps Hp Hl _ _. apply sum_converges. intros y Hy.
    apply CV_mult; [auto | now apply A2].
  - intros box p Hp Hbox x _. apply near_add_up. intros y Hy.
    apply near_times; [auto | now apply A3].
Qed.

Definition normalized_factor a :=
  {| enclose box := let e := enclose a box in pointwise over e (enclose_mean box e);
     are_tied x y := are_tied a x y && true |}.

Lemma normalized_describes a G : describes a G -> exists N, describes (normalized_factor a) N /\
  forall p, distribution n p -> distribution n (fun x => p x * N p x) /\
    forall f, represents f (fun x => p x * G p x) ->
      represents (L.normalize f) (fun x => p x * N p x).
Proof.
  intros Ha. pose proof (over_describes _ _ _ _ Ha (mean_describes _ _ Ha)) as HN.
  eexists. split; [exact HN|]. intros p Hp.
  pose proof (mean_positive n p _ Hp (fun x => factor_positive _ _ Ha p x Hp)) as Hsum.
  repeat split.
  - intros x Hx. apply Rmult_le_pos; [now apply Hp | left; now apply (factor_positive _ _ HN p x)].
  - rewrite (sum_eq _ _ (fun x => / sum n (fun y => p y * G p y) * (p x * G p x))), sum_scale.
    + apply Rinv_l. lra.
    + intros. unfold Rdiv. ring.
  - intros f Hf. eapply represents_ext; [apply (normalize_scales _ _ Hf); [|easy]|].
    + intros x Hx. apply Rmult_le_pos; [now apply Hp | left; now apply Ha].
    + intros. apply Rmult_assoc.
Qed.

Definition enclose_weights w K box e := table (integer 0) (weights (pointwise times box e) w K).
Definition weight_factor w K a :=
  {| enclose box := enclose_weights w K box (enclose a box);
     are_tied x y := (x =? y) || is_same (w x) (w y) |}.

Lemma draws_converge ps p k : converges_to ps p ->
  forall F, Un_cv (fun t => draws n (ps t) k F) (draws n p k F).
Proof.
  intros Hl. induction k; intros F; cbn [draws]; [apply constant_converges|].
  apply sum_converges. intros y Hy.
  apply CV_mult; auto.
Qed.

Lemma weight_describes w v K k a N : near_all w (fun x => exp (v x)) -> near K (INR k) ->
  (1 <= k)%nat -> describes a N ->
  (forall p, distribution n p -> distribution n (fun x => p x * N p x)) ->
  describes (weight_factor w K a) (fun p => weight n (fun x => p x * N p x) v k).
Proof.
  intros Hw HK Hk [_ A2 A3 _] Hdist. split.
  - intros. apply weights_are_positive; auto.
  - intros ps p Hps Hp Hl x _. apply draws_converge. intros y Hy.
    apply CV_mult; [auto | now apply A2].
  - intros box p Hp Hbox. apply near_table, near_weights; auto.
    apply near_pointwise; auto using near_times.
  - intros p x y _ Hx Hy [->%Nat.eqb_eq | E]%orb_true_iff; [easy|].
    apply equal_rewards_weigh_the_same, exp_inv, (is_same_sound _ _ _ _ (Hw x Hx) (Hw y Hy) E).
Qed.

(** The product of [a] and its weights, which evaluates [a] once. *)
Definition curated_factor w K a :=
  {| enclose box := let e := enclose a box in pointwise times e (enclose_weights w K box e);
     are_tied x y := are_tied a x y && are_tied (weight_factor w K a) x y |}.

(** ** The analysis of a term *)

(** The term is 0, or G(p), or p G(p) if [has_masses]. *)
Inductive analysis := Unsupported | Vanishing | Factored (has_masses : bool) (a : factor).

Definition evaluates (F : L.function -> L.function) (V : (nat -> R) -> nat -> R) :=
  forall f p, represents f p -> distribution n p -> represents (F f) (V p).

Definition analysis_ok a F :=
  match a with
  | Unsupported => True
  | Vanishing => evaluates F (fun _ _ => 0)
  | Factored m a => exists G, describes a G /\
      evaluates F (fun p x => if m then p x * G p x else G p x)
  end.

Definition analyse_fixed a :=
  match get_estimates a with
  | Some e => if all_states (fun x => is_nil (e x)) then Vanishing
              else if all_states (fun x => is_below (integer 0) (e x))
              then Factored false (fixed_factor e) else Unsupported
  | None => Unsupported
  end.

Lemma analyse_fixed_ok a f : function_ok a f -> analysis_ok (analyse_fixed a) (fun _ => f).
Proof.
  intros Ha. unfold analyse_fixed. destruct get_estimates as [e|] eqn:E; [|easy].
  destruct (get_estimates_ok Ha E) as [Hf He]. destruct all_states eqn:Hnil.
  { intros _ _ _ _. apply (represents_ext _ _ _ Hf). intros x Hx.
    exact (near_nil _ _ (He x Hx) (all_states_sound _ Hnil x Hx)). }
  clear Hnil. destruct all_states eqn:Hpos; [|easy]. exists (fun _ => values f).
  split; [|now intros ? ? _ _]. apply fixed_describes; [easy|]. intros x Hx.
  exact (is_below_sound _ _ _ _ (near_integer 0) (He x Hx) (all_states_sound _ Hpos x Hx)).
Qed.

Lemma each2_evaluates op F V F' V' W : evaluates F V -> evaluates F' V' ->
  (forall p x, distribution n p -> (x < n)%nat ->
    op (Some (V p x)) (Some (V' p x)) = Some (W p x)) ->
  evaluates (fun p => L.each2 op (F p) (F' p)) W.
Proof.
  intros HF HF' Hop f p Hf Hp x Hx. unfold L.each2. rewrite (HF f p), (HF' f p); auto.
Qed.

Definition analyse_sum a b :=
  match a, b with
  | Vanishing, c | c, Vanishing => c
  | Factored s a, Factored t b => if eqb s t then Factored s (combine plus a b) else Unsupported
  | _, _ => Unsupported
  end.

Ltac by_entries HF HF' :=
  apply (each2_evaluates _ _ _ _ _ _ HF HF'); intros; simpl; f_equal; ring.

Lemma analyse_sum_ok a F b F' : analysis_ok a F -> analysis_ok b F' ->
  analysis_ok (analyse_sum a b) (fun p => L.each2 L.add (F p) (F' p)).
Proof.
  destruct a as [| |s a], b as [| |t b]; try (intros; exact I).
  - intros HF HF'. by_entries HF HF'.
  - intros HF (G & HG & HF'). exists G. split; [easy | by_entries HF HF'].
  - intros (G & HG & HF) HF'. exists G. split; [easy | by_entries HF HF'].
  - intros (G & HG & HF) (G' & HG' & HF'). destruct s, t; try exact I;
      (eexists; split; [exact (plus_describes _ _ _ _ HG HG') | by_entries HF HF']).
Qed.

Definition analyse_product a b :=
  match a, b with
  | Unsupported, _ | _, Unsupported => Unsupported
  | Factored s a, Factored t b =>
      if s && t then Unsupported else Factored (s || t) (combine times a b)
  | _, _ => Vanishing
  end.

Lemma analyse_product_ok a F b F' : analysis_ok a F -> analysis_ok b F' ->
  analysis_ok (analyse_product a b) (fun p => L.each2 L.multiply (F p) (F' p)).
Proof.
  destruct a as [| |s a], b as [| |t b]; try (intros; exact I).
  - intros HF HF'. by_entries HF HF'.
  - intros HF (G & _ & HF'). by_entries HF HF'.
  - intros (G & _ & HF) HF'. by_entries HF HF'.
  - intros (G & HG & HF) (G' & HG' & HF'). destruct s, t; try exact I;
      (eexists; split; [exact (times_describes _ _ _ _ HG HG') | by_entries HF HF']).
Qed.

Definition analyse_quotient a b :=
  match a, b with
  | Factored s a, Factored false b => Factored s (combine over a b)
  | _, _ => Unsupported
  end.

Lemma analyse_quotient_ok a F b F' : analysis_ok a F -> analysis_ok b F' ->
  analysis_ok (analyse_quotient a b) (fun p => L.each2 L.divide (F p) (F' p)).
Proof.
  destruct a as [| |s a], b as [| |[] b]; try (intros; exact I).
  intros (G & HG & HF) (G' & HG' & HF'). eexists. split; [exact (over_describes _ _ _ _ HG HG')|].
  apply (each2_evaluates _ _ _ _ _ _ HF HF'). intros p x Hp Hx.
  rewrite divide_values by now apply Rgt_not_eq, HG'. f_equal.
  destruct s; [apply Rmult_assoc | easy].
Qed.

(** Applies [body] to the factor of the normalisation of [a]. *)
Definition with_input a (body : factor -> analysis) :=
  match a with Factored true a => body (normalized_factor a) | _ => Unsupported end.

Lemma with_input_ok a F body F' : analysis_ok a F ->
  (forall b N, describes b N ->
    (forall p, distribution n p -> distribution n (fun x => p x * N p x)) ->
    evaluates (fun f => L.normalize (F f)) (fun p x => p x * N p x) -> analysis_ok (body b) F') ->
  analysis_ok (with_input a body) F'.
Proof.
  destruct a as [| |[] a]; try (intros; exact I). intros (G & HG & HF) Hbody.
  destruct (normalized_describes _ _ HG) as (N & HN & Hnormal). apply (Hbody _ N HN).
  - intros. now apply Hnormal.
  - intros f p Hf Hp. now apply Hnormal, HF.
Qed.

Definition analyse_mean a b :=
  with_input a (fun a => match b with
                         | Factored false b => Factored false (mean_factor (combine times a b))
                         | _ => Unsupported end).

Lemma analyse_mean_ok a F b F' : analysis_ok a F -> analysis_ok b F' ->
  analysis_ok (analyse_mean a b) (fun p => L.constant (L.E (F p) (F' p))).
Proof.
  intros Ha Hb. apply (with_input_ok _ _ _ _ Ha). intros c N HN Hdist HF.
  destruct b as [| |[] b]; try exact I. destruct Hb as (G & HG & HF').
  eexists. split; [exact (mean_describes _ _ (times_describes _ _ _ _ HN HG))|].
  intros f p Hf Hp x _. unfold L.constant.
  rewrite (E_represents _ _ _ _ (HF f p Hf Hp) (Hdist p Hp) (HF' f p Hf Hp)). f_equal.
  apply sum_eq. intros. ring.
Qed.

Definition analyse_total a (A : L.set) :=
  match a, A with
  | Factored true a, Some members =>
      if list_eq_dec Nat.eq_dec members L.states then Factored false (mean_factor a)
      else Unsupported
  | _, _ => Unsupported
  end.

Definition with_curator a r K (body : _ -> _ -> _ -> analysis) :=
  with_input a (fun a => match get_curator r K with
                         | Some (w, pool) => body w pool a | None => Unsupported end).

Lemma analyse_weight_ok {a F b r c K} : analysis_ok a F -> function_ok b r -> number_ok c K ->
  analysis_ok (with_curator a b c (fun w K a => Factored false (weight_factor w K a)))
    (fun p => L.H (F p) r K).
Proof.
  intros Ha Hb Hc. apply (with_input_ok _ _ _ _ Ha). intros d N HN Hdist HF.
  destruct get_curator as [[w pool]|] eqn:E; [|easy].
  destruct (get_curator_ok Hb Hc E) as (v & k & Hk & Hpool & Hw & HH).
  eexists. split; [exact (weight_describes _ _ _ _ _ _ Hw Hpool Hk HN Hdist)|].
  intros f p Hf Hp. now apply HH, HF.
Qed.

Lemma analyse_normalized_ok {a F} : analysis_ok a F ->
  analysis_ok (with_input a (Factored true)) (fun p => L.normalize (F p)).
Proof. intros Ha. apply (with_input_ok _ _ _ _ Ha). intros b N HN _ HF. now exists N. Qed.

Fixpoint analyse (term : step_term) :=
  match term with
  | Masses => Factored true (fixed_factor (fun _ => integer 1))
  | Fixed a => analyse_fixed a
  | Sum a b => analyse_sum (analyse a) (analyse b)
  | Product a b => analyse_product (analyse a) (analyse b)
  | Quotient a b => analyse_quotient (analyse a) (analyse b)
  | Normalized a => with_input (analyse a) (Factored true)
  | Total a A => analyse_total (analyse a) A
  | Mean a b => analyse_mean (analyse a) (analyse b)
  | Weight a r K => with_curator (analyse a) r K (fun w K a => Factored false (weight_factor w K a))
  | Curated a r K =>
      with_curator (analyse a) r K (fun w K a => Factored true (curated_factor w K a))
  | InfiniteWeight a r =>
      match get_estimates r with
      | Some _ => let w := analyse_fixed (each (option_map exp_of) r) in
                  analyse_quotient w (analyse_mean (analyse a) w)
      | None => Unsupported
      end
  | _ => Unsupported
  end.

Theorem analyse_ok {term F} : denotes term F -> analysis_ok (analyse term) F.
Proof.
  induction 1 as [| | | | | | | | | | |a F b A _ IH Hb| | | |a F b r c K _ IH Hb Hc
                 |a F b r _ IH Hb]; try exact I; cbn [analyse].
  - exists (fun _ _ => 1). split.
    + apply fixed_describes; intros x _; [apply near_integer | lra].
    + intros f p Hf _. apply (represents_ext _ _ _ Hf). intros. ring.
  - now apply analyse_fixed_ok.
  - now apply analyse_sum_ok.
  - now apply analyse_product_ok.
  - now apply analyse_quotient_ok.
  - now apply analyse_normalized_ok.
  - unfold analyse_total. destruct (analyse a) as [| |[] c], b as [members|]; try exact I.
    destruct list_eq_dec as [->|]; [|easy]. destruct IH as (G & HG & HF). rewrite Hb.
    eexists. split; [exact (mean_describes _ _ HG)|]. intros f p Hf Hp x _.
    exact (sum_over_states _ _ (HF f p Hf Hp)).
  - now apply analyse_mean_ok.
  - now apply analyse_weight_ok.
  - generalize (analyse_product_ok _ _ _ _ (analyse_normalized_ok IH) (analyse_weight_ok IH Hb Hc)).
    unfold with_curator. destruct (analyse a) as [| |[] d]; try (intros; exact I).
    cbn [with_input]. destruct get_curator as [[w pool]|]; exact (fun H => H).
  - destruct get_estimates eqn:E; [|easy]. destruct (get_estimates_ok Hb E) as [Hr _].
    pose proof (analyse_fixed_ok _ _ (each_ok exp_ok Hb)) as Hw.
    generalize (analyse_quotient_ok _ _ _ _ Hw (analyse_mean_ok _ _ _ _ IH Hw)).
    unfold L.H_inf, L.given. rewrite (represents_reward _ _ Hr). exact (fun H => H).
Qed.

(** ** The rounds of such a loop *)

Record multiplies (G : (nat -> R) -> nat -> R) (q : nat -> nat -> R) := {
  round_is_distribution : forall t, distribution n (q t);
  round_multiplies : forall t x, (x < n)%nat -> q (S t) x = q t x * G (q t) x }.

Definition get_factor term :=
  match analyse (Normalized term) with Factored true a => Some a | _ => None end.

Lemma get_factor_ok {term F a} start : denotes term F -> get_factor term = Some a -> (0 < n)%nat ->
  let p := get_round start F in represents (p O) (values (p O)) ->
  exists G, describes a G /\ (forall t, represents (p t) (values (p t))) /\
    multiplies G (fun t => values (p t)).
Proof.
  intros Hterm. unfold get_factor. generalize (analyse_ok (normalize_term Hterm)).
  destruct (analyse (Normalized term)) as [| |[] b]; try discriminate.
  intros (G & HG & HF) [= <-] Hn Hstart. set (p := get_round start F) in *.
  exists G. split; [easy|].
  assert (Hstep : forall t, represents (p t) (values (p t)) ->
    represents (p (S t)) (fun x => values (p t) x * G (values (p t)) x)).
  { intros t Ht. unfold p. rewrite (next_round _ _ _ _ Ht). now apply HF, round_distribution. }
  assert (Hall : forall t, represents (p t) (values (p t))).
  { induction t; [easy|]. eapply reward_represents, represents_reward, Hstep, IHt. }
  split; [easy|]. split; [intros; apply round_distribution, Hall; easy|].
  intros t x Hx. unfold values at 1. now rewrite (Hstep t (Hall t) x Hx).
Qed.

Lemma mass_stays_zero G q x : multiplies G q -> (x < n)%nat -> q O x = 0 -> forall t, q t x = 0.
Proof. intros [_ Hq] Hx Hzero. induction t; [easy|]. rewrite Hq, IHt by easy. ring. Qed.

Lemma mass_stays_positive a G q x : describes a G -> multiplies G q -> (x < n)%nat -> 0 < q O x ->
  forall t, 0 < q t x.
Proof.
  intros HG [Hdist Hq] Hx Hpos. induction t; [easy|]. rewrite Hq by easy.
  apply Rmult_lt_0_compat; [easy | now apply HG].
Qed.

End Factors.
