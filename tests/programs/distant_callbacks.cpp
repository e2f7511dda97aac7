// With MANY, the callback is further from its caller than hundreds of others.
#include "callbacks.hpp"

#ifdef MANY
#define FOUR [] { work = 1; }, [] { work = 2; }, [] { work = 3; }, [] { work = 4; }
#define SIXTEEN FOUR, FOUR, FOUR, FOUR
#define SIXTY_FOUR SIXTEEN, SIXTEEN, SIXTEEN, SIXTEEN
void (*others[])() = {SIXTY_FOUR, SIXTY_FOUR, SIXTY_FOUR, SIXTY_FOUR};
#endif

std::function<void()> distantCallback() {
  return [] {
    work = 6;  // @distant
  };
}
