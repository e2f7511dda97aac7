#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/config/launch.hpp"
#include "server/support/json_field.hpp"

namespace cudap::config {

/// A field of a launch configuration, with a reader for each type that attributes have. Each reader
/// throws an Error that names the attribute.
class Value : private JsonField {
 public:
  Value(const nlohmann::json& json, std::string path)
      : JsonField(json, std::move(path), Error::Kind::Configuration) {}

  using JsonField::keys;
  using JsonField::path;
  using JsonField::refuse;

  /// An empty string, array or object counts as absent too, since templates are full of them.
  [[nodiscard]] bool present() const;
  [[nodiscard]] bool isObject() const;
  [[nodiscard]] bool isString() const;
  [[nodiscard]] bool isTrue() const;
  [[nodiscard]] bool isFalse() const;
  Value operator[](const std::string& key) const { return Value(JsonField::operator[](key)); }
  [[nodiscard]] std::vector<Value> elements() const;

  [[nodiscard]] std::string string() const;
  /// Reads a string, or a number or boolean that was typed without quotes.
  [[nodiscard]] std::string word() const;
  [[nodiscard]] std::optional<std::string> optionalWord() const;
  /// Reads a word, and refuses a `${...}` that the editor has left in it.
  [[nodiscard]] std::string expanded() const;
  /// Reads a shell command and drops its carriage returns. Any `${...}` is left to the shell.
  [[nodiscard]] std::string shellLine() const;
  [[nodiscard]] int port() const;
  [[nodiscard]] std::string variableName() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string boardPath() const;
  [[nodiscard]] HostPath localPath() const;
  /// Reads a local path to a file that must exist.
  [[nodiscard]] HostPath localFile(const std::string& fix) const;
  [[nodiscard]] LocalOrBoardPath localOrBoardPath() const;
  [[nodiscard]] int processId() const;
  [[nodiscard]] BoardAddress boardAddress() const;
  [[nodiscard]] std::string signalName() const;
  /// Reads an array, or splits one string as a shell would, with nothing expanded.
  [[nodiscard]] std::vector<std::string> arguments() const;
  /// Does the same, and adds a warning for whatever only a shell would act on.
  [[nodiscard]] std::vector<std::string> programArguments(std::vector<std::string>& warnings) const;
  /// Reads an array, or one string as the only element.
  [[nodiscard]] std::vector<std::string> lines() const;
  [[nodiscard]] Environment environment() const;
  [[nodiscard]] SourceMap sourceMap() const;
  [[nodiscard]] AutoResume autoResume() const;
  /// Reads a time of at least `least` seconds, and at most a day.
  [[nodiscard]] std::chrono::milliseconds seconds(int least) const;
  [[nodiscard]] ReconnectSeconds reconnectSeconds() const;
  /// Returns the index of the value among `words`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& words) const;

 private:
  explicit Value(JsonField field) : JsonField(std::move(field)) {}

  [[nodiscard]] std::vector<std::string> words() const;
  [[nodiscard]] SignalRule signalRule() const;
  [[nodiscard]] std::string anySignalName() const;
};

}  // namespace cudap::config
