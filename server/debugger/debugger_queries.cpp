// What the debugger is asked about a program, and the changes to its values.
#include <set>

#include "server/debugger/faults.hpp"
#include "server/debugger/parts.hpp"

namespace cudap::debugger {

Task<std::vector<Thread>> Debugger::threads() {
  if (parts_->control.listening()) co_await parts_->stacks.readNames();
  co_return parts_->stacks.threads();
}

Task<Stack> Debugger::stack(int thread, int start, int count) {
  parts_->control.requireStopped();
  return parts_->stacks.stack(thread, start, count);
}

Task<Fault> Debugger::fault(int thread) {
  Parts& parts = *parts_;
  const Context top = parts.contextOf({});
  if (parts.shown.reason != Stop::Reason::Fault || thread != top.thread) {
    throw Error(Error::Kind::BadRequest, "That thread did not stop for a signal or an exception.");
  }
  if (!parts.exceptionEvent.empty())
    co_return co_await explainException(parts.snapshot, top, parts.exceptionEvent);
  if (!parts.shownCause.signal.empty())
    co_return co_await explainSignal(parts.snapshot, top, parts.shownCause);
  co_return Fault{"Stopped by the debugger", parts.shown.description};
}

std::vector<Scope> Debugger::scopes(int frameId) {
  const Context context = parts_->contextOf(frameId);
  parts_->stacks.opened(context);
  return parts_->variables.scopes(context);
}

Task<std::vector<Variable>> Debugger::children(int handle, Page page) {
  parts_->control.requireStopped();
  return parts_->variables.children(handle, page);
}

Task<Variable> Debugger::evaluate(std::string expression, std::optional<int> frameId,
                                  Purpose purpose, bool hex) {
  Context context = parts_->contextOf(frameId);
  if (purpose == Purpose::Console) context = parts_->stacks.forConsole(context);
  const std::optional<Variable> value =
      co_await parts_->variables.read(context, expression, purpose == Purpose::Watch, hex);
  if (value) co_return *value;
  if (purpose == Purpose::Hover) {
    throw Error(Error::Kind::Expression, "This would call a function or change the program.",
                "Evaluate it in the debug console.");
  }
  const Finally call = parts_->control.calling();
  if (hex) expression += ",x";
  co_return co_await parts_->variables.run(context, expression);
}

Task<Variable> Debugger::assign(std::string expression, std::optional<int> frameId,
                                std::string value, bool hex) {
  const Context context = parts_->contextOf(frameId);
  const Finally call = parts_->control.calling();
  co_return co_await parts_->variables.assign(context, expression, value, hex);
}

Task<Variable> Debugger::assignChild(int handle, std::string name, std::string value, bool hex) {
  parts_->control.requireStopped();
  const Finally call = parts_->control.calling();
  co_return co_await parts_->variables.assignChild(handle, name, value, hex);
}

Task<Watchable> Debugger::watchable(int handle, std::string name, std::optional<int> frameId) {
  parts_->control.requireStopped();
  if (handle != 0) return parts_->variables.watchableChild(handle, std::move(name));
  return parts_->variables.watchable(parts_->contextOf(frameId), std::move(name));
}

Task<std::uint64_t> Debugger::addressOf(std::string memory) {
  return parts_->variables.addressOf(std::move(memory));
}

Task<Memory> Debugger::readMemory(std::uint64_t address, int count) {
  parts_->control.requireStopped();
  return parts_->code.read(address, count);
}

Task<> Debugger::writeMemory(std::uint64_t address, std::string bytes) {
  parts_->control.requireStopped();
  return parts_->code.write(address, std::move(bytes));
}

Task<std::vector<Instruction>> Debugger::disassemble(std::uint64_t address, int offset, int count) {
  parts_->requireLoaded();
  const Finally held = co_await parts_->control.hold();
  co_return co_await parts_->code.disassemble(address, offset, count);
}

std::vector<Module> Debugger::modules() const { return parts_->modules.all(); }

Task<std::vector<Source>> Debugger::sources() {
  std::vector<Source> found;
  if (!parts_->loaded) co_return found;
  std::vector<std::string> files;
  {
    const Finally held = co_await parts_->control.hold();
    const Reply reply = parts_->gdb.send(mi::Command("-file-list-exec-source-files"));
    co_await reply.success();
    files = mi::sourceFilesOf(reply.results());
  }
  co_await parts_->sources.locate(files);
  std::set<std::string> seen;
  for (const std::string& file : files) {
    const Source source = parts_->sources.of(file);
    if (!source.path.empty() && seen.insert(source.path).second) found.push_back(source);
  }
  co_return found;
}

Task<std::string> Debugger::readSource(int reference) { return parts_->sources.read(reference); }

}  // namespace cudap::debugger
