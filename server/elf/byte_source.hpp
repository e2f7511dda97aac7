#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <string>

namespace cudap::elf {

struct Range {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
};

/// A file that is read by ranges, since it may be large or on the board.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// The range must lie within the file. Returns no value if those bytes are not available.
  virtual std::optional<std::string> read(std::uint64_t offset, std::size_t count) = 0;
};

/// A file on this machine. One that cannot be read has the size 0.
class LocalByteSource final : public ByteSource {
 public:
  explicit LocalByteSource(const std::string& path);
  [[nodiscard]] std::uint64_t size() const override { return size_; }
  std::optional<std::string> read(std::uint64_t offset, std::size_t count) override;

 private:
  std::ifstream file_;
  std::uint64_t size_ = 0;
};

/// The ranges of a board's file that have been sent to this machine.
class SparseFile final : public ByteSource {
 public:
  explicit SparseFile(std::uint64_t size) : size_(size) {}
  void add(std::uint64_t offset, std::string bytes);
  /// Returns the first range that `read` could not serve since the last call.
  std::optional<Range> takeMissed();

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  std::optional<std::string> read(std::uint64_t offset, std::size_t count) override;

 private:
  std::uint64_t size_;
  std::multimap<std::uint64_t, std::string> parts_;
  std::optional<Range> missed_;
};

/// `readRange` throws the first for bytes that are not available, and the second for a range
/// outside the file.
struct RangeUnavailable : std::exception {};
struct MalformedFile : std::exception {};

std::string readRange(ByteSource& file, std::uint64_t offset, std::uint64_t count);

/// Returns the little-endian number of that many bytes. Throws MalformedFile if it lies outside
/// `bytes`.
std::uint64_t numberAt(std::string_view bytes, std::uint64_t offset, std::size_t width);

/// Returns the text from there up to a NUL or the end. Throws in the same way.
std::string_view stringAt(std::string_view bytes, std::uint64_t offset);

}  // namespace cudap::elf
