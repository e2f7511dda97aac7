#include "server/board/deploy/git_listing.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <git2.h>
#include <git2/sys/repository.h>

#include "server/support/error.hpp"

namespace cudap::board {
namespace {

template <class Object>
using GitPointer = std::unique_ptr<Object, void (*)(Object*)>;

/// libgit2 is never shut down, since a thread that was abandoned may still be using it.
int initialiseLibgit2() {
  const int result = git_libgit2_init();
  // It would refuse a repository with one of these, none of which concerns the index or .gitignore.
  std::array extensions = {"partialclone", "refstorage", "relativeworktrees", "worktreeconfig"};
  git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
  return result;
}

std::string lastGitError() {
  const git_error* error = git_error_last();
  return error != nullptr ? error->message : "libgit2 has failed";
}

class GitListing {
 public:
  GitListing(const HostPath& folder, std::vector<std::string>& warnings)
      : folder_(folder), warnings_(warnings) {
    static const int initialised = initialiseLibgit2();
    check(initialised);
    if (!openEnclosingRepository()) openEmptyRepository();
  }

  std::vector<std::string> list() {
    std::vector<std::string> names;
    const auto add = [&](std::string_view path) {
      if (path.starts_with(prefix_)) names.emplace_back(path.substr(prefix_.size()));
    };
    for (std::size_t i = 0; i < git_index_entrycount(index_.get()); ++i)
      add(git_index_get_byindex(index_.get(), i)->path);
    const GitPointer<git_diff> present = filesPresent();
    for (std::size_t i = 0; i < git_diff_num_deltas(present.get()); ++i)
      add(git_diff_get_delta(present.get(), i)->new_file.path);
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

 private:
  /// Like git, this passes over a repository that another account owns or that is damaged. It also
  /// does so if the repository ignores the whole folder.
  bool openEnclosingRepository() {
    git_repository* repository = nullptr;
    const int opened = git_repository_open_ext(&repository, folder_.string().c_str(), 0, nullptr);
    if (opened != 0 && opened != GIT_ENOTFOUND && opened != GIT_EOWNER) warnOfRepository();
    if (opened != 0) return false;
    repository_.reset(repository);
    const char* top = git_repository_workdir(repository);
    const std::optional<std::string> way = top != nullptr ? folder_.within(top) : std::nullopt;
    if (!way) return false;
    prefix_ = *way == "." ? "" : *way + "/";
    git_index* index = nullptr;
    if (git_repository_index(&index, repository) != 0) {
      warnOfRepository();
      useEmptyIndex();
      index = index_.release();
    }
    index_.reset(index);
    int ignored = 0;
    if (!prefix_.empty()) check(git_ignore_path_is_ignored(&ignored, repository, prefix_.c_str()));
    return ignored == 0 || git_index_find_prefix(nullptr, index, prefix_.c_str()) == 0;
  }

  void warnOfRepository() {
    warnings_.push_back(fmt::format(
        "cudap cannot read which files git tracks in {}: {}. So it leaves out all that .gitignore "
        "matches, even after `git add -f`.",
        folder_, lastGitError()));
  }

  void useEmptyIndex() {
    git_index* index = nullptr;
    check(git_index_new(&index));
    index_.reset(index);
    git_repository_set_index(repository_.get(), index);
  }

  /// Nothing of this repository is on the disk.
  void openEmptyRepository() {
    prefix_.clear();
    git_repository* repository = nullptr;
    check(git_repository_new(&repository));
    repository_.reset(repository);
    useEmptyIndex();
    git_config* usersOwn = nullptr;
    check(git_config_open_default(&usersOwn));
    git_repository_set_config(repository, usersOwn);
    git_config_free(usersOwn);
    git_odb* objects = nullptr;
    check(git_odb_new(&objects));
    git_repository_set_odb(repository, objects);
    git_odb_free(objects);
    git_refdb* references = nullptr;
    check(git_refdb_new(&references, repository));
    git_repository_set_refdb(repository, references);
    git_refdb_free(references);
    check(git_repository_set_workdir(repository, folder_.string().c_str(), 0));
  }

  /// The difference from an empty tree has every file that is not ignored, and reads none of them.
  GitPointer<git_diff> filesPresent() {
    git_diff_options options;
    check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
    options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                    GIT_DIFF_DISABLE_PATHSPEC_MATCH;
    char* only = prefix_.data();
    if (!prefix_.empty()) options.pathspec = {&only, 1};
    git_diff* present = nullptr;
    check(git_diff_tree_to_workdir(&present, repository_.get(), nullptr, &options));
    return {present, git_diff_free};
  }

  void check(int result) const {
    if (result >= 0) return;
    throw Error(Error::Kind::Configuration,
                fmt::format("Cannot list the sources in {}: {}.", folder_, lastGitError()),
                "Check its permissions, and that `git status` works there.");
  }

  HostPath folder_;
  std::vector<std::string>& warnings_;
  GitPointer<git_repository> repository_{nullptr, git_repository_free};
  GitPointer<git_index> index_{nullptr, git_index_free};
  /// This leads from the repository's top to the folder, and has a final slash unless it is empty.
  std::string prefix_;
};

}  // namespace

std::vector<std::string> filesNotIgnored(const HostPath& folder,
                                         std::vector<std::string>& warnings) {
  std::error_code error;
  const HostPath real = std::filesystem::canonical(folder, error);
  return GitListing(error ? folder : real, warnings).list();
}

}  // namespace cudap::board
