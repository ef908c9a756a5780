#pragma once

#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace carom {

/// The XXH3 128-bit hash of bytes that come in pieces.
class Digest {
 public:
  explicit Digest(std::string_view first = {});

  void add(std::string_view bytes);
  /// 32 hexadecimal digits, as `xxhsum -H2` prints them.
  [[nodiscard]] std::string text() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace carom
