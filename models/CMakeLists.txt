add_library(carom_models
  catalog.cpp
  parameter.cpp
  record_writer.cpp
  table.cpp
  chain/chain.cpp
  chain/columns.cpp
  chain/info.cpp
  chain/job_big.cpp
  chain/job_double.cpp
  chain/lanes/runs.cpp
  chain/lanes/trials.cpp
  chain/settings.cpp
  input/csv.cpp
  input/error.cpp
  input/files.cpp
  input/text.cpp
  input/toml.cpp
)
add_library(carom::models ALIAS carom_models)
target_link_libraries(carom_models PUBLIC carom::kernel tomlplusplus::tomlplusplus)
# With type-based alias analysis, GCC 12 at -O3 can miss stores to copies of a Batch.
set_source_files_properties(chain/lanes/runs.cpp chain/lanes/trials.cpp
  PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)
