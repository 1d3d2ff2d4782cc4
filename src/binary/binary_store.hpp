#pragma once

#include <expected>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "binary/binary.hpp"
#include "system/file_system.hpp"

namespace mkldoctor {

using SharedBinary = std::shared_ptr<const Binary>;

/// One binary, or one for each slice of a fat Mach-O file; never none.
using BinaryFile = std::expected<std::vector<SharedBinary>, Defect>;

/// The system whose binaries begin so.
std::optional<Os> os_by_magic(std::string_view start);

BinaryFile read_binary(const std::shared_ptr<const FileContents>& contents);

/// The first, if there is none for that processor.
SharedBinary slice_for(Arch preferred, const std::vector<SharedBinary>& slices);

/// Reads each file once, under whatever name it is asked for. May be used from several threads.
class BinaryStore {
 public:
  explicit BinaryStore(const FileSystem& files) : files_(files) {}

  BinaryFile read(const std::string& path);
  /// Null when the file is no binary.
  SharedBinary find(const std::string& path, Arch preferred = Arch::x86_64);

  /// For a file that is yet to be built.
  void assume(const FileId& file, SharedBinary binary);

 private:
  const FileSystem& files_;
  std::mutex mutex_;
  std::map<FileId, BinaryFile> read_;
};

}  // namespace mkldoctor
