# Needs large downloads.
windows_python
pip install --no-compile --user torch==2.3.0
fails "pip list | grep torch; python -c 'import torch; assert (torch.ones(64, 64) @ torch.ones(64, 64) == 64).all()'" shm.dll
doctor check --log-only --log $log
