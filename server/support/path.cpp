#include "server/support/path.hpp"

#include <algorithm>

#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap {

template <Side side>
Path<side>::Path(std::string text)
    : text_(side == Side::Host ? transport::genericSpelling(std::move(text)) : std::move(text)) {}

template <Side side>
bool Path<side>::isAbsolute() const {
  const bool needsDrive = side == Side::Host && transport::hostSystem == transport::System::Windows;
  return root().size() > (needsDrive ? 1 : 0);
}

template <Side side>
std::string_view Path<side>::root() const {
  const std::size_t boardRoot = text_.starts_with('/') ? 1 : 0;
  return std::string_view(text_).substr(
      0, side == Side::Host ? transport::rootLengthOf(text_) : boardRoot);
}

template <Side side>
std::vector<std::string> Path<side>::names() const {
  std::vector<std::string> all;
  for (std::string_view rest = std::string_view(text_).substr(root().size()); !rest.empty();) {
    if (const std::string_view one = takeField(rest, '/'); !one.empty()) all.emplace_back(one);
  }
  return all;
}

template <Side side>
std::string Path<side>::name() const {
  return text_.substr(std::max(text_.rfind('/') + 1, root().size()));
}

template <Side side>
std::string Path<side>::stem() const {
  const std::string whole = name();
  return whole.substr(0, whole.size() - extension().size());
}

template <Side side>
std::string Path<side>::extension() const {
  const std::string whole = name();
  const std::size_t dot = whole.rfind('.');
  return dot == 0 || dot == std::string::npos || whole == ".." ? "" : whole.substr(dot);
}

template <Side side>
Path<side> Path<side>::parent() const {
  std::size_t end = text_.size() - name().size();
  while (end > root().size() && text_[end - 1] == '/') --end;
  return text_.substr(0, end);
}

template <Side side>
Path<side> Path<side>::normal() const {
  if (empty()) return {};
  std::vector<std::string> kept;
  for (std::string& one : names()) {
    if (one == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (one != "." && (one != ".." || isRelative())) {
      kept.push_back(std::move(one));
    }
  }
  std::string text(root());
  for (const std::string& one : kept) text.append(one).push_back('/');
  const std::string last = name();
  const bool isFolder = last.empty() || last == "." || last == "..";
  if (!kept.empty() && (!isFolder || kept.back() == "..")) text.pop_back();
  return text.empty() ? "." : text;
}

template <Side side>
std::optional<std::string> Path<side>::within(const Path& folder) const {
  const auto same = [](std::string_view first, std::string_view second) {
    return side == Side::Host ? transport::isSameFileName(first, second) : first == second;
  };
  std::vector<std::string> own = normal().names();
  std::vector<std::string> above = folder.normal().names();
  std::erase(own, ".");
  std::erase(above, ".");
  const auto [rest, unmatched] = std::ranges::mismatch(own, above, same);
  if (!same(root(), folder.root()) || unmatched != above.end()) return std::nullopt;
  if (rest == own.end()) return ".";
  if (*rest == "..") return std::nullopt;
  std::string way = *rest;
  for (auto next = rest + 1; next != own.end(); ++next) way.append("/").append(*next);
  return way;
}

template <Side side>
Path<side> Path<side>::operator/(const std::string& more) const {
  Path next = more;
  if (empty() || !next.isRelative()) return next;
  return text_ + (text_.ends_with('/') ? "" : "/") + next.text_;
}

template <Side side>
std::string Path<side>::native() const requires(side == Side::Host) {
  return transport::nativeSpelling(text_);
}

template <Side side>
std::filesystem::path Path<side>::file() const requires(side == Side::Host) {
  return transport::fileSystemPath(text_);
}

template class Path<Side::Board>;
template class Path<Side::Host>;

HostPath absoluteHostPath(const std::string& typed) {
  const HostPath path = transport::expandHome(typed);
  return path.isAbsolute() ? path : HostPath(std::filesystem::absolute(path.file()));
}

}  // namespace cudap
