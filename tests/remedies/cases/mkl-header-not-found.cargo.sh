# Needs large downloads.
export MKLROOT=$mkl2025 LIBRARY_PATH=$mkl2025/lib RUSTFLAGS=-Clink-arg=-Wl,-rpath,$mkl2025/lib
SOURCES='-DWITH_MKL_HEADER gemm.c' cargo_project 'println!("cargo:rustc-link-lib=mkl_rt");'
fails 'touch build.rs && cargo run' 'mkl.h: No such file'
doctor check --log-only --log $log
