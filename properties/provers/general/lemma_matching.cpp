#include "properties/provers/general/lemma_matching.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "certificates/rules/general/claim_goals.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The sums of a pattern that may be absent from the goal. Another lemma may eliminate them.
constexpr int max_unmatched_sums = 2;
/// For one pattern and one goal.
constexpr std::int64_t max_match_steps = 600'000;

/// Depth-first search that binds the variables of one sum of the pattern after another.
class PatternMatcher {
 public:
  PatternMatcher(const LemmaPattern& pattern, const std::vector<Ref>& goal_sums,
                 const LemmaCandidates& candidates)
      : pattern_(pattern),
        goal_sums_(goal_sums),
        candidates_(candidates),
        values_(pattern.variables.size()) {}

  std::vector<std::vector<Ref>> find_matches() {
    if (candidates_.families.empty() && std::ranges::any_of(pattern_.variables, has_family))
      return {};
    match_sum(0, 0);
    return std::move(matches_);
  }

 private:
  [[nodiscard]] bool is_exhausted() const { return get_charged_steps() > step_limit_; }

  /// The indices of the variables of `term` that have no value, with functions last.
  [[nodiscard]] std::vector<std::size_t> list_unbound_indices(Ref term) const {
    std::vector<std::size_t> indices;
    for (const bool is_function : {false, true}) {
      for (std::size_t i = 0; i < values_.size(); ++i) {
        const Ref variable = pattern_.variables[i];
        if (values_[i] == nullptr && term->depends_on(variable) &&
            (variable->sort == Sort::function) == is_function)
          indices.push_back(i);
      }
    }
    return indices;
  }

  [[nodiscard]] Ref instantiate_sum(std::size_t sum_index) const {
    return pattern_.substitute_values(make_number(to_term(pattern_.sums[sum_index])), values_);
  }

  bool occurs_in_goal(std::size_t sum_index) {
    try {
      return std::ranges::any_of(list_atoms(instantiate_sum(sum_index)->value, Form::sum),
                                 [&](Ref sum) { return contains(goal_sums_, sum); });
    } catch (const UnsupportedClaim&) {
      return false;
    }
  }

  void match_sum(std::size_t sum_index, int unmatched_count) {
    if (unmatched_count > max_unmatched_sums || is_exhausted()) return;
    if (sum_index == pattern_.sums.size()) return record_matches();
    const std::vector<std::size_t> unbound = list_unbound_indices(pattern_.sums[sum_index]);
    if (unbound.empty())
      return match_sum(sum_index + 1, unmatched_count + (occurs_in_goal(sum_index) ? 0 : 1));
    // A goal has few families, so they add little to the number of combinations.
    const auto family_count = std::ranges::count_if(
        unbound, [&](std::size_t i) { return has_family(pattern_.variables[i]); });
    if (std::ssize(unbound) - family_count <= 2)
      bind_variables(sum_index, unbound, unmatched_count);
    match_sum(sum_index + 1, unmatched_count + 1);
  }

  void bind_variables(std::size_t sum_index, std::span<const std::size_t> unbound,
                      int unmatched_count) {
    if (is_exhausted()) return;
    if (unbound.empty()) {
      if (occurs_in_goal(sum_index)) match_sum(sum_index + 1, unmatched_count);
      return;
    }
    check_step_limit();
    const Ref variable = pattern_.variables[unbound[0]];
    std::vector<Ref> values;
    if (variable->sort == Sort::function && unbound.size() == 1)
      values = solve_sum_pattern(instantiate_sum(sum_index), variable, goal_sums_);
    for (const Ref value : candidates_.get_values(variable->sort)) append_unique(values, value);
    for (const Ref value : values) {
      values_[unbound[0]] = value;
      bind_variables(sum_index, unbound.subspan(1), unmatched_count);
    }
    values_[unbound[0]] = nullptr;
  }

  /// One distribution may be left without a value, as the middle one of a triangle inequality.
  void record_matches() {
    const std::vector<std::size_t> unbound = list_unbound_indices(pattern_.conclusion);
    if (unbound.empty()) append_unique(matches_, values_);
    if (unbound.size() != 1 || values_.size() == 1 ||
        pattern_.variables[unbound[0]]->sort != Sort::distribution)
      return;
    for (const Ref value : candidates_.distributions) {
      if (contains(values_, value)) continue;
      std::vector<Ref> values = values_;
      values[unbound[0]] = value;
      append_unique(matches_, values);
    }
  }

  const LemmaPattern& pattern_;
  const std::vector<Ref>& goal_sums_;
  const LemmaCandidates& candidates_;
  std::vector<Ref> values_;
  std::vector<std::vector<Ref>> matches_;
  std::int64_t step_limit_ = get_charged_steps() + max_match_steps;
};

bool has_matchable_variables(const Claim& lemma) {
  return std::ranges::all_of(lemma.variables, [](const Variable& variable) {
    return !variable.pinned && !variable.existential &&
           contains<Kind>({Kind::reward, Kind::dist, Kind::real, Kind::subset}, variable.kind);
  });
}

void add_lemma_patterns(std::vector<LemmaPattern>& patterns, const Claim& lemma,
                        std::size_t lemma_index) {
  // All patterns share their variables, and thereby the cache of substitutions.
  const ClaimGoals goals = derive_claim_goals(lemma, std::vector(lemma.hypotheses.size(), true), {},
                                              std::string{eigenvariable_prefix, '?'});
  LemmaPattern pattern{lemma_index};
  for (const Variable& variable : lemma.variables)
    pattern.variables.push_back(list_free_variables(goals.bindings.at(variable.slot)).at(0));
  for (const ClaimItem& item : goals.items) {
    if (item.role == ClaimItem::Role::assumption) pattern.hypotheses.push_back(item.formula);
  }
  Elaborator elaborator(lemma, goals.bindings, Polarity::goal);
  for (const Statement& statement : lemma.conclusions) {
    for (const Ref part :
         split_formula(elaborator.elaborate_node(statement.formula).item, Form::conjunction)) {
      pattern.conclusion = part;
      pattern.sums = list_closed_sums(part);
      std::ranges::stable_sort(pattern.sums, {}, [](Ref sum) {
        return std::pair(sum->free_variables.count(), sum->depth);
      });
      VariableSet sum_variables;
      for (const Ref sum : pattern.sums) sum_variables |= sum->free_variables;
      if (is_inequality(part) && sum_variables.any() &&
          sum_variables.count() == pattern.variables.size())
        patterns.push_back(pattern);
    }
  }
}

}  // namespace

Ref LemmaPattern::substitute_values(Ref term, const std::vector<Ref>& values) const {
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (values[i] != nullptr) term = substitute(term, variables[i], values[i]);
  }
  return term;
}

std::vector<LemmaPattern> build_lemma_patterns(std::span<const Claim> lemmas) {
  std::vector<LemmaPattern> patterns;
  for (std::size_t i = 0; i < lemmas.size(); ++i) {
    try {
      if (has_matchable_variables(lemmas[i])) add_lemma_patterns(patterns, lemmas[i], i);
    } catch (const UnsupportedClaim&) {
      // The lemma has no translation, or the store has no variable left.
    }
  }
  return patterns;
}

std::vector<Ref> list_closed_sums(Ref expr) {
  std::vector<Ref> sums = find_subexprs(expr, Form::sum);
  std::erase_if(sums, has_bound_variable);
  std::ranges::sort(sums, {}, &Expr::id);
  return sums;
}

std::vector<std::vector<Ref>> match_lemma_pattern(const LemmaPattern& pattern,
                                                  const std::vector<Ref>& goal_sums,
                                                  const LemmaCandidates& candidates) {
  return PatternMatcher(pattern, goal_sums, candidates).find_matches();
}

}  // namespace trilemma::general
