// The text of an exact value, by which a Markov chain identifies its states.

#include <string>

#include "core/exact/real_representation.hpp"

namespace trilemma {

std::string LogSum::to_literal() const {
  if (is_rational()) return constant_.str();
  std::string text = constant_ == 0 ? "" : constant_.str();
  const auto append = [&text](const Rational& coefficient, const std::string& argument) {
    if (coefficient < 0) text += text.empty() ? "-" : " - ";
    if (coefficient > 0 && !text.empty()) text += " + ";
    if (abs(coefficient) != 1) text += abs(coefficient).str() + " * ";
    text += "log(" + argument + ")";
  };
  if (const auto argument = add_sum(LogSum(-constant_)).compute_rational_exp(256)) {
    append(1, argument->str());
  } else {
    for (const Term& term : logs_) append(term.coefficient, term.base.str());
  }
  return text;
}

std::string Real::to_literal() const {
  if (is_infinity()) return "inf";
  const std::string text = representation_->exact_form.value().to_literal();
  return representation_->exponential ? "exp(" + text + ")" : text;
}

}  // namespace trilemma
