(** The translation of expectations, curation and the operations on loops. *)
From Coq Require Import Reals List Bool Lra Lia Classical FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
From Trilemma Require Import Spaces Analysis Terms Signs Products Formulas Clauses Tracking.
From Trilemma Require Import Binomial ScalarForms SetForms.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

(** The normalised function, and its condition, which does not depend on the state. *)
Definition normalised s F :=
  if is_normalised F then (!F, Done (normal_form s (everywhere s (Defined F)))) else
  let mass := Done (normal_form s (Total !F)) in
  (Done (normal_form s (!F / lift mass)),
    Done (normal_form s (everywhere s (Defined F /\ 0 <= !F) /\ 0 < mass))).

Section Normalised.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value) (s : setting).
Hypothesis Hs : preserves_values g s.

Definition entries_of t e z := number (eval g t (push (Point z) e)).

Definition distributes f t d e :=
  tabulates s f (entries_of t e) (is_distribution (entries_of t e)) (valid g d e).

Lemma valid_normal d e : valid g d e <-> valid g (Done (normal_form s d)) e.
Proof. rewrite valid_iff, <- Hs. reflexivity. Qed.

Lemma normalised_ok f F e : related g s A_function f (wrapped F) e ->
  distributes (L.normalize f) (fst (normalised s F)) (snd (normalised s F)) e.
Proof.
  intros Hf. unfold normalised, distributes, tabulates. pose proof (proj2 Hf) as Hflag.
  cbn [wrapped is_normalised] in Hflag.
  destruct (is_normalised F); cbn [fst snd]; apply (tracks_iff _ (valid_normal _ _)).
  - apply (tracks_iff _ (iff_sym (everywhere_ok g s Hs _ _))).
    apply (tracks_map (Hflag eq_refl)); [|intros [? ?]; split; [now apply normalize_id | easy]].
    intros [z H]. exists z. now apply (normalize_defined _ _ H).
  - set (p := entries_of (term_of F) e). replace (entries_of _ e) with (scaled p).
    2: { extensionality z. unfold entries_of at 1. cbn [eval]. rewrite Hs. evaluate.
      rewrite eval_lift. cbn [eval]. now rewrite Hs. }
    apply (tracks_iff (valid g (everywhere s (Defined F)) e /\ (forall z, 0 <= p z) /\
      0 < total p)%R%type).
    { cbn [valid]. rewrite !everywhere_ok by easy. evaluate. rewrite Hs. evaluate.
      setoid_rewrite Rminus_0_r. split.
      - intros (Hd & Hp & Ht). split; [intros z; exact (conj (Hd z) (Hp z)) | exact Ht].
      - intros [H Ht]. split; [intros z; apply H | split; [intros z; apply H | exact Ht]]. }
    apply (tracks_then (all_entries g s Hs _ _ _ Hf));
      [intros [z H]; now apply (normalize_defined _ _ H)|].
    intros Hp. apply tracks_exactly; [|intros [z H]; now apply (normalize_conditions f p _ Hp H)].
    intros [? ?]. split; [now apply normalize_denotes | now apply scaled_distribution].
Qed.

(** That d holds wherever [guard] does, which is somewhere. *)
Definition require_somewhere guard d :=
  fold_right (fun part rest =>
    match lower part with Some outer => Done outer | None => Every (guard ~> Done part) end /\ rest)
    Always (parts_of true (normal_form s d)).

Lemma require_somewhere_ok guard d e y : valid g guard (push (Point y) e) ->
  valid g (require_somewhere guard d) e <-> forall z, valid g guard (push (Point z) e) ->
    valid g d (push (Point z) e).
Proof.
  intros Hy. setoid_rewrite <- (parts_valid g s Hs d). unfold require_somewhere.
  induction parts_of as [|part l IH]; [easy|]. cbn [fold_right valid In]. rewrite IH. clear IH.
  enough (E : valid g match lower part with Some outer => Done outer | None =>
    Every (guard ~> Done part) end e <->
    forall z, valid g guard (push (Point z) e) -> truth (eval g part (push (Point z) e)) = true).
  { rewrite E. split; [intros [? ?] z ? t [<- | ?]; eauto | eauto 8]. }
  destruct lower eqn:E; [|easy]. pose proof (eval_lower g _ _ E) as H.
  split; [intros; now rewrite H|].
  intros F. cbn [valid]. now rewrite <- (F y Hy), H.
Qed.

Lemma pool_tracks x K e : related g s A_number x (wrapped K) e ->
  tracks (is_goal s) (L.pool_of x <> None) (exists k, x = Some (INR k) /\
    number (eval g (term_of K) e) = INR k /\ (1 <= k)%nat)%type
    (valid g (Defined K /\ Unary Ceil !K <= !K /\ 1 <=: !K) e).
Proof.
  intros Hx. unwrap. apply (tracks_then Hx); [now destruct x | intros ->].
  apply tracks_exactly; rewrite integral_ceiling.
  - intros [? H]. destruct (proj2 (natural_iff (number (eval g (term_of K) e)))) as [k E];
      [split; [easy | lra]|].
    exists k. rewrite E in *. repeat split. apply INR_le. simpl. lra.
  - intros H. destruct (integer_of_defined _ (bind_defined _ _ H)) as [z E]. split; [now exists z|].
    revert H.
    unfold L.pool_of. rewrite E, integer_of_whole. cbn [L.bind].
    case Z.leb_spec; [intros ?%IZR_le _; lra | easy].
Qed.

Definition curation_condition F R K :=
  snd (normalised s F) /\ everywhere s (Defined R) /\ Defined K /\ Unary Ceil !K <= !K /\ 1 <=: !K.
Definition weight_term w F R K :=
  lift (Node (Named w) (Node Both (Lambda (fst (normalised s F))) (Lambda !R)) !K) @ State 0.

Lemma curation_tracks f F r R x K e (has agrees : Prop) :
  related g s A_function f (wrapped F) e -> related g s A_function r (wrapped R) e ->
    related g s A_number x (wrapped K) e ->
  (has -> (exists z, L.normalize f (index z) <> None) /\ (forall z, r (index z) <> None) /\
    L.pool_of x <> None)%type ->
  (let p := entries_of (fst (normalised s F)) e in forall k, denotes (L.normalize f) p ->
    is_distribution p ->
    denotes r (entries_of (term_of R) e) -> x = Some (INR k) ->
      number (eval g (term_of K) e) = INR k -> (1 <= k)%nat -> agrees) ->
  tracks (is_goal s) has agrees (valid g (curation_condition F R K) e).
Proof.
  intros Hf%normalised_ok Hr%all_entries Hx%pool_tracks Hhas H; [|easy].
  apply (tracks_then Hf); [apply Hhas | intros [? ?]].
  apply (tracks_then Hr); [apply Hhas | intros ?].
  apply (tracks_map Hx); [apply Hhas | intros (k & ? & ? & ?)]. now apply (H k).
Qed.
End Normalised.

Section Values.
Context {n : space} {inhabited : inhabited_space}.

Lemma H_defined f r x i : L.H f r x i <> None ->
  ((exists z, L.normalize f (index z) <> None) /\ (forall z, r (index z) <> None) /\
    L.pool_of x <> None)%type.
Proof. intros [Hf [Hr Hx%bind_defined]%given_defined]%given_defined. repeat split; auto.
  now exists (point_at 0). Qed.

Lemma H_denotes f p r rho k : denotes (L.normalize f) p -> denotes r rho -> (1 <= k)%nat ->
  denotes (L.H f r (Some (INR k))) (pool_weight p rho k).
Proof.
  intros Hf%denotes_represents Hr%denotes_represents Hk z. apply (H_represents _ _ _ _ _ Hf Hr Hk),
    index_bound.
Qed.

Lemma best_of_denotes f p r rho k : denotes (L.normalize f) p -> is_distribution p ->
  denotes r rho -> (1 <= k)%nat ->
  denotes (L.best_of f r (Some (INR k))) (fun z => p z * best_weight p rho k z)%R.
Proof.
  intros Hf Hp Hr Hk%le_INR z. unfold L.best_of. cbv zeta. rewrite X_listed.
  rewrite (such_that_listed _ _ (fun y => decide (rho y = rho z))),
    (such_that_listed _ _ (fun y => decide (0 < rho z - rho y)%R)).
  2, 3: intros y _; rewrite !Hr; simpl; rewrite index_eqb; destruct (decide_spec (y = z)) as [->|];
    simpl; f_equal;
    repeat case decide_spec; easy || lra.
  cbn [andb]. rewrite !(sum_over_listed _ _ p), Hf by (intros; apply Hf). fold (mass_below p rho z).
  replace (total_over _ p) with (mass_up_to p rho z - mass_below p rho z)%R.
  2: { symmetry. unfold total_over at 1.
  erewrite (total_linear 1 (-1) (fun y => ind (decide (0 <= rho z - rho y)) * p y)%R
         (fun y => ind (decide (0 < rho z - rho y)) * p y)%R); [unfold mass_up_to, mass_below,
           total_over; ring|].
       intros y. do 3 case decide_spec; simpl; lra. }
  assert (Hlevel : (mass_below p rho z + p z <= mass_up_to p rho z)%R) by apply level_mass, Hp.
  rewrite (proj2 (is_reward_holds r)) by (intros y; now rewrite Hr). unfold L.is_integer.
  rewrite INR_IZR_INZ at 1. rewrite integer_of_whole.
  cbn [L.add L.provided L.choose L.defined L.bind L.conjunction L.less_equal L.equal L.lift2
    L.whole].
  rewrite (decide_true (1 <= _)%R), !natural_power_value by easy. pose proof (proj1 Hp z).
  case decide_spec; [intros ->; now rewrite Rmult_0_l | intros ?]. unfold L.divide. simpl.
  rewrite decide_false by lra. simpl. f_equal. rewrite Rplus_minus, <- mixed_powers_law.
  unfold best_weight. field. lra.
Qed.

Lemma reweighted_distribution w p r k : averages_one w -> is_distribution p -> (1 <= k)%nat ->
  (forall z, 0 <= weigh w p r (INR k) z)%R -> is_distribution (fun z => p z * w p r k z)%R.
Proof.
  intros Hw Hp Hk. rewrite weigh_distribution by easy. split; [|now apply Hw]. intros z.
  apply Rmult_le_pos; [apply Hp | easy].
Qed.

Lemma E_denotes f p h v : denotes (L.normalize f) p -> is_distribution p ->
  (forall z, (0 < p z)%R -> h (index z) = Some (v z)) ->
    L.E f h = Some (total (fun z => p z * v z)%R).
Proof.
  intros Hf [Hp _] Hh. unfold L.E. rewrite (support_where _ _ (denotes_represents _ _ Hf)).
  fold (listed (fun z => decide (0 < p z)%R)). rewrite (sum_over_listed _ _ (fun z => p z * v z)%R).
  - f_equal. apply total_ext. intros z. specialize (Hp z). case decide_spec; intros; simpl;
      [|replace (p z) with 0%R by lra]; lra.
  - intros z ?%decided. unfold L.each2. now rewrite Hf, Hh.
Qed.
End Values.

Lemma normalize_form : translates1 A_function A_function (@L.normalize) (fun s F =>
  let P := normalised s F in Translation (fst P) (lift (snd P)) true).
Proof. translate. intros f F Hf. eapply tabulates_related; [now apply normalised_ok | easy]. Qed.

Lemma E_form : translates2 A_function A_function A_number (@L.E) (fun s F X =>
  let P := normalised s F in Plain (Total (fst P * !X)) (snd P /\
    require_somewhere s (0 < fst P) (Defined X))).
Proof.
  translate. intros f F h X Hf%normalised_ok [Hh _]; [|easy]. unwrap. apply (tracks_then Hf).
  { intros H%bind_defined. exists (point_at 0). unfold L.support in H. rewrite X_listed in H.
    generalize (such_that_defined _ _ H (point_at 0) eq_refl). now destruct L.normalize. }
  set (p := entries_of g _ e). intros [Hp Hdist]. destruct (some_mass p Hdist) as [y Hy].
  eapply tracks_iff; [rewrite (require_somewhere_ok g s Hs _ _ e y) by (evaluate;
    now rewrite Rminus_0_r); reflexivity|].
  apply (tracks_map (tracks_where _ (fun z _ => Hh z))); evaluate; intros H.
  - intros z Hz. rewrite Rminus_0_r in Hz. unfold L.E in H.
    rewrite (support_where _ _ (denotes_represents _ _ Hp)) in H.
    generalize (sum_over_defined (fun z => decide (0 < p z)%R) _ H z (decide_true _ Hz)).
    unfold L.each2.
    now destruct (h (index z)), (L.normalize f (index z)).
  - apply (E_denotes f p); auto. intros z Hz. apply H. now rewrite Rminus_0_r.
Qed.

Ltac read_weight k Hk := unfold weight_term; evaluate; rewrite eval_lift; evaluate; rewrite Hk,
  weigh_distribution by easy.

Lemma H_form : translates3 A_function A_function A_number A_function (@L.H) (fun s F R K =>
  Plain (weight_term s Weight F R K) (lift (curation_condition s F R K))).
Proof.
  translate. intros f F r R x K Hf Hr Hx. apply (tabulates_related g s _ _ _ _ True); [|easy].
  apply (curation_tracks g s Hs _ _ _ _ _ _ _ _ _ Hf Hr Hx); [now intros [z ?%H_defined]|].
  intros p k Hp Hdist Hrho -> HK Hk. split; [intros z | easy]. read_weight k HK.
  now apply H_denotes.
Qed.

Lemma curate_form : translates3 A_function A_function A_number A_function (@L.curate)
  (fun s F R K =>
  Translation (fst (normalised s F) * weight_term s Weight F R K)
    (lift (curation_condition s F R K)) true).
Proof.
  translate. intros f F r R x K Hf Hr Hx. eapply tabulates_related; [|intros _ H; exact H].
  apply (curation_tracks g s Hs _ _ _ _ _ _ _ _ _ Hf Hr Hx).
  { intros [z H]. apply (H_defined _ _ _ (index z)). revert H. unfold L.curate, L.each2.
    now destruct L.H, L.normalize. }
  intros p k Hp Hdist Hrho -> HK Hk.
  replace (fun z => number _) with (fun z => p z * pool_weight p (entries_of g (term_of R) e) k z)%R
    by (extensionality z; now read_weight k HK).
  split; [intros z; unfold L.curate, L.each2; now rewrite Hp, (H_denotes _ _ _ _ _ Hp Hrho)|].
  apply reweighted_distribution; auto using pool_weight_average. left. apply pool_weight_positive.
Qed.

Lemma best_of_form :
  translates3 A_function A_function A_number A_function (@L.best_of) (fun s F R K =>
  Translation (fst (normalised s F) * weight_term s BestWeight F R K)
    (lift (curation_condition s F R K)) true).
Proof.
  translate. intros f F r R x K Hf Hr Hx. eapply tabulates_related; [|intros _ H; exact H].
  apply (curation_tracks g s Hs _ _ _ _ _ _ _ _ _ Hf Hr Hx).
  { intros [z [H Hp%bind_defined%bind_defined]%provided_defined]. split; [eauto|].
    destruct (L.is_reward r) as [[]|] eqn:E; try easy. split; [now apply is_reward_holds|].
    destruct (pool_from 1 x) as (k & -> & Hk); [easy | exact H | now rewrite pool_of_count]. }
  intros p k Hp Hdist Hrho -> HK Hk.
  replace (fun z => number _) with (fun z => p z * best_weight p (entries_of g (term_of R) e) k z)%R
    by (extensionality z; now read_weight k HK).
  split; [now apply best_of_denotes|].
  apply reweighted_distribution; auto using best_weight_average, best_weight_nonneg.
Qed.

(** ** Infinite pools *)

Definition tilt s F R := Exponential !R / lift (Total (fst (normalised s F) * Exponential !R)).

Lemma tilt_tracks {n : space} {inhabited : inhabited_space} g s f F r R e (has : Prop) :
  preserves_values g s ->
  related g s A_function f (wrapped F) e -> related g s A_function r (wrapped R) e ->
  (has -> exists i, L.H_inf f r i <> None) ->
  let p := entries_of g (fst (normalised s F)) e in
  let h := entries_of g (tilt s F R) e in
  tracks (is_goal s) has (denotes (L.normalize f) p /\ denotes (L.H_inf f r) h /\
    is_distribution (fun z => p z * h z)%R)%type
    (valid g (snd (normalised s F) /\ everywhere s (Defined R)) e).
Proof.
  intros Hs Hf%normalised_ok Hr%all_entries Hhas p h; try easy. apply (tracks_then Hf).
  { intros [i [_ [G _]%provided_defined]%given_defined]%Hhas.
    assert (H : L.support (L.normalize f) <> None) by (revert G; unfold L.constant, L.E;
      now destruct L.support).
    exists (point_at 0). unfold L.support in H. rewrite X_listed in H.
    generalize (such_that_defined _ _ H (point_at 0) eq_refl). now destruct L.normalize. }
  fold p. intros [Hp Hdist]. apply (tracks_map Hr); [now intros [i [? _]%given_defined]%Hhas |
    intros Hrho].
  set (w z := exp (entries_of g (term_of R) e z)). set (mean := total (fun z => p z * w z)%R).
  assert (Hw : forall z, (0 <= p z * w z)%R) by (intros; apply Rmult_le_pos; [apply Hdist | left;
    apply exp_pos]).
  assert (Hmean : (0 < mean)%R).
  { destruct (some_mass p Hdist) as [y Hy]. apply (total_positive _ y Hw), Rmult_lt_0_compat,
      exp_pos. easy. }
  replace h with (fun z => w z / mean)%R by (extensionality z; unfold h, entries_of, tilt; evaluate;
    now rewrite eval_lift).
  split; [easy | split].
  - intros z. unfold L.H_inf. rewrite (given_denotes _ _ _ _ Hrho). unfold L.each2, L.constant.
    rewrite (E_denotes f p _ w); auto; unfold L.each; intros; rewrite Hrho; [|easy].
    unfold L.divide. simpl. fold mean. now rewrite decide_false by lra.
  - replace (fun z => _) with (scaled (fun z => p z * w z)%R); [now apply scaled_distribution|].
    extensionality z. apply Rmult_assoc.
Qed.

Lemma H_inf_form : translates2 A_function A_function A_function (@L.H_inf) (fun s F R =>
  Plain (tilt s F R) (lift (snd (normalised s F) /\ everywhere s (Defined R)))).
Proof.
  translate. intros f F r R Hf Hr. apply (tabulates_related g s _ _ _ _ True); [|easy].
  refine (tracks_map (tilt_tracks g s f F r R e _ Hs Hf Hr _) (fun H => H) _);
    [intros [z ?]; eauto | easy].
Qed.

Lemma curate_inf_form : translates2 A_function A_function A_function (@L.curate_inf) (fun s F R =>
  Translation (fst (normalised s F) * tilt s F R) (lift (snd (normalised s F) /\
    everywhere s (Defined R))) true).
Proof.
  translate. intros f F r R Hf Hr. eapply tabulates_related; [|intros _ H; exact H].
  refine (tracks_map (tilt_tracks g s f F r R e _ Hs Hf Hr _) (fun H => H) _); unfold L.curate_inf,
    L.each2.
  - intros [z H]. exists (index z). now destruct L.H_inf, L.normalize.
  - intros (Hp & Hh & ?). split; [intros z; now rewrite Hp, Hh | easy].
Qed.

(** ** Rounds and limits *)

Lemma round_form : translates2 A_process A_number A_function (fun _ => L.round) (fun _ P X =>
  Plain (lift (Node Iterate !P !X) @ State 0) (lift (Defined P /\ Defined X /\
    Unary Ceil !X <= !X /\ 0 <= !X))).
Proof.
  translate. intros p P x X [Hdist Hp] Hx. apply (tabulates_related g s _ _ _ _ True); [|easy].
  unwrap.
  apply (tracks_then Hp); [easy | intros H]. apply (tracks_then Hx); [intros [z ?]; now destruct x |
    intros ->].
  assert (Hhas : (exists z, L.round p (Some (number (eval g (term_of X) e))) (index z) <> None) ->
    natural (number (eval g (term_of X) e))).
  { intros [z Hz]. destruct (integer_of_defined _ (bind_defined _ _ Hz)) as [t E].
    apply natural_iff.
    split; [now exists t|]. revert Hz. unfold L.round. rewrite E, integer_of_whole. cbn [L.bind].
    case Z.leb_spec; [now intros ?%IZR_le | easy]. }
  apply (tracks_iff (natural (number (eval g (term_of X) e)))); [now rewrite integral_ceiling,
    Rminus_0_r, natural_iff|].
  apply tracks_either; [easy|]. intros [t Ht] Hcase. split; [intros z | easy]. rewrite eval_lift.
  evaluate.
  rewrite Ht in *. unfold round_at. rewrite decide_true, to_count_INR,
    or_uniform_id by auto using natural_INR.
  rewrite INR_IZR_INZ in *. change (Some (IZR ?k)) with (L.whole k) in *. rewrite round_of_count in
    *. now apply H.
Qed.

Lemma limit_of_converges u v : (forall t, u t = Some (v t)) -> L.limit_of u <> None -> exists l,
  Un_cv v l.
Proof.
  intros Hu [_ H]%provided_defined. destruct ClassicalDedekindReals.sig_not_dec; [|easy]. clear H.
  destruct (R_complete _ (NNPP _ n)) as [l Hl]. exists l. revert Hl. apply Un_cv_ext. intros t.
  now rewrite Hu.
Qed.

Lemma limit_form : translates1 A_process A_function (@L.limit) (fun _ P =>
  Plain (lift (Unary Limit !P) @ State 0) (lift (Defined P /\ Unary Converges !P))).
Proof.
  translate. intros p P [Hdist Hp]. apply (tabulates_related g s _ _ _ _ True); [|easy]. unwrap.
  set (q := rounds (eval g (term_of P) e)) in *. apply (tracks_then Hp); [easy | intros H].
  assert (Hrounds : is_goal s = true \/ (exists z, L.limit p (index z) <> None) -> forall t,
    denotes (p t) (q t)).
  { intros Hcase t. apply H. destruct Hcase as [|[z [_ [Hall _]%provided_defined]%given_defined]];
      [auto|].
    right. exists z. now apply defined_holds, (proj1 (for_all_holds _ _) Hall t). }
  apply tracks_either.
  - intros Hhas. pose proof (Hrounds (or_intror Hhas)) as Hq.
    destruct Hhas as [_y [Hall _]%given_defined].
    exists (fun z => limit_value (fun t => q t z)). intros z.
    destruct (limit_of_converges _ _ (fun t => Hq t z) (Hall z)) as [l Hl].
    now rewrite (limit_value_spec _ l).
  - intros [l Hl] Hcase. pose proof (Hrounds Hcase) as Hq. split; [intros z | easy].
    rewrite eval_lift. evaluate. fold q. rewrite (limit_table_spec q l) by easy.
    assert (Hlimit : denotes (fun x => L.limit_of (fun t => p t x)) l).
    { intros y. apply (limit_of_sequence _ (fun t => q t y)); [intros; apply Hq | apply Hl]. }
    unfold L.limit. now rewrite (given_denotes _ _ _ _ Hlimit).
Qed.

(** A property of the sequence of the masses of a set. *)
Lemma masses_tracks {n : space} {inhabited : inhabited_space} {B} (property : (nat -> R) ->
  B) g s p P x A e :
  related g s A_process p (wrapped P) e -> related g s A_set x (wrapped A) e ->
  approximates (is_goal s)
    (L.provided (L.for_all (fun _ => True) (fun t => L.defined (L.sum_over (p t) x)))
      (Some (property (fun t => L.value (L.sum_over (p t) x)))))
    (property (fun t => total_over (fun z =>
      truth (eval g (term_of A) (push (Point z) e))) (rounds (eval g (term_of P) e) t)))
    (valid g (Defined P /\ Defined A) e).
Proof.
  intros [_ Hp] Hx. unwrap. apply (tracks_then Hp); [easy | intros H].
  assert (Hhas : forall y : option B, L.provided (L.for_all (fun _ => True) (fun t =>
    L.defined (L.sum_over (p t) x))) y <> None ->
    forall t, L.sum_over (p t) x <> None).
  { intros y [Hall _]%provided_defined t. now apply defined_holds,
      (proj1 (for_all_holds _ _) Hall t). }
  eapply tracks_iff; [|apply (tracks_then Hx (d' := True))];
    [tauto | intros F; apply (bind_defined _ _ (Hhas _ F O)) | intros ->].
  apply tracks_either; [easy|]. intros _ Hcase. set (M := fun z => truth _) in *.
  assert (E : forall t, L.sum_over (p t) (Some (listed M)) =
    Some (total_over M (rounds (eval g (term_of P) e) t))).
  { intros t. apply sum_over_listed. intros z Hz. apply H. destruct Hcase as [|F]; [auto|]. right.
    exists z.
    now apply (sum_over_defined _ _ (Hhas _ F t)). }
  rewrite (proj2 (for_all_holds _ _)) by (intros; now rewrite E). cbn [L.provided L.choose L.bind].
  do 2 f_equal.
  extensionality t. now rewrite E.
Qed.

Lemma decays_form : translates2 A_process A_set A_formula (fun _ => L.decays) (fun _ P A =>
  Plain (Node Decays !P (Subset !A)) (Defined P /\ Defined A)).
Proof. translate. intros p P x A.
  exact (masses_tracks (fun u => decide (geometric u)) g s p P x A e). Qed.

Lemma rate_form : translates2 A_process A_set A_number (fun _ => L.rate) (fun _ P A =>
  Plain (Node Rate !P (Subset !A)) (Defined P /\ Defined A)).
Proof. translate. intros p P x A.
  exact (masses_tracks (fun u => proj1_sig (decay_rate u)) g s p P x A e). Qed.
