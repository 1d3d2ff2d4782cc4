# shellcheck shell=bash disable=SC2034,SC2329 # the cases use the variables and functions
# What a case can say and use.

tell() { printf '%s\0' "${@:2}" >"$SCRATCH/told/$1"; }
# fails COMMAND SYMPTOM: the real build or program, and a part of what it prints before the remedy. Its output is $log.
fails() { tell fails "$@"; }
# doctor ARGUMENT...: how mkldoctor is asked, before the remedy and after it.
doctor() { tell doctor "$@"; }
# fill PLACEHOLDER=VALUE...: for the words in capitals in the remedy's command.
fill() { tell fill "$@"; }
# by_hand WORDS SCRIPT: the remedy asks for an edit in these words, and the script makes it. Its command is $printed.
by_hand() { tell by_hand "$@"; }

log=$SCRATCH/log
mkl2019=$INSTALLS/mkl-2019
mkl2025=$INSTALLS/mkl-2025
mkl2026=$INSTALLS/pytorch
mxnet=$INSTALLS/mxnet-1.5-linux/unpacked/mxnet
gcc_runtime=$(gcc -print-file-name=libgomp.so)
sequential='-lmkl_intel_lp64 -lmkl_sequential -lmkl_core -lm'
cpus=$(env -u OMP_NUM_THREADS nproc)
mingw=x86_64-w64-mingw32-gcc

# gemm.c and threads.c each have a run() that prints "right numbers" or "wrong numbers". main.c calls run().
sources() { for name; do cp "$REMEDIES/sources/$name" .; done; }
# The flags that link from a directory and load from it.
from() { echo "-L$1 -Wl,-rpath,$(realpath -m -s "$1")"; }
# pick DIRECTORY FILE...: symlinks. Use copies where a remedy may write.
pick() { mkdir -p "$1" && ln -sf "${@:2}" "$1"; }

# program FLAG...: links ./app, which multiplies matrices, keeping every library named.
program() { gcc "$REMEDIES"/sources/{main,gemm}.c -o app -Wl,--no-as-needed,--allow-shlib-undefined "$@" -lm -ldl; }
# makefile FLAG...: a project that builds the same ./app. SOURCES and COMPILER replace its files and gcc.
makefile() {
  sources main.c gemm.c threads.c
  printf '.PHONY: app\napp:\n\t%s\n' "${COMPILER:-gcc} ${SOURCES:-main.c gemm.c} -o app $*" >Makefile
}
# cmake_project LINE...: likewise for CMake, with these lines after the target "app".
cmake_project() {
  sources main.c gemm.c threads.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(app C)' 'add_executable(app main.c gemm.c)' "$@" >CMakeLists.txt
}
# cargo_project LINE...: likewise for Cargo, whose build script compiles gemm.c (or SOURCES) and then runs these lines.
cargo_project() {
  CONDA_PREFIX=$SCRATCH/rust conda create --no-deps rust rust-std-x86_64-unknown-linux-gnu
  export PATH=$SCRATCH/rust/bin:$PATH
  sources gemm.c threads.c
  mkdir src
  printf '%s\n' '[package]' 'name = "app"' 'edition = "2021"' >Cargo.toml
  echo 'extern "C" { fn run() -> i32; } fn main() { std::process::exit(unsafe { run() }) }' >src/main.rs
  cat >build.rs <<END
fn main() {
    let script = "cc \$CFLAGS -fPIC -c ${SOURCES:-gemm.c} -o part.o && ar rc \$OUT_DIR/libpart.a part.o";
    assert!(std::process::Command::new("sh").args(["-c", script]).status().unwrap().success());
    println!("cargo:rustc-link-search={}", std::env::var("OUT_DIR").unwrap());
    println!("cargo:rustc-link-lib=static=part");
    $*
}
END
}
# Writes pivots.c, a program that checks an LU factorisation.
pivots_source() {
  cat >pivots.c <<'END'
#include <mkl.h>

// The arrays have room to spare, so that a library with wider integers gives wrong pivots and damages nothing.
int main(void) {
  double matrix[] = {1, 4, 7, 2, 5, 8, 3, 6, 10};
  MKL_INT size[2] = {3, 0};
  MKL_INT pivots[6] = {0};
  MKL_INT info[2] = {0};
  dgetrf(size, size, matrix, size, pivots, info);
  return pivots[0] != 3 || pivots[1] != 3 || pivots[2] != 3;
}
END
}
# plug_in FILE SOURCE FLAG...: also builds ./host, which opens each library that it is given and calls its run().
plug_in() {
  gcc -shared -fPIC -o "$1" -Wl,--no-as-needed "${@:2}"
  gcc "$REMEDIES/sources/host.c" -o host -ldl -Wl,--no-as-needed -lm
}

# conda_environment PACKAGE...: makes $prefix and activates it.
conda_environment() {
  prefix=$SCRATCH/env
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
  conda create "$@"
}
# virtual_environment [REQUIREMENT...]: likewise.
virtual_environment() {
  prefix=$SCRATCH/env
  "$TOOLCHAIN/bin/python" -m venv "$prefix"
  export VIRTUAL_ENV=$prefix PATH=$prefix/bin:$PATH
  [[ $# -eq 0 ]] || pip install --quiet --no-compile --only-binary :all: "$@"
}

# serve_mklml NAME: what `fix --download-mklml` will get. It is packed from the real MKLML in MXNet's wheel.
serve_mklml() {
  local root=$SCRATCH/packed/$1
  pick "$root/include" "$mxnet"/include/mkldnn/{mkl.h,mkl_*.h}
  pick "$root/lib" "$mxnet"/lib{mklml_intel,iomp5}.so
  mkdir "$SCRATCH/www"
  "$TOOLCHAIN/bin/python" -c 'import sys, tarfile
with tarfile.open(sys.argv[1], "w:gz", compresslevel=0, dereference=True) as tar: tar.add(*sys.argv[2:])' \
    "$SCRATCH/www/$1.tgz" "$root" "$1"
  rm -r "$SCRATCH/packed" # or mkldoctor would find it
}
# The layout of MKL-DNN 0.14, whose script pins the archive $pinned and whose build looks for it in external/.
mkldnn_tree() {
  pinned=mklml_lnx_2018.0.3.20180406
  serve_mklml $pinned
  mkdir scripts include
  touch include/mkldnn.h
  echo "MKLURL=https://example.invalid/download/v0.14/$pinned.tgz" >scripts/prepare_mkl.sh
  makefile "$(from external/$pinned/lib)" -lmklml_intel -liomp5
}
# A build like neon's: one script prints MKLROOT only if it had to work it out, and the other builds with what it printed.
# Its download gives an empty file.
neon_tree() {
  serve_mklml mklml_lnx_2018.0.1.20171227
  cp -r "$REMEDIES"/neon-like/. .
  cp "$REMEDIES/sources/gemm.c" neon/backends/mklEngine
  gcc "$REMEDIES/sources/host.c" -o host -ldl
}

# onednn_project: a CMake project that uses an installed oneDNN.
onednn_project() {
  echo 'int dnnl_engine_get_count(int); int main(void) { return dnnl_engine_get_count(1) != 1; }' >engine.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(app C CXX)' 'find_package(dnnl REQUIRED)' \
    'add_executable(app engine.c)' 'target_link_libraries(app DNNL::dnnl)' >CMakeLists.txt
}
# convolution [FLAG...]: a project whose ./app convolves with oneDNN, by default that of the shared install.
convolution() {
  cp "$REMEDIES/sources/convolution.cpp.in" convolution.cpp
  COMPILER=g++ SOURCES=convolution.cpp makefile "${@:--I$INSTALLS/onednn-3/include $(from "$INSTALLS/onednn-3/lib")}" -ldnnl
}

# windows_environment DIRECTORY PACKAGE...: a conda environment for Windows, which the client here lays out with lib/ beside Lib/.
windows_environment() {
  CONDA_SUBDIR=win-64 CONDA_PREFIX=$1 conda create "${@:2}"
  [[ ! -d $1/lib ]] || { cp -aln "$1"/lib/python*/site-packages "$1/Lib" && rm -r "${1:?}/lib"; }
  # Python 3.12 and later ask WMI for the system's version, which Wine 8 cannot answer.
  export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;wbemprox=" PYTHONUSERBASE=Z:$SCRATCH/user PIP_CACHE_DIR=$SCRATCH/pip
}
# windows_python: makes python and pip those of Windows, under Wine.
windows_python() {
  windows_environment "$SCRATCH/python" python=3.11 pip
  export KMP_AFFINITY=disabled # Wine 8 lacks the NUMA calls of a recent OpenMP runtime
  python() { wine "$SCRATCH/python/python.exe" "$@" 2>&1 | cat; }
  pip() { python -m pip "$@"; }
}
