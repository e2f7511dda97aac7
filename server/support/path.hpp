#pragma once

#include <compare>
#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace cudap {

enum class Side { Board, Host };

/// A path as UTF-8 text with forward slashes. No member looks at a disk.
///
/// A BoardPath follows Linux's rules, wherever cudap runs. A HostPath follows this machine's, so on
/// Windows it can start with a drive or a server, and takes backslashes too. Only a HostPath can be
/// given to std::filesystem, and neither converts to the other: a SourceMap does that.
template <Side side>
class Path {
 public:
  Path() = default;
  Path(std::string text);
  Path(const char* text) : Path(std::string(text)) {}
  explicit Path(std::string_view text) : Path(std::string(text)) {}
  template <std::same_as<std::filesystem::path> File>
  Path(const File& file) requires(side == Side::Host) : Path(file.string()) {}
  template <Side other>
  Path(const Path<other>&) requires(other != side) = delete;

  [[nodiscard]] const std::string& string() const { return text_; }
  operator const std::string&() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  void clear() { text_.clear(); }

  /// On Windows, a host path that starts with a slash but has no drive is neither of these.
  [[nodiscard]] bool isAbsolute() const;
  [[nodiscard]] bool isRelative() const { return root().empty(); }
  [[nodiscard]] bool isRoot() const { return !empty() && root().size() == text_.size(); }
  [[nodiscard]] std::string_view root() const;
  /// Returns the names after the root, with `.` and `..` as they are.
  [[nodiscard]] std::vector<std::string> names() const;

  /// The name is empty after a final slash. The extension has its dot.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string stem() const;
  [[nodiscard]] std::string extension() const;
  /// A root is its own parent, and a single name has an empty one.
  [[nodiscard]] Path parent() const;
  /// Removes `.`, `..` and doubled slashes as far as the text allows. A final slash stays.
  [[nodiscard]] Path normal() const;
  /// Returns the way from the folder to this path, "." for the folder itself, and no value if this
  /// lies outside. Both are made normal first.
  [[nodiscard]] std::optional<std::string> within(const Path& folder) const;

  /// A path with a root replaces this one.
  Path operator/(const std::string& more) const;
  template <Side other>
  Path operator/(const Path<other>&) const requires(other != side) = delete;

  /// Returns the spelling for the editor and the user.
  [[nodiscard]] std::string native() const requires(side == Side::Host);
  [[nodiscard]] std::filesystem::path file() const requires(side == Side::Host);
  operator std::filesystem::path() const requires(side == Side::Host) { return file(); }

  friend bool operator==(const Path&, const Path&) = default;
  friend auto operator<=>(const Path&, const Path&) = default;

 private:
  std::string text_;
};

using BoardPath = Path<Side::Board>;
using HostPath = Path<Side::Host>;

/// Expands a leading `~`, and starts a relative path in cudap's working folder.
HostPath absoluteHostPath(const std::string& typed);

}  // namespace cudap

template <cudap::Side side>
struct fmt::formatter<cudap::Path<side>> : fmt::formatter<fmt::string_view> {
  template <class Context>
  auto format(const cudap::Path<side>& path, Context& context) const {
    if constexpr (side == cudap::Side::Host) {
      return fmt::formatter<fmt::string_view>::format(path.native(), context);
    } else {
      return fmt::formatter<fmt::string_view>::format(path.string(), context);
    }
  }
};
