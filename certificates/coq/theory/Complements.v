(** The order of a coefficient c - a / (v(t) + b) in the rule `accumulation`, such as 1 - 1 / (t +
    2). It is (c v(t) + (c b - a)) / (v(t) + b), whose terms are positive. *)
From Coq Require Import Reals Lra.
From Trilemma Require Import Estimates Language Scalars Accumulation.

Lemma complement_as_quotient c a v b x :
  L.divide (L.add (L.multiply c v) (L.subtract (L.multiply c b) a)) (L.add v b) = Some x ->
  L.subtract c (L.divide a (L.add v b)) = Some x.
Proof.
  destruct v, b; try easy. unfold L.divide. simpl. case decide_spec; [easy|].
  destruct c, a; try easy. intros ? [= <-]. simpl. f_equal. now field.
Qed.

Lemma grows_by_values {order u w} : grows order u -> (forall t x, u t = Some x -> w t = Some x) ->
  grows order w.
Proof. destruct order as [[]|]; [|easy]. intros (v & ? & ?) ?. exists v. auto. Qed.

Definition complement_grows {chosen : setting} {c x a y order v b z}
    (Hc : number_ok c x) (Ha : number_ok a y) (Hv : grows order v) (Hb : number_ok b z) :
    grows _ (fun t => L.subtract x (L.divide y (L.add (v t) z))) :=
  grows_by_values
    (divide_grows
      (add_grows (multiply_grows (fixed_grows Hc) Hv)
        (fixed_grows (on2 subtract_ok (on2 multiply_ok Hc Hb) Ha)))
      (add_grows Hv (fixed_grows Hb)))
    (fun t => complement_as_quotient x y (v t) z).
