(** Limits and `eventually` by expansions in 1 / K: the index is a large pool of a second
    calculation, which covers all its values from [least] on. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Estimates Language Scalars Convergence.
From Trilemma Require Extended Expansions.
Local Open Scope R_scope.

Definition setting_at least K (H : (Z.pos least <= K)%Z) :=
  Build_setting 128 least (K :: nil) (Forall_cons _ H (Forall_nil _)).
Definition index {chosen : setting} :=
  Some (Expansions.make_series (Expansions.get_terms (Pool 0))).
Definition is_known b t := match t with Known c => Bool.eqb b c | _ => false end.

Lemma ultimately_known least b (h : setting -> option estimate -> truth) f :
  (forall (chosen : setting) a x, number_ok a x -> formula_ok (h chosen a) (f x)) ->
  (forall K H, let chosen := setting_at least K H in is_known b (h chosen index) = true) ->
  Extended.ultimately (fun t => f (L.whole (Z.of_nat t)) = Some b).
Proof.
  intros Hf Hknown. exists (Pos.to_nat least). intros t Ht.
  assert (H : (Z.pos least <= Z.of_nat t)%Z) by lia. specialize (Hknown _ H). cbv zeta in Hknown.
  pose proof (Hf _ index _ (@expanded_pool_ok (setting_at least _ H) 0 (Z.of_nat t) eq_refl)) as G.
  destruct (h _ index); try discriminate. now apply eqb_prop in Hknown as ->.
Qed.

Lemma eventually_ok least b {h : setting -> option estimate -> truth} {f} :
  (forall (chosen : setting) a x, number_ok a x -> formula_ok (h chosen a) (f x)) ->
  (forall K H, let chosen := setting_at least K H in is_known b (h chosen index) = true) ->
  formula_ok (Known b) (Extended.eventually f).
Proof.
  intros Hf H. cbn [formula_ok].
  rewrite (eventually_decided f (fun _ => b) (ultimately_known _ _ _ _ Hf H)). f_equal.
  destruct b; [apply decide_true; now exists O | apply decide_false; now intros []%ultimately_some].
Qed.

(** Whether the product of K and the distance from x to l is at most [bound]. *)
Definition is_near {chosen : setting} bound l x K :=
  let gap := L.lift2 Arithmetic.times (L.lift2 Arithmetic.minus x l) K in
  conjunction (less_equal (whole (- bound)) gap) (fun _ => less_equal gap (whole bound)).

Lemma limit_ok {chosen : setting} {form} (Hform : is_limit form) least bound p q
    {h : setting -> option estimate -> option estimate} {u} :
  (forall (chosen : setting) a x, number_ok a x -> number_ok (h chosen a) (u x)) ->
  (forall K H, let chosen := setting_at least K H in
    is_known true (is_near bound (divide (whole p) (whole q)) (h chosen index) index) = true) ->
  number_ok (divide (whole p) (whole q)) (form u).
Proof.
  intros Hu H. pose proof (fun c : setting => on2 divide_ok (whole_ok p) (whole_ok q)) as Hl.
  pose proof (fun (c : setting) a x (Ha : number_ok a x) =>
    on2 multiply_ok (on2 subtract_ok (Hu c a x Ha) (Hl c)) Ha) as Hgap.
  destruct (ultimately_known least true
    (fun c a => is_near bound (divide (whole p) (whole q)) (h c a) a) _
    (fun c a x Ha => conjunction_ok (relate less_equal_ok (whole_ok (- bound)) (Hgap c a x Ha))
      (relate less_equal_ok (Hgap c a x Ha) (whole_ok bound))) H) as [first Hnear].
  specialize (Hl chosen). clear H Hgap Hu. destruct divide; [|exact I].
  destruct Hl as (l & E & Hl). rewrite E in Hnear. exists l. split; [|exact Hl].
  apply (Hform u (Some l)); [|reflexivity]. intros ? [= <-].
  pose (v t := L.value (u (L.whole (Z.of_nat t)))).
  assert (G : forall t, (first <= t)%nat ->
    u (L.whole (Z.of_nat t)) = Some (v t) /\ - IZR bound <= (v t - l) * INR t <= IZR bound).
  { intros t F%Hnear. revert F. unfold v. rewrite INR_IZR_INZ. destruct (u _); [|discriminate].
    simpl. rewrite opp_IZR. case decide_spec; [|discriminate]. now case decide_spec. }
  exists v. split; [|exists first; intros; now apply G]. intros eps Heps.
  pose (k := Z.to_nat (up (IZR bound / eps))). assert (Hk : IZR bound / eps * eps < INR k * eps).
  { apply Rmult_lt_compat_r; [exact Heps|]. eapply Rlt_le_trans; [apply archimed|].
    rewrite INR_IZR_INZ. apply IZR_le. lia. }
  clearbody k. replace (IZR bound / eps * eps) with (IZR bound) in Hk by (field; lra).
  exists (first + k)%nat. intros t Ht.
  destruct (G t) as [_ F]; [lia|]. assert (INR k <= INR t) by (apply le_INR; lia).
  pose proof (pos_INR k). assert (IZR bound < INR t * eps) by nra. clearbody v.
  apply Rabs_def1; apply Rnot_le_lt; intros ?; nra.
Qed.
