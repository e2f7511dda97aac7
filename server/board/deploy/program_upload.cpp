#include "server/board/deploy/program_upload.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "server/board/deploy/transfer.hpp"
#include "server/board/files/board_form.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/text.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

FileTree treeOfProgram(const HostPath& localPath, const std::string& localStamp,
                       const BoardPath& boardPath) {
  // Every launch that uploads a program to this path shares the one record.
  FileTree tree{localPath.parent(), boardPath.parent(), digestOf(boardPath.string())};
  tree.localName = localPath.name();
  std::error_code gone;
  tree.entries[boardPath.name()] = {
      FileKind::File, localStamp,
      boardFormOf(localPath, fs::status(localPath, gone), fs::file_size(localPath, gone)).size,
      programMode(localPath)};
  return tree;
}

/// Returns the hash that a record has for the file with that stamp, or an empty string.
std::string recordedHashOf(FileSession::Reply& reply, const std::string& stamp) {
  for (std::string_view line : reply["recorded"]) {
    takeField(line);
    const auto entry = parseRecordLine(line);
    if (entry && entry->second.board == stamp && !entry->second.hash.empty() &&
        entry->second.state != RecordEntry::State::Changed)
      return entry->second.hash;
  }
  return "";
}

/// `boardHash` is filled in if it is empty.
Task<bool> hasSameContents(FileSession& session, const FileTree& tree, std::string name,
                           std::string& boardHash) {
  if (boardHash.empty()) {
    session.queue({"hash", name});
    FileSession::Reply reply = co_await session.send();
    boardHash = hashesIn(reply)[name];
  }
  const std::function<std::string()> hash = [path = tree.localPath(name)] {
    return hashOfLocal(FileKind::File, path);
  };
  const std::string localHash = co_await runBlocking(hash);
  co_return localHash == boardHash;
}

Task<std::string> replaceProgram(FileSession& session, const FileTree& tree,
                                 ProgressHook progress) {
  const auto& [name, local] = *tree.entries.begin();
  session.queue({"enter", tree.boardRoot});
  session.queue({"reserve", name});
  session.queue({"inspect", name});
  session.queue({"list_partial", tree.record});
  FileSession::Reply reply = co_await session.send();
  const std::map<std::string, FileStatus> onBoard = statusesIn(reply);
  const bool isCudaps = ownersIn(reply).contains(name);

  SyncPlan plan;
  bool same = false;
  if (const auto old = onBoard.find(name); old != onBoard.end()) {
    const auto& [kind, stamp] = old->second;
    std::string& hash = plan.baseHashes[name] = recordedHashOf(reply, stamp);
    // The program may only have been touched, or another launch may just have uploaded it.
    if (kind == FileKind::File && sizeIn(stamp) == local.size && (modeIn(stamp) & 0100) != 0)
      same = co_await hasSameContents(session, tree, name, hash);
    if (same) {
      const auto state = isCudaps ? RecordEntry::State::Written : RecordEntry::State::Found;
      plan.record[name] = RecordEntry{state, local.stamp, stamp, hash};
    } else if (!session.value("in_use").empty()) {
      co_return "";
    } else if (!isCudaps) {
      plan.backups.insert(name);
    }
  }
  if (!same) {
    plan.copies[name] = local.mode;
    session.notice(fmt::format("Uploading {} to the board.", tree.localName));
  }
  Transfer transfer(session, tree, plan, onBoard);
  co_await transfer.stage(partialFilesIn(reply), std::move(progress));
  // A launch from another `boardDir` has put its program there.
  if (transfer.sawChange()) co_return "";
  session.queue({"unreserve"});
  co_await transfer.commit("program", /*removeFormat1=*/false);
  co_return plan.record.at(name)->board;
}

}  // namespace

Task<std::string> uploadProgram(FileSession& session, HostPath localPath, std::string localStamp,
                                BoardPath boardPath, ProgressHook progress) {
  const std::function<FileTree()> describe = [=] {
    return treeOfProgram(localPath, localStamp, boardPath);
  };
  const FileTree tree = co_await runBlocking(describe);
  session.setFailure(fmt::format("Cannot write {} on the board", boardPath));
  co_return co_await replaceProgram(session, tree, std::move(progress));
}

unsigned programMode(const HostPath& localPath) {
  std::error_code gone;
  const unsigned mode = boardFormOf(localPath, fs::status(localPath, gone), 0).mode & 0777;
  return mode | 0700 | ((mode & 0044) >> 2);
}

}  // namespace cudap::board
