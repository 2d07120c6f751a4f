"""What mypy must accept and reject in a user's program. `.ci/run` checks it, and never runs it.

Under --strict, an ignore that is not needed is itself an error.
"""

from typing import assert_type

import pandas as pd

from rstyle.anova import AIC, Table, anova, aov, coef, lm, nls, predict, step, summary, update
from rstyle.datasets import load_samara

m = lm("Velocity ~ Load", load_samara(), weights=[1.0] * 35)
curve = nls("y ~ a * x", {"x": [1, 2], "y": [2.1, 3.9]}, {"a": 1})

assert_type(summary(m).r_squared, float)
assert_type(summary(update(m, ". ~ . + TreeF")).adj_r_squared, float)
assert_type(summary(aov("Velocity ~ TreeF", load_samara())), Table)
assert_type(anova(m, curve)[2, "Df"], float)
assert_type(coef(m), "pd.Series[float]")
assert_type(predict(m, {"Load": [0.2]}), "pd.Series[float]")
assert_type(m.predict(interval="confidence"), pd.DataFrame)
assert_type(AIC(m), float)
assert_type(AIC(m, curve), pd.DataFrame)
assert_type(step(m).anova, pd.DataFrame)

_ = summary(m).r_sqared  # type: ignore[attr-defined]
_ = summary(curve).r_squared  # type: ignore[attr-defined]
_ = m.anova  # type: ignore[attr-defined]
predict(m, interval="banana")  # type: ignore[call-overload]
