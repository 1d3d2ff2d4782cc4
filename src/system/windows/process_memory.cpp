#include "system/windows/process_memory.hpp"

#include "util/path.hpp"

namespace mkldoctor::win32 {
namespace {

// winternl.h marks most of these fields as reserved. They have had these places in every 64-bit Windows.
constexpr Address peb_in_teb = 0x60;
constexpr Address last_error_in_teb = 0x68;
constexpr Address parameters_in_peb = 0x20;
constexpr Address directory_in_parameters = 0x38;
constexpr Address variables_in_parameters = 0x80;

void* pointer(Address address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)

}  // namespace

bool ProcessMemory::copy(Address address, void* into, size_t size) const {
  return ReadProcessMemory(process_, pointer(address), into, size, nullptr) != 0;
}

std::wstring ProcessMemory::text(Address address, std::wstring_view ending) const {
  constexpr size_t page = 4096;
  constexpr size_t longest = size_t{1} << 20;
  std::wstring text;
  // By pages, since the next one may not be there.
  while (text.size() < longest && !text.contains(ending)) {
    std::wstring piece((page - (address % page) + 1) / sizeof(wchar_t), L'\0');
    if (!copy(address, piece.data(), piece.size() * sizeof(wchar_t))) break;
    address += piece.size() * sizeof(wchar_t);
    text += piece;
  }
  return text.substr(0, text.find(ending));
}

std::wstring ProcessMemory::counted_text(Address address) const {
  std::wstring text(read<USHORT>(address) / sizeof(wchar_t), L'\0');
  return copy(read<Address>(address + sizeof(Address)), text.data(), text.size() * sizeof(wchar_t)) ? text : L"";
}

Address ProcessMemory::base_of(Address address) const {
  MEMORY_BASIC_INFORMATION region{};
  VirtualQueryEx(process_, pointer(address), &region, sizeof region);
  return reinterpret_cast<Address>(region.AllocationBase);
}

void ProcessMemory::write_code(Address address, std::uint8_t byte) const {
  WriteProcessMemory(process_, pointer(address), &byte, 1, nullptr);
  FlushInstructionCache(process_, pointer(address), 1);
}

DWORD ProcessMemory::last_error_of(Address thread) const { return read<DWORD>(thread + last_error_in_teb); }

Address ProcessMemory::parameters(Address thread) const {
  return read<Address>(read<Address>(thread + peb_in_teb) + parameters_in_peb);
}

std::string ProcessMemory::working_directory(Address thread) const {
  const std::wstring directory = counted_text(parameters(thread) + directory_in_parameters);
  return directory.empty() ? "" : path::normal(portable_path(directory));
}

std::map<std::string, std::string> ProcessMemory::variables(Address thread) const {
  const std::wstring block = text(read<Address>(parameters(thread) + variables_in_parameters), {L"\0\0", 2}) + L'\0';
  return with_upper_case_names(variables_in(block.c_str()));
}

}  // namespace mkldoctor::win32
