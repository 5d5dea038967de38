(** Calculation of [binomial_cdf] for many trials. Both tails are summed relative to the term at k,
    which needs no factorial, and only over the terms that affect the result. *)
From Coq Require Import Reals List Bool Lra Lia Psatz.
From Trilemma Require Import Weights Estimates Arithmetic Comparisons Language Scalars BinomialSums.
Local Open Scope R_scope.

(** Term j - 1 divided by term j, for m trials with odds of failure q. It increases with j. *)
Definition term_ratio m q j := q * (j / (m - j + 1)).

(** The terms from 0 to j, divided by term j. *)
Fixpoint relative_tail m q j :=
  match j with O => 1 | S i => 1 + term_ratio m q (INR j) * relative_tail m q i end.

Lemma relative_tail_bounds m q j : 0 < q -> INR j <= m ->
  1 <= relative_tail m q j /\ (1 - term_ratio m q (INR j)) * relative_tail m q j <= 1.
Proof.
  intros Hq. induction j as [|j IH]; [unfold term_ratio; simpl; lra|].
  cbn [relative_tail]. rewrite S_INR. intros Hj. pose proof (pos_INR j).
  destruct IH as [Hlower Hupper]; [lra|].
  assert (Hrises : term_ratio m q (INR j) <= term_ratio m q (INR j + 1)).
  { apply Rmult_le_compat_l, quotient_le; lra. }
  assert (Hpositive : 0 < term_ratio m q (INR j + 1)).
  { apply Rmult_lt_0_compat, Rdiv_lt_0_compat; lra. }
  set (ratio := term_ratio m q (INR j + 1)) in *. set (tail := relative_tail m q j) in *.
  clearbody ratio tail. assert ((1 - ratio) * tail <= 1) by nra. split; nra.
Qed.

Lemma sum_by_relative_tail m v j : 0 < v -> (j <= m)%nat ->
  sum (S j) (binomial_term m v) = binomial_term m v j * relative_tail (INR m) ((1 - v) / v) j.
Proof.
  intros Hv. induction j as [|j IH]; intros Hj; [simpl; ring|].
  change (sum (S (S j)) ?f) with (sum (S j) f + f (S j)). rewrite IH by lia. cbn [relative_tail].
  unfold binomial_term, term_ratio. rewrite pascal_step3, minus_INR by lia.
  replace (m - j)%nat with (S (m - S j)) by lia. apply le_INR in Hj. rewrite S_INR in *.
  pose proof (pos_INR j). cbn [pow]. field. lra.
Qed.

Lemma binomial_term_mirrored m v i : (i <= m)%nat ->
  binomial_term m (1 - v) (m - i) = binomial_term m v i.
Proof.
  intros Hi. unfold binomial_term. rewrite <- pascal_step1 by auto.
  replace (m - (m - i))%nat with i by lia. replace (1 - (1 - v)) with v by ring. ring.
Qed.

Lemma tails_add_up m v k : (k <= m)%nat ->
  sum k (binomial_term m v) + sum (S (m - k)) (binomial_term m (1 - v)) = 1.
Proof.
  induction k as [|k IH]; intros Hk.
  - rewrite Nat.sub_0_r, <- sum_f_R0_sum. unfold binomial_term. rewrite <- binomial.
    replace (1 - v + _) with 1 by ring. rewrite pow1. apply Rplus_0_l.
  - replace (S (m - S k)) with (m - k)%nat by lia. cbn [sum] in *.
    rewrite binomial_term_mirrored in IH by lia. specialize (IH ltac:(lia)). lra.
Qed.

Theorem cdf_by_relative_tails m v k : 0 < v < 1 -> (k <= m)%nat ->
  sum (S k) (binomial_term m v) = / (1 +
    (relative_tail (INR m) ((1 - (1 - v)) / (1 - v)) (m - k) - 1) /
    relative_tail (INR m) ((1 - v) / v) k).
Proof.
  intros Hv Hk. pose proof (tails_add_up m v k Hk) as Htotal.
  pose proof (sum_by_relative_tail m v k (proj1 Hv) Hk) as Hlower.
  rewrite sum_by_relative_tail, binomial_term_mirrored in Htotal by (lra || lia).
  destruct (relative_tail_bounds (INR m) ((1 - v) / v) k) as [Hone _];
    [apply Rdiv_lt_0_compat; lra | now apply le_INR |].
  rewrite Hlower. cbn [sum] in Hlower. set (upper := relative_tail _ _ (m - k)) in *.
  set (lower := relative_tail _ _ k) in *. set (t := binomial_term m v k) in *.
  assert (E : t * (lower + (upper - 1)) = 1) by lra. clearbody t lower upper.
  assert (Hnonzero : lower + (upper - 1) <> 0) by (intros Hzero; rewrite Hzero in E; lra).
  replace t with (t * (lower + (upper - 1)) / (lower + (upper - 1))) by now field.
  rewrite E. field. lra.
Qed.

Section BinomialTails.
Context {chosen : setting}.

Definition is_positive e := Expansions.is_signed false e.

Definition estimate_ratio m q j := times q (over (integer j) (integer (m - j + 1))).

Lemma near_ratio m e q j : near e q ->
  near (estimate_ratio (Z.of_nat m) e (Z.of_nat j)) (term_ratio (INR m) q (INR j)).
Proof.
  intros Hq. apply near_times; [auto|]. rewrite !INR_IZR_INZ, <- minus_IZR, <- plus_IZR.
  apply near_over; apply near_integer.
Qed.

(** The terms below [first] are bounded by a geometric series. The exporter has the same width. *)
Definition estimate_tail (m : Z) v (k : Z) :=
  let q := over (minus (integer 1) v) v in
  let mean := times (integer m) v in
  let variance := guess_floor (times mean (minus (integer 1) v)) in
  let width := (Z.sqrt (3 * Z.pos bits * variance / 2) + Z.pos bits)%Z in
  let first := Z.min k (Z.max 0 (Z.min k (guess_floor mean) - width)) in
  let gap := minus (integer 1) (estimate_ratio m q first) in
  if is_positive gap then
    Some (snd (N.iter (Z.to_N (k - first))
      (fun state => let j := Z.succ (fst state) in
        (j, plus (integer 1) (times (estimate_ratio m q j) (snd state))))
      (first, between (integer 1) (inverse gap))))
  else None.

Lemma near_tail m e v k tail : near e v -> 0 < v < 1 -> (k <= m)%nat ->
  estimate_tail (Z.of_nat m) e (Z.of_nat k) = Some tail ->
  near tail (relative_tail (INR m) ((1 - v) / v) k).
Proof.
  intros He Hv Hk. pose proof (near_over _ _ _ _ (near_minus _ _ _ _ (near_integer 1) He) He) as Hq.
  unfold estimate_tail. cbv zeta. set (first := Z.min (Z.of_nat k) (Z.max 0 _)).
  assert (Hfirst : exists j, first = Z.of_nat j /\ (j <= k)%nat).
  { exists (Z.to_nat first). unfold first. set (start := (_ - _)%Z). clearbody start. lia. }
  clearbody first. destruct Hfirst as (j & -> & Hj).
  pose proof (near_minus _ _ _ _ (near_integer 1) (near_ratio m _ _ j Hq)) as Hgap.
  destruct is_positive eqn:Hpositive; [|easy].
  apply (Expansions.is_signed_sound _ _ _ Hgap) in Hpositive.
  rewrite Nnat.N2Nat.inj_iter. replace (N.to_nat _) with (k - j)%nat by lia.
  set (run := Nat.iter (k - j) _ _).
  enough (Hrun : fst run = Z.of_nat (k - j + j) /\
    near (snd run) (relative_tail (INR m) ((1 - v) / v) (k - j + j))).
  { rewrite Nat.sub_add in Hrun by auto. clearbody run. now intros [= <-]. }
  unfold run. clear run. induction (k - j)%nat as [|count [Hindex IH]].
  - split; [reflexivity|]. apply (near_between _ _ _ _ _ (near_integer 1) (near_inverse _ _ Hgap)).
    destruct (relative_tail_bounds (INR m) ((1 - v) / v) j) as [Hlower Hupper];
      [apply Rdiv_lt_0_compat; lra | apply le_INR; lia |].
    left. split; [exact Hlower|]. apply (Rmult_le_reg_l _ _ _ Hpositive).
    rewrite Rinv_r; [auto | lra].
  - change (Nat.iter (S count) ?f ?a) with (f (Nat.iter count f a)). cbn [fst snd].
    rewrite Hindex, <- Nat2Z.inj_succ. split; [reflexivity|].
    exact (near_plus _ _ _ _ (near_integer 1) (near_times _ _ _ _ (near_ratio m _ _ _ Hq) IH)).
Qed.

Definition by_tails m v k :=
  L.lift2 (fun lower upper => inverse (plus (integer 1) (over (minus upper (integer 1)) lower)))
    (estimate_tail m v k) (estimate_tail m (minus (integer 1) v) (m - k)).

Lemma by_tails_ok m e v k : near e v -> 0 < v < 1 -> (0 <= Raux.Zfloor k < m)%Z ->
  number_ok (by_tails m e (Raux.Zfloor k)) (L.binomial_cdf (Some (IZR m)) (Some v) (Some k)).
Proof.
  intros He Hv Hk. rewrite <- (Z2Nat.id m), <- INR_IZR_INZ, binomial_cdf_value by (lia || lra).
  rewrite decide_false.
  2: { rewrite INR_IZR_INZ, Z2Nat.id by lia. intros Hle%Raux.Zfloor_lub. lia. }
  replace (Z.to_nat (Raux.Zfloor k + 1)) with (S (Z.to_nat (Raux.Zfloor k))) by lia.
  rewrite <- (Z2Nat.id (Raux.Zfloor k)) at 1 by lia. unfold by_tails.
  rewrite <- Nat2Z.inj_sub, cdf_by_relative_tails by (auto; lia).
  destruct (estimate_tail _ e _) as [lower|] eqn:Hlower; [|easy].
  destruct (estimate_tail _ (minus _ _) _) as [upper|] eqn:Hupper; [|easy].
  apply (near_tail _ _ v) in Hlower; [|auto; lia ..].
  apply (near_tail _ _ (1 - v)) in Hupper; [|apply near_minus; auto using near_integer | lra | lia].
  eexists. split; [reflexivity|]. apply near_inverse, near_plus; [apply near_integer|].
  apply near_over; [apply near_minus; auto using near_integer | auto].
Qed.

(** [by_terms] is the sum of the definition. It takes quadratic time, but can be exact. *)
Definition binomial_cdf a b c (by_terms : unit -> option estimate) :=
  match integer_of a, b, integer_of (option_map floor_of c) with
  | Some m, Some v, Some k =>
      if (500 <? m)%Z && (100 <? k)%Z && (k <? m)%Z && is_positive v &&
        is_positive (minus (integer 1) v)
      then by_tails m v k else by_terms tt
  | _, _, _ => by_terms tt
  end.

Lemma choose_method_ok {a x b y c z by_terms} : number_ok a x -> number_ok b y -> number_ok c z ->
  number_ok by_terms (L.binomial_cdf x y z) ->
  number_ok (binomial_cdf a b c (fun _ => by_terms)) (L.binomial_cdf x y z).
Proof.
  intros Ha%integer_of_ok Hb Hc%(on1 floor_ok)%integer_of_ok Hterms. unfold binomial_cdf.
  destruct (integer_of a) as [m|]; [|auto]. destruct b as [e|]; [|auto].
  destruct integer_of as [k|]; [|auto]. destruct andb eqn:E; [|auto].
  rewrite !andb_true_iff, !Z.ltb_lt in E. destruct E as [[[[_ Hk] Hm] Hpositive] Hbelow].
  destruct Hb as (v & -> & He). apply integer_of_inv in Ha as ->. apply integer_of_inv in Hc.
  destruct z as [bound|]; [|easy]. injection Hc as <-%eq_IZR.
  apply (Expansions.is_signed_sound _ _ _ He) in Hpositive.
  apply (Expansions.is_signed_sound _ _ _ (near_minus _ _ _ _ (near_integer 1) He)) in Hbelow.
  apply by_tails_ok; [auto | lra | lia].
Qed.

Definition binomial_cdf_ok : ternary_ok _ L.binomial_cdf := fun a x b y c z Ha Hb Hc =>
  choose_method_ok Ha Hb Hc (on3 Scalars.binomial_cdf_ok Ha Hb Hc).

End BinomialTails.
