#include "experiments/cluster/worker.hpp"

#include <new>
#include <set>
#include <utility>

#include "experiments/cluster/workers.hpp"
#include "experiments/output/formats.hpp"
#include "experiments/studies/chunk.hpp"
#include "experiments/studies/study.hpp"

namespace carom {
namespace {

template <class Action>
void reporting_errors(Messenger& messenger, const Action& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {
    messenger.send({0, Topic::error, "out of memory"});
  } catch (const std::exception& error) {
    messenger.send({0, Topic::error, error.what()});
  }
}

/// Stand-ins for the sinks of rank 0, which encode as those would.
class Encoders {
 public:
  std::span<Sink* const> add(const Brief::Encodings& encodings,
                             const std::vector<Column>& columns) {
    std::vector<Sink*>& sinks = tables_.emplace_back();
    for (const std::optional<Format>& format : encodings) {
      owned_.push_back(format ? make_writer(*format, nowhere_) : std::make_unique<Collector>());
      sinks.emplace_back(owned_.back().get())->open(columns, std::nullopt);
    }
    return sinks;
  }

 private:
  OutputFile nowhere_{"/dev/null"};
  std::vector<std::unique_ptr<Sink>> owned_;
  std::deque<std::vector<Sink*>> tables_;
};

/// This rank's part in one study.
class Shift {
 public:
  Shift(Messenger& messenger, Brief brief, Files files)
      : messenger_(messenger),
        brief_(std::move(brief)),
        study_(brief_.request, files),
        pipeline_{study_.simulation(), study_.design(), brief_.wanted} {
    pipeline_.rows = encoders_.add(brief_.rows, study_.columns(Stream::rows));
    for (std::size_t kind = 0; kind < record_kinds; ++kind) {
      pipeline_.records.at(kind) =
          encoders_.add(brief_.records.at(kind), study_.columns(static_cast<Stream>(kind)));
    }
    pipeline_.label_records = true;
    control_.listener = [this](const std::string& line) {
      const std::lock_guard lock(mutex_);
      if (said_.insert(line).second) messenger_.send({0, Topic::remark, line});
    };
  }
  Shift(const Shift&) = delete;
  Shift& operator=(const Shift&) = delete;
  ~Shift() {
    change([&] { control_.stop = true; });
    for (std::thread& thread : threads_) thread.join();
  }

  void take(const Letter& letter) {
    Span span;
    if (letter.topic == Topic::go_on) {
      unpack(letter.bytes, span.first);
      return change([&] { written_.insert(span.first); });
    }
    unpack(letter.bytes, span.first, span.count);
    change([&] { queue_.push_back(span); });
    if (threads_.size() < brief_.request.threads) {
      threads_.emplace_back([this] { reporting_errors(messenger_, [&] { work(); }); });
    }
  }

 private:
  struct Span {
    std::uint64_t first = 0;
    std::size_t count = 0;
  };

  template <class Action>
  void change(const Action& action) {
    {
      const std::lock_guard lock(mutex_);
      action();
    }
    changed_.notify_all();
  }

  // Chunks start in run order, so one that waits for its turn never keeps an earlier one waiting.
  void work() {
    Chunk chunk(pipeline_, control_, [this](Chunk& full) { spill(full); });
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return control_.stop || !queue_.empty(); });
      if (control_.stop) return;
      chunk.assign(queue_.front().first, queue_.front().count);
      queue_.pop_front();
      lock.unlock();
      if (chunk.compute()) messenger_.send({0, Topic::rows, chunk.ship(true)});
      std::this_thread::yield();  // The messenger may share this core.
    }
  }

  void spill(Chunk& chunk) {
    messenger_.send({0, Topic::records, chunk.ship(false)});
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return control_.stop || written_.erase(chunk.first()) > 0; });
    control_.check();
  }

  Messenger& messenger_;
  const Brief brief_;
  const Study study_;
  Encoders encoders_;
  Pipeline pipeline_;
  Control control_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Span> queue_;
  std::set<std::uint64_t> written_;
  std::set<std::string> said_;
  std::vector<std::thread> threads_;
};

}  // namespace

void serve(Messenger& messenger, const std::vector<std::string>& words,
           const std::atomic<bool>& signalled) {
  messenger.send({0, Topic::hello, pack(Hello::here(words))});
  Files::Texts texts;
  std::optional<Shift> shift;
  for (bool told = false;;) {
    const std::optional<Letter> letter = messenger.receive(std::chrono::milliseconds(50));
    if (signalled && !std::exchange(told, true)) messenger.send({0, Topic::stop});
    if (!letter) continue;
    if (letter->topic == Topic::goodbye) return;
    if (letter->topic == Topic::error) throw_error_of(*letter);
    reporting_errors(messenger, [&] {
      if (letter->topic == Topic::input) {
        Setting file;
        unpack(letter->bytes, file);
        texts[file.name] = std::move(file.value);
      } else if (letter->topic == Topic::study) {
        Brief brief;
        unpack(letter->bytes, brief);
        shift.emplace(messenger, std::move(brief), Files(&texts));
      } else if (letter->topic == Topic::end) {
        shift.reset();
      } else if (shift) {
        shift->take(*letter);
      }
    });
  }
}

}  // namespace carom
