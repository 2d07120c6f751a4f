"""Each case is a call as a user would type it, what its refusal must say, and a claim that holds
once the advice is followed. In the message, " ... " stands for any words."""

import io
import re
import warnings

import numpy as np
import pandas as pd
import pytest

from rstyle import anova, datasets


@pytest.fixture
def check(d, decay):
    n = np.arange(4200)
    names = {name: getattr(m, name) for m in (anova, datasets) for name in m.__all__}
    names |= {"np": np, "pd": pd, "io": io, "d": d, "decay": decay}
    names |= {
        "m": anova.lm("y ~ x + z", d),
        "groups": anova.lm("y ~ factor(dose)", d),
        "times": lambda x, k: k * x,
        "short": lambda x, k: k * x[:5],
        "saturated": anova.lm("y ~ x", d[:2]),
        "gappy": d.assign(t=d.z.where(d.x != 4)),
        "many": lambda k, each=2: pd.DataFrame(
            {"g": (n % k).astype(str), "x": np.cos(n), "y": np.sin(n * n)}
        )[: k * each],
        "same": lambda a, b: np.allclose(np.asarray(a, float), np.asarray(b, float), 1e-6, 1e-10),
        "same_fit": lambda a, b: np.allclose(
            anova.fitted(anova.lm(a, d)), anova.fitted(anova.lm(b, d))
        ),
    }

    def check(call, says, cured):
        facts = "(?s)" + ".*".join(map(re.escape, says.split(" ... ")))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*essentially perfect", anova.ModelWarning)
            with pytest.raises(anova.RStyleError, match=facts):
                eval(call, names)
        assert eval(cured, names)

    return check
