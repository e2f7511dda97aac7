// A user's own containers, which shapes.natvis describes.
#include <string>
#include <vector>

namespace geo {

struct Point {
  int x;
  int y;
};

/// It has the same last name as the other one, which cuda-gdb 12.9 must not confuse.
namespace other {
struct Point {
  double angle;
};
}  // namespace other

struct Marker : Point {
  int colour;
};

template <class Item>
struct Stack {
  void* items;
  int count;
};

template <class Item, int capacity>
struct Ring {
  Item slots[capacity];
  int first;
  int used;
};

struct Link {
  Link* next;
  std::string text;
};

struct Chain {
  Link* head;
};

struct Branch {
  Branch* low;
  Branch* high;
  int key;
  float weight;
};

struct Index {
  Branch* root;
  int count;
};

struct Handle {
  Point* target;
  const char* label;
  unsigned flags;
};

struct Odd {
  int part;
};

template <int capacity>
struct Small {
  int own[capacity];
  int* spilled;
  int count;
  bool isFull;
};

}  // namespace geo

constexpr int scale = 10;

int main() {
  geo::Point point = {1, 2};
  geo::other::Point polar = {0.5};
  geo::Marker marker = {{3, 4}, 7};
  geo::Point corners[2] = {{5, 6}, {7, 8}};
  geo::Stack<geo::Point> stack = {corners, 2};
  geo::Stack<int> idle = {nullptr, 0};
  geo::Ring<short, 4> ring = {{30, 0, 10, 20}, 2, 3};
  geo::Link last = {nullptr, "b"};
  geo::Link first = {&last, "a"};
  geo::Chain chain = {&first};
  geo::Branch low = {nullptr, nullptr, 1, 0.25F};
  geo::Branch high = {nullptr, nullptr, 3, 0.75F};
  geo::Branch root = {&low, &high, 2, 0.5F};
  geo::Index index = {&root, 3};
  geo::Handle handle = {&point, "dock", 255};
  geo::Odd odd = {9};
  std::vector<geo::Point> path = {{1, 2}};
  std::vector<int> numbers = {1, 2, 3};
  geo::Small<2> few = {{4, 5}, nullptr, 1, true};
  geo::Small<1> many = {{9}, numbers.data(), 3, false};
  point.x = few.count + many.count - 3;
  return marker.x + stack.count + idle.count + ring.used + (chain.head != nullptr) + index.count +
         static_cast<int>(handle.flags + polar.angle) + odd.part * scale;  // @ready
}
