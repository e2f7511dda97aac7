#include "server/debugger/cuda/diagnostics.hpp"

#include <array>

#include <fmt/core.h>

#include "mi/errors.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Message;

struct Advice {
  Message message;
  std::string_view text;
};

constexpr auto adviceTable = std::to_array<Advice>({
    {Message::CudaBackEndMissing,
     "libcudadebugger.so.1 is missing on the board, or is not on the library path. It comes with "
     "the driver: reinstall that (nvidia-l4t-cuda on a Jetson), or add its folder to "
     "LD_LIBRARY_PATH in \"env\"."},
    {Message::CudaDriverInitFailed,
     "the driver refused, most likely for want of permission. Run `sudo usermod -aG debug $USER` "
     "on the board, or set \"sudo\": true, as JetPack 4 needs."},
    {Message::CudaDeviceRefused,
     "this account may not debug it, or this cuda-gdb does not support it. Join the group `debug` "
     "or set \"sudo\": true, and use the cuda-gdb of the board's own toolkit."},
    {Message::CudaDeviceDrivesDisplay,
     "it is driving a display. Stop the desktop with `sudo systemctl isolate multi-user.target`, "
     "or put `set cuda software_preemption on` in \"initCommands\"."},
    {Message::CudaDriverMismatch,
     "cuda-gdb does not match the driver. Set \"debuggerPath\" to the one that came with the "
     "board's JetPack."},
    {Message::CudaKernelsTooNew,
     "the kernels come from a newer toolkit than cuda-gdb, so they will not stop. Build with the "
     "nvcc that is beside it, or set \"debuggerPath\"."},
    {Message::CudaDriverUnreachable,
     "the driver could not reach the debugger. TMPDIR must be the same for both: take it out of "
     "\"env\", or start the process with the login's."},
    {Message::CudaDriverInternalError,
     "the driver hit an internal error. Check that /tmp on the board is writable, not full, and "
     "not mounted noexec."},
    {Message::CudaDeviceBusy,
     "another cuda-gdb has it. End that one, or remove /tmp/cuda-dbg if it is gone."},
});

}  // namespace

std::string_view adviceForCudaError(std::string_view message) {
  for (const Advice& advice : adviceTable) {
    if (mi::containsMessage(message, advice.message)) return advice.text;
  }
  return {};
}

bool CudaDiagnostics::onStreamRecord(const mi::Record& record) {
  const bool result = record.kind == mi::Record::Kind::Result;
  const std::string_view text = trimmed(result ? record.results["msg"].text : record.text);
  const std::string_view advice = adviceForCudaError(text);
  if (!advice.empty() && reported_.insert(advice).second) {
    sink_.alert(fmt::format("The GPU cannot be debugged: {}\ncuda-gdb said: {}", advice,
                            text.substr(0, 500)));
    targetControl_.gpuRefused();
  }
  // cuda-gdb has killed the program by then, but may go on to show it as stopped or running.
  if ((result || record.kind == mi::Record::Kind::Log) &&
      mi::containsMessage(text, Message::CudaFatal)) {
    targetControl_.debuggerFailed(
        fmt::format("cuda-gdb has ended the program: {}", trimmed(text.substr(7, 500))));
  }
  const std::size_t start = text.find("Cuda ");
  if (record.kind != mi::Record::Kind::Log || start == std::string_view::npos ||
      !mi::containsMessage(text, Message::CudaApiError)) {
    return false;
  }
  sink_.notice(std::string(text.substr(start)));
  return true;
}

}  // namespace cudap::debugger
