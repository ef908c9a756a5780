add_library(carom_experiments
  animation/film.cpp
  animation/formats.cpp
  animation/gif.cpp
  animation/player.cpp
  animation/survey.cpp
  output/aligned_table.cpp
  output/formats.cpp
  output/npy.cpp
  output/output_file.cpp
  report/curves.cpp
  report/gnuplot.cpp
  report/gnuplot_process.cpp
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
  cli/console.cpp
  cli/main.cpp
  cli/model_command.cpp
  cli/script_command.cpp
  cli/study_command.cpp
)
target_link_libraries(carom PRIVATE carom::carom Boost::program_options)
target_link_options(carom PRIVATE LINKER:--as-needed)
