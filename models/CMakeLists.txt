add_library(carom_models
  catalog.cpp
  parameter.cpp
  record_writer.cpp
  table.cpp
  chain/admission.cpp
  chain/chain.cpp
  chain/collapse/cone.cpp
  chain/collapse/pattern.cpp
  chain/collapse/trial.cpp
  chain/columns.cpp
  chain/engine/run_double.cpp
  chain/engine/run_precise.cpp
  chain/info.cpp
  chain/job.cpp
  chain/lanes/runs.cpp
  chain/plain/plain_run.cpp
  chain/record/filming.cpp
  chain/settings.cpp
  chain/single_runs.cpp
  hybrid/compile/compiled_model.cpp
  hybrid/compile/lagrange.cpp
  hybrid/compile/lowering.cpp
  hybrid/compile/mechanism.cpp
  hybrid/compile/part.cpp
  hybrid/compile/shapes.cpp
  hybrid/compile/split.cpp
  hybrid/hybrid.cpp
  hybrid/lanes/lanes.cpp
  hybrid/language/drawing_reader.cpp
  hybrid/language/formula.cpp
  hybrid/language/model_file.cpp
  hybrid/regime/constrained_motion.cpp
  hybrid/regime/event_program.cpp
  hybrid/regime/fast_code.cpp
  hybrid/regime/part_code.cpp
  hybrid/regime/regime.cpp
  hybrid/regime/transition.cpp
  hybrid/run/plan.cpp
  hybrid/run_big.cpp
  hybrid/run_double.cpp
  input/csv.cpp
  input/each.cpp
  input/error.cpp
  input/files.cpp
  input/text.cpp
  input/toml.cpp
  spheres/checkpoint.cpp
  spheres/engine/epoch.cpp
  spheres/engine/gas.cpp
  spheres/engine/neighbours.cpp
  spheres/engine/pair_search.cpp
  spheres/info.cpp
  spheres/measure/distributions.cpp
  spheres/measure/snapshot.cpp
  spheres/measure/tally.cpp
  spheres/record/filming.cpp
  spheres/record/frames.cpp
  spheres/record/recording.cpp
  spheres/run.cpp
  spheres/settings.cpp
  spheres/space/grid.cpp
  spheres/space/grid_scan.cpp
  spheres/spheres.cpp
  spheres/start/generated.cpp
  spheres/start/given.cpp
  spheres/start/lattice.cpp
  spheres/start/overlap.cpp
  spheres/start/particle_file.cpp
  spheres/start/random_placement.cpp
  spheres/start/start.cpp
  spheres/start/xyz.cpp
)
add_library(carom::models ALIAS carom_models)
target_link_libraries(carom_models PUBLIC carom::kernel tomlplusplus::tomlplusplus
  PRIVATE carom_deps::random123)
# With type-based alias analysis, GCC 12 at -O3 can miss stores to copies of a Batch.
set_source_files_properties(chain/lanes/runs.cpp hybrid/lanes/lanes.cpp
  spheres/engine/pair_search.cpp PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)

# GCC's induction variables cost more than they save in the short loops of the recurrences.
set_property(SOURCE hybrid/lanes/lanes.cpp hybrid/run_double.cpp
  APPEND PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-ivopts>)

# A step of one run waits on single numbers, which pairs of them only delay.
set_property(SOURCE hybrid/run_double.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)

# Flattened and instrumented, these functions take many minutes to compile. -O0 inlines nothing.
if(CAROM_SANITIZE)
  set_property(SOURCE chain/engine/run_precise.cpp chain/lanes/runs.cpp hybrid/lanes/lanes.cpp
    APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

# The built-in model files become part of the program.
carom_embed(library model_library.inc)
target_include_directories(carom_models PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
