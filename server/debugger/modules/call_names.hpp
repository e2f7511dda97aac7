#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudap::debugger {

/// Takes the callees of all of a line's call instructions, in their order. An indirect call has an
/// empty name, since only the run decides where it goes. This gives each of those a name that the
/// source line calls and no direct call has.
void nameIndirectCalls(std::vector<std::string>& callees, std::string_view sourceLine);

}  // namespace cudap::debugger
