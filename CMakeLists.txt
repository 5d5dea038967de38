cmake_minimum_required(VERSION 3.25)
project(trilemma VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Checks the mathematics of self-consuming generative models")

option(TRILEMMA_TESTS "Build the tests" OFF)
option(TRILEMMA_BENCHMARKS "Build the benchmarks" OFF)
option(TRILEMMA_WERROR "Treat compiler warnings as errors" OFF)
set(TRILEMMA_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize: address,undefined or thread")

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
trilemma_add_precompiled_headers(library)

add_subdirectory(core)
add_subdirectory(certificates)
add_subdirectory(properties)
# These libraries evaluate or analyse the graph, so `default:` may not hide an operation from them.
foreach(name language exact core check coq properties)
  target_compile_options(trilemma_${name} PRIVATE -Werror=switch-enum)
endforeach()
add_subdirectory(commands)
add_subdirectory(reports)
add_subdirectory(cli)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(TRILEMMA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TRILEMMA_BENCHMARKS)
  add_subdirectory(bench)
endif()
