# Needs large downloads.
export MKLROOT=$mkl2025 LIBRARY_PATH=$mkl2025/lib RUSTFLAGS=-Clink-arg=-Wl,-rpath,$mkl2025/lib
cargo_project 'for layer in ["intel_lp64", "sequential", "core"] { println!("cargo:rustc-link-lib=mkl_{layer}"); }'
fails 'cargo run' 'undefined symbol: mkl_'
doctor check target/debug/app
