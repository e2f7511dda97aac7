#include "server/debugger/console/commands.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <sstream>

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "mi/results.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/support/text.hpp"
#include "transport/shell.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

/// A command of gdb's, with the shortest prefix that gdb takes for it and its alias.
struct Name {
  std::string_view whole;
  std::size_t shortest;
  std::string_view alias = {};

  [[nodiscard]] bool is(std::string_view word) const {
    return !word.empty() && (word == alias || (word.size() >= shortest && whole.starts_with(word)));
  }
};

struct Step {
  Name name;
  ResumeKind kind;
  Granularity granularity = Granularity::Line;
};

constexpr auto steps = std::to_array<Step>({
    {{"continue", 4, "c"}, ResumeKind::Continue},
    {{"next", 4, "n"}, ResumeKind::StepOver},
    {{"step", 4, "s"}, ResumeKind::StepInto},
    {{"finish", 3}, ResumeKind::StepOut},
    {{"nexti", 5, "ni"}, ResumeKind::StepOver, Granularity::Instruction},
    {{"stepi", 5, "si"}, ResumeKind::StepInto, Granularity::Instruction},
});

constexpr auto otherResumes = std::to_array<Name>(
    {{"until", 3, "u"}, {"advance", 3}, {"jump", 2, "j"}, {"signal", 3}, {"fg", 2}});

constexpr auto lifeCycle = std::to_array<Name>({{"run", 1},
                                                {"start", 4},
                                                {"starti", 6},
                                                {"kill", 1},
                                                {"quit", 1},
                                                {"exit", 3},
                                                {"attach", 2},
                                                {"detach", 3},
                                                {"disconnect", 4},
                                                {"target", 3},
                                                {"-gdb-exit", 9},
                                                {"-exec-run", 9}});

constexpr auto needTerminal = std::to_array<Name>(
    {{"edit", 2}, {"make", 3}, {"pipe", 3, "|"}, {"tui", 2}, {"layout", 3}, {"focus", 3}});

constexpr auto onlyShow = std::to_array<Name>({{"backtrace", 9, "bt"},
                                               {"where", 5},
                                               {"print", 5, "p"},
                                               {"output", 6},
                                               {"ptype", 5},
                                               {"whatis", 6},
                                               {"x", 1},
                                               {"list", 4},
                                               {"disassemble", 5},
                                               {"frame", 5},
                                               {"up", 2},
                                               {"down", 4},
                                               {"help", 4}});

template <class Names>
bool isAmong(std::string_view word, const Names& names) {
  return std::ranges::any_of(names, [&](const Name& name) { return name.is(word); });
}

/// These commands take a list of breakpoints, and mean all if it is empty.
constexpr auto onBreakpoints = std::to_array<Name>({{"delete", 3, "d"},
                                                    {"disable", 4, "dis"},
                                                    {"enable", 3, "en"},
                                                    {"-break-delete", 13},
                                                    {"-break-disable", 14},
                                                    {"-break-enable", 13}});
constexpr auto onOneBreakpoint = std::to_array<Name>(
    {{"condition", 4}, {"ignore", 2}, {"-break-condition", 16}, {"-break-after", 12}});

/// Returns those of `numbers` that a word such as "2", "2.1" or "2-5" names, each after a space.
std::string namedBreakpoints(const std::string& word, const std::set<int>& numbers) {
  if (word == "$bpnum" && !numbers.empty()) return fmt::format(" {}", *numbers.rbegin());
  char* end = nullptr;
  const long first = std::strtol(word.c_str(), &end, 10);
  const long last = *end == '-' ? std::strtol(end + 1, nullptr, 10) : first;
  std::string named;
  for (const int number : numbers) {
    if (first <= number && number <= last)
      named += *end == '.' ? " " + word : fmt::format(" {}", number);
  }
  if (named.empty()) {
    throw Error(Error::Kind::Expression, fmt::format("No breakpoint number {}.", word),
                "`info breakpoints` lists them.");
  }
  return named;
}

}  // namespace

std::string restrictToBreakpoints(const std::string& line, const std::set<int>& numbers) {
  std::istringstream words(line);
  std::string command;
  std::string word;
  const auto next = [&] { return words >> word ? word : word = ""; };
  const auto keep = [&] { command += " " + word, next(); };
  command = next();
  next();
  if (isAmong(command, onOneBreakpoint)) {
    if (word.starts_with('-')) keep();
    std::string rest;
    std::getline(words, rest, '\0');
    return word.empty() ? line : command + namedBreakpoints(word, numbers) + rest;
  }
  const bool lists = Name{"info", 3, "i"}.is(command) && Name{"breakpoints", 1}.is(word);
  if (!lists && !isAmong(command, onBreakpoints)) return line;
  if (Name{"breakpoints", 1}.is(word)) keep();
  if (Name{"count", 1}.is(word)) {
    keep();
    keep();
  } else if (Name{"once", 1}.is(word) || Name{"delete", 2}.is(word)) {
    keep();
  }
  // A subcommand, as in `delete display`, is not about breakpoints.
  if (std::isalpha(static_cast<unsigned char>(word[0])) != 0) return line;
  if (word.empty() && numbers.empty()) return lists ? "echo No breakpoints.\\n" : "echo";
  if (word.empty()) word = fmt::format("{}-{}", *numbers.begin(), *numbers.rbegin());
  for (; !word.empty(); next()) command += namedBreakpoints(word, numbers);
  return command;
}

bool isCudaCommand(std::string_view typed) {
  typed = trimmed(typed);
  constexpr std::string_view start = "cuda ";
  if (typed.starts_with("info cuda ")) return true;
  return typed.starts_with(start) &&
         std::isalpha(static_cast<unsigned char>(trimmed(typed.substr(start.size())).front())) != 0;
}

std::optional<std::string> gdbCommandIn(std::string_view typed) {
  if (isCudaCommand(typed)) return std::string(typed);
  typed.remove_prefix(std::min(typed.find_first_not_of(" \t"), typed.size()));
  for (const std::string_view prefix : {"-exec ", "`"}) {
    if (typed.starts_with(prefix)) return std::string(typed.substr(prefix.size()));
  }
  return std::nullopt;
}

bool mayBeBareCommand(std::string_view typed) {
  typed = trimmed(typed);
  const std::string_view word(typed.begin(), std::ranges::find_if_not(typed, isNameCharacter));
  const std::string_view rest = typed.substr(word.size());
  const std::string_view argument = trimmed(rest);
  if (word.empty() || isKeyword(word) || contains(typed, "\n")) return false;
  // No expression has two operands side by side.
  if (!argument.empty() &&
      (isNameCharacter(argument.front()) || contains("\"'", argument.substr(0, 1))))
    return true;
  const bool hasFormat = rest.starts_with('/') && contains(rest, " ");
  const bool hasPrefixOperator = rest.starts_with(' ') && argument.size() > 1 && argument[1] != ' ';
  return isAmong(word, onlyShow) &&
         (argument.empty() ? word.size() > 1 : hasFormat || hasPrefixOperator);
}

ConsoleCommand parseConsoleCommand(const std::string& line) {
  const std::string_view text = trimmed(line);
  const std::size_t wordSize = text.starts_with('!') || text.starts_with('|')
                                   ? 1
                                   : text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_");
  const std::string_view word = text.substr(0, wordSize);
  const std::string_view rest = trimmed(text.substr(word.size()));
  if (isAmong(word, lifeCycle)) {
    throw Error(Error::Kind::Expression, fmt::format("`{}` would leave the editor behind.", word),
                "Use its Restart or Stop, or a configuration that attaches.");
  }
  if (isAmong(word, needTerminal)) {
    throw Error(Error::Kind::Expression,
                fmt::format("`{}` needs gdb's own terminal, and there is none.", word));
  }
  ConsoleCommand parsed{std::nullopt, Granularity::Line,
                        isAmong(word, otherResumes) || word.starts_with("-exec-"),
                        Command::typed(text)};
  if (Name{"shell", 3, "!"}.is(word)) {
    // The shell shares gdb's input and output, so it must neither read the one nor pass for MI on
    // the other. The agent finds its processes by the variable when it interrupts gdb.
    parsed.command = Command::console(
        fmt::format("shell CUDAP_RUN=${{CUDAP_RUN%:*}}:shell-$$.; exec 2>/dev/null; "
                    "/bin/sh -c {} </dev/null 2>&1 | sed 's/^/{}/'; echo",
                    transport::shellQuote(rest), mi::shellMark));
  }
  for (const Step& step : steps) {
    if (!step.name.is(word)) continue;
    parsed.resumes = true;
    parsed.granularity = step.granularity;
    if (rest.empty()) parsed.kind = step.kind;
  }
  if (parsed.resumes && rest.ends_with('&'))
    throw Error(Error::Kind::Expression,
                "Leave out the `&`: the editor never waits for the program.");
  return parsed;
}

std::string outputOf(const Reply& reply) {
  if (!reply.ok()) throw Error(Error::Kind::Expression, reply.console() + reply.error());
  const std::string text = reply.warnings() + reply.console() + mi::textOf(reply.results());
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

Task<Completions> complete(StopCache& cache, Context context, std::string typed) {
  const std::optional<std::string> command = gdbCommandIn(typed);
  // In old releases only `print` completes members. In new ones, the comma keeps its options out.
  std::string line = command ? *command : "print 0," + typed;
  line.erase(0, line.find_first_not_of(" \t"));
  // A hyphen is part of a command's name, but in an expression it separates two names.
  const auto belongs = [&](char c) { return isNameCharacter(c) || (command && c == '-'); };
  Completions completions;
  completions.replaced = static_cast<std::size_t>(
      std::find_if_not(line.rbegin(), line.rend(), belongs) - line.rbegin());
  const std::string_view stem =
      std::string_view(line).substr(0, line.size() - completions.replaced);
  if (contains(line, "\n")) co_return completions;

  const Reply reply = cache.ask(context, once("complete " + line));
  co_await reply.arrival();
  completions.words = mi::completionsOf(reply.console(), stem);
  co_return completions;
}

}  // namespace cudap::debugger
