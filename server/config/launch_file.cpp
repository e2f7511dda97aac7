#include "server/config/launch_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "server/common/error.hpp"
#include "server/config/jsonc.hpp"
#include "server/config/user_file.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using nlohmann::ordered_json;

std::string defaultName(const NewConfiguration& wanted) {
  std::string program =
      fs::path(wanted.program.empty() ? wanted.boardProgram : wanted.program).filename();
  if (wanted.board.empty()) return program;
  return program + " on " + wanted.board.substr(wanted.board.rfind('@') + 1);
}

ordered_json entryFor(const NewConfiguration& wanted) {
  ordered_json entry = {{"type", "cudap"}, {"request", "launch"}, {"name", wanted.name}};
  for (const auto& [key, text] : {std::pair{"board", wanted.board},
                                  {"sshConfig", wanted.sshConfig},
                                  {"program", wanted.program},
                                  {"boardProgram", wanted.boardProgram}}) {
    if (!text.empty()) entry[key] = text;
  }
  return entry;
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

}  // namespace

Addition addConfiguration(const std::string& path, const NewConfiguration& wanted) {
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
  std::string name = wanted.name.empty() ? defaultName(wanted) : wanted.name;
  for (int copy = 2; names.contains(name); ++copy) {
    name = fmt::format("{} ({})", defaultName(wanted), copy);
  }
  entry["name"] = name;

  try {
    if (file.value().empty()) file.addMember("version", "0.2.0");
    if (!file.value().contains("configurations"))
      file.addMember("configurations", ordered_json::array());
    file.addElement("configurations", entry);
  } catch (const json::type_error&) {
    throw Error(Error::Kind::Configuration, "JSON cannot hold a name or path that is not UTF-8.",
                "Rename it.");
  }
  writeUserFile(path, file.text());
  return {name, true};
}

}  // namespace cudap::config
