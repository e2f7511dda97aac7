#include "server/board/connection/container.hpp"

#include <sstream>

#include <fmt/ranges.h>

#include "scripts/facts.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"

namespace cudap::board {
namespace {

struct MountLine {
  std::string device;
  /// The folder `root` of that device's file system is mounted at `point`.
  BoardPath root;
  BoardPath point;
};

/// The kernel writes a space as \040.
std::string unescapedPath(std::string path) {
  for (std::size_t at = path.find('\\'); at != std::string::npos && at + 3 < path.size();
       at = path.find('\\', at + 1))
    path.replace(at, 4, 1,
                 static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
  return path;
}

std::vector<MountLine> mountLinesIn(std::string_view table) {
  std::vector<MountLine> mounts;
  for (const std::string_view line : linesOf(table)) {
    std::istringstream words{std::string(line)};
    int id = 0;
    std::string device;
    std::string root;
    std::string point;
    if (words >> id >> id >> device >> root >> point)
      mounts.push_back({device, unescapedPath(root), unescapedPath(point)});
  }
  return mounts;
}

Task<std::string> runScript(transport::Machine& machine, std::string script) {
  // The container may have no `cat`.
  script += R"(
echo; while read -r line; do printf '%s\n' "$line"; done </proc/self/mountinfo; say complete yes)";
  const transport::Command command = commonScriptCommand(script, "container", {});
  const transport::CommandResult outcome =
      co_await transport::run(machine, command, std::chrono::seconds(60));
  co_return outcome.output;
}

}  // namespace

std::vector<Mount> mountsBetween(std::string_view inside, std::string_view outside) {
  const std::vector<MountLine> boards = mountLinesIn(outside);
  std::vector<Mount> mounts;
  for (const MountLine& own : mountLinesIn(inside)) {
    for (const MountLine& board : boards) {
      if (board.device != own.device || own.point == "/") continue;
      if (const std::optional<std::string> below = own.root.within(board.root))
        mounts.push_back({own.point, (board.point / *below).normal()});
    }
  }
  return mounts;
}

Task<ScriptValues> enterContainer(transport::Machine& container, transport::Machine& board,
                                  config::Launch& launch) {
  const std::string inside = co_await runScript(container, ":");
  if (!parseScriptValues(inside).contains("complete")) {
    const std::string_view words = trimmed(inside);
    throw Error(
        Error::Kind::Board,
        fmt::format("Cannot enter the container {}: {}.\n", launch.container->name,
                    words.substr(words.size() - std::min<std::size_t>(words.size(), 500))),
        fmt::format(
            "It must be running, as `{} ps` shows. If that needs root, set \"container\" to "
            "{{ \"name\": \"{}\", \"command\": \"sudo docker\" }}.",
            fmt::join(launch.container->runtime, " "), launch.container->name));
  }
  const std::string script =
      std::string(scripts::facts) + "{ machine_facts /; container_facts; } 2>/dev/null";
  const std::string outside = co_await runScript(board, script);
  for (const Mount& mount : mountsBetween(inside, outside)) {
    if (mount.inside == mount.outside || mount.inside + "/" == mount.outside) continue;
    launch.sourceMap.addMount(mount.inside, mount.outside);
    // With no board, the folders outside are this machine's.
    if (!launch.board) launch.sourceMap.add(mount.inside, mount.outside);
  }
  ScriptValues facts = parseScriptValues(outside);
  co_return ScriptValues{{"model", facts["model"]},
                         {"chip", facts["chip"]},
                         {"l4t", facts["l4t"]},
                         {"board.devices", facts["devices"]}};
}

}  // namespace cudap::board
