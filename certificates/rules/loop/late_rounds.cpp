#include "certificates/rules/loop/late_rounds.hpp"

#include <cmath>

#include "certificates/rules/loop/loop_rules.hpp"
#include "core/exact/germ.hpp"

namespace trilemma {
namespace {

Real make_positive_constant() { return make_unknown_constant(RangeEnd{0, true}, std::nullopt); }

/// The mass of a vanishing state, divided by the mass of the states that persist.
struct VanishingShare {
  std::size_t state = 0;
  /// The share is scale * exp(log_rate * t), times 1 + O(u^t) unless `is_geometric`.
  Real scale;
  Real log_rate;
  bool is_geometric = false;
  /// If set, the share is only known to be nonnegative and O(exp(log_rate * t)).
  bool is_upper_bound = false;
};

class TrapRounds {
 public:
  TrapRounds(NodeId loop, std::size_t leader) : loop_(loop), leader_(leader) {}

  Function operator()(Interpreter& interpreter, const Real& t) {
    const LoopAsymptotics& fact = *interpreter.find_loop_fact(loop_);
    // The unknown scales are the same in every round, so they are created once.
    if (!shares_) shares_ = find_shares(interpreter, fact);
    interpreter.get_budget().charge_steps(
        500 * interpreter.get_settings().bits.get_multiplication_steps() *
        static_cast<double>(fact.limit.size()));
    Interval max_factor = Interval::from_bounds(0x1p-64, 0x1p-64);
    for (const VanishingShare& share : *shares_)
      max_factor = max(max_factor, fact.asymptotics[share.state].upper_ratio);
    const Real distance = pow(Real(max_factor.get_upper_endpoint()), t);

    Function masses = fact.limit;
    Real total = 1;
    for (const VanishingShare& share : *shares_) {
      Real& mass = masses[share.state];
      mass = share.scale * exp(share.log_rate * t);
      if (share.is_upper_bound) {
        mass = mass * make_bounded_sequence(Interval::from_bounds(0, HUGE_VAL));
      } else if (!share.is_geometric) {
        mass = mass * (1 + make_bounded_sequence() * distance);
      }
      total = total + mass;
    }
    const Real normaliser = 1 / total;
    for (Real& mass : masses) mass = mass * normaliser;
    return masses;
  }

 private:
  std::vector<VanishingShare> find_shares(Interpreter& interpreter,
                                          const LoopAsymptotics& fact) const {
    const Bits bits = interpreter.get_settings().bits;
    const Function start = interpreter.evaluate_round(loop_, 0);
    const auto factors = compute_global_factors(interpreter, loop_, leader_);
    std::vector<VanishingShare> shares;
    for (std::size_t x = 0; x < start.size(); ++x) {
      const StateAsymptotics& state = fact.asymptotics[x];
      if (!state.decays.is_true() || state.upper_scale.is_nonpositive() ||
          state.upper_ratio.is_nonpositive())
        continue;
      if (factors && (*factors)[x].is_exact()) {
        shares.push_back({x, start[x] / start[leader_] * fact.limit[leader_],
                          log((*factors)[x].with_precision(bits)), true});
      } else if (!less(0, state.rate).is_true()) {
        shares.push_back({x, 1, log(Real(state.upper_ratio.get_upper_endpoint())), false, true});
      } else if (const VanishingShare* tied = find_tied_share(interpreter, fact, shares, x)) {
        shares.push_back({x, start[x] / start[tied->state] * tied->scale, tied->log_rate});
      } else {
        shares.push_back({x, make_positive_constant(), log(state.rate.with_precision(bits))});
      }
    }
    return shares;
  }

  /// A state among `shares` whose mass keeps a constant ratio to that of state `x`.
  const VanishingShare* find_tied_share(Interpreter& interpreter, const LoopAsymptotics& fact,
                                        const std::vector<VanishingShare>& shares,
                                        std::size_t x) const {
    for (const VanishingShare& share : shares) {
      if (share.is_upper_bound ||
          equal(fact.asymptotics[share.state].rate, fact.asymptotics[x].rate).is_false())
        continue;
      const auto factors = compute_global_factors(interpreter, loop_, share.state);
      if (factors && (*factors)[x].to_long() == 1) return &share;
    }
    return nullptr;
  }

  NodeId loop_;
  std::size_t leader_;
  std::optional<std::vector<VanishingShare>> shares_;
};

}  // namespace

LateRoundFunction make_trap_rounds(NodeId loop, std::size_t leader) {
  return TrapRounds(loop, leader);
}

LateRoundFunction make_contraction_rounds(std::vector<Function> cycle, long first_round) {
  return [compute_limit = make_cycle_rounds(std::move(cycle), first_round)](
             Interpreter& interpreter, const Real& t) {
    const Real distance = exp(-make_positive_constant() * t);
    Function result;
    for (const Real& entry : compute_limit(interpreter, t))
      result.push_back(entry + make_bounded_sequence() * distance);
    return result;
  };
}

void derive_decay_from_limit(LoopAsymptotics& fact) {
  for (std::size_t x = 0; x < fact.limit.size(); ++x) {
    const Truth vanishes = equal(fact.limit[x], 0);
    if (vanishes.is_decided()) fact.asymptotics[x].decays = vanishes;
    if (vanishes.is_false()) fact.asymptotics[x].rate = 1;
  }
}

LateRoundFunction make_cycle_rounds(std::vector<Function> cycle, long first_round) {
  return [cycle = std::move(cycle), first_round](Interpreter&, const Real& t) {
    if (const auto residue = find_residue(t - first_round, std::ssize(cycle)))
      return cycle[static_cast<std::size_t>(*residue)];
    return Function(cycle[0].size(), Real::make_indeterminate());
  };
}

LateRoundFunction make_accumulation_rounds(Function start) {
  return [start = std::move(start)](Interpreter&, const Real& t) {
    Function result;
    for (const Real& mass : start) {
      result.push_back(less(0, mass).is_true()
                           ? pow(t, make_bounded_sequence(Interval::from_bounds(-HUGE_VAL, 0)))
                           : make_bounded_sequence(Interval::from_bounds(0, 1)));
    }
    return result;
  };
}

}  // namespace trilemma
