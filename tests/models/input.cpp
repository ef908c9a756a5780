#include "models/input/error.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/studies.hpp"

namespace carom::test {
namespace {

Result from_file(const std::string& text) {
  return study("run chain spheres=s.csv", {{"s.csv", text}});
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const Result clean = study("run chain position=[0,2.5] velocity=[1.5,-0.25] mass=[1,2]");
  const std::string text = GENERATE(
      "# x v mass\n0  1.5 1\n2.5 -0.25 2\n", ",x,v,mass,Remarks\n0,0,1.5,1,fast\n1,2.5,-0.25,2,\n",
      "x,v,mass\n0,1.5,1\n2.5,-0.25,2\n", "x,v,mass\r\n0,1.5,1\r\n2.5,-0.25,2",
      "x,v,mass\r0,1.5,1\r2.5,-0.25,2\r", "sep=;\nX; V; Mass\n0;1,5;1\n;;\n2,5;−0,25;2\n\n",
      "My \"two\" spheres\n\nmass\tx\tv\t\n1\t0\t1.5\t\n2\t2.5\t-0.25\t\n",
      "# a \"note\n\"x\",\"v\",\"mass\"\n\"0\",\"+1.5\",\"1.0\"\n# more\n2.5E+00,-0.25,2\n");
  CAPTURE(text);
  CHECK(identical(from_file(text).rows.table, clean.rows.table));
}

TEST_CASE("a table that is wrong or ambiguous is refused with its place") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "s.csv: the file is empty"},
      {"x,v\n", "no rows"},
      {"x,v\n#DIV/0!,1\n2,0\n", "line 2, column x"},
      {"x,v\n0,(1)\n", "may be a negative number"},
      {"x,v,radius\n0,1,2\n", "unknown column 'radius'"},
      {"0,1\n2,0\n", "no header"},
      {"x,mass\n0,1\n", "'v' is missing"},
      {"x,v,mas\n0,1,1\n", "line 1: unknown column 'mas'; did you mean 'mass'?"},
      {"x,v,x\n0,1,1\n", "twice"},
      {"x,v\n0,1\n2,\n", "line 3, column v: the cell is empty"},
      {"x,v\n0,1\n2,fast\n", "line 3, column v: 'fast'"},
      {"x,v\n0,1\n2,0,5\n", "decimal comma"},
      {"x;v\n0;1\n1,234;0\n", "thousands"},
      {"x;v\n0;0,5\n1.234;0\n", "one decimal mark"},
      {"x,v,mass\n0,1,0\n", "line 2, column mass: mass must be above 0"},
      {"x,v\n0,1\n0.5,0\n", "spheres 1 and 2 overlap by 0.5"},
      {"x,v\n5,1\n0,0\n", "out of order"},
  }));
  CHECK_THROWS_WITH(from_file(text), contains(message));
}

TEST_CASE("a bad setting is refused with its cause") {
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"run chian", "did you mean 'chain'?"},
      {"run chain e=1.5", "e must be from 0 to 1, not 1.5"},
      {"run chain e=0,5", "decimal mark"},
      {"sweep chain e=0,5", "decimal mark"},
      {"run chain e=nan", "not a finite number"},
      {"run chain e=0.1 e=0.2", "twice"},
      {"run chain mass=[1,0]", "element 2: mass must be above 0"},
      {"run chain mas=1", "did you mean 'mass'?"},
      {"run chain mass.0=1", "counted from 1"},
      {"run chain mass.5=1", "no mass.5"},
      {"run chain n=3 mass=[1,2]", "mass gives 2 sphere(s), but n gives 3"},
      {"run chain n=2.5", "whole"},
      {"run chain n=1e12", "from 1 to"},
      {"run chain law=clutser", "did you mean 'cluster'?"},
      {"run chain law=tc", "needs the time tc"},
      {"run chain gap=1 position=[0,3]", "gap has no effect"},
      {"run chain --columns colisions", "did you mean 'collisions'?"},
      {"sweep chain e=0:1", "FROM:TO:COUNT"},
      {"sweep chain e=0:2:3", "e must be from 0 to 1"},
      {"sweep chain e=0:1:5:log", "neither may be 0"},
      {"sweep chain n=2:5:3", "whole"},
      {"sweep chain e=0:1:1e7 v0=0:1:1e7", "more than"},
      {"sample chain e=nromal(0.5,0.1)", "did you mean 'normal'?"},
      {"sample chain e=normal(0.5,-1)", "negative"},
      {"solve chain e=0.3:1", "--target"},
      {"solve chain e=0.3:1 --target v4<1", "one equation"},
      {"solve chain e=0.3:1 --target v4=w0", "did you mean 'v0'?"},
  }));
  CAPTURE(command);
  CHECK_THROWS_WITH(study(command), contains(message));
}

}  // namespace carom::test
