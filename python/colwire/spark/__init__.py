"""`spark.read.format("colwire")` and its writer, for Native files. docs/python.md lists the options."""

from pyspark.sql.datasource import DataSource
from pyspark.sql.types import StructType

from colwire.spark._reader import NativeReader
from colwire.spark._writer import NativeWriter

__all__ = ["ColwireDataSource"]


class ColwireDataSource(DataSource):
    _inferred: StructType | None = None

    @classmethod
    def name(cls) -> str:
        return "colwire"

    def schema(self) -> StructType:
        self._inferred = NativeReader(self.options, StructType()).infer_schema()
        return self._inferred

    def reader(self, schema: StructType) -> NativeReader:
        return NativeReader(self.options, schema, self._inferred)

    def writer(self, schema: StructType, overwrite: bool) -> NativeWriter:
        return NativeWriter(self.options, schema, overwrite)
