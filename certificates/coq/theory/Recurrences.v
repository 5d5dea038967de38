(** Calculation with the recurrences and samples of Extended.v, in finitely many rounds. *)
From Coq Require Import Reals List Bool Lia.
From Trilemma Require Import Estimates Language Scalars Functions.
From Trilemma Require Extended.

Section Pairs.
Context {A X B Y : Type}.

Definition pair_ok (R : A -> X -> Prop) (Q : B -> Y -> Prop) (a : A * B) (x : X * Y) :=
  R (fst a) (fst x) /\ Q (snd a) (snd x).

Lemma make_pair_ok (R : A -> X -> Prop) (Q : B -> Y -> Prop) {a x b y} :
  R a x -> Q b y -> pair_ok R Q (a, b) (x, y).
Proof. now split. Qed.
Lemma fst_ok {R Q a x} : pair_ok R Q a x -> R (fst a) (fst x).
Proof. now intros []. Qed.
Lemma snd_ok {R Q a x} : pair_ok R Q a x -> Q (snd a) (snd x).
Proof. now intros []. Qed.
End Pairs.

Definition sequence_ok {A X} (R : A -> X -> Prop) (a : nat -> A) (x : nat -> X) :=
  forall t, R (a t) (x t).

Lemma firsts_ok {A X B Y} {R : A -> X -> Prop} {Q : B -> Y -> Prop} {a x} :
  sequence_ok (pair_ok R Q) a x -> sequence_ok R (Extended.firsts a) (Extended.firsts x).
Proof. intros H t. apply H. Qed.
Lemma seconds_ok {A X B Y} {R : A -> X -> Prop} {Q : B -> Y -> Prop} {a x} :
  sequence_ok (pair_ok R Q) a x -> sequence_ok Q (Extended.seconds a) (Extended.seconds x).
Proof. intros H t. apply H. Qed.

Section Recurrences.
Context {chosen : setting}.

Lemma recurrence_ok {A X} (R : A -> X -> Prop) {a start h step} : R a start ->
  (forall b x, R b x -> forall c t, number_ok c t -> R (h b c) (step x t)) ->
  sequence_ok R (recurrence (fun t b => h b (whole (Z.of_nat t))) a)
    (Extended.recurrence start step).
Proof.
  intros Ha Hstep t. induction t; [exact Ha|]. rewrite recurrence_step.
  apply Hstep; [exact IHt | apply whole_ok].
Qed.

Definition given_number_ok {a x b y} (Ha : number_ok a x) (Hb : number_ok b y) :
  number_ok _ (Extended.given_number x y) := provided_ok (is_real_ok Ha) Hb.
Definition given_function_ok {n : space} {a f b g} (Ha : function_ok a f) (Hb : function_ok b g) :
  function_ok _ (L.given f g) := given_ok Ha (fun _ _ => Hb).

Definition round (a : nat -> nat -> option estimate) t :=
  match integer_of t with
  | Some z => if (0 <=? z)%Z then a (Z.to_nat z) else constant None
  | None => constant None
  end.

Lemma function_at_ok {a p b t} : sequence_ok function_ok a p -> number_ok b t ->
  function_ok (round a b) (L.round p t).
Proof.
  intros Ha Hb%integer_of_ok x. unfold round, L.round. destruct (integer_of b); [|easy].
  rewrite Hb. cbn [L.bind]. case Z.leb; [apply Ha | easy].
Qed.

Lemma term_at_ok {a u b t} : sequence_ok number_ok a u -> number_ok b t ->
  number_ok (round (fun t _ => a t) b O) (Extended.term_at u t).
Proof. intros Ha Hb. apply function_at_ok; [intros k x; apply Ha | exact Hb]. Qed.

(** ** Samples *)

Definition random A := (A -> option estimate) -> option estimate.
Definition random_ok {A X} (R : A -> X -> Prop) (a : random A) (x : Extended.random X) :=
  forall h f, (forall b y, R b y -> number_ok (h b) (f y)) -> number_ok (a h) (x f).

Lemma surely_ok {A X} (R : A -> X -> Prop) {a x} : R a x ->
  random_ok R (fun h => h a) (Extended.surely x).
Proof. intros Ha h f Hf. now apply Hf. Qed.

(** [masses] is normalised once for all draws, and [support] is its support. *)
Fixpoint draws (masses : nat -> option estimate) support count : random (list nat) := fun h =>
  match count with
  | O => h nil
  | S k => sum_over (fun x =>
      L.lift2 Arithmetic.times (masses x) (draws masses support k (fun l => h (x :: l)))) support
  end.

Lemma draws_ok {n : space} {masses b d} count : function_ok masses (L.normalize d) ->
  set_ok b (L.support (L.normalize d)) -> forall h f, (forall l, number_ok (h l) (f l)) ->
  number_ok (draws masses b count h) (Extended.draws d count f).
Proof.
  intros Hd Hb. induction count; intros h f Hf; [apply Hf|]. apply sum_over_ok; [|exact Hb].
  intros x. apply multiply_ok; [apply Hd | now apply IHcount].
Qed.

Definition empirical_ok {n : space} l : function_ok _ (Extended.empirical l) :=
  tabulate_ok (fun x => on2 divide_ok (whole_ok (Z.of_nat (count_occ Nat.eq_dec l x)))
    (whole_ok (Z.of_nat (length l)))).
Definition empirical {n : space} l :=
  table None (fun x =>
    divide (whole (Z.of_nat (count_occ Nat.eq_dec l x))) (whole (Z.of_nat (length l)))).

Definition draw_count {n : space} masses size :=
  match is_reward masses, integer_of size with
  | Known true, Some z => if (1 <=? z)%Z then Some (Z.to_nat z) else None
  | _, _ => None
  end.

Lemma draw_count_ok {n : space} {masses p b size} : function_ok masses p -> number_ok b size ->
  exactly (draw_count masses b) (L.provided (L.is_reward p) (L.pool_of size)).
Proof.
  intros Hp%is_reward_ok Hb%integer_of_ok. unfold draw_count, L.pool_of.
  destruct is_reward as [[]| |]; try easy. destruct integer_of; [|easy]. rewrite Hp, Hb.
  cbn [L.provided L.choose L.bind]. now case Z.leb.
Qed.

Definition sample {n : space} {A} a size (rest : (nat -> option estimate) -> random A) : random A :=
  fun h => let masses := normalize a in
  L.bind (draw_count masses size) (fun count =>
    draws masses (support masses) count (fun l => rest (empirical l) h)).

Lemma sample_ok {n : space} {A X} (R : A -> X -> Prop) {a d b size r rest} :
  function_ok a d -> number_ok b size ->
  (forall c s, function_ok c s -> random_ok R (r c) (rest s)) ->
  random_ok R (sample a b r) (Extended.sample d size rest).
Proof.
  intros Ha%normalize_ok Hb Hrest h f Hf. unfold sample, Extended.sample. cbv zeta.
  generalize (draw_count_ok Ha Hb). destruct draw_count; [intros -> | easy].
  apply (draws_ok _ Ha (support_ok Ha)). intros l. apply Hrest; [apply empirical_ok | exact Hf].
Qed.

Fixpoint extend {A} (step : A -> option estimate -> random A) count t (path : nat -> A)
    : random (nat -> A) := fun h =>
  match count with
  | O => h path
  | S k => step (path t) (whole (Z.of_nat t)) (fun next =>
      extend step k (S t) (fun u => if u <=? t then path u else next) h)
  end.

Definition max_round a b :=
  L.bind (integer_of a) (fun y => L.bind (integer_of b) (fun z => whole (Z.max y z))).

Lemma max_round_ok {a t b u} : number_ok a t -> number_ok b u ->
  number_ok (max_round a b) (Extended.max_round t u).
Proof.
  intros Ha%integer_of_ok Hb%integer_of_ok.
  unfold max_round, Extended.max_round, Extended.round_index.
  destruct (integer_of a); [|exact I]. destruct (integer_of b); [|exact I].
  rewrite Ha, Hb. apply whole_ok.
Qed.

Definition mean {A} (start : A) step last h :=
  L.bind (integer_of last) (fun last => extend step (Z.to_nat last) 0 (fun _ => start) h).

Lemma mean_ok {A X} (R : A -> X -> Prop) {a start r step b last h f} : R a start ->
  (forall c x, R c x -> forall d t, number_ok d t -> random_ok R (r c d) (step x t)) ->
  number_ok b last -> (forall c path, sequence_ok R c path -> number_ok (h c) (f path)) ->
  number_ok (mean a r b h) (Extended.mean start step last f).
Proof.
  intros Ha Hstep Hb%integer_of_ok Hf. unfold mean, Extended.mean, Extended.round_index.
  destruct integer_of as [z|]; [rewrite Hb | easy]. cbn [L.bind].
  assert (Hpath : sequence_ok R (fun _ => a) (fun _ => start)) by now intros t.
  revert Hpath. generalize (fun _ : nat => a) (fun _ : nat => start) O.
  induction (Z.to_nat z) as [|k IH]; intros c path t Hpath; [now apply Hf|].
  apply Hstep; [apply Hpath | apply whole_ok |]. intros d next Hnext. apply IH.
  intros u. case Nat.leb; [apply Hpath | exact Hnext].
Qed.

End Recurrences.
