#pragma once

#include "e2e/project.hpp"

namespace cudap::test {

inline constexpr const char* cudapExe = R"(C:\Program Files\cudap\bin\cudap.exe)";

/// A test board, and a Windows account under Wine with a project and an SSH configuration for that
/// board. run.sh makes the Wine prefix. The tests share it, and so run one at a time.
class Laptop {
 public:
  explicit Laptop(BoardOptions options = {});

  /// These two return the Linux path of a file in the account's profile, and in its project.
  [[nodiscard]] static fs::path profile(const std::string& name);
  [[nodiscard]] static fs::path project(const std::string& name = "");
  /// Returns the Windows path of a file in the project. VS Code writes the drive as `c`.
  [[nodiscard]] static std::string windowsPath(const std::string& name = "", char drive = 'C');

  /// Writes the profile's SSH configuration, with `options` first.
  void configureSsh(const std::string& options = "") const;
  /// Returns a configuration that copies the project to ~/work on the board, and builds it.
  [[nodiscard]] static Json building(const std::string& command, const Json& more = Json::object());
  static void writeLaunchFile(Json configuration);

  /// Returns the command that runs a Windows program in the project's folder.
  [[nodiscard]] static std::vector<std::string> wine(const std::vector<std::string>& words);
  [[nodiscard]] std::unique_ptr<Client> adapter() const;
  [[nodiscard]] CommandOutput cudap(std::vector<std::string> words,
                                    const std::string& input = "") const;
  /// Starts cudap.exe in a console. The child's output is what that shows.
  [[nodiscard]] std::unique_ptr<Child> inConsole(const std::vector<std::string>& words) const;
  /// Types into the newest console, once Wine has taken its terminal over for a first read.
  void type(const Child& console, const std::string& keys) const;

  /// Runs a configuration to its end with no debugger, and returns the program's output.
  [[nodiscard]] std::string outputOf(Json configuration) const;
  /// Disconnects, and checks that cudap.exe ends well and that nothing is left on either machine.
  void finish(Client& client) const;
  void awaitNothingLeft() const;

  Board board;

 private:
  /// By this variable, `awaitNothingLeft` finds the Windows programs of this test.
  [[nodiscard]] Environment environment() const { return {{"CUDAP_TEST_LAPTOP", board.host()}}; }
};

/// Reads a console up to a text with no spaces. Wine writes escape sequences between letters, and
/// in place of spaces. The result has none of them.
std::string readScreenUpTo(const Child& console, const std::string& text);

}  // namespace cudap::test
