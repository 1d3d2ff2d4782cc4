# What builds mkldoctor on Windows and macOS: environment.yml without Linux's sysroot and the tools of the tests.
name: mkldoctor
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake=4.4
  - ninja=1.13
  - pkg-config
  - cli11=2.7
  - fmt=12.2
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - libcurl=8.23
  - libarchive=3.8
  - liblief=0.17
  - openssl=3
  - pcre2=10.47
  - simdutf=8.2
