// The one interface between the models and the experiments. Text goes in as a Setup and is checked
// once. The constant Simulation that comes out turns batches of inputs into rows, on any thread.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/numeric/simd.hpp"
#include "models/input/files.hpp"
#include "models/parameter.hpp"
#include "models/scene.hpp"
#include "models/table.hpp"

namespace carom {

/// NAME=VALUE, as typed.
struct Setting {
  std::string name;
  std::string value;
};

/// A parameter that differs from run to run. Its column's words, if any, are values as typed.
struct Varied {
  Column column;
  double largest = infinity;  ///< A bound on its values, known for every whole-number parameter.
};

/// The tables that a run can write beside its row.
enum Record : std::size_t {
  events,
  trajectory,
  final,
  history,
  rdf,
  velocities,
  checkpoint,
  record_kinds
};

struct RunOptions {
  std::optional<double> until{};
  std::optional<std::uint64_t> max_events{};
  unsigned digits = 0;  ///< 0 is double precision.
  std::optional<double> tolerance{};
  bool regula_falsi = false;
  double event_tolerance = 1e-15;
  std::uint64_t seed = 0;
  Simd simd = widest_simd();

  std::array<bool, record_kinds> record{};
  /// Records that go to a file of frames, and so need their Column::per_frame columns.
  std::array<bool, record_kinds> framed{};
  std::optional<double> every{};  ///< The grid of the records that follow time.
  double from = -infinity;        ///< Those records, and the events, start at this time.
  bool animate = false;           ///< A camera will watch. Only for a Setup that varies nothing.
  /// With `every`, these replace its grid. They rise, and outlive the simulation. On one rank only.
  std::span<const double> times{};
};

struct Setup {
  std::vector<Setting> fixed{};
  std::vector<Varied> varied{};
  RunOptions options{};
};

enum class Status { done, stopped, limit, failed };

inline Column status_column() { return {"status", {"done", "stopped", "limit", "failed"}}; }

/// Ends one run, and no other.
class RunFailure : public std::runtime_error {
 public:
  RunFailure(double time, const std::string& cause) : std::runtime_error(cause), time_(time) {}
  [[nodiscard]] double time() const { return time_; }

 private:
  double time_;
};

class Interrupted : public std::exception {};

/// The line between running simulations and whoever watches them.
struct Control {
  std::atomic<bool> stop = false;
  std::atomic<double> fraction = 0;  ///< How far a long run is towards its end time or limit.
  std::atomic<std::uint64_t> events = 0;

  /// Takes a line for the user while runs go on. Called on any thread.
  std::function<void(const std::string&)> listener{};
  /// Called by check(), on any thread, for a watcher that has no thread of its own.
  std::function<void()> heartbeat{};

  void say(const std::string& line) const {
    if (listener) listener(line);
  }

  /// A model calls this every few milliseconds.
  void check() const {
    if (heartbeat) heartbeat();
    if (stop.load(std::memory_order_relaxed)) throw Interrupted();
  }
};

/// Takes the records of a batch, in run order and then time order.
class Recorder {
 public:
  virtual ~Recorder() = default;
  /// `rows` has the columns of Layout::records[kind]. `run` is a row of the batch.
  virtual void record(Record kind, std::size_t run, const Table& rows) = 0;
  /// Given if the options ask to animate.
  [[nodiscard]] virtual Camera* camera() const { return nullptr; }
};

struct Failure {
  std::uint64_t run = 0;
  double time = missing;
  std::string cause;
};

/// A batch of runs. A result depends on its own inputs alone, never on the rest of the batch.
struct Runs {
  std::size_t count = 0;
  std::span<const Cells> inputs;        ///< One for each of Setup::varied.
  std::span<const std::size_t> wanted;  ///< Indices into Layout::outputs.
  std::span<Cells> outputs;             ///< One for each wanted, with `count` cells to fill.
  Control& control;
  Recorder* recorder = nullptr;     ///< Needed if the options ask for a record, or to animate.
  std::vector<Failure> failures{};  ///< Filled in run order.
};

struct Layout {
  std::vector<Column> outputs;  ///< `status`, `t`, then the model's own.
  std::array<std::vector<Column>, record_kinds> records;

  // What a figure shows unless the user chooses.
  std::vector<std::string> plotted_over_time;
  std::string plotted_in_sweep;
  std::string plotted_in_sample;
};

class Simulation {
 public:
  virtual ~Simulation() = default;

  [[nodiscard]] virtual const Layout& layout() const = 0;

  /// The value of a numeric parameter that is not varied, as text that parse_number reads.
  [[nodiscard]] virtual std::optional<std::string> constant(const std::string& name) const = 0;

  /// Throws InputError if this run cannot start, or is known never to end.
  virtual void check(std::span<const Cells> inputs, std::size_t run) const = 0;

  /// How many runs it takes at once. A smaller batch leaves part of the machine idle.
  [[nodiscard]] virtual std::size_t lanes() const { return 1; }

  /// A run that cannot start or go on is `failed`, with its other outputs missing.
  /// Throws Interrupted.
  virtual void run(Runs& runs) const = 0;
};

struct OutputInfo {
  std::string name;
  std::string unit;
  std::string about;
};

struct ModelInfo {
  std::string name;
  std::string description;
  std::vector<Parameter> parameters;
  std::vector<OutputInfo> outputs;
  std::string source{};  ///< The model file, if it has one.
  std::vector<Record> records{Record::events, Record::trajectory};  ///< Those that it can write.
  std::vector<Record> framed{};         ///< Those of them that hold frames of bodies.
  Record plotted = Record::trajectory;  ///< What the figure of a single run shows.
  /// Whether a setting makes the model draw numbers. Each run of a sample then has its own
  /// `replica`.
  bool (*draws)(const Setting&) = nullptr;
};

class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual const ModelInfo& info() const = 0;

  /// Reads and checks all that is the same for every run. Throws InputError.
  [[nodiscard]] virtual std::unique_ptr<Simulation> prepare(const Setup& setup,
                                                            Files& files) const = 0;
};

}  // namespace carom
