#pragma once

#include <string>
#include <vector>

#include "server/debugger/variables/formatters/formatter.hpp"

namespace cudap::debugger {

/// Writes the gdb commands that walk a list, or a tree in order. The walk runs within gdb, so it
/// costs no round trip for each node. Its state is in convenience variables, which have `level` in
/// their names so that walks can be nested. Most of a short walk's time goes into parsing the names
/// of those, so each is used as seldom as it can be.
class NodeWalk {
 public:
  /// A tree that is deeper than this is not walked to its end.
  static constexpr int maxTreeDepth = 128;

  NodeWalk(const ChildRule& items, int level);

  /// Returns the command that defines the empty stack, which gdb must have run once.
  static std::string prepare();

  [[nodiscard]] std::string start() const;
  /// Moves on by so many nodes.
  [[nodiscard]] std::vector<std::string> advance(const std::string& count) const;
  /// Opens a loop over the nodes, which counts the variable `left` down and ends at 0. Every line
  /// that this returns needs an `end`.
  [[nodiscard]] std::vector<std::string> loop(const std::string& left) const;
  /// Returns an expression for whether a node follows.
  [[nodiscard]] std::string hasMore() const {
    return isTree_ ? "(" + top_ + " || " + exists_ + ")" : exists_;
  }
  /// After `advance`, these say whether there was such a node, and which it is.
  [[nodiscard]] const std::string& found() const { return found_; }
  [[nodiscard]] const std::string& node() const { return node_; }
  /// Prints a command that brings a started walk to the present place.
  [[nodiscard]] std::vector<std::string> printPlace() const;

 private:
  /// Returns an expression that gives 1 at a node, 2 on the way to one, and 0 at the end. At a node
  /// it also counts the variable `left` down, if that is given.
  [[nodiscard]] std::string step(const std::string& left = {}) const;

  std::string head_;
  bool isTree_;
  std::string node_;
  std::string next_;
  std::string stack_;
  std::string top_;
  std::string found_;
  std::string exists_;
  /// The left child of `next_`, and the right child or the successor of `node_`.
  std::string below_;
  std::string after_;
};

}  // namespace cudap::debugger
