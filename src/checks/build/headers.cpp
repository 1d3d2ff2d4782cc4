#include "checks/build/configure_options.hpp"
#include "checks/build/project_checks.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace kinds {
const ObservationKind header_missing(Source::build, "header-missing", "The compiler will not find a header",
                                     "libomp is_installed? flags header command absent_folders elsewhere "
                                     "elsewhere_on_target successor search_variable flag wants_mklml?");
const ObservationKind foreign_cblas_header(Source::build, "foreign-cblas-header",
                                           "Code that uses MKL includes another library's cblas.h",
                                           "header mkl_header");
const ObservationKind source_for_other_onednn(Source::build, "source-for-other-onednn",
                                              "The source uses the API of another oneDNN major version",
                                              "name header release wanted");
}  // namespace kinds

namespace {

void check_missing(const Snapshot& snapshot, const Project& project, const TranslationUnit& unit, const Header& header,
                   Observations& seen) {
  // Compilers other than Apple's bring their own omp.h, and cblas.h is another library's business unless MKL is the
  // BLAS.
  if (header.name == "omp.h" &&
      (unit.toolchain.compiler != Compiler::apple_clang || !snapshot.target.system_is_visible()))
    return;
  if (header.name == "cblas.h" && header.successor.empty() && !project.links_to(Product::mkl)) return;
  const bool msvc = unit.toolchain.msvc_spelling;
  if (msvc && !snapshot.target.variable("INCLUDE") && !snapshot.target.is_this_machine &&
      unit.missing_include_directories.empty())
    return;
  Fields fields = header.name == "omp.h" ? apple_openmp_fields(snapshot, unit.toolchain.arch) : Fields{};
  fields.merge(Fields{{"header", header.name},
                      {"command", to_string(unit.location)},
                      {"absent_folders", unit.missing_include_directories},
                      {"elsewhere", header.elsewhere},
                      {"successor", header.successor},
                      {"search_variable", msvc ? "INCLUDE" : "CPATH"}});
  if (!header.elsewhere.empty()) {
    fields["elsewhere_on_target"] = path_for_build(snapshot.target, header.elsewhere);
    fields["flag"] = (msvc ? "/I" : "-I") + fields["elsewhere_on_target"].text();
    fields.merge(options_for_compile_flag(project, unit.toolchain.language, fields["flag"].text()));
  }
  if (project.mklml_pin || !project.mklml_libraries.empty()) fields["wants_mklml"] = true;
  seen.push_back({.kind = kinds::header_missing, .fields = fields, .location = header.included_at});
}

void check_cblas(const Project& project, const TranslationUnit& unit, Observations& seen) {
  const auto cblas = std::ranges::find(unit.headers, "cblas.h", &Header::name);
  const auto mkl = std::ranges::find_if(
      unit.headers, [](const Header& header) { return header.name == "mkl.h" || header.name == "mkl_cblas.h"; });
  if (cblas == unit.headers.end() || cblas->path.empty() || path::is_within(cblas->path, project.directory)) return;
  if (mkl == unit.headers.end() && !project.links_to(Product::mkl)) return;
  seen.push_back({.kind = kinds::foreign_cblas_header,
                  .fields = {{"header", cblas->path},
                             {"mkl_header", mkl == unit.headers.end() ? "" : to_string(mkl->included_at)}},
                  .location = cblas->included_at});
}

void check_onednn_names(const TranslationUnit& unit, Observations& seen) {
  const auto header = std::ranges::find_if(unit.headers, [](const Header& one) {
    return one.name.contains("dnn") && one.name != "mkl_dnn.h" && !one.release.empty();
  });
  if (header == unit.headers.end() || unit.is_mkldnn_source) return;
  for (const IdentifierUse& mention : unit.mentions) {
    if (mention.generations.empty() || mention.generations.contains(std::min(header->release[0], '3'))) continue;
    return seen.push_back({.kind = kinds::source_for_other_onednn,
                           .fields = {{"name", mention.name},
                                      {"header", header->path},
                                      {"release", header->release},
                                      {"wanted", std::string{mention.generations.back()}}},
                           .location = mention.location});
  }
}

}  // namespace

void check_headers(const Snapshot& snapshot, const Project& project, const TranslationUnit& unit, Observations& seen) {
  for (const Header& header : unit.headers) {
    if (header.path.empty() && unit.fully_known && !unit.has_compiled)
      check_missing(snapshot, project, unit, header, seen);
  }
  check_cblas(project, unit, seen);
  check_onednn_names(unit, seen);
}

}  // namespace mkldoctor
