#include <algorithm>
#include <cstring>

#include "kernel/numeric/simd.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {

TEST_CASE("each format spells infinity and a missing value") {
  const Shell shell;
  const std::string sweep = "carom sweep chain e=1,0.05 --columns status,collisions,collapse_time ";
  CHECK(shell.run(sweep).out ==
        "e,status,collisions,collapse_time\n1,done,3,\n0.05,done,inf,3.5\n");
  CHECK(shell.run(sweep + "--format json").out ==
        "[\n{\"e\":1,\"status\":\"done\",\"collisions\":3,\"collapse_time\":null},\n"
        "{\"e\":0.05,\"status\":\"done\",\"collisions\":\"inf\",\"collapse_time\":3.5}\n]\n");
  CHECK_THAT(shell.run(sweep + "--format table").out, contains("0.05  done    inf         3.5\n"));

  shell.run(sweep + "-o rows.npy");
  const std::string npy = shell.read("rows.npy");
  CHECK_THAT(
      npy,
      contains(
          "[('e', '<f8'), ('status', '<U7'), ('collisions', '<f8'), ('collapse_time', '<f8'), ]"));
  const std::size_t data = npy.find('\n') + 1;
  CHECK(data % 64 == 0);
  REQUIRE(npy.size() == data + std::size_t{2} * 52);
  double count = 0;
  std::memcpy(&count, &npy[data + 36], sizeof count);
  CHECK(count == 3);
}

TEST_CASE("bad input gets one line and status 2 and harms no file") {
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"carom swep chain", "did you mean 'sweep'?"},
      {"carom script c21", "did you mean 'c12'?"},
      {"carom completion csh", "choose from bash, fish, zsh"},
      {"carom run chain --untill 3 -o old.csv", "did you mean '--until'?"},
      {"carom run chain e=2 -o old.csv", "e must be from 0 to 1"},
      {"carom run chain spheres=old.csv -o ./old.csv", "would overwrite the input"},
      {"carom run chain -o old.csv --events old.csv", "two outputs"},
      {"carom run chain -o old.csv --events no/e.csv", "folder does not exist"},
      {"carom run chain -o old.csv --plot a.jpg", ".svg, .png or .pdf"},
      {"carom run chain -o a.cvs", "did you mean 'csv'?"},
      {"carom run chain spheres=none.csv", "cannot read"},
      {"carom run chain spheres=/dev/zero", "not UTF-8"},
  }));
  CAPTURE(command);
  const Shell shell;
  shell.write("old.csv", "x,v\n0,1\n");
  const Finished result = shell.run(command);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains(message));
  CHECK(std::ranges::count(result.err, '\n') == 1);
  CHECK(shell.read("old.csv") == "x,v\n0,1\n");
  CHECK(shell.listing() == "old.csv");
}

TEST_CASE("a full disk gives status 1 and harms no file") {
  const Shell shell;
  shell.write("old.csv", "old");
  for (const char* command :
       {"ulimit -f 8; carom sweep chain e=0.2:1:5000 -o old.csv",
        "carom run chain -o old.csv --events /dev/full", "carom run chain >/dev/full"}) {
    const Finished result = shell.run(command);
    CHECK(result.status == 1);
    CHECK_THAT(result.err, contains("cannot write"));
    CHECK(shell.read("old.csv") == "old");
    CHECK(shell.listing() == "old.csv");
  }
}

TEST_CASE("Ctrl-C keeps the finished rows") {
  const Shell shell;
  const Finished result = shell.run(R"sh(
    carom sweep chain e=0.1:0.17:1e9 -o rows.csv &
    until find . -name '*.part' -size +1 | grep -q .; do sleep 0.01; done
    kill -INT $!; wait $!)sh");
  CHECK(result.status == 130);
  CHECK(shell.listing() == ".rows.csv.resume rows.csv");
  const std::string rows = shell.read("rows.csv");
  CHECK(rows.ends_with('\n'));
  CHECK_THAT(result.err,
             contains("the first " + std::to_string(std::ranges::count(rows, '\n') - 1) +
                      " runs are kept"));
}

TEST_CASE("long records come out in run order on any number of threads") {
  const Shell shell;
  const Finished result = shell.run(R"(
    for n in 1 4; do
      carom sweep chain e=1 left=1 right=1 v0=1:2:6 --max-events 15000 --threads $n --events $n.npy -o $n.csv
    done
    cmp 1.npy 4.npy && cmp 1.csv 4.csv)");
  CHECK(result.status == 0);
  CHECK_THAT(shell.read("4.npy").substr(0, 1000), contains(" 90000,)"));
}

TEST_CASE("the final state starts another run") {
  const Shell shell;
  const Finished result = shell.run(
      "carom run chain e=0.2 --until 3 --final a.csv -o /dev/null && carom run chain spheres=a.csv "
      "e=0.2 --columns collisions");
  CHECK(result.out == "collisions\n11\n");  // Of 13, with the first two by t = 3.
}

TEST_CASE("every study draws a figure in every format") {
  const Shell shell;
  const Finished result = shell.run(R"(set -e
    carom run chain e=0.2 --plot run.png
    carom sweep chain e=0.2:1:50 v0=1,2 --plot sweep.pdf
    carom solve chain e=0.3:1 --target 'v4 = v0/2' --plot solve.svg
    carom sample chain 'e=uniform(0.3,1)' --plot sample.svg)");
  CHECK(result.err.empty());
  CHECK(shell.read("run.png").starts_with("\x89PNG"));
  CHECK(shell.read("sweep.pdf").starts_with("%PDF"));
  CHECK_THAT(shell.read("solve.svg"), contains("v0/2"));
  CHECK_THAT(shell.read("sample.svg"), contains("v4"));
}

TEST_CASE("a built-in script gives the results of its file") {
  const Shell shell;
  // This one reads a model file beside it.
  const Finished result = shell.run(R"(set -e
    carom script event-location
    carom script $SOURCE/experiments/scripts/event-location.toml -o from-file
    cmp results/event-location/manifest.json from-file/manifest.json
    carom replay results/event-location)");
  CHECK(result.status == 0);
  const std::string listed = shell.run("carom scripts").out;
  CHECK_THAT(listed, contains("ARGESIM C12"));
  CHECK(listed.find("falling-body") == std::string::npos);
}

TEST_CASE("the version names the commit and the SIMD level") {
  const std::string line = Shell().run("carom --version").out;
  CHECK(line.starts_with("carom " CAROM_VERSION " (commit "));
  CHECK(line.ends_with(", SIMD " + std::string(name_of(widest_simd())) + ")\n"));
}

TEST_CASE("a file's name stays text in a spreadsheet") {
  const Shell shell;
  for (const char* name : {"=1+1", "b"}) shell.write(name, "x,v\n0,1\n");
  CHECK(shell.run("carom sweep chain spheres==1+1,b --columns collisions").out ==
        "spheres,collisions\n'=1+1,0\nb,0\n");
}

}  // namespace carom::test
