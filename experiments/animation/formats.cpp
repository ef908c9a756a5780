#include "experiments/animation/formats.hpp"

#include "experiments/report/gnuplot_process.hpp"
#include "experiments/report/html.hpp"
#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom {

FilmFormat film_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".html" && extension != ".gif")
    refuse("the animation '{}' must end in .html or .gif", path.string());
  return extension == ".gif" ? FilmFormat::gif : FilmFormat::html;
}

std::string encode(const Film& film, FilmFormat format, std::string_view title,
                   const Control& control) {
  if (format == FilmFormat::html) return html_page(title, player_element(film) + player_code());
  try {
    return to_gif(film);
  } catch (const NoFigure&) {
    control.check();  // Ctrl-C ends gnuplot too.
    throw;
  }
}

}  // namespace carom
