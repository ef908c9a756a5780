// A large model that falls apart runs as groups, and nothing of that may show.
#include "models/hybrid/compile/compiled_model.hpp"
#include "models/input/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/equations.hpp"

namespace carom::test {
namespace {

constexpr int bodies = 18;

// The text for each body, with its number as {0}.
std::string each(std::string_view text) {
  std::string result;
  for (int i = 0; i < bodies; ++i) result += fmt::format(fmt::runtime(text), i);
  return result;
}

// Body i falls for 1 + i mod 3, so many land together. Their events are in no order of the states.
std::string balls(const std::string& equations = "", const std::string& events = "",
                  const std::string& more = "") {
  std::string bounces;
  for (int i = 0; i < bodies; ++i)
    bounces += fmt::format("{{name='b{0}', when='y{0}<0', set='v{0}=-e*v{0}'}},", 7 * i % bodies);
  return model_file(each("y{0}'=v{0}; v{0}'=-2;") + equations,
                    each("y{0}='(1+mod({0},3))^2',") + each("v{0}=0,") + "z=0", events + bounces,
                    "parameters.e=0.5\n" + more);
}

std::string blocks(const std::string& lagrangian = "", const std::string& more = "") {
  return fmt::format(
      "initial={{{} z=0}}\ncontact=[{}]\n{}\n[mechanism]\ncoordinates=[{}]\nvelocities=[{}]\n"
      "lagrangian='({})/2{}'\n",
      each("y{0}='mod({0},3)^2', u{0}={0},"),
      each("{{name='c{0}', gap='y{0}', restitution=0.5, friction=0.25, slip='u{0}'}},"), more,
      each("'x{0}','y{0}',"), each("'u{0}','v{0}',"), each("+u{0}^2+v{0}^2"),
      each("-2*y{0}") + lagrangian);
}

std::size_t parts_of(const std::string& text) {
  const Files::Texts texts{{"m.toml", text}};
  Files files(&texts);
  return hybrid::CompiledModel(hybrid::read_definition("m.toml", files)).parts.size();
}

// The same model, held together by an event that never comes.
std::string whole(std::string text) {
  const std::string tie = "{name='tie', when='" + each("+y{0}") + "+z<-1e9'},";
  const std::size_t events = text.find("event = [");
  return events != std::string::npos ? text.insert(events + 9, tie)
                                     : "event=[" + tie + "]\n" + text;
}

void check_alike(const Collector& found, const Collector& expected) {
  REQUIRE(names_of(found.columns) == names_of(expected.columns));
  REQUIRE(found.table.rows == expected.table.rows);
  for (const Column& column : found.columns) {
    for (std::size_t row = 0; row < found.table.rows; ++row) {
      const double a = found[column.name][row];
      const double b = expected[column.name][row];
      CAPTURE(column.name, row, a, b);
      if (std::isnan(a) && std::isnan(b)) continue;
      if (column.words.empty()) {
        REQUIRE((a == b || std::abs(a - b) <= 1e-9 * (1 + std::abs(b))));
      } else {
        REQUIRE(word_at(found, column.name, row) == word_at(expected, column.name, row));
      }
    }
  }
}

void check_as_whole(const std::string& text, const std::string& options) {
  CAPTURE(options);
  REQUIRE(parts_of(text) > 10);
  REQUIRE(parts_of(whole(text)) == 1);
  const Result split = run_file(text, options);
  const Result expected = run_file(whole(text), options);
  CHECK(split.notes == expected.notes);
  check_alike(split.rows, expected.rows);
  check_alike(split.events, expected.events);
  check_alike(split.trajectory, expected.trajectory);
}

}  // namespace

TEST_CASE("separate balls come to rest, and a run without an end time ends with the last") {
  const Result result = run_file(balls(), GENERATE("", "--digits 25"));
  CHECK_THAT(result("t"), near(9, 1e-9));
  for (int i = 0; i < bodies; ++i) {
    CHECK_THAT(times_of(result, fmt::format("b{}:rest", i)).at(0), near(3 * (1 + i % 3), 1e-9));
    CHECK(result(fmt::format("y{}", i)) == 0);
  }
}

TEST_CASE("groups give the rows of the whole model") {
  const std::string text =
      balls("z'=1; total=" + each("+y{0}") + "; apart=sqrt(abs(y0-y1))*e+t; own=v4'; fixed=2*e",
            "{name='b3', at=1}, {name='kick', at=2, set='v5=v5+1'},",
            "[outputs]\nsum='total'\nfar='apart+y7'\nn='count(b3)'\nhigh='peak(v3)'\n"
            "low='trough(y4+y6)'\narea='integral(y8)'\nrate=\"total'\"\nspan='integral(t)'");
  for (const char* options : {"--until 2.7 --trajectory --every 0.3", "--until 2 --digits 25",
                              "--max-events 3", "--max-events 12", "--max-events 25 --until 9"})
    check_as_whole(text, options);
}

TEST_CASE("a stop ends all groups at its instant") {
  const std::string stops =
      "{name='late', when='y9<0', stop='first'}, {name='early', when='y0<0', stop='second'},";
  check_as_whole(balls("", stops), "--until 5");
  check_as_whole(balls("", "{name='s', at=2, stop=true},"), "");
}

TEST_CASE("modes tie only the groups that they alter") {
  const std::string text =
      balls("total=" + each("+y{0}"),
            "{name='on', when='y2<5', goto='b'}, {name='lift', in='b', at=2.2, set='v1=3'},",
            "[mode.a]\nequations=\"z'=1\"\n[mode.b]\nequations=\"z'=y3; v4'=-1; only=y5\"");
  CHECK(parts_of(text) == bodies - 4);
  check_as_whole(text, "--until 2.6 --trajectory --every 0.3");
  check_as_whole(text, "--until 2.6 mode=b");
}

TEST_CASE("what reads or sets several groups ties them") {
  CHECK(parts_of(balls()) == bodies + 1);
  CHECK(parts_of(balls("", each("{{name='n', when='y{0}<0', set='z=z+1'}},"))) == 1);
  CHECK(parts_of(balls("", "", "outputs.a='peak(" + each("+y{0}") + ")'")) == 1);
  CHECK(parts_of(blocks("+v0*v1/4")) == parts_of(blocks()) - 1);
}

TEST_CASE("a definition over several groups shows the mixture of a slide") {
  check_as_whole(balls("z'=0.5-u; u=sign(z); mixed=(u+y1)^2; plain=u+y2"),
                 "--until 0.9 --trajectory --every 0.3");
}

TEST_CASE("a mechanism falls apart with its mass matrix") {
  const std::string outputs =
      "outputs={load='c0.force+c3.force', drag='c9.friction', n='count(c1)'}";
  const std::string options = "--until 2.7 --trajectory --every 0.4";
  check_as_whole(blocks("+u0*u1/4", outputs), options);
  check_as_whole(blocks("-if(x4>3,x4,0)+if(x4>3,3,0)"), options);
  check_as_whole(blocks(), "--max-events 9 --until 9");
  CHECK_THAT(run_file(blocks("-if(x4>3,1,0)"), "--until 2").notes,
             contains("Lagrangian or a momentum jumps"));
}

TEST_CASE("a sweep of groups gives the bits of its single runs") {
  const std::string text = balls("total=" + each("+y{0}"), "", "outputs.sum='total'");
  const Result sweep = study("sweep m.toml e=0.1:0.9:17 --until 5", {{"m.toml", text}});
  for (std::size_t run = 0; run < 17; ++run) {
    const Result single = run_file(text, fmt::format("e={} --until 5", sweep("e", run)));
    for (const Column& column : single.rows.columns)
      CHECK(sweep(column.name, run) == single(column.name));
  }
}

}  // namespace carom::test
