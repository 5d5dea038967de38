(** The translation of the operations on states, sets and functions. *)
From Coq Require Import Reals List Bool Lra Lia Classical FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Scalars Bridge.
From Trilemma Require Import Spaces Terms Signs Products Formulas Clauses Tracking ScalarForms.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

(** A term of the enclosing scope, under the binder of a state. *)
Notation Outer t := (Done (lift t)).

Ltac translate := intros n inhabited g s Hs e.

Lemma constant_form : translates1 A_number A_function (fun _ => L.constant) (fun _ X =>
  Plain (Outer (term_of X)) (Outer (condition X))).
Proof. translate. intros x X Hx. split; [intros z | easy]. unwrap. now rewrite !eval_lift. Qed.

Lemma X_form : translates0 A_set (@L.X) (fun _ => Plain Always Always).
Proof. translate. unwrap. rewrite X_listed. apply value_tracks. Qed.

Lemma empty_form : translates0 A_set (fun _ => L.empty) (fun _ => Plain Never Always).
Proof. translate. unwrap. rewrite empty_listed. apply value_tracks. Qed.

Lemma singleton_form : translates1 A_state A_set (@L.singleton) (fun _ X =>
  Plain (Node Same (State 0) (Outer (term_of X))) (Defined X)).
Proof.
  translate. intros x X Hx. unwrap. apply (tracks_map Hx); [apply bind_defined | intros ->].
  unfold L.singleton, L.set_of. cbn [L.bind]. f_equal. apply where_listed. intros z.
  apply eq_true_iff_eq.
  rewrite has_in, decide_iff, eval_lift. simpl. split; [now intros [->%index_injective | []] |
    intros ->; auto].
Qed.

Lemma lift2_tracks {A B} is_goal (f : A -> A -> B) x y u v w dx dy :
  approximates is_goal x u dx -> approximates is_goal y v dy -> f u v = w ->
  approximates is_goal (L.lift2 f x y) w (dx /\ dy)%type.
Proof.
  intros Hx Hy <-. apply (tracks_then Hx); [apply bind_defined | intros ->].
  apply (tracks_map Hy); [now destruct y | now intros ->].
Qed.

Ltac set_operation := translate; intros x X y Y Hx Hy; unwrap;
  apply (lift2_tracks _ _ _ _ _ _ _ _ _ Hx Hy);
  apply where_listed; intros z; now rewrite !has_listed.

Lemma intersection_form : translates2 A_set A_set A_set (@L.intersection) (fun _ X Y =>
  Plain (!X /\ !Y) (Defined X /\ Defined Y)).
Proof. set_operation. Qed.
Lemma union_form : translates2 A_set A_set A_set (@L.union) (fun _ X Y =>
  Plain (!X \/ !Y) (Defined X /\ Defined Y)).
Proof. set_operation. Qed.
Lemma difference_form : translates2 A_set A_set A_set (@L.difference) (fun _ X Y =>
  Plain (!X /\ ~ !Y) (Defined X /\ Defined Y)).
Proof. set_operation. Qed.

Lemma index_eqb {n : space} x y : (index x =? index y)%nat = decide (x = y).
Proof. apply eq_true_iff_eq. rewrite Nat.eqb_eq, decide_iff.
  split; [apply index_injective | congruence]. Qed.

Lemma same_state_form : translates2 A_state A_state A_formula (fun _ => L.same_state) (fun _ X Y =>
  Plain (Node Same !X !Y) (Defined X /\ Defined Y)).
Proof. translate. intros x X y Y Hx Hy. unwrap. apply (lift2_tracks _ _ _ _ _ _ _ _ _ Hx Hy),
  index_eqb. Qed.

Lemma same_listed {n : space} {inhabited : inhabited_space} A B :
  forallb (fun i => eqb (L.has (listed A) i) (L.has (listed B) i)) L.states = true <-> forall z,
    A z = B z.
Proof.
  rewrite forallb_forall. split.
  - intros H z. rewrite <- (has_listed A), <- (has_listed B). apply eqb_prop, H, in_states,
      index_bound.
  - intros H i Hi%in_states. now rewrite <- (index_at i Hi), !has_listed, H, eqb_reflx.
Qed.

Lemma same_set_form : translates2 A_set A_set A_formula (@L.same_set) (fun s X Y =>
  Plain (everywhere s (!X <=> !Y)) (Defined X /\ Defined Y)).
Proof.
  translate. intros x X y Y Hx Hy. unwrap. apply (lift2_tracks _ _ _ _ _ _ _ _ _ Hx Hy),
    eq_true_iff_eq.
  rewrite same_listed, <- valid_iff, everywhere_ok by easy. evaluate.
  split; intros H z; [now rewrite H | apply eq_true_iff_eq, H].
Qed.

Lemma member_form : translates2 A_state A_set A_formula (fun _ => L.member) (fun s X Y =>
  Plain (at_state s (term_of Y) !X) (Defined X /\ Defined Y)).
Proof.
  translate. intros x X y Y Hx Hy. cbn [related term_of]. rewrite at_state_ok by easy. unwrap.
  apply (tracks_then Hx); [apply bind_defined | intros ->].
  apply (tracks_map Hy); [now destruct y | intros ->]. simpl. f_equal. now rewrite has_listed.
Qed.

Lemma value_at_form : translates2 A_function A_state A_number (fun _ => L.value_at) (fun s F X =>
  Plain (at_state s (term_of F) !X) (Defined X /\ at_state s (condition F) !X)).
Proof.
  translate. intros f F x X [Hf _] Hx. cbn [related term_of condition valid].
  apply (tracks_then Hx); [apply bind_defined | intros ->].
  apply (tracks_iff _ (iff_sym (valid_iff _ _ _))).
  rewrite (at_state_ok g s Hs (term_of F)), (at_state_ok g s Hs (condition F)). apply Hf.
Qed.

Lemma indicator_form : translates1 A_set A_function (fun _ => L.indicator) (fun _ X =>
  Plain (Iverson !X) (Outer (condition X))).
Proof.
  translate. intros x X Hx. split; [intros z | easy]. unwrap. rewrite eval_lift.
  apply (tracks_map Hx); [now destruct x | intros ->]. unfold L.indicator.
  cbn [L.member L.bind L.the_state L.choose].
  rewrite has_listed. now destruct (truth (eval g (term_of X) _)).
Qed.

Lemma is_subset_form : translates1 A_set A_formula (@L.is_subset) (fun _ X =>
  Plain Always (Defined X)).
Proof.
  translate. intros x X Hx. unwrap. apply (tracks_map Hx); [apply bind_defined | intros ->].
  cbn [L.is_subset L.bind]. destruct list_eq_dec as [|[]]; [easy|]. symmetry.
  apply where_listed, has_listed.
Qed.

Section Entries.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value) (s : setting).
Hypothesis Hs : preserves_values g s.

(** The entries on a set, for functions and predicates alike. *)
Lemma entries_on {B} (f : nat -> option B) v (A d : term) e :
  (forall z, approximates (is_goal s) (f (index z)) (v z) (truth (eval g d (push (Point z) e)) =
    true)) ->
  let P z := truth (eval g A (push (Point z) e)) = true in
  tracks (is_goal s) (forall z, P z -> f (index z) <> None) (forall z, P z ->
    f (index z) = Some (v z))
    (valid g (require_all s states (Done A) (Done d)) e).
Proof.
  intros H P. generalize (tracks_where P (fun z _ => H z)). apply tracks_iff.
  now rewrite require_where.
Qed.

Lemma all_entries f F e : related g s A_function f (wrapped F) e ->
  tracks (is_goal s) (forall z, f (index z) <> None) (denotes f (fun z =>
    number (eval g (term_of F) (push (Point z) e))))
    (valid g (everywhere s (Defined F)) e).
Proof. intros [H _]. generalize (tracks_all H). apply tracks_iff. now rewrite everywhere_ok. Qed.
End Entries.

Lemma is_reward_form : translates1 A_function A_formula (@L.is_reward) (fun s F =>
  Plain Always (everywhere s (Defined F))).
Proof.
  translate. intros f F Hf%all_entries; [|easy]. unwrap. apply (tracks_map Hf).
  - intros H. apply is_reward_holds. destruct (L.is_reward f) as [[]|] eqn:E; try easy.
    unfold L.is_reward in E. rewrite X_listed in E. apply forall_in_quantifies in E as (z & _ & E).
    now destruct (f (index z)).
  - intros H. apply is_reward_holds. intros z. now rewrite H.
Qed.

Lemma such_that_form : translates2 A_set A_predicate A_set (fun _ => L.such_that) (fun s A P =>
  Plain (!A /\ !P) (Defined A /\ require_all s states !A (Defined P))).
Proof.
  translate. intros x A f P Hx Hf. unwrap. apply (tracks_then Hx); [apply bind_defined | intros ->].
  apply (tracks_map (entries_on g s Hs f _ _ _ e Hf)); [apply such_that_defined |
    apply such_that_listed].
Qed.

Lemma support_form : translates1 A_function A_set (@L.support) (fun s F =>
  Plain (0 < !F) (everywhere s (Defined F))).
Proof.
  translate. intros f F Hf%all_entries; [|easy]. unwrap. unfold L.support. rewrite X_listed.
  apply (tracks_map Hf).
  - intros H z. generalize (such_that_defined _ _ H z eq_refl). now destruct (f (index z)).
  - intros H. apply (such_that_listed (fun _ => true)). intros z _. now rewrite H, Rminus_0_r.
Qed.

Lemma forall_in_form : translates2 A_set A_predicate A_formula (fun _ => L.forall_in) (fun s A P =>
  Plain (Every (!A ~> !P)) (Defined A /\ in_goal s (require_all s states !A (Defined P)))).
Proof.
  translate. intros x A f P Hx Hf. cbn [related term_of condition valid].
  apply (tracks_then Hx); [apply bind_defined | intros ->].
  eapply (approximates_forall _ _ (forall_in_quantifies _ _)); [intros z _; apply Hf | |].
  - now rewrite <- valid_iff.
  - apply in_goal_ok. now rewrite require_where.
Qed.

Lemma sum_over_form : translates2 A_function A_set A_number (fun _ => L.sum_over) (fun s F A =>
  Plain (Total (Iverson !A * !F)) (Defined A /\ require_all s states !A (Defined F))).
Proof.
  translate. intros f F x A [Hf _] Hx. unwrap. apply (tracks_then Hx); [apply bind_defined |
    intros ->].
  apply (tracks_map (entries_on g s Hs f _ _ _ e Hf)); [apply sum_over_defined |
    apply sum_over_listed].
Qed.

(** ** Extrema *)

Definition extremum s (key : term) F A :=
  Plain (at_state s (term_of F) (Node Choice (Lambda key) (Subset !A)))
    (Defined A /\ require_all s states !A (Defined F) /\ Exists !A).

Lemma extremum_tracks {n : space} {inhabited : inhabited_space} g s op key k f F x A e (has :
  Prop) : preserves_values g s ->
  (forall u v, (op u v = u \/ op u v = v) /\ key u <= key (op u v) /\
    key v <= key (op u v))%R%type ->
  (forall u v, key u = key v -> u = v) ->
    (forall e, number (eval g k e) = key (number (eval g (term_of F) e))) ->
  related g s A_function f (wrapped F) e -> related g s A_set x (wrapped A) e ->
  (has -> L.extreme (L.lift2 op) f x <> None) ->
  let B z := truth (eval g (term_of A) (push (Point z) e)) in
  let p z := number (eval g (term_of F) (push (Point z) e)) in
  let v := number (eval g (term_of (extremum s k F A)) e) in
  tracks (is_goal s) has (L.extreme (L.lift2 op) f x = Some v /\ x = Some (listed B) /\
    v = p (choice (fun z => key (p z)) B) /\
    forall z, B z = true ->
      f (index z) = Some (p z))%type (valid g (condition (extremum s k F A)) e).
Proof.
  intros Hs Hop Hkey Hk [Hf _] Hx Hhas B p v.
  assert (Hv : v = p (choice (fun z => key (p z)) B)).
  { unfold v, extremum. cbn [term_of]. rewrite at_state_ok by easy. evaluate. unfold p.
    do 5 f_equal.
    extensionality z. apply Hk. }
  clearbody v. unfold extremum. unwrap. apply (tracks_then Hx); [intros ?%Hhas; now destruct x |
    intros ->].
  apply (tracks_then (entries_on g s Hs f _ _ _ e Hf)); [intros H%Hhas%extreme_defined; apply H |
    intros H].
  apply tracks_exactly; [intros [z Hz] | intros [? _]%Hhas%extreme_defined; easy].
  repeat split; auto.
  rewrite Hv. now apply (extreme_listed op key B f p z).
Qed.

Lemma max_selects u v : ((Rmax u v = u \/ Rmax u v = v) /\ u <= Rmax u v /\ v <= Rmax u v)%R%type.
Proof. unfold Rmax. case Rle_dec; lra. Qed.

Lemma max_over_form : translates2 A_function A_set A_number (fun _ => L.max_over) (fun s F =>
  extremum s !F F).
Proof.
  translate. intros f F x A Hf Hx.
  refine (tracks_map (extremum_tracks g s Rmax (fun u =>
    u) !F f F x A e _ Hs max_selects _ _ Hf Hx (fun H => H)) _ _);
    easy.
Qed.

Lemma min_over_form : translates2 A_function A_set A_number (fun _ => L.min_over) (fun s F =>
  extremum s (- !F) F).
Proof.
  translate. intros f F x A Hf Hx.
  refine (tracks_map (extremum_tracks g s Rmin (fun u =>
    0 - u)%R (- !F) f F x A e _ Hs _ _ _ Hf Hx (fun H => H)) _ _);
    try easy; intros u v; [unfold Rmin; case Rle_dec|]; lra.
Qed.

Lemma argmax_form : translates2 A_function A_set A_set (fun _ => L.argmax) (fun s F A =>
  let M := extremum s !F F A in
    Plain (!A /\ Outer (normal_form s (term_of M)) <= !F) (condition M)).
Proof.
  translate. intros f F x A Hf Hx. cbv zeta. cbn [related term_of condition].
  refine (tracks_map (extremum_tracks g s Rmax (fun u =>
    u) !F f F x A e (L.argmax f x <> None) Hs max_selects _ _ Hf Hx _)
    (fun H => H) _); try easy; [now intros [?%defined_holds _]%provided_defined|].
  clear Hf Hx. generalize (term_of (extremum s !F F A)). intros M.
  set (B z := truth (eval g (term_of A) (push (Point z) e))).
  set (p z := number (eval g (term_of F) (push (Point z) e))).
  intros (Hmax & -> & HM & Hf). unfold L.argmax, L.max_over, L.max. rewrite Hmax.
  cbn [L.defined L.provided L.choose L.bind]. evaluate. apply such_that_listed. intros z Hz.
  rewrite eval_lift, Hs, HM. fold (p z). change (fun z => number _) with p. fold (p (choice p B)).
  destruct (choice_spec p B z Hz) as [Hc _].
  assert (Hcase : forall y, B y = true ->
    L.disjunction (L.same_state (L.the_state (index y)) (L.the_state (index z)))
    (L.less_equal (f (index y)) (f (index z))) = Some (decide (p y <= p z)%R)).
  { intros y Hy. rewrite !Hf by easy. simpl. rewrite index_eqb. case decide_spec; [|easy].
    intros ->.
    now rewrite decide_true by lra. }
  refine (approximates_forall (is_goal := true) (b := fun y => decide (p y <= p z)%R) (d := fun _ =>
    True) _ True
    (forall_in_quantifies _ _) _ _ _ I); [intros y Hy _; now apply Hcase | | easy].
  rewrite decide_iff. split; [intros H y [_ ?]%(choice_spec p); apply decide_true; lra|].
  intros H. apply H, decided in Hc. lra.
Qed.

(** ** Comparisons of a size with 1 and 2 *)

Definition size_of {n : space} A := L.sum_over (L.indicator A) L.X.
Definition has_two A :=
  Exists (!A /\ Exists (Done (shift 1 1 (term_of A)) /\ ~ Node Same (State 1) (State 0))).

Lemma size_tracks {n : space} {inhabited : inhabited_space} g s x A e :
  related g s A_set x (wrapped A) e ->
  exists k, (approximates (is_goal s) (size_of x) (INR k) (valid g (Defined A) e) /\
    (valid g (Exists !A) e <-> (1 <= k)%nat) /\ (valid g (has_two A) e <-> (2 <= k)%nat))%type.
Proof.
  intros Hx. set (B z := truth (eval g (term_of A) (push (Point z) e))). exists (length (listed B)).
  pose proof (in_listed B) as Hin. pose proof (index_listed B) as Hall.
  assert (Hdistinct : NoDup (listed B)) by apply NoDup_filter, seq_NoDup. split; [|split].
  - unfold size_of. apply (tracks_map Hx).
    + rewrite X_listed. intros H. generalize (sum_over_defined _ _ H (point_at 0) eq_refl).
      now destruct x.
    + intros ->. change (listed _) with (listed B).
      rewrite (sum_over_denotes _ (fun z => ind (B z) * 1)%R).
      * fold (total_over B (fun _ => 1%R)).
        rewrite <- (sum_over_listed B (fun _ => Some 1%R)) by easy. clear.
        cbn [L.sum_over L.bind]. induction (listed B); [easy|]. cbn [fold_right length].
        now rewrite IHl, S_INR, Rplus_comm.
      * intros z. unfold L.indicator. cbn [L.member L.bind L.the_state L.choose].
        rewrite has_listed, Rmult_1_r. now case B.
  - evaluate. split; [intros [z ?%Hall]; destruct (listed B); simpl; easy || lia|].
    destruct (listed B) as [|i l]; [easy|]. destruct (proj1 (Hin i)) as (z & _ & ?); simpl; eauto.
  - unfold has_two. evaluate.
    assert (E : forall x y,
      truth (eval g (shift 1 1 (term_of A)) (push (Point y) (push (Point x) e))) = B y).
    { intros. unfold B. f_equal. apply eval_shift. now intros []. }
    split.
    + intros (y & Hy%Hall & z & Hz & Hne). rewrite E in Hz. apply Hall in Hz.
      destruct (listed B) as [|i []]; simpl in *; try easy; try lia. destruct Hne.
      apply index_injective. lia.
    + destruct (listed B) as [|i [|j l]]; simpl; try lia. intros _.
      destruct (proj1 (Hin i)) as (y & -> & ?); [now left|].
      destruct (proj1 (Hin j)) as (z & -> & ?); [right; now left|].
      exists y. split; [easy|]. exists z. rewrite E. split; [easy|]. intros ->.
      inversion_clear Hdistinct as [|? ? F].
      apply F. now left.
Qed.

Ltac by_size := translate; intros x A (k & Hk & Hone & Htwo)%size_tracks;
  cbn [related term_of condition];
  apply (tracks_map Hk); [now destruct size_of | intros ->];
    cbn [L.equal L.less L.less_equal L.lift2 L.bind L.whole];
  f_equal; apply eq_true_iff_eq; rewrite decide_iff, <- valid_iff, INR_IZR_INZ.

Lemma size_one_form : translates1 A_set A_formula (fun n A =>
  L.equal (size_of A) (L.whole 1)) (fun _ A =>
  Plain (Exists !A /\ ~ has_two A) (Defined A)).
Proof.
  by_size. change (valid g (?a /\ ~ ?b) e) with (valid g a e /\ ~ valid g b e)%type.
  rewrite Hone, Htwo.
  split; [intros ?%eq_IZR | intros; f_equal]; lia.
Qed.
Lemma size_above_one_form : translates1 A_set A_formula (fun n A =>
  L.less (L.whole 1) (size_of A)) (fun _ A =>
  Plain (has_two A) (Defined A)).
Proof. by_size. rewrite Htwo. split; [intros ?%lt_IZR | intros; apply IZR_lt]; lia. Qed.
Lemma size_from_two_form : translates1 A_set A_formula (fun n A =>
  L.less_equal (L.whole 2) (size_of A)) (fun _ A =>
  Plain (has_two A) (Defined A)).
Proof. by_size. rewrite Htwo. split; [intros ?%le_IZR | intros; apply IZR_le]; lia. Qed.

(** ** Lists *)

Definition numbered_state (i : nat) := Unary NthState (Whole (Z.of_nat (S i))).

Lemma numbered_state_ok {n : space} g i e : state (eval g (numbered_state i) e) = point_at i.
Proof. unfold numbered_state. evaluate. now rewrite <- INR_IZR_INZ, to_count_INR. Qed.

Lemma no_entries_form k : translates0 (Entries k k) (fun _ => []) (fun _ => Plain 0 Always).
Proof.
  translate. split; [easy|]. intros -> z. now rewrite (proj2 (Nat.ltb_lt _ _) (index_bound z)).
Qed.

Lemma entry_form i k : translates2 A_number (Entries (S i) k) (Entries i k) (fun _ =>
  cons) (fun _ X Rest =>
  let here := Node Same (State 0) (numbered_state i) in
  Plain (Iverson here * Outer (term_of X) + !Rest) ((here ~> Outer (condition X)) /\ Defined Rest)).
Proof.
  translate. intros x X l Rest Hx [Hi Hl]. split; [lia|]. intros E z. specialize (Hl E z). unwrap.
  rewrite numbered_state_ok, !eval_lift.
  assert (Hz : z = point_at i <-> index z = i).
  { split; [intros ->; apply index_at; lia | intros <-; now rewrite at_index]. }
  destruct (Nat.ltb_spec (index z) i), (Nat.ltb_spec (index z) (S i)); try lia.
  - destruct Hl as [-> ?]. rewrite decide_false by (rewrite Hz; lia). split; [simpl; ring|].
    rewrite Hz. split; [lia | easy].
  - destruct Hl as [-> ?]. assert (z = point_at i) by (rewrite Hz; lia).
    replace (index z - i)%nat with O by lia.
    rewrite decide_true, Rplus_0_r, Rmult_1_l by easy. revert Hx. apply tracks_iff. tauto.
  - assert (z <> point_at i) by (rewrite Hz; lia).
    replace (index z - i)%nat with (S (index z - S i)) by lia.
    rewrite decide_false, Rmult_0_l, Rplus_0_l by easy. revert Hl. apply tracks_iff. tauto.
Qed.
