# Everything comes from the system; scripts/setup names the Debian packages.

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
# Eigen's package accepts only requests within its own major version, and both 3.4 and 5 work.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "trilemma needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
endif()
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(TBB REQUIRED)

find_library(CSV_LIBRARY csv REQUIRED)
find_library(CSDP_ARCHIVE libsdp.a REQUIRED)
find_path(CSDP_INCLUDE_DIR csdp/blockmat.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(PUGIXML_LIBRARY pugixml REQUIRED)
find_library(FLINT_LIBRARY flint REQUIRED)
find_path(FLINT_INCLUDE_DIR flint/flint.h REQUIRED)
set(BALL_LIBRARIES ${FLINT_LIBRARY})
# FLINT 3 contains Arb; before that it is a library of its own.
if(NOT EXISTS ${FLINT_INCLUDE_DIR}/flint/arb.h)
  find_library(ARB_LIBRARY NAMES flint-arb arb REQUIRED)
  list(PREPEND BALL_LIBRARIES ${ARB_LIBRARY})
endif()
