#include "server/board/files/library_cache.hpp"

#include <fmt/core.h>

#include "server/board/files/local_file.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "transport/crypto.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days unusedEntryLifetime{30};
constexpr std::chrono::seconds progressInterval{2};

double megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / 1e6; }

constexpr const char* cacheFix =
    "Free some space, or point XDG_CACHE_HOME at a folder that you can write to.";

Error cacheFailure(const fs::filesystem_error& error) {
  return {Error::Kind::Board,
          fmt::format("Cannot keep the board's libraries in {}: {}.", error.path1().string(),
                      error.code().message()),
          cacheFix};
}

void removeOldEntries(const fs::path& store) {
  const auto now = fs::file_time_type::clock::now();
  for (const fs::directory_entry& entry : fs::directory_iterator(store)) {
    // Another run may be removing them too. A partial file that is still being written is recent.
    std::error_code gone;
    const auto used = entry.last_write_time(gone);
    const bool partial = entry.path().extension() == ".part";
    if (!gone && now - used > (partial ? std::chrono::hours(1) : unusedEntryLifetime))
      fs::remove_all(entry, gone);
  }
}

}  // namespace

std::optional<fs::path> createPathInSysroot(const fs::path& sysroot, const BoardPath& boardPath) {
  if (boardPath.string().find('\0') != std::string::npos) return std::nullopt;
  // Every folder in the path is created, since the kernel enters one even to leave it by "..".
  fs::path inside = sysroot;
  int depth = 0;
  for (const std::string& part : boardPath.parent().names()) {
    if (part == ".") continue;
    depth += part == ".." ? -1 : 1;
    inside = part == ".." ? inside.parent_path() : inside / part;
    if (depth < 0 || fs::is_symlink(inside)) return std::nullopt;
    fs::create_directory(inside);
  }
  const std::string name = boardPath.name();
  return name.empty() || name == "." || name == ".." ? std::nullopt : std::optional(inside / name);
}

void LibraryCache::Folders::create() const try {
  fs::create_directories(store);
  // The board may let only some accounts read these files.
  fs::permissions(store, fs::perms::owner_all);
  fs::create_directory(sysroot);
  createPathInSysroot(sysroot, cwd / "file");
  removeOldEntries(store);
} catch (const fs::filesystem_error& error) {
  throw cacheFailure(error);
}

fs::path LibraryCache::Folders::entryOf(const BoardFile& file) const {
  const BoardPath path = file.path;
  const std::string key = transport::Sha256().add(path.string() + '\n' + file.identity).finish();
  // The file keeps its name, because cuda-gdb recognises the driver by that.
  return store / transport::toHex(key).substr(0, 32) / path.name();
}

std::vector<BoardFile> LibraryCache::Folders::missing(std::vector<BoardFile> files) const {
  std::erase_if(files, [this](const BoardFile& file) {
    std::error_code absent;
    return fs::file_size(entryOf(file), absent) == file.size;
  });
  return files;
}

void LibraryCache::Folders::linkIntoSysroot(const std::vector<BoardFile>& files) const try {
  for (const BoardFile& file : files) {
    const fs::path entry = entryOf(file);
    fs::last_write_time(entry.parent_path(), fs::file_time_type::clock::now());
    const std::optional<fs::path> link = createPathInSysroot(sysroot, file.path);
    if (!link) continue;
    fs::remove(*link);
    fs::create_symlink(entry, *link);
  }
} catch (const fs::filesystem_error& error) {
  throw cacheFailure(error);
}

Task<> LibraryCache::open(AgentClient& agent, std::string sysroot, std::string cwd) {
  token_ = agent.token();
  folders_ = {(cacheFolder() / "libraries").file(), sysroot, cwd};
  const std::function<void()> create = [folders = folders_] { folders.create(); };
  co_await runBlocking(create);
  reader_.emplace(agent);
}

Task<> LibraryCache::provide(std::vector<std::string> paths) {
  for (std::string& path : paths) path = folders_.cwd / path;
  std::vector<BoardFile> files = co_await reader_->stat(std::move(paths));
  std::erase_if(files, [](const BoardFile& file) { return file.identity.empty(); });
  const std::function<std::vector<BoardFile>()> findMissing = [folders = folders_, files] {
    return folders.missing(files);
  };
  const std::vector<BoardFile> missing = co_await runBlocking(findMissing);
  if (!missing.empty()) co_await fetch(missing);
  const std::function<void()> link = [folders = folders_, files] {
    folders.linkIntoSysroot(files);
  };
  co_await runBlocking(link);
}

Task<> LibraryCache::fetch(std::vector<BoardFile> files) {
  std::uint64_t total = 0;
  for (const BoardFile& file : files) total += file.size;
  const std::string first = BoardPath(files.front().path).name();
  notice_(fmt::format("Fetching {}{} from the board ({:.1f} MB).", first,
                      files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "",
                      megabytes(total)));
  co_await reader_->request(files);

  std::uint64_t received = 0;
  Clock::time_point lastNotice = Clock::now();
  for (const BoardFile& file : files) {
    LocalFileWriter copy(folders_.entryOf(file), folders_.store / (token_ + ".part"), cacheFix);
    const RemoteFileReader::Sink store = [&](std::string bytes) {
      received += bytes.size();
      if (Clock::now() - lastNotice >= progressInterval) {
        lastNotice = Clock::now();
        notice_(fmt::format("Fetched {:.1f} of {:.1f} MB.", megabytes(received), megabytes(total)));
      }
      return copy.write(std::move(bytes));
    };
    co_await reader_->receive(file, store);
    co_await copy.commit();
  }
}

}  // namespace cudap::board
