#include "server/board/connection/credentials.hpp"

#include <fmt/core.h>

#include "server/config/files/user_file.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

using transport::Question;

/// Returns the first line, which is where `pass` and the like put the password.
std::string answerIn(const std::string& output) {
  // PowerShell writes a byte order mark.
  std::string answer(config::withoutByteOrderMark(output.substr(0, output.find('\n'))));
  if (answer.ends_with('\r')) answer.pop_back();
  return answer;
}

/// The question about a host key has that key in its text.
std::string keyOfQuestion(const Question& question) {
  return fmt::format("{} {}", question.kindName(),
                     question.account.empty() ? question.text : question.account);
}

}  // namespace

Task<std::optional<std::string>> Credentials::EarlierAnswers::ask(Question question) {
  const auto found = answers.find(keyOfQuestion(question));
  // Repeating a password that was refused could lock the account.
  if (found == answers.end() || question.retry) co_return std::nullopt;
  co_return found->second;
}

Task<std::optional<std::string>> Credentials::ask(Question question) {
  std::optional<std::string> answer = co_await askFirstAvailable(question);
  if (answer && question.kind != Question::Kind::Other)
    earlier_.answers[keyOfQuestion(question)] = *answer;
  // What unlocks a key, or a jump host, must not be sent to the board's sudo.
  unlockedKey_ = unlockedKey_ || question.kind == Question::Kind::Passphrase;
  password_ =
      question.kind == Question::Kind::Password && !question.jumpHost ? answer : std::nullopt;
  co_return answer;
}

Task<std::optional<std::string>> Credentials::sudoPassword(std::string board, bool retry) {
  if (password_ && !retry) co_return password_;
  const Question question{Question::Kind::Password, "The password for sudo on " + board,
                          /*secret=*/true, retry && askedForSudo_, "sudo on " + board};
  askedForSudo_ = true;
  if (unlockedKey_) passwordCommand_.clear();
  password_ = co_await askFirstAvailable(question);
  co_return password_;
}

Task<std::optional<std::string>> Credentials::askFirstAvailable(Question question) {
  // A jump host must not get the board's password.
  const bool isStoredSecret = (question.kind == Question::Kind::Password && !question.jumpHost) ||
                              question.kind == Question::Kind::Passphrase;
  if (isStoredSecret && !question.retry && !passwordCommand_.empty()) {
    co_return co_await askPasswordCommand(question);
  }
  if (editor_ != nullptr) {
    std::optional<std::string> answer = co_await editor_->ask(question);
    declined_ = !answer;
    co_return answer;
  }
  const std::string program = transport::environmentValue("SSH_ASKPASS");
  if (program.empty() || transport::environmentValue("SSH_ASKPASS_REQUIRE") == "never") {
    co_return std::nullopt;
  }
  co_return co_await askProgram(program, question);
}

Task<std::string> Credentials::askPasswordCommand(Question question) {
  const Outcome outcome = co_await run(question, transport::secretShellCommand(passwordCommand_));
  if (outcome.status == 0) co_return outcome.answer;
  const std::string_view words = trimmed(outcome.errors).substr(0, 1000);
  throw Error(Error::Kind::Configuration,
              fmt::format("\"passwordCommand\" failed with status {}{}{}.", outcome.status,
                          words.empty() ? "" : ": ", words),
              "It runs on this machine, with no terminal, and must print the password.");
}

Task<std::optional<std::string>> Credentials::askProgram(std::string program, Question question) {
  const char* ending = question.kind == Question::Kind::HostKey ? " (yes/no)"
                       : question.kind == Question::Kind::Other ? ""
                                                                : ":";
  const transport::LocalCommand askpass{{{program, question.text + ending}}};
  try {
    const Outcome outcome = co_await run(question, askpass);
    // Any other status is the dialog's Cancel.
    co_return outcome.status == 0 ? std::optional(outcome.answer) : std::nullopt;
  } catch (const Error& error) {
    if (error.isCancellation()) throw;
    throw Error(Error::Kind::Configuration, fmt::format("SSH_ASKPASS failed. {}", error.cause()),
                "Set it to a program such as ssh-askpass, or unset it.");
  }
}

Task<Credentials::Outcome> Credentials::run(Question question, transport::LocalCommand local) {
  local.command.errorsApart = true;
  local.environment["CUDAP_PROMPT"] = question.kindName();
  const auto process = co_await here_.startLocal(local);
  co_await process->write(local.input);
  co_await process->closeInput();
  const transport::CommandResult result = co_await transport::readToEnd(*process);
  const Outcome outcome{result.status, answerIn(result.output), process->errors()};
  co_return outcome;
}

}  // namespace cudap::board
