#include "mi/views.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace cudap::mi {
namespace {

template <class View>
std::vector<View> each(const Value& list, View (*view)(const Value&)) {
  std::vector<View> views;
  views.reserve(list.items.size());
  for (const Value& item : list.items) views.push_back(view(item));
  return views;
}

std::string fileOf(const Value& fields) {
  return fields[fields.find("fullname") != nullptr ? "fullname" : "file"].text;
}

Frame frameOf(const Value& fields) {
  const std::string& function = fields["func"].text;
  return {.level = fields["level"].integer().value_or(0),
          .address = parseAddress(fields["addr"].text).value_or(0),
          .function = function == "??" ? "" : function,
          .file = fileOf(fields),
          .line = fields["line"].integer().value_or(0),
          .library = fields["from"].text};
}

Thread threadOf(const Value& fields) {
  return {fields["id"].integer().value_or(0),
          fields[fields.find("name") != nullptr ? "name" : "target-id"].text};
}

Local localOf(const Value& fields) {
  Local local{fields["name"].text, fields["type"].text, std::nullopt};
  if (const Value* value = fields.find("value")) local.value = value->text;
  return local;
}

std::optional<std::uint64_t> addressAfter(std::string_view label, std::string_view text) {
  const std::size_t at = text.find(label);
  return at == std::string_view::npos ? std::nullopt : parseAddress(text.substr(at + label.size()));
}

bool isCall(const std::string& instruction) {
  constexpr std::array mnemonics = {"call",  "callq",  "bl",    "blr",   "blx",
                                    "blraa", "blraaz", "blrab", "blrabz"};
  std::istringstream words(instruction);
  std::string word;
  words >> word;
  if (word == "bnd" || word == "notrack" || word == "addr32") words >> word;
  return std::ranges::find(mnemonics, word) != mnemonics.end();
}

}  // namespace

std::vector<Frame> framesOf(const Value& results) { return each(results["stack"], frameOf); }

std::vector<Thread> threadsOf(const Value& results) { return each(results["threads"], threadOf); }

Stop stopOf(const Value& results) {
  return {.reason = results["reason"].text,
          .signal = results["signal-name"].text,
          .signalMeaning = results["signal-meaning"].text,
          .breakpoint = results["bkptno"].integer(),
          .exitCode = results["exit-code"].integer(8).value_or(0),
          .onDevice = results.find("CudaFocus") != nullptr};
}

Breakpoint breakpointOf(const Value& results) {
  Breakpoint breakpoint;
  breakpoint.number = results["bkpt"]["number"].integer().value_or(0);
  // mi2 prints the locations as nameless tuples behind the breakpoint itself.
  for (const Value& location : results.items) {
    if (location["enabled"].text == "y" && parseAddress(location["addr"].text)) {
      breakpoint.placed = true;
      breakpoint.line = location["line"].integer().value_or(0);
      break;
    }
  }
  return breakpoint;
}

std::vector<Local> localsOf(const Value& results) { return each(results["variables"], localOf); }

VariableObject variableObjectOf(const Value& fields) {
  return {.name = fields["name"].text,
          .label = fields["exp"].text,
          .type = fields["type"].text,
          .value = fields["value"].text,
          .childCount = fields["numchild"].integer().value_or(0)};
}

std::vector<VariableObject> childrenOf(const Value& results) {
  return each(results["children"], variableObjectOf);
}

std::vector<std::string> sourceFilesOf(const Value& results) {
  return each(results["files"], fileOf);
}

std::optional<std::uint64_t> frameBaseOf(std::string_view text) {
  return addressAfter("frame at ", text);
}

std::optional<LineSpan> lineSpanOf(std::string_view text) {
  // "Line 5 of "a.c" starts at address 0x11b9 <f> and ends at 0x11c1 <f+8>."
  const auto start = addressAfter("starts at address ", text);
  const auto end = addressAfter(" and ends at ", text);
  if (!start || !end) return std::nullopt;
  const std::string_view symbol = text.substr(0, text.rfind("> and ends at "));
  const bool hasOffset =
      symbol[symbol.find_last_not_of("0123456789")] == '+' && !symbol.ends_with('+');
  return LineSpan{*start, *end, !hasOffset};
}

int announcedBreakpointOf(const std::string& text) {
  std::string word;
  int number = 0;
  std::istringstream(text.substr(std::min(text.rfind("Breakpoint "), text.size()))) >> word >>
      number;
  return number;
}

std::vector<Call> callsOf(std::string_view text) {
  std::vector<Call> calls;
  std::istringstream lines{std::string(text)};
  std::string previous;
  for (std::string line; std::getline(lines, line);) {
    // "=> 0x11d4 <+13>:\tcall   0x1070 <cudaFree@plt>"
    const std::size_t start = line.find("0x");
    const std::size_t colon = line.find(":\t");
    const bool isInstruction = colon != std::string::npos && start < colon;
    if (isInstruction && isCall(previous))
      calls.push_back({previous, parseAddress(line.substr(start)).value_or(0)});
    previous = isInstruction ? line.substr(colon + 2) : "";
  }
  return calls;
}

}  // namespace cudap::mi
