# With TRILEMMA_UNITY_BUILD, the sources of each directory are compiled as one translation unit, a
# batch, so that their common headers are parsed and instantiated once.

# Sources and directories, relative to the project's root, whose code is compiled and linted one
# source at a time. A directory includes its subdirectories.
set(trilemma_unity_exclusions
  # Highway includes each of these again for every instruction set.
  core/batch/lane_closed_forms.cpp
  core/batch/lane_margins.cpp
  core/batch/lane_sum.cpp
  core/batch/lanes.cpp
  core/batch/placement.cpp
  core/kernels/float_loops.cpp
  core/kernels/grid_loops.cpp
)

# Assigns each of the target's given sources, which are absolute paths, to its directory's batch.
function(trilemma_add_unity_batches target)
  if(TRILEMMA_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
  list(JOIN trilemma_unity_exclusions "|" exclusion_pattern)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    if(NOT path MATCHES "^(${exclusion_pattern})(/|$)")
      cmake_path(GET path PARENT_PATH directory)
      string(MAKE_C_IDENTIFIER ${directory} batch)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
      set_property(GLOBAL APPEND PROPERTY trilemma_unity_batches ${batch})
      set_property(GLOBAL APPEND PROPERTY trilemma_unity_batch_${batch} ${path})
    endif()
  endforeach()
endfunction()

# Writes unity_batches.txt, with the sources of one batch on each line, for scripts/lint and the test
# of name collisions. It does so in every build, so that an incremental one detects collisions too.
function(trilemma_write_unity_batches)
  get_property(batches GLOBAL PROPERTY trilemma_unity_batches)
  list(REMOVE_DUPLICATES batches)
  set(text "")
  foreach(batch IN LISTS batches)
    get_property(paths GLOBAL PROPERTY trilemma_unity_batch_${batch})
    string(APPEND text "${paths}\n")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/unity_batches.txt "${text}")
endfunction()
