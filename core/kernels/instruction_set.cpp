#include "core/kernels/instruction_set.hpp"

#include <algorithm>
#include <atomic>

namespace trilemma {
namespace {

/// Tests the features with which Highway compiles its targets AVX2 and AVX3. clang cannot test
/// F16C here, but every processor with AVX2 and FMA has it.
[[gnu::noinline]] InstructionSet detect_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                        __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
  if (has_avx2) return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

[[gnu::always_inline]] inline std::atomic<InstructionSet>& get_selected_instruction_set() {
  static std::atomic<InstructionSet> selected{detect_instruction_set()};
  return selected;
}

}  // namespace

InstructionSet get_instruction_set() {
  return get_selected_instruction_set().load(std::memory_order_relaxed);
}

void limit_instruction_set(InstructionSet widest) {
  get_selected_instruction_set() = std::min(widest, detect_instruction_set());
}

}  // namespace trilemma
