#include "server/tools/config_selector.hpp"

#include <fmt/core.h>

#include "server/tools/status_printer.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::tools {

config::Launch loadLaunch(const ConfigSelector& selector) { return loadSelection(selector).launch; }

config::SelectedConfiguration loadSelection(const ConfigSelector& selector, bool withProgram) {
  config::SelectedConfiguration chosen =
      config::loadConfiguration(transport::expandHome(selector.file), selector.name, withProgram);
  StatusPrinter printer;
  if (selector.name.empty()) {
    printer.print(fmt::format("Using \"{}\" from {}.{}", chosen.name, selector.file,
                              chosen.outOf > 1 ? " --name chooses another." : ""));
  }
  for (const std::string& warning : chosen.launch.warnings) printer.print(warning);
  return chosen;
}

}  // namespace cudap::tools
