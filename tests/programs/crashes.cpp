// Each way to end badly. The first argument picks one.
#include <cassert>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <sys/prctl.h>
#include <unistd.h>

volatile int work = 0;

struct LensError : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "the lens is\ndirty"; }
};

__attribute__((noinline)) static int descend(int depth) {
  volatile char frame[200] = {};
  return work < 0 ? 0 : descend(depth + 1) + frame[depth % 200];  // @descend
}

__attribute__((noinline)) static void fail(const std::string& how) {
  int* volatile pointer = nullptr;
  void (*volatile callback)() = nullptr;
  const std::vector<int> none;
  if (how == "assert") assert(work > 0 && "no frames");  // @assert
  if (how == "range") work = none.at(3);                 // @range
  if (how == "own") throw LensError();                   // @own
  if (how == "number") throw 7;                          // @number
  if (how == "null") pointer[2] = 1;                     // @null
  if (how == "call") callback();                         // @call
  if (how == "wild") pointer[1 << 20] = 1;               // @wild
  if (how == "overflow") descend(0);
  pointer = new int[4];
  delete[] pointer;
  if (how == "freed") work = *pointer;   // @freed
  if (how == "twice") delete[] pointer;  // @twice
  work = 1;
}

int main(int count, char** words) {
  const std::string how = count > 1 ? words[1] : "";
  if (how == "wait") {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    return static_cast<int>(write(STDOUT_FILENO, "ready\n", 6) + sleep(100));
  }
  if (count > 2) std::thread(fail, how).join();
  fail(how);  // @main
  return how == "three" ? 3 : 0;
}
