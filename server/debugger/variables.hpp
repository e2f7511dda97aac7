#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/handles.hpp"
#include "server/debugger/scopes.hpp"
#include "server/debugger/startup.hpp"

namespace cudap::debugger {

/// The tree of variables as the editor knows it: by handles, and by names within those.
class Variables {
 public:
  Variables(Gdb& gdb, Snapshot& snapshot, Observer& observer)
      : snapshot_(snapshot), scopes_(gdb, snapshot), values_(snapshot, observer) {}

  void setAbilities(const Abilities& abilities);
  /// At each stop. `returned` is gdb's variable for what a function has just returned, if any.
  void reset(const std::string& returned);
  void handle(const mi::Record& record) { scopes_.handle(record); }

  std::vector<Scope> scopes(const Context& context);
  Task<std::vector<Variable>> children(int handle, Page page);
  /// Takes formats such as `,x`. Nothing if the expression would change the program.
  Task<std::optional<Variable>> read(Context context, std::string text, bool recurring, bool hex);
  /// For an expression that may change the program.
  Task<Variable> run(Context context, std::string text);

  Task<Variable> assignChild(int handle, std::string name, std::string value, bool hex);
  Task<Variable> assign(Context context, std::string expression, std::string value, bool hex);

  Task<Watchable> watchableChild(int handle, std::string name);
  Task<Watchable> watchable(Context context, std::string expression);

  /// What a Variable's `memory` stands for, or any address in hex or decimal.
  Task<std::uint64_t> addressOf(std::string memory);

 private:
  struct Node {
    enum class Kind { Locals, Globals, Registers, MoreRegisters, Value };
    Context context;
    Kind kind = Kind::Value;
    Item item = {};
    /// The user wrote `,x`.
    bool alwaysHex = false;
  };
  struct Place {
    Context context;
    std::string expression;
  };

  Task<std::vector<Item>> list(Node node, Page page);
  Task<std::vector<Item>> listScope(Node node, Style style);
  Task<Item> child(Node node, std::string name, bool hex);
  Task<Item> asArray(Context context, Item pointer, int count);
  Variable shown(const Node& parent, const Item& item);

  Snapshot& snapshot_;
  Scopes scopes_;
  Values values_;
  bool listsGlobals_ = false;
  std::string returned_;
  Handles<Node> nodes_;
  /// A variable's address is asked for only if the editor wants it, and then outlives the stop.
  Handles<Place> places_;
  std::map<int, std::uint64_t> addresses_;
};

}  // namespace cudap::debugger
