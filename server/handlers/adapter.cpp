#include "server/handlers/adapter.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "dap/framing.hpp"
#include "server/handlers/children/parent_relay.hpp"
#include "server/handlers/client/events.hpp"
#include "server/handlers/client/redaction.hpp"
#include "server/handlers/handlers.hpp"
#include "server/support/async/timer.hpp"
#include "server/support/async/when_all.hpp"

namespace cudap::handlers {
namespace {

/// After `disconnect`, cudap waits this long for the editor to read its last messages. That covers
/// the time that it takes to find that the connection is lost, and to say so.
constexpr std::chrono::seconds shutdownTimeout{15};

/// Serves one session: the editor's own on the standard streams, or a child's on a connection.
class Adapter {
 public:
  struct Context {
    Executor executor;
    Log& log;
    std::string cudapCommand;
    /// This is null for the editor's own session.
    session::Session* parent = nullptr;
  };

  Adapter(const Context& context, std::shared_ptr<transport::Pipe> input,
          std::shared_ptr<transport::Pipe> output)
      : context_(context),
        input_(std::move(input)),
        client_(context.executor, context.log, std::move(output)),
        dispatcher_(tasks_, client_, session_),
        children_(context.executor, client_, session_, std::bind_front(&Adapter::serveChild, this)),
        events_(client_, dispatcher_, children_, context.cudapCommand),
        prompts_(client_, dispatcher_),
        session_(context.executor, context.log, events_),
        lifecycle_{client_,
                   dispatcher_,
                   context.log,
                   session_,
                   events_,
                   prompts_,
                   [this] { stopReadingRequests(); },
                   context.parent},
        relay_(tasks_, client_,
               {[this] { stopReadingRequests(); }, [this] { events_.skipEnd(); },
                [this] { tasks_.spawn(session_.end()); }}) {
    addLifecycleHandlers(dispatcher_, lifecycle_);
    addBreakpointHandlers(dispatcher_, session_);
    addExecutionHandlers(dispatcher_);
    addThreadHandlers(dispatcher_);
    addVariableHandlers(dispatcher_);
    addConsoleHandlers(dispatcher_);
    addMemoryHandlers(dispatcher_);
    addModuleHandlers(dispatcher_);
    addCudaHandlers(dispatcher_);
  }

  Task<> run() {
    try {
      co_await readRequests();
    } catch (const dap::FramingError& error) {
      events_.failed(error.what());
      fmt::print(stderr, "cudap: {}\n", error.what());
      status_ = EXIT_FAILURE;
    }
    stopReadingRequests();
    co_await yield();  // The last requests start before the end does.
    relay_.close();
    co_await session_.end();
    hangsUpOnChildren_ = true;
    childrenChanged_.notify();
    co_await children_.shutDown();
    co_await dispatcher_.awaitResponses();
    co_await tasks_.join();
    co_await session_.shutDown();
    co_await client_.flush();
    shutdownTimer_.reset();
  }

  void stopReadingRequests() {
    // A connection carries the responses too, and its other end closes it.
    if (context_.parent == nullptr) input_->close();
    prompts_.close();
    if (!shutdownTimer_) armShutdownTimer();
  }

  [[nodiscard]] int status() const { return status_; }

 private:
  Task<> serveChild(std::shared_ptr<transport::Pipe> connection) {
    Context context = context_;
    context.parent = &session_;
    Adapter child(context, connection, connection);
    bool served = false;
    co_await whenAll(runChild(child, served), hangUpAtEnd(child, served));
  }

  Task<> runChild(Adapter& child, bool& served) {
    const ScopeExit notify([&] {
      served = true;
      childrenChanged_.notify();
    });
    co_await child.run();
  }

  /// The child's session has ended by then, and its relay answers the editor from there on.
  Task<> hangUpAtEnd(Adapter& child, const bool& served) {
    co_await childrenChanged_.until([&] { return served || hangsUpOnChildren_; });
    if (served) co_return;
    child.stopReadingRequests();
    co_await child.client_.flush();
  }

  Task<> readRequests() {
    dap::Framer framer;
    for (;;) {
      const std::string chunk = co_await input_->read();
      if (chunk.empty()) co_return;
      framer.feed(chunk);
      while (const std::optional<std::string> body = framer.next()) {
        dap::Incoming message = dap::decodeMessage(*body);
        if (context_.log.enabled()) context_.log.write("dap<", describeForLog(message));
        if (message.response) {
          events_.onResponse(*message.response);
          children_.onResponse(*message.response);
          continue;
        }
        bool relayed = false;
        if (context_.parent == nullptr) relayed = co_await relay_.take(message, *body);
        if (!relayed) dispatcher_.dispatch(std::move(message));
      }
    }
  }

  /// An editor that has read everything is not cut off, since a slow detach can outlast the limit.
  void armShutdownTimer() {
    shutdownTimer_.emplace(context_.executor, shutdownTimeout, [this] {
      if (client_.idle()) {
        armShutdownTimer();
      } else {
        client_.close();
      }
    });
  }

  Context context_;
  TaskGroup tasks_{context_.executor};
  std::shared_ptr<transport::Pipe> input_;
  DapClient client_;
  Dispatcher dispatcher_;
  ChildListener children_;
  EventSender events_;
  Prompts prompts_;
  session::Session session_;
  Lifecycle lifecycle_;
  ParentRelay relay_;
  bool hangsUpOnChildren_ = false;
  AsyncEvent childrenChanged_;
  std::optional<Timer> shutdownTimer_;
  int status_ = EXIT_SUCCESS;
};

}  // namespace

int serve(transport::EventLoop& loop, const std::string& cudapCommand) {
  Log log;
  Adapter adapter({loop.executor(), log, cudapCommand}, loop.standardInput(),
                  loop.standardOutput());
  loop.onTermination([&adapter] { adapter.stopReadingRequests(); });
  // Only a name lookup, which cannot be cancelled, should be left. It is not worth the wait.
  if (!loop.run(adapter.run())) {
    fmt::print(stderr, "cudap: ended with work still pending\n");
    std::_Exit(adapter.status());
  }
  return adapter.status();
}

}  // namespace cudap::handlers
