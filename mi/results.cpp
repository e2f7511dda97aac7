#include "mi/results.hpp"

#include <algorithm>

#include <boost/algorithm/hex.hpp>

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
  std::string path = fields[fields.find("fullname") != nullptr ? "fullname" : "file"].text;
  // In a kernel's line table, nvcc leaves each byte past ASCII as an octal escape.
  for (std::size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at) {
    const int byte = Value{"", path.substr(at + 1, 3), {}}.integer(8).value_or(0);
    if (byte >= 0200 && byte <= 0377) path.replace(at, 4, 1, static_cast<char>(byte));
  }
  return path;
}

Local localOf(const Value& fields) {
  Local local{fields["name"].text, fields["type"].text, std::nullopt};
  if (const Value* value = fields.find("value")) local.value = value->text;
  return local;
}

}  // namespace

Frame frameOf(const Value& fields) {
  const std::string& function = fields["func"].text;
  return {.level = fields["level"].integer().value_or(0),
          .address = parseAddress(fields["addr"].text).value_or(0),
          .function = function == "??" ? "" : function,
          .file = fileOf(fields),
          .line = fields["line"].integer().value_or(0),
          .library = fields["from"].text};
}

std::vector<Frame> framesOf(const Value& results) { return each(results["stack"], frameOf); }

Stop stopOf(const Value& results) {
  const Value& values = results["value"];
  Stop stop{.reason = results["reason"].text,
            .signal = results["signal-name"].text,
            .signalMeaning = results["signal-meaning"].text,
            .breakpoint = results["bkptno"].integer(),
            .exitCode = results["exit-code"].integer(8).value_or(0),
            .onDevice = results.find("CudaFocus") != nullptr,
            .returned = results["gdb-result-var"].text,
            .oldValue = values["old"].text,
            .newValue = values[values.find("new") != nullptr ? "new" : "value"].text,
            .faultFile = results["filename"].text,
            .faultLine = results["line"].integer().value_or(0),
            .faultAddress = parseAddress(results["pc"].text).value_or(0)};
  for (const char* watchpoint : {"wpt", "hw-rwpt", "hw-awpt"}) {
    if (!stop.breakpoint) stop.breakpoint = results[watchpoint]["number"].integer();
  }
  return stop;
}

Breakpoint breakpointOf(const Value& results, int lastLine) {
  Breakpoint breakpoint;
  breakpoint.number = results["bkpt"]["number"].integer().value_or(0);
  breakpoint.enabled = results["bkpt"]["enabled"].text == "y";
  breakpoint.hits = results["bkpt"]["times"].integer().value_or(0);
  breakpoint.ignoreCount = results["bkpt"]["ignore"].integer().value_or(0);
  breakpoint.condition = results["bkpt"]["cond"].text;
  // mi2 prints the locations as nameless tuples after the breakpoint itself.
  for (const Value& location : results.items) {
    const std::string& enabled = location["enabled"].text;
    const std::optional<std::uint64_t> address = parseAddress(location["addr"].text);
    if (enabled == "y" && address) breakpoint.addresses.push_back(*address);
    if (breakpoint.resolved || location["line"].integer() > lastLine) continue;
    // Before GDB 11, a location with a bad condition is only shown as disabled.
    if (enabled.starts_with('N') || (enabled == "n" && results["bkpt"].find("cond") != nullptr))
      breakpoint.badConditionAt = std::max(breakpoint.badConditionAt, address);
    if (enabled == "n" && location.name.empty()) breakpoint.hasDisabledLocation = true;
    if (enabled == "y" && address) {
      breakpoint.resolved = true;
      breakpoint.line = location["line"].integer().value_or(0);
      breakpoint.file = fileOf(location);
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
          .childCount = fields["numchild"].integer().value_or(0),
          .dynamic = fields["dynamic"].text == "1",
          .hint = fields["displayhint"].text};
}

std::vector<VariableObject> childrenOf(const Value& results) {
  return each(results["children"], variableObjectOf);
}

std::vector<std::string> sourceFilesOf(const Value& results) {
  return each(results["files"], fileOf);
}

std::vector<Local> globalsOf(const Value& results, const std::string& file) {
  for (const Value& entry : results["symbols"]["debug"].items) {
    if (fileOf(entry) == file) return each(entry["symbols"], localOf);
  }
  return {};
}

std::vector<LineEntry> lineTableOf(const Value& results) {
  return each<LineEntry>(results["lines"], [](const Value& entry) {
    return LineEntry{parseAddress(entry["pc"].text).value_or(0),
                     entry["line"].integer().value_or(0)};
  });
}

MemoryBlock memoryOf(const Value& results) {
  MemoryBlock memory;
  for (const Value& block : results["memory"].items) {
    const std::uint64_t begin = parseAddress(block["begin"].text).value_or(0);
    if (memory.bytes.empty()) memory.address = begin;
    if (begin != memory.address + memory.bytes.size()) break;
    memory.bytes += boost::algorithm::unhex(block["contents"].text);
  }
  return memory;
}

std::vector<Instruction> instructionsOf(const Value& results) {
  std::vector<Instruction> instructions;
  const auto add = [&](const Value& fields, const Value& source) {
    instructions.push_back({parseAddress(fields["address"].text).value_or(0),
                            fields["opcodes"].text, fields["inst"].text, fields["func-name"].text,
                            fileOf(source), source["line"].integer().value_or(0)});
  };
  for (const Value& item : results["asm_insns"].items) {
    if (item.find("address") != nullptr) add(item, {});
    for (const Value& nested : item["line_asm_insn"].items) add(nested, item);
  }
  return instructions;
}

std::string textOf(const Value& results) {
  std::string text;
  for (const Value& item : results.items) {
    text += (text.empty() ? "" : ", ") + (item.name.empty() ? "" : item.name + "=");
    text += item.items.empty() ? '"' + item.text + '"' : '{' + textOf(item) + '}';
  }
  return text;
}

}  // namespace cudap::mi
