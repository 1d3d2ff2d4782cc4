# Needs large downloads.
export MKLROOT=$mkl2025
cargo_project 'println!("cargo:rustc-link-lib=mkl_rt");'
fails 'cargo run' -lmkl_rt
doctor check --log-only --log $log
