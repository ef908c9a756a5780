#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "experiments/output/output_file.hpp"
#include "experiments/output/sink.hpp"

namespace carom {

/// Throws InputError.
Format format_named(std::string_view name);

/// By the extension, and CSV where there is none. Throws InputError.
Format format_of(const std::filesystem::path& path);

/// The format in which the file `path` takes a record, which this turns on in `options`.
/// Throws InputError.
Format ask_for(Record kind, const std::filesystem::path& path, RunOptions& options);

/// A sink that writes to `file`, which must outlive it.
std::unique_ptr<Sink> make_writer(Format format, OutputFile& file);

std::unique_ptr<Sink> make_npy_writer(OutputFile& file);
std::unique_ptr<Sink> make_table_writer(OutputFile& file);
std::unique_ptr<Sink> make_frame_writer(Format format, OutputFile& file);

/// Lines of equally many cells, as text in columns.
std::string aligned(const std::vector<std::vector<std::string>>& lines);

}  // namespace carom
