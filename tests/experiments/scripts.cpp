#include <algorithm>
#include <fstream>

#include "tests/support/catch.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {
namespace {

constexpr const char* start = "model = 'chain'\n[[study]]\nname = 'a'\n";

}  // namespace

TEST_CASE("the C12 script meets every expectation and replays") {
  const Shell shell;
  const Finished script = shell.run("carom script $SOURCE/experiments/scripts/c12.toml -o c12");
  CHECK(script.status == 0);
  CHECK(script.err.empty());
  const std::string report = shell.read("c12/report.html");
  CHECK_THAT(report, contains("27 of 27 met"));
  CHECK_THAT(report, contains("<svg"));
  CHECK(shell.run("carom replay c12 --threads 1").status == 0);
}

TEST_CASE("the Galperin script meets every expectation", "[.slow]") {
  CHECK(Shell().run("carom script $SOURCE/experiments/scripts/galperin.toml").status == 0);
}

TEST_CASE("the script of the thresholds meets every expectation", "[.slow]") {
  CHECK(Shell().run("carom script $SOURCE/experiments/scripts/thresholds.toml").status == 0);
}

TEST_CASE("the scripts of the spheres meet every expectation", "[.slow]") {
  const std::string name = GENERATE("equation-of-state", "cooling", "vibrated-layer");
  CHECK(Shell().run("carom script $SOURCE/experiments/scripts/" + name + ".toml").status == 0);
}

TEST_CASE("the scripts of equation models meet every expectation", "[.slow]") {
  const std::string name = GENERATE("planets", "cannon", "event-location", "bifurcation");
  const Finished result = Shell().run("carom script $SOURCE/experiments/scripts/" + name +
                                      ".toml -o out && carom replay out");
  CAPTURE(name, result.err);
  CHECK(result.status == 0);
}

TEST_CASE("the scripts of the mechanisms meet every expectation and are animated", "[.slow]") {
  const std::string name = GENERATE("tumbling-toy", "double-pendulum", "woodpecker");
  const Shell shell;
  const Finished result = shell.run("carom script $SOURCE/experiments/scripts/" + name +
                                    ".toml -o out && carom replay out");
  CAPTURE(name, result.err);
  CHECK(result.status == 0);
  CHECK(shell.read("out/report.html").find("<figure class=\"player\">") != std::string::npos);
}

TEST_CASE("replay needs the manifest alone and notices a change") {
  const Shell shell;
  shell.write("s.csv", "\xEF\xBB\xBFx,v\r\n0,1\r\n3,0\r\n");
  shell.write("s.toml",
              std::string(start) + "sweep = { spheres = 's.csv', e = '0.2,0.4', mass.2 = 3 }\n");
  CHECK(shell
            .run("carom script s.toml && mv results/s/manifest.json . && rm -r s.* results && "
                 "carom replay .")
            .status == 0);
  const Finished changed =
      shell.run("sed -i 's/3,0/4,0/' manifest.json && carom replay manifest.json");
  CHECK(changed.status == 1);
  CHECK_THAT(changed.out, contains("a.csv  DIFFERS"));
  CHECK(shell.run("echo '{}' >manifest.json; carom replay .").status == 2);
}

TEST_CASE("a missed expectation gives status 1") {
  const Shell shell;
  shell.write("s.toml", std::string(start) +
                            "run = { e = 1 }\nexpect = [{ column = 'collisions', value = 4 }]\n");
  const Finished result = shell.run("carom script s.toml -o out");
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("collisions is 3, but 4 was expected"));
  CHECK_THAT(shell.read("out/report.html"), contains("0 of 1 met"));
}

TEST_CASE("a mistake in a script is placed before anything runs") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"swep = {}", "s.toml, line 4, column 1: unknown key 'swep'; did you mean 'sweep'?"},
      {"run = { e = 2 }", "study 'a': e=2"},
      {"run = { e = 0,5 }", "line 4"},
      {"run = {}\nsweep = {}", "exactly one"},
      {"run = {}\ntarget = 'v4 = 1'", "solve alone"},
      {"run = {}\nplot = [{ x = 't', y = 'v9' }]", "no column 'v9'"},
      {"run = {}\nexpect = [{ column = 't' }]", "'value' is missing"},
      {"run = {}\nevents = '../e.csv'", "cannot name a file"},
      {"run = {}\n[[study]]\nname = 'A'\nrun = {}", "twice"},
  }));
  const Shell shell;
  shell.write("s.toml", start + text);
  const Finished result = shell.run("carom script s.toml");
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains(message));
  CHECK(shell.listing() == "s.toml");
}

TEST_CASE("a script's text stays text in the report and in gnuplot") {
  const Shell shell;
  const std::string hostile = R"("<b>&'\\' `touch made` @x\n!touch made")";
  shell.write("s.toml", "title = " + hostile + "\n" + start +
                            "run = {}\nplot = [{ x = 't', y = 'v1', title = " + hostile + " }]\n");
  CHECK(shell.run("carom script s.toml -o out").err.empty());
  CHECK(shell.listing() == "out s.toml");
  CHECK_THAT(shell.read("out/report.html"), !contains("<b>") && contains("`touch made`"));
  CHECK_THAT(shell.read("out/a.svg"), contains("`touch made`"));
}

TEST_CASE("without gnuplot the data are written and one line says why") {
  const Shell shell;
  shell.write("s.toml", std::string(start) +
                            "run = {}\nplot = [{ x = 't', y = 'v1' }, { x = 't', y = 'v2' }]\n");
  const Finished result =
      shell.run("program=$(command -v carom); PATH=/none $program script s.toml -o out");
  CHECK(result.status == 0);
  CHECK(result.err == "carom: no figures: gnuplot is not installed, or is not on PATH\n");
  CHECK(shell.listing("out") == "a-events.csv a-trajectory.csv a.csv manifest.json report.html");
}

}  // namespace carom::test
