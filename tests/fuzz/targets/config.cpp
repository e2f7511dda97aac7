#include <algorithm>
#include <fstream>

#include "fuzz/targets.hpp"
#include "server/config/files/jsonc.hpp"
#include "server/config/files/launch_file.hpp"
#include "server/config/files/user_file.hpp"
#include "server/config/parse.hpp"
#include "server/config/shell_words.hpp"
#include "server/support/error.hpp"

namespace cudap::fuzz {
namespace {

constexpr const char* launchFile = "fuzzed.json";
constexpr const char* envFile = "fuzzed.env";

void save(const char* path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
}

/// Any other exception would reach the user as a bug in cudap.
template <class Work>
void allowingRefusal(Work work) {
  try {
    work();
  } catch (const Error& error) {
    expect(error.kind() == Error::Kind::Configuration, "a refusal blames the configuration");
  }
}

/// Only these attributes have their files read, and no other file of this machine should be.
void confineEnvFile(nlohmann::json& value) {
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) {
    if (item.key() == "envFile" && item.value().is_string()) item.value() = envFile;
    if (item.key() == "visualizerFile" || item.key() == "printers") item.value() = envFile;
    confineEnvFile(item.value());
  }
}

void expectSafeToUse(const config::Launch& launch) {
  for (const std::string& name : {launch.board.value_or(config::BoardAddress()).host,
                                  launch.board.value_or(config::BoardAddress()).user,
                                  launch.container.value_or(config::Container()).name}) {
    expect(!name.starts_with('-'), "no name can pass for an option");
  }
  for (const std::string& path :
       {launch.program.string(), launch.boardProgram.string(), launch.boardDir.string(), launch.cwd,
        launch.debuggerPath, launch.serverPath.string(), launch.input.path, launch.coreFile.path,
        launch.gpuCoreFile.path}) {
    expect(path.find_first_of({'\r', '\n', '\0'}) == std::string::npos, "a path is one line");
    (void)launch.sourceMap.toBuilt(launch.sourceMap.toLocal(path));
  }
  for (const auto& [name, value] : launch.env) {
    expect(config::isShellName(name), "a shell can set each variable");
    expect(!value || value->find('\0') == std::string::npos, "no variable holds a NUL");
  }
}

bool isWithin(std::string_view part, std::string_view whole) {
  for (const char c : whole) {
    if (part.starts_with(c)) part.remove_prefix(1);
  }
  return part.empty();
}

void extend(std::string_view text) {
  save(launchFile, text);
  config::addConfiguration(launchFile, {"added", "orin", "", "", "app"});
  expect(isWithin(text, config::readUserFile(launchFile)), "an addition keeps every byte");
  expect(!config::addConfiguration(launchFile, {"added", "orin", "", "", "app"}).added,
         "an addition is found again");
}

}  // namespace

void checkConfig(std::string_view bytes) {
  constexpr std::string_view divider = "\n---\n";
  const std::string_view text = bytes.substr(0, bytes.find(divider));
  nlohmann::json value;
  allowingRefusal([&] { value = config::Jsonc(std::string(text), launchFile).value(); });
  if (value.is_null()) return;
  confineEnvFile(value);
  save(envFile, bytes.substr(std::min(text.size() + divider.size(), bytes.size())));

  config::unknownAttributeWarnings(value);
  for (const bool attach : {false, true})
    allowingRefusal([&] { expectSafeToUse(config::parseLaunch(value, attach)); });
  if (!value.contains("configurations") && !value.empty()) return;

  allowingRefusal([&] { extend(text); });
  save(launchFile, value.dump());
  allowingRefusal([&] {
    const config::SelectedConfiguration chosen = config::loadConfiguration(launchFile, "");
    expectSafeToUse(chosen.launch);
    config::configurationForDump(chosen, "dump");
  });
}

}  // namespace cudap::fuzz
