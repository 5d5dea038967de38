(** Calculations which show that a term of the language has no value. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Estimates Arithmetic Comparisons Language Scalars Functions.
Local Open Scope R_scope.

Definition is_undefined (f : L.formula) := f = None.
Definition absent {A} t (x : option A) := witness_ok t (x = None).

Lemma never_holds {f} : is_undefined f -> ~ L.holds f.
Proof. unfold is_undefined, L.holds. congruence. Qed.

Lemma both_known {a b} : conjunction a (fun _ => b) = Known true -> a = Known true /\
  b = Known true.
Proof. now destruct a as [[]| |], b as [[]| |]. Qed.

Lemma known_true {a f} : formula_ok a f -> a = Known true -> f = Some true.
Proof. now intros H ->. Qed.

(** Proves that an operation has no value if the operand None has none. *)
Ltac by_strictness :=
  intros; first [reflexivity | unfold L.power, L.divide, L.provided, L.choose, L.conjunction,
    L.disjunction;
    repeat match goal with
    | x : option _ |- _ => destruct x
    | x : L.number |- _ => destruct x
    | |- context [L.integer_of (Some ?u)] => destruct (L.integer_of (Some u))
    | |- context [decide ?P] => destruct (decide P)
    | _ => progress cbn [L.bind L.lift L.lift2 L.equal L.less_equal L.negation L.whole negb]
    end; reflexivity].

Lemma absent_operand {A B} (f : option A -> option B) : f None = None -> forall {t x}, absent t x ->
  absent t (f x).
Proof. intros Hf t x H ->%H. easy. Qed.

Lemma absent_first {A B C} (f : option A -> option B -> option C) : (forall y, f None y = None) ->
  forall {t x}, absent t x -> forall {D} (R : D -> option B -> Prop) {b y}, R b y ->
    absent t (f x y).
Proof. intros Hf t x H D R b y _ ->%H. easy. Qed.

Lemma absent_second {A B C} (f : option A -> option B -> option C) : (forall x, f x None = None) ->
  forall {t y}, absent t y -> forall {D} (R : D -> option A -> Prop) {a x}, R a x ->
    absent t (f x y).
Proof. intros Hf t y H D R a x _ ->%H. easy. Qed.

Lemma absent_conjunction {a f t h} : formula_ok a f -> absent t h ->
  absent (conjunction a (fun _ => t)) (L.conjunction f h).
Proof. now intros Ha H [->%(known_true Ha) ->%H]%both_known. Qed.

Lemma absent_disjunction {a f t h} : formula_ok a f -> absent t h ->
  absent (conjunction (negation a) (fun _ => t)) (L.disjunction f h).
Proof. now intros Ha%fails_ok H [->%Ha ->%H]%both_known. Qed.

Lemma absent_unless {A c f} (x : option A) : formula_ok c f -> absent (negation c) (L.provided f x).
Proof. now intros H%fails_ok ->%H. Qed.

(** The cases of a quantifier that have no value. *)
Definition all_absent t (cases : list L.formula) := witness_ok t (Forall (fun f => f = None) cases).

Lemma no_absent_case : all_absent (Known true) nil.
Proof. constructor. Qed.

Lemma absent_case {t f u cases} : absent t f -> all_absent u cases ->
  all_absent (conjunction t (fun _ => u)) (f :: cases).
Proof. intros H Hcases [?%H ?%Hcases]%both_known. now constructor. Qed.

Lemma for_all_absent {A} (P : A -> Prop) f x : P x -> f x = None ->
  (forall y, P y -> f y <> Some false) -> L.for_all P f = None.
Proof.
  intros Hx E H. unfold L.for_all, L.holds.
  rewrite !decide_false; [easy | |now intros (y & ?%H & ?)]. intros F. now rewrite F in E.
Qed.

Lemma has_in l i : L.has l i = true -> In i l.
Proof. now intros (j & ? & ->%Nat.eqb_eq)%existsb_exists. Qed.

Section Absence.
Context {chosen : setting} {n : space}.

Definition absent_divide {a x b y} (Ha : number_ok a x) (Hb : number_ok b y) :
  absent _ (L.divide x y) :=
  absent_unless _ (negation_ok (relate equal_ok Hb (whole_ok 0))).
Definition absent_log {a x} (Ha : number_ok a x) : absent _ (L.log x) :=
  absent_unless _ (relate less_ok (whole_ok 0) Ha).
Definition absent_sqrt {a x} (Ha : number_ok a x) : absent _ (L.sqrt x) :=
  absent_unless _ (relate less_equal_ok (whole_ok 0) Ha).

(** 0 has no negative power, and a negative base has only integer powers. *)
Lemma absent_power {a x b y} : number_ok a x -> number_ok b y ->
  absent (disjunction (conjunction (equal a (whole 0)) (fun _ => less b (whole 0)))
    (fun _ => conjunction (less a (whole 0)) (fun _ => less (option_map floor_of b) b)))
      (L.power x y).
Proof.
  intros Ha Hb H. apply
    (known_true (disjunction_ok (conjunction_ok (relate equal_ok Ha (whole_ok 0))
    (relate less_ok Hb (whole_ok 0)))
    (conjunction_ok (relate less_ok Ha (whole_ok 0)) (relate less_ok (on1 floor_ok Hb) Hb)))) in H.
    clear Ha Hb.
  destruct x as [u|]; [|easy]. destruct y as [v|]; [|by_strictness]. revert H.
  unfold L.power, L.log. simpl.
  repeat (case decide_spec; simpl; intros ?); try easy; lra.
Qed.

Definition is_known t := match t with Known true => true | _ => false end.

Lemma absent_forall {a A h f} : set_ok a A -> (forall x, formula_ok (h x) (f x)) ->
  forall states {t cases}, all_absent t cases ->
  cases = map f states ->
  absent (conjunction t (fun _ => match a with
    | Some l => Known (existsb (L.has states) l && forallb (fun x =>
      if L.has states x then true else is_known (h x)) l)
    | None => Unknown end)) (L.forall_in A f).
Proof.
  intros Ha Hf states t cases H -> [Habsent%H E]%both_known.
  destruct a as [l|]; [rewrite Ha | easy].
  rewrite Forall_map, Forall_forall in Habsent.
  injection E as [(x & Hx & E%has_in)%existsb_exists F]%andb_true_iff.
  apply (for_all_absent _ _ x); auto. rewrite forallb_forall in F. intros y Hy%F. specialize (Hf y).
  destruct (L.has states y) eqn:G; [now rewrite Habsent by now apply has_in|].
  destruct (h y) as [[]| |]; try easy. now rewrite Hf.
Qed.

Lemma absent_round {h f} : (forall c t, number_ok c t -> formula_ok (h c) (f t)) ->
  forall round {t},
  absent t (f (L.whole (Z.of_nat (Z.to_nat round)))) ->
  absent (conjunction (first_rounds (Z.to_nat round) h) (fun _ => t)) (L.forall_rounds f).
Proof.
  intros Hf round t H [Hbefore E%H]%both_known. set (k := Z.to_nat round) in *. clearbody k.
  assert (Hfirst : forall count, formula_ok (first_rounds count h) (L.first_rounds count f)).
  { induction count; [reflexivity | apply conjunction_ok; auto using whole_ok]. }
  apply (known_true (Hfirst k)) in Hbefore. assert (Hlate : forall j, (k < j)%nat ->
    L.first_rounds j f = None).
  { induction 1 as [|j _ IH]; cbn [L.first_rounds]; [now rewrite Hbefore | now rewrite IH]. }
  apply (for_all_absent _ _ (S k)); auto. intros j _. destruct (le_lt_dec j k) as [Hj|];
    [|now rewrite Hlate].
  clear - Hj Hbefore. induction Hj as [|k _ IH]; [now rewrite Hbefore|]. apply IH.
  cbn [L.first_rounds] in Hbefore.
  now destruct (L.first_rounds k f) as [[]|].
Qed.

Lemma absent_value {a f b x} : function_ok a f -> state_ok b x -> forall i {t}, absent t (f i) ->
  absent (conjunction (truth_of (L.same_state b (Some i))) (fun _ => t)) (L.value_at f x).
Proof. intros _ Hb i t H [E ?%H]%both_known. destruct b; [|easy]. rewrite Hb.
  now injection E as ->%Nat.eqb_eq. Qed.

Lemma fold_absent op (f : L.function) start l i : In i l -> f i = None -> fold_right (fun x =>
  L.lift2 op (f x)) start l = None.
Proof.
  intros H E. induction l as [|j l IH]; [easy|]. simpl. destruct H as [-> | ->%IH];
    [now rewrite E | now destruct (f j)].
Qed.

Lemma known_member {b A i} : set_ok b A -> truth_of (L.member (Some i) b) = Known true -> exists l,
  A = Some l /\ In i l.
Proof. destruct b as [l|]; [|easy]. intros -> [= H%has_in]. eauto. Qed.

Lemma absent_sum_over {a f b A} : function_ok a f -> set_ok b A -> forall i {t}, absent t (f i) ->
  absent (conjunction (truth_of (L.member (Some i) b)) (fun _ => t)) (L.sum_over f A).
Proof. intros _ Hb i t H [(l & -> & Hi)%(known_member Hb) E%H]%both_known.
  now apply (fold_absent Rplus f _ l i). Qed.

Lemma absent_extreme op {a f b A} : function_ok a f -> set_ok b A -> forall i {t}, absent t (f i) ->
  absent (conjunction (truth_of (L.member (Some i) b)) (fun _ => t)) (L.extreme (L.lift2 op) f A).
Proof.
  intros _ Hb i t H [([|j l] & -> & Hi)%(known_member Hb) E%H]%both_known; [easy|].
  destruct Hi as [-> | Hi]; [|now apply (fold_absent op f _ l i)]. simpl. rewrite E. clear.
  induction l as [|k l IH]; [easy|]. simpl. rewrite IH. now destruct (f k).
Qed.

Lemma absent_on_empty op {a f b A} : function_ok a f -> set_ok b A ->
  absent match b with Some nil => Known true | _ => Unknown end (L.extreme op f A).
Proof. intros _ Hb. destruct b as [[]|]; try easy. now rewrite Hb. Qed.

Definition absent_max_over {a f b A} := @absent_extreme Rmax a f b A.
Definition absent_min_over {a f b A} := @absent_extreme Rmin a f b A.
Definition absent_max_over_empty {a f b A} := @absent_on_empty L.max a f b A.
Definition absent_min_over_empty {a f b A} := @absent_on_empty L.min a f b A.

Definition absent_E {a p b f} (Hp : function_ok a p) (Hf : function_ok b f) i {t} (H :
  absent t (f i)) : absent _ (L.E p f) :=
  absent_sum_over (each2_ok multiply_ok (normalize_ok Hp) Hf) (support_ok (normalize_ok Hp)) i
    (absent_second L.multiply ltac:(by_strictness) H number_ok (normalize_ok Hp i)).

Lemma absent_normalize {a f} : function_ok a f -> forall i,
  absent (disjunction (negation (everywhere less_equal (constant (whole 0)) a)) (fun _ =>
    equal (sum_over a L.X) (whole 0))) (L.normalize f i).
Proof.
  intros Ha i H. apply
    (known_true (disjunction_ok (negation_ok (everywhere_ok less_equal_ok (constant_ok (whole_ok 0))
    Ha))
    (relate equal_ok (sum_over_ok Ha X_ok) (whole_ok 0)))) in H. unfold L.normalize, L.divide.
  destruct L.everywhere as [[]|]; try easy. cbn [L.negation L.disjunction L.choose L.bind negb] in
    H. now rewrite H.
Qed.

Lemma absent_mass {a f} : function_ok a f -> forall i j {t}, absent t (f j) ->
  absent (conjunction (truth_of (L.member (Some j) L.X)) (fun _ => t)) (L.normalize f i).
Proof.
  intros Ha i j t H E%(absent_sum_over Ha X_ok j H). unfold L.normalize. rewrite E.
  now destruct L.everywhere as [[]|].
Qed.
End Absence.
