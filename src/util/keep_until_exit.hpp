#pragma once

#include <list>
#include <utility>

namespace mkldoctor {

/// For a large value that a command makes once: the system frees it faster than its destructor would.
template <typename Value>
const Value& keep_until_exit(Value value) {
  static auto* const kept = new std::list<Value>;  // Reachable, so no leak checker reports it
  return kept->emplace_back(std::move(value));
}

}  // namespace mkldoctor
