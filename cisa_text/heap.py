"""Where glibc puts activations."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4  # glibc's malloc.h
_outermost = threading.Lock()  # the settings are the whole process's


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Keep freed memory for the next batch. glibc would hand it back, and each batch would fault it in again."""
    if platform.libc_ver()[0] != "glibc" or not _outermost.acquire(blocking=False):
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)
    try:
        yield
    finally:
        # Where glibc's self-adjusting limits settle in any program that frees large arrays.
        libc.mallopt(M_MMAP_MAX, 2**16)
        libc.mallopt(M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(M_TRIM_THRESHOLD, 2**26)
        libc.malloc_trim(0)
        _outermost.release()
