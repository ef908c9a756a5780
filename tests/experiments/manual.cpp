// Runs the examples of the README and the manual, each page in a folder of its own.
#include <filesystem>
#include <fstream>

#include "tests/support/catch.hpp"
#include "tests/support/shell.hpp"

namespace carom::test {
namespace {

// A block whose first line is "# NAME.toml" or "# NAME.csv" is saved under that name. The carom
// commands of `sh` blocks must succeed, and a `text` block right after one must be its output.
int run_page(const std::filesystem::path& page) {
  const Shell shell;
  shell.run("ln -s $SOURCE/experiments .");
  std::ifstream file(page);
  std::string output;
  int commands = 0;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("```")) continue;
    const std::string language = line.substr(3);
    std::string block;
    while (std::getline(file, line) && line != "```") block += line + '\n';
    CAPTURE(page, block);
    const std::string first = block.substr(0, block.find('\n'));
    if (first.starts_with("# ") && (first.ends_with(".toml") || first.ends_with(".csv"))) {
      shell.write(first.substr(2), block);
    } else if (language == "sh" && block.starts_with("carom ")) {
      const Finished result = shell.run("set -e\n" + block);
      CAPTURE(result.err);
      CHECK(result.status == 0);
      output = result.out;
      ++commands;
    } else if (language == "text") {
      CHECK(output == block);
    }
  }
  return commands;
}

}  // namespace

TEST_CASE("the examples in the manual run") {
  int commands = run_page(CAROM_SOURCE "/README.md");
  for (const auto& entry : std::filesystem::directory_iterator(CAROM_SOURCE "/docs")) {
    if (entry.path().extension() == ".md") commands += run_page(entry.path());
  }
  CHECK(commands > 5);
}

}  // namespace carom::test
