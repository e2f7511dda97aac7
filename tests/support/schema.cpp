#include "support/schema.hpp"

#include <cctype>
#include <map>

#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "support/system.hpp"

namespace cudap::test {
namespace {

using Adapter = valijson::adapters::NlohmannJsonAdapter;
using nlohmann::json;

std::string definitionFor(const json& message) {
  const bool event = message.at("type") == "event";
  const bool request = message.at("type") == "request";
  if (!event && !request && message.at("success") == false) return "ErrorResponse";
  std::string name = message.at(event ? "event" : "command");
  if (name.starts_with("cudap/") || name.ends_with("CudaFocus")) name.clear();
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name + (event ? "Event" : request ? "Request" : "Response");
}

}  // namespace

void checkAgainstSchema(const json& message) {
  const char* file = std::getenv("DAP_SCHEMA");
  if (file == nullptr) return;
  static json document = json::parse(readFile(file));
  static std::map<std::string, valijson::Schema> schemas;

  const std::string name = definitionFor(message);
  const auto [schema, isNew] = schemas.try_emplace(name);
  if (isNew) {
    document["allOf"] = json::array({{{"$ref", "#/definitions/" + name}}});
    valijson::SchemaParser(valijson::SchemaParser::kDraft4)
        .populateSchema(Adapter(document), schema->second);
  }
  valijson::ValidationResults results;
  if (valijson::Validator().validate(schema->second, Adapter(message), &results)) return;
  valijson::ValidationResults::Error error;
  results.popError(error);
  throw std::runtime_error("not a valid " + name + " (" + error.description +
                           "): " + message.dump());
}

}  // namespace cudap::test
