#include "certificates/coq/statement.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"
#include "tests/certificates/coq/coq_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

WitnessValue make_function_value(const std::string& name, const std::vector<std::string>& values) {
  return {name, values, true};
}
WitnessValue make_scalar_value(const std::string& name, const std::string& text) {
  return {name, {text}};
}

Certificate make_refutation(const std::string& source, InstanceProof instance = {}) {
  const Claim claim = read_claim({"test", source});
  instance.states = std::max(instance.states, claim.states.min_count);
  return {claim.name, source, Finding::refuted, claim.conclusions.size() - 1, instance};
}

/// Refutes `formula` for all K and M from 10^5 on, at a precision that has expansions in 1 / K.
Certificate make_large_pool_refutation(const std::string& name, const std::string& formula) {
  return make_refutation(
      fmt::format("claim {}\npool K, M\nassume large(K, M)\nshow {}", name, formula),
      {1,
       {make_scalar_value("K", "100000"), make_scalar_value("M", "100000")},
       {"K", "M"},
       {1280}});
}

coq::Export export_certificate(const Certificate& certificate) {
  Budget budget;
  return coq::export_certificate(verify(certificate, budget), budget);
}

const std::string game_model = R"(
model game
  reward r, s
  dist   p0
  pool   K, M
  loop   p from p0: curate(curate(p, r, K), s, M)
  let    A = argmax(r)
)";

InstanceProof make_disjoint_game(const std::string& K, const std::string& M) {
  return {3,
          {make_function_value("r", {"log(5)", "log(5)", "log(4)"}),
           make_function_value("s", {"log(2)", "0", "log(8)"}),
           make_function_value("p0", {"1/3", "1/3", "1/3"}), make_scalar_value("K", K),
           make_scalar_value("M", M)}};
}

InstanceProof mark_pools_unbounded(InstanceProof instance) {
  instance.unbounded = {"K", "M"};
  return instance;
}

InstanceProof add_trap_fact(InstanceProof instance, const std::string& loop, long leader) {
  instance.facts = {{LoopFact::Rule::trap, loop, 0, leader}};
  return instance;
}

InstanceProof set_horizon(InstanceProof instance, long horizon) {
  instance.horizon = horizon;
  return instance;
}

Certificate make_owner_loss_certificate() {
  return make_refutation(game_model + R"(
claim owner_wins "a title with (* and *) and ' in it" # and a " in a comment
  use    game
  assume disjoint(r, s) and support(p0) == X and large(K, M)
  assume argmax(s on A) != A
  show   decays(p, X - A))",
                         add_trap_fact(mark_pools_unbounded(make_disjoint_game("2", "2")), "p", 3));
}

using Export = CoqTest;

// Coq refutes `not F` only by proving F, so these compare its semantics of each operation with the
// reference interpreter's.
TEST_F(Export, CoqMatchesInterpreterOnEachOperation) {
  std::istringstream true_formulas(R"(
0.1 + 0.2 == 0.3 and 1.5e-3 * 1e3 == 3/2 and 10^400 / 10^399 == 10 and -0 == 0
-2^2 == -4 and (-2)^3 == -8 and 0^0 == 1 and 2^-1 == 1/2 and 2^3^2 == 512 and 0^(1/2) == 0
8 - (3 - 1) == 6 and 8 / (4 / 2) == 4 and 8 - 3 - 1 == 4 and - -1 == 1 and (2^3)^2 == 64
exp(log(3) - log(2)) == 3/2 and log(8) / log(4) == 3/2 and log(exp(2)) == 2
sqrt(9/4) == 3/2 and sqrt(2)^2 == 2 and 8^(2/3) == 4 and exp(1) * exp(2) == exp(3)
2.718281828459045235 < exp(1) < 2.718281828459045236 and log(6) == log(2) + log(3)
floor(-1/2) == -1 and ceil(0.07 * 100) == 7 and ceil(exp(1)) == 3 and floor(-log(3)) == -2
abs(-3) == 3 and min(1, 2, 0) == 0 and max(log(2), 1/2) == log(2)
binomial_cdf(4, 1/3, 1.5) == 48/81 and binomial_cdf(2, 1, 1) == 0 and binomial_cdf(2, 0, -1) == 0
1 < inf and inf <= inf and not inf < inf and inf != 2 and not inf <= 2
(1 > 2 implies 1 / 0 > 0) and (1 < 2 or log(0) > 0) and (if 1 < 2 then 3 else sqrt(-1)) == 3
(forall k in 1/2..3: k >= 1) and (exists k in 0..5: 1 / k == 1/5) and (forall k in 2..1: 1 < 0)
(exists t: 2^t > 100) and (forall t: 1 < 2)
[1, 2] + 1 == [2, 3] and 2^[1, 2] > [1, 3] and -[1, 2] <= 0 and max([1, 4], 2) == [2, 4]
binomial_cdf(1, [1/2, 1/4], 0) == [1/2, 3/4] and [1, 2] != [1, 3] and exp([0, 0]) == 1
argmax([1, 3, 3]) == X - {state(1)} and argmin([1, 3, 3] on X - {state(1)}) > {state(2)}
sum([1, 2, 4] on {state(1), state(3)}) == 5 and min([3, 2, 4]) == 2 and size(X & empty) == 0
[x in support([0, 1, 2]): [5, 6, 7](x)] == [0, 6, 7] and [x in X: 2] == 2
(forall k in 1..2: [1, 2, 3](state(k)) < [1, 2, 3](state(k + 1))) and state(2) in X | empty
size({x in X: exists y in X: x != y and [1, 1, 2](x) == [1, 1, 2](y)}) == 2
(if 1 > 2 then X else empty) == empty and (if 1 < 2 then [1, 2] else 0) == [1, 2]
(if 1 < 2 then state(2) else state(1)) in argmax([1, 2]) and (if 1 < 2 then 0 < 1 else 1 < 0)
normalize([1, 3]) == [1/4, 3/4] and E([0, 2], log([0, 1])) == 0 and Var([1, 1], [0, 2]) == 1
entropy([1, 1]) == log(2) and KL([1, 0], [1, 1]) == log(2) and TV([1, 0], [1, 3]) == 3/4
Cov([1, 1], [0, 2], [2, 0]) == -1 and win_rate([1, 1], [1, 1], [0, 1]) == 1/2
perfect([1, 0], [2, 0]) and disjoint([1, 0], [0, 1]) and nested([1, 0], [1, 1])
partial([1, 1, 0], [1, 0, 1]) and condition([1, 1, 2], argmax([0, 1, 1])) == [0, 1/3, 2/3]
H([1, 1], [log(2), 0], 2) == [7/6, 5/6] and H([1, 1], [1 + log(2), 1], 1) == 1
curate(curate([1, 1], [log(2), 0], 2), [0, log(2)], 2) == [217/432, 215/432]
E([1, 2, 0, 3], H([1, 2, 0, 3], log([1, 2, 3, 2]), 7)) == 1
H([1, 1], [log(2), 0], inf) == [4/3, 2/3] and curate([1, 1], [log(2), 0], inf) == [2/3, 1/3]
best_of([1, 1, 2], [0, 1, 1], 2) == [1/16, 5/16, 5/8]
best_of([1, 1, 0], [0, 1, 2], inf) == [0, 1, 0]
0.5 < binomial_cdf(10^4, 2/5, 4000) < 0.51 and binomial_cdf(2000, 1/2, 200) < 1e-100
sum([1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]) == 63
1.4621 < H([1, 1], [1, 0], 10^9)(state(1)) < 1.4622
)");
  std::vector<coq::Export> exports;
  for (std::string formula; std::getline(true_formulas >> std::ws, formula);) {
    SCOPED_TRACE(formula);
    exports.push_back(export_certificate(make_refutation(
        fmt::format("claim row{}\nshow not ({})", exports.size() + 1, formula), {.horizon = 7})));
  }
  expect_proved(exports);
}

TEST_F(Export, CoqAcceptsRefutationsWithVariablesLoopsAndLargePools) {
  const auto make_game_refutation = [](const std::string& lines, const InstanceProof& instance) {
    return make_refutation(game_model + lines, instance);
  };
  const std::vector<Certificate> certificates{
      make_refutation(
          R"(
claim names_that_coq_uses
  states 2..3
  real   fun in (0, 1)
  real   n, least
  int    Z in -3..3
  state  holds
  subset set
  let    forall_in = [x in X: if x in set then fun else Z]
  assume holds in set and n == least
  show   1 < 2
  show   forall x in X: forall x' in {x in X: x == holds}: forall_in(x) >= forall_in(x'))",
          {3,
           {make_scalar_value("fun", "sqrt(2) / 2"), make_scalar_value("n", "1"),
            make_scalar_value("least", "1"), make_scalar_value("Z", "-2"),
            make_scalar_value("holds", "state(3)"),
            make_scalar_value("set", "{state(1), state(3)}")}}),
      make_refutation(R"(
claim pinned_variables
  dist   p
  pool   K, M
  state  y
  real   a, b
  fix    a = b + 1
  fix    p = [1, 3]
  fix    K = inf
  fix    M = 3
  fix    y = state(2)
  assume K >= M
  show   curate(curate(p, [0, a], K), [0, b], M)(y) <= p(y))",
                      {2, {make_scalar_value("b", "1/2")}}),
      make_game_refutation("claim a_late_round\nuse game\nshow forall t: p[t](A) >= 1e-12",
                           set_horizon(make_disjoint_game("2", "3"), 60)),
      make_game_refutation("claim a_long_pool\nuse game\nshow forall t: p[t + 1](A) >= p[t](A) / 2",
                           set_horizon(make_disjoint_game("30", "30"), 3)),
      make_game_refutation(
          "claim a_loop_with_rounds\nuse game\nloop q from p0: (t + 1) * q + best_of(q, r, 2)\n"
          "show forall t in 0..3: q[t](A) <= 0.8",
          make_disjoint_game("2", "2")),
      make_game_refutation("claim one_large_round\nuse game\nassume large(K, M) and K >= 3\n"
                           "show p[2](A) >= K * M / ((K + 1) * (M + 1)) / 2",
                           mark_pools_unbounded(make_disjoint_game("1000", "1000"))),
      make_game_refutation(
          "claim the_limit\nuse game\nassume large(K, M)\n"
          "show limit(p) == condition(p0, argmax(s on A))",
          add_trap_fact(mark_pools_unbounded(make_disjoint_game("2", "5")), "p", 3)),
      make_game_refutation(
          "claim tied_leaders\nuse game\nloop q from p0: curate(q, r, K)\n"
          "assume decays(q, X - A)\nshow limit(q) != [1/2, 1/2, 0]",
          add_trap_fact(mark_pools_unbounded(make_disjoint_game("2", "2")), "q", 1)),
      make_game_refutation(
          "claim a_product_of_weights\nuse game\nassume large(K, M)\n"
          "loop q from p0: H(q, r, K) * q * H(q, s, M)\nshow decays(q, X - A)",
          add_trap_fact(mark_pools_unbounded(make_disjoint_game("2", "2")), "q", 3)),
      make_game_refutation(
          "claim an_infinite_pool\nuse game\nloop q from p0: curate(normalize(2 * q * "
          "exp(r)), s, inf)\n"
          "show limit(q)(A) == 1",
          add_trap_fact(make_disjoint_game("2", "2"), "q", 3)),
  };
  std::vector<coq::Export> exports;
  for (const Certificate& certificate : certificates) {
    SCOPED_TRACE(certificate.claim);
    exports.push_back(export_certificate(certificate));
  }
  expect_proved(exports);
}

TEST_F(Export, CoqAcceptsMarginsThatTendToZeroAsPoolsGrow) {
  std::istringstream false_formulas(R"(
K / (K + 1) >= 1 or 1 / K + 1 / M <= 1 / (K * M)
exp(1 / K) <= 1 + 1 / K or K * log(1 + 1 / K) >= 1 or K * (sqrt(1 + 1 / K) - 1) >= 1/2
curate(curate([1, 1], log([1, 3]), K), log([1, 3]), M)(state(2)) >= 9/10
curate([1, 1], log([1, 2]), K + 1)(state(2)) <= curate([1, 1], log([1, 2]), K)(state(2))
E(best_of([1, 1], [0, 1], K), [0, 1]) < 1/2
)");
  std::vector<coq::Export> exports;
  for (std::string formula; std::getline(false_formulas >> std::ws, formula);) {
    SCOPED_TRACE(formula);
    exports.push_back(export_certificate(
        make_large_pool_refutation(fmt::format("row{}", exports.size() + 1), formula)));
  }
  expect_proved(exports);
}

TEST_F(Export, CoqKeepsPrecisionInSlowLoopOnTwoStates) {
  // An error that doubled in each round would exceed the 1,024 bits of Coq's last attempt.
  expect_proved({export_certificate(
      make_refutation("claim slow\nloop q from [1, 1]: curate(q, log([1, 1.0001]), 2)\n"
                      "show q[1100](state(1)) >= 1/2"))});
}

TEST_F(Export, TheCommandPrintsOneFileWhoseLastTheoremNegatesTheClaim) {
  write_file("c.json", to_json(make_owner_loss_certificate()));
  const ProcessResult outcome = run_trilemma("export c.json --coq");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("forall (K M : Z), (2 <= K)%Z -> (2 <= M)%Z ->"));
  EXPECT_THAT(outcome.out, HasSubstr(R"(Theorem owner_wins_is_false : ~ (
  forall n : space, (2 <= n)%nat ->
  forall (r s p0 : function),
  exists least : Z,
  forall (K M : Z), (least <= K)%Z -> (least <= M)%Z ->
  holds (is_reward r) ->
  holds (is_reward s) ->
  holds (is_dist p0) ->
  holds (is_pool K) ->
  holds (is_pool M) ->
  let A : set := argmax r X in
  (* disjoint(r, s) *)
  holds (same_set (A :&: argmax s X) empty) ->
  (* support(p0) == X *)
  holds (same_set (support p0) X) ->
  (* argmax(s on A) != A *)
  holds (~ same_set (argmax s A) A) ->
  let p : process := loop p0 (fun p t => curate (curate p r K) s M) in
  (* decays(p, X - A) *)
  holds (decays p (X :-: A))).
)"));
  expect_proved(outcome.out, {"owner_wins_is_false"});
  EXPECT_THAT(run_trilemma("export c.json --coq --json").out,
              HasSubstr(R"("theorem": "owner_wins_is_false")"));
}

TEST_F(Export, UndefinedFormulaNeitherHoldsNorFailsInCoq) {
  expect_proved(coq::render_module("Weights") + coq::render_module("Loop") +
                    coq::render_module("Language") + R"(
Import Reals List Lra Classical Language Language.Language.
Local Open Scope Z_scope.
Local Open Scope claim_scope.
Lemma no_value : let n : space := 2%nat in Forall (fun f : formula => f = None)
  ((1 / 0 == 0) :: (0 * log 0 <= 0) :: (~ (sqrt (-(1)) < 5)) :: (max_over (constant 1) empty < 2) ::
   (normalize [[ -(1); 2 ]] 1%nat == 2) :: (1 / 0 == 0 \/ 0 < 1) :: nil).
Proof.
  assert (decide_true : forall P : Prop, P -> decide P = true).
  { unfold decide. intros. now destruct ClassicalDedekindReals.sig_not_dec. }
  assert (decide_false : forall P : Prop, not P -> decide P = false).
  { unfold decide. intros. now destruct ClassicalDedekindReals.sig_not_dec. }
  repeat apply Forall_cons; unfold divide, log, sqrt, normalize, everywhere; simpl;
    rewrite ?decide_true by reflexivity; try (rewrite decide_false by lra); auto.
  unfold for_all. rewrite decide_true; [easy|]. exists O. split; [auto|].
  unfold fails. simpl. now rewrite decide_false by lra.
Qed.)",
                {"no_value"});
}

TEST_F(Export, MeanIgnoresUndefinedRoundsSamplesAndLimitsThatItDoesNotRead) {
  expect_proved(coq::render_theory({"Absorption"}) + R"(
Import Reals List Lra Language Language.Language.
Local Open Scope R_scope.
Lemma fractional_round (start : function) step f :
  Extended.mean start step (Some (1 / 2)) f = f (fun _ => start).
Proof.
  unfold Extended.mean, Extended.round_index, integer_of. cbn [bind].
  now rewrite (Raux.Zfloor_imp 0), decide_false by (simpl; lra).
Qed.
Lemma invalid_sample (n : space) source step q f :
  Extended.advance source None step q f = f (given q (step (constant None))).
Proof. unfold Extended.advance, Extended.sample. now destruct is_reward as [ [] | ]. Qed.
Lemma undefined_start (n := 1%nat : space) source step f v : f (constant None) = Some v ->
  Extended.mean_at_limit (constant None) source None step f = Some v.
Proof.
  assert (missing : forall g, for_all (fun x => In x states) g = g O).
  { intros g. unfold for_all, holds, fails. case decide_spec.
    - now intros (x & [<- | [] ] & ->).
    - intros no_failure. case decide_spec; [intros ->; simpl; auto|].
      destruct (g O) as [ [] | ] eqn:E; [intros []; now intros x [<- | [] ] | | easy].
      destruct no_failure. exists O. simpl. auto. }
  assert (later : forall g, given (constant None) g = constant None).
  { intros g. unfold given, is_reward, forall_in. cbn [X bind]. now rewrite missing. }
  assert (never : forall g k,
    Extended.mean_within source None step g 0%Z k (constant None) = Some 0).
  { intros g k. induction k; cbn [Extended.mean_within]; unfold Extended.is_absorbing;
      rewrite !invalid_sample, later; unfold Extended.is_same, everywhere, forall_in;
      cbn [X bind]; rewrite missing; cbn [constant equal lift2 choose bind whole];
      now rewrite decide_false by lra. }
  intros Hf. unfold Extended.mean_at_limit.
  rewrite Hf, !(Absorption.term_limit_of _ _ _ (never _) (Convergence.constant_tends 0)).
  simpl. rewrite decide_false by lra. f_equal. ring.
Qed.)",
                {"fractional_round", "invalid_sample", "undefined_start"});
}

TEST_F(Export, KindOfPinnedVariableFollowsItsLastParameter) {
  const Claim claim = read_claim({"test", R"(
claim c
  real   a
  int    n in 0..3
  fix    a = 1 / n
  exists int c in 1..n = n
  show   c >= 1)"});
  std::string names;
  for (const auto& entry : coq::order_premises(claim)) {
    if (entry.first.variable != nullptr) names += entry.first.variable->name;
  }
  EXPECT_EQ(names, "nac");
}

TEST_F(Export, VariableDoesNotShadowComparisonOnIndexSet) {
  const Claim claim =
      read_claim({"test", "claim c\nindex I\nreward everywhere on I\nshow everywhere <= 1"});
  EXPECT_THAT(coq::Proposition(claim, claim.conclusions).write_statement(),
              HasSubstr("everywhere (n := I) less_equal everywhere'"));
}

TEST_F(Export, CoqRejectsProofWithTamperedWitness) {
  const std::string file =
      export_certificate(make_refutation("claim small\nreal x\nshow x < 12345",
                                         {1, {make_scalar_value("x", "54321")}}))
          .render_file();
  const ProcessResult outcome = run_coqc(std::regex_replace(file, std::regex("54321"), "4321"));
  EXPECT_NE(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("true = true"));
}

TEST_F(Export, CommandVerifiesCertificateAndPrintsNothingOnError) {
  Certificate forged = make_owner_loss_certificate();
  forged.instance.facts.clear();
  write_file("forged.json", to_json(forged));
  write_file("good.json", to_json(make_owner_loss_certificate()));
  write_file("broken.json", "{");
  for (const auto& [arguments, code] :
       std::vector<std::pair<std::string, int>>{{"forged.json --coq", 1},
                                                {"good.json", 2},
                                                {"broken.json --coq", 2},
                                                {"absent.json --coq", 2}}) {
    const ProcessResult outcome = run_trilemma("export " + arguments);
    EXPECT_EQ(outcome.exit_code, code) << arguments;
    EXPECT_EQ(outcome.out, "");
    EXPECT_NE(outcome.err, "");
  }
}

TEST_F(Export, RejectsUnsupportedCertificatesWithReason) {
  const auto expect_not_exportable = [](const Certificate& certificate, const std::string& reason) {
    EXPECT_THAT([&] { return export_certificate(certificate); },
                ThrowsMessage<InputError>(HasSubstr(reason)));
  };
  expect_not_exportable({"c", "claim c\nshow binomial_cdf(2, 3, 1) > 0", Finding::undefined},
                        "no rule by which this binomial_cdf has no value");
  expect_not_exportable(
      make_large_pool_refutation("c", "H([1, 1], [1, 0], K) == H([1, 1], [1, 0], inf)"),
      "two inexact coefficients");
  expect_not_exportable(make_large_pool_refutation("c", "log(K + 1) <= log(K)"), "terms in log K");
  expect_not_exportable(make_refutation("claim c\nshow not forall t: t >= 0"),
                        "true in every round");
  expect_not_exportable(make_refutation("claim c\nshow forall k in 1..10^6: k < 10^6"), "too long");
  for (const char* tie : {"h(state(1)) < h(state(2))", "h(state(1)) - h(state(2)) < 0"}) {
    expect_not_exportable(
        make_refutation(std::string("claim c\nlet h = H([1, 2, 3], [1, 1, 0], 2)\nshow ") + tie),
        "tie between two inexact");
  }
  expect_not_exportable(
      make_refutation("claim c\nloop q from [1, 1]: sample(q, 2)\nint k\nfix k = 0\n"
                      "show mean(if k > 0 then q[1 / k] else q[1]) > 1"),
      "round that is not an integer");
  expect_not_exportable(
      make_refutation("claim c\nint N\nfix N = 0\n"
                      "loop q from [1, 1]: if N > 0 then sample(q, N) else [1, 0]\n"
                      "show mean(limit(q)) > 1"),
      "undefined round or sample");
  expect_not_exportable(make_refutation("claim c\nsequence a from [1, 0]: sample(a, 1)\n"
                                        "show mean(limit(a)) > 1"),
                        "limit of a random sequence");
  expect_not_exportable(make_refutation("claim c\nstates 1025\nshow size(X) < 0"),
                        "more than 1024 states");
  expect_not_exportable(make_refutation("claim c\nshow (if 1 < 2 then inf else 0) < 0"),
                        "inf only");
  expect_not_exportable(make_refutation("claim c\nlet h = H([1, 1], [1, 0], 10^5)\n"
                                        "show abs(E([1, 1], h) - 1) > 1e-13"),
                        "too many multisets");
  expect_not_exportable(make_large_pool_refutation("c", "H([1, 1], [1, 0], max(K, 3)) > 2"),
                        "computed from a large pool");
  expect_not_exportable(make_refutation("claim c\nshow binomial_cdf(10^8, 1/2, 10^6) > 1/2"),
                        "binomial_cdf(...) needs more than");
  expect_not_exportable(
      make_refutation("claim c\nloop q from [1, 1, 1]: curate(q, [1e-3, 0, 0], 2)\n"
                      "show q[1500](state(1)) < 0"),
      "round 1500 of a loop");
  expect_not_exportable(make_refutation("claim c\nloop p from [9, 1]: best_of(p, [1, 0], 2)\n"
                                        "show decays(p, {state(1)})",
                                        {.facts = {{LoopFact::Rule::trap, "p", 2, 1}}}),
                        "the trap rule");
}

}  // namespace
}  // namespace trilemma::testing
