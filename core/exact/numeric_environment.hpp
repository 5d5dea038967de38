#pragma once

namespace trilemma {

/// For its lifetime, gives the calling thread the state that the error bounds and the number
/// formats assume: rounding to nearest, no flush-to-zero or denormals-are-zero, all floating-point
/// traps masked, MPFR's default exponent range, and the "C" locale. Then it restores the previous
/// state, including the exception flags of the processor and of MPFR.
///
/// Every public entry point and every parallel task declares one. A nested one only reads a flag.
class NumericEnvironment {
 public:
  /// Restores the host program's state for its lifetime, to call code outside the library.
  class Suspension {
   public:
    Suspension();
    ~Suspension();
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;

   private:
    bool was_active_;
  };

  NumericEnvironment();
  ~NumericEnvironment();
  NumericEnvironment(const NumericEnvironment&) = delete;
  NumericEnvironment& operator=(const NumericEnvironment&) = delete;

 private:
  bool was_active_;
};

}  // namespace trilemma
