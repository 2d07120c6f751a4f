"""The lecture's data sets, and a reader for CSV files as people save them."""

from .bundled import load_dataset, load_fat, load_samara
from .reader import read_csv

__all__ = ["load_dataset", "load_fat", "load_samara", "read_csv"]
