#pragma once

#include <string>
#include <string_view>

namespace cudap {

/// Removes a terminal's escape sequences, such as colours, from text that comes in any pieces.
class AnsiFilter {
 public:
  std::string feed(std::string_view text);

 private:
  /// ECMA-48 has the forms. A command string, such as a title or a link, ends at BEL or ESC.
  enum class State { Text, Escape, ControlSequence, CommandString };
  State state_ = State::Text;
};

}  // namespace cudap
