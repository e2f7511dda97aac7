#include "server/board/files/upload_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "server/agent/protocol/content_hash.hpp"
#include "server/board/files/local_file.hpp"
#include "server/support/async/blocking.hpp"
#include "transport/crypto.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t minCachedSize = 64 << 10;
constexpr std::uint64_t maxCacheSize = std::uint64_t{2} << 30;

HostPath uploadsFolder() { return cacheFolder() / "uploads"; }

void removeOldUploads() {
  std::error_code gone;
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newestFirst;
  for (const fs::directory_entry& entry : fs::directory_iterator(uploadsFolder().file(), gone))
    newestFirst.emplace(entry.last_write_time(gone), entry);
  std::uint64_t total = 0;
  for (const auto& [time, entry] : newestFirst) {
    // Another run may still be writing a draft, but then that is recent.
    const bool isDraft = entry.path().extension() == ".part";
    const std::chrono::hours lifetime(isDraft ? 1 : 30 * 24);
    const std::uintmax_t size = entry.file_size(gone);
    if (gone) continue;
    if (!isDraft) total += size;
    if (fs::file_time_type::clock::now() - time > lifetime || (!isDraft && total > maxCacheSize))
      fs::remove(entry, gone);
  }
}

/// Returns whether the copy is whole and has the file's hash.
bool copyTo(const HostPath& draft, const UploadCache::File& file) {
  LocalFileReader source(file.localPath);
  std::ofstream copy = transport::createPrivateFile(draft);
  agent::ContentHash hash;
  for (std::uint64_t offset = 0; offset < source.size() && copy; offset += fileChunkSize) {
    const std::string bytes = source.readAt(offset, fileChunkSize);
    hash.add(bytes);
    copy << bytes;
  }
  copy.close();
  return copy && hash.hex() == file.hash;
}

/// Returns whether the cache has grown.
bool store(const UploadCache::File& file) {
  std::error_code failed;
  const std::uintmax_t size = fs::file_size(file.localPath, failed);
  if (failed || size < minCachedSize || size > maxCacheSize) return false;
  fs::create_directories(uploadsFolder(), failed);
  fs::permissions(uploadsFolder(), fs::perms::owner_all, failed);
  // The copy must not take the last of this machine's disk.
  if (failed || fs::space(uploadsFolder(), failed).available < 4 * size) return false;
  const HostPath draft = uploadsFolder() / (transport::toHex(transport::randomBytes(8)) + ".part");
  if (copyTo(draft, file)) fs::rename(draft, cachedUpload(file.hash), failed);
  return !fs::remove(draft, failed);
}

}  // namespace

HostPath cachedUpload(const std::string& hash) {
  // The hash comes from a record on the board, and must not lead out of the folder.
  return uploadsFolder() / HostPath(hash).name();
}

void UploadCache::keep(std::vector<File> files) {
  ++pending_;
  tasks_.spawn(copyInBackground(std::move(files)));
}

Task<> UploadCache::copyInBackground(std::vector<File> files) {
  std::function<void()> copy = [files = std::move(files)] {
    try {
      if (std::ranges::count_if(files, store) > 0) removeOldUploads();
    } catch (const std::exception&) {
      return;
    }
  };
  // The thread goes on after the limit, for as long as cudap does.
  co_await runOnThread(std::move(copy), std::chrono::seconds(5));
  --pending_;
  copied_.notify();
}

Task<> UploadCache::drain() {
  return copied_.until([this] { return pending_ == 0; });
}

}  // namespace cudap::board
