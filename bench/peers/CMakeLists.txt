# The other solvers, each a program of its own. All but Odeint come from the conda environment that
# the variable CAROM_PEERS names, and are built by its compiler: heyoka needs C++23.
if(DEFINED ENV{CAROM_PEERS})
  set(CAROM_PEERS "$ENV{CAROM_PEERS}" CACHE PATH "A conda environment with the peers" FORCE)
endif()
set(peer_flags -O3 -march=native -ffp-contract=fast)

add_executable(peer_odeint EXCLUDE_FROM_ALL odeint.cpp)
target_compile_features(peer_odeint PRIVATE cxx_std_20)
target_compile_options(peer_odeint PRIVATE ${peer_flags})
target_include_directories(peer_odeint PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(peer_odeint PRIVATE Boost::headers)
add_dependencies(carom_bench peer_odeint)
target_compile_definitions(carom_bench PRIVATE PEER_ODEINT="$<TARGET_FILE:peer_odeint>")

if(NOT CAROM_PEERS)
  return()
endif()
file(GLOB peer_compiler ${CAROM_PEERS}/bin/*-conda-*-g++)

# conda-forge builds heyoka with GCC 14, whose names a later one must spell alike.
function(carom_add_conda_peer name header)
  if(NOT peer_compiler OR NOT EXISTS ${CAROM_PEERS}/include/${header})
    return()
  endif()
  set(program ${PROJECT_BINARY_DIR}/peer_${name})
  list(TRANSFORM ARGN PREPEND -l)
  add_custom_command(OUTPUT ${program} DEPENDS ${name}.cpp serve.hpp systems.hpp
    COMMAND ${peer_compiler} -std=c++23 -fabi-version=19 ${peer_flags} -I ${PROJECT_SOURCE_DIR}
      -isystem ${CAROM_PEERS}/include ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${program}
      -L ${CAROM_PEERS}/lib -Wl,-rpath,${CAROM_PEERS}/lib ${ARGN})
  add_custom_target(build_peer_${name} DEPENDS ${program})
  add_dependencies(carom_bench build_peer_${name})
  string(TOUPPER ${name} macro)
  target_compile_definitions(carom_bench PRIVATE PEER_${macro}="${program}")
endfunction()

carom_add_conda_peer(heyoka heyoka/heyoka.hpp heyoka fmt mp++ boost_serialization quadmath)
carom_add_conda_peer(cvode cvode/cvode.h sundials_cvode sundials_core)
file(GLOB scipy ${CAROM_PEERS}/lib/python3*/site-packages/scipy)
if(scipy)
  target_compile_definitions(carom_bench PRIVATE
    PEER_PYTHON="${CAROM_PEERS}/bin/python" PEER_SCIPY="${CMAKE_CURRENT_SOURCE_DIR}/solve_ivp.py")
endif()
