#include <cstdlib>
#include <iostream>

#include "server/cli/subcommands.hpp"
#include "server/handlers/adapter.hpp"
#include "transport/event_loop.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/tty.hpp"
#include "transport/ssh/proxy_command.hpp"

namespace {

int answerForProxy(const std::string& question) {
  cudap::transport::EventLoop loop;
  std::optional<std::string> answer;
  static_cast<void>(loop.run(cudap::transport::ssh::askThroughProxy(question, answer)));
  if (answer) std::cout << *answer << '\n';
  return answer ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) try {
  cudap::transport::prepareProcess(argv[0]);
  if (argc == 2 && cudap::transport::ssh::isAskpassForProxy()) return answerForProxy(argv[1]);
  CLI::App app(
      "A Debug Adapter Protocol server for cuda-gdb on NVIDIA Jetson.\n"
      "With no subcommand, it talks to the editor that started it on standard input and output.",
      "cudap");
  app.set_version_flag("--version", "cudap " CUDAP_VERSION);
  app.require_subcommand(0, 1);
  cudap::cli::addInit(app);
  cudap::cli::addRun(app);
  cudap::cli::addDoctor(app);
  cudap::cli::addMemcheck(app);
  cudap::cli::addProfile(app);
  cudap::cli::addHeaders(app);
  cudap::cli::addTerminal(app);
  CLI11_PARSE(app, argc, argv);
  if (!app.get_subcommands().empty()) return EXIT_SUCCESS;

  if (cudap::transport::inputIsTerminal()) {
    std::cerr
        << "cudap is waiting for an editor. To set one up, press Ctrl+C and run `cudap init`.\n";
  }
  cudap::transport::EventLoop loop;
  return cudap::handlers::serve(loop, cudap::transport::ownProgram());
} catch (const std::exception& error) {
  std::cerr << "cudap: " << error.what() << '\n';
  return EXIT_FAILURE;
}
