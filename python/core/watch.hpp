#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <future>
#include <mutex>
#include <thread>

#include "experiments/studies/progress_bar.hpp"
#include "experiments/studies/study.hpp"

namespace carom::python {

namespace py = pybind11;

/// Lets work go on without the GIL. Now and then the calling thread takes it back, to run Python's
/// signal handlers and to show progress. An exception from either stops the work, and is raised.
class Watch {
 public:
  /// `display` takes the fraction done, the seconds gone by, and a bar of text.
  explicit Watch(py::handle display) : display_(display) {}

  /// For one run, which may take less time than it takes to start a thread.
  void run_here(const std::function<void()>& work) {
    progress.control.heartbeat = [this] {
      if (std::this_thread::get_id() == caller_ && Clock::now() >= last_look_ + pause) look();
    };
    without_gil(work);
  }

  /// For work on many threads, any of which may be the last to finish.
  void run_aside(const std::function<void()>& work) {
    without_gil([&] {
      std::future<void> done = std::async(std::launch::async, work);
      while (done.wait_for(pause) != std::future_status::ready) look();
      done.get();
    });
  }

  /// The precision of --digits is one for the whole process, so work that sets it takes turns.
  [[nodiscard]] std::unique_lock<std::timed_mutex> claim_precision() const {
    static std::timed_mutex mutex;
    while (!mutex.try_lock_for(pause)) progress.control.check();
    return {mutex, std::adopt_lock};
  }

  Progress progress;
  std::vector<std::string> notes;
  /// A study passes on its notes one at a time.
  const Notes take_note = [this](const std::string& note) { notes.push_back(note); };

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds pause{50};

  template <class Work>
  void without_gil(const Work& work) {
    try {
      const py::gil_scoped_release released;
      work();
    } catch (const Interrupted&) {
      if (!raised_) throw;
    }
    if (raised_) std::rethrow_exception(raised_);
  }

  void look() {
    if (raised_) return;
    const py::gil_scoped_acquire held;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
      display_(fraction_done(progress), seconds, progress_bar(progress, seconds));
    } catch (const std::exception&) {
      raised_ = std::current_exception();
      progress.control.stop = true;
    }
    last_look_ = Clock::now();
  }

  py::handle display_;
  const std::thread::id caller_ = std::this_thread::get_id();
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_look_ = start_;
  std::exception_ptr raised_;
};

}  // namespace carom::python
