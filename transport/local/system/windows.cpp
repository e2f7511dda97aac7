#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>

#include "transport/local/system/file_entry.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/system/win32.hpp"

// This header needs windows.h before it.
#include <sddl.h>

// packaging/windows/cudap.manifest makes UTF-8 the process's code page. So the arguments of `main`,
// and the names that streams and libssh2 open, are UTF-8 too.
namespace cudap::transport {
namespace {

/// Calls a function that fills a buffer, and that returns the length of its text.
template <class Fill>
std::string textFrom(Fill fill) {
  constexpr DWORD longest = 32768;
  std::wstring text(longest, L'\0');
  const DWORD length = fill(text.data(), longest);
  return fromWide({text.data(), length < longest ? length : 0});
}

bool startsWithDrive(std::string_view path) {
  return path.size() >= 2 && path[1] == ':' && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
}

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

std::uint64_t ticksOf(const FILETIME& time) {
  return joined(time.dwHighDateTime, time.dwLowDateTime);
}

/// The handle keeps nobody from changing or removing the file.
Handle openForStatus(const std::string& path, BY_HANDLE_FILE_INFORMATION& status) {
  Handle file =
      ownHandle(::CreateFileW(toWide(path).c_str(), FILE_READ_ATTRIBUTES,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (file && ::GetFileInformationByHandle(file.get(), &status) == 0) file.reset();
  return file;
}

std::string realPathOf(HANDLE file) {
  const std::string path = genericSpelling(textFrom([file](wchar_t* text, DWORD size) {
    return ::GetFinalPathNameByHandleW(file, text, size, 0);
  }));
  if (path.starts_with("//?/UNC/")) return "/" + path.substr(7);
  return path.starts_with("//?/") ? genericSpelling(path.substr(4)) : path;
}

std::string ownSid() {
  HANDLE opened = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Handle token(opened);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> buffer{};
  DWORD size = 0;
  char* text = nullptr;
  if (::GetTokenInformation(opened, TokenUser, buffer.data(), buffer.size(), &size) == 0 ||
      ::ConvertSidToStringSidA(reinterpret_cast<TOKEN_USER*>(buffer.data())->User.Sid, &text) == 0)
    throw std::runtime_error("Windows does not tell cudap's account: " + lastErrorText() + ".");
  const std::string sid = text;
  ::LocalFree(text);
  return sid;
}

/// A console's settings outlive the process, so they are put back at its end.
class ConsoleSettings {
 public:
  ConsoleSettings() {
    ::SetConsoleOutputCP(CP_UTF8);
    // The board's programs write escape sequences, and end their lines with only a line feed.
    if (screen_ && ::GetConsoleMode(screen_.get(), &mode_) != 0)
      ::SetConsoleMode(screen_.get(), mode_ | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  ~ConsoleSettings() {
    ::SetConsoleOutputCP(codePage_);
    if (mode_ != 0) ::SetConsoleMode(screen_.get(), mode_);
  }

 private:
  UINT codePage_ = ::GetConsoleOutputCP();
  Handle screen_ = ownHandle(::CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE,
                                           FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                           OPEN_EXISTING, 0, nullptr));
  DWORD mode_ = 0;
};

}  // namespace

std::wstring toWide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string fromWide(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                     bytes.data(), static_cast<int>(bytes.size()), nullptr,
                                     nullptr));
  return bytes;
}

std::string lastErrorText() {
  const std::string text = std::system_category().message(static_cast<int>(::GetLastError()));
  return text.substr(0, text.find_last_not_of(". \r\n") + 1);
}

SECURITY_ATTRIBUTES* ownerOnlyAttributes() {
  static SECURITY_ATTRIBUTES attributes = [] {
    SECURITY_ATTRIBUTES made{sizeof made, nullptr, FALSE};
    const std::string rules = fmt::format("D:P(A;;FA;;;{})", ownSid());
    if (::ConvertStringSecurityDescriptorToSecurityDescriptorA(
            rules.c_str(), SDDL_REVISION_1, &made.lpSecurityDescriptor, nullptr) == 0)
      throw std::runtime_error("Cannot make an access list: " + lastErrorText() + ".");
    return made;
  }();
  return &attributes;
}

void prepareProcess(const std::string& /*calledAs*/) {
  if (::GetACP() != CP_UTF8) {
    throw std::runtime_error(
        "This Windows cannot give programs UTF-8 file names. Update to Windows 10 1903 or later.");
  }
  for (const int descriptor : {0, 1, 2}) ::_setmode(descriptor, _O_BINARY);
  // An editor that runs in a console shares it with cudap, and must keep its own settings.
  const auto isConsole = [](DWORD stream) {
    DWORD mode = 0;
    return ::GetConsoleMode(::GetStdHandle(stream), &mode) != 0;
  };
  if (isConsole(STD_INPUT_HANDLE) || isConsole(STD_OUTPUT_HANDLE) || isConsole(STD_ERROR_HANDLE)) {
    static const ConsoleSettings console;
  }
}

const std::string& ownProgram() {
  static const std::string path =
      textFrom([](wchar_t* text, DWORD size) { return ::GetModuleFileNameW(nullptr, text, size); });
  return path;
}

std::string environmentValue(const std::string& name) {
  return textFrom([&](wchar_t* text, DWORD size) {
    return ::GetEnvironmentVariableW(toWide(name).c_str(), text, size);
  });
}

std::string hostName() {
  return textFrom([](wchar_t* text, DWORD size) {
    return ::GetComputerNameExW(ComputerNameDnsHostname, text, &size) != 0 ? size : 0;
  });
}

std::string userName() { return environmentValue("USERNAME"); }

std::string homeFolder() { return genericSpelling(environmentValue("USERPROFILE")); }

std::string cacheHome() {
  const std::string chosen = genericSpelling(environmentValue("LOCALAPPDATA"));
  return chosen.empty() ? homeFolder() + "/AppData/Local" : chosen;
}

std::string expandHome(const std::string& path) {
  if (path != "~" && !path.starts_with("~/") && !path.starts_with("~\\")) return path;
  return homeFolder() + path.substr(1);
}

std::string genericSpelling(std::string path) {
  std::ranges::replace(path, '\\', '/');
  if (startsWithDrive(path)) path[0] = static_cast<char>(path[0] & ~0x20);
  return path;
}

std::string nativeSpelling(std::string path) {
  // A path with no drive or server is one of the board's, which has no counterpart here.
  if (rootLengthOf(path) != 1) std::ranges::replace(path, '/', '\\');
  return path;
}

std::size_t rootLengthOf(std::string_view path) {
  if (startsWithDrive(path)) return path.substr(2).starts_with('/') ? 3 : 0;
  if (!path.starts_with("//")) return path.starts_with('/') ? 1 : 0;
  const std::size_t share = path.find('/', 2);
  const std::size_t end = share == std::string_view::npos ? share : path.find('/', share + 1);
  return end == std::string_view::npos ? path.size() : end + 1;
}

bool isSameFileName(std::string_view first, std::string_view second) {
  return first == second ||
         ::CompareStringOrdinal(toWide(first).c_str(), -1, toWide(second).c_str(), -1,
                                /*ignoreCase=*/TRUE) == CSTR_EQUAL;
}

bool isValidFileName(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('.'));
  const bool isNumbered = stem.size() == 4 && stem[3] >= '0' && stem[3] <= '9';
  const auto isDevice = [&](std::string_view device) {
    return isSameFileName(isNumbered ? stem.substr(0, 3) : stem, device);
  };
  if (isNumbered ? isDevice("COM") || isDevice("LPT")
                 : std::ranges::any_of(std::array{"CON", "PRN", "AUX", "NUL"}, isDevice))
    return false;
  return name.find_first_of(R"(<>:"/\|?*)") == std::string_view::npos &&
         std::ranges::none_of(name, [](unsigned char c) { return c < ' '; }) &&
         !name.ends_with('.') && !name.ends_with(' ');
}

std::filesystem::path fileSystemPath(const std::string& path) {
  return toWide(nativeSpelling(path));
}

std::optional<HostFile> statHostFile(const std::string& path) {
  // Windows would look for a board's path on the current drive.
  if (rootLengthOf(path) == 1) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION status{};
  const Handle file = openForStatus(path, status);
  if (!file) return std::nullopt;
  // Windows counts steps of 100 ns from the year 1601.
  constexpr std::int64_t ticksBefore1970 = 116'444'736'000'000'000;
  const auto ticks = static_cast<std::int64_t>(ticksOf(status.ftLastWriteTime));
  const std::chrono::nanoseconds modified(100 * std::max<std::int64_t>(ticks - ticksBefore1970, 0));
  return HostFile{
      std::chrono::sys_seconds() + modified,
      joined(status.nFileSizeHigh, status.nFileSizeLow),
      {status.dwVolumeSerialNumber, joined(status.nFileIndexHigh, status.nFileIndexLow)},
      realPathOf(file.get())};
}

std::uint64_t writeTimeOf(const std::string& path) {
  // The C++ library has only whole seconds here, and would miss a quick second edit.
  BY_HANDLE_FILE_INFORMATION status{};
  return openForStatus(path, status) ? ticksOf(status.ftLastWriteTime) : 0;
}

FileEntry fileEntryAt(const std::string& path) {
  // This follows a link. Its target would be a path of Windows, which the board cannot follow.
  using std::filesystem::file_type;
  BY_HANDLE_FILE_INFORMATION status{};
  if (!openForStatus(path, status)) return {};
  const bool isFolder = (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {std::filesystem::file_status(isFolder ? file_type::directory : file_type::regular),
          joined(status.nFileSizeHigh, status.nFileSizeLow), ticksOf(status.ftLastWriteTime)};
}

std::string fileIdentity(const std::string& path) {
  BY_HANDLE_FILE_INFORMATION status{};
  const Handle file = openForStatus(path, status);
  if (!file) return {};
  FILE_BASIC_INFO times{};
  ::GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times);
  return fmt::format("{} {} {} {}", joined(status.nFileIndexHigh, status.nFileIndexLow),
                     joined(status.nFileSizeHigh, status.nFileSizeLow), times.ChangeTime.QuadPart,
                     ticksOf(status.ftLastWriteTime));
}

std::ofstream createPrivateFile(const std::string& path) {
  const std::filesystem::path name = fileSystemPath(path);
  // A stream cannot give a new file an access list. One that was there before keeps its own, unless
  // that is replaced. A file system such as FAT has none.
  if (ownHandle(::CreateFileW(name.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                              ownerOnlyAttributes(), OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL,
                              nullptr))) {
    ::SetFileSecurityW(name.c_str(), DACL_SECURITY_INFORMATION,
                       ownerOnlyAttributes()->lpSecurityDescriptor);
  }
  return std::ofstream(name, std::ios::binary);
}

}  // namespace cudap::transport
