#include <cstdlib>
#include <iostream>

#include <CLI/CLI.hpp>

#include "server/requests/adapter.hpp"

int main(int argc, char** argv) try {
  CLI::App app(
      "A Debug Adapter Protocol server for cuda-gdb on NVIDIA Jetson.\n"
      "An editor starts it, and talks to it on standard input and output.",
      "cudap");
  app.set_version_flag("--version", "cudap " CUDAP_VERSION);
  CLI11_PARSE(app, argc, argv);

  cudap::transport::EventLoop loop;
  return cudap::requests::serve(loop);
} catch (const std::exception& error) {
  std::cerr << "cudap: " << error.what() << '\n';
  return EXIT_FAILURE;
}
