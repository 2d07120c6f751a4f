"""The classic tables are R's."""

import numpy as np
import pytest
from pytest import approx

from rstyle.anova import DataError
from rstyle.datasets import load_dataset

# From R: dim(d), the first letter of each column's class (d for double), and
# sum(data.matrix(d) * outer(1:nrow(d), 1:ncol(d)), na.rm = TRUE), which also pins the level order.
# Ozone and Solar.R are integers in R, and doubles here because they have missing values.
FROM_R = {
    "mtcars": (32, "d" * 11, 835380.018),
    "iris": (150, "ddddf", 505276.2),
    "cars": (50, "dd", 163057),
    "women": (15, "dd", 42828),
    "trees": (31, "ddd", 141460.4),
    "swiss": (47, "ddiidd", 660228.75),
    "longley": (16, "dddddid", 2171056.219),
    "stackloss": (21, "dddd", 93354),
    "airquality": (153, "dddiii", 10320426.7),
    "anscombe": (11, "d" * 8, 18140.04),
    "ToothGrowth": (60, "dfd", 51057.7),
    "PlantGrowth": (30, "df", 4670.95),
    "warpbreaks": (54, "dff", 52757),
    "InsectSprays": (72, "df", 46966),
    "chickwts": (71, "df", 753965),
    "npk": (24, "ffffd", 86653),
    "sleep": (20, "dff", 5147.1),
    "CO2": (84, "offdd", 6882704),
    "Puromycin": (23, "ddf", 73885.14),
    "oats": (72, "fffi", 1075206),
}
ROW_NAMES = {"mtcars": "Mazda RX4", "swiss": "Courtelary", "longley": 1947}


def kind(column):
    if column.dtype == "category":
        return "o" if column.cat.ordered else "f"
    return {"float64": "d", "int64": "i"}[str(column.dtype)]


@pytest.mark.parametrize("name", FROM_R)
def test_table_is_rs(name):
    rows, kinds, checksum = FROM_R[name]
    table = load_dataset(name)
    columns = [column for _, column in table.items()]
    assert (len(table), "".join(map(kind, columns))) == (rows, kinds)
    assert table.index[0] == ROW_NAMES.get(name, 1)
    matrix = np.column_stack([c.cat.codes + 1 if kind(c) in "fo" else c for c in columns])
    places = np.outer(np.arange(rows) + 1, np.arange(len(kinds)) + 1)
    assert np.nansum(matrix * places) == approx(checksum, rel=1e-13)


def test_lecture_tables_answer_to_their_names(samara, fat):
    assert load_dataset("samara").equals(samara)
    assert load_dataset("fat").equals(fat)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("toothgrowth", 'mean "ToothGrowth"'),
        ("mtcar", 'mean "mtcars"'),
        ("../fat", "no bundled"),
        ("zzz", "names are airquality.*women"),
        (None, "names are"),
    ],
)
def test_unknown_name(name, message):
    with pytest.raises(DataError, match=message):
        load_dataset(name)
