#include "core/exact/interpreter.hpp"
#include "core/exact/limit_index.hpp"

namespace trilemma {
namespace {

/// A quantity that in round first + k lies between lower_scale * lower_ratio^k and upper_scale *
/// upper_ratio^k. All four are at least 0; lower bounds use their lower endpoints, and upper bounds
/// their upper endpoints.
struct Envelope {
  Interval lower_scale;
  Interval lower_ratio;
  Interval upper_scale;
  Interval upper_ratio;
};

/// Compares quantities that decay geometrically, where enclosures over all late rounds only give
/// [0, a] against [0, b]. The round's slot holds "any integer from `first` on" throughout.
class LateRoundChecker {
 public:
  LateRoundChecker(Interpreter& interpreter, Slot round, long first)
      : interpreter_(interpreter), graph_(interpreter.get_graph()), round_(round), first_(first) {}

  bool verify_formula(NodeId id) {
    const Node& node = graph_[id];
    interpreter_.get_budget().charge_steps(100);
    if (interpreter_.evaluate_formula(id).is_true()) return true;
    if (node.op == Op::conjunction)
      return verify_formula(node.args[0]) && verify_formula(node.args[1]);
    if (node.op == Op::disjunction) {
      return verify_formula(node.args[0]) ||
             (!interpreter_.evaluate_formula(node.args[0]).may_be_undefined &&
              verify_formula(node.args[1]));
    }
    if (node.op == Op::forall_state) return verify_at_each_state(node);
    if (node.op != Op::less && node.op != Op::less_equal) return false;
    const std::size_t entries = interpreter_.get_entry_count(node.args[0]);
    for (std::size_t x = 0; x < entries; ++x) {
      const auto lhs = compute_envelope(node.args[0], x);
      const auto rhs = compute_envelope(node.args[1], x);
      if (!lhs || !rhs || !rhs->lower_ratio.is_positive() ||
          !(rhs->lower_scale - lhs->upper_scale).is_positive() ||
          !(lhs->upper_scale.is_nonpositive() ||
            (rhs->lower_ratio - lhs->upper_ratio).is_nonnegative())) {
        return false;
      }
    }
    return true;
  }

 private:
  bool verify_at_each_state(const Node& node) {
    const StateSet domain = interpreter_.evaluate_set(node.args[0]);
    for (std::size_t x = 0; x < domain.members.size() && domain.definedness.is_true(); ++x) {
      interpreter_.bind_slot(node.slot, Real(static_cast<long>(x)));
      if (domain.members[x] && !verify_formula(node.args[1])) return false;
    }
    return domain.definedness.is_true();
  }

  /// Matches a number that is affine in the round. Returns its value in round `first_` and its
  /// increment per round.
  std::optional<std::pair<Real, Real>> match_affine(NodeId id) {
    const Node& node = graph_[id];
    interpreter_.get_budget().charge_steps(1000);
    if (node.type != Type::number) return std::nullopt;
    if (!node.depends_on(round_)) return std::pair{interpreter_.evaluate_number(id), Real(0)};
    if (node.op == Op::variable) return std::pair{Real(first_), Real(1)};
    if (!is_one_of(node.op, {Op::negate, Op::add, Op::subtract, Op::multiply, Op::divide}))
      return std::nullopt;
    const auto a = match_affine(node.args.front());
    const auto b = match_affine(node.args.back());
    if (!a || !b) return std::nullopt;
    if (node.op == Op::negate) return std::pair{-a->first, -a->second};
    if (node.op == Op::add) return std::pair{a->first + b->first, a->second + b->second};
    if (node.op == Op::subtract) return std::pair{a->first - b->first, a->second - b->second};
    if (node.op == Op::divide && b->second.is_zero())
      return std::pair{a->first / b->first, a->second / b->first};
    if (node.op == Op::multiply && (a->second.is_zero() || b->second.is_zero()))
      return std::pair{a->first * b->first, a->first * b->second + a->second * b->first};
    return std::nullopt;
  }

  static std::optional<Envelope> make_geometric_envelope(const Real& size, const Real& ratio) {
    if (!less_equal(0, size).is_true() || !less(0, ratio).is_true() || !size.has_value())
      return std::nullopt;
    return Envelope{size.get_enclosure(), ratio.get_enclosure(), size.get_enclosure(),
                    ratio.get_enclosure()};
  }

  static Envelope add_envelopes(const Envelope& a, const Envelope& b) {
    if (a.upper_scale.is_nonpositive() || b.upper_scale.is_nonpositive())
      return a.upper_scale.is_nonpositive() ? b : a;
    // Either term is a lower bound, and so is their sum with the smaller ratio.
    const bool a_dominates = (a.lower_ratio - b.lower_ratio).is_positive();
    Envelope sum = a_dominates ? a : b;
    if (!a_dominates && !(b.lower_ratio - a.lower_ratio).is_positive()) {
      sum.lower_scale = a.lower_scale + b.lower_scale;
      sum.lower_ratio = min(a.lower_ratio, b.lower_ratio);
    }
    sum.upper_scale = a.upper_scale + b.upper_scale;
    sum.upper_ratio = max(a.upper_ratio, b.upper_ratio);
    return sum;
  }

  std::optional<Envelope> bound_mass(const Node& node, std::size_t x) {
    const LoopAsymptotics* fact = interpreter_.find_loop_fact(node.args[0]);
    const auto index = match_affine(node.args[1]);
    const auto start = index ? index->first.to_long() : std::nullopt;
    if (fact == nullptr || !start || *start < fact->first_round || index->second.to_long() != 1)
      return std::nullopt;
    const StateAsymptotics& state_asymptotics = fact->asymptotics[x];
    const auto elapsed = static_cast<unsigned long>(*start - fact->first_round);
    return Envelope{state_asymptotics.lower_scale * pow(state_asymptotics.lower_ratio, elapsed),
                    state_asymptotics.lower_ratio,
                    state_asymptotics.upper_scale * pow(state_asymptotics.upper_ratio, elapsed),
                    state_asymptotics.upper_ratio};
  }

  std::optional<Envelope> bound_sum(const Node& node) {
    const StateSet domain = interpreter_.evaluate_set(node.args[1]);
    std::optional<Envelope> sum =
        domain.definedness.is_true() ? make_geometric_envelope(0, 1) : std::nullopt;
    for (std::size_t x = 0; x < domain.members.size() && sum; ++x) {
      if (!domain.members[x]) continue;
      const auto term = compute_envelope(node.args[0], x);
      sum = term ? std::optional(add_envelopes(*sum, *term)) : std::nullopt;
    }
    return sum;
  }

  std::optional<Envelope> bound_binary_operation(const Node& node, std::size_t x) {
    const auto a = compute_envelope(node.args[0], x);
    const auto b = compute_envelope(node.args[1], x);
    if (!a || !b) return std::nullopt;
    if (node.op == Op::add) return add_envelopes(*a, *b);
    if (node.op == Op::multiply) {
      return Envelope{a->lower_scale * b->lower_scale, a->lower_ratio * b->lower_ratio,
                      a->upper_scale * b->upper_scale, a->upper_ratio * b->upper_ratio};
    }
    if (node.op != Op::divide || !b->lower_scale.is_positive() || !b->lower_ratio.is_positive())
      return std::nullopt;
    return Envelope{a->lower_scale / b->upper_scale, a->lower_ratio / b->upper_ratio,
                    a->upper_scale / b->lower_scale, a->upper_ratio / b->lower_ratio};
  }

  std::optional<Envelope> compute_structural_envelope(const Node& node, std::size_t x) {
    if (node.op == Op::round) return bound_mass(node, x);
    if (node.op == Op::sum_over) return bound_sum(node);
    if (node.op == Op::constant) return compute_envelope(node.args[0], x);
    if (node.op == Op::at) {
      const auto state = interpreter_.evaluate_number(node.args[1]).to_long();
      return state ? compute_envelope(node.args[0], static_cast<std::size_t>(*state))
                   : std::nullopt;
    }
    if (is_one_of(node.op, {Op::exp, Op::power})) {
      const auto exponent = match_affine(node.args.back());
      if (!exponent) return std::nullopt;
      if (node.op == Op::exp)
        return make_geometric_envelope(exp(exponent->first), exp(exponent->second));
      const Real base = interpreter_.evaluate_entry(node.args[0], x);
      if (graph_[node.args[0]].depends_on(round_) || !less(0, base).is_true()) return std::nullopt;
      return make_geometric_envelope(pow(base, exponent->first), pow(base, exponent->second));
    }
    if (is_one_of(node.op, {Op::add, Op::multiply, Op::divide}))
      return bound_binary_operation(node, x);
    return std::nullopt;
  }

  std::optional<Envelope> compute_envelope(NodeId id, std::size_t x) {
    interpreter_.get_budget().charge_steps(5000);
    if (graph_[id].depends_on(round_)) {
      if (auto match = compute_structural_envelope(graph_[id], x)) return match;
    }
    return make_geometric_envelope(interpreter_.evaluate_entry(id, x), 1);
  }

  Interpreter& interpreter_;
  const Graph& graph_;
  Slot round_;
  long first_;
};

}  // namespace

Truth verify_from_round(Interpreter& interpreter, NodeId quantifier, long first) {
  const Node& node = interpreter.get_graph()[quantifier];
  interpreter.bind_slot(node.slot,
                        make_late_index(node.slot, first, interpreter.get_settings().bits));
  return LateRoundChecker(interpreter, node.slot, first).verify_formula(node.args[0])
             ? Truth::from_bool(true)
             : Truth::make_unknown();
}

}  // namespace trilemma
