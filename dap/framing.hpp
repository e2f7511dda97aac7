#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cudap::dap {

inline constexpr std::size_t maxMessageSize = std::size_t{16} << 20;
inline constexpr std::size_t maxHeaderSize = 4096;

/// The header is malformed, so the start of the next message cannot be found.
class FramingError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Cuts a byte stream into message bodies.
class Framer {
 public:
  explicit Framer(std::size_t maxSize = maxMessageSize) : maxSize_(maxSize) {}

  void feed(std::string_view chunk);
  /// Returns the next body once all of it has arrived. Throws FramingError.
  std::optional<std::string> next();

 private:
  std::size_t maxSize_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::optional<std::size_t> bodySize_;
};

std::string frame(std::string_view body);

}  // namespace cudap::dap
