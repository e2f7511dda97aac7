#include "server/debugger/variables/formatters/node_walk.hpp"

#include <fmt/core.h>

#include "server/debugger/variables/expression.hpp"

namespace cudap::debugger {

NodeWalk::NodeWalk(const ChildRule& items, int level)
    : head_(items.head),
      isTree_(items.kind == ChildRule::Kind::TreeItems),
      node_(fmt::format("$cudap_at{}", level)),
      next_(fmt::format("$cudap_next{}", level)),
      stack_(fmt::format("$cudap_stack{}", level)),
      top_(fmt::format("$cudap_top{}", level)),
      found_(fmt::format("$cudap_found{}", level)) {
  const auto of = [](const std::string& text, const std::string& variable) {
    return asOperand(withName(text, placeholder::node, variable));
  };
  exists_ = items.nodeCondition.empty()
                ? next_
                : fmt::format("({} ? {} : 0)", next_, of(items.nodeCondition, next_));
  below_ = isTree_ ? of(items.left, next_) : "";
  after_ = of(isTree_ ? items.right : items.next, node_);
}

std::string NodeWalk::step(const std::string& left) const {
  const std::string arrive =
      fmt::format("{} = {}, {}1", next_, after_, left.empty() ? "" : left + "--, ");
  if (!isTree_) return fmt::format("({} ? ({} = {}, {}) : 0)", exists_, node_, next_, arrive);
  return fmt::format(
      "({0} ? ({1}[{2}] = (long) {3}, {2}++, {3} = {5}, 2) : {2} ? ({4} = (__typeof__({3})) "
      "{1}[--{2}], {6}) : 0)",
      exists_, stack_, top_, next_, node_, below_, arrive);
}

std::string NodeWalk::prepare() {
  std::string zeros = "0L";
  for (int i = 1; i < maxTreeDepth; ++i) zeros += ",0L";
  return "set var $cudap_zeros = {" + zeros + "}";
}

std::string NodeWalk::start() const {
  const std::string stack = fmt::format(", {} = $cudap_zeros, {} = 0", stack_, top_);
  return fmt::format("set var {} = {}{}", next_, head_, isTree_ ? stack : "");
}

std::vector<std::string> NodeWalk::advance(const std::string& count) const {
  // gdb parses a loop's condition only once, so all the work is in that.
  if (count == "1") return {fmt::format("while ({} = {}) == 2", found_, step()), "end"};
  return {"set var $cudap_left = " + count,
          fmt::format("while $cudap_left > 0 ? {} : 0", step("$cudap_left")), "end"};
}

std::vector<std::string> NodeWalk::loop(const std::string& left) const {
  if (!isTree_) return {fmt::format("while {} ? {} : 0", left, step(left))};
  return {fmt::format("while {} ? ({} = {}) : 0", left, found_, step(left)),
          fmt::format("if {} == 1", found_)};
}

std::vector<std::string> NodeWalk::printPlace() const {
  const std::string next =
      fmt::format(R"(printf "set var {0} = (__typeof__({0})) %#lx", (long) {0})", next_);
  if (!isTree_) return {next};
  return {next,
          fmt::format(R"(printf ", {0} = %d", {0})", top_),
          "set var $cudap_left = 0",
          fmt::format("while $cudap_left < {}", top_),
          fmt::format(R"(printf ", {0}[%d] = %#lx", $cudap_left, {0}[$cudap_left])", stack_),
          "set var $cudap_left++",
          "end"};
}

}  // namespace cudap::debugger
