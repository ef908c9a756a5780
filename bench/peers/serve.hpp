// A peer is a program of its own, since its libraries may clash with carom's. For each line
// "WORKLOAD UNTIL VALUE..." it answers with a line "SECONDS RESULT...", where a result is the first
// state at the end. It answers "0" for a workload that it does not have.
#pragma once

#include <chrono>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "bench/peers/systems.hpp"

namespace carom::peers {

using Values = std::vector<double>;

struct Answer {
  double seconds = 0;
  Values results{};
};

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Solver<System>::sweep(values, until) gives an Answer.
template <template <class> class Solver>
Answer answer(const std::string& workload, const Values& values, double until) {
  if (workload == "oscillator") return Solver<Oscillator>::sweep(values, until);
  if (workload == "pendulum") return Solver<DoublePendulum>::sweep(values, until);
  if (workload == "toy") return Solver<TumblingToy>::sweep(values, until);
  if (workload == "fermi") return Solver<FermiBall>::sweep(values, until);
  if (workload == "spring") return Solver<SpringPendulum>::sweep(values, until);
  if (workload != "planets") return {};
  Answer earth = Solver<SoftBall<false>>::sweep(values, until);
  earth.seconds += Solver<SoftBall<true>>::sweep(values, until).seconds;
  return earth;
}

template <template <class> class Solver>
int serve() try {
  std::cout.precision(17);
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::string workload;
    double until = 0;
    words >> workload >> until;
    const Answer found =
        answer<Solver>(workload, {std::istream_iterator<double>(words), {}}, until);
    std::cout << found.seconds;
    for (const double result : found.results) std::cout << ' ' << result;
    std::cout << std::endl;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

/// For a solver whose run(value, until) gives one result.
template <class Solver>
Answer one_by_one(Solver& solver, const Values& values, double until) {
  Answer found;
  found.seconds = seconds_of([&] {
    for (const double value : values) found.results.push_back(solver.run(value, until));
  });
  return found;
}

}  // namespace carom::peers
