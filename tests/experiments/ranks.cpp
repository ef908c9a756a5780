// Three ranks of Open MPI on this machine.
#include "tests/support/catch.hpp"
#include "tests/support/long_study.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {
namespace {

// Shared memory and loopback alone, and nothing that a container forbids. Each launcher has a
// temporary folder of its own, since those of parallel tests would race to make the same one.
const std::string start =
    long_study + "mpirun=(timeout 200 '" CAROM_MPIEXEC "' --quiet --oversubscribe)" + R"sh(
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 TMPDIR=$(dirname "$PWD")
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  export OMPI_MCA_btl_vader_backing_directory=$TMPDIR OMPI_MCA_oob_tcp_if_include=lo
  three=("${mpirun[@]}" -n 3)
  # Runs carom on three ranks in `b`, and signals one of them once work is saved.
  stop_rank() {
    (mkdir -p b; cd b; signal=$1 rank=$2; shift 2; before=$(states)
     "${three[@]}" sh -c 'echo $$ >../pid$OMPI_COMM_WORLD_RANK; exec "$@"' - carom "$@" >out 2>err &
     await_save "$before"; kill -"$signal" $(<../pid$rank); wait $!; echo -n "$? ")
  }
)sh";

}  // namespace

TEST_CASE("three ranks do as one process does") {
  const auto [words, status] = GENERATE(table<std::string, std::string>({
      {"sweep chain e=0.2:1:200000", "0"},
      {"sweep chain e=0.2:1:3000 --format npy --threads 2", "0"},
      {"sweep ball e=0.2:0.8:40 --trajectory path.json --every 0.1 -o rows.txt --plot e.svg", "0"},
      {"sweep chain e=1 left=1 right=1 v0=1:2:9 --max-events 40000 --events hits.npy", "0"},
      {"sample chain 'e=normal(0.9,0.06)' -n 2000 --digits 20 -o rows.csv --final end.csv", "1"},
      {"solve chain e=0.3:1 --target 'v4 = v0/2'", "0"},
      {"script $SOURCE/experiments/scripts/galperin.toml", "0"},
      {"run chain e=0.2 --events hits.csv", "0"},
      {"sweep chain e=0:2:5 -o rows.csv", "2"},
      {"sweep chain e=0.2:1:1e6 -o /dev/full", "1"},
      {"--version", "0"},
  }));
  CAPTURE(words);
  const Shell shell;
  const Finished result = shell.run(start + "words=(" + words + R"()
    results a carom "${words[@]}"
    results b "${three[@]}" carom "${words[@]}"
    diff -r a b | head -c 2000)");
  CAPTURE(result.out);
  CHECK(result.out.empty());
  CHECK(shell.read("b/status") == status + "\n");
}

TEST_CASE("only rank 0 needs the input files") {
  const Shell shell;
  const Finished result = shell.run(start + R"(
    mkdir a b; carom show ball --source >a/mine.toml; (echo e; seq 0.1 0.01 0.8) >a/cases.csv
    words=(carom sweep mine.toml --cases cases.csv)
    cmp <(cd a; "${words[@]}") \
        <("${mpirun[@]}" -n 1 --wdir $PWD/a "${words[@]}" : -n 2 --wdir $PWD/b "${words[@]}") &&
      carom script $SOURCE/experiments/scripts/galperin.toml -o kept &&
      "${three[@]}" carom replay kept)");
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("Every hash matches"));
}

TEST_CASE("ranks that are given different commands refuse") {
  const Finished result = Shell().run(
      start + R"("${mpirun[@]}" -n 1 carom sweep chain e=0,1 : -n 2 carom sweep chain e=0.5,1)");
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("different commands"));
}

TEST_CASE("three ranks that are killed resume to the same bytes") {
  const Shell shell;
  const Finished result = shell.run(start + R"(
    study=(sample chain 'e=normal(0.9,0.06)' -n 40000 --digits 20 -q -o rows.npy --events hits.csv)
    results a carom "${study[@]}"
    stop_rank KILL 0 "${study[@]}" --threads 1
    stop_rank TERM 2 "${study[@]}" --threads 1 --resume
    grep -c 'runs are kept' b/err
    results b "${mpirun[@]}" -n 2 carom "${study[@]}" --resume
    diff -rq a b)");
  CHECK(result.out == "137 130 1\n");
}

TEST_CASE("nobody waits for a rank that has died") {
  const Finished result =
      Shell().run(start + "stop_rank KILL 1 sweep chain e=0.8:1:1e9 --digits 20 -o rows.csv");
  CHECK(result.out == "137 ");
}

}  // namespace carom::test
