#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "e2e/fixture.hpp"
#include "server/config/files/launch_file.hpp"
#include "server/config/parse.hpp"
#include "server/support/error.hpp"

namespace cudap::config {
namespace {

using test::checkHas;

/// Returns the error for the configuration, or else its warnings.
std::string remarksOn(const char* text) {
  nlohmann::json configuration = nlohmann::json::parse(text);
  configuration["boardProgram"] = "app";
  try {
    return fmt::format("{}{}", fmt::join(unknownAttributeWarnings(configuration), "\n"),
                       fmt::join(parseLaunch(configuration).warnings, "\n"));
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

}  // namespace

TEST_CASE("config: what only a shell would act on in args gets a warning") {
  for (const char* text :
       {R"({"args": "-v < input.txt"})", R"({"args": "-v<input.txt"})",
        R"({"args": ["<", "input.txt"]})", R"({"initCommands": "set args <in"})"})
    CHECK_HAS(remarksOn(text), R"(input, use "stdin")");
  CHECK_HAS(remarksOn(R"({"args": "-v 2>log"})"), "The > in \"args\" reaches the program as text");
  for (const char* text :
       {R"({"args": "\"$HOME\""})", R"({"args": "~/in"})", R"({"args": "*.png"})"})
    CHECK_HAS(remarksOn(text), "Write the value out");
  for (const char* text :
       {R"({"args": "'<' \"a|b\" \\> a~ src ! sink"})", R"({"args": ["a<b", "$"]})"})
    CHECK(remarksOn(text).empty());
  CHECK_HAS(remarksOn(R"({"args": "a", "initCommands": "-exec-arguments b"})"), "\"args\" wins");
}

TEST_CASE("config: a program that is meant for another machine never runs on this one") {
  for (const char* text :
       {R"({"miDebuggerServerAddress": "orin.invalid:2345"})",
        R"({"ssh": {"host": "orin.invalid"}})", R"({"pipeTransport": {"pipeProgram": "ssh"}})",
        R"({"gdb-remote-hostname": "orin.invalid"})", R"({"remote": true})",
        R"({"host": "orin.invalid"})", R"({"Board": "orin.invalid"})",
        R"({"borad": "orin.invalid"})", R"({"target": {"hostname": "orin.invalid"}})",
        R"({"target": "orin.invalid:2345"})", R"({"containr": "robot"})"}) {
    CHECK_MESSAGE(remarksOn(text).starts_with("error: "), std::string(text));
  }
  CHECK_HAS(remarksOn(R"({"ssh": {"host": "orin.invalid"}})"), R"(Set "board" to its SSH address)");
  for (const char* text :
       {R"({"board": "orin.invalid", "miDebuggerServerAddress": "orin.invalid:2345"})",
        R"({"miDebuggerServerAddress": ""})", R"({"remote": false})", R"({"host": "localhost"})"})
    CHECK(remarksOn(text).starts_with("The attribute"));
}

TEST_CASE("config: an unknown attribute gets a hint only if a name is near") {
  for (const char* text : {R"({"gdb": 1})", R"({"MIMode": 1})", R"({"externalConsole": 1})"})
    CHECK(remarksOn(text).ends_with("is unknown and has no effect."));
  CHECK_HAS(remarksOn(R"({"enviroment": 1})"), R"(The nearest is "environment".)");
  CHECK_HAS(remarksOn(R"({"cdw": 1})"), R"(The nearest is "cwd".)");
}

TEST_CASE("launch.json: a type or a request that is nearly right is named") {
  const test::Scratch folder;
  const auto refusal = [&](const char* type, const char* name = "") -> std::string {
    const nlohmann::json entry = {{"type", type}, {"name", "Mine"}, {"request", "Attach"}};
    test::writeFile(folder / "launch.json", nlohmann::json{{"configurations", {entry}}}.dump());
    try {
      return loadConfiguration(folder / "launch.json", name).name;
    } catch (const Error& error) {
      return error.what();
    }
  };
  for (const char* type : {"Cudap", "cudap ", "cudpa", "cuda-gdb"})
    CHECK_HAS(refusal(type), fmt::format(R"(the "type" of "Mine" is "{}". Change it)", type));
  CHECK_HAS(refusal("python"), "has no configuration whose");
  CHECK_HAS(refusal("cppdbg", "Mine"), R"(is "cppdbg")");
  CHECK_HAS(refusal("cudap"), R"("request" is "Attach")");
}

}  // namespace cudap::config
