#include "server/debugger/cuda/inspection/warp_scope.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/support/async/when_all.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// Returns the level in `theirs` of the call that is at `level` in `ours`. That is the one with the
/// same functions from the kernel inwards.
std::optional<int> sameCallIn(const std::vector<mi::Frame>& theirs,
                              const std::vector<mi::Frame>& ours, int level) {
  const std::ptrdiff_t depth = std::ssize(ours) - level;
  if (depth < 1 || std::ssize(theirs) < depth) return std::nullopt;
  const bool same =
      std::equal(ours.rbegin(), ours.rbegin() + depth, theirs.rbegin(),
                 [](const mi::Frame& a, const mi::Frame& b) { return a.function == b.function; });
  return same ? std::optional(static_cast<int>(std::ssize(theirs) - depth)) : std::nullopt;
}

std::vector<Dim3> warpAround(const Dim3& thread, const Kernel& kernel) {
  const auto [width, height, depth] = kernel.blockDim;
  const int first = kernel.flatIndexOf(thread) / lanesInWarp * lanesInWarp;
  std::vector<Dim3> threads;
  for (int i = first; i < std::min(first + lanesInWarp, width * height * depth); ++i)
    threads.push_back({i % width, i / width % height, i / width / height});
  return threads;
}

std::string summaryOfLanes(const std::vector<std::string>& values) {
  if (values.empty()) return "{...}";
  if (std::ranges::count(values, values.front()) == std::ssize(values))
    return fmt::format("{} in {}", values.front(), counted(std::ssize(values), "lane"));
  return fmt::format("{}", fmt::join(values, ", "));
}

Task<> fillLane(ValueReader& values, ValueNode& node) {
  std::vector<ValueNode> one(1, node);
  one = co_await values.fillValues(*node.context, std::move(one));
  node = one.front();
}

}  // namespace

const mi::Local* WarpScope::LaneFrame::find(const std::string& name) const {
  const auto found = std::ranges::find(locals, name, &mi::Local::name);
  return found == locals.end() ? nullptr : &*found;
}

Task<std::vector<WarpScope::LaneFrame>> WarpScope::laneFrames(Context context) {
  const Query stack = queries::topFrames();
  const Context top = cache_.top(*context.gpu);
  cache_.requireCurrent(context);
  const Reply ours = cache_.ask(top, stack);
  const Reply table = cache_.ask(top, Query{lanesQuery()});
  // These are sent before the lanes are known, which saves round trips. A warp is 32 consecutive
  // threads, and the level differs only in lanes that have diverged.
  for (const Dim3& thread :
       warpAround(context.gpu->thread, kernelIn(cache_.gpu().kernels(), context.gpu->kernel))) {
    Context theirs = context;
    theirs.gpu->thread = thread;
    cache_.ask(theirs, {stack, queries::localTypes()});
  }
  co_await ours.arrival();
  co_await table.success();

  std::vector<LaneFrame> lanes;
  std::vector<Reply> stacks;
  for (const Lane& lane : lanesOf(table.results())) {
    Context theirs = context;
    theirs.gpu->thread = lane.thread;
    lanes.push_back({lane.number, theirs});
    stacks.push_back(cache_.ask(theirs, stack));
  }
  std::vector<std::pair<LaneFrame*, Reply>> listings;
  for (const Reply& reply : stacks) co_await reply.arrival();
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const std::optional<int> level =
        sameCallIn(mi::framesOf(stacks[i].results()), mi::framesOf(ours.results()), context.frame);
    if (!level) {
      lanes[i].context.reset();
      continue;
    }
    lanes[i].context->frame = *level;
    listings.emplace_back(&lanes[i], cache_.ask(*lanes[i].context, queries::localTypes()));
  }
  for (const auto& [lane, reply] : listings) {
    co_await reply.arrival();
    lane->locals = mi::localsOf(reply.results());
  }
  co_return lanes;
}

Task<std::vector<ValueNode>> WarpScope::locals(Context context) {
  const std::vector<LaneFrame> lanes = co_await laneFrames(context);
  const Reply own = cache_.ask(context, queries::localTypes());
  co_await own.success();
  std::vector<ValueNode> nodes;
  std::set<std::string> seen;
  for (const mi::Local& local : mi::localsOf(own.results())) {
    if (!seen.insert(local.name).second) continue;
    std::vector<std::string> values;
    for (const LaneFrame& lane : lanes) {
      const mi::Local* theirs = lane.find(local.name);
      if (theirs != nullptr && theirs->value) values.push_back(*theirs->value);
    }
    nodes.push_back({.name = local.name,
                     .type = asCxxType(local.type),
                     .value = summaryOfLanes(values),
                     .hasChildren = true,
                     .branch = GpuTreeNode{GpuTreeNode::Kind::ValueInLanes}});
  }
  co_return nodes;
}

Task<std::vector<ValueNode>> WarpScope::acrossLanes(Context context, std::string name,
                                                    Style style) {
  const std::vector<LaneFrame> lanes = co_await laneFrames(context);
  std::vector<ValueNode> nodes;
  for (const LaneFrame& lane : lanes) {
    ValueNode& node = nodes.emplace_back(
        ValueNode{.name = fmt::format("[{}]", lane.lane), .style = style, .context = lane.context});
    const mi::Local* local = lane.find(name);
    if (local == nullptr) {
      node.value = lane.context ? "<not in scope>" : "<not in this call>";
      continue;
    }
    node.expression = name;
    node.type = local->type;
    if (style.radix == Radix::Natural) node.value = local->value.value_or("");
  }
  // The lanes are read together, so that they share each round trip.
  std::vector<Task<>> reads;
  for (ValueNode& node : nodes) {
    if (!node.expression.empty()) reads.push_back(fillLane(values_, node));
  }
  co_await whenAll(std::move(reads));
  co_return nodes;
}

}  // namespace cudap::debugger
