#include "server/debugger/gdb/startup.hpp"

#include <array>

#include <fmt/ranges.h>

#include "mi/cli_output/breakpoints.hpp"
#include "mi/cli_output/process.hpp"
#include "mi/errors.hpp"
#include "server/debugger/cuda/tables.hpp"
#include "server/debugger/gdb/python_repairs.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

/// Their replies are ignored, since a gdb that lacks one of these does not need it.
constexpr auto initialSettings = std::to_array<std::pair<const char*, const char*>>({
    {"style emoji", "off"},
    {"debuginfod enabled", "off"},
    {"exec-file-mismatch", "off"},
    // cudap reads a returned value from the history, if it is needed and safe to read.
    {"print finish", "off"},
    // Python turns the C locale into UTF-8 after gdb has chosen ASCII. gdb then garbles wide text.
    {"host-charset", "UTF-8"},
    // The rest is for a server. It comes before the user's commands, which may override it, and at
    // that time it is not known whether an attach will need a server.
    {"sysroot", "/"},  // Any sysroot keeps gdb from reading libraries through the server.
    {"remotetimeout", "60"},
    {"dcache line-size", "1024"},  // The stack is then read in few requests.
    // Told that the stepped thread has ended, GDB 15 and later halt. If the whole program is
    // exiting, they then cannot go on to learn its exit code.
    {"remote thread-options-packet", "off"},
    {"remote thread-events-packet", "off"},
});

bool exists(const Reply& command) { return command.results()["command"]["exists"].text == "true"; }

void showConsoleText(EventSink& sink, const Reply& reply) {
  if (!reply.console().empty()) sink.notice(std::string(trimmed(reply.console())));
}

}  // namespace

void requireSuccess(const Reply& reply, const std::string& what, const std::string& fix) {
  if (reply.ok()) return;
  throw Error(Error::Kind::Debugger,
              fmt::format("{}: {}\n{}{}", what, trimmed(reply.error()), reply.warnings(), fix));
}

void sendInitialSettings(GdbClient& gdb, Settings& settings) {
  settings.applyOwnValues();
  for (const auto& [name, value] : initialSettings) gdb.send(Command::set(name, value));
  gdb.send(Command::console("handle SIGSTOP stop print nopass"));
  // With the usual 1,021 slots, the names in the formatters' scripts push each other out.
  gdb.send(Command::console("maint set symbol-cache-size 8191"));
  // gdb would raise its own limit, and write its memory to a file named `core` in the user's
  // folder.
  gdb.send(Command::console("maint set internal-error corefile no"));
  gdb.send(Command::console("maint set internal-warning corefile no"));
  // cuda-gdb looks only in its own folders, and so would miss the C++ library's printers.
  gdb.send(Command::console("add-auto-load-scripts-directory /usr/share/gdb/auto-load"));
  gdb.send(Command::console("add-auto-load-safe-path /usr/share/gdb/auto-load"));
  gdb.send(Command("-enable-pretty-printing"));
}

StartupCommands::StartupCommands(GdbClient& gdb, Settings& settings, const config::Launch& launch,
                                 Program program)
    : settings_(settings), launch_(launch), program_(std::move(program)) {
  python_ = gdb.send(checkPython());
  if (!program_.gdbReused) gdb.send(repairTypeLookup());
  globals_ = gdb.send(Command("-info-gdb-mi-command", "symbol-info-variables"));
  // This is void before GDB 9.
  major_ = gdb.send(Command::evaluate("$_gdb_major"));
  version_ = gdb.send(Command("-gdb-version"));
  cuda_ = gdb.send(Command("-info-gdb-mi-command", "cuda-info-devices"));

  if (launch.breakOnLaunch) gdb.send(Command::set("cuda break_on_launch", "application"));
  if (!launch.onApiError.empty()) gdb.send(Command::set("cuda api_failures", launch.onApiError));

  if (!program_.debugFolders.empty()) {
    gdb.send(Command::set("debug-file-directory",
                          fmt::format("{}:/usr/lib/debug", fmt::join(program_.debugFolders, ":"))));
  }
  const bool hasUsersCommands = !program_.initScript.empty() || !launch.setupCommands.empty();
  if (hasUsersCommands) gdb.markNotReusable();
  if (!program_.printers.empty()) {
    gdb.markNotReusable();
    gdb.send(preferUsersPrinters());
    // Newer releases of GDB would leave out the line of an error.
    gdb.send(Command::set("python print-stack", "full"));
    for (const std::string& path : program_.printers)
      printers_.push_back(gdb.send(loadPrinters(path)));
    gdb.send(Command::set("python print-stack", "message"));
  }
  if (launch.mode == config::Mode::Launch && !program_.gdbReused &&
      (hasUsersCommands || !launch.debuggerArgs.empty()))
    launcher_.emplace(gdb, launch);
  // These are in a script, because a command such as `define` would take the MI after it for its
  // body.
  if (!program_.initScript.empty())
    init_ = gdb.send(Command::console("source " + program_.initScript));
  loaded_ = gdb.send(program_.path.empty() ? Command("-list-features")
                                           : Command::loadProgram(program_.path));
  setup_.reserve(launch.setupCommands.size());
  for (const config::SetupCommand& command : launch.setupCommands)
    setup_.push_back(gdb.send(Command::typed(command.text)));
  if (hasUsersCommands) settings.captureUserValues();
  if (launcher_) launcher_->capture();
  if (!program_.execWrapper.empty()) gdb.send(Command::set("exec-wrapper", program_.execWrapper));
  symbols_ = gdb.send(Command("-file-list-exec-source-file"));
}

Task<GdbFeatures> StartupCommands::finish(EventSink& sink) {
  co_await symbols_.arrival();
  const bool hasPython = python_.ok() && python_.console().starts_with("True");
  if (!hasPython && !printers_.empty())
    sink.notice("This debugger has no Python that works, so \"printers\" are not loaded.");
  for (std::size_t i = 0; hasPython && i < printers_.size(); ++i) {
    if (printers_[i].ok()) continue;
    sink.notice(fmt::format("The printers in {} could not be loaded:\n{}",
                            launch_.printers.at(i).path, trimmed(printers_[i].warnings())));
  }
  if (init_) {
    showConsoleText(sink, *init_);
    requireSuccess(*init_, "\"initCommands\" failed", "Correct or remove that command.");
  }
  if (!program_.optional) {
    requireSuccess(loaded_, "The debugger cannot load the program",
                   "It must be an executable built for the board's CPU, not a script.");
  }
  for (std::size_t i = 0; i < setup_.size(); ++i) {
    showConsoleText(sink, setup_[i]);
    if (launch_.setupCommands[i].ignoreFailure) continue;
    requireSuccess(setup_[i],
                   fmt::format("The set-up command `{}` failed", launch_.setupCommands[i].text),
                   "Correct or remove it, or give it \"ignoreFailures\" in \"setupCommands\".");
  }
  const std::string refusals = co_await settings_.awaitUserValues();
  if (!refusals.empty()) sink.notice(refusals);
  if (launcher_) launcher_->report(sink);

  // For a GPU dump, plain gdb is an error, which `loadCoreDump` throws.
  if (!exists(cuda_) && launch_.gpuCoreFile.path.empty())
    sink.notice("This is plain gdb, not cuda-gdb, so only host code can be debugged.");
  if (loaded_.ok() && !program_.path.empty() && launch_.libraries.empty() &&
      !launch_.children.followed &&
      mi::containsMessage(symbols_.error(), mi::Message::NoSymbolTable)) {
    sink.notice("The program has no debug information. Build it with -g.");
  }
  co_return GdbFeatures{hasPython, exists(globals_), exists(cuda_), cudaReleaseIn(release()),
                        major_.results()["value"].integer().value_or(0) < 11};
}

std::string StartupCommands::release() const { return releaseIn(version_.console()); }

Task<> attachNatively(GdbClient& gdb, RunningProcess process) {
  // 13.2 crashes in the console's `attach`, and may not answer MI's.
  const bool byMi = gdb.features().cudaRelease >= 1300;
  // gdb's own command returns before CUDA's part of the work. The errors of that part then belong
  // to no command, and cuda-gdb 12.9 crashes in it because no command is running.
  const Command attach = byMi ? Command("-target-attach").argument(process.id)
                              : defineAttachCommand(gdb, {fmt::format("attach {}", process.id)});
  const std::optional<Reply> failed = co_await tryAttach(gdb, attach, /*mayNotAnswer=*/byMi);
  if (failed) throw attachError(process, attachFailureText(*failed));
}

Task<> attachToFork(GdbClient& gdb, RunningProcess process) {
  // If cuda-gdb found the driver during the attach, it would call that and wait for its thread,
  // which a fork does not have. It reads the driver's symbols in spite of `auto-solib-add`.
  const Reply sysroot = gdb.send(Command("-gdb-show", "sysroot"));
  gdb.send(Command::set("sysroot", "/proc/no-such-folder"));
  co_await attachNatively(gdb, process);
  gdb.send(Command::console("nosharedlibrary"));
  gdb.send(Command::set("sysroot", sysroot.results()["value"].text));
  // This flag is about the parent's debugger, and would have this one wait for the driver too.
  const Reply cleared = gdb.send(Command::evaluate("*(int *) &cudbgDebuggerInitialized = 0"));
  co_await cleared.arrival();
}

Command defineAttachCommand(GdbClient& gdb, const std::vector<std::string>& commands) {
  gdb.send(Command::define("cudap-attach", commands));
  return Command::console("cudap-attach");
}

Task<std::optional<Reply>> tryAttach(GdbClient& gdb, Command attach, bool mayNotAnswer) {
  const Reply attached = gdb.send(attach);
  const Reply threads = gdb.send(Command("-thread-list-ids"));
  co_await threads.arrival();
  const bool hasThreads = !threads.results()["thread-ids"].items.empty();
  const bool refused = !attached.ok() && !(mayNotAnswer && attached.unanswered());
  if (hasThreads && !refused && attached.lateError().empty()) co_return std::nullopt;
  co_return attached;
}

std::string attachFailureText(const Reply& failed, std::string text) {
  text += failed.ok() ? failed.lateError() : failed.warnings();
  if (!contains(text, failed.error())) text += failed.error();
  return text;
}

Error attachError(const RunningProcess& process, const std::string& cause, std::string fix) {
  if (mi::containsMessage(cause, mi::Message::AttachRefused)) {
    fix = process.attachAdvice;
  } else if (fix.empty() && process.hasDriver) {
    fix = R"(To debug only its host code, set "debuggerPath": "gdb".)";
  }
  return {Error::Kind::Debugger,
          fmt::format("Cannot attach to process {}: {}\n{}", process.id, trimmed(cause), fix)};
}

Task<> runToExec(GdbClient& gdb, TargetControl& targetControl) {
  // Without SIGCONT, the kernel would stop each new thread too.
  gdb.send(Command::console("handle SIGCONT nostop noprint pass"));
  const Reply caught = gdb.send(Command::console("tcatch exec"));
  co_await caught.success();
  targetControl.sendSigcont();
  const std::string number = std::to_string(mi::announcedBreakpointOf(caught.console()));
  // If gdb attached before the process stopped itself, that stop comes first.
  for (int tries = 0; tries < 3; ++tries) {
    gdb.send(Command("-exec-continue"));
    const Reply left = gdb.send(Command("-break-info", number));
    co_await left.arrival();
    if (left.results()["BreakpointTable"]["body"].items.empty()) co_return;
  }
  throw Error(Error::Kind::Debugger,
              "The process that the launch prefix held did not start its program.",
              "Check the command behind the prefix.");
}

Task<CoreDump> loadCoreDump(GdbClient& gdb, EventSink& sink, CoreFiles files) {
  if (!files.gpu.empty() && !gdb.features().cuda) {
    throw Error(Error::Kind::Debugger,
                "Only cuda-gdb can open a \"gpuCoreFile\", and this is plain gdb.",
                "Install cuda-gdb, or set \"debuggerPath\".");
  }
  if (files.gpu.empty() && gdb.features().cudaRelease == 1102) {
    throw Error(Error::Kind::Debugger, "cuda-gdb 11.2 crashes on a core dump of the host alone.",
                R"(Set "debuggerPath": "gdb".)");
  }
  const bool gpu = !files.gpu.empty();
  Command open = Command::console("core-file " + files.host);
  if (gpu) {
    open = Command("-target-select", files.host.empty() ? "cudacore" : "core " + files.host)
               .word(files.gpu);
  }
  const Reply opened = gdb.send(open);
  const Reply builtIn = gdb.send(Command::evaluate("warpSize"));
  co_await builtIn.arrival();
  if (gpu) {
    requireSuccess(
        opened, "The debugger cannot open the dump",
        "\"gpuCoreFile\" must be a whole GPU dump, from a toolkit no newer than cuda-gdb's, and "
        "\"coreFile\" the host's core.");
  }
  requireSuccess(opened, "The debugger cannot open the \"coreFile\"",
                 "It must be a core dump from the board's CPU. A GPU's goes in \"gpuCoreFile\".");
  if (mi::containsMessage(opened.warnings(), mi::Message::CoreMismatch)) {
    sink.notice(
        "The core dump seems to be of another program or build, so what it shows may be wrong.");
  }
  CoreDump dump{mi::stopOf(opened.results()), std::nullopt, builtIn.ok()};
  if (const std::optional<GpuFocus> focus = focusOf(opened.results())) dump.focus = focus->at;
  if (const mi::Value* exception = opened.results().find("exception_name")) {
    dump.why.signal = "CUDA_EXCEPTION";
    dump.why.signalMeaning = exception->text;
  }
  const std::optional<mi::FatalSignal> fatal = mi::fatalSignalOf(opened.console());
  if (fatal && !dump.why.isCudaSignal()) {
    dump.why.signal = fatal->name;
    dump.why.signalMeaning = fatal->meaning;
  }
  co_return dump;
}

}  // namespace cudap::debugger
