#include "properties/calculation/curation_steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace trilemma {
namespace {

using syntax::Expr;

constexpr std::size_t max_weight_terms = 4;
/// The lower bound of a longer pool size is rounded down.
constexpr int max_pool_digits = 10;

/// A state of positive mass, with the literals of its mass and of exp(reward).
struct Competitor {
  std::string mass;
  std::string strength;
};

/// Appends each way to complete `counts` to `size` entries that add `remaining` to its sum.
void append_compositions(std::vector<long> counts, std::size_t size, long remaining,
                         std::vector<std::vector<long>>& compositions) {
  const bool is_last = counts.size() + 1 == size;
  counts.push_back(remaining);
  if (is_last) return compositions.push_back(counts);
  for (; counts.back() >= 0 && compositions.size() <= max_weight_terms; --counts.back())
    append_compositions(counts, size, remaining - counts.back(), compositions);
}

/// The probability of the competitors' `counts`, times the Bradley-Terry ratio against them.
std::string format_weight_term(const std::vector<Competitor>& competitors,
                               const std::vector<long>& counts, const std::string& strength) {
  std::vector<std::string> factors;
  std::vector<std::string> denominator{strength};
  long multinomial = 1;
  long drawn_count = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    for (long k = 1; k <= counts[i]; ++k) multinomial = multinomial * ++drawn_count / k;
    const auto& [mass, other] = competitors[i];
    factors.push_back(counts[i] == 1 ? fmt::format("({})", mass)
                                     : fmt::format("({})^{}", mass, counts[i]));
    denominator.push_back(counts[i] == 1 ? other : fmt::format("{} * ({})", counts[i], other));
  }
  if (multinomial > 1) factors.insert(factors.begin(), std::to_string(multinomial));
  return fmt::format("{} * ({} * ({}) / ({}))", fmt::join(factors, " * "), drawn_count + 1,
                     strength, fmt::join(denominator, " + "));
}

/// The stages of a step such as curate(curate(p, r, K), s, M), in order. Empty for another step,
/// and if a reward or a pool changes with the round.
std::vector<CurationTexts> list_curation_stages(const ClaimSyntax& claim,
                                                const syntax::Line& loop) {
  const auto is_constant = [&](const Expr& expr) {
    return std::ranges::none_of(collect_free_names(expr), [&](const std::string& name) {
      const syntax::Line* line = claim.find_declaration(name);
      return name == "t" || (line != nullptr && defines_recurrence(*line));
    });
  };
  if (loop.keyword != "loop" || claim.find_declaration("curate") != nullptr) return {};
  std::vector<CurationTexts> stages;
  const Expr* step = loop.value.get();
  for (; get_callee(*step) == "curate"; step = step->parts[1].get()) {
    if (!is_constant(*step->parts[2]) || !is_constant(*step->parts[3])) return {};
    stages.insert(stages.begin(), {"", get_text(*step->parts[2]), get_text(*step->parts[3])});
  }
  const bool starts_from_loop = step->form == Expr::Form::name && step->text == get_name(loop);
  return starts_from_loop ? stages : std::vector<CurationTexts>();
}

/// With w = exp(r) and S the sum of w over the competitors, each pool gives x and y Bradley-Terry
/// ratios whose quotient is (w_x / w_y) (w_y + S) / (w_x + S). That is monotone in S, so it is
/// largest if all competitors are worst states for w_x < w_y, and best states for w_x > w_y.
std::optional<std::string> format_ratio_bound(WitnessEvaluator& evaluator,
                                              const CurationTexts& stage, const std::string& x,
                                              const std::string& y) {
  const std::string at_x = fmt::format("({})({})", stage.reward, x);
  const std::string at_y = fmt::format("({})({})", stage.reward, y);
  if (evaluator.has_truth_value(at_x + " == " + at_y, true)) return "1";
  const bool is_worse = evaluator.has_truth_value(at_x + " < " + at_y, true);
  if (!is_worse && !evaluator.has_truth_value(at_x + " > " + at_y, true)) return std::nullopt;
  const auto w_x = evaluator.find_short_literal("exp(" + at_x + ")");
  const auto w_y = evaluator.find_short_literal("exp(" + at_y + ")");
  const auto level = evaluator.find_short_literal(
      fmt::format("exp({}({}))", is_worse ? "min" : "max", stage.reward));
  const auto* pool = evaluator.evaluate_as<Real>(stage.pool);
  if (!w_x || !w_y || !level || pool == nullptr) return std::nullopt;
  // The quotient tends to w_x / w_y monotonically as the pool grows: from below for w_x > w_y, and
  // from above for w_x < w_y, where the least pool size gives its maximum.
  std::string limit = fmt::format("(({}) / ({}))", *w_x, *w_y);
  if (pool->is_infinity() || (!pool->is_exact() && !is_worse)) return limit;
  const auto count = evaluator.find_short_literal(
      fmt::format("floor({}) - 1", pool->get_enclosure().lo_decimal(max_pool_digits)));
  if (!count) return std::nullopt;
  const std::string sum =
      count == "1" ? *level : (*level == "1" ? *count : fmt::format("{} * ({})", *count, *level));
  return fmt::format("{0} * (({2} + {3}) / ({1} + {3}))", limit, *w_x, *w_y, sum);
}

/// The chain "next ratio of x to y <= factor * current ratio", if the factor is below 1.
std::optional<CalculationStep> derive_ratio_bound(WitnessEvaluator& evaluator,
                                                  const std::vector<CurationTexts>& stages,
                                                  const std::string& loop, const std::string& x,
                                                  const std::string& y) {
  using Relation = ChainTerm::Relation;
  std::vector<std::string> factors;
  for (const CurationTexts& stage : stages) {
    const auto factor = format_ratio_bound(evaluator, stage, x, y);
    if (!factor) return std::nullopt;
    factors.push_back(*factor);
  }
  const std::string product = fmt::format("{}", fmt::join(factors, " * "));
  const auto* bound = evaluator.evaluate_as<Real>(product);
  if (bound == nullptr || !less(*bound, 1).is_true()) return std::nullopt;
  const auto literal = evaluator.find_short_literal(product);
  const auto format_ratio = [&](const char* round) {
    return fmt::format("({0}[{1}]({2}) / {0}[{1}]({3}))", loop, round, x, y);
  };
  const std::string factor = literal.value_or(bound->get_enclosure().hi_decimal(6));
  return CalculationStep{
      .chain = {{Relation::equal, format_ratio("t + 1")},
                {Relation::at_most, fmt::format("{} * {}", product, format_ratio("t"))},
                {literal ? Relation::equal : Relation::at_most,
                 fmt::format("({}) * {}", factor, format_ratio("t"))}}};
}

void append_mass_bounds(const LoopAsymptotics& fact, const std::string& loop, Calculation& steps) {
  for (std::size_t x = 0; x < fact.asymptotics.size(); ++x) {
    const StateAsymptotics& state = fact.asymptotics[x];
    if (!state.decays.is_true()) continue;
    const std::string exponent =
        fact.first_round == 0 ? "t" : fmt::format("(t - {})", fact.first_round);
    steps.push_back({.chain = {{{}, fmt::format("{}[t]({})", loop, format_state_literal(x))},
                               {ChainTerm::Relation::at_most,
                                fmt::format("{} * {}^{}", state.upper_scale.hi_decimal(4),
                                            state.upper_ratio.hi_decimal(6), exponent)}}});
  }
}

}  // namespace

std::optional<std::string> expand_weight(WitnessEvaluator& evaluator,
                                         const CurationTexts& arguments, std::size_t state) {
  const auto find_strength = [&](std::size_t x) {
    return evaluator.find_short_literal(
        fmt::format("exp(({})({}))", arguments.reward, format_state_literal(x)));
  };
  const auto* pool = evaluator.evaluate_as<Real>(arguments.pool);
  const auto* masses = evaluator.evaluate_as<Function>("normalize(" + arguments.distribution + ")");
  const long pool_size = pool == nullptr ? 0 : pool->to_long().value_or(0);
  const auto strength = find_strength(state);
  if (pool_size == 0 || pool_size > long{max_weight_terms} || masses == nullptr || !strength)
    return std::nullopt;
  std::vector<Competitor> competitors;
  for (std::size_t x = 0; x < masses->size(); ++x) {
    if ((*masses)[x].is_zero()) continue;
    const auto mass = make_value_term({(*masses)[x]}, default_calculation_digits);
    const auto other = find_strength(x);
    if (!mass || mass->relation != ChainTerm::Relation::equal || !other) return std::nullopt;
    competitors.push_back({mass->text, *other});
  }
  std::vector<std::vector<long>> compositions;
  append_compositions({}, competitors.size(), pool_size - 1, compositions);
  if (compositions.size() > max_weight_terms) return std::nullopt;
  std::vector<std::string> terms;
  terms.reserve(compositions.size());
  for (const std::vector<long>& counts : compositions)
    terms.push_back(format_weight_term(competitors, counts, *strength));
  return fmt::format("{}", fmt::join(terms, " + "));
}

Calculation derive_ratio_bounds(WitnessEvaluator& evaluator, const ClaimSyntax& claim,
                                const syntax::Line& loop) {
  const std::string name = get_name(loop);
  const std::vector<CurationTexts> stages = list_curation_stages(claim, loop);
  if (stages.empty()) return {};
  const auto* limit = evaluator.evaluate_as<Function>("limit(" + name + ")");
  const auto* start = evaluator.evaluate_as<Function>(name + "[0]");
  if (limit == nullptr || start == nullptr) return {};
  const auto leader =
      std::ranges::find_if(*limit, [](const Real& mass) { return less(0, mass).is_true(); });
  if (leader == limit->end()) return {};
  const std::string y = format_state_literal(static_cast<std::size_t>(leader - limit->begin()));
  Calculation steps{{.sentence = fmt::format("{}, applied to each stage, gives for every $t$",
                                             ratio_bound_name)}};
  for (std::size_t x = 0; x < limit->size(); ++x) {
    if (!(*limit)[x].is_zero() || (*start)[x].is_zero()) continue;
    const auto step = derive_ratio_bound(evaluator, stages, name, format_state_literal(x), y);
    if (!step) return {};
    steps.push_back(*step);
  }
  if (steps.size() == 1) return {};
  steps.push_back({.sentence = steps.size() == 2 ? "So this ratio of masses tends to 0, and"
                                                 : "So these ratios of masses tend to 0, and"});
  return steps;
}

Calculation describe_loop_rule(WitnessEvaluator& evaluator, const std::string& loop_name) {
  const Claim& claim = evaluator.get_verified().get_claim();
  const InstanceProof& proof = evaluator.get_verified().certificate().instance;
  const auto fact = std::ranges::find(proof.facts, loop_name, &LoopFact::loop);
  const auto loop = std::ranges::find(claim.loops, loop_name, &NamedNode::name);
  if (fact == proof.facts.end() || loop == claim.loops.end()) return {};
  if (fact->rule == LoopFact::Rule::cycle) {
    return {{.sentence = fmt::format("Since ${0}[{1}] == {0}[{2}]$, the rounds repeat.", loop_name,
                                     fact->round + fact->parameter, fact->round)}};
  }
  if (fact->rule == LoopFact::Rule::accumulation) {
    return {{.sentence = fmt::format(
                 "Each round keeps a share of ${}[t]$ that tends to 1, so no state with positive "
                 "initial mass decays exponentially.",
                 loop_name)}};
  }
  Calculation steps{{.sentence = fmt::format(
                         "The certificate's rule “{}” determines the behaviour of ${}[t]$ for all "
                         "$t >= {}$, by interval arithmetic:",
                         name_of(fact->rule), loop_name, fact->round)}};
  if (fact->rule != LoopFact::Rule::trap) return steps;
  const Interpreter interpreter = load_instance(claim, proof, evaluator.get_budget());
  if (const LoopAsymptotics* asymptotics = interpreter.find_loop_fact(loop->node))
    append_mass_bounds(*asymptotics, loop_name, steps);
  return steps;
}

}  // namespace trilemma
