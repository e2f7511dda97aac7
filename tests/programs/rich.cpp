// Containers, templates, exceptions and a loop, for the debugger's finer features.
#include <array>
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Base {
  int id = 1;
  int kept = 2;
};

struct Sensor : Base {
  int id = 3;
  std::string name = "left {eye}";
  std::vector<float> samples = {0.5F, 1.5F};
  union {
    unsigned bits = 255;
    float level;
  };
};

struct Fragile {
  int part = 9;
};

struct Overheated : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Row = std::vector<int>;

int total = 0;
static int limit = 40;

template <class Number>
Number twice(Number number) {
  return number + number;  // @twice
}

int inner(int value) { return value + 1; }

int outer(int left, int right) {
  return left * right;  // @outer
}

Fragile make() {
  return {};  // @make
}

void add(int amount) {
  total += amount;  // @add
}

int show(const Row& row, Row* pointer) {
  return static_cast<int>(row.size() + pointer->size());  // @show
}

int main() {
  Sensor sensor;
  Row row = {10, 20, 30};
  std::vector<std::string> words = {"one", "größe"};
  std::vector<bool> flags(70);
  flags[69] = true;
  std::array<short, 3> corner = {4, 5, 6};
  std::map<int, int> squares;
  for (int i = 0; i < 600; ++i) squares[i] = i * i;
  auto owner = std::make_unique<Base>();
  Fragile fragile;
  const int* numbers = row.data();
  int count = 255;

  for (int i = 1; i <= 12; ++i) add(i);                            // @loop
  count += outer(inner(1), inner(limit));                          // @calls
  count += twice(1) + static_cast<int>(twice(2.0) + twice(3.0F));  // @templates
  count = show(row, &row);                                         // @skipped
  fragile = make();                                                // @landing
  try {
    throw Overheated("too hot");  // @throw
  } catch (const std::exception& error) {
    std::printf("%s %d %d %d\n", error.what(), count, total, numbers[0] + corner[0] + fragile.part);
  }
  return 0;
}
