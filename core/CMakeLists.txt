trilemma_library(language language annotations diagnostics)
trilemma_embed(trilemma_language prelude_files language/prelude.claims)
target_link_libraries(trilemma_language PRIVATE fmt::fmt)

trilemma_library(claim_files claim_files)
target_link_libraries(trilemma_claim_files PUBLIC trilemma::extensions PRIVATE fmt::fmt)

trilemma_library(exact exact heuristics)
target_link_libraries(trilemma_exact
  PUBLIC trilemma::language Boost::headers ${MPFR_LIBRARY} ${GMP_LIBRARY}
  PRIVATE fmt::fmt)

trilemma_library(extensions extensions)
target_link_libraries(trilemma_extensions PUBLIC trilemma::exact PRIVATE fmt::fmt)

trilemma_library(core runtime input game kernels fast batch simulation continuous)
target_link_libraries(trilemma_core
  PUBLIC trilemma::extensions
  PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb fmt::fmt ${CSV_LIBRARY}
          ${BALL_LIBRARIES})
if(TRILEMMA_SANITIZE MATCHES thread)
  set_source_files_properties(runtime/parallel.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS TRILEMMA_THREAD_SANITIZER)
endif()
set(simd_sources kernels/float_loops.cpp kernels/grid_loops.cpp batch/lanes.cpp batch/lane_sum.cpp
    batch/lane_closed_forms.cpp batch/lane_margins.cpp batch/placement.cpp)
# Without optimisation, g++ 12 rejects AVX-512 intrinsics after a precompiled header.
set_source_files_properties(${simd_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(TRILEMMA_SANITIZE MATCHES undefined)
  # With these checks on every inlined vector operation, one file takes minutes to compile.
  set_source_files_properties(${simd_sources}
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=alignment,null,object-size,pointer-overflow)
endif()
if(TRILEMMA_SANITIZE AND EXISTS /proc/cpuinfo)
  # A sanitizer checks only the code that runs, so loops that this CPU cannot run are not compiled.
  file(STRINGS /proc/cpuinfo avx512_flags REGEX avx512f LIMIT_COUNT 1)
  if(NOT avx512_flags)
    set_source_files_properties(${simd_sources}
      PROPERTIES COMPILE_DEFINITIONS TRILEMMA_EXTRA_DISABLED_TARGETS=HWY_AVX3)
  endif()
endif()
