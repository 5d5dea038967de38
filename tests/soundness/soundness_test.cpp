// Random claims against invariants that need no oracle.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "certificates/rules/loop/loop_rules.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/language/reader.hpp"
#include "properties/check/check_claim.hpp"
#include "tests/soundness/case_runner.hpp"
#include "tests/soundness/random_claim.hpp"

namespace trilemma::testing {
namespace {

constexpr std::int64_t steps_per_case = 30'000'000;

template <typename Case>
long for_each_claim(long default_count, const Case& run_case) {
  return for_each_case(default_count, [&](RandomSource& draws) {
    const RandomClaim claim = draw_claim(draws);
    SCOPED_TRACE(claim.format_source());
    EXPECT_NO_THROW(run_case(claim, draws));
  });
}

// Two results are consistent if some value is compatible with both.

bool are_consistent(Truth a, Truth b) {
  return (a.may_be_true && b.may_be_true) || (a.may_be_false && b.may_be_false) ||
         (a.may_be_undefined && b.may_be_undefined);
}

bool are_consistent(const Real& a, const Real& b) {
  const auto get_status = [](const Real& x) {
    return x.has_value() ? 1 : x.is_undefined() ? 2 : x.is_infinity() ? 3 : 0;
  };
  if (get_status(a) != 1 || get_status(b) != 1)
    return get_status(a) == get_status(b) || get_status(a) * get_status(b) == 0;
  const auto is_integrality_consistent = [](const Real& x, const Real& y) {
    return !x.is_integer() || equal(floor(y), y).may_be_true;
  };
  return a.get_enclosure().overlaps(b.get_enclosure()) && equal(a, b).may_be_true &&
         is_integrality_consistent(a, b) && is_integrality_consistent(b, a);
}

bool are_consistent(const Function& a, const Function& b) {
  return std::ranges::equal(a, b,
                            [](const Real& x, const Real& y) { return are_consistent(x, y); });
}

bool are_consistent(const StateSet& a, const StateSet& b) {
  return a.definedness.is_true() && b.definedness.is_true()
             ? a.members == b.members
             : are_consistent(a.definedness, b.definedness);
}

/// `value` after relabelling each state x as (x + rotation) modulo `states`.
Value relabel_value(Value value, Type type, int rotation, int states) {
  const auto rotate_entries = [&](auto& list) {
    std::rotate(list.begin(), list.end() - rotation, list.end());
  };
  if (type == Type::function) rotate_entries(std::get<Function>(value));
  if (type == Type::set) rotate_entries(std::get<StateSet>(value).members);
  if (type == Type::state) value = Real((*std::get<Real>(value).to_long() + rotation) % states);
  return value;
}

/// A random interval that contains `x`.
Real widen_to_interval(const Real& x, RandomSource& draws) {
  if (x.is_zero() || draws.draw_one_in(3)) return x;
  const double below = std::ldexp(1.0, -static_cast<int>(draws.draw_integer(1, 30)));
  const double above = draws.draw_one_in(3) ? 0 : below;
  return Real(x.get_enclosure() * Interval::from_bounds(1 - below, 1 + above));
}

/// An equivalent or enclosing instance, as the checker may receive it: relabelled, with shifted
/// rewards, widened to a box, or with pool sizes unbounded above a threshold.
Instance transform_instance(const Claim& claim, Instance instance, int rotation,
                            RandomSource& draws) {
  const bool should_widen = draws.draw_one_in(3);
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Variable& variable = claim.variables[i];
    Value& value = instance.values[i];
    value = relabel_value(value, get_type(variable.kind), rotation, instance.states);
    if (auto* function = std::get_if<Function>(&value)) {
      const bool should_shift = variable.name == "r" || variable.name == "s";
      const Real shift = should_shift ? Real(draws.draw_integer(-2, 2)) / 3 : 0;
      const bool should_widen_function = should_widen && draws.draw_one_in(2);
      for (Real& entry : *function)
        entry = (should_widen_function ? widen_to_interval(entry, draws) : entry) + shift;
    } else if (variable.kind == Kind::real && should_widen) {
      value = widen_to_interval(std::get<Real>(value), draws);
    } else if (variable.kind == Kind::pool && draws.draw_one_in(5)) {
      const long threshold = draws.draw_integer(2, *std::get<Real>(value).to_long());
      value = Real::make_unbounded_integer(static_cast<int>(variable.slot), threshold);
    }
  }
  return instance;
}

void add_random_loop_fact(Interpreter& interpreter, const NamedNode& loop, RandomSource& draws) {
  using Rule = LoopFact::Rule;
  const long round = draws.draw_element(std::array{0, 0, 1, 2, 5, 9});
  std::vector<LoopFact> facts{{Rule::contraction, loop.name, round, draws.draw_integer(3, 9)},
                              {Rule::cycle, loop.name, round, draws.draw_integer(1, 2)},
                              {Rule::accumulation, loop.name}};
  for (long leader = 1; leader <= interpreter.get_settings().states; ++leader)
    facts.push_back({Rule::trap, loop.name, round, leader});
  std::rotate(facts.begin(), facts.begin() + draws.draw_integer(0, std::ssize(facts) - 1),
              facts.end());
  for (const LoopFact& fact : facts) {
    if (verify_loop_fact(interpreter, loop.node, fact)) return;
  }
}

/// `fact` must be consistent with the rounds that `reference` computes.
void expect_consistent_long_run(const LoopAsymptotics& fact, Interpreter& reference, NodeId loop,
                                int rotation) {
  const int states = reference.get_settings().states;
  for (unsigned long k = 0; k < 6; ++k) {
    const auto masses = std::get<Function>(
        relabel_value(reference.evaluate_round(loop, fact.first_round + static_cast<long>(k)),
                      Type::function, rotation, states));
    for (std::size_t x = 0; x < masses.size(); ++x) {
      const StateAsymptotics& state_asymptotics = fact.asymptotics[x];
      const Real range(hull(state_asymptotics.lower_scale * pow(state_asymptotics.lower_ratio, k),
                            state_asymptotics.upper_scale * pow(state_asymptotics.upper_ratio, k)));
      EXPECT_TRUE(are_consistent(range, masses[x]))
          << "state " << x << ", " << k << " rounds later";
    }
  }
  if (!fact.limit[0].has_value()) return;
  const Node& node = reference.get_graph()[loop];
  const Value limit =
      relabel_value(fact.limit, Type::function, (states - rotation) % states, states);
  reference.bind_slot(node.slot, limit);
  EXPECT_TRUE(are_consistent(reference.evaluate_function(node.args[1]), std::get<Function>(limit)))
      << "the limit is not a fixed point";
}

/// Whether the node has one value at an instance, which is invariant under shifting r and s.
bool is_comparable(const Claim& claim, NodeId id) {
  const Node& node = claim.graph[id];
  return node.op != Op::variable && node.type != Type::loop &&
         (node.free_slots.empty() || node.free_slots.back() <= claim.variables.back().slot);
}

TEST(Soundness, NoTermDependsOnPrecisionLabelsShiftsBoxesOrTheRuleUsed) {
  long decided_count = 0;
  long facts = 0;
  long out_of_budget_count = 0;
  std::uint64_t digest = 0;
  const long case_count = for_each_claim(1500, [&](const RandomClaim& random, RandomSource& draws) {
    const Claim claim = read_claim({"random", random.format_source()});
    const Instance instance = draw_instance(claim, draws);
    const int rotation = static_cast<int>(draws.draw_integer(0, random.states - 1));
    const NamedNode& loop = claim.loops[0];
    Budget budget(steps_per_case);
    Interpreter reference(claim.graph, {random.states, {80}, 8}, budget);
    Interpreter approximate_interpreter(
        claim.graph, {random.states, draws.draw_precision(64), draws.draw_integer(0, 5)}, budget);
    try {
      bind_instance(reference, claim, instance);
      bind_instance(approximate_interpreter, claim,
                    transform_instance(claim, instance, rotation, draws));
      if (draws.draw_one_in(2)) add_random_loop_fact(reference, loop, draws);
      add_random_loop_fact(approximate_interpreter, loop, draws);
      if (const LoopAsymptotics* fact = approximate_interpreter.find_loop_fact(loop.node)) {
        ++facts;
        expect_consistent_long_run(*fact, reference, loop.node, rotation);
      }
      for (NodeId id = 0; id < claim.graph.nodes.size(); ++id) {
        if (!is_comparable(claim, id)) continue;
        const auto is_consistent_with = [&]<typename Result>(const Result& expected) {
          return are_consistent(expected,
                                std::get<Result>(approximate_interpreter.evaluate_node(id)));
        };
        const Value expected = relabel_value(reference.evaluate_node(id), claim.graph[id].type,
                                             rotation, random.states);
        EXPECT_TRUE(std::visit(is_consistent_with, expected))
            << (claim.source_text.contains(id) ? claim.source_text.at(id) : "a subterm");
      }
      const Truth truth = approximate_interpreter.evaluate_formula(claim.conclusions[0].formula);
      decided_count += truth.is_decided() ? 1 : 0;
      digest = digest * 31 + (truth.is_true() ? 1 : truth.is_false() ? 2 : 3);
    } catch (const OutOfBudget&) {
      ++out_of_budget_count;
    }
  });
  // Builds by other compilers and at other optimisation levels can be compared by the digest.
  fmt::print("{} cases: {} decided, {} with a loop rule, {} out of budget, digest {:016x}\n",
             case_count, decided_count, facts, out_of_budget_count, digest);
  EXPECT_GE(decided_count, case_count / 3);
  EXPECT_GE(facts, case_count / 10);
}

/// `fix` lines for all variables except `free_variable`.
std::string format_fix_lines(const Claim& claim, const Instance& instance,
                             const std::string& free_variable) {
  std::string text;
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Variable& variable = claim.variables[i];
    if (variable.name == free_variable) continue;
    const Type type = get_type(variable.kind);
    const std::string value =
        fmt::format("{}", fmt::join(to_literals(instance.values[i], type), ", "));
    text += fmt::format("  fix {} = {}\n", variable.name,
                        type == Type::function ? "[" + value + "]" : value);
  }
  return text;
}

/// The verdict, once each certificate has been written, read and verified again.
Verdict check_and_reverify(const std::string& text, const CheckOptions& options) {
  const ClaimResult result = check_claim(read_claim({"random", text}), options);
  for (const ShowResult& show : result.shows) {
    if (!show.evidence) continue;
    const Verified& verified = show.evidence->verified;
    Budget budget;
    EXPECT_EQ(
        verify(parse_certificate({"json", to_json(verified.certificate())}), budget).finding(),
        verified.finding());
  }
  return result.verdict();
}

TEST(Soundness, VerdictsAreConsistentAndEveryCertificateVerifies) {
  long certified_count = 0;
  const long case_count = for_each_claim(12, [&](const RandomClaim& random, RandomSource& draws) {
    const Claim claim = read_claim({"random", random.format_source()});
    const Instance instance = draw_instance(claim, draws);
    const std::string free_variable = draws.draw_element(claim.variables).name;
    CheckOptions options;
    options.seed = static_cast<std::uint64_t>(draws.draw_integer(0, 1000));
    options.trials = draws.draw_integer(1, 100);
    options.seconds = 2;
    options.prove = draws.draw_one_in(2);
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                      static_cast<std::size_t>(draws.draw_integer(1, 3)));
    const std::string fix_lines = format_fix_lines(claim, instance, "");
    const RandomClaim negated_claim{random.states, random.declarations, "not " + random.conclusion};
    const Verdict instance_verdict = check_and_reverify(random.format_source(fix_lines), options);
    const Verdict negated_verdict =
        check_and_reverify(negated_claim.format_source(fix_lines), options);
    const Verdict general_verdict = check_and_reverify(
        random.format_source(format_fix_lines(claim, instance, free_variable)), options);

    const auto is_certain = [](Verdict verdict) {
      return verdict == Verdict::proved || verdict == Verdict::refuted ||
             verdict == Verdict::undefined;
    };
    certified_count += is_certain(instance_verdict) ? 1 : 0;
    if (is_certain(instance_verdict) && is_certain(negated_verdict)) {
      EXPECT_EQ(instance_verdict == Verdict::proved, negated_verdict == Verdict::refuted);
      EXPECT_EQ(instance_verdict == Verdict::undefined, negated_verdict == Verdict::undefined);
    }
    EXPECT_FALSE(general_verdict == Verdict::proved && is_certain(instance_verdict) &&
                 instance_verdict != Verdict::proved);
  });
  fmt::print("{} cases: {} certified\n", case_count, certified_count);
  EXPECT_GE(certified_count, case_count / 3);
}

/// Serialises the fields of the result that do not depend on timing.
std::string compute_fingerprint(const Claim& claim, const CheckOptions& options,
                                std::size_t threads) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const ShowResult show = check_claim(claim, options).shows.at(0);
  return fmt::format("{} {} {} {} {}\n{}", name_of(show.verdict()), show.trial_statistics.trials,
                     show.trial_statistics.passed, show.trial_statistics.closest_margin,
                     show.proved_subdomain,
                     show.evidence ? to_json(show.evidence->verified.certificate()) : "");
}

TEST(Soundness, NoResultDependsOnTheNumberOfThreads) {
  for_each_claim(8, [&](const RandomClaim& random, RandomSource& draws) {
    const Claim claim = read_claim({"random", random.format_source()});
    const CheckOptions options{.seed = static_cast<std::uint64_t>(draws.draw_integer(0, 1000)),
                               .trials = draws.draw_integer(1, 1000),
                               .prove = draws.draw_one_in(2),
                               .proof_steps = 100'000'000};
    EXPECT_EQ(compute_fingerprint(claim, options, 1), compute_fingerprint(claim, options, 4));
  });
}

}  // namespace
}  // namespace trilemma::testing
