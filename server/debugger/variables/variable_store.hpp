#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/breakpoints/model.hpp"
#include "server/debugger/cuda/inspection/warp_scope.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/startup.hpp"
#include "server/debugger/handles.hpp"
#include "server/debugger/memory/model.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/expressions/rewriter.hpp"
#include "server/debugger/variables/model.hpp"
#include "server/debugger/variables/scope_reader.hpp"

namespace cudap::debugger {

/// Holds the tree of variables that the editor knows, by handles and by names within those. The
/// handles are valid until the next stop.
class VariableStore {
 public:
  VariableStore(GdbClient& gdb, StopCache& cache, Formatters& formatters, EventSink& sink)
      : cache_(cache),
        formatters_(formatters),
        scopes_(gdb, cache),
        values_(cache, formatters, sink),
        warp_(cache, values_) {}

  void setFeatures(const GdbFeatures& features);
  /// Makes cudap replace `threadIdx` and the other built-ins, for a gdb that does not know them.
  void substituteBuiltIns() { substitutesBuiltIns_ = true; }
  /// Ends the last stop's handles. `returned` is gdb's name for the value that a function has just
  /// returned, if any.
  void reset(const std::string& returned, const Context& returnedIn);
  void onAsyncRecord(const mi::Record& record) { scopes_.onAsyncRecord(record); }

  std::vector<Scope> scopes(const Context& context);
  Task<std::vector<Variable>> children(int handle, Page page);
  [[nodiscard]] Context contextOf(int handle) const { return parents_.at(handle).context; }
  /// The text may end in formats such as `,x`. Returns nothing if the expression would change the
  /// program.
  Task<std::optional<Variable>> read(Context context, std::string text, EvaluateContext purpose,
                                     bool hex);
  /// Evaluates an expression that may change the program.
  Task<Variable> run(Context context, std::string text, bool hex);

  Task<Variable> assignChild(int handle, std::string name, std::string value, bool hex);
  Task<Variable> assign(Context context, std::string expression, std::string value, bool hex);

  Task<Watchable> watchableChild(int handle, std::string name);
  Task<Watchable> watchable(Context context, std::string expression);

  /// Resolves a Variable's `memory`, or an address in hex or decimal.
  Task<Address> addressOf(std::string memory);
  Task<Address> addressOf(Context context, std::string expression);
  /// Returns an array, a container, or a pointer with a count, whose sequence is evenly spaced.
  Task<ValueNode> bufferOf(Context context, std::string text);

 private:
  /// A handle stands for one of these: a scope, or a value that has children.
  struct Parent {
    enum class Kind { Locals, Globals, Registers, MoreRegisters, BuiltIns, Warp, Gpu, Value };
    Context context;
    Kind kind = Kind::Value;
    ValueNode node = {};
    /// The radix that the user wrote, as in `,x`.
    Radix radix = Radix::Natural;
    /// Whether it is in a lane that the editor does not evaluate in, so that no expression leads to
    /// it.
    bool inOtherLane = false;
  };
  struct LValue {
    Context context;
    std::string expression;
    /// Whether it is a user's expression, such as `v[0]`.
    bool needsRewrite = false;
  };

  Task<std::vector<ValueNode>> list(Parent parent, Page page);
  Task<std::vector<ValueNode>> listScope(Parent parent, Style style);
  Task<std::vector<ValueNode>> listGpuChildren(Parent parent);
  /// Splits off the formats, and rewrites the rest so that gdb can evaluate it. Throws if an index
  /// is out of range.
  Task<FormattedExpression> parseExpression(Context context, std::string text, bool recurring);
  Task<RewrittenExpression> rewriteForGdb(Context context, std::string expression, bool recurring);
  /// Evaluates an expression that may change the program. With `toHistory`, gdb keeps the result in
  /// its value history.
  Task<Reply> change(Context context, std::string expression, bool toHistory);

  Task<ValueNode> child(Parent parent, std::string name, bool hex);
  Task<ValueNode> asArray(Context context, ValueNode pointer, int count);
  Variable toVariable(const Parent& parent, const ValueNode& node);

  StopCache& cache_;
  Formatters& formatters_;
  ScopeReader scopes_;
  ValueReader values_;
  WarpScope warp_;
  bool substitutesBuiltIns_ = false;
  bool listsGlobals_ = false;
  std::string returned_;
  Context returnedIn_;
  Handles<Parent> parents_;
  /// A variable's address is asked for only if the editor wants it, and then outlives the stop.
  Handles<LValue> lvalues_;
  std::map<int, Address> addresses_;
};

}  // namespace cudap::debugger
