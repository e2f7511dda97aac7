#include "server/agent/children/image.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fnmatch.h>

#include "server/agent/system/descriptor.hpp"
#include "server/agent/system/processes.hpp"

namespace cudap::agent {
namespace {

std::string lastNameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool fits(const std::string& pattern, const std::string& text) {
  return !text.empty() && (pattern == text || ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0);
}

}  // namespace

Image::Image(pid_t id) : arguments_(split(readFile(procPath(id, "cmdline")), '\0')) {
  std::error_code gone;
  executable_ = std::filesystem::read_symlink(procPath(id, "exe"), gone);
}

bool Image::isPython() const { return lastNameOf(executable_).starts_with("python"); }

bool Image::isOfSystem() const {
  constexpr std::array folders = {"/bin/",      "/sbin/",   "/lib",   "/usr/bin/",
                                  "/usr/sbin/", "/usr/lib", "/snap/", "/usr/local/cuda"};
  constexpr std::array shells = {"sh", "bash", "dash", "zsh", "env"};
  return std::ranges::any_of(folders,
                             [&](const char* folder) { return executable_.starts_with(folder); }) ||
         std::ranges::count(shells, lastNameOf(executable_)) > 0;
}

std::string Image::script() const {
  for (std::size_t i = 1; isPython() && i < arguments_.size() && arguments_[i] != "-c"; ++i) {
    if (!arguments_[i].starts_with('-')) return arguments_[i];
    if (arguments_[i] == "-W" || arguments_[i] == "-X") ++i;
  }
  return "";
}

std::string Image::name() const { return lastNameOf(script().empty() ? executable_ : script()); }

bool Image::matches(const Fields& patterns) const {
  if (executable_.empty()) return false;
  if (patterns.empty()) return isPython() || !isOfSystem();
  std::string line;
  for (const std::string& argument : arguments_) line.append(line.empty() ? "" : " ") += argument;
  const std::array paths = {executable_, fieldAt(arguments_, 0), script()};
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    // The same rule tells a name from a part of the command line in `processName`.
    if (pattern.find_first_of(" =") != std::string::npos && fits("*" + pattern + "*", line))
      return true;
    return fits(pattern, line) || std::ranges::any_of(paths, [&](const std::string& path) {
             const bool hasFolder = pattern.find('/') != std::string::npos;
             return fits(pattern, path) ||
                    (hasFolder ? fits("*/" + pattern, path) : fits(pattern, lastNameOf(path)));
           });
  });
}

}  // namespace cudap::agent
