#include "properties/provers/general/scalar_terms.hpp"

#include "properties/provers/general/polynomial_division.hpp"

namespace trilemma::general {
namespace {

/// Up to this many summands, a term is also divided by each of its monomials.
constexpr std::size_t max_divided_summands = 12;

/// The atoms of `term`, and those of its elementary atoms at any depth.
std::vector<Ref> list_outer_atoms(const Polynomial& term) {
  std::vector<Ref> atoms = list_atoms(term);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    for (const Ref operand : is_elementary(atoms[i]) ? atoms[i]->args : std::vector<Ref>()) {
      for (const Ref inner : list_atoms(operand->value)) append_unique(atoms, inner);
    }
  }
  return atoms;
}

bool is_real_variable(Ref atom) { return atom->form == Form::variable && atom->sort == Sort::real; }

/// Divides by the coefficient of the highest power of `atom`.
void add_isolating_quotient(std::vector<Quotient>& quotients, const Polynomial& term, Ref atom,
                            Ref variable) {
  const auto [exponent, coefficient] = *collect_powers(term, atom).rbegin();
  if (exponent <= 0 || !make_number(coefficient)->depends_on(variable)) return;
  const Polynomial power = Polynomial::from_factors({{atom, exponent}});
  const Summand divisor = *to_single_summand(coefficient).begin();
  const Polynomial rest = (term - coefficient * power).shift_exponents(divisor.monomial->factors);
  quotients.push_back({power + rest * (1 / divisor.coefficient), coefficient});
}

}  // namespace

bool is_elementary(Ref atom) {
  const Form form = atom->form;
  return form == Form::exp || form == Form::log || form == Form::root || form == Form::max ||
         form == Form::denominator || form == Form::power;
}

std::vector<Ref> list_leaves(const Polynomial& term) {
  std::vector<Ref> atoms = list_outer_atoms(term);
  std::erase_if(atoms, is_elementary);
  return atoms;
}

std::vector<Ref> list_elementary_atoms(const Polynomial& term, Form form) {
  std::vector<Ref> atoms = list_outer_atoms(term);
  std::erase_if(atoms, [form](Ref atom) { return atom->form != form; });
  return atoms;
}

bool is_inside_function(const Polynomial& term, Ref leaf) {
  return std::ranges::any_of(list_outer_atoms(term), [&](Ref atom) {
    if (atom->form == Form::sum && is_real_variable(leaf))
      return is_inside_function(atom->args[0]->get_operand(1), leaf);
    return is_elementary(atom) && atom->form != Form::max && atom->form != Form::denominator &&
           contains(list_leaves(atom->get_operand()), leaf);
  });
}

Polynomial replace_leaf(const Polynomial& term, Ref leaf, const Polynomial& value) {
  if (is_real_variable(leaf)) return substitute(make_number(term), leaf, make_number(value))->value;
  Polynomial total;
  for (const auto& [monomial, coefficient] : term) {
    Polynomial product = coefficient;
    for (const auto& [atom, exponent] : monomial->factors) {
      if (atom == leaf) {
        product = product * raise_to_integer(value, exponent);
      } else if (!is_elementary(atom) || (leaf->free_variables & ~atom->free_variables).any()) {
        product = product * Polynomial::from_factors({{atom, exponent}});
      } else {
        std::vector<Ref> args = atom->args;
        // The exponent of a power must stay an integer.
        for (std::size_t i = 0; i < (atom->form == Form::power ? 1 : args.size()); ++i)
          args[i] = make_number(replace_leaf(args[i]->value, leaf, value));
        product =
            product * (atom->form == Form::exp
                           ? make_exp(exponent * args[0]->value)
                           : raise_to_integer(normalize_expr(atom->form, args)->value, exponent));
      }
    }
    total = total + product;
  }
  return total;
}

Ref abstract_leaf(Ref inequality, Ref leaf) {
  return make_lambda(
      [&](Ref number) {
        return make_sign(replace_leaf(inequality->get_operand(), leaf, number->value),
                         is_strict(inequality));
      },
      Sort::real, leaf->sign);
}

std::optional<Polynomial> solve_for_leaf(const Polynomial& term, Ref leaf) {
  Powers powers = collect_powers(term, leaf);
  if (powers.empty() || powers.begin()->first < 0 || powers.rbegin()->first != 1 ||
      std::max(powers[1].get_sign(), (-powers[1]).get_sign()) != Sign::positive)
    return std::nullopt;
  Polynomial solution = divide(-powers[0], powers[1]);
  if (contains(list_leaves(solution), leaf) ||
      (is_real_variable(leaf) && make_number(solution)->depends_on(leaf)))
    return std::nullopt;
  return solution;
}

std::vector<Quotient> propose_quotients(const Polynomial& term, Ref variable) {
  std::vector<Quotient> quotients{{term, 1}};
  bool has_exponential = false;
  for (const Ref atom : list_atoms(term)) {
    if (!atom->depends_on(variable)) continue;
    if (atom->form == Form::log) add_isolating_quotient(quotients, term, atom, variable);
    has_exponential = has_exponential || atom->form == Form::exp || atom->form == Form::power;
  }
  if (!has_exponential) return quotients;
  add_isolating_quotient(quotients, term, variable, variable);
  for (const Summand& summand : term.size() <= max_divided_summands ? term : Polynomial()) {
    std::vector<Factor> factors = summand.monomial->factors;
    std::erase_if(factors, [&](const Factor& factor) {
      return !factor.atom->depends_on(variable) || factor.atom->sign == Sign::unknown;
    });
    const Polynomial divisor = Polynomial::from_factors(factors);
    if (std::ranges::count(quotients, divisor, &Quotient::divisor) == 0)
      quotients.push_back({term.shift_exponents(factors), divisor});
  }
  return quotients;
}

std::size_t estimate_difficulty(const Polynomial& derivative, Ref variable) {
  std::size_t difficulty = derivative.size();
  std::vector<Polynomial> exponentials;
  for (const Summand& summand : derivative) {
    std::vector<Factor> factors = summand.monomial->factors;
    std::erase_if(factors, [&](const Factor& factor) {
      return factor.atom->form != Form::exp || !factor.atom->depends_on(variable);
    });
    append_unique(exponentials, Polynomial::from_factors(std::move(factors)));
  }
  for (const Ref atom : list_atoms(derivative)) {
    if (!atom->depends_on(variable)) continue;
    const Powers powers = collect_powers(derivative, atom);
    if (atom->form == Form::log) difficulty += 100 * powers.rbegin()->first;
    // Beside an exponential, each power of the variable takes one more derivative to remove.
    if (atom == variable && exponentials.size() > 1)
      difficulty += 10 * (powers.rbegin()->first - std::min(powers.begin()->first, 0));
  }
  return difficulty + 20 * exponentials.size();
}

}  // namespace trilemma::general
