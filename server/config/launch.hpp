#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/config/auto_resume.hpp"
#include "server/config/natvis.hpp"
#include "server/config/source_map.hpp"
#include "server/support/path.hpp"

namespace cudap::config {

struct BoardAddress {
  std::string user;
  std::string host;
  std::optional<int> port;

  bool operator==(const BoardAddress&) const = default;
};

/// A file of this machine or, failing that, of the board.
struct LocalOrBoardPath {
  std::string path;
  bool local = false;

  bool operator==(const LocalOrBoardPath&) const = default;
};

enum class Mode { Launch, Attach, CoreDump };

/// An entry with no value unsets the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// A console or MI command that runs once the program is loaded.
struct SetupCommand {
  std::string text;
  bool ignoreFailure = false;

  bool operator==(const SetupCommand&) const = default;
};

/// A file of Python pretty printers on this machine.
struct PrinterFile {
  HostPath path;
  /// Its name beside gdb, which no other of them has.
  std::string name;
  std::string text;

  bool operator==(const PrinterFile&) const = default;
};

struct Build {
  /// This local folder is copied to the board. It is empty if the command runs on this machine.
  HostPath sync;
  std::string command;
  /// `sync` leaves out what these patterns match, as with .gitignore.
  std::vector<std::string> exclude = {};
  /// make builds everything again when a file whose name matches one of these has changed.
  std::vector<std::string> rebuildOn = {};

  bool operator==(const Build&) const = default;
};

/// A file or a folder to copy.
struct Deployment {
  HostPath local;
  BoardPath board;

  bool operator==(const Deployment&) const = default;
};

/// The board's counterpart of a folder of the project on this machine.
struct ProjectFolderMatch {
  /// This is empty if there is no counterpart.
  BoardPath path;
  /// Whether this machine has the folder, so that the board's may be made.
  bool existsHere = false;

  bool operator==(const ProjectFolderMatch&) const = default;
};

/// How long the board waits for a silent cudap, by the program's state.
struct ReconnectSeconds {
  int running = 60;
  int stopped = 1800;

  bool operator==(const ReconnectSeconds&) const = default;
};

/// Which code is the user's. Each pattern names source files or their folders.
struct UserCode {
  /// Whether steps pass through the rest.
  bool only = true;
  std::vector<std::string> included;
  std::vector<std::string> excluded;

  bool operator==(const UserCode&) const = default;
};

/// Which descendants of the launched program get a session of their own.
struct Children {
  bool followed = false;
  /// Without patterns, the user's own programs and Python match.
  std::vector<std::string> patterns;

  bool operator==(const Children&) const = default;
};

struct Container {
  std::string name;
  /// This is `docker`, or the command to use in its place.
  std::vector<std::string> runtime = {"docker"};

  bool operator==(const Container&) const = default;
};

/// A launch configuration that `parseLaunch` has checked. attributes.cpp says what each member
/// means. It is a plain value: a run works on its own copy, to whose `env` and `sourceMap` the
/// board adds.
///
/// Paths on this machine are absolute. Paths on the board are as typed, since only the board knows
/// its home folder. An empty path was not given.
struct Launch {
  Mode mode = Mode::Launch;
  /// Whether the program runs by itself, with no debugger.
  bool noDebug = false;

  std::optional<BoardAddress> board;
  HostPath sshConfig;
  HostPath identityFile;
  std::string passwordCommand;
  bool prompts = false;
  ReconnectSeconds reconnectSeconds;
  /// Whether the debugger and the program run as root.
  bool sudo = false;

  std::optional<Container> container;

  Build build;
  std::vector<Deployment> deploy;
  std::string setup;

  HostPath program;
  std::vector<std::string> libraries;
  BoardPath boardDir;
  BoardPath boardProgram;
  std::vector<std::string> args;
  Environment env;
  /// This is a folder of the board, or one of the project on this machine.
  std::string cwd;
  /// This stands for `cwd`, unless the board has that very folder.
  ProjectFolderMatch projectCwd;
  LocalOrBoardPath input;
  bool editorTerminal = false;
  bool stopAtEntry = false;
  /// The name has no "SIG" in front.
  std::string stopSignal = "INT";
  std::chrono::milliseconds stopTimeout{2000};
  Children children;

  /// The id is 0 if the process is to be found by name, or chosen by the user.
  int processId = 0;
  std::string processName;
  bool waitFor = false;
  /// If that process is a child that waits for its session, this is where its parent's listens.
  std::string parentSession;
  LocalOrBoardPath coreFile;
  LocalOrBoardPath gpuCoreFile;

  bool debuggerOnHost = false;
  std::string debuggerPath;
  std::vector<std::string> debuggerArgs;
  Environment debuggerEnv;
  std::optional<bool> useServer;
  BoardPath serverPath;
  SourceMap sourceMap;
  AutoResume autoResume;
  UserCode userCode;
  bool stayInThread = true;
  bool breakOnLaunch = false;
  std::string onApiError;
  std::vector<std::string> initCommands;
  std::vector<SetupCommand> setupCommands;
  std::vector<natvis::Type> visualizers;
  std::vector<PrinterFile> printers;
  HostPath logFile;

  /// These tell the user how the configuration was understood.
  std::vector<std::string> warnings;

  /// Whether the program sees other files than cudap does.
  [[nodiscard]] bool isRemote() const { return board || container; }
  /// A running process names its own executable, and a GPU dump holds its kernels.
  [[nodiscard]] bool needsProgram() const { return mode == Mode::Launch || !coreFile.path.empty(); }
  /// Whether gdb and the program are on different machines.
  [[nodiscard]] bool debugsFromHost() const {
    return debuggerOnHost && isRemote() && mode != Mode::CoreDump && !noDebug;
  }
  /// Whether gdb reaches the program through a debug server.
  [[nodiscard]] bool usesServer() const {
    return mode != Mode::CoreDump && !noDebug &&
           useServer.value_or(debuggerOnHost || !serverPath.empty());
  }
  [[nodiscard]] bool debugsChildren() const { return children.followed && !noDebug; }

  bool operator==(const Launch&) const = default;
};

}  // namespace cudap::config
