#include <sstream>

#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

/// Counts the MI in a run's log.
class Traffic {
 public:
  explicit Traffic(const Rig& rig) : log_(rig.board.host() / "log") {}

  [[nodiscard]] Json logging(const std::string& args) const {
    return {{"args", args}, {"logFile", log_}};
  }

  struct Amount {
    int commands = 0;
    std::size_t bytesBack = 0;
  };
  /// Returns the traffic since the last call.
  Amount take() {
    const std::string log = readFile(log_);
    std::istringstream lines(log.substr(std::exchange(seen_, log.size())));
    Amount amount;
    for (std::string line; std::getline(lines, line);) {
      amount.commands += line.find(" mi>  ") != std::string::npos ? 1 : 0;
      amount.bytesBack += line.find(" mi<  ") != std::string::npos ? line.size() : 0;
    }
    REQUIRE(amount.commands > 0);
    return amount;
  }

  void checkAtMost(int commands, std::size_t bytesBack) {
    const Amount amount = take();
    CHECK(amount.commands <= commands);
    CHECK(amount.bytesBack <= bytesBack);
  }

 private:
  fs::path log_;
  std::size_t seen_ = 0;
};

}  // namespace

TEST_ON(CudaGdb, "a stack 100000 frames deep is read one page at a time") {
  Traffic traffic(rig);
  const Stop stop = rig.runTo("crowd.cpp", "@bottom", traffic.logging("sink 100000"));
  CHECK(client.stack(stop.thread, 0, 20).size() == 20);
  traffic.checkAtMost(100, 40'000);
  const std::vector<Frame> page = client.stack(stop.thread, 500, 20);
  traffic.checkAtMost(5, 10'000);
  CHECK(client.locals(page.at(0)).named("depth").value == "499");
  CHECK(client.resume("stepOut").top.name == "sink");
  traffic.checkAtMost(45, 40'000);
}

TEST_ON(CudaGdb, "an array of four million floats is read one page at a time") {
  Traffic traffic(rig);
  const Stop stop = rig.runTo("crowd.cpp", "@large", traffic.logging("large"));
  traffic.take();
  for (const Variable& large : {client.evaluate("img"), client.locals(stop.top).named("frame"),
                                client.evaluate("&img[0],4000000")}) {
    CHECK(large.length == 4'000'000);
    const Variables last = client.children(large.reference, {{"start", 3'999'990}, {"count", 10}});
    CHECK(last.size() == 10);
    CHECK(last.named("[3999999]").value == "7");
    CHECK(client.children(large.reference, {{"filter", "indexed"}}).size() == 4);
  }
  traffic.checkAtMost(300, 20'000);
  CHECK(client.resume("next").top.line == lineOf("crowd.cpp", "@after-large"));
  traffic.checkAtMost(90, 20'000);
}

TEST_ON(CudaGdb, "the number of MI commands does not grow with 500 threads") {
  Traffic traffic(rig);
  rig.runTo("crowd.cpp", "@threads", traffic.logging("threads"));
  CHECK(client.request("threads").at("threads").size() == 501);
  client.locals(client.resume("next").top);
  CHECK(client.request("threads").at("threads").size() == 501);
  CHECK(traffic.take().commands <= 120);
}

}  // namespace cudap::test
