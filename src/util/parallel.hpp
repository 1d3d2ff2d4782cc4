#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace mkldoctor {

/// On another thread, or at `get` if none can be had.
inline constexpr std::launch when_a_thread_can = std::launch::async | std::launch::deferred;

inline size_t usable_cores() {
  constexpr size_t most_threads = 8;
  static const size_t cores = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, most_threads);
  return cores;
}

/// Calls `work(0)` to `work(count - 1)` on all cores, and passes on an exception.
template <typename Work>
void in_parallel(size_t count, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  for (size_t n = 1; n < std::min(usable_cores(), count); ++n) {
    others.push_back(std::async(take_turns));  // deferred when no thread can be had
  }
  take_turns();
  for (auto& other : others) other.get();
}

}  // namespace mkldoctor
