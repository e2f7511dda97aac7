#include <cstdio>

#include "server/config/reference.hpp"

// Prints docs/configuration.md. A build tool, not part of cudap.
int main() { return std::fputs(cudap::config::referencePage().c_str(), stdout) < 0 ? 1 : 0; }
