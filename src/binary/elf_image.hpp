#pragma once

#include <span>
#include <vector>

#include "binary/elf_layout.hpp"

namespace mkldoctor::elf {

/// True for an entry that holds the name of a library or an RPATH.
bool names_something(const DynamicEntry& entry);

/// A 64-bit ELF file of a few kilobytes for LIEF to parse: these entries, and the strings that they use. The
/// whole string table would be megabytes of symbol names.
std::vector<std::uint8_t> small_image(const Layout& layout, std::span<const DynamicEntry> entries);

}  // namespace mkldoctor::elf
