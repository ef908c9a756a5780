// What overhead.py sets Python against: a study from C++, with its rows kept in memory.
// Each line of input is "KIND MODEL REPEATS [NAME=VALUE | --OPTION=VALUE]...", where @NAME=RANGE
// gives the values of the range as an array. The answer is the seconds that one study takes, and
// the sum of its last column.
#include <chrono>
#include <iostream>
#include <numeric>
#include <sstream>

#include <fmt/format.h>

#include "bench/studies.hpp"
#include "models/catalog.hpp"

namespace carom::bench {
namespace {

void answer(std::istringstream words) {
  Request request;
  std::string kind;
  int repeats = 0;
  std::vector<double> array;
  words >> kind >> request.model >> repeats;
  request.kind = static_cast<StudyKind>(std::ranges::find(study_names, kind) - study_names.begin());
  for (std::string name, value; std::getline(words >> std::ws, name, '=') >> value;) {
    if (name.starts_with("--")) {
      std::ranges::find(study_options(), name.substr(2), &StudyOption::name)->apply(request, value);
    } else if (name.starts_with('@')) {
      const Range range(value, {});
      for (std::uint64_t i = 0; i < range.count; ++i) array.push_back(range.at(i));
      request.settings.push_back({name.substr(1), ""});
      request.lists.push_back({name.substr(1), array});
    } else {
      request.settings.push_back({name, value});
    }
  }
  Files files;
  const std::shared_ptr<const Model> model = load_model(request.model, files);
  Table rows;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i)
    rows = collect(Study(request, model, files), Stream::rows).table;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  const std::vector<double>& last = rows.columns.back().values;
  std::cout << fmt::format("{} {}", taken.count() / repeats, std::reduce(last.begin(), last.end()))
            << std::endl;
}

}  // namespace
}  // namespace carom::bench

int main() {  // NOLINT(bugprone-exception-escape)
  for (std::string line; std::getline(std::cin, line);)
    carom::bench::answer(std::istringstream(line));
}
