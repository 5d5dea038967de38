# The libraries are static, so a program that links them needs their dependencies too.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74)
find_dependency(Eigen3 NO_MODULE)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(nlohmann_json 3)
find_dependency(rapidcheck)
find_dependency(TBB)

include(${CMAKE_CURRENT_LIST_DIR}/trilemmaTargets.cmake)
