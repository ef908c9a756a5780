#include "experiments/cluster/workers.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include <oneapi/tbb/info.h>

#include "experiments/version.hpp"
#include "models/input/error.hpp"

namespace carom {
namespace {

Brief::Encodings encodings_of(std::span<Sink* const> sinks) {
  Brief::Encodings encodings;
  for (const Sink* sink : sinks) encodings.push_back(sink->encoding());
  return encodings;
}

}  // namespace

Hello Hello::here(const std::vector<std::string>& words) {
  std::array<char, 256> machine{};
  ::gethostname(machine.data(), machine.size() - 1);
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  return {std::string(version), words, pack(machine, allowed),
          static_cast<unsigned>(tbb::info::default_concurrency())};
}

void Brief::serialize(Archive& archive) {
  archive(request.kind, request.model, request.settings, request.options, request.columns,
          request.cases, request.target, request.edge, request.runs, request.threads, wanted, rows);
  for (Encodings& encodings : records) archive(encodings);
  // The machines may differ, and no result depends on the width.
  Simd& simd = request.options.simd;
  bool widest = simd == widest_simd();
  archive(widest);
  if (widest || std::ranges::count(available_simd(), simd) == 0) simd = widest_simd();
}

Workers::Workers(Messenger& messenger, const std::vector<std::string>& words)
    : messenger_(messenger) {
  std::vector<Hello> ranks(messenger.size(), Hello::here(words));
  for (int heard = 1; heard < messenger.size();) {
    const std::optional<Letter> letter = messenger.receive(std::chrono::seconds(1));
    if (!letter) continue;
    if (letter->topic == Topic::error) throw_error_of(*letter);
    if (letter->topic != Topic::hello) continue;
    Hello& hello = ranks.at(letter->rank);
    unpack(letter->bytes, hello);
    if (hello.build != version) {
      refuse("rank {} is carom {}, and rank 0 is {}", letter->rank, hello.build, version);
    }
    if (hello.words != words) {
      refuse("the ranks were given different commands; CAROM_ALONE=1 lets each run its own");
    }
    ++heard;
  }
  // Ranks that may use the same cores divide them.
  std::map<std::string, unsigned> sharing, served;
  for (const Hello& hello : ranks) ++sharing[hello.place];
  for (const Hello& hello : ranks) {
    cores_.push_back(std::max(1U, (hello.cores + served[hello.place]++) / sharing[hello.place]));
  }
}

void Workers::share(const Files::Texts& texts) {
  for (const auto& text : texts) {
    const std::string bytes = pack(text.first, text.second);
    for (int rank = 1; rank < messenger_.size(); ++rank)
      messenger_.send({rank, Topic::input, bytes});
  }
}

std::vector<unsigned> Workers::begin(const Request& request, const Pipeline& pipeline) {
  std::vector<unsigned> threads = cores_;
  if (request.threads > 0) std::ranges::fill(threads, request.threads);
  Brief brief{
      request, {pipeline.wanted.begin(), pipeline.wanted.end()}, encodings_of(pipeline.rows), {}};
  std::ranges::transform(pipeline.records, brief.records.begin(), encodings_of);
  for (int rank = 1; rank < messenger_.size(); ++rank) {
    brief.request.threads = threads[rank];
    messenger_.send({rank, Topic::study, pack(brief)});
  }
  return threads;
}

void Workers::end() {
  for (int rank = 0; rank < messenger_.size(); ++rank) messenger_.send({rank, Topic::end});
}

void throw_error_of(const Letter& letter) {
  throw std::runtime_error(fmt::format("rank {}: {}", letter.rank, letter.bytes));
}

}  // namespace carom
