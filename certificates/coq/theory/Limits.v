(** Calculation of limits: of terms that are continuous in the rounds of loops, and in the terms of
    affine sequences. *)
From Coq Require Import Reals List Bool Lra Lia.
From Trilemma Require Import Loop Estimates Arithmetic Language Scalars Functions Bridge Rounds.
From Trilemma Require Import Convergence.
From Trilemma Require Extended.
Local Open Scope R_scope.

(** ** Affine steps *)

Definition is_affine (f : R -> L.number) :=
  (forall v, f v = None) \/ exists a b, forall v, f v = Some (a * v + b).

Lemma fixed_affine c : is_affine (fun _ => c).
Proof. destruct c as [c|]; [right; exists 0, c; intros; f_equal; ring | now left]. Qed.
Lemma variable_affine : is_affine (fun v => Some v).
Proof. right. exists 1, 0. intros. f_equal. ring. Qed.

Lemma add_affine f g : is_affine f -> is_affine g -> is_affine (fun v => L.add (f v) (g v)).
Proof.
  intros [Hf|(a & b & Hf)] [Hg|(c & d & Hg)]; [left .. | right; exists (a + c), (b + d)]; intros;
    rewrite Hf, Hg; try easy. simpl. f_equal. ring.
Qed.

Lemma map_affine op f : op None = None -> is_affine (fun v => op (Some v)) -> is_affine f ->
  is_affine (fun v => op (f v)).
Proof.
  intros Hnone [Hop|(c & d & Hop)] [Hf|(a & b & Hf)]; [left ..
  | right; exists (c * a), (c * b + d)];
    intros; rewrite Hf, ?Hop; try easy. f_equal. ring.
Qed.

Lemma negate_affine f : is_affine f -> is_affine (fun v => L.negate (f v)).
Proof. apply map_affine; [easy|]. right. exists (-1), 0. intros. simpl. f_equal. ring. Qed.

Lemma subtract_affine f g : is_affine f -> is_affine g ->
  is_affine (fun v => L.subtract (f v) (g v)).
Proof.
  intros Hf Hg%negate_affine. destruct (add_affine _ _ Hf Hg) as [H|(a & b & H)];
    [left | right; exists a, b]; intros v; specialize (H v); now destruct (f v), (g v).
Qed.

Lemma left_factor_affine c f : is_affine f -> is_affine (fun v => L.multiply c (f v)).
Proof.
  apply map_affine; destruct c as [c|]; try easy; [|now left].
  right. exists c, 0. intros. simpl. f_equal. ring.
Qed.

Lemma right_factor_affine c f : is_affine f -> is_affine (fun v => L.multiply (f v) c).
Proof.
  apply (map_affine (fun x => L.multiply x c)); [easy|]. destruct c as [c|]; [|now left].
  right. exists c, 0. intros. simpl. f_equal. ring.
Qed.

Lemma divisor_affine c f : is_affine f -> is_affine (fun v => L.divide (f v) c).
Proof.
  apply (map_affine (fun x => L.divide x c)); (destruct c as [c|]; [|now try left]);
    unfold L.divide; simpl; case decide; try easy; [now left|].
  right. exists (/ c), 0. intros. simpl. f_equal. unfold Rdiv. ring.
Qed.

Lemma given_affine f : is_affine f -> is_affine (fun v => Extended.given_number (Some v) (f v)).
Proof. easy. Qed.

Definition is_affine_step (step : L.number -> L.number -> L.number) :=
  (forall x t, step x t = step x (L.whole 0)) /\ is_affine (fun v => step (Some v) (L.whole 0)).

Ltac by_affine_form := split; [reflexivity|]; cbv beta; repeat lazymatch goal with
  | |- is_affine (fun _ => ?c) => apply fixed_affine
  | |- is_affine (fun v => Some v) => apply variable_affine
  | |- is_affine Some => apply variable_affine
  | |- is_affine (fun v => Extended.given_number _ _) => apply given_affine
  | |- is_affine (fun v => L.add _ _) => apply add_affine
  | |- is_affine (fun v => L.subtract _ _) => apply subtract_affine
  | |- is_affine (fun v => L.negate _) => apply negate_affine
  | |- is_affine (fun v => L.multiply ?c _) => apply left_factor_affine
  | |- is_affine (fun v => L.multiply _ _) => apply right_factor_affine
  | |- is_affine (fun v => L.divide _ _) => apply divisor_affine
  end.

Fixpoint affine_terms (start a b : R) t :=
  match t with O => start | S before => a * affine_terms start a b before + b end.

Lemma affine_terms_tend start a b : Rabs a < 1 -> Un_cv (affine_terms start a b) (b / (1 - a)).
Proof.
  intros Ha. pose proof (Rabs_def2 _ _ Ha). set (l := b / (1 - a)).
  apply (Un_cv_ext (fun t => a ^ t * (start - l) + l)).
  { intros t. induction t; simpl; [ring|]. rewrite <- IHt. unfold l. field. lra. }
  replace l with (0 * (start - l) + l) at 1 by ring.
  apply CV_plus; [apply CV_mult|]; try apply constant_tends. intros eps Heps.
  destruct (pow_lt_1_zero a Ha eps Heps) as [k Hk]. exists k. unfold R_dist.
  intros. rewrite Rminus_0_r. auto.
Qed.

Lemma affine_terms_drift start b t : affine_terms start 1 b t = start + INR t * b.
Proof. induction t; [simpl; ring|]. rewrite S_INR. cbn [affine_terms]. rewrite IHt. ring. Qed.

Definition follows_order (f : L.number -> L.number -> L.formula) := forall a b c d,
  a < b /\ c < d \/ b < a /\ d < c -> f (Some a) (Some b) = f (Some c) (Some d).

Ltac by_order := intros a b c d H; simpl; do 2 case decide_spec; easy || lra.
Lemma less_order : follows_order L.less. Proof. by_order. Qed.
Lemma less_equal_order : follows_order L.less_equal. Proof. by_order. Qed.
Lemma equal_order : follows_order L.equal. Proof. by_order. Qed.

Lemma eventually_ordered f u w a b result : follows_order f -> tends u a -> tends w b -> a <> b ->
  f (Some a) (Some b) = Some result -> Extended.eventually (fun t => f (u t) (w t)) = Some result.
Proof.
  intros Hf (v & Ha & Hu) (v' & Hb & Hw) Hne E. rewrite (eventually_decided _ (fun _ => result)).
  - f_equal. destruct result;
      [apply decide_true; now exists O | apply decide_false; now intros []%ultimately_some].
  - pose proof (CV_minus _ _ _ _ Ha Hb) as Hgap.
    assert (H : Extended.ultimately (fun t => v t < v' t /\ a < b \/ v' t < v t /\ b < a)).
    { destruct (Rdichotomy _ _ Hne) as [G|G].
      - apply (ultimately_map (ultimately_below _ _ 0 Hgap (Rlt_minus _ _ G))). intros; lra.
      - apply (ultimately_map (ultimately_above _ _ 0 Hgap (Rgt_minus _ _ G))). intros; lra. }
    apply (ultimately_map (ultimately_and H (ultimately_and Hu Hw))). intros t (? & -> & ->).
    rewrite <- E. now apply Hf.
Qed.

Section Limits.
Context {chosen : setting} {n : space}.

Definition number_limit a u := exists x, number_ok a x /\ approaches u x.
Definition function_limit a u := exists f, function_ok a f /\ entries_approach u f.

Lemma take_limit {form} : is_limit form -> forall {a u}, number_limit a u -> number_ok a (form u).
Proof.
  intros Hform [e|] u (x & Ha & Hu); [|easy]. destruct Ha as (l & E & ?). exists l. eauto.
Qed.

(** A comparison of two terms with different limits is eventually that of the limits. *)
Lemma compare_eventually {op f} : relation_ok op f -> follows_order f -> forall {a u b w},
  number_limit a u -> number_limit b w ->
  formula_ok (match equal a b, op a b with Known false, Known c => Known c | _, _ => Unknown end)
    (Extended.eventually (fun t => f (u t) (w t))).
Proof.
  intros Hop Hf a u b w (x & Ha & Hu) (y & Hb & Hw).
  generalize (relate equal_ok Ha Hb) (Hop _ _ _ _ Ha Hb).
  destruct equal as [[]| |]; try exact (fun _ _ => I). destruct op; try exact (fun _ _ => I).
  destruct x as [l|], y as [m|]; try discriminate. cbn [formula_ok L.equal L.lift2 L.bind].
  case decide_spec; [discriminate | intros Hne _]. apply eventually_ordered; auto.
Qed.

Lemma unknown_limit u : number_limit None u.
Proof. now exists None. Qed.

Lemma fixed_number {a x} : number_ok a x -> number_limit a (fun _ => x).
Proof. exists x. auto using fixed_approaches. Qed.
Lemma fixed_function {a f} : function_ok a f -> function_limit a (fun _ => f).
Proof. exists f. split; [easy | intros x; apply fixed_approaches]. Qed.

Lemma constant_limit {a u} : number_limit a u ->
  function_limit (constant a) (fun t => L.constant (u t)).
Proof. intros (x & ? & ?). now exists (L.constant x). Qed.

Lemma take_entry_limits {form} : is_limit form -> forall {a u}, function_limit a u ->
  function_ok a (fun x => form (fun t => u t x)).
Proof. intros Hform a u (f & ? & ?) x. apply (take_limit Hform). now exists (f x). Qed.

Lemma scalar1_limit {op f} : unary_ok op f -> continuous1 f -> forall {a u}, number_limit a u ->
  number_limit (op a) (fun t => f (u t)).
Proof. intros Hop Hf a u (x & ? & ?). exists (f x). auto. Qed.

Lemma scalar2_limit {op f} : binary_ok op f -> continuous2 f -> forall {a u b w},
  number_limit a u -> number_limit b w -> number_limit (op a b) (fun t => f (u t) (w t)).
Proof. intros Hop Hf a u b w (x & ? & ?) (y & ? & ?). exists (f x y). auto. Qed.

Lemma pointwise1_limit {op f} : unary_ok op f -> continuous1 f -> forall {a u},
  function_limit a u -> function_limit (each op a) (fun t => L.each f (u t)).
Proof.
  intros Hop Hf a u (x & ? & ?). exists (L.each f x). split; [now apply each_ok|].
  intros z. now apply Hf.
Qed.

Lemma pointwise2_limit {op f} : binary_ok op f -> continuous2 f -> forall {a u b w},
  function_limit a u -> function_limit b w ->
  function_limit (each2 op a b) (fun t => L.each2 f (u t) (w t)).
Proof.
  intros Hop Hf a u b w (x & ? & ?) (y & ? & ?). exists (L.each2 f x y).
  split; [now apply each2_ok|]. intros z. now apply Hf.
Qed.

Definition raise_ok k : unary_ok _ (fun x => L.power x (L.whole (Z.of_N k))) :=
  fun a x Ha => on2 power_ok Ha (whole_ok (Z.of_N k)).
Definition scalar_power_limit k {a u} (Ha : number_limit a u) :=
  scalar1_limit (raise_ok k) (power_continuous k) Ha.
Definition pointwise_power_limit k {a u} (Ha : function_limit a u) :=
  pointwise1_limit (raise_ok k) (power_continuous k) Ha.

Lemma value_at_limit {a u b x} : function_limit a u -> state_ok b x ->
  number_limit (L.bind b a) (fun t => L.value_at (u t) x).
Proof. intros (f & ? & ?) ?. eexists. eauto using value_at_ok, value_at_continuous. Qed.

Lemma sum_over_limit {a u b A} : function_limit a u -> set_ok b A ->
  number_limit (sum_over a b) (fun t => L.sum_over (u t) A).
Proof.
  intros (f & ? & ?) ?. exists (L.sum_over f A). auto using sum_over_ok, sum_over_continuous.
Qed.

Lemma min_over_limit {a u b A} : function_limit a u -> set_ok b A ->
  number_limit (extreme (L.lift2 Comparisons.smaller) a b) (fun t => L.min_over (u t) A).
Proof.
  intros (f & ? & ?) ?. exists (L.min_over f A). auto using min_over_ok, min_over_continuous.
Qed.

Lemma max_over_limit {a u b A} : function_limit a u -> set_ok b A ->
  number_limit (extreme (L.lift2 Comparisons.larger) a b) (fun t => L.max_over (u t) A).
Proof.
  intros (f & ? & ?) ?. exists (L.max_over f A). auto using max_over_ok, max_over_continuous.
Qed.

Lemma E_limit {a p b u} : function_ok a p -> function_limit b u ->
  number_limit (expectation a b) (fun t => L.E p (u t)).
Proof. intros ? (f & ? & ?). exists (L.E p f). auto using E_ok, E_continuous. Qed.

Lemma round_limit {r k a p} : shifts r k -> process_ok a p ->
  function_limit (limit a) (fun t => L.round p (r t)).
Proof. intros Hr ?. exists (L.limit p). eauto using limit_ok, round_approaches. Qed.

Lemma round_expectation_limit {r k a p b u} : shifts r k -> process_ok a p -> is_loop p ->
  function_limit b u ->
  number_limit (sum_over (each2 (L.lift2 times) (limit a) b) L.X)
    (fun t => L.E (L.round p (r t)) (u t)).
Proof.
  intros Hr Ha Hp Hb.
  destruct (sum_over_limit (pointwise2_limit multiply_ok multiply_continuous (round_limit Hr Ha) Hb)
    X_ok) as (x & ? & H).
  exists x. split; [easy|]. apply (refined_approaches _ _ _ H). intros. now apply round_expectation.
Qed.

(** ** Affine sequences. The slope and the intercept of a step follow from its values at 0 and 1. *)

Definition follows_line (a : option (estimate * estimate)) (u : nat -> L.number) :=
  match a with
  | Some (slope, intercept) => exists start s i,
      near slope s /\ near intercept i /\ forall t, u t = Some (affine_terms start s i t)
  | None => True
  end.

Definition find_line (start : option estimate) (h : option estimate -> option estimate -> _) :=
  match start, h (whole 0) (whole 0), h (whole 1) (whole 0) with
  | Some _, Some intercept, Some next => Some (minus next intercept, intercept)
  | _, _, _ => None
  end.

Lemma affine_sequence {a start h step} : number_ok a start ->
  (forall b x, number_ok b x -> forall c t, number_ok c t -> number_ok (h b c) (step x t)) ->
  is_affine_step step -> follows_line (find_line a h) (Extended.recurrence start step).
Proof.
  intros Ha Hstep [Hsame Haffine]. unfold find_line.
  generalize (Hstep _ _ (whole_ok 0) _ _ (whole_ok 0)) (Hstep _ _ (whole_ok 1) _ _ (whole_ok 0)).
  destruct a; [|easy]. destruct (h (whole 0) _); [|easy]. destruct (h (whole 1) _); [|easy].
  destruct Ha as (first & -> & _). intros (v0 & E0 & H0) (v1 & E1 & H1).
  unfold L.whole at 1 in E0. unfold L.whole at 1 in E1.
  destruct Haffine as [H|(s & i & H)]; rewrite H in E0, E1; [easy|].
  injection E0 as <-. injection E1 as <-. exists first, s, i. repeat split.
  - replace s with (s * 1 + i - (s * 0 + i)) by ring. now apply near_minus.
  - now replace i with (s * 0 + i) by ring.
  - intros t. induction t; [easy|]. cbn [Extended.recurrence]. now rewrite IHt, Hsame, H.
Qed.

Definition fixed_point (a : option (estimate * estimate)) :=
  L.bind a (fun '(slope, intercept) =>
    provided (less (Some (Comparisons.magnitude slope)) (whole 1)) (fun _ =>
      Some (over intercept (minus (integer 1) slope)))).

Lemma term_at_shifted u {r k} t : shifts r k ->
  Extended.term_at u (r (L.whole (Z.of_nat t))) = u (t + k)%nat.
Proof. intros ->. unfold Extended.term_at. now rewrite round_of_count. Qed.

Lemma near_number e v : near e v -> number_ok (Some e) (Some v).
Proof. now exists v. Qed.

Lemma term_limit {r k a u} : shifts r k -> follows_line a u ->
  number_limit (fixed_point a) (fun t => Extended.term_at u (r t)).
Proof.
  intros Hr. destruct a as [[slope intercept]|]; [|intros; apply unknown_limit].
  intros (start & s & i & Hs & Hi & Hu). cbn [fixed_point L.bind].
  generalize (relate less_ok (near_number _ _ (Comparisons.near_magnitude _ _ Hs)) (whole_ok 1)).
  destruct less as [[]| |]; try (intros; apply unknown_limit).
  cbn [formula_ok L.less L.lift2 L.bind L.whole provided choose].
  case decide_spec; [intros Hsmall _ | discriminate]. exists (Some (i / (1 - s))). split.
  - apply near_number. auto using near_over, near_minus, near_integer.
  - intros l [= <-]. eexists.
    split; [exact (CV_shift' _ k _ (affine_terms_tend start s i Hsmall))|].
    exists O. intros t _. now rewrite (term_at_shifted _ _ Hr).
Qed.

(** With the slope 1 the terms diverge, and their differences are constant. *)
Definition increment (a : option (estimate * estimate)) (j k : nat) :=
  L.bind a (fun '(slope, intercept) =>
    match equal (Some slope) (whole 1) with
    | Known true => Some (times (integer (Z.of_nat j - Z.of_nat k)) intercept)
    | _ => L.bind (fixed_point a) (fun _ => whole 0)
    end).

Lemma increment_limit {r j q k a u} : shifts r j -> shifts q k -> follows_line a u ->
  number_limit (increment a j k)
    (fun t => L.subtract (Extended.term_at u (r t)) (Extended.term_at u (q t))).
Proof.
  intros Hr Hq Ha. assert (Hzero : number_limit (L.bind (fixed_point a) (fun _ => whole 0))
    (fun t => L.subtract (Extended.term_at u (r t)) (Extended.term_at u (q t)))).
  { destruct (term_limit no_shift Ha) as (x & Hx & H).
    destruct fixed_point; [|apply unknown_limit]. destruct Hx as (l & (v & Hcv & b & Hv)%H & _).
    exists (L.whole 0). split; [apply whole_ok|]. intros ? [= <-].
    exists (fun t => v (t + j)%nat - v (t + k)%nat). split.
    - replace 0 with (l - l) by ring. apply CV_minus; now apply CV_shift'.
    - exists b. intros t Ht. now rewrite Hr, Hq, !Hv by lia. }
  destruct a as [[slope intercept]|]; [|easy]. destruct Ha as (start & s & i & Hs & Hi & Hu).
  cbn [increment L.bind]. generalize (relate equal_ok (near_number _ _ Hs) (whole_ok 1)).
  destruct equal as [[]| |]; try (intros; exact Hzero). clear Hzero.
  cbn [formula_ok L.equal L.lift2 L.bind L.whole]. case decide_spec; [intros -> _ | discriminate].
  eexists. split.
  - apply near_number, near_times; [apply near_integer | exact Hi].
  - intros l [= <-]. eexists. split; [apply constant_tends|]. exists O. intros t _.
    rewrite (term_at_shifted _ _ Hr), (term_at_shifted _ _ Hq), !Hu, !affine_terms_drift, minus_IZR,
      <- !INR_IZR_INZ, !plus_INR. simpl. f_equal. ring.
Qed.

End Limits.
