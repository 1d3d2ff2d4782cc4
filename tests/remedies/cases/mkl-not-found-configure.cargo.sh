# Needs large downloads.
cargo_project '
    let found = std::process::Command::new("pkg-config").args(["--libs-only-L", "mkl-sdl"]).output().unwrap();
    assert!(found.status.success(), "pkg-config:\n{}", String::from_utf8_lossy(&found.stderr));
    println!("cargo:rustc-flags={} -lmkl_rt", String::from_utf8_lossy(&found.stdout).trim());'
fails 'cargo run' 'Package mkl-sdl was not found'
doctor check --log-only --log $log
fill MKL_DIR=$mkl2025
