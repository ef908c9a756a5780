#include "experiments/cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

#include "experiments/output/output_file.hpp"
#include "experiments/studies/progress_bar.hpp"

namespace carom::cli {
namespace {

Progress shared_progress;

void request_stop(int /*signal*/) { shared_progress.control.stop = true; }

void write_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

void complain(std::string_view message) {
  std::string line = fmt::format("carom: {}", message);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < 0x20; }, ' ');
  write_error(line + '\n');
}

void print(std::string_view text) {
  OutputFile output("-");
  output.write(text);
  output.commit();
}

Console::Console(bool show_progress) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hangup is to stay ignored.
    if (std::signal(signal, request_stop) == SIG_IGN && signal == SIGHUP) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
  if (show_progress && ::isatty(STDERR_FILENO) == 1) painter_ = std::thread([this] { animate(); });
}

Console::~Console() {
  if (!painter_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  painter_.join();
  erase();
}

Progress& Console::progress() { return shared_progress; }

Notes Console::notes() {
  return [this](const std::string& note) {
    const std::lock_guard lock(mutex_);
    erase();
    complain(note);
  };
}

void Console::animate() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (auto pause = 1000ms; !wake_.wait_for(lock, pause, [&] { return closing_; }); pause = 100ms) {
    draw(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}

void Console::draw(double seconds) {
  write_error(fmt::format("\r{}\x1b[K", progress_bar(progress(), seconds)));
  drawn_ = true;
}

void Console::erase() {
  if (std::exchange(drawn_, false)) write_error("\r\x1b[K");
}

}  // namespace carom::cli
