#pragma once

#include <cstdint>
#include <type_traits>

namespace trilemma {

/// The x86-64 targets of the SIMD loops, in increasing order of vector width.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The widest set that the processor and the operating system support, within the limit.
[[nodiscard]] InstructionSet get_instruction_set();

/// Lets a test run the narrower loops. Tables that were built before the call become invalid.
void limit_instruction_set(InstructionSet widest);

/// `avx2` or `avx512` is null if the build omits that target.
template <typename Function>
[[nodiscard]] Function* select_simd_function(Function* baseline,
                                             std::type_identity_t<Function*> avx2,
                                             std::type_identity_t<Function*> avx512) {
  const InstructionSet widest = get_instruction_set();
  if (avx512 != nullptr && widest >= InstructionSet::avx512) return avx512;
  return avx2 != nullptr && widest >= InstructionSet::avx2 ? avx2 : baseline;
}

}  // namespace trilemma
