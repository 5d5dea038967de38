(** The translation of members of families, and of the forms whose term is a `recurrence`, as in
    certificates/rules/general/elaborator_sequences.cpp. Also the axiom `recurrence`. *)
From Coq Require Import Reals List Bool Lra Lia FunctionalExtensionality.
From Trilemma Require Import Language Scalars Bridge Spaces Terms Signs Normal Clauses Tracking.
From Trilemma Require Import ScalarForms SetForms Elaboration.
From Trilemma Require Extended.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

Ltac elaborate := intros s least is_exact n inhabited g Hs Hleast Hexact variables l e X Hl;
  pose proof (translate_ok s least is_exact g Hs Hleast Hexact) as Htranslate; cbv zeta;
  repeat match goal with
  | |- match ?a with Some _ => _ | None => _ end = _ -> _ => destruct a eqn:?; [|discriminate]
  end; apply finish_ok; [exact Hs|].

(** ** Families *)

Definition family_at l i := match item_at l i with Family_item u => u | _ => fun _ _ => None end.

Lemma member_elaborates i (x : expression A_state) :
  elaborates A_function (fun n l => Extended.member_at (family_at l i) (denote n x l))
    (fun s least is_exact variables =>
      with u <- variable_term variables FamilyType i;
      with X <- translate s least is_exact x variables;
      finish s (Plain (lift (Node Row u !X) @ State 0) (lift (Defined X)))).
Proof.
  elaborate. apply (variable_term_ok _ _ _ _ _ _ _ Hl) in Heqo. unfold family_at.
  destruct item_at; try easy. apply (tabulates_related g s _ _ _ _ True); [|easy].
  apply (Htranslate _ _ _ _ _ _ Hl) in Heqo0. unwrap.
  apply (tracks_map Heqo0); [intros [z H]; exact (bind_defined _ _ H) | intros ->].
  split; [intros z | easy]. rewrite eval_lift. apply Heqo.
Qed.

Definition family_member i x := Derived (member_elaborates i x).

(** ** Recurrences. In [step], the round is the innermost variable, and the previous term the next.
    *)

Definition recurrence_term start step count :=
  Bind Unroll (Node Both start count) (Bind Sequence zero (Lambda (lift step))).
Notation Previous := (Bound reals 1).
Notation Natural a := (Node (Named Ceil) a%term zero <= a /\ 0 <= a) (only parsing).

(** The condition d of a step, at the term [reached] of the round that is the innermost variable. *)
Definition at_reached s reached d :=
  substitute reals (cast NumberType (normal_form s reached))
    (normal_form s (substitute naturals (Round 1) (shift 1 2 d))).

Section Values.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).
Notation N t e := (number (eval g t e)).
Notation Step u t e := (push (Number (INR t)) (push (Number u) e)).

Lemma recurrence_term_ok start step count e : N (recurrence_term start step count) e =
  unroll (N start e) (fun u t => N step (Step u t e)) (N count e).
Proof.
  unfold recurrence_term. evaluate. f_equal. extensionality u. extensionality t.
  now rewrite eval_lift.
Qed.

Lemma unroll_INR start next k : unroll start next (INR k) = unroll_steps start next k.
Proof. unfold unroll. now rewrite decide_true, to_count_INR by apply natural_INR. Qed.

Lemma unroll_IZR start next z : unroll start next (IZR z) = unroll_steps start next (Z.to_nat z).
Proof.
  destruct (Z_le_gt_dec z 0) as [H|H].
  - replace (Z.to_nat z) with O by lia. now apply unroll_start, IZR_le.
  - now rewrite <- unroll_INR, INR_IZR_INZ, Z2Nat.id by lia.
Qed.

Lemma at_reached_ok s start step d t e : preserves_values g s ->
  valid g (at_reached s (recurrence_term (lift start) (shift 1 2 step) (Round 0)) d)
    (push (Number (INR t)) e) <->
  valid g d (Step (unroll_steps (N start e) (fun u t => N step (Step u t e)) t) t e).
Proof.
  intros Hs. unfold at_reached. rewrite !valid_iff, eval_substitute; rewrite eval_cast; [|easy].
  cbn [coerce]. rewrite !Hs, recurrence_term_ok, eval_lift, eval_substitute; cbn [eval push];
    rewrite !clamp_count; [|apply count_in_range]. cbn [number]. rewrite unroll_INR.
  replace (fun u k => N (shift 1 2 step) _) with (fun u k => N step (Step u k e)).
  - erewrite eval_shift; [reflexivity | now intros [|[]]].
  - extensionality u. extensionality k. symmetry. f_equal. apply eval_shift. now intros [|[]].
Qed.
End Values.

Lemma natural_condition u : (0 <= u - ceiling u /\ 0 <= u - 0 <-> natural u)%R.
Proof. now rewrite integral_ceiling, Rminus_0_r, natural_iff. Qed.

Lemma term_at_natural a u : Extended.term_at a (Some u) <> None -> natural u.
Proof.
  intros H. destruct (integer_of_defined _ (bind_defined _ _ H)) as [t ->]. apply natural_iff.
  split; [now exists t|]. revert H. unfold Extended.term_at, L.round. rewrite integer_of_whole.
  cbn [L.bind]. case Z.leb_spec; [now intros ?%IZR_le | easy].
Qed.

Lemma term_at_count a t : Extended.term_at a (Some (INR t)) = a t.
Proof.
  unfold Extended.term_at. rewrite INR_IZR_INZ. change (Some (IZR ?k)) with (L.whole k).
  now rewrite round_of_count.
Qed.

Lemma term_elaborates (start step count : expression A_number) :
  elaborates A_number (fun n l =>
    Extended.term_at (Extended.recurrence (denote n start l) (fun a t =>
      Extended.given_number a (denote n step (Number_item t :: Number_item a :: l))))
        (denote n count l))
    (fun s least is_exact variables =>
      with Start <- translate s least is_exact start variables;
      with Step <- translate s least is_exact step (enter naturals (enter reals variables));
      with Count <- translate s least is_exact count variables;
      let reached := recurrence_term (lift !Start) (shift 1 2 !Step) (Round 0) in
      finish s (Plain (recurrence_term !Start !Step !Count)
        (Defined Count /\ Natural !Count /\
         in_goal s (Defined Start /\
           require_all s naturals Always (at_reached s reached (condition Step)))))).
Proof.
  elaborate. rename t into Start, t0 into Step, t1 into Count.
  apply (Htranslate _ _ _ _ _ _ Hl) in Heqo, Heqo1.
  pose proof (fun u k => Htranslate _ _ _ (Number_item (L.whole (Z.of_nat k)) :: Number_item
    (Some u) :: l)
    _ _ (describes_enter g naturals _ _ _ (Number_item (L.whole (Z.of_nat k))) _
      (describes_enter g reals _ _ _ (Number_item (Some u)) _ Hl (real_in_range u) eq_refl)
      (count_in_range k) (f_equal Some (eq_sym (INR_IZR_INZ k)))) Heqo0) as Hstep.
  cbn [related term_of condition wrapped] in *. rewrite recurrence_term_ok.
  set (d := in_goal s _). set (a := Extended.recurrence _ _).
  set (v := unroll_steps (number (eval g !Start e))
    (fun u k => number (eval g !Step (push (Number (INR k)) (push (Number u) e))))).
  assert (Ha : forall k, approximates (is_goal s) (a k) (v k) (valid g d e)).
  { unfold d, in_goal, approximates, tracks in *. destruct (is_goal s).
    - intros k [Hstart Hall]. rewrite require_all_ok in Hall by easy.
      induction k; [now apply Heqo|].
      unfold a in *. cbn [Extended.recurrence]. rewrite IHk. apply Hstep, valid_iff.
      apply (valid_iff g (condition Step)), (at_reached_ok g s !Start !Step _ k e Hs).
      now apply Hall; [apply count_in_range|].
    - intros k H. split; [|easy]. induction k; [now apply Heqo|]. unfold a in *.
      cbn [Extended.recurrence] in *. rewrite IHk in * by now destruct Extended.recurrence.
      now apply Hstep. }
  clearbody a d. cbn [valid].
  apply (tracks_then Heqo1); [now destruct (denote n count l) | intros ->].
  apply (tracks_then (agrees := natural (number (eval g !Count e))) (has :=
    natural (number (eval g !Count e)))).
  - apply tracks_exactly; apply natural_condition.
  - apply term_at_natural.
  - intros [k ->]. rewrite term_at_count, unroll_INR. apply Ha.
Qed.

Definition sequence_term start step count := Derived (term_elaborates start step count).

(** ** Sums and products over a range *)

Section Folds.
Variables (f : form) (op : R -> R -> R) (neutral : Z).
Hypothesis f_ok : forall (n : space) (inhabited : inhabited_space) a b,
  number (apply_form f a b) = op (number a) (number b).
Hypothesis op_commutes : forall a b, op a b = op b a.
Hypothesis op_associates : forall a b c, op (op a b) c = op a (op b c).

Lemma fold_unrolled h v k : (forall i, (i < k)%nat -> h i = Some (v i)) -> forall z,
  fold_right (fun i => L.lift2 op (h i)) (Some z) (seq 0 k) =
  Some (unroll_steps z (fun u i => op u (v i)) k).
Proof.
  induction k; intros H z; [easy|]. rewrite seq_S, fold_right_app. cbn [fold_right Nat.add].
  rewrite (H k) by lia. cbn [L.lift2 L.bind]. rewrite IHk by auto. f_equal. cbn [unroll_steps].
  generalize (v k). intros w. clear - op_commutes op_associates.
  induction k; cbn [unroll_steps]; [easy|]. now rewrite IHk, !op_associates, (op_commutes w).
Qed.

Lemma range_elaborates (lower upper body : expression A_number) :
  elaborates A_number (fun n l => Extended.over_range
      (fun h A => L.bind A (fold_right (fun i => L.lift2 op (h i)) (L.whole neutral)))
      (denote n lower l) (denote n upper l) (fun k => denote n body (Number_item k :: l)))
    (fun s least is_exact variables =>
      with A <- translate s least is_exact lower variables;
      with B <- translate s least is_exact upper variables;
      let count := Done (normal_form s (1 - Unary Ceil (- !B) - Unary Ceil !A)) in
      with Body <- translate s least is_exact body
        ((NumberType, normal_form s (lift (Unary Ceil !A) + Round 0)) :: tl
          (enter naturals variables));
      finish s (Plain (recurrence_term neutral (Node f Previous (shift 1 1 !Body)) count)
        (Defined A /\ Defined B /\ require_all s naturals (Round 0 < lift count) (Defined Body)))).
Proof.
  elaborate. rename t into A, t0 into B, t1 into Body.
  apply (Htranslate _ _ _ _ _ _ Hl) in Heqo, Heqo0. cbn [related term_of condition wrapped] in *.
  rewrite recurrence_term_ok. set (count := Done (normal_form s (_ - _ - _))).
  set (d := require_all _ _ _ _). cbn [valid].
  apply (tracks_then Heqo); [now destruct (denote n lower l) | intros ->].
  apply (tracks_then Heqo0); [|intros ->].
  { unfold Extended.over_range. destruct (denote n upper l); [easy|].
    now destruct (L.integer_of (L.ceil _)). }
  unfold Extended.over_range. cbn [L.ceil L.floor L.negate L.lift L.bind].
  rewrite <- opp_IZR, !integer_of_whole. cbn [L.bind].
  set (low := (- Raux.Zfloor (- _))%Z). set (size := (_ - low + 1)%Z).
  assert (Hcount : number (eval g count e) = IZR size).
  { unfold count, size, low. cbn [eval]. rewrite Hs. evaluate. unfold ceiling.
    rewrite Rminus_0_l, Ropp_involutive, plus_IZR, minus_IZR, !opp_IZR. ring. }
  pose (v i := number (eval g !Body (push (Number (INR i)) e))).
  assert (Hbody : forall i, In i (seq 0 (Z.to_nat size)) -> approximates (is_goal s)
    (denote n body (Number_item (L.whole (low + Z.of_nat i)) :: l)) (v i)
    (valid g (Defined Body) (push (Number (INR i)) e))).
  { intros i _. refine (Htranslate _ _ _ _ _ _ _ Heqo1). constructor.
    - cbn [fst snd stands]. rewrite Hs. evaluate. rewrite eval_lift, clamp_count. evaluate.
      unfold L.whole, low, ceiling. now rewrite plus_IZR, opp_IZR, INR_IZR_INZ.
    - pose proof (describes_enter g naturals _ _ _ (Number_item (Some (INR i))) _ Hl
        (count_in_range i)
        eq_refl) as H. now inversion H. }
  rewrite Hcount, unroll_IZR. eapply tracks_iff; [|apply (tracks_map (tracks_where _ Hbody))].
  - unfold d. rewrite require_all_ok by easy. clearbody count.
    assert (E : forall i, valid g (Round 0 < lift count) (push (Number (INR i)) e) <->
      In i (seq 0 (Z.to_nat size))).
    { intros i. evaluate. rewrite eval_lift, clamp_count, Hcount, in_seq. cbn [number].
      rewrite INR_IZR_INZ, <- minus_IZR. split; [intros ?%lt_IZR | intros; apply IZR_lt]; lia. }
    split; [intros H w [i ->]%natural_range ?%E; auto | intros H i ?%E; auto using count_in_range].
  - now intros [_ H]%fold_defined.
  - intros H. etransitivity; [apply (fold_unrolled _ v); intros; apply H, in_seq; lia|].
    do 2 f_equal. extensionality u. extensionality i. cbn [eval apply_operator push].
    rewrite (f_ok n inhabited), clamp_id by easy. f_equal. unfold v. f_equal. symmetry.
    apply eval_shift. now intros [].
Qed.
End Folds.

Definition sum_range lower upper body :=
  Derived (range_elaborates Add Rplus 0 (fun _ _ _ _ =>
    eq_refl) Rplus_comm Rplus_assoc lower upper body).
Definition product_range lower upper body :=
  Derived (range_elaborates Multiply Rmult 1 (fun _ _ _ _ =>
    eq_refl) Rmult_comm Rmult_assoc lower upper body).

Lemma factorial_form :
  strict1 Extended.factorial (fun _ a =>
    (recurrence_term 1 (Previous * (Round 0 + 1)) a, Natural a)).
Proof.
  split; [reflexivity|]. intros n inhabited g s Hs a e. cbn [fst snd]. rewrite recurrence_term_ok.
  evaluate. generalize (number (eval g a e)). intros u. split.
  - intros [k ->]%natural_condition. rewrite unroll_INR, INR_IZR_INZ.
    unfold Extended.factorial, Extended.is_natural, L.is_integer, L.fold_between, L.integers.
    rewrite integer_of_whole.
    cbn [L.provided L.choose L.conjunction L.defined L.less_equal L.lift2 L.bind L.whole].
    rewrite decide_true by (apply IZR_le; lia). replace (Z.to_nat _) with k by lia.
    transitivity (Some (unroll_steps 1 (fun u i => (u * (INR i + 1))%R) k)).
    + rewrite <- (fold_unrolled Rmult Rmult_comm Rmult_assoc (fun i => L.whole (1 + Z.of_nat i))).
      * induction (seq 0 k) as [|i rest IH]; [easy|]. cbn [map fold_right]. now rewrite IH.
      * intros. unfold L.whole. now rewrite plus_IZR, INR_IZR_INZ, Rplus_comm.
    + do 2 f_equal. extensionality w. extensionality i. now rewrite clamp_count, clamp_id.
  - intros [H _]%provided_defined. apply natural_condition.
    destruct (pool_from 0 (Some u)) as (k & [= ->] & _); [easy | exact H | apply natural_INR].
Qed.

Lemma recurrence_rule : sound 3 (fun normal start step count =>
  match lambda_body step with
  | Bind Sequence z inner =>
    let term_at t := normal (Bind Unroll (Node Both (Done start) t) (Done
      (Bind Sequence z inner))) in
    let before := cast NumberType (normal (Done count - 1)) in
    provided (is_integral count)
    [Done count <= 0 ~> Done (term_at (Done count)) == Done start;
     1 <=: Done count ~> Done (term_at (Done count)) ==
       successor normal inner (term_at (Done before)) before]
  | _ => []
  end).
Proof.
  start. intros first_term step count.
  destruct (lambda_body step) as [| | | |[] z inner| | |]; try exact I.
  cbv zeta. apply provided_valid. intros [k Hk]%(is_integral_ok g _ no_values).
  set (next := successor _ _ _ _). read. rewrite normal_ok. evaluate. rewrite Hk. clauses; intros H.
  - rewrite unroll_start; lra.
  - assert (exists t, IZR k = INR (S t)) as [t Ht].
    { exists (Z.to_nat (k - 1)). rewrite INR_IZR_INZ. f_equal. rewrite <- minus_IZR in H.
      apply le_IZR in H. lia. }
    assert (E : eval g (cast NumberType (normal (Done count - 1))) no_values = Number (INR t)).
    { rewrite eval_cast, normal_ok. evaluate. rewrite Hk, Ht, S_INR. f_equal. ring. }
    unfold next. erewrite (successor_ok normal g normal_ok _ _ _ _ t); [|rewrite normal_ok;
      evaluate; reflexivity | exact E].
    evaluate. rewrite E, Ht, unroll_next. cbn [number]. lra.
Qed.
