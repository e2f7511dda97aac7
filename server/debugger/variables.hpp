#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mi/views.hpp"
#include "server/debugger/handles.hpp"
#include "server/debugger/model.hpp"
#include "server/debugger/snapshot.hpp"

namespace cudap::debugger {

/// Locals, expressions and what is inside them, all read through the snapshot.
class Variables {
 public:
  /// An array with more elements than this is shown as ranges, unless a page is asked for.
  static constexpr int mostUnpaged = 1000;
  static constexpr int largestPage = 10'000;

  explicit Variables(Snapshot& snapshot) : snapshot_(snapshot) {}

  /// A handle to the frame's arguments and locals.
  int locals(const Context& context);
  Task<std::vector<Variable>> children(int handle, Page page);
  /// Nothing if the expression would change the program.
  Task<std::optional<Variable>> read(Context context, std::string expression, bool recurring);

  void forget() { nodes_.clear(); }

 private:
  struct Range {
    int start = 0;
    int count = 0;
  };

  struct Node {
    Context context;
    /// The queries that bring its variable object into being. None for a frame's locals.
    std::vector<Query> lineage;
    /// Known beforehand for all but a root.
    std::optional<mi::VariableObject> object;
    /// Set where it stands for part of an array.
    std::optional<Range> range;
  };

  Task<std::vector<Variable>> listLocals(Context context);
  Task<std::vector<Variable>> listMembers(Node node, Page page);
  Task<std::vector<Variable>> listElements(Node node, Page page);
  /// One by one, because listing any of an array's children makes gdb build them all.
  Task<std::vector<Node>> pickElements(Node array, Range range);
  std::vector<Variable> rangesOf(const Node& node, Range range);
  Task<std::vector<Variable>> present(std::vector<Node> nodes);
  Variable shown(const Node& node, const std::string& value);

  /// Asks for the node's lineage and these, and returns the replies to these once they are in.
  Task<std::vector<Reply>> ask(Node node, std::vector<mi::Command> commands);
  Node root(const Context& context, const std::string& expression, bool recurring);
  static std::vector<Node> childNodes(const Node& parent, const std::vector<mi::Command>& listedBy,
                                      const Reply& reply);

  Snapshot& snapshot_;
  Handles<Node> nodes_;
};

}  // namespace cudap::debugger
