#pragma once

#include <stdexcept>

namespace trilemma {

/// An error in user input. The message is complete: it gives the location and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace trilemma
