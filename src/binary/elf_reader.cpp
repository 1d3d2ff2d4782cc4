#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntryLibrary.hpp>
#include <LIEF/ELF/DynamicEntryRpath.hpp>
#include <LIEF/ELF/DynamicEntryRunPath.hpp>
#include <LIEF/ELF/DynamicSharedObject.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <bit>

#include "binary/elf_image.hpp"
#include "binary/elf_symbols.hpp"
#include "binary/elf_versions.hpp"
#include "binary/readers.hpp"

namespace mkldoctor {
namespace {

using namespace elf;

Arch arch_of(std::uint16_t machine, int bits) {
  switch (machine) {
    case 3: return Arch::x86;
    case 21: return Arch::ppc64;
    case 40: return Arch::arm;
    case 62: return bits == 64 ? Arch::x86_64 : Arch::other;
    case 183: return Arch::aarch64;
    default: return Arch::other;
  }
}

std::unique_ptr<LIEF::ELF::Binary> parse(const Layout& layout, std::span<const DynamicEntry> entries) {
  const LIEF::ELF::ParserConfig tables_only{.parse_relocations = false,
                                            .parse_dyn_symbols = false,
                                            .parse_symtab_symbols = false,
                                            .parse_symbol_versions = false,
                                            .parse_notes = false,
                                            .parse_overlay = false};
  auto parsed = LIEF::ELF::Parser::parse(small_image(layout, entries), tables_only);
  if (!parsed) throw BadFile(DefectKind::malformed, "its dynamic table cannot be parsed");
  return parsed;
}

void take_entries(const LIEF::ELF::Binary& parsed, Binary& binary) {
  using namespace LIEF::ELF;
  for (const auto& entry : parsed.dynamic_entries()) {
    if (const auto* needed = entry.cast<DynamicEntryLibrary>()) binary.dependencies.push_back({needed->name()});
    if (const auto* soname = entry.cast<DynamicSharedObject>()) binary.soname = soname->name();
    if (const auto* rpath = entry.cast<DynamicEntryRpath>()) binary.rpath = split(rpath->rpath(), ":");
    if (const auto* runpath = entry.cast<DynamicEntryRunPath>()) binary.runpath = split(runpath->runpath(), ":");
  }
}

void read_names(const Layout& layout, Binary& binary) {
  // LIEF stops at 1,000 entries without a word, so it gets them in batches.
  constexpr size_t batch = 900;
  std::vector<DynamicEntry> entries = layout.dynamic;
  std::erase_if(entries, [](const DynamicEntry& entry) { return !names_something(entry); });
  std::vector<Linkage> linkages;
  for (DynamicEntry& entry : entries) {
    // LIEF has no class for a filter's name, so it reads one as a needed library.
    if (entry.tag == dt_needed) linkages.push_back(Linkage::normal);
    if (entry.tag == dt_filter) linkages.push_back(Linkage::filter);
    if (entry.tag == dt_auxiliary) linkages.push_back(Linkage::auxiliary);
    if (entry.tag == dt_filter || entry.tag == dt_auxiliary) entry.tag = dt_needed;
  }
  for (size_t first = 0; first < entries.size(); first += batch)
    take_entries(*parse(layout, std::span(entries).subspan(first, std::min(batch, entries.size() - first))), binary);
  if (binary.dependencies.size() != linkages.size())
    throw BadFile(DefectKind::malformed, "its dynamic table cannot be parsed");
  for (size_t i = 0; i < linkages.size(); ++i) binary.dependencies[i].linkage = linkages[i];
  if (binary.runpath) binary.rpath.clear();
}

void read_flags(const Layout& layout, Binary& binary) {
  constexpr std::uint64_t df_static_tls = 0x10;
  constexpr std::uint64_t df_1_nodeflib = 0x800;
  constexpr std::uint64_t df_1_pie = 0x8000000;
  const std::uint64_t flags_1 = layout.value(dt_flags_1).value_or(0);
  binary.skips_default_directories = (flags_1 & df_1_nodeflib) != 0;
  if (const Segment* name = layout.segment(pt_interp)) binary.interpreter = layout.file.text(name->offset);
  binary.loads_as_library = binary.kind == BinaryKind::library && (flags_1 & df_1_pie) == 0;
  // Old linkers set no flag on a position-independent program; libc has an interpreter too, but also a soname.
  if (!binary.loads_as_library || (!binary.interpreter.empty() && binary.soname.empty())) {
    binary.kind = BinaryKind::program;
  }
  binary.has_version_table = layout.value(dt_versym).has_value();
  if (binary.arch == Arch::x86_64) binary.isa_levels = isa_levels(layout);
  const Segment* stack = layout.segment(pt_gnu_stack);
  binary.wants_executable_stack = stack == nullptr ? binary.arch != Arch::aarch64 : (stack->flags & 1) != 0;
  const Segment* tls = layout.segment(pt_tls);
  if (tls != nullptr && (layout.value(dt_flags).value_or(0) & df_static_tls) != 0)
    binary.static_tls_bytes = tls->memory_size;
}

// A loader passes over a file of the other class at once. Most stop at a bad identity, though Debian's first looks at
// the processor; so such a defect has a kind of its own.
void require_sound_header(Bytes file, const Binary& binary) {
  constexpr std::uint8_t gnu_abi = 3;
  constexpr std::uint8_t last_gnu_abi_version = 3;
  constexpr const char* unknown_version = "its header names an unknown version of the format";
  const auto refuse = [&](const char* detail, Arch arch) {
    BadFile bad(binary.bits == 32 ? DefectKind::malformed : DefectKind::unrecognised, detail);
    bad.defect.arch = arch;
    return bad;
  };
  const auto abi = file.at<std::uint8_t>(7);
  if (abi != 0 && abi != gnu_abi) throw refuse("its header names another OS than Linux", binary.arch);
  const bool padded = file.window(9, 7).view().find_first_not_of('\0') == std::string_view::npos;
  if (file.u16(5) != 0x101 || !padded || file.at<std::uint8_t>(8) > (abi == gnu_abi ? last_gnu_abi_version : 0)) {
    throw refuse(unknown_version, binary.arch);
  }
  if (file.u32(20) != 1) throw refuse(unknown_version, binary.bits == 32 ? binary.arch : Arch::unknown);
}

void read_body(const std::shared_ptr<const FileContents>& contents, Binary& binary) {
  Layout layout = read_layout(Bytes(contents->bytes()));
  binary.lost_tail = lost_tail(layout);
  if (layout.dynamic.empty()) {
    if (binary.kind == BinaryKind::library) throw BadFile(DefectKind::malformed, "it has no dynamic table");
    return;
  }
  read_names(layout, binary);
  VersionNames versions = read_versions(layout, binary);
  read_flags(layout, binary);
  binary.symbols = symbol_table(contents, std::move(layout), std::move(versions));
}

}  // namespace

Binary read_elf(const std::shared_ptr<const FileContents>& contents) {
  enum FileType { relocatable = 1, executable = 2, shared = 3, core_dump = 4 };
  const Bytes file(contents->bytes());
  Binary binary{.os = Os::gnu_linux, .bits = file.at<std::uint8_t>(4) == 2 ? 64 : 32, .symbols = no_symbols()};
  std::ignore = file.require(0, 64, "its header");
  binary.big_endian = file.at<std::uint8_t>(5) == 2 && std::byteswap(file.u32(20)) == 1;
  binary.arch = arch_of(binary.big_endian ? std::byteswap(file.u16(18)) : file.u16(18), binary.bits);
  if (binary.big_endian) return binary;
  require_sound_header(file, binary);
  if (file.u16(16) != shared) binary.kind = file.u16(16) == executable ? BinaryKind::program : BinaryKind::object;
  try {
    if (file.u16(16) < relocatable || file.u16(16) > core_dump)
      throw BadFile(DefectKind::malformed, "its header names an unknown type of file");
    if (binary.kind != BinaryKind::object) read_body(contents, binary);
  } catch (BadFile& bad) {
    bad.defect.arch = binary.arch;
    throw;
  }
  return binary;
}

}  // namespace mkldoctor
