#pragma once

#include <string>
#include <vector>

#include "support/system.hpp"

namespace cudap::test {

/// An account of one test's own on the running arm64 board, which all the tests share.
class VirtualAccount {
 public:
  VirtualAccount();

  /// Lets that public key in, and gives its logins these variables.
  void admit(const std::string& key, const std::vector<std::string>& variables) const;

  [[nodiscard]] std::string name() const { return folder_.path().filename(); }
  /// Both machines see it at this path.
  [[nodiscard]] fs::path home() const { return folder_ / "home"; }
  [[nodiscard]] static int port();
  [[nodiscard]] static std::string hostKey();

  /// A shell line that lists the board's processes with this "NAME=VALUE", for `processesIn`.
  [[nodiscard]] static std::string listing(const std::string& variable);
  [[nodiscard]] static std::vector<RunningProcess> processesIn(const std::string& output);

 private:
  Scratch folder_;
};

}  // namespace cudap::test
