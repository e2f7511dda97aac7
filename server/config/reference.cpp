#include "server/config/reference.hpp"

#include <fmt/core.h>

#include "server/config/attributes.hpp"

namespace cudap::config {
namespace {

constexpr const char* introduction =
    R"(<!-- Made by `./dev docs` from server/config/attributes.cpp. Edit that table, not this page. -->

# Launch configuration

```json
{
  "type": "cudap",
  "request": "launch",
  "name": "Orin",
  "board": "nvidia@orin.local",
  "program": "${workspaceFolder}/build/app"
}
```

Only `program` or `boardProgram` is required. A **local path** is on the machine that runs cudap,
and a relative one starts in cudap's working folder. A **board path** is on the board, and a
relative one starts in `boardDir`. Both may begin with `~/`. An unknown attribute gets a warning
with the nearest name; a wrong value fails the launch with an error that names the attribute.
)";

}  // namespace

std::string referencePage() {
  std::string page = introduction;
  std::string_view group;
  for (const Attribute& attribute : attributes()) {
    if (group != attribute.group) {
      group = attribute.group;
      page += fmt::format("\n## {}\n\n| Attribute | Type | Meaning |\n|---|---|---|\n", group);
    }
    page +=
        fmt::format("| `{}` | {} | {} |\n", attribute.name, attribute.type, attribute.description);
  }
  return page;
}

}  // namespace cudap::config
