// How runs are divided among threads and ranks, where that needs no MPI.
#include "experiments/studies/chunk_sizes.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {

TEST_CASE("chunks fill the lanes and a small study still reaches every thread") {
  constexpr std::size_t lanes = 32;
  ChunkSizes sizes(100'000, 10, lanes, 4);
  CHECK(sizes.next(100'000) == lanes);
  sizes.learn(lanes, {.seconds = 0.05});
  CHECK(sizes.next(100'000) >= 8 * lanes);
  CHECK(sizes.next(40) == lanes);
  CHECK(sizes.next(5) == 5);
  sizes.learn(lanes, {.seconds = 30});
  CHECK(sizes.next(100'000) == lanes);
  CHECK(sizes.ahead(100'000) == 1);
  CHECK(ChunkSizes(40, 10, lanes, 4).next(40) == 10);
}

TEST_CASE("a Slurm batch script is no launcher") {
  const Finished result = Shell().run(
      "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=4 LD_DEBUG=files carom sweep chain e=1,0.2 "
      "--columns collisions");
  CHECK(result.out == "e,collisions\n1,3\n0.2,13\n");
  CHECK_THAT(result.err, !contains("libmpi") && !contains("alone"));
}

TEST_CASE("ranks without MPI leave the work to rank 0") {
  const Shell shell;
  shell.run("cp $(command -v carom) ../without-module");
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$rank carom", "--mpi=pmix"},
           {"OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=$rank ../without-module",
            "without MPI"}}) {
    const Finished result = shell.run("set -e; for rank in 0 1; do " + command +
                                      " sweep chain e=1,0.2 -o $rank.csv; done");
    CHECK(result.status == 0);
    CHECK_THAT(result.err, contains(message));
    CHECK(shell.listing() == "0.csv");
  }
  shell.run("CAROM_ALONE=1 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 carom run chain -o 1.csv");
  CHECK(shell.listing() == "0.csv 1.csv");
}

}  // namespace carom::test
