"""From files to batches: read, label, split and sample. Nothing here imports torch."""
