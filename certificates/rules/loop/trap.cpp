#include "certificates/rules/loop/loop_rules.hpp"

#include <algorithm>
#include <cmath>

#include "certificates/rules/loop/late_rounds.hpp"
#include "certificates/rules/loop/mixture.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma {
namespace {

/// For a function f >= 0 of the loop's distribution p, with f(leader) > 0:
/// f(x) / f(leader) = (p(x) / p(leader))^degree * ratios[x].
struct Ratios {
  int degree = 0;
  Function ratios;
};

enum class AnalysisRegion : std::uint8_t {
  /// Every distribution with mass on the leader.
  global,
  /// The box bound to the loop's slot. A ratio is exact only if it is exact for every distribution.
  box,
  /// The single distribution bound to the loop's slot. Ratios are exact where possible.
  point,
};

class RatioAnalysis {
 public:
  RatioAnalysis(Interpreter& interpreter, const Node& loop, std::size_t leader,
                AnalysisRegion region)
      : interpreter_(interpreter),
        graph_(interpreter.get_graph()),
        slot_(loop.slot),
        leader_(leader),
        region_(region) {}

  std::optional<Ratios> get_ratios(NodeId id) {
    if (const auto found = cache_.find(id); found != cache_.end()) return found->second;
    interpreter_.get_budget().charge_steps(
        40 * interpreter_.get_settings().bits.get_multiplication_steps() *
        static_cast<double>(interpreter_.get_state_count()));
    std::optional<Ratios> result = compute_ratios(id);
    if (result && propagate_missing_value(result->ratios)) result.reset();
    return cache_[id] = result;
  }

 private:
  [[nodiscard]] bool depends_on_distribution(NodeId id) const {
    return graph_[id].depends_on(slot_);
  }

  /// Intersects `global_bound`, valid for every distribution, with `local_bound` for the region.
  [[nodiscard]] Real refine_ratio(const Real& global_bound, const Real& local_bound) const {
    if (!local_bound.has_value() || global_bound.is_exact()) return global_bound;
    return region_ == AnalysisRegion::point && local_bound.is_exact()
               ? local_bound
               : global_bound.intersect_with(local_bound.get_enclosure());
  }

  /// Two ratios that agree on the box may differ outside it, so that makes neither exact.
  [[nodiscard]] Real enclose_weighted_mean(const Real& a, const Real& b) const {
    const Real mean = make_hull(a, b);
    const bool is_local =
        region_ == AnalysisRegion::box && mean.is_exact() && !(a.is_exact() && b.is_exact());
    return is_local ? Real(mean.get_enclosure()) : mean;
  }

  std::optional<Ratios> compute_constant_ratios(NodeId id) {
    const Function& f = interpreter_.evaluate_function(id);
    Ratios result;
    for (const Real& entry : f) {
      if (!less_equal(0, entry).is_true()) return std::nullopt;
      result.ratios.push_back(entry / f[leader_]);
    }
    return result;
  }

  static std::optional<Ratios> multiply_ratios(std::optional<Ratios> a,
                                               const std::optional<Ratios>& b) {
    if (!a || !b || a->degree + b->degree > 1) return std::nullopt;
    a->degree += b->degree;
    for (std::size_t x = 0; x < a->ratios.size(); ++x) a->ratios[x] = a->ratios[x] * b->ratios[x];
    return a;
  }

  /// The factor by which a stage of curation multiplies each mass.
  std::optional<Ratios> compute_stage_ratios(NodeId id) {
    const Node& node = graph_[id];
    const auto input = get_ratios(node.args[0]);
    if (!input || depends_on_distribution(node.args[1]) || depends_on_distribution(node.args[2]))
      return std::nullopt;
    Curator& curator = interpreter_.get_curator(id);
    Ratios result;
    for (std::size_t x = 0; x < interpreter_.get_state_count(); ++x) {
      const bool unbounded = node.op == Op::best_of && !curator.has_equal_rewards(x, leader_);
      result.ratios.push_back(unbounded ? Real(Interval::from_bounds(0, INFINITY))
                                        : curator.enclose_weight_ratio(x, leader_));
    }
    if (region_ == AnalysisRegion::global)
      return node.op == Op::best_of ? std::nullopt : std::optional(result);
    const Function& p = interpreter_.evaluate_function(node.args[0]);
    const Function weights = node.op == Op::best_of
                                 ? curator.compute_best_of_weights(p, interpreter_.get_budget())
                                 : curator.compute_weights(p, interpreter_.get_budget());
    if (propagate_missing_value(weights) || !less(0, weights[leader_]).is_true())
      return std::nullopt;
    for (std::size_t x = 0; x < weights.size(); ++x) {
      result.ratios[x] = refine_ratio(result.ratios[x], weights[x] / weights[leader_]);
    }
    return result;
  }

  /// The terms of a sum so far: an enclosure of their ratios, and their sum weighted by their
  /// values at the leader.
  struct Mixture {
    std::optional<Ratios> hull;
    Function weighted;
    Real total = 0;
  };

  bool add_mixture_term(NodeId term, const Real& coefficient, Mixture& mixture) {
    const auto term_ratios = get_ratios(term);
    if (!term_ratios || !(coefficient.is_zero() || less(0, coefficient).is_true())) return false;
    if (coefficient.is_zero()) return true;
    if (!mixture.hull) mixture.hull = term_ratios;
    if (mixture.hull->degree != term_ratios->degree) return false;
    const Real weight = region_ == AnalysisRegion::global
                            ? Real::make_indeterminate()
                            : coefficient * interpreter_.evaluate_function(term)[leader_];
    mixture.total = mixture.total + weight;
    for (std::size_t x = 0; x < mixture.weighted.size(); ++x) {
      mixture.hull->ratios[x] =
          enclose_weighted_mean(mixture.hull->ratios[x], term_ratios->ratios[x]);
      mixture.weighted[x] = mixture.weighted[x] + weight * term_ratios->ratios[x];
    }
    return true;
  }

  /// Adds the terms of `scale` times the function `id`, none of which may be `root` itself.
  bool add_mixture_terms(NodeId id, const Real& scale, NodeId root, Mixture& mixture) {
    const auto evaluate_scalar = [this](NodeId factor) {
      return depends_on_distribution(factor) ? std::nullopt
                                             : std::optional(interpreter_.evaluate_number(factor));
    };
    const auto invert_coefficient = [](const Real& factor) { return std::optional(1 / factor); };
    std::map<NodeId, Real> terms;
    if (!collect_mixture(graph_, id, scale, evaluate_scalar, invert_coefficient,
                         interpreter_.get_budget(), terms))
      return false;
    return std::ranges::all_of(terms, [&](const auto& term) {
      const Node& node = graph_[term.first];
      if (node.op != Op::fold_set || !depends_on_distribution(term.first))
        return term.first != root && add_mixture_term(term.first, term.second, mixture);
      return add_summands(node, term.second, root, mixture);
    });
  }

  bool add_summands(const Node& fold, const Real& scale, NodeId root, Mixture& mixture) {
    if (get_fold_operation(fold) != Op::add || depends_on_distribution(fold.args[0])) return false;
    const StateSet set = interpreter_.evaluate_set(fold.args[0]);
    for (std::size_t element = 0; element < set.members.size(); ++element) {
      if (!set.members[element]) continue;
      interpreter_.bind_slot(fold.slot, Real(static_cast<long>(element)));
      std::erase_if(cache_,
                    [&](const auto& entry) { return graph_[entry.first].depends_on(fold.slot); });
      if (!add_mixture_terms(fold.args[1], scale, root, mixture)) return false;
    }
    return set.definedness.is_true();
  }

  /// The ratio of a sum is the mean of its terms' ratios, weighted by their values at the leader.
  std::optional<Ratios> compute_mixture_ratios(NodeId id) {
    Mixture mixture{.weighted = Function(interpreter_.get_state_count())};
    if (!add_mixture_terms(id, 1, id, mixture)) return std::nullopt;
    for (std::size_t x = 0; mixture.hull && x < mixture.weighted.size(); ++x) {
      mixture.hull->ratios[x] =
          refine_ratio(mixture.hull->ratios[x], mixture.weighted[x] / mixture.total);
    }
    return mixture.hull;
  }

  std::optional<Ratios> compute_ratios(NodeId id) {
    const Node& node = graph_[id];
    if (node.type != Type::function) return std::nullopt;
    if (!depends_on_distribution(id)) return compute_constant_ratios(id);
    if (node.op == Op::variable) return Ratios{1, Function(interpreter_.get_state_count(), 1)};
    if (node.op == Op::normalize) return get_ratios(node.args[0]);
    if (node.op == Op::weight) return compute_stage_ratios(id);
    if (is_one_of(node.op, {Op::curate, Op::best_of}))
      return multiply_ratios(get_ratios(node.args[0]), compute_stage_ratios(id));
    if (node.op == Op::multiply && graph_[node.args[0]].type == graph_[node.args[1]].type)
      return multiply_ratios(get_ratios(node.args[0]), get_ratios(node.args[1]));
    if (node.op == Op::divide && is_normaliser(node.args[1])) return get_ratios(node.args[0]);
    return compute_mixture_ratios(id);
  }

  /// sum(f) and E(p, f) are positive for such functions, and scale all states by the same factor.
  bool is_normaliser(NodeId id) {
    const Node& node = graph_[id];
    if (node.op == Op::expectation) return get_ratios(node.args[0]) && get_ratios(node.args[1]);
    return node.op == Op::sum_over && graph_[node.args[1]].op == Op::all_states &&
           get_ratios(node.args[0]);
  }

  Interpreter& interpreter_;
  const Graph& graph_;
  Slot slot_;
  std::size_t leader_;
  AnalysisRegion region_;
  std::map<NodeId, std::optional<Ratios>> cache_;
};

std::optional<Function> compute_round_factors(Interpreter& interpreter, const Node& loop,
                                              std::size_t leader, AnalysisRegion region) {
  auto step = RatioAnalysis(interpreter, loop, leader, region).get_ratios(loop.args[1]);
  if (!step || step->degree != 1) return std::nullopt;
  return std::move(step->ratios);
}

bool is_unit_factor(const Real& factor) { return factor.to_long() == 1; }

/// A state with zero mass remains at zero, regardless of its factor.
bool is_trapping(const std::optional<Function>& factors, const Function& masses) {
  for (std::size_t x = 0; factors && x < masses.size(); ++x) {
    if (!masses[x].is_zero() && !is_unit_factor((*factors)[x]) && !less((*factors)[x], 1).is_true())
      return false;
  }
  return factors.has_value();
}

}  // namespace

std::optional<Function> compute_global_factors(Interpreter& interpreter, NodeId loop,
                                               std::size_t leader) {
  return compute_round_factors(interpreter, interpreter.get_graph()[loop], leader,
                               AnalysisRegion::global);
}

std::optional<LoopAsymptotics> apply_trap(Interpreter& interpreter, NodeId loop, long round,
                                          const Function& masses, std::size_t leader) {
  const Node& node = interpreter.get_graph()[loop];
  if (interpreter.get_graph()[node.args[1]].depends_on(node.slot + 1) || leader >= masses.size() ||
      propagate_missing_value(masses) || !less(0, masses[leader]).is_true()) {
    return std::nullopt;
  }
  const std::size_t states = masses.size();
  std::optional<Function> factors = compute_global_factors(interpreter, loop, leader);

  // Ratios to the leader stay in [0, current ratio], or equal the current ratio if the factor is 1.
  Function current_ratios;
  Function region;
  for (std::size_t x = 0; x < states; ++x) {
    current_ratios.push_back(masses[x] / masses[leader]);
    const bool is_ratio_constant =
        x == leader || masses[x].is_zero() || (factors && is_unit_factor((*factors)[x]));
    region.push_back(is_ratio_constant ? current_ratios[x]
                                       : Real(hull(Interval(), current_ratios[x].get_enclosure())));
  }
  const Function box = normalize(region);
  // For round > 0 the box gives tighter factors, even where the ratio bound suffices.
  if (round > 0 || !is_trapping(factors, masses)) {
    interpreter.bind_slot(node.slot, box);
    auto local_factors = compute_round_factors(interpreter, node, leader, AnalysisRegion::box);
    if (is_trapping(local_factors, masses)) factors = std::move(local_factors);
    if (!is_trapping(factors, masses)) return std::nullopt;
  }

  // An exact factor of 1 holds for every distribution, so it has held since round 0.
  Function limit_masses = interpreter.evaluate_round(loop, 0);
  for (std::size_t x = 0; x < states; ++x) {
    if (!is_unit_factor((*factors)[x])) limit_masses[x] = 0;
  }
  LoopAsymptotics fact{normalize(limit_masses), std::vector<StateAsymptotics>(states), round,
                       make_trap_rounds(loop, leader)};
  // The factors are continuous on the region, so each state's rate is its factor at the limit.
  interpreter.bind_slot(node.slot, fact.limit);
  const auto limit_factors =
      compute_round_factors(interpreter, node, leader, AnalysisRegion::point);
  for (std::size_t x = 0; x < states; ++x) {
    StateAsymptotics& state_asymptotics = fact.asymptotics[x];
    const Interval& factor = (*factors)[x].get_enclosure();
    if (masses[x].is_zero()) {
      state_asymptotics = {0,         Truth::from_bool(true), Interval(), Interval(), Interval(),
                           Interval()};
    } else if (is_unit_factor((*factors)[x])) {
      state_asymptotics.decays = equal(limit_masses[x], 0);
      if (state_asymptotics.decays.is_false()) state_asymptotics.rate = 1;
      state_asymptotics.lower_scale = state_asymptotics.upper_scale = box[x].get_enclosure();
    } else {
      state_asymptotics = {Real::make_indeterminate(),
                           Truth::from_bool(true),
                           current_ratios[x].get_enclosure() * box[leader].get_enclosure(),
                           factor,
                           current_ratios[x].get_enclosure() * box[leader].get_enclosure(),
                           factor};
      // A mass that may reach exactly 0 has rate 0, regardless of its factor at the limit.
      const bool is_always_positive = less(0, masses[x]).is_true() && factor.is_positive();
      if (limit_factors)
        state_asymptotics.rate =
            is_always_positive ? (*limit_factors)[x] : make_hull(0, (*limit_factors)[x]);
    }
  }
  return fact;
}

}  // namespace trilemma
