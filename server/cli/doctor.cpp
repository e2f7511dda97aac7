#include "server/tools/doctor/doctor.hpp"

#include "server/cli/subcommands.hpp"

namespace cudap::cli {

void addDoctor(CLI::App& app) {
  CLI::App* command = app.add_subcommand(
      "doctor", "Checks a board and a program, and says how to fix what is wrong.");
  const auto options = std::make_shared<tools::DoctorOptions>();
  options->version = CUDAP_VERSION;
  const auto selector = std::make_shared<tools::ConfigSelector>();
  CLI::Option* board = command->add_option_function<std::string>(
      "BOARD", [options](const std::string& name) { options->board = name; },
      "[user@]host[:port] or an SSH alias; \"\" for this machine. By default, launch.json's");
  command->add_option("PROGRAM", options->program, "The executable, here or else on the board");
  command->add_flag("--json", options->json, "Print the checks as JSON");
  command->add_flag("--live", options->live,
                    "Also build a small kernel on the board, and debug it");
  command
      ->add_option_function<std::string>(
          "--report",
          [options](const std::string& typed) {
            if (typed.empty()) throw CLI::ValidationError("--report", "It needs a file's name.");
            options->report = absoluteHostPath(typed);
          },
          "Write the versions, the checks and the debugger's log, for a bug report")
      ->type_name("FILE");
  command->add_option("--ssh-config", options->sshConfig, "As ssh -F")->type_name("FILE");
  addConfigSelector(*command, *selector);
  board->excludes("--config", "--name");
  command->callback([command, options, selector] {
    if (command->count("--config") + command->count("--name") > 0) options->selector = *selector;
    exitWith(tools::doctor(*options));
  });
}

}  // namespace cudap::cli
