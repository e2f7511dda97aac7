#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dap/envelope.hpp"

namespace cudap::dap {

/// A place in a request that knows its own path, so that each DecodeError names it.
///
/// Null counts as absent, and an empty array as an empty object: Lisp and Lua cannot tell them
/// apart.
class Field {
 public:
  Field(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  Field operator[](const char* key) const;
  [[nodiscard]] const Json& json() const { return *value_; }
  [[nodiscard]] bool present() const { return !value_->is_null(); }

  [[nodiscard]] std::string string() const;
  [[nodiscard]] int integer() const;
  /// 0 if absent.
  [[nodiscard]] std::int64_t offset() const;
  /// Not negative; 0 if absent.
  [[nodiscard]] int count() const;
  [[nodiscard]] bool boolean(bool fallback) const;
  /// Empty if absent.
  [[nodiscard]] std::vector<Field> elements() const;

  [[nodiscard]] std::string stringOrEmpty() const { return present() ? string() : ""; }
  [[nodiscard]] std::optional<int> optionalInteger() const {
    return present() ? std::optional(integer()) : std::nullopt;
  }

 private:
  [[noreturn]] void refuse(const std::string& expected) const;

  const Json* value_;
  std::string path_;
};

}  // namespace cudap::dap
