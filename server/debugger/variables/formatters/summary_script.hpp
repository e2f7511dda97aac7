#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/debugger/variables/formatters/inspector.hpp"

namespace cudap::debugger {

/// Writes the gdb commands that print a value on one line. gdb then follows the pointers itself, so
/// a summary costs one query, needs no Python, and calls no function. `finishSummary` completes the
/// text that they print.
///
/// The work is bounded, whatever the memory holds: a summary shows a few items, a few levels deep.
class SummaryScript {
 public:
  /// Writes branches of which gdb runs the first whose condition holds.
  class Branches {
   public:
    explicit Branches(SummaryScript& script) : script_(script) {}

    /// Starts the next branch, and returns false if none can be reached. An empty condition holds.
    bool add(const std::string& condition);
    /// Ends the last branch. The next one then starts a new choice.
    void end();

   private:
    SummaryScript& script_;
    int open_ = 0;
    bool isComplete_ = false;
  };

  /// A string is cut after `textLimit` characters. `isDecimal` says that about gdb's output radix.
  SummaryScript(Inspector& inspector, int textLimit, bool isDecimal = true)
      : inspector_(inspector), textLimit_(textLimit), isDecimal_(isDecimal) {}

  void text(std::string_view literal);
  /// Prints a whole number with a conversion of `printf`, in one command with the text around it.
  void number(std::string_view conversion, const std::string& expression);
  void command(const std::string& line);
  void value(const Object& object, int depth = 0);
  void parts(const std::vector<Part>& parts, const Object& owner, int depth);
  /// Prints the elements of an array. The element has a placeholder for each of the sizes.
  void array(const Object& element, const std::vector<std::string>& sizes, int depth,
             bool contiguous = false);

  /// Says that the caller has tested whether the outermost object is constructed.
  void skipRootCheck() { checksRoot_ = false; }

  std::vector<std::string> takeLines();
  /// Whether it differs from what gdb would print by itself.
  [[nodiscard]] bool usesFormatter() const { return usesFormatter_; }
  /// Whether its expressions mean the same in C, if those of the object do.
  [[nodiscard]] bool isPlainC() const { return isPlainC_; }

 private:
  /// Puts the address of an item in a variable, since gdb is slow to parse the casts that lead to
  /// it.
  Object bound(Object object);
  /// An array may be in a GPU thread's registers, or in gdb alone.
  [[nodiscard]] bool isInMemory(const Object& sequence) const;
  void scalar(const Object& object);
  void string(const Object& pointer);
  void formatted(const Object& object, const Formatter& formatter, int depth);
  void members(const Object& object, int depth);
  void items(const Object& owner, const Formatter& formatter, int depth);
  /// Prints a small matrix of a fixed size with one command. Returns false if it is not one.
  bool fixedMatrix(const Object& element, const std::vector<std::string>& sizes);
  /// Prints numbers that follow each other in memory with one command.
  void numbers(const Object& element, const std::string& count);
  void dimension(const Object& element, const std::vector<std::string>& sizes, std::size_t number,
                 int depth, bool contiguous);
  void linked(const ChildRule& rule, int depth);
  [[nodiscard]] std::string variable(std::string_view name) const;

  Inspector& inspector_;
  int textLimit_;
  bool isDecimal_;
  std::vector<std::string> lines_;
  /// The text that has no command yet, for `echo` and for `printf`, and the arguments of that.
  std::string asEcho_;
  std::string asFormat_;
  std::string arguments_;
  /// How many loops are open.
  int level_ = 0;
  bool checksRoot_ = true;
  bool usesFormatter_ = false;
  bool isPlainC_ = true;
};

/// Turns what a script has printed into the text for the editor.
std::string finishSummary(std::string_view printed);

inline constexpr std::string_view notConstructed = "<not constructed, or damaged>";

}  // namespace cudap::debugger
