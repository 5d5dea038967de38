#include "certificates/check/root_rule.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "certificates/check/checker.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma {
namespace {

void require_for_root(bool condition, const std::string& reason) {
  if (!condition) throw Rejected("the root rule does not apply: " + reason);
}

class ContinuityChecker {
 public:
  ContinuityChecker(const Claim& claim, std::set<Slot> moving_slots)
      : claim_(claim), moving_slots_(std::move(moving_slots)) {
    for (const std::size_t i : claim.pinned_order) {
      if (is_moving(*claim.variables[i].pinned)) moving_slots_.insert(claim.variables[i].slot);
    }
  }

  /// One discontinuous node ends the entire check, so a visited node is not checked again.
  bool is_continuous(NodeId id) {
    if (!is_moving(id) || !visited_.insert(id).second) return true;
    const Node& node = claim_.graph[id];
    if (node.op == Op::variable) {
      const auto variable = std::ranges::find(claim_.variables, node.slot, &Variable::slot);
      return variable == claim_.variables.end() || !variable->pinned ||
             is_continuous(*variable->pinned);
    }
    if (node.op == Op::loop) moving_slots_.insert(node.slot);
    // No operation in this list gives a set, a state or a formula, so those must be constant.
    return is_one_of(node.op,
                     {Op::negate, Op::add,           Op::subtract, Op::multiply, Op::divide,
                      Op::power,  Op::exp,           Op::log,      Op::sqrt,     Op::abs,
                      Op::min,    Op::max,           Op::list,     Op::constant, Op::tabulate,
                      Op::at,     Op::sum_over,      Op::min_over, Op::max_over, Op::normalize,
                      Op::weight, Op::curate,        Op::loop,     Op::round,    Op::expectation,
                      Op::stack,  Op::family_member, Op::fold_set}) &&
           std::ranges::all_of(node.args, [&](NodeId arg) { return is_continuous(arg); });
  }

 private:
  [[nodiscard]] bool is_moving(NodeId id) const {
    return std::ranges::any_of(claim_.graph[id].free_slots,
                               [&](Slot slot) { return moving_slots_.contains(slot); });
  }

  const Claim& claim_;
  std::set<Slot> moving_slots_;
  std::set<NodeId> visited_;
};

/// The box is the set of instances centre + sum of u_i direction_i, with each u_i in [-1, 1].
class RootChecker {
 public:
  RootChecker(Interpreter& interpreter, const Claim& claim, const Instance& centre,
              const RootProof& proof)
      : interpreter_(interpreter), claim_(claim), centre_(centre), proof_(proof) {}

  void verify_and_bind() {
    require_for_root(std::ssize(proof_.equations) <= max_root_equations &&
                         proof_.subdivisions >= 1 && proof_.subdivisions <= max_root_subdivisions,
                     "the number of equations or of subdivisions is out of range");
    for (const RootEquation& equation : proof_.equations) read_equation(equation);
    for (const EquationSides& sides : sides_) {
      require_for_root(is_continuous_equation(claim_, sides, moving_slots_),
                       "an equation is not known to be continuous");
    }
    std::vector<Real> parameters(sides_.size());
    bind_entire_box(parameters);
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      require_for_root(evaluate_residual(interpreter_, sides_[i], get_entry(i)).has_value(),
                       "an equation may lack a value in the box");
    }
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      for (const int sign : {-1, 1}) verify_face(i, sign, parameters, 0);
    }
    bind_entire_box(parameters);
    for (std::size_t i = 0; i < sides_.size(); ++i) equate_sides(sides_[i], get_entry(i));
    for (const EquationSides& sides : sides_) equate_remaining_mass(sides);
  }

 private:
  struct Displacement {
    std::size_t parameter = 0;
    std::size_t variable = 0;
    Function entries;
  };

  [[nodiscard]] std::size_t get_entry(std::size_t equation) const {
    return proof_.equations[equation].entry;
  }

  void read_equation(const RootEquation& equation) {
    std::optional<EquationSides> sides;
    for (const auto& [node, text] : claim_.source_text) {
      if (!sides && text == equation.term) sides = get_equation_sides(claim_, node);
    }
    require_for_root(sides.has_value(), "the claim has no such numeric term: " + equation.term);
    for (const WitnessValue& displacement : equation.direction) read_displacement(displacement);
    sides_.push_back(sides.value());
  }

  void read_displacement(const WitnessValue& displacement) {
    const Variable* variable = claim_.find_variable(displacement.name);
    require_for_root(variable != nullptr && !variable->pinned && is_continuous_kind(variable->kind),
                     displacement.name + " is not a free real, reward or distribution");
    const auto index = static_cast<std::size_t>(variable - claim_.variables.data());
    Function entries;
    for (const std::string& text : displacement.entries) {
      entries.push_back(std::get<Real>(
          read_constant({displacement.name, text}, Type::number, centre_.states,
                        interpreter_.get_settings().bits, interpreter_.get_budget())));
    }
    Value value = centre_.values[index];
    require_for_root(
        entries.size() == get_numeric_entries(value).size() && !propagate_missing_value(entries),
        "a direction needs one number for each entry of " + displacement.name);
    // Each member of a family of distributions has its own total.
    const long member_size =
        claim_.graph[variable->node].type == Type::family ? centre_.states : std::ssize(entries);
    for (auto member = entries.begin(); member != entries.end(); member += member_size) {
      require_for_root(variable->kind != Kind::dist ||
                           equal(sum(Function(member, member + member_size)), 0).is_true(),
                       "a direction changes the total mass of " + displacement.name);
    }
    moving_slots_.insert(variable->slot);
    displacements_.push_back({sides_.size(), index, std::move(entries)});
  }

  void bind_parameters(const std::vector<Real>& parameters) {
    Instance instance = centre_;
    for (const Displacement& displacement : displacements_) {
      const std::span<Real> entries = get_numeric_entries(instance.values[displacement.variable]);
      interpreter_.get_budget().charge_steps(1000 * static_cast<double>(entries.size()));
      for (std::size_t x = 0; x < entries.size(); ++x) {
        entries[x] = entries[x] + parameters[displacement.parameter] * displacement.entries[x];
        require_for_root(claim_.variables[displacement.variable].kind != Kind::dist ||
                             less_equal(0, entries[x]).is_true(),
                         "a mass may be negative in the box");
      }
    }
    bind_free_variables(interpreter_, claim_, instance);
    bind_pinned_variables(interpreter_, claim_);
  }

  void bind_entire_box(std::vector<Real>& parameters) {
    for (Real& parameter : parameters) parameter = Real(Interval::from_bounds(-1, 1));
    bind_parameters(parameters);
  }

  /// The residual of `equation` must have `sign` wherever its own parameter equals `sign`. The
  /// parameters from `next` on are still to be subdivided.
  void verify_face(std::size_t equation, int sign, std::vector<Real>& parameters,
                   std::size_t next) {
    if (next == parameters.size()) {
      bind_parameters(parameters);
      const Real residual = evaluate_residual(interpreter_, sides_[equation], get_entry(equation));
      return require_for_root(less(0, sign * residual).is_true(),
                              "no certain sign change of " + proof_.equations[equation].term);
    }
    const long count = next == equation ? 1 : proof_.subdivisions;
    const auto get_boundary = [&](long index) { return Real(2 * index) / count - 1; };
    for (long cell = 0; cell < count; ++cell) {
      parameters[next] =
          next == equation ? Real(sign) : make_hull(get_boundary(cell), get_boundary(cell + 1));
      verify_face(equation, sign, parameters, next + 1);
    }
  }

  /// Gives one value to both sides at `entry`, where they are equal at the root.
  void equate_sides(const EquationSides& sides, std::size_t entry) {
    Real common = sides.right ? interpreter_.evaluate_entry(*sides.right, entry) : 0;
    // Both choices enclose the value. A variable cannot be refined, and an exact value is tighter.
    const Real left = interpreter_.evaluate_entry(sides.left, entry);
    if (claim_.graph[sides.left].op == Op::variable || left.is_exact()) common = left;
    for (const NodeId side : {sides.left, sides.right.value_or(sides.left)}) {
      Value value = interpreter_.evaluate_node(side);
      get_numeric_entries(value)[entry] = common;
      interpreter_.refine_value(side, std::move(value));
    }
  }

  /// Two distributions that agree at all other entries agree at the last, since each sums to 1.
  void equate_remaining_mass(const EquationSides& sides) {
    const auto has_unit_sum = [&](NodeId side) {
      return claim_.graph[side].type == Type::function &&
             (is_distribution_term(claim_, side) ||
              equal(sum(interpreter_.evaluate_function(side)), 1).is_true());
    };
    if (!sides.right || !has_unit_sum(sides.left) || !has_unit_sum(*sides.right)) return;
    const Function left = interpreter_.evaluate_function(sides.left);
    const Function right = interpreter_.evaluate_function(*sides.right);
    if (propagate_missing_value(left) || propagate_missing_value(right)) return;
    std::vector<std::size_t> open_entries;
    for (std::size_t x = 0; x < left.size(); ++x) {
      if (!equal(left[x], right.at(x)).is_true()) open_entries.push_back(x);
    }
    if (open_entries.size() == 1) equate_sides(sides, open_entries[0]);
  }

  Interpreter& interpreter_;
  const Claim& claim_;
  const Instance& centre_;
  const RootProof& proof_;
  std::vector<EquationSides> sides_;
  std::vector<Displacement> displacements_;
  std::set<Slot> moving_slots_;
};

}  // namespace

std::span<Real> get_numeric_entries(Value& value) {
  auto* number = std::get_if<Real>(&value);
  return number != nullptr ? std::span(number, 1) : std::span(std::get<Function>(value));
}

bool is_distribution_term(const Claim& claim, NodeId term) {
  const auto variable = std::ranges::find(claim.variables, term, &Variable::node);
  return claim.graph[term].type == Type::function &&
         (variable != claim.variables.end()
              ? variable->kind == Kind::dist
              : get_operation(claim.graph[term].op).result == TypePattern::distribution);
}

std::optional<EquationSides> get_equation_sides(const Claim& claim, NodeId term) {
  while (claim.graph[term].op == Op::negation) term = claim.graph[term].args[0];
  const Node& node = claim.graph[term];
  const EquationSides sides =
      is_comparison(node.op) ? EquationSides{node.args[0], node.args[1]} : EquationSides{term};
  const Type type = claim.graph[sides.left].type;
  const bool is_closed = std::ranges::all_of(node.free_slots, [&](Slot slot) {
    return std::ranges::count(claim.variables, slot, &Variable::slot) > 0;
  });
  if (!is_closed || (type != Type::number && type != Type::function)) return std::nullopt;
  return sides;
}

Real evaluate_residual(Interpreter& interpreter, const EquationSides& sides, std::size_t entry) {
  const auto evaluate_side = [&](NodeId side) {
    Value value = interpreter.evaluate_node(side);
    require_for_root(entry < get_numeric_entries(value).size(), "a term has no such entry");
    return get_numeric_entries(value)[entry];
  };
  return evaluate_side(sides.left) - (sides.right ? evaluate_side(*sides.right) : 0);
}

bool is_continuous_equation(const Claim& claim, const EquationSides& sides,
                            std::set<Slot> moving_slots) {
  ContinuityChecker checker(claim, std::move(moving_slots));
  return checker.is_continuous(sides.left) && (!sides.right || checker.is_continuous(*sides.right));
}

void bind_root(Interpreter& interpreter, const Claim& claim, const Instance& centre,
               const RootProof& proof) {
  RootChecker(interpreter, claim, centre, proof).verify_and_bind();
}

}  // namespace trilemma
