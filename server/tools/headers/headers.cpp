#include "server/tools/headers/headers.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "scripts/includes.hpp"
#include "server/board/files/mirror.hpp"
#include "server/board/script.hpp"
#include "server/config/files/user_file.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "server/tools/results.hpp"
#include "server/tools/tool_session.hpp"

namespace cudap::tools {

namespace fs = std::filesystem;

namespace {

struct Includes {
  /// The compiler's target is a triple such as aarch64-linux-gnu.
  std::string target;
  /// This is the parent of the toolkit's include folder, or empty if there is no toolkit.
  std::string toolkit;
  std::vector<std::string> folders = {};
};

Task<Includes> findIncludes(ToolSession& session, const HeadersOptions& options) {
  std::vector<std::string> arguments = options.folders;
  arguments.insert(arguments.begin(), options.compiler);
  const transport::CommandResult outcome =
      co_await session.runScript(scripts::includes, "includes", arguments);
  board::ScriptValues answers = board::parseScriptValues(outcome.output);
  if (answers.contains("missing")) {
    throw Error(Error::Kind::Board,
                fmt::format("There is no folder {} on the board.", answers["missing"]),
                "Correct --include.");
  }
  if (!answers.contains("target")) {
    throw Error(Error::Kind::Board,
                fmt::format("There is no compiler {} on the board.",
                            options.compiler.empty() ? "c++" : options.compiler),
                "Run `sudo apt install g++` there, or name one with --compiler.");
  }
  Includes includes{answers["target"],
                    board::pathUnder("/", answers["toolkit"]) ? answers["toolkit"] : ""};
  for (int i = 0; answers.contains(fmt::format("folder.{}", i)); ++i) {
    const std::string& folder = answers[fmt::format("folder.{}", i)];
    if (board::pathUnder("/", folder)) includes.folders.push_back(folder);
  }
  if (!includes.folders.empty()) co_return includes;
  throw Error(Error::Kind::Board, "The board's compiler names no include folders.",
              "Name g++ or clang++ with --compiler.");
}

/// Returns the folders that are not inside another one, so that no file is listed twice.
std::vector<std::string> outermost(const std::vector<std::string>& folders) {
  std::vector<std::string> result = folders;
  std::erase_if(result, [&](const std::string& folder) {
    return std::ranges::any_of(
        folders, [&](const std::string& other) { return folder.starts_with(other + '/'); });
  });
  return result;
}

std::string flagList(const std::vector<std::string>& flags) {
  std::string text = "CompileFlags:\n  Add:\n";
  // A JSON string is a YAML string too.
  for (const std::string& flag : flags) text += "    - " + nlohmann::json(flag).dump() + '\n';
  return text;
}

std::string clangdPart(const Includes& includes, const HostPath& root) {
  // clang's own headers must stand between the C++ library's and the C library's. gcc's own, which
  // clang mostly cannot read, come last.
  std::vector<std::string> flags = {"--target=" + includes.target, "-nostdlibinc"};
  std::vector<std::string> last;
  for (const std::string& folder : includes.folders) {
    const bool library = contains(folder, "/c++/");
    const bool compilers =
        !library && (contains(folder, "/lib/gcc/") || contains(folder, "/lib/clang/"));
    (compilers ? last : flags)
        .push_back((library ? "-cxx-isystem" : "-idirafter") +
                   board::pathUnder(root, folder)->string());
  }
  flags.insert(flags.end(), last.begin(), last.end());
  if (includes.toolkit.empty()) return flagList(flags);

  const HostPath toolkit = *board::pathUnder(root, includes.toolkit);
  // clang does not recognise a toolkit that lacks these folders.
  for (const char* name : {"bin", "lib"}) fs::create_directories(toolkit / name);
  return flagList(flags) + "---\nIf:\n  PathMatch: .*\\.cuh?\n" +
         flagList({"-xcuda", "--cuda-host-only", "--cuda-path=" + toolkit.string(), "-nocudalib",
                   "--no-cuda-version-check"});
}

Task<int> copyHeaders(ToolSession& session, const config::Launch& launch,
                      const HeadersOptions& options) {
  co_await session.openBoard(launch);
  const Includes includes = co_await findIncludes(session, options);
  const HostPath root = projectStateFolder() / "headers";
  const std::function<void(int)> progress = [&](int percent) {
    session.printer().progress("Copying headers", percent);
  };
  board::RemoteFileReader reader(session.board().agent());
  const board::MirrorResult done =
      co_await board::mirror(reader, outermost(includes.folders), root, progress);

  const HostPath file = absoluteHostPath(".clangd");
  const std::string before = fs::exists(file) ? config::readUserFile(file) : "";
  const std::string after = withCudapsPart(before, clangdPart(includes, root));
  if (after != before) config::writeUserFile(file, after);
  co_await session.print(
      fmt::format("Copied {} of the board's {} headers to {}.\n{} leads clangd there.\n",
                  done.copied, done.files, root, file));
  co_return 0;
}

}  // namespace

std::string withCudapsPart(const std::string& clangd, const std::string& part) {
  constexpr std::string_view begin = "# From here on, `cudap headers` rewrites this file.";
  constexpr std::string_view end = "# Up to here.";
  const std::size_t start = std::min(clangd.find(begin), clangd.size());
  const std::size_t stop = clangd.find(end, start);
  if (start < clangd.size() && stop == std::string::npos) {
    throw Error(Error::Kind::Configuration, fmt::format(".clangd has lost its line \"{}\"", end),
                "Put it back, or remove cudap's part of the file.");
  }
  std::string above = clangd.substr(0, start);
  const std::string below = start < clangd.size() ? clangd.substr(stop + end.size()) : "\n";
  if (!config::withoutByteOrderMark(above).empty() && !above.ends_with('\n')) above += '\n';
  // clangd applies each YAML document in turn, so cudap's settings can be separate from the user's.
  return fmt::format("{}{}\n---\n{}...\n{}{}", above, begin, part, end, below);
}

int headers(const HeadersOptions& options) {
  const config::Launch launch = loadSelection(options.selector, /*withProgram=*/false).launch;
  if (!launch.board) {
    throw Error(Error::Kind::Configuration, "This configuration has no \"board\".",
                "clangd finds this machine's headers by itself.");
  }
  return ToolSession::execute(
      [&](ToolSession& session) { return copyHeaders(session, launch, options); });
}

}  // namespace cudap::tools
