#include "server/board/files/board_form.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>

#include <boost/algorithm/string/replace.hpp>

#include "server/config/files/user_file.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

constexpr std::uintmax_t maxScriptSize = 16 << 20;

/// Returns enough of the file for its first line. Opening a file is slow under a virus scanner, so
/// this leaves out those that most projects consist of.
std::string startOfFile(const HostPath& path) {
  constexpr std::array plain = {".c", ".cc",  ".cpp", ".cxx", ".cu",  ".cuh",
                                ".h", ".hpp", ".png", ".jpg", ".json"};
  if (std::ranges::count(plain, path.extension()) > 0) return "";
  std::string start(1024, '\0');
  std::ifstream file(path.file(), std::ios::binary);
  file.read(start.data(), std::ssize(start));
  start.resize(static_cast<std::size_t>(file.gcount()));
  return start;
}

/// A script that is only sourced has no `#!` line.
bool isScript(const HostPath& path, std::string_view start) {
  constexpr std::array shells = {".sh", ".bash", ".zsh"};
  return config::withoutByteOrderMark(start).starts_with("#!") ||
         std::ranges::count(shells, path.extension()) > 0;
}

std::optional<std::string> convertedScript(const HostPath& path, std::string_view start) {
  // An installer with an archive after its script has a plain first line, and so stays as it is.
  const bool needsConversion = start.substr(0, start.find('\n')).ends_with('\r') ||
                               config::withoutByteOrderMark(start) != start;
  std::error_code gone;
  if (!isScript(path, start) || !needsConversion ||
      std::filesystem::file_size(path, gone) > maxScriptSize)
    return std::nullopt;
  std::ifstream file(path.file(), std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  return boost::replace_all_copy(std::string(config::withoutByteOrderMark(text)), "\r\n", "\n");
}

}  // namespace

BoardForm boardFormOf(const HostPath& path, const std::filesystem::file_status& status,
                      std::uintmax_t size) {
  const bool isFile = std::filesystem::is_regular_file(status);
  if (transport::hostHasModes)
    return {size, static_cast<unsigned>(status.permissions() & std::filesystem::perms::mask)};
  if (!isFile) return {0, 0755};
  const std::string start = startOfFile(path);
  const std::optional<std::string> converted = convertedScript(path, start);
  const bool runs = isScript(path, start) || start.starts_with("\177ELF");
  return {converted ? converted->size() : size, runs ? 0755U : 0644U};
}

std::optional<std::string> convertedScript(const HostPath& path) {
  return transport::hostHasModes ? std::nullopt : convertedScript(path, startOfFile(path));
}

}  // namespace cudap::board
