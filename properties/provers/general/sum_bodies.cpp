#include "properties/provers/general/sum_bodies.hpp"

#include <cmath>

#include "properties/provers/general/inverse_facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// A summand as a scalar times some of its sums.
struct OpenedSummand {
  Polynomial scalar;
  std::vector<Ref> sums;
};

std::vector<OpenedSummand> take_sums(const Polynomial& term, const std::vector<Ref>& opened,
                                     std::size_t count) {
  std::vector<OpenedSummand> result;
  for (const Summand& summand : term) {
    OpenedSummand& entry = result.emplace_back(OpenedSummand{to_term(summand)});
    for (const Ref atom : opened) {
      for (int left = summand.monomial->get_exponent(atom); left > 0 && entry.sums.size() < count;
           --left) {
        entry.scalar = entry.scalar.shift_exponents({{atom, 1}});
        entry.sums.push_back(atom);
      }
    }
  }
  return result;
}

void add_unit(std::vector<Ref>& units, Ref function) {
  if (!has_bound_variable(function) && !contains(units, function) && make_sum(function) == 1)
    units.push_back(function);
}

/// The distributions that the body of a sum mentions, the most specific first.
std::vector<Ref> list_units(Ref sum) {
  const Temporary state;
  const Ref body = apply_lambda(sum->args[0], state);
  std::vector<Ref> weights = find_subexprs(body, Form::weight);
  for (const Ref weight : find_subexprs(body, Form::best_weight)) weights.push_back(weight);
  std::ranges::stable_sort(weights, std::greater(), get_rank);
  std::vector<Ref> units;
  for (const Ref weight : weights) {
    if (weight->args[3] == state) add_unit(units, make_curated_masses(weight));
  }
  for (const bool is_variable : {false, true}) {
    for (const Ref entry : find_subexprs(body, Form::apply)) {
      if (is_mass(entry, state) && (entry->args[0]->form == Form::variable) == is_variable)
        add_unit(units, to_value(entry->args[0]));
    }
  }
  if (body->value.get_constant())
    add_unit(units, make_lambda([&](Ref) { return raise_to_integer(to_term(sum), -1); }));
  return units;
}

/// The states at which `term` reads a table.
std::vector<Ref> collect_points(const Polynomial& term) {
  std::vector<Ref> points;
  for (const Ref entry : list_atoms(term, Form::apply)) append_unique(points, entry->args[1]);
  return points;
}

Ref make_point_mass(Ref point) {
  return make_lambda([&](Ref z) { return make_indicator(make_same(z, point)); });
}

/// As open_sums, but a factor unit(y) becomes the sum of [state == y] unit(state).
Polynomial open_at_points(const Polynomial& term, Ref unit, Ref state) {
  const Polynomial& mass = read_entry(unit, state);
  const std::vector<Ref> points = collect_points(term);
  Polynomial total;
  for (const OpenedSummand& summand : take_sums(term, list_sums(term), 1)) {
    Polynomial part = summand.scalar *
                      (summand.sums.empty() ? mass : read_entry(summand.sums[0]->args[0], state));
    for (const Ref point : summand.sums.empty() ? points : std::vector<Ref>()) {
      const auto quotient = divide_exactly(summand.scalar, read_entry(unit, point));
      if (!quotient) continue;
      part = *quotient * mass * make_indicator(make_same(state, point));
      break;
    }
    total = total + part;
  }
  return total;
}

Polynomial open_twice(const std::vector<OpenedSummand>& summands, Ref first_unit, Ref second_unit,
                      Ref x, Ref y, bool opens_nested_sums) {
  Polynomial total;
  for (const auto& [scalar, sums] : summands) {
    if (const auto nested =
            opens_nested_sums && sums.size() == 1 ? open_nested_sum(sums[0], x, y) : std::nullopt) {
      total = total + scalar * *nested;
      continue;
    }
    std::vector<Ref> functions;
    functions.reserve(sums.size() + 2);
    for (const Ref sum : sums) functions.push_back(sum->args[0]);
    const std::vector<Ref> own_units = sums.size() == 1 ? list_units(sums[0]) : std::vector<Ref>();
    if (own_units.empty() || own_units[0] != first_unit) functions.push_back(first_unit);
    functions.push_back(second_unit);
    total = total + scalar * read_entry(functions[0], x) * read_entry(functions[1], y);
  }
  return total;
}

template <typename Item>
std::vector<Item> take_first(std::vector<Item> items, std::size_t count) {
  items.resize(std::min(items.size(), count));
  return items;
}

/// The first few pairs i < j for which body + (multipliers[i] + multipliers[j]) shift >= 0.
std::vector<std::pair<std::size_t, std::size_t>> find_multiplier_pairs(
    const Column& body, const Column& shift, const std::vector<Column>& multipliers) {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < multipliers.size(); ++i) {
    for (std::size_t j = i + 1; j < multipliers.size() && pairs.size() < 3; ++j) {
      std::size_t row = 0;
      for (; row < body.size(); ++row) {
        const double change = shift[row] * (multipliers[i][row] + multipliers[j][row]);
        if (body[row] + change < -1e-9 * (std::abs(body[row]) + std::abs(change))) break;
      }
      charge_steps(8 + 2 * row);
      if (row == body.size()) pairs.emplace_back(i, j);
    }
  }
  return pairs;
}

/// For each logarithm at `state` in `body`: the common factor of `body`, with the positive factors
/// of that logarithm, such as a temperature.
std::vector<Polynomial> propose_masses(const Polynomial& body, Ref state) {
  std::vector<Factor> common = body.find_content();
  std::erase_if(common, [](const Factor& factor) {
    return factor.atom->sign != Sign::nonnegative || factor.exponent < 0;
  });
  std::vector<Polynomial> masses;
  for (const auto& [monomial, coefficient] : body) {
    std::vector<Factor> factors = common;
    bool has_logarithm = false;
    bool has_other_factor = false;
    for (const Factor& factor : monomial->factors) {
      has_logarithm =
          has_logarithm || (factor.atom->form == Form::log && factor.atom->depends_on(state));
      if (factor.atom->sign == Sign::positive && factor.atom->form != Form::log)
        factors.push_back(factor);
      has_other_factor = has_other_factor ||
                         (factor.atom->sign == Sign::unknown && factor.atom->form != Form::log);
    }
    if (has_logarithm && has_other_factor) return {};
    if (has_logarithm && !factors.empty())
      append_unique(masses, Polynomial::from_factors(std::move(factors),
                                                     coefficient * coefficient.get_sign()));
  }
  return masses;
}

}  // namespace

std::vector<Ref> list_sums(const Polynomial& term) {
  std::vector<Ref> sums = list_atoms(term, Form::sum);
  std::ranges::stable_sort(sums, std::greater(), get_rank);
  return sums;
}

std::vector<Ref> collect_units(const Polynomial& term) {
  std::vector<Ref> units;
  for (const Ref sum : list_sums(term)) {
    for (const Ref unit : list_units(sum)) append_unique(units, unit);
  }
  std::vector<Ref> atoms = list_atoms(term);
  std::ranges::stable_sort(atoms, std::greater(), get_rank);
  for (const Ref atom : atoms) {
    if (is_weight(atom)) add_unit(units, make_curated_masses(atom));
    if (is_mass(atom) && units.size() < 2) add_unit(units, to_value(atom->args[0]));
  }
  return units;
}

Polynomial open_sums(const Polynomial& term, const std::vector<Ref>& opened, Ref unit, Ref state) {
  Polynomial total;
  for (const auto& [scalar, sums] : take_sums(term, opened, 1))
    total = total + scalar * read_entry(sums.empty() ? unit : sums[0]->args[0], state);
  return total;
}

std::optional<Polynomial> open_nested_sum(Ref sum, Ref x, Ref y) {
  const Polynomial& body = read_entry(sum->args[0], x);
  for (const Ref inner : list_sums(body)) {
    const Powers powers = collect_powers(body, inner);
    if (inner->depends_on(x) && powers.size() == 1 && powers.contains(1))
      return powers.at(1) * read_entry(inner->args[0], y);
  }
  return std::nullopt;
}

Polynomial open_nested_sums(const Polynomial& term, Ref x, Ref y) {
  Polynomial total;
  for (const auto& [scalar, sums] : take_sums(term, list_sums(term), 1)) {
    if (const auto nested = sums.empty() ? std::nullopt : open_nested_sum(sums[0], x, y))
      total = total + scalar * *nested;
  }
  return total;
}

Polynomial sum_over_states(const Polynomial& body, const std::vector<Ref>& states) {
  Polynomial total = body;
  for (auto state = states.rbegin(); state != states.rend(); ++state)
    total = make_sum(bind_variable(*state, make_number(total)));
  return total;
}

std::vector<Polynomial> propose_single_bodies(const Polynomial& term, Ref state) {
  const std::vector<Ref> sums = list_sums(term);
  const std::vector<Ref> points = collect_points(term);
  std::vector<Ref> units = collect_units(term);
  std::vector<Polynomial> bodies;
  for (const Ref unit : points.empty() ? std::vector<Ref>() : units) {
    const Polynomial& mass = unit->get_operand(1);
    if (mass.size() == 1 &&
        std::ranges::all_of(mass.begin()->monomial->factors,
                            [](const Factor& factor) { return factor.exponent > 0; }))
      append_unique(bodies, open_at_points(term, unit, state));
  }
  for (const Ref point : points) units.push_back(make_point_mass(point));
  if (units.empty()) units.push_back(nullptr);
  for (const std::size_t count : {sums.size(), std::size_t{1}, std::size_t{2}}) {
    const std::vector<Ref> opened = take_first(sums, count);
    const bool needs_unit =
        std::ranges::any_of(take_sums(term, opened, 1),
                            [](const OpenedSummand& summand) { return summand.sums.empty(); });
    for (const Ref unit : units) {
      if (unit != nullptr || !needs_unit)
        append_unique(bodies, open_sums(term, opened, unit, state));
    }
  }
  return bodies;
}

std::vector<Polynomial> propose_shifted_bodies(const Polynomial& term, Ref state,
                                               Samples& samples) {
  const std::vector<Ref> sums = list_sums(term);
  const std::vector<Ref> units = take_first(collect_units(term), 3);
  std::vector<Polynomial> scalars;
  std::vector<Ref> inner_sums;
  for (const bool is_primitive : {true, false}) {
    for (const OpenedSummand& summand : take_sums(term, sums, 1)) {
      append_unique(scalars, is_primitive ? make_primitive(summand.scalar) : summand.scalar);
      for (const Ref sum : find_subexprs(make_number(summand.scalar), Form::sum)) {
        if (inner_sums.size() < 3 && !has_bound_variable(sum)) append_unique(inner_sums, sum);
      }
    }
  }
  std::vector<Polynomial> multipliers{0};
  for (const Fraction factor :
       {Fraction(1), Fraction(-1), Fraction(1, 2), Fraction(-1, 2), Fraction(2), Fraction(-2)}) {
    for (const Polynomial& scalar : scalars) append_unique(multipliers, scalar * factor);
  }
  multipliers = take_first(multipliers, 90);
  std::vector<Column> columns;
  columns.reserve(multipliers.size());
  for (const Polynomial& multiplier : multipliers)
    columns.push_back(samples.evaluate_term(multiplier));
  std::vector<std::pair<Ref, Ref>> fillers_and_units;
  fillers_and_units.reserve(units.size() + 1);
  for (const Ref unit : units) fillers_and_units.emplace_back(unit, unit);
  if (const auto points = collect_points(term); !points.empty() && !units.empty())
    fillers_and_units.emplace_back(make_point_mass(points[0]), units[0]);
  std::vector<Polynomial> bodies;
  for (const auto& [filler, unit] : fillers_and_units) {
    const Polynomial body = open_sums(term, sums, filler, state);
    const Polynomial& mass = read_entry(unit, state);
    std::vector<Polynomial> shifts;
    for (const Ref other : units) {
      if (other != unit) shifts.push_back(mass - read_entry(other, state));
    }
    for (const Ref sum : inner_sums)
      shifts.push_back(read_entry(sum->args[0], state) - to_term(sum) * mass);
    const Column values = samples.evaluate_term(body);
    for (const Polynomial& shift : shifts) {
      for (const auto& [i, j] :
           find_multiplier_pairs(values, samples.evaluate_term(shift), columns))
        append_unique(bodies, body + (multipliers[i] + multipliers[j]) * shift);
    }
  }
  return bodies;
}

std::vector<DoubleBody> propose_double_bodies(const Polynomial& term, Ref x, Ref y) {
  const std::vector<Ref> sums = list_sums(term);
  const std::vector<Ref> units = take_first(collect_units(term), 3);
  std::vector<DoubleBody> bodies;
  for (const std::size_t count :
       sums.size() > 2 ? std::vector<std::size_t>{sums.size(), 2} : std::vector{sums.size()}) {
    const std::vector<OpenedSummand> summands = take_sums(term, take_first(sums, count), 2);
    const bool has_product = std::ranges::any_of(
        summands, [](const OpenedSummand& summand) { return summand.sums.size() > 1; });
    const bool is_nested = std::ranges::any_of(summands, [&](const OpenedSummand& summand) {
      return summand.sums.size() == 1 && open_nested_sum(summand.sums[0], x, y);
    });
    const auto add_bodies = [&](bool opens_nested_sums) {
      for (std::size_t i = 0; i < units.size(); ++i) {
        for (std::size_t j = has_product || is_nested ? i : i + 1; j < units.size(); ++j)
          bodies.push_back({open_twice(summands, units[i], units[j], x, y, opens_nested_sums),
                            open_twice(summands, units[i], units[j], y, x, opens_nested_sums)});
      }
    };
    // In a covariance of two functions, an inner sum is part of a function's value.
    if (has_product && is_nested) add_bodies(false);
    add_bodies(true);
  }
  return bodies;
}

std::vector<LogarithmicBody> list_logarithmic_forms(const Polynomial& body, Ref state) {
  std::vector<LogarithmicBody> forms;
  for (const Polynomial& mass : propose_masses(body, state)) {
    const Polynomial exponent = remove_guards(
        body.shift_exponents(mass.begin()->monomial->factors) * (1 / mass.begin()->coefficient));
    forms.push_back({body, mass, exponent, mass * (1 - expand_exponential(-exponent).value)});
  }
  return forms;
}

std::vector<LogarithmicBody> propose_logarithmic_bodies(const Polynomial& term, Ref state) {
  std::vector<LogarithmicBody> bodies;
  std::vector<Polynomial> tried;
  for (const Ref unit : collect_units(term)) {
    if (!append_unique(tried, open_sums(term, list_sums(term), unit, state))) continue;
    for (LogarithmicBody& body : list_logarithmic_forms(tried.back(), state))
      bodies.push_back(std::move(body));
  }
  return bodies;
}

}  // namespace trilemma::general
