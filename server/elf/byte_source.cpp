#include "server/elf/byte_source.hpp"

#include <filesystem>
#include <utility>

namespace cudap::elf {

LocalByteSource::LocalByteSource(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  // Only a regular file has a size. Opening a pipe would block.
  if (!error) file_.open(path, std::ios::binary);
  if (file_.is_open()) size_ = size;
}

std::optional<std::string> LocalByteSource::read(std::uint64_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  file_.seekg(static_cast<std::streamoff>(offset));
  if (file_.read(bytes.data(), static_cast<std::streamsize>(count))) return bytes;
  return std::nullopt;
}

void SparseFile::add(std::uint64_t offset, std::string bytes) {
  parts_.emplace(offset, std::move(bytes));
}

std::optional<Range> SparseFile::takeMissed() { return std::exchange(missed_, std::nullopt); }

std::optional<std::string> SparseFile::read(std::uint64_t offset, std::size_t count) {
  for (const auto& [start, bytes] : parts_) {
    if (start <= offset && offset + count <= start + bytes.size())
      return bytes.substr(offset - start, count);
  }
  if (!missed_) missed_ = Range{offset, count};
  return std::nullopt;
}

std::string readRange(ByteSource& file, std::uint64_t offset, std::uint64_t count) {
  constexpr std::uint64_t maxTableSize = 512 << 10;
  if (offset > file.size() || count > file.size() - offset) throw MalformedFile();
  if (count == 0) return "";
  std::optional<std::string> bytes;
  if (count <= maxTableSize) bytes = file.read(offset, count);
  if (!bytes) throw RangeUnavailable();
  return std::move(*bytes);
}

std::uint64_t numberAt(std::string_view bytes, std::uint64_t offset, std::size_t width) {
  if (offset > bytes.size() || width > bytes.size() - offset) throw MalformedFile();
  std::uint64_t number = 0;
  while (width-- > 0) number = number << 8 | static_cast<unsigned char>(bytes[offset + width]);
  return number;
}

std::string_view stringAt(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size()) throw MalformedFile();
  return bytes.substr(offset, bytes.find('\0', offset) - offset);
}

}  // namespace cudap::elf
