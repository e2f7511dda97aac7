#include "support/platform.hpp"

namespace cudap::test {

const Platform& platform() {
  static const Platform chosen = [] {
    const auto variable = [](const char* name, const fs::path& otherwise = {}) {
      const char* value = std::getenv(name);
      return value != nullptr ? value : otherwise;
    };
    const fs::path debugger = variable("CUDAP_TEST_DEBUGGER");
    return Platform{debugger, variable("CUDAP_TEST_HOST_DEBUGGER", debugger),
                    variable("CUDAP_TEST_PROGRAMS"), variable("CUDAP_TEST_VIRTUAL_BOARD")};
  }();
  return chosen;
}

}  // namespace cudap::test
