#include <algorithm>
#include <tuple>

#include "properties/provers/general/lemma_library.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

constexpr int max_chain_length = 3;
constexpr std::size_t max_lemma_options = 7;
/// The goals that a lemma option may expand in addition, for each unit of extra slack.
constexpr double work_per_extra_slack = 24;

/// A lemma that eliminates sums has likely supplied the idea of the proof, so its remainder is
/// searched deeper than the alternatives.
Slack compute_extra_slack(Ref goal, Ref remainder) {
  const std::size_t sum_count = list_closed_sums(remainder).size();
  if (sum_count == 0) return 2;
  return sum_count < list_closed_sums(goal).size() ? 1 : 0;
}

}  // namespace

/// Divides the goal by an instance of a lemma, if the remainder is true in the samples.
void Search::propose_lemmas(Context& context, Ref goal, Options& options) {
  if (library == nullptr || library->chain_length >= max_chain_length) return;
  struct Application {
    const LemmaInstance* instance;
    Division division;
    std::vector<Ref> conditions;

    [[nodiscard]] auto get_priority() const {
      const Ref remainder = division.premises.back();
      return std::tuple(remainder != make_true(), -instance->overlap,
                        is_inequality(remainder) ? remainder->get_operand().size() : 0);
    }
  };
  Samples& samples = context.get_samples();
  const std::vector<Ref> goal_atoms = list_atoms(goal->get_operand());
  std::vector<Application> applications;
  const auto add_applications = [&](const LemmaInstance& instance) {
    if (context.has_fact(instance.conclusion)) return;
    const Fact fact{Fact::Origin::hypothesis, make_true(), instance.conclusion};
    for (const Ref atom : list_atoms(instance.conclusion->get_operand())) {
      if (!contains(goal_atoms, atom) || find_subexprs(atom, Form::sum).empty()) continue;
      check_step_limit();
      std::optional<Division> division = find_division(samples, goal, atom, fact);
      if (!division || contains(division->premises, goal)) continue;
      // Closing instances of two lemmas are both kept, as their hypotheses differ.
      if (std::ranges::any_of(applications, [&](const Application& other) {
            return other.division.premises == division->premises &&
                   other.instance->pattern == instance.pattern;
          }))
        continue;
      // An instance that is an equality only restates the goal.
      if (division->premises.back() != make_true() &&
          samples.check_sign(-instance.conclusion->get_operand()))
        return;
      std::vector<Ref> conditions = instance.list_conditions();
      if (contains(conditions, goal) || !samples.check_formula(conjoin(conditions))) return;
      applications.push_back({&instance, std::move(*division), std::move(conditions)});
    }
  };
  for (const LemmaInstance& instance : library->find_instances(goal)) {
    try {
      add_applications(instance);
    } catch (const UnsupportedClaim&) {
      // A coefficient overflowed, so this instance is not used.
    }
  }
  std::ranges::stable_sort(applications, {}, &Application::get_priority);
  applications.resize(std::min(applications.size(), max_lemma_options));
  for (Application& application : applications) {
    options.emplace_back([this, &context, goal,
                          application = std::move(application)](Slack slack) -> Proof {
      const ScopedValue chain(library->chain_length, library->chain_length + 1);
      const Slack extra_slack = compute_extra_slack(goal, application.division.premises.back());
      const ScopedValue work_limit(work_limit_, work_limit_ + work_per_extra_slack * extra_slack);
      slack += extra_slack;
      const auto prove_obligation = [&](Ref formula) { return prove(context, formula, slack); };
      // The lemma is proved last, once it is certain to be used.
      if (!std::ranges::all_of(application.division.premises, prove_obligation) ||
          !std::ranges::all_of(application.conditions, prove_obligation))
        return nullptr;
      Division division = application.division;
      division.fact.support = library->prove_instance(*application.instance, prove_obligation);
      return division.fact.support != nullptr ? prove_division(context, goal, division, slack)
                                              : nullptr;
    });
  }
}

}  // namespace trilemma::general
