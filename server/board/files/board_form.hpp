#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "server/support/path.hpp"

// A file of Windows has no run bit, and a script there often has CRLF, which neither a shell nor
// the kernel takes. These say what its copy on the board is to be like. Elsewhere, that is exactly
// like the file. They block.
namespace cudap::board {

struct BoardForm {
  std::uintmax_t size = 0;
  unsigned mode = 0;
};

/// `status` and `size` are those of the file or the folder.
BoardForm boardFormOf(const HostPath& path, const std::filesystem::file_status& status,
                      std::uintmax_t size);

/// Returns the copy's contents if they differ from the file's.
std::optional<std::string> convertedScript(const HostPath& path);

}  // namespace cudap::board
