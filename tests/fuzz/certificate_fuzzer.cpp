#include <cstdint>

#include "certificates/check/checker.hpp"
#include "core/language/input_error.hpp"

/// Any text is accepted, or rejected with a reason.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace trilemma;
  try {
    Budget budget(20'000'000);
    verify(parse_certificate({"fuzz", std::string(data, data + size)}), budget);
  } catch (const InputError&) {
    // Not a certificate.
  } catch (const Rejected&) {
    // A well-formed certificate that fails verification.
  } catch (const OutOfBudget&) {
    // The input exceeds the step budget.
  }
  return 0;
}
