#pragma once

#include <nlohmann/json_fwd.hpp>

namespace cudap::test {

/// Throws if a response or event breaks the DAP schema in the file that DAP_SCHEMA names. Without
/// that variable it does nothing.
void checkAgainstSchema(const nlohmann::json& message);

}  // namespace cudap::test
