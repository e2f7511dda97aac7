#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/stop_cache.hpp"
#include "server/debugger/variables/formatters/formatter.hpp"
#include "server/debugger/variables/formatters/registry.hpp"

namespace cudap::debugger {

/// What is known of the program's types. It lasts for a run, so each question is asked only once.
class Formatters {
 public:
  Formatters(GdbClient& gdb, StopCache& cache, EventSink& sink,
             const std::vector<config::natvis::Type>& users)
      : gdb_(gdb), cache_(cache), sink_(sink), registry_(users) {}

  [[nodiscard]] const Registry& registry() const { return registry_; }
  [[nodiscard]] StopCache& cache() const { return cache_; }

  /// Returns the name of a gdb command with that body, which it defines if that is new.
  std::string define(const std::vector<std::string>& body);

 private:
  friend class Inspector;

  GdbClient& gdb_;
  StopCache& cache_;
  EventSink& sink_;
  Registry registry_;
  /// The keys of these three say whether the code is the GPU's, whose types are others.
  std::map<std::pair<bool, std::string>, Type> byDescription_;
  std::map<std::pair<bool, std::string>, const Type*> byDeclaredName_;
  std::map<std::pair<bool, std::string>, std::string> spellings_;
  std::map<std::vector<std::string>, std::string> commands_;
  std::set<const config::natvis::Type*> reported_;
};

/// Answers questions about types in one context, and never waits.
///
/// A question that gdb has yet to answer returns nothing, and counts as a miss. `settle` runs its
/// caller's code, sends all of the missed questions in one batch, and runs the code again, until
/// nothing is missed. So many values share each round trip.
class Inspector {
 public:
  /// `recurring` is as for a Query.
  Inspector(Formatters& known, const Context& context, bool recurring)
      : known_(known), context_(context), recurring_(recurring) {}

  Task<> settle(std::function<void()> attempt);
  /// This grows with each miss.
  [[nodiscard]] int misses() const { return misses_; }
  /// Counts work that must wait for an answer that has been missed already.
  void countMiss() { ++misses_; }
  [[nodiscard]] bool onGpu() const { return context_.gpu.has_value(); }
  /// Whether a part of an object must be read from a copy of the whole.
  [[nodiscard]] bool needsCopies() const { return onGpu() && features().losesAddressSpaces(); }
  [[nodiscard]] const GdbFeatures& features() const { return known_.cache_.features(); }

  /// `declaredType` saves the question, if it names one type wherever it is used.
  const Type* typeOf(const std::string& expression, const std::string& declaredType = {});
  /// Returns a part of `owner`. Its expression and probe are a formatter's, about that object.
  Object partOf(const Object& owner, const std::string& expression, const std::string& probe);
  Object partOf(const Object& owner, const std::string& expression) {
    return partOf(owner, expression, expression);
  }
  /// Returns the base classes of an object, as its parts.
  std::vector<Object> basesOf(const Object& object);
  /// Returns the text between the object and that member's name. In a kernel, a base class is a
  /// member that gdb does not look into.
  std::optional<std::string> pathToMember(const Object& object, const std::string& name);
  /// Returns the name by which this gdb finds the type, or an empty string if there is none.
  std::optional<std::string> spell(const std::string& typeName);

  /// Returns the value of an expression that has only numbers, and any other as it is.
  std::string folded(const std::string& expression);

  std::optional<Type::Printer> printerOf(const Object& object);
  /// Returns null if there is none, as where a user's Python printer shows the type.
  const Formatter* formatterOf(const Object& object);
  /// Returns the formatter even then, since expressions still need it.
  const Formatter* accessorsOf(const Object& object);

 private:
  const Reply* answerTo(const std::string& command, bool recurring);
  const Type* typeFrom(const Reply& reply);
  std::shared_ptr<const Formatter> fit(const Object& object);
  std::shared_ptr<const Formatter> fitAs(const Object& object, const std::string& typeName,
                                         bool asBase);
  std::shared_ptr<const Formatter> inherit(const Object& object, const Object& derived);

  Formatters& known_;
  Context context_;
  bool recurring_;
  int misses_ = 0;
  std::map<std::string, Reply> answers_;
  std::map<std::string, bool> missed_;
  /// The formatters that are being fitted, which their own expressions may use.
  std::map<const Type*, const Formatter*> unfinished_;
  /// These have missed an answer in this round, and are not tried again before the next.
  std::set<const Type*> waiting_;
};

}  // namespace cudap::debugger
