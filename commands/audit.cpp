#include "commands/audit.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/stopwatch.hpp"

namespace trilemma::commands {
namespace {

constexpr std::size_t max_sweep_values = 1000;

struct Sweep {
  /// "K", "M" or "delta"; empty for a single audit.
  std::string name;
  std::vector<std::string> values{""};
};

/// Adds `item`, or for a pool size each value of a range such as 2..10.
void add_values(Sweep& sweep, const std::string& item) {
  const std::size_t dots = sweep.name == "delta" ? std::string::npos : item.find("..");
  if (dots == std::string::npos) return sweep.values.push_back(item);
  const PoolSize first = PoolSize::parse(item.substr(0, dots));
  const PoolSize last = PoolSize::parse(item.substr(dots + 2));
  if (last < first || last.is_infinite())
    throw InputError(
        fmt::format("--sweep: {} is not a finite, increasing range", truncate_text(item)));
  for (long pool = first.get_count();
       pool <= last.get_count() && sweep.values.size() <= max_sweep_values; ++pool)
    sweep.values.push_back(std::to_string(pool));
}

Sweep parse_sweep(const std::optional<std::string>& text) {
  if (!text) return {};
  const std::size_t equals = text->find('=');
  Sweep sweep{std::string(trim_whitespace(text->substr(0, equals))), {}};
  if (sweep.name != "K" && sweep.name != "M" && sweep.name != "delta")
    throw InputError(
        fmt::format("--sweep takes K, M or delta, not '{}'", truncate_text(sweep.name)));
  const char* default_values =
      sweep.name == "delta"
          ? "Delta_O/100,Delta_O/10,Delta_O/5,3*Delta_O/10,2*Delta_O/5,49*Delta_O/100"
          : "2,4,8,16,32,64,128,256,512,1024";
  std::istringstream list(equals == std::string::npos ? default_values : text->substr(equals + 1));
  for (std::string item; std::getline(list, item, ',');)
    add_values(sweep, std::string(trim_whitespace(item)));
  if (sweep.values.empty() || sweep.values.size() > max_sweep_values)
    throw InputError(fmt::format("--sweep takes from 1 to {} values", max_sweep_values));
  return sweep;
}

std::vector<AuditSetting> make_settings(const AuditOptions& options, const Sweep& sweep) {
  std::vector<AuditSetting> settings;
  for (const std::string& value : sweep.values) {
    const auto get_pool = [&](const std::string& name, std::optional<PoolSize> pool) {
      if (sweep.name == name) return PoolSize::parse(value);
      if (!pool) throw InputError(fmt::format("-{} is required", name));
      return *pool;
    };
    settings.push_back({{get_pool("K", options.K), get_pool("M", options.M)},
                        sweep.name == "delta" ? std::optional(value) : options.delta});
  }
  return settings;
}

}  // namespace

AuditOptions parse_audit_options(const Arguments& arguments, GameSource game) {
  const auto parse_optional_pool = [&](const std::string& name) {
    return arguments.has_option(name) ? std::optional(parse_pool_size(arguments, name))
                                      : std::nullopt;
  };
  return {.game = std::move(game),
          .K = parse_optional_pool("-K"),
          .M = parse_optional_pool("-M"),
          .delta = arguments.get_text("--delta"),
          .sweep = arguments.get_text("--sweep"),
          .bits = arguments.get_integer(bits_option),
          .limits = arguments.get_limits()};
}

AuditResult run_audit(const AuditOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  const Sweep sweep = parse_sweep(options.sweep);
  const std::vector<AuditSetting> settings = make_settings(options, sweep);
  const Bits bits = resolve_bits(options.bits);
  Budget budget = options.limits.make_budget();
  AuditResult result{load_game(options.game, Curators::both, options.limits, context), bits,
                     sweep.name};
  Stopwatch stopwatch;
  result.audits = stopwatch.measure([&] {
    return audit_game(result.input.game, settings, bits, budget,
                      options.limits.get_step_limit(get_default_limit_steps(result.input.game)));
  });
  result.seconds = stopwatch.get_seconds();
  if (budget.is_expired()) result.status = ExitStatus::undecided;
  return result;
}

}  // namespace trilemma::commands
