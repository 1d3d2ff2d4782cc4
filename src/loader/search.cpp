#include "loader/search.hpp"

#include <bit>

#include "util/path.hpp"

namespace mkldoctor {

namespace {

/// Debian's libblas.so.3 reaches MKL through /etc/alternatives.
std::string last_link_target(const std::string& link, const FileSystem& files) {
  std::string target;
  for (std::string next = link; const auto text = files.link_target(next);
       next = path::join(path::parent(next), target)) {
    if (files.status(next).kind != FileKind::dangling_link) break;
    target = *text;
  }
  return target;
}

}  // namespace

Verdict Search::try_file(const std::string& path, const Via& via) {
  if (finished_) return Verdict::absent;
  Judgement judgement = judge(path);
  module_.candidates.push_back({path, via, judgement.verdict, judgement.detail, judgement.defect});
  if (extent_ == Extent::everywhere) return judgement.verdict;
  if (judgement.verdict == Verdict::chosen) {
    settle(ModuleState::loaded, via);
    module_.path = path;
    module_.binary = std::move(judgement.binary);
  } else if (judgement.ends_search && graph_.os != Os::macos) {  // dyld goes on past anything
    settle(ModuleState::rejected, via);
  }
  return judgement.verdict;
}

void Search::try_directories(const Strings& directories, const std::string& name, const Via& via) {
  for (const std::string& directory : directories) try_file(path::join(directory, name), via);
}

void Search::settle(ModuleState state, const Via& via) {
  if (finished_) return;
  finished_ = true;
  module_.state = state;
  module_.found_via = via;
}

// Debian patches its loader to pass over another processor's file, whatever else its header says.
bool Search::is_debian() const {
  const SharedBinary program = graph_.has_program() ? graph_.modules[0].binary : nullptr;
  return context_.glibc.get(graph_.arch, program ? program->interpreter : "").lib_token.contains("-linux-gnu");
}

Search::Judgement Search::judge(const std::string& path) const {
  switch (context_.files.status(path).kind) {
    case FileKind::missing: return {Verdict::absent};
    case FileKind::denied: return {Verdict::denied, false, "permission denied"};
    case FileKind::link_loop: return {Verdict::link_loop, false, "its links form a loop"};
    case FileKind::dangling_link: return {Verdict::dangling_link, false, last_link_target(path, context_.files)};
    default: break;
  }
  const BinaryFile file = context_.binaries.read(path);
  if (file) return judge_binary(slice_for(graph_.arch, *file));
  const Defect& defect = file.error();
  if (defect.kind == DefectKind::unreadable) return {Verdict::denied, false, defect.detail};
  const bool is_foreign = defect.arch != Arch::unknown && defect.arch != graph_.arch && graph_.os == Os::gnu_linux;
  if (is_foreign && module_.needed_by && (defect.kind != DefectKind::unrecognised || is_debian())) {
    return {Verdict::wrong_platform, false, "linux " + to_string(defect.arch)};
  }
  return {Verdict::unusable, true, defect.detail, defect.kind};
}

Search::Judgement Search::judge_binary(const SharedBinary& binary) const {
  const std::string platform = platform_name(binary->os, binary->arch);
  if (binary->os != graph_.os) return {Verdict::wrong_platform, true, platform};
  if (binary->big_endian)
    return {Verdict::wrong_platform, binary->bits == 64 && !is_debian(), platform + ", big-endian"};
  if (binary->arch != graph_.arch) return {Verdict::wrong_platform, false, platform};
  if (binary->kind == BinaryKind::object) {
    return {Verdict::unusable, true, "it is an object file", DefectKind::unrecognised};
  }
  // Windows lets a DLL import from a program.
  const bool is_library = binary->kind == BinaryKind::library || binary->loads_as_library || graph_.os == Os::windows;
  if (!is_library && module_.load_reason != LoadReason::program) {
    return {Verdict::unusable, true, "it is a program, not a library", DefectKind::unrecognised};
  }
  const int level = std::bit_width(binary->isa_levels);
  if (level > 1 && !context_.target.cpu.features.empty() && level > x86_64_level(context_.target.cpu)) {
    return {Verdict::wrong_platform, true, platform + "-v" + std::to_string(level) + ", which this CPU lacks"};
  }
  return {.verdict = Verdict::chosen, .binary = binary};
}

}  // namespace mkldoctor
