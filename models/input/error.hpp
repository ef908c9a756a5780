#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace carom {

/// A mistake in what the user gave. The message is one line, with the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

/// Calls `action`, and puts `place` before the message of an InputError that it throws.
template <class Action>
decltype(auto) at_place(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    refuse("{}: {}", place, error.what());
  }
}

/// The user's text, cut short and with control characters escaped, to fit in a message.
std::string excerpt(std::string_view text);

/// The choice that `name` may be a misspelling of.
std::optional<std::string> nearest(std::string_view name, std::span<const std::string> choices);

/// The end of a message about an unknown name: the nearest choice if one is close, else the list.
std::string suggest(std::string_view name, std::span<const std::string> choices);

}  // namespace carom
