// A study from C++, with the names of the command line.
#include <cstdio>

#include "experiments/studies/study.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  carom::Files files;
  const carom::Study study(
      {.kind = carom::StudyKind::sweep, .model = "chain", .settings = {{"e", "0.2,0.18,0.1"}}},
      files);

  carom::Collector rows;
  carom::Sinks sinks;
  sinks.add(carom::Stream::rows, rows);
  carom::Progress progress;
  study.run(sinks, progress, [](const std::string& note) { std::puts(note.c_str()); });

  for (std::size_t i = 0; i < rows.table.rows; ++i) {
    std::printf("e = %g: %g collisions\n", rows["e"][i], rows["collisions"][i]);
  }
}
