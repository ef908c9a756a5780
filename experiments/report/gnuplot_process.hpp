// Running gnuplot on a script.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace carom {

/// Why there is no figure, in one line. The data do not depend on it.
class NoFigure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user's text as a string in a script, where it stays text.
std::string gnuplot_literal(std::string_view text);

/// A script that is written line by line.
class GnuplotScript {
 public:
  [[nodiscard]] const std::string& text() const { return text_; }

 protected:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  std::string text_;
};

/// What the gnuplot on PATH writes. Throws NoFigure.
std::string run_gnuplot(const std::string& script);

}  // namespace carom
