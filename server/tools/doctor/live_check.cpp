#include "server/tools/doctor/live_check.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scripts/live_build.hpp"
#include "scripts/live_kernel.hpp"
#include "server/board/project/environment.hpp"
#include "server/support/async/timer.hpp"
#include "server/support/scope_exit.hpp"
#include "server/support/text.hpp"
#include "transport/crypto.hpp"

namespace cudap::tools {
namespace {

using board::checks::Finding;
using StopReason = debugger::Stop::Reason;

int kernelLine(std::string_view mark) {
  const std::string_view source = scripts::live_kernel;
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, source.find(mark)), '\n'));
}

/// Returns the user's configuration with the built-in program in place of theirs.
config::Launch launchOfKernel(config::Launch launch, const board::DoctorResult& checked,
                              const std::string& folder) {
  const config::Launch defaults;
  launch.mode = config::Mode::Launch;
  launch.program = launch.cwd = launch.processName = "";
  launch.boardProgram = folder + "/live";
  // The probe creates `boardDir`, so naming the agent's folder could recreate it after clean-up.
  launch.boardDir = "/";
  // The configured paths may be relative to the user's `boardDir`, so use those the probe found.
  const board::checks::ProbeResult probed{launch, checked.facts};
  if (!launch.debuggerPath.empty()) launch.debuggerPath = probed["debugger"];
  if (!launch.serverPath.empty()) launch.serverPath = probed["server"];
  launch.setup.clear();
  launch.env.insert(checked.fromSetup.begin(), checked.fromSetup.end());

  launch.build = {};
  launch.deploy.clear();
  launch.libraries.clear();
  launch.args.clear();
  launch.sourceMap = {};
  launch.input = launch.coreFile = launch.gpuCoreFile = {};
  launch.processId = 0;
  launch.editorTerminal = launch.stopAtEntry = launch.breakOnLaunch = launch.waitFor = false;
  launch.stopSignal = defaults.stopSignal;
  launch.onApiError = defaults.onApiError;
  return launch;
}

/// The kernel is built as the user, like any project.
config::Launch withoutSudo(config::Launch launch) {
  launch.sudo = false;
  return launch;
}

}  // namespace

LiveCheck::LiveCheck(CommandContext& context, const config::Launch& users,
                     const board::DoctorResult& checked)
    : context_(context),
      tasks_(context.loop().executor()),
      // The agent needs no handler for a lost connection, since the current step reports it.
      agents_(tasks_, *context.connection(), withoutSudo(users), {}),
      launch_(launchOfKernel(users, checked, agents_.user().folder())),
      forBuild_(checked.fromSetup),
      sms_(board::checks::ProbeResult{users, checked.facts}.sms()),
      session_(context.loop().executor(), context.log(), events_, context.connection()) {}

Task<> LiveCheck::run(Sink found) {
  using std::chrono::seconds;
  static constexpr const char* reportIt =
      "Run this again with `--report FILE`, and send that file with a bug report.";
  static constexpr auto steps = std::to_array<Step>({
      {"live-build", &LiveCheck::build, seconds(120),
       "It takes an nvcc that knows the GPU, and a g++ that this nvcc supports. If nvcc is not on "
       "PATH or under /usr/local/cuda*, set CUDA_HOME in \"setup\"."},
      {"live-hit", &LiveCheck::hit, seconds(90),
       "Fix what the other checks found, and look the text up in the manual's Troubleshooting. "
       "For a bug report, add `--report FILE`."},
      {"live-variable", &LiveCheck::variable, seconds(30), reportIt},
      {"live-step", &LiveCheck::step, seconds(60),
       "See the `cuobjdump` check. For a bug report, add `--report FILE`."},
      {"live-pause", &LiveCheck::pause, seconds(30), reportIt},
      {"live-fault", &LiveCheck::fault, seconds(20), reportIt},
      {"live-restart", &LiveCheck::restart, seconds(90), reportIt},
  });
  const ScopeExit interruptible = context_.onInterrupt([this] { abort(); });
  for (const Step& each : steps) {
    const Finding finding = co_await attempt(each);
    if (context_.interrupted()) break;
    found(finding);
    if (finding.status == Finding::Status::Failure) break;
  }
  co_await cleanUp();
  tasks_.cancel();
  co_await tasks_.join();
  co_await session_.shutDown();
}

Task<Finding> LiveCheck::attempt(const Step& step) {
  context_.log().write("live", step.id);
  std::string cause;
  const Timer deadline(context_.loop().executor(), step.limit, [&] {
    cause = fmt::format("It did not happen within {} s.", step.limit.count());
    abort();
  });
  try {
    // g++ 15 crashes on a call through a member pointer inside `co_await`.
    Task<std::string> performance = (this->*step.perform)();
    const std::string proof = co_await std::move(performance);
    if (cause.empty()) co_return Finding{step.id, Finding::Status::Ok, proof};
  } catch (const std::runtime_error& error) {
    if (cause.empty()) cause = error.what();
  }
  co_return Finding{step.id, Finding::Status::Failure, cause + events_.errors(), step.fix};
}

void LiveCheck::abort() {
  if (!std::exchange(aborted_, true)) tasks_.spawn(cleanUp());
}

Task<> LiveCheck::cleanUp() {
  // The agent must finish first, since ending the session closes the connection.
  co_await agents_.finish();
  co_await agents_.hangUp();
  co_await session_.end();
}

Task<std::string> LiveCheck::build() {
  co_await agents_.startLogin();
  co_await agents_.startOthers();
  std::vector<std::string> arguments = {agents_.user().folder(), scripts::live_kernel};
  for (const int sm : sms_)
    arguments.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", sm));
  const transport::Command command =
      board::commonScriptCommand(scripts::live_build, "build", arguments);
  const auto process = co_await agents_.user().start(command);
  co_await process->write(board::exportsOf(forBuild_));
  co_await process->closeInput();
  const transport::CommandResult outcome = co_await transport::readToEnd(*process);

  board::ScriptValues answers = board::parseScriptValues(outcome.output);
  if (!answers.contains("nvcc")) throw Error(Error::Kind::Board, "There is no nvcc to build with.");
  if (answers["status"] != "0") {
    const std::string output = transport::fromBase64(answers["output"]);
    throw Error(Error::Kind::Board,
                fmt::format("{} failed: {}", answers["nvcc"], trimmed(output).substr(0, 1000)));
  }
  if (sms_.empty())
    co_return answers["nvcc"] + " built a kernel for its default SM, as the GPU's is not known.";
  co_return fmt::format("{} built a kernel for sm_{}.", answers["nvcc"], fmt::join(sms_, ", sm_"));
}

Task<std::string> LiveCheck::hit() {
  co_await session_.launch(launch_, context_.prompter());
  co_await breakAtHit(true);
  co_await session_.configurationDone();
  const std::string place = co_await expectStop(StopReason::Breakpoint, "@hit");
  co_return fmt::format("A breakpoint stopped {}.", place);
}

Task<std::string> LiveCheck::variable() {
  const std::string shown = co_await expectLocal("value", 1);
  co_return fmt::format("Locals shows {}, which is right.", shown);
}

Task<std::string> LiveCheck::step() {
  const std::optional<debugger::GpuThread> stepped = stop_.gpu;
  co_await breakAtHit(false);
  co_await resume(debugger::ResumeKind::StepOver);
  const std::string place = co_await expectStop(StopReason::Step, "@step");
  if (stop_.gpu != stepped)
    throw Error(Error::Kind::Debugger, fmt::format("The step ended in another thread: {}.", place));
  const std::string shown = co_await expectLocal("doubled", 2);
  co_return fmt::format("A step went on to line {}, with {}.", frame_.line, shown);
}

Task<std::string> LiveCheck::pause() {
  co_await resume(debugger::ResumeKind::Continue);
  // The wait is short, since the watchdog of a GPU that drives a display ends a kernel after a few
  // seconds.
  co_await events_.letRun(std::chrono::seconds(1));
  session_.debugger().service<debugger::ExecutionService>().pause();
  const std::string place = co_await expectStop(StopReason::Pause, "@pause");
  co_return fmt::format("Pause stopped an endless loop, in {}.", place);
}

Task<std::string> LiveCheck::fault() {
  co_await session_.debugger().service<debugger::VariableService>().assign("flag[0]", frame_.id,
                                                                           "1", /*hex=*/false);
  co_await resume(debugger::ResumeKind::Continue);
  const std::string place = co_await expectStop(StopReason::Exception, nullptr);
  const debugger::ExceptionInfo reported =
      co_await session_.debugger().service<debugger::ThreadService>().exceptionInfo(stop_.thread);
  co_return fmt::format("A write through a null pointer stopped {}: {}.", place, reported.name);
}

Task<std::string> LiveCheck::restart() {
  co_await breakAtHit(true);
  co_await session_.restart(launch_, context_.prompter());
  co_await session_.configurationDone();
  co_await expectStop(StopReason::Breakpoint, "@hit");
  co_await expectLocal("value", 1);
  co_return "After a restart, the breakpoint stopped the kernel again.";
}

Task<> LiveCheck::breakAtHit(bool wanted) {
  const debugger::Source source{agents_.user().folder() + "/live.cu"};
  std::vector<debugger::BreakpointSpec> specs;
  if (wanted) specs.push_back({kernelLine("@hit")});
  co_await session_.debugger().service<debugger::BreakpointService>().set(
      debugger::BreakpointKind::Line, source, specs);
}

Task<> LiveCheck::resume(debugger::ResumeKind kind) {
  return session_.debugger().service<debugger::ExecutionService>().resume(
      kind, debugger::Granularity::Line, stop_.thread);
}

Task<std::string> LiveCheck::expectStop(StopReason reason, const char* mark) {
  stop_ = co_await events_.nextStop();
  const debugger::Stack stack =
      co_await session_.debugger().service<debugger::ThreadService>().stack(stop_.thread, 0, 1);
  frame_ = stack.frames.empty() ? debugger::Frame() : stack.frames.front();
  const std::string place = stop_.gpu ? fmt::format("GPU thread ({}) at line {}",
                                                    fmt::join(stop_.gpu->thread, ","), frame_.line)
                                      : fmt::format("the host in {}", frame_.name);
  if (stop_.gpu && stop_.reason == reason && (mark == nullptr || frame_.line == kernelLine(mark)))
    co_return place;
  throw Error(Error::Kind::Debugger, fmt::format("An unexpected stop came, of {}.", place),
              stop_.description);
}

Task<std::string> LiveCheck::expectLocal(std::string name, int factor) {
  // This formula must match the one in live_kernel.cu.
  const std::string expected = std::to_string(factor * (1000 + 7 * stop_.gpu->thread[0]));
  const std::vector<debugger::Scope> scopes =
      co_await session_.debugger().service<debugger::VariableService>().scopes(frame_.id);
  const auto scope =
      std::ranges::find(scopes, debugger::Scope::Kind::Locals, &debugger::Scope::kind);
  const debugger::Page all;
  std::vector<debugger::Variable> locals;
  if (scope != scopes.end())
    locals = co_await session_.debugger().service<debugger::VariableService>().children(
        scope->children, all);
  const auto local = std::ranges::find(locals, name, &debugger::Variable::name);
  const std::string shown = local == locals.end() ? "missing" : local->value;
  if (shown == expected) co_return fmt::format("{} = {}", name, shown);
  throw Error(Error::Kind::Debugger,
              fmt::format("In Locals, `{}` is {}, but should be {}.", name, shown, expected));
}

}  // namespace cudap::tools
