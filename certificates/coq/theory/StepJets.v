(** Evaluation of a loop's step on jets. A result also shows that the step has a value on the
    ball. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Ratios Steps Jets.
Local Open Scope R_scope.

Lemma log_value x : 0 < x -> L.log (Some x) = Some (ln x).
Proof. intros. unfold L.log. simpl. now rewrite decide_true. Qed.

Lemma power_value x y : 0 < x -> L.power (Some x) (Some y) = Some (exp (y * ln x)).
Proof.
  intros Hx. unfold L.power. rewrite log_value by easy. destruct L.integer_of as [z|] eqn:E.
  - apply integer_of_inv in E. injection E as ->. simpl. rewrite (decide_false (x = 0)) by lra.
    case decide; simpl; now rewrite powerRZ_Rpower.
  - simpl. now rewrite decide_false by lra.
Qed.

Section StepJets.
Context {chosen : setting} {n : space}.
Variables (region : ball) (center : L.function) (radius : R).
Hypotheses (Hball : ball_ok region center radius) (Hn : (0 < n)%nat).
Notation in_ball := (in_ball region center radius).
Notation jet_ok := (jet_ok region center radius).

Definition jets := option (nat -> jet).

Definition jets_ok (a : jets) (F : L.function -> L.function) :=
  match a with
  | Some a => (forall f, in_ball f -> represents (F f) (values (F f))) /\
              forall x, (x < n)%nat -> jet_ok (a x) (fun f => values (F f) x)
  | None => True
  end.

Definition make_jets a : jets := Some (table (fixed_jet (integer 0)) a).

Lemma make_jets_ok a F V : (forall f, in_ball f -> represents (F f) (V f)) ->
  (forall x, (x < n)%nat -> jet_ok (a x) (fun f => V f x)) -> jets_ok (make_jets a) F.
Proof.
  intros HF Ha. split; [intros f Hf; eapply reward_represents, represents_reward, HF, Hf|].
  intros x Hx. rewrite table_entry by easy. apply (jet_ext _ _ _ Hball _ _ _ (Ha x Hx)).
  intros f Hf. unfold values. now rewrite HF.
Qed.

Definition constant_jets (a : jet) := make_jets (fun _ => a).
Definition fixed_jets a : jets :=
  L.bind (get_estimates a) (fun e => make_jets (fun x => fixed_jet (e x))).

Lemma fixed_jets_ok {a f} : function_ok a f -> jets_ok (fixed_jets a) (fun _ => f).
Proof.
  intros Ha. unfold fixed_jets. destruct get_estimates as [e|] eqn:E; [|easy].
  destruct (get_estimates_ok Ha E) as [Hf He].
  apply (make_jets_ok _ _ (fun _ => values f)); [easy|].
  intros x Hx. now apply fixed_jet_ok, He.
Qed.

(** Applies [op] at each state, if [test] holds at each state. *)
Definition combine_jets (test : jet -> jet -> bool) op (a b : jets) : jets :=
  match a, b with
  | Some a, Some b =>
      if all_states (fun x => test (a x) (b x)) then make_jets (fun x => op (a x) (b x)) else None
  | _, _ => None
  end.

Lemma combine_jets_ok test op h (value : R -> R -> R) :
  (forall a V b W, jet_ok a V -> jet_ok b W -> test a b = true ->
    jet_ok (op a b) (fun f => value (V f) (W f)) /\
    forall f, in_ball f -> h (Some (V f)) (Some (W f)) = Some (value (V f) (W f))) ->
  forall a F b G, jets_ok a F -> jets_ok b G ->
  jets_ok (combine_jets test op a b) (fun f => L.each2 h (F f) (G f)).
Proof.
  intros Hop [a|] F [b|] G; try (intros; exact I). intros [HF Ha] [HG Hb]. unfold combine_jets.
  destruct all_states eqn:E; [|easy].
  pose proof (fun x Hx => Hop _ _ _ _ (Ha x Hx) (Hb x Hx) (all_states_sound _ E x Hx)) as Hall.
  apply (make_jets_ok _ _ (fun f x => value (values (F f) x) (values (G f) x))).
  - intros f Hf x Hx. unfold L.each2. rewrite (HF f Hf x Hx), (HG f Hf x Hx). now apply Hall.
  - intros x Hx. now apply Hall.
Qed.

Definition always (_ _ : jet) := true.
Definition has_positive_first a (_ : jet) := is_positive region a.

Definition product_jets := combine_jets always (multiply_jets region).

Lemma product_jets_ok a F b G : jets_ok a F -> jets_ok b G ->
  jets_ok (product_jets a b) (fun f => L.each2 L.multiply (F f) (G f)).
Proof. apply (combine_jets_ok _ _ _ Rmult). split; [now apply multiply_jets_ok | easy]. Qed.

Definition quotient_jets :=
  combine_jets (fun _ b => is_positive region b)
    (fun a b => multiply_jets region a (invert_jet region b)).

Lemma quotient_jets_ok a F b G : jets_ok a F -> jets_ok b G ->
  jets_ok (quotient_jets a b) (fun f => L.each2 L.divide (F f) (G f)).
Proof.
  apply (combine_jets_ok _ _ _ Rdiv). intros c V d W Hc Hd E. split.
  - exact (multiply_jets_ok _ _ _ Hball Hc (invert_jet_ok _ _ _ Hball Hd E)).
  - intros f Hf. exact (divide_values _ _ (Rgt_not_eq _ _ (is_positive_sound _ _ _ Hball Hd E Hf))).
Qed.

Definition normalize_jets (a : jets) : jets := L.bind a (fun a =>
  let total := sum_jets n a in
  if all_states (fun x => is_nonnegative (a x) || is_positive region (a x)) &&
     is_positive region total
  then let scale := invert_jet region total in
       make_jets (fun x => let b := multiply_jets region (a x) scale in
                           Build_jet (center_value b) (slopes b) true)
  else None).

Lemma normalize_jets_ok {a F} :
  jets_ok a F -> jets_ok (normalize_jets a) (fun f => L.normalize (F f)).
Proof.
  destruct a as [a|]; [intros [HF Ha] | easy]. cbn [normalize_jets L.bind].
  destruct (_ && _) eqn:E; [|easy]. apply andb_true_iff in E as [Hall E].
  pose proof (sum_jets_ok _ _ _ n a (fun f => values (F f)) Ha) as Hsum.
  pose proof (fun f => @is_positive_sound _ _ _ _ _ Hball _ _ f Hsum E) as Hpos.
  assert (Hmasses : forall f, in_ball f -> forall x, (x < n)%nat -> 0 <= values (F f) x).
  { intros f Hf x Hx. destruct (orb_prop _ _ (all_states_sound _ Hall x Hx)) as [Hsign|Hsign].
    - now apply (Ha x Hx).
    - left. exact (is_positive_sound _ _ _ Hball (Ha x Hx) Hsign Hf). }
  apply (make_jets_ok _ _ (fun f x => values (F f) x / sum n (values (F f)))).
  - intros f Hf. apply normalize_scales; auto.
  - intros x Hx.
    destruct (multiply_jets_ok _ _ _ Hball (Ha x Hx) (invert_jet_ok _ _ _ Hball Hsum E))
      as (? & ? & _).
    split; [assumption|]. split; [assumption|]. intros _ f Hf.
    apply Rmult_le_pos; [auto | left; now apply Rinv_0_lt_compat, Hpos].
Qed.

Lemma normalized_distribution {a F f} :
  jets_ok (Some a) (fun f => L.normalize (F f)) -> in_ball f ->
  distribution n (values (L.normalize (F f))).
Proof. intros [HF _] Hf. exact (normalize_distribution _ Hn (represents_reward _ _ (HF f Hf))). Qed.

(** [a] is normalised, here and in [curator_jets]. *)
Definition mean_jets (a b : jets) : jets :=
  match a, b with
  | Some a, Some b => constant_jets (sum_jets n (fun x => multiply_jets region (a x) (b x)))
  | _, _ => None
  end.

Lemma mean_jets_ok a F b G : jets_ok a (fun f => L.normalize (F f)) -> jets_ok b G ->
  jets_ok (mean_jets a b) (fun f => L.constant (L.E (F f) (G f))).
Proof.
  destruct a as [a|], b as [b|]; try (intros; exact I). intros Ha Hb.
  apply (make_jets_ok _ _ (fun f _ => sum n (fun x =>
    values (L.normalize (F f)) x * values (G f) x))).
  - intros f Hf x _.
    exact (E_represents _ _ _ _ (proj1 Ha f Hf) (normalized_distribution Ha Hf) (proj1 Hb f Hf)).
  - intros _ _. apply (sum_jets_ok _ _ _ n _ (fun f x =>
    values (L.normalize (F f)) x * values (G f) x)).
    intros x Hx. exact (multiply_jets_ok _ _ _ Hball (proj2 Ha x Hx) (proj2 Hb x Hx)).
Qed.

Definition curator_jets (a : jets) r K : jets :=
  match a, get_curator r K with
  | Some a, Some (w, pool) =>
      if is_below (integer 1) pool then make_jets (weight_jets region a w pool) else None
  | _, _ => None
  end.

Lemma curator_jets_ok {a F b r c K} : jets_ok a (fun f => L.normalize (F f)) -> function_ok b r ->
  number_ok c K -> jets_ok (curator_jets a b c) (fun f => L.H (F f) r K).
Proof.
  intros Ha Hb Hc. unfold curator_jets. destruct a as [a|]; [|easy].
  destruct get_curator as [[w pool]|] eqn:E; [|easy]. destruct is_below eqn:Hsize; [|easy].
  destruct (get_curator_ok Hb Hc E) as (v & k & _ & Hpool & Hw & HH).
  apply (is_below_sound _ _ _ _ (near_integer 1) Hpool), (INR_lt 1) in Hsize.
  apply (make_jets_ok _ _ (fun f => weight n (values (L.normalize (F f))) v k)).
  - intros f Hf. now apply HH, Ha.
  - intros x Hx. apply (weight_jets_ok _ _ _ Hball a (fun f =>
    values (L.normalize (F f)))); try easy.
    + apply Ha.
    + intros f Hf. exact (normalized_distribution Ha Hf).
Qed.

Definition total_jets (a : jets) (A : L.set) : jets :=
  match a, A with
  | Some a, Some members =>
      if forallb (fun x => x <? n) members
      then constant_jets (fold_right (fun x => add_jets (a x)) (fixed_jet (integer 0)) members)
      else None
  | _, _ => None
  end.

Lemma total_jets_ok a F b A : jets_ok a F -> set_ok b A ->
  jets_ok (total_jets a b) (fun f => L.constant (L.sum_over (F f) A)).
Proof.
  destruct a as [a|], b as [members|]; try (intros; exact I). intros [HF Ha] ->. unfold total_jets.
  destruct forallb eqn:E; [|easy]. rewrite forallb_forall in E. setoid_rewrite Nat.ltb_lt in E.
  apply (make_jets_ok _ _ (fun f _ => total (values (F f)) members)).
  - intros f Hf x _. apply sum_over_list. intros. apply HF; auto.
  - intros _ _. induction members as [|x rest IH];
    [exact (fixed_jet_ok _ _ _ _ _ (near_integer 0))|].
    refine (add_jets_ok _ _ _ (Ha x _) (IH _)); auto with datatypes.
Qed.

Definition entry_jets (a : jets) (x : L.state) : jets :=
  match a, x with Some a, Some x => if x <? n then constant_jets (a x) else None | _, _ => None end.

Lemma entry_jets_ok a F b x : jets_ok a F -> state_ok b x ->
  jets_ok (entry_jets a b) (fun f => L.constant (L.value_at (F f) x)).
Proof.
  destruct a as [a|], b as [y|]; try (intros; exact I). intros [HF Ha] ->. unfold entry_jets.
  destruct (Nat.ltb_spec y n) as [Hy|]; [|easy].
  apply (make_jets_ok _ _ (fun f _ => values (F f) y)); [|auto]. intros f Hf z _. now apply HF.
Qed.

Definition map_jets test (op : jet -> jet) a := combine_jets test (fun a _ => op a) a a.

Fixpoint evaluate_jets (term : step_term) (input : jets) : jets :=
  let evaluate a := evaluate_jets a input in
  match term with
  | Masses => input
  | Fixed a => fixed_jets a
  | Sum a b => combine_jets always add_jets (evaluate a) (evaluate b)
  | Difference a b =>
      combine_jets always (fun a b => add_jets a (negate_jet region b)) (evaluate a) (evaluate b)
  | Product a b => product_jets (evaluate a) (evaluate b)
  | Quotient a b => quotient_jets (evaluate a) (evaluate b)
  | Power a b =>
      combine_jets has_positive_first
        (fun a b => exp_jet region (multiply_jets region b (log_jet region a)))
        (evaluate a) (evaluate b)
  | Negated a => map_jets always (negate_jet region) (evaluate a)
  | Exp a => map_jets always (exp_jet region) (evaluate a)
  | Log a => map_jets has_positive_first (log_jet region) (evaluate a)
  | Normalized a => normalize_jets (evaluate a)
  | Total a A => total_jets (evaluate a) A
  | Entry a x => entry_jets (evaluate a) x
  | Mean a b => mean_jets (normalize_jets (evaluate a)) (evaluate b)
  | Weight a r K => curator_jets (normalize_jets (evaluate a)) r K
  | Curated a r K => let p := normalize_jets (evaluate a) in product_jets p (curator_jets p r K)
  | InfiniteWeight a r =>
      match get_estimates r with
      | Some _ => let w := fixed_jets (each (option_map exp_of) r) in
                  quotient_jets w (mean_jets (normalize_jets (evaluate a)) w)
      | None => None
      end
  end.

Theorem evaluate_jets_ok {term F input P} : denotes term F -> jets_ok input P ->
  jets_ok (evaluate_jets term input) (fun f => F (P f)).
Proof.
  intros Hterm Hinput.
  induction Hterm as [| | | | | | |a F _ IH|a F _ IH|a F _ IH| | | | |a F b r c K _ IH Hb Hc
                     |a F b r c K _ IH Hb Hc|a F b r _ IH Hb]; cbn [evaluate_jets].
  - exact Hinput.
  - now apply fixed_jets_ok.
  - apply (combine_jets_ok _ _ _ Rplus); [|assumption ..]. split; [now apply add_jets_ok | easy].
  - apply (combine_jets_ok _ _ _ Rminus); [|assumption ..]. intros c V d W Hc Hd _.
    split; [exact (add_jets_ok _ _ _ Hc (negate_jet_ok _ _ _ Hball Hd)) | easy].
  - now apply product_jets_ok.
  - now apply quotient_jets_ok.
  - apply (combine_jets_ok _ _ _ (fun x y => exp (y * ln x))); [|assumption ..].
    intros c V d W Hc Hd E. split.
    + exact (exp_jet_ok _ _ _ Hball
        (multiply_jets_ok _ _ _ Hball Hd (log_jet_ok _ _ _ Hball Hc E))).
    + intros f Hf. exact (power_value _ _ (is_positive_sound _ _ _ Hball Hc E Hf)).
  - refine (combine_jets_ok _ _ (fun x _ => L.negate x) (fun x _ => - x) _ _ _ _ _ IH IH).
    split; [now apply negate_jet_ok | easy].
  - refine (combine_jets_ok _ _ (fun x _ => L.exp x) (fun x _ => exp x) _ _ _ _ _ IH IH).
    split; [now apply exp_jet_ok | easy].
  - refine (combine_jets_ok _ _ (fun x _ => L.log x) (fun x _ => ln x) _ _ _ _ _ IH IH).
    intros c V d W Hc _ E. split; [now apply log_jet_ok|].
    intros f Hf. exact (log_value _ (is_positive_sound _ _ _ Hball Hc E Hf)).
  - now apply normalize_jets_ok.
  - now apply total_jets_ok.
  - now apply entry_jets_ok.
  - apply mean_jets_ok; [now apply normalize_jets_ok | assumption].
  - exact (curator_jets_ok (normalize_jets_ok IH) Hb Hc).
  - exact (product_jets_ok _ _ _ _ (normalize_jets_ok IH)
      (curator_jets_ok (normalize_jets_ok IH) Hb Hc)).
  - destruct get_estimates eqn:E; [|easy]. destruct (get_estimates_ok Hb E) as [Hr _].
    pose proof (fixed_jets_ok (each_ok exp_ok Hb)) as Hw.
    unfold L.H_inf, L.given. rewrite (represents_reward _ _ Hr).
    exact (quotient_jets_ok _ _ _ _ Hw (mean_jets_ok _ _ _ _ (normalize_jets_ok IH) Hw)).
Qed.

(** ** Several rounds *)

Definition advance (F : L.function -> L.function) k :=
  Nat.iter k (fun p => L.given p (L.normalize (F p))).

Definition advance_jets term k e :=
  Nat.iter k (fun a => L.bind a (fun _ => evaluate_jets (Normalized term) a))
    (make_jets (fun x => mass_jet region (e x) x)).

Lemma advance_jets_ok term F k e : denotes term F -> near_all e (values center) ->
  jets_ok (advance_jets term k e) (advance F k).
Proof.
  intros Hterm He. induction k.
  { apply (make_jets_ok _ _ values); [intros f Hf; apply Hf|]. intros x Hx.
    apply mass_jet_ok; auto. }
  change (advance_jets term (S k) e) with
    (L.bind (advance_jets term k e) (fun _ =>
      evaluate_jets (Normalized term) (advance_jets term k e))).
  generalize (evaluate_jets_ok (normalize_term Hterm) IHk).
  destruct (advance_jets term k e) as [a|]; [cbn [L.bind] | easy].
  destruct (evaluate_jets _ _) as [b|]; [intros [HF Hb] | easy].
  assert (E : forall f, in_ball f ->
    advance F (S k) f = fun x => L.normalize (F (advance F k f)) x).
  { intros f Hf. exact (represents_given _ _ _ (proj1 IHk f Hf)). }
  split; [intros f Hf; rewrite (E f Hf); now apply HF|]. intros x Hx.
  apply (jet_ext _ _ _ Hball _ _ _ (Hb x Hx)). intros f Hf. now rewrite (E f Hf).
Qed.

End StepJets.
