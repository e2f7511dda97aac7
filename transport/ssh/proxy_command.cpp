#include "transport/ssh/proxy_command.hpp"

#include <algorithm>

#include <boost/asio/this_coro.hpp>

#include "server/support/async/async_event.hpp"
#include "server/support/scope_exit.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"
#include "transport/stream_reader.hpp"

namespace cudap::transport::ssh {
namespace {

constexpr const char* askpassSocketVariable = "CUDAP_ASKPASS_SOCKET";

Question questionFromProxy(const std::string& text) {
  const std::size_t choices = text.find(" (yes/no");
  if (choices != std::string::npos) return {Question::Kind::HostKey, text.substr(0, choices)};
  return {Question::Kind::Other, "ProxyCommand asks: " + text, /*secret=*/true};
}

Task<std::optional<std::string>> readAskpassLine(Pipe& pipe) {
  constexpr std::size_t maxLength = 4096;
  StreamReader lines([&pipe] { return pipe.read(); });
  co_return co_await lines.upTo('\n', maxLength);
}

}  // namespace

Task<std::shared_ptr<ProxyCommand>> ProxyCommand::start(LocalMachine& local,
                                                        std::string shellLine) {
  const Executor executor = co_await boost::asio::this_coro::executor;
  const auto self = std::make_shared<ProxyCommand>(executor);
  LocalCommand proxy = proxyShellCommand(shellLine);
  proxy.command.errorsApart = true;
  proxy.endsWithCudap = true;
  proxy.socket = self->questions_.path();
  proxy.environment["SSH_ASKPASS"] = ownProgram();
  proxy.environment["SSH_ASKPASS_REQUIRE"] = "force";
  proxy.environment[askpassSocketVariable] = proxy.socket;
  self->proxy_ = co_await local.startLocal(proxy);
  co_return self;
}

Task<> ProxyCommand::answerQuestions(Ask ask) {
  const ScopeExit decline([this] { questions_.close(); });
  for (;;) {
    const std::unique_ptr<Pipe> askpass = co_await questions_.accept();
    if (!askpass) break;
    const std::optional<std::string> text = co_await readAskpassLine(*askpass);
    if (!text) continue;
    const Question question = questionFromProxy(*text);
    const std::optional<std::string> answer = co_await ask(question);
    if (!answer) continue;
    const std::string reply = "=" + answer->substr(0, answer->find('\n')).append("\n");
    co_await askpass->write(reply);
  }
  // The handshake has the reason why the command was closed, so this must not end before it.
  AsyncEvent never;
  co_await never.wait();
}

Task<std::string> ProxyCommand::read() {
  std::string bytes = co_await proxy_->read();
  if (!bytes.empty()) co_return bytes;
  std::string errors(trimmed(proxy_->errors()));
  std::erase(errors, '\r');
  throw Error(Error::Kind::Board,
              "its ProxyCommand ended" + (errors.empty() ? "" : ", saying:\n" + errors));
}

void ProxyCommand::close() {
  questions_.close();
  proxy_->close();
}

bool isAskpassForProxy() { return !environmentValue(askpassSocketVariable).empty(); }

Task<> askThroughProxy(std::string question, std::optional<std::string>& answer) {
  // ssh only shows a notice with this, such as one to touch a hardware key.
  if (environmentValue("SSH_ASKPASS_PROMPT") == "none") co_return;
  const Executor executor = co_await boost::asio::this_coro::executor;
  std::unique_ptr<Pipe> cudap;
  try {
    cudap = connectToSocket(executor, environmentValue(askpassSocketVariable));
  } catch (const Error&) {
    co_return;  // The login is over, and takes no more questions.
  }
  std::ranges::replace(question, '\n', ' ');
  co_await cudap->write(question + '\n');
  const std::optional<std::string> reply = co_await readAskpassLine(*cudap);
  if (reply && reply->starts_with('=')) answer = reply->substr(1);
}

}  // namespace cudap::transport::ssh
