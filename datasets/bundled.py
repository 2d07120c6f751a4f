"""The data sets that come with rstyle. SOURCES.md credits them."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from .reader import read_csv


def load_samara() -> pd.DataFrame:
    """The fall speed of 35 maple fruit: Tree, Load, Velocity, and Tree as the categorical TreeF.

    From Ryan, Joiner and Rogosa (1994), Minitab Handbook, by way of OzDASL (Smyth, 2011).

    >>> load_samara().shape
    (35, 4)
    """
    samara = read_csv(Path(__file__).with_name("samara.csv"))
    return samara.assign(TreeF=pd.Categorical(samara["Tree"]))


def load_fat() -> pd.DataFrame:
    """The body fat of 18 adults: Age, Percent.Fat and Gender.

    From Mazess, Peppler and Gibbons (1984), American Journal of Clinical Nutrition 40, 834-839.

    >>> load_fat()["Gender"].value_counts().to_dict()
    {'F': 14, 'M': 4}
    """
    return read_csv(Path(__file__).with_name("fat.csv"))
