cmake_minimum_required(VERSION 3.25)
project(paper LANGUAGES CXX)

set(TRILEMMA_GIT_URL "" CACHE STRING "Build trilemma from this repository, if it is not installed")
set(TRILEMMA_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(TRILEMMA_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(trilemma GIT_REPOSITORY ${TRILEMMA_GIT_URL} GIT_TAG ${TRILEMMA_GIT_TAG})
  FetchContent_MakeAvailable(trilemma)
else()
  find_package(trilemma 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE trilemma::core trilemma::certificates trilemma::properties)

add_executable(paper_test paper_test.cpp)
target_link_libraries(paper_test PRIVATE trilemma::properties GTest::gtest_main)

enable_testing()
add_test(NAME tour COMMAND tour)
add_test(NAME paper_test COMMAND paper_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
