#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <windows.h>

// The Windows code of transport/local shares these.
namespace cudap::transport {

/// These convert between UTF-8 and UTF-16, and replace what is not valid.
std::wstring toWide(std::string_view text);
std::string fromWide(std::wstring_view text);

/// Returns Windows' message for the last failure, with no full stop.
std::string lastErrorText();

struct HandleCloser {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Windows has two values that stand for a failure. The result is null for both.
inline Handle ownHandle(HANDLE handle) {
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

/// Returns attributes that let no other account open a new file or pipe.
SECURITY_ATTRIBUTES* ownerOnlyAttributes();

}  // namespace cudap::transport
