#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

// These wrap OpenSSL's calls. Each result is raw bytes, unless the function's name says otherwise.
namespace cudap::transport {

class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);
  std::string finish();

 private:
  std::shared_ptr<void> context_;
};

std::string hmacSha1(std::string_view key, std::string_view bytes);
std::string randomBytes(std::size_t count);
std::string toBase64(std::string_view bytes);
/// Returns an empty string if the text is not base64.
std::string fromBase64(std::string_view text);
std::string toHex(std::string_view bytes);

}  // namespace cudap::transport
