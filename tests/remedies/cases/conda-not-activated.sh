# Later builds of conda's Python add Library\bin themselves.
windows_environment $SCRATCH/miniconda/envs/science python=3.9.7 numpy=1.23.5 mkl=2025.3 'libblas=*=*mkl'
windows_environment $SCRATCH/conda conda=26.1.1
conda() { CONDA_ENVS_PATH=Z:$SCRATCH/miniconda/envs wine $SCRATCH/conda/python.exe -m conda "$@" 2>&1 | cat; }
echo 'import numpy; assert (numpy.ones((64, 64)) @ numpy.ones((64, 64)) == 64).all()' >product.py
echo "wine $SCRATCH/miniconda/envs/science/python.exe product.py 2>&1 | cat" >task.sh
fails 'source task.sh' 'DLL load failed while importing _multiarray_umath'
doctor check --log-only --log $log
fill ENVIRONMENT=science SCRIPT=product.py PROGRAM_OR_ENVIRONMENT=product.py
by_hand 'start it through conda' 'echo "$printed" >task.sh'
