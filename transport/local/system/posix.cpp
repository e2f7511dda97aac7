#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "transport/local/system/file_entry.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::transport {
namespace {

#ifdef __APPLE__
constexpr auto modifiedTime = &stat::st_mtimespec;
constexpr auto changedTime = &stat::st_ctimespec;
#else
constexpr auto modifiedTime = &stat::st_mtim;
constexpr auto changedTime = &stat::st_ctim;
#endif

std::chrono::sys_time<std::chrono::nanoseconds> modifiedTimeIn(const struct stat& status) {
  const timespec modified = status.*modifiedTime;
  return std::chrono::sys_seconds(std::chrono::seconds(modified.tv_sec)) +
         std::chrono::nanoseconds(modified.tv_nsec);
}

std::string& ownProgramName() {
  static std::string name = "cudap";
  return name;
}

}  // namespace

void prepareProcess(const std::string& calledAs) {
  const bool isOnPath = calledAs.find('/') == std::string::npos;
  ownProgramName() = isOnPath ? calledAs : std::filesystem::absolute(calledAs).string();
}

const std::string& ownProgram() { return ownProgramName(); }

std::string environmentValue(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::string hostName() {
  std::array<char, 1024> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string userName() { return environmentValue("USER"); }

std::string homeFolder() { return environmentValue("HOME"); }

std::string cacheHome() {
  const std::string chosen = environmentValue("XDG_CACHE_HOME");
  return chosen.starts_with('/') ? chosen : homeFolder() + "/.cache";
}

std::string expandHome(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return homeFolder() + path.substr(1);
}

std::string genericSpelling(std::string path) { return path; }

std::string nativeSpelling(std::string path) { return path; }

std::size_t rootLengthOf(std::string_view path) { return path.starts_with('/') ? 1 : 0; }

bool isSameFileName(std::string_view first, std::string_view second) { return first == second; }

bool isValidFileName(std::string_view name) { return name.find('\0') == std::string_view::npos; }

std::filesystem::path fileSystemPath(const std::string& path) { return path; }

std::optional<HostFile> statHostFile(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  std::error_code missing;
  return HostFile{modifiedTimeIn(status),
                  static_cast<std::uint64_t>(status.st_size),
                  {status.st_dev, status.st_ino},
                  std::filesystem::canonical(path, missing)};
}

std::uint64_t writeTimeOf(const std::string& path) {
  std::error_code absent;
  return static_cast<std::uint64_t>(
      std::filesystem::last_write_time(path, absent).time_since_epoch().count());
}

FileEntry fileEntryAt(const std::string& path) {
  using std::filesystem::file_type;
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return {};
  const file_type type = S_ISREG(status.st_mode)   ? file_type::regular
                         : S_ISDIR(status.st_mode) ? file_type::directory
                         : S_ISLNK(status.st_mode) ? file_type::symlink
                                                   : file_type::unknown;
  const auto written = std::chrono::file_clock::from_sys(modifiedTimeIn(status));
  return {std::filesystem::file_status(type, std::filesystem::perms(status.st_mode & 07777)),
          static_cast<std::uintmax_t>(status.st_size),
          static_cast<std::uint64_t>(written.time_since_epoch().count())};
}

std::string fileIdentity(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  const timespec changed = status.*changedTime;
  return fmt::format("{} {} {}.{} {}", status.st_ino, status.st_size, changed.tv_sec,
                     changed.tv_nsec, static_cast<std::int64_t>(writeTimeOf(path)));
}

std::ofstream createPrivateFile(const std::string& path) {
  constexpr mode_t ownerOnly = S_IRUSR | S_IWUSR;
  std::ofstream file;
  // A stream cannot set a file's mode, and no other account may open the file before it has that
  // mode.
  const int created = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, ownerOnly);
  struct stat status {};
  // A device such as /dev/stdout must keep its mode, and a file system such as FAT has none.
  if (created >= 0 && ::fstat(created, &status) == 0 &&
      (!S_ISREG(status.st_mode) || (status.st_mode & 0077) == 0 ||
       ::fchmod(created, ownerOnly) == 0 || status.st_uid == ::geteuid())) {
    file.open(path, std::ios::binary);
  } else {
    file.setstate(std::ios::failbit);
  }
  const int cause = errno;
  if (created >= 0) ::close(created);
  errno = cause;
  return file;
}

}  // namespace cudap::transport
