# conda's tbb4py registers itself as "TBB" in a way that pip cannot uninstall, and pip's MKL depends on that name.
conda_environment python=3.8 pip tbb4py=2020.2
fails "pip install --quiet mkl==2022.0.2 && python -c 'import ctypes, sys; ctypes.CDLL(sys.prefix + \"/lib/libmkl_rt.so.2\")'" 'Cannot uninstall'
doctor check --log $log
fill DIR=venv
