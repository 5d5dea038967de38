#include "commands/arguments.hpp"

#include <fmt/format.h>

#include "core/language/input_error.hpp"

namespace trilemma::commands {

std::vector<std::string> Arguments::get_values(const std::string& name) const {
  return has_option(name) ? values_.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::get_text(const std::string& name) const {
  if (!has_option(name)) return std::nullopt;
  return values_.at(name).back();
}

std::optional<long> Arguments::get_integer(const IntegerOption& option) const {
  const auto text = get_text(std::string(option.name));
  return text ? std::optional(option.parse(*text)) : std::nullopt;
}

ResourceLimits Arguments::get_limits() const {
  const auto seconds = get_text("--time");
  return {get_integer(jobs_option),
          seconds ? std::optional(parse_seconds(*seconds)) : std::nullopt};
}

PoolSize parse_pool_size(const Arguments& arguments, const std::string& option_name) {
  const auto text = arguments.get_text(option_name);
  if (!text) throw InputError(fmt::format("{} is required", option_name));
  try {
    return PoolSize::parse(*text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option_name, error.what()));
  }
}

Pools parse_pools(const Arguments& arguments) {
  return {parse_pool_size(arguments, "-K"), parse_pool_size(arguments, "-M")};
}

}  // namespace trilemma::commands
