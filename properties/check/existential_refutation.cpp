#include "properties/check/existential_refutation.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "certificates/check/witness_formula.hpp"
#include "core/language/limits.hpp"
#include "properties/check/dual_proof.hpp"
#include "properties/check/refutation.hpp"
#include "properties/search/strategy_samples.hpp"
#include "properties/search/strategy_search.hpp"

namespace trilemma {
namespace {

using search::StrategyLimits;
using search::StrategyTask;

/// One pass over the outer instances.
struct StrategyStage {
  StrategyLimits limits;
  std::int64_t max_steps = 0;
};

constexpr StrategyStage short_stage{{48, 8, 0, 2, 3'000'000}, 25'000'000};
/// For a claim that passed, with this share of CheckOptions::steps.
constexpr StrategyLimits passed_claim_limits{400, 8, 0, 2, 3'000'000};
constexpr std::int64_t passed_claim_step_divisor = 8;
constexpr std::array long_stages{StrategyStage{{200, 64, 4, 8, 10'000'000}, 600'000'000},
                                 StrategyStage{{1500, 600, 24, 64, 40'000'000}, 900'000'000}};
/// Replaces `long_stages` if the user asks for fewer trials than this.
constexpr long min_full_trial_count = 10'000;
constexpr StrategyStage reduced_stage{long_stages[0].limits, 150'000'000};
/// Searches again with fewer states than a strategy that was found.
constexpr StrategyStage shrinking_stage{long_stages[0].limits, 100'000'000};
/// One outer instance may take this share of a stage.
constexpr std::int64_t instance_share_divisor = 3;
constexpr std::int64_t strategy_verification_steps = 5'000'000'000;
constexpr std::int64_t strategy_simplification_steps = 200'000'000;
/// The sampled instances that precede the one from the campaign, which is rarely simple.
constexpr std::ptrdiff_t simple_instance_count = 10;
constexpr Bits strategy_bits{128};

std::string select_index_name(const Claim& claim) {
  std::string name = "n";
  for (int suffix = 1; std::ranges::count(claim.graph.slot_names, name) > 0 ||
                       std::ranges::count(claim.definitions, name, &NamedNode::name) > 0;
       ++suffix)
    name = "n" + std::to_string(suffix);
  return name;
}

/// Whether an `exists` variable follows a large pool, which then cannot be the index.
bool has_choice_after_large_pool(const Claim& claim) {
  return std::any_of(std::ranges::find(claim.variables, true, &Variable::large),
                     claim.variables.end(), [](const Variable& v) { return v.existential; });
}

bool have_same_sizes(const InstanceProof& a, const InstanceProof& b) {
  return a.states == b.states && a.index_sizes == b.index_sizes;
}

void set_thresholds(InstanceProof& instance, std::string_view threshold) {
  for (WitnessValue& value : instance.witness) {
    if (instance.is_unbounded(value.name)) value.entries = {std::string(threshold)};
  }
}

/// Refutes a set of the conclusions of one claim.
class StrategyRefuter {
 public:
  StrategyRefuter(const Claim& claim, std::vector<std::size_t> conclusions,
                  const CheckOptions& options)
      : claim_(claim),
        conclusions_(std::move(conclusions)),
        options_(options),
        random_(search::Random(options.seed).fork_stream(claim.name).fork_stream("strategy")) {}

  [[nodiscard]] std::optional<Verified> replay_strategies(
      Budget::Clock::time_point deadline) const {
    for (Certificate certificate : options_.saved_certificates) {
      const auto is_listed = [&](std::size_t i) { return std::ranges::count(conclusions_, i) > 0; };
      if (!certificate.strategy ||
          !std::ranges::all_of(certificate.strategy->conclusions, is_listed))
        continue;
      certificate.claim = claim_.name;
      certificate.source = claim_.source;
      Budget budget(strategy_verification_steps, deadline);
      if (auto verified = try_verify(certificate, budget)) return verified;
    }
    return std::nullopt;
  }

  /// Tries `values`, at which a campaign found no choice, after the simplest instances.
  void add_instance(const std::vector<WitnessValue>& values) {
    InstanceProof instance{.states = claim_.states.min_count,
                           .index_sizes = claim_.get_min_index_sizes()};
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      const auto value = std::ranges::find(values, variable.name, &WitnessValue::name);
      if (value == values.end()) continue;
      const Domain domain = claim_.graph[variable.node].domain;
      int& domain_size = domain == 0 ? instance.states : instance.index_sizes[domain - 1U];
      if (value->member_count > 0) {
        instance.states = static_cast<int>(value->entries.size() / value->member_count);
        domain_size = static_cast<int>(value->member_count);
      } else if (value->is_function) {
        domain_size = static_cast<int>(value->entries.size());
      }
      if (i < find_first_existential(claim_)) instance.witness.push_back(*value);
    }
    if (!values.empty()) campaign_instance_ = std::move(instance);
  }

  std::optional<Verified> run_stage(const StrategyStage& stage,
                                    Budget::Clock::time_point deadline) {
    std::optional<Verified> verified = search_instances(stage, limits::max_claim_states, deadline);
    if (!verified) return std::nullopt;
    auto smaller =
        search_instances(shrinking_stage, verified->certificate().instance.states - 1, deadline);
    return simplify_certificate(std::move(smaller ? *smaller : *verified), deadline);
  }

 private:
  std::optional<Verified> search_instances(const StrategyStage& stage, int max_state_count,
                                           Budget::Clock::time_point deadline) {
    Budget budget(stage.max_steps, deadline);
    try {
      if (instances_.empty()) instances_ = search::draw_outer_instances(claim_, random_, budget);
      for (const InstanceProof& instance : list_instances()) {
        if (instance.states > max_state_count) continue;
        Budget instance_budget(stage.max_steps / instance_share_divisor, deadline);
        if (auto verified = refute_at_instance(instance, stage.limits, instance_budget))
          return verified;
        budget.charge_steps(static_cast<double>(instance_budget.get_charged_steps()));
      }
    } catch (const OutOfBudget&) {
      // The next stage has its own budget.
    }
    return std::nullopt;
  }

  static std::optional<Verified> try_verify(const Certificate& certificate, Budget& budget) {
    try {
      return verify(certificate, budget);
    } catch (const Rejected&) {
      return std::nullopt;
    } catch (const OutOfBudget&) {
      return std::nullopt;
    }
  }

  [[nodiscard]] std::vector<InstanceProof> list_instances() const {
    std::vector<InstanceProof> instances = instances_;
    const auto is_repeated = [&](const InstanceProof& instance) {
      return have_same_sizes(instance, *campaign_instance_) &&
             search::make_witness_key(instance.witness) ==
                 search::make_witness_key(campaign_instance_->witness);
    };
    if (campaign_instance_ && std::ranges::none_of(instances, is_repeated)) {
      instances.insert(instances.begin() + std::min(simple_instance_count, std::ssize(instances)),
                       *campaign_instance_);
    }
    return instances;
  }

  [[nodiscard]] StrategyTask make_task(InstanceProof instance) const {
    instance.bits = strategy_bits;
    if (!has_choice_after_large_pool(claim_))
      return {claim_, conclusions_, std::move(instance), select_index_name(claim_)};
    for (const Variable& pool : claim_.variables) {
      if (pool.large && !pool.pinned) instance.unbounded.push_back(pool.name);
    }
    set_thresholds(instance, search::large_pool_threshold);
    return {claim_, conclusions_, std::move(instance), ""};
  }

  std::optional<Verified> refute_at_instance(const InstanceProof& instance,
                                             const StrategyLimits& limits, Budget& budget) {
    StrategyTask task = make_task(instance);
    const auto certify_strategy = [&](CounterStrategy strategy) {
      Budget verification_budget(strategy_verification_steps, budget.get_deadline());
      return try_verify({.claim = claim_.name,
                         .source = claim_.source,
                         .show = conclusions_[0],
                         .instance = task.instance,
                         .strategy = std::move(strategy)},
                        verification_budget);
    };
    try {
      search::StrategySearchResult result =
          search::find_counter_strategy(task, limits, random_, budget);
      if (result.root) return certify_strategy({conclusions_, task.index, std::move(*result.root)});
      for (search::Witness& witness : result.unproved_witnesses) {
        auto strategy = dual_prover_.prove_dual_claim(
            task.instance, {conclusions_, "", {std::move(witness)}}, budget);
        if (auto verified = strategy ? certify_strategy(std::move(*strategy)) : std::nullopt)
          return verified;
      }
    } catch (const OutOfBudget&) {
      // Another instance may be cheaper.
    }
    return std::nullopt;
  }

  /// Drops the conclusions, the index and the facts that are not needed, and shortens the values.
  [[nodiscard]] Verified simplify_certificate(Verified verified,
                                              Budget::Clock::time_point deadline) const {
    Budget budget(strategy_simplification_steps, deadline);
    const auto try_change = [&](const auto& change) {
      Certificate certificate = verified.certificate();
      change(certificate);
      certificate.show = certificate.strategy->conclusions[0];
      if (auto simpler = try_verify(certificate, budget)) verified = std::move(*simpler);
    };
    for (const std::size_t conclusion : conclusions_) {
      if (verified.certificate().strategy->conclusions.size() > 1)
        try_change([&](Certificate& next) { std::erase(next.strategy->conclusions, conclusion); });
    }
    try_change([](Certificate& next) { next.strategy->index.clear(); });
    if (!verified.certificate().instance.facts.empty())
      try_change([](Certificate& next) { next.instance.facts.clear(); });
    for (const char* threshold : {"1000000", "1000", "100", "10", "2"}) {
      if (verified.certificate().instance.unbounded.empty()) break;
      try_change([&](Certificate& next) { set_thresholds(next.instance, threshold); });
    }
    for (const InstanceProof& other : instances_) {
      for (std::size_t i = 0; i < other.witness.size(); ++i) {
        const InstanceProof& current = verified.certificate().instance;
        if (current.is_unbounded(other.witness[i].name)) continue;
        if (have_same_sizes(other, current) && search::measure_witness({other.witness[i]}) <
                                                   search::measure_witness({current.witness.at(i)}))
          try_change([&](Certificate& next) { next.instance.witness[i] = other.witness[i]; });
      }
    }
    return verified;
  }

  const Claim& claim_;
  std::vector<std::size_t> conclusions_;
  const CheckOptions& options_;
  search::Random random_;
  DualProver dual_prover_{claim_, random_};
  std::vector<InstanceProof> instances_;
  std::optional<InstanceProof> campaign_instance_;
};

class ExistentialCheck {
 public:
  using Campaign = std::function<void(Budget::Clock::time_point)>;

  ExistentialCheck(const Claim& claim, const CheckOptions& options,
                   Budget::Clock::time_point deadline, ClaimResult& result)
      : claim_(claim),
        options_(options),
        deadline_(deadline),
        result_(result),
        open_conclusions_(claim.conclusions.size()) {
    std::iota(open_conclusions_.begin(), open_conclusions_.end(), 0);
  }

  void check_conclusions(const Campaign& run_campaign) {
    bool is_refuted = refute_conclusions(run_campaign);
    while (is_refuted && !open_conclusions_.empty())
      is_refuted = refute_conclusions([&](auto deadline) { search_open_conclusions(deadline); });
  }

 private:
  /// The end of the first of `share_count` equal parts of the remaining time.
  [[nodiscard]] Budget::Clock::time_point divide_time(long share_count) const {
    const auto now = Budget::Clock::now();
    return options_.seconds ? now + (deadline_ - now) / share_count : deadline_;
  }

  bool refute_conclusions(const Campaign& run_campaign) {
    StrategyRefuter refuter(claim_, open_conclusions_, options_);
    if (const auto verified = refuter.replay_strategies(divide_time(2)))
      return record_refutation(*verified, true);
    // A value that a hint gives is not fitted to the samples, so a pass needs no further test.
    const auto lacks_hint = [](const Variable& v) { return v.existential && !v.hint; };
    const bool has_fitted_choice = std::ranges::any_of(claim_.variables, lacks_hint);
    if (has_fitted_choice) {
      if (const auto verified = refuter.run_stage(short_stage, divide_time(4)))
        return record_refutation(*verified, false);
    }
    run_campaign(divide_time(2));
    const ShowResult& joint_result = result_.shows[open_conclusions_[0]];
    for (const std::size_t i : open_conclusions_) {
      result_.shows[i].trial_statistics = joint_result.trial_statistics;
      result_.shows[i].undecided_reason = joint_result.undecided_reason;
      result_.shows[i].undecided_instance = joint_result.undecided_instance;
    }
    std::vector<StrategyStage> stages(long_stages.begin(), long_stages.end());
    if (joint_result.verdict() == Verdict::passed) {
      if (!has_fitted_choice) return false;
      stages = {{passed_claim_limits, options_.steps / passed_claim_step_divisor}};
    } else if (options_.trials && *options_.trials < min_full_trial_count) {
      stages = {reduced_stage};
    }
    refuter.add_instance(joint_result.undecided_instance);
    for (const StrategyStage& stage : stages) {
      if (const auto verified = refuter.run_stage(stage, deadline_))
        return record_refutation(*verified, false);
    }
    return false;
  }

  /// Makes `verified` the evidence of each conclusion that it lists. Returns true.
  bool record_refutation(const Verified& verified, bool is_replayed) {
    Certificate certificate = verified.certificate();
    for (const std::size_t i : verified.certificate().strategy->conclusions) {
      certificate.show = i;
      // The checker has accepted the strategy within its limit, so this ends.
      Budget budget(Budget::unlimited, Budget::Clock::time_point::max(),
                    Budget::Interrupts::ignored);
      ShowResult& show = result_.shows[i];
      show.evidence = make_evidence(
          i == verified.certificate().show ? verified : verify(certificate, budget), deadline_);
      show.replayed = is_replayed;
      show.undecided_reason.clear();
      show.undecided_instance.clear();
      std::erase(open_conclusions_, i);
    }
    return true;
  }

  /// A campaign on the conclusions that are not refuted, which yields no certificate.
  void search_open_conclusions(Budget::Clock::time_point deadline) {
    Claim rest = claim_;
    rest.conclusions.clear();
    for (const std::size_t i : open_conclusions_) rest.conclusions.push_back(claim_.conclusions[i]);
    CheckOptions options = options_;
    options.saved_certificates.clear();
    run_refutation_phase(search::Space(rest), 0, options, deadline,
                         result_.shows[open_conclusions_[0]]);
  }

  const Claim& claim_;
  const CheckOptions& options_;
  Budget::Clock::time_point deadline_;
  ClaimResult& result_;
  std::vector<std::size_t> open_conclusions_;
};

}  // namespace

void check_existential_claim(const Claim& claim, const CheckOptions& options,
                             Budget::Clock::time_point deadline,
                             const std::function<void(Budget::Clock::time_point)>& run_campaign,
                             ClaimResult& result) {
  ExistentialCheck(claim, options, deadline, result).check_conclusions(run_campaign);
}

}  // namespace trilemma
