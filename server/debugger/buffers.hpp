#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/debugger/machine_code.hpp"
#include "server/debugger/variables.hpp"

namespace cudap::debugger {

/// From the text of `ptype` and the size of one element: all but the count and the bytes. Nothing
/// unless it is made of numbers of one type. Pure.
std::optional<Buffer> bufferShapeOf(std::string_view ptype, std::uint64_t elementSize);

/// The numbers of an array, a std::vector, or a pointer with a count as in `x,128`.
Task<Buffer> readBuffer(Snapshot& snapshot, Variables& variables, MachineCode& code,
                        Context context, std::string text);

}  // namespace cudap::debugger
