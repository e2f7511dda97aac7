#pragma once

#include <map>
#include <optional>
#include <string>

#include "transport/local/local_machine.hpp"
#include "transport/prompter.hpp"

namespace cudap::board {

/// Answers a login's questions from `passwordCommand`, and then by the editor or SSH_ASKPASS.
class Credentials final : public transport::Prompter {
 public:
  /// `editor` may be null.
  Credentials(std::string passwordCommand, transport::Prompter* editor)
      : passwordCommand_(std::move(passwordCommand)), editor_(editor) {}

  Task<std::optional<std::string>> ask(transport::Question question) override;
  /// Returns the login's password if there was one, or else asks for one and remembers it.
  Task<std::optional<std::string>> sudoPassword(std::string board, bool retry);
  /// This repeats what `ask` has answered, for a new login that must not ask. It has no answer for
  /// a question such as a one-time code.
  transport::Prompter& earlierAnswers() { return earlier_; }
  /// Whether the user closed the editor's last question.
  [[nodiscard]] bool declined() const { return declined_; }
  /// Cancels a command that is running.
  void close() { here_.close(); }

 private:
  struct EarlierAnswers final : transport::Prompter {
    Task<std::optional<std::string>> ask(transport::Question question) override;
    std::map<std::string, std::string> answers;
  };

  struct Outcome {
    int status = 0;
    std::string answer;
    /// Unlike the command's output, this is safe to show.
    std::string errors;
  };

  Task<std::optional<std::string>> askFirstAvailable(transport::Question question);
  Task<std::string> askPasswordCommand(transport::Question question);
  Task<std::optional<std::string>> askProgram(std::string program, transport::Question question);
  /// The command may be waiting for the user, so it has no deadline.
  Task<Outcome> run(transport::Question question, transport::LocalCommand local);

  std::string passwordCommand_;
  transport::Prompter* editor_;
  transport::LocalMachine here_;
  EarlierAnswers earlier_;
  bool declined_ = false;
  std::optional<std::string> password_;
  bool askedForSudo_ = false;
  bool unlockedKey_ = false;
};

}  // namespace cudap::board
