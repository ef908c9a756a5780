#include "models/hybrid/language/formula.hpp"

#include <algorithm>
#include <array>

#include "models/input/error.hpp"
#include "models/input/text.hpp"

namespace carom::hybrid {
namespace {

bool is_word(std::string_view text, std::string_view also) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           also.find(c) != std::string_view::npos;
  });
}

Expression parsed(const Text& text) {
  try {
    return Expression(text.text);
  } catch (const SyntaxError& error) {
    const std::string next = text.text.substr(error.position(), 1);
    const bool is_typeset = !next.empty() && static_cast<unsigned char>(next.front()) >= 0x80;
    const char* hint =
        is_typeset    ? "; this character is not plain ASCII, such as a typeset minus"
        : next == "=" ? "; a comparison is written =="
        : next == "," ? "; statements are split by ;"
        : std::string_view(error.what()).starts_with("unexpected") && is_word(next, "(")
            ? "; a product needs *"
            : "";
    refuse("{}: {}{}", text.place(error.position()), error.what(), hint);
  }
}

Statement parse_statement(const Text& text, const std::vector<std::string>& scopes) {
  const std::size_t first = text.text.find_first_not_of(" \t\r\n");
  const std::size_t equals = text.text.find('=');
  if (equals == std::string::npos) refuse("{}: expected NAME = EXPRESSION", text.place(first));
  std::string_view name = trim(std::string_view(text.text).substr(0, equals));
  const bool is_rate = name.ends_with('\'');
  if (is_rate) name = trim(name.substr(0, name.size() - 1));
  if (name.ends_with('\'')) {
    refuse("{}: write an equation of second order as two, such as x' = v and v' = ...",
           text.place(first));
  }
  Statement statement{text.part(first, name.size()), is_rate, {text.part(equals + 1), scopes}};
  check_name(statement.name);
  return statement;
}

}  // namespace

Formula::Formula(Text text, std::vector<std::string> where)
    : source(std::make_shared<Text>(std::move(text))),
      scopes(std::move(where)),
      expression(parsed(*source)) {}

std::vector<Statement> parse_statements(const Text& text, const std::vector<std::string>& scopes) {
  std::string plain = text.text + '\n';
  for (std::size_t hash = plain.find('#'); hash != std::string::npos;
       hash = plain.find('#', hash)) {
    std::fill(&plain[hash], &plain[plain.find('\n', hash)], ' ');
  }
  constexpr std::string_view operators = "+-*/^,";
  std::vector<Statement> statements;
  Text current = text.part(0, 0);
  int depth = 0;
  char last = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    current.text += c;
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c != ';' && std::isspace(static_cast<unsigned char>(c)) == 0) last = c;
    bool ends = c == ';' || i + 1 == plain.size();
    if (c == '\n' && !ends && last != 0 && depth <= 0) {
      const std::size_t next = plain.find_first_not_of(" \t\r", i + 1);
      ends = operators.find(last) == std::string_view::npos && last != '=' &&
             operators.find(plain[next]) == std::string_view::npos;
    }
    if (!ends) continue;
    if (last != 0)
      statements.push_back(parse_statement(current.part(0, current.text.size() - 1), scopes));
    current = current.part(current.text.size());
    depth = 0;
    last = 0;
  }
  return statements;
}

void check_name(const Text& name) {
  constexpr std::array reserved{"t",      "pi",  "mode",  "status", "stopped_by", "event",
                                "events", "run", "speed", "and",    "or",         "not"};
  const std::string& text = name.text;
  if (!is_word(text, "_") || std::isdigit(static_cast<unsigned char>(text.front())) != 0) {
    refuse("{}: '{}' is not a name; use letters, digits and _, as in x' = v or v = -v",
           name.place(), excerpt(text));
  }
  if (text == "until" || text == "equations")
    refuse("{}: '{}' belongs at the top of the file, above the first [table]", name.place(), text);
  if (std::ranges::count(reserved, text) > 0 || text.ends_with("_before") ||
      text.ends_with("_initial")) {
    refuse("{}: the name '{}' is reserved; choose another", name.place(), text);
  }
}

void check_label(const Text& name) {
  if (!is_word(name.text, "_- ")) {
    refuse("{}: '{}' is not a name; use letters, digits, - and _", name.place(),
           excerpt(name.text));
  }
}

}  // namespace carom::hybrid
