#include "core/game/pool_size.hpp"

#include <fmt/format.h>

#include <cassert>

#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

[[noreturn]] void throw_invalid_pool_size(std::string_view text) {
  throw InputError(
      fmt::format("a pool size must be an integer from 2 to 1e18, or inf, not {}", text));
}

}  // namespace

PoolSize::PoolSize(long count) : count_(count) {
  if (count < min_count || count > max_count) throw_invalid_pool_size(std::to_string(count));
}

PoolSize PoolSize::parse(std::string_view text) {
  const NumericEnvironment environment;
  if (text == "inf") return infinite();
  std::optional<long> count;
  try {
    count = Real::from_decimal(text).to_long();
  } catch (const InputError&) {
    throw_invalid_pool_size(text);
  }
  if (!count) throw_invalid_pool_size(text);
  return PoolSize(*count);
}

long PoolSize::get_count() const {
  assert(!is_infinite());
  return count_;
}

}  // namespace trilemma
