#include "server/board/files/delta.hpp"

#include <algorithm>
#include <bitset>
#include <functional>

#include <zstd.h>

#include "server/support/error.hpp"

namespace cudap::board {
namespace {

constexpr std::size_t sampleSize = 32;
constexpr auto searchStep = static_cast<std::int64_t>(agent::pieceSize);
/// zstd gets this much of the base on each side of where a piece is expected.
constexpr std::int64_t baseMargin = 256 << 10;

/// Returns the offsets of a few runs of bytes that are varied enough not to match everywhere.
std::vector<std::size_t> samplesOf(std::string_view bytes) {
  constexpr std::size_t tries = 16;
  std::vector<std::size_t> samples;
  for (std::size_t i = tries; i-- > 0 && bytes.size() >= tries * sampleSize;) {
    const std::size_t at = bytes.size() / tries * i;
    std::bitset<256> seen;
    for (const unsigned char byte : bytes.substr(at, sampleSize)) seen.set(byte);
    if (seen.count() >= 10) samples.push_back(at);
  }
  return samples;
}

}  // namespace

DeltaEncoder::DeltaEncoder() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
}

void DeltaEncoder::begin(agent::BaseReader readBase, std::uint64_t baseSize, std::uint64_t offset) {
  readBase_ = std::move(readBase);
  baseSize_ = static_cast<std::int64_t>(baseSize);
  position_ = static_cast<std::int64_t>(offset);
  searchBudget_ = 2 * baseSize_;
}

std::string DeltaEncoder::baseAt(std::int64_t offset, std::size_t size) const {
  return offset < 0 || offset >= baseSize_ ? ""
                                           : readBase_(static_cast<std::uint64_t>(offset), size);
}

agent::Piece DeltaEncoder::encode(std::string_view bytes) {
  if (baseSize_ == 0) return {0, 0, compress(bytes, {})};
  searchBudget_ += 2 * searchStep;
  std::string expected = baseAt(position_, bytes.size());
  if (expected != bytes) {
    const std::vector<std::size_t> samples = samplesOf(bytes);
    const bool inPlace = std::ranges::any_of(samples, [&](std::size_t at) {
      return at < expected.size() && expected.compare(at, sampleSize, bytes, at, sampleSize) == 0;
    });
    const std::optional<std::int64_t> moved = inPlace ? std::nullopt : search(bytes, samples);
    if (moved) expected = baseAt(position_ = *moved, bytes.size());
  }
  const std::int64_t start = std::exchange(position_, position_ + std::ssize(bytes));
  if (expected == bytes) return {static_cast<std::uint64_t>(start), bytes.size()};
  const std::int64_t from = std::max<std::int64_t>(std::min(start, baseSize_) - baseMargin, 0);
  const std::string prefix = baseAt(from, bytes.size() + 2 * baseMargin);
  return {static_cast<std::uint64_t>(from), prefix.size(), compress(bytes, prefix)};
}

std::optional<std::int64_t> DeltaEncoder::search(std::string_view bytes,
                                                 const std::vector<std::size_t>& samples) {
  if (samples.empty()) return std::nullopt;
  // One search that finds nothing must leave some of the budget for the pieces after it.
  const std::int64_t floor = searchBudget_ / 2;
  const std::int64_t center = std::clamp<std::int64_t>(position_, 0, baseSize_) / searchStep;
  for (std::int64_t round = 0; round <= 2 * (baseSize_ / searchStep + 1); ++round) {
    const std::int64_t from = (center + (round % 2 == 0 ? -round : round + 1) / 2) * searchStep;
    const std::string block = baseAt(from, searchStep + sampleSize);
    for (const std::size_t at : {samples.front(), samples[samples.size() / 2]}) {
      const std::string_view sample = bytes.substr(at, sampleSize);
      const auto found =
          std::search(block.begin(), block.end(),
                      std::boyer_moore_horspool_searcher(sample.begin(), sample.end()));
      if (found != block.end())
        return from + (found - block.begin()) - static_cast<std::int64_t>(at);
    }
    searchBudget_ -= std::ssize(block);
    if (searchBudget_ <= floor) break;
  }
  return std::nullopt;
}

std::string DeltaEncoder::compress(std::string_view bytes, std::string_view prefix) {
  auto* context = static_cast<ZSTD_CCtx*>(context_.get());
  ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
  if (!prefix.empty()) {
    // The window must span the prefix and the piece, and only this mode looks that far back.
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 22);
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(context, prefix.data(), prefix.size());
  }
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context, frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0)
    throw Error(Error::Kind::Internal, std::string("zstd failed: ") + ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

}  // namespace cudap::board
