// Three threads in one callback, and functions whose results a Step Out must show.
#include <array>
#include <map>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

volatile long work = 0;

struct Pose {
  double x;
  int turns;
};

static long busy(int id) {
  long sum = id;  // @busy
  for (int i = 0; i < 3'000'000; ++i) sum += 1;
  return sum;
}

static Pose pose() { return {1.5, 2}; }
static std::string name() { return "left"; }
static std::vector<int> ids() { return {1, 2}; }
static std::array<long, 3> corners() { return {1, 2, 3}; }
static std::map<int, int> gains() { return {{1, 2}}; }
static std::tuple<int, int> both() { return {1, 2}; }
static double ratio() { return 0.25; }

static void callback(int id) {
  work = work + id;  // @callback
  if (id == 0) work = busy(id);
  work = work + 1;  // @third
}

int main() {
  pose();  // @results
  name();
  ids();
  corners();
  gains();
  ratio();
  const std::tuple<int, int> kept = both();
  for (int id = std::get<0>(kept); id < 3; ++id) {
    std::thread([id] {
      for (;;) callback(id);
    }).detach();
  }
  for (;;) callback(0);
}
