#pragma once

#include "loader/loader.hpp"
#include "process/process.hpp"

// What is opened by name at run time, and so stands in no import table. The modules must have been identified.
namespace mkldoctor {

/// mkl_rt opens the core, an OpenMP runtime, a threading layer and an interface layer, at the first call.
void open_mkl_layers(Loader& loader, const Target& target, const SearchOverrides& overrides);

/// The core opens the kernels for this CPU.
void open_mkl_kernels(Loader& loader, const Target& target);

/// Paddle and CNTK open MKLML themselves.
void open_mklml_named_in_strings(Loader& loader, const FileSystem& files, bool in_python);

/// Its own code may tell mkl_rt which layers to open, so the variables do not settle it.
bool may_choose_layers_in_code(const Process& process);

/// The kernels that some CPU will ask for and that are not beside the core.
Strings unshipped_kernels(const Process& process, const FileSystem& files);

}  // namespace mkldoctor
