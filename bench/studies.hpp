#pragma once

#include "experiments/studies/study.hpp"

namespace carom::bench {

/// Runs a study for one of its tables. Throws if it has anything to say.
inline Collector collect(const Study& study, Stream stream) {
  Collector table;
  Sinks sinks;
  sinks.add(stream, table);
  Progress progress;
  study.run(sinks, progress, [](const std::string& note) { throw std::runtime_error(note); });
  return table;
}

}  // namespace carom::bench
