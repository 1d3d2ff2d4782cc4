#include "binary/elf_versions.hpp"

namespace mkldoctor::elf {
namespace {

class VersionReader {
 public:
  VersionReader(const Layout& layout, Binary& binary) : layout_(layout), binary_(binary) {}

  VersionNames read() {
    for_each_record(layout_.table(dt_verdef), 20, [&](Bytes definition) { add_definition(definition); });
    for_each_record(layout_.table(dt_verneed), 16, [&](Bytes need) { add_need(need); });
    return std::move(names_);
  }

 private:
  void add_definition(Bytes definition) {
    constexpr std::uint16_t base_flag = 1;
    if (definition.u16(6) == 0 || (definition.u16(2) & base_flag) != 0) return;
    const Bytes name = whole_record(definition.window(definition.u32(12)), 8);
    names_[definition.u16(4)] = binary_.defined_versions.emplace_back(text_at(name.u32(0)));
  }

  void add_need(Bytes need) {
    constexpr std::uint16_t weak_flag = 2;
    const auto dependency = std::ranges::find(binary_.dependencies, text_at(need.u32(4)), &Dependency::name);
    if (need.u16(2) == 0) return;
    for_each_record(whole_record(need.window(need.u32(8)), 16), 16, [&](Bytes version) {
      const std::string& name = names_[version.u16(6) & 0x7fff] = text_at(version.u32(8));
      if (dependency != binary_.dependencies.end() && (version.u16(4) & weak_flag) == 0)
        dependency->versions.push_back(name);
    });
  }

  /// Each record ends with the distance to the next.
  void for_each_record(Bytes record, std::uint64_t size, const std::function<void(Bytes)>& visit) {
    for (bool more = record.size() != 0; more; record = record.window(record.u32(size - 4))) {
      visit(whole_record(record, size));
      more = record.u32(size - 4) != 0;
    }
  }

  Bytes whole_record(Bytes record, std::uint64_t size) {
    constexpr std::uint64_t most_records = 10'000;
    if (!record.holds(0, size) || ++records_ > most_records)
      throw BadFile(DefectKind::malformed, "its symbol version table is broken");
    return record;
  }

  std::string_view text_at(std::uint64_t offset) {
    constexpr size_t most_bytes = size_t{1} << 20;
    if (offset >= strings_.size()) throw BadFile(DefectKind::malformed, "a name is outside its string table");
    const std::string_view text = strings_.text(offset, most_bytes);
    name_bytes_ += text.size() + 1;
    if (name_bytes_ > most_bytes) throw BadFile(DefectKind::too_large, "its version names are past the limit of 1 MB");
    return text;
  }

  const Layout& layout_;
  Binary& binary_;
  Bytes strings_ = layout_.strings();
  VersionNames names_;
  std::uint64_t records_ = 0;
  size_t name_bytes_ = 0;
};

}  // namespace

VersionNames read_versions(const Layout& layout, Binary& binary) { return VersionReader(layout, binary).read(); }

}  // namespace mkldoctor::elf
