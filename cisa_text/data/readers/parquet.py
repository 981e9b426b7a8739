"""Parquet."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from cisa_text.data.readers.contract import CHUNK_ROWS, Reader


class ParquetReader(Reader):
    suffixes = (".parquet",)

    def chunks(self) -> Iterator[pd.DataFrame]:
        # Left to itself, pyarrow holds all of a row group, and often all of the file.
        with self.open() as stream, ParquetFile(stream, buffer_size=2**20, pre_buffer=False) as file:
            batches = file.iter_batches(CHUNK_ROWS) if file.metadata.num_rows else [file.read()]
            yield from map(from_arrow, batches)


def from_arrow(batch: pa.RecordBatch | pa.Table) -> pd.DataFrame:
    """As Python values, which keeps whole numbers whole beside a gap. pandas' unnamed index is no column."""
    names = [name for name in batch.schema.names if not name.startswith("__index_level_")]
    return pd.DataFrame({name: pd.Series(batch[name].to_pylist(), dtype=object) for name in names})
