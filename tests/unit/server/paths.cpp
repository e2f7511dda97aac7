#include <doctest/doctest.h>
#include <fnmatch.h>

#include "server/support/path.hpp"
#include "server/support/wildcards.hpp"
#include "support/random.hpp"
#include "support/system.hpp"
#include "transport/local/system/file_entry.hpp"

namespace cudap {
namespace {

static_assert(!std::is_constructible_v<BoardPath, HostPath>);
static_assert(!std::is_constructible_v<HostPath, BoardPath>);
static_assert(!std::is_convertible_v<BoardPath, std::filesystem::path>);

std::string anyOf(std::mt19937& random, const std::vector<std::string>& parts, unsigned most) {
  std::string text;
  for (auto count = random() % (most + 1); count > 0; --count)
    text += parts[random() % parts.size()];
  return text;
}

}  // namespace

TEST_CASE("paths: a board path is taken apart as Linux's own library does") {
  std::mt19937 random = test::seededRandom(23);
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = anyOf(random, {"/", "/", "a", "b.c", ".", "..", "\\", "C:"}, 8);
    // The standard leaves open what several slashes at the start mean.
    if (text.starts_with("//")) continue;
    const BoardPath path = text;
    const std::filesystem::path known = text;
    CAPTURE(text);
    REQUIRE(path.name() == known.filename().string());
    REQUIRE(path.extension() == known.extension().string());
    REQUIRE(path.parent().string() == known.parent_path().string());
    REQUIRE(std::filesystem::path(path.normal().string()) == known.lexically_normal());
    REQUIRE((path / "x").string() == (known / "x").string());
  }
}

TEST_CASE("paths: only whole names lie within a folder") {
  CHECK(BoardPath("/a/b/../c/d").within("/a/") == "c/d");
  CHECK(BoardPath("/a/.").within("/a") == ".");
  CHECK(BoardPath("a/b").within("") == "a/b");
  for (const char* outside : {"/ab", "/a/../b", "a/b", "/"})
    CHECK_FALSE(BoardPath(outside).within("/a"));
  CHECK_FALSE(BoardPath("../a").within("."));
}

TEST_CASE("paths: a file's entry has the values that the sync's records were written with") {
  const test::Scratch scratch;
  const std::filesystem::path file = scratch / "file";
  test::writeFile(file, "four", /*executable=*/true);
  const transport::FileEntry entry = transport::fileEntryAt(file);
  CHECK(entry.status.permissions() == std::filesystem::status(file).permissions());
  CHECK(entry.size == 4);
  CHECK(entry.writeTime == static_cast<std::uint64_t>(
                               std::filesystem::last_write_time(file).time_since_epoch().count()));
}

TEST_CASE("paths: wildcards match as fnmatch does") {
  std::mt19937 random = test::seededRandom(24);
  int matches = 0;
  for (int round = 0; round < 100'000; ++round) {
    const std::string pattern = anyOf(
        random,
        {"*", "*", "?", "a", "b", "/", "[ab]", "[!a]", "[a-c]", "[]a]", "[[:digit:]]", "\\*"}, 5);
    const std::string text = anyOf(random, {"a", "a", "b", "c", "/", "*", "]", "1"}, 5);
    const bool expected = ::fnmatch(pattern.c_str(), text.c_str(), FNM_PATHNAME) == 0;
    matches += expected ? 1 : 0;
    REQUIRE_MESSAGE(matchesWildcards(pattern, text) == expected, pattern, " and ", text);
  }
  CHECK(matches > 1000);
  CHECK(matchesWildcards("a[b", "a[b"));
}

}  // namespace cudap
