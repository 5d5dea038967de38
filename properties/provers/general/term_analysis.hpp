#pragma once

#include <algorithm>
#include <vector>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "properties/provers/general/workspace.hpp"

/// Queries on expressions that only the search needs.
namespace trilemma::general {

template <typename Item>
[[nodiscard]] bool contains(const std::vector<Item>& items,
                            const std::type_identity_t<Item>& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// Returns whether `item` was new.
template <typename Item>
bool append_unique(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  if (contains(items, item)) return false;
  items.push_back(item);
  return true;
}

[[nodiscard]] inline bool is_inequality(Ref formula) {
  return formula->form == Form::nonnegative || formula->form == Form::positive;
}
[[nodiscard]] inline bool is_strict(Ref inequality) { return inequality->form == Form::positive; }
[[nodiscard]] inline bool is_weight(Ref atom) {
  return atom->form == Form::weight || atom->form == Form::best_weight;
}
[[nodiscard]] inline bool is_mass(Ref atom) {
  return atom->form == Form::apply && is_mass(atom, atom->args[1]);
}
[[nodiscard]] inline bool is_round_variable(Ref variable) {
  return variable->sort == Sort::integer && variable->sign != Sign::unknown;
}
[[nodiscard]] inline Polynomial to_term(Ref atom) { return Polynomial::from_atom(atom); }
[[nodiscard]] inline Polynomial to_term(const Summand& summand) {
  return Polynomial(std::vector{summand});
}

[[nodiscard]] const ExprSummary& get_summary(Ref expr);
[[nodiscard]] inline int get_rank(Ref expr) { return get_summary(expr).rank; }
[[nodiscard]] bool has_bound_variable(Ref expr);
[[nodiscard]] std::vector<Ref> list_free_variables(Ref expr);
[[nodiscard]] std::vector<Ref> list_round_variables(Ref expr);

/// In the order of their creation.
[[nodiscard]] std::vector<Ref> list_atoms(const Polynomial& term);
[[nodiscard]] std::vector<Ref> list_atoms(const Polynomial& term, Form form);
/// The subexpressions of `expr` that have `form`, at any depth.
[[nodiscard]] std::vector<Ref> find_subexprs(Ref expr, Form form);

/// Replaces `target` by `value` at any depth. A table's value is a function.
[[nodiscard]] Ref replace_subexpr(Ref expr, Ref target, Ref value);

/// The weight atom `weight` at another state.
[[nodiscard]] inline Ref move_weight(Ref weight, Ref state) {
  return make_expr(weight->form, {weight->args[0], weight->args[1], weight->args[2], state});
}

/// The masses of the weight atom `weight` times its weights, as a function.
[[nodiscard]] Ref make_curated_masses(Ref weight);
/// The sum of the arguments of the exponentials in `monomial`.
[[nodiscard]] Polynomial collect_exponent(const Monomial& monomial);

[[nodiscard]] Ref make_whole_space();
/// A state that meets `set`, if there is one.
[[nodiscard]] Ref make_witness(Ref set);
/// A state of `set` at which `function` is greatest (sign 1) or least (sign -1).
[[nodiscard]] Ref make_extreme_state(Ref function, int sign, Ref set = make_whole_space());
[[nodiscard]] Ref make_complement(Ref set);
/// For each weight in `lambda` at its bound state, the best and worst states that have mass.
[[nodiscard]] std::vector<Ref> list_extreme_rivals(Ref lambda);

}  // namespace trilemma::general
