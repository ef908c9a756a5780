// Values as bytes, for saved work and for letters between ranks. Only the same version of carom
// reads them back.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "models/model.hpp"

namespace carom {

/// Either writes or reads the values that it is given, so one list of members serves both ways.
/// A class offers that list as `void serialize(Archive&)`.
class Archive {
 public:
  Archive() = default;
  /// Reads from `bytes`, which must outlive it.
  explicit Archive(std::string_view bytes) : unread_(bytes), reading_(true) {}

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

  void reserve(std::size_t bytes) { written_.reserve(bytes); }
  [[nodiscard]] bool reading() const { return reading_; }
  [[nodiscard]] std::string release() { return std::move(written_); }

 private:
  template <class Value>
  void pass(Value& value) {
    if constexpr (requires { value.serialize(*this); }) {
      value.serialize(*this);
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      copy(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      copy(&size, sizeof size);
      if (reading_) value.resize(available(size));
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        copy(value.data(), size * sizeof(typename Value::value_type));
      } else {
        for (auto& element : value) pass(element);
      }
    }
  }
  void pass(Cells& cells) { (*this)(cells.values, cells.digits); }
  void pass(Table& table) { (*this)(table.rows, table.columns); }
  void pass(Setting& setting) { (*this)(setting.name, setting.value); }
  void pass(Failure& failure) { (*this)(failure.run, failure.time, failure.cause); }

  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if (reading_) {
      std::memcpy(data, unread_.data(), available(size));
      unread_.remove_prefix(size);
    } else {
      written_.append(static_cast<const char*>(data), size);
    }
  }

  [[nodiscard]] std::size_t available(std::size_t size) const {
    if (size > unread_.size()) throw std::runtime_error("data from another build of carom");
    return size;
  }

  std::string written_;
  std::string_view unread_;
  bool reading_ = false;
};

template <class... Values>
std::string pack(Values... values) {
  Archive archive;
  archive(values...);
  return archive.release();
}

template <class... Values>
void unpack(std::string_view bytes, Values&... values) {
  Archive archive(bytes);
  archive(values...);
}

}  // namespace carom
