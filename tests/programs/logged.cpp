// Values of many kinds, on a line that runs several times.
#include <cstring>
#include <limits>
#include <vector>

enum class Gear { Low, High };

int multiplications = 0;
int calls = 0;

struct Scaled {
  int factor = 3;
};

int operator*(int number, const Scaled& scaled) {
  ++multiplications;
  return number * scaled.factor;
}

int count() {
  return ++calls;  // @count
}

int main() {
  int number = -7;
  const int& alias = number;
  float ratio = 0.5F;
  float unknown = std::numeric_limits<float>::quiet_NaN();
  char letter = 'a';
  bool ready = true;
  Gear gear = Gear::High;
  int* nothing = nullptr;
  char reused[16] = "a longer text";
  std::strcpy(reused, "ok");
  const char(&text)[16] = reused;
  unsigned char bytes[3] = {1, 0, 2};
  std::vector<int> numbers = {1, 2};
  const std::vector<int>& row = numbers;
  Scaled scaled;
  int sum = 0;  // @ready
  for (int i = 0; i < 3; ++i) {
    sum += alias;  // @show
  }
  return sum + 21;  // @done
}
