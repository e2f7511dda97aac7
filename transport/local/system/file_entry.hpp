#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace cudap::transport {

struct FileEntry {
  std::filesystem::file_status status{std::filesystem::file_type::not_found};
  std::uintmax_t size = 0;
  /// This is as `writeTimeOf` returns it.
  std::uint64_t writeTime = 0;
};

/// Describes a link itself, except on Windows. A sync asks this of each file, so it takes as few
/// calls as the system allows.
FileEntry fileEntryAt(const std::string& path);

}  // namespace cudap::transport
