#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Decides from a type's name how its values are shown.
namespace cudap::debugger {

/// Returns 3 for "int [3][4]", and nothing for a type that is no array.
std::optional<int> arrayLengthOf(std::string_view type);

/// Whether a value that gdb has printed is an aggregate, or a pointer to data.
bool isExpandable(std::string_view type, std::string_view value);

/// gdb prints any array of bytes as a string. If the array holds numbers, this returns the format
/// that prints those, such as "/u". For other types it returns an empty string.
std::string byteFormatOf(std::string_view type);

/// Returns what each `*` of a Natvis pattern stands for, or nothing if the name does not match. The
/// last `*` of a list takes all remaining arguments. Spaces, `const` and inline namespaces such as
/// `__cxx11` need not be in the pattern.
std::optional<std::vector<std::string>> matchTypeName(std::string_view pattern,
                                                      std::string_view name);

/// Returns "map<a::b>" for "std::map<a::b>".
std::string_view lastNameOf(std::string_view name);
std::vector<std::string> templateArgumentsOf(std::string_view name);

/// Whether it is a multimap or a multiset.
bool hasRepeatedKeys(std::string_view name);

/// In a kernel's debug information, each type that is a template or in a namespace has its mangled
/// name, and each base class is a member. This turns those names within the text back.
std::string demangled(std::string_view text);
bool isBaseInKernel(std::string_view member);

/// Names the standard library's types as their users do, with no default template arguments.
std::string shortTypeName(std::string_view name);

/// Takes a type that gdb has spelled for C, and returns its short name in C++.
std::string asCxxType(std::string_view type);

}  // namespace cudap::debugger
