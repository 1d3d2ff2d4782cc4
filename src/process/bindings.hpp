#pragma once

#include <vector>

#include "process/import_cache.hpp"
#include "process/process.hpp"

namespace mkldoctor {

/// Binds the symbols of these libraries across the whole process, in the loader's order and scopes.
std::vector<Binding> bind_symbols(const Process& process, ImportCache& cache);

}  // namespace mkldoctor
