# uv installs for another platform as it would there.
virtual_environment uv
printf 'threadpoolctl\nmkl\n' >requirements.txt
fails 'uv pip install --python-platform aarch64-manylinux_2_28 --target packages -r requirements.txt' 'matching platform'
doctor check --log $log
by_hand 'Make the requirement depend on the platform' 'sed -i "s/^mkl$/$printed/" requirements.txt'
