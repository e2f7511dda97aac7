// Opens a plug-in, closes it and opens it again.
#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  for (int round = 1; round <= 2; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == nullptr) return 1;
    reinterpret_cast<int (*)(int)>(dlsym(plugin, "greet"))(round);  // @call
    dlclose(plugin);                                                // @after-call
  }
  return 0;
}
