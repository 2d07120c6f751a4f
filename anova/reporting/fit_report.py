"""The write-up of one fit: its equation, its coefficients in words, its fit and its checks."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from ...formulae.errors import listing, plural
from ...formulae.number_text import format_number
from ..diagnostics.checks.check import ModelCheck, checked
from ..display import fit_reports as words
from ..display.blocks import Block, Code, Sentence, Title
from ..display.checks import with_next
from ..display.views import WriteUp
from ..inference.transformation import Transformation
from ..models.capabilities import HasDesign, HasFittedValues, Parametric
from ..models.fit import require
from ..models.linear.fit import LinearModel
from ..models.linear.summary import Overall
from ..results.frames import labels
from .equations import equations_of
from .readings import Reader, Reading

_MOST_READINGS = 40


class FitReport(WriteUp):
    """What `report` gives for one fit. `to_frame()` has each comparison's numbers and sentence.

    Examples
    --------
    >>> from rstyle.anova import lm, report
    >>> from rstyle.datasets import load_fat
    >>> print(report(lm("Percent.Fat ~ Age", load_fat())).to_frame().loc["Age", "sentence"])
    The mean of Percent.Fat is 0.548 higher where Age is 1 higher (95% CI 0.324 to 0.772 higher).
    """

    def __init__(self, fit: HasFittedValues, name: str, alpha: float) -> None:
        fit.require_residuals()
        self._fit, self._level = fit, 1 - alpha
        self._scale = Transformation.of(fit)
        self._rows: list[tuple[str, words.Estimate, str]] = []
        sections = {
            "Model": self._model(),
            "Coefficients": self._readings(fit)
            if isinstance(fit, HasDesign)
            else self._parameters(),
            "Overall fit": self._overall(),
            "Checks": self._checks(name, alpha),
        }
        blocks: list[Block] = []
        for number, (title, body) in enumerate(sections.items(), 1):
            blocks += [Title(f"{number}. {title}"), *body, ""]
        self._written = tuple(blocks[:-1])

    def to_frame(self) -> pd.DataFrame:
        """A comparison of a logged response is a percentage."""
        rows = [(*estimate[:3], sentence) for _, estimate, sentence in self._rows]
        names = labels(name for name, _, _ in self._rows)
        return pd.DataFrame(rows, names, labels(("estimate", "lwr", "upr", "sentence")))

    def _model(self) -> list[Block]:
        frame = self._fit.frame
        text = f" is fitted to {plural(frame.observations, 'observation')}"
        text += "" if frame.weights is None else ", with weights"
        if frame.omitted:
            text += f", leaving out {frame.omitted:,} with a missing value"
        return [
            Sentence([Code(self._fit.formula), text + ":"]),
            *equations_of(self._fit, None).as_items(),
        ]

    def _items(self) -> list[Block]:
        return [Sentence([Code(name), ": " + text], item=True) for name, _, text in self._rows]

    def _parameters(self) -> list[Block]:
        fit = require(self._fit, Parametric, "report")
        names, values = fit.estimates.names, fit.estimates.values.tolist()
        limits = fit.confidence_limits(list(range(len(names))), self._level).values()
        for name, *numbers in zip(names, values, *(ends.tolist() for ends in limits)):
            estimate = words.Estimate(numbers[0], numbers[1], numbers[2], self._level)
            self._rows.append((name, estimate, f"The estimate is {words.amount(estimate)}."))
        return self._items()

    def _readings(self, fit: HasDesign) -> list[Block]:
        reader = Reader(fit, bool(self._scale.log_base))
        readings = reader.readings(_MOST_READINGS + 1)
        for reading in readings[:_MOST_READINGS]:
            self._rows.append((reading.name, *self._read(fit, reading)))
        lead = "These are associations in the data, and need not be causes."
        if len(fit.explanatory) > 1 and len(set().union(*reader.sources.values())) != 1:
            lead += " Each comparison holds the model's other variables fixed."
        if any(r.name not in fit.estimates.names for r in readings):
            lead += " Terms whose coefficients have no plain meaning are put as comparisons."
        more = [Sentence(["summary() has the rest."])] if len(readings) > _MOST_READINGS else []
        return [Sentence([lead]), *self._items(), *more]

    @np.errstate(over="ignore")
    def _read(self, fit: HasDesign, reading: Reading) -> tuple[words.Estimate, str]:
        found = fit.estimates.of(reading.row[None])
        numbers = np.concatenate([found.values, *found.limits(self._level)])
        base = None if reading.is_plain else self._scale.log_base
        if base:
            numbers = 100 * np.expm1(numbers * math.log(base)) if reading.steps else base**numbers
        estimate = words.Estimate(numbers[0], numbers[1], numbers[2], self._level)
        if reading.is_plain:
            if math.isnan(estimate.value):
                return estimate, "It cannot be estimated apart from other terms."
            tied = "Some terms share a column, so it has no plain reading."
            return estimate, f"The estimate is {words.amount(estimate)}. {tied}"
        conditions = [state.text for state in reading.conditions]
        if not reading.steps:
            conditions += [f"{label} = 0" for label in fit.model.terms.offsets]
        steps = [
            words.Comparison(step.low.text, step.high.text, step.rise, step.slope_of)
            for step in reading.steps
        ]
        response = self._scale.column if base else fit.frame.response_label
        text = words.reading(response, bool(base), steps, conditions, estimate)
        if not math.isnan(estimate.value) and (outside := reading.beyond_data()):
            text += words.extrapolation(outside)
        return estimate, text

    def _overall(self) -> list[Block]:
        fit, is_weighted = self._fit, self._fit.frame.weights is not None
        spread = f"{format_number(fit.sigma, 4)}, on {fit.df_residual:,} df"
        text = f"The residual standard error is {spread}"
        if is_weighted:
            text += ", for a row of weight 1"
        elif fit.origin.weights is not None:
            text += ", for a row whose variance function is 1"
        text += "."
        if not isinstance(fit, LinearModel):
            return [Sentence([text])]
        terms, y = fit.model.terms, fit.frame.response_label
        if not (overall := Overall.of(fit, terms.intercept)).df:
            return [Sentence([text])]
        variation = f"{'weighted ' if is_weighted else ''}variation of {y}"
        variation += " less its offset" if terms.offsets else ""
        about, null = "about its mean", "only an intercept"
        if not terms.intercept:
            about, null = "about 0, since there is no intercept", "no terms"
        null += " besides the offset" if terms.offsets else ""
        explained = (
            f"The model accounts for {words.percentage(overall.r_squared)} of the {variation} "
            f"{about} (R squared; adjusted, {words.percentage(overall.adj_r_squared)}). Against a "
            f"model with {null}, F = {format_number(overall.f, 4)} on {overall.df} and "
            f"{fit.df_residual:,} df, {words.p_text(overall.p_value)}."
        )
        return [Sentence([f"{explained} {text}"])]

    def _checks(self, name: str, alpha: float) -> list[Block]:
        if not isinstance(self._fit, LinearModel):
            assumed = "The intervals assume normal errors with the spread and correlation modelled."
            return with_next(assumed, f"plot({name})")
        check = checked(ModelCheck(self._fit, name, None, alpha))
        tested = [finding for finding in check.findings if not math.isnan(finding.p_adjusted)]
        blocks: list[Block] = []
        for assumption, _, p, flagged, advice in tested:
            if flagged:
                flag = f"{assumption.capitalize()} is flagged (adjusted {words.p_text(p)})."
                blocks += with_next(f"{flag} {advice.meaning}", advice.call)
        text = "" if tested else "There are too few residual df to check any assumption. "
        if passed := [finding.assumption for finding in tested if not finding.flagged]:
            text = (
                f"At the {alpha:g} level, check_model() finds no clear fault in "
                f"{listing(passed, last='or')}, which does not prove that there is none. "
            )
        blocks.append(Sentence([text + "That the rows are independent is assumed, not checked."]))
        return [*blocks, *(block for note in check.notes for block in with_next(*note))]
