# The harm comes when pip's package is uninstalled, which is tried on a copy of the environment.
conda_environment python=3.13 pip
pip install --quiet --no-deps mkl==2022.0.2
conda install mkl=2025.3.1
program -L$prefix/lib -l:libmkl_rt.so.2
cat >uninstall.sh <<'END'
copy=$(mktemp -d "$SCRATCH/copy-XXXXXX")
cp -al "$CONDA_PREFIX/." $copy
$copy/bin/python -m pip uninstall --quiet --yes mkl
LD_LIBRARY_PATH=$copy/lib ./app
END
fails 'sh uninstall.sh' 'libmkl_rt.so.2: cannot open'
doctor check $prefix
