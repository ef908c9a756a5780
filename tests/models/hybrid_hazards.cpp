// Small inputs of the kinds that break event simulators. Each answer is a closed form.
#include <numbers>

#include "tests/support/catch.hpp"
#include "tests/support/equations.hpp"

namespace carom::test {
namespace {

using std::numbers::pi;
using Values = std::vector<double>;

const std::string bounce = "{name='b', when='y<0', set='v=-v/2'}";

}  // namespace

TEST_CASE("hazard: narrow windows on a trivial equation") {
  const double top = GENERATE(0.9999, 1 - 1e-10);
  Values times;
  for (int k = 1; k <= 16; ++k)
    times.insert(times.end(), {2 * pi * k - 1 - std::acos(top), 2 * pi * k - 1 + std::acos(top)});
  check_times(
      run_file(model_file("x'=1", "x=1", fmt::format("{{name='a', when='cos(x)=={}'}}", top)),
               "--until 100"),
      "a", times, 1e-9);
}

TEST_CASE("hazard: a touch is no crossing and a triple root is one") {
  const auto run = [](const std::string& when) {
    return run_file(model_file("x'=1", "x=0", "{name='a', when='" + when + "'}"), "--until 20");
  };
  for (const char* touch : {"cos(x-1)>1", "(x-0.7)^2==0", "x^2-0.6*x+0.09<0", "abs(x-0.3)<0"})
    check_times(run(touch), "a", {});
  check_times(run("(x-0.7)^3==0"), "a", {0.7});
  check_times(run("(x-0.7)^2==1e-24"), "a", {0.7 - 1e-12, 0.7 + 1e-12}, 1e-15);
  check_times(run("abs(x-3)==1e-9"), "a", {3 - 1e-9, 3 + 1e-9}, 1e-14);
  check_times(run("exp(-((x-17)/0.001)^2)>0.5"), "a", {17 - 0.001 * std::sqrt(std::log(2))});
}

TEST_CASE("hazard: starting on the floor") {
  const std::string ball = model_file("y'=v; v'=-10", "y=0, v=3", bounce);
  const Result up = run_file(ball, "--until 0.7");
  check_times(up, "b", {0.6});
  check_end(up, {{"y", 0.1}, {"v", 0.5}});
  const Result down = run_file(ball, "v=-3 --until 0.4");
  check_times(down, "b", {0, 0.3});
  check_end(down, {{"y", 0.025}, {"v", -0.25}});
  check_end(run_file(ball, "v=0 --until 5"), {{"y", 0}, {"v", 0}, {"events", 0}});
  check_end(run_file(ball, "y=-1 v=0 --until 1"), {{"y", -6}, {"events", 0}});
}

TEST_CASE("hazard: crossing a surface and then lingering beside it") {
  const Result result =
      run_file(model_file("x'=v; v'=0", "x=0, v=1", "{name='a', when='x^2==2', set='v=v/1000'}"),
               "--until 3");
  check_times(result, "a", {std::sqrt(2)});
  check_end(result, {{"x", 1.415799348810722}, {"v", 0.001}});
}

TEST_CASE("hazard: bounce to rest and then lift off") {
  const std::string event = GENERATE(
      "{name='b', when='y<0', set='v=-v/2; n=n+1'}", "{name='b', when='y==0', set='v=-v/2; n=n+1'}",
      "{name='b', when='2*y<=0', if='v<0', set='v=abs(v)/2; y=0; n=n+1'}");
  CAPTURE(event);
  const Result result = run_file(
      model_file("y'=v; v'=-10+10*max(0,t-4)", "y=5, v=0, n=0", event, "outputs.low='trough(y)'"),
      "--until 6");
  const Values impacts = times_of(result, "b");
  REQUIRE(impacts.size() > 30);
  for (int k = 1; k <= 30; ++k) CHECK_THAT(impacts[k - 1], near(3 - std::ldexp(1, 2 - k), 1e-13));
  check_times(result, "b:rest", {3});
  check_times(result, "b:release", {5});
  check_end(result, {{"y", 5.0 / 3}, {"v", 5}, {"events", infinity}, {"n", infinity}, {"low", 0}});
}

TEST_CASE("hazard: other events and modes pile up with the bounces") {
  check_end(run_file(model_file("y'=v; v'=-10", "y=5, v=0, n=0",
                                bounce + ", {name='top', when='v<0', set='n=n+1'}"),
                     "--until 5"),
            {{"y", 0}, {"n", infinity}});
  const Result chart =
      run_file(model_file("y'=v; v'=-10", "y=5, v=0",
                          "{name='a', in='down', when='y<0', set='v=-v/2', goto='up'}, {name='b', "
                          "in='up', when='v<0', goto='down'}",
                          "mode.down={}\nmode.up={}"),
               "--until 5");
  check_times(chart, "a:rest", {3});
  check_end(chart, {{"y", 0}, {"v", 0}});
  check_end(run_file(model_file("y'=v; v'=-10", "y=5, v=0", bounce),
                     "--until 50 --method rk4 --step 0.01 --predict 1"),
            {{"y", 0}}, 0.01);
}

TEST_CASE("hazard: rest in any units and at any restitution") {
  const auto [length, time, floor, e] = GENERATE(table<double, double, double, double>(
      {{1e-9, 1e-12, 0, 0.5}, {1e12, 1e9, 0, 0.9}, {1, 1, 1000, 0.99}, {1, 1, 0.1, 0}}));
  const double g = 10 * length / time / time;
  const Result result = run_file(
      model_file(fmt::format("y'=v; v'=-{}", g), fmt::format("y={}, v=0", floor + 5 * length),
                 fmt::format("{{name='b', when='y<{}', set='v=-{}*v'}}", floor, e)),
      fmt::format("--until {}", 300 * time));
  check_times(result, "b:rest", {time * (1 + e) / (1 - e)}, 1e-9 * time);
  check_end(result, {{"y", floor}, {"v", 0}, {"events", e > 0 ? infinity : 1}}, 1e-12 * length);
}

TEST_CASE("hazard: rest on a surface that is curved or moves") {
  // A bead on top of a circle leaves it where the cosine is (2 + v0^2 / g) / 3.
  const Result bead =
      run_file(model_file("x'=u; y'=v; u'=0; v'=-10; n=(x*u+y*v)/(x^2+y^2)", "x=0, y=1, u=1, v=0",
                          "{name='b', when='x^2+y^2<1', set='u=u-1.5*n*x; v=v-1.5*n*y'}"),
               "--until 1");
  REQUIRE(bead.events.table.rows == 2);
  CHECK_THAT(bead.events["y"][1], near(0.7, 1e-12));
  // A table at 20 sin t drops away when its acceleration reaches gravity.
  const Result table = run_file(model_file("y'=v; v'=-10; s=20*sin(t)", "y=0, v=20",
                                           R"({name='b', when='y<s', set="v=s'-(v-s')/2"})"),
                                "--until 1");
  check_times(table, "b:release", {pi / 6});
  // The edge of a table ends the rest.
  const Result edge = run_file(model_file("y'=v; v'=-10", "y=5, v=0",
                                          "{name='b', when='y<0', if='v<0 and t<4', set='v=-v/2'}"),
                               "--until 5");
  check_end(edge, {{"y", -5}});
}

TEST_CASE("hazard: two balls come to rest on each other") {
  const Result result = run_file(model_file("y'=v; v'=-10; z'=w; w'=-10", "y=1, v=0, z=3, w=0",
                                            "{name='b', when='y<0', set='v=-0.3*v'}, {name='c', "
                                            "when='z-y<1', set='v=v+0.65*(w-v); w=w-0.65*(w-v)'}"),
                                 "--until 10");
  check_end(result, {{"y", 0}, {"z", 1}, {"v", 0}, {"w", 0}, {"events", infinity}});
}

TEST_CASE("hazard: no ball of a stack sinks through another or the floor") {
  const std::string stack =
      model_file("y'=v; v'=-9.81; z'=w; w'=-9.81", "y=1, v=0, z=2, w=0",
                 "{name='b', when='y<0', set='v=-e*v'}, {name='c', when='z-y<0.1', "
                 "set='v=v+(1+e)/2*(w-v); w=w-(1+e)/2*(w-v)'}",
                 "parameters.e=0");
  const Result result = study("sweep m.toml e=0:0.6:25 --until 30", {{"m.toml", stack}});
  CAPTURE(result.notes);
  for (const double y : result.rows["y"]) CHECK_THAT(y, near(0, 1e-10));
  for (const double z : result.rows["z"]) CHECK_THAT(z, near(0.1, 1e-10));
}

TEST_CASE("hazard: three balls come to rest as a stack") {
  const std::string stack =
      model_file("a'=u; b'=v; c'=w; u'=-10; v'=-10; w'=-10", "a=1, b=2, c=3, u=0, v=0, w=0",
                 "{name='p', when='a<0', set='u=-e*u'}, {name='q', when='b<a', set='u=u+k*(v-u); "
                 "v=v-k*(v-u)'}, {name='r', when='c<b', set='v=v+k*(w-v); w=w-k*(w-v)'}",
                 "parameters={e=0, k='(1+e)/2'}");
  const Result result = study("sweep m.toml e=0:0.7:8 --until 30", {{"m.toml", stack}});
  CAPTURE(result.notes);
  for (const double c : result.rows["c"]) CHECK_THAT(c, near(0, 1e-10));
}

TEST_CASE("hazard: a floor with a kink throws a resting body") {
  // At t = 1 it is struck at a relative speed of 2, and comes to rest again by t = 1.4.
  check_end(run_file(model_file("y'=v; v'=-10; f=abs(t-1)", "y=1, v=-1",
                                R"({name='b', when='y<f', set="v=f'-(v-f')/2"})"),
                     "--until 3"),
            {{"y", 2}, {"v", 1}});
}

TEST_CASE("hazard: a late clock") {
  const Result result =
      run_file(model_file("x'=v; v'=0", "t=1e9, x=0.25, v=300",
                          "{name='a', when='x<0', set='v=-v'}, {name='a', when='x>1', set='v=-v'}"),
               "--until 1000000010");
  Values times;
  for (int k = 1; k <= 3000; ++k) times.push_back(1e9 + (k - 0.25) / 300);
  check_times(result, "a", times, 1.3e-7);
  check_end(result, {{"x", 0.25}, {"v", 300}}, 1e-9);
}

TEST_CASE("hazard: a relay that slides and then leaves") {
  const std::string text = GENERATE(
      model_file("x'=t/4-sign(x)", "x=1.5"), model_file("x'=t/4-if(x>0,1,-1)", "x=1.5"),
      model_file("x'=t/4-u", "x=1.5, u=1",
                 "{name='a', when='x<0', set='u=-1'}, {name='b', when='x>0', set='u=1'}"),
      model_file(
          "x'=t/4-u", "x=1.5",
          "{name='a', in='p', when='x<0', goto='q'}, {name='b', in='q', when='x>0', goto='p'}",
          "mode.p.equations='u=1'\nmode.q.equations='u=-1'"));
  CAPTURE(text);
  check_end(run_file(text, "--until 3"), {{"x", 0}});
  check_end(run_file(text, "--until 6"), {{"x", 0.5}});
}

TEST_CASE("hazard: friction stops a block and a staircase holds a state") {
  // Each half swing loses 2 of its amplitude, until the spring is too weak.
  check_end(run_file(model_file("x'=v; v'=-x-sign(v)", "x=6.5, v=0"), "--until 30"),
            {{"x", -0.5}, {"v", 0}});
  check_end(run_file(model_file("v'=t-sign(v)", "v=0"), "--until 3"), {{"v", 2}});
  check_end(run_file(model_file("x'=2.5-floor(x)", "x=0"), "--until 30"), {{"x", 3}});
  check_end(run_file(model_file("x'=1", "x=0", "{name='a', when='x>1', set='x=1'}"), "--until 3"),
            {{"x", 1}});
}

TEST_CASE("hazard: the equations have no value just past the guard") {
  const Result result = run_file(
      model_file("h'=-sqrt(h)", "h=4", "{name='a', when='h<1e-6', set='h=4'}"), "--until 10");
  check_times(result, "a", {3.998, 7.996}, 1e-9);
  check_end(result, {{"h", 0.996004}}, 1e-9);
  check_end(run_file(model_file("h'=-sqrt(h)", "h=4"), "--until 10"), {{"h", 0}});
}

TEST_CASE("hazard: branch points") {
  check_end(run_file(model_file("x'=sqrt(t)", "x=0"), "--until 4"), {{"x", 16.0 / 3}});
  check_end(run_file(model_file("u'=0; v'=1-v*sqrt(u^2+v^2)", "u=0, v=0"), "--until 1"),
            {{"v", std::tanh(1)}});
  check_end(run_file(model_file("x'=sqrt((t-1)^2)", "x=0"), "--until 3"), {{"x", 2.5}});
  check_end(run_file(model_file("y'=v; v'=-10-v*sqrt(v^2)/10", "y=1, v=0", bounce), "--until 9"),
            {{"y", 0}, {"events", infinity}});
  // A Hertz contact gives the speed back.
  check_end(run_file(model_file("x'=v; v'=max(0,1-x)^1.5", "x=2, v=-1"), "--until 10"), {{"v", 1}});
  check_end(run_file(model_file("x'=t^25", "x=0"), "--until 1"), {{"x", 1.0 / 26}});
  check_end(run_file(model_file("x'=atan2(sin(t),cos(t))+mod(t,1)", "x=0"), "--until 5"),
            {{"x", (5 - 2 * pi) * (5 - 2 * pi) / 2 + 2.5}});
}

TEST_CASE("hazard: events on output times and on the end time") {
  const std::string saw =
      model_file("x'=1", "x=0, n=0", "{name='a', when='x>0.25', set='x=0; n=n+1'}");
  const Result result = run_file(saw, "--until 1 --trajectory --every 0.125");
  check_times(result, "a", {0.25, 0.5, 0.75, 1}, 0);
  CHECK(result.trajectory["x"] == Values{0, 0.125, 0, 0.125, 0, 0.125, 0, 0.125, 0});
  check_end(run_file(saw, "t=0.5 n=2 --until 1"), {{"n", 4}, {"x", 0}});
  check_end(
      run_file(model_file("x'=1", "x=0", "{name='a', when='x>0.1', set='x=0'}"), "--until 0.7"),
      {{"events", 7}});
  const Result timed =
      run_file(model_file("x'=1", "x=0", "{name='a', every=0.1}, {name='b', at=0.3, set='x=0'}"),
               "--until 0.7");
  check_times(timed, "a", {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, 0);
  check_end(timed, {{"x", 0.4}});
}

TEST_CASE("hazard: resets that throw other guards across zero") {
  const auto run = [](const std::string& last) {
    return run_file(model_file("x'=1", "x=0, y=0, z=0, n=0",
                               "{name='A', when='x>1', set='y=y+5'}, {name='B', when='y>3', "
                               "set='y=0; z=1'}, {name='C', when='z>0.5', set='z=0; " +
                                   last + "'}"),
                    "--until 4");
  };
  const Result result = run("x=-1; n=n+1");
  for (const char* event : {"A", "B", "C"}) check_times(result, event, {1, 3});
  check_end(result, {{"x", 0}, {"y", 0}, {"z", 0}, {"n", 2}});
  for (const char* endless : {"y=5", "y=5; n=n+1"})
    CHECK_THAT(run(endless).notes,
               contains("at t = 1: events repeat without end, and no motion continues them: B, C"));
}

TEST_CASE("hazard: a short pulse after a long quiet") {
  const Result result =
      run_file(model_file("x'=1000*max(0,1-1000*abs(t-70))", "x=0", "{name='a', when='x>0.125'}"),
               "--until 100");
  check_times(result, "a", {69.9995});
  check_end(result, {{"x", 1}});
  check_end(run_file(model_file("x'=1+1000*exp(-(1000*(t-70))^2)", "x=0"), "--until 100"),
            {{"x", 100 + std::sqrt(pi)}}, 1e-9);
  check_end(
      run_file(model_file("x'=tanh(1000*(t-70))+1/(1+exp(1000*(60-t)))", "x=0"), "--until 100"),
      {{"x", 0}}, 1e-9);
}

TEST_CASE("hazard: a state is followed through any number of decades") {
  check_times(run_file(model_file("x'=-x", "x=1", "{name='a', when='x<1e-200'}"), "--until 1000"),
              "a", {200 * std::log(10)});
  check_times(run_file(model_file("x'=x", "x=1e-300", "{name='a', when='x>1e300', stop=true}"),
                       "--until 2000"),
              "a", {600 * std::log(10)});
  check_times(
      run_file(model_file("x'=1", "x=0", "{name='a', when='exp(-x)<1e-200'}"), "--until 1000"), "a",
      {200 * std::log(10)});
  // Wallis: the mean of sin^100 is C(100, 50) / 2^100.
  check_end(run_file(model_file("x'=sin(t)^100", "x=0"), "--until 2*pi"),
            {{"x", 2 * pi * 0.07958923738717877}});
  check_end(run_file(model_file("x'=0.5-0.4*sign(x)-0.4*sign(2*x)", "x=1"), "--until 30"),
            {{"x", 0}});
}

TEST_CASE("hazard: a run without a solution fails by name") {
  CHECK_THAT(run_file(model_file("x'=x^2", "x=1"), "--until 2").notes,
             contains("the equation of x blows up"));
  CHECK_THAT(run_file(model_file("y'=1; x'=sqrt(1-t)", "y=0, x=0"), "--until 2").notes,
             contains("the equation of x"));
  CHECK_THAT(
      run_file(model_file("x'=1", "x=0", "{name='a', at=1, set='x=log(-x)'}"), "--until 2").notes,
      contains("at t = 1: the event a sets x to"));
  const std::string groove =
      model_file("x'=u; y'=v; u'=0; v'=-1; s=sign(x)", "x=0.3, y=1, u=0, v=0",
                 "{name='a', when='y<abs(x)', set='u=u+0.75*(v-s*u)*s; v=v-0.75*(v-s*u)'}");
  CHECK(run_file(groove, "--until 20").status() == "failed");  // Rather than fall through.
  // Two tanks that drain faster than one hose can fill them.
  const Result tanks =
      run_file(model_file("x'=3*u-2; y'=1-3*u", "x=1, y=1, u=1",
                          "{name='a', when='y<0', set='u=0'}, {name='b', when='x<0', set='u=1'}"),
               "--until 3");
  CHECK(tanks.status() == "failed");
}

TEST_CASE("hazard: a series with gaps") {
  const std::string options = GENERATE("", " --digits 25", " --tolerance 1e-14");
  CAPTURE(options);
  const auto run = [&](const std::string& text, const std::string& until) {
    return run_file(text, "--until " + until + options);
  };
  check_end(run(model_file("T'=1-T^4", "T=0"), "3"), {{"T", 0.999940892051887}});
  check_end(run(model_file("x'=exp(-t^4)", "x=0"), "3"), {{"x", std::tgamma(1.25)}});
  check_end(run(model_file("x'=v; v'=-x^3", "x=0, v=1"), "5"), {{"x", -1.10470442205546}});
  check_end(run(model_file("x'=1", "x=0", "", "outputs.top='peak(tanh((x/5)^3))'"), "10"),
            {{"top", std::tanh(8)}});
  // The integral of exp(-u^4) from the kink, to either side.
  check_end(
      run(model_file("x'=1", "x=0", "", "outputs.area='integral(exp(-abs(3*(x-0.86))^4))'"), "10"),
      {{"area", std::tgamma(1.25) / 1.5}});
  std::string chain = "x0'=1";
  std::string zeros = "x0=0";
  for (int i = 1; i < 30; ++i) {
    chain += fmt::format("; x{}'={}*x{}", i, i + 1, i - 1);
    zeros += fmt::format(", x{}=0", i);
  }
  check_end(run(model_file(chain, zeros), "1"), {{"x29", 1}});
}

TEST_CASE("hazard: a series whose terms cancel") {
  const std::string options = GENERATE("--until 10", "--until 10 --digits 25");
  check_end(run_file(model_file("x'=log(1+exp(100*(t-5)))/100", "x=0"), options),
            {{"x", 12.5 + pi * pi / 6e4}});
  check_end(
      run_file(model_file("x'=1", "x=0", "{name='a', when='atan(exp(-30*(x-5)))<-0.1'}"), options),
      {{"events", 0}});
}

TEST_CASE("hazard: a series that is all rounding or underflow holds no step down") {
  // y = t^21 / 21 to 1e-22, and sin y - tanh y = y^3 / 6.
  const Result cancelled =
      run_file(model_file("y'=tanh(t^20)", "y=0", "",
                          "outputs={top='peak(sin(y)-tanh(y))', work='steps()'}"),
               "--until 0.4");
  check_end(cancelled, {{"y", std::pow(0.4, 21) / 21}, {"top", 0}}, 1e-22);
  const Result scaled =
      run_file(model_file("y'=1e-11*8*t^7", "y=0", "",
                          "outputs={top='peak(tanh((y/1e-11)^8))', work='steps()'}"),
               "--until 1");
  check_end(scaled, {{"top", std::tanh(1)}});
  CHECK(cancelled("work") + scaled("work") < 10'000);
}

TEST_CASE("a high power passes through zero") {
  const Result result = study(
      "sweep m.toml y=-3.2:-3.15:60 --until 0.06",
      {{"m.toml", model_file("y'=1-tanh(sin(y)^19)", "y=0", "", "outputs.top='peak(sin(y)^19)'")}});
  for (std::size_t run = 0; run < 60; ++run)
    CHECK_THAT(result("y", run), near(result("y_initial", run) + 0.06, 1e-13));
}

TEST_CASE("a state that is all rounding keeps no step short") {
  // For long, sin(y) - tanh(y) cancels to nothing. It is y^3/6 - y^5/8, and y is t^8/8.
  const Result cancelling =
      study("sweep m.toml y=0:0:9 --until 0.6",
            {{"m.toml", model_file("y' = tanh(t^7)", "y=0", "",
                                   "outputs.area = 'integral((sin(y) - tanh(y))^2)'")}});
  const double area = std::pow(0.6, 49) / (49 * 36 * std::pow(8.0, 6));
  for (std::size_t run = 0; run < 9; ++run)
    CHECK(std::abs(cancelling("area", run) / area - 1) < 0.01);

  // y is 0, but its rounding crosses the kink of abs again and again.
  const Result crossing =
      study("run m.toml --until 370",
            {{"m.toml",
              model_file("x' = 1e5/370*(t/370)^19; y' = 1e5/370*(min(y/1e5 + 0.71, x/1e5) - x/1e5)",
                         "x=0, y=0", "{name='far', when='abs(sin(y/1e5)) > 0.5'}")}});
  CHECK_THAT(crossing("x"), near(1e5 / 20, 1e-10));
  CHECK(std::abs(crossing("y")) < 1e-9);
}

TEST_CASE("an integral that sets out as a high power does not blow up") {
  const Result result = study(
      "run m.toml --until 1739197.5",
      {{"m.toml", model_file("x' = 0.37/1e6*log(cosh(60*(t/1e6 - 0.83)))/60", "x=0", "",
                             "outputs.area = 'integral(tanh((max(0, x/0.37 - 0.21)/3)^19))'")}});
  CHECK(result.status() == "done");
  // The slope is |t/1e6 - 0.83| - log(2)/60, but for pi^2/(12 60^2) near the kink.
  const double end = 1.7391975;
  const double kink = std::numbers::pi * std::numbers::pi / 12 / 3600;
  CHECK_THAT(result("x") / 0.37, near((0.83 * 0.83 + (end - 0.83) * (end - 0.83)) / 2 -
                                          end * std::numbers::ln2 / 60 + kink,
                                      1e-12));
}

TEST_CASE("a root of an absolute value passes through zero") {
  const Result result =
      study("sweep m.toml c=0.5:5:46 --until 6",
            {{"m.toml", model_file("x' = sqrt(abs(t - c))", "x=0",
                                   "{name='near', when='sqrt(abs(t - c)) < 0.1'}",
                                   "parameters.c = 1\noutputs.low = 'trough(sqrt(abs(t - c)))'")}});
  for (std::size_t run = 0; run < 46; ++run) {
    const double c = result("c", run);
    CHECK_THAT(result("x", run), near((std::pow(c, 1.5) + std::pow(6 - c, 1.5)) / 1.5, 1e-12));
    CHECK(result("events", run) == 1);
    CHECK(result("low", run) > -1e-12);
  }
}

TEST_CASE("a late clock keeps a guard and a timed event at one instant") {
  const Result result =
      study("sweep m.toml c=0.01:2:60 --until 1010",
            {{"m.toml", model_file("x' = 1", "t=1000, x=0, n=0",
                                   "{name='a', when='x > c', set='n = 1'}, {name='b', at='1000 + "
                                   "c', set='n = 2*n', stop=true}",
                                   "parameters.c = 1")}});
  CHECK(std::ranges::count(result.rows["n"], 2) == 60);
}

TEST_CASE("a condition does not hang on rounding") {
  const Result result = study(
      "sweep m.toml c=0.01:2:100 --until 9",
      {{"m.toml", model_file("x' = 1", "x=0", "{name='a', every='c', if='t >= 3*c', stop=true}",
                             "parameters.c = 1")}});
  for (std::size_t run = 0; run < 100; ++run)
    CHECK_THAT(result("t", run), near(3 * result("c", run), 1e-14));
}

TEST_CASE("a stop in one part lets the others finish the instant") {
  const Result result = study(
      "run m.toml --until 4",
      {{"m.toml", "part.a.model = 'a.toml'\npart.b.model = 'b.toml'"},
       {"a.toml", model_file("x' = 1", "x=0", "{name='end', at=1, stop=true}")},
       {"b.toml", model_file("x' = 1", "x=0, n=0", "{name='tick', every=0.25, set='n = n + 1'}")}});
  CHECK(result("b.n") == 4);
}

}  // namespace carom::test
