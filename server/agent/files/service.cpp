#include "server/agent/files/service.hpp"

#include <csignal>
#include <filesystem>

#include <sys/file.h>
#include <unistd.h>

#include "server/agent/files/downloads.hpp"
#include "server/agent/files/edits.hpp"
#include "server/agent/files/paths.hpp"
#include "server/agent/files/process_list.hpp"
#include "server/agent/files/project_folder.hpp"
#include "server/agent/files/records.hpp"

namespace cudap::agent {
namespace {

class FileService {
 public:
  FileService(Client& client, const RunFolder& runFolder)
      : client_(client), runFolder_(runFolder) {}
  FileService(const FileService&) = delete;
  ~FileService() {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  void run() try {
    for (;;) {
      std::vector<Fields> request;
      for (Fields call; fieldAt(call = client_.receive(), 0) != "done";)
        request.push_back(std::move(call));
      for (const Fields& call : request) carryOut(fieldAt(call, 0), fieldsFrom(call, 1));
      client_.send({"done"});
      client_.flush();
    }
  } catch (const ClientGone&) {
    if (project_) project_->keepPartialFiles();
  }

 private:
  void carryOut(const std::string& call, const Fields& arguments) {
    const std::string& first = fieldAt(arguments, 0);
    const std::string& second = fieldAt(arguments, 1);
    if (call == "open_project") {  // FOLDER LAUNCH_KIND
      project_.emplace(client_, first, second);
    } else if (call == "make_project_folder") {  // FOLDER
      makeProjectFolder(first);
    } else if (call == "lock_program") {  // FOLDER PATH [LOCAL_STAMP]
      lockProgram(resolve(first, variable("HOME")), second, fieldAt(arguments, 2));
    } else if (call == "receive") {  // DRAFT PATH
      receive(first, second);
    } else if (call == "copy_agent") {  // PATH
      std::filesystem::copy_file(runFolder_.agent(), first,
                                 std::filesystem::copy_options::skip_existing);
    } else if (call == "identify") {  // PATH...
      for (const std::string& path : arguments) client_.send({"identity", identityOf(path)});
    } else if (call == "send") {  // PATH OFFSET SIZE
      sendFile(client_, first, static_cast<std::uint64_t>(numberAt(arguments, 1)),
               static_cast<std::uint64_t>(numberAt(arguments, 2)));
    } else if (call == "list_files") {  // FOLDER...
      for (const std::string& folder : arguments) listFiles(client_, folder);
    } else if (call == "list_processes") {  // [WORD_TO_WAIT_FOR]
      if (!first.empty()) awaitProcessChange(first, seenProcesses_);
      listProcesses(client_);
    } else if (!(project_ ? project_->carryOut(call, arguments) : carryOutEdit(call, arguments))) {
      throw ProtocolError("the call " + call + " is unknown");
    }
  }

  /// Keeps other launches from replacing the file until the service ends, and sends its stamp. With
  /// a local stamp, it does so only if a record says that the file is a copy of that version.
  void lockProgram(const std::string& folder, const std::string& program,
                   const std::string& localStamp) {
    const std::string path = resolve(program, folder);
    const std::optional<struct stat> status = fileStatus(path);
    if (!status) return;
    const std::string stamp = stampOf(*status);
    bool wanted = localStamp.empty();
    std::error_code absent;
    if (!wanted) {
      findRecorded(stateFolderOf(std::filesystem::canonical(folder, absent)), {stamp},
                   [&](const std::string& /*record*/, const std::string& line) {
                     wanted = wanted || fieldAt(split(line, '\t'), 1) == localStamp;
                   });
    }
    if (!wanted) return;
    program_ = tryOpen(path);
    const bool locked = program_ && tryLock(program_, LOCK_SH);
    // Another launch may have replaced the file before the lock was taken.
    const std::optional<struct stat> now = fileStatus(path);
    if (locked && now && stampOf(*now) == stamp) {
      client_.say("locked", stamp);
    } else {
      program_.close();
    }
  }

  /// Receives one file as `draft`, and renames it. That also leaves a running copy intact.
  void receive(const std::string& draft, const std::string& path) {
    draft_ = draft;
    makePrivateFolders(std::filesystem::path(path).parent_path());
    if (!Staging(client_).receive("")) throw std::runtime_error("it arrived damaged");
    checked(::rename(draft.c_str(), path.c_str()), path);
  }

  Client& client_;
  const RunFolder& runFolder_;
  std::optional<ProjectFolder> project_;
  Descriptor program_;
  std::string draft_;
  std::string seenProcesses_;
};

}  // namespace

int serveFiles(const RunFolder& folder) {
  // The service ends at the end of its input, where it can remove what it has half written.
  for (const int signal : {SIGPIPE, SIGTERM, SIGXFSZ}) std::signal(signal, SIG_IGN);
  Client client;
  try {
    FileService(client, folder).run();
  } catch (const std::exception& error) {
    client.send({"error", error.what()});
    client.flush();
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

}  // namespace cudap::agent
