(** A recurrence with integer indices, for long loops. Its terms are remembered in blocks of 256, so
    term t takes about t / 256 + 256 steps to find, and not t. *)
From Coq Require Import ZArith Lia.
From Trilemma Require Import Scalars.

Fixpoint skip_terms {A} (s : stream A) t :=
  match t, s with O, _ => s | S u, Next _ rest => skip_terms rest u end.

Definition indexed_recurrence {A} (step : Z -> A -> A) (a : A) : Z -> A :=
  let s := Next (0%Z, a) (later_terms (fun _ b => (Z.succ (fst b), step (fst b) (snd b))) 0
    (0%Z, a)) in
  let blocks := recurrence (fun _ s => skip_terms s 256) s in
  fun t => snd (term (blocks (Z.to_nat (t / 256))) (Z.to_nat (t mod 256))).

Lemma indexed_recurrence_step {A} (step : Z -> A -> A) a t :
  indexed_recurrence step a (Z.of_nat (S t)) =
  step (Z.of_nat t) (indexed_recurrence step a (Z.of_nat t)).
Proof.
  set (pairs := recurrence (fun _ b => (Z.succ (fst b), step (fst b) (snd b))) (0%Z, a)).
  assert (Hskip : forall B k (s : stream B) u, term (skip_terms s k) u = term s (k + u)).
  { induction k; intros [b s] u; [reflexivity | apply IHk]. }
  assert (Hblocks : forall B size (s : stream B) k u,
    term (recurrence (fun _ s => skip_terms s size) s k) u = term s (k * size + u)).
  { induction k; intros u; [reflexivity|]. rewrite recurrence_step, Hskip, IHk. f_equal. lia. }
  assert (Hpairs : forall u, indexed_recurrence step a (Z.of_nat u) = snd (pairs u)).
  { intros u. unfold indexed_recurrence, pairs. rewrite Hblocks. unfold recurrence. do 2 f_equal.
    pose proof (Z.div_mod (Z.of_nat u) 256). pose proof (Z.mod_pos_bound (Z.of_nat u) 256). lia. }
  assert (Hindex : forall u, fst (pairs u) = Z.of_nat u).
  { unfold pairs. induction u; [reflexivity|]. rewrite recurrence_step. cbn [fst]. lia. }
  rewrite !Hpairs, <- Hindex. unfold pairs. now rewrite recurrence_step.
Qed.
