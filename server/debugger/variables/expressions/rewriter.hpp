#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/debugger/variables/formatters/inspector.hpp"

// Rewrites `v[i]`, `m["key"]`, `*ptr`, `R(0,1)`, `name == "cam"` and the like into expressions that
// read the objects' members. The program has those functions only if it uses them, and a call of
// one can change the program, or crash the debugger.
namespace cudap::debugger {

struct RewrittenExpression {
  std::string plain;
  /// This version also divides by zero where a call would be invalid. gdb then does the check, and
  /// skips it after a false `&&`.
  std::string checked;
  /// A search takes a loop. These commands must run first, and set the variables in `results`.
  std::vector<std::string> prelude = {};
  std::vector<std::string> results = {};
  /// What a division by zero may mean, as in "an index is out of range".
  std::set<std::string> failures = {};

  /// Returns a part of `plain` in a form whose type gdb can tell before the prelude has run.
  [[nodiscard]] std::string probeFor(std::string text) const;
  /// Rewords gdb's error for `checked` in the user's terms.
  [[nodiscard]] std::string explain(const std::string& error) const;
};

struct RewriteScope {
  Inspector* inspector;
  /// Returns the object that a rewritten expression names. Its type is null if that is not known.
  std::function<Object(const std::string&)> objectOf;
  /// Whether only calls are rewritten, since all operators are known to be gdb's own.
  bool plainOperators = false;
  /// A formatter may call intrinsics that are not for users.
  bool inFormatter = false;
};

/// Throws an Error for a call that can be neither rewritten nor left to gdb.
RewrittenExpression rewrite(std::string_view expression, const RewriteScope& scope);

/// Whether `rewrite` depends on a type, and so might change the expression.
bool dependsOnTypes(std::string_view expression);

/// Goes by the types that the names have in that context, and reads no memory. `recurring` is as
/// for a Query.
Task<RewrittenExpression> rewriteIn(Formatters& formatters, Context context, std::string expression,
                                    bool recurring);
/// Runs the prelude, and returns the expression with the results in place of their variables.
Task<RewrittenExpression> withResults(Formatters& formatters, Context context,
                                      RewrittenExpression expression, bool recurring);

/// Returns the scope of a user's expression.
RewriteScope scopeOfFrame(Inspector& inspector);

}  // namespace cudap::debugger
