#pragma once

#include "support/client.hpp"

namespace cudap::test {

/// The C++ program of the benchmarks, and of the tests that count round trips. It is generated, so
/// that it can be made ten times as large.
///
/// Six frames deep, it adds 1 to `count` on each of many lines, runs a loop 1,000 times, prints,
/// and then spins in the same frame.
struct Workload {
  struct Size {
    int locals = 20;
    int threads = 4;
    int megabytesPrinted = 0;
    /// If this is set, one of the locals is a vector of 480 vectors of 640 floats.
    bool image = false;
    /// These are in a function that is never called.
    int unusedLines = 0;
  };
  static constexpr int countingLines = 500;

  /// Writes the program's source in `folder`, and builds it.
  Workload(const fs::path& folder, Size chosen);

  Size size;
  fs::path source;
  fs::path program;
  /// These are the first counting line, the loop's body, the line after the loop, and the spin.
  int firstLine;
  int loopLine;
  int printLine;
  int firstUnusedLine;
};

/// Holds what an editor shows at a stop. Each request waits for the previous one's response.
struct View {
  int thread = 0;
  Frame top;
  Variables locals;
};
/// Asks for the threads, and for that one's stack, scopes and locals.
View viewOf(Client& client, int thread);
/// Waits for the next stop, and returns its view.
View viewNextStop(Client& client);
/// Sends `next`, and returns the new view. Throws unless the step added 1 to `count`.
View stepAndView(Client& client, const View& last);
/// Evaluates 5 watches and opens 3 structs.
void viewMore(Client& client, const View& view);

}  // namespace cudap::test
