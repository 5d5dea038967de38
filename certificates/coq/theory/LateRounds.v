(** A `forall t` that is true. The rounds before T are calculated one by one, and the later rounds
    at once on the region in which a loop rule encloses them. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Rounds Steps.
Local Open Scope R_scope.

Section LateRounds.
Context {chosen : setting} {n : space}.

(** One round, or any round from [first] on. *)
Inductive index := Exactly (t : nat) | From (first : nat) | Unknown_index.

Definition index_ok i (x : L.number) :=
  match i with
  | Exactly t => x = L.whole (Z.of_nat t)
  | From first => exists t, (first <= t)%nat /\ x = L.whole (Z.of_nat t)
  | Unknown_index => True
  end.

Definition index_number i :=
  match i with
  | Exactly t => whole (Z.of_nat t)
  | From first => Some (Range nil (I.upper_extent (range (integer (Z.of_nat first)))))
  | Unknown_index => None
  end.

Lemma index_number_ok {i x} : index_ok i x -> number_ok (index_number i) x.
Proof.
  destruct i as [t|first|]; [intros ->; apply whole_ok | intros (t & Ht & ->) | easy].
  eexists. split; [reflexivity|]. apply near_plain.
  eapply I.upper_extent_correct; [apply inside_range, near_integer | apply IZR_le; lia].
Qed.

Definition shift_index (k : nat) i :=
  match i with Exactly t => Exactly (t + k) | From first => From (first + k) | _ => i end.

Definition shifted_index i b :=
  match integer_of b with
  | Some z => if (0 <=? z)%Z then shift_index (Z.to_nat z) i else Unknown_index
  | None => Unknown_index
  end.

Lemma shifted_index_ok {i x b k} : index_ok i x -> number_ok b k ->
  index_ok (shifted_index i b) (L.add x k).
Proof.
  intros Hi Hb%integer_of_ok. unfold shifted_index. destruct (integer_of b) as [z|]; [|easy].
  apply integer_of_inv in Hb as ->. destruct (Z.leb_spec 0 z); [|easy].
  assert (E : forall t, L.add (L.whole (Z.of_nat t)) (Some (IZR z)) =
                        L.whole (Z.of_nat (t + Z.to_nat z))).
  { intros t. unfold L.whole. now rewrite Nat2Z.inj_add, Z2Nat.id, plus_IZR. }
  destruct i as [t|first|]; [rewrite Hi; apply E | destruct Hi as (t & Ht & ->) | easy].
  exists (t + Z.to_nat z)%nat. split; [lia | apply E].
Qed.

Definition orbit_ok (a : index -> nat -> option estimate) (p : L.process) :=
  forall i x, index_ok i x -> function_ok (a i) (L.round p x).

Definition orbit_by_rule (rule : loop_rule) (a : run) i :=
  match i with
  | Exactly t => rounds a t
  | From first => match rule (rounds a) first with
                  | Some e => table None (fun x => Some (late_masses e x))
                  | None => constant None
                  end
  | Unknown_index => constant None
  end.

Lemma orbit_by_rule_ok {rule a p} : rule_ok rule p -> process_ok a p ->
  orbit_ok (orbit_by_rule rule a) p.
Proof.
  intros Hrule [Ha _] [t|first|] x; [intros -> | intros (t & Ht & ->) | easy];
    rewrite round_of_count; [apply Ha|].
  unfold orbit_by_rule. specialize (Hrule _ Ha first). destruct (rule (rounds a) first); [|easy].
  destruct (proj2 Hrule t Ht) as [Hp Hnear]. apply table_ok. intros x Hx. eexists. eauto.
Qed.

Definition read_round_ok {a p i x} (Ha : orbit_ok a p) (Hi : index_ok i x) :
  function_ok (a i) (L.round p x) := Ha i x Hi.

Definition is_true t := match t with Known true => true | _ => false end.

Fixpoint rounds_before count (h : index -> truth) :=
  match count with
  | O => Known true
  | S t => conjunction (rounds_before t h) (fun _ => h (Exactly t))
  end.

(** Looks for a round of [hints] from which the body holds, and otherwise for a failure up to
    [horizon]. *)
Definition all_rounds horizon (hints : list Z) (h : index -> truth) :=
  match find (fun T => is_true (h (From (Z.to_nat T)))) hints with
  | Some T => match rounds_before (Z.to_nat T) h with Either => Unknown | result => result end
  | None => match rounds_before (S (Z.to_nat horizon)) h with
            | Known false => Known false | _ => Unknown end
  end.

Lemma all_rounds_ok horizon hints {h f} : (forall i t, index_ok i t -> formula_ok (h i) (f t)) ->
  formula_ok (all_rounds horizon hints h) (L.forall_rounds f).
Proof.
  intros Hf. assert (Hfirst : forall count,
    formula_ok (rounds_before count h) (L.first_rounds count f)).
  { induction count; [reflexivity | apply conjunction_ok; [easy | now apply Hf]]. }
  unfold all_rounds. destruct find as [z|] eqn:E.
  2: { specialize (Hfirst (S (Z.to_nat horizon))). destruct rounds_before as [[]| |]; try easy.
       exact (for_all_fails _ (fun count => L.first_rounds count f) _ I Hfirst). }
  apply find_some, proj2 in E. set (T := Z.to_nat z) in *. specialize (Hfirst T).
  destruct rounds_before as [[]| |]; try easy;
    [|exact (for_all_fails _ (fun count => L.first_rounds count f) _ I Hfirst)].
  apply for_all_holds. intros count _. destruct (Nat.le_ge_cases count T) as [Hle|Hle].
  - clear E. clearbody T. induction Hle as [|t _ IH]; [exact Hfirst|]. apply IH. revert Hfirst.
    cbn [formula_ok L.first_rounds]. now destruct (L.first_rounds t f) as [[]|].
  - induction Hle as [|t Ht IH]; [exact Hfirst|]. cbn [L.first_rounds]. rewrite IH.
    generalize (Hf (From T) _ (ex_intro _ t (conj Ht eq_refl))).
    now destruct (h (From T)) as [[]| |].
Qed.

End LateRounds.
