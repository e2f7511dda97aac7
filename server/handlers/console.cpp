
#include "dap/requests/inspection.hpp"
#include "server/handlers/client/conversions.hpp"
#include "server/handlers/handlers.hpp"
#include "server/support/text.hpp"

namespace cudap::handlers {
namespace {

/// Returns 0 for a byte that continues a character.
int utf16UnitsOf(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0xf0 ? 2 : static_cast<int>((code & 0xc0U) != 0x80);
}

debugger::EvaluateContext evaluateContextOf(const std::string& name) {
  if (name == "hover") return debugger::EvaluateContext::Hover;
  if (name == "clipboard") return debugger::EvaluateContext::Clipboard;
  return name == "watch" ? debugger::EvaluateContext::Watch : debugger::EvaluateContext::Console;
}

constexpr std::string_view saveCommand = "-save ";

/// The file's name may have spaces, since its extension ends it.
Task<std::string> save(debugger::MemoryService& memory, dap::Evaluate request) {
  const std::string rest(trimmed(trimmed(request.expression).substr(saveCommand.size())));
  constexpr std::string_view extension = ".npy ";
  const std::size_t at = rest.find(extension);
  if (at == std::string::npos) {
    throw Error(Error::Kind::Expression,
                "-save takes a file whose name ends in .npy, and then an expression.",
                "For example: -save ~/frame.npy image");
  }
  const std::size_t end = at + extension.size();
  const std::string path =
      co_await memory.saveBuffer(rest.substr(end), request.frameId, rest.substr(0, end - 1));
  co_return "Saved " + path;
}

Task<debugger::Variable> evaluateOrRun(debugger::VariableService& values,
                                       debugger::ConsoleService& console, dap::Evaluate request,
                                       std::stop_token cancellation) {
  std::exception_ptr failure;
  try {
    co_return co_await values.evaluate(request.expression, request.frameId,
                                       debugger::EvaluateContext::Console, request.hex,
                                       cancellation);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::Expression) throw;
    failure = std::current_exception();
  }
  const std::optional<std::string> output =
      co_await console.tryAsCommand(request.expression, request.frameId, cancellation);
  if (!output) std::rethrow_exception(failure);
  debugger::Variable result;
  result.value = *output;
  co_return result;
}

/// The console's text is a gdb command, `-save`, the running program's input, or an expression.
Task<dap::Evaluate::Body> evaluate(session::Session& session, dap::Evaluate request,
                                   RequestContext context) {
  auto& console = session.debugger().service<debugger::ConsoleService>();
  auto& values = session.debugger().service<debugger::VariableService>();
  const bool inConsole = request.context == "repl";
  // A command that fails may have changed something first.
  const ScopeExit refresh([&] {
    if (inConsole && !session.running()) invalidateValues(context.client);
  });
  debugger::Variable result;
  if ((inConsole || request.context.empty()) && console.isCommand(request.expression)) {
    result.value = co_await console.run(request.expression, request.frameId, context.cancellation);
  } else if (inConsole && !session.running() &&
             trimmed(request.expression).starts_with(saveCommand)) {
    result.value = co_await save(session.debugger().service<debugger::MemoryService>(), request);
  } else if (inConsole && session.running()) {
    co_await session.type(request.expression);
  } else if (inConsole) {
    result = co_await evaluateOrRun(values, console, request, context.cancellation);
  } else {
    result = co_await values.evaluate(request.expression, request.frameId,
                                      evaluateContextOf(request.context), request.hex,
                                      context.cancellation);
  }
  if (!context.client.capabilities.colours) result.value = AnsiFilter().feed(result.value);
  co_return dap::Evaluate::Body{toDap(result)};
}

Task<dap::Completions::Body> completions(debugger::ConsoleService& service,
                                         dap::Completions request, RequestContext context) {
  const std::vector<std::string_view> lines = linesOf(request.text);
  const auto index =
      static_cast<std::size_t>(request.line ? context.client.lineFromClient(*request.line) - 1 : 0);
  std::string typed;
  int unitsLeft = request.column - context.client.origins.column;
  for (const char byte : index < lines.size() ? lines[index] : "") {
    unitsLeft -= utf16UnitsOf(byte);
    if (unitsLeft < 0) break;
    typed += byte;
  }
  const debugger::Completions found = co_await service.complete(typed, request.frameId);
  dap::Completions::Body body{found.words};
  for (const char byte : typed.substr(typed.size() - found.replaced))
    body.length += utf16UnitsOf(byte);
  co_return body;
}

}  // namespace

void addConsoleHandlers(Dispatcher& dispatcher) {
  dispatcher.on(evaluate, {"supportsEvaluateForHovers", "supportsClipboardContext"});
  dispatcher.on(completions, {"supportsCompletionsRequest"});
  dispatcher.advertise("completionTriggerCharacters", {".", ">", ":"});
}

}  // namespace cudap::handlers
