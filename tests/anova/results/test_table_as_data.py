import numpy as np
import pandas as pd

from rstyle.anova import anova, drop1, lm


def test_cp_and_f_share_their_width_and_decimals(d):
    # R: drop1(lm(y ~ x + z, d), scale = 0.01, test = "F")
    assert str(drop1(lm("y ~ x + z", d), scale=0.01, test="F")).splitlines()[7:11] == [
        "       Df Sum of Sq     RSS         Cp    F value    Pr(>F)    ",
        "<none>                2.616   255.6046                         ",
        "x       1   177.496 180.112 18003.1754   610.6395 1.396e-09 ***",
        "z       1     0.548   3.164   308.4114     1.8855    0.2029    ",
    ]


def test_numpy_and_pandas_get_a_tables_numbers(d):
    table = anova(lm("y ~ x + z", d))
    assert np.asarray(table)[:, 0].tolist() == pd.DataFrame(table)[0].tolist() == [1, 1, 9]
