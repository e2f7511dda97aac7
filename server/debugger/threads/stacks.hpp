#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/debugger/cuda/threads.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/stop_cache.hpp"
#include "server/debugger/handles.hpp"
#include "server/debugger/modules/libraries.hpp"
#include "server/debugger/modules/sources.hpp"
#include "server/debugger/python/python_stacks.hpp"

namespace cudap::debugger {

/// Lists the host's threads and the frames of any thread. Frame ids are valid until the next stop.
class Stacks {
 public:
  /// An answer holds at most this many frames.
  static constexpr int maxFrames = 10'000;
  /// With more threads than this, a step reads their names only if there is a new one.
  static constexpr std::size_t manyThreads = 100;

  Stacks(StopCache& cache, EventSink& sink, Sources& sources, const GpuThreads& gpu,
         Libraries& libraries, PythonStacks& python)
      : cache_(cache),
        sink_(sink),
        sources_(sources),
        gpu_(gpu),
        libraries_(libraries),
        python_(python) {}

  /// Hides the host thread that gdb makes up for a dump of the GPU alone.
  void hideHostThreads() { hidesHostThreads_ = true; }

  /// Returns the host's threads. This needs no answer from gdb, so it also works while the program
  /// runs.
  [[nodiscard]] std::vector<Thread> threads() const;
  [[nodiscard]] std::size_t threadCount() const { return names_.size(); }
  /// Reads the threads' current names. The program must be stopped.
  Task<> updateThreadNames();
  /// Returns frame 0 of any thread in the list.
  [[nodiscard]] Context topOf(int id) const;

  /// A failed assert stops a GPU thread inside `__assert_fail`, which has neither source nor
  /// locals, and so is left out of its stack. This goes by the stack that has been fetched at this
  /// stop.
  [[nodiscard]] Context firstShownFrame(Context top) const;

  /// A `count` of 0 asks for all.
  Task<Stack> stack(int thread, int start, int count);
  /// A Python frame has the context of the native frame that runs it.
  [[nodiscard]] Context contextOf(int frameId) const { return frames_.at(frameId); }
  [[nodiscard]] bool isPython(int frameId) const { return pythonFrames_.contains(frameId); }

  /// DAP has no event that selects a frame, but VS Code goes to the first that is not deemphasized.
  /// So the frames above this one are deemphasized until the next stop.
  void selectFrame(const Context& context);
  /// Returns the frame that the user has selected in the console, if the editor has stayed at the
  /// top frame.
  [[nodiscard]] Context consoleContext(const Context& context) const;
  /// Notes that the editor shows that frame's variables.
  void onScopesRequested(const Context& context);

  /// Ends the last stop's frame ids.
  void onStop(const Stop& stop);
  /// Reports that every thread has exited.
  void endThreads();
  void onAsyncRecord(const mi::Record& record);

 private:
  struct Page {
    std::vector<ShownFrame> frames;
    std::optional<int> depth;
  };
  /// Fetches the innermost frames, and again after each loading of their libraries' symbols.
  Task<std::vector<mi::Frame>> framesWithSymbols(Context top, int count);
  /// These two take the top frames, and fetch more if they need to.
  Task<Page> nativePage(Context top, std::vector<mi::Frame> frames, int start, int count);
  Task<Page> pageUnderPython(Context top, std::vector<mi::Frame> frames, int start, int count);
  [[nodiscard]] bool isDeemphasized(const Context& context, const ShownFrame& frame) const;

  StopCache& cache_;
  EventSink& sink_;
  Sources& sources_;
  const GpuThreads& gpu_;
  Libraries& libraries_;
  PythonStacks& python_;
  bool hidesHostThreads_ = false;
  bool hasNewThreads_ = false;
  std::map<int, std::string> names_;
  std::map<int, int> kernelIds_;
  Handles<Context> frames_;
  std::set<int> pythonFrames_;
  Context selected_;
  bool editorSelectedFrame_ = false;
  Stop::Reason reason_ = Stop::Reason::Pause;
};

}  // namespace cudap::debugger
