#pragma once

#include "binary/elf_layout.hpp"
#include "binary/elf_symbols.hpp"

namespace mkldoctor::elf {

/// Fills in the versions that `binary` defines, and those that it wants of each of its dependencies. Throws BadFile.
VersionNames read_versions(const Layout& layout, Binary& binary);

}  // namespace mkldoctor::elf
