# Compiler settings, and the function that builds source directories into a library.

include(${CMAKE_CURRENT_LIST_DIR}/PrecompiledHeaders.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/UnityBuild.cmake)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # Assertions guard invariants that verdicts rest on, so they stay on.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(CCACHE_PROGRAM ccache)
  if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # ccache skips sources that use a precompiled header unless these two checks are relaxed.
    # The base directory lets other checkouts and build directories, such as pip's, share its entries.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros
        CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE_PROGRAM})
  endif()
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
if(TRILEMMA_SANITIZE)
  add_compile_options(-fsanitize=${TRILEMMA_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${TRILEMMA_SANITIZE})
endif()

# The sources in trilemma_check_floating_point reject every option that changes results. Compilers
# ignore -fassociative-math unless -fno-signed-zeros accompanies it, so no source can detect it alone.
block()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  get_directory_property(options COMPILE_OPTIONS)
  string(REGEX REPLACE ".*-fno-(fast|associative)-math" "" options
         "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${options}")
  if(options MATCHES "-fassociative-math")
    message(FATAL_ERROR "trilemma's error bounds do not hold under -ffast-math or its parts: "
                        "remove -fassociative-math")
  endif()
endblock()

# On x86-64, g++ copies and clears the lanes of a batch with string instructions, which take several
# times as long as memcpy and memset. The lint preset turns this off, since clang lacks the option.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mstringop-strategy=libcall TRILEMMA_HAS_STRINGOP_STRATEGY)
if(TRILEMMA_HAS_STRINGOP_STRATEGY)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-mstringop-strategy=libcall>)
endif()

# Makes the target fail to compile under -ffast-math or a part of it, wherever the option comes from.
function(trilemma_check_floating_point target)
  set(prefix ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/floating_point)
  target_sources(${target} PRIVATE ${prefix}_options.cpp ${prefix}_folding.cpp)
  set_source_files_properties(${prefix}_folding.cpp PROPERTIES COMPILE_OPTIONS -O2)
  set_source_files_properties(${prefix}_options.cpp ${prefix}_folding.cpp
                              PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()

function(trilemma_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # A prefix that holds FLINT also holds the GMP and MPFR that it was built with.
  target_include_directories(${target} SYSTEM PUBLIC ${FLINT_INCLUDE_DIR})
  # The error bounds of the kernels count roundings, so the compiler may not fuse operations.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         -ffp-contract=off -fno-math-errno $<$<BOOL:${TRILEMMA_WERROR}>:-Werror>)
  # A switch without `default:` must list every enumerator, so that a new one is a compile error.
  target_compile_options(${target} PRIVATE -Werror=switch)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # The including project's flags for a release would turn the assertions off.
    target_compile_options(${target} PRIVATE -UNDEBUG)
  endif()
endfunction()

# Offers trilemma_NAME as trilemma::NAME, in this build and once it is installed.
function(trilemma_export name)
  add_library(trilemma::${name} ALIAS trilemma_${name})
  set_target_properties(trilemma_${name} PROPERTIES EXPORT_NAME ${name})
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS trilemma_${name} EXPORT trilemma
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/trilemma)
  endif()
endfunction()

# trilemma_library(NAME DIRECTORY...) builds every source file of the directories into trilemma::NAME.
function(trilemma_library name)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(trilemma_${name} STATIC)
  if(TRILEMMA_SANITIZE MATCHES address OR TRILEMMA_QUICK_BUILD)
    trilemma_split_cold_sources(trilemma_${name} sources)
  endif()
  target_sources(trilemma_${name} PRIVATE ${sources})
  trilemma_configure(trilemma_${name})
  trilemma_add_unity_batches(trilemma_${name} ${sources})
  # Position-independent code lets a shared object, such as a Python module, link the library.
  if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
    set_target_properties(trilemma_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  # Otherwise GCC does not inline functions with external linkage in such code.
  target_compile_options(trilemma_${name} PRIVATE -fno-semantic-interposition)
  trilemma_check_floating_point(trilemma_${name})
  trilemma_use_precompiled_headers(trilemma_${name} "${precompiled_kind}")
  trilemma_export(${name})
endfunction()
