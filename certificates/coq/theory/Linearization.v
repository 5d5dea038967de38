(** Enclosures of f(x) = f(m) + f'(m) (x - m) + c (x - m)^2 for the unary operations of real
    terms. *)
From Coq Require Import Reals Bool Lra.
From Coquelicot Require Hierarchy Derive AutoDerive.
From Interval Require Import Xreal Basic Interval.
From Trilemma Require Import Estimates RealTerms.
Local Open Scope R_scope.

Section Taylor.
Import Hierarchy Derive AutoDerive.

Lemma lagrange_remainder f f' f'' m x : (forall t, Rmin m x <= t <= Rmax m x ->
    derivable_pt_lim f t (f' t) /\ derivable_pt_lim f' t (f'' t)) ->
  exists t, Rmin m x <= t <= Rmax m x /\ f x = f m + f' m * (x - m) + f'' t / 2 * (x - m)².
Proof.
  intros H. unfold Rsqr. destruct (Req_dec x m) as [->|Hne].
  { exists m. split; [split; [apply Rmin_l | apply Rmax_l] | ring]. }
  set (c := (f x - f m - f' m * (x - m)) / ((x - m) * (x - m))).
  destruct (MVT_cor2 (fun t => f t + f' t * (x - t) + c * ((x - t) * (x - t)))
    (fun t => (f'' t - 2 * c) * (x - t)) (Rmin m x) (Rmax m x)) as (t & E & Ht).
  - unfold Rmin, Rmax. case Rle_dec; lra.
  - intros t [F%is_derive_Reals G%is_derive_Reals]%H. apply is_derive_Reals.
    auto_derive; [repeat split; eexists; eassumption|].
    rewrite (is_derive_unique _ _ _ F : Derive (fun y => f y) t = _),
      (is_derive_unique _ _ _ G : Derive (fun y => f' y) t = _). ring.
  - exists t. split; [lra|].
    assert (F : f x = f m + f' m * (x - m) + c * ((x - m) * (x - m))) by (unfold c; field; lra).
    enough (f'' t = 2 * c) as -> by lra. clearbody c. apply Rminus_diag_uniq.
    apply (Rmult_eq_reg_r ((x - t) * (x - m))); revert E Ht; unfold Rmin, Rmax; case Rle_dec;
      intros; try apply Rmult_integral_contrapositive_currified; lra.
Qed.

Definition first_derivative o x :=
  match o with Exp => exp x | Log => / x | _ => ln x + 1 end.
Definition second_derivative o x :=
  match o with Exp => exp x | Log => - (/ x)² | _ => / x end.

Lemma has_derivatives o t : o = Exp \/ (o = Log \/ o = TimesLog) /\ 0 < t ->
  derivable_pt_lim (apply_unary o) t (first_derivative o t) /\
  derivable_pt_lim (first_derivative o) t (second_derivative o t).
Proof.
  unfold apply_unary, first_derivative, second_derivative, Rsqr.
  intros [-> | [[-> | ->] ?]]; split; apply is_derive_Reals; auto_derive;
    easy || lra || (field; lra).
Qed.
End Taylor.

(** 1 - 1 / y <= log y <= y - 1 bounds the remainder of x log x, also at 0. *)
Lemma times_log_remainder m x : 0 < m -> 0 <= x ->
  exists c, 0 <= c <= 1 /\ x * ln x = m * ln m + (ln m + 1) * (x - m) + c * / m * (x - m)².
Proof.
  intros Hm [Hx | <-]; unfold Rsqr; [|exists 1; split; [lra | field; lra]].
  destruct (Req_dec x m) as [->|Hne]; [exists 0; split; [lra | ring]|].
  assert (Hlog : forall a b, 0 < a -> 0 < b -> b * (ln a - ln b) <= a - b).
  { intros a b Ha Hb. pose proof (exp_ineq1_le (ln a + - ln b)) as H.
    rewrite exp_plus, exp_Ropp, !exp_ln in H by easy. apply (Rmult_le_compat_l b) in H; [|lra].
    replace (b * (a * / b)) with a in H by (field; lra). lra. }
  assert (Hsquare : 0 < (x - m) * (x - m)) by (apply Rsqr_pos_lt; lra).
  set (c := m * (x * (ln x - ln m) - (x - m)) / ((x - m) * (x - m))). exists c.
  assert (E : c * ((x - m) * (x - m)) = m * (x * (ln x - ln m) - (x - m))) by (unfold c; field;
    lra).
  split; [|unfold c; field; lra]. clearbody c.
  pose proof (Rmult_le_compat_l m _ _ (Rlt_le _ _ Hm) (Hlog m x Hm Hx)).
  pose proof (Rmult_le_compat_l x _ _ (Rlt_le _ _ Hx) (Hlog x m Hx Hm)).
  split; apply (Rmult_le_reg_r _ _ _ Hsquare); lra.
Qed.

Definition is_positive i := match I.sign_strict i with Xgt => true | _ => false end.
Definition is_negative i := match I.sign_strict i with Xlt => true | _ => false end.
Definition is_at_least_zero i := match I.sign_large i with Xgt | Xeq => true | _ => false end.

Lemma is_positive_ok i x : inside i x -> is_positive i = true -> 0 < x.
Proof.
  unfold is_positive. generalize (I.sign_strict_correct i). destruct I.sign_strict;
    try discriminate.
  now intros H [_ ?]%H.
Qed.
Lemma is_negative_ok i x : inside i x -> is_negative i = true -> x < 0.
Proof.
  unfold is_negative. generalize (I.sign_strict_correct i). destruct I.sign_strict;
    try discriminate.
  now intros H [_ ?]%H.
Qed.
Lemma is_at_least_zero_ok i x : inside i x -> is_at_least_zero i = true -> 0 <= x.
Proof.
  unfold is_at_least_zero. generalize (I.sign_large_correct i).
  destruct I.sign_large; try discriminate; [intros H [= ->]%H; lra | now intros H [_ ?]%H].
Qed.

Definition is_within_domain o i :=
  match o with
  | Log => is_positive i | Inverse => is_positive i || is_negative i | Root => is_at_least_zero i
  | _ => true
  end.

Lemma is_within_domain_ok o i x : inside i x -> is_within_domain o i = true -> in_domain o x.
Proof.
  intros H. destruct o; cbn [is_within_domain in_domain]; eauto using is_positive_ok,
    is_at_least_zero_ok.
  intros [?%(is_positive_ok _ _ H) | ?%(is_negative_ok _ _ H)]%orb_true_iff; lra.
Qed.

Section Linearization.
Context {chosen : setting}.
Notation precision := (Binary.PtoP bits).
Notation add := (I.add precision).
Notation mul := (I.mul precision).
Notation inv := (I.inv precision).
Notation sqr := (I.sqr precision).
Notation whole z := (I.fromZ precision z).

Lemma inside_sum a b x y : inside a x -> inside b y -> inside (add a b) (x + y).
Proof. apply (I.add_correct precision a b (Xreal x) (Xreal y)). Qed.
Lemma inside_sub a b x y : inside a x -> inside b y -> inside (I.sub precision a b) (x - y).
Proof. apply (I.sub_correct precision a b (Xreal x) (Xreal y)). Qed.
Lemma inside_neg a x : inside a x -> inside (I.neg a) (- x).
Proof. apply (I.neg_correct a (Xreal x)). Qed.
Lemma inside_sqr a x : inside a x -> inside (sqr a) x².
Proof. apply (I.sqr_correct precision a (Xreal x)). Qed.
Lemma inside_sqrt a x : inside a x -> inside (I.sqrt precision a) (sqrt x).
Proof. apply (I.sqrt_correct precision a (Xreal x)). Qed.
Lemma inside_integer z : inside (whole z) (IZR z).
Proof. apply I.fromZ_correct. Qed.
Lemma inside_zero : inside I.zero 0.
Proof. unfold inside. rewrite I.zero_correct. simpl. lra. Qed.

Ltac enclose := repeat first [eassumption | simple apply inside_sum | simple apply inside_mul
  | simple apply inside_inv | simple apply inside_neg | simple apply inside_sqr
  | simple apply inside_sqrt | simple apply inside_exp | simple apply inside_ln
  | simple apply inside_integer].

Definition enclose_range o X :=
  match o with
  | Exp => I.exp precision X | Log => I.ln precision X | Inverse => inv X
  | Root => I.sqrt precision X | Square => sqr X | TimesLog => I.whole
  end.

Lemma enclose_range_ok o X x : inside X x -> inside (enclose_range o X) (apply_unary o x).
Proof.
  intros. destruct o; cbn [enclose_range apply_unary]; enclose;
    [now apply inside_sqr | apply I.whole_correct].
Qed.

(** f(m), f'(m) and c, where X has x and m, M has m, and Y has the values of f on X. *)
Definition linearize o X M Y : option (I.type * I.type * I.type) :=
  let half := inv (whole 2) in
  match o with
  | Exp => let V := I.exp precision M in Some (V, V, mul Y half)
  | Square => Some (sqr M, add M M, whole 1)
  | Inverse =>
    if is_within_domain Inverse X then let V := inv M in Some (V, I.neg (sqr V), mul (sqr V) Y)
    else None
  | Log =>
    if is_positive X then Some (I.ln precision M, inv M, mul (I.neg (sqr (inv X))) half) else None
  | Root =>
    if is_at_least_zero X && is_positive M then
      let V := I.sqrt precision M in let S := mul (inv V) half in
      Some (V, S, I.neg (mul S (sqr (inv (add Y V)))))
    else None
  | TimesLog =>
    if is_at_least_zero X && is_positive M then
      let V := I.ln precision M in
      Some (mul M V, add V (whole 1),
        if is_positive X then mul (inv X) half else mul (I.join I.zero (whole 1)) (inv M))
    else None
  end.

Definition linearizes (f : R -> R) x m (result : option (I.type * I.type * I.type)) :=
  match result with
  | Some (V, A, C) => exists v a c, inside V v /\ inside A a /\ inside C c /\
      f x = v + a * (x - m) + c * (x - m)²
  | None => True
  end.

Ltac conclude := do 3 eexists; split; [|split; [|split]]; [enclose ..|].

Lemma linearize_ok o X M x m : inside X x -> inside X m -> inside M m ->
  linearizes (apply_unary o) x m (linearize o X M (enclose_range o X)).
Proof.
  intros Hx Hm HM.
  assert (Hlagrange : o = Exp \/ (o = Log \/ o = TimesLog) /\ is_positive X = true -> exists t,
    inside X t /\ apply_unary o x = apply_unary o m + first_derivative o m * (x - m) +
      second_derivative o t * / 2 * (x - m)²).
  { assert (Hbetween : forall t, Rmin m x <= t <= Rmax m x -> inside X t).
    { intros t. apply contains_connected; [apply Rmin_case | apply Rmax_case]; assumption. }
    intros H. destruct (lagrange_remainder (apply_unary o) (first_derivative o)
      (second_derivative o) m x) as (t & ? & ?); [|eauto].
    intros t Ht%Hbetween. apply has_derivatives. generalize (is_positive_ok _ _ Ht). tauto. }
  destruct o; cbn [linearize enclose_range]; cbv zeta.
  - destruct Hlagrange as (t & Ht & E); [auto|]. conclude. exact E.
  - destruct (is_positive X); [|exact I]. destruct Hlagrange as (t & Ht & E); [auto|].
    conclude. exact E.
  - destruct is_within_domain eqn:E; [|exact I].
    pose proof (is_within_domain_ok _ _ _ Hx E). pose proof (is_within_domain_ok _ _ _ Hm E).
    clear Hm. conclude. unfold Rsqr, apply_unary. now field.
  - destruct andb eqn:E; [|exact I].
    apply andb_true_iff in E as [F%(is_at_least_zero_ok _ _ Hx) G%(is_positive_ok _ _ HM)].
    clear Hm. conclude. pose proof (sqrt_lt_R0 _ G). pose proof (sqrt_pos x).
    replace (x - m) with (sqrt x * sqrt x - sqrt m * sqrt m) by now rewrite !sqrt_sqrt by lra.
    unfold Rsqr, apply_unary. field. lra.
  - conclude. unfold Rsqr, apply_unary. ring.
  - destruct andb eqn:E; [|exact I].
    apply andb_true_iff in E as [F%(is_at_least_zero_ok _ _ Hx) G%(is_positive_ok _ _ HM)].
    destruct (is_positive X); [destruct Hlagrange as (t & Ht & E); [auto|]; conclude; exact E|].
    destruct (times_log_remainder m x G F) as (c & Hc & E).
    assert (inside (I.join I.zero (whole 1)) c).
    { refine (contains_connected _ _ _ _ _ _ Hc); apply I.join_correct;
        [left; apply inside_zero | right; apply inside_integer]. }
    conclude. exact E.
Qed.
End Linearization.
