# Needs large downloads.
export MKLROOT=$mkl2025 LIBRARY_PATH=$mkl2025/lib
cargo_project 'println!("cargo:rustc-link-lib=mkl_rt");'
fails 'cargo run' 'libmkl_rt.so.2: cannot open'
doctor check target/debug/app
