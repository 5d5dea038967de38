(** The axiom `large`, whose clause is true from some sizes of the large pools on. *)
From Coq Require Import Reals QArith List Bool Lra Lia Psatz.
From Trilemma Require Import Weights Loop Language Spaces Terms Signs Products.
Import ListNotations.
Local Open Scope R_scope.

Definition pool_variable := Free (Kind Pools Positive).
Definition is_listed (names : list positive) i := existsb (Pos.eqb i) names.

Fixpoint free_names t :=
  match t with
  | Free (Kind States _) i => [i]
  | Node _ a b | Bind _ a b => nodup Pos.eq_dec (free_names a ++ free_names b)
  | _ => []
  end.

Section Clause.
Variables (constants : positive) (pools : list positive).

Definition is_pool_factor (f : term * Z) :=
  existsb (fun i => same_term (fst f) (pool_variable i)) pools.

(** The product of the greatest power of each large pool. *)
Definition leading_monomial (p : polynomial) : monomial :=
  filter (fun f => 0 <? snd f)%Z (map (fun i => (pool_variable i, fold_right (fun s k =>
    match find (fun f => same_term (fst f) (pool_variable i)) (snd s) with Some (_, j) =>
      Z.max j k | None => k end) 0%Z p))
    pools).

(** The powers of the pools, and the other factors, of m divided by [leading]. *)
Definition relative leading (m : monomial) :=
  let quotient := merge_factors true (inverse leading) m in
  (filter is_pool_factor quotient, filter (fun f => negb (is_pool_factor f)) quotient).

Definition is_fixed state_names k i :=
  ((i <=? constants)%positive && negb (is_listed pools i)) || (same_kind k states &&
    is_listed state_names i).

Definition large_clause G :=
  let p := to_polynomial G in
  let leading := leading_monomial p in
  if forallb (fun s => let parts := relative leading (snd s) in
    forallb (fun f => snd f <? 0)%Z (fst parts) &&
      all_free (is_fixed (free_names G)) (of_monomial (snd parts))) p
  then Node Or (Unary Not (Unary AboveZero (of_polynomial (filter (fun s =>
    is_empty (fst (relative leading (snd s)))) p))))
    (Unary AboveZero G)
  else Unary Top zero.

Context {n : space} {inhabited : inhabited_space}.

(** g differs from [given] only in the variables that are not constants, and in pools of at least
    [least]. *)
Definition enlarges (given g : positive -> value) (least : Z) :=
  (forall i, (i <= constants)%positive -> is_listed pools i = false -> g i = given i) /\
  forall i, In i pools -> IZR least <= number (eval g (pool_variable i) no_values).

Definition for_large given (P : (positive -> value) -> Prop) := exists least, forall g,
  enlarges given g least -> P g.

Lemma for_large_both given P Q : for_large given P -> for_large given Q -> for_large given (fun g =>
  P g /\ Q g).
Proof.
  intros [a Ha] [b Hb]. exists (Z.max a b). intros g [Hg H].
  split; [apply Ha | apply Hb]; (split; [easy|]); intros i Hi; (eapply Rle_trans; [|now apply H]);
    apply IZR_le; lia.
Qed.

Lemma for_large_all {A} given (P : A -> _ -> Prop) l : (forall x, for_large given (P x)) ->
  for_large given (fun g => forall x, In x l -> P x g).
Proof.
  intros H. induction l as [|x l IH]; [now exists 0%Z|].
  destruct (for_large_both _ _ _ (H x) IH) as [least Hl].
  exists least. intros g [? ?]%Hl y [<- | ?]; auto.
Qed.

(** Finitely many states have finitely many values, so one threshold serves all of them. *)
Lemma for_large_states given names : forall P : _ -> Prop,
  (forall x : positive -> point, for_large given (fun g => (forall i, In i names ->
    state (g i) = x i) -> P g)) ->
  for_large given P.
Proof.
  induction names as [|name names IH]; intros P H.
  { destruct (H (fun _ => point_at 0)) as [least Hl]. exists least. intros g Hg. now apply Hl. }
  apply IH. intros x.
  destruct (for_large_all given _ (seq 0 n) (fun j =>
    H (fun i => if (i =? name)%positive then point_at j else x i))) as [least Hl].
  exists least. intros g Hg Hx. apply (Hl g Hg (index (state (g name))));
    [apply in_seq; pose proof (index_bound (state (g name))); lia|].
  intros i Hi. case Pos.eqb_spec; [intros ->; now rewrite at_index | intros ?; apply Hx;
    now destruct Hi; subst].
Qed.

Lemma is_listed_in names i : is_listed names i = true <-> In i names.
Proof. unfold is_listed. rewrite existsb_exists. split; [now intros (j & ? & ->%Pos.eqb_eq) |
  eauto using Pos.eqb_refl]. Qed.

Lemma vanishing_product given g least m : enlarges given g least -> 1 <= IZR least ->
  (forall f, In f m -> is_pool_factor f = true /\ (snd f <? 0)%Z = true) ->
  0 < product g m no_values <= if is_empty m then 1 else / IZR least.
Proof.
  intros [_ Hg] Hleast. assert (Hinv : / IZR least <= 1) by (rewrite <- Rinv_1;
    apply Rinv_le_contravar; lra).
  induction m as [|[a k] m IH]; intros H; [simpl; lra|]. rewrite product_cons. cbn [is_empty].
  destruct (H (a, k)) as [(i & Hi%Hg & E%same_term_eq)%existsb_exists Hk]; [now left|].
  cbn [fst snd] in *. subst a.
  set (K := number _) in *. assert (HK : 0 < atom_power K k <= / IZR least).
  { rewrite atom_power_nonzero by lra. split; [apply powerRZ_lt; lra|]. destruct k; try easy.
    apply Rinv_le_contravar; [lra|]. apply (Rle_trans _ _ _ Hi). rewrite <- (pow_1 K) at 1.
    apply Rle_pow; [lra | lia]. }
  lapply IH; [destruct (is_empty m); nra | intros; apply H; now right].
Qed.

Theorem large_clause_ok given G : for_large given (fun g =>
  truth (eval g (large_clause G) no_values) = true).
Proof.
  unfold large_clause. cbv zeta. set (p := to_polynomial G). set (leading := leading_monomial p).
  destruct forallb eqn:Hp; [rewrite forallb_forall in Hp | now exists 0%Z].
  apply (for_large_states given (free_names G)). intros x.
  set (fixed i := if (i <=? constants)%positive && negb (is_listed pools i) then given i else Point
    (x i)).
  set (coefficient (s : Q * monomial) :=
    Q2R (fst s) * product fixed (snd (relative leading (snd s))) no_values).
  set (is_leading (s : Q * monomial) := is_empty (fst (relative leading (snd s)))).
  set (main l := fold_right (fun s r => coefficient s + r) 0 (filter is_leading l)).
  set (size l := fold_right (fun s r => Rabs (coefficient s) + r) 0 l).
  exists (Z.max 1 (up (size p / main p))). intros g Hg Hx. set (least := Z.max _ _) in *.
  assert (Hone : 1 <= IZR least) by (apply IZR_le; lia).
  assert (Hleading : forall f, In f leading -> 0 < number (eval g (fst f) no_values)).
  { intros f [(i & <- & Hi%(proj2 Hg))%in_map_iff _]%filter_In. cbn [fst]. lra. }
  pose proof (product_positive g _ _ Hleading) as Hm. set (m := product g leading no_values) in *.
  assert (H : forall l, incl l p -> amount g (filter is_leading l) no_values = m * main l /\
    m * (main l - size l / IZR least) <= amount g l no_values).
  { induction l as [|s l IH]; [unfold main, size; simpl; lra|]. intros [Hs Hl%IH]%incl_cons_inv.
    clear IH.
    apply Hp, andb_true_iff in Hs as [Hsmall Hfixed]. rewrite forallb_forall in Hsmall.
    pose proof (vanishing_product given g least (fst (relative leading (snd s))) Hg Hone) as Hratio.
    lapply Hratio; [clear Hratio; intros Hratio | intros f Hf; split; [now apply filter_In in
      Hf | auto]].
    assert (E : Q2R (fst s) * product g (snd s) no_values =
      m * coefficient s * product g (fst (relative leading (snd s))) no_values).
    { unfold coefficient. rewrite <- (product_of fixed), <- (eval_free _ g fixed _) with (2 :=
        Hfixed), product_of.
      - cbn [relative fst snd]. rewrite !Rmult_assoc, (Rmult_comm (product _ (filter _ _) _)),
          <- product_partition.
        rewrite product_merge, product_inverse; [fold m; field; lra|].
        intros _ f (h & <- & Hh%Hleading)%in_map_iff. cbn [fst]. lra.
      - intros k i. unfold is_fixed, fixed. destruct andb eqn:E.
        { intros _. apply andb_true_iff in E as [?%Pos.leb_le ?%negb_true_iff]. f_equal.
          now apply Hg. }
        intros [->%same_kind_eq Hi%is_listed_in%Hx]%andb_true_iff. unfold clamp. simpl.
        now rewrite Hi. }
    assert (0 < / IZR least) by (apply Rinv_0_lt_compat; lra).
    pose proof (Rabs_pos (coefficient s)).
    unfold main, size in *. cbn [filter fold_right]. change (amount g (s :: l) no_values) with
      (Q2R (fst s) * product g (snd s) no_values + amount g l no_values). destruct Hl as [Hl1 Hl2].
    change (is_leading s) with (is_empty (fst (relative leading (snd s)))).
    destruct (fst (relative leading (snd s))) eqn:F; cbn [is_empty fold_right] in *.
    - change (amount g (s :: ?l) no_values) with (Q2R (fst s) * product g (snd s) no_values +
        amount g l no_values).
      rewrite E, product_nil.
      assert (0 <= m * (Rabs (coefficient s) * / IZR least)) by (repeat apply Rmult_le_pos; lra).
      lra.
    - split; [easy|]. rewrite E. set (r := product g (_ :: _) no_values) in *.
      assert (- Rabs (coefficient s) * / IZR least <= coefficient s * r) by (unfold Rabs in
        *; destruct Rcase_abs; nra). nra. }
  destruct (H p (incl_refl p)) as [HL HG]. apply valid_iff. evaluate.
  rewrite amount_of, <- (amount_to g G). fold p is_leading.
  rewrite HL. intros Hpos. assert (Hmain : 0 < main p) by nra. eapply Rlt_le_trans; [|exact HG].
  apply Rmult_lt_0_compat; [easy|].
  assert (Hleast : size p / main p < IZR least).
  { eapply Rlt_le_trans; [apply archimed | apply IZR_le; unfold least; lia]. }
  replace (main p - size p / IZR least) with (main p * (IZR least - size p / main p) / IZR least) by
    (field; lra).
  apply Rdiv_lt_0_compat; nra.
Qed.
End Clause.
