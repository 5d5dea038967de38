#include "certificates/rules/general/product_space.hpp"

#include <string>

#include "certificates/terms/substitution.hpp"

namespace trilemma::general {

Ref make_multiplicity_constant(Domain domain) {
  // No variable of a claim has parentheses in its name.
  return make_variable("(multiplicity " + std::to_string(domain) + ")", Sort::real, Sign::positive);
}

Polynomial get_multiplicity(const Claim& claim, Domain domain) {
  if (domain == 0 && !claim.uses_states && !claim.index_sets.empty())
    throw UnsupportedClaim("a sum is over X, but the claim uses only its index sets");
  return has_several_domains(claim) ? Polynomial::from_atom(make_multiplicity_constant(domain)) : 1;
}

Ref scale_entries(Ref value, const Polynomial& factor) {
  if (factor == 1) return value;
  if (value->form != Form::lambda) return make_number(factor * value->value);
  return bind_variable(value->args[0], scale_entries(value->get_body(), factor));
}

}  // namespace trilemma::general
