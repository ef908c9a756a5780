#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "kernel/symbolic/expression.hpp"

namespace carom {
namespace {

struct Function {
  std::string_view name;
  Operation operation;
  std::size_t operands;
};

constexpr auto functions = std::to_array<Function>({
    {"sqrt", Operation::sqrt, 1},         {"exp", Operation::exp, 1},
    {"log", Operation::log, 1},           {"sin", Operation::sin, 1},
    {"cos", Operation::cos, 1},           {"tan", Operation::tan, 1},
    {"asin", Operation::asin, 1},         {"acos", Operation::acos, 1},
    {"atan", Operation::atan, 1},         {"sinh", Operation::sinh, 1},
    {"cosh", Operation::cosh, 1},         {"tanh", Operation::tanh, 1},
    {"abs", Operation::abs, 1},           {"sign", Operation::sign, 1},
    {"floor", Operation::floor, 1},       {"min", Operation::min, 2},
    {"max", Operation::max, 2},           {"mod", Operation::mod, 2},
    {"if", Operation::choose, 3},         {"atan2", Operation::atan2, 2},
    {"peak", Operation::peak, 1},         {"trough", Operation::trough, 1},
    {"integral", Operation::integral, 1}, {"count", Operation::count, 1},
    {"steps", Operation::steps, 0},       {"evaluations", Operation::evaluations, 0},
});

constexpr std::array<std::string_view, 3> draw_names{"normal", "uniform", "exponential"};
constexpr std::size_t longest_repeated = 1000;  // Terms. Nested copies would double without end.

enum Precedence { loosest, either, both, negation, comparison, sum, product, sign, power };

struct Infix {
  std::string_view symbol;
  Operation operation;
  int precedence;
};

// A symbol stands before any that it starts with.
constexpr auto infixes = std::to_array<Infix>({
    {"or", Operation::either, either},
    {"and", Operation::both, both},
    {"<=", Operation::less_equal, comparison},
    {">=", Operation::greater_equal, comparison},
    {"==", Operation::equal, comparison},
    {"!=", Operation::not_equal, comparison},
    {"<", Operation::less, comparison},
    {">", Operation::greater, comparison},
    {"+", Operation::add, sum},
    {"-", Operation::subtract, sum},
    {"**", Operation::power, power},
    {"^", Operation::power, power},
    {"*", Operation::multiply, product},
    {"/", Operation::divide, product},
});

bool starts_name(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool starts_number(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0 || c == '.'; }

// NOLINTBEGIN(misc-no-recursion): the depth is bounded by Expression::max_nesting.
class Parser {
 public:
  Parser(std::string_view text, std::vector<Expression::Term>& postfix,
         std::vector<std::string>& names, std::vector<Expression::Draw>* draws)
      : text_(text), postfix_(postfix), names_(names), draws_(draws) {}

  void parse_all() {
    parse(loosest);
    if (!rest().empty()) fail(fmt::format("unexpected '{}'", rest().substr(0, 20)));
  }

 private:
  void parse(int above) {
    if (++depth_ > Expression::max_nesting) {
      fail(fmt::format("nested more than {} deep", Expression::max_nesting));
    }
    parse_operand();
    bool compared = false;
    while (const Infix* infix = next_infix(above)) {
      if (infix->precedence == comparison && std::exchange(compared, true)) {
        fail("join two comparisons with 'and'");
      }
      position_ += infix->symbol.size();
      parse(infix->precedence == power ? sign : infix->precedence);  // A power groups rightwards.
      postfix_.push_back({infix->operation, 2});
    }
    --depth_;
  }

  void parse_operand() {
    if (take("-")) {
      parse(sign);
      postfix_.push_back({Operation::negate, 1});
    } else if (take("+")) {
      parse(sign);
    } else if (take("not")) {
      parse(negation);
      postfix_.push_back({Operation::negation, 1});
    } else if (take("(")) {
      parse(loosest);
      expect(")");
      parse_primes();
    } else if (!rest().empty() && starts_number(rest().front())) {
      parse_number();
    } else if (!word().empty()) {
      parse_name();
    } else {
      fail("expected a number or a name");
    }
  }

  void parse_number() {
    const std::string_view text = rest();
    double ignored = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), ignored).ptr;
    if (end == text.data()) fail("expected a number");
    postfix_.push_back({.operation = Operation::number, .digits = std::string(text.data(), end)});
    position_ += postfix_.back().digits.size();
  }

  void parse_name() {
    const std::string_view name = word();
    const std::size_t start = position_;
    position_ += name.size();
    if (take("(")) return parse_call(name, start);
    if (name == "pi") return postfix_.push_back({Operation::pi});
    const std::size_t index = indices_.try_emplace(name, names_.size()).first->second;
    if (index == names_.size()) names_.emplace_back(name);
    postfix_.push_back({.operation = Operation::name, .name = index, .position = start});
    parse_primes();
  }

  void parse_primes() {
    for (std::size_t primes = 1; take("'"); ++primes) {
      if (primes > 4) fail("at most 4 primes may follow a name");
      postfix_.push_back({Operation::derivative, 1});
    }
  }

  void parse_call(std::string_view name, std::size_t start) {
    const auto* draw = std::ranges::find(draw_names, name);
    if (draws_ != nullptr && draw != draw_names.end()) {
      return parse_draw(static_cast<Expression::Draw>(draw - draw_names.begin()));
    }
    const auto* function = std::ranges::find(functions, name, &Function::name);
    if (function == functions.end()) {
      std::string known;
      for (const Function& each : functions) known.append(" ").append(each.name);
      if (draws_ != nullptr) known += " normal uniform exponential";
      throw SyntaxError(fmt::format("there is no function '{}' (there are:{})", name, known),
                        start);
    }
    std::size_t operands = 0;
    for (bool more = !at(")"); more; more = take(",")) {
      parse(loosest);
      ++operands;
    }
    if (operands != function->operands) {
      fail(fmt::format("{} takes {} argument(s), not {}", name, function->operands, operands));
    }
    expect(")");
    postfix_.push_back({function->operation, operands});
  }

  // M + S z, A + (B - A) u, or M x.
  void parse_draw(Expression::Draw draw) {
    const auto start = std::ssize(postfix_);
    parse(loosest);
    const std::vector<Expression::Term> first(postfix_.begin() + start, postfix_.end());
    if (draw != Expression::Draw::exponential) {
      expect(",");
      parse(loosest);
    }
    expect(")");
    if (draw == Expression::Draw::uniform) {
      if (first.size() > longest_repeated) fail("the lower end is too long a formula");
      postfix_.insert(postfix_.end(), first.begin(), first.end());
      postfix_.push_back({Operation::subtract, 2});
    }
    // The square of its root, so that a negative width gives no number.
    postfix_.push_back({Operation::sqrt, 1});
    postfix_.push_back({.operation = Operation::number, .digits = "2"});
    postfix_.push_back({Operation::power, 2});
    postfix_.push_back({.operation = Operation::name, .name = names_.size()});
    names_.emplace_back();
    draws_->push_back(draw);
    postfix_.push_back({Operation::multiply, 2});
    if (draw != Expression::Draw::exponential) postfix_.push_back({Operation::add, 2});
  }

  const Infix* next_infix(int above) {
    const auto* infix = std::ranges::find_if(infixes, [&](const Infix& i) { return at(i.symbol); });
    return infix != infixes.end() && infix->precedence > above ? infix : nullptr;
  }

  std::string_view rest() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    return text_.substr(position_);
  }

  std::string_view word() {
    const std::string_view text = rest();
    if (text.empty() || !starts_name(text.front())) return {};
    const auto* end =
        std::ranges::find_if(text, [](char c) { return !starts_name(c) && !starts_number(c); });
    return {text.begin(), end};
  }

  bool at(std::string_view symbol) {
    return starts_name(symbol.front()) ? word() == symbol : rest().starts_with(symbol);
  }

  bool take(std::string_view symbol) {
    if (!at(symbol)) return false;
    position_ += symbol.size();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail(fmt::format("expected '{}'", symbol));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw SyntaxError(cause, position_); }

  std::string_view text_;
  std::vector<Expression::Term>& postfix_;
  std::vector<std::string>& names_;
  std::vector<Expression::Draw>* draws_;
  std::map<std::string_view, std::size_t> indices_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Expression::Expression(std::string_view text, std::vector<Draw>* draws) {
  Parser(text, postfix_, names_, draws).parse_all();
}

std::size_t Expression::start_of(std::size_t last) const {
  for (std::size_t open = 1;; --last) {
    open += postfix_[last].operands;
    if (--open == 0) return last;
  }
}

Expression Expression::part(std::size_t first, std::size_t last) const {
  Expression result;
  for (std::size_t i = first; i <= last; ++i) {
    Term& term = result.postfix_.emplace_back(postfix_[i]);
    if (term.operation != Operation::name) continue;
    result.names_.push_back(names_[term.name]);
    term.name = result.names_.size() - 1;
  }
  return result;
}

std::vector<Expression> Expression::operands() const {
  std::vector<Expression> result;
  for (std::size_t end = postfix_.size() - 1; end > 0; end = start_of(end - 1)) {
    result.insert(result.begin(), part(start_of(end - 1), end - 1));
  }
  return result;
}

std::vector<Expression> Expression::cut_out_model_terms() {
  std::vector<Expression> parts;
  std::vector<Term> rest;
  for (std::size_t end = postfix_.size(); end > 0;) {
    const Term& term = postfix_[--end];
    if (term.operation != Operation::name && term.operation < Operation::derivative) {
      rest.push_back(term);
      continue;
    }
    rest.push_back({.operation = Operation::name, .name = parts.size()});
    parts.push_back(part(start_of(end), end));
    end = start_of(end);
  }
  postfix_.assign(rest.rbegin(), rest.rend());
  names_.assign(parts.size(), "");
  return parts;
}

}  // namespace carom
