// Compiled into each library with that library's options, including those of a parent project. It
// fails to compile under an option that changes the results of IEEE 754 double arithmetic.

#include <cmath>

// GCC sets __GCC_IEC_559 to 0 under each part of -ffast-math that changes results.
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error "trilemma's error bounds do not hold under -ffast-math or its parts"
#endif

static_assert(sizeof(std::double_t) == sizeof(double),
              "trilemma's error bounds do not hold under excess precision: use -mfpmath=sse");

// Clang has no macro for -fassociative-math, -freciprocal-math, -fno-signed-zeros or -fapprox-func,
// but rejects this pragma under each. Its diagnostic prints the line, with the comment.
#ifdef __clang__
#pragma float_control(except, on)  // trilemma's error bounds do not hold under parts of -ffast-math
#endif
