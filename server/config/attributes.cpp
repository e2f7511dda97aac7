#include "server/config/attributes.hpp"

#include <array>

#include "server/config/files/env_file.hpp"
#include "server/config/formatter_values.hpp"
#include "server/config/project_values.hpp"

namespace cudap::config {
namespace {

constexpr const char* board = "The board";
constexpr const char* project = "Before the launch";
constexpr const char* program = "The program";
constexpr const char* debugger = "The debugger";

constexpr auto table = std::to_array<Attribute>({
    {"board", board, types::string,
     "The board, as `[user@]host[:port]` or an alias from your SSH configuration. Without it, "
     "everything runs on this machine.",
     [](const Value& value, Launch& launch) { launch.board = value.boardAddress(); }},
    {"sshConfig", board, types::localPath, "An SSH configuration file, as with `ssh -F`.",
     [](const Value& value, Launch& launch) {
       launch.sshConfig = value.localFile("Name an SSH configuration file, or leave it out.");
     }},
    {"identityFile", board, types::localPath, "A private key to offer first, as with `ssh -i`.",
     [](const Value& value, Launch& launch) {
       launch.identityFile = value.localFile("Name a private key, or leave it out.");
     }},
    {"passwordCommand", board, types::string,
     "A shell line, run on this machine, that prints the board's password or the key's passphrase, "
     "such as `pass show orin`. It is tried once, before you are asked.",
     [](const Value& value, Launch& launch) { launch.passwordCommand = value.string(); }},
    {"boardDir", board, types::boardPath,
     "The project's folder on the board. The program goes there, and relative board paths start "
     "there. A relative `boardDir` starts in the home folder, and cudap makes it if it is "
     "missing. Default: a folder under `~/.cache/cudap` or, with no `board`, the folder of "
     "`program`.",
     [](const Value& value, Launch& launch) { launch.boardDir = value.boardPath(); }},
    {"prompts", board, types::boolean,
     "Says that the editor answers `cudap/prompt` events, which ask for a password or about an "
     "unknown host key. cudap's own plug-ins set it to `true`.",
     [](const Value& value, Launch& launch) { launch.prompts = value.boolean(); }},
    {"reconnectSeconds", board, types::reconnectSeconds,
     "How long the board keeps the run while it hears nothing from cudap, from 5 s to a day. A "
     "number is for any state, and a build counts as stopped. Default: `{ \"running\": 60, "
     "\"stopped\": 1800 }`. See [Connecting](connecting.md#when-the-connection-breaks).",
     [](const Value& value, Launch& launch) {
       if (value.present()) launch.reconnectSeconds = value.reconnectSeconds();
     }},
    {"container", board, types::container,
     "The name of a running container on the board, in which everything then happens. Board paths "
     "are then the container's. `{ \"name\", \"command\" }` gives a command in place of "
     "`docker`, such as `podman` or `sudo docker`. See [Projects](projects.md#a-container).",
     [](const Value& value, Launch& launch) { launch.container = containerIn(value); }},
    {"sudo", board, types::boolean,
     "Runs the debugger and the program as root. Files are still copied and built as you. "
     "Default: `false`.",
     [](const Value& value, Launch& launch) { launch.sudo = value.boolean(); }},

    {"build", project, types::build,
     "`{ \"sync\": local folder, \"command\": shell line, \"exclude\": patterns }` copies the "
     "sources to `boardDir` and builds them there. Files that `.gitignore` or `exclude` matches "
     "are left out. `rebuildOn` has patterns for files, such as headers, whose change has make "
     "build everything. Without `sync`, the command runs on this machine. See "
     "[Projects](projects.md#building-on-the-board).",
     [](const Value& value, Launch& launch) { launch.build = buildIn(value); }},
    {"deploy", project, types::deploy,
     "More files and folders to copy to `boardDir`, as a list or as `{ \"local path\": \"board "
     "path\" }`. The program finds the libraries among them.",
     [](const Value& value, Launch& launch) { launch.deploy = deploymentsIn(value); }},
    {"setup", project, types::string,
     "A bash line that runs in `boardDir`, such as `. install/setup.bash`. The build and the "
     "program get the environment that it leaves.",
     [](const Value& value, Launch& launch) { launch.setup = value.shellLine(); }},

    {"program", program, types::localPath,
     "The executable, built for the board. It is uploaded when it differs from the board's copy. A "
     "path inside `build.sync` stands for what the build makes there.",
     readProgram},
    {"boardProgram", program, types::boardPath,
     "The path of a program that is already on the board. A bare name that is not in `boardDir` "
     "is looked up on `PATH`. Together with `program`, it says where to upload that.",
     [](const Value& value, Launch& launch) { launch.boardProgram = value.boardPath(); }},
    {"libraries", program, types::words,
     "Patterns for your own shared libraries, such as `libmynode*`, if the program only hosts "
     "them. Other libraries' symbols then load on demand. See "
     "[Projects](projects.md#when-your-code-is-a-library).",
     [](const Value& value, Launch& launch) { launch.libraries = libraryPatternsIn(value); }},
    {"args", program, types::words,
     "The program's arguments. A string is split at spaces and quotes as a shell would split it. "
     "Nothing is expanded or redirected, and a `<`, `|`, `$` or the like outside quotes gets a "
     "warning.",
     [](const Value& value, Launch& launch) {
       launch.args = value.programArguments(launch.warnings);
     }},
    {"envFile", program, types::localPath,
     "A file of `NAME=value` lines for the program, as in `.env`. `export`, `unset NAME`, quotes "
     "and `#` comments work, and nothing is expanded. Any other line is skipped with a warning. "
     "`env` wins over it.",
     [](const Value& value, Launch& launch) {
       const std::string path =
           value.localFile("Name a file of NAME=value lines, or leave it out.");
       if (!path.empty()) launch.env = readEnvFile(path, launch.warnings);
     }},
    {"env", program, types::environment,
     "Environment variables for the program, not for the debugger. `null` unsets one.",
     [](const Value& value, Launch& launch) {
       for (const auto& [name, text] : value.environment()) launch.env[name] = text;
     }},
    {"cwd", program, types::boardPath,
     "The program's working folder. Default: `boardDir`. A folder of your project on this machine, "
     "such as `${workspaceFolder}/data`, means the matching one under `boardDir`, which cudap "
     "makes. If the board has that very path, it is used as it is.",
     [](const Value& value, Launch& launch) { launch.cwd = value.boardPath(); }},
    {"programCwd", program, types::boardPath,
     "The same as `cwd`, and wins over it. Use it in editors that need `cwd` to be a local folder.",
     [](const Value& value, Launch& launch) { launch.cwd = value.boardPath(); }},
    {"stdin", program, types::localOrBoardPath,
     "A file for the program's input, on this machine or else on the board. `/dev/null` gives it "
     "no input. By default, the program reads what you type. See "
     "[Debugging](debugging.md#the-programs-input).",
     [](const Value& value, Launch& launch) { launch.input = value.localOrBoardPath(); }},
    {"console", program, types::console,
     "`internalConsole` (default), or `integratedTerminal` for a real terminal in the editor.",
     [](const Value& value, Launch& launch) {
       launch.editorTerminal = value.choice({"internalConsole", "integratedTerminal"}) == 1;
     }},
    {"stopAtEntry", program, types::boolean,
     "Stops at `main` or, after attaching, at once. Default: `false`.",
     [](const Value& value, Launch& launch) { launch.stopAtEntry = value.boolean(); }},
    {"stopSignal", program, types::stopSignal,
     "The signal that the program gets when debugging ends for any reason: "
     "`SIGINT` (default), `SIGTERM`, `SIGHUP`, `SIGQUIT`, `SIGUSR1` or `SIGUSR2`. "
     "`SIGKILL` ends the program at once.",
     [](const Value& value, Launch& launch) { launch.stopSignal = value.signalName(); }},
    {"stopTimeout", program, types::seconds,
     "The seconds that the program has to end after `stopSignal`, before it is killed. Default: "
     "`2`.",
     [](const Value& value, Launch& launch) {
       if (value.present()) launch.stopTimeout = value.seconds(0);
     }},
    {"children", program, types::children,
     "Debugs the processes that the program starts, each in a session of its own. `true` takes "
     "your own programs and Python. A list has patterns for names or command lines, such as "
     "`talker` or `*train.py*`. The program may then be a script. See "
     "[Child processes](applications.md#child-processes).",
     [](const Value& value, Launch& launch) { launch.children = childrenIn(value); }},

    {"processId", attaching, types::processId,
     "The id of the process on the board, which keeps running afterwards. If no attribute names a "
     "process or a dump, the editor offers the board's processes.",
     [](const Value& value, Launch& launch) { launch.processId = value.processId(); }},
    {"processName", attaching, types::string,
     "The name of the process's executable or script. A text with a space or `=` in it matches a "
     "part of the command line. If several processes match, the editor asks, or the error lists "
     "them.",
     [](const Value& value, Launch& launch) { launch.processName = value.expanded(); }},
    {"waitFor", attaching, types::boolean,
     "Waits until a process matches `processName`. Default: `false`. See "
     "[Projects](projects.md#ros-2-with-colcon).",
     [](const Value& value, Launch& launch) {
       launch.waitFor = value.boolean();
       if (launch.waitFor && launch.processName.empty())
         value.refuse("has nothing to wait for", R"(Set "processName".)");
     }},
    {"parentSession", attaching, types::string,
     "With `processId`, this attaches to a child that `children` has found. cudap writes such a "
     "configuration itself, and the rest of the settings are the parent's.",
     [](const Value& value, Launch& launch) { launch.parentSession = value.string(); }},
    {"coreFile", attaching, types::localOrBoardPath,
     "A core dump of `program` or `boardProgram`, on this machine or else on the board. It is "
     "opened on the board, where its libraries are.",
     [](const Value& value, Launch& launch) { launch.coreFile = value.localOrBoardPath(); }},
    {"gpuCoreFile", attaching, types::localOrBoardPath,
     "A GPU core dump, on this machine or else on the board. Without `coreFile`, it needs no "
     "`program`. See [Debugging kernels](gpu.md#gpu-dumps).",
     [](const Value& value, Launch& launch) { launch.gpuCoreFile = value.localOrBoardPath(); }},

    {"debuggerOn", debugger, types::side,
     "Where gdb runs: `board` (default) or `host`, which is this machine. With `host`, only gdb's "
     "server runs on the board. That needs less memory there, but is slower over a network. "
     "See [Connecting](connecting.md#cuda-gdb-on-your-machine).",
     [](const Value& value, Launch& launch) {
       launch.debuggerOnHost = value.choice({"board", "host"}) == 1;
     }},
    {"debuggerPath", debugger, types::boardPath,
     "The debugger to use, which is a local path if the debugger is on the host. By default, "
     "cudap looks for `cuda-gdb` on `PATH`, in `$CUDA_HOME/bin`, in `/usr/local/cuda/bin` and in "
     "the newest `/usr/local/cuda-*/bin`. Failing that, it uses plain `gdb`, which debugs only "
     "host code.",
     [](const Value& value, Launch& launch) { launch.debuggerPath = value.boardPath(); }},
    {"useServer", debugger, types::boolean,
     "Runs the program under `cuda-gdbserver` or `gdbserver`, and not under the debugger itself. "
     "Default: `false`, unless `serverPath` is set or the debugger is on the host. See "
     "[Connecting](connecting.md#the-debug-server).",
     [](const Value& value, Launch& launch) { launch.useServer = value.boolean(); }},
    {"serverPath", debugger, types::boardPath,
     "The debug server to use. Default: the `cuda-gdbserver` or `gdbserver` beside the debugger. "
     "For a debugger on the host, it is looked for as the debugger would be.",
     [](const Value& value, Launch& launch) { launch.serverPath = value.boardPath(); }},
    {"sourceMap", debugger, types::pathMap,
     "`{ \"folder at build time\": \"local folder\" }`, for a program that was built elsewhere.",
     [](const Value& value, Launch& launch) { launch.sourceMap = value.sourceMap(); }},
    {"autoResume", debugger, types::autoResume,
     "Resumes the stops that you did not ask for, and finishes the step. Default: `true`. An "
     "object adds your own `rules` and `interruptAfterSeconds`. See "
     "[Debugging](debugging.md#your-own-rules).",
     [](const Value& value, Launch& launch) { launch.autoResume = value.autoResume(); }},
    {"justMyCode", debugger, types::boolean,
     "Steps end only in your own code, which is whatever is not under a system or toolkit folder. "
     "Default: `true`. See [Debugging](debugging.md#just-your-code).",
     [](const Value& value, Launch& launch) {
       launch.userCode.only = !value.present() || value.boolean();
     }},
    {"libraryCode", debugger, types::words,
     "Patterns for more source files and folders that are not your code, such as `third_party` or "
     "`*.pb.cc`.",
     [](const Value& value, Launch& launch) {
       launch.userCode.excluded = libraryPatternsIn(value);
     }},
    {"userCode", debugger, types::words,
     "Patterns for source files and folders that are your code wherever they are, such as "
     "`/usr/local/include/mylib`. They win over `libraryCode`.",
     [](const Value& value, Launch& launch) {
       launch.userCode.included = libraryPatternsIn(value);
     }},
    {"stayInThread", debugger, types::boolean,
     "During a step, other threads pass over the breakpoint at which you stopped. Default: "
     "`true`. See [Debugging](debugging.md#steps-and-other-threads).",
     [](const Value& value, Launch& launch) {
       launch.stayInThread = !value.present() || value.boolean();
     }},
    {"breakOnLaunch", debugger, types::boolean,
     "Stops at the start of each of the program's kernels. Default: `false`.",
     [](const Value& value, Launch& launch) { launch.breakOnLaunch = value.boolean(); }},
    {"onAPIError", debugger, types::apiErrors,
     "What cuda-gdb does when a CUDA API call fails: `hide`, `ignore` (warn and go on) or `stop`. "
     "Default: cuda-gdb's own.",
     [](const Value& value, Launch& launch) {
       const std::vector<std::string> choices = {"hide", "ignore", "stop"};
       launch.onApiError = choices[value.choice(choices)];
     }},
    {"initCommands", debugger, types::words,
     "gdb commands, which run as one script before the program is loaded. An error fails the "
     "launch. `.gdbinit` files are not read. `set env` and `unset env` win over `env` and "
     "`envFile`, while `args` and `cwd` win over `set args` and `set cwd`. A setting that cannot "
     "reach the program gets a warning.",
     [](const Value& value, Launch& launch) { launch.initCommands = value.lines(); }},
    {"visualizerFile", debugger, types::localPaths,
     "One or several [Natvis files](values.md#your-own-types), which say how your types are shown. "
     "They need no Python.",
     readVisualizers},
    {"printers", debugger, types::localPaths,
     "One or several files of [Python pretty printers](values.md#python-printers) on this machine. "
     "They are loaded before `initCommands` if the debugger has a Python that works.",
     readPrinters},
    {"logFile", debugger, types::localPath,
     "A file for a log of DAP, MI and SSH activity, with times. Only you can read it. The values "
     "of `env` and the answers to prompts are left out.",
     [](const Value& value, Launch& launch) { launch.logFile = value.localPath(); }},
});

}  // namespace

std::span<const Attribute> attributes() { return table; }

}  // namespace cudap::config
