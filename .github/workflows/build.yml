# NOT YET RUN on GitHub. docs/install.md says how each part has been checked.
name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the tests their own mount namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: scripts/package
      - uses: actions/upload-artifact@v7
        with:
          name: linux
          path: dist/

  # Each step is one command, so that it reads the same in PowerShell. Git's bash would put its own DLLs before MinGW's.
  static:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: windows-2022, preset: vcpkg-mingw, triplet: x64-mingw-static-release, python: python, real: mkl}
          - {os: macos-26, preset: vcpkg-macos, triplet: arm64-osx-release, python: python3, real: onednn}
          - {os: macos-26-intel, preset: vcpkg-macos, triplet: x64-osx-release, python: python3, real: mkl}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v7
      - name: Use the runner's vcpkg
        shell: bash
        run: echo "VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT" >>"$GITHUB_ENV"
      - run: cmake --preset ${{ matrix.preset }} -D VCPKG_TARGET_TRIPLET=${{ matrix.triplet }}
      - run: cmake --build --preset ${{ matrix.preset }}
      - run: ctest --preset ${{ matrix.preset }}
      - name: Pack the archive and the wheel
        run: >-
          ${{ matrix.python }} packaging/pack.py package-static build/${{ matrix.preset }}
          build/${{ matrix.preset }}/vcpkg_installed/${{ matrix.triplet }} dist
      - uses: mamba-org/setup-micromamba@v3
        id: real
        with:
          environment-name: real
          create-args: ${{ matrix.real }}
          init-shell: none
      - name: Install both packages, and test them with real libraries
        run: >-
          ${{ matrix.python }} tests/portable/commands.py build/${{ matrix.preset }}/tests/portable/sample dist
          --real-install "${{ steps.real.outputs.environment-path }}"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist/

  windows-clone:
    runs-on: windows-2022
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - name: Build with Visual C++ and conda's libraries
        run: scripts/run.ps1 explain --test

  macos-clone:
    runs-on: macos-26
    timeout-minutes: 60
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-file: packaging/environment-portable.yml
      - run: cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$CONDA_PREFIX"
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure --no-tests=error

  conda:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: packaging
          create-args: rattler-build
      - run: micromamba run --name packaging rattler-build build --recipe packaging/conda --output-dir dist/conda
      - uses: actions/upload-artifact@v7
        with:
          name: conda-${{ matrix.os }}
          path: dist/conda/*/*.conda
