# rattler-build build --recipe packaging/conda --output-dir dist/conda
# NOT YET RUN on Windows or macOS.
context:
  # On Linux, a build directory of scripts/run to pack, in place of compiling again. environment.yml has the same pins.
  prebuilt: ${{ env.get("MKLDOCTOR_PREBUILT", default="") }}

package:
  name: mkldoctor
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  dynamic_linking:
    # It would give the probe a run path too, which would find libraries that the user's program cannot.
    binary_relocation: ${{ not linux }}
  script:
    - if: prebuilt
      then:
        - cmake --install "${{ prebuilt }}" --prefix "$PREFIX" --strip
    - if: unix and not prebuilt
      then:
        - cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
          -DCMAKE_PREFIX_PATH="$PREFIX" -DMKLDOCTOR_TESTS=OFF
        - cmake --build build --parallel "$CPU_COUNT"
        - cmake --install build --strip
    - if: unix
      then:
        - python packaging/licences.py "$PREFIX" "$PREFIX" "$BUILD_PREFIX"
    - if: linux
      then:
        - patchelf --force-rpath --set-rpath '$ORIGIN/../../lib' "$PREFIX/libexec/mkldoctor/mkldoctor"
    - if: win
      then:
        - cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="%LIBRARY_PREFIX%"
          -DCMAKE_PREFIX_PATH="%LIBRARY_PREFIX%" -DMKLDOCTOR_TESTS=OFF || exit 1
        - cmake --build build --parallel %CPU_COUNT% || exit 1
        - cmake --install build || exit 1
        - python packaging/licences.py "%LIBRARY_PREFIX%" "%PREFIX%" || exit 1

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
    - pkg-config
    - python
    - if: linux
      then: patchelf
  host:
    - cli11 2.7.*
    - fmt 12.2.*
    - nlohmann_json 3.12.*
    - tomlplusplus 3.3.*
    - libcurl 8.23.*
    - libarchive 3.8.*
    - liblief 0.17.*
    - openssl 3.*
    - pcre2 10.47.*
    - simdutf 8.2.*
  run:
    # These two change their interface between minor releases.
    - ${{ pin_compatible("liblief", upper_bound="x.x") }}
    - ${{ pin_compatible("simdutf", upper_bound="x.x") }}

tests:
  - script:
      - mkldoctor --version
      - mkldoctor explain mkl-root-variable-mismatch
      - mkldoctor check --fail-on never

about:
  summary: Diagnose and repair Intel MKL, MKLML, oneDNN and OpenMP installs
  license: MIT
  license_file: LICENSE
