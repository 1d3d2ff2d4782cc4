# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # scripts/toolchain.sh is sourced first, and the caller uses what is set here
# Sourced by the scripts that compile for another system.

shared_flags=(
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror -I "$source_dir/src"
  -DCLI11_COMPILE -DPCRE2_CODE_UNIT_WIDTH=8 '-DMKLDOCTOR_VERSION="0"'
)

# Only the libraries' headers: the rest of the toolchain's are for Linux.
link_library_headers() {
  local name
  for name in CLI fmt nlohmann toml++ curl archive.h archive_entry.h LIEF openssl pcre2.h simdutf simdutf.h; do
    [[ -L $1/$name ]] || ln -s "$toolchain/include/$name" "$1/$name"
  done
}

# Most of a file's time goes on these, so they are precompiled.
print_common_header() {
  printf '#include <%s>\n' algorithm array chrono expected functional map memory mutex optional set span string variant \
    vector fmt/format.h
}
