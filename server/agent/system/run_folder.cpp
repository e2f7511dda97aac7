#include "server/agent/system/run_folder.hpp"

#include <filesystem>

#include <linux/memfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "server/agent/system/processes.hpp"

namespace cudap::agent {

RunFolder::~RunFolder() {
  std::error_code ignored;
  if (created_) std::filesystem::remove_all(path_, ignored);
}

void RunFolder::create() {
  checked(::mkdir(path_.c_str(), 0700), path_);
  created_ = true;
  checked(::symlink(procPath(::getpid(), "exe").c_str(), agent().c_str()), path_);
  checked(::mkfifo((*this / "go").c_str(), 0600), path_);
  for (const char* name :
       {"launch", "initCommands", "terminal", "program", "server", "server-errors", "stage"})
    addMemoryFile(name);
}

void RunFolder::addMemoryFile(const char* name) {
  const long file = checked(::syscall(SYS_memfd_create, name, MFD_CLOEXEC), "memfd_create");
  memoryFiles_.emplace_back(static_cast<int>(file));
  const std::string target = procPath(::getpid(), "fd/" + std::to_string(file));
  checked(::symlink(target.c_str(), (*this / name).c_str()), path_);
}

}  // namespace cudap::agent
