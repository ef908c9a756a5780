add_library(carom_experiments
  animation/film.cpp
  animation/formats.cpp
  animation/gif.cpp
  animation/player.cpp
  animation/survey.cpp
  cluster/launcher.cpp
  cluster/messenger.cpp
  cluster/workers.cpp
  cluster/worker.cpp
  output/aligned_table.cpp
  output/collector.cpp
  output/digest.cpp
  output/formats.cpp
  output/frames.cpp
  output/npy.cpp
  output/output_file.cpp
  report/curves.cpp
  report/gnuplot.cpp
  report/gnuplot_process.cpp
  report/html.cpp
  report/plot.cpp
  resume/checkpoint.cpp
  resume/saved_work.cpp
  scripting/expectation.cpp
  scripting/library.cpp
  scripting/manifest.cpp
  scripting/runner.cpp
  scripting/script.cpp
  studies/chunk.cpp
  studies/chunk_sizes.cpp
  studies/draws.cpp
  studies/pipeline.cpp
  studies/progress_bar.cpp
  studies/range.cpp
  studies/request.cpp
  studies/roots.cpp
  studies/statistics.cpp
  studies/study.cpp
  studies/sweep.cpp
  studies/target.cpp
  version.cpp
)
add_library(carom::carom ALIAS carom_experiments)
target_compile_definitions(carom_experiments PUBLIC CAROM_VERSION="${PROJECT_VERSION}")
target_link_libraries(carom_experiments
  PUBLIC carom::models
  PRIVATE carom_deps::random123 carom_deps::xxhash TBB::tbb ${CMAKE_DL_LIBS}
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# GCC 16 takes the buffer that fmt 12 writes to for a null pointer.
set_property(SOURCE output/formats.cpp PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
if(CAROM_XXHASH_DISPATCH)
  set_property(SOURCE output/digest.cpp PROPERTY COMPILE_DEFINITIONS CAROM_XXHASH_DISPATCH)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/commit.cmake)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS CAROM_COMMIT="${commit}")

carom_embed(scripts script_library.inc)
carom_embed(cli/shells shells.inc)

# The player's style and script become part of the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  animation/player.css animation/player.js)
file(READ animation/player.css style)
file(READ animation/player.js script)
file(CONFIGURE OUTPUT player_code.inc @ONLY
  CONTENT "R\"html(<style>\n@style@</style>\n<script>\n@script@</script>\n)html\"\n")
target_include_directories(carom_experiments PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(carom
  cli/arguments.cpp
  cli/commands.cpp
  cli/completion.cpp
  cli/console.cpp
  cli/main.cpp
  cli/model_command.cpp
  cli/ranks.cpp
  cli/script_command.cpp
  cli/study_command.cpp
)
target_include_directories(carom PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(carom PRIVATE carom::carom Boost::program_options)
target_link_options(carom PRIVATE LINKER:--as-needed)

# MPI is in a module that only a launched process loads. The program looks for it beside itself,
# and then in LIBDIR/carom as seen from BINDIR.
if(CAROM_WITH_MPI)
  add_library(carom_mpi MODULE cluster/mpi_module.cpp)
  set_target_properties(carom_mpi PROPERTIES
    PREFIX "" OUTPUT_NAME carom-mpi LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_compile_features(carom_mpi PRIVATE cxx_std_20)
  target_include_directories(carom_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(carom_mpi PRIVATE MPI::MPI_CXX)
  target_link_options(carom_mpi PRIVATE LINKER:--as-needed)
  add_dependencies(carom carom_mpi)

  file(RELATIVE_PATH modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/carom)
  set_property(SOURCE cluster/launcher.cpp PROPERTY COMPILE_DEFINITIONS
    CAROM_MPI_MODULE="carom-mpi${CMAKE_SHARED_MODULE_SUFFIX}" CAROM_INSTALLED_MODULES="${modules}")
endif()
