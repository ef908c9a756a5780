add_executable(carom_bench EXCLUDE_FROM_ALL
  against_peers.cpp
  baselines.cpp
  cell_list.cpp
  chain_processes.cpp
  chain_sweeps.cpp
  equation_models.cpp
  growth.cpp
  harness.cpp
  main.cpp
  mechanisms.cpp
  peer.cpp
  scaling.cpp
  spheres.cpp
)
target_link_libraries(carom_bench PRIVATE carom::carom)
target_compile_definitions(carom_bench PRIVATE CAROM_PROGRAM="$<TARGET_FILE:carom>"
  CAROM_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
add_dependencies(carom_bench carom)
set_source_files_properties(baselines.cpp cell_list.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
add_subdirectory(peers)
if(CAROM_MPIEXEC)
  set_property(SOURCE scaling.cpp PROPERTY COMPILE_DEFINITIONS CAROM_MPIEXEC="${CAROM_MPIEXEC}")
endif()
