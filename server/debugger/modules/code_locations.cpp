#include "server/debugger/modules/code_locations.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "mi/cli_output/disassembly.hpp"
#include "mi/cli_output/stack.hpp"
#include "server/debugger/cuda/device_code.hpp"
#include "server/debugger/memory/disassembler.hpp"
#include "server/debugger/modules/call_names.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {

using mi::Command;

Task<std::vector<mi::LineEntry>> CodeLocations::lineTable(Source source) {
  const auto ask = [this](const std::string& path) {
    return gdb_.send(Command("-symbol-list-lines").argument(path));
  };
  Reply reply = ask(source.reference != 0 ? source.path : sourceMap_.toBuilt(source.path).string());
  co_await reply.arrival();
  if (reply.ok()) co_return mi::lineTableOf(reply.results());
  // The program may have been built through a symbolic link.
  const Reply files = gdb_.send(Command("-file-list-exec-source-files"));
  co_await files.arrival();
  const std::optional<std::string> builtPath =
      co_await sources_.findBuiltPath(source.path, mi::sourceFilesOf(files.results()));
  if (builtPath) reply = ask(*builtPath);
  co_await reply.arrival();
  co_return mi::lineTableOf(reply.results());
}

Task<std::vector<int>> CodeLocations::linesWithCode(Source source, int first, int last) {
  const std::vector<mi::LineEntry> table = co_await lineTable(source);
  std::set<int> lines;
  for (const mi::LineEntry& entry : table) lines.insert(entry.line);
  // The table comes from the first object file that has the source, which is never a GPU's module.
  std::vector<std::pair<int, Reply>> deviceLines;
  const std::string built = sourceMap_.toBuilt(source.path);
  const char quote = contains(built, "\"") ? '\'' : '"';
  std::vector<LineRange> deviceCode;
  if (cache_.features().cuda && source.reference == 0)
    deviceCode = co_await sources_.deviceCodeOf(source.path);
  for (const LineRange& range : deviceCode) {
    for (int line = std::max(first, range.first); line <= std::min(last, range.last); ++line) {
      deviceLines.emplace_back(
          line, gdb_.send(Command::console(
                    fmt::format("info line -source {0}{1}{0} -line {2}", quote, built, line))));
    }
  }
  for (const auto& [line, reply] : deviceLines) {
    co_await reply.arrival();
    if (mi::lineSpanOf(reply.console())) lines.insert(line);
  }
  if (lines.empty()) co_return std::vector<int>();
  lines_[source.path] = std::move(lines);
  co_return knownLines(source, first, last);
}

std::vector<int> CodeLocations::knownLines(const Source& source, int first, int last) const {
  const auto known = lines_.find(source.path);
  if (known == lines_.end() || last < std::max(first, 1)) return {};
  return {known->second.lower_bound(std::max(first, 1)), known->second.upper_bound(last)};
}

Task<std::vector<CodeLocation>> CodeLocations::jumps(Context top, Source source, int line) {
  if (top.gpu) co_return std::vector<CodeLocation>();
  const Reply function = cache_.ask(top, once("disassemble"));
  std::vector<mi::LineEntry> table = co_await lineTable(source);
  co_await function.arrival();
  std::erase_if(table, [&](const mi::LineEntry& entry) { return entry.line < std::max(line, 1); });
  std::sort(table.begin(), table.end(), [](const mi::LineEntry& a, const mi::LineEntry& b) {
    return std::pair(a.line, a.address) < std::pair(b.line, b.address);
  });

  const std::set<std::uint64_t> inFunction = mi::addressesOf(function.console());
  std::vector<CodeLocation> found;
  for (const mi::LineEntry& entry : table) {
    if (entry.line != table.front().line || !found.empty()) break;
    // A jump to the function's first instruction would run the prologue a second time.
    if (!inFunction.contains(entry.address) || entry.address == *inFunction.begin()) continue;
    found.push_back({addresses_.add(entry.address), fmt::format("Line {}", entry.line), entry.line,
                     entry.address});
  }
  co_return found;
}

Task<std::vector<CodeLocation>> CodeLocations::calls(Context context) {
  std::vector<CodeLocation> found;
  if (context.frame != 0 || context.gpu) co_return found;
  const Reply frames = cache_.ask(context, queries::topFrames());
  co_await frames.success();
  const mi::Frame here = mi::framesOf(frames.results()).at(0);
  const Reply code = cache_.sendOnHost(disassembly(here.address, here.address + 2048, true));
  co_await code.arrival();

  const std::vector<mi::Instruction> instructions = mi::instructionsOf(code.results());
  std::vector<std::string> callees;
  for (const mi::Instruction& one : instructions) {
    if (one.line != instructions.front().line || one.function != instructions.front().function)
      break;
    if (!mi::isCall(one.text)) continue;
    callees.push_back(mi::calleeOf(one.text));
    const int id =
        addresses_.add(one.address == here.address ? std::nullopt : std::optional(one.address));
    found.push_back({id, "", one.line, one.address});
  }
  std::string line;
  if (std::ranges::count(callees, "") > 0)
    line = co_await sources_.textOfLine(here.file, here.line);
  nameIndirectCalls(callees, line);
  for (std::size_t i = 0; i < found.size(); ++i) found[i].label = callees[i];
  co_return found;
}

}  // namespace cudap::debugger
