# Needs large downloads.
# Needs two CPUs.
SOURCES='-fopenmp threads.c' cargo_project
fails 'cargo run' GOMP_parallel
doctor check --log-only --log $log
