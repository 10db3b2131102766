"""Spark registers the `DefaultSource` of each installed package whose name starts with `pyspark_`."""

from colwire.spark import ColwireDataSource as DefaultSource

__all__ = ["DefaultSource"]
