#include <algorithm>

#include "experiments/output/output_file.hpp"
#include "experiments/resume/saved_work.hpp"
#include "experiments/studies/study.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/long_study.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {

TEST_CASE("a study that is stopped twice ends with the same bytes") {
  const auto [signal, statuses] =
      GENERATE(table<std::string, std::string>({{"KILL", "137 137 "}, {"INT", "130 130 "}}));
  const Shell shell;
  const Finished result = shell.run(long_study + "signal=" + signal + R"(
    study+=(-o rows.json --events events.npy --final final.txt --plot v4.svg)
    results a carom "${study[@]}"
    stop $signal carom "${study[@]}" --threads 1
    stop $signal carom "${study[@]}" --threads 1 --resume
    results b carom "${study[@]}" --threads 3 --resume
    diff -rq a b)");
  CHECK(result.out == statuses);
  CHECK(shell.read("b/status") == "1\n");
  CHECK_THAT(shell.read("b/err"), contains("more runs failed"));
  CHECK(shell.listing("b") == "err events.npy final.txt out rows.json status v4.svg");
}

TEST_CASE("saved work is refused to changed inputs and outlasts a torn write") {
  const Shell shell;
  shell.write("row.csv", "x,v\n0,1\n2,0\n4,0\n6,0\n");
  const std::string start = long_study + R"(
    sweep=(carom sweep chain spheres=../row.csv e=0.8:1:20000 --digits 20 -o rows.csv)
  )";
  REQUIRE(shell
              .run(start + R"(
    results a "${sweep[@]}" --resume
    mkdir b; echo old >b/rows.csv
    stop KILL "${sweep[@]}" --threads 1
    stop KILL "${sweep[@]}" --threads 1 --resume)")
              .out == "137 137 ");
  CHECK(shell.read("b/rows.csv") == "old\n");

  for (const auto& [change, message] : std::vector<std::pair<std::string, std::string>>{
           {"${sweep[@]/20000/20001}", "e was '0.8:1:20000' and is now '0.8:1:20001'"},
           {"${sweep[@]} --until 9", "--until was not given and is now '9'"},
           {"cp ../row.csv ../kept; echo 8,0 >>../row.csv; ${sweep[@]}",
            "the text of '../row.csv' has changed"},
           {"mv ../kept ../row.csv; ${sweep[@]} --plot a.jpg", "--plot"}}) {
    const Finished refused = shell.run(start + "cd b; " + change + " --resume");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, contains(message));
    CHECK(std::ranges::count(refused.err, '\n') == 1);
  }

  shell.run("cp -a b afresh; cp -a b lost");
  const auto ends_well = [&](const std::string& folder, const std::string& command) {
    const Finished result = shell.run(start + "cd " + folder + "; " + command);
    CHECK(result.status == 0);
    CHECK(shell.run("cmp a/rows.csv " + folder + "/rows.csv").status == 0);
    CHECK(shell.listing(folder) == "err out rows.csv");
    return result.err;
  };
  CHECK_THAT(
      ends_well("b", "truncate -s -9 $(ls -t .*.resume/*.state | head -1); ${sweep[@]} --resume"),
      contains("resuming after"));
  CHECK_THAT(ends_well("afresh", "${sweep[@]}"), contains("giving up"));
  CHECK_THAT(ends_well("lost", "sed -i 5s/done/DONE/ .*.part; ${sweep[@]} --resume"),
             contains("missing or changed"));
}

TEST_CASE("a stopped script ends with the same folder") {
  const auto [signal, status] =
      GENERATE(table<std::string, std::string>({{"KILL", "137 "}, {"TERM", "130 "}}));
  const Shell shell;
  shell.write("s.toml", R"toml(model = "chain"
    [[study]]
    name = "short"
    solve = { e = "0.3:1" }
    target = "v4 = v0/2"
    [[study]]
    name = "long"
    sample = { e = "normal(0.9,0.06)" }
    runs = 12000
    digits = 20
    plot = [{ x = "e", y = "v4" }]
    expect = [{ where = { status = "done" }, row = 3, column = "v4", value = 1, within = 1 }]
  )toml");
  const Finished result = shell.run(long_study + "signal=" + signal + R"(
    results a carom script ../s.toml -q
    stop $signal carom script ../s.toml --threads 1
    results b carom script ../s.toml -q --resume
    diff -rq a b)");
  CHECK(result.out == status);
  CHECK_THAT(shell.read("b/results/s/report.html"), contains("more runs failed"));
}

TEST_CASE("two live processes cannot share saved work") {
  const Finished result = Shell().run(long_study + R"(
    before=$(states)
    carom sweep chain e=0.8:1:1e9 --digits 20 --threads 1 -o rows.csv &
    await_save "$before"; kill -STOP $!
    carom sweep chain e=0.8:1:1e9 --digits 20 -o rows.csv --resume; echo $?
    kill -KILL $!)");
  CHECK(result.out == "2\n");
  CHECK_THAT(result.err, contains("another carom is writing 'rows.csv'"));
}

TEST_CASE("only files can be resumed") {
  const Shell shell;
  for (const std::string outputs : {"", "-o -", "-o /dev/null", "-o rows.csv --events -"}) {
    const Finished result = shell.run("carom sweep chain e=0.2,1 --resume " + outputs);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, contains("--resume needs"));
    CHECK(shell.listing().empty());
  }
}

TEST_CASE("saved work of the first release goes on with the columns that it began with") {
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch.path() / "saved";
  const SavedWork::Options resuming{true, true, [](const std::string& /*note*/) {}};
  Identity first;
  first.parts.resize(1);  // It named carom's version alone.
  SavedWork(folder, "rows.csv", first, resuming).write(0, 0, "state");
  for (int resumed = 0; resumed < 2; ++resumed) {
    SavedWork saved(folder, "rows.csv", Identity(), resuming);
    CHECK(saved.has_first_columns());
    CHECK(saved.read(0, 0) == "state");
    saved.write(0, 0, "state");
  }
  CHECK(!SavedWork(scratch.path() / "new", "rows.csv", Identity(), resuming).has_first_columns());

  Files files;
  Study study({.model = "chain", .settings = {{"n", "1"}}}, files);
  study.keep_first_columns();
  CHECK(names_of(study.columns(Stream::rows)) ==
        std::vector<std::string>{"status", "t", "collisions", "collapse_time", "x1", "v1", "energy",
                                 "momentum"});
}

}  // namespace carom::test
