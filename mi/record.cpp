#include "mi/record.hpp"

#include <algorithm>
#include <charconv>

namespace cudap::mi {

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(items, key, &Value::name);
  return found == items.end() ? nullptr : &*found;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value none;
  const Value* found = find(key);
  return found != nullptr ? *found : none;
}

std::optional<int> Value::integer(int base) const {
  int number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number, base);
  if (error != std::errc() || rest != end) return std::nullopt;
  return number;
}

std::optional<std::uint64_t> parseAddress(std::string_view text) {
  if (!text.starts_with("0x")) return std::nullopt;
  std::uint64_t address = 0;
  const auto result = std::from_chars(text.data() + 2, text.data() + text.size(), address, 16);
  if (result.ec != std::errc()) return std::nullopt;
  return address;
}

}  // namespace cudap::mi
