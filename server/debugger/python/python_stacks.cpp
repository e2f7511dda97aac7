#include "server/debugger/python/python_stacks.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include "server/debugger/memory/target_memory.hpp"
#include "server/debugger/threads/frame_names.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

constexpr const char* pythonStackCommand = "cudap-python-stack";

/// Each minor version up to 3.10 is the first to export its symbol here. The later ones have a
/// variable with their number.
constexpr auto firstExports = std::to_array<std::pair<const char*, int>>({
    {"Py_NewRef", 10},
    {"PyFrame_GetCode", 9},
    {"PyCode_NewWithPosOnlyArgs", 8},
    {"_PyRuntime", 7},
    {"PyInterpreterState_Head", 6},
});

/// The compiler may have split the function, and given each part a suffix.
bool runsBytecode(const mi::Frame& frame) {
  return frame.function.starts_with("_PyEval_EvalFrameDefault");
}

Query addressQuery(const std::string& expression) {
  return {
      Command::evaluate("(unsigned long) " + expression), "", /*recurring=*/false, {.inC = true}};
}

std::uint64_t addressIn(const Reply& reply) {
  const std::string& text = reply.results()["value"].text;
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Query bytesQuery(const cpython::Buffer& buffer, bool recurring = true) {
  return {readCommand(buffer.address, static_cast<std::uint64_t>(buffer.size)), "", recurring};
}

std::string bytesIn(const Reply& reply) { return mi::memoryOf(reply.results()).bytes; }

bool isInstalledModule(const std::string& file) {
  return contains(file, "/site-packages/") || contains(file, "/dist-packages/") ||
         contains(file, "/lib/python3");
}

}  // namespace

void PythonStacks::setProgram(const Program& program) {
  cwd_ = program.cwd;
  for (const config::Deployment& copy : program.copies) copies_.add(copy.board, copy.local);
}

bool PythonStacks::mayBeUnder(const std::vector<mi::Frame>& topFrames, bool isWhole) const {
  if (layout_ && *layout_ == nullptr) return false;
  const auto isOfPython = [](const Module& module) {
    return contains(fileName(module.path), "python");
  };
  // A framework's own frames can fill the top of the stack.
  return std::ranges::any_of(topFrames, runsBytecode) ||
         (!isWhole && std::ranges::any_of(modules_.all(), isOfPython));
}

Task<const cpython::Layout*> PythonStacks::identify(Context top) {
  std::vector<Query> batch = {addressQuery("*(unsigned long *) &Py_Version"),
                              addressQuery("&PyCode_Type")};
  for (const auto& [symbol, minor] : firstExports)
    batch.push_back(addressQuery(std::string("&") + symbol));
  const std::vector<Reply> replies = cache_.ask(top, batch);
  co_await replies.back().arrival();
  int version = static_cast<int>(addressIn(replies.at(0)) >> 16 & 0xff);
  std::map<std::string, std::uint64_t> addresses;
  for (std::size_t i = 0; i < firstExports.size(); ++i) {
    const auto [symbol, minor] = firstExports.at(i);
    addresses[symbol] = addressIn(replies.at(i + 2));
    if (version == 0 && addresses[symbol] != 0) version = minor;
  }
  const cpython::Layout* layout = cpython::layoutOf(version);
  if (layout == nullptr) co_return nullptr;

  std::optional<std::uint64_t> interpreters = addresses["_PyRuntime"] + layout->interpreters;
  if (version == 6) {
    const std::uint64_t function = addresses["PyInterpreterState_Head"];
    const Reply code = cache_.ask(top, bytesQuery({function, 16}, /*recurring=*/false));
    co_await code.arrival();
    interpreters = cpython::variableReturnedBy(function, bytesIn(code));
  }
  if (!interpreters) co_return nullptr;
  gdb_.send(Command::define(
      pythonStackCommand, cpython::stackScript(*layout, *interpreters, addressIn(replies.at(1)))));
  co_return layout;
}

Task<std::vector<PythonStacks::PythonFrame>> PythonStacks::read(Context top, int kernelId) {
  if (!layout_) {
    const cpython::Layout* found = co_await identify(top);
    layout_ = found;
  }
  const cpython::Layout* layout = *layout_;
  std::vector<PythonFrame> frames;
  if (layout == nullptr) co_return frames;
  const Query walk{Command::console(fmt::format("{} {}", pythonStackCommand, kernelId)),
                   "",
                   /*recurring=*/true,
                   {.inC = true}};
  const Reply walked = cache_.ask(top, walk);
  co_await walked.arrival();
  const std::vector<cpython::RawFrame> raw = cpython::framesIn(*layout, walked.console());

  std::vector<Query> batch;
  for (const cpython::RawFrame& frame : raw) {
    for (const cpython::Buffer& buffer : {frame.name, frame.file, frame.lineTable})
      batch.push_back(bytesQuery(buffer));
  }
  const std::vector<Reply> replies = cache_.ask(top, batch);
  for (const Reply& reply : replies) co_await reply.arrival();
  for (std::size_t i = 0; i < raw.size(); ++i) {
    ShownFrame shown;
    shown.function = cpython::textOf(bytesIn(replies[3 * i]), raw[i].name.width);
    shown.file = cpython::textOf(bytesIn(replies[3 * i + 1]), raw[i].file.width);
    shown.line = cpython::lineOf(*layout, raw[i], bytesIn(replies[3 * i + 2]));
    shown.kind =
        isInstalledModule(shown.file) ? ShownFrame::Kind::PythonLibrary : ShownFrame::Kind::Python;
    frames.push_back({shown, raw[i].isEntry});
  }
  co_await locateScripts(frames);
  co_return frames;
}

std::vector<std::string> PythonStacks::pathsFor(const std::string& file) const {
  // Code that has no file has a name such as <string>.
  if (file.empty() || file.starts_with('<')) return {};
  // Before 3.9, the main script's path is as it was typed.
  const std::string onBoard = file.starts_with('/') || cwd_.empty() ? file : cwd_ + "/" + file;
  return {copies_.toLocal(onBoard), BoardPath(onBoard).normal(), file};
}

Task<> PythonStacks::locateScripts(std::vector<PythonFrame>& frames) {
  std::vector<std::string> all;
  for (const PythonFrame& frame : frames)
    std::ranges::copy(pathsFor(frame.shown.file), std::back_inserter(all));
  co_await sources_.locate(all);
  for (PythonFrame& frame : frames) {
    const std::vector<std::string> paths = pathsFor(frame.shown.file);
    const auto found = std::ranges::find_if(
        paths, [this](const std::string& path) { return !sources_.of(path).path.empty(); });
    if (found != paths.end()) frame.shown.file = *found;
  }
}

Task<std::vector<ShownFrame>> PythonStacks::interleave(Context top, int kernelId,
                                                       std::vector<mi::Frame> native) {
  const auto outermost = std::find_if(native.rbegin(), native.rend(), runsBytecode);
  std::vector<PythonFrame> python;
  std::vector<std::string> interpreter;
  if (outermost != native.rend()) {
    python = co_await read(top, kernelId);
    interpreter = modules_.candidatesFor(outermost->address);
  }
  // A program that has the interpreter linked in has the user's code beside it.
  const bool hasOwnFile = !interpreter.empty() && contains(fileName(interpreter.front()), "python");

  std::vector<ShownFrame> shown;
  auto next = python.begin();
  for (const mi::Frame& frame : native) {
    // In a stripped interpreter, a rarely used part of that function has no name. The frames that
    // are left over for that reason go to the last call.
    for (bool more = runsBytecode(frame); more && next != python.end(); ++next) {
      next->shown.level = frame.level;
      next->shown.address = frame.address;
      shown.push_back(next->shown);
      more = !next->isEntry || &frame == &*outermost;
    }
    const bool isInterpreter = hasOwnFile && modules_.candidatesFor(frame.address) == interpreter;
    shown.push_back(
        {frame, isInterpreter ? ShownFrame::Kind::Interpreter : ShownFrame::Kind::Native});
  }
  co_return shown;
}

void PythonStacks::onAsyncRecord(const mi::Record& record) {
  // An `exec` unloads every library.
  if (record.text == "library-unloaded") layout_.reset();
}

}  // namespace cudap::debugger
