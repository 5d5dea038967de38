#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/context.hpp"
#include "commands/option_values.hpp"
#include "core/game/pools.hpp"

namespace trilemma::commands {

/// The unparsed values of a command's options, by option name, as a front end collects them.
/// Getters throw an InputError that names the option.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>>;

  explicit Arguments(Values values) : values_(std::move(values)) {}

  [[nodiscard]] bool has_option(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> get_values(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> get_text(const std::string& name) const;
  [[nodiscard]] std::optional<long> get_integer(const IntegerOption& option) const;
  [[nodiscard]] ResourceLimits get_limits() const;
  [[nodiscard]] bool requests_json() const { return has_option("--json"); }

 private:
  Values values_;
};

/// `option_name` is "-K" or "-M".
[[nodiscard]] PoolSize parse_pool_size(const Arguments& arguments, const std::string& option_name);
[[nodiscard]] Pools parse_pools(const Arguments& arguments);

}  // namespace trilemma::commands
