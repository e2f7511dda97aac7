#include "server/agent/system/processes.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>

#include <dirent.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "server/agent/system/descriptor.hpp"

namespace cudap::agent {
namespace {

std::optional<ProcessStatus> parseStat(const std::string& line) {
  // The name is in parentheses, and can hold any character.
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  const Fields fields = split(std::string_view(line).substr(close + 2), ' ');
  return ProcessStatus{static_cast<pid_t>(numberAt({line.substr(0, open)}, 0)),
                       static_cast<pid_t>(numberAt(fields, 1)),
                       static_cast<pid_t>(numberAt(fields, 3)),
                       fieldAt(fields, 0)[0],
                       numberAt(fields, 19),
                       numberAt(fields, 11) + numberAt(fields, 12),
                       line.substr(open + 1, close - open - 1)};
}

/// Returns 0 if there is no such thread.
pid_t threadOutside(pid_t id, std::string_view states) {
  for (const pid_t thread : idsIn(procPath(id, "task"))) {
    const auto status =
        parseStat(readFile(procPath(id, "task/" + std::to_string(thread) + "/stat")));
    if (status && states.find(status->state) == std::string_view::npos) return thread;
  }
  return 0;
}

bool isOtherAccounts(const std::string& folder) {
  return ::access(folder.c_str(), F_OK) == 0 && ::access(folder.c_str(), W_OK) != 0 &&
         errno != ENOENT;
}

}  // namespace

std::string procPath(pid_t id, const std::string& name) {
  return "/proc/" + std::to_string(id) + "/" + name;
}

std::optional<ProcessStatus> statusOf(pid_t id) {
  return parseStat(readFile(procPath(id, "stat")));
}

std::string statusField(pid_t id, const std::string& name) {
  for (const std::string& line : split(readFile(procPath(id, "status")), '\n')) {
    if (line.starts_with(name + ":\t")) return line.substr(name.size() + 2);
  }
  return "";
}

std::vector<pid_t> idsIn(const std::string& folder) {
  std::vector<pid_t> ids;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) return ids;
  while (const dirent* entry = ::readdir(listing.get())) {
    if (const auto id = static_cast<pid_t>(numberAt({entry->d_name}, 0))) ids.push_back(id);
  }
  return ids;
}

bool hasThreadOutside(pid_t id, std::string_view states) { return threadOutside(id, states) != 0; }

pid_t liveThreadOf(pid_t id) { return threadOutside(id, "ZX"); }

std::vector<ProcessStatus> descendantsOf(pid_t ancestor) {
  std::multimap<pid_t, ProcessStatus> byParent;
  for (const pid_t id : idsIn("/proc")) {
    if (const auto status = statusOf(id)) byParent.emplace(status->parent, *status);
  }
  std::vector<ProcessStatus> found;
  const auto addChildren = [&](pid_t parent) {
    while (auto child = byParent.extract(parent)) found.push_back(std::move(child.mapped()));
  };
  addChildren(ancestor);
  // NOLINTNEXTLINE(modernize-loop-convert): The list grows on the way.
  for (std::size_t i = 0; i < found.size(); ++i) addChildren(found[i].id);
  std::erase_if(found, [](const ProcessStatus& process) { return !isAlive(process.id); });
  return found;
}

std::vector<Mapping> mappingsOf(pid_t id) {
  std::vector<Mapping> mappings;
  for (const std::string& line : split(readFile(procPath(liveThreadOf(id), "maps")), '\n')) {
    Mapping mapping;
    std::array<char, 5> permissions{};
    int pathAt = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): The kernel wrote these.
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                    &mapping.start, &mapping.end, permissions.data(), &mapping.offset,
                    &mapping.inode, &pathAt) != 5)
      continue;
    mapping.permissions = permissions.data();
    mapping.path = line.substr(static_cast<std::size_t>(pathAt));
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

bool gainsPrivileges(const std::string& program) {
  struct stat status {};
  return ::stat(program.c_str(), &status) != 0 || (status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
         ::getxattr(program.c_str(), "security.capability", nullptr, 0) > 0;
}

int shellStatusOf(int waitStatus) {
  return WIFEXITED(waitStatus) ? WEXITSTATUS(waitStatus) : 128 + WTERMSIG(waitStatus);
}

void resetSignals() {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

void execute(const Fields& argv) {
  std::vector<char*> pointers;
  for (const std::string& word : argv) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  resetSignals();
  ::execvp(fieldAt(argv, 0).c_str(), pointers.data());
  const bool missing = errno == ENOENT;
  std::fprintf(stderr, "Cannot run %s: %s.\n", fieldAt(argv, 0).c_str(),
               missing ? "it was not found, or the loader that it names" : std::strerror(errno));
  ::_exit(missing ? 127 : 126);
}

pid_t forkChild(const std::function<void()>& body) {
  const pid_t child = checked(::fork(), "fork");
  if (child != 0) return child;
  // An exception must not reach the parent's objects, whose destructors would end its run.
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    ::_exit(EXIT_FAILURE);
  }
  ::_exit(EXIT_SUCCESS);
}

std::string cudaFolderOf(pid_t id) {
  const std::string temporary = variable("TMPDIR");
  return (temporary.empty() ? "/tmp" : temporary) + "/cuda-dbg/" + std::to_string(id);
}

pid_t forkDebugger(const std::function<void()>& body) {
  for (;;) {
    const pid_t child = forkChild([&] {
      if (!isOtherAccounts(cudaFolderOf(::getpid()))) body();
    });
    if (!isOtherAccounts(cudaFolderOf(child))) return child;
    ::waitpid(child, nullptr, 0);
  }
}

}  // namespace cudap::agent
