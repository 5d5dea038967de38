// Each rejected proof here violates one side condition, and meets all others.

#include "certificates/rules/general/replay.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <map>

#include "certificates/parsing/term_reader.hpp"
#include "certificates/terms/formulas.hpp"
#include "core/language/reader.hpp"
#include "tests/certificates/general/term_generator.hpp"
#include "tests/soundness/case_runner.hpp"

namespace trilemma::general {
namespace {

using ::testing::HasSubstr;

/// Writes a proof node by node. The variables of the claim are named as the test variables are.
class ManualProof {
 public:
  explicit ManualProof(const std::string& claim_body)
      : claim_(read_claim({"claim", "claim manual\n" + claim_body})),
        store_(claim_.states.min_count) {}

  std::size_t add_term(Ref term) {
    if (indices_.contains(term)) return indices_.at(term);
    std::string text(get_form_signatures()[static_cast<std::size_t>(term->form)].name);
    if (term->form == Form::variable) {
      text += fmt::format(" {} {}", sort_names.at(static_cast<int>(term->sort)),
                          sign_names.at(static_cast<int>(term->sign)));
    }
    if (!term->name.empty()) text += " " + term->name;
    for (const Ref arg : term->args) text += fmt::format(" ${}", add_term(arg));
    if (term->form == Form::polynomial) text += " 0";
    for (const auto& [monomial, coefficient] : term->value) {
      text += fmt::format(" + {}/{}", coefficient.get_numerator(), coefficient.get_denominator());
      for (const auto& [atom, exponent] : monomial->factors)
        text += fmt::format(" ${}^{}", add_term(atom), exponent);
    }
    proof.terms.push_back(text);
    return indices_[term] = proof.terms.size() - 1;
  }

  std::size_t add_node(const std::string& rule, Ref conclusion, const std::vector<Ref>& args = {},
                       const std::vector<std::size_t>& children = {}) {
    GeneralProof::Node node{rule, add_term(conclusion), {}, children};
    for (const Ref arg : args) node.arguments.push_back(add_term(arg));
    proof.nodes.push_back(node);
    return proof.nodes.size() - 1;
  }

  /// Assumes all hypotheses, and derives each goal by `logic` from all assumptions of the claim.
  void add_logic_roots(const std::vector<std::string>& choices) {
    for (std::size_t i = 0; i < claim_.hypotheses.size(); ++i) proof.hypotheses.push_back(i);
    const ClaimGoals goals = derive_claim_goals(
        claim_, std::vector(claim_.hypotheses.size(), true), [&](const Variable&, Elaborator&) {
          const Ref value = parse_term(choices.at(proof.choices.size()));
          proof.choices.push_back(add_term(value));
          return value;
        });
    std::vector<std::size_t> assumptions;
    for (const ClaimItem& item : goals.items) {
      if (item.role == ClaimItem::Role::assumption)
        assumptions.push_back(add_node("assume", item.formula));
    }
    for (const ClaimItem& item : goals.items) {
      if (item.role != ClaimItem::Role::goal) continue;
      const bool is_trivial = item.formula == make_true();
      proof.roots.push_back(add_node("logic", item.formula, {},
                                     is_trivial ? std::vector<std::size_t>() : assumptions));
    }
  }

  /// "accepted", or the reason for the rejection.
  [[nodiscard]] std::string replay_nodes() const {
    try {
      const TestStore store(claim_.states.min_count);
      replay_proof(claim_, proof);
      return "accepted";
    } catch (const UnsupportedClaim& error) {
      return error.what();
    }
  }

  /// As replay_nodes, with the last node as the only root.
  std::string replay_last_node() {
    proof.roots = {proof.nodes.size() - 1};
    return replay_nodes();
  }

  GeneralProof proof;

 private:
  Claim claim_;
  TestStore store_;
  std::map<Ref, std::size_t> indices_;
};

TEST(Replay, GeneralizesOverAFreshEigenvariable) {
  ManualProof manual("reward f\nshow forall z in X: f(z)^2 - 2 * f(z) + 1 >= 0");
  const Ref predicate = parse_lambda("x", "f(x)^2 - 2 * f(x) + 1 >= 0");
  const Ref z = make_variable("'z", Sort::state);
  const std::size_t child = manual.add_node(
      "quadratic", apply_lambda(predicate, z),
      {make_number(1), make_number(-2), make_number(1), apply_lambda(parse_term("f"), z)});
  manual.add_node("generalize", make_quantifier(Form::all, predicate), {predicate, z}, {child});
  EXPECT_EQ(manual.replay_last_node(), "accepted");
  manual.proof.nodes.back().children.clear();
  EXPECT_THAT(manual.replay_last_node(), HasSubstr("the children do not prove the predicate"));
}

TEST(Replay, RejectsAnEigenvariableInAnAssumption) {
  // f('z) > 0 would imply that f is positive everywhere.
  ManualProof manual("show 1 > 0");
  const Ref predicate = parse_lambda("x", "f(x) > 0");
  const Ref z = make_variable("'z", Sort::state);
  const std::size_t assumed = manual.add_node("assume", apply_lambda(predicate, z));
  const std::size_t child = manual.add_node("logic", apply_lambda(predicate, z), {}, {assumed});
  manual.add_node("generalize", make_quantifier(Form::all, predicate), {predicate, z}, {child});
  manual.add_node("logic", make_true());
  EXPECT_THAT(manual.replay_last_node(), HasSubstr("not fresh"));
}

TEST(Replay, RejectsAnEigenvariableInThePredicate) {
  // f('z) >= f('z) would imply that 'z minimises f.
  ManualProof manual("show 1 > 0");
  const Ref z = make_variable("'z", Sort::state);
  const Ref predicate = substitute(parse_lambda("x", "f(x) >= f(y)"), get_test_variable("y"), z);
  manual.add_node("generalize", make_quantifier(Form::all, predicate), {predicate, z});
  manual.add_node("logic", make_true());
  EXPECT_THAT(manual.replay_last_node(), HasSubstr("not fresh"));
}

TEST(Replay, RejectsAnEigenvariableOfANarrowerRange) {
  const auto generalize_predicate = [](const char* name, const char* text, Sort sort, Sign sign) {
    ManualProof manual("show 1 > 0");
    const Ref predicate = parse_lambda(name, text);
    manual.add_node("generalize", make_quantifier(Form::all, predicate),
                    {predicate, make_variable("'v", sort, sign)});
    manual.add_node("logic", make_true());
    return manual.replay_last_node();
  };
  EXPECT_THAT(generalize_predicate("a", "a >= 0", Sort::real, Sign::nonnegative),
              HasSubstr("not an eigenvariable"));
  EXPECT_THAT(generalize_predicate("a", "ceil(a) <= a", Sort::integer, Sign::unknown),
              HasSubstr("not an eigenvariable"));
}

TEST(Replay, ALargePoolExceedsEachConstantButNotAllRounds) {
  const auto prove_above = [](const std::string& name, bool is_generalized) {
    ManualProof manual(is_generalized ? "pool K\nassume large(K)\nshow forall t: K > t"
                                      : "pool K\nint m\nassume large(K)\nshow K > m");
    const Ref variable =
        make_variable(name, Sort::integer, is_generalized ? Sign::nonnegative : Sign::unknown);
    const Polynomial excess = parse_term("K")->value - Polynomial::from_atom(variable);
    const std::size_t child = manual.add_node("large", make_greater(excess), {make_number(excess)});
    if (is_generalized) {
      const Ref predicate = parse_lambda("t", "K > t");
      manual.add_node("generalize", make_quantifier(Form::all, predicate), {predicate, variable},
                      {child});
    }
    return manual.replay_last_node();
  };
  EXPECT_EQ(prove_above("m", false), "accepted");
  EXPECT_THAT(prove_above("m", true), HasSubstr("not an eigenvariable"));
  EXPECT_THAT(prove_above("'m", true), HasSubstr("infinitely many values"));
}

TEST(Replay, OnlyThePoolsOfLargeAreLarge) {
  ManualProof manual("pool K, M\nassume large(M)\nshow K > 3");
  manual.add_node("large", parse_term("K > 3"), {parse_term("K - 3")});
  EXPECT_THAT(manual.replay_last_node(), HasSubstr("does not follow"));
}

TEST(Replay, AnAxiomNeedsItsPremise) {
  ManualProof manual("real a, b\nassume a > 1\nassume b > 1\nshow (a - 1) * (b - 1) > 0");
  manual.proof.hypotheses = {0, 1};
  const Ref signed_a = to_value(make_variable("a", Sort::real, Sign::positive));
  const Ref signed_b = to_value(make_variable("b", Sort::real, Sign::positive));
  const Polynomial left = signed_a->value - 1;
  const Polynomial right = signed_b->value - 1;
  const std::size_t first = manual.add_node("assume", make_greater(left));
  const std::size_t second = manual.add_node("assume", make_greater(right));
  manual.add_node("product", make_greater(left * right), {make_number(left), make_number(right)},
                  {first, second});
  EXPECT_EQ(manual.replay_last_node(), "accepted");
  manual.proof.nodes.back().children.pop_back();
  EXPECT_THAT(manual.replay_last_node(), HasSubstr("does not follow"));
}

TEST(Replay, DischargeTurnsOneAssumptionIntoAPremise) {
  const auto discharge_assumption = [](const std::string& discharged, const std::string& goal) {
    ManualProof manual("real a, b\nshow " + goal);
    const std::size_t child = manual.add_node("assume", parse_term("a > 0"));
    manual.add_node("discharge", parse_term(goal), {parse_term(discharged)}, {child});
    return manual.replay_last_node();
  };
  EXPECT_EQ(discharge_assumption("a > 0", "a > 0 implies a >= 0"), "accepted");
  EXPECT_THAT(discharge_assumption("a > 0", "a > 0"), HasSubstr("does not follow"));
  EXPECT_THAT(discharge_assumption("b > 0", "b > 0 implies a > 0"),
              HasSubstr("rests on an assumption"));
}

TEST(Replay, RejectsInvalidIndicesAndRoots) {
  using Edit = void (*)(GeneralProof&);
  const std::vector<std::pair<Edit, std::string>> edits{
      {[](GeneralProof&) {}, "accepted"},
      {[](GeneralProof& proof) { proof.roots = {0}; }, "another formula"},
      {[](GeneralProof& proof) { proof.roots = {}; }, "no earlier entry"},
      {[](GeneralProof& proof) { proof.roots = {9}; }, "no earlier entry"},
      {[](GeneralProof& proof) { proof.roots.push_back(0); }, "more roots or choices"},
      {[](GeneralProof& proof) { proof.choices = {0}; }, "more roots or choices"},
      {[](GeneralProof& proof) { proof.hypotheses = {}; }, "rests on an assumption"},
      {[](GeneralProof& proof) { proof.hypotheses = {0, 1}; }, "no such hypothesis"},
      {[](GeneralProof& proof) { proof.nodes.back().children = proof.roots; }, "no earlier entry"},
      {[](GeneralProof& proof) { proof.nodes.back().children = {}; }, "does not follow"},
      {[](GeneralProof& proof) { proof.nodes.back().conclusion = 99; }, "no earlier entry"},
      {[](GeneralProof& proof) { proof.nodes.back().conclusion = 0; }, "no formula"},
      {[](GeneralProof& proof) { proof.nodes.back().arguments = {99}; }, "no earlier entry"},
      {[](GeneralProof& proof) { proof.nodes.back().arguments = {0}; }, "wrong types"},
      {[](GeneralProof& proof) { proof.nodes.back().rule = "discharge"; }, "wrong types"},
      {[](GeneralProof& proof) { proof.nodes.back().rule = "generalize"; }, "wrong types"},
      {[](GeneralProof& proof) { proof.nodes.back().rule = "obvious"; }, "not a known rule"},
      {[](GeneralProof& proof) { proof.nodes.back().rule = "assume"; }, "rests on an assumption"},
  };
  for (const auto& [apply_edit, expected] : edits) {
    ManualProof manual("real a, b\nassume a > b\nshow a >= b");
    manual.add_logic_roots({});
    apply_edit(manual.proof);
    EXPECT_THAT(manual.replay_nodes(), HasSubstr(expected));
  }
}

TEST(Replay, TheGoalsAndAssumptionsAreThoseOfTheClaim) {
  struct Case {
    std::string claim_body;
    std::string expected;
    std::vector<std::string> choices;
  };
  const std::string open = "does not follow";
  const std::string enumeration = "\nshow forall z in X: z == state(1) or z == state(2)";
  const std::vector<Case> cases{
      // Signs that hypotheses state.
      {"real a\nassume a > 0\nshow a^3 > 0", "accepted"},
      {"real a\nassume a >= 1\nshow a^3 > 0", "accepted"},
      {"real a\nassume a >= 0\nshow a^3 >= 0", "accepted"},
      {"real a\nassume a >= 0\nshow a > 0", open},
      {"real a\nassume a < 1\nshow a > 0", open},
      {"real a\nassume a > -1\nshow a >= 0", open},
      {"real a, b\nassume b > 0\nshow a > 0", open},
      {"real a, b\nassume a > b\nshow a > 0", open},
      {"real a\nassume 1 > 0 or a > 0\nshow a > 0", open},
      {"dist p\nassume support(p) == X\nshow p^2 > 0", "accepted"},
      {"dist p, q\nassume support(q) == X\nshow p > 0", open},
      {"dist p\nsubset A\nassume support(p) == A\nshow p > 0", open},
      {"dist p\nassume support(p) <= X\nshow p > 0", open},
      {"reward f\nassume indicator(X) == f\nshow f > 1", open},
      {"reward f\nassume argmax(f) == X\nshow f > 0", open},
      {"reward f\nassume -f == -f\nshow f > 0", open},
      // The space.
      {"states 2" + enumeration, "accepted"},
      {"states 2..3" + enumeration, open},
      // Fixed variables.
      {"int m\npool K\nfix K = m\nshow m >= 2", "accepted"},
      {"int m, n\nfix n = m\nshow m >= 2", open},
      // Values, as a goal and as a hypothesis.
      {"real a\nshow 0 * (1 / a) == 0", open},
      {"real a\nassume 1 / a > a\nshow 0 * (1 / a) == 0", "accepted"},
      {"reward f\nshow forall z in X: 0 * log(f(z)) == 0", open},
      {"reward f\nassume exists z in X: log(f(z)) > 1\nshow f > 0", open},
      {"reward f\nreal a\nfix a = if (exists z in X: log(f(z)) > 1) then 1 else 0\nshow f > 0",
       open},
      {"real a\nshow a^2 >= 0\nshow a >= 0", open},
      // Existential variables.
      {"real a\nexists real b\nshow b > a", "accepted", {"a + 1"}},
      {"exists real b\nreal a\nshow b > a", "depends on a later variable", {"a + 1"}},
      {"exists int m\nshow 2 * m == 1", "not of its kind", {"1/2"}},
      {"exists real b\nshow b == b", "not of its kind", {"state(1)"}},
      {"exists pool K\nshow K < 3", "accepted", {"2"}},
      {"exists pool K\nshow K < 2", open, {"1"}},
      {"states 2\nexists dist p\nshow p(state(1)) == 1", "accepted", {"[1, 0]"}},
      {"states 2\nexists dist p\nshow p(state(1)) == 2", open, {"[2, 0]"}},
      {"states 2\nexists dist p\nshow p(state(1)) == 2", open, {"[2, -1]"}},
      {"exists real b in (0, 1)\nshow b > 1", open, {"2"}},
      {"exists real b\nassume forall z in X: b / b >= 0\nshow b == 0", open, {"0"}},
      {"exists real b in (0, 1)\nreal a\nassume a < a\nshow b > 1", "above its goal", {"2"}},
      {"pool K\nexists real b\nassume large(K)\nshow b > K", "large pools", {"K + 1"}},
  };
  for (const auto& [claim_body, expected, choices] : cases) {
    std::string result;
    try {
      ManualProof manual(claim_body);
      manual.add_logic_roots(choices);
      result = manual.replay_nodes();
    } catch (const UnsupportedClaim& error) {
      result = error.what();
    }
    EXPECT_THAT(result, HasSubstr(expected)) << claim_body;
  }
}

TEST(Replay, AHypothesisThatIsNotAssumedGivesNoSign) {
  ManualProof manual("real a\nassume a > 0\nshow a^3 > 0");
  manual.add_logic_roots({});
  manual.proof.hypotheses.clear();
  EXPECT_THAT(manual.replay_nodes(), HasSubstr("another formula"));
}

TEST(Replay, RejectsMalformedTerms) {
  const auto read_last_term = [](const std::string& text) -> std::string {
    const TestStore store;
    try {
      return describe_term(
          read_terms({"variable real any a", "polynomial 1 $0", "variable state any x", text})
              .back());
    } catch (const UnsupportedClaim&) {
      return "rejected";
    }
  };
  EXPECT_EQ(read_last_term("polynomial 3/2 $0^2 + -1"), "-1 + 3/2 a^2");
  EXPECT_THAT(read_last_term("polynomial 1 $0 $0^-1"), HasSubstr("indicator"));
  for (const char* text : {"",
                           "sine $1",
                           "exp",
                           "exp $0",
                           "exp $2",
                           "exp $3",
                           "exp $-1",
                           "exp 1",
                           "exp $1 $1",
                           "lambda $1 $1",
                           "not $1",
                           "and $1",
                           "all $1",
                           "apply $0 $2",
                           "state 0",
                           "state 3",
                           "state 1 1",
                           "state",
                           "variable real any",
                           "variable real any %0",
                           "variable real b",
                           "variable complex any b",
                           "polynomial",
                           "polynomial 1/0",
                           "polynomial 1 $1",
                           "polynomial 1 $2",
                           "polynomial 1 +",
                           "polynomial 1 x",
                           "polynomial 0.5",
                           "polynomial 9223372036854775808",
                           "polynomial -9223372036854775808",
                           "polynomial 9223372036854775807 + 2",
                           "polynomial 1/4294967296 + 1/4294967295",
                           "polynomial 1 $0^16777217",
                           "polynomial 1 $0^-2147483648",
                           "polynomial 1 $0^4294967297"})
    EXPECT_EQ(read_last_term(text), "rejected") << text;
}

TEST(Replay, RejectsTermsBeyondTheLimits) {
  std::vector<std::string> variables;
  std::vector<std::string> negations{"and"};
  for (int i = 0; i < 301; ++i) {
    variables.push_back(fmt::format("variable real any v{}", i));
    negations.push_back(fmt::format("not ${}", i));
  }
  const TestStore store;
  EXPECT_THROW((void)read_terms(negations), UnsupportedClaim);
  EXPECT_THROW((void)read_terms(variables), UnsupportedClaim);
}

TEST(Replay, PropagationDerivesOnlyConsequences) {
  const TestStore store;
  const std::array atoms{parse_term("a > 0"), parse_term("a >= 0"), parse_term("b > 0"),
                         parse_term("x == y")};
  std::vector<TermEvaluator> models;
  for (int i = 0; i < 12; ++i) {
    TermEvaluator& model = models.emplace_back(TermEvaluator::Settings{2});
    model.assign_variable(get_test_variable("a"), Real(i % 3 - 1));
    model.assign_variable(get_test_variable("b"), Real(i / 3 % 2));
    model.assign_variable(get_test_variable("x"), Real(i / 6));
    model.assign_variable(get_test_variable("y"), Real(0));
  }
  long derived_count = 0;
  const long case_count = testing::for_each_case(2000, [&](RandomSource& draws) {
    const auto draw_formula = [&](const auto& draw_part, int depth) -> Ref {
      if (depth == 0 || draws.draw_one_in(3)) {
        const Ref atom = draws.draw_element(atoms);
        return draws.draw_one_in(2) ? atom : negate(atom);
      }
      const Form form = draws.draw_one_in(2) ? Form::conjunction : Form::disjunction;
      return make_expr(form, {draw_part(draw_part, depth - 1), draw_part(draw_part, depth - 1)});
    };
    const std::vector<Ref> facts{draw_formula(draw_formula, 2), draw_formula(draw_formula, 3)};
    const Ref goal = draw_formula(draw_formula, 2);
    if (!follows_by_propagation(facts, goal)) return;
    ++derived_count;
    for (TermEvaluator& model : models) {
      EXPECT_FALSE(model.evaluate_formula(make_expr(Form::conjunction, facts)) == true &&
                   model.evaluate_formula(goal) == false)
          << describe_term(facts[0]) << ", " << describe_term(facts[1]) << " gave "
          << describe_term(goal);
    }
  });
  EXPECT_GT(derived_count, case_count / 5);
}

}  // namespace
}  // namespace trilemma::general
