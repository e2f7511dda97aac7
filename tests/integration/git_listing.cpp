#include "server/board/deploy/git_listing.hpp"

#include "e2e/fixture.hpp"
#include "server/support/text.hpp"

namespace cudap::test {
namespace {

using Names = std::set<std::string>;

Names listedByCudap(const fs::path& folder) {
  std::vector<std::string> warnings;
  const std::vector<std::string> names = board::filesNotIgnored(folder, warnings);
  CHECK(warnings.empty());
  return {names.begin(), names.end()};
}

Names listedByGit(const fs::path& folder) {
  const std::string output =
      run({"git", "-C", folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard"});
  Names names;
  for (std::string_view rest = output; !rest.empty();) names.emplace(takeField(rest, '\0'));
  return names;
}

void fillWithIgnoreRules(const fs::path& top) {
  for (const char* name : {"a.c", "a.log", "keep.log", "build/x.o", "s[1]/b.c", "s[1]/b.tmp",
                           "s[1]/deep/c.tmp", "s[1]/deep/é.c", "s1/other.c", "data/set",
                           "data/x.png", "data/logo.png", "doc/a/b/c.pdf", "#odd", "top", "s1/top"})
    writeFile(top / name, "");
  writeFile(top / ".gitignore",
            "\xEF\xBB\xBF*.log\r\n!keep.log\nbuild/\n*.png\ndoc/**/*.pdf\n\\#odd\n/top\n# a.c\n");
  writeFile(top / "s[1]/.gitignore", "*.tmp\n!deep/*.tmp");
  writeFile(top / "data/.gitignore", "set\n!logo.png\n");
  fs::create_directory_symlink("s1", top / "link");
}

}  // namespace

TEST_CASE("ignore rules: the listing is git's own with or without a repository") {
  const Scratch scratch;
  const fs::path top = scratch / "my größe";
  fillWithIgnoreRules(top);
  const Names withoutRepository = listedByCudap(top);
  run({"git", "init", "-q", top});
  CHECK(withoutRepository == listedByGit(top));

  run({"git", "-C", top, "add", "-f", "a.log", "s1"});
  writeFile(top / ".git/info/exclude", "b.c\n");
  for (const char* folder : {"", "s[1]", "data"})
    CHECK_MESSAGE(listedByCudap(top / folder) == listedByGit(top / folder), std::string(folder));
  // The user has named this folder, so it counts although the repository ignores it.
  CHECK(listedByCudap(top / "build") == Names{"x.o"});
}

TEST_CASE("ignore rules: they still apply with an index that cannot be read") {
  const Scratch scratch;
  fillWithIgnoreRules(scratch.path());
  run({"git", "init", "-q", scratch.path()});
  run({"git", "-C", scratch.path(), "add", "."});
  const Names expected = listedByGit(scratch / "data");
  writeFile(scratch / ".git/index", "damaged");
  std::vector<std::string> warnings;
  const std::vector<std::string> names = board::filesNotIgnored(scratch / "data", warnings);
  CHECK(Names(names.begin(), names.end()) == expected);
  REQUIRE(warnings.size() == 1);
  CHECK_HAS(warnings.front(), "cannot read which files git tracks");
}

TEST_CASE("ignore rules: a submodule and a work tree are listed as git does") {
  const Scratch scratch;
  const auto git = [&](const char* folder, std::vector<std::string> words) {
    words.insert(words.begin(), {"git", "-C", scratch / folder, "-c", "user.name=test", "-c",
                                 "user.email=test@invalid", "-c", "protocol.file.allow=always"});
    run(words);
  };
  for (const char* name : {"inner", "outer"}) {
    fillWithIgnoreRules(scratch / name);
    git(name, {"init", "-q"});
    git(name, {"add", "."});
    git(name, {"commit", "-qm", "first"});
  }
  git("outer", {"submodule", "add", scratch / "inner", "module"});
  git("inner", {"config", "core.repositoryFormatVersion", "1"});
  git("inner", {"config", "extensions.worktreeConfig", "true"});
  git("inner", {"worktree", "add", scratch / "second"});
  for (const char* folder : {"outer", "outer/module", "second"})
    CHECK_MESSAGE(listedByCudap(scratch / folder) == listedByGit(scratch / folder),
                  std::string(folder));
}

}  // namespace cudap::test
