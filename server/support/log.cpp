#include "server/support/log.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap {

void Log::open(const std::string& path) {
  if (!std::exchange(buffering_, false)) return;
  const std::string earlier = std::exchange(buffered_, {});
  if (path.empty()) return;
  file_ = transport::createPrivateFile(path);
  if (!file_) {
    throw Error(Error::Kind::Configuration,
                fmt::format("Cannot write the log {}: {}.", path, std::strerror(errno)),
                "Set \"logFile\" to a file in a folder that exists and is yours.");
  }
  file_ << earlier << std::flush;
}

void Log::write(std::string_view topic, std::string_view text) {
  if (!enabled()) return;
  constexpr std::size_t maxBuffered = std::size_t{1} << 20;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  for (const std::string_view line : linesOf(text)) {
    const std::string entry = fmt::format("{:9.4f} {:<4} {}\n", elapsed.count(), topic, line);
    if (copy_) copy_(entry);
    if (!buffering_) {
      file_ << entry;
    } else if (buffered_.size() < maxBuffered) {
      buffered_ += entry;
    }
  }
  if (!buffering_) file_.flush();
}

}  // namespace cudap
