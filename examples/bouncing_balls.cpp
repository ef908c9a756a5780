// A system of your own on carom's kernel: balls that bounce on a floor, each on its own clock.
#include <cstdio>
#include <vector>

#include "kernel/laws/restitution.hpp"
#include "kernel/predict/closed_form.hpp"
#include "kernel/schedule/simulator.hpp"

struct Balls {
  struct Ball {
    double height;
    double velocity;
    carom::Time<> since{};
  };

  void start(const carom::Time<>& now, carom::Calendar<>& calendar) {
    for (carom::EventId id = 0; id < balls.size(); ++id) predict(id, now, calendar);
  }

  void fire(const carom::Event<>& event, carom::Calendar<>& calendar) {
    Ball& ball = balls[event.id];
    const double speed = gravity * (event.time - ball.since) - ball.velocity;
    ball.height = 0;
    ball.velocity = speed * law({.speed = speed, .since_last = 0});
    predict(event.id, event.time, calendar);
  }

  void predict(carom::EventId id, const carom::Time<>& now, carom::Calendar<>& calendar) {
    Ball& ball = balls[id];
    ball.since = now;
    if (const auto flight = carom::quadratic_collision_time(ball.height, ball.velocity, -gravity)) {
      calendar.schedule(id, now + *flight);
    }
  }

  std::vector<Ball> balls;
  double gravity = 10;
  carom::NewtonLaw<double> law{0.5};
};

int main() {  // NOLINT(bugprone-exception-escape)
  carom::Simulator simulator(Balls{{{5, 0}, {11.25, 0}}});
  simulator.run_until(2.5, [](const carom::Event<>& event, const Balls& system) {
    std::printf("t = %g: ball %u leaves at %g\n", event.time.value(), event.id,
                system.balls[event.id].velocity);
  });
}
