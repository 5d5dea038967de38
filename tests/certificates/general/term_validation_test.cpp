#include <gtest/gtest.h>

#include "certificates/rules/general/replay.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// Places `value` two levels below the returned formula, so that only a traversal finds it.
Ref nest_in_formula(const Polynomial& value) {
  const Ref atom = make_expr(Form::exp, {make_number(value)});
  return make_expr(Form::positive, {make_number(Polynomial::from_atom(atom))});
}

TEST(TermValidation, RejectsSubtermsThatViolateAConstructorPrecondition) {
  Budget budget;
  const TermStore store(2, budget);
  const Ref x = make_variable("x", Sort::real);
  const Ref y = make_variable("y", Sort::real);
  const auto validate_factors = [](const std::vector<Factor>& factors) {
    require_well_formed({nest_in_formula(Polynomial::from_factors(factors))});
  };
  EXPECT_NO_THROW(validate_factors({{x, 2}, {y, -1}}));
  EXPECT_THROW(validate_factors({{make_variable("%0", Sort::real), 1}}), UnsupportedClaim);
  EXPECT_THROW(validate_factors({{make_variable("s", Sort::state), 1}}), UnsupportedClaim);
  EXPECT_THROW(validate_factors({{x, 1}, {y, 1}, {x, -1}}), UnsupportedClaim);
}

}  // namespace
}  // namespace trilemma::general
