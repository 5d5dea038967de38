#include "commands/context.hpp"

#include <fmt/format.h>

#include "commands/option_values.hpp"

namespace trilemma::commands {
namespace {

std::optional<long> validate_limits(const ResourceLimits& limits) {
  if (limits.seconds) validate_seconds(*limits.seconds, fmt::format("{}", *limits.seconds));
  return jobs_option.validate(limits.jobs);
}

}  // namespace

Budget::Clock::time_point ResourceLimits::compute_deadline() const {
  return seconds ? Budget::after(*seconds) : Budget::Clock::time_point::max();
}

Budget ResourceLimits::make_budget(std::int64_t default_steps) const {
  return Budget(get_step_limit(default_steps), compute_deadline());
}

std::int64_t ResourceLimits::get_step_limit(std::int64_t default_steps) const {
  return seconds ? Budget::unlimited : default_steps;
}

CommandScope::CommandScope(const ResourceLimits& limits, const Context& context)
    : cancellation_(context.cancellation), thread_limit_(validate_limits(limits)) {}

}  // namespace trilemma::commands
