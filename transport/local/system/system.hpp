#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// These tell about cudap's own process, and the machine that it runs on and its files. Any library
// can use them. All text is UTF-8.
namespace cudap::transport {

enum class System { Linux, MacOs, Windows };

#ifdef _WIN32
inline constexpr System hostSystem = System::Windows;
#elif defined(__APPLE__)
inline constexpr System hostSystem = System::MacOs;
#else
inline constexpr System hostSystem = System::Linux;
#endif

/// Whether files have a run bit, and modes that a copy on the board should keep.
inline constexpr bool hostHasModes = hostSystem != System::Windows;

/// `main` calls this first, with the name by which it was called.
void prepareProcess(const std::string& calledAs);
/// Returns a command that starts cudap again from any working folder.
const std::string& ownProgram();

/// Returns the value of an environment variable, or an empty string if it is not set.
std::string environmentValue(const std::string& name);

std::string hostName();
std::string userName();
std::string homeFolder();
/// Returns the folder in which the user's programs keep their caches.
std::string cacheHome();
/// Replaces a leading `~` with the home folder.
std::string expandHome(const std::string& path);

/// Returns the one spelling that cudap uses for a path. On Windows, that has forward slashes and a
/// capital drive letter.
std::string genericSpelling(std::string path);
/// Turns such a path into what this machine's editors and shells expect.
std::string nativeSpelling(std::string path);
/// Returns the length of the root of such a path, as `/`, `C:/` or `//server/share/`, or else 0.
std::size_t rootLengthOf(std::string_view path);
bool isSameFileName(std::string_view first, std::string_view second);
/// Whether a file here can have that name. Windows forbids many that Linux allows.
bool isValidFileName(std::string_view name);
/// Unlike the constructor of a path, this takes text that is not UTF-8 too.
std::filesystem::path fileSystemPath(const std::string& path);

struct HostFile {
  std::chrono::sys_time<std::chrono::nanoseconds> modified;
  std::uint64_t size = 0;
  /// The device and the inode, or the volume and the file's index.
  std::pair<std::uint64_t, std::uint64_t> identity;
  std::string realPath;
};
/// Returns no value if there is no such file or folder.
std::optional<HostFile> statHostFile(const std::string& path);

/// Returns the time of the last write at the disk's full precision. Only equality has a meaning.
std::uint64_t writeTimeOf(const std::string& path);

/// Returns a text that changes whenever the file is written or replaced. It is empty if there is no
/// such file.
std::string fileIdentity(const std::string& path);

/// Opens an empty file that only its owner can read, even if it was there before. On a failure the
/// stream is bad, and errno has the cause.
std::ofstream createPrivateFile(const std::string& path);

}  // namespace cudap::transport
