# find_package(carom) gives carom::carom, carom::models and carom::kernel.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74 CONFIG)
find_dependency(fmt 9 CONFIG)
find_dependency(hwy CONFIG)
find_dependency(TBB CONFIG)
find_dependency(tomlplusplus 3 CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/plain_libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/carom-targets.cmake)
