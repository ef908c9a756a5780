#pragma once

#include <string>

#include "experiments/output/output_file.hpp"

namespace carom::test {

struct Finished {
  int status = 0;
  std::string out, err;
};

/// An empty folder, and a shell in it with carom on its PATH and the project at $SOURCE.
class Shell {
 public:
  Shell();

  Finished run(const std::string& command) const;
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// The names in the folder, hidden ones too, sorted and joined by spaces.
  [[nodiscard]] std::string listing(const std::string& subfolder = ".") const;

 private:
  ScratchFolder root_;
  std::filesystem::path folder_;
};

}  // namespace carom::test
