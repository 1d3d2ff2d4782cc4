#include <mutex>
#include <optional>
#include <unordered_map>

#include "vfs/views.hpp"

namespace mkldoctor {
namespace {

enum class Keep { at_once, when_asked_again };

template <typename Answer, Keep keep>
class Answers {
 public:
  template <typename Ask>
  Answer get(const std::string& path, const Ask& ask) {
    constexpr size_t most_paths = 20'000;
    std::unique_lock lock(mutex_);
    if (by_path_.size() >= most_paths) by_path_.clear();
    const auto [entry, is_new] = by_path_.try_emplace(path);
    if (const std::optional<Answer>& known = entry->second) return *known;
    lock.unlock();
    Answer answer = ask();
    if (keep == Keep::at_once || !is_new) {
      lock.lock();
      by_path_[path] = answer;
    }
    return answer;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::optional<Answer>> by_path_;
};

class CachingFileSystem : public FileSystem {
 public:
  explicit CachingFileSystem(const FileSystem& base) : base_(base) {}

  [[nodiscard]] FileStatus status(const std::string& name) const override {
    return statuses_.get(name, [&] { return base_.status(name); });
  }
  [[nodiscard]] std::string real_path(const std::string& name) const override {
    return real_paths_.get(name, [&] { return base_.real_path(name); });
  }
  [[nodiscard]] Result<std::vector<DirectoryEntry>> try_list(const std::string& name) const override {
    return listings_.get(name, [&] { return base_.try_list(name); });
  }
  [[nodiscard]] std::optional<std::string> link_target(const std::string& name) const override {
    return base_.link_target(name);
  }
  [[nodiscard]] Result<std::shared_ptr<const FileContents>> open(const std::string& name) const override {
    return base_.open(name);
  }
  [[nodiscard]] Result<std::string> magic(const std::string& name) const override { return base_.magic(name); }

 private:
  const FileSystem& base_;
  mutable Answers<FileStatus, Keep::at_once> statuses_;
  mutable Answers<std::string, Keep::at_once> real_paths_;
  /// A scan lists most directories once, and listings are large.
  mutable Answers<Result<std::vector<DirectoryEntry>>, Keep::when_asked_again> listings_;
};

}  // namespace

SharedFileSystem caching_file_system(const FileSystem& base) { return std::make_shared<CachingFileSystem>(base); }

}  // namespace mkldoctor
