#include "vfs/text_stream.hpp"

#include <archive.h>
#include <fmt/format.h>
#include <simdutf.h>

#include <array>
#include <cstring>
#include <future>
#include <memory>

#include "system/file_writes.hpp"
#include "util/error.hpp"
#include "util/strings.hpp"

namespace mkldoctor {
namespace {

constexpr size_t read_size = size_t{128} << 10;
constexpr size_t block_size = size_t{1} << 20;

class UncompressedFile {
 public:
  UncompressedFile(const std::string& path, std::string_view role) : name_(fmt::format("{} {}", role, path)) {
    // libarchive would take it for standard input, and wait there.
    if (path.empty()) throw Error(fmt::format("an empty path was given for the {}", role));
    archive_read_support_filter_gzip(reader_.get());
    archive_read_support_filter_bzip2(reader_.get());
    archive_read_support_filter_xz(reader_.get());
    archive_read_support_filter_zstd(reader_.get());
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());

    if (open(path == "-" ? nullptr : native_path(path).c_str()) != ARCHIVE_OK) fail_as_told();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader_.get(), &entry);
    if (status < ARCHIVE_OK) fail_as_told();
    is_empty_ = status == ARCHIVE_EOF;
  }

  /// Fills `block` unless the file ends first.
  std::string_view read(std::array<char, block_size>& block) {
    const la_ssize_t size = is_empty_ ? 0 : archive_read_data(reader_.get(), block.data(), block.size());
    if (size < 0) fail_as_told();
    return {block.data(), static_cast<size_t>(size)};
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw Error(fmt::format("cannot read the {}: {}", name_, reason));
  }

 private:
  int open(const char* path) { return archive_read_open_filename(reader_.get(), path, read_size); }
  [[maybe_unused]] int open(const wchar_t* path) {
    return archive_read_open_filename_w(reader_.get(), path, read_size);
  }

  [[noreturn]] void fail_as_told() const {
    const bool is_compressed = archive_filter_count(reader_.get()) > 1;
    const int code = archive_errno(reader_.get());
    const char* told = archive_error_string(reader_.get());
    if (code > 0 && code != EILSEQ && !is_compressed) fail(std::strerror(code));
    fail(told ? told : "its compressed data is damaged");
  }

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  bool is_empty_ = false;
};

/// What a text's byte-order mark says.
struct Encoding {
  explicit Encoding(std::string_view start) : type(simdutf::BOM::check_bom(start.data(), start.size())) {}
  [[nodiscard]] size_t mark_size() const { return simdutf::BOM::bom_byte_size(type); }
  [[nodiscard]] bool is_utf16() const { return type == simdutf::UTF16_LE || type == simdutf::UTF16_BE; }

  simdutf::encoding_type type;
};

/// A pair of surrogates that the end of a block divides becomes U+FFFD, like any other stray unit.
std::string from_utf16(std::string_view bytes, const Encoding& encoding) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  if (encoding.type == simdutf::UTF16_BE) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  simdutf::to_well_formed_utf16le(units.data(), units.size(), units.data());
  std::string text(units.size() * 3, '\0');
  text.resize(simdutf::convert_valid_utf16le_to_utf8(units.data(), units.size(), text.data()));
  return text;
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  const Encoding encoding(bytes);
  bytes.remove_prefix(encoding.mark_size());
  return encoding.is_utf16() ? from_utf16(bytes, encoding) : std::string(bytes);
}

void stream_user_text(const std::string& path, std::string_view role,
                      const std::function<void(std::string_view)>& take) {
  UncompressedFile file(path, role);
  const auto blocks = std::make_unique_for_overwrite<std::array<std::array<char, block_size>, 2>>();
  std::string_view bytes = file.read(blocks->front());
  if (starts_with_any(bytes, {"PK\3\4", "\177ELF", "\x89PNG", "\xFF\xD8\xFF", "%PDF-"})) {
    file.fail("it is an archive, a program or a picture, not text");
  }
  const Encoding encoding(bytes);
  for (size_t turn = 1; !bytes.empty(); ++turn) {
    // A long file's next block is read meanwhile.
    const auto when = bytes.size() == block_size ? std::launch::async | std::launch::deferred : std::launch::deferred;
    auto next = std::async(when, [&] { return file.read(blocks->at(turn % 2)); });
    if (turn == 1) bytes.remove_prefix(encoding.mark_size());
    encoding.is_utf16() ? take(from_utf16(bytes, encoding)) : take(bytes);
    bytes = next.get();
  }
}

}  // namespace mkldoctor
