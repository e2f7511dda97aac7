#include "server/config/projects/cmake_project.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "server/config/projects/cmake_language.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

using CMakeBlock = std::span<const CMakeCommand>;
using CMakeWords = std::vector<std::string>;

/// Variables hold this in place of the project's folder, whose name could have `;` or `[` in it.
constexpr const char* standInFolder = "/project";

/// Returns the path from the project's folder, or an empty string if it is unknown or outside.
std::string inProject(const BoardPath& path) {
  const std::string relative = path.within(standInFolder).value_or("");
  return !contains(relative, unknownValue) && !contains(relative, "$<") ? relative : "";
}

BoardPath wayBetween(BoardPath folder, const BoardPath& path) {
  BoardPath upwards;
  for (folder = (folder / "x").normal().parent(); !path.within(folder); folder = folder.parent()) {
    if (folder.parent() == folder) return path;
    upwards = upwards / "..";
  }
  return (upwards / *path.within(folder)).normal();
}

std::string listOf(std::span<const std::string> words) {
  return fmt::format("{}", fmt::join(words, ";"));
}

/// Returns the words that follow the keyword, if it is there.
std::span<const std::string> wordsAfter(const CMakeWords& words, std::string_view keyword) {
  const auto found = std::ranges::find(words, keyword);
  return {found == words.end() ? found : found + 1, words.end()};
}

/// Returns how many commands come before the end of the block, or before its next branch.
std::size_t lengthOfBody(CMakeBlock rest, const std::string& kind) {
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const std::string& name = rest[i].name;
    const bool ends = name == "end" + kind;
    if (depth == 0 && (ends || (kind == "if" && name.starts_with("else")))) return i;
    depth += (name == kind ? 1 : 0) - (ends ? 1 : 0);
  }
  return rest.size();
}

class CMakeReader {
 public:
  explicit CMakeReader(HostPath folder) : folder_(std::move(folder)) {}

  CMakeProject read(const BoardPath& sources, const BoardPath& build) {
    scopes_.push_back({{"CMAKE_SOURCE_DIR", sources},
                       {"CMAKE_BINARY_DIR", build},
                       {"CMAKE_BUILD_TYPE", "Debug"},
                       {"CMAKE_SYSTEM_NAME", "Linux"},
                       {"CMAKE_SYSTEM_PROCESSOR", "aarch64"},
                       {"CMAKE_INSTALL_BINDIR", "bin"},
                       {"CMAKE_INSTALL_LIBDIR", "lib"},
                       {"UNIX", "1"},
                       {"WIN32", "0"},
                       {"MSVC", "0"},
                       {"APPLE", "0"}});
    runFolder(sources, build);
    project_.buildType = boost::to_upper_copy(variables()["CMAKE_BUILD_TYPE"]);
    for (const Target& target : targets_) addProduct(target, build);
    return project_;
  }

 private:
  struct Target {
    std::string name;
    bool isExecutable = false;
    BoardPath buildFolder;
    CMakeVariables properties;
  };
  struct Function {
    CMakeWords parameters;
    std::vector<CMakeCommand> body;
    bool isMacro = false;
  };

  CMakeVariables& variables() { return scopes_.back(); }
  BoardPath sourceFolder() { return variables()["CMAKE_CURRENT_SOURCE_DIR"]; }

  void runFolder(const BoardPath& sources, const BoardPath& build) {
    variables()["CMAKE_CURRENT_SOURCE_DIR"] = sources;
    variables()["CMAKE_CURRENT_BINARY_DIR"] = build;
    runFile(sources / "CMakeLists.txt");
  }

  void runFile(const BoardPath& path) {
    const std::string relative = inProject(path);
    if (relative.empty()) return;
    const std::string outer =
        std::exchange(variables()["CMAKE_CURRENT_LIST_DIR"], path.parent().string());
    run(parseCMake(readBuildFile(folder_ / relative)));
    variables()["CMAKE_CURRENT_LIST_DIR"] = outer;
  }

  void run(CMakeBlock block) {
    // A recursion may end on a condition that only CMake can evaluate.
    constexpr int mostLevels = 40;
    for (++depth_; !block.empty() && depth_ < mostLevels && commandsLeft_ > 0; --commandsLeft_) {
      const std::string& name = block.front().name;
      if (name == "if") {
        block = runBranches(block);
        continue;
      }
      const CMakeWords words = expandArguments(block.front(), variables());
      for (const std::string& word : words) commandsLeft_ -= static_cast<int>(word.size() / 64);
      const bool defines = name == "function" || name == "macro";
      block = block.subspan(1);
      const CMakeBlock body =
          block.first(defines || name == "foreach" ? lengthOfBody(block, name) : 0);
      block = block.subspan(body.size());
      if (defines && !words.empty()) {
        functions_[boost::to_lower_copy(words[0])] = {
            {words.begin() + 1, words.end()}, {body.begin(), body.end()}, name == "macro"};
      } else if (name == "foreach" && !words.empty()) {
        runLoop(words, body);
      } else if (words.empty() ||
                 !(runVariableCommand(name, words) || runProjectCommand(name, words))) {
        call(name, words);
      }
    }
    --depth_;
  }

  /// Runs each branch that may be taken, and returns what follows them.
  CMakeBlock runBranches(CMakeBlock block) {
    bool decided = false;
    const bool wasCertain = certain_;
    while (!block.empty() && block.front().name != "endif") {
      const std::optional<bool> holds =
          block.front().name == "else"
              ? true
              : evaluateCondition(expandArguments(block.front(), variables()), variables());
      const CMakeBlock body = block.subspan(1, lengthOfBody(block.subspan(1), "if"));
      certain_ = certain_ && holds.has_value();
      if (!decided && holds != false) run(body);
      decided = decided || holds == true;
      block = block.subspan(1 + body.size());
    }
    certain_ = wasCertain;
    return block;
  }

  void runLoop(const CMakeWords& words, CMakeBlock body) {
    const bool hasKeywords = words.size() > 1 && words[1] == "IN";
    bool namesLists = false;
    CMakeWords items;
    for (const std::string& word : std::span(words).subspan(hasKeywords ? 2 : 1)) {
      if (word == "RANGE") return;
      if (hasKeywords && (word == "LISTS" || word == "ITEMS")) {
        namesLists = word == "LISTS";
      } else {
        std::ranges::move(elementsOf(namesLists ? variables()[word] : word),
                          std::back_inserter(items));
      }
    }
    for (const std::string& item : items) {
      variables()[words[0]] = item;
      run(body);
    }
  }

  void call(const std::string& name, const CMakeWords& words) {
    if (!functions_.contains(name)) return;
    const Function function = functions_.at(name);
    if (!function.isMacro) scopes_.push_back(variables());
    const std::size_t named = std::min(function.parameters.size(), words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      variables()[fmt::format("ARGV{}", i)] = words[i];
      if (i < named) variables()[function.parameters[i]] = words[i];
    }
    variables()["ARGV"] = listOf(words);
    variables()["ARGN"] = listOf(std::span(words).subspan(named));
    run(function.body);
    if (!function.isMacro) scopes_.pop_back();
  }

  /// Returns false for a command of another kind.
  bool runVariableCommand(const std::string& name, const CMakeWords& words) {
    if (name == "set") {
      set(words);
    } else if (name == "option") {
      variables().emplace(words[0], words.size() > 2 ? words[2] : "OFF");
    } else if (name == "list" && words[0] == "APPEND" && words.size() > 2) {
      variables()[words[1]] += ";" + listOf(std::span(words).subspan(2));
    } else if (name == "file" && words[0].starts_with("GLOB") && words.size() > 2) {
      glob(words);
    } else if (name == "get_filename_component" && words.size() > 2) {
      const std::string file = BoardPath(words[1]).name();
      const CMakeVariables parts = {{"NAME", file},
                                    {"NAME_WE", file.substr(0, file.find('.'))},
                                    {"NAME_WLE", BoardPath(file).stem()},
                                    {"DIRECTORY", BoardPath(words[1]).parent()}};
      variables()[words[0]] = parts.contains(words[2]) ? parts.at(words[2]) : unknownValue;
    } else if (name == "string" && words[0] == "REPLACE" && words.size() == 5) {
      variables()[words[3]] = boost::replace_all_copy(words[4], words[1], words[2]);
    } else if (name == "string" && words[0] == "REGEX" && words.size() > 4) {
      variables()[words[words[1] == "REPLACE" ? 4 : 3]] = unknownValue;
    } else {
      return false;
    }
    return true;
  }

  void set(const CMakeWords& words) {
    const std::string& name = words[0];
    const auto end = std::ranges::find_if(
        words.begin() + 1, words.end(),
        [](const std::string& word) { return word == "CACHE" || word == "PARENT_SCOPE"; });
    const std::string value = listOf({words.begin() + 1, end});
    if (end != words.end() && *end == "CACHE" && words.back() != "FORCE") {
      variables().emplace(name, value);
      return;
    }
    if (name == "CMAKE_BUILD_TYPE" && (!certain_ || contains(value, unknownValue))) return;
    // The command line's flags are unknown here, so a value that keeps them has that mark.
    if (!contains(value, unknownValue)) project_.overwritten.insert(name);
    const bool inParent = words.back() == "PARENT_SCOPE" && scopes_.size() > 1;
    scopes_[scopes_.size() - (inParent ? 2 : 1)][name] = value;
  }

  void glob(const CMakeWords& words) {
    const auto relativeTo = wordsAfter(words, "RELATIVE");
    CMakeWords found;
    for (const std::string& word : std::span(words).subspan(2)) {
      const BoardPath pattern = inProject(sourceFolder() / word);
      if (pattern.empty() || (!relativeTo.empty() && &word == relativeTo.data())) continue;
      for (const std::string& file : words[0] == "GLOB"
                                         ? filesMatching(folder_, pattern)
                                         : filesNamed(folder_, pattern.parent(), pattern.name())) {
        const BoardPath path = BoardPath(standInFolder) / file;
        found.push_back(relativeTo.empty() ? path : wayBetween(relativeTo.front(), path));
      }
    }
    variables()[words[1]] = listOf(found);
  }

  /// Returns false for a command of another kind.
  bool runProjectCommand(const std::string& name, const CMakeWords& words) {
    const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
    if (name == "project" || name == "enable_language")
      project_.hasCudaLanguage = project_.hasCudaLanguage || has("CUDA");
    if (name.starts_with("cuda_add_") || name == "cuda_compile") project_.usesFindCuda = true;
    const bool isBuilt = !has("IMPORTED") && !has("ALIAS") && !has("EXCLUDE_FROM_ALL");
    if (name == "project") {
      variables().emplace("CMAKE_PROJECT_NAME", words[0]);
      variables()["PROJECT_NAME"] = words[0];
      for (const std::string& prefix : {words[0], std::string("PROJECT")}) {
        variables()[prefix + "_SOURCE_DIR"] = sourceFolder();
        variables()[prefix + "_BINARY_DIR"] = variables()["CMAKE_CURRENT_BINARY_DIR"];
      }
    } else if (name == "add_subdirectory" && isBuilt) {
      addSubdirectory(words);
    } else if (name == "include") {
      runFile(sourceFolder() / words[0]);
      for (const std::string& modules : elementsOf(variables()["CMAKE_MODULE_PATH"]))
        runFile(sourceFolder() / modules / (words[0] + ".cmake"));
    } else if (name == "set_target_properties") {
      const auto pairs = wordsAfter(words, "PROPERTIES");
      for (std::size_t i = 0; i + 1 < pairs.size(); i += 2)
        setProperty(std::span(words).first(words.size() - pairs.size()), pairs.subspan(i));
    } else if (name == "set_property" && words[0] == "TARGET") {
      const auto pair = wordsAfter(words, "PROPERTY");
      if (pair.size() == 2) setProperty(std::span(words).first(words.size() - 2), pair);
    } else if (name == "rclcpp_components_register_node") {
      const auto executable = wordsAfter(words, "EXECUTABLE");
      if (!executable.empty()) addTarget(executable.front(), /*isExecutable=*/true);
    } else if (!functions_.contains(name) && isBuilt &&
               (name.ends_with("add_executable") || name.ends_with("add_library"))) {
      // FindCUDA and ament have commands of their own with such names.
      addTarget(words[0], name.ends_with("add_executable"));
    } else {
      return false;
    }
    return true;
  }

  void addSubdirectory(const CMakeWords& words) {
    const BoardPath sources = (sourceFolder() / words[0]).normal();
    const bool namesBuildFolder = words.size() > 1 && words[1] != "SYSTEM";
    const BoardPath build =
        BoardPath(variables()["CMAKE_CURRENT_BINARY_DIR"]) /
        (namesBuildFolder ? words[1] : wayBetween(sourceFolder(), sources).string());
    scopes_.push_back(variables());
    runFolder(sources, build);
    scopes_.pop_back();
  }

  void addTarget(const std::string& name, bool isExecutable) {
    if (std::ranges::find(targets_, name, &Target::name) != targets_.end()) return;
    Target target{name, isExecutable, variables()["CMAKE_CURRENT_BINARY_DIR"], {}};
    for (const auto& [variable, value] : variables()) {
      if (variable.starts_with("CMAKE_") && contains(variable, "_OUTPUT_DIRECTORY"))
        target.properties[variable.substr(variable.find('_') + 1)] = value;
      if (variable == (isExecutable ? "EXECUTABLE_OUTPUT_PATH" : "LIBRARY_OUTPUT_PATH"))
        target.buildFolder = target.buildFolder / value;
    }
    targets_.push_back(std::move(target));
  }

  void setProperty(std::span<const std::string> names, std::span<const std::string> pair) {
    for (Target& target : targets_) {
      if (std::ranges::count(names, target.name) > 0) target.properties[pair[0]] = pair[1];
    }
  }

  void addProduct(const Target& target, const BoardPath& build) {
    const auto property = [&](const std::string& name, const std::string& fallback) {
      for (const std::string& key : {name + "_" + project_.buildType, name}) {
        if (target.properties.contains(key))
          return boost::replace_all_copy(target.properties.at(key), "$<CONFIG>",
                                         variables()["CMAKE_BUILD_TYPE"]);
      }
      return fallback;
    };
    const std::string name = property("RUNTIME_OUTPUT_NAME", property("OUTPUT_NAME", target.name));
    const std::string folder =
        target.isExecutable
            ? property("RUNTIME_OUTPUT_DIRECTORY", "")
            : property("LIBRARY_OUTPUT_DIRECTORY", property("ARCHIVE_OUTPUT_DIRECTORY", ""));
    const std::string file =
        target.isExecutable
            ? name + property(project_.buildType + "_POSTFIX", "") + property("SUFFIX", "")
            : "lib" + name + ".*";
    const std::string path = inProject(target.buildFolder / folder / file);
    if (path.empty() || contains(target.name, unknownValue)) return;
    if (target.isExecutable) project_.executables.push_back({target.name, path});
    if (!path.starts_with(inProject(build) + "/"))
      project_.productsAmongSources.push_back("/" + path);
  }

  HostPath folder_;
  CMakeProject project_;
  /// Each folder and function has a copy of its parent's variables.
  std::vector<CMakeVariables> scopes_;
  std::map<std::string, Function> functions_;
  std::vector<Target> targets_;
  /// This is false in a branch that CMake may not take.
  bool certain_ = true;
  int depth_ = 0;
  /// A long argument counts as several commands.
  int commandsLeft_ = 50'000;
};

}  // namespace

CMakeProject readCMakeProject(const HostPath& folder, const std::string& sources,
                              const std::string& buildFolder) {
  const BoardPath root = standInFolder;
  return CMakeReader(folder).read(sources.empty() ? root : root / sources, root / buildFolder);
}

}  // namespace cudap::config
