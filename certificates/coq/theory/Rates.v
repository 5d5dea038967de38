(** Calculation of `rate` from the limit of a loop. *)
From Coq Require Import Reals List Bool Lra Lia Classical.
From Trilemma Require Import Weights Loop Analysis Estimates Arithmetic Comparisons.
From Trilemma Require Import Language Scalars Functions Bridge Curation Rounds Ratios Steps Factors.
Local Open Scope R_scope.

Definition is_bounded_by (u : nat -> R) rho := exists C, forall t, u t <= C * rho ^ t.

Definition has_rate u rate := 0 <= rate <= 1 /\
  (forall rho, rate < rho <= 1 -> is_bounded_by u rho) /\
  (forall rho, 0 <= rho < rate -> ~ is_bounded_by u rho).

Lemma has_rate_unique u v rate : has_rate u rate -> (forall t, v t = u t) ->
  proj1_sig (decay_rate v) = rate.
Proof.
  intros (Hrange & Habove & Hbelow) E. destruct decay_rate as [r Hr]. apply (is_lub_u _ _ _ Hr).
  unfold outlasts. split.
  - intros rho [-> | [Hrho Hnot]]; [easy|]. apply Rnot_lt_le. contradict Hnot.
    destruct (Habove rho) as [C HC]; [lra|]. exists C. intros. now rewrite E.
  - intros b Hb. assert (0 <= b) by (apply Hb; now left). apply Rnot_lt_le. intros Hlt.
    enough ((b + rate) / 2 <= b) by lra. apply Hb. right. split; [lra|]. intros [C HC].
    apply (Hbelow ((b + rate) / 2)); [lra|]. exists C. intros. now rewrite <- E.
Qed.

Lemma zero_has_rate u : (forall t, u t = 0) -> has_rate u 0.
Proof.
  intros Hu. repeat split; try (intros; lra). intros rho _. exists 0. intros. rewrite Hu. lra.
Qed.

Lemma sum_has_rate u v a b : (forall t, 0 <= u t) -> (forall t, 0 <= v t) -> has_rate u a ->
  has_rate v b -> has_rate (fun t => u t + v t) (Rmax a b).
Proof.
  intros Hu Hv (A1 & A2 & A3) (B1 & B2 & B3). split; [now apply Rmax_case|]. split.
  - intros rho Hrho. pose proof (Rmax_l a b). pose proof (Rmax_r a b).
    destruct (A2 rho) as [C HC], (B2 rho) as [D HD]; try lra. exists (C + D). intros t.
    generalize (HC t) (HD t). lra.
  - intros rho. apply Rmax_case; intros Hrho [C HC]; [apply (A3 rho Hrho) | apply (B3 rho Hrho)];
      exists C; intros t; generalize (HC t) (Hu t) (Hv t); lra.
Qed.

Lemma positive_limit_has_rate u l : Un_cv u l -> 0 < l -> has_rate u 1.
Proof.
  intros Hu Hl. repeat split; try (intros; lra). intros rho Hrho [C HC].
  pose proof (CV_mult _ _ _ _ (constant_converges C) (powers_vanish rho Hrho)) as Hbound.
  generalize (limit_le _ _ _ _ Hu Hbound HC). lra.
Qed.

Lemma factor_has_rate u g rate : (forall t, 0 < u t <= 1) -> (forall t, u (S t) = u t * g t) ->
  Un_cv g rate -> 0 <= rate -> has_rate u rate.
Proof.
  intros Hu Hstep Hg Hrate.
  assert (Hbelow : forall rho, 0 <= rho < rate -> ~ is_bounded_by u rho).
  { intros rho Hrho. destruct (Hg ((rate - rho) / 2)) as [T HT]; [lra|].
    apply (outgrows u ((rate + rho) / 2) rho T); [apply Hu | lra|]. intros t Ht%HT%Rabs_def2 Hpos.
    rewrite Hstep, Rmult_comm. apply Rmult_le_compat_l; lra. }
  repeat split; auto.
  - apply Rnot_lt_le. intros Hlt. apply (Hbelow 1); [lra|]. exists 1. intros t.
    rewrite pow1, Rmult_1_l. apply Hu.
  - intros rho Hrho. destruct (Hg (rho - rate)) as [T HT]; [lra|].
    apply (eventually_bounded u rho T); [lra|]. intros t Ht%HT%Rabs_def2.
    rewrite Hstep, Rmult_comm. apply Rmult_le_compat_r; [left; apply Hu | lra].
Qed.

Section Rates.
Context {chosen : setting} {n : space}.

Lemma rate_meaning p q A rate : (forall t, represents (p t) (q t)) ->
  (forall x, In x A -> (x < n)%nat) -> has_rate (fun t => total (q t) A) rate ->
  L.rate p (Some A) = Some rate.
Proof.
  intros Hq HA Hrate. assert (Hu : forall t, L.sum_over (p t) (Some A) = Some (total (q t) A)).
  { intros t. apply sum_over_list. intros. apply Hq. auto. }
  unfold L.rate. rewrite (proj2 (for_all_holds _ _)) by (intros; now rewrite Hu).
  apply (f_equal Some), (has_rate_unique _ _ _ Hrate). intros t. now rewrite Hu.
Qed.

(** Applies [body] to the limit of [a] and the members of [A]. *)
Definition with_limit (a : run) (A : L.set) body : option estimate :=
  match force (ending a), A with
  | Some l, Some members => if forallb (fun x => x <? n) members then body l members else None
  | _, _ => None
  end.

Lemma with_limit_ok a p b A body : process_ok a p -> set_ok b A ->
  (forall e l members, near_all e l -> (forall t, represents (p t) (values (p t))) ->
    converges_to (fun t => values (p t)) l -> (forall x, In x members -> (x < n)%nat) ->
    number_ok (body e members) (L.rate p (Some members))) ->
  number_ok (with_limit a b body) (L.rate p A).
Proof.
  intros [_ Ha] Hb Hbody. unfold with_limit. destruct force as [e|], b as [members|]; try exact I.
  destruct forallb eqn:E; [|easy]. destruct Ha as (l & He & q & Hq & Hl). rewrite Hb.
  apply (Hbody e l members He).
  - intros t. eapply reward_represents, represents_reward, Hq.
  - intros x Hx. apply (Un_cv_ext (fun t => q t x)); [|auto using geometric_converges].
    intros t. unfold values. now rewrite Hq.
  - intros x Hx. now apply Nat.ltb_lt, (proj1 (forallb_forall _ _) E).
Qed.

(** For any step, a set with a positive limit has rate 1. *)
Definition rate a A := with_limit a A (fun l members =>
  if is_below (integer 0) (fold_right (fun x => plus (l x)) (integer 0) members) then whole 1
  else None).

Lemma rate_ok {a p b A} : process_ok a p -> set_ok b A -> number_ok (rate a b) (L.rate p A).
Proof.
  intros Ha Hb. apply (with_limit_ok _ _ _ _ _ Ha Hb). intros e l members He Hp Hl Hmembers.
  destruct is_below eqn:E; [|easy]. rewrite (rate_meaning p _ members 1 Hp Hmembers).
  { apply whole_ok. }
  apply (positive_limit_has_rate _ (total l members)).
  - clear E. induction members; [exact (constant_converges 0)|].
    apply (CV_plus (fun t => values (p t) _)); auto with datatypes.
  - refine (is_below_sound _ _ _ _ (near_integer 0) _ E). clear E.
    induction members; [apply near_integer | apply near_plus; auto with datatypes].
Qed.

(** For a step with factors, the rate of a state with mass is its factor at the limit. *)
Definition state_rate (start l g : nat -> estimate) x :=
  if is_nil (start x) then whole 0 else
  if is_below (integer 0) (l x) then whole 1 else
  if is_below (integer 0) (start x) then Some (g x) else None.

Definition set_rate start l g :=
  fold_right (fun x => L.lift2 larger (state_rate start l g x)) (whole 0).

Section Sequence.
Variables (a : factor) (G : (nat -> R) -> nat -> R) (q : nat -> nat -> R) (l : nat -> R)
  (start e : nat -> estimate).
Hypotheses (HG : describes a G) (Hq : multiplies G q) (Hl : converges_to q l)
  (Hstart : near_all start (q O)) (He : near_all e l).
Let Hdist := round_is_distribution G q Hq.

Lemma limit_distribution : distribution n l.
Proof.
  split.
  - intros x Hx. apply (limit_le _ _ _ _ (constant_converges 0) (Hl x Hx)). intros. now apply Hdist.
  - apply (UL_sequence _ _ _ (sum_converges n q l Hl)), (Un_cv_ext (fun _ => 1)).
    + intros t. symmetry. apply Hdist.
    + apply constant_converges.
Qed.

Definition rate_estimate_ok (r : option estimate) u :=
  match r with Some r => exists rate, near r rate /\ has_rate u rate | None => True end.

Lemma state_rate_ok x : (x < n)%nat ->
  rate_estimate_ok (state_rate start e (enclose a e) x) (fun t => q t x).
Proof.
  intros Hx. unfold state_rate. pose proof limit_distribution as Hlimit. destruct is_nil eqn:Hnil.
  { exists 0. split; [apply near_integer|].
    exact (zero_has_rate _ (mass_stays_zero G q x Hq Hx (near_nil _ _ (Hstart x Hx) Hnil))). }
  destruct (is_below _ (e x)) eqn:Hpos.
  { exists 1. split; [apply near_integer|]. apply (positive_limit_has_rate _ _ (Hl x Hx)).
    exact (is_below_sound _ _ _ _ (near_integer 0) (He x Hx) Hpos). }
  destruct (is_below _ (start x)) eqn:Hmass; [|easy].
  apply (is_below_sound _ _ _ _ (near_integer 0) (Hstart x Hx)) in Hmass.
  exists (G l x). split; [now apply HG|]. apply (factor_has_rate _ (fun t => G (q t) x)).
  - intros t. split; [now apply (mass_stays_positive a G) | now apply (mass_le_one n)].
  - intros t. now apply Hq.
  - now apply (factor_continuous _ _ HG).
  - left. now apply HG.
Qed.

Lemma set_rate_ok A : (forall x, In x A -> (x < n)%nat) ->
  rate_estimate_ok (set_rate start e (enclose a e) A) (fun t => total (q t) A).
Proof.
  unfold set_rate. induction A as [|x A IH]; intros HA.
  { exists 0. split; [apply near_integer | now apply zero_has_rate]. }
  assert (Hx : (x < n)%nat) by auto with datatypes.
  assert (Hrest : forall y, In y A -> (y < n)%nat) by auto with datatypes.
  generalize (state_rate_ok x Hx) (IH Hrest). clear IH HA. cbn [fold_right].
  destruct (state_rate _ _ _ x); [|easy]. destruct (fold_right _ (whole 0) A); [|easy].
  intros (r & Hr & Hu) (s & Hs & Hv). exists (Rmax r s). split; [now apply near_larger|].
  apply (sum_has_rate (fun t => q t x)); auto; intros t; [now apply Hdist|]. clear Hv.
  induction A; [simpl; lra|]. apply Rplus_le_le_0_compat; [apply Hdist|]; auto with datatypes.
Qed.

End Sequence.

Definition rate_by_factors term (a : run) A := with_limit a A (fun l members =>
  match get_factor term, get_estimates (rounds a O), 0 <? n with
  | Some factor, Some start, true => set_rate start l (enclose factor l) members
  | _, _, _ => rate a (Some members)
  end).

Lemma rate_by_factors_ok {term F a start b A} : denotes term F ->
  process_ok a (L.loop start (fun p _ => F p)) -> set_ok b A ->
  number_ok (rate_by_factors term a b) (L.rate (L.loop start (fun p _ => F p)) A).
Proof.
  intros Hterm Ha Hb. apply (with_limit_ok _ _ _ _ _ Ha Hb). intros e l members He Hp Hl Hmembers.
  pose proof (rate_ok Ha (eq_refl : set_ok (Some members) (Some members))) as Hplain.
  destruct get_factor as [factor|] eqn:Efactor; [|exact Hplain].
  destruct get_estimates as [first|] eqn:Efirst; [|exact Hplain].
  destruct (Nat.ltb_spec 0 n) as [Hn|]; [clear Hplain | exact Hplain].
  destruct (get_estimates_ok (proj1 Ha O) Efirst) as [Hstart Hfirst].
  destruct (get_factor_ok start Hterm Efactor Hn Hstart) as (G & HG & _ & Hq).
  generalize (set_rate_ok factor G _ l first e HG Hq Hl Hfirst He members Hmembers).
  destruct set_rate; [|easy]. intros (r & Hr & Hrate). exists r. split; [|easy].
  now apply (rate_meaning _ _ _ _ Hp).
Qed.

End Rates.
