# Needs a Debian 12 of its own.
sudo apt-get update
sudo apt-get purge 'libomp*'
COMPILER=clang SOURCES='main.c threads.c' makefile -fopenmp
fails 'make && ./app' omp
doctor check --log $log
