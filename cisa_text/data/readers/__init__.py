"""A reader for each kind of file. Each keeps the cells as the user wrote them."""

from cisa_text.data.readers.contract import Reader
from cisa_text.data.readers.delimited import DelimitedReader
from cisa_text.data.readers.excel import ExcelReader
from cisa_text.data.readers.json import JsonReader
from cisa_text.data.readers.parquet import ParquetReader
from cisa_text.data.readers.review import ReviewReader

BUILT_IN: list[type[Reader]] = [DelimitedReader, JsonReader, ParquetReader, ExcelReader, ReviewReader]
