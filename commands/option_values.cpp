#include "commands/option_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/exact/real.hpp"
#include "core/language/input_error.hpp"

namespace trilemma::commands {
namespace {

Real parse_number(std::string_view option_name, const std::string& text) {
  try {
    return Real::from_decimal(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option_name, error.what()));
  }
}

[[noreturn]] void throw_range_error(const IntegerOption& option, const std::string& text) {
  throw InputError(fmt::format("{} must be an integer from {} to {}, not {}", option.name,
                               option.min, option.max, text));
}

}  // namespace

long IntegerOption::parse(const std::string& text) const {
  const auto value = parse_number(name, text).to_long();
  if (!value || *value < min || *value > max) throw_range_error(*this, text);
  return *value;
}

std::optional<long> IntegerOption::validate(std::optional<long> value) const {
  if (value && (*value < min || *value > max)) throw_range_error(*this, std::to_string(*value));
  return value;
}

void validate_seconds(double seconds, const std::string& text) {
  // The clock counts nanoseconds in 63 bits, which is 9e9 seconds.
  if (!(seconds > 0 && seconds <= 1e9))
    throw InputError(fmt::format("--time must be above 0 and at most 1e9, not {}", text));
}

double parse_seconds(const std::string& text) {
  const double seconds = parse_number("--time", text).to_double();
  validate_seconds(seconds, text);
  return seconds;
}

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos)
    throw InputError(fmt::format("--shard takes I/N or auto, not '{}'", text));
  const auto parse_field = [&](const char* field, const std::string& digits, long min, long max) {
    const std::string name = fmt::format("--shard {}: {}", text, field);
    return IntegerOption{name, min, max}.parse(digits);
  };
  const long count = parse_field("N", text.substr(slash + 1), 1, Shard::max_count);
  return {parse_field("I", text.substr(0, slash), 0, count) % count, count};
}

std::vector<long> parse_rounds(const std::string& text, long last_round) {
  const IntegerOption option{"--show", 0, last_round};
  std::vector<bool> is_selected(last_round + 1, text == "all");
  std::istringstream list(text == "all" ? "0" : text + ",");
  for (std::string item; std::getline(list, item, ',');) {
    std::erase(item, ' ');
    const std::size_t dots = item.find("..");
    const long first = option.parse(item.substr(0, dots));
    const long last = dots == std::string::npos ? first : option.parse(item.substr(dots + 2));
    if (last < first) throw InputError(fmt::format("--show: the range {} is empty", item));
    std::fill(is_selected.begin() + first, is_selected.begin() + last + 1, true);
  }
  std::vector<long> rounds;
  for (long round = 0; round <= last_round; ++round) {
    if (is_selected[round]) rounds.push_back(round);
  }
  return rounds;
}

}  // namespace trilemma::commands
