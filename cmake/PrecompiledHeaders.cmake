# Parsing the standard library, Boost and fmt takes more than half of a source's compile time, so
# they are precompiled once for the libraries and once for the tests. The lint preset turns this off,
# and so finds missing includes.

# Defines trilemma_precompiled_KIND, which precompiles the common headers and the given ones.
function(trilemma_add_precompiled_headers kind)
  set(target trilemma_precompiled_${kind})
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  trilemma_configure(${target})
  trilemma_match_precompiled_options(${target})
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory>
    <optional> <random> <set> <span> <sstream> <string> <variant> <vector>
    <boost/multiprecision/gmp.hpp> <fmt/format.h> <fmt/ranges.h> ${ARGN})
endfunction()

# A precompiled header is valid only under the macros and the code model that it was built with.
function(trilemma_match_precompiled_options target)
  target_link_libraries(${target} PRIVATE Boost::headers fmt::fmt)
  target_compile_options(${target} PRIVATE -fPIC
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

function(trilemma_use_precompiled_headers target kind)
  if(NOT TARGET trilemma_precompiled_${kind} OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  trilemma_match_precompiled_options(${target})
  target_precompile_headers(${target} REUSE_FROM trilemma_precompiled_${kind})
endfunction()
