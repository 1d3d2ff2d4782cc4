#include "binary/binary_store.hpp"

#include <LIEF/logging.hpp>

#include "binary/bytes.hpp"
#include "binary/readers.hpp"

namespace mkldoctor {
namespace {

std::vector<Binary> read_slices(const std::shared_ptr<const FileContents>& contents) {
  const std::optional<Os> os = os_by_magic(contents->bytes());
  if (os == Os::gnu_linux) return {read_elf(contents)};
  if (os == Os::windows) return read_pe(contents);
  if (os == Os::macos) return read_macho(contents);
  const Defect defect = explain_non_binary(contents->bytes());
  throw BadFile(defect.kind, defect.detail);
}

}  // namespace

std::optional<Os> os_by_magic(std::string_view start) {
  if (start.starts_with("\177ELF")) return Os::gnu_linux;
  if (start.starts_with("MZ")) return Os::windows;
  if (starts_with_any(start, {"\xCF\xFA\xED\xFE", "\xCE\xFA\xED\xFE", "\xCA\xFE\xBA\xBE", "\xCA\xFE\xBA\xBF"}))
    return Os::macos;
  return std::nullopt;
}

BinaryFile read_binary(const std::shared_ptr<const FileContents>& contents) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { LIEF::logging::disable(); });
  try {
    std::vector<SharedBinary> slices;
    for (Binary& slice : read_slices(contents)) slices.push_back(std::make_shared<Binary>(std::move(slice)));
    // The system maps far more than was read, and most files are never looked at again.
    contents->release_memory();
    return slices;
  } catch (const BadFile& bad) {
    return std::unexpected(bad.defect);
  } catch (const std::bad_alloc&) {
    throw;  // No fault of the file
  } catch (const std::exception& error) {
    return std::unexpected(Defect{DefectKind::malformed, std::string("its tables cannot be read: ") + error.what()});
  }
}

SharedBinary slice_for(Arch preferred, const std::vector<SharedBinary>& slices) {
  const auto slice = std::ranges::find(slices, preferred, &Binary::arch);
  return slice == slices.end() ? slices.front() : *slice;
}

BinaryFile BinaryStore::read(const std::string& path) {
  const FileStatus status = files_.status(path);
  if (status.kind == FileKind::directory) return std::unexpected(Defect{DefectKind::not_a_file, "it is a directory"});
  if (status.kind == FileKind::special) {
    return std::unexpected(Defect{DefectKind::not_a_file, "it is a FIFO, a socket or a device"});
  }
  if (status.kind == FileKind::regular) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = read_.find(status.id); known != read_.end()) return known->second;
  }
  const auto contents = files_.open(path);
  if (!contents) {
    // A wheel's member that fails is damaged, where any other file is merely closed to this user.
    return std::unexpected(
        Defect{status.is_zip_member ? DefectKind::malformed : DefectKind::unreadable, contents.error()});
  }
  BinaryFile file = read_binary(*contents);
  const std::scoped_lock lock(mutex_);
  return read_.emplace(status.id, std::move(file)).first->second;
}

void BinaryStore::assume(const FileId& file, SharedBinary binary) {
  const std::scoped_lock lock(mutex_);
  read_.insert_or_assign(file, std::vector{std::move(binary)});
}

SharedBinary BinaryStore::find(const std::string& path, Arch preferred) {
  const BinaryFile file = read(path);
  return file ? slice_for(preferred, *file) : nullptr;
}

}  // namespace mkldoctor
