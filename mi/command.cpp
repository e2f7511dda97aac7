#include "mi/command.hpp"

#include <stdexcept>

namespace cudap::mi {
namespace {

void refuseNul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::invalid_argument("gdb cannot take text with a NUL character in it.");
  }
}

void requireOneLine(std::string_view text) {
  refuseNul(text);
  if (text.find_first_of("\r\n") != std::string_view::npos) {
    throw std::invalid_argument("gdb cannot take a path or setting with a line break in it.");
  }
}

/// Only line breaks become escapes, so text without them also suits the file commands.
std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '\n') {
      result += "\\n";
    } else if (c == '\r') {
      result += "\\r";
    } else {
      if (c == '"' || c == '\\') result += '\\';
      result += c;
    }
  }
  return result + '"';
}

}  // namespace

Command::Command(std::string_view operation, std::string_view words) : operation_(operation) {
  if (!words.empty()) word(words);
}

Command Command::console(std::string_view line) {
  return Command("-interpreter-exec", "console").argument(line);
}

Command Command::evaluate(std::string_view expression) {
  return Command("-data-evaluate-expression").argument(expression);
}

Command Command::set(std::string_view setting, std::string_view value) {
  requireOneLine(value);
  return Command("-gdb-set", setting).word(value);
}

Command Command::loadProgram(std::string_view path) {
  requireOneLine(path);
  return Command("-file-exec-and-symbols", quoted(path));
}

Command& Command::word(std::string_view constant) {
  arguments_ += ' ';
  arguments_ += constant;
  return *this;
}

Command& Command::argument(std::string_view text) {
  refuseNul(text);
  return word(quoted(text));
}

Command& Command::argument(std::int64_t number) { return word(std::to_string(number)); }

Command Command::inThread(int thread) const {
  Command selected = *this;
  selected.operation_ += " --thread " + std::to_string(thread);
  return selected;
}

Command Command::inFrame(int thread, int frame) const {
  Command selected = inThread(thread);
  selected.operation_ += " --frame " + std::to_string(frame);
  return selected;
}

}  // namespace cudap::mi
