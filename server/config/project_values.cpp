#include "server/config/project_values.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

void allowOnly(const Value& object, const std::vector<std::string>& known) {
  for (const std::string& key : object.keys()) {
    if (std::ranges::count(known, key) == 0)
      object[key].refuse("is unknown", fmt::format("Use \"{}\".", fmt::join(known, "\" or \"")));
  }
}

/// Returns the local path with no `.` or final slash, so that it has a file name.
HostPath plainPath(const Value& value) {
  if (!value.present()) value.refuse("is empty", "Name a file or a folder on this machine.");
  const HostPath path = value.localPath().normal();
  return path.name().empty() ? path.parent() : path;
}

std::vector<std::string> excludePatternsIn(const Value& value, const HostPath& sources) {
  std::vector<std::string> patterns;
  if (!value.present()) return patterns;
  for (const Value& element : value.isString() ? std::vector{value} : value.elements()) {
    std::string pattern(trimmed(element.expanded()));
    const std::size_t start = pattern.starts_with('!') ? 1 : 0;
    // A pattern such as "${workspaceFolder}/data" arrives as an absolute path.
    const HostPath whole = pattern.substr(start);
    const std::size_t length = sources.string().size();
    if (transport::isSameFileName(whole.string().substr(0, length + 1), sources.string() + "/"))
      pattern.replace(start, pattern.size(), whole.string().substr(length));
    if (contains("/" + pattern.substr(start) + "/", "/../"))
      element.refuse("leads out of \"build.sync\"", "Start the pattern in that folder.");
    if (pattern.size() > start) patterns.push_back(pattern);
  }
  return patterns;
}

std::vector<std::string> namePatternsIn(const Value& value) {
  if (!value.present()) return {};
  std::vector<std::string> patterns = libraryPatternsIn(value);
  for (const std::string& pattern : patterns) {
    if (contains(pattern, "/"))
      value.refuse("has a folder in " + pattern, R"(Give only the name of a file, such as "*.h".)");
  }
  return patterns;
}

}  // namespace

Build buildIn(const Value& value) {
  allowOnly(value, {"sync", "command", "exclude", "rebuildOn"});
  Build build;
  if (value["command"].present()) build.command = value["command"].shellLine();
  build.rebuildOn = namePatternsIn(value["rebuildOn"]);
  if (!value["sync"].present()) {
    if (value["exclude"].present())
      value["exclude"].refuse("has nothing to leave out", R"(Set "build.sync", or remove it.)");
    return build;
  }
  build.sync = plainPath(value["sync"]);
  if (std::error_code absent; !fs::is_directory(build.sync, absent))
    value["sync"].refuse(fmt::format("names {}, which is not a folder", build.sync),
                         "Name the sources' folder.");
  build.exclude = excludePatternsIn(value["exclude"], build.sync);
  return build;
}

std::vector<Deployment> deploymentsIn(const Value& value) {
  std::vector<Deployment> all;
  if (!value.present()) return all;
  if (!value.isObject()) {
    for (const Value& element : value.isString() ? std::vector{value} : value.elements())
      all.push_back({plainPath(element), "./"});
    return all;
  }
  for (const std::string& key : value.keys()) {
    const nlohmann::json local = key;
    const std::string board = value[key].boardPath();
    all.push_back({plainPath(Value(local, value.path())), board.empty() ? "./" : board});
  }
  return all;
}

std::optional<Container> containerIn(const Value& value) {
  if (!value.present()) return std::nullopt;
  Container container;
  if (value.isObject()) allowOnly(value, {"name", "command"});
  const Value name = value.isObject() ? value["name"] : value;
  container.name = trimmed(name.expanded());
  if (container.name.empty() || container.name.starts_with('-'))
    name.refuse("is not a container's name", "Use one that `docker ps` lists.");
  if (value.isObject() && value["command"].present())
    container.runtime = value["command"].arguments();
  if (!container.runtime.empty() && container.runtime.back() == "exec")
    container.runtime.pop_back();
  if (container.runtime.empty() || container.runtime == std::vector<std::string>{"sudo"})
    value["command"].refuse("names no command", R"(Use one such as "podman" or "sudo docker".)");
  return container;
}

std::vector<std::string> libraryPatternsIn(const Value& value) {
  std::vector<std::string> patterns;
  for (const Value& element : value.isString() ? std::vector{value} : value.elements()) {
    std::string pattern(trimmed(element.boardPath()));
    if (pattern.starts_with("./") || pattern.starts_with("~/")) pattern.erase(0, 2);
    if (!pattern.empty()) patterns.push_back(pattern);
  }
  return patterns;
}

Children childrenIn(const Value& value) {
  const std::string word = value.isString() ? value.string() : "";
  if (value.isTrue() || value.isFalse() || word == "true" || word == "false")
    return {value.boolean(), {}};
  const std::vector<std::string> patterns = libraryPatternsIn(value);
  return {!patterns.empty(), patterns};
}

void readProgram(const Value& value, Launch& launch) {
  if (!value.present()) return;
  if (launch.build.command.empty()) {
    launch.program = value.localFile(
        "Build the program first or correct the path; for one that is already on the board, "
        "use \"boardProgram\".");
    return;
  }
  launch.program = value.localPath();
  const std::optional<std::string> inSources = launch.program.within(launch.build.sync);
  if (!inSources) return;
  launch.program.clear();
  launch.boardProgram = "./" + *inSources;
}

}  // namespace cudap::config
