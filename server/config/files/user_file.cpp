#include "server/config/files/user_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "server/support/error.hpp"

namespace cudap::config {

namespace fs = std::filesystem;

namespace {

Error unreadable(const std::string& path, const std::string& cause, const char* fix) {
  return {Error::Kind::Configuration, fmt::format("Cannot read {}: {}.", path, cause), fix};
}

}  // namespace

std::string readUserBytes(const std::string& path) {
  // The size is read first because only a regular file has one, and opening a pipe would block.
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw unreadable(path, error.message(), "It must be a plain file.");
  if (size > (4U << 20))
    throw unreadable(path, "it is over 4 MiB", "Check that it is the right file.");

  std::ifstream file(path, std::ios::binary);
  if (!file) throw unreadable(path, std::strerror(errno), "Check its permissions.");
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string readUserFile(const std::string& path) {
  std::string text = readUserBytes(path);
  if (text.find('\0') != std::string::npos) {
    throw unreadable(path, "it has NUL bytes, as UTF-16 does", "Save it as UTF-8.");
  }
  return text;
}

void writeUserFile(const std::string& path, const std::string& text) {
  fs::path temporary;
  try {
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    fs::create_directories(target.parent_path());
    const bool exists = fs::exists(target);
    const auto fail = [] { throw fs::filesystem_error("", {errno, std::generic_category()}); };
    // Renaming alone would replace a file that was made read-only.
    if (exists && !std::ofstream(target, std::ios::app)) fail();
    temporary = target.string() + ".cudap-draft";
    std::ofstream file(temporary, std::ios::binary);
    if (file && exists) fs::permissions(temporary, fs::status(target).permissions());
    file << text;
    // Windows renames no file that is open.
    file.close();
    if (!file) fail();
    fs::rename(temporary, target);
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw Error(Error::Kind::Configuration,
                fmt::format("Cannot write {}: {}.", path, error.code().message()),
                "Check its permissions and the free space.");
  }
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string withLineFeeds(std::string_view text) {
  std::string result = boost::replace_all_copy(std::string(text), "\r\n", "\n");
  std::ranges::replace(result, '\r', '\n');
  return result;
}

}  // namespace cudap::config
