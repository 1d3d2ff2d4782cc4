#pragma once

#include <optional>
#include <string>

#include "binary/binary_store.hpp"
#include "loader/glibc_system.hpp"
#include "loader/load_graph.hpp"

namespace mkldoctor {

/// What every process of one target shares.
struct LoaderContext {
  const Target& target;
  const FileSystem& files;
  BinaryStore& binaries;
  GlibcSystems glibc{target, files};
};

/// One search for one library. A loader says where to look; this judges each file and keeps the record.
class Search {
 public:
  enum class Extent { to_the_first, everywhere };

  Search(LoaderContext& context, const LoadGraph& graph, Module& module, Extent extent)
      : context_(context), graph_(graph), module_(module), extent_(extent) {}

  /// After this, further tries do nothing.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] LoadReason load_reason() const { return module_.load_reason; }
  [[nodiscard]] bool is_late() const { return module_.is_late; }
  [[nodiscard]] std::optional<ModuleIndex> requester() const { return module_.needed_by; }

  Verdict try_file(const std::string& path, const Via& via);
  void try_directories(const Strings& directories, const std::string& name, const Via& via);
  /// Ends the search with a library that is there, or may be, though no file shows it.
  void settle(ModuleState state, const Via& via);

 private:
  struct Judgement {
    Verdict verdict = Verdict::absent;
    bool ends_search = false;
    std::string detail;
    std::optional<DefectKind> defect;
    SharedBinary binary;
  };

  [[nodiscard]] bool is_debian() const;
  [[nodiscard]] Judgement judge(const std::string& path) const;
  [[nodiscard]] Judgement judge_binary(const SharedBinary& binary) const;

  LoaderContext& context_;
  const LoadGraph& graph_;
  Module& module_;
  Extent extent_;
  bool finished_ = false;
};

}  // namespace mkldoctor
