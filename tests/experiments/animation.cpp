#include <algorithm>

#include "experiments/animation/film.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {
namespace {

constexpr std::size_t first = Scene::view_coordinates;
constexpr const char* drift = "until = 1\nequations = \"x' = 1\"\ninitial = { x = 0 }\n";

Film film_of(Request request, const Files::Texts& texts = {}) {
  request.options.animate = true;
  Files files(&texts);
  const Study study(request, files);
  Survey survey(request.options.from);
  Sinks sinks;
  sinks.camera = &survey;
  Progress progress;
  study.run(sinks, progress, [](const std::string&) {});
  return make_film(study, survey, progress.control);
}

Film film_of_file(const std::string& text) {
  return film_of({.model = "m.toml"}, {{"m.toml", text}});
}

std::size_t frame_at(const Film& film, double t) {
  return static_cast<std::size_t>(std::ranges::lower_bound(film.times, t) - film.times.begin());
}

}  // namespace

TEST_CASE("frames lie on the path, and one at the corner of each bounce") {
  const unsigned digits = GENERATE(0U, 25U);
  const Film film = film_of(
      {.model = "ball", .settings = {{"beta", "0"}}, .options = {.until = 3, .digits = digits}});
  REQUIRE(film.marks.size() == 1);
  const Mark& bounce = film.marks[0];
  CHECK_THAT(bounce.time, near(std::sqrt(20 / 9.81), 1e-14));
  CHECK(film.scene.events[bounce.event] == "bounce");
  CHECK(bounce.lit == std::vector<std::size_t>{1});
  CHECK(film.duration() == 3);

  const std::size_t ball = first + film.scene.shapes[0].coordinates();
  const Track& height = film.tracks[ball + 1];
  CHECK(film.tracks[ball].values.size() == 1);
  CHECK_THAT(height[frame_at(film, bounce.time)], near(0.4, 1e-12));
  double worst = 0;
  for (std::size_t i = 0; film.times[i] <= bounce.time; ++i)
    worst = std::max(worst, std::abs(10.4 - 9.81 / 2 * std::pow(film.times[i], 2) - height[i]));
  CHECK(worst < 1e-12);
}

TEST_CASE("a disk flies on through a periodic box, and is drawn inside it") {
  const Film film = film_of(
      {.model = "spheres", .settings = {{"particles", "a"}, {"box", "4"}}, .options = {.until = 5}},
      {{"a", "x,y,vx,vy,radius\n1,2,2,0,0.5"}});
  CHECK_THAT(film.tracks[first].values.back(), near(11, 1e-14));
  CHECK(wrapped(11, film.scene.shapes[0].period[0]) == 3);
  CHECK_THAT(film.tracks[Scene::centre_x][0], near(2, 0.01));
}

TEST_CASE("a jump has a frame on either side") {
  const Film film = film_of_file(std::string(drift) +
                                 "event = [{ name = 'wrap', when = 'x > 0.7', set = 'x = 0' }]\n"
                                 "shape = [{ circle = ['x', 0], radius = 1 }]");
  const std::size_t before = frame_at(film, film.marks.at(0).time);
  CHECK(film.times[before] == film.times[before + 1]);
  CHECK_THAT(film.tracks[first][before], near(0.7, 1e-14));
  CHECK_THAT(film.tracks[first][before + 1], near(0, 1e-14));
}

TEST_CASE("shapes are turned, moved, hidden and taken from parts") {
  const Film film =
      film_of({.model = "outer.toml"},
              {{"inner.toml", std::string(drift) +
                                  "[[shape]]\ncurve = ['s * x', 0]\ns = [1, 3]\n"
                                  "points = 3\nangle = 'pi/2'\nat = [10, 0]\n"
                                  "[[shape]]\ncircle = [0, 0]\nradius = 1\nif = 't < 0.5'"},
               {"outer.toml",
                "part.p = { model = 'inner.toml', drawn_at = [0, 100] }\n"
                "view = { angle = 'pi', centre = ['p.x', 0], size = [6, 2], pace = 3 }"}});
  const std::size_t end = film.times.size() - 1;
  CHECK_THAT(film.tracks[first + 2][end], near(-10, 1e-12));
  CHECK_THAT(film.tracks[first + 3][end], near(-102, 1e-12));
  CHECK(film.tracks[first + 8][0] == 1);
  CHECK(std::isnan(film.tracks[first + 8][end]));
  CHECK_THAT(film.tracks[Scene::centre_x][end], near(-1, 1e-12));
  CHECK_THAT(film.scale, near(Film::width / 6.0, 1e-9));
  CHECK(film.pace == 3);
}

TEST_CASE("the film of very many collisions is small, and counts them all") {
  const Film film = film_of(
      {.model = "chain",
       .settings = {{"e", "1"}, {"mass", "[1,100^5]"}, {"velocity", "[0,-1]"}, {"left", "1"}}});
  std::uint64_t collisions = 0;
  for (const Mark& mark : film.marks) collisions += mark.count;
  CHECK(collisions == 314159);
  CHECK(film.marks.size() <= 1000);
  CHECK(film.times.size() <= 6002);
}

TEST_CASE("a film spans what the run does") {
  const auto span = [](const Film& film) { return std::pair(film.times[0], film.times.back()); };
  CHECK(span(film_of({.model = "chain", .settings = {{"e", "1"}}})) == std::pair(0.0, 3.0));
  CHECK(span(film_of({.model = "chain", .options = {.max_events = 1}})) == std::pair(0.0, 1.0));
  CHECK(span(film_of({.model = "ball", .options = {.from = 4}})) == std::pair(4.0, 30.0));
  CHECK(span(film_of({.model = "ball", .options = {.from = 99}})) == std::pair(30.0, 30.0));
  CHECK(film_of({.model = "ball", .options = {.until = 0}}).times.size() == 1);
  CHECK(film_of({.model = "ball", .options = {.max_events = 0}}).times.size() == 1);

  const Film failed = film_of_file(
      "until = 2\nequations = \"x' = x^2\"\ninitial = { x = 1 }\n"
      "shape = [{ line = [[0, 0], ['sqrt(0.5 - t)', 'x']] }]");
  CHECK_THAT(failed.times.back(), near(1, 1e-3));
  CHECK(std::isfinite(failed.scale));
}

TEST_CASE("animating changes no result") {
  const std::string run =
      GENERATE("chain e=0.1 --until 20", "chain n=30 g=1 left=1 e=1 --until 9", "ball", "planets",
               "cannon --method rk4 --step 0.1", "tumbling-toy", "woodpecker", "double-pendulum");
  CAPTURE(run);
  const Shell shell;
  const std::string command = "carom run " + run + " --events e.csv --trajectory t.csv";
  const std::string plain = shell.run(command + " && cksum e.csv t.csv").out;
  CHECK(shell.run(command + " --animate a.html && cksum e.csv t.csv").out == plain);
  CHECK(shell.listing() == "a.html e.csv t.csv");
}

TEST_CASE("what cannot be animated is refused before anything runs") {
  const auto [words, message] = GENERATE(table<std::string, std::string>({
      {"run impact-oscillator --animate a.html", "nothing to animate"},
      {"run ball --animate a.mp4", "must end in .html or .gif"},
      {"sweep ball e=0,1 --animate a.html", "a single run"},
      {"run chain n=20000 --animate a.html", "at most 10000 spheres"},
      {"run ball --animate none/a.html", "folder does not exist"},
  }));
  const Shell shell;
  const Finished result = shell.run("carom " + words);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains(message));
  CHECK(shell.listing().empty());
}

TEST_CASE("a mistake in a shape is placed") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"circle = ['x + y', 0]\nradius = 1", "m.toml, line 5, column 16: unknown name 'y'"},
      {"circle = [0, 0]", "'radius' is missing"},
      {"circle = [0, 's']\nradius = 1", "unknown name 's'"},
      {"circle = [0]\nradius = 1", "line 5, column 10: circle must be two numbers"},
      {"radius = 1", "exactly one of circle"},
      {"polygon = [[0, 0], [1, 1]]", "3 or more points"},
      {"curve = ['s', \"x'\"]", "cannot take a derivative"},
      {"curve = ['s', 'peak(x)']", "belongs in [outputs]"},
      {"curve = ['s', 0]\npoints = 1", "points must be from 2"},
      {"text = 'a'\nradius = 1", "only a circle"},
      {"text = 'a'\ncolour = 'gray'", "did you mean 'grey'?"},
      {"text = 'a'\nflash = 'hit'", "line 6, column 10: there is no event 'hit'"},
  }));
  CHECK_THROWS_WITH(film_of_file(std::string(drift) + "[[shape]]\n" + text), contains(message));
}

TEST_CASE("a model's text stays text in the player and in the GIF") {
  const Shell shell;
  shell.write("<b>.toml", std::string(drift) + R"(view = { pace = 5 }
shape = [{ text = "</script><b>'\\' `touch made`\n!touch made" }])");
  CHECK(shell.run("for f in a.html a.gif; do carom run '<b>.toml' --animate $f; done").err.empty());
  CHECK(shell.listing() == "<b>.toml a.gif a.html");
  CHECK_THAT(shell.read("a.html"), !contains("<b>") && contains("`touch made`"));
  CHECK(shell.read("a.gif").starts_with("GIF89a"));
}

TEST_CASE("without gnuplot an old GIF stays") {
  const Shell shell;
  shell.write("a.gif", "old");
  const Finished result =
      shell.run("program=$(command -v carom); PATH=/none $program run cannon --animate a.gif");
  CHECK_THAT(result.err, contains("gnuplot is not installed"));
  CHECK(shell.read("a.gif") == "old");
}

namespace {

constexpr const char* two_players = R"(model = "ball"
study = [
  { name = "drop", run = { beta = 0 }, until = 10, animate = true },
  { name = "still", run = {}, until = 0, animate = "still.gif" },
])";

}  // namespace

TEST_CASE("a script writes its animations and replays") {
  const Shell shell;
  shell.write("s.toml", two_players);
  CHECK(shell.run("carom script s.toml -o out && carom replay out").status == 0);
  CHECK(shell.listing("out") == "drop.csv drop.html manifest.json report.html still.csv still.gif");
}

TEST_CASE("the players of a report work in Chromium", "[.slow]") {
  const Shell shell;
  shell.write("s.toml", two_players);
  const Finished result = shell.run(R"(set -e -o pipefail
carom script s.toml -o out >/dev/null
cp "$SOURCE/tests/experiments/player_driver.js" out
echo '<script src="player_driver.js"></script>' >>out/report.html
timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run \
  --disable-background-networking --disable-component-update --disable-sync \
  --user-data-dir="$PWD/profile" --dump-dom "file://$PWD/out/report.html" | grep '<title>')");
  CAPTURE(result.err);
  CHECK(result.out == "<title>all is well</title>\n");
}

}  // namespace carom::test
