#include "transport/crypto.hpp"

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "server/support/error.hpp"

namespace cudap::transport {
namespace {

const unsigned char* in(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

EVP_MD_CTX* digest(const std::shared_ptr<void>& context) {
  return static_cast<EVP_MD_CTX*>(context.get());
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit_ex(digest(context_), EVP_sha256(), nullptr);
}

Sha256& Sha256::add(std::string_view bytes) {
  EVP_DigestUpdate(digest(context_), bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::finish() {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal_ex(digest(context_), out(hash), nullptr);
  return hash;
}

std::string hmacSha1(std::string_view key, std::string_view bytes) {
  std::string hash(SHA_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha1(), key.data(), static_cast<int>(key.size()), in(bytes), bytes.size(), out(hash),
       nullptr);
  return hash;
}

std::string randomBytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(out(bytes), static_cast<int>(count)) != 1) {
    throw Error(Error::Kind::Board, "OpenSSL has no source of random numbers.");
  }
  return bytes;
}

std::string toBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(out(text), in(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::string fromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(out(bytes), in(text), static_cast<int>(text.size()));
  // OpenSSL counts the padding as zero bytes.
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  bytes.resize(static_cast<std::size_t>(std::max(size - padding, 0)));
  return bytes;
}

std::string toHex(std::string_view bytes) {
  return boost::algorithm::hex_lower(std::string(bytes));
}

}  // namespace cudap::transport
