#include "server/tools/memcheck/memcheck.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "server/support/error.hpp"
#include "server/tools/memcheck/checker_log.hpp"
#include "server/tools/results.hpp"

namespace cudap::tools {
namespace {

std::string findingLines(const CheckerLog& log, const std::string& program) {
  std::string text;
  for (const CheckerFinding& finding : log.findings) {
    text += fmt::format("{}: {}", finding.place.empty() ? program : finding.place, finding.message);
    text += finding.count > 1 ? fmt::format(" (and {} more)\n", finding.count - 1) : "\n";
  }
  return text;
}

Task<int> reportFindings(ToolSession& session, CheckerLog log, std::string logFile, int status) {
  const std::string program = BoardPath(session.program()).name();
  co_await session.print(findingLines(log, program));
  for (const std::string& remark : log.remarks) session.printer().print(remark);
  if (const std::string why = whyUnchecked(log); !why.empty())
    throw Error(Error::Kind::Board, "The program was not checked.", why);

  for (const std::string& summary : log.summaries) session.printer().print(summary);
  if (log.findings.empty()) co_return status;
  if (std::ranges::any_of(log.findings, &std::string::empty, &CheckerFinding::place))
    session.printer().print("For files and lines, build with `nvcc -g -lineinfo`.");
  session.printer().print(fmt::format("The backtraces are in {}.", logFile));
  co_return 1;
}

Task<int> checkMemory(ToolSession& session, const config::Launch& launch,
                      const InstrumentOptions& options) {
  co_await session.prepare(launch);
  const std::vector<std::string> names = {"compute-sanitizer", "cuda-memcheck"};
  const NvidiaToolPaths found = co_await findInstruments(
      session, options.with, names, "the cuda-sanitizer-X-Y package of your CUDA version");
  const std::string tool = *std::ranges::find_if_not(found.paths, &std::string::empty);
  const std::string here = resultStem(options.output, session.program()) + ".log";
  const std::string there = session.folder() + "/checker.log";

  std::vector<std::string> wrapper = {tool, "--log-file", there};
  if (found.stripsPaths) wrapper.insert(wrapper.end(), {"--strip-paths", "no"});
  wrapper.insert(wrapper.end(), options.options.begin(), options.options.end());
  session.printer().print(fmt::format("Checking with {}.", tool));
  const int status = co_await session.runInterruptibly(wrapper);
  const bool logged = co_await session.board().download(there, here);
  co_await session.end();
  if (!logged) {
    throw Error(Error::Kind::Board,
                fmt::format("{} ended with status {} and wrote no log.", tool, status),
                "Its own words are above; check the options behind `--`.");
  }
  std::ifstream text(here);
  CheckerLog log = readCheckerLog(text, session.launch().sourceMap);
  co_return co_await reportFindings(session, std::move(log), here, status);
}

}  // namespace

int memcheck(const InstrumentOptions& options) {
  const config::Launch launch = loadLaunch(options.selector);
  return ToolSession::execute(
      [&](ToolSession& session) { return checkMemory(session, launch, options); });
}

}  // namespace cudap::tools
