#include "properties/provers/general/polynomial_division.hpp"

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// One fact eliminates at most this many powers of an atom.
constexpr int max_division_steps = 4;

const Monomial* remove_atom(const Monomial* monomial, Ref atom) {
  const Monomial*& cofactor =
      Workspace::get_current().cofactors[std::uint64_t{monomial->id} << 32 | atom->id];
  if (cofactor == nullptr) {
    std::vector<Factor> factors = monomial->factors;
    std::erase_if(factors, [atom](const Factor& factor) { return factor.atom == atom; });
    cofactor = TermStore::get_current().intern_monomial(std::move(factors));
  }
  return cofactor;
}

/// The greatest summand in the lexicographic order in which later atoms are more significant.
const Summand& find_leading_summand(const Polynomial& term) {
  return *std::max_element(term.begin(), term.end(), [](const Summand& a, const Summand& b) {
    const auto& left = a.monomial->factors;
    const auto& right = b.monomial->factors;
    return std::lexicographical_compare(left.rbegin(), left.rend(), right.rbegin(), right.rend(),
                                        [](const Factor& x, const Factor& y) {
                                          return std::pair(x.atom->id, x.exponent) <
                                                 std::pair(y.atom->id, y.exponent);
                                        });
  });
}

/// The square root of a u^2k + b u^k + c up to a monomial, if a is a monomial and b^2 = 4 a c.
std::optional<Polynomial> find_square_root(const Powers& powers, Ref atom) {
  if (powers.size() != 3 || powers.begin()->first != 0) return std::nullopt;
  const auto& [middle, b] = *std::next(powers.begin());
  const auto& [top, a] = *powers.rbegin();
  const Polynomial& c = powers.at(0);
  if (top != 2 * middle || a.size() != 1 || c.size() < b.size() ||
      2 * c.size() > b.size() * (b.size() + 1) || b * b != 4 * a * c)
    return std::nullopt;
  return 2 * a * Polynomial::from_factors({{atom, middle}}) + b;
}

}  // namespace

Powers collect_powers(const Polynomial& term, Ref atom) {
  charge_steps(100 + 40 * term.size());
  std::map<int, std::vector<Summand>> groups;
  for (const auto& [monomial, coefficient] : term) {
    const int exponent = monomial->get_exponent(atom);
    groups[exponent].push_back(
        {exponent == 0 ? monomial : remove_atom(monomial, atom), coefficient});
  }
  Powers powers;
  for (auto& [exponent, summands] : groups)
    powers.emplace(exponent, Polynomial(std::move(summands)));
  return powers;
}

Polynomial replace_atom(const Polynomial& term, Ref atom, const Polynomial& value, int unit) {
  Polynomial total;
  for (const auto& [exponent, part] : collect_powers(term, atom))
    total = total + part * raise_to_integer(value, exponent / unit);
  return total;
}

Polynomial make_primitive(const Polynomial& term) { return term * (1 / term.compute_scale()); }

std::optional<Polynomial> divide_exactly(const Polynomial& term, const Polynomial& divisor) {
  if (divisor.is_zero()) return std::nullopt;
  const Summand lead = find_leading_summand(divisor);
  Polynomial quotient;
  Polynomial remainder = term;
  for (std::size_t step = 0; !remainder.is_zero(); ++step) {
    charge_steps(10 * remainder.size());
    const Summand top = find_leading_summand(remainder);
    const auto is_missing = [&](const Factor& factor) {
      return top.monomial->get_exponent(factor.atom) < factor.exponent;
    };
    if (step > term.size() || std::ranges::any_of(lead.monomial->factors, is_missing))
      return std::nullopt;
    const Polynomial part = to_term(Summand{top.monomial, top.coefficient / lead.coefficient})
                                .shift_exponents(lead.monomial->factors);
    quotient = quotient + part;
    remainder = remainder - part * divisor;
  }
  return quotient;
}

std::optional<std::pair<Polynomial, Polynomial>> find_factors(const Polynomial& term) {
  std::vector<Polynomial> tried;
  for (const Ref atom : term.size() < 3 ? std::vector<Ref>() : list_atoms(term)) {
    const Powers powers = collect_powers(term, atom);
    const std::optional<Polynomial> root = find_square_root(powers, atom);
    const Polynomial& part =
        root ? *root : std::ranges::min_element(powers, {}, [](const auto& entry) {
                         return entry.second.size();
                       })->second;
    if (part.size() <= 1 || part.size() >= term.size()) continue;
    const Polynomial factor = make_primitive(part.shift_exponents(part.find_content()));
    if (!append_unique(tried, factor)) continue;
    if (const auto cofactor = divide_exactly(term, factor)) return std::pair(factor, *cofactor);
  }
  return std::nullopt;
}

PseudoDivision divide_pseudo(const Polynomial& term, Ref atom, const Polynomial& divisor) {
  const auto [degree, lead] = *collect_powers(divisor, atom).rbegin();
  const bool is_invertible = lead.size() == 1 && lead.begin()->monomial->sign == Sign::positive;
  PseudoDivision result{0, term};
  for (int step = 0; step < max_division_steps && !result.remainder.is_zero(); ++step) {
    const auto [top, coefficient] = *collect_powers(result.remainder, atom).rbegin();
    if (top < degree && (step > 0 || atom->sign != Sign::positive)) break;
    auto factor = is_invertible ? coefficient * raise_to_integer(lead, -1)
                                : divide_exactly(coefficient, lead);
    if (!factor) {
      factor = coefficient;
      result = {result.quotient * lead, result.remainder * lead, result.scaling_count + 1};
    }
    const Polynomial part = *factor * Polynomial::from_factors({{atom, top - degree}});
    result.remainder = result.remainder - part * divisor;
    result.quotient = result.quotient + part;
  }
  return result;
}

}  // namespace trilemma::general
