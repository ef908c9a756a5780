find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt 9 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(tomlplusplus 3 CONFIG REQUIRED)

set(CAROM_WITH_MPI OFF)
if(CAROM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)  # carom calls the C interface.
  find_package(MPI 3 COMPONENTS CXX)
  set(CAROM_WITH_MPI ${MPI_CXX_FOUND})
endif()
# The tests and benchmarks start ranks with the options of Open MPI.
if(CAROM_WITH_MPI AND MPIEXEC_EXECUTABLE)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  if(launcher MATCHES "Open MPI|OpenRTE")
    set(CAROM_MPIEXEC ${MPIEXEC_EXECUTABLE})
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/plain_libraries.cmake)

if(CAROM_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
endif()

block()
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES carom_deps::xxhash)
  check_cxx_symbol_exists(XXH3_128bits_update_dispatch xxh_x86dispatch.h CAROM_XXHASH_DISPATCH)
endblock()
