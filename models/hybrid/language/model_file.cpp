// Reading a model file.
#include "models/hybrid/definition.hpp"

#include <algorithm>
#include <filesystem>

#include "models/hybrid/language/drawing_reader.hpp"
#include "models/input/text.hpp"
#include "models/input/toml.hpp"

namespace carom::hybrid {
namespace {

constexpr std::size_t deepest_parts = 8;
constexpr std::size_t most_files = 2000;

constexpr auto library = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "model_library.inc"
});

std::string_view name_of_entry(const std::pair<std::string_view, std::string_view>& entry) {
  return entry.first.substr(0, entry.first.rfind('.'));
}

// NOLINTBEGIN(misc-no-recursion): parts nest to a stated depth.
class FileReader {
 public:
  FileReader(const std::string& name, Files& files, std::size_t depth, std::size_t& files_read)
      : name_(name), files_(files), depth_(depth), files_read_(files_read) {
    const auto* built_in = std::ranges::find(library, name, name_of_entry);
    source_ = built_in != library.end() ? std::string(built_in->second)
                                        : files.read(name, largest_toml_file);
    root_ = parse_toml(name, source_);
    for (std::size_t start = 0; start != std::string::npos + 1 || lines_.empty();
         start = source_.find('\n', start) + 1) {
      lines_.push_back(start);
    }
  }

  Definition read() {
    check_keys(root_,
               {"format", "description", "until", "equations", "parameters", "initial", "mode",
                "event", "outputs", "part", "mechanism", "contact", "shape", "view"});
    Definition model{std::filesystem::path(name_).stem().string(),
                     string_at(root_, "description"),
                     number_at(root_, "until"),
                     text_at(root_, "equations"),
                     quantities(root_, "parameters"),
                     quantities(root_, "initial")};
    for (const auto& [name, node] : entries(root_, "mode")) {
      const toml::table& mode = table_of(*node, name.text);
      check_keys(mode, {"equations"});
      model.modes.push_back({name, text_at(mode, "equations")});
    }
    for (const toml::table* event : tables_at(root_, "event"))
      model.events.push_back(read_event(*event));
    for (const auto& [name, node] : entries(root_, "outputs"))
      model.outputs.push_back({name, text_of(*node)});
    for (const auto& [name, node] : entries(root_, "part"))
      model.parts.push_back(read_part(name, table_of(*node, name.text)));
    model.mechanism = read_mechanism();
    for (const toml::table* shape : tables_at(root_, "shape"))
      model.shapes.push_back(drawings().shape(*shape));
    if (root_.contains("view")) model.view = drawings().view(table_of(*root_.get("view"), "view"));
    model.source = source_;
    return model;
  }

 private:
  [[nodiscard]] Text placed(std::string content, const toml::source_region& region) const {
    Text text(std::move(content));
    text.file = name_;
    text.line = region.begin.line;
    text.column = region.begin.column;
    return text;
  }

  [[nodiscard]] Text text_of(const toml::node& node) const {
    if (node.is_array()) refuse("{}: expected a number or text, not an array", place_of(node));
    const std::size_t line = node.source().begin.line;
    Text text =
        placed(typed_value(node, std::string_view(source_).substr(lines_.at(line - 1)), line),
               node.source());
    if (!node.is_string()) return text;
    const std::string_view rest = std::string_view(source_).substr(
        std::min(source_.size(), lines_.at(text.line - 1) + text.column - 1));
    const bool long_form = rest.starts_with(R"(""")") || rest.starts_with("'''");
    text.column += long_form ? 3 : 1;
    if (long_form && rest.substr(3).find_first_of("\r\n") == 0) {
      ++text.line;
      text.column = 1;
    }
    return text;
  }

  [[nodiscard]] DrawingReader drawings() const {
    return DrawingReader([this](const toml::node& node) { return text_of(node); });
  }

  [[nodiscard]] Text text_at(const toml::table& table, std::string_view key) const {
    return table.contains(key) ? text_of(*table.get(key)) : Text();
  }

  [[nodiscard]] std::optional<double> number_at(const toml::table& table,
                                                std::string_view key) const {
    if (!table.contains(key)) return std::nullopt;
    const Text text = text_at(table, key);
    return at_place(text.place(), [&] { return parse_number(text.text); });
  }

  [[nodiscard]] std::vector<std::pair<Text, const toml::node*>> entries(
      const toml::table& parent, std::string_view key) const {
    std::vector<std::pair<Text, const toml::node*>> result;
    if (!parent.contains(key)) return result;
    const toml::table& table = table_of(*parent.get(key), key);
    for (const auto& [name, node] : entries_of(table)) {
      result.emplace_back(placed(name, table.find(name)->first.source()), node);
    }
    return result;
  }

  [[nodiscard]] std::vector<Quantity> quantities(const toml::table& parent,
                                                 std::string_view key) const {
    std::vector<Quantity> result;
    for (const auto& [name, node] : entries(parent, key)) {
      const toml::table* table = node->as_table();
      if (table == nullptr) {
        result.push_back({name, text_of(*node)});
        continue;
      }
      check_keys(*table, {"value", "min", "max", "unit", "about"});
      result.push_back({name, text_of(required(*table, "value")), number_at(*table, "min"),
                        number_at(*table, "max"), string_at(*table, "unit"),
                        string_at(*table, "about")});
    }
    return result;
  }

  [[nodiscard]] std::vector<Text> names_at(const toml::table& table, std::string_view key) const {
    std::vector<Text> names;
    for (const std::string& name : strings_at(table, key)) {
      const toml::node& node = *table.get(key);
      names.push_back(
          placed(name, (node.is_array() ? (*node.as_array())[names.size()] : node).source()));
    }
    return names;
  }

  [[nodiscard]] std::optional<Mechanism> read_mechanism() const {
    if (!root_.contains("mechanism")) {
      if (root_.contains("contact"))
        refuse("{}: a [[contact]] needs a [mechanism]", place_of(*root_.get("contact")));
      return std::nullopt;
    }
    const toml::table& table = table_of(*root_.get("mechanism"), "mechanism");
    check_keys(table, {"coordinates", "velocities", "lagrangian", "forces"});
    required(table, "coordinates");
    required(table, "velocities");
    Mechanism mechanism{names_at(table, "coordinates"), names_at(table, "velocities"),
                        text_of(required(table, "lagrangian"))};
    for (const auto& [name, node] : entries(table, "forces"))
      mechanism.forces.push_back({name, text_of(*node)});
    for (const toml::table* contact : tables_at(root_, "contact")) {
      check_keys(*contact, {"name", "gap", "restitution", "friction", "slip", "if", "in"});
      mechanism.contacts.push_back(
          {text_of(required(*contact, "name")), text_of(required(*contact, "gap")),
           text_at(*contact, "restitution"), text_at(*contact, "friction"),
           text_at(*contact, "slip"), text_at(*contact, "if"), names_at(*contact, "in")});
    }
    return mechanism;
  }

  [[nodiscard]] Event read_event(const toml::table& table) const {
    check_keys(table, {"name", "when", "at", "every", "if", "set", "in", "goto", "stop"});
    Event event{text_of(required(table, "name")), text_at(table, "when"), text_at(table, "at"),
                text_at(table, "every"),          text_at(table, "if"),   text_at(table, "set")};
    event.in = names_at(table, "in");
    event.go_to = text_at(table, "goto");
    const toml::node* stop = table.get("stop");
    if (stop != nullptr && !stop->is_boolean()) event.stop = string_at(table, "stop");
    if (stop != nullptr && stop->is_boolean() && stop->as_boolean()->get()) event.stop = "";
    return event;
  }

  Definition::Part read_part(const Text& name, const toml::table& table) {
    check_keys(table, {"model", "equations", "parameters", "initial", "drawn_at"});
    const Text model = text_of(required(table, "model"));
    if (depth_ == deepest_parts || ++files_read_ > most_files) {
      refuse("{}: parts may nest {} deep, and number {}; does a model contain itself?",
             model.place(), deepest_parts, most_files);
    }
    const bool built_in = std::ranges::count(library_names(), model.text) > 0;
    const std::string path =
        built_in ? model.text : (std::filesystem::path(name_).parent_path() / model.text).string();
    const auto open = [&] { return FileReader(path, files_, depth_ + 1, files_read_); };
    return {name,
            std::make_shared<Definition>(at_place(model.place(), open).read()),
            text_at(table, "equations"),
            quantities(table, "parameters"),
            quantities(table, "initial"),
            drawings().point_at(table, "drawn_at").value_or(Point{"0", "0"})};
  }

  std::string name_;
  Files& files_;
  std::size_t depth_;
  std::size_t& files_read_;
  std::string source_;
  std::vector<std::size_t> lines_;  // Where each starts.
  toml::table root_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Text Text::part(std::size_t offset, std::size_t length) const {
  Text result(text.substr(offset, length));
  const std::string_view before = std::string_view(text).substr(0, offset);
  const std::size_t last_break = before.rfind('\n');
  result.file = file;
  result.line = line + static_cast<std::size_t>(std::ranges::count(before, '\n'));
  result.column = last_break == std::string_view::npos ? column + offset : offset - last_break;
  return result;
}

std::string Text::place(std::size_t offset) const {
  if (file.empty()) return fmt::format("in '{}'", excerpt(text));
  const Text there = part(std::min(offset, text.size()), 0);
  return fmt::format("{}, line {}, column {}", file, there.line, there.column);
}

Definition read_definition(const std::string& name_or_path, Files& files) {
  std::size_t files_read = 0;
  return FileReader(name_or_path, files, 0, files_read).read();
}

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  for (const auto& entry : library) names.emplace_back(name_of_entry(entry));
  return names;
}

}  // namespace carom::hybrid
