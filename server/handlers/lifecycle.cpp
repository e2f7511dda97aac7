#include "dap/requests/lifecycle.hpp"

#include "dap/events.hpp"
#include "server/config/parse.hpp"
#include "server/config/values.hpp"
#include "server/handlers/handlers.hpp"

namespace cudap::handlers {
namespace {

Task<dap::Json> initialize(Lifecycle& lifecycle, dap::Initialize request) {
  lifecycle.client.origins = {request.linesStartAt1 ? 1 : 0, request.columnsStartAt1 ? 1 : 0};
  lifecycle.client.capabilities = {
      request.supportsProgressReporting,    request.supportsInvalidatedEvent,
      request.supportsRunInTerminalRequest, request.supportsStartDebuggingRequest,
      request.supportsAnsiStyling,          request.clientId == "vscode"};
  co_return lifecycle.dispatcher.capabilities();
}

config::Launch parseConfiguration(Lifecycle& lifecycle, const dap::Json& json, bool attach) {
  for (const std::string& warning : config::unknownAttributeWarnings(json))
    lifecycle.events.notice(warning);
  config::Launch configuration = config::parseLaunch(json, attach);
  const config::Value noDebug = config::Value(json, "")["noDebug"];
  configuration.noDebug = !attach && noDebug.present() && noDebug.boolean();
  lifecycle.log.open(configuration.logFile);
  for (const std::string& warning : configuration.warnings) lifecycle.events.notice(warning);
  if (configuration.editorTerminal && !lifecycle.client.capabilities.terminals) {
    configuration.editorTerminal = false;
    lifecycle.events.notice(
        "This editor opens no terminals, so the program uses the debug console.");
  }
  return configuration;
}

Task<> attachToChild(Lifecycle& lifecycle, const dap::Json& configuration) {
  const config::Value all(configuration, "");
  if (lifecycle.parent == nullptr) {
    all["parentSession"].refuse(
        "names a session that has ended",
        "Start the parent again, and take the configuration that it shows.");
  }
  return lifecycle.session.attachToChild(*lifecycle.parent, all["processId"].processId());
}

template <class Request>
Task<dap::Empty> start(Lifecycle& lifecycle, Request request) {
  if (request.configuration.contains("parentSession")) {
    co_await attachToChild(lifecycle, request.configuration);
    lifecycle.client.send(dap::Initialized());
    co_return dap::Empty();
  }
  constexpr bool attach = std::is_same_v<Request, dap::Attach>;
  const config::Launch configuration = parseConfiguration(lifecycle, request.configuration, attach);
  transport::Prompter* prompter = configuration.prompts ? &lifecycle.prompts : nullptr;
  co_await lifecycle.session.launch(configuration, prompter);
  lifecycle.configuration = std::move(request.configuration);
  lifecycle.attached = attach;
  lifecycle.prompting = configuration.prompts;
  // This event comes only now, so that gdb itself verifies the breakpoints that follow.
  lifecycle.client.send(dap::Initialized());
  co_return dap::Empty();
}

Task<dap::Empty> restart(Lifecycle& lifecycle, dap::Restart request) {
  if (lifecycle.parent != nullptr) {
    throw Error(Error::Kind::Configuration, "Only its parent can start a child process again.",
                "Restart the parent's session.");
  }
  dap::Json json = request.configuration.empty() ? lifecycle.configuration : request.configuration;
  // An editor may read launch.json anew, which does not say how the session was started.
  if (json.is_object() && lifecycle.configuration.contains("noDebug"))
    json.emplace("noDebug", lifecycle.configuration["noDebug"]);
  const config::Launch configuration = parseConfiguration(lifecycle, json, lifecycle.attached);
  // An editor's plug-in may add `prompts` only to the first configuration.
  transport::Prompter* prompter =
      configuration.prompts || lifecycle.prompting ? &lifecycle.prompts : nullptr;
  co_await lifecycle.session.restart(configuration, prompter);
  // Neovim and dape tell where edits have moved their breakpoints only when they are asked. DAP
  // does not say that a client must answer a second time, so the program starts in any case.
  lifecycle.configuring = true;
  lifecycle.client.send(dap::Initialized());
  co_await lifecycle.configured.until([&] { return !lifecycle.configuring; },
                                      std::chrono::seconds(1));
  co_await lifecycle.session.configurationDone();
  co_return dap::Empty();
}

Task<dap::Empty> configurationDone(Lifecycle& lifecycle, dap::ConfigurationDone /*request*/) {
  lifecycle.configuring = false;
  lifecycle.configured.notify();
  co_await lifecycle.session.configurationDone();
  co_return dap::Empty();
}

Task<> end(Lifecycle& lifecycle, std::optional<bool> terminateProgram = std::nullopt) {
  lifecycle.prompts.close();
  lifecycle.configuring = false;
  lifecycle.configured.notify();
  return lifecycle.session.end(terminateProgram);
}

/// An attached process lives on, since this is what a plain stop sends in Neovim and dape.
Task<dap::Empty> terminate(Lifecycle& lifecycle, dap::Terminate /*request*/) {
  co_await end(lifecycle);
  co_return dap::Empty();
}

Task<dap::Empty> disconnect(Lifecycle& lifecycle, dap::Disconnect request) {
  lifecycle.stopReadingRequests();
  co_await end(lifecycle, request.terminateDebuggee);
  co_return dap::Empty();
}

Task<dap::Empty> cancel(Lifecycle& lifecycle, dap::Cancel request) {
  const bool startsRun = lifecycle.dispatcher.cancel(request.requestId);
  if (startsRun) co_await end(lifecycle);
  co_return dap::Empty();
}

}  // namespace

void addLifecycleHandlers(Dispatcher& dispatcher, Lifecycle& lifecycle) {
  dispatcher.on(lifecycle, initialize, {"supportsANSIStyling"});
  dispatcher.on(lifecycle, start<dap::Launch>);
  dispatcher.on(lifecycle, start<dap::Attach>);
  dispatcher.on(lifecycle, restart, {"supportsRestartRequest"});
  dispatcher.on(lifecycle, configurationDone, {"supportsConfigurationDoneRequest"});
  dispatcher.on(lifecycle, terminate, {"supportsTerminateRequest"});
  dispatcher.on(lifecycle, disconnect, {"supportTerminateDebuggee"});
  dispatcher.on(lifecycle, cancel, {"supportsCancelRequest"});
}

}  // namespace cudap::handlers
