"""What `probe` and `adapt` share to run a language model: ids, devices, batches and training.

All the modules but `streams` import torch, which is optional and slow to load, so import them
only once it is known that a neural model will run.
"""
