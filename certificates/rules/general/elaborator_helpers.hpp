#pragma once

#include <string>
#include <vector>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"

/// What the source files of Elaborator share.
namespace trilemma::general {

/// The state at which a function, a set or a member of a family is read.
inline Ref get_state() {
  return make_variable(temporary_prefix + std::string("state"), Sort::state);
}
/// The element that selects a member of a family.
inline Ref get_member_index() {
  return make_variable(temporary_prefix + std::string("slot_member"), Sort::state);
}
inline Ref move_to_state(Ref item, Ref state) { return substitute(item, get_state(), state); }
inline Ref bind_state(Ref item) { return bind_variable(get_state(), item); }
inline Ref bind_state(const Polynomial& item) { return bind_state(make_number(item)); }

/// That `condition` holds for each value of `variable` that meets `guard`, conjunct by conjunct.
inline Ref require_everywhere(Ref condition, Ref guard = make_true(), Ref variable = get_state()) {
  std::vector<Ref> parts = split_formula(condition, Form::conjunction);
  for (Ref& part : parts)
    part = make_quantifier(Form::all, bind_variable(variable, make_implication(guard, part)));
  return conjoin(parts);
}

/// That `condition` holds for all values of `variables`, of which the first is bound innermost.
inline Ref require_for_all(Ref condition, std::initializer_list<Ref> variables) {
  for (const Ref variable : variables)
    condition = require_everywhere(condition, make_true(), variable);
  return condition;
}

inline void require_integer(const Polynomial& term, const std::string& role) {
  if (!is_integer(term)) throw UnsupportedClaim(role + " is not an integer by its form");
}

}  // namespace trilemma::general
