#include "server/config/parse.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/config/attributes.hpp"
#include "server/config/host_limits.hpp"
#include "server/config/nsight.hpp"
#include "server/config/startup_commands.hpp"
#include "server/config/unknown_attributes.hpp"
#include "server/config/working_folder.hpp"
#include "server/support/error.hpp"

namespace cudap::config {
namespace {

std::string warningFor(const std::string& name) {
  const std::string nearest = nearestAttribute(name);
  return fmt::format(R"(The attribute "{}" is unknown and has no effect.{})", name,
                     nearest.empty() ? "" : fmt::format(R"( The nearest is "{}".)", nearest));
}

}  // namespace

Launch parseLaunch(const nlohmann::json& configuration, bool attach) {
  if (!configuration.is_object() && !configuration.empty()) {
    throw Error(Error::Kind::Configuration, "The launch configuration is not an object.");
  }
  const Value all(configuration, "");
  Launch launch;
  const bool dump = all["coreFile"].present() || all["gpuCoreFile"].present();
  if (attach) launch.mode = dump ? Mode::CoreDump : Mode::Attach;
  for (const Attribute& attribute : attributes()) {
    const std::string_view name = attribute.name;
    const auto found = configuration.find(name);
    if (found == configuration.end() || found->is_null()) continue;
    // A running process names its own executable.
    if (launch.mode == Mode::Attach && (name == "program" || name == "boardProgram")) continue;
    if (attribute.onlyForAttach() && !attach) {
      all[attribute.name].refuse("is for attaching", R"(Set "request" to "attach", or remove it.)");
    }
    attribute.read(all[attribute.name], launch);
  }
  for (const Attribute& attribute : nsightAttributes()) {
    if (all[attribute.name].present()) attribute.read(all[attribute.name], launch);
  }
  reconcileWithNsight(all, launch);
  refuseUnknownMachine(all, launch);
  refuseWhatNeedsLinux(launch);
  applyStartupCommands(launch);
  matchWorkingFolder(launch);
  if (launch.useServer == false && launch.debugsFromHost()) {
    all["useServer"].refuse("is false, but a debugger on the host needs a server on the board",
                            R"(Remove it, or set "debuggerOn" to "board".)");
  }
  if (launch.children.followed && attach) {
    all["children"].refuse("works only for a program that cudap starts",
                           R"(Set "request" to "launch", or remove it.)");
  }
  if (launch.children.followed && launch.usesServer()) {
    all["children"].refuse("cannot work through a debug server, which loses sight of them",
                           R"(Remove "useServer", "serverPath" and "debuggerOn".)");
  }
  if (launch.needsProgram() && launch.program.empty() && launch.boardProgram.empty()) {
    throw Error(Error::Kind::Configuration, "The launch configuration names no program.",
                "Set \"program\" to an executable on this machine, or \"boardProgram\" to one on "
                "the board.");
  }
  return launch;
}

std::vector<std::string> unknownAttributeWarnings(const nlohmann::json& configuration) {
  constexpr std::size_t mostWarnings = 20;
  constexpr std::size_t longestName = 80;
  std::vector<std::string> warnings;
  if (!configuration.is_object()) return warnings;
  for (const auto& item : configuration.items()) {
    const std::string& name = item.key();
    if (isUnknownAttribute(name)) warnings.push_back(warningFor(name.substr(0, longestName)));
    if (warnings.size() == mostWarnings) break;
  }
  return warnings;
}

}  // namespace cudap::config
