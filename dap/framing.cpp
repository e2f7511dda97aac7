#include "dap/framing.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cudap::dap {
namespace {

constexpr std::string_view lineEnd = "\r\n";
constexpr std::string_view headerEnd = "\r\n\r\n";

[[noreturn]] void refuseHeader(const std::string& cause) {
  throw FramingError(cause +
                     " A DAP message starts with \"Content-Length: <bytes>\" and an empty line, "
                     "each ended by CR LF.");
}

std::size_t parseLength(std::string_view value, std::size_t maxSize) {
  value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
  value = value.substr(0, value.find_last_not_of(" \t") + 1);
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), length);
  if (error == std::errc::invalid_argument || end != value.data() + value.size()) {
    refuseHeader("The Content-Length \"" + std::string(value) + "\" is not a number.");
  }
  if (error != std::errc() || length > maxSize) {
    throw FramingError("A message of " + std::string(value) +
                       " bytes is over the limit of 16 MiB. Send less in one request.");
  }
  return length;
}

std::size_t contentLength(std::string_view header, std::size_t maxSize) {
  constexpr std::string_view name = "content-length:";
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  while (!header.empty()) {
    const std::string_view line = header.substr(0, header.find(lineEnd));
    if (std::ranges::equal(line.substr(0, name.size()), name, {}, lower)) {
      return parseLength(line.substr(name.size()), maxSize);
    }
    header.remove_prefix(std::min(line.size() + lineEnd.size(), header.size()));
  }
  refuseHeader("A message has no Content-Length.");
}

}  // namespace

void Framer::feed(std::string_view chunk) {
  buffer_.erase(0, consumed_);
  consumed_ = 0;
  buffer_ += chunk;
}

std::optional<std::string> Framer::next() {
  if (!bodySize_) {
    const std::string_view window = std::string_view(buffer_).substr(consumed_, maxHeaderSize);
    const std::size_t end = window.find(headerEnd);
    if (window.find('{') < end) refuseHeader("A message has no header.");
    if (end == std::string_view::npos) {
      if (window.size() == maxHeaderSize) refuseHeader("A message's header does not end.");
      return std::nullopt;
    }
    bodySize_ = contentLength(window.substr(0, end), maxSize_);
    consumed_ += end + headerEnd.size();
  }
  if (buffer_.size() - consumed_ < *bodySize_) return std::nullopt;
  std::string body = buffer_.substr(consumed_, *bodySize_);
  consumed_ += body.size();
  bodySize_.reset();
  return body;
}

std::string frame(std::string_view body) {
  std::string message = "Content-Length: " + std::to_string(body.size());
  message += headerEnd;
  message += body;
  return message;
}

}  // namespace cudap::dap
