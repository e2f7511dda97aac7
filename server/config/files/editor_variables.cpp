#include "server/config/files/editor_variables.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/support/error.hpp"
#include "server/support/path.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::config {
namespace {

bool needsEditor(std::string_view name) {
  constexpr std::array names = {"command",
                                "input",
                                "config",
                                "workspaceFolder",
                                "workspaceFolderBasename",
                                "extensionInstallFolder",
                                "file",
                                "fileBasename",
                                "fileBasenameNoExtension",
                                "fileDirname",
                                "fileDirnameBasename",
                                "fileExtname",
                                "fileWorkspaceFolder",
                                "relativeFile",
                                "relativeFileDirname",
                                "lineNumber",
                                "columnNumber",
                                "selectedText",
                                "execPath",
                                "defaultBuildTask"};
  return std::ranges::find(names, name.substr(0, name.find(':'))) != names.end();
}

struct Expansion {
  std::string workspace;
  std::string attribute;

  [[nodiscard]] std::optional<std::string> valueOf(const std::string& name) const {
    std::string basename = HostPath(workspace).name();
    if (name == "workspaceFolder" || name == "workspaceFolder:" + basename ||
        name == "workspaceRoot" || name == "cwd") {
      return workspace;
    }
    if (name == "workspaceFolderBasename" || name == "workspaceRootFolderName") return basename;
    if (name == "userHome") return transport::homeFolder();
    if (name == "pathSeparator" || name == "/") return "/";
    if (name.starts_with("env:")) return transport::environmentValue(name.substr(4));
    if (!needsEditor(name)) return std::nullopt;
    throw Error(
        Error::Kind::Configuration,
        fmt::format("\"{}\" holds ${{{}}}, which only an editor can expand.", attribute, name),
        "Write the value out, or use ${env:NAME} and set NAME.");
  }

  [[nodiscard]] std::string inText(std::string text) const {
    for (std::size_t start = text.find("${"); start != std::string::npos;) {
      const std::size_t end = text.find('}', start);
      if (end == std::string::npos) break;
      const std::optional<std::string> value = valueOf(text.substr(start + 2, end - start - 2));
      if (value) text.replace(start, end + 1 - start, *value);
      start = text.find("${", start + (value ? value->size() : 2));
    }
    return text;
  }

  /// The recursion is bounded, because Jsonc limits the depth.
  [[nodiscard]] nlohmann::json in(const nlohmann::json& value) const {
    if (value.is_string()) return inText(value.get<std::string>());
    if (!value.is_structured()) return value;
    nlohmann::json result(value.type());
    for (const auto& item : value.items()) {
      if (value.is_array()) {
        result.push_back(in(item.value()));
      } else {
        result[inText(item.key())] = in(item.value());
      }
    }
    return result;
  }
};

}  // namespace

nlohmann::json expandEditorVariables(const nlohmann::json& configuration,
                                     const std::string& workspace) {
  nlohmann::json result = nlohmann::json::object();
  for (const auto& item : configuration.items())
    result[item.key()] = Expansion{workspace, item.key()}.in(item.value());
  return result;
}

}  // namespace cudap::config
