import matplotlib
import pandas as pd
import pytest
from hypothesis import settings

from rstyle.datasets import load_fat, load_samara

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def d():
    return pd.DataFrame(
        {
            "y": [3.1, 4.0, 6.2, 5.1, 7.9, 6.8, 9.4, 12.3, 10.1, 14.2, 11.7, 15.9],
            "x": [1, 2, 4, 3, 6, 5, 7, 9, 8, 11, 10, 12],
            "z": [2, 7, 1, 8, 3, 9, 4, 6, 2, 5, 9, 1],
            "a": list("pppppqqqqqqq"),
            "b": list("uuuvvuuvvvvv"),
            "dose": [1, 2, 3] * 4,
            "w": [1, 2, 1, 4, 1, 2, 1, 3, 1, 2, 1, 5],
        },
        index=range(1, 13),
    )


@pytest.fixture
def decay():
    return pd.DataFrame(
        {
            "t": range(0, 800, 100),
            "y": [9.8, 7.6, 5.9, 4.9, 3.7, 3.2, 2.5, 2.2],
            "w": [1, 1, 2, 2, 4, 4, 9, 9],
        },
        index=range(1, 9),
    )


@pytest.fixture
def samara():
    return load_samara()


@pytest.fixture
def fat():
    return load_fat()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
