// Calls through the C++ library to take random steps in. `work` counts progress.
#include <algorithm>
#include <array>
#include <functional>
#include <memory>

extern "C" int disturb();

volatile long work;
char* outermost;

struct Task {
  virtual ~Task() = default;
  virtual int run(int n) {
    work = work + n;
    return disturb();
  }
};

static int leaf(int n) {
  work = work + n + disturb();
  return n;
}

int main() {
  outermost = static_cast<char*>(__builtin_frame_address(0));
  const std::shared_ptr<Task> task = std::make_shared<Task>();
  std::array<int, 2> numbers = {1, 2};
  const std::function<int(int)> callback = [](int n) {
    work = work + disturb();
    return leaf(n);
  };
  const auto add = [](int n) {
    work = work + n;
    disturb();
  };
  for (int round = 0;; ++round) {  // @start
    callback(round);
    work = work + std::max(round, disturb()) + numbers.front();
    task->run(std::min(round, 3));
    std::for_each(numbers.begin(), numbers.end(), add);
    work = work + leaf(numbers.back());
  }
}
