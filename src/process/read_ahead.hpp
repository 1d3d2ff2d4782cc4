#pragma once

#include <atomic>
#include <future>

#include "process/build_process.hpp"

namespace mkldoctor {

/// Fills the caches on a second thread with what binaries are likely to load, since the loader takes one file at a
/// time. A wrong guess changes no result.
class ReadAhead {
 public:
  ReadAhead(const Strings& files, TargetCaches& caches);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { is_wanted_ = false; }

 private:
  void read(const Strings& files, TargetCaches& caches) const;

  std::atomic<bool> is_wanted_ = true;
  std::future<void> reading_;
};

}  // namespace mkldoctor
