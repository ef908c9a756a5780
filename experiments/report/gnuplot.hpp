#pragma once

#include <filesystem>
#include <string>

#include "experiments/report/gnuplot_process.hpp"
#include "experiments/report/plot.hpp"

namespace carom {

enum class ImageFormat { svg, png, pdf };

/// By the extension. Throws InputError.
ImageFormat image_format_of(const std::filesystem::path& path);

/// The bytes of the figure, drawn by the gnuplot on PATH. Throws NoFigure.
std::string draw(const PlotData& data, ImageFormat format);

}  // namespace carom
