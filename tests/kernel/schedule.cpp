#include <map>
#include <set>
#include <tuple>

#include "kernel/schedule/simulator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

struct Ticker {
  void start(const Time<>& now, Calendar<>& calendar) const { calendar.schedule(0, now + period); }
  void fire(const Event<>& event, Calendar<>& calendar) {
    ++ticks;
    start(event.time, calendar);
  }

  double period;
  int ticks = 0;
};

}  // namespace

TEST_CASE("a late clock loses no short flight") {
  Time<> time(1e9);
  for (int i = 0; i < 3000; ++i) time = time + 1.0 / 300;
  CHECK_THAT(time - Time<>(1e9), near(10, 1e-14));
  CHECK(Time<>(1e9) < Time<>(1e9) + 1e-20);
}

TEST_CASE("the calendar agrees with a sorted set under random changes") {
  const std::uint64_t ids = GENERATE(5, 300, 5000);
  const std::uint64_t distinct_times = GENERATE(3, 1000000);
  using Key = std::tuple<double, int, int, EventId>;
  std::set<Key> sorted;
  std::map<EventId, Key> keys;
  Calendar<> calendar;
  std::mt19937_64 random(ids);
  for (int serial = 0; serial < 30000; ++serial) {
    const auto action = random() % 8;
    const bool pops = action == 0 && !sorted.empty() && serial > 5000;
    const auto id = pops ? std::get<3>(*sorted.begin()) : static_cast<EventId>(random() % ids);
    if (const auto old = keys.extract(id)) sorted.erase(old.mapped());
    if (pops) {
      REQUIRE(calendar.pop().id == id);
    } else if (action == 1) {
      calendar.cancel(id);
    } else {
      const auto time = static_cast<double>(random() % distinct_times);
      const auto priority = static_cast<int>(random() % 3);
      calendar.schedule(id, Time<>(time), priority);
      sorted.insert(keys[id] = {time, priority, serial, id});
    }
  }
  REQUIRE(calendar.size() == sorted.size());
  for (const Key& key : sorted) REQUIRE(calendar.pop().id == std::get<3>(key));
  CHECK(calendar.empty());
}

TEST_CASE("the calendar keeps its order while flights differ by 60 orders of magnitude") {
  const double spread = GENERATE(0, 3, 30);
  std::mt19937_64 random(7);
  std::set<std::pair<double, EventId>> sorted;
  std::vector<double> times(3000);
  Calendar<> calendar;
  const auto move = [&](EventId id, double now) {
    sorted.erase({times[id], id});
    times[id] = now + uniform(random, 0, 1) * std::pow(10, uniform(random, -spread, spread));
    sorted.emplace(times[id], id);
    calendar.schedule(id, Time<>(times[id]), id);
  };
  for (EventId id = 0; id < times.size(); ++id) move(id, 0);
  for (int step = 0; step < 40'000; ++step) {
    const auto [now, id] = *sorted.begin();
    if (calendar.top().id != id) FAIL("out of order at step " << step);
    move(id, now);
    move(static_cast<EventId>(random() % times.size()), now);
  }
  CHECK(calendar.size() == times.size());
}

TEST_CASE("an event at the end time fires once") {
  Simulator simulator(Ticker{0.1});
  CHECK(simulator.run_until(0.3) == 3);
  CHECK(simulator.run_until(0.3) == 0);
  CHECK(simulator.run_until(0.75) == 4);
  CHECK(simulator.now().value() == 0.75);
  CHECK_THAT(simulator.peek()->time.value(), near(0.8, 1e-15));
  CHECK(simulator.system().ticks == 7);
}

TEST_CASE("an observer sees each event and can stop the run") {
  Simulator simulator(Ticker{1});
  double last = 0;
  simulator.run_until(
      std::numeric_limits<double>::infinity(),
      [](const Event<>&, const Ticker& ticker) { return ticker.ticks < 5; },
      [&](const Event<>& event, const Ticker&) { last = event.time.value(); });
  CHECK(last == 5);
  CHECK(simulator.step()->time.value() == 6);
}

TEST_CASE("an event in the past is an error") {
  Simulator simulator(Ticker{-1});
  CHECK_THROWS_AS(simulator.step(), std::logic_error);
}

}  // namespace carom::test
