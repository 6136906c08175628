"""Network layers, batching and the training loop."""
