"""From files to batches: read, label, split and sample. Nothing here imports torch."""

from cisa_text.data.readers.contract import Reader

__all__ = ["Reader"]
