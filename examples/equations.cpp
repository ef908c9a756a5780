// A model of equations, defined in C++ with the keys of a model file.
#include <cstdio>

#include "experiments/studies/study.hpp"
#include "models/hybrid/definition.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  const auto model = carom::hybrid::make_model(
      {.until = 2, .equations = "x' = v; v' = -x", .initial = {{"x", "0"}, {"v", "1"}}});
  carom::Files files;
  const carom::Study study({}, model, files);

  carom::Collector rows;
  carom::Sinks sinks;
  sinks.add(carom::Stream::rows, rows);
  carom::Progress progress;
  study.run(sinks, progress, [](const std::string& note) { std::puts(note.c_str()); });
  std::printf("sin(2) = %.12f\n", rows["x"][0]);
}
