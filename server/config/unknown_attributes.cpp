#include "server/config/unknown_attributes.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include "server/config/attributes.hpp"
#include "server/config/nsight.hpp"
#include "server/config/spelling.hpp"

namespace cudap::config {
namespace {

bool belongsToEditor(std::string_view name) {
  constexpr std::array names = {"type",
                                "request",
                                "name",
                                "noDebug",
                                "preLaunchTask",
                                "postDebugTask",
                                "presentation",
                                "internalConsoleOptions",
                                "debugServer",
                                "serverReadyAction",
                                "suppressMultipleSessionWarning",
                                "linux",
                                "osx",
                                "macos",
                                "windows"};
  return name.starts_with("__") || std::ranges::find(names, name) != names.end();
}

std::vector<std::string_view> attributeNames() {
  std::vector<std::string_view> names;
  for (const auto table : {attributes(), nsightAttributes()}) {
    for (const Attribute& attribute : table) names.emplace_back(attribute.name);
  }
  return names;
}

/// Whether adapters name a machine with such an attribute. Among them are cppdbg's
/// `miDebuggerServerAddress` and `pipeTransport`, Native Debug's `ssh`, lldb-dap's
/// `gdb-remote-hostname`, Cortex-Debug's `gdbTarget` and debugpy's `connect`.
bool namesMachine(const std::string& attribute) {
  constexpr std::array whole = {"ssh",    "remote",  "connect",   "ip",
                                "jetson", "machine", "gdbtarget", "pipetransport"};
  constexpr std::array endings = {"host", "hostname", "address", "machinename", "remotemachine"};
  const std::string name = boost::to_lower_copy(attribute);
  return std::ranges::count(whole, name) > 0 ||
         std::ranges::any_of(endings, [&](const char* end) { return name.ends_with(end); });
}

/// Whether the value is an address on this machine, such as "localhost:2345" or ":2345".
bool isThisMachine(const Value& value) {
  if (!value.isString()) return false;
  const std::string address = value.string();
  const std::string host = address.substr(0, address.find(':'));
  return host.empty() || host == "localhost" || host == "127.0.0.1";
}

void refuseIfRemote(const Value& object, const std::string& name) {
  const Value value = object[name];
  if (!namesMachine(name) || !value.present() || value.isFalse() || isThisMachine(value)) return;
  // The value is not repeated, since it may hold a password.
  value.refuse("is another adapter's way to name a remote machine, which cudap cannot use",
               R"(Set "board" to its SSH address, as in "nvidia@orin.local". To run the program )"
               "on this machine, remove the attribute.");
}

}  // namespace

bool isUnknownAttribute(std::string_view name) {
  return std::ranges::count(attributeNames(), name) == 0 && !belongsToEditor(name);
}

std::string nearestAttribute(std::string_view name) {
  std::vector<std::string_view> near = attributeNames();
  std::erase_if(near, [&](std::string_view known) { return !isNear(name, known); });
  if (near.empty()) return "";
  return std::string(std::ranges::min(
      near, {}, [&](std::string_view known) { return editDistance(name, known); }));
}

void refuseUnknownMachine(const Value& configuration, const Launch& launch) {
  if (launch.board) return;
  for (const std::string& name : configuration.keys()) {
    if (!isUnknownAttribute(name) || !configuration[name].present()) continue;
    refuseIfRemote(configuration, name);
    const std::string meant = nearestAttribute(name);
    if (meant == "board" || meant == "target" || (meant == "container" && !launch.container)) {
      configuration[name].refuse("is unknown, so the program would run on this machine",
                                 fmt::format("Write \"{}\", or remove it.", meant));
    }
  }
  const Value target = configuration["target"];
  if (!target.isObject()) return;
  for (const std::string& name : target.keys()) {
    if (name != "host") refuseIfRemote(target, name);
  }
}

}  // namespace cudap::config
