#include "properties/provers/squares/system_reduction.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "properties/provers/squares/polynomial_ideal.hpp"
#include "properties/provers/squares/simplex.hpp"

namespace trilemma::squares {
namespace {

Polynomials list_variable_terms(const System& system) {
  Polynomials terms;
  for (const Monomial variable : system.variables) terms.emplace_back(1, variable);
  return terms;
}

std::vector<Polynomial*> list_system_terms(System& system) {
  std::vector<Polynomial*> terms;
  terms.reserve(system.constraints.size());
  for (Constraint& constraint : system.constraints) terms.push_back(&constraint.term);
  for (Polynomial& equation : system.equations) terms.push_back(&equation);
  return terms;
}

bool is_root_power(const System& system, Monomial monomial) {
  for (std::size_t i = system.variables.size() - system.root_count; i < system.variables.size();
       ++i) {
    Monomial power;
    while (power.get_exponent(i) < monomial.get_exponent(i)) power = power * system.variables[i];
    if (power == monomial) return true;
  }
  return false;
}

/// Whether an equation makes `term` a positive multiple of a power of a root.
bool is_radicand(const System& system, const Polynomial& term) {
  return std::ranges::any_of(system.equations, [&](const Polynomial& equation) {
    if (equation.size() != term.size() + 1 || !is_root_power(system, equation.get_lead().monomial))
      return false;
    const auto [lead, coefficient] = equation.get_lead();
    const Polynomial rest = Polynomial(1, lead) - (1 / coefficient) * equation;
    return (1 / rest.compute_scale()) * rest == (1 / term.compute_scale()) * term;
  });
}

/// Whether the signs of the variables make each summand of `term` nonnegative, and if so, whether
/// they make one positive.
std::optional<bool> find_sign_implication(const System& system, const Polynomial& term) {
  bool has_positive_summand = false;
  for (const auto& [monomial, coefficient] : term) {
    if (coefficient.get_sign() < 0) return std::nullopt;
    bool is_positive = true;
    for (std::size_t i = 0; i < system.variables.size(); ++i) {
      if (monomial.get_exponent(i) == 0) continue;
      const Constraint* sign = system.find_sign_constraint(i);
      if (sign == nullptr ? monomial.get_exponent(i) % 2 != 0 : &sign->term == &term)
        return std::nullopt;
      is_positive = is_positive && sign != nullptr && sign->is_strict;
    }
    has_positive_summand = has_positive_summand || is_positive;
  }
  return has_positive_summand;
}

/// Whether `target` is a nonnegative combination of 1 and `premises`, and if so, whether one of the
/// strict ones takes part. All are linear.
std::optional<bool> find_linear_implication(const System& system, const Polynomial& target,
                                            std::vector<const Constraint*> premises) {
  const Constraint unit{Polynomial(1), true};
  premises.insert(premises.begin(), &unit);
  std::vector<Row> rows;
  for (std::size_t i = 0; i <= system.variables.size(); ++i) {
    const Monomial monomial = i < system.variables.size() ? system.variables[i] : Monomial();
    Row& row = rows.emplace_back();
    for (const Constraint* premise : premises)
      row.push_back(to_double(premise->term.get_coefficient(monomial)));
    row.push_back(to_double(target.get_coefficient(monomial)));
    charge_work(100 + 10 * static_cast<double>(row.size()));
  }
  const std::optional<Row> point = find_feasible_point(std::move(rows), PivotRule::first_column);
  if (!point) return std::nullopt;
  for (std::size_t j = 0; j < premises.size(); ++j) {
    if (premises[j]->is_strict && (*point)[j] > pivot_tolerance) return true;
  }
  return false;
}

}  // namespace

std::vector<std::size_t> list_used_variables(const System& system) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < system.variables.size(); ++i) {
    const auto has_variable = [i](const Polynomial& term) {
      return std::ranges::any_of(
          term, [i](const Summand& summand) { return summand.monomial.get_exponent(i) > 0; });
    };
    if (std::ranges::any_of(system.constraints, has_variable, &Constraint::term) ||
        std::ranges::any_of(system.equations, has_variable))
      indices.push_back(i);
  }
  return indices;
}

ReducedSystem::ReducedSystem(const System& original)
    : system_(original), coordinates_(list_variable_terms(original)) {
  for (std::size_t i = 0; i < system_.constraints.size(); ++i) constraint_origins_.emplace_back(i);
  for (std::size_t i = 0; i < system_.equations.size(); ++i) equation_origins_.push_back(i);
  eliminate_radicands();
  homogenize_system();
  eliminate_variables();
  remove_redundant_constraints();
  change_coordinates();
}

bool ReducedSystem::is_linear(const Polynomial& term) const {
  return std::ranges::all_of(term, [&](const Summand& summand) {
    return summand.monomial == Monomial() ||
           (summand.monomial.get_degree() == unit_weight &&
            std::ranges::count(system_.variables, summand.monomial) > 0);
  });
}

std::optional<std::size_t> ReducedSystem::find_linear_equation(bool requires_constant) const {
  for (std::size_t i = 0; i < system_.equations.size(); ++i) {
    const Polynomial& equation = system_.equations[i];
    if (is_linear(equation) && !equation.is_constant() &&
        (!requires_constant || (!equation.is_homogeneous() && equation.size() > 2)))
      return i;
  }
  return std::nullopt;
}

void ReducedSystem::remove_equation(std::size_t index) {
  removed_equation_origins_.push_back(equation_origins_[index]);
  equation_origins_.erase(equation_origins_.begin() + static_cast<std::ptrdiff_t>(index));
  system_.equations.erase(system_.equations.begin() + static_cast<std::ptrdiff_t>(index));
}

/// An equation `unit` = 1 with a linear form `unit` raises each summand to the degree of its
/// polynomial. Unlike elimination, this keeps the symmetry between the variables.
void ReducedSystem::homogenize_system() {
  const std::optional<std::size_t> index = find_linear_equation(true);
  if (!index || std::ranges::any_of(system_.variables, [](Monomial variable) {
        return variable.get_degree() % unit_weight != 0;
      }))
    return;
  const Polynomial equation = system_.equations[*index];
  const Polynomial unit = Polynomial(1) - (1 / equation.get_coefficient({})) * equation;
  remove_equation(*index);
  for (Polynomial* term : list_system_terms(system_)) {
    Polynomial total;
    for (const auto& [monomial, coefficient] : *term) {
      while (!total.is_zero() && total.get_degree() < monomial.get_degree()) total = total * unit;
      total = total + Polynomial(coefficient, monomial);
    }
    *term = std::move(total);
  }
  system_.constraints.push_back({unit, true});
  constraint_origins_.emplace_back();
}

void ReducedSystem::replace_variable(std::size_t index, const Polynomial& form, bool is_zero) {
  Polynomials values = list_variable_terms(system_);
  const Polynomial new_value = is_zero ? Polynomial() : values[index];
  values[index] =
      values[index] + (1 / form.get_coefficient(system_.variables[index])) * (new_value - form);
  coordinates_[index] = substitute_variables(form, coordinates_);
  for (Polynomial* term : list_system_terms(system_)) *term = substitute_variables(*term, values);
}

/// Replaces a variable by the power of its root, unless it is in a linear relation with others.
void ReducedSystem::eliminate_radicands() {
  for (std::size_t i = system_.equations.size(); i-- > 0;) {
    const Polynomial equation = system_.equations[i];
    if (equation.size() != 2 || !equation.is_homogeneous() ||
        !is_root_power(system_, equation.get_lead().monomial))
      continue;
    const auto variable = std::ranges::find(system_.variables, equation.begin()->monomial);
    const auto is_relation = [&](const Polynomial* term) {
      return term != &system_.constraints[0].term && term->size() > 1 && is_linear(*term) &&
             term->get_coefficient(*variable) != 0;
    };
    if (variable == system_.variables.end() || is_root_power(system_, *variable) ||
        std::ranges::any_of(list_system_terms(system_), is_relation))
      continue;
    remove_equation(i);
    replace_variable(variable - system_.variables.begin(), equation, true);
  }
}

void ReducedSystem::eliminate_variables() {
  while (const std::optional<std::size_t> index = find_linear_equation(false)) {
    const Polynomial equation = system_.equations[*index];
    remove_equation(*index);
    replace_variable(std::ranges::find(system_.variables, equation.get_lead().monomial) -
                         system_.variables.begin(),
                     equation, true);
  }
}

void ReducedSystem::remove_redundant_constraints() {
  std::vector<Constraint>& constraints = system_.constraints;
  for (std::size_t i = constraints.size(); i-- > 1;) {
    std::vector<const Constraint*> premises;
    bool has_only_signs = constraints[i].term.size() == 1 && !constraints[i].term.is_constant();
    for (std::size_t j = 1; j < constraints.size(); ++j) {
      const Polynomial& term = constraints[j].term;
      if (j == i || constraints[j].is_redundant || !is_linear(term)) continue;
      premises.push_back(&constraints[j]);
      has_only_signs = has_only_signs && term.size() == 1 && term != constraints[i].term;
    }
    std::optional<bool> keeps_strictness;
    if (is_radicand(system_, constraints[i].term)) {
      keeps_strictness = false;
    } else if (!is_linear(constraints[i].term)) {
      keeps_strictness = find_sign_implication(system_, constraints[i].term);
    } else if (!has_only_signs) {
      keeps_strictness = find_linear_implication(system_, constraints[i].term, premises);
    }
    constraints[i].is_redundant = keeps_strictness.has_value();
    if (!keeps_strictness || (constraints[i].is_strict && !*keeps_strictness)) continue;
    constraints.erase(constraints.begin() + static_cast<std::ptrdiff_t>(i));
    constraint_origins_.erase(constraint_origins_.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// For the triangle inequalities this is Ravi's substitution, and for an order of the variables it
/// is the substitution of their differences.
void ReducedSystem::change_coordinates() {
  std::vector<bool> has_sign(system_.variables.size() - system_.root_count);
  for (const bool accepts_sums : {false, true}) {
    for (std::size_t i = 1; i < system_.constraints.size(); ++i) {
      const Polynomial form = system_.constraints[i].term;
      if (system_.constraints[i].is_redundant || !is_linear(form) ||
          (form.size() > 1 && !accepts_sums))
        continue;
      for (std::size_t k = 0; k < has_sign.size(); ++k) {
        if (has_sign[k] || form.get_coefficient(system_.variables[k]) == 0) continue;
        if (form != Polynomial(1, system_.variables[k])) replace_variable(k, form, false);
        has_sign[k] = true;
        break;
      }
    }
  }
}

Identity ReducedSystem::restore_identity(const System& original, Identity identity) const {
  Identity restored{std::move(identity.squares), Polynomials(original.equations.size())};
  for (WeightedSquare& square : restored.squares) {
    Factors factors;
    for (const std::size_t factor : square.factors) {
      if (constraint_origins_[factor]) factors.push_back(*constraint_origins_[factor]);
    }
    const Polynomial base = substitute_variables(square.base, coordinates_);
    const Fraction scale = base.compute_scale();
    square = {std::move(factors), square.weight * scale * scale, (1 / scale) * base};
  }
  for (std::size_t i = 0; i < equation_origins_.size(); ++i) {
    restored.multipliers[equation_origins_[i]] =
        substitute_variables(identity.multipliers[i], coordinates_);
  }
  if (removed_equation_origins_.empty()) return restored;
  // So far the identity holds modulo the removed equations.
  Polynomial total;
  for (const WeightedSquare& square : restored.squares)
    total = total + expand_square(original, square);
  for (const std::size_t i : equation_origins_)
    total = total + restored.multipliers[i] * original.equations[i];
  Polynomials equations;
  for (const std::size_t i : removed_equation_origins_) equations.push_back(original.equations[i]);
  const Polynomials multipliers =
      Ideal(equations, original.variables).divide_polynomial(std::move(total)).multipliers;
  for (std::size_t i = 0; i < multipliers.size(); ++i)
    restored.multipliers[removed_equation_origins_[i]] = multipliers[i];
  return restored;
}

}  // namespace trilemma::squares
