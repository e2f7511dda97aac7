#pragma once

#include <optional>
#include <string>
#include <vector>

// What a Natvis file says, as values. The expressions in them are still text. docs/values.md lists
// the attributes that cudap adds to Microsoft's format.
namespace cudap::config::natvis {

/// What most elements have.
struct Element {
  std::string condition;
  /// Whether it is left out if it does not fit the type. Otherwise the whole `Type` is.
  bool optional = false;
  int line = 0;

  bool operator==(const Element&) const = default;
};

struct DisplayString : Element {
  std::string text;

  bool operator==(const DisplayString&) const = default;
};

/// A function that other expressions may call. Its condition says when a call is valid.
struct Intrinsic : Element {
  std::string name;
  std::vector<std::string> parameters;
  std::string expression;

  bool operator==(const Intrinsic&) const = default;
};

/// An element within `Expand`. One that has conditional sizes or values becomes several.
struct Expansion : Element {
  enum class Kind { Item, ExpandedItem, ArrayItems, IndexListItems, LinkedListItems, TreeItems };
  Kind kind = Kind::Item;
  /// An item's name, or the display string that names each node.
  std::string name;
  /// The expression of an `Item`, a `ValuePointer` or a `ValueNode`.
  std::string value;
  /// There is one size for each dimension.
  std::vector<std::string> sizes;
  /// Whether the elements of each dimension are evenly spaced in memory.
  bool strided = false;
  /// Those that come from one element have the same number here, which is not 0. Only the first of
  /// them whose condition holds is used.
  std::size_t group = 0;

  std::string head;
  std::string next;
  std::string left;
  std::string right;
  /// A node for which this is false counts as null.
  std::string nodeCondition;
  /// A node's key, and the type that compares keys.
  std::string key;
  std::string compare;

  bool operator==(const Expansion&) const = default;
};

struct Type {
  std::vector<std::string> names;
  bool inheritable = true;
  /// This goes from -2 for Low to 2 for High.
  int priority = 0;
  /// If this is false, the object is not constructed.
  std::string valid;
  /// Names code of cudap's that makes the elements, for a type whose layout varies.
  std::string generator;
  std::vector<Intrinsic> intrinsics;
  std::vector<DisplayString> displayStrings;
  std::string stringView;
  std::optional<std::vector<Expansion>> expand;
  /// The file is empty for a built-in type.
  std::string file;
  int line = 0;

  bool operator==(const Type&) const = default;
};

}  // namespace cudap::config::natvis
