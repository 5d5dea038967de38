#pragma once

#include <stdexcept>

namespace trilemma::proof {

/// The rules do not support the claim, or it exceeds one of their limits. It never means "false".
class UnsupportedClaim : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace trilemma::proof
