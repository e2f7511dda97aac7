#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mi/cli_output/types.hpp"
#include "server/config/natvis.hpp"
#include "server/debugger/variables/model.hpp"

// A formatter is a Natvis type that has been fitted to one type of the program. It consists of
// expressions for gdb that call no function, in which placeholders stand for the object and an
// index or a node.
namespace cudap::debugger {

namespace placeholder {
inline constexpr const char* self = "$cudap_this";
inline constexpr const char* node = "$cudap_node";
/// Stands for an index in that dimension, or for that argument of an accessor.
inline std::string index(std::size_t number) { return "$cudap_index" + std::to_string(number); }
}  // namespace placeholder

struct Formatter;

/// A type of the program, with what has been found out about it so far.
struct Type : mi::TypeDescription {
  enum class Printer { None, Library, User };

  /// If gdb has refused the expression, this is why, and nothing else is set.
  std::string error = {};
  /// Whether the members of such an object must be read from a copy of it.
  bool needsCopy = false;

  /// The types of expressions about an object of this type.
  mutable std::map<std::string, const Type*> parts = {};
  /// Once this is set, it is null if no formatter fits.
  mutable std::optional<std::shared_ptr<const Formatter>> formatter = {};
  /// Says whose Python printer gdb has for it.
  mutable std::optional<Printer> printer = {};

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
};

/// What Natvis's specifiers, such as `,x` or `,[n]s`, ask for.
struct Format {
  enum class Float16 { None, Half, Brain };

  Radix radix = Radix::Natural;
  /// An expression for how many elements a pointer has.
  std::string count = {};
  bool text = false;
  bool unquoted = false;
  bool address = false;
  /// Says that the value is the bits of such a number.
  Float16 float16 = Float16::None;
};

/// A value in the program.
struct Object {
  std::string expression;
  /// This has the same type, and names no index or node, so gdb can be asked about it.
  std::string probe = {};
  /// This is null while it is not known.
  const Type* type = nullptr;
  Format format = {};

  /// Returns this part of a formatter as a part of that object.
  [[nodiscard]] Object within(const Object& owner) const;
  /// Fills in one placeholder.
  [[nodiscard]] Object with(const std::string& name, const std::string& text) const;
};

/// A piece of a display string: text, a value, or the first few items.
struct Part {
  std::string text = {};
  std::optional<Object> value = {};
  bool items = false;
};

struct Display {
  std::string condition;
  std::vector<Part> parts;
};

/// A child, or a run of children. The members are those of `config::natvis::Expansion`.
struct ChildRule {
  using Kind = config::natvis::Expansion::Kind;

  Kind kind = Kind::Item;
  std::string condition = {};
  std::string name = {};
  Object value = {};
  std::vector<std::string> sizes = {};
  bool strided = false;
  std::size_t group = 0;
  /// For `ArrayItems`, this is the pointer or the array.
  std::optional<Object> pointer = {};

  std::string head = {};
  std::string next = {};
  std::string left = {};
  std::string right = {};
  std::string nodeCondition = {};
  std::vector<Part> label = {};
  std::optional<Object> key = {};
  std::string compare = {};

  [[nodiscard]] bool hasItems() const { return kind > Kind::ExpandedItem; }
  [[nodiscard]] bool isLinked() const { return kind >= Kind::LinkedListItems; }
  [[nodiscard]] ChildRule within(const Object& owner) const;
};

/// What stands in for a member function or an operator.
struct Accessor {
  std::string name;
  std::size_t arity = 0;
  std::string expression;
  /// If this is false, the call is an error.
  std::string condition = {};
};

struct Formatter {
  bool builtIn = false;
  /// Whether it is a base class's, whose accessors the derived class may have replaced.
  bool inherited = false;
  std::string valid;
  std::vector<Display> displays;
  /// With no rules, an object opens into its members. With an empty list, it does not open.
  std::optional<std::vector<ChildRule>> rules;
  std::vector<Accessor> accessors;
  /// For a string, this is the pointer, with the length as its count.
  std::optional<Object> text;

  [[nodiscard]] const Accessor* find(const std::string& name, std::size_t arity) const;
};

/// Returns an expression for a copy of the object, within gdb.
std::string copyOf(const std::string& object, bool isReference);

/// Returns what stands for the object in that expression of its formatter.
std::string textOfOwner(const Object& owner, const std::string& expression);
/// Returns a formatter's expression as one about that object.
std::string within(const std::string& expression, const Object& owner);

}  // namespace cudap::debugger
