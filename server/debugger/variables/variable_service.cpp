#include "server/debugger/variables/variable_service.hpp"

#include "server/debugger/execution/inferior_calls.hpp"
#include "server/debugger/threads/stop_reporter.hpp"

namespace cudap::debugger {

Task<std::vector<Scope>> VariableService::scopes(int frameId) {
  const Context context = reporter_.contextOf(frameId);
  // The variables of the interpreter's frame would be taken for Python's.
  if (stacks_.isPython(frameId)) co_return std::vector<Scope>();
  stacks_.onScopesRequested(context);
  // DAP has no request that selects a thread, but editors ask only for the chosen frame's scopes.
  reporter_.pick(context.gpu);
  co_await gpuThreads_.select(context);
  co_await cache_.gpu().awaitKernels();
  co_return variables_.scopes(context);
}

Task<std::vector<Variable>> VariableService::children(int handle, Page page) {
  state_.requireStopped();
  page.hex = showsHex(page.hex);
  return variables_.children(handle, page);
}

Task<Variable> VariableService::evaluate(std::string expression, std::optional<int> frameId,
                                         EvaluateContext purpose, bool hex,
                                         std::stop_token cancellation) {
  Context context = reporter_.contextOf(frameId);
  if (purpose == EvaluateContext::Console) context = stacks_.consoleContext(context);
  hex = showsHex(hex);
  if (std::exchange(evaluatedAtStop_, context.stop) != context.stop) evaluated_.clear();
  // Another process or a device can write to the memory of a stopped program.
  if (purpose == EvaluateContext::Console || evaluated_.contains({expression, frameId})) {
    cache_.clearValues();
    evaluated_.clear();
  }
  evaluated_.emplace(expression, frameId);
  const std::optional<Variable> value = co_await variables_.read(context, expression, purpose, hex);
  if (value) co_return *value;
  if (purpose == EvaluateContext::Hover) {
    throw Error(Error::Kind::Expression, "This would call a function or change the program.",
                "Evaluate it in the debug console.");
  }
  const ScopeExit call = co_await calls_.begin(context.thread, cancellation);
  co_return co_await variables_.run(context, expression, hex);
}

Task<Variable> VariableService::assign(std::string expression, std::optional<int> frameId,
                                       std::string value, bool hex, std::stop_token cancellation) {
  const Context context = reporter_.contextOf(frameId);
  const ScopeExit call = co_await calls_.begin(context.thread, cancellation);
  co_return co_await variables_.assign(context, expression, value, showsHex(hex));
}

Task<Variable> VariableService::assignChild(int handle, std::string name, std::string value,
                                            bool hex, std::stop_token cancellation) {
  state_.requireStopped();
  const ScopeExit call = co_await calls_.begin(variables_.contextOf(handle).thread, cancellation);
  co_return co_await variables_.assignChild(handle, name, value, showsHex(hex));
}

Task<Watchable> VariableService::watchable(int handle, std::string name,
                                           std::optional<int> frameId) {
  state_.requireStopped();
  if (handle != 0) return variables_.watchableChild(handle, std::move(name));
  return variables_.watchable(reporter_.contextOf(frameId), std::move(name));
}

bool VariableService::showsHex(bool requested) const { return requested || settings_.wantsHex(); }

}  // namespace cudap::debugger
