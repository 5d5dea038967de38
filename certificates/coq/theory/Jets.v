(** Slope arithmetic on a ball of distributions. A jet encloses the value of a real function V at
    the center, and slopes s with V(p) - V(q) = sum of s(j) (p(j) - q(j)) for any p and q in the
    ball. The coordinates are all masses except that of the pivot. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Weights WeightSlopes Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Ratios.
Local Open Scope R_scope.

Lemma sum_single m x f : (x < m)%nat -> sum m (fun j => if j =? x then f j else 0) = f x.
Proof.
  induction 1 as [|m Hx IH]; cbn [sum].
  - rewrite Nat.eqb_refl, (sum_eq _ _ (fun j => 0 * f j)), sum_scale; [ring|].
    intros j Hj. destruct (Nat.eqb_spec j x); [lia | ring].
  - rewrite IH. destruct (Nat.eqb_spec m x); [lia | ring].
Qed.

Lemma sum_abs_le m v d e : (forall j, (j < m)%nat -> Rabs (d j) <= e) ->
  Rabs (sum m (fun j => v j * d j)) <= sum m (fun j => Rabs (v j)) * e.
Proof.
  induction m; intros Hd; cbn [sum]; [rewrite Rabs_R0; lra|].
  eapply Rle_trans; [apply Rabs_triang|]. rewrite Rmult_plus_distr_r, Rabs_mult.
  apply Rplus_le_compat; [auto | apply Rmult_le_compat_l; auto using Rabs_pos].
Qed.

Section Jets.
Context {chosen : setting} {n : space}.

Definition spans (s : nat -> estimate) (d : nat -> R) (change : R) :=
  exists v, near_all s v /\ change = sum n (fun j => v j * d j).

Definition no_slopes (_ : nat) := integer 0.
Definition add_slopes s t := table (integer 0) (fun j : nat => plus (s j) (t j)).
Definition scale_slopes e s := table (integer 0) (fun j : nat => times e (s j)).

Lemma spans_zero d : spans no_slopes d 0.
Proof. exists (fun _ => 0). split; [intros j _; apply near_integer | rewrite sum_scale; ring]. Qed.

Lemma spans_add s t d x y : spans s d x -> spans t d y -> spans (add_slopes s t) d (x + y).
Proof.
  intros (v & Hv & ->) (w & Hw & ->). exists (fun j => v j + w j). split.
  - apply near_table. intros j Hj. apply near_plus; auto.
  - rewrite <- sum_plus. apply sum_eq. intros. ring.
Qed.

Lemma spans_scale e s d x y : near e x -> spans s d y -> spans (scale_slopes e s) d (x * y).
Proof.
  intros He (v & Hv & ->). exists (fun j => x * v j). split.
  - apply near_table. intros j Hj. apply near_times; auto.
  - rewrite <- sum_scale. apply sum_eq. intros. ring.
Qed.

Lemma spans_eq s d x y : spans s d x -> x = y -> spans s d y.
Proof. now intros ? <-. Qed.

(** ** The distance *)

Definition displacement pivot (p q : nat -> R) j := if j =? pivot then 0 else p j - q j.
Definition within pivot e p q := forall j, (j < n)%nat -> Rabs (displacement pivot p q j) <= e.

Lemma pivot_change pivot p q : (pivot < n)%nat -> distribution n p -> distribution n q ->
  p pivot - q pivot = sum n (fun j => -1 * displacement pivot p q j).
Proof.
  intros Hpivot [_ Hp] [_ Hq].
  rewrite (sum_eq _ _ (fun j => (if j =? pivot then p j - q j else 0) + (q j + -1 * p j))).
  - rewrite !sum_plus, sum_scale, (sum_single n pivot (fun j => p j - q j)), Hp, Hq by easy. ring.
  - intros j _. unfold displacement. case Nat.eqb; ring.
Qed.

Lemma within_entry pivot e p q x : distribution n p -> distribution n q -> within pivot e p q ->
  (x < n)%nat -> Rabs (p x - q x) <= INR n * e.
Proof.
  intros Hp Hq He Hx. destruct (Nat.eq_dec x pivot) as [->|Hne%Nat.eqb_neq].
  - rewrite pivot_change by easy. eapply Rle_trans; [apply (sum_abs_le _ (fun _ => -1)), He|].
    right. f_equal. rewrite Rabs_left by lra. clear. induction n; [easy|]. rewrite S_INR. simpl.
    lra.
  - specialize (He x Hx). unfold displacement in He. rewrite Hne in He.
    generalize (le_INR 1 n ltac:(lia)) (Rabs_pos (p x - q x)). simpl. nra.
Qed.

(** ** Jets *)

Record jet := { center_value : estimate; slopes : nat -> estimate; is_nonnegative : bool }.

(** What the computation knows of a ball. [offset] encloses each coordinate of p - center. *)
Record ball := { pivot : nat; offset : estimate }.

Variables (region : ball) (center : L.function) (radius : R).

Definition in_ball f := represents f (values f) /\ distribution n (values f) /\
  within (pivot region) radius (values f) (values center).

Definition jet_ok a (V : L.function -> R) := near (center_value a) (V center) /\
  (forall f g, in_ball f -> in_ball g ->
    spans (slopes a) (displacement (pivot region) (values f) (values g)) (V f - V g)) /\
  (is_nonnegative a = true -> forall f, in_ball f -> 0 <= V f).

Definition ball_ok := in_ball center /\ forall d, Rabs d <= radius -> near (offset region) d.
Hypothesis Hball : ball_ok.

Lemma jet_ext a V W : jet_ok a V -> (forall f, in_ball f -> V f = W f) -> jet_ok a W.
Proof.
  intros (A1 & A2 & A3) E. repeat split; intros; rewrite <- !E; auto. apply Hball.
Qed.

Definition jet_range a :=
  plus (center_value a) (add_up n (fun j => times (slopes a j) (offset region))).

Lemma near_jet_range {a V f} : jet_ok a V -> in_ball f -> near (jet_range a) (V f).
Proof.
  intros (A1 & A2 & _) Hf. destruct (A2 f center Hf (proj1 Hball)) as (v & Hv & E).
  replace (V f) with (V center + (V f - V center)) by ring. rewrite E. apply near_plus; [easy|].
  apply near_add_up. intros j Hj. apply near_times; [auto|]. now apply Hball, Hf.
Qed.

Definition is_positive a := is_below (integer 0) (jet_range a).

Lemma is_positive_sound {a V f} : jet_ok a V -> is_positive a = true -> in_ball f -> 0 < V f.
Proof.
  intros Ha E Hf. exact (is_below_sound _ _ _ _ (near_integer 0) (near_jet_range Ha Hf) E).
Qed.

Definition mass_jet e x :=
  {| center_value := e; is_nonnegative := true;
     slopes j := integer (if j =? pivot region then 0 else if x =? pivot region then -1
                          else if j =? x then 1 else 0) |}.

Lemma mass_jet_ok e x : (x < n)%nat -> near e (values center x) ->
  jet_ok (mass_jet e x) (fun f => values f x).
Proof.
  intros Hx He. split; [easy|]. split; [|intros _ f Hf; now apply Hf].
  intros f g (_ & Hf & _) (_ & Hg & _). eexists. split; [intros j _; apply near_integer|].
  cbv beta. destruct (Nat.eqb_spec x (pivot region)) as [->|Hne].
  - rewrite pivot_change by easy. apply sum_eq. intros j _. unfold displacement. case Nat.eqb; ring.
  - rewrite <- (sum_single n x (fun j => values f j - values g j)) by easy. apply sum_eq.
    intros j _.
    unfold displacement. destruct (Nat.eqb_spec j x), (Nat.eqb_spec j (pivot region)); lia || ring.
Qed.

Definition fixed_jet e :=
  {| center_value := e; slopes := no_slopes;
     is_nonnegative := is_nil e || is_below (integer 0) e |}.

Lemma fixed_jet_ok e v : near e v -> jet_ok (fixed_jet e) (fun _ => v).
Proof.
  intros He. split; [easy|]. split.
  - intros. apply (spans_eq _ _ _ _ (spans_zero _)). ring.
  - intros [E|E]%orb_true_iff _ _; [right; now rewrite (near_nil _ _ He E) | left].
    exact (is_below_sound _ _ _ _ (near_integer 0) He E).
Qed.

Definition add_jets a b :=
  {| center_value := plus (center_value a) (center_value b);
     slopes := add_slopes (slopes a) (slopes b);
     is_nonnegative := is_nonnegative a && is_nonnegative b |}.

Lemma add_jets_ok {a V b W} : jet_ok a V -> jet_ok b W ->
  jet_ok (add_jets a b) (fun f => V f + W f).
Proof.
  intros (A1 & A2 & A3) (B1 & B2 & B3). split; [now apply near_plus|]. split.
  - intros f g Hf Hg. eapply spans_eq; [apply spans_add; [apply A2 | apply B2]; easy | ring].
  - intros [? ?]%andb_true_iff f Hf. apply Rplus_le_le_0_compat; auto.
Qed.

Definition multiply_jets a b :=
  {| center_value := times (center_value a) (center_value b);
     slopes := add_slopes (scale_slopes (jet_range b) (slopes a))
                          (scale_slopes (jet_range a) (slopes b));
     is_nonnegative := is_nonnegative a && is_nonnegative b |}.

Lemma multiply_jets_ok {a V b W} : jet_ok a V -> jet_ok b W ->
  jet_ok (multiply_jets a b) (fun f => V f * W f).
Proof.
  intros Ha Hb. pose proof Ha as (A1 & A2 & A3). pose proof Hb as (B1 & B2 & B3).
  split; [now apply near_times|]. split.
  - intros f g Hf Hg. apply (spans_eq _ _ _ _ (spans_add _ _ _ _ _
      (spans_scale _ _ _ _ _ (near_jet_range Hb Hf) (A2 f g Hf Hg))
      (spans_scale _ _ _ _ _ (near_jet_range Ha Hg) (B2 f g Hf Hg)))). ring.
  - intros [? ?]%andb_true_iff f Hf. apply Rmult_le_pos; auto.
Qed.

Definition negate_jet := multiply_jets (fixed_jet (integer (-1))).

Lemma negate_jet_ok {a V} : jet_ok a V -> jet_ok (negate_jet a) (fun f => - V f).
Proof.
  intros Ha. apply (jet_ext _ _ _ (multiply_jets_ok (fixed_jet_ok _ _ (near_integer (-1))) Ha)).
  intros. ring.
Qed.

(** For a positive function. *)
Definition invert_jet a :=
  {| center_value := inverse (center_value a); is_nonnegative := true;
     slopes := let r := jet_range a in scale_slopes (opposite (inverse (times r r))) (slopes a) |}.

Lemma invert_jet_ok {a V} : jet_ok a V -> is_positive a = true ->
  jet_ok (invert_jet a) (fun f => / V f).
Proof.
  intros Ha E. pose proof (fun f => @is_positive_sound a V f Ha E) as Hpos.
  pose proof Ha as (A1 & A2 & _). split; [now apply near_inverse|]. split.
  - intros f g Hf Hg. eapply spans_eq.
    + apply spans_scale, A2; [|easy ..].
      exact (near_opposite _ _ (near_inverse _ _
        (near_times _ _ _ _ (near_jet_range Ha Hf) (near_jet_range Ha Hg)))).
    + field. split; now apply Rgt_not_eq, Hpos.
  - intros _ f Hf. left. now apply Rinv_0_lt_compat, Hpos.
Qed.

(** Encloses every number between two values of the function. *)
Definition jet_hull a := let r := jet_range a in between r r.

Lemma near_jet_hull {a V f g z} : jet_ok a V -> in_ball f -> in_ball g ->
  V f <= z <= V g \/ V g <= z <= V f -> near (jet_hull a) z.
Proof.
  intros Ha Hf Hg. exact (near_between _ _ _ _ _ (near_jet_range Ha Hf) (near_jet_range Ha Hg)).
Qed.

Definition exp_jet a :=
  {| center_value := exp_of (center_value a); is_nonnegative := true;
     slopes := scale_slopes (exp_of (jet_hull a)) (slopes a) |}.

Lemma exp_jet_ok {a V} : jet_ok a V -> jet_ok (exp_jet a) (fun f => exp (V f)).
Proof.
  intros Ha. pose proof Ha as (A1 & A2 & _). split; [now apply near_exp|].
  split; [|left; apply exp_pos]. intros f g Hf Hg.
  destruct (mean_value exp exp (V f) (V g) (fun z _ => derivable_pt_lim_exp z)) as (z & Hz & ->).
  apply spans_scale; [exact (near_exp _ _ (near_jet_hull Ha Hf Hg Hz)) | auto].
Qed.

Definition log_jet a :=
  {| center_value := log_of (center_value a); is_nonnegative := false;
     slopes := scale_slopes (inverse (jet_hull a)) (slopes a) |}.

Lemma log_jet_ok {a V} : jet_ok a V -> is_positive a = true ->
  jet_ok (log_jet a) (fun f => ln (V f)).
Proof.
  intros Ha E. pose proof Ha as (A1 & A2 & _). split; [now apply near_log|]. split; [|easy].
  intros f g Hf Hg. destruct (mean_value ln Rinv (V f) (V g)) as (z & Hz & ->).
  - intros z Hz. apply derivable_pt_lim_ln.
    generalize (is_positive_sound Ha E Hf) (is_positive_sound Ha E Hg). lra.
  - apply spans_scale; [exact (near_inverse _ _ (near_jet_hull Ha Hf Hg Hz)) | auto].
Qed.

Fixpoint sum_jets m (a : nat -> jet) :=
  match m with O => fixed_jet (integer 0) | S l => add_jets (sum_jets l a) (a l) end.

Lemma sum_jets_ok m a (V : L.function -> nat -> R) :
  (forall x, (x < m)%nat -> jet_ok (a x) (fun f => V f x)) ->
  jet_ok (sum_jets m a) (fun f => sum m (V f)).
Proof.
  induction m; intros Ha; [exact (fixed_jet_ok _ _ (near_integer 0))|].
  refine (add_jets_ok (IHm _) (Ha m _)); auto.
Qed.

(** ** The weight *)

Definition enclose_weight_slope box w K x j :=
  let s := plus (w x) (w j) in
  times (over (times K (w x)) s)
    (weights (n := S n) (extend n box (integer 0)) (extend n w s) (minus K (integer 1)) n).

Lemma near_weight_slope box p w r K k x j : distribution n p -> (2 <= k)%nat -> near_all box p ->
  near_all w (fun y => exp (r y)) -> near K (INR k) -> (x < n)%nat -> (j < n)%nat ->
  near (enclose_weight_slope box w K x j) (weight_slope n p r k x j).
Proof.
  intros Hp Hk Hbox Hw HK Hx Hj. pose proof (near_plus _ _ _ _ (Hw x Hx) (Hw j Hj)) as Hs.
  apply near_times; [exact (near_over _ _ _ _ (near_times _ _ _ _ HK (Hw x Hx)) Hs)|].
  apply (near_weights (n := S n)); [now apply extend_distribution | lia | | | | apply le_n].
  - intros y _. unfold extend. destruct (Nat.ltb_spec y n); [auto | apply near_integer].
  - intros y _. unfold extend. destruct (Nat.ltb_spec y n); [auto|].
    now rewrite exp_ln by (apply Rplus_lt_0_compat; apply exp_pos).
  - rewrite minus_INR by lia. exact (near_minus _ _ _ _ HK (near_integer 1)).
Qed.

Fixpoint sum_slopes m (s : nat -> nat -> estimate) :=
  match m with O => no_slopes | S l => add_slopes (sum_slopes l s) (s l) end.

Lemma spans_sum m s d u : (forall j, (j < m)%nat -> spans (s j) d (u j)) ->
  spans (sum_slopes m s) d (sum m u).
Proof. induction m; intros; [apply spans_zero | apply spans_add; auto]. Qed.

Definition weight_jets (a : nat -> jet) w K :=
  let h := weights (fun y => center_value (a y)) w K in
  let box := table (integer 0) (fun y => jet_hull (a y)) in
  fun x => {| center_value := h x; is_nonnegative := true;
              slopes := sum_slopes n (fun j =>
                scale_slopes (enclose_weight_slope box w K x j) (slopes (a j))) |}.

Lemma weight_jets_ok a V w r K k x : (forall y, (y < n)%nat -> jet_ok (a y) (fun f => V f y)) ->
  (forall f, in_ball f -> distribution n (V f)) -> (2 <= k)%nat ->
  near_all w (fun y => exp (r y)) -> near K (INR k) -> (x < n)%nat ->
  jet_ok (weight_jets a w K x) (fun f => weight n (V f) r k x).
Proof.
  intros Ha HV Hk Hw HK Hx. split; [|split].
  - apply near_weights; [apply HV, Hball | lia | intros y Hy; now apply Ha | easy ..].
  - intros f g Hf Hg. destruct (weight_mean_value n (V f) (V g) r k x) as (u & Hu & ->).
    apply spans_sum. intros j Hj. apply spans_scale; [|now apply (Ha j Hj)].
    apply near_weight_slope; auto using segment_distribution. apply near_table. intros y Hy.
    apply (near_jet_hull (Ha y Hy) Hf Hg). unfold segment. clear - Hu.
    destruct (Rle_dec (V f y) (V g y)); [left | right]; nra.
  - intros _ f Hf. left. apply weights_are_positive; [auto | lia | easy].
Qed.

End Jets.
