#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "binary/bytes.hpp"

namespace mkldoctor::elf {

// The numbers of the System V ABI and its GNU extensions; <elf.h> is not on every host.
enum SegmentType : std::uint32_t {
  pt_load = 1,
  pt_dynamic = 2,
  pt_interp = 3,
  pt_tls = 7,
  pt_gnu_stack = 0x6474e551,
  pt_gnu_property = 0x6474e553
};
enum Tag : std::uint64_t {
  dt_null = 0,
  dt_needed = 1,
  dt_hash = 4,
  dt_strtab = 5,
  dt_symtab = 6,
  dt_rela = 7,
  dt_relasz = 8,
  dt_strsz = 10,
  dt_soname = 14,
  dt_rpath = 15,
  dt_bind_now = 24,
  dt_runpath = 29,
  dt_flags = 30,
  dt_gnu_hash = 0x6ffffef5,
  dt_versym = 0x6ffffff0,
  dt_relacount = 0x6ffffff9,
  dt_flags_1 = 0x6ffffffb,
  dt_verdef = 0x6ffffffc,
  dt_verneed = 0x6ffffffe,
  dt_auxiliary = 0x7ffffffd,
  dt_filter = 0x7fffffff,
};

struct Segment {
  std::uint32_t type = 0;
  std::uint32_t flags = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t file_size = 0;
  std::uint64_t memory_size = 0;
};

struct DynamicEntry {
  std::uint64_t tag = 0;
  std::uint64_t value = 0;
};

/// Where the tables of a little-endian ELF file are.
struct Layout {
  Bytes file;
  bool wide = true;
  std::vector<Segment> segments;
  std::vector<DynamicEntry> dynamic;

  [[nodiscard]] const Segment* segment(SegmentType type) const;
  [[nodiscard]] std::optional<std::uint64_t> value(Tag tag) const;
  /// From the address to the end of its segment; empty when no segment holds it.
  [[nodiscard]] Bytes at(std::uint64_t address) const;
  /// From the address under `tag` to the end of its segment; empty when there is none.
  [[nodiscard]] Bytes table(Tag tag) const;
  [[nodiscard]] Bytes strings() const { return table(dt_strtab).window(0, value(dt_strsz).value_or(UINT64_MAX)); }
};

/// Throws BadFile for what would stop the loader, or crash the process once mapped.
Layout read_layout(Bytes file);

/// Says what has been cut off after the last segment; empty when nothing has.
std::string lost_tail(const Layout& layout);

/// The x86-64 levels that the file's property note asks for, one bit each.
std::uint32_t isa_levels(const Layout& layout);

}  // namespace mkldoctor::elf
