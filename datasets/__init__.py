"""Bundled data sets, and readers for text files and workbooks as people save them."""

from .bundled import load_dataset, load_fat, load_samara
from .reader import read_csv
from .workbook import read_excel

__all__ = ["load_dataset", "load_fat", "load_samara", "read_csv", "read_excel"]
