# Builds with TRILEMMA_SANITIZE. Optimising instrumented code is slow, so the code in which the tests
# spend little time is compiled with -O0. It is instrumented like all other code.

# The directories of the optimised libraries that are not optimised, relative to the project's root.
set(trilemma_cold_directories
  certificates/check certificates/coq certificates/format certificates/json
  core/annotations core/diagnostics core/extensions core/game core/input core/runtime
  properties/audit properties/calculation properties/check properties/libraries properties/results
)
if(TRILEMMA_QUICK_BUILD)
  list(REMOVE_ITEM trilemma_cold_directories core/game core/input core/runtime)
  list(APPEND trilemma_cold_directories
    certificates/parsing core/claim_files properties properties/proof_text properties/provers
    properties/provers/algebra properties/provers/box properties/provers/loop
    properties/provers/region)
endif()

# Moves the sources in trilemma_cold_directories from the list named `sources_variable` to an object
# library, whose objects replace them. One target cannot use two precompiled headers.
function(trilemma_split_cold_sources target sources_variable)
  set(hot_sources "")
  set(cold_sources "")
  foreach(source IN LISTS ${sources_variable})
    cmake_path(GET source PARENT_PATH directory)
    file(RELATIVE_PATH directory ${PROJECT_SOURCE_DIR} ${directory})
    if(directory IN_LIST trilemma_cold_directories)
      list(APPEND cold_sources ${source})
    else()
      list(APPEND hot_sources ${source})
    endif()
  endforeach()
  if(NOT cold_sources)
    return()
  endif()

  add_library(${target}_cold OBJECT ${cold_sources})
  trilemma_configure(${target}_cold)
  trilemma_add_unity_batches(${target}_cold ${cold_sources})
  trilemma_use_precompiled_headers(${target}_cold unoptimised)
  target_compile_options(${target}_cold PRIVATE -O0)
  target_compile_definitions(${target}_cold PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_include_directories(${target}_cold PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_cold>)
  set(${sources_variable} ${hot_sources} PARENT_SCOPE)
endfunction()
