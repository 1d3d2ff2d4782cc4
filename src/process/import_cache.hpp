#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "binary/binary_store.hpp"

namespace mkldoctor {

/// The imports of a binary that are left to bind in any process where it sees all of `providers`.
struct OpenImports {
  std::vector<SharedBinary> providers;
  std::vector<Import> imports;
};

/// MKL's layers take tens of thousands of names from one another, the same in each process. May be used from several
/// threads.
class ImportCache {
 public:
  /// With whether it is a part of MKL, which has more of its imports watched.
  using User = std::pair<SharedBinary, bool>;

  std::shared_ptr<const OpenImports> find(const User& user) {
    const std::scoped_lock lock(mutex_);
    return by_user_[user];
  }

  /// True for the first to ask, who is then expected to work them out.
  bool claim(const User& user) {
    const std::scoped_lock lock(mutex_);
    return by_user_.try_emplace(user).second;
  }

  std::shared_ptr<const OpenImports> keep(const User& user, OpenImports imports) {
    const std::scoped_lock lock(mutex_);
    return by_user_[user] = std::make_shared<OpenImports>(std::move(imports));
  }

 private:
  std::mutex mutex_;
  std::map<User, std::shared_ptr<const OpenImports>> by_user_;
};

}  // namespace mkldoctor
