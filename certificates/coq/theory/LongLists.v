(** Calculation of long lists. A chain of [entry_ok] repeats the rest of the list at each entry, so
    Coq takes more than quadratic time to read it. A balanced tree of these lemmas does not. *)
From Coq Require Import List NArith.
From Trilemma Require Import Estimates Language Scalars Functions.

Section LongLists.
Context {chosen : setting}.

Definition list_ok := Forall2 number_ok.

Lemma repeat_ok count {a x} : number_ok a x ->
  list_ok (repeat a (Pos.to_nat count)) (repeat x (Pos.to_nat count)).
Proof. intros Ha. induction (Pos.to_nat count); now constructor. Qed.

Lemma append_ok {a x b y} : list_ok a x -> list_ok b y -> list_ok (a ++ b) (x ++ y).
Proof. apply Forall2_app. Qed.

Lemma entries_ok {a x} : list_ok a x -> function_ok (entries a) (L.entries x).
Proof. induction 1; [exact no_entries_ok | now apply entry_ok]. Qed.

End LongLists.
