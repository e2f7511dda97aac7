// Lines that reach the user's code by way of a library's, or do not reach it at all.
#include "callbacks.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <Eigen/Core>

volatile int work = 0;

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int area() const = 0;
};

struct Square : Shape {
  [[nodiscard]] __attribute__((noinline)) int area() const override {
    return side * side;  // @area
  }
  int side = 3;
};

struct Counter {
  explicit Counter(int start) {
    work = start;  // @constructor
  }
};

struct Circle : Shape {
  [[nodiscard]] int area() const override { return work; }
};

__attribute__((noinline)) static void measure(const Eigen::Vector3d& point) {
  work = static_cast<int>(point.data()[work % 3]);  // @measure
}

static int compare(const void* a, const void* b) {
  return *static_cast<const int*>(a) - *static_cast<const int*>(b);  // @compare
}

static void inThread() {
  work = 8;  // @thread
}

int main(int count, char** /*words*/) {
  std::function<int(int)> twice = [](int n) {
    work = n;  // @lambda
    return 2 * n;
  };
  const std::function<void()> distant = distantCallback();
  // gdb single-steps through a loop that is inlined, as it does for any Step Over.
#ifdef __OPTIMIZE__
  std::vector<int> numbers(20, count);
#else
  std::vector<int> numbers(100'000, count);
#endif
  const Eigen::Matrix3d turn = Eigen::Matrix3d::Constant(count);
  const Eigen::Vector3d point(1, 2, work);
  std::shared_ptr<Shape> shape = std::make_shared<Square>();
  if (count > 5) shape = std::make_shared<Circle>();
  const auto add = [](int n) {
    work = work + n;  // @add
  };

  // With a write first, even optimised code has a place for a breakpoint at the start of a line.
  work = 0;                                                            // @start
  work = 1, twice(count);                                              // @function
  work = 2, std::make_shared<Counter>(count);                          // @make
  work = shape->area();                                                // @virtual
  work = 3, measure(turn * point + point);                             // @eigen
  work = 4, std::for_each(numbers.begin(), numbers.begin() + 3, add);  // @for-each
  std::qsort(numbers.data(), 2, sizeof(int), compare);                 // @qsort
  work = 5, distant();                                                 // @distant
  work = 6, std::sort(numbers.begin(), numbers.end());                 // @nothing
  work = 7;                                                            // @after-nothing
  std::thread(inThread).join();
  return 0;
}
