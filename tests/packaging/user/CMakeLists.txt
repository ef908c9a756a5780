# A user's project. It takes carom from the folder CAROM_SOURCE, or else from an installation.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(CAROM_SOURCE)
  add_subdirectory(${CAROM_SOURCE} carom EXCLUDE_FROM_ALL)
else()
  find_package(carom 0.1 REQUIRED)
endif()

add_executable(sweep ../../../examples/sweep.cpp)
target_link_libraries(sweep PRIVATE carom::carom)
add_executable(bouncing_balls ../../../examples/bouncing_balls.cpp)
target_link_libraries(bouncing_balls PRIVATE carom::kernel)
