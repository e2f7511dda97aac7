#include <algorithm>
#include <tuple>

#include "fuzz/targets.hpp"
#include "mi/cli_output/announcements.hpp"
#include "mi/cli_output/breakpoints.hpp"
#include "mi/cli_output/disassembly.hpp"
#include "mi/cli_output/process.hpp"
#include "mi/cli_output/stack.hpp"
#include "mi/cli_output/values.hpp"
#include "mi/command.hpp"
#include "mi/errors.hpp"
#include "mi/parser.hpp"
#include "mi/results.hpp"

namespace cudap::fuzz {
namespace {

bool sameValue(const mi::Value& a, const mi::Value& b) {
  return a.name == b.name && a.text == b.text && std::ranges::equal(a.items, b.items, sameValue);
}

bool sameRecord(const mi::Record& a, const mi::Record& b) {
  return std::tie(a.kind, a.token, a.text) == std::tie(b.kind, b.token, b.text) &&
         sameValue(a.results, b.results);
}

void readAsResults(const mi::Value& results) {
  mi::frameOf(results["frame"]);
  mi::framesOf(results);
  mi::stopOf(results);
  mi::breakpointOf(results, 100);
  mi::localsOf(results);
  mi::variableObjectOf(results);
  mi::childrenOf(results);
  mi::sourceFilesOf(results);
  mi::globalsOf(results, "/a.c");
  mi::lineTableOf(results);
  mi::textOf(results);
  for (const mi::Instruction& instruction : mi::instructionsOf(results))
    mi::isCall(instruction.text);
}

void readAsConsoleText(const std::string& text) {
  mi::isRoutineLine(text, /*isWarning=*/false);
  mi::isContinuationLine(text);
  mi::announcedBreakpointOf(text);
  mi::signalResumeAddressOf(text, "1");
  mi::callsOf(text);
  mi::canFlow(text, 0x10, 0x14);
  mi::calleeOf(text);
  mi::handlesOrIgnores(text, 64);
  mi::libraryAt(text, 0x10);
  mi::programHeadersAddressOf(text);
  mi::interpreterAddressOf(text);
  mi::unmappedLibraryOf(text);
  mi::fatalSignalOf(text);
  mi::threadsOf(text);
  mi::cfaOf(text);
  mi::returnAddressOf(text);
  mi::lineSpanOf(text);
  mi::typeDefinitionOf(text);
  mi::historyNameOf(text);
  mi::registersOf(text);
  mi::completionsOf(text, "print ");
  mi::typeInfoNameOf(text);
  expect(text.ends_with(mi::whatIsOf(text).rest), "what follows a type is the end of the text");
  expect(mi::excerptOf(text, mi::Message::PythonException).find('\n') == std::string_view::npos,
         "an excerpt is one line");
}

}  // namespace

void checkMi(std::string_view bytes) {
  const std::string stream = std::string(bytes) + "\n(gdb) \n9^running\n";
  const std::vector<mi::Record> whole = mi::Parser().feed(stream);
  expect(!whole.empty() && whole.back().token == 9, "nothing swallows the answer after a prompt");

  mi::Parser parser;
  std::vector<mi::Record> pieced;
  for (const std::string_view piece : piecesOf(stream)) {
    for (mi::Record& record : parser.feed(piece)) pieced.push_back(std::move(record));
  }
  expect(std::ranges::equal(whole, pieced, sameRecord), "any split parses alike");

  for (const mi::Record& record : whole) {
    readAsResults(record.results);
    readAsConsoleText(record.text);
  }
  readAsConsoleText(std::string(bytes));

  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  const std::vector<mi::Record> echo =
      mi::Parser().feed("~" + mi::Command("").argument(text).text().substr(1) + "\n");
  expect(echo.size() == 1 && echo.front().text == text, "a quoted text is one line and one string");
}

}  // namespace cudap::fuzz
