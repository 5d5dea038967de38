#pragma once

#include <hwy/detect_compiler_arch.h>

#include "core/kernels/instruction_set.hpp"

// On x86-64 these macros replace Highway's dispatch, which is in a shared library. Loading version
// 1.0 of that library calibrates a timer, and so would add 4 ms to every run of the program.
#if HWY_ARCH_X86_64
#define TRILEMMA_SIMD_EXPORT(function) static_assert(true)
#define TRILEMMA_SIMD_DISPATCH(function)                                            \
  (*select_simd_function(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
                         HWY_CHOOSE_AVX3(function)))
#else
#define TRILEMMA_SIMD_EXPORT(function) HWY_EXPORT(function)
#define TRILEMMA_SIMD_DISPATCH(function) HWY_DYNAMIC_DISPATCH(function)
#endif
