add_library(carom_experiments
  output/aligned_table.cpp
  output/formats.cpp
  output/npy.cpp
  output/output_file.cpp
  report/curves.cpp
  report/gnuplot.cpp
  report/html.cpp
  report/plot.cpp
  scripting/expectation.cpp
  scripting/manifest.cpp
  scripting/runner.cpp
  scripting/script.cpp
  studies/draws.cpp
  studies/pipeline.cpp
  studies/range.cpp
  studies/request.cpp
  studies/roots.cpp
  studies/statistics.cpp
  studies/study.cpp
  studies/sweep.cpp
  studies/target.cpp
)
add_library(carom::carom ALIAS carom_experiments)
target_compile_definitions(carom_experiments PUBLIC CAROM_VERSION="${PROJECT_VERSION}")
target_link_libraries(carom_experiments
  PUBLIC carom::models
  PRIVATE carom_deps::random123 carom_deps::xxhash nlohmann_json::nlohmann_json TBB::tbb)

add_executable(carom
  cli/arguments.cpp
  cli/commands.cpp
  cli/console.cpp
  cli/main.cpp
  cli/model_command.cpp
  cli/script_command.cpp
  cli/study_command.cpp
)
target_link_libraries(carom PRIVATE carom::carom Boost::program_options)
target_link_options(carom PRIVATE LINKER:--as-needed)
