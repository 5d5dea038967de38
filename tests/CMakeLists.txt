find_package(GTest REQUIRED)
include(GoogleTest)

trilemma_add_precompiled_headers(tests <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp>)
target_link_libraries(trilemma_precompiled_tests PRIVATE GTest::gmock nlohmann_json::nlohmann_json)
target_compile_options(trilemma_precompiled_tests PRIVATE -O0)

# trilemma_tests(NAME DIRECTORY LIBRARY...) builds the tests of one directory into NAME_tests.
function(trilemma_tests name directory)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${name}_tests ${sources})
  trilemma_configure(${name}_tests)
  trilemma_add_unity_batches(${name}_tests ${sources})
  # The tests spend their time in the libraries, so optimising them only slows the build.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_compile_definitions(${name}_tests PRIVATE
    TRILEMMA_SANITIZERS="${TRILEMMA_SANITIZE}"
    TRILEMMA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TRILEMMA_PROGRAM="$<TARGET_FILE:trilemma>")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gtest_main fmt::fmt)
  trilemma_use_precompiled_headers(${name}_tests tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name})
endfunction()

trilemma_tests(language core/language trilemma::claim_files)
trilemma_tests(exact core/exact trilemma::extensions)
trilemma_tests(fast core/fast trilemma::core hwy::hwy fmt::fmt ${BALL_LIBRARIES})
trilemma_tests(batch core/batch trilemma::core)
trilemma_tests(game core/game trilemma::core GTest::gmock TBB::tbb)
trilemma_tests(continuous core/continuous trilemma::core GTest::gmock)
trilemma_tests(check certificates/check trilemma::certificate_json)
add_executable(standalone_checker toolchain/standalone_checker.cpp)
trilemma_configure(standalone_checker)
target_link_libraries(standalone_checker PRIVATE trilemma::check)
add_test(NAME "The checker links on its own" COMMAND standalone_checker)
trilemma_tests(general certificates/general trilemma::certificate_json GTest::gmock)
target_sources(general_tests PRIVATE soundness/grammar.cpp soundness/random_claim.cpp)
if(NOT TRILEMMA_SANITIZE)
  # These tests spend their time in coqc, which is not instrumented.
  trilemma_tests(coq certificates/coq trilemma::coq trilemma::properties GTest::gmock)
endif()
trilemma_tests(properties properties trilemma::properties TBB::tbb)
trilemma_tests(soundness soundness trilemma::properties trilemma::coq TBB::tbb)
trilemma_tests(commands commands trilemma::commands GTest::gmock)
trilemma_tests(reports reports trilemma::reports GTest::gmock)
trilemma_tests(cli cli trilemma::core GTest::gmock nlohmann_json::nlohmann_json)
add_dependencies(cli_tests trilemma)
trilemma_tests(api api trilemma::properties trilemma::coq GTest::gmock TBB::tbb)
# The tests of the host's state need a locale with a decimal comma.
add_custom_command(TARGET api_tests POST_BUILD
  COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/de_DE)
target_compile_definitions(api_tests PRIVATE TRILEMMA_LOCALE_PATH="${CMAKE_CURRENT_BINARY_DIR}")

# The examples that docs/guide/api.md quotes.
set(example_directory ${PROJECT_SOURCE_DIR}/examples/project)
foreach(example tour paper_test)
  add_executable(${example} ${example_directory}/${example}.cpp)
  trilemma_configure(${example})
  target_compile_options(${example} PRIVATE -O0)
  target_link_libraries(${example} PRIVATE trilemma::properties)
endforeach()
target_link_libraries(paper_test PRIVATE GTest::gtest_main)
add_test(NAME "The example suite passes" COMMAND paper_test WORKING_DIRECTORY ${example_directory})
set_tests_properties("The example suite passes" PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
# The weight is 2 * (1/4 * 1/2 + 3/4 * 8/9) = 19/12.
add_test(NAME "The tour of the interface runs" COMMAND tour)
set_tests_properties("The tour of the interface runs" PROPERTIES PASS_REGULAR_EXPRESSION
  "weight in .1.58333, 1.58334.*ends at state 1.*is refuted.*finds it refuted")
if(NOT TRILEMMA_SANITIZE)
  add_test(NAME "The installed package serves another project"
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-install package ${PROJECT_BINARY_DIR})
endif()

if(TRILEMMA_PYTHON)
  find_package(Python REQUIRED)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} COMMAND Python::Interpreter -m pytest -p no:cacheprovider ${file})
    set_tests_properties(Python.${name} PROPERTIES
      LABELS python ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()

if(TRILEMMA_SANITIZE MATCHES fuzzer)
  foreach(reader claims certificate)
    add_executable(${reader}_fuzzer fuzz/${reader}_fuzzer.cpp)
    target_link_libraries(${reader}_fuzzer PRIVATE trilemma::certificate_json -fsanitize=fuzzer)
  endforeach()
  target_link_libraries(claims_fuzzer PRIVATE trilemma::claim_files)
else()
  # Without libFuzzer they are only compiled, which keeps them current and gives the linter flags.
  add_library(fuzzers OBJECT fuzz/claims_fuzzer.cpp fuzz/certificate_fuzzer.cpp)
  target_link_libraries(fuzzers PRIVATE trilemma::check)
endif()

# The linker silently merges two definitions of one name. One source that includes every header makes
# that a compile error, and a script covers the types that are defined in .cpp files.
get_directory_property(source_directories DIRECTORY ${PROJECT_SOURCE_DIR} SUBDIRECTORIES)
list(REMOVE_ITEM source_directories ${CMAKE_CURRENT_SOURCE_DIR})
list(TRANSFORM source_directories APPEND "/*.hpp" OUTPUT_VARIABLE header_patterns)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${header_patterns})
# Highway includes these once for each instruction set, inside a namespace of its own.
list(FILTER headers EXCLUDE REGEX "-inl[.]hpp$")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" include_lines ${headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${include_lines}")
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
trilemma_configure(all_headers)
target_compile_options(all_headers PRIVATE -O0)
target_link_libraries(all_headers PRIVATE trilemma::properties Eigen3::Eigen GTest::gtest fmt::fmt
                      hwy::hwy nlohmann_json::nlohmann_json TBB::tbb)
if(TRILEMMA_SANITIZE)
  # It is never run, so a sanitizer has nothing to check in it.
  set_target_properties(all_headers PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
add_test(NAME "No type is defined twice"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchain/find_duplicate_types.py ${CMAKE_CURRENT_SOURCE_DIR}
          ${source_directories})
add_test(NAME "No file-local name collides in a unity batch" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchain/find_name_collisions.py
          ${PROJECT_BINARY_DIR}/unity_batches.txt)

add_test(NAME "A parent project's -ffast-math and its parts are rejected"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchain/test_floating_point_options ${CMAKE_COMMAND}
          ${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_ID})
add_test(NAME "Includes follow the layers" COMMAND ${PROJECT_SOURCE_DIR}/scripts/check_layers.py)
add_test(NAME "The manual lists the trusted base"
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/trusted-base --check)

set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/costs.cmake)
