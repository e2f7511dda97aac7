#include "transport/local/child.hpp"

#include <array>
#include <filesystem>

#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/windows/object_handle.hpp>
#include <fmt/core.h>

#include "server/support/path.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/windows/streams.hpp"

// Boost.Process cannot put a child into a job, and so could not end what that child starts.
namespace cudap::transport {
namespace {

HostPath systemFolder() { return HostPath(environmentValue("SystemRoot")) / "System32"; }

/// Windows itself would also look in the working folder, which is a project that anybody may have
/// written. Its own OpenSSH comes first, since Git's ssh prints paths that only Git Bash can open.
std::wstring findProgram(const std::string& name) {
  const HostPath given = name;
  const std::string file = given.extension().empty() ? name + ".exe" : name;
  if (given.name() != name) return toWide(HostPath(file).native());
  const std::string folders =
      (systemFolder() / "OpenSSH").string() + ";" + environmentValue("PATH");
  for (std::string_view rest = folders; !rest.empty();) {
    std::string folder(takeField(rest, ';'));
    std::erase(folder, '"');
    const HostPath candidate = HostPath(folder) / file;
    if (candidate.isAbsolute() && statHostFile(candidate)) return toWide(candidate.native());
  }
  throw notOnPath(name);
}

/// Returns a word that the C runtime reads back as exactly `text`.
std::string quotedArgument(const std::string& text) {
  if (!text.empty() && text.find_first_of(" \t\n\"") == std::string::npos) return text;
  std::string word = "\"";
  std::size_t backslashes = 0;
  for (const char c : text) {
    // Backslashes are escapes only in front of a quote.
    if (c == '"') word.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    word += c;
  }
  return word.append(backslashes, '\\') + '"';
}

std::wstring commandLineOf(const std::wstring& program, const std::vector<std::string>& argv) {
  const std::string extension = HostPath(argv.front()).extension();
  const bool isBatchFile = isSameFileName(extension, ".bat") || isSameFileName(extension, ".cmd");
  std::string line = quotedArgument(fromWide(program));
  for (std::size_t i = 1; i < argv.size(); ++i) {
    std::string argument = argv[i];
    // cmd.exe runs a batch file, and no quoting keeps it from acting on these in an argument.
    if (isBatchFile) {
      std::ranges::replace_if(
          argument,
          [](char c) {
            return contains("\"%!^&|<>\r\n", {&c, 1});
          },
          ' ');
    }
    line.append(" ").append(quotedArgument(argument));
  }
  return toWide(line);
}

std::wstring environmentBlockWith(const std::map<std::string, std::string>& added) {
  std::wstring block;
  for (const auto& [name, value] : added) block.append(toWide(name + "=" + value)) += L'\0';
  wchar_t* const own = ::GetEnvironmentStringsW();
  for (std::wstring_view entry = own; !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const std::string name = fromWide(entry.substr(0, entry.find(L'=', 1)));
    const auto replaces = [&](const auto& other) { return isSameFileName(other.first, name); };
    if (std::ranges::none_of(added, replaces)) block.append(entry) += L'\0';
  }
  ::FreeEnvironmentStringsW(own);
  return block;
}

/// Opens a pipe, puts cudap's end into `own`, and returns the child's. An anonymous pipe would
/// block.
Handle openChildPipe(const Executor& executor, bool childReads, std::unique_ptr<Pipe>& own) {
  const std::string name = newPipeName();
  Handle server = createNamedPipe(name, (childReads ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND) |
                                            FILE_FLAG_FIRST_PIPE_INSTANCE);
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  const DWORD access =
      childReads ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
  Handle client = ownHandle(
      ::CreateFileW(toWide(name).c_str(), access, 0, &inherited, OPEN_EXISTING, 0, nullptr));
  if (!client)
    throw Error(Error::Kind::Board, fmt::format("Cannot open a pipe: {}.", lastErrorText()));
  own = overlappedPipe(executor, std::move(server));
  return client;
}

/// The process is suspended. It inherits no handle but those three, since it would otherwise keep
/// the editor's pipes open.
PROCESS_INFORMATION createSuspended(const LocalCommand& command, std::vector<HANDLE> streams) {
  const std::vector<std::string>& argv = command.command.argv;
  const std::wstring program = findProgram(argv.front());
  std::wstring line = commandLineOf(program, argv);
  std::wstring environment = environmentBlockWith(command.environment);

  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams.back();
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  ::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const ScopeExit release([&] { ::DeleteProcThreadAttributeList(startup.lpAttributeList); });
  ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              streams.data(), streams.size() * sizeof(HANDLE), nullptr, nullptr);

  PROCESS_INFORMATION started{};
  constexpr DWORD flags = CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT |
                          EXTENDED_STARTUPINFO_PRESENT;
  if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                       environment.data(), nullptr, &startup.StartupInfo, &started) != 0)
    return started;
  throw Error(Error::Kind::Board,
              fmt::format("Cannot start `{}`: {}.", argv.front(), lastErrorText()));
}

/// Its job ends it, with all that it has started, when cudap hangs up or is killed.
class WindowsChild final : public Child {
 public:
  WindowsChild(const Executor& executor, const LocalCommand& command) : process_(executor) {
    const Handle in = openChildPipe(executor, /*childReads=*/true, input);
    const Handle out = openChildPipe(executor, /*childReads=*/false, output);
    std::vector<HANDLE> streams = {in.get(), out.get()};
    Handle apart;
    if (command.command.errorsApart) {
      apart = openChildPipe(executor, /*childReads=*/false, errors);
      streams.push_back(apart.get());
    }
    setJobLimits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    const PROCESS_INFORMATION started = createSuspended(command, streams);
    const Handle thread(started.hThread);
    process_.assign(started.hProcess);
    ::AssignProcessToJobObject(job_.get(), started.hProcess);
    ::ResumeThread(thread.get());
  }

  Task<int> wait() override {
    co_await process_.async_wait(boost::asio::use_awaitable);
    DWORD status = 0;
    ::GetExitCodeProcess(process_.native_handle(), &status);
    // A command that has ended by itself may leave a daemon, such as gpg-agent.
    setJobLimits(0);
    co_return static_cast<int>(status);
  }

  void hangUp() override { job_.reset(); }

 private:
  void setJobLimits(DWORD flags) const {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = flags;
    ::SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits,
                              sizeof limits);
  }

  Handle job_{::CreateJobObjectW(nullptr, nullptr)};
  boost::asio::windows::object_handle process_;
};

}  // namespace

std::unique_ptr<Child> Child::start(const Executor& executor, const LocalCommand& command) {
  return std::make_unique<WindowsChild>(executor, command);
}

LocalCommand secretShellCommand(const std::string& line) {
  // cmd.exe expands variables once, which only brings in the line. So those in it are expanded
  // here.
  std::wstring expanded(32768, L'\0');
  ::ExpandEnvironmentStringsW(toWide(line).c_str(), expanded.data(), expanded.size() - 1);
  return {{{systemFolder() / "cmd.exe", "/d", "/c", "%CUDAP_COMMAND%"}},
          {{"CUDAP_COMMAND", fromWide(expanded.c_str())}}};
}

// This way spares the line cmd.exe's rules for quotes on its command line.
LocalCommand proxyShellCommand(const std::string& line) { return secretShellCommand(line); }

std::string quotedForUser(const std::string& text) { return '"' + text + '"'; }

}  // namespace cudap::transport
