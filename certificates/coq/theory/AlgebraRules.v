(** The axioms of logic and algebra. *)
From Coq Require Import Reals QArith Qreals List Bool Lra Lia Psatz FunctionalExtensionality.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products Formulas Normal.
From Trilemma Require Import Clauses.
Import ListNotations.
Local Open Scope Z_scope.
Local Open Scope term_scope.

Definition sign_condition s t := match s with Unsigned => Always | Nonnegative => 0 <= t |
  Positive => 0 < t end.

(** That the closed normal form v is in the range k. *)
Definition range_condition k v :=
  if has_type (sort_type (sort_of k)) v then
    match sort_of k with
    | Reals => sign_condition (sign_of k) #v
    | Integers => if is_integral v then sign_condition (sign_of k) #v else Never
    | Pools => if is_integral v then 2 <=: #v else Never
    | Functions => Every (sign_condition (sign_of k) (#v @ State 0))
    | Distributions =>
      Every (sign_condition (if at_least Positive (sign_of k) then Positive else Nonnegative)
        (#v @ State 0)) /\
      Unary Sum #v == 1
    | States | Subsets => Always
    | Families | Kernels => match v with Free j _ => if same_kind j k then Always else Never | _ =>
      Never end
    end
  else Never.

Definition equal_values k a b :=
  match sort_of k with
  | States => Node Same #a #b
  | Subsets => Every (#a ? State 0 <=> #b ? State 0)
  | Functions | Distributions => Agree #a #b
  | Families | Kernels => Never
  | _ => #a == #b
  end.

(** The value of a family variable is the function of two states that reads it. *)
Definition family_variable a :=
  match a with Bind (All _) _ (Bind Tabulate _ (Node Apply (Node Row u _) _)) => u | _ => a end.

Definition instance_clauses (normal : term -> term) P argument :=
  let k := lambda_kind P in
  let a := family_variable argument in
  [range_condition k a /\ Bind (All k) zero (Done (lambda_body P)) ~>
   Done (normal (substitute k a (lambda_body P)))].

Section Ranges.
Context {n : space} {inhabited : inhabited_space} (g : positive -> value).

Lemma sign_condition_ok s t e : valid g (sign_condition s t) e <-> has_sign s (number (eval g t e)).
Proof. destruct s; cbn [sign_condition has_sign]; evaluate; lra || easy. Qed.

Lemma mass_condition_ok s p e :
  valid g (Every (sign_condition (if at_least Positive s then Positive else Nonnegative)
    (#p @ State 0)) /\
    Unary Sum #p == 1) e ->
  ((forall x, has_sign s (table (eval g p no_values) x)) /\
    is_distribution (table (eval g p no_values)))%type.
Proof.
  destruct s; cbn [at_least sign_condition has_sign]; evaluate; intros [H ?]; repeat split; try lra;
    intros x; specialize (H x); lra.
Qed.

Lemma range_condition_ok k v e : valid g (range_condition k v) e -> in_range k (eval g v no_values).
Proof.
  unfold range_condition. destruct has_type eqn:E; [intros H | easy].
  assert (Hvariable : valid g match v with Free j _ => if same_kind j k then Always else Never |
    _ => Never end e ->
    in_range k (eval g v no_values)).
  { destruct v as [|j i| | | | | |]; try discriminate.
    destruct same_kind eqn:F; [intros _ | discriminate].
    apply same_kind_eq in F as ->. apply clamp_in_range. }
  split; [now apply has_type_ok|]. unfold in_range, constraint in Hvariable.
  pose proof (is_integral_ok g v no_values). unfold constraint.
  destruct (sort_of k); try exact (proj2 (Hvariable H)); clear Hvariable;
    try destruct is_integral; try easy; evaluate; try apply sign_condition_ok in
    H; auto.
  - split; [lra | auto].
  - intros x. exact (proj1 (sign_condition_ok _ _ _) (H x)).
  - intros x. exact (proj1 (sign_condition_ok _ _ _) (H x)).
  - now apply (mass_condition_ok _ _ e).
  - now apply (mass_condition_ok _ _ e).
Qed.

Lemma equal_values_ok k a b : in_range k (eval g a no_values) -> in_range k (eval g b no_values) ->
  valid g (equal_values k a b) no_values -> eval g a no_values = eval g b no_values.
Proof.
  intros [Ha _] [Hb _] H. rewrite <- Ha, <- Hb. clear Ha Hb. unfold equal_values in H.
  destruct (sort_of k); cbn [sort_type]; evaluate; f_equal; try easy; try lra; extensionality x;
    specialize (H x); try lra. now apply eq_true_iff_eq.
Qed.
End Ranges.

Lemma instance_rule : sound 2 instance_clauses.
Proof.
  start. intros P a. unfold instance_clauses. read. clauses. intros [Ha%range_condition_ok H].
  rewrite normal_ok, eval_substitute by easy. now apply (proj1 (for_each_iff _ _) H).
Qed.

Definition equality_clauses (normal : term -> term) P a b :=
  let k := lambda_kind P in
  let premise := Done (normal (range_condition k a /\ range_condition k b /\ equal_values k a b)) in
  let first := Done (normal (substitute k a (lambda_body P))) in
  let second := Done (normal (substitute k b (lambda_body P))) in
  [premise /\ first ~> second; premise /\ second ~> first].

Lemma equality_rule : sound 3 equality_clauses.
Proof.
  start. intros P a b. unfold equality_clauses. read. rewrite !normal_ok.
  clauses; intros [(Ha%range_condition_ok & Hb%range_condition_ok & E)%valid_iff H];
    apply (equal_values_ok g _ _ _ Ha Hb) in E; rewrite eval_substitute in * by easy; congruence.
Qed.

Lemma choice_rule : sound 2 (fun _ f A =>
  let best := Node Choice #f #A in
  [Exists (#A ? State 0) ~> #A ? best;
   Every (#A ? State 0 ~> #A ? best /\ #f @ State 0 <= #f @ best)]).
Proof.
  start. intros f A. read. clauses; [intros [z Hz] | intros z Hz];
    destruct (choice_spec (table (eval g f no_values)) _ z Hz); [easy | split; [easy | lra]].
Qed.

Lemma induction_rule : sound 1 (fun _ P =>
  let case t := Call naturals t (lambda_body P) in
  [case 0 /\ EveryRound (case (Round 0) ~> case (Round 0 + 1)) ~> EveryRound (case (Round 0))]).
Proof.
  start. intros P. read. clauses. intros [Hstart Hstep] v [t ->]%natural_range. rewrite clamp_count.
  induction t; [easy|]. specialize (Hstep _ (count_in_range t)). rewrite clamp_count in Hstep.
  rewrite S_INR. now apply Hstep.
Qed.

Lemma indicator_rule : sound 1 (fun _ F => [#F ~> Iverson #F == 1; ~ #F ~> Iverson #F == 0]).
Proof. start. intros F. read. destruct truth; simpl; intuition (easy || lra). Qed.

Lemma sign_rule : sound 1 (fun normal P =>
  let shifted := shift_counts normal P in
  if is_positive shifted then [0 < #P] else provided (is_signed shifted) [0 <= #P]).
Proof.
  start. intros P. cbv zeta. destruct is_positive eqn:E.
  - apply (is_positive_ok g _ no_values) in E. rewrite shift_counts_ok in E by easy. read.
    split; [lra | easy].
  - apply provided_valid. intros F%(is_signed_ok g _ no_values). rewrite shift_counts_ok in
      F by easy.
    read. split; [lra | easy].
Qed.

Lemma integer_rule : sound 1 (fun _ m => provided (is_integral m) [0 < #m ~> 1 <= #m]).
Proof.
  start. intros m. apply provided_valid. intros [z Hz]%(is_integral_ok g _ no_values). read.
  rewrite Hz, <- !minus_IZR. clauses. intros ?%lt_IZR. apply IZR_le. lia.
Qed.

(** The sum of the products of pairs, that each of their numbers is nonnegative, and that both of
    some pair are positive. *)
Fixpoint read_pairs l :=
  match l with
  | q :: f :: rest =>
    let '(products, premises, strict) := read_pairs rest in
    (#q * #f + products, (0 <= #q /\ 0 <= #f) /\ premises, (0 < #q /\ 0 < #f) \/ strict)
  | _ => (zero, Always, Never)
  end.

Definition combine_clauses (normal : term -> term) arguments :=
  match arguments with
  | G :: a :: pairs =>
    let '(products, premises, strict) := read_pairs pairs in
    let remainder := Done (normal (#a * #G - products)) in
    let premise := Done (normal (0 < #a /\ 0 <= remainder /\ premises)) in
    [premise ~> 0 <= #G; premise /\ (0 < remainder \/ strict) ~> 0 < #G]
  | _ => []
  end.

Lemma read_pairs_ok {n : space} {inhabited : inhabited_space} g e : forall l,
  let '(products, premises, strict) := read_pairs l in
  valid g premises e -> (0 <= number (eval g products e) /\ (valid g strict e ->
    0 < number (eval g products e)))%R%type.
Proof.
  fix IH 1. intros [|q [|f l]]; [simpl; intuition (easy || lra) ..|]. specialize (IH l).
  cbn [read_pairs].
  destruct (read_pairs l) as [[products premises] strict]. evaluate. intros [[? ?] [? Hstrict]%IH].
  split; [nra|]. intros [[? ?] | ?%Hstrict]; nra.
Qed.

Lemma combine_valid (n : space) (inhabited : inhabited_space) g normal :
  (forall t e, eval g (normal t) e = eval g t e) -> forall arguments,
    all_valid g (combine_clauses normal arguments).
Proof.
  intros normal_ok [|G [|a pairs]]; try easy. unfold combine_clauses.
  generalize (read_pairs_ok g no_values pairs). destruct read_pairs as [[products premises] strict].
  intros H. read. rewrite !normal_ok, <- valid_iff. evaluate. rewrite !normal_ok. evaluate.
  clauses; [intros (? & ? & [? _]%H) | intros [(? & ? & [? Hstrict]%H) [? | ?%Hstrict]]]; nra.
Qed.

Definition combine_axiom := Axiom_of combine_clauses combine_valid.

Lemma product_rule : sound 2 (fun normal u v =>
  let uv := Done (normal (#u * #v)) in
  [(0 < #u ~> 0 <= #v) /\ (#u < 0 ~> #v <= 0) ~> 0 <= uv;
   0 < #u /\ 0 < #v ~> 0 < uv;
   #u < 0 /\ #v < 0 ~> 0 < uv]).
Proof.
  start. intros u v. read. rewrite normal_ok. evaluate. clauses; [|nra ..]. intros [H1 H2].
  destruct (Rtotal_order (number (eval g u no_values)) 0) as [?|[?|?]]; [lapply H2 | | lapply H1];
    nra.
Qed.

(** A denominator arrives as its polynomial, whose reciprocal gives the atom again. *)
Definition clear_clauses (normal : term -> term) G u :=
  let p := to_polynomial G in
  let a := match reciprocal normal (to_polynomial u) with [(_, [(a, _)])] => a | _ => u end in
  let least := fold_right (fun s k =>
    match find (fun f => same_term a (fst f)) (snd s) with Some (_, j) => Z.min j k | None =>
      k end) 0 p in
  let cleared := if least =? 0 then G else of_polynomial (expand normal (shift_exponents normal p
    [(a, least)])) in
  let for_sign (s : Z) :=
    let has_sign := Done (normal (0 < s * a)) in
    let product := Whole (if Z.even least then 1 else s) * #cleared in
    [has_sign ~> (0 <= #G <=> 0 <= product); has_sign ~> (0 < #G <=> 0 < product)] in
  for_sign 1 ++ for_sign (-1).

Lemma signed_power_positive s u k : (s = 1 \/ s = -1)%type -> (0 < IZR s * u)%R ->
  (0 < IZR (if Z.even k then 1%Z else s) * powerRZ u k)%R.
Proof.
  intros Hs Hu. assert (Hsquare : forall j, (0 < powerRZ u (2 * j))%R).
  { intros j. rewrite <- Z.add_diag, powerRZ_add by nra. apply Rsqr_pos_lt, powerRZ_NOR. nra. }
  rewrite (Z.div2_odd k) at 2. rewrite <- Z.negb_even, powerRZ_add by nra.
  specialize (Hsquare (Z.div2 k)). case Z.even; cbn [negb Z.b2z]; rewrite ?powerRZ_1, ?powerRZ_O;
    nra.
Qed.

Lemma clear_rule : sound 2 clear_clauses.
Proof.
  start. intros G u. unfold clear_clauses. cbv zeta.
  generalize (match reciprocal normal (to_polynomial u) with [(_, [(a, _)])] => a | _ => u end).
  intros a.
  set (k := fold_right _ _ _). clearbody k. set (cleared := if k =? 0 then _ else _).
  assert (H : forall s, (s = 1 \/ s = -1)%type -> (0 < IZR s * number (eval g a no_values) - 0)%R ->
    exists c, (0 < c /\ IZR (if Z.even k then 1%Z else s) * number (eval g cleared no_values) =
                        c * number (eval g G no_values))%R%type).
  { intros s Hs Ha. eexists.
    split; [apply (signed_power_positive s (number (eval g a no_values)) (- k) Hs); lra|].
    rewrite Z.even_opp, Rmult_assoc. f_equal. unfold cleared. case Z.eqb_spec; intros E;
      [rewrite E; simpl; ring|].
    rewrite amount_of, amount_expand, amount_shift, amount_to; auto.
    - now rewrite product_cons, Rmult_1_r, <- atom_power_opp, atom_power_nonzero by nra.
    - intros f [<- | []]. cbn [fst]. nra. }
  clearbody cleared. cbn [app]. read. rewrite !normal_ok. evaluate. rewrite !decide_iff.
  clauses; intros (c & Hc & E)%H; auto; rewrite E; split; nra.
Qed.

Lemma quadratic_rule : sound 4 (fun _ a b c x =>
  [0 <= #a /\ 0 <= #c /\ #b * #b <= 4 * #a * #c ~> 0 <= (#a * #x + #b) * #x + #c;
   0 < #a /\ 0 < #c /\ #b * #b < 4 * #a * #c ~> 0 < (#a * #x + #b) * #x + #c]).
Proof.
  start. intros a' b' c' x'. read.
  generalize (number (eval g a' no_values)) (number (eval g b' no_values))
    (number (eval g c' no_values)) (number (eval g x' no_values)). intros a b c x.
  assert (H : (4 * a * c - b * b <= 4 * a * ((a * x + b) * x + c))%R)
    by (pose proof (Rle_0_sqr (2 * a * x + b)) as H; unfold Rsqr in H; lra).
  clauses; intros (Ha & Hc & Hb).
  - destruct (Req_dec a 0) as [->|]; [replace b with 0%R by nra; lra|].
    apply (Rmult_le_reg_l (4 * a)); lra.
  - apply (Rmult_lt_reg_l (4 * a)); lra.
Qed.

Lemma total_signs {n : space} {inhabited : inhabited_space} f : (forall x, 0 <= f x - 0)%R ->
  (0 <= total f /\ forall y, 0 < f y - 0 -> 0 < total f)%R%type.
Proof.
  setoid_rewrite Rminus_0_r. intros H.
  split; [now apply total_nonneg | intros y; now apply total_positive].
Qed.

Lemma sum_rule : sound 1 (fun _ f =>
  let premise := Every (0 <= #f @ State 0) in
  [premise ~> 0 <= Unary Sum #f; premise /\ Exists (0 < #f @ State 0) ~> 0 < Unary Sum #f]).
Proof.
  start. intros f. read. clauses; [intros [? _]%total_signs | intros [[_ H]%total_signs [y ?%H]]];
    lra.
Qed.

Lemma double_sum_rule : sound 1 (fun _ f =>
  let row x := Call states x (lambda_body f) in
  let symmetric := row (State 1) @ State 0 + row (State 0) @ State 1 in
  let premise := Every (Every (0 <= symmetric)) in
  let result := Total (Unary Sum (row (State 0))) in
  [premise ~> 0 <= result; premise /\ Exists (Exists (0 < symmetric)) ~> 0 < result]).
Proof.
  start. intros f. read. set (h x := table (eval g (lambda_body f) (push (Point x) no_values))).
  assert (E : (total (fun x => total (fun y => h x y + h y x)) = 2 * total (fun x =>
    total (h x)))%R).
  { erewrite total_ext by (intros; apply total_plus).
    rewrite total_plus, (total_swap (fun x y => h y x)).
    now rewrite double. }
  assert (H : (forall x y, 0 <= h x y + h y x - 0)%R -> forall x,
    (0 <= total (fun y => h x y + h y x) - 0)%R).
  { intros H x. rewrite Rminus_0_r. now apply total_signs. }
  clauses; [intros Hall; destruct (total_signs _ (H Hall)) as [? _]; unfold h in *; lra|].
  intros [Hall (x & y & Hxy)].
  apply (total_signs (fun y => h x y + h y x)%R (Hall x)) in Hxy.
  destruct (total_signs _ (H Hall)) as [_ Hpos]. specialize (Hpos x). unfold h in *. lra.
Qed.
