#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/sum_bodies.hpp"
#include "properties/provers/general/sum_prover.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Larger goals get only the plain single sums.
constexpr std::size_t max_double_sum_size = 40;

bool has_sums(Ref goal) { return !list_atoms(goal->get_operand(), Form::sum).empty(); }

/// A partial body still has a sum among its factors that depends on none of `states`.
bool is_usable_body(const Polynomial& body, Ref goal, Context& inner,
                    const std::vector<Ref>& states, bool is_partial) {
  const auto is_unopened = [&](Ref sum) {
    return std::ranges::none_of(states, [&](Ref state) { return sum->depends_on(state); });
  };
  return std::ranges::any_of(list_atoms(body, Form::sum), is_unopened) == is_partial &&
         inner.get_samples().check_sign(body) && !divide_exactly(body, goal->get_operand());
}

}  // namespace

void Search::add_sum_options(Context& context, Ref goal, Options& options,
                             const std::vector<Polynomial>& bodies, bool is_partial) {
  Context& inner = context.introduce_variable(Sort::state);
  for (const Polynomial& body : bodies) {
    if (is_usable_body(body, goal, inner, {}, is_partial))
      add_axiom_option(context, goal, options, "sum",
                       {bind_variable(inner.get_entry(), make_number(body))},
                       is_strict(goal) ? 1 : 0);
  }
}

template <bool is_partial>
void Search::propose_single_sums(Context& context, Ref goal, Options& options) {
  if (!has_sums(goal)) return;
  const Ref x = context.introduce_variable(Sort::state).get_entry();
  add_sum_options(context, goal, options, propose_single_bodies(goal->get_operand(), x),
                  is_partial);
}

template <bool is_partial>
void Search::propose_shifted_sums(Context& context, Ref goal, Options& options) {
  if (!has_sums(goal) || goal->get_operand().size() > max_double_sum_size) return;
  Context& inner = context.introduce_variable(Sort::state);
  add_sum_options(
      context, goal, options,
      propose_shifted_bodies(goal->get_operand(), inner.get_entry(), inner.get_samples()),
      is_partial);
}

template <bool is_partial>
void Search::propose_double_sums(Context& context, Ref goal, Options& options) {
  if (!has_sums(goal) || goal->get_operand().size() > max_double_sum_size) return;
  Context& once = context.introduce_variable(Sort::state);
  Context& twice = once.introduce_variable(Sort::state);
  std::vector<Polynomial> tried;
  for (const auto& [body, mirror] :
       propose_double_bodies(goal->get_operand(), once.get_entry(), twice.get_entry())) {
    if (!append_unique(tried, body + mirror) ||
        !is_usable_body(tried.back(), goal, twice, {once.get_entry(), twice.get_entry()},
                        is_partial))
      continue;
    const Ref function =
        bind_variable(once.get_entry(), bind_variable(twice.get_entry(), make_number(body)));
    add_axiom_option(context, goal, options, "double_sum", {function}, is_strict(goal) ? 1 : 0);
  }
}

void Search::propose_tangent_sums(Context& context, Ref goal, Options& options) {
  if (!has_sums(goal)) return;
  SumProver(*this).propose_pair_bounds(context, goal, options);
  if (find_subexprs(goal, Form::log).empty()) return;
  const std::size_t old_count = options.size();
  SumProver(*this).propose_tangents(context, goal, options);
  if (options.size() > old_count) return;
  // At an optimum under a constraint, the tangent bounds the goal less a multiple of the
  // constraint.
  for (const Division& division : list_divisions(context, goal)) {
    const Ref remainder = division.premises.back();
    if (division.fact.origin != Fact::Origin::hypothesis || !is_inequality(remainder) ||
        !has_sums(division.fact.conclusion))
      continue;
    Options tangents;
    SumProver(*this).propose_tangents(context, remainder, tangents);
    if (tangents.empty()) continue;
    options.emplace_back([this, &context, goal, &division, remainder,
                          by_tangent = tangents[0]](Slack slack) -> Proof {
      Proof& bound = get_state(context, remainder).proof;
      if (bound == nullptr) bound = by_tangent(slack);
      return bound != nullptr ? prove_division(context, goal, division, slack) : nullptr;
    });
  }
}

template void Search::propose_single_sums<false>(Context&, Ref, Options&);
template void Search::propose_single_sums<true>(Context&, Ref, Options&);
template void Search::propose_double_sums<false>(Context&, Ref, Options&);
template void Search::propose_double_sums<true>(Context&, Ref, Options&);
template void Search::propose_shifted_sums<false>(Context&, Ref, Options&);
template void Search::propose_shifted_sums<true>(Context&, Ref, Options&);

}  // namespace trilemma::general
