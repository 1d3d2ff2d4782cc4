# Needs large downloads.
windows_python
pip install --no-compile torch==2.4.0
fails "python -c 'import torch; assert (torch.ones(64, 64) @ torch.ones(64, 64) == 64).all()'" fbgemm.dll
doctor check --log-only --log $log
