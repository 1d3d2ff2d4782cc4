#include "binary/elf_image.hpp"

#include <array>

namespace mkldoctor::elf {
namespace {

constexpr std::uint64_t header_size = 64;
constexpr std::uint64_t segment_header_size = 56;

class ImageWriter {
 public:
  explicit ImageWriter(const Layout& layout) : original_strings_(layout.strings()) {
    image_.set<std::uint8_t>(header_size + (2 * segment_header_size) - 1, 0);
  }

  void add_entry(const DynamicEntry& entry) { entries_.push_back({entry.tag, copy_string(entry.value)}); }

  std::vector<std::uint8_t> finish() {
    entries_.insert(entries_.end(), {{dt_strtab, image_.append(Bytes(strings_))}, {dt_strsz, strings_.size()}, {}});
    image_.pad_to(8);
    const std::uint64_t dynamic = image_.size();
    for (const DynamicEntry& entry : entries_) image_.set(image_.size(), entry);
    write_header();
    write_segment(0, pt_load, 0);
    write_segment(1, pt_dynamic, dynamic);
    return image_.take();
  }

 private:
  std::uint32_t copy_string(std::uint64_t offset) {
    constexpr size_t most_bytes = size_t{1} << 20;
    if (offset >= original_strings_.size()) throw BadFile(DefectKind::malformed, "a name is outside its string table");
    const auto start = static_cast<std::uint32_t>(strings_.size());
    strings_.append(original_strings_.text(offset, most_bytes)).push_back('\0');
    if (strings_.size() > most_bytes) {
      throw BadFile(DefectKind::too_large, "its dependency names and RPATHs are past the limit of 1 MB");
    }
    return start;
  }

  void write_header() {
    constexpr std::uint16_t shared_object = 3;
    constexpr std::uint16_t x86_64 = 62;
    image_.set(0, std::array<char, 7>{'\177', 'E', 'L', 'F', 2, 1, 1});
    image_.set(16, std::array<std::uint16_t, 3>{shared_object, x86_64, 1});
    image_.set(32, header_size);
    image_.set(52, std::array<std::uint16_t, 3>{header_size, segment_header_size, 2});
  }

  // It reaches from `start` to the end of the image, at an address equal to its offset.
  void write_segment(std::uint64_t index, SegmentType type, std::uint64_t start) {
    const std::uint64_t size = image_.size() - start;
    image_.set(header_size + (index * segment_header_size),
               std::array<std::uint64_t, 7>{type, start, start, start, size, size, 8});
  }

  Bytes original_strings_;
  Image image_;
  std::string strings_ = std::string(1, '\0');
  std::vector<DynamicEntry> entries_;
};

}  // namespace

bool names_something(const DynamicEntry& entry) {
  return contains(std::array{dt_needed, dt_soname, dt_rpath, dt_runpath, dt_filter, dt_auxiliary}, entry.tag);
}

std::vector<std::uint8_t> small_image(const Layout& layout, std::span<const DynamicEntry> entries) {
  ImageWriter writer(layout);
  for (const DynamicEntry& entry : entries) writer.add_entry(entry);
  return writer.finish();
}

}  // namespace mkldoctor::elf
