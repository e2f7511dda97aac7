#pragma once

#include <span>

#include "server/config/launch.hpp"
#include "server/config/types.hpp"
#include "server/config/values.hpp"

namespace cudap::config {

/// The group of the attributes that only an `attach` request takes.
inline constexpr const char* attaching = "With `\"request\": \"attach\"`";

struct Attribute {
  const char* name;
  /// The heading under which the reference page lists it.
  const char* group;
  Type type;
  /// Markdown.
  const char* description;
  void (*read)(const Value& value, Launch& launch);

  [[nodiscard]] bool onlyForAttach() const { return std::string_view(group) == attaching; }
};

/// The one table from which parsing, checks, the JSON schema and the reference page come. A name in
/// it is a promise: it keeps working in every later release.
std::span<const Attribute> attributes();

}  // namespace cudap::config
