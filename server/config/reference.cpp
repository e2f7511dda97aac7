#include "server/config/reference.hpp"

#include <regex>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/config/attributes.hpp"
#include "server/config/nsight.hpp"

namespace cudap::config {
namespace {

constexpr const char* introduction =
    R"(<!-- Made by `./dev docs` from server/config/attributes.cpp. Edit that table, not this page. -->

# Configuration

```json
{
  "type": "cudap",
  "request": "launch",
  "name": "Orin",
  "board": "nvidia@orin.local",
  "program": "${workspaceFolder}/build/app"
}
```

A launch needs only `program` or `boardProgram`. [Projects](projects.md#recipes) has whole examples.
A wrong value fails the launch with an error that names the attribute. An unknown attribute gets a
warning. If there is no `board`, one that seems to name a remote machine is an error, such as
`miDebuggerServerAddress`, `pipeTransport`, `ssh` or a misspelt `board`.

"This machine" is the one that runs cudap. A **local path** is on this machine, and a relative one
starts in cudap's working folder. A **board path** is on the board, and a relative one starts in
`boardDir`. Both may begin with `~/`.
)";

constexpr const char* nsightIntroduction = R"(
## From Nsight

A `cuda-gdb` or `cuda-gdbserver` configuration of Nsight Visual Studio Code Edition works once its
`type` is `cudap`. The attributes above win over these. With `target`, a `cwd` that is a folder on
this machine is left out, with a warning.

)";

constexpr const char* tableHead = "| Attribute | Type | Meaning |\n|---|---|---|\n";

std::string rowFor(const Attribute& attribute) {
  return fmt::format("| `{}` | {} | {} |\n", attribute.name, attribute.type.name,
                     attribute.description);
}

nlohmann::ordered_json schemaOf(const Attribute& attribute) {
  auto schema = nlohmann::ordered_json::parse(attribute.type.schema);
  // A hover cannot follow a link into the manual.
  static const std::regex link(R"(\[[^\]]*\]\(([a-z-]+\.md)[^)]*\))");
  schema["markdownDescription"] =
      std::regex_replace(attribute.description, link, "the manual's `$1`");
  return schema;
}

}  // namespace

std::string referencePage() {
  std::string page = introduction;
  std::string_view group;
  for (const Attribute& attribute : attributes()) {
    if (group != attribute.group) {
      group = attribute.group;
      page += fmt::format("\n## {}\n\n{}", group, tableHead);
    }
    page += rowFor(attribute);
  }
  page.append(nsightIntroduction).append(tableHead);
  for (const Attribute& attribute : nsightAttributes()) page += rowFor(attribute);
  return page;
}

std::string manifestWithSchema(const std::string& manifest) {
  nlohmann::ordered_json properties;
  for (const Attribute& attribute : attributes()) properties[attribute.name] = schemaOf(attribute);
  for (const Attribute& attribute : nsightAttributes()) {
    auto& schema = properties[attribute.name] = schemaOf(attribute);
    schema["markdownDescription"] =
        "From Nsight. " + schema["markdownDescription"].get<std::string>();
    schema["doNotSuggest"] = true;
  }
  nlohmann::ordered_json forLaunch = properties;
  for (const Attribute& attribute : attributes()) {
    if (attribute.onlyForAttach()) forLaunch.erase(attribute.name);
  }
  auto package = nlohmann::ordered_json::parse(manifest);
  package["contributes"]["debuggers"][0]["configurationAttributes"] = {
      {"launch", {{"properties", forLaunch}}}, {"attach", {{"properties", properties}}}};
  return package.dump(2) + "\n";
}

}  // namespace cudap::config
