#include "core/batch/lane_system.hpp"

#include <bit>
#include <cmath>

namespace trilemma::batch {
namespace {

/// A sample size with more count vectors is left to the reference interpreter, so that one lane
/// does not exhaust the chain of all.
constexpr double max_count_vectors = 70;

/// Whether the lanes with this sample size are enumerated.
bool is_small_sample(double size, std::size_t state_count) {
  double vector_count = 1;
  for (std::size_t k = 1; k < state_count; ++k) vector_count *= 1 + size / static_cast<double>(k);
  return size >= 1 && size == std::floor(size) && size <= max_count_vectors &&
         vector_count < max_count_vectors + 0.5;
}

}  // namespace

void LaneSystem::evaluate_parts(NodeId (SystemView::*get_part)(std::size_t) const,
                                Values& values) const {
  values.clear();
  for (std::size_t i = 0; i < view_.get_size(); ++i) {
    const auto entries = executor_.evaluate_values((view_.*get_part)(i));
    values.insert(values.end(), entries.begin(), entries.end());
  }
  executor_.budget_.charge_steps(40 * static_cast<double>(values.size()));
}

LaneSystem::Values LaneSystem::evaluate_start() const {
  Values values;
  evaluate_parts(&SystemView::get_start, values);
  return values;
}

std::span<const Lanes> LaneSystem::get_component(std::span<const Lanes> values,
                                                 std::size_t index) const {
  const auto count = [this](std::size_t i) {
    return executor_.get_entry_count(executor_.graph_[view_.get_start(i)]);
  };
  for (std::size_t i = 0; i < index; ++i) values = values.subspan(count(i));
  return values.first(count(index));
}

void LaneSystem::bind_round(std::span<const Lanes> values, long round) const {
  for (std::size_t i = 0; i < view_.get_size(); ++i) {
    const auto entries = get_component(values, i);
    std::ranges::copy(entries,
                      executor_.assign_slot(view_.get_value_slot(i), entries.size()).begin());
  }
  executor_.assign_slot(view_.get_round_slot(), 1)[0].fill(static_cast<double>(round), 0);
}

void LaneSystem::apply_step(std::span<const Lanes> values, long round, Values& next) const {
  bind_round(values, round);
  evaluate_parts(&SystemView::get_step, next);
  // All rounds after an undefined round are undefined.
  Doubles missing{};
  for (const Lanes& entry : values) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) missing[lane] += 0 * entry.value[lane];
  }
  for (Lanes& entry : next) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) entry.value[lane] += missing[lane];
  }
}

Lanes LaneSystem::make_constant(long value) {
  Lanes lanes;
  lanes.fill(static_cast<double>(value), 0);
  return lanes;
}

void LaneSystem::add_product(Lanes& total, const Lanes& weight, const Lanes& term) const {
  executor_.budget_.charge_steps(120);
  accumulate_product(weight, term, total);
}

void LaneSystem::divide_in_place(Lanes& x, const Lanes& y) {
  apply_pointwise(PointwiseOp::divide, x, y, x);
}

void LaneSystem::exclude_limit(Lanes& limit, const Lanes& /*first*/, const Lanes& /*second*/) {
  limit.fill(NAN, 0);
}

void LaneSystem::reserve_entries(std::size_t count) const {
  // The charge bounds the memory by the budget, at about a byte for each step.
  executor_.budget_.charge_steps(static_cast<double>(count * sizeof(Lanes)));
}

bool LaneSystem::is_zero(const Lanes& probability) const {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (executor_.active_[lane] && probability.value[lane] != 0) return false;
  }
  return true;
}

/// Values that agree to about 40 bits in every active lane have the same key.
std::string LaneSystem::make_key(const Values& values) const {
  std::uint64_t hash = 0;
  for (const Lanes& entry : values) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const double value =
          executor_.active_[lane] && !std::isnan(entry.value[lane]) ? entry.value[lane] : -1e308;
      hash = (hash ^ (hash >> 29)) * 0x9E3779B97F4A7C15 +
             ((std::bit_cast<std::uint64_t>(value) + (1U << 11)) >> 12);
    }
  }
  return std::to_string(hash);
}

void LaneSystem::add_successors(std::size_t index, const Lanes& probability,
                                std::size_t entry_count,
                                std::vector<Successor<Lanes>>& successors) const {
  if (is_zero(probability)) return;
  if (index == view_.get_size()) {
    if (successors.size() >= max_chain_states) throw UnknownDraws();
    Values values;
    evaluate_parts(&SystemView::get_step, values);
    const std::string key = make_key(values);
    successors.push_back({std::move(values), probability, key});
    return;
  }
  if (!view_.has_sample(index))
    return add_successors(index + 1, probability, entry_count, successors);
  const auto source = executor_.evaluate_values(view_.get_sample_source(index));
  const Doubles sizes = executor_.evaluate_number(view_.get_sample_size(index)).value;
  // The key 0 has the lanes that are not enumerated.
  std::map<long, Lanes> probability_by_size;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (!executor_.active_[lane] || probability.value[lane] == 0) continue;
    const bool is_valid =
        is_small_sample(sizes[lane], source.size()) && !std::isnan(source[0].value[lane]);
    const auto [entry, is_new] =
        probability_by_size.try_emplace(is_valid ? static_cast<long>(sizes[lane]) : 0);
    if (is_new) entry->second.fill(0, 0);
    entry->second.value[lane] = probability.value[lane];
    entry->second.error_scale[lane] = probability.error_scale[lane];
  }
  for (const auto& entry : probability_by_size) {
    const long size = entry.first;
    if (size == 0) {
      Lanes missing;
      missing.fill(NAN, 0);
      successors.push_back({Values(entry_count, missing), entry.second, "unknown"});
      continue;
    }
    visit_count_vectors(size, std::vector(source.size(), true), max_chain_states,
                        [&](const std::vector<long>& counts) {
                          const std::span<Lanes> sample =
                              executor_.assign_slot(view_.get_sample_slot(index), counts.size());
                          Lanes product = entry.second;
                          double coefficient = 1;
                          double drawn_count = 0;
                          for (std::size_t x = 0; x < counts.size(); ++x) {
                            const double mass =
                                static_cast<double>(counts[x]) / static_cast<double>(size);
                            sample[x].fill(mass, counts[x] % size == 0 ? 0 : mass);
                            for (long k = 1; k <= counts[x]; ++k) {
                              coefficient *= ++drawn_count / static_cast<double>(k);
                              Lanes next = make_constant(0);
                              add_product(next, product, source[x]);
                              product = next;
                            }
                          }
                          for (std::size_t lane = 0; lane < lane_count; ++lane) {
                            product.value[lane] *= coefficient;
                            product.error_scale[lane] *= coefficient;
                          }
                          add_successors(index + 1, product, entry_count, successors);
                        });
  }
}

std::vector<Successor<Lanes>> LaneSystem::list_successors(const Values& values, long round) const {
  bind_round(values, round);
  std::vector<Successor<Lanes>> successors;
  add_successors(0, make_constant(1), values.size(), successors);
  if (successors.empty()) throw UnknownDraws();
  reserve_entries(successors.size());
  return successors;
}

}  // namespace trilemma::batch
