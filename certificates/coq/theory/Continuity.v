(** Which terms are continuous in a distribution by their form. *)
From Coq Require Import Reals List Bool Lra Lia Psatz FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Analysis Rivals Terms Signs Products.
From Trilemma Require Import Normal.
Local Open Scope R_scope.

Definition ignores depth := all_bound (fun i => negb (i =? depth)%nat).

(** The distribution is the bound variable [depth]. *)
Fixpoint is_continuous normal fuel depth t :=
  if ignores depth t then true else
  match fuel with O => false | S fuel =>
    let recurse := is_continuous normal fuel depth in
    match t with
    | Bound k _ => same_kind k distributions
    | Node (Summand _ | Max) a b => recurse a && recurse b
    | Node (Factor k) a b =>
      recurse a && recurse b && ((0 <? k)%Z || ignores depth a || is_positive a)
    | Node Apply a x => recurse a && ignores depth x
    | Node (Sum | Exp | Denominator) a _ => recurse a
    | Node Weight a K =>
      match operands Both a with
      | Some (p, r) => is_distribution_by_form normal p && recurse p && recurse r && ignores depth K
      | None => false
      end
    | Node BestWeight a K =>
      match operands Both a with
      | Some (p, r) => is_distribution_by_form normal p && recurse p && ignores depth r &&
        ignores depth K
      | None => false
      end
    | Bind Tabulate _ body => is_continuous normal fuel (S depth) body
    | _ => false
    end
  end.

Lemma max_converges u v a b : Un_cv u a -> Un_cv v b ->
  Un_cv (fun t => Rmax (u t) (v t)) (Rmax a b).
Proof.
  intros Hu Hv. assert (E : forall x y, (x + y + Rabs (x - y)) * / 2 = Rmax x y) by (intros;
    unfold Rmax, Rabs; case Rle_dec; case Rcase_abs; lra).
  refine (limit_ext _ _ _ _ _ (fun t => E (u t) (v t)) (E a b)).
  apply CV_mult, constant_converges.
  apply CV_plus; [now apply CV_plus | now apply (cv_cvabs (fun t => u t - v t)), CV_minus].
Qed.

Section Continuity.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value) (normal : term -> term).
Hypothesis normal_ok : forall t e, eval g (normal t) e = eval g t e.

Definition approaches (u : nat -> value) v := Un_cv (fun t => number (u t)) (number v) /\
  tends_to (fun t => table (u t)) (table v).

Lemma number_approaches u l : Un_cv u l -> approaches (fun t => Number (u t)) (Number l).
Proof. split; [easy | intros x; apply (constant_converges 1)]. Qed.
Lemma table_approaches u l : tends_to u l -> approaches (fun t => Table (u t)) (Table l).
Proof. split; [apply (constant_converges 1) | easy]. Qed.

Lemma weigh_converges w ps p rs r K : (forall t, is_distribution (ps t)) -> is_distribution p ->
  (forall m, tends_to (fun t => w (ps t) (rs t) (S m)) (w p r (S m))) ->
    tends_to (fun t => weigh w (ps t) (rs t) K) (weigh w p r K).
Proof.
  intros Hps Hp H x. destruct (decide_spec (natural K /\ 1 <= K)) as [[[[|m] ->] HK] | Hno];
    [simpl in HK; lra | |].
  - apply (limit_ext _ _ _ _ (H m x)); intros; rewrite weigh_distribution; auto with arith.
  - apply (limit_ext _ _ _ _ (constant_converges 1)); intros; unfold weigh;
      now rewrite decide_false by now intros (_ & _ & ?).
Qed.

Lemma best_weight_converges ps p r k : tends_to ps p ->
  tends_to (fun t => best_weight (ps t) r k) (best_weight p r k).
Proof.
  intros H x. assert (Hmass : forall A, Un_cv (fun t => total_over A (ps t)) (total_over A p)).
  { intros A. apply (total_converges (fun t z => ind (A z) * ps t z)). intros z.
    apply CV_mult; [apply constant_converges | apply H]. }
  unfold best_weight. induction k; [apply (constant_converges 0)|].
  apply CV_plus; [apply CV_mult | apply pow_converges]; auto; apply Hmass.
Qed.

Variables (ds : nat -> point -> R) (d : point -> R).
Hypotheses (Hds : forall t, is_distribution (ds t)) (Hlimit : tends_to ds d).

Lemma continuous_approaches fuel : forall depth a es e, is_continuous normal fuel depth a = true ->
  (forall t, es t depth = Table (ds t)) -> e depth = Table d -> (forall t i, i <> depth ->
    es t i = e i) ->
  approaches (fun t => eval g a (es t)) (eval g a e).
Proof.
  assert (Hfixed : forall depth a (es : nat -> nat -> value) e, (forall t i, i <> depth ->
    es t i = e i) ->
    ignores depth a = true -> forall t, eval g a (es t) = eval g a e).
  { intros depth a es e H Ha t. apply (eval_bound g a _ _ _ Ha).
    intros i ?%negb_true_iff%Nat.eqb_neq. auto. }
  assert (Hconstant : forall u v, (forall t, u t = v) -> approaches u v).
  { intros u v ->%functional_extensionality. split; [|intros x]; apply constant_converges. }
  induction fuel; intros depth a es e H Hes He Hother; cbn [is_continuous] in
    H; pose proof (fun a => Hfixed depth a es e Hother) as Hsame;
    (destruct ignores eqn:Hignores; [now apply Hconstant, Hsame|]); [easy|].
  pose proof (fun a H => IHfuel depth a es e H Hes He Hother) as IH. clear Hfixed Hconstant.
  destruct a as [| |k i|[c|k| | |[]] a b|[] a b| | |]; try discriminate; decode;
    cbn [eval apply_operator apply_form apply_binder].
  - subst k. apply negb_false_iff, Nat.eqb_eq in Hignores as ->.
    pose proof (limit_distribution _ _ Hds Hlimit).
    replace (fun t => _) with (fun t => Table (ds t)) by (extensionality t; rewrite Hes, clamp_id;
      auto using distribution_in_range).
    rewrite He, clamp_id by now apply distribution_in_range. now apply table_approaches.
  - apply number_approaches, CV_plus; [apply CV_mult; [apply constant_converges|]|]; now apply IH.
  - apply number_approaches, CV_mult; [|now apply IH]. destruct (IH a H) as [Ha _].
    apply orb_true_iff in H0 as [[Hk | Hk]%orb_true_iff | Hk].
    + destruct k; try easy. apply (limit_ext _ _ _ _ (pow_converges _ _ (Pos.to_nat p) Ha)); intros;
        now rewrite atom_power_RZ.
    + apply (limit_ext _ _ _ _ (constant_converges (atom_power (number (eval g a e)) k))); intros;
        now rewrite ?Hsame.
    + pose proof (fun e => Rgt_not_eq _ _ (is_positive_ok g a e Hk)) as Hnonzero.
      apply (limit_ext (fun t =>
        powerRZ (number (eval g a (es t))) k) _ (powerRZ (number (eval g a e)) k));
        [|intros; now rewrite atom_power_nonzero ..].
      destruct k; [apply (constant_converges 1) | now apply pow_converges|].
      apply (inverse_converges (fun t => _ ^ _)); [now apply pow_converges | now apply pow_nonzero].
  - apply number_approaches, (continuity_seq exp); [apply derivable_continuous, derivable_exp |
      now apply IH].
  - apply number_approaches, max_converges; now apply IH.
  - now apply number_approaches, IH.
  - apply number_approaches. apply (limit_ext _ _ _ _ (proj2 (IH a H) (state (eval g b e))));
      intros; now rewrite ?(Hsame b).
  - now apply number_approaches, (total_converges (fun t => table (eval g a (es t)))), IH.
  - destruct operands as [[p r]|] eqn:E; [decode; subst a | easy]. evaluate. apply table_approaches.
    intros x.
    eapply limit_ext; [|intros t; now rewrite (Hsame b) | reflexivity].
    apply (weigh_converges pool_weight (fun t => table (eval g p (es t))) _ (fun t =>
      table (eval g r (es t))));
      eauto using distribution_by_form_ok. intros m y. apply weight_converges; now apply IH.
  - destruct operands as [[p r]|] eqn:E; [decode; subst a | easy]. evaluate. apply table_approaches.
    intros x.
    eapply limit_ext; [|intros t; now rewrite (Hsame b), (Hsame r) | reflexivity].
    apply (weigh_converges best_weight (fun t => table (eval g p (es t))) _ (fun t =>
      table (eval g r e)));
      eauto using distribution_by_form_ok. intros m. now apply best_weight_converges, IH.
  - apply table_approaches. intros x. apply (IHfuel (S depth) b (fun t => push (Point x) (es t)));
      auto. intros t [|i] ?; simpl; auto.
Qed.
End Continuity.

Definition continuous_map {n : space} (F : (point -> R) -> point -> R) :=
  forall ds d, (forall t, is_distribution (ds t)) -> tends_to ds d ->
    tends_to (fun t => F (ds t)) (F d).

Definition is_continuous_body normal := is_continuous normal max_depth 0.

Theorem continuous_body_ok {n : space} {inhabited : inhabited_space} g normal body :
  (forall t e, eval g (normal t) e = eval g t e) -> is_continuous_body normal body = true ->
  continuous_map (fun d => table (eval g body (push (Table d) no_values))).
Proof.
  intros normal_ok H ds d Hds Hlimit.
  apply (continuous_approaches g normal normal_ok ds d Hds Hlimit _ _ _ (fun t =>
    push (Table (ds t)) no_values) _ H); try easy. now intros t [].
Qed.
