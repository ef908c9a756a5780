// What a film is written as.
#pragma once

#include <filesystem>
#include <string>

#include "experiments/animation/film.hpp"

namespace carom {

enum class FilmFormat { html, gif };

/// By the extension. Throws InputError.
FilmFormat film_format_of(const std::filesystem::path& path);

/// The bytes of a file that needs no other. Throws NoFigure or Interrupted.
std::string encode(const Film& film, FilmFormat format, std::string_view title,
                   const Control& control);

/// One player, for a page that has player_code() once, after its last player.
std::string player_element(const Film& film);
std::string player_code();

/// Drawn by the gnuplot on PATH. Throws NoFigure.
std::string to_gif(const Film& film);

}  // namespace carom
