#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "certificates/arithmetic/jet.hpp"
#include "certificates/rules/general/calculus_axioms.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

using proof::Jet;
using proof::Range;

Jet enclose_fraction(Fraction value) {
  // `high` has at most 52 significant bits, so both conversions are exact.
  const auto enclose = [](std::int64_t part) {
    const auto high = static_cast<double>(part - part % 2048);
    const auto low = static_cast<double>(part % 2048);
    return Range{high, high} + Range{low, low};
  };
  return Jet::make_constant(enclose(value.get_numerator()) *
                            reciprocal(enclose(value.get_denominator())));
}

/// Encloses terms on one box of the unit cube, whose axes are mapped to the bounds in `args`.
class BoxEvaluator {
 public:
  BoxEvaluator(const Arguments& args, const std::vector<Range>& sides) : weights(sides.size()) {
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      const Jet lower = enclose_term(args[3 * axis + 2]->value);
      const Jet width = enclose_term(args[3 * axis + 3]->value) + -lower;
      factors_.emplace(std::pair(args[3 * axis + 1], 1),
                       lower + Jet::make_coordinate(axis, sides[axis], sides.size()) * width);
    }
  }

  bool is_certain(Ref formula) {
    const auto is_certain_part = [&](Ref part) { return is_certain(part); };
    TermStore::get_current().charge_steps(50);
    if (formula->form == Form::conjunction)
      return std::ranges::all_of(formula->args, is_certain_part);
    if (formula->form == Form::disjunction)
      return std::ranges::any_of(formula->args, is_certain_part);
    require_side_condition(formula->form == Form::nonnegative || formula->form == Form::positive,
                           "the formula is not built from comparisons");
    const Jet jet = enclose_term(formula->get_operand());
    if (formula->form == Form::positive ? jet.value.lo > 0 : jet.value.lo >= 0) return true;
    for (std::size_t axis = 0; axis < weights.size() && jet.value.hi >= 0; ++axis)
      weights[axis] += jet.slopes[axis].get_magnitude() / (jet.value.hi - jet.value.lo);
    return false;
  }

  /// The share of each axis in the widths of the undecided comparisons. It only selects an axis.
  std::vector<double> weights;

 private:
  Jet enclose_term(const Polynomial& term) {
    Jet total = Jet::make_constant({});
    for (const auto& [monomial, coefficient] : term) {
      TermStore::get_current().charge_steps(
          (2 + monomial->factors.size()) *
          (200 + 100 * weights.size() + 6 * total.model.coefficients.size()));
      Jet product = enclose_fraction(coefficient);
      for (const auto& [atom, exponent] : monomial->factors)
        product = product * enclose_factor(atom, exponent);
      total = total + product;
    }
    return total;
  }

  const Jet& enclose_factor(Ref atom, int exponent) {
    if (const auto match = factors_.find({atom, exponent}); match != factors_.end())
      return match->second;
    // A jet has up to 2 KB, which the TermStore does not count.
    require_side_condition(factors_.size() < 10'000, "the formula has more than 10000 factors");
    return factors_.emplace(std::pair(atom, exponent), compute_factor(atom, exponent))
        .first->second;
  }

  /// Where a default of the total logic may apply, the enclosure has no Taylor form.
  Jet compute_factor(Ref atom, int exponent) {
    const Jet unbounded{Range::make_unbounded(), {}, Range::make_unbounded()};
    const Form form = atom->form;
    if (exponent != 1 && form != Form::exp) {
      const Jet& base = enclose_factor(atom, 1);
      // Each further bit of the exponent costs up to two products of Taylor models.
      const auto bit_count = std::bit_width(static_cast<unsigned>(std::abs(exponent)) / 8);
      TermStore::get_current().charge_steps(bit_count *
                                            (500 + 30 * base.model.coefficients.size()));
      return exponent < 0 && base.value.get_signs().zero ? unbounded : pow(base, exponent);
    }
    require_side_condition(form == Form::exp || form == Form::log || form == Form::root ||
                               form == Form::max || form == Form::denominator,
                           "an atom has no bounds");
    Jet u = enclose_term(atom->get_operand());
    if (form == Form::denominator) return u;
    if (form == Form::max) return max(u, enclose_term(atom->get_operand(1)));
    TermStore::get_current().charge_steps(6000);
    if (form == Form::exp) return exp(enclose_fraction(exponent) * u);
    if (form == Form::log) return u.value.get_signs().zero ? unbounded : log(abs(u));
    return sqrt(u.value.lo >= 0 ? u : max(u, Jet::make_constant({})));
  }

  std::map<std::pair<Ref, int>, Jet> factors_;
};

}  // namespace

bool holds_on_boxes(const Arguments& args, std::int64_t step_limit) {
  bool is_valid = args.size() % 3 == 1 && args.size() / 3 <= proof::max_axes;
  for (std::size_t i = 1; i < args.size() && is_valid; ++i) {
    is_valid = i % 3 == 1
                   ? has_shape(args[i], Shape::atom)
                   : has_shape(args[i], Shape::number) && args[i]->value.get_constant().has_value();
  }
  require_side_condition(is_valid,
                         "the arguments are not a formula and atoms with rational bounds");
  std::vector<std::vector<Range>> stack{std::vector<Range>(args.size() / 3, {0, 1})};
  while (!stack.empty()) {
    BoxEvaluator evaluator(args, stack.back());
    if (evaluator.is_certain(args[0])) {
      stack.pop_back();
      continue;
    }
    std::vector<Range> box = stack.back();
    const auto get_width = [](Range side) { return side.hi - side.lo; };
    std::size_t axis = std::ranges::max_element(evaluator.weights) - evaluator.weights.begin();
    if (!box.empty() && !(evaluator.weights[axis] > 0 && std::isfinite(evaluator.weights[axis])))
      axis = std::ranges::max_element(box, {}, get_width) - box.begin();
    // The midpoint of a wider side is exact.
    if (box.empty() || get_width(box[axis]) <= 0x1p-40 ||
        TermStore::get_current().get_budget().get_charged_steps() > step_limit)
      return false;
    stack.back()[axis].lo = box[axis].hi = (box[axis].lo + box[axis].hi) / 2;
    stack.push_back(std::move(box));
  }
  return true;
}

}  // namespace trilemma::general
