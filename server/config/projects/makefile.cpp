#include "server/config/projects/makefile.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <boost/algorithm/string.hpp>

#include "server/config/projects/project_files.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

class MakefileParser {
 public:
  explicit MakefileParser(const HostPath& folder)
      : folder_(folder), makefile_{MakeVariables(folder)} {}

  Makefile read() {
    for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
      if (std::error_code absent; !fs::exists(folder_ / name, absent)) continue;
      readFile(name);
      break;
    }
    return makefile_;
  }

 private:
  /// This is the state of an `ifeq` or the like.
  enum class Branch { Taken, Waiting, Over };

  [[nodiscard]] bool isActive() const {
    return std::ranges::count(branches_, Branch::Taken) == std::ssize(branches_);
  }
  std::string expand(std::string_view text) {
    return std::string(trimmed(makefile_.variables.expand(text)));
  }

  void readFile(const std::string& name) {
    if (!filesRead_.insert(BoardPath(name).normal()).second) return;
    const std::string text = boost::replace_all_copy(readBuildFile(folder_ / name), "\\\n", " ");
    bool inDefine = false;
    for (const std::string_view whole : linesOf(text)) {
      const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
      const std::string_view word = line.substr(0, line.find_first_of(" \t("));
      const std::string_view rest = trimmed(line.substr(word.size()));
      if (inDefine || word == "define") {
        inDefine = word != "endef";
      } else if (whole.starts_with('\t') && inRule_) {
        if (isActive()) makefile_.rules.back().recipe.emplace_back(trimmed(whole));
      } else if (readConditional(word, rest) || !isActive() || line.empty()) {
        continue;
      } else if (word == "include" || word == "-include" || word == "sinclude") {
        for (const std::string& included : makeWords(expand(rest))) readFile(included);
      } else {
        readStatement(word == "export" || word == "override" ? rest : line);
      }
    }
  }

  /// Returns false for a line of another kind.
  bool readConditional(std::string_view word, std::string_view rest) {
    if (word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef") {
      branches_.push_back(holds(word, rest) ? Branch::Taken : Branch::Waiting);
    } else if (word == "else" && !branches_.empty()) {
      const std::string_view test = rest.substr(0, rest.find_first_of(" \t("));
      Branch& branch = branches_.back();
      if (branch != Branch::Waiting) {
        branch = Branch::Over;
      } else if (test.empty() || holds(test, trimmed(rest.substr(test.size())))) {
        branch = Branch::Taken;
      }
    } else if (word == "endif" && !branches_.empty()) {
      branches_.pop_back();
    } else {
      return false;
    }
    return true;
  }

  bool holds(std::string_view test, std::string_view operands) {
    if (test.ends_with("def"))
      return expand("$(" + expand(operands) + ")").empty() != (test == "ifdef");
    if (operands.size() < 2) return false;
    // The operands are written as (a,b) or as "a" "b".
    const bool quoted = !operands.starts_with('(');
    const std::string_view inside = operands.substr(1, operands.size() - 2);
    const std::size_t first = findOutsideReferences(inside, quoted ? "\"'" : ",");
    const std::size_t last = quoted ? inside.find_last_of("\"'") : first;
    return (expand(inside.substr(0, first)) == expand(inside.substr(last + 1))) == (test == "ifeq");
  }

  /// Reads an assignment or a rule.
  void readStatement(std::string_view line) {
    inRule_ = false;
    const std::size_t at = findOutsideReferences(line, ":=");
    if (at == std::string_view::npos || at == 0) return;
    const std::size_t after = std::min(line.find_first_not_of(':', at), line.size());
    if (line.substr(after).starts_with('=')) {
      const bool marked = after > at || contains("?+!", line.substr(at - 1, 1));
      makefile_.variables.assign(expand(line.substr(0, after == at && marked ? at - 1 : at)),
                                 marked ? line[after - 1] : ' ', trimmed(line.substr(after + 1)));
      return;
    }
    const std::string_view rest = line.substr(after);
    const std::string_view needs = rest.substr(0, findOutsideReferences(rest, ";"));
    // This line gives a variable to some targets.
    if (findOutsideReferences(needs, "=") != std::string_view::npos) return;
    const std::size_t colon = findOutsideReferences(needs, ":");
    MakeRule rule{makeWords(expand(line.substr(0, at))),
                  makeWords(expand(needs.substr(colon + 1)))};
    if (colon != std::string_view::npos) rule.staticPattern = expand(needs.substr(0, colon));
    if (needs.size() < rest.size()) rule.recipe.emplace_back(rest.substr(needs.size() + 1));
    // An old rule such as `.cu.o:` means `%.o: %.cu`.
    const BoardPath first = rule.targets.empty() ? "" : rule.targets.front();
    if (first.extension() == ".o" && first.string().starts_with(".c")) {
      rule.targets = {"%.o"};
      rule.prerequisites = {"%" + first.stem()};
    }
    makefile_.rules.push_back(std::move(rule));
    inRule_ = true;
  }

  HostPath folder_;
  Makefile makefile_;
  std::set<BoardPath> filesRead_;
  std::vector<Branch> branches_;
  /// Whether a line that starts with a tab belongs to a recipe.
  bool inRule_ = false;
};

}  // namespace

Makefile readMakefile(const HostPath& folder) { return MakefileParser(folder).read(); }

}  // namespace cudap::config
