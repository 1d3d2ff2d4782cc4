# Everything that builds, tests and lints mkldoctor. scripts/run and scripts/test create it.
name: mkldoctor
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - sysroot_linux-64=2.17 # the oldest glibc that a packaged build runs on
  - cmake=4.4
  - ninja=1.13
  - ccache
  - pkg-config
  - cli11=2.7
  - fmt=12.2
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - libcurl=8.23
  - libarchive=3.8
  - liblzma-static
  - zstd-static
  - zlib
  - liblief=0.17
  - openssl=3
  - pcre2=10.47
  - pcre2-static
  - simdutf=8.2
  - gtest=1.18
  - clang=22 # builds Mach-O test files, and gives clang-tidy its own headers
  - clang-tools=22
  - lld=22
  - patchelf=0.19
  - python=3.12
  - pip
  - jsonschema
  - ruff
  - mypy
  - shellcheck
