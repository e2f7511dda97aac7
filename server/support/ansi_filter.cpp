#include "server/support/ansi_filter.hpp"

namespace cudap {

std::string AnsiFilter::feed(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    const bool isPrintable = c >= ' ' && c <= '~';
    if (c == '\033') {
      state_ = State::Escape;
    } else if (state_ == State::CommandString && c != '\n') {
      if (c == '\a') state_ = State::Text;
    } else if (state_ == State::Text || !isPrintable) {
      // A sequence that is never finished must not swallow the text after it.
      state_ = State::Text;
      plain += c;
    } else if (state_ == State::ControlSequence) {
      if (c >= '@') state_ = State::Text;
    } else if (c >= '0') {
      state_ = c == '[' ? State::ControlSequence : c == ']' ? State::CommandString : State::Text;
    }
  }
  return plain;
}

}  // namespace cudap
