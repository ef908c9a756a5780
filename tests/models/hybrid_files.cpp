#include "kernel/symbolic/expression.hpp"
#include "models/input/error.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/equations.hpp"

namespace carom::test {

TEST_CASE("a mistake in a model file is placed") {
  const std::string start = "until = 1\ninitial = { x = 0 }\n";
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"equation = ''",
       "m.toml, line 3, column 1: unknown key 'equation'; did you mean 'equations'?"},
      {"equations = \"\"\"\n# note\nx' = 1 + gain\ngian = 2\n\"\"\"",
       "line 5, column 10: unknown name 'gain'; did you mean 'gian'?"},
      {"equations = \"x' = a; a = b; b = a\"", "circular definition: a needs b needs a"},
      {"equations = \"x' = 1; y' = 1\"", "line 3, column 22: y has no initial value"},
      {"equations = \"x' = 1; x' = 2\"", "x has two equations"},
      {"equations = \"x'' = 1\"", "second order"},
      {"equations = \"x' = (1\"", "expected ')'"},
      {"equations = \"speed = 1\"", "reserved"},
      {"[[event]]\nname = 'a'\nwhen = 'x'", "line 5, column 9: when needs one comparison"},
      {"[[event]]\nname = 'a'\nwhen = 'x = 1'", "written =="},
      {"[[event]]\nname = 'a'\nat = 1\ngoto = 'flihgt'\n[mode.flight]",
       "unknown mode 'flihgt'; did you mean 'flight'?"},
      {"[[event]]\nname = 'a'\nat = 1\nset = 'y = 1'", "'y' is none"},
      {"outputs.n = 'count(a)'", "no event 'a'"},
      {"parameters = { a = 'b', b = 'a' }", "circular"},
      {"part.p.model = 'm.toml'", "contain itself"},
  }));
  CHECK_THROWS_WITH(run_file(start + text, ""), contains(message));
}

TEST_CASE("a formula has the same bits wherever it is written") {
  const std::string formula = GENERATE(
      "sin(A)", "cos(A)", "tan(A)", "exp(A)", "log(A)", "asin(A/9)", "acos(A/9)", "atan(A)",
      "sinh(A)", "cosh(A)", "tanh(A)", "A^7", "A^-3.0", "A^0.3", "mod(100*A,0.7)", "mod(-A,0.1)",
      "atan2(-A,-1)", "abs(1-A)*pi", "if(A>=2,min(A,3),sqrt(A))");
  const auto with = [&](const std::string& operand) {
    std::string text = formula;
    for (std::size_t at = text.find('A'); at != std::string::npos; at = text.find('A'))
      text.replace(at, 1, operand);
    return text;
  };
  const std::string file =
      model_file("x'=0; d=" + with("x"), "x='a', given=0, start='" + with("a") + "'", "",
                 "parameters.a=1\noutputs={defined='d', out='" + with("x") + "'}");
  for (int i = 1; i < 40; ++i) {
    const std::string a = fmt::format("{}", 0.137 * i);
    const Result result = run_file(file, fmt::format("--until 1 a={} given={}", a, with(a)));
    CAPTURE(formula, a);
    for (const char* column : {"start", "defined", "out"})
      REQUIRE(result(column) == result("given"));
  }
}

TEST_CASE("a geometric range hits the powers of ten") {
  const Result result = study("sweep m.toml p=1e-300:1e300:1801:log --until 1",
                              {{"m.toml", model_file("x'=1", "x=0", "", "parameters.p=1")}});
  for (std::size_t i = 0; i <= 600; ++i)
    REQUIRE(result("p", 3 * i) ==
            number_from<double>(fmt::format("1e{}", static_cast<int>(i) - 300)));
}

TEST_CASE("modes share formulas only where those do not depend on the mode") {
  const Result result =
      run_file(model_file("x'=a; a=b+1; b=1; y'=a'+c; c=2", "x=0, y=0",
                          "{name='e', at=1, goto='two'}, {name='f', at=2, goto='three'}",
                          "[mode.one]\n[mode.two]\nequations='b=3*t'\n[mode.three]"),
               "--until 3");
  CHECK_THAT(result("x"), near(2 + 5.5 + 2, 1e-13));
  CHECK_THAT(result("y"), near(2 + 5 + 2, 1e-13));
}

TEST_CASE("a run without an end time ends with its last event or is refused") {
  const Result result =
      run_file(model_file("y'=v; v'=-10", "y=5, v=0", "{name='b', when='y<0', set='v=-v/2'}"), "");
  CHECK_THAT(result("t"), near(3, 1e-12));
  CHECK_THROWS_WITH(run_file(model_file("x'=1", "x=0"), ""), contains("never ends"));
}

TEST_CASE("a stiff model is named") {
  const Result result = run_file(
      model_file("x'=-1e7*(x-cos(t))", "x=1", "{name='a', at=0.1, stop=true}"), "--until 100");
  CHECK_THAT(result.notes, contains("stiff: the equation of x"));
}

TEST_CASE("random text is a model or a clear error") {
  const std::vector<std::string> pieces{
      "x",   "t",    "1",    "2.5",   "1e",      "1e999", ".", "(",  ")", ",",     "'",
      "+",   "-",    "*",    "/",     "^",       "**",    "<", "==", "=", " and ", "not ",
      "if(", "min(", "abs(", "peak(", "steps()", "pi",    ";", "#",  "y", " ",     "é"};
  std::mt19937_64 random(4);
  int accepted = 0;
  for (int i = 0; i < 4000; ++i) {
    std::string text;
    for (auto length = 1 + random() % 6; length > 0; --length)
      text += pieces[random() % pieces.size()];
    CAPTURE(text);
    try {
      run_file(i % 2 == 0 ? model_file("x'=" + text, "x=1")
                          : model_file("x'=1", "x=1", "", "outputs.a=\"" + text + "\""),
               "--until 0.01");
      ++accepted;
    } catch (const InputError& error) {
      REQUIRE_THAT(error.what(), contains("m.toml, line"));
    }
  }
  CHECK(accepted > 50);
}

TEST_CASE("planted roots of random guards are each found once") {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 300; ++trial) {
    const double unit = std::pow(10, static_cast<int>(random() % 13) - 6);
    std::string guard = trial % 2 == 0 ? "1" : fmt::format("(2+sin(3*x/{}))", unit);
    std::vector<double> crossings;
    double root = 0;
    for (auto count = 1 + random() % 4; count > 0; --count) {
      // Some are close to the last, and some on the sixteenths at which steps end.
      const auto kind = random() % 3;
      root = kind == 0 && root > 0 ? root + std::pow(10, uniform(random, -9, -2))
             : kind == 1           ? std::floor(root * 4 + 1.1) / 4
                                   : root + uniform(random, 0.05, 0.9);
      const auto multiplicity = 1 + random() % 3;
      guard += fmt::format("*(x-{})^{}", root * unit, multiplicity);
      if (multiplicity % 2 == 1) crossings.push_back(root * unit);
    }
    CAPTURE(guard);
    const Result result = run_file(model_file("x'=1", "x=0", "{name='a', when='" + guard + "==0'}"),
                                   fmt::format("--until {}", 4 * unit));
    const std::vector<double> found = times_of(result, "a");
    CAPTURE(found, result.notes);
    REQUIRE(found.size() == crossings.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      REQUIRE_THAT(found[i], near(crossings[i], 1e-12 * unit));
  }
}

}  // namespace carom::test
