#pragma once

#include <array>

#include "system/child_process.hpp"
#include "system/windows/win32.hpp"

namespace mkldoctor::win32 {

/// Input, output and error.
using StandardHandles = std::array<HANDLE, 3>;

/// Starts a process that shows no dialog box when it cannot load, or crashes. `flags` are CreateProcess's.
Result<Handle> launch(const ChildCommand& command, const StandardHandles& handles, DWORD flags = 0);

/// For a child's output.
class Pipe {
 public:
  /// Throws Error.
  Pipe();
  [[nodiscard]] HANDLE inlet() const { return inlet_.get(); }
  /// What has arrived, without waiting.
  [[nodiscard]] std::string take() const;
  /// From now on, the child's writes fail.
  void hang_up() { outlet_.reset(); }

 private:
  Handle inlet_ = own(nullptr);
  Handle outlet_ = own(nullptr);
};

}  // namespace mkldoctor::win32
