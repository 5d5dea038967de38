(** The rule `root` for one equation, by the intermediate value theorem. All coordinates are the one
    offset from -1 to 1. *)
From Coq Require Import Reals QArith List Bool Lra FunctionalExtensionality.
From Trilemma Require Import Estimates Arithmetic Comparisons RealTerms.
From Trilemma Require SymbolicScalars.
Local Open Scope R_scope.

Section Roots.
Context {chosen : setting}.
Notation at_offset u := (fun _ : nat => u).
Notation no_zeros := (fun _ : real_term => false).

Definition whole_box := between (integer (-1)) (integer 1).

Lemma near_whole_box u : near whole_box (sin u).
Proof. exact (near_between _ _ _ _ _ (near_integer _) (near_integer _) (or_introl (SIN_bound u))).
  Qed.

(** The offset is sin u, so that the term is continuous on the whole line. *)
Definition along t u := @evaluate (at_offset (sin u)) t.

Lemma enclose_along t x u : enclose (Some whole_box) no_zeros t = Some x -> near x (along t u).
Proof. apply enclose_ok; [intros ? ? [= <-]; apply near_whole_box | discriminate]. Qed.

Lemma unary_is_continuous o x : in_domain o x -> (o = TimesLog -> 0 < x) ->
  continuity_pt (apply_unary o) x.
Proof.
  assert (Hlog : 0 < x -> continuity_pt ln x)
    by (intros H; apply derivable_continuous_pt; exists (/ x); now apply derivable_pt_lim_ln).
  pose proof (derivable_continuous _ derivable_id x) as Hid.
  destruct o; cbn [in_domain]; intros H F.
  - apply derivable_continuous, derivable_exp.
  - auto.
  - exact (continuity_pt_inv id x Hid H).
  - now apply continuity_pt_sqrt.
  - exact (continuity_pt_mult id id x Hid Hid).
  - exact (continuity_pt_mult id ln x Hid (Hlog (F eq_refl))).
Qed.

Lemma enclosed_is_continuous t : forall x, enclose (Some whole_box) no_zeros t = Some x ->
  continuity (along t).
Proof.
  induction t as [q|i| |o a Ha|o a Ha b Hb|c _ a Ha b Hb]; intros x; cbn [enclose].
  - intros _. now apply continuity_const.
  - intros _. apply continuity_sin.
  - discriminate.
  - destruct (enclose _ _ a) as [y|] eqn:E; [|discriminate].
    destruct is_regular eqn:F; [intros _ u | discriminate].
    destruct (is_regular_ok _ _ _ (enclose_along _ _ u E) F).
    apply (continuity_pt_comp (along a) (apply_unary o)); [now apply (Ha y)|].
    now apply unary_is_continuous.
  - destruct (enclose _ _ a) as [y|]; [|discriminate].
    destruct (enclose _ _ b) as [z|]; [intros _ | discriminate].
    specialize (Ha y eq_refl). specialize (Hb z eq_refl).
    destruct o; [exact (continuity_plus _ _ Ha Hb) | exact (continuity_minus _ _ Ha Hb)
      | exact (continuity_mult _ _ Ha Hb) | exact Hb].
  - destruct (enclose _ _ c) as [y|] eqn:E; [|discriminate].
    destruct (decide_sign y) as [yes|] eqn:F; [|discriminate].
    replace (along (If c a b)) with (along (if yes then a else b)); [destruct yes; eauto|].
    extensionality u. generalize (decide_sign_ok _ _ _ (enclose_along _ _ u E) F). unfold along.
    cbn [evaluate]. destruct yes, Rle_dec; easy || lra.
Qed.

Definition is_residual residual t :=
  same_term residual t ||
  match residual with
  | Apply2 Minus a (Integer 0) => same_term a t || same_term (Apply2 Minus (Integer 0) a) t
  | Apply2 Minus a b => same_term (Apply2 Minus b a) t
  | _ => false
  end.

Lemma is_residual_ok {point : environment} residual t : has_value residual ->
  evaluate residual = 0 -> is_residual residual t = true -> has_value t /\ evaluate t = 0.
Proof.
  intros H E [<-%same_term_eq | F]%orb_true_iff; [easy|].
  destruct residual as [| | | |[] a b|]; try discriminate. cbn [has_value evaluate apply_binary] in
    H, E.
  assert (G : same_term (Apply2 Minus b a) t = true \/ b = Integer 0 /\ same_term a t = true).
  { destruct b as [[[] []]| | | | |]; auto. apply orb_true_iff in F. tauto. }
  destruct G as [<-%same_term_eq | [-> <-%same_term_eq]]; cbn [has_value evaluate apply_binary] in
    *;
    rewrite ?Q2R_integer in E; split; tauto || lra.
Qed.

Definition is_true_at_root residual goal :=
  let sign_at z := decide_term (Some (blur (integer z))) no_zeros residual in
  match sign_at (-1)%Z, sign_at 1%Z, enclose (Some whole_box) no_zeros residual,
    decide_term (Some whole_box) (is_residual residual) goal with
  | Some left_sign, Some right_sign, Some _, Some true => xorb left_sign right_sign
  | _, _, _, _ => false
  end.

Lemma is_true_at_root_ok residual goal : is_true_at_root residual goal = true ->
  exists u, @is_valid (at_offset u) goal.
Proof.
  assert (Hend : forall z b, decide_term (Some (blur (integer z))) no_zeros residual = Some b ->
    if b then 0 <= @evaluate (at_offset (IZR z)) residual
    else @evaluate (at_offset (IZR z)) residual < 0).
  { intros z b. apply decide_term_ok; [|discriminate]. generalize (near_blur _ _ (near_integer z)).
    generalize (blur (integer z)). now intros ? ? ? ? [= <-]. }
  unfold is_true_at_root. cbv zeta. generalize (Hend (-1)%Z) (Hend 1%Z). clear Hend.
  do 2 (destruct (decide_term _ no_zeros residual) as [?b|]; [|discriminate]).
  intros Hleft Hright. specialize (Hleft _ eq_refl). specialize (Hright _ eq_refl).
  destruct enclose eqn:E; [|discriminate]. destruct decide_term as [[]|] eqn:F; try discriminate.
  intros Hchange. pose proof PI_RGT_0.
  destruct (IVT_cor _ (- (PI / 2)) (PI / 2) (enclosed_is_continuous _ _ E)) as (u & _ & Hzero);
    [lra| |].
  { unfold along. rewrite sin_neg, sin_PI2. change (- (1)) with (-1).
    destruct b, b0; try discriminate; clear - Hleft Hright; nra. }
  assert (Hbox : forall x (i : nat), Some whole_box = Some x -> near x (sin u))
    by (intros ? ? [= <-]; apply near_whole_box).
  exists (sin u). refine (@decide_term_ok _ _ _ (at_offset (sin u)) Hbox _ _ _ F).
  intros t. apply is_residual_ok; [|exact Hzero].
  refine (proj1 (@enclose_ok _ _ _ (at_offset (sin u)) Hbox _ _ _ E)). discriminate.
Qed.
End Roots.

Theorem by_root bits {residual x goal} {P : R -> Prop} :
  (forall u, @SymbolicScalars.number_ok (fun _ => u) residual (x u)) ->
  (forall u, @SymbolicScalars.witness_ok (fun _ => u) goal (P u)) ->
  @is_true_at_root (with_precision bits) residual goal = true -> exists u, P u.
Proof. intros _ H [u Hu]%is_true_at_root_ok. exists u. now apply H. Qed.
