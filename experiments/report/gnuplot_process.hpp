// Running gnuplot on a script.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace carom {

/// Why there is no figure, in one line. The data do not depend on it.
class NoFigure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user's text as a string in a script, where it stays text.
std::string gnuplot_literal(std::string_view text);

/// What the gnuplot on PATH writes. Throws NoFigure.
std::string run_gnuplot(const std::string& script);

}  // namespace carom
