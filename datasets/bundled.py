"""The data sets that come with rstyle. SOURCES.md credits them."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import pandas as pd

from ..formulae.errors import DataError, listing, suggestion
from .reader import read_csv

DatasetName: TypeAlias = Literal[
    "airquality", "anscombe", "cars", "chickwts", "CO2", "fat", "InsectSprays", "iris", "longley",
    "mtcars", "npk", "oats", "PlantGrowth", "Puromycin", "samara", "sleep", "stackloss", "swiss",
    "ToothGrowth", "trees", "warpbreaks", "women",
]  # fmt: skip
NAMES: tuple[str, ...] = get_args(DatasetName)


def _factor(levels: str, ordered: bool = False) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(levels.split(), ordered)


# The columns that R holds as factors or integers. All others are doubles.
_KINDS: dict[str, dict[str, Any]] = {
    "airquality": dict.fromkeys(("Temp", "Month", "Day"), "int64"),
    "chickwts": {"feed": _factor("casein horsebean linseed meatmeal soybean sunflower")},
    "CO2": {
        "Plant": _factor("Qn1 Qn2 Qn3 Qc1 Qc3 Qc2 Mn3 Mn2 Mn1 Mc2 Mc3 Mc1", ordered=True),
        "Type": _factor("Quebec Mississippi"),
        "Treatment": _factor("nonchilled chilled"),
    },
    "InsectSprays": {"spray": _factor("A B C D E F")},
    "iris": {"Species": _factor("setosa versicolor virginica")},
    "longley": {"Year": "int64"},
    "npk": {"block": _factor("1 2 3 4 5 6"), **dict.fromkeys("NPK", _factor("0 1"))},
    "oats": {
        "B": _factor("I II III IV V VI"),
        "V": _factor("Golden.rain Marvellous Victory"),
        "N": _factor("0.0cwt 0.2cwt 0.4cwt 0.6cwt"),
        "Y": "int64",
    },
    "PlantGrowth": {"group": _factor("ctrl trt1 trt2")},
    "Puromycin": {"state": _factor("treated untreated")},
    "sleep": {"group": _factor("1 2"), "ID": _factor("1 2 3 4 5 6 7 8 9 10")},
    "swiss": {"Examination": "int64", "Education": "int64"},
    "ToothGrowth": {"supp": _factor("OJ VC")},
    "warpbreaks": {"wool": _factor("A B"), "tension": _factor("L M H")},
}


def load_dataset(name: DatasetName | str) -> pd.DataFrame:
    """One of the classic tables that notes written for R assume.

    Parameters
    ----------
    name : str
        airquality, anscombe, cars, chickwts, CO2, InsectSprays, iris, longley, mtcars, npk, oats,
        PlantGrowth, Puromycin, sleep, stackloss, swiss, ToothGrowth, trees, warpbreaks or women;
        or the lecture's samara or fat. SOURCES.md, beside this module, credits each.

    Returns
    -------
    DataFrame
        A new copy, with R's column names and row names. Rows without names count from 1. Factors
        are categoricals with R's levels, which are text, in R's order.

    See Also
    --------
    load_samara, load_fat, read_csv

    Examples
    --------
    >>> from rstyle.datasets import load_dataset
    >>> float(load_dataset("mtcars").loc["Valiant", "mpg"])
    18.1
    >>> list(load_dataset("warpbreaks")["tension"].cat.categories)
    ['L', 'M', 'H']
    """
    if not isinstance(name, str) or name not in NAMES:
        cure = suggestion(name, NAMES) if isinstance(name, str) else ""
        raise DataError(
            f"There is no bundled data set {name!r}.",
            cure or f"The names are {listing(NAMES, len(NAMES))}.",
        )
    if name in ("samara", "fat"):
        return load_samara() if name == "samara" else load_fat()
    table = read_csv(Path(__file__).parent / "classic" / f"{name}.csv")
    kinds = _KINDS.get(name, {})
    factors = [column for column, kind in kinds.items() if isinstance(kind, pd.CategoricalDtype)]
    table = table.astype(dict.fromkeys(factors, str))
    return table.astype(dict.fromkeys(table, "float64") | kinds)


def load_samara() -> pd.DataFrame:
    """The fall speed of 35 maple fruit.

    From Ryan, Joiner and Rogosa (1994), Minitab Handbook, by way of OzDASL (Smyth, 2011).

    Returns
    -------
    DataFrame
        Tree, Load, Velocity, and Tree as the categorical TreeF.

    See Also
    --------
    load_fat, load_dataset

    Examples
    --------
    >>> from rstyle.datasets import load_samara
    >>> load_samara().shape
    (35, 4)
    """
    samara = read_csv(Path(__file__).with_name("samara.csv"))
    return samara.assign(TreeF=pd.Categorical(samara["Tree"]))


def load_fat() -> pd.DataFrame:
    """The body fat of 18 adults.

    From Mazess, Peppler and Gibbons (1984), American Journal of Clinical Nutrition 40, 834-839.

    Returns
    -------
    DataFrame
        Age, Percent.Fat and Gender.

    See Also
    --------
    load_samara, load_dataset

    Examples
    --------
    >>> from rstyle.datasets import load_fat
    >>> load_fat()["Gender"].value_counts().to_dict()
    {'F': 14, 'M': 4}
    """
    return read_csv(Path(__file__).with_name("fat.csv"))
