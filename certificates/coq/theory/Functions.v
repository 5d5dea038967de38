(** Calculation with states, sets and functions on states. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars.
Local Open Scope R_scope.

Section Functions.
Context {chosen : setting} {n : space}.

Definition state_ok : option nat -> L.state -> Prop := exactly.
Definition set_ok : option (list nat) -> L.set -> Prop := exactly.
Definition function_ok (a : nat -> option estimate) (f : L.function) :=
  forall x, number_ok (a x) (f x).

(** Calculates the entries once. *)
Definition table {A} (default : A) (f : nat -> A) := let l :=
  map f L.states in fun x => nth x l default.

Lemma table_entry {A} (default : A) f x : (x < n)%nat -> table default f x = f x.
Proof.
  intros Hx. unfold table, L.states.
  now rewrite (nth_indep _ _ (f O)), map_nth, seq_nth by (rewrite ?map_length, ?seq_length; auto).
Qed.

Lemma table_ok a f : (forall x, (x < n)%nat -> number_ok (a x) (f x)) ->
  function_ok (table None a) f.
Proof.
  intros Ha x. destruct (le_lt_dec n x); [|rewrite table_entry; auto].
  unfold table, L.states. now rewrite nth_overflow by now rewrite map_length, seq_length.
Qed.

Lemma tabulate_ok {a f} : (forall x, number_ok (a x) (f x)) -> function_ok (table None a) f.
Proof. auto using table_ok. Qed.

Lemma the_state_ok (x : nat) : state_ok (Some x) (L.the_state x).
Proof. reflexivity. Qed.

Lemma bind_exactly {A B} {a x : option A} (f : A -> option B) :
  exactly a x -> exactly (L.bind a f) (L.bind x f).
Proof. destruct a; [intros ->; simpl; now destruct f | easy]. Qed.

Lemma lift2_exactly {A B} {a x b y : option A} (f : A -> A -> B) :
  exactly a x -> exactly b y -> exactly (L.lift2 f a b) (L.lift2 f x y).
Proof. destruct a, b; try easy. now intros -> ->. Qed.

Definition truth_of (a : option bool) := match a with Some b => Known b | None => Unknown end.

Lemma truth_of_ok {a f} : exactly a f -> formula_ok (truth_of a) f.
Proof. now destruct a. Qed.

Definition nth_state_ok {a x} (Ha : number_ok a x) : state_ok _ (L.nth_state x) :=
  bind_exactly _ (integer_of_ok Ha).
Definition X_ok : set_ok L.X L.X := eq_refl.
Definition empty_ok : set_ok L.empty L.empty := eq_refl.
Definition set_of_ok members : set_ok (L.set_of members) (L.set_of members) := eq_refl.
Definition singleton_ok {a x} (Ha : state_ok a x) : set_ok _ (L.singleton x) := bind_exactly _ Ha.
Definition choose_state_ok {c f a x b y} : _ -> state_ok a x -> state_ok b y -> state_ok _ _ :=
  @choose_exactly_ok _ c f a x b y.
Definition choose_set_ok {c f a x b y} : _ -> set_ok a x -> set_ok b y -> set_ok _ _ :=
  @choose_exactly_ok _ c f a x b y.

Section TwoSets.
Context {a A b B} (Ha : set_ok a A) (Hb : set_ok b B).
Definition intersection_ok : set_ok _ (L.intersection A B) := lift2_exactly _ Ha Hb.
Definition union_ok : set_ok _ (L.union A B) := lift2_exactly _ Ha Hb.
Definition difference_ok : set_ok _ (L.difference A B) := lift2_exactly _ Ha Hb.
Definition same_set_ok : formula_ok _ (L.same_set A B) := truth_of_ok (lift2_exactly _ Ha Hb).
End TwoSets.

Definition same_state_ok {a x b y} (Ha : state_ok a x) (Hb : state_ok b y) :
  formula_ok _ (L.same_state x y) :=
  truth_of_ok (lift2_exactly _ Ha Hb).

Lemma member_ok {a x b A} : state_ok a x -> set_ok b A ->
  formula_ok (truth_of (L.member a b)) (L.member x A).
Proof. destruct a, b; try easy. now intros -> ->. Qed.

Definition is_state_ok {a x} (Ha : state_ok a x) : formula_ok _ (L.is_state x) := member_ok Ha X_ok.
Definition is_subset_ok {a A} (Ha : set_ok a A) : formula_ok _ (L.is_subset A) :=
  truth_of_ok (bind_exactly _ Ha).

Definition such_that (a : L.set) (f : nat -> truth) :=
  L.such_that a (fun x => match f x with Known b => Some b | _ => None end).

Lemma such_that_ok {a A h f} : set_ok a A -> (forall x, formula_ok (h x) (f x)) ->
  set_ok (such_that a h) (L.such_that A f).
Proof.
  destruct a as [l|]; [intros -> Hf | easy]. unfold such_that. simpl.
  induction l as [|x l IH]; [easy|].
  specialize (Hf x). simpl. destruct (h x); try easy. rewrite Hf. simpl.
  apply (bind_exactly _ IH).
Qed.

Definition forall_in (a : L.set) (f : nat -> truth) :=
  match a with Some l => every f l | None => Unknown end.

Lemma forall_in_ok {a A h f} : set_ok a A -> (forall x, formula_ok (h x) (f x)) ->
  formula_ok (forall_in a h) (L.forall_in A f).
Proof. destruct a; [intros ->; apply every_ok | easy]. Qed.

Definition exists_in_ok {a A h f} (Ha : set_ok a A) (Hf : forall x, formula_ok (h x) (f x)) :
  formula_ok _ (L.exists_in A f) :=
  negation_ok (forall_in_ok Ha (fun x => negation_ok (Hf x))).

Lemma value_at_ok {a f b x} : function_ok a f -> state_ok b x ->
  number_ok (L.bind b a) (L.value_at f x).
Proof. intros Ha. destruct b; [intros ->; apply Ha | easy]. Qed.

Definition entries (l : list (option estimate)) x := nth x l None.

Lemma no_entries_ok : function_ok (entries nil) (L.entries nil).
Proof. now intros []. Qed.

Lemma entry_ok {a v l values} : number_ok a v -> function_ok (entries l) (L.entries values) ->
  function_ok (entries (a :: l)) (L.entries (v :: values)).
Proof. intros Ha Hl [|x]; [exact Ha | apply Hl]. Qed.

Definition constant (a : option estimate) (_ : nat) := a.

Lemma constant_ok {a x} : number_ok a x -> function_ok (constant a) (L.constant x).
Proof. easy. Qed.

Lemma choose_function_ok {c t a f b g} : formula_ok c t -> function_ok a f -> function_ok b g ->
  function_ok (choose (constant None) c (fun _ => a) (fun _ => b)) (L.choose_function t f g).
Proof. intros Hc Ha Hb x. destruct c as [[]| |]; try easy; rewrite Hc; [apply Ha | apply Hb]. Qed.

Definition each (op : option estimate -> option estimate) a := table None (fun x => op (a x)).
Definition each2 (op : option estimate -> option estimate -> option estimate) a b :=
  table None (fun x => op (a x) (b x)).
Definition each3 (op : option estimate -> option estimate -> option estimate ->
  option estimate) a b c :=
  table None (fun x => op (a x) (b x) (c x)).
Definition everywhere (op : option estimate -> option estimate -> truth) a b :=
  forall_in L.X (fun x => op (a x) (b x)).

Lemma each_ok {op h} : unary_ok op h -> forall {a f}, function_ok a f ->
  function_ok (each op a) (L.each h f).
Proof. intros Hop a f Ha. apply tabulate_ok. intros. now apply Hop. Qed.

Lemma each2_ok {op h} : binary_ok op h -> forall {a f b g}, function_ok a f -> function_ok b g ->
  function_ok (each2 op a b) (L.each2 h f g).
Proof. intros Hop a f b g Ha Hb. apply tabulate_ok. intros. now apply Hop. Qed.

Lemma each3_ok {op h} : ternary_ok op h -> forall {a f b g c k}, function_ok a f ->
  function_ok b g -> function_ok c k ->
  function_ok (each3 op a b c) (L.each3 h f g k).
Proof. intros Hop a f b g c k Ha Hb Hc. apply tabulate_ok. intros. now apply Hop. Qed.

Lemma everywhere_ok {op h} : relation_ok op h -> forall {a f b g}, function_ok a f ->
  function_ok b g ->
  formula_ok (everywhere op a b) (L.everywhere h f g).
Proof. intros Hop a f b g Ha Hb. apply (forall_in_ok X_ok). intros. now apply Hop. Qed.

Definition sum_over (a : nat -> option estimate) (A : L.set) :=
  L.bind A (fold_right (fun x => L.lift2 plus (a x)) (whole 0)).

Lemma sum_over_ok {a f b A} : function_ok a f -> set_ok b A ->
  number_ok (sum_over a b) (L.sum_over f A).
Proof.
  intros Ha. destruct b as [l|]; [intros -> | easy].
  induction l; [apply whole_ok | now apply add_ok].
Qed.

Definition extreme op (a : nat -> option estimate) (A : L.set) : option estimate :=
  L.bind A (fun l => match l with nil => None | y :: rest =>
    fold_right (fun x => op (a x)) (a y) rest end).

Lemma extreme_ok {op h} : binary_ok op h -> forall {a f b A}, function_ok a f -> set_ok b A ->
  number_ok (extreme op a b) (L.extreme h f A).
Proof.
  intros Hop a f b A Ha. destruct b as [[|y l]|]; try easy. intros ->.
  induction l; [apply Ha | now apply Hop].
Qed.

Definition min_over_ok {a f b A} : function_ok a f -> set_ok b A -> number_ok _ (L.min_over f A) :=
  extreme_ok min_ok.
Definition max_over_ok {a f b A} : function_ok a f -> set_ok b A -> number_ok _ (L.max_over f A) :=
  extreme_ok max_ok.

Definition argmax a A :=
  provided (defined (extreme (L.lift2 larger) a A)) (fun _ => such_that A (fun x =>
    forall_in A (fun y => disjunction (Known (y =? x)) (fun _ => less_equal (a y) (a x))))).

Lemma argmax_ok {a f b A} : function_ok a f -> set_ok b A -> set_ok (argmax a b) (L.argmax f A).
Proof.
  intros Ha Hb. refine (choose_set_ok (is_real_ok (max_over_ok Ha Hb)) _ (I : set_ok None None)).
  apply (such_that_ok Hb). intros x. apply (forall_in_ok Hb). intros y.
  apply disjunction_ok; [reflexivity | now apply less_equal_ok].
Qed.

Definition support a := such_that L.X (fun x => less (whole 0) (a x)).

Lemma support_ok {a f} : function_ok a f -> set_ok (support a) (L.support f).
Proof. intros Ha. exact (such_that_ok X_ok (fun x => relate less_ok (whole_ok 0) (Ha x))). Qed.

Definition indicator (A : L.set) :=
  table None (fun x => choose None (truth_of (L.member (Some x) A)) (fun _ => whole 1) (fun _ =>
    whole 0)).

Lemma indicator_ok {a A} : set_ok a A -> function_ok (indicator a) (L.indicator A).
Proof.
  intros Ha. exact (tabulate_ok (fun x =>
    choose_number_ok (member_ok (the_state_ok x) Ha) (whole_ok 1) (whole_ok 0))).
Qed.

Definition is_reward (a : nat -> option estimate) := forall_in L.X (fun x => defined (a x)).

Lemma is_reward_ok {a f} : function_ok a f -> formula_ok (is_reward a) (L.is_reward f).
Proof. intros Ha. exact (forall_in_ok X_ok (fun x => is_real_ok (Ha x))). Qed.

Definition is_dist_ok {a p} (Ha : function_ok a p) : formula_ok _ (L.is_dist p) :=
  conjunction_ok (everywhere_ok less_equal_ok (constant_ok (whole_ok 0)) Ha)
                 (relate equal_ok (sum_over_ok Ha X_ok) (whole_ok 1)).

Definition given needed (a : unit -> nat -> option estimate) :=
  choose (constant None) (is_reward needed) a (fun _ => constant None).

Lemma given_ok {a f b g} :
  function_ok a f -> (L.is_reward f = Some true -> is_reward a = Known true -> function_ok b g) ->
  function_ok (given a (fun _ => b)) (L.given f g).
Proof.
  intros Ha%is_reward_ok Hb x. unfold given, L.given. destruct (is_reward a) as [[]| |]; try easy.
  rewrite Ha. now apply Hb.
Qed.

Definition without {A} (zero : A) (f : nat -> A) x y := if y =? x then zero else f y.

Lemma sum_over_others f x : (x < n)%nat ->
  L.sum_over f L.X = L.add (f x) (L.sum_over (without (L.whole 0) f x) L.X).
Proof.
  intros Hx. assert (Hin : In x L.states) by (apply in_seq; lia). simpl.
  induction (seq_NoDup n 0 : NoDup L.states) as [|y l Hy _ IH]; [easy|]. simpl. unfold without at 1.
  destruct (Nat.eqb_spec y x) as [->|Hne].
  - f_equal. replace (fold_right (fun y => L.add (without _ f x y)) _ l) with
      (fold_right (fun y => L.add (f y)) (L.whole 0) l).
    + destruct fold_right; simpl; f_equal; ring.
    + clear - Hy. induction l as [|z l IH]; simpl in *; [auto|]. rewrite IH by tauto.
      unfold without at 2.
      destruct (Nat.eqb_spec z x); tauto.
  - rewrite IH by now destruct Hin.
    destruct (f x), (f y), (fold_right (fun y => L.add (without _ f x y)) _ l); simpl; f_equal;
      ring.
Qed.

(** 1 / (1 + others / own) reads each interval once. The plain quotient would double the error. *)
Definition share_of own others :=
  match less (whole 0) own with
  | Known true => divide (whole 1) (L.lift2 plus (whole 1) (divide others own))
  | _ => divide own (L.lift2 plus own others)
  end.

Lemma share_of_ok : binary_ok share_of (fun x y => L.divide x (L.add x y)).
Proof.
  intros a x b y Ha Hb. unfold share_of. generalize (relate less_ok (whole_ok 0) Ha).
  destruct less as [[]| |]; intros Hpos; [|exact (on2 divide_ok Ha (on2 add_ok Ha Hb)) ..].
  refine (eq_ind _ (number_ok _)
    (on2 divide_ok (whole_ok 1) (on2 add_ok (whole_ok 1) (on2 divide_ok Hb Ha))) _ _).
  clear - Hpos. destruct x as [u|]; [|easy]. simpl in Hpos. destruct (decide_spec (0 < u)); [|easy].
  unfold L.divide. simpl. rewrite decide_false by lra. destruct y as [v|]; [|easy]. simpl.
  assert (E : u + v = u * (1 + v / u)) by (field; lra).
  destruct (decide_spec (1 + v / u = 0)), (decide_spec (u + v = 0)); simpl; try nra; f_equal. field.
  lra.
Qed.

(** An exact total has no error to double, so it serves all states. *)
Definition normalize a :=
  let valid := everywhere less_equal (constant (whole 0)) a in
  let total := if forallb (fun x => match a x with Some e => is_fraction e || is_series e
    | None => false end) L.states then sum_over a L.X else None in
  table None (fun x => provided valid (fun _ =>
    match total with
    | Some (Fraction _ | Series _ _ _) => divide (a x) total
    | _ => share_of (a x) (sum_over (without (whole 0) a x) L.X)
    end)).

Lemma normalize_ok {a f} : function_ok a f -> function_ok (normalize a) (L.normalize f).
Proof.
  intros Ha. apply table_ok. intros x Hx.
  apply (provided_ok (everywhere_ok less_equal_ok (constant_ok (whole_ok 0)) Ha)).
  assert (Hshare : number_ok (share_of (a x) (sum_over (without (whole 0) a x) L.X))
    (L.divide (f x) (L.sum_over f L.X))).
  { rewrite (sum_over_others f x Hx). apply share_of_ok; [auto|]. apply sum_over_ok; [|reflexivity].
    intros y. unfold without. case Nat.eqb; auto using whole_ok. }
  case forallb; [|exact Hshare]. generalize (on2 divide_ok (Ha x) (sum_over_ok Ha X_ok)).
  destruct (sum_over a L.X) as [[]|]; intros Htotal;
    [exact Htotal | exact Hshare .. | exact Htotal | exact Hshare].
Qed.

Lemma sum_over_support p f v :
  L.sum_over (fun x => L.multiply (L.max (p x) (L.whole 0)) (f x)) L.X = Some v ->
  L.sum_over (L.each2 L.multiply p f) (L.support p) = Some v.
Proof.
  unfold L.support, L.X, L.each2. cbn [L.such_that L.sum_over L.bind]. revert v.
  induction L.states as [|x l IH]; intros v; [easy|]. cbn [fold_right L.select].
  destruct (p x) as [u|] eqn:Ep, (f x) as [w|] eqn:Ef; try easy.
  destruct (fold_right _ _ l) as [s|]; [|easy]. specialize (IH s eq_refl).
  destruct L.select as [members|]; [|easy]. intros [= <-]. simpl in *.
  case decide_spec; intros Hu; simpl; rewrite IH, ?Ep, ?Ef; simpl; f_equal;
    [rewrite Rmax_left | rewrite Rmax_right]; lra.
Qed.

(** If f has a value everywhere, the support need not be known. *)
Definition expectation a b :=
  let p := normalize a in
  match support p with
  | Some members => sum_over (each2 (L.lift2 times) p b) (Some members)
  | None => sum_over (fun x => L.lift2 times (L.lift2 larger (p x) (whole 0)) (b x)) L.X
  end.

Lemma E_ok {a p b f} : function_ok a p -> function_ok b f -> number_ok (expectation a b) (L.E p f).
Proof.
  intros Ha%normalize_ok Hb. unfold expectation. cbv zeta.
  generalize (sum_over_ok (each2_ok multiply_ok Ha Hb) (support_ok Ha)).
  destruct support; [easy | intros _].
  generalize (sum_over_ok (fun x => on2 multiply_ok (on2 max_ok (Ha x) (whole_ok 0)) (Hb x)) X_ok).
  destruct sum_over; [|easy]. intros (v & Hv%sum_over_support & Hnear). now exists v.
Qed.

End Functions.
