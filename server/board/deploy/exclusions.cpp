#include "server/board/deploy/exclusions.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "server/board/deploy/file_tree.hpp"
#include "server/support/text.hpp"
#include "server/support/wildcards.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> namesIn(std::string_view path) {
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = takeField(path, '/');
    if (!name.empty() && name != ".") names.emplace_back(name);
  }
  return names;
}

bool matchesNames(const std::vector<std::string>& pattern, const std::vector<std::string>& names) {
  // Element N says whether the pattern so far matches the first N names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& part : pattern) {
    if (part == "**") {
      std::fill(std::ranges::find(reached, true), reached.end(), true);
      continue;
    }
    for (std::size_t i = names.size(); i > 0; --i)
      reached[i] = reached[i - 1] && matchesWildcards(part, names[i - 1]);
    reached[0] = false;
  }
  return reached.back();
}

}  // namespace

Exclusions::Exclusions(const config::Launch& launch) : root_(launch.build.sync) {
  for (std::string_view text : launch.build.exclude) {
    Pattern& pattern = patterns_.emplace_back();
    pattern.negated = text.starts_with('!');
    pattern.onlyFolders = text.ends_with('/');
    if (pattern.negated) text.remove_prefix(1);
    if (pattern.onlyFolders) text.remove_suffix(1);
    pattern.names = namesIn(text);
    if (!contains(text, "/")) pattern.names.insert(pattern.names.begin(), "**");
    // As in .gitignore, "a/**" is all that is in the folder, and not the folder.
    if (text.ends_with("/**")) pattern.names.emplace_back("*");
  }
  if (launch.build.command.empty() && launch.program.empty())
    prebuiltProgram_ = launch.boardProgram.normal();
}

bool Exclusions::excludes(const std::string& path) {
  if (path.empty()) return false;
  const bool isFolder = path.ends_with('/');
  if (const auto known = folders_.find(path); known != folders_.end()) return known->second;

  bool excluded = path == ".cudap/" || excludes(parentOf(path));
  if (!excluded) {
    excluded = isBuildOutput(path) && !prebuiltProgram_.starts_with(path);
    const auto names = patterns_.empty() ? std::vector<std::string>() : namesIn(path);
    for (const Pattern& pattern : patterns_) {
      if ((isFolder || !pattern.onlyFolders) && matchesNames(pattern.names, names))
        excluded = !pattern.negated;
    }
  }
  if (isFolder) folders_[path] = excluded;
  return excluded;
}

bool Exclusions::isBuildOutput(const std::string& path) const {
  // CMake puts these among the sources when it builds in the sources' own folder.
  constexpr std::array amongSources = {"CMakeCache.txt",      "CMakeFiles/", "cmake_install.cmake",
                                       "CTestTestfile.cmake", "Makefile",    "build.ninja",
                                       "rules.ninja",         ".ninja_deps", ".ninja_log"};
  const std::string parent = parentOf(path);
  const std::string name = path.substr(parent.size());
  if (name == "CMakeCache.txt" || name == "CMakeFiles/") return true;
  // Many a project has a Makefile of its own beside CMakeLists.txt.
  if (std::ranges::count(amongSources, name) > 0) return has(parent + "cmake_install.cmake");
  if (!path.ends_with('/')) return false;
  if (has(path + "CMakeCache.txt")) return !has(path + "CMakeLists.txt");
  // People also put this file into source folders that colcon is not to search.
  return has(path + "COLCON_IGNORE") &&
         (name == "build/" || name == "install/" || name == "log/" || has(path + ".built_by") ||
          has(path + ".colcon_install_layout") || has(path + "latest_build"));
}

bool Exclusions::has(const std::string& path) const {
  std::error_code absent;
  return fs::exists(fs::symlink_status(root_ / path, absent));
}

}  // namespace cudap::board
