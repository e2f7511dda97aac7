#include "server/tools/terminal_prompter.hpp"

#include <algorithm>

#include "server/support/scope_exit.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/tty.hpp"

namespace cudap::tools {
namespace {

std::string promptText(const transport::Question& question) {
  using Kind = transport::Question::Kind;
  std::string text =
      question.retry && question.kind != Kind::Passphrase ? "That was refused.\n" : "";
  for (const std::string& choice : question.choices) text += choice + '\n';
  text += trimmed(question.text);
  // Some questions come from the SSH server, which must not send escape sequences to the terminal.
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  if (question.kind == Kind::HostKey) return text + " (yes/no) ";
  return text + (question.kind == Kind::Other ? " " : ": ");
}

}  // namespace

bool TerminalPrompter::usable() const {
  const std::string require = transport::environmentValue("SSH_ASKPASS_REQUIRE");
  const bool askpassFirst = (require == "force" || require == "prefer") &&
                            !transport::environmentValue("SSH_ASKPASS").empty();
  return !askpassFirst && (transport::inputIsTerminal() || transport::errorsGoToTerminal());
}

Task<std::optional<std::string>> TerminalPrompter::ask(transport::Question question) {
  if (!closed_) terminal_ = loop_.terminal();
  if (!terminal_) co_return std::nullopt;
  const ScopeExit release([this] { terminal_.reset(); });
  const ScopeExit showTyping = question.secret ? transport::disableEcho() : ScopeExit(nullptr);
  co_await terminal_->write(promptText(question));
  std::string line;
  while (!line.ends_with('\n')) {
    const std::string typed = co_await terminal_->read();
    if (typed.empty()) break;
    line += typed;
  }
  const bool answered = line.ends_with('\n');
  if (question.secret || !answered) transport::printError("\n");
  if (!answered) co_return std::nullopt;
  line.pop_back();
  co_return line;
}

void TerminalPrompter::close() {
  closed_ = true;
  if (terminal_) terminal_->close();
}

}  // namespace cudap::tools
