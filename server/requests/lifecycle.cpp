#include "dap/events.hpp"
#include "dap/requests.hpp"
#include "server/config/parse.hpp"
#include "server/requests/handlers.hpp"

namespace cudap::requests {
namespace {

Task<dap::Initialize::Body> initialize(Lifecycle& run, dap::Initialize request) {
  run.editor.origins = {request.linesStartAt1 ? 1 : 0, request.columnsStartAt1 ? 1 : 0};
  co_return dap::Initialize::Body{run.dispatcher.capabilities()};
}

Task<dap::Empty> launch(Lifecycle& run, dap::Launch request) {
  for (const std::string& warning : config::unknownAttributeWarnings(request.configuration)) {
    run.listener.notice(warning);
  }
  const config::Launch configuration = config::parseLaunch(request.configuration);
  run.log.open(configuration.logFile);
  for (const std::string& warning : configuration.warnings) run.listener.notice(warning);
  transport::Prompter* prompter = configuration.prompts ? &run.prompts : nullptr;
  co_await run.session.launch(configuration, prompter);
  // Only now, so that the breakpoints that follow get gdb's own verdict.
  run.editor.send(dap::Initialized());
  co_return dap::Empty();
}

Task<dap::Empty> configurationDone(Lifecycle& run, dap::ConfigurationDone /*request*/) {
  co_await run.session.configurationDone();
  co_return dap::Empty();
}

Task<dap::Empty> terminate(Lifecycle& run, dap::Terminate /*request*/) {
  run.prompts.close();
  co_await run.session.end();
  co_return dap::Empty();
}

Task<dap::Empty> disconnect(Lifecycle& run, dap::Disconnect /*request*/) {
  run.hangUp();
  co_await run.session.end();
  co_return dap::Empty();
}

}  // namespace

void addLifecycleHandlers(Dispatcher& dispatcher, Lifecycle& lifecycle) {
  dispatcher.on(lifecycle, initialize);
  dispatcher.on(lifecycle, launch);
  dispatcher.on(lifecycle, configurationDone, {"supportsConfigurationDoneRequest"});
  dispatcher.on(lifecycle, terminate, {"supportsTerminateRequest"});
  dispatcher.on(lifecycle, disconnect);
}

}  // namespace cudap::requests
