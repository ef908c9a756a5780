#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "experiments/studies/study.hpp"

namespace carom::cli {

enum ExitStatus { success = 0, failure = 1, bad_input = 2, interrupted = 130 };

/// Writes one line to standard error, after the program's name.
void complain(std::string_view message);

/// Writes to standard output. Throws OutputError.
void print(std::string_view text);

/// The terminal while work goes on: it shows a progress bar, passes on notes, and turns Ctrl-C
/// into a request to stop.
class Console {
 public:
  explicit Console(bool show_progress);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  [[nodiscard]] static Progress& progress();
  [[nodiscard]] Notes notes();

 private:
  void animate();
  void draw(double seconds);
  void erase();

  std::mutex mutex_;
  std::condition_variable wake_;
  bool closing_ = false;
  bool drawn_ = false;
  std::thread painter_;
};

}  // namespace carom::cli
