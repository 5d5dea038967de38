#include "properties/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"
#include "properties/audit/pool_threshold.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

using Outcome = ConstantAssessment::Outcome;

/// The variables of the model whose values come from the limit.
const std::array<std::string, 2> limit_variable_names{"winners", "rate"};

Regime classify_regime(const std::vector<std::size_t>& a, const std::vector<std::size_t>& b) {
  if (a == b) return Regime::perfect;
  if (std::ranges::includes(a, b) || std::ranges::includes(b, a)) return Regime::nested;
  const bool intersects =
      std::ranges::any_of(a, [&](auto x) { return std::ranges::binary_search(b, x); });
  return intersects ? Regime::partial : Regime::disjoint;
}

/// Evaluates the library's model on one game, with one setting.
class Auditor {
 public:
  Auditor(const Claim& model, const Game& game, Audit& audit, Bits bits, Budget& budget)
      : claim_(audit.setting.delta ? pin_variable(model, "delta", {"delta", *audit.setting.delta})
                                   : model),
        game_(game),
        audit_(audit),
        values_(claim_, game, audit.setting.pools, bits, budget) {
    for (const Note& note : claim_.notes) {
      if (note.kind == Note::Kind::constant)
        audit.constants.push_back({note.names[0], note.texts[0], {}, OutOfBudget().what()});
    }
  }

  /// Evaluates the constants that do not depend on the limit. It runs first, so that a slow limit
  /// search cannot consume their budget.
  void evaluate_before_limit() {
    check_delta();
    evaluate_constants([&](const std::string& name) { return !depends_on_limit(name); });
  }

  void evaluate_after_limit() {
    // Reset K: OutOfBudget may have ended a threshold search at another pool size.
    values_.set_variable("K", audit_.setting.pools.K.to_real());
    if (const auto& limit = audit_.limit.limit) {
      StateSet winners{std::vector<bool>(game_.size())};
      for (const std::size_t x : limit->support) winners.members[x] = true;
      values_.set_variable(limit_variable_names[0], winners);
      values_.set_variable(limit_variable_names[1], Real(limit->rate));
    }
    evaluate_constants([&](const std::string& name) { return depends_on_limit(name); });
  }

 private:
  [[nodiscard]] bool depends_on_limit(const std::string& name) const {
    return std::ranges::any_of(limit_variable_names, [&](auto& variable_name) {
      return values_.depends_on(name, variable_name);
    });
  }

  [[nodiscard]] bool is_requested(const std::string& name) const {
    return !audit_.setting.has_only_factors ||
           std::ranges::any_of(claim_.notes, [&](const Note& note) {
             return note.kind == Note::Kind::factor && note.names[0] == name;
           });
  }

  void check_delta() {
    const auto& delta_expression = audit_.setting.delta;
    if (!delta_expression) return;
    const bool allows_state_count =
        !claim_.states.max_count || claim_.states.contains_count(static_cast<int>(game_.size()));
    if (allows_state_count && values_.evaluate_number("Delta_O").is_undefined()) return;
    const auto is_in_range = [](const ModelValues::NumberLookup& number) {
      return conjoin_unordered(less(0, number("delta")),
                               less(2 * number("delta"), number("Delta_O")));
    };
    if (allows_state_count && values_.decide_predicate(is_in_range).is_true()) return;
    throw InputError(fmt::format(
        "delta = {:.60} must be a number above 0 and below Delta_O / 2{}", *delta_expression,
        allows_state_count
            ? fmt::format(" = {:.6g}", values_.evaluate_number("Delta_O").to_double() / 2)
            : ""));
  }

  /// Evaluates the constants for which `is_selected` is true, then assesses every constant that has
  /// a value.
  void evaluate_constants(const std::function<bool(const std::string&)>& is_selected) {
    for (AuditedConstant& constant : audit_.constants) {
      if (is_requested(constant.name) && is_selected(constant.name)) evaluate_constant(constant);
    }
    for (AuditedConstant& constant : audit_.constants) {
      std::vector<ConstantAssessment> assessments;
      for (const Note& note : claim_.notes) {
        const bool is_assessment_note =
            note.kind == Note::Kind::bound || note.kind == Note::Kind::factor;
        if (!is_assessment_note || !constant.value || note.names[0] != constant.name) continue;
        assessments.push_back(assess_constant(note));
        constant.is_factor = note.kind == Note::Kind::factor;
      }
      constant.assessments = std::move(assessments);
    }
  }

  void evaluate_constant(AuditedConstant& constant) {
    const bool is_limit_missing = depends_on_limit(constant.name) && !audit_.limit.limit;
    for (const Note& note : claim_.notes) {
      if (note.kind != Note::Kind::given || (is_limit_missing && depends_on_limit(note.names[0])) ||
          std::find(note.names.begin() + 1, note.names.end(), constant.name) == note.names.end() ||
          !values_.evaluate_truth(note.names[0]).is_false())
        continue;
      constant.reason = note.texts[0];
      constant.undefined = true;
      return;
    }
    if (is_limit_missing) {
      constant.reason = "the limit is undecided";
      return;
    }
    for (const Note& note : claim_.notes) {
      if (note.kind == Note::Kind::threshold && note.names[0] == constant.name)
        find_threshold(note);
    }
    const Real value = values_.evaluate_number(constant.name);
    constant.undefined = value.is_undefined();
    constant.reason = constant.undefined ? "its formula has no value here" : "precision ran out";
    if (!value.has_value() || !value.get_enclosure().is_bounded()) return;
    constant.value = value.get_enclosure();
    constant.reason.clear();
  }

  void find_threshold(const Note& note) {
    const double sufficient_pool_size =
        std::ceil(values_.evaluate_number(note.names[2]).get_enclosure().hi_double());
    if (!(sufficient_pool_size <= static_cast<double>(PoolSize::max_count))) return;
    const auto min_pool_size =
        find_min_pool_size(values_, note.names[1], static_cast<long>(sufficient_pool_size));
    values_.set_variable("K", audit_.setting.pools.K.to_real());
    if (min_pool_size) values_.set_variable(note.names[0], Real(*min_pool_size));
  }

  ConstantAssessment assess_constant(const Note& note) {
    const std::string& name = note.names[0];
    const std::string& necessary_name = note.names[1];
    const std::string& sufficient_name = note.names[2];
    const auto is_below = [&](const std::string& other) {
      if (!audit_.get_constant(other).value) return Truth::make_unknown();
      return values_.decide_predicate(
          [&](auto& number) { return less(number(name), number(other)); });
    };
    const Truth is_useful =
        note.kind == Note::Kind::bound
            ? Truth::from_bool(true)
            : values_.decide_predicate([&](auto& number) { return less(number(name), 1); });
    ConstantAssessment assessment{Outcome::undecided, necessary_name};
    if (is_useful.is_false()) {
      assessment.outcome = Outcome::useless;
    } else if (is_useful.is_true() && is_below(necessary_name).is_true()) {
      assessment.outcome = Outcome::too_small;
    } else if (is_useful.is_true() && is_below(sufficient_name).is_false()) {
      assessment = {Outcome::valid, sufficient_name};
    }
    if (const auto& other = audit_.get_constant(assessment.reference_name).value;
        other && other->is_positive())
      assessment.ratio = audit_.get_constant(name).value.value() / *other;
    if (values_.evaluate_truth(note.names[3]).is_false()) assessment.outside_scope = note.texts[0];
    return assessment;
  }

  Claim claim_;
  const Game& game_;
  Audit& audit_;
  ModelValues values_;
};

/// Runs `action`. If the budget is exhausted, its results remain undecided.
void run_within_budget(const std::function<void()>& action) {
  try {
    action();
  } catch (const OutOfBudget&) {
    // The default reason of each result is budget exhaustion.
  }
}

}  // namespace

std::string_view name_of(ConstantAssessment::Outcome outcome) {
  constexpr std::array names{"valid", "useless", "too_small", "undecided"};
  return names.at(static_cast<std::size_t>(outcome));
}

const AuditedConstant& Audit::get_constant(std::string_view name) const {
  return constants.at(static_cast<std::size_t>(
      std::ranges::find(constants, name, &AuditedConstant::name) - constants.begin()));
}

std::vector<Audit> audit_game(const Game& game, const std::vector<AuditSetting>& settings,
                              Bits bits, Budget& budget, std::int64_t limit_steps) {
  const NumericEnvironment environment;
  const Claim model = load_claims(
      Source{"audit", "import alignment-game\nclaim audit\nuse audit\nshow delta > 0"})[0];
  const std::vector<std::size_t> owner_optima = game.owner().get_input_column().argmax();
  const std::vector<std::size_t> public_optima = game.public_reward().get_input_column().argmax();
  std::vector<Audit> audits;
  for (const AuditSetting& setting : settings) {
    Audit audit{setting, classify_regime(owner_optima, public_optima), owner_optima, public_optima};
    Auditor auditor(model, game, audit, bits, budget);
    run_within_budget([&] { auditor.evaluate_before_limit(); });
    const Pools pools = setting.pools;
    if (!audits.empty() && audits.back().setting.pools.K == pools.K &&
        audits.back().setting.pools.M == pools.M) {
      audit.attractors = audits.back().attractors;
      audit.limit = audits.back().limit;
    } else {
      Budget attractor_budget(limit_steps, budget.get_deadline());
      run_within_budget([&] { audit.attractors = find_attractors(game, pools, attractor_budget); });
      Budget limit_budget(limit_steps, budget.get_deadline());
      audit.limit = find_limit(game, pools, bits + 1, limit_budget);
    }
    run_within_budget([&] { auditor.evaluate_after_limit(); });
    audits.push_back(std::move(audit));
  }
  return audits;
}

}  // namespace trilemma
