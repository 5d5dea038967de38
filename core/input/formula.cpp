#include "core/input/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <mutex>

#include "core/exact/interpreter.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

bool is_supported_node(const Node& node) {
  return (node.type == Type::number || node.type == Type::formula) &&
         (is_pointwise(node.op) || is_comparison(node.op) ||
          has_category(node.op, OpCategory::connective) ||
          is_one_of(node.op, {Op::literal, Op::infinity, Op::variable, Op::choose}));
}

Term read_formula(std::string_view text, const std::vector<std::string>& variables,
                  const std::string& label) {
  // '#' would start a comment, and so hide the rest of the formula.
  if (text.find('#') != std::string_view::npos)
    throw InputError(label + ": # is not allowed in a formula");
  std::string context = "claim formula\n";
  for (const std::string& name : variables) context += fmt::format("real {}\n", name);
  return read_term({label, std::string(text)}, context);
}

/// The slope of a node with respect to one variable, from the values and the slopes of its
/// arguments.
Interval compute_slope(const Node& node, const Real& value, Interpreter& values,
                       const std::vector<Interval>& slopes) {
  const auto real = [&](std::size_t k) -> const Real& {
    return values.evaluate_number(node.args[k]);
  };
  const auto arg = [&](std::size_t k) -> const Interval& { return real(k).get_enclosure(); };
  const auto slope = [&](std::size_t k) -> const Interval& { return slopes[node.args[k]]; };
  const auto get_extremum_slope = [&](std::size_t if_first_is_less) {
    if (less_equal(real(0), real(1)).is_true()) return slope(if_first_is_less);
    return less_equal(real(1), real(0)).is_true() ? slope(1 - if_first_is_less)
                                                  : hull(slope(0), slope(1));
  };
  const Interval& result = value.get_enclosure();
  Interval unbounded = Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
  if (!value.has_value()) return unbounded;
  if (result.is_point()) return Interval();
  if (node.op == Op::negate) return -slope(0);
  if (node.op == Op::add) return slope(0) + slope(1);
  if (node.op == Op::subtract) return slope(0) - slope(1);
  if (node.op == Op::multiply) return slope(0) * arg(1) + arg(0) * slope(1);
  if (node.op == Op::divide) return (slope(0) - result * slope(1)) / arg(1);
  if (node.op == Op::power) {
    if (values.get_graph()[node.args[1]].free_slots.empty()) {
      return (real(1) * pow(real(0), real(1) - 1)).get_enclosure() * slope(0);
    }
    if (!arg(0).is_positive()) return unbounded;
    return result * (slope(1) * log(arg(0)) + arg(1) * slope(0) / arg(0));
  }
  if (node.op == Op::exp) return result * slope(0);
  if (node.op == Op::log) return slope(0) / arg(0);
  if (node.op == Op::sqrt) return result.is_positive() ? slope(0) / (result + result) : unbounded;
  if (node.op == Op::abs) {
    if (arg(0).is_nonnegative()) return slope(0);
    return arg(0).is_nonpositive() ? -slope(0) : hull(slope(0), -slope(0));
  }
  if (node.op == Op::min) return get_extremum_slope(0);
  if (node.op == Op::max) return get_extremum_slope(1);
  if (node.op == Op::choose) {
    if (values.evaluate_formula(node.args[0]).is_true()) return slope(1);
    return values.evaluate_formula(node.args[0]).is_false() ? slope(2) : unbounded;
  }
  return unbounded;
}

/// Rounding to nearest has an error of at most 1 ulp.
DoubleBounds round_outwards(std::initializer_list<double> ends) {
  return {std::nextafter(std::min(ends), -HUGE_VAL), std::nextafter(std::max(ends), HUGE_VAL)};
}

/// With one logarithm in place of two, as log(hi) <= log(lo) + (hi - lo) / lo.
DoubleBounds enclose_logarithm(DoubleBounds x) {
  MPFR_DECL_INIT(value, 53);
  mpfr_set_d(value, x.lo, MPFR_RNDN);
  mpfr_log(value, value, MPFR_RNDD);
  const double lo = mpfr_get_d(value, MPFR_RNDD);
  const auto round_up = [](double rounded) { return std::nextafter(rounded, HUGE_VAL); };
  return {lo, round_up(round_up(lo) + round_up(round_up(x.hi - x.lo) / x.lo))};
}

std::optional<DoubleBounds> apply_in_doubles(Op op, DoubleBounds a, DoubleBounds b) {
  const auto rounded = [](const Interval& x) { return DoubleBounds{x.lo_double(), x.hi_double()}; };
  if (op == Op::negate) return DoubleBounds{-a.hi, -a.lo};
  if (op == Op::add) return round_outwards({a.lo + b.lo, a.hi + b.hi});
  if (op == Op::subtract) return round_outwards({a.lo - b.hi, a.hi - b.lo});
  if (op == Op::multiply)
    return round_outwards({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
  if (op == Op::divide) {
    if (b.lo <= 0 && b.hi >= 0) return std::nullopt;
    return round_outwards({a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi});
  }
  if (op == Op::min) return DoubleBounds{std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
  if (op == Op::max) return DoubleBounds{std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
  if (op == Op::exp) return rounded(exp(Interval::from_bounds(a.lo, a.hi)));
  if (op == Op::log) {
    if (a.lo <= 0) return std::nullopt;
    return enclose_logarithm(a);
  }
  return std::nullopt;
}

}  // namespace

/// The interpreter returns an indeterminate value for an `if` with an undecided condition, but a
/// cell that contains a discontinuity needs an enclosure. So in `split_graph` each such `if` is a
/// variable, and these are bound in topological order.
struct Formula::Program {
  std::string label;
  Term term;
  /// The nodes that depend on a variable, arguments first.
  std::vector<NodeId> variable_nodes;
  Graph split_graph;
  /// Bounds of the constant nodes, indexed by node.
  std::vector<DoubleBounds> constants;

  /// An interpreter for each precision caches the constants between calls.
  mutable std::mutex lock;
  mutable Budget interpreter_budget;
  mutable std::map<Bits, Interpreter> interpreters;

  Interpreter& get_interpreter(Bits bits) const {
    return interpreters
        .try_emplace(bits, split_graph, Interpreter::Settings{.bits = bits}, interpreter_budget)
        .first->second;
  }

  Interpreter& bind_arguments(const Function& arguments, Bits bits, Budget& budget) const {
    budget.charge_steps(10 * bits.get_multiplication_steps() *
                        static_cast<double>(1 + variable_nodes.size()));
    Interpreter& values = get_interpreter(bits);
    for (std::size_t k = 0; k < arguments.size(); ++k)
      values.bind_slot(term.claim.variables[k].slot, arguments[k]);
    for (const NodeId id : variable_nodes) {
      const Node& node = term.claim.graph[id];
      if (node.op == Op::choose && node.type == Type::number) {
        values.bind_slot(split_graph[id].slot, evaluate_conditional(node, values));
      }
    }
    return values;
  }

  static Real evaluate_conditional(const Node& node, Interpreter& values) {
    const Truth condition = values.evaluate_formula(node.args[0]);
    if (condition.may_be_undefined)
      return condition.is_undefined() ? Real::make_undefined() : Real::make_indeterminate();
    if (condition.is_decided())
      return values.evaluate_number(node.args[condition.is_true() ? 1 : 2]);
    const Real branch_hull =
        make_hull(values.evaluate_number(node.args[1]), values.evaluate_number(node.args[2]));
    return branch_hull.has_value() ? branch_hull : Real::make_indeterminate();
  }
};

Formula::Formula(std::string_view text, const std::vector<std::string>& variables,
                 std::string label) {
  auto program = std::make_shared<Program>();
  program->term = read_formula(text, variables, label);
  program->label = std::move(label);
  const Graph& graph = program->term.claim.graph;
  Graph& split = program->split_graph = graph;
  const NodeId root = program->term.node;
  const std::vector<bool> used = find_reachable_nodes(graph, {root});
  for (NodeId id = root + 1; id-- > 0;) {
    if (!used[id]) continue;
    if (!is_supported_node(graph[id]) || graph[root].type != Type::number) {
      throw InputError(program->label +
                       ": expected a number made with + - * / ^, exp, log, sqrt, "
                       "abs, floor, ceil, min, max and if");
    }
    if (graph[id].free_slots.empty()) continue;
    program->variable_nodes.push_back(id);
    if (graph[id].op != Op::choose || graph[id].type != Type::number) continue;
    split.nodes[id].op = Op::variable;
    split.nodes[id].slot = static_cast<Slot>(split.slot_names.size());
    split.slot_names.emplace_back("if");
  }
  std::reverse(program->variable_nodes.begin(), program->variable_nodes.end());
  program->constants.resize(graph.nodes.size());
  for (NodeId id = 0; id <= root; ++id) {
    if (used[id] && graph[id].free_slots.empty() && graph[id].type == Type::number) {
      const Real& value = program->get_interpreter({}).evaluate_number(id);
      program->constants[id] =
          value.has_value() ? compute_double_bounds(value) : DoubleBounds{NAN, NAN};
    }
  }
  program_ = std::move(program);
}

void Formula::check_name(const std::string& name, const std::string& label) {
  try {
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (std::all_of(name.begin(), name.end(), is_letter))
      return void(read_formula(name, {name}, label));
  } catch (const InputError&) {
    throw InputError(
        fmt::format("{}: the name {} is reserved by the language", label, truncate_text(name)));
  }
  throw InputError(fmt::format("{}: \"{}\" is not a name", label, truncate_text(name)));
}

const std::string& Formula::get_label() const { return program_->label; }

bool Formula::is_continuous() const {
  const Graph& graph = program_->term.claim.graph;
  return std::all_of(
      program_->variable_nodes.begin(), program_->variable_nodes.end(), [&](NodeId id) {
        const Node& node = graph[id];
        // 0^x is discontinuous at 0.
        if (node.op == Op::power) {
          return graph[node.args[1]].free_slots.empty() || program_->constants[node.args[0]].lo > 0;
        }
        return is_one_of(node.op,
                         {Op::variable, Op::negate, Op::add, Op::subtract, Op::multiply, Op::divide,
                          Op::exp, Op::log, Op::sqrt, Op::abs, Op::min, Op::max});
      });
}

Real Formula::evaluate_at(const Function& arguments, Bits bits, Budget& budget) const {
  const std::lock_guard guard(program_->lock);
  return program_->bind_arguments(arguments, bits, budget).evaluate_number(program_->term.node);
}

Formula::ValueWithSlopes Formula::evaluate_with_slopes(const Function& region,
                                                       Budget& budget) const {
  const std::lock_guard guard(program_->lock);
  Interpreter& values = program_->bind_arguments(region, {}, budget);
  const Claim& claim = program_->term.claim;
  ValueWithSlopes result{values.evaluate_number(program_->term.node)};
  for (const Variable& variable : claim.variables) {
    std::vector<Interval> slopes(claim.graph.nodes.size());
    slopes[variable.node] = Interval(1, {});
    for (const NodeId id : program_->variable_nodes) {
      const Node& node = claim.graph[id];
      if (node.type != Type::number || id == variable.node || !node.depends_on(variable.slot))
        continue;
      slopes[id] = compute_slope(node, values.evaluate_number(id), values, slopes);
    }
    result.slopes.push_back(slopes[program_->term.node]);
  }
  return result;
}

std::optional<DoubleBounds> Formula::evaluate_in_doubles(std::span<const DoubleBounds> arguments,
                                                         std::vector<DoubleBounds>& scratch) const {
  const Claim& claim = program_->term.claim;
  scratch = program_->constants;
  for (std::size_t k = 0; k < arguments.size(); ++k)
    scratch[claim.variables[k].node] = arguments[k];
  const auto is_finite = [&scratch](NodeId id) {
    return std::isfinite(scratch[id].hi - scratch[id].lo);
  };
  for (const NodeId id : program_->variable_nodes) {
    const Node& node = claim.graph[id];
    if (node.op == Op::variable) continue;
    if (!std::all_of(node.args.begin(), node.args.end(), is_finite)) return std::nullopt;
    const auto bounds =
        apply_in_doubles(node.op, scratch[node.args.front()], scratch[node.args.back()]);
    if (!bounds) return std::nullopt;
    scratch[id] = *bounds;
  }
  const DoubleBounds result = scratch[program_->term.node];
  const double min_magnitude = std::min(std::abs(result.lo), std::abs(result.hi));
  return result.hi - result.lo <= 0x1p-46 * min_magnitude ? std::optional(result) : std::nullopt;
}

Real evaluate_constant(std::string_view text, const std::string& label) {
  Budget budget;
  Real value = Formula(text, {}, label).evaluate_at({}, {}, budget);
  if (value.has_value() && value.get_enclosure().is_bounded()) return value;
  throw InputError(fmt::format("{}: {} is not a finite number", label, truncate_text(text)));
}

}  // namespace trilemma
