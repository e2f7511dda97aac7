#include "dap/field.hpp"

#include <limits>

namespace cudap::dap {

Field Field::operator[](const char* key) const {
  static const Json absent;
  if (!value_->is_object() && !value_->empty()) refuse("an object");
  const auto found = value_->find(key);
  return {found == value_->end() ? absent : *found, path_ + "." + key};
}

std::string Field::string() const {
  if (!value_->is_string()) refuse("a string");
  return value_->get<std::string>();
}

int Field::integer() const {
  if (!value_->is_number_integer()) refuse("a whole number");
  if (std::abs(value_->get<double>()) > std::numeric_limits<int>::max()) {
    refuse("a whole number of 32 bits");
  }
  return value_->get<int>();
}

std::int64_t Field::offset() const {
  if (present() && !value_->is_number_integer()) refuse("a whole number");
  return present() ? value_->get<std::int64_t>() : 0;
}

int Field::count() const {
  const int number = optionalInteger().value_or(0);
  if (number < 0) refuse("0 or more");
  return number;
}

bool Field::boolean(bool fallback) const {
  if (!present()) return fallback;
  if (!value_->is_boolean()) refuse("true or false");
  return value_->get<bool>();
}

std::vector<Field> Field::elements() const {
  if (!value_->is_array() && !value_->empty()) refuse("an array");
  std::vector<Field> fields;
  for (const Json& element : *value_) {
    fields.emplace_back(element, path_ + "[" + std::to_string(fields.size()) + "]");
  }
  return fields;
}

void Field::refuse(const std::string& expected) const {
  std::string actual = value_->is_number() ? value_->dump() : value_->type_name();
  if (!present()) actual = "missing";
  if (value_->is_string() || value_->is_boolean()) actual = "a " + actual;
  if (value_->is_structured()) actual = "an " + actual;
  throw DecodeError("\"" + path_ + "\" must be " + expected + ", but it is " + actual + ".");
}

}  // namespace cudap::dap
