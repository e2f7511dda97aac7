// Things to look at and step through.
#include <cstdio>

struct Point {
  int x;
  double y;
};

struct Named {
  char name[16] = "größe";
};

class Shape : public Named {
 public:
  Point corner{3, 4.5};
  int sides() const { return sides_; }

 private:
  int sides_ = 4;
};

struct Pixel {
  int channels[30];
};

int calls = 0;
Pixel image[200000];

int bump() {
  return ++calls;  // @bump
}

int area(int width, int height) {
  int product = width * height;  // @area
  return product;
}

int descend(int depth) {
  if (depth == 0) {
    return 0;  // @bottom
  }
  return descend(depth - 1) + 1;
}

int main() {
  int count = 7;  // @first
  Shape shape;
  Point* pointer = &shape.corner;
  Point* nothing = nullptr;
  int primes[4] = {2, 3, 5, 7};
  char bytes[3] = {'\xff', '\xfe', 0};
  image[199999].channels[0] = 42;
  // @blank
  count += area(2, 3);    // @call
  shape.corner.x = 30;    // @after-call
  count += descend(200);  // @third
  for (int i = 0; i < 3; ++i) {
    int count = i;
    primes[0] += count;  // @shadowed
  }
  std::printf("%d %d %d %d\n", count, pointer->x, nothing == nullptr,
              bytes[0] + shape.sides());  // @last
  return 0;
}
