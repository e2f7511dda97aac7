#include "server/config/files/launch_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/ranges.h>

#include "server/config/files/editor_variables.hpp"
#include "server/config/files/jsonc.hpp"
#include "server/config/files/user_file.hpp"
#include "server/config/parse.hpp"
#include "server/config/spelling.hpp"
#include "server/config/values.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using nlohmann::ordered_json;

std::string defaultName(const NewConfiguration& wanted) {
  std::string program = wanted.program.empty() ? BoardPath(wanted.boardProgram).name()
                                               : HostPath(wanted.program).name();
  if (wanted.board.empty()) return program;
  return program + " on " + wanted.board.substr(wanted.board.rfind('@') + 1);
}

ordered_json entryFor(const NewConfiguration& wanted) {
  ordered_json entry = {{"type", "cudap"}, {"request", "launch"}, {"name", wanted.name}};
  for (const auto& [key, text] : {std::pair{"board", wanted.board},
                                  {"sshConfig", wanted.sshConfig},
                                  {"program", wanted.program},
                                  {"boardProgram", wanted.boardProgram},
                                  {"setup", wanted.setup}}) {
    if (!text.empty()) entry[key] = text;
  }
  const Build& build = wanted.build;
  if (!build.command.empty())
    entry["build"] = {{"sync", build.sync.string()}, {"command", build.command}};
  if (!build.exclude.empty()) entry["build"]["exclude"] = build.exclude;
  if (!build.rebuildOn.empty()) entry["build"]["rebuildOn"] = build.rebuildOn;
  return entry;
}

std::string unusedName(const NewConfiguration& wanted, const std::set<std::string>& taken) {
  const std::string plain = wanted.name.empty() ? defaultName(wanted) : wanted.name;
  std::string name = plain;
  for (int copy = 2; taken.contains(name); ++copy) name = fmt::format("{} ({})", plain, copy);
  return name;
}

Error notUtf8() {
  return {Error::Kind::Configuration, "JSON cannot hold a name or path that is not UTF-8.",
          "Rename it."};
}

bool debugsTheSame(const json& existing, const json& entry) {
  return std::ranges::all_of(
      std::array{"type", "request", "board", "sshConfig", "program", "boardProgram"},
      [&](const char* key) { return existing.value(key, json()) == entry.value(key, json()); });
}

json configurationsIn(const Jsonc& file, const std::string& path) {
  json found =
      file.value().is_object() ? file.value().value("configurations", json::array()) : json();
  if (found.is_array()) return found;
  throw Error(Error::Kind::Configuration, fmt::format("{} is not a launch.json.", path),
              "It must be an object whose \"configurations\" is an array.");
}

std::string textOf(const json& configuration, const char* key) {
  const json text = configuration.is_object() ? configuration.value(key, json()) : json();
  return text.is_string() ? text.get<std::string>() : "";
}

/// Throws an Error for a configuration that was likely meant, but whose "type" is not cudap's.
void refuseNearMiss(const json& configurations, const std::string& name, const std::string& path) {
  for (const json& configuration : configurations) {
    const std::string type = textOf(configuration, "type");
    const bool isNamed = !name.empty() && textOf(configuration, "name") == name;
    const bool isClose = isNear(trimmed(type), "cudap") || type.starts_with("cuda-gdb");
    if (name.empty() ? !isClose : !isNamed) continue;
    throw Error(Error::Kind::Configuration,
                fmt::format(R"(In {}, the "type" of "{}" is "{}".)", path,
                            textOf(configuration, "name"), type),
                R"(Change it to "cudap", or add a configuration with `cudap init`.)");
  }
}

const json& choose(const std::vector<json>& candidates, const std::string& name,
                   const std::string& path) {
  if (candidates.empty()) {
    throw Error(Error::Kind::Configuration,
                fmt::format(R"({} has no configuration whose "type" is "cudap".)", path),
                "Add one with `cudap init`.");
  }
  std::vector<std::string> names;
  for (const json& configuration : candidates) {
    names.push_back(textOf(configuration, "name"));
    if (name.empty() ? textOf(configuration, "request") != "attach" : names.back() == name)
      return configuration;
  }
  if (name.empty()) return candidates.front();
  throw Error(Error::Kind::Configuration,
              fmt::format("{} has no cudap configuration called \"{}\".", path, name),
              fmt::format("It has \"{}\".", fmt::join(names, "\", \"")));
}

/// Applies the "linux", "osx" or "windows" block. It also drops the attributes that only an editor
/// acts on, since they may hold variables that only an editor knows.
json forThisSystem(json configuration) {
  using transport::System;
  const json block =
      transport::hostSystem == System::MacOs
          ? configuration.value("osx", configuration.value("macos", json()))
          : configuration.value(transport::hostSystem == System::Linux ? "linux" : "windows",
                                json());
  if (block.is_object()) configuration.update(block);
  for (const char* key : {"name", "linux", "osx", "macos", "windows", "preLaunchTask",
                          "postDebugTask", "serverReadyAction"}) {
    configuration.erase(key);
  }
  return configuration;
}

}  // namespace

HostPath workspaceOf(const std::string& path) {
  const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  return fs::weakly_canonical(folder.filename() == ".vscode" ? folder.parent_path() : folder);
}

SelectedConfiguration loadConfiguration(const std::string& path, const std::string& name,
                                        bool withProgram) {
  if (std::error_code error; !fs::exists(path, error) && !error) {
    throw Error(Error::Kind::Configuration, fmt::format("There is no {}.", path),
                "Run cudap in the project's folder, name the file with --config, or make it with "
                "`cudap init`.");
  }
  std::vector<json> candidates;
  const json all = configurationsIn(Jsonc(readUserFile(path), path), path);
  for (const json& configuration : all) {
    if (textOf(configuration, "type") == "cudap") candidates.push_back(configuration);
  }
  const auto fits = [&](const json& each) { return name.empty() || textOf(each, "name") == name; };
  if (std::ranges::none_of(candidates, fits)) refuseNearMiss(all, name, path);
  const json& chosen = choose(candidates, name, path);
  json typed = forThisSystem(chosen);
  if (!withProgram) {
    for (const char* key : {"program", "args", "envFile", "stdin", "cwd", "programCwd"})
      typed.erase(key);
    typed["boardProgram"] = "any";  // `parseLaunch` requires a program.
  }
  const std::string workspace = workspaceOf(path);
  const json expanded = expandEditorVariables(typed, workspace);
  const Value request = Value(expanded, "")["request"];
  const bool attach = request.present() && request.choice({"launch", "attach"}) == 1;
  fs::current_path(workspace);

  Launch launch = parseLaunch(expanded, attach);
  if (!withProgram) launch.boardProgram.clear();
  for (std::string& warning : unknownAttributeWarnings(expanded))
    launch.warnings.push_back(std::move(warning));
  if (withProgram && !textOf(chosen, "preLaunchTask").empty())
    launch.warnings.emplace_back("\"preLaunchTask\" is not run: only an editor can do that.");
  return {textOf(chosen, "name"), candidates.size(), std::move(launch), typed.dump()};
}

std::string configurationForDump(const SelectedConfiguration& chosen, const std::string& dump) {
  const json typed = json::parse(chosen.typed);
  ordered_json entry = {{"type", "cudap"}, {"request", "attach"}, {"name", HostPath(dump).stem()}};
  // "passwordCommand" is left out, because some people write the password into it.
  for (const char* key : {"board", "target", "sshConfig", "identityFile", "container", "boardDir",
                          "debuggerPath", "sourceMap"}) {
    if (typed.contains(key)) entry[key] = typed.at(key);
  }
  entry["gpuCoreFile"] = dump;
  return entry.dump(2, ' ', false, json::error_handler_t::replace);
}

std::string configurationsAsJson(const std::vector<NewConfiguration>& all) {
  ordered_json entries = ordered_json::array();
  std::set<std::string> names;
  for (const NewConfiguration& wanted : all) {
    entries.push_back(entryFor(wanted));
    entries.back()["name"] = *names.insert(unusedName(wanted, names)).first;
  }
  try {
    return entries.dump(2);
  } catch (const json::type_error&) {
    throw notUtf8();
  }
}

AddResult addConfiguration(const std::string& path, const NewConfiguration& wanted) {
  std::error_code unreadable;
  Jsonc file(fs::exists(path, unreadable) ? readUserFile(path) : "", path);
  ordered_json entry = entryFor(wanted);

  std::set<std::string> names;
  for (const json& existing : configurationsIn(file, path)) {
    if (!existing.is_object()) continue;
    const json name = existing.value("name", json());
    if (!name.is_string()) continue;
    if ((wanted.name.empty() || name == wanted.name) && debugsTheSame(existing, entry))
      return {name, false};
    names.insert(name.get<std::string>());
  }
  if (!wanted.name.empty() && names.contains(wanted.name)) {
    throw Error(Error::Kind::Configuration,
                fmt::format("{} has another configuration called \"{}\".", path, wanted.name),
                "Choose a new name.");
  }
  const std::string name = unusedName(wanted, names);
  entry["name"] = name;

  try {
    if (file.value().empty()) file.addMember("version", "0.2.0");
    if (!file.value().contains("configurations"))
      file.addMember("configurations", ordered_json::array());
    file.addElement("configurations", entry);
  } catch (const json::type_error&) {
    throw notUtf8();
  }
  writeUserFile(path, file.text());
  return {name, true};
}

}  // namespace cudap::config
