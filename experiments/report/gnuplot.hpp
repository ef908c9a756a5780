#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "experiments/report/plot.hpp"

namespace carom {

enum class ImageFormat { svg, png, pdf };

/// By the extension. Throws InputError.
ImageFormat image_format_of(const std::filesystem::path& path);

/// Why there is no figure, in one line. The data do not depend on it.
class NoFigure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The bytes of the figure, drawn by the gnuplot on PATH. Throws NoFigure.
std::string draw(const PlotData& data, ImageFormat format);

}  // namespace carom
