#include "properties/sampling/exact_point.hpp"

#include <algorithm>

#include "core/exact/distribution.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/kernels/arb_weights.hpp"
#include "properties/sampling/numbers.hpp"

namespace trilemma::search {
namespace {

constexpr Bits decoding_bits{128};

/// Returns `bound` if it is exact, otherwise a decimal just inside the range that it bounds.
Real make_exact_bound(const Real& bound, bool lower) {
  if (bound.is_exact() || !bound.has_value()) return bound;
  if (!bound.get_enclosure().is_accurate_to({64})) return Real::make_indeterminate();
  if (!Interval::from_bounds(-1e300, 1e300).contains(bound.get_enclosure()) ||
      std::abs(bound.to_double()) < 1e-300)
    return Real::make_indeterminate();
  return Real::from_decimal(
      lower ? bound.get_enclosure().hi_decimal(25) : bound.get_enclosure().lo_decimal(25),
      decoding_bits);
}

class Decoder {
 public:
  Decoder(const Space& space, const Point& point, Budget& budget)
      : point_(point),
        interpreter_(space.get_claim().graph,
                     {point.states, decoding_bits, 0, prepare_arb_weights, point.index_sizes},
                     budget) {}

  Value decode_value(const Axis& axis, const Coordinates& coordinates, bool pinned) {
    if (coordinates.placement == Placement::defined) {
      Value value = interpreter_.evaluate_node(*axis.definition);
      if (pinned) return value;
      if (auto* number = std::get_if<Real>(&value)) *number = make_exact_bound(*number, true);
      if (auto* function = std::get_if<Function>(&value)) {
        for (Real& entry : *function) entry = make_exact_bound(entry, true);
        if (axis.kind == Kind::dist) *function = normalize_members(axis, *function);
      }
      return value;
    }
    if (axis.kind == Kind::subset)
      return StateSet{{coordinates.entries.begin(), coordinates.entries.end()}};
    const Real lower = evaluate_bound(axis, true);
    const Real upper = evaluate_bound(axis, false);
    Function entries;
    for (const double entry : coordinates.entries)
      entries.push_back(to_exact_number(entry, decoding_bits));
    if (axis.kind == Kind::dist) {
      entries = normalize_members(axis, entries);
      const Real min_mass = coordinates.placement == Placement::above_lower ? max(lower, 0) : 0;
      for (Real& mass : entries)
        mass = min_mass + (1 - min_mass * static_cast<long>(axis.get_member_size(point_))) * mass;
      return entries;
    }
    for (Real& entry : entries) {
      entry = apply_placement(coordinates.placement, entry, lower, upper);
      if (axis.is_integer() && axis.has_upper()) entry = min(entry, upper);
      if (axis.is_integer() && axis.has_lower()) entry = max(entry, lower);
    }
    return axis.kind == Kind::reward ? Value(entries) : Value(entries[0]);
  }

  void bind_slot(Slot slot, const Value& value) { interpreter_.bind_slot(slot, value); }

 private:
  [[nodiscard]] Function normalize_members(const Axis& axis, Function entries) const {
    const auto size = static_cast<long>(axis.get_member_size(point_));
    for (auto member = entries.begin(); member != entries.end(); member += size)
      std::ranges::move(normalize(Function(member, member + size)), member);
    return entries;
  }

  static Real apply_placement(Placement placement, const Real& c, const Real& lower,
                              const Real& upper) {
    const bool is_at_bound = c.is_zero() || (placement == Placement::fraction && c.to_long() == 1);
    // A sum with an exponential has no exact form, so an interior value uses a decimal bound.
    const auto round_inward = [&](const Real& x, bool is_lower) {
      return is_at_bound || (x + 1).is_exact()
                 ? x
                 : make_exact_bound(Real(x.get_enclosure()), is_lower);
    };
    switch (placement) {
      case Placement::logarithm: return log(c);
      case Placement::fraction:
        return (1 - c) * round_inward(lower, true) + c * round_inward(upper, false);
      case Placement::above_lower: return round_inward(lower, true) + c;
      case Placement::below_upper: return round_inward(upper, false) - c;
      case Placement::value:
      case Placement::defined: break;
    }
    return c;
  }

  Real evaluate_bound(const Axis& axis, bool lower) {
    std::optional<Real> result;
    if (lower && std::isfinite(axis.kind_minimum)) result = to_exact_number(axis.kind_minimum);
    for (const Bound& bound : lower ? axis.lower : axis.upper) {
      Real value = interpreter_.evaluate_number(bound.value);
      if (axis.is_integer() && lower) value = bound.open ? floor(value) + 1 : ceil(value);
      if (axis.is_integer() && !lower) value = bound.open ? ceil(value) - 1 : floor(value);
      result = lower ? max(result.value_or(value), value) : min(result.value_or(value), value);
    }
    return make_exact_bound(result.value_or(Real::make_indeterminate()), lower);
  }

  const Point& point_;
  Interpreter interpreter_;
};

}  // namespace

std::optional<Instance> make_exact_instance(const Space& space, const Point& point,
                                            Budget& budget) {
  Decoder decoder(space, point, budget);
  Instance instance{point.states, std::vector<Value>(point.variables.size()), point.index_sizes};
  for (const std::size_t i : space.get_order()) {
    const Variable& variable = space.get_claim().variables[i];
    budget.charge_steps(3000 * static_cast<double>(point.variables[i].entries.size()));
    instance.values[i] =
        decoder.decode_value(space.get_axes()[i], point.variables[i], variable.pinned.has_value());
    if (!variable.pinned && !is_exact(instance.values[i])) return std::nullopt;
    decoder.bind_slot(variable.slot, instance.values[i]);
  }
  return instance;
}

WitnessValue make_witness_value(const Claim& claim, const Variable& variable, const Value& value,
                                int states) {
  const Type type = get_type(variable.kind);
  WitnessValue literals{variable.name, to_literals(value, type), type == Type::function};
  if (claim.graph[variable.node].type == Type::family)
    literals.member_count = literals.entries.size() / static_cast<std::size_t>(states);
  return literals;
}

std::vector<WitnessValue> make_witness_literals(const Claim& claim, const Instance& instance) {
  std::vector<WitnessValue> witness;
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Variable& variable = claim.variables[i];
    if (!variable.pinned)
      witness.push_back(make_witness_value(claim, variable, instance.values[i], instance.states));
  }
  return witness;
}

std::vector<WitnessValue> describe_point(const Space& space, const Point& point,
                                         std::size_t variable_count) {
  constexpr std::int64_t decoding_steps = 200'000'000;
  const Claim& claim = space.get_claim();
  try {
    Budget budget(decoding_steps, Budget::Clock::time_point::max(), Budget::Interrupts::ignored);
    const auto instance = make_exact_instance(space, point, budget);
    if (!instance) return {};
    std::vector<WitnessValue> values = make_witness_literals(claim, *instance);
    std::erase_if(values, [&](const WitnessValue& value) {
      const Variable* variable = claim.find_variable(value.name);
      return variable->existential || variable >= claim.variables.data() + variable_count;
    });
    return values;
  } catch (const OutOfBudget&) {
    return {};
  }
}

}  // namespace trilemma::search
