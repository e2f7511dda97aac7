#include "server/board/files/file_transfer.hpp"

#include <fmt/core.h>

#include "server/board/files/local_file.hpp"
#include "server/board/files/remote_file_reader.hpp"
#include "server/board/files/upload.hpp"

namespace cudap::board {

Task<> upload(AgentClient& agent, HostPath localPath, BoardPath boardPath, unsigned mode,
              ProgressHook progress) {
  const std::string draft = fmt::format("{}/.cudap-{}.part", boardPath.parent(), agent.token());
  FileService files(agent);
  files.setFailure(fmt::format("Cannot write {} on the board", boardPath), makeRoomOnBoard);
  files.queue({"receive", draft, boardPath});
  co_await files.sendRequest();
  std::vector<Upload> one(1, Upload{draft, FileKind::File, mode, localPath});
  co_await sendUploads(files.process(), std::move(one), std::move(progress));
  co_await files.next();
}

Task<bool> download(AgentClient& agent, BoardPath boardPath, HostPath localPath,
                    ProgressHook progress) {
  RemoteFileReader reader(agent);
  const std::vector<std::string> paths(1, boardPath);
  const std::vector<BoardFile> found = co_await reader.stat(paths);
  if (found.front().identity.empty()) co_return false;

  LocalFileWriter file(localPath, localPath.string() + ".part");
  ProgressMeter meter(found.front().size, progress);
  const RemoteFileReader::Sink store = [&](std::string bytes) {
    meter.add(bytes.size());
    return file.write(std::move(bytes));
  };
  co_await reader.request(found);
  co_await reader.receive(found.front(), store);
  co_await file.commit();
  co_return true;
}

}  // namespace cudap::board
