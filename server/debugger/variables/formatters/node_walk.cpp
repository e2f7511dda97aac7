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
  step_ = isTree_ ? fmt::format(
                        "{0} ? ({1}[{2}] = (long) {3}, {2}++, {3} = {5}, 2) : {2} ? ({4} = "
                        "(__typeof__({3})) {1}[--{2}], {3} = {6}, 1) : 0",
                        exists_, stack_, top_, next_, node_, of(items.left, next_),
                        of(items.right, node_))
                  : fmt::format("{0} ? ({2} = {1}, {1} = {3}, 1) : 0", exists_, next_, node_,
                                of(items.next, node_));
}

std::string NodeWalk::prepare() {
  std::string zeros = "0L";
  for (int i = 1; i < maxTreeDepth; ++i) zeros += ",0L";
  return "set var $cudap_zeros = {" + zeros + "}";
}

std::string NodeWalk::start() const {
  return fmt::format("set var {0} = {1}, {2} = {0}, {3} = 0, {4} = 0{5}", next_, head_, node_, top_,
                     found_, isTree_ ? fmt::format(", {} = $cudap_zeros", stack_) : "");
}

std::vector<std::string> NodeWalk::advance(const std::string& count) const {
  // gdb parses a loop's condition only once, so all the work is in that.
  if (count == "1") return {fmt::format("while ({} = ({})) == 2", found_, step_), "end"};
  return {"set var $cudap_left = " + count,
          fmt::format("while $cudap_left > 0 ? ({0} = ({1}), $cudap_left -= {0} == 1, {0}) : 0",
                      found_, step_),
          "end"};
}

std::vector<std::string> NodeWalk::loop(const std::string& condition,
                                        const std::string& counter) const {
  const std::string head = fmt::format("while {0} ? ({1} = ({2}), {3} += {1} == 1, {1}) : 0",
                                       condition, found_, step_, counter);
  if (!isTree_) return {head};
  return {head, fmt::format("if {} == 1", found_)};
}

std::vector<std::string> NodeWalk::printPlace() const {
  return {fmt::format(R"(printf "set var {0} = (__typeof__({0})) %#lx, {1} = %d", (long) {0}, {1})",
                      next_, top_),
          "set var $cudap_left = 0",
          fmt::format("while $cudap_left < {}", top_),
          fmt::format(R"(printf ", {0}[%d] = %#lx", $cudap_left, {0}[$cudap_left])", stack_),
          "set var $cudap_left++",
          "end"};
}

}  // namespace cudap::debugger
