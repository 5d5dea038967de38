#pragma once

#include "core/exact/numeric_environment.hpp"

namespace trilemma {

/// Calls a user's callback in the host program's numeric state.
template <class Callback, class... Arguments>
auto call_host(const Callback& callback, const Arguments&... arguments) {
  const NumericEnvironment::Suspension suspension;
  return callback(arguments...);
}

}  // namespace trilemma
