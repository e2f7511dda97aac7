#include "server/board/files/upload.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "server/agent/protocol/content_hash.hpp"
#include "server/board/files/delta.hpp"
#include "server/board/files/local_file.hpp"
#include "server/board/files/upload_cache.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/async/when_all.hpp"

namespace cudap::board {
namespace {

Error changedWhileCopied(const HostPath& localPath) {
  return {Error::Kind::Configuration, fmt::format("{} changed while it was copied.", localPath),
          "Launch again once nothing writes to it."};
}

std::string linkTargetOf(const HostPath& localPath) {
  std::error_code error;
  std::string target = std::filesystem::read_symlink(localPath, error).string();
  if (error) throw changedWhileCopied(localPath);
  return target;
}

/// Reads the files, and makes the messages. It hashes the very bytes that it sends.
class UploadWriter {
 public:
  struct Batch {
    std::string messages;
    /// So many of the local files' bytes have been dealt with for it, and are there in all.
    std::uint64_t done = 0;
    std::uint64_t total = 0;
    bool last = false;
  };

  explicit UploadWriter(std::vector<Upload> uploads) : uploads_(std::move(uploads)) {}

  Batch nextBatch() {
    if (total_ == 0) total_ = totalSize();
    batch_ = {"", 0, total_};
    // What the board already has makes next to no messages, so a batch can cover much of that.
    while (batch_.messages.size() < agent::pieceSize / 4 && batch_.done < 8 * agent::pieceSize &&
           hashes_.size() < uploads_.size()) {
      const Upload& upload = uploads_[hashes_.size()];
      file_ ? continueFile(upload) : begin(upload);
    }
    batch_.last = hashes_.size() == uploads_.size();
    if (batch_.last) add({"finish"});
    return std::move(batch_);
  }

  [[nodiscard]] const std::vector<std::string>& hashes() const { return hashes_; }

 private:
  /// Each upload counts as this many bytes besides its own, so that empty ones show progress too.
  static constexpr std::uint64_t overhead = 1024;

  struct OpenFile {
    explicit OpenFile(const Upload& upload) : reader(upload.localPath) {}
    LocalFileReader reader;
    std::optional<LocalFileReader> base;
    agent::ContentHash hash;
    std::uint64_t offset = 0;
    std::uint64_t arrived = 0;
  };

  [[nodiscard]] std::uint64_t totalSize() const {
    std::uint64_t total = 0;
    for (const Upload& upload : uploads_) {
      std::error_code gone;
      const std::uintmax_t size = std::filesystem::file_size(upload.localPath, gone);
      total += overhead + (gone || upload.kind != FileKind::File ? 0 : size);
    }
    return total;
  }

  void add(const agent::Fields& message) { batch_.messages += agent::packMessage(message); }

  void begin(const Upload& upload) {
    batch_.done += overhead;
    const std::string mode = std::to_string(upload.mode);
    if (upload.kind == FileKind::Folder) {
      add({"folder", upload.path, mode});
      hashes_.emplace_back();
    } else if (upload.kind == FileKind::Link) {
      const std::string target = linkTargetOf(upload.localPath);
      add({"link", upload.path, target});
      hashes_.push_back(agent::ContentHash().add(target).hex());
    } else {
      OpenFile& file = file_.emplace(upload);
      if (upload.arrived <= file.reader.size()) file.arrived = upload.arrived;
      openBase(upload);
      add({"file", upload.path, mode, file.base ? upload.basePath : "", upload.key,
           file.arrived > 0 ? "yes" : ""});
    }
  }

  void openBase(const Upload& upload) {
    std::optional<LocalFileReader>& base = file_->base;
    std::error_code absent;
    if (!upload.baseHash.empty() &&
        std::filesystem::is_regular_file(cachedUpload(upload.baseHash), absent))
      base.emplace(cachedUpload(upload.baseHash));
    const agent::BaseReader readBase = [&base](std::uint64_t offset, std::size_t size) {
      return base->readAt(offset, size);
    };
    encoder_.begin(readBase, base ? base->size() : 0, file_->arrived);
  }

  void continueFile(const Upload& upload) {
    OpenFile& file = *file_;
    const bool isThere = file.offset < file.arrived;
    const std::uint64_t end = isThere ? file.arrived : file.reader.size();
    const std::size_t count = std::min<std::uint64_t>(end - file.offset, agent::pieceSize);
    const std::string bytes = file.reader.readAt(file.offset, count);
    if (bytes.size() != count) throw changedWhileCopied(upload.localPath);
    file.hash.add(bytes);
    if (!isThere && count > 0) add(encoder_.encode(bytes).message());
    file.offset += count;
    batch_.done += count;
    if (file.offset < file.reader.size()) return;
    hashes_.push_back(file.hash.hex());
    add({"end", hashes_.back()});
    file_.reset();
  }

  std::vector<Upload> uploads_;
  std::uint64_t total_ = 0;
  std::vector<std::string> hashes_;
  DeltaEncoder encoder_;
  std::optional<OpenFile> file_;
  Batch batch_;
};

Task<> sendBatches(transport::Process& service, std::shared_ptr<UploadWriter> writer,
                   ProgressHook progress) {
  const std::function<UploadWriter::Batch()> nextBatch = [writer] { return writer->nextBatch(); };
  UploadWriter::Batch batch = co_await runBlocking(nextBatch);
  ProgressMeter meter(batch.total, std::move(progress));
  for (bool taken = true; taken;) {
    meter.add(batch.done);
    std::string messages = std::move(batch.messages);
    if (batch.last) {
      co_await service.write(std::move(messages));
      break;
    }
    // The next batch is made while this one is on its way.
    co_await whenAll(assignTo(taken, service.write(std::move(messages))),
                     assignTo(batch, runBlocking(nextBatch)));
  }
}

}  // namespace

Task<std::vector<std::string>> sendUploads(transport::Process& service, std::vector<Upload> uploads,
                                           ProgressHook progress) {
  const auto writer = std::make_shared<UploadWriter>(std::move(uploads));
  try {
    co_await sendBatches(service, writer, std::move(progress));
  } catch (const Error&) {
    service.close();
    throw;
  }
  co_return writer->hashes();
}

std::string hashOfLocal(FileKind kind, const HostPath& localPath) {
  agent::ContentHash hash;
  if (kind == FileKind::Link) return hash.add(linkTargetOf(localPath)).hex();
  constexpr std::size_t blockSize = std::size_t{64} << 10;
  LocalFileReader file(localPath);
  for (std::uint64_t offset = 0; offset < file.size(); offset += blockSize)
    hash.add(file.readAt(offset, blockSize));
  return hash.hex();
}

}  // namespace cudap::board
