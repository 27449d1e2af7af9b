"""The neural networks. Every module here imports PyTorch; reach them through `extra.nets`."""
