(** Arithmetic on estimates that treats a series as its range. For each operation, a lemma says that
    it follows the real one. *)
From Coq Require Import Reals Qreals List Lra Lia Psatz Bool.
From Flocq Require Raux.
From Bignums Require Import BigQ.
From Interval Require Import Xreal Basic Interval Specific_bigint Specific_ops Float_full.
From Coq Require Import QArith_base Qround.
From Trilemma Require Import Estimates.
Local Open Scope R_scope.

Section Coefficients.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).

Definition size (q : bigQ) : Z :=
  match q with
  | BigQ.Qz a => BigN.to_Z (BigN.log2 (BigZ.to_N a))
  | BigQ.Qq a b => BigN.to_Z (BigN.log2 (BigZ.to_N a)) + BigN.to_Z (BigN.log2 b)
  end.

(** Exact forms are kept up to sixteen plain_times the precision. *)
Definition fits (size : Z) := (size <=? 16 * Z.pos bits)%Z.

Definition fraction q := if fits (size q) then Fraction q else blur (Fraction q).

Lemma near_fraction q x : x = real_of q -> near (fraction q) x.
Proof. unfold fraction. case fits; [|intros; apply near_blur]; auto. Qed.

Definition integer (z : Z) := Fraction (BigQ.Qz (BigZ.of_Z z)).

Lemma near_integer z : near (integer z) (IZR z).
Proof. symmetry. apply real_of_integer. Qed.

Definition logarithm q c u :=
  match BigQ.compare c BigQ.zero, BigQ.compare u BigQ.one with
  | Eq, _ | _, Eq => Fraction q
  | _, _ => Logarithm q c u
  end.

Lemma near_logarithm q c u x : near (Logarithm q c u) x -> near (logarithm q c u) x.
Proof.
  intros [Hu ->]. unfold logarithm.
  case real_of_compare; [|case real_of_compare ..]; try (split; now auto);
    reals_of; intros E; intros; cbn [near]; rewrite E, ?ln_1; ring.
Qed.

Definition add_ranges a b :=
  match factored a, factored b with
  | (d, i), (e, j) =>
      let top := merge Z.max d e in
      let lowered d := times_monomial (merge Z.add d (map Z.opp top)) in
      Range top (add_intervals (lowered d i) (lowered e j))
  end.

Lemma near_add_ranges a b x y : near a x -> near b y -> near (add_ranges a b) (x + y).
Proof.
  intros Ha Hb. unfold add_ranges. factor a Ha. factor b Hb.
  eexists. split; [apply inside_add; apply inside_monomial with (j := O); eassumption|].
  rewrite !monomial_add, monomial_opp. field. apply Rgt_not_eq, monomial_positive.
Qed.

(** If c / d = a / b, then c log u + d log v = d / b log (u^a v^b). *)
Definition add_logarithms q c u d v : option estimate :=
  if BigQ.eq_bool u v then Some (logarithm q (BigQ.add_norm c d) u) else
  let (a, b) := BigQ.to_Q (BigQ.div_norm c d) in
  let unit := BigQ.mul_norm d (BigQ.inv (BigQ.Qz (BigZ.of_Z (Z.pos b)))) in
  match fits (Z.abs a * size u + Z.pos b * size v),
    BigQ.compare c (BigQ.mul_norm unit (BigQ.Qz (BigZ.of_Z a))) with
  | true, Eq => Some (logarithm q unit (BigQ.mul_norm (BigQ.power u a) (BigQ.power v (Z.pos b))))
  | _, _ => None
  end.

Lemma near_add_logarithms q c u d v e : 0 < real_of u -> 0 < real_of v ->
  add_logarithms q c u d v = Some e ->
  near e (real_of q + real_of c * ln (real_of u) + real_of d * ln (real_of v)).
Proof.
  intros Hu Hv. unfold add_logarithms. destruct BigQ.eq_bool eqn:E.
  - rewrite BigQ.spec_eq_bool in E. apply RMicromega.Qeq_true in E.
    fold (real_of u) (real_of v) in E.
    intros [= <-]. apply near_logarithm. split; [auto|]. reals_of. rewrite E. ring.
  - destruct (BigQ.to_Q (BigQ.div_norm c d)) as [a b]. case fits; [|discriminate].
    case real_of_compare; try discriminate.
    intros Hc He. apply (f_equal (fun o => match o with Some e => e | None => e end)) in He.
    rewrite <- He.
    apply near_logarithm. cbn [near]. reals_of. rewrite !real_of_power by (right; lra).
    split; [apply Rmult_lt_0_compat; now apply powerRZ_lt|].
    rewrite ln_mult, !ln_powerRZ, Hc by auto using powerRZ_lt. field. now apply IZR_neq.
Qed.

Definition is_nil e := match e with Fraction q => BigQ.eq_bool q BigQ.zero | _ => false end.

Lemma near_nil e x : near e x -> is_nil e = true -> x = 0.
Proof.
  destruct e; try easy. cbn [near is_nil]. rewrite BigQ.spec_eq_bool, <- real_of_zero. intros ->.
  apply RMicromega.Qeq_true.
Qed.

Definition plain_plus a b :=
  match a, b with
  | Fraction p, Fraction q => fraction (BigQ.add_norm p q)
  | Fraction p, Logarithm q c u | Logarithm q c u, Fraction p => Logarithm (BigQ.add_norm p q) c u
  | Logarithm p c u, Logarithm q d v =>
      match add_logarithms (BigQ.add_norm p q) c u d v with Some e => e | None => add_ranges a b end
  | _, _ => if is_nil a then b else if is_nil b then a else add_ranges a b
  end.

Lemma near_plain_plus a b x y : near a x -> near b y -> near (plain_plus a b) (x + y).
Proof.
  intros Ha Hb. pose proof (near_add_ranges _ _ _ _ Ha Hb) as Hranges.
  assert (Hrest : near (if is_nil a then b else if is_nil b then a else add_ranges a b) (x + y)).
  { destruct (is_nil a) eqn:Ea; [now rewrite (near_nil _ _ Ha Ea), Rplus_0_l|].
    destruct (is_nil b) eqn:Eb; [now rewrite (near_nil _ _ Hb Eb), Rplus_0_r | auto]. }
  destruct a, b; try exact Hrest; clear Hrest; cbn [plain_plus near] in Ha, Hb |- *.
  - apply near_fraction. reals_of. lra.
  - reals_of. lra.
  - reals_of. lra.
  - destruct add_logarithms eqn:E; [|auto]. apply near_add_logarithms in E; try easy. reals_of.
    destruct Ha as [_ ->], Hb as [_ ->]. refine (eq_ind _ (near e) E _ _). ring.
Qed.

(** The logarithm of an exact positive number. *)
Definition exact_log e : option estimate :=
  match e with
  | Fraction u => match BigQ.compare u BigQ.zero with Gt => Some (logarithm BigQ.zero BigQ.one u)
    | _ => None end
  | Exponential a => Some a
  | _ => None
  end.

Lemma near_exact_log e x l : near e x -> exact_log e = Some l -> 0 < x /\ near l (ln x).
Proof.
  destruct e; try easy; cbn [near exact_log].
  - intros ->. case real_of_compare; try easy. intros Hq [= <-]. reals_of. split; [auto|].
    apply near_logarithm. split; [auto|]. reals_of. ring.
  - intros (y & Hy & ->) [= <-]. rewrite ln_exp. auto using exp_pos.
Qed.

Definition plain_log e :=
  match exact_log e with Some l => l | None => Range nil (I.ln precision (range e)) end.

Lemma near_plain_log e x : near e x -> near (plain_log e) (ln x).
Proof.
  intros He. unfold plain_log. destruct exact_log eqn:E; [now apply (near_exact_log e)|].
  now apply near_plain, inside_ln, inside_range.
Qed.

(** Guesses, which are checked where they are used: the b-th root of z, and u^c. *)
Definition root (b z : Z) : Z :=
  if (b =? 1)%Z then z else
  fold_right (fun i low => let high := low + 2 ^ Z.of_nat i in
    if high ^ b <=? z then high else low)%Z
             0%Z (seq 0 (1 + Z.to_nat (Z.log2 z / b))).

Definition guess_power u c : option bigQ :=
  let (a, b) := BigQ.to_Q c in
  let (top, bottom) := BigQ.to_Q u in
  if (Z.pos b <=? 1 + size u)%Z && fits (Z.abs a * size u)
  then Some (BigQ.power (BigQ.of_Q (root (Z.pos b) top # Z.to_pos (root (Z.pos b) (Z.pos bottom))))
    a)
  else None.

Definition plain_exp e :=
  match e with
  | Fraction _ => if is_nil e then integer 1 else Exponential e
  | Logarithm _ c u =>
      match guess_power u c with
      | Some v =>
          match exact_log (Fraction (BigQ.inv v)) with
          | Some l => if is_nil (plain_plus e l) then Fraction v else Exponential e
          | None => Exponential e
          end
      | None => Exponential e
      end
  | _ => Range nil (I.exp precision (range e))
  end.

Lemma near_plain_exp e x : near e x -> near (plain_exp e) (exp x).
Proof.
  intros He. assert (Hkept : near (Exponential e) (exp x)) by now exists x.
  destruct e; try exact (near_plain _ _ (inside_range _ _ Hkept)); unfold plain_exp.
  - destruct is_nil eqn:E; [|auto]. rewrite (near_nil _ _ He E), exp_0. apply near_integer.
  - destruct guess_power as [v|]; [|auto]. destruct exact_log eqn:El; [|auto].
    destruct is_nil eqn:E; [|auto].
    apply near_exact_log with (x := / real_of v) in El as [Hv Hl]; [|symmetry; apply real_of_inv].
    apply (near_nil _ _ (near_plain_plus _ _ _ _ He Hl)) in E. cbn [near].
    now rewrite <- (Rinv_inv (real_of v)), <- (exp_ln _ Hv), <- exp_Ropp; f_equal; lra.
Qed.

Definition multiply_ranges a b :=
  match factored a, factored b with (d, i), (e, j) =>
    Range (merge Z.add d e) (I.mul precision i j) end.

Definition plain_times a b :=
  match a, b with
  | Fraction p, Fraction q => fraction (BigQ.mul_norm p q)
  | Fraction p, Logarithm q c u | Logarithm q c u, Fraction p =>
    logarithm (BigQ.mul_norm p q) (BigQ.mul_norm p c) u
  | _, _ =>
      if is_nil a then a else if is_nil b then b else
      match exact_log a, exact_log b with
      | Some l, Some m => plain_exp (plain_plus l m)
      | _, _ => multiply_ranges a b
      end
  end.

Lemma near_plain_times a b x y : near a x -> near b y -> near (plain_times a b) (x * y).
Proof.
  intros Ha Hb.
  assert (Hranges : near (multiply_ranges a b) (x * y)).
  { unfold multiply_ranges. factor a Ha. factor b Hb.
    eexists. split; [apply inside_mul; eassumption|]. rewrite monomial_add. ring. }
  assert (Hrest : near (if is_nil a then a else if is_nil b then b else
      match exact_log a, exact_log b with Some l, Some m => plain_exp (plain_plus l m) | _, _ =>
        multiply_ranges a b end) (x * y)).
  { destruct (is_nil a) eqn:Ea; [pose proof (near_nil _ _ Ha Ea) as ->; now rewrite Rmult_0_l|].
    destruct (is_nil b) eqn:Eb; [pose proof (near_nil _ _ Hb Eb) as ->; now rewrite Rmult_0_r|].
    destruct (exact_log a) eqn:La; [|auto]. destruct (exact_log b) eqn:Lb; [|auto].
    apply (near_exact_log _ _ _ Ha) in La as [Hx La].
    apply (near_exact_log _ _ _ Hb) in Lb as [Hy Lb].
    rewrite <- (exp_ln x), <- (exp_ln y), <- exp_plus by auto.
    auto using near_plain_exp, near_plain_plus. }
  destruct a, b; try exact Hrest; clear Hrest Hranges; cbn [plain_times near] in *;
    [apply near_fraction | apply near_logarithm ..]; cbn [near]; reals_of; nra.
Qed.

Definition plain_opposite := plain_times (integer (-1)).

Lemma near_plain_opposite a x : near a x -> near (plain_opposite a) (- x).
Proof.
  intros. replace (- x) with (-1 * x) by ring. apply near_plain_times; auto using near_integer.
Qed.

Definition plain_inverse a :=
  match a with
  | Fraction q => Fraction (BigQ.inv q)
  | Exponential e => Exponential (plain_opposite e)
  | _ => let (d, i) := factored a in Range (map Z.opp d) (I.inv precision i)
  end.

Lemma near_plain_inverse a x : near a x -> near (plain_inverse a) (/ x).
Proof.
  intros Ha. assert (Hrest : near (let (d, i) :=
    factored a in Range (map Z.opp d) (I.inv precision i)) (/ x)).
  { factor a Ha. eexists. split;
      [apply inside_inv; eassumption|]. now rewrite monomial_opp, Rinv_mult. }
  destruct a; try exact Hrest; cbn [near plain_inverse] in *.
  - reals_of. now f_equal.
  - destruct Ha as (y & Hy & ->). exists (- y). rewrite exp_Ropp. auto using near_plain_opposite.
Qed.

End Coefficients.
