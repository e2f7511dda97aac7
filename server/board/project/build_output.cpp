#include "server/board/project/build_output.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "server/support/text.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

bool isDigitAt(std::string_view text, std::size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
}

/// Returns 0 unless a number that fits an int starts there.
int numberAt(std::string_view text, std::size_t at) {
  int number = 0;
  if (isDigitAt(text, at)) std::from_chars(text.data() + at, text.data() + text.size(), number);
  return number;
}

}  // namespace

BuildMessage BuildOutput::read(std::string_view line) {
  // These lines are like "make[1]: Entering directory '/a/b'" and "ninja: Entering directory
  // `build'".
  constexpr std::string_view entering = ": Entering directory ";
  if (const std::size_t at = line.find(entering);
      at != std::string_view::npos && line.ends_with('\'')) {
    const std::string_view quoted = line.substr(at + entering.size());
    folders_.push_front(BoardPath(folders_.back()) /
                        std::string(quoted.substr(1, quoted.size() - 2)));
  }
  if (contains(line, ": Leaving directory ") && folders_.size() > 1) folders_.pop_front();

  // A location is like "a.cpp:3:7: error", or nvcc's "a.cu(3): error". Its path may have spaces,
  // and words may come before it.
  std::size_t end = line.find_first_of(":(");
  for (int tries = 0; end != std::string_view::npos && tries < 8;
       end = line.find_first_of(":(", end + 1), ++tries) {
    const int number = numberAt(line, end + 1);
    if (number == 0) continue;
    for (std::size_t start = 0; start < std::min<std::size_t>(end, 200); ++start) {
      if (start > 0 && line[start - 1] != ' ') continue;
      const HostPath file = localFile(std::string(line.substr(start, end - start)));
      if (file.empty()) continue;
      std::string rest(line.substr(end + 1));
      const std::size_t close = rest.find_first_not_of("0123456789");
      const char after = close == std::string::npos ? '\0' : rest[close];
      const int column = after == ':' ? numberAt(rest, close + 1) : 0;
      if (line[end] == '(' && after == ')') rest.erase(close, 1);
      return {std::string(line.substr(0, start)).append(file.native()).append(":").append(rest),
              file, number, column};
    }
  }
  return {std::string(line)};
}

HostPath BuildOutput::localFile(const std::string& path) const {
  for (const std::string& folder : folders_) {
    HostPath local = sourceMap_.toLocal(BoardPath(folder) / path);
    if (std::error_code absent; local.isAbsolute() && fs::is_regular_file(local, absent))
      return local;
  }
  return {};
}

}  // namespace cudap::board
