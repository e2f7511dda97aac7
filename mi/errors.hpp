#pragma once

#include <string_view>

// Recognises gdb's errors and warnings. MI gives them no codes, so their words must do.
namespace cudap::mi {

enum class Message {
  // These are about expressions.
  DivisionByZero,
  MemoryUnreadable,
  NoSymbol,
  OptimizedOut,
  PythonException,
  /// An expression would have written to memory or called a function while that was forbidden.
  SideEffectRefused,
  UndefinedCommand,
  ValueTooLarge,
  XmethodFailed,

  // These are about breakpoints.
  ConditionFailed,
  NoCodeAtLine,
  NoSourceFile,

  // These are about symbols.
  BadSymbols,
  CoreMismatch,
  LibraryMissing,
  NoSymbolTable,

  // These are about the process.
  AttachRefused,
  /// The program has stopped inside a function that an expression called.
  CallAbandoned,
  NoSuchProcess,
  NoThreadsLeft,
  OutermostFrame,
  RemoteLost,
  ServerIncompatible,

  // Only cuda-gdb says these.
  CudaApiError,
  CudaBackEndMissing,
  CudaCannotDisassemble,
  CudaDeviceBusy,
  CudaDeviceDrivesDisplay,
  CudaDeviceRefused,
  CudaDisassemblerMissing,
  CudaDriverInitFailed,
  CudaDriverInternalError,
  CudaDriverMismatch,
  CudaDriverUnreachable,
  /// cuda-gdb has given up, and has killed the program.
  CudaFatal,
  CudaKernelsTooNew,
};

/// Whether the text holds that message. One text can hold several.
bool containsMessage(std::string_view text, Message message);

/// Returns the text from the message's first known words to the end of that line, or an empty view.
std::string_view excerptOf(std::string_view text, Message message);

}  // namespace cudap::mi
