// Walls, clamps and pile-ups of every kind, by the rules of docs/events.md. Each answer is a closed
// form, and must hold for a run, with more digits, and in the lanes of a sweep.
#include <numbers>

#include "tests/models/mechanisms.hpp"

namespace carom::test {
namespace {

using std::numbers::pi;
using Expected = std::vector<std::pair<std::string, double>>;

std::vector<Result> in_every_way(const std::string& text, const std::string& options) {
  const Files::Texts files{{"m.toml", "parameters.spare = 0\n" + text}};
  std::vector<Result> results;
  for (const char* words : {"run m.toml --events ", "run m.toml --events --digits 25 ",
                            "sweep m.toml spare=1:5:5 --threads 1 "})
    results.push_back(study(words + options, files));
  return results;
}

/// Returns the plain run.
Result check_every_way(const std::string& text, const std::string& options,
                       const Expected& expected, double within = 1e-10) {
  CAPTURE(text, options);
  std::vector<Result> results = in_every_way(text, options);
  for (std::size_t way = 0; way < results.size(); ++way) {
    CAPTURE(way);
    check_end(results[way], expected, within);
  }
  return std::move(results.front());
}

std::string ball_on(const std::string& wall, const std::string& reset = "v=-v/2") {
  return model_file("x'=v; v'=-1+max(0,t-12)", "x=1, v=0",
                    fmt::format("{{name='b', when='{}', set='{}'}}", wall, reset),
                    "parameters.c=0\noutputs.low='trough(x)'");
}

}  // namespace

TEST_CASE("hazard: a wall written with a multiple root or a jump") {
  const std::string wall = GENERATE("(x-0.2)^3<0", "(0.2-x)^5>=0", "(x-0.2)*abs(x-0.2)<0",
                                    "sign(x-0.2)<0", "tanh(x-0.2)^3*(2+cos(x))<0", "(x-0.2)^3<c",
                                    "sin((x-0.2)^3)<0", "floor(x-0.2)<0", "if(x<0.2,1,0)>0.5");
  check_every_way(ball_on(wall), "--until 12", {{"x", 0.2}, {"v", 0}, {"events", infinity}});
  check_every_way(ball_on(wall, "v=0"), "--until 12", {{"x", 0.2}, {"v", 0}, {"events", 1}});
  // It lifts off at t = 13.
  check_every_way(ball_on(wall), "--until 14", {{"x", 0.2 + 1.0 / 6}, {"low", 0.2}});
}

TEST_CASE("hazard: a triple root that is multiplied out") {
  // Rounding hides where it is to five digits, until the ball rests.
  check_every_way(ball_on("x^3-0.6*x^2+0.12*x-0.008<0"), "--until 12", {{"x", 0.2}, {"v", 0}});
}

TEST_CASE("hazard: a clamp whose rate depends on the clamped state") {
  const std::string reset = GENERATE("x=1", "x=min(x,1)", "x=2-x");
  const std::string event = "{name='a', when='x>1', set='" + reset + "'}";
  const Result result =
      check_every_way(model_file("x'=2-x", "x=0", event), "--until 3", {{"x", 1}});
  check_times(result, "a:rest", {std::log(2)});
  // The drive falls to the clamp's level at t = 2.
  check_every_way(model_file("x'=3-t-x", "x=1", event), "--until 3", {{"x", 1 - std::exp(-1)}});
  check_every_way(model_file("x'=t*x", "x=1", event), "--until 3", {{"x", 1}});
}

TEST_CASE("a reset that slows a crossing acts once") {
  const std::string when = GENERATE("x>1", "x==1");
  const double wait = 3 - (std::sqrt(3) - 1);
  check_every_way(
      model_file("x'=v; v'=1", "x=0, v=1", "{name='a', when='" + when + "', set='v=0.5'}"),
      "--until 3", {{"events", 1}, {"x", 1 + wait / 2 + wait * wait / 2}});
}

TEST_CASE("hazard: crossings that pile up from both sides") {
  const Expected still{{"x", 0}, {"v", 0}, {"events", infinity}};
  for (const char* reset : {"v=0.9*v", "x=0; v=0.9*v"}) {
    const std::string block = model_file("x'=v; v'=-sign(x)", "x=0.5, v=0",
                                         fmt::format("{{name='a', when='x==0', set='{}'}}", reset));
    check_times(check_every_way(block, "--until 30", still), "a:rest", {19});
  }
  const std::string modes = model_file("x'=v", "x=0.5, v=0",
                                       "{name='a', in='p', when='x<0', set='v=0.9*v', goto='q'}, "
                                       "{name='b', in='q', when='x>0', set='v=0.9*v', goto='p'}",
                                       "mode.p.equations=\"v'=-1\"\nmode.q.equations=\"v'=1\"");
  check_every_way(modes, "--until 30", still);
  // A push that outgrows the restoring force at t = 26 tips it again.
  check_every_way(model_file("x'=v; v'=max(0,t-25)-sign(x-0.3)", "x=0.8, v=0",
                             "{name='a', when='x==0.3', set='v=0.9*v'}"),
                  "--until 27", {{"x", 0.3 + 1.0 / 6}, {"v", 0.5}, {"events", infinity}});
}

TEST_CASE("hazard: kinks that pile up at a point") {
  const std::string equations =
      GENERATE("x'=v; v'=-2*sign(x)-sign(v)", "x'=v; v'=0.3-sign(v)-2*sign(x)",
               "x'=2*sign(v)-sign(x); v'=0.2-2*sign(x)-sign(v)");
  check_every_way(model_file(equations, "x=1, v=0"), "--until 20", {{"x", 0}, {"v", 0}});
}

TEST_CASE("kinks that pile up where no slide continues them fail") {
  // Fuller's relay, the super-twisting one, and a point where the equations have no value.
  for (const char* equations :
       {"x'=v; v'=-sign(x+0.4*v*abs(v))", "x'=v-sqrt(abs(x))*sign(x); v'=0.3*cos(t)-sign(x)",
        "x'=sign(sin(1/(1-t))); v'=0"}) {
    const Result result = run_file(model_file(equations, "x=1, v=0"), "--until 30");
    CHECK(result.status() == "failed");
    CHECK_THAT(result.notes, !contains("stiff"));
  }
}

TEST_CASE("swings that come ever faster end at rest if nothing would be left of them") {
  const std::string relay = model_file("x'=v; v'=-sign(x)-v", "x=1, v=0");
  const Result result = run_file(relay, "--until 200");
  check_end(result, {{"x", 0}, {"v", 0}});
  CHECK_THAT(result.notes, contains("too many to follow"));
  CHECK_THAT(run_file(relay, "--until 65").notes, contains("ever faster"));
}

TEST_CASE("hazard: what a reset does in proportion to the impulse goes on during rest") {
  const auto ball = [](const std::string& more, const std::string& reset) {
    return model_file("y'=v; v'=-10" + more, "y=5, v=0, u=8",
                      "{name='b', when='y<0', set='v=-v/2; u=" + reset + "'}");
  };
  check_every_way(ball("", "u+0.15*v"), "--until 5", {{"u", 3}});
  check_every_way(ball("; u'=0", "u-0.15*abs(v)"), "--until 5", {{"u", 3}});
  // Friction stops at no slip, and holds against a weaker force.
  for (const char* friction :
       {"u+0.15*v*sign(u)", "max(0,u+0.15*v)", "u-sign(u)*min(abs(u),0.15*abs(v))"})
    check_every_way(ball("", friction), "--until 10", {{"u", 0}});
  check_every_way(ball("; u'=0.5", "u+0.15*v*sign(u)"), "--until 20", {{"u", 0}});
  // A state that only records the impact is not driven.
  check_every_way(ball("; u'=0", "v"), "--until 5", {{"u", 0}});
  check_every_way(
      model_file("x'=2", "x=0, spill=0", "{name='a', when='x>1', set='x=1; spill=spill+x-1'}"),
      "--until 3", {{"x", 1}, {"spill", 5}});
}

TEST_CASE("hazard: a start within the motion's own error of a wall") {
  const std::string start = " y=-4.706343475124426e-15 v=0.1909859317102744 --until 200";
  const std::string table = "s=1.2/(2*pi)^2*sin(2*pi*t)";
  const std::string ball = model_file("y'=v; v'=-1; " + table, "y=0, v=0",
                                      R"({name='b', when='y<s', set="v=s'-(v-s')/2"})");
  const Result result = run_file(ball, start);
  check_end(result, {{"y", 0}, {"v", 1.2 / (2 * pi)}});
  CHECK_THAT(times_of(result, "b:release").at(0), near(std::asin(1 / 1.2) / (2 * pi), 1e-10));
  check_every_way(ball, start.substr(0, start.size() - 2), {{"y", 0}, {"v", 1.2 / (2 * pi)}});
  check_end(run_file(mechanism_file("y", "vy^2/2 - y", "{name='b', gap='y - s', restitution=0.5}",
                                    "equations='" + table + "'"),
                     "y=-4.706343475124426e-15 vy=0.1909859317102744 --until 2"),
            {{"y", 0}});

  for (const Result& inside : in_every_way(ball, "y=-0.001 --until 2")) {
    check_end(inside, {{"y", -2.001}, {"events", 0}});
    CHECK_THAT(inside.notes, contains("event b is true from the start"));
  }
  CHECK(run_file(ball, "y=-0.001 v=1 --until 3").notes.empty());
}

TEST_CASE("hazard: a guard that is true only at a jump") {
  const auto kicks = [](const std::string& when) {
    return model_file("x'=-x", "x=0", "{name='a', when='" + when + "', set='x=x+1'}");
  };
  const double sum = std::exp(-0.1) * (1 - std::exp(-2)) / (1 - std::exp(-0.25));
  for (const char* when : {"mod(t,0.25)==0", "mod(t,0.25)<=0", "mod(-t,0.25)==0", "floor(4*t)==4*t",
                           "abs(sign(sin(4*pi*t)))<0.5"})
    check_every_way(kicks(when), "--until 2.1", {{"events", 8}, {"x", sum}});
  check_every_way(kicks("mod(t,0.1)==0"), "--until 0.7", {{"events", 7}});
  for (const char* never : {"mod(t,0.25)<0", "mod(t,0.25)>=0.25", "abs(t-1)<=0"})
    check_every_way(kicks(never), "--until 2.1", {{"events", 0}});
}

TEST_CASE("hazard: an elastic ball in a closing gap") {
  const std::string text = GENERATE(
      mechanism_file("x", "vx^2/2", "{name='left', gap='x'}, {name='right', gap='1-t-x'}"),
      model_file(
          "x'=vx; vx'=0", "x=0, vx=0",
          "{name='left', when='x<0', set='vx=-vx'}, {name='right', when='x>1-t', set='vx=-2-vx'}"));
  const Files::Texts files{{"m.toml", text}};
  for (const char* words :
       {"run m.toml x=0.5", "run m.toml x=0.5 --digits 25", "sweep m.toml x=0.4:0.6:3"}) {
    const Result result = study(fmt::format("{} vx=1 --until 2", words), files);
    CHECK(result.status() == "failed");
    CHECK_THAT(result.notes, contains("at t = 0.999"));
    CHECK_THAT(result.notes, contains("left, right"));
  }
}

TEST_CASE("collisions that look like a pile-up and then end are all counted") {
  // Galperin's billiards count the digits of pi.
  const Result result =
      study("run m.toml a=1 b=2 vb=-1 --until 100",
            {{"m.toml", mechanism_file("a b", "(va^2 + 1e10*vb^2)/2",
                                       "{name='wall', gap='a'}, {name='hit', gap='b-a'}")}});
  check_end(result, {{"events", 314'159}});
}

TEST_CASE("a stack of twelve balls comes to rest") {
  std::string names = "y0";
  std::string lagrangian = "vy0^2/2 - g*y0";
  std::string contacts = "{name='floor', gap='y0', restitution=0.9}";
  std::string start = "y0=0.5";
  for (int i = 1; i < 12; ++i) {
    names += fmt::format(" y{}", i);
    lagrangian += fmt::format(" + vy{0}^2/2 - g*y{0}", i);
    contacts +=
        fmt::format(", {{name='c{0}', gap='y{0} - y{1} - 0.1', restitution=0.9}}", i, i - 1);
    start += fmt::format(" y{}={}", i, 0.5 + 0.6 * i);
  }
  const Result result = study("run m.toml --until 200 " + start,
                              {{"m.toml", mechanism_file(names, lagrangian, contacts)}});
  check_end(result, {{"y0", 0}, {"y11", 1.1}, {"vy11", 0}, {"events", infinity}});
}

TEST_CASE("a loose tolerance keeps a curved guard on its surface") {
  const std::string text = model_file("x'=cos(t)", "x=0",
                                      "{name='in', in='a', when='x*exp(x)>0.5', goto='b'}, "
                                      "{name='out', in='b', when='x*exp(x)<0.5', goto='a'}",
                                      "mode.a={}\nmode.b={}");
  const std::string tolerance = GENERATE("1e-4", "1e-8", "1e-12");
  check_every_way(text, "--until 62.8 --tolerance " + tolerance, {{"events", 20}});
}

TEST_CASE("an event that a jump sets off acts once") {
  check_every_way(model_file("x'=v; v'=0", "x=0, v=1",
                             "{name='a', at=1, set='x=5'}, {name='b', when='x==3', set='v=v/2'}"),
                  "--until 2", {{"events", 2}, {"x", 5.5}});
}

TEST_CASE("a reset that leaves a state on its guard by chance is no clamp") {
  check_every_way(model_file("x'=0", "x=0", "{name='a', when='x+sin(t)>0.5', set='x=0'}"),
                  "--until 2", {{"events", 1}, {"x", 0}});
}

TEST_CASE("a reset that stops a state on its guard by chance is no rest") {
  // The floor starts to rise under a body that the reset only ever brings to a halt.
  check_every_way(model_file("y'=v; v'=-1", "y=0, v=0", "{name='a', when='y<t^2', set='v=0'}"),
                  "--until 2", {{"events", 1}, {"y", -2}});
}

TEST_CASE("a clamp drives states that have no equation") {
  // A gear with play follows its driver, which turns back at t = pi/2.
  check_every_way(model_file("x'=cos(t)", "x=0, y=0",
                             "{name='push', when='x>y+0.2', set='y=x-0.2'}, {name='pull', "
                             "when='x<y-0.2', set='y=x+0.2'}"),
                  "--until 4", {{"y", std::sin(4) + 0.2}});
  check_every_way(model_file("a'=1", "a=0, b=0, c=0",
                             "{name='second', when='b>1', set='b=1; c=c+b-1'}, {name='first', "
                             "when='a>1', set='a=1; b=b+a-1'}"),
                  "--until 5", {{"a", 1}, {"b", 1}, {"c", 3}});
}

TEST_CASE("an assignment reads a jump on the side that the motion takes") {
  const auto check = [](const std::string& rate, const std::string& event, double expected) {
    check_every_way(model_file("a'=" + rate, "a=0.25, k=0", "{name='wrap', " + event + "}",
                               "outputs.sum='a+k'"),
                    "--until 10.5", {{"sum", expected}});
  };
  check("-1", "when='a<0', set='a=mod(a,1)'", 0.75);
  check("1", "when='a>pi', set='a=atan2(sin(a),cos(a))'", 10.75 - 4 * pi);
  check("-1", "when='a<k', set='k=floor(a)'", -10.25 - 11);
  check("-1", "when='a==0', set='k=sign(a)'", -10.25 - 1);
  check("-1", "when='a==0', set='k=if(a==0,1,2)'", -10.25 + 1);
}

TEST_CASE("a guard that dies away towards zero never fires") {
  const std::string when = GENERATE("v>=1", "v==1", "v>1");
  const std::string neuron =
      model_file("v'=max(0,t-200)+1-v", "v=0",
                 "{name='spike', when='" + when + "', stop=true}, {name='tick', at=150}");
  check_every_way(neuron, "--until 190", {{"events", 1}});
  check_every_way(neuron, "--until 210", {{"t", 200}}, 1e-6);
  const Result decay = run_file(model_file("v'=-v", "v=1", "", "outputs.log_v='log(v)'"),
                                "--until 1000 --digits 25");
  check_end(decay, {{"log_v", -1000}});
}

TEST_CASE("a slide finds the one of two switches on a surface that turns the motion") {
  const auto final_output = [](const std::string& saturated) {
    return run_file(
        model_file("y'=-y+min(1,w); w=2*(0.9-y)+5*I; I'=if(" + saturated + ",0,0.9-y)", "y=0, I=0"),
        "--until 3")("y");
  };
  CHECK_THAT(final_output("abs(w)>1"), near(final_output("w>1"), 1e-12));
}

TEST_CASE("only a stiff model is called stiff") {
  const auto notes = [](const std::string& equations, const std::string& events) {
    return study("run m.toml --until 1000 --max-events 1",
                 {{"m.toml", model_file(equations, "x=1, v=0", "{name='end', at=4}" + events)}})
        .notes;
  };
  CHECK_THAT(notes("x'=-2e5*(x-cos(t)); v'=0", ""), contains("stiff: the equation of x"));
  CHECK(notes("x'=v; v'=-1e9*x-1e1*v", "").empty());
  CHECK(notes("x'=1e-6*cos(3e4*t); v'=0", "").empty());
  CHECK(notes("x'=-x; v'=sign(sin(1e5*t))-v", "").empty());
}

}  // namespace carom::test
