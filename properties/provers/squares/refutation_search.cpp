#include "properties/provers/squares/refutation_search.hpp"

#include <algorithm>
#include <utility>

#include "properties/provers/squares/test_points.hpp"

namespace trilemma::squares {
namespace {

/// An order of n variables has n! cases.
constexpr std::size_t max_ordered_variable_count = 4;
/// The limit on steps starts here and grows by this factor, so that cheap programs come first.
constexpr double first_round_steps = 4e6;
constexpr double round_growth = 5;
constexpr double min_split_steps = 1e6;

}  // namespace

/// A decision tree whose leaves are searched in order.
class RefutationSearch::CaseTree {
 public:
  /// A leaf.
  CaseTree() = default;
  CaseTree(Polynomial test, std::unique_ptr<CaseTree> if_positive,
           std::unique_ptr<CaseTree> otherwise)
      : test_(std::move(test)) {
    cases_.push_back(std::move(if_positive));
    cases_.push_back(std::move(otherwise));
  }

  /// The tree of insertion sort. The first `sorted_count` variables ascend, except that the one at
  /// `position` may still have to move down.
  static std::unique_ptr<CaseTree> from_order(std::vector<Monomial> variables,
                                              std::size_t sorted_count, std::size_t position) {
    if (position == 0) position = sorted_count++;
    if (position == variables.size()) return std::make_unique<CaseTree>();
    Polynomial test = Polynomial(1, variables[position - 1]) - Polynomial(1, variables[position]);
    auto if_sorted = from_order(variables, sorted_count, 0);
    std::swap(variables[position - 1], variables[position]);
    return std::make_unique<CaseTree>(
        std::move(test), from_order(variables, sorted_count, position - 1), std::move(if_sorted));
  }

  [[nodiscard]] std::size_t count_leaves() const {
    return cases_.empty() ? 1 : cases_[0]->count_leaves() + cases_[1]->count_leaves();
  }

  [[nodiscard]] bool is_satisfiable() const {
    return (search_ && search_->is_satisfiable()) ||
           std::ranges::any_of(cases_, [](const auto& tree) { return tree->is_satisfiable(); });
  }

  std::optional<Refutation> refute_cases(const System& system, WorkLimit limit, int extra_degree) {
    if (cases_.empty()) {
      if (!search_) search_.emplace(system);
      const std::optional<Identity>& identity = search_->find_identity(limit, extra_degree);
      if (!identity) return std::nullopt;
      return Refutation{*identity, {}, {}};
    }
    Refutation refutation{{}, test_, {}};
    for (const bool is_positive : {true, false}) {
      System extended = system;
      extended.constraints.push_back({is_positive ? test_ : -test_, is_positive});
      auto part = cases_[is_positive ? 0 : 1]->refute_cases(extended, limit, extra_degree);
      if (!part) return std::nullopt;
      refutation.cases.push_back(std::move(*part));
    }
    return refutation;
  }

 private:
  Polynomial test_;
  std::vector<std::unique_ptr<CaseTree>> cases_;
  std::optional<IdentitySearch> search_;
};

RefutationSearch::RefutationSearch(System system)
    : system_(std::move(system)), is_satisfiable_(has_random_solution(system_)) {
  if (!is_satisfiable_) add_case_trees();
}

RefutationSearch::~RefutationSearch() = default;

bool RefutationSearch::is_box_bounded() const {
  const auto has_bound = [&](Monomial variable, int sign) {
    return std::any_of(system_.constraints.begin() + 1, system_.constraints.end(),
                       [&](const Constraint& item) {
                         const Fraction slope = item.term.get_coefficient(variable);
                         return slope.get_sign() == sign &&
                                (item.term - Polynomial(slope, variable)).is_constant();
                       });
  };
  return system_.equations.empty() &&
         std::ranges::all_of(system_.variables, [&](Monomial variable) {
           return has_bound(variable, 1) && has_bound(variable, -1);
         });
}

void RefutationSearch::add_case_trees() {
  trees_.push_back(std::make_unique<CaseTree>());
  const Polynomial& goal = system_.constraints[0].term;
  std::vector<Monomial> variables(
      system_.variables.begin(),
      system_.variables.end() - static_cast<std::ptrdiff_t>(system_.root_count));
  if (variables.size() < 2 || (goal.get_degree() <= 2 * unit_weight && system_.equations.empty()))
    return;
  if (variables.size() <= max_ordered_variable_count)
    trees_.push_back(CaseTree::from_order(variables, 1, 0));
  // A multiplier of a form vanishes at the origin, unless a strict constraint excludes that.
  if (!system_.is_homogeneous() ||
      std::any_of(system_.constraints.begin() + 1, system_.constraints.end(),
                  [](const Constraint& item) { return item.is_strict; }))
    return;
  const bool has_signs = std::ranges::all_of(variables, [&](Monomial variable) {
    return std::ranges::count(system_.constraints, Polynomial(1, variable), &Constraint::term) > 0;
  });
  Polynomial norm;
  for (const Monomial variable : variables)
    norm = norm + Polynomial(1, has_signs ? variable : variable * variable);
  trees_.push_back(std::make_unique<CaseTree>(std::move(norm), std::make_unique<CaseTree>(),
                                              std::make_unique<CaseTree>()));
}

void RefutationSearch::run_round(WorkLimit limit) {
  for (const int extra_degree : {0, 2 * unit_weight, max_extra_degree}) {
    for (const std::unique_ptr<CaseTree>& tree : trees_) {
      const auto leaf_count = static_cast<double>(tree->count_leaves());
      if (leaf_count > 1 && limit.get_available_steps() < min_split_steps) continue;
      try {
        refutation_ = tree->refute_cases(system_, {limit.stage_steps / leaf_count, limit.last_step},
                                         extra_degree);
      } catch (const UnsupportedClaim&) {
        // A coefficient overflowed in a change of variables.
      }
      is_satisfiable_ = tree->is_satisfiable();
      if (refutation_ || is_satisfiable_) return;
    }
  }
}

const std::optional<Refutation>& RefutationSearch::find_refutation(WorkLimit limit) {
  while (!refutation_ && !is_satisfiable_ && completed_steps_ < limit.get_available_steps()) {
    const double steps =
        std::min(limit.stage_steps, std::max(first_round_steps, round_growth * completed_steps_));
    const WorkLimit round_limit{steps, limit.last_step};
    run_round(round_limit);
    if (round_limit.get_available_steps() < steps) break;
    completed_steps_ = steps;
  }
  return refutation_;
}

}  // namespace trilemma::squares
