// Index sets, sequences, samples, quantifiers with a kind, and spellings, as the parser reads them.

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "core/claim_files/file_reader.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

Claim read_body(const std::string& body) {
  return read_claims({"f.claims", "claim c\n" + body}).at(0);
}

void expect_rejections(const std::string& header,
                       std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& [body, expected_fragment] : cases) {
    try {
      read_body(header + body);
      ADD_FAILURE() << "accepted: " << body;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(expected_fragment), std::string::npos)
          << body << "\ngave " << error.what();
    }
  }
}

/// The variables in order, each after A for `forall` or E for `exists`.
std::string format_prefix(const std::string& body) {
  std::string prefix;
  for (const Variable& variable : read_body(body).variables)
    prefix += (variable.existential ? "E" : "A") + variable.name + " ";
  return prefix;
}

TEST(Spellings, MeanWhatTheirAsciiFormsMean) {
  for (const auto& [pasted, ascii] : std::initializer_list<std::pair<std::string, std::string>>{
           {"ρ × δ₁ ≤ δ₁ · 2 − 1", "ρ * δ₁ <= δ₁ * 2 - 1"},
           {"ρ\u00A0≥\u202Fδ₁ ∧ ¬ ρ ≠ 1", "ρ >= δ₁ and not ρ != 1"},
           {"ρ**2 > ln(π) → y ∈ A ∩ B ∪ ∅", "ρ^2 > log(pi) implies y in A & B | empty"},
           {"ρ > 0 ⇔ A ⊆ B", "(ρ > 0 implies A <= B) and (A <= B implies ρ > 0)"},
           {"sigmoid(ρ) > 0", "1 / (1 + exp(-ρ)) > 0"}}) {
    const Claim claim = read_body(
        ("real ρ, δ₁\nstate y\nsubset A, B\nshow " + pasted).append("\nshow ").append(ascii));
    EXPECT_EQ(claim.conclusions[0].formula, claim.conclusions[1].formula) << pasted;
  }
  const Claim claim =
      read_body("real a ∈ (−∞, ∞)\nshow “quoted” ∀ x ∈ X: ∃ y ∈ X: lim(n → ∞: a / n) ≥ 0");
  EXPECT_TRUE(claim.hypotheses.empty());
  EXPECT_EQ(claim.conclusions[0].label, "quoted");
}

TEST(Spellings, OtherCharactersAndUnknownNamesGetASuggestion) {
  expect_rejections("real δ₁\n", {{"show δ₁² > 0", "write ^2"},
                                  {"show δ₂ > 0", "did you mean 'δ₁'"},
                                  {"show sigmoidd(δ₁) > 0", "did you mean 'sigmoid'"},
                                  {"show \xCE > 0", "not part of the claim language"},
                                  {"show “open δ₁ > 0\nshow 1 > 0”", "no closing quote"}});
}

TEST(DeclaredNames, WinOverEveryNewWord) {
  const Claim claim = read_body(
      "real index, sequence, pi, iff, per, eventually, lim, product\n"
      "reward mean, sample, ln\nlet prob(a) = 2 * a\nlet sigmoid(a) = a\nstate y\n"
      "loop q from mean: q * exp(sample(y))\n"
      "show 1 +\n index +\n sequence + pi + iff + per + eventually + lim + product > mean(y) + "
      "ln(y) + prob(sigmoid(q[1](y)))");
  EXPECT_TRUE(claim.sequences.empty());
  EXPECT_TRUE(
      std::ranges::none_of(claim.graph.nodes, [](const Node& node) { return node.op >= Op::pi; }));
}

TEST(IndexSets, MixingTwoSetsIsATypeError) {
  expect_rejections("index I, J\ndist w on I\nreward a on J\nreward u per I\nreward r\nstate y\n",
                    {{"show E(w, r) > 0", "mixes two sets"},
                     {"show w + a > 0", "mixes two sets"},
                     {"show w(y) > 0", "mixes two sets"},
                     {"show u(y)(y) > 0", "mixes two sets"},
                     {"show forall i in I: r(i) > 0", "mixes two sets"},
                     {"show w(X) > 0", "mixes two sets"},
                     {"show I == J", "mixes two sets"},
                     {"show KL(w, r) > 0", "mixes two sets"},
                     {"show w == [1, 2]", "mixes two sets"},
                     {"loop q from 1: w + sum(q)\nshow q[1] > 0", "mixes two sets"},
                     {"loop q from w: r\nshow q[1] > 0", "mixes two sets"},
                     {"show sum(u) > 0", "one member of a family"},
                     {"show forall i in I: u(i, y) > 0", "u(i)(x)"},
                     {"real c on I\nshow c > 0", "reward, dist, state or subset"},
                     {"dist d per Users\nshow 1 > 0", "not X or an index set"},
                     {"index L in 0..2\nshow 1 > 0", "from 1 to the limit"},
                     {"index L in 3..2\nshow 1 > 0", "empty"},
                     {"fix w = [1, 2]\nfix u = [r, r, r]\nshow 1 > 0", "an earlier one has 2"}});
}

TEST(IndexSets, HaveTheirOwnSizes) {
  const Claim claim = read_body(
      "index I\nindex J in 2..4\ndist w on I\nfix w = [1, 2, 3]\nshow KL(w, 1) >= 0 and support(w) "
      "!= empty");
  EXPECT_FALSE(claim.uses_states);
  EXPECT_EQ(claim.index_sets[0].sizes.min_count, 3);
  EXPECT_EQ(claim.index_sets[0].sizes.max_count, 3);
  EXPECT_EQ(claim.index_sets[1].sizes.max_count, 4);
  EXPECT_TRUE(read_body("index I\nreward u per I in [0, 1]\nshow 1 > 0").uses_states);
}

TEST(Sequences, AreCoupledOnlyWhereAStepNeedsIt) {
  const std::string header = "dist p\nreward r\n";
  const Claim chained =
      read_body(header + "sequence a from 1: a / 2\nloop q from p: q * exp(a * r)\nshow q[1] > 0");
  EXPECT_EQ(chained.loops.size(), 1U);
  const Claim hidden =
      read_body(header + "loop q from p: [s in X: q(s)]\nloop s from p: s\nshow q[1] == s[1]");
  EXPECT_EQ(hidden.loops.size(), 2U);
  const Claim passed = read_body(header +
                                 "loop s from p: s\nlet first(l) = l[0]\nloop q from p: first(s) + "
                                 "limit(s) + q\nshow q[1] > 0");
  EXPECT_EQ(passed.loops.size(), 2U);
  const Claim coupled = read_body(
      header + "loop q from p: q * s\nreal b\nsequence s from 1: s + b * q\nshow q[1] > 0");
  EXPECT_EQ(coupled.sequences.size(), 2U);
  EXPECT_FALSE(read_body("sequence a from 1: a / 2\nshow a[1] > 0").uses_states);
  expect_rejections(header,
                    {{"loop q from p: q * s\nlet m = q[1]\nsequence s from r: s\nshow m > 0",
                      "advances together with 's'"},
                     {"sequence a from 1: a[t - 1]\nshow a[1] > 0", "only the current round"},
                     {"sequence a from X: a\nshow 1 > 0", "expected a number"},
                     {"sequence a from r: a\nshow decays(a, X)", "needs a loop on X"}});
}

TEST(Samples, AreReadOnlyInsideMeanOrProb) {
  expect_rejections(
      "dist p\nint N\nloop q from p: sample(q, N)\n",
      {{"show q[1] == p", "inside mean(...) or prob(...)"},
       {"let m = limit(q)\nassume m > 0\nshow 1 > 0", "inside mean(...) or prob(...)"},
       {"real a in [0, max(q[1])]\nshow a > 0", "inside mean(...) or prob(...)"},
       {"dist d\nfix d = q[1]\nshow d > 0", "inside mean(...) or prob(...)"},
       {"let m = q[1]\nloop w from p: w + m\nshow 1 > 0", "inside mean(...) or prob(...)"},
       {"show mean(p) > 0", "write E(p, f)"},
       {"show sample(p, N) == p", "only directly in the step"},
       {"loop w from p: sample(w, N) + sample(w, N)\nshow 1 > 0", "only one sample"},
       {"loop w from p: sum(i in 1..2: sample(w, i))\nshow 1 > 0", "bound variable"}});
}

TEST(ValueQuantifiers, BecomeVariablesByTheirPolarity) {
  EXPECT_EQ(format_prefix("real a\nshow exists real c: forall dist d: forall pool K: a < c"),
            "Aa Ec Ad AK ");
  EXPECT_EQ(format_prefix("show not forall real x: exists int n: x < n"), "Ex An ");
  EXPECT_EQ(format_prefix("show (forall real x: x > 0) implies\n exists real y: y > 0"), "Ex Ey ");
  EXPECT_EQ(format_prefix("real x\nshow x > 0 iff forall real x: x > 0"), "Ax Ax' Ex'' ");
  EXPECT_EQ(format_prefix("reward r\nshow forall x in X: exists real c: r(x) < c"), "Ar Ax Ec ");
  EXPECT_EQ(format_prefix("real a\nassume exists real b: b * b == a\nshow a >= 0"), "Aa Ab ");
  EXPECT_EQ(format_prefix("real a\nassume forall real b: b * b >= a\nshow a <= 0"), "Aa Eb ");
}

TEST(ValueQuantifiers, KeepARangeThatMayBeEmptyOutOfTheHypotheses) {
  const auto count_hypotheses = [](const std::string& body) {
    return read_body("real a\n" + body).hypotheses.size();
  };
  EXPECT_EQ(count_hypotheses("show forall real x in [0, a]: x <= a"), 2U);
  EXPECT_EQ(count_hypotheses("show forall real x in [0, 1 / a]: x >= 0"), 0U);
  EXPECT_EQ(count_hypotheses("pool K\nfix K = inf\nshow forall real x in [0, K + 1]: x >= 0"), 0U);
  EXPECT_EQ(count_hypotheses("show a > 0 and forall real x in [0, 1]: x <= a"), 2U);
  EXPECT_EQ(count_hypotheses("show a > 0 and forall real x in [0, a]: x <= a"), 0U);
  EXPECT_EQ(count_hypotheses("show a > 0\nshow forall real x in [0, a]: x <= a"), 0U);
  EXPECT_EQ(count_hypotheses("show a > 0 and forall real x in (1, 1): x <= a"), 0U);
  EXPECT_EQ(count_hypotheses("show a > 0 and forall int n in (0, 1): n <= a"), 0U);
  EXPECT_EQ(count_hypotheses("show a > 0 and forall pool K in (0, 2): K <= a"), 0U);
  EXPECT_EQ(count_hypotheses("show a > 0 and forall dist d in [2, 3]: d <= a"), 0U);
  EXPECT_EQ(
      count_hypotheses("assume forall real b: b * b > a\nshow exists real x in [0, a]: x <= a"),
      0U);
  EXPECT_EQ(count_hypotheses("show forall x in {y in X: a > 0}: exists real c in [0, a]: c <= a"),
            0U);
  expect_rejections(
      "real a\n",
      {{"show (if forall real x: x > a then 1 else 0) > 0", "can stand only under"},
       {"pool K\nassume large(K)\nshow forall real x: K > x", "quantified under large(...)"},
       {"exists real c\nreal b\nassume exists real y in [0, b]: c > 0\nshow 1 == 2",
        "restricts 'exists c'"},
       {"show eventually n: exists real x: x > n", "can stand only under"},
       {"exists real c\nassume forall real x: x * x > c\nshow a > c", "restricts 'exists c'"}});
}

}  // namespace
}  // namespace trilemma
