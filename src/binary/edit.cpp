#include "binary/edit.hpp"

#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntryRpath.hpp>
#include <LIEF/ELF/DynamicEntryRunPath.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/Segment.hpp>
#include <LIEF/MachO/Binary.hpp>
#include <LIEF/MachO/Builder.hpp>
#include <LIEF/MachO/FatBinary.hpp>
#include <LIEF/MachO/Parser.hpp>
#include <LIEF/MachO/RPathCommand.hpp>
#include <LIEF/logging.hpp>

#include "binary/binary_store.hpp"
#include "util/quoting.hpp"

namespace mkldoctor {
namespace {

namespace elf = LIEF::ELF;
namespace macho = LIEF::MachO;

using Bytes = std::vector<std::uint8_t>;

std::unique_ptr<elf::Binary> parse_elf(std::string_view bytes) {
  elf::ParserConfig config;
  // LIEF's own estimate loses symbols of libmkl_rt, and a rebuilt file would lack them.
  config.count_mtd = elf::ParserConfig::DYNSYM_COUNT::SECTION;
  auto binary = elf::Parser::parse(Bytes(bytes.begin(), bytes.end()), config);
  if (!binary) throw Error("it cannot be parsed");
  return binary;
}

void require_sections(const elf::Binary& binary) {
  if (binary.sections().empty()) throw Error("it has no section table");
}

std::string as_text(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

// LIEF reads only so many relocations, without a word, and writes back only those.
std::string rebuilt(elf::Binary& binary) {
  if (binary.relocations().size() >= elf::Parser::NB_MAX_RELOCATIONS)
    throw Error("it is past the limit of 3,000,000 relocations for a file to be edited");
  return as_text(binary.raw());
}

// A new path is a DT_RPATH, which also serves the libraries below this one and those that they open.
std::string elf_with_rpath(std::string_view bytes, const std::string& entry) {
  const auto binary = parse_elf(bytes);
  require_sections(*binary);
  const auto first_in = [&](Strings entries) {
    std::erase(entries, entry);
    entries.insert(entries.begin(), entry);
    return entries;
  };
  if (auto* runpath = static_cast<elf::DynamicEntryRunPath*>(binary->get(elf::DynamicEntry::TAG::RUNPATH))) {
    runpath->paths(first_in(runpath->paths()));
  } else if (auto* rpath = static_cast<elf::DynamicEntryRpath*>(binary->get(elf::DynamicEntry::TAG::RPATH))) {
    rpath->paths(first_in(rpath->paths()));
  } else {
    binary->add(elf::DynamicEntryRpath(entry));
  }
  return rebuilt(*binary);
}

std::string macho_with_rpath(std::string_view bytes, const std::string& entry) {
  const auto slices = macho::Parser::parse(Bytes(bytes.begin(), bytes.end()));
  if (!slices || slices->empty()) throw Error("it cannot be parsed");
  for (macho::Binary& slice : *slices) {
    if (slice.has_code_signature()) {
      throw Error(
          "it is signed, and macOS kills a program whose signature no longer fits. On a Mac, run "
          "`install_name_tool -add_rpath " +
          shell_quote(entry, Os::macos) + " FILE`, then `codesign --force --sign - FILE`");
    }
    // dyld refuses a file that has one RPATH twice.
    const auto is_entry = [&](const macho::RPathCommand& command) { return command.path() == entry; };
    if (std::any_of(slice.rpaths().begin(), slice.rpaths().end(), is_entry)) continue;
    if (slice.add(macho::RPathCommand(entry)) == nullptr) throw Error("its header has no room for another RPATH");
  }
  return as_text(slices->raw());
}

std::string elf_without_executable_stack(std::string_view bytes) {
  const auto binary = parse_elf(bytes);
  const elf::Header& header = binary->header();
  // One bit changes, so the rest of the file is left as it is.
  size_t offset = header.program_headers_offset() + (header.identity_class() == elf::Header::CLASS::ELF64 ? 4 : 24) +
                  (header.identity_data() == elf::Header::ELF_DATA::MSB ? 3 : 0);
  for (const elf::Segment& segment : binary->segments()) {
    if (segment.type() == elf::Segment::TYPE::GNU_STACK) {
      std::string edited(bytes);
      edited.at(offset) &= ~1;
      return edited;
    }
    offset += header.program_header_size();
  }
  // A file without the header asks for an executable stack too.
  require_sections(*binary);
  elf::Segment stack;
  stack.type(elf::Segment::TYPE::GNU_STACK);
  stack.flags(elf::Segment::FLAGS::R | elf::Segment::FLAGS::W);
  elf::Segment* added = binary->add(stack);
  if (added == nullptr) throw Error("there is no room for another program header");
  added->virtual_size(0);  // It would be taken for the size of the stack
  return rebuilt(*binary);
}

/// All that other files rely on, sorted.
Strings interface_of(const BinaryFile& file) {
  Strings facts;
  for (const SharedBinary& binary : file.value_or(std::vector<SharedBinary>())) {
    facts.push_back("named " + binary->soname);
    for (const Dependency& dependency : binary->dependencies) facts.push_back("needs " + dependency.name);
    for (const Import& import : binary->symbols->imports()) {
      facts.push_back("imports " + std::string(import.name) + "@" + std::string(import.version));
    }
    binary->symbols->for_each_export([&](std::string_view name) { facts.emplace_back(name); });
  }
  std::ranges::sort(facts);
  return facts;
}

Result<std::string> edit(const std::shared_ptr<const FileContents>& original,
                         const std::function<std::string(Os)>& how) {
  // LIEF is given only what has passed the readers' checks for damage.
  const BinaryFile before = read_binary(original);
  if (!before) return std::unexpected("it is no sound binary (" + to_string(before.error().kind) + ")");
  LIEF::logging::disable();
  try {
    std::string edited = how(before->front()->os);
    if (interface_of(read_binary(std::make_shared<FileInMemory>(edited))) == interface_of(before)) return edited;
    return std::unexpected("the edited copy does not have the original's symbols and dependencies");
  } catch (const std::exception& error) {
    return std::unexpected(error.what());
  }
}

}  // namespace

Result<std::string> with_rpath(const std::shared_ptr<const FileContents>& original, const std::string& entry) {
  return edit(original, [&](Os os) {
    if (os == Os::windows) throw Error("a Windows binary has no RPATH");
    return (os == Os::macos ? macho_with_rpath : elf_with_rpath)(original->bytes(), entry);
  });
}

Result<std::string> without_executable_stack(const std::shared_ptr<const FileContents>& original) {
  return edit(original, [&](Os os) {
    if (os != Os::gnu_linux) throw Error("it is no ELF file");
    return elf_without_executable_stack(original->bytes());
  });
}

}  // namespace mkldoctor
