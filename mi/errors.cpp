#include "mi/errors.hpp"

#include <array>

namespace cudap::mi {
namespace {

enum class Match { Anywhere, AtStart };

struct Wording {
  Message message;
  std::string_view words;
  Match match = Match::Anywhere;
};

/// A message has several rows if its words differ between releases or causes.
constexpr auto wordings = std::to_array<Wording>({
    {Message::DivisionByZero, "Division by zero", Match::AtStart},
    {Message::MemoryUnreadable, "memory"},
    {Message::NoSymbol, "No symbol"},
    {Message::OptimizedOut, "optimized out"},
    {Message::PythonException, "Python Exception"},
    {Message::SideEffectRefused, "Writing to memory is not allowed"},
    {Message::SideEffectRefused, "may-call-functions"},
    {Message::UndefinedCommand, "Undefined command: "},
    {Message::UndefinedCommand, "Ambiguous command "},
    {Message::ValueTooLarge, "max-value-size"},
    {Message::XmethodFailed, "xmethod"},

    {Message::ConditionFailed, "Error in testing", Match::AtStart},
    {Message::NoCodeAtLine, "No line "},
    {Message::NoCodeAtLine, "No compiled code"},
    {Message::NoSourceFile, "No source file named"},

    {Message::BadSymbols, "Could not load shared library symbols"},
    {Message::BadSymbols, "Error while reading shared library symbols"},
    {Message::BadSymbols, "Error while mapping shared library"},
    {Message::BadSymbols, "Dwarf Error"},
    {Message::BadSymbols, "DWARF Error"},
    {Message::BadSymbols, "wrong library or version mismatch"},
    {Message::BadSymbols, "(CRC mismatch)"},
    {Message::CoreMismatch, "may not match"},
    {Message::LibraryMissing, "warning: Could not load shared library symbols", Match::AtStart},
    {Message::LibraryMissing, "warning: Unable to find dynamic linker", Match::AtStart},
    {Message::LibraryMissing, "GDB will be unable to debug shared library", Match::AtStart},
    {Message::LibraryMissing, "and track explicitly loaded dynamic code", Match::AtStart},
    {Message::NoSymbolTable, "No symbol table"},

    {Message::AttachRefused, "ptrace"},
    {Message::AttachRefused, "Cannot attach to"},
    {Message::CallAbandoned, "When the function is done executing"},
    {Message::NoSuchProcess, "No such process"},
    {Message::NoThreadsLeft, "No unwaited-for children left", Match::AtStart},
    {Message::OutermostFrame, "not meaningful in the outermost frame"},
    {Message::RemoteLost, "Remote connection closed", Match::AtStart},
    {Message::RemoteLost, "Remote communication error", Match::AtStart},
    {Message::ServerIncompatible, "not compatible"},

    {Message::CudaApiError, "API error detected"},
    {Message::CudaBackEndMissing, "Could not find CUDA Debugger back-end"},
    {Message::CudaCannotDisassemble, "Cannot disassemble", Match::AtStart},
    {Message::CudaDeviceBusy, "is already using device"},
    {Message::CudaDeviceDrivesDisplay, "DEVICES_WATCHDOGGED"},
    {Message::CudaDeviceDrivesDisplay, "are used for display"},
    {Message::CudaDeviceRefused, "CUDBG_ERROR_INVALID_DEVICE"},
    {Message::CudaDeviceRefused, "devices cannot be used for debugging"},
    {Message::CudaDisassemblerMissing, "cuobjdump"},
    {Message::CudaDisassemblerMissing, "nvdisasm"},
    {Message::CudaDriverInitFailed, "CUDBG_ERROR_INITIALIZATION_FAILURE"},
    {Message::CudaDriverInitFailed, "The CUDA driver initialization failed"},
    {Message::CudaDriverInternalError, "The CUDA driver has hit an internal error"},
    {Message::CudaDriverMismatch, "CUDBG_ERROR_INCOMPATIBLE_API"},
    {Message::CudaDriverMismatch, "Incompatible CUDA driver version"},
    {Message::CudaDriverUnreachable, "CUDBG_ERROR_OS_RESOURCES"},
    {Message::CudaDriverUnreachable, "could not allocate operating system resources"},
    {Message::CudaFatal, "fatal: ", Match::AtStart},
    {Message::CudaKernelsTooNew, "contains unknown ABI version"},
});

}  // namespace

bool containsMessage(std::string_view text, Message message) {
  return !excerptOf(text, message).empty();
}

std::string_view excerptOf(std::string_view text, Message message) {
  for (const Wording& wording : wordings) {
    if (wording.message != message) continue;
    const std::size_t at = text.find(wording.words);
    if (at == std::string_view::npos || (at != 0 && wording.match == Match::AtStart)) continue;
    return text.substr(at, text.find('\n', at) - at);
  }
  return {};
}

}  // namespace cudap::mi
