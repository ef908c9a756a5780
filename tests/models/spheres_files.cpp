#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {

TEST_CASE("a run goes on from a checkpoint bit for bit") {
  const std::string settings =
      GENERATE("n=100 mass=[1,2] diameter=[1,1.5] warmup=2",
               "n=100 e=0.8 law=tc tc=0.01 thermostat=2 g=1 --seed 18446744073709551615",
               "dim=2 n=50 box=[8,20] boundary=[periodic,walls] g=9 e=0.1 floor_amplitude=0.1 "
               "floor_frequency=0.7",
               "dim=2 n=100 packing=0.7 e=0.2",
               "n=60 boundary=[open,walls,periodic] law=viscoelastic e=0.5");
  const std::string stop = GENERATE("--until 3.3", "--max-events 77");
  const Shell shell;
  const Finished result = shell.run(fmt::format(R"(set -e -f
carom run spheres {0} --until 9 --final whole.csv --checkpoint whole.xyz -o whole
carom run spheres {0} {1} --checkpoint half.xyz -o half
carom run spheres restart=half.xyz --until 9 --final rest.csv --checkpoint rest.xyz -o rest --simd none
cmp whole rest; cmp whole.csv rest.csv; cmp whole.xyz rest.xyz)",
                                                settings, stop));
  CAPTURE(settings, stop, result.out, result.err);
  CHECK(result.status == 0);
}

TEST_CASE("a checkpoint of format 1 opens, and one of a later format says so") {
  // Two disks that have just met, in the narrow box where they do so at 1/4 + k/2.
  const Shell shell;
  const Finished result = shell.run(
      "carom run spheres restart=$SOURCE/tests/models/reference/checkpoint-1.xyz --until 10 "
      "--columns collisions,energy");
  CHECK(result.out == "collisions,energy\n20,0.5\n");
  CHECK_THAT(shell
                 .run("sed s/carom_checkpoint=1/carom_checkpoint=2/ "
                      "$SOURCE/tests/models/reference/checkpoint-1.xyz >new.xyz\n"
                      "carom run spheres restart=new.xyz --until 10")
                 .err,
             contains("has the checkpoint format 2"));
}

TEST_CASE("the final state starts another run of spheres") {
  const std::string form = GENERATE("csv", "xyz");
  const std::string box = GENERATE("", "boundary=walls");
  const std::string dim = GENERATE("2", "3");
  const Finished result = Shell().run(fmt::format(R"(set -e
carom run spheres n=200 dim={2} {1} --max-events 999 --final a.{0} -o /dev/null
carom run spheres particles=a.{0} {1} --until 0 --final b.{0} -o /dev/null
cmp <(tail -200 a.{0}) <(tail -200 b.{0}))",
                                                  form, box, dim));
  CAPTURE(form, box, dim, result.out, result.err);
  CHECK(result.status == 0);
}

TEST_CASE("ASE reads both formats of trajectory, and writes a start") {
  const Shell shell;
  shell.write("check.py", R"(
import sys, ase.io, numpy as np
from ase.calculators.lammps import convert
table = np.genfromtxt("path.csv", delimiter=",", names=True).reshape(5, 100)
dim = int(sys.argv[1])
def vectors(rows, stem):
    return np.stack([rows[stem + a] if k < dim else 0 * rows["x"] for k, a in enumerate("xyz")], 1)
for name, form in ("path.xyz", "extxyz"), ("path.dump", "lammps-dump-text"):
    frames = ase.io.read(name, ":", format=form)
    assert len(frames) == 5
    for atoms, rows in zip(frames, table):
        assert np.array_equal(atoms.positions, vectors(rows, ""))
        assert list(atoms.cell.lengths()[:2]) == [30, 20] and list(atoms.pbc[:2]) == [True, False]
        if form == "extxyz":
            assert np.allclose(atoms.get_velocities(), vectors(rows, "v"), rtol=1e-14, atol=0)
            assert np.array_equal(atoms.arrays["radius"], rows["radius"])
            assert atoms.info["Time"] == rows["t"][0]
        else:
            assert np.allclose(atoms.get_velocities(), convert(vectors(rows, "v"), "velocity", "metal", "ASE"))
            assert np.array_equal(atoms.numbers, 2 * rows["radius"])
pair = ase.Atoms("H2", [[1, 1, 1], [4, 1, 1]], masses=[1, 3], momenta=[[2, 0, 0], [0, 0, 0]], cell=[9, 9, 9], pbc=True)
ase.io.write("pair.xyz", pair)
)");
  const bool flat = GENERATE(true, false);
  const Finished result =
      shell.run(fmt::format(R"(set -e -f
for form in csv xyz dump; do
  carom run spheres n=100 {} diameter=[1,2] mass=[1,3] --until 2 --every 0.5 --trajectory path.$form -o /dev/null
done
/usr/bin/python3 check.py {}
carom run spheres particles=pair.xyz diameter=1 --until 2 --events - | cut -d, -f1,9,15)",
                            flat ? "box=[30,20] boundary=[periodic,walls]"
                                 : "box=[30,20,4] boundary=[periodic,walls,periodic]",
                            flat ? 2 : 3));
  CAPTURE(result.err);
  CHECK(result.out == "t,vxi,vxj\n1,-1,1\n");
}

TEST_CASE("particle files read the same however they are saved") {
  const auto [name, text] = GENERATE(table<std::string, std::string>(
      {{"a.csv", "Two disks\r\n\r\nX;Y;VX;VY;Diameter\r\n1;1;1,5;0;1\r\n;;;;\r\n5;1;0;0;1\r\n"},
       {"a.txt", "# x y vx vy radius\n1 1 1.5 0 0.5\n5 1 0 0 0.5\n"},
       {"a.xyz",
        "\r\n2\r\nproperties=Species:S:1:Pos:R:3:Velo:R:3:Radius:R:1 note=\"a = b\"\r\nA\t1 1 0  "
        "1.5 0 0 0.5\r\n\r\nA 5 1 0 0 0 0 .5\r\n\r\n"},
       {"a.extxyz",
        "1\nfirst\nA 0 0 0\n2\nProperties=pos:R:2:vel:R:2:radius:R:1\n1 1 1.5 0 0.5\n5 1 0 0 "
        "0.5"}}));
  CHECK(study("run spheres boundary=open particles=" + name, {{name, text}})("t") == 2);
}

TEST_CASE("what a particle file leaves out comes from the settings") {
  const std::string run = "run spheres particles=a box=9 diameter=1 mass=2 --until 0";
  CHECK(study(run, {{"a", "1\nProperties=pos:R:2:momenta:R:2\n1 1 4 0"}})("energy") == 4);
  CHECK_THAT(study(run + " temperature=3", {{"a", "x,y\n1,1\n5,5"}})("energy"), near(3, 1e-14));
}

TEST_CASE("bad particle files are refused with their rows") {
  const std::string head = "x,y,vx,vy,radius\n";
  const std::string frame =
      "2\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=pos:R:3:velo:R:3:radius:R:1\n1 1 1 0 0 0 0.5\n";
  const auto [text, settings, message] = GENERATE_COPY(table<std::string, std::string, std::string>(
      {{head + "1,1,0,0,0.5\n5,5,0,0,0.5\n\n1.9,1,0,0,0.5", "box=9",
        "rows 1 and 3 (lines 2 and 5): the bodies overlap by 0.1"},
       {head + "0.2,1,0,0,0.5\n8.9,1,0,0,0.5", "box=9", "rows 1 and 2"},
       {head + "1,1,0,0,0.5\n9.5,1,0,0,0.5", "box=9",
        "row 2 (line 3): the body is outside the box"},
       {head + "1,0.4,0,0,0.5", "box=9 boundary=walls",
        "its y is 0.4, and must be from 0.5 to 8.5"},
       {head + "1,1,0,0,-1", "box=9", "line 2, column radius: it must be above 0"},
       {head + "1,1,0,0,0.5", "", "does not give the size of the box"},
       {head + "1,1,0,0,0.5", "box=9 dim=3", "the column 'z' is missing"},
       {head + "1,1,0,0,0.5", "box=9 n=5", "n has no effect"},
       {"x,y,vx,radius\n1,1,0,0.5", "box=9", "the column 'vy' is missing"},
       {"x,y,vx,vy\n1,1,0,0", "box=9", "the column 'radius' is missing"},
       {frame, "", "the file ends before the 2 bodies"},
       {frame + "1 1 1.5 0 0 0 0.5", "", "rows 1 and 2 (lines 3 and 4)"},
       {frame + "4 4 4 0 0 0", "", "line 4: it has 6 columns, but Properties names 7"},
       {frame + "4 4 4 0 0 0 1", "dim=2", "z and vz must be 0"},
       {"1\nplain\nAr 0 0 0", "", "this is plain XYZ"},
       {"x,y,radius\n1,1,0.5", "box=9", "has no velocities: add them, or set temperature"},
       {"1\nProperties=pos:R:2:momenta:R:2\n1 1 4 0", "box=9 diameter=1",
        "has momenta but no masses"},
       {"1\nProperties=pos:R:2:momenta:R:2:velo:R:2:masses:R:1\n1 1 4 0 1 0 2", "box=9 diameter=1",
        "line 3: its velocity and its momentum disagree"}}));
  CHECK_THROWS_WITH(study("run spheres particles=a --until 1 " + settings, {{"a", text}}),
                    contains(message));
}

TEST_CASE("bad settings of spheres are refused") {
  const auto [settings, message] = GENERATE(table<std::string, std::string>(
      {{"packing=0.75", "a packing of 0.75 cannot be reached: the densest is 0.7405"},
       {"packing=0.72 n=200", "a packing of 0.72 cannot be reached"},
       {"packing=0.9 n=200 diameter=[1,1.2]", "jam when placed at random"},
       {"n=10 packing=0.1 box=9", "any two set the third"},
       {"diameter=[1,2] mass=[1,2,3]", "diameter has 2 elements, but there are 3 species"},
       {"dim=3 boundary=[walls,open]", "boundary has 2 elements, but there are 3 axes"},
       {"box=[9,9,0.5] n=3", "less than a diameter"},
       {"law=cluster", "there is no law 'cluster'"},
       {"law=tc", "needs the time tc"},
       {"floor_amplitude=1 floor_frequency=1", "the floor is a wall"},
       {"thermostat_rate=2", "no effect without thermostat"},
       {"boundary=open --rdf", "needs a volume"},
       {"--digits 20", "takes no --digits"}}));
  CHECK_THROWS_WITH(study("run spheres --until 1 " + settings), contains(message));
  CHECK_THROWS_WITH(study("run spheres"), contains("give --until or --max-events"));
  CHECK_THROWS_WITH(study("run chain --rdf"), contains("chain has no --rdf"));
}

}  // namespace carom::test
