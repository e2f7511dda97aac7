#include "server/config/projects/make_project.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "server/config/projects/makefile.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

/// Takes names such as `/usr/bin/aarch64-linux-gnu-g++-9` too.
bool isHostCompiler(const std::string& word) {
  constexpr std::array names = {"cc", "gcc", "g++", "c++", "clang", "clang++", "mpicc", "mpicxx"};
  const std::string file = "-" + BoardPath(word).name() + "-";
  return !word.starts_with('-') && std::ranges::any_of(names, [&](const char* name) {
    return contains(file, fmt::format("-{}-", name));
  });
}

bool isNvcc(const std::string& word) { return BoardPath(word).name() == "nvcc"; }

/// Whether a compiler with that option makes something other than an executable.
bool stopsLinking(const std::string& option) {
  constexpr std::array options = {
      "-c",       "-S",        "-E",    "-M",         "-MM",     "-shared",
      "--shared", "--compile", "-dc",   "--device-c", "-dlink",  "-lib",
      "--lib",    "-ptx",      "--ptx", "-cubin",     "--cubin", "--device-link",
      "-fatbin",  "--fatbin"};
  return std::ranges::count(options, option) > 0;
}

/// Follows the rules from each target, as make would if nothing were built yet.
class MakeWalk {
 public:
  MakeWalk(MakeProject& project, HostPath root, std::string subfolder)
      : project_(project),
        root_(std::move(root)),
        subfolder_(std::move(subfolder)),
        makefile_(readMakefile(root_ / subfolder_)) {}

  /// Visits what plain `make` builds.
  void visitDefaultGoal(const std::string& goal) {
    goal_ = goal;
    std::vector<std::string> goals = makeWords(makefile_.variables.expand("$(.DEFAULT_GOAL)"));
    if (goals.empty()) goals = namedTargets();
    if (!goals.empty()) visit(goals.front(), 0, /*isGoal=*/false);
  }

  void visitOtherGoals() {
    for (const std::string& target : namedTargets()) visit(target, 0, /*isGoal=*/true);
  }

 private:
  [[nodiscard]] std::vector<std::string> namedTargets() const {
    std::vector<std::string> names;
    for (const MakeRule& rule : makefile_.rules) {
      std::ranges::copy_if(rule.targets, std::back_inserter(names), [](const std::string& target) {
        return !contains(target, "%") && (!target.starts_with('.') || contains(target, "/"));
      });
    }
    return names;
  }

  [[nodiscard]] bool isPhony(const std::string& target) const {
    return std::ranges::count(explicitRuleFor(".PHONY").prerequisites, target) > 0;
  }

  [[nodiscard]] bool exists(const std::string& file) const {
    std::error_code absent;
    return fs::exists(root_ / subfolder_ / file, absent);
  }

  /// Merges the rules that name the target.
  [[nodiscard]] MakeRule explicitRuleFor(const std::string& target) const {
    MakeRule merged{{target}, {}};
    for (const MakeRule& rule : makefile_.rules) {
      if (std::ranges::count(rule.targets, target) == 0) continue;
      const std::string stem = stemOf(rule.staticPattern, target).value_or("");
      for (const std::string& needed : rule.prerequisites)
        merged.prerequisites.push_back(boost::replace_all_copy(needed, "%", stem));
      if (!rule.recipe.empty()) merged.recipe = rule.recipe;
    }
    return merged;
  }

  /// A target with no recipe gets that of a pattern rule whose source is there.
  [[nodiscard]] MakeRule ruleFor(const std::string& target) const {
    static const std::vector<MakeRule> builtIn = {
        {{"%.o"}, {"%.c"}, {"$(CC) $(CFLAGS) -c $<"}},
        {{"%.o"}, {"%.cc"}, {"$(CXX) $(CXXFLAGS) -c $<"}},
        {{"%.o"}, {"%.cpp"}, {"$(CXX) $(CXXFLAGS) -c $<"}},
        {{"%"}, {"%.c"}, {"$(CC) $(CFLAGS) $^ -o $@"}},
        {{"%"}, {"%.cc"}, {"$(CXX) $(CXXFLAGS) $^ -o $@"}},
        {{"%"}, {"%.cpp"}, {"$(CXX) $(CXXFLAGS) $^ -o $@"}},
        {{"%"}, {"%.o"}, {"$(CC) $^ -o $@"}}};
    MakeRule merged = explicitRuleFor(target);
    if (!merged.recipe.empty() || isPhony(target)) return merged;
    for (const std::vector<MakeRule>* rules : {&makefile_.rules, &builtIn}) {
      for (const MakeRule& rule : *rules) {
        if (rule.targets.empty() || rule.prerequisites.empty() || rule.recipe.empty()) continue;
        // Otherwise main.cpp would seem to be linked from main.cpp.o.
        if (rule.targets.front() == "%" && !BoardPath(target).extension().empty()) continue;
        const std::string stem = stemOf(rule.targets.front(), target).value_or("");
        const std::string source = boost::replace_all_copy(rule.prerequisites.front(), "%", stem);
        const bool canBeMade =
            source.ends_with(".o") && !target.ends_with(".o") && !ruleFor(source).recipe.empty();
        if (stem.empty() || !(exists(source) || canBeMade)) continue;
        merged.prerequisites.insert(merged.prerequisites.begin(), source);
        merged.recipe = rule.recipe;
        return merged;
      }
    }
    return merged;
  }

  /// With `isGoal`, make is to be asked for each target by its own name.
  void visit(const std::string& target, int depth, bool isGoal) {
    constexpr int mostLevels = 50;
    if (depth > mostLevels || !visited_.insert(target).second) return;
    const MakeRule rule = ruleFor(target);
    for (const std::string& needed : rule.prerequisites) visit(needed, depth + 1, isGoal);
    if (isGoal) goal_ = target;
    MakeVariables& variables = makefile_.variables;
    variables.assign("@", ' ', target);
    variables.assign("*", ' ',
                     target.substr(0, target.size() - BoardPath(target).extension().size()));
    variables.assign("<", ' ', rule.prerequisites.empty() ? "" : rule.prerequisites.front());
    variables.assign("^", ' ', fmt::format("{}", fmt::join(rule.prerequisites, " ")));
    if (target.ends_with(".a")) project_.products.insert(pathOf(target));
    for (const std::string& line : rule.recipe) readCommand(line);
  }

  [[nodiscard]] std::string pathOf(const std::string& file) const {
    return (BoardPath(subfolder_) / file).normal();
  }

  void readCommand(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of("@-+ \t"), line.size()));
    const std::vector<std::string> words = makeWords(makefile_.variables.expand(line));
    const auto valueOf = [&](const char* option) {
      const auto found = std::ranges::find(words, option);
      return words.end() - found > 1 ? boost::replace_all_copy(found[1], "\"", "") : "";
    };
    if (!words.empty() && words.front() == "make" && !valueOf("-C").empty())
      return visitSubfolder(pathOf(valueOf("-C")));
    if (!noteCompiler(line, words)) return;
    const std::string output = pathOf(valueOf("-o").empty() ? "a.out" : valueOf("-o"));
    const bool isInside = !output.starts_with('/') && !output.starts_with("..");
    if (!isInside || contains(output, unknownValue) || contains(output, "$")) return;
    const bool links = std::ranges::none_of(words, stopsLinking);
    if (!links && !contains(output, ".so")) return;
    if (project_.products.insert(output).second && links)
      project_.programs.push_back({{BoardPath(output).name(), output}, goal_});
  }

  /// Returns false if the command runs no compiler. `words` are those of the expanded line.
  bool noteCompiler(std::string_view line, const std::vector<std::string>& words) {
    if (line.starts_with("echo") || line.starts_with("printf") || words.size() < 2) return false;
    const auto hasOption = [&](std::string_view start) {
      return std::ranges::any_of(words, [&](const auto& word) { return word.starts_with(start); });
    };
    // A word such as `ccache` or `$(QUIET)` may come before the compiler.
    std::vector<std::string> typed = makeWords(line);
    typed.resize(std::min<std::size_t>(typed.size(), 2));
    for (const std::string& word : typed) {
      const std::vector<std::string> command = makeWords(makefile_.variables.expand(word));
      if (std::ranges::any_of(command, isNvcc)) {
        project_.cudaCompilers.insert(word);
      } else if (std::ranges::none_of(command, isHostCompiler)) {
        continue;
      } else if (std::ranges::count(words, "-g") == 0) {
        project_.hostCompilers.insert(word);
      }
      // One compiler that lists no headers is enough to leave an object stale.
      const bool compiles = std::ranges::any_of(words, [](const std::string& file) {
        return BoardPath(file).extension().starts_with(".c");
      });
      if (compiles && !hasOption("-MD") && !hasOption("-MMD")) project_.tracksHeaders = false;
      return true;
    }
    return false;
  }

  void visitSubfolder(const std::string& path) {
    // Only a deeper folder is entered, so the walk ends.
    const std::string step = BoardPath(path).within(subfolder_).value_or("");
    std::error_code absent;
    if (step.empty() || step.starts_with('.') || fs::is_symlink(root_ / path, absent)) return;
    MakeWalk(project_, root_, path).visitDefaultGoal(goal_);
  }

  MakeProject& project_;
  HostPath root_;
  std::string subfolder_;
  Makefile makefile_;
  std::set<std::string> visited_;
  /// This is the goal that leads to the present target.
  std::string goal_;
};

}  // namespace

MakeProject readMakeProject(const HostPath& folder) {
  MakeProject project;
  MakeWalk walk(project, folder, "");
  walk.visitDefaultGoal("");
  walk.visitOtherGoals();
  return project;
}

}  // namespace cudap::config
