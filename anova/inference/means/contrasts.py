"""`contrast` and `pairs`: comparisons among means, within each group. And `regrid`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from ....formulae.arrays import Ints
from ....formulae.errors import ComparisonError, RStyleError
from ....formulae.options import choose, flag
from ....formulae.values import Value, as_labelled, read_number, text
from .family import Adjust, Family
from .result import Means, Quantities, quantities_of
from .schemes import ONE_WAY, REVERSIBLE, Levels, Method, Scheme, against_control, own_scheme
from .specs import Names, names_in, variable_named

_WITH_CONTROL = ("dunnett", "trt.vs.ctrl")


def contrast(
    means: Means,
    method: Method | Mapping[str, Any] | pd.DataFrame = "eff",
    *,
    by: Names | None = None,
    adjust: Adjust | None = None,
    ref: str | int | Sequence[str | int] | None = None,
    reverse: bool = False,
    infer: bool = False,
) -> Means:
    """Contrasts of marginal means, with their tests.

    Parameters
    ----------
    means : Means
    method : str or dict
        "eff" (each against the mean of all), "del.eff" (of the others), "poly", "consec",
        "dunnett" or "trt.vs.ctrl" (each against `ref`), "pairwise", "revpairwise", "helmert" or
        "mean_chg". Or weights by name, as in {"ends": [-1, 0, 1]} or {"ends": {"H": 1, "L": -1}}.
    by : str or list of str, optional
        The variables within whose levels to compare, if not those after the "|". [] is none.
    adjust : str, optional
        "tukey", "dunnett" or "mvt", "sidak", "scheffe", "bonferroni", "holm", "hochberg",
        "hommel", "fdr" or "BH", "BY", or "none". Each group is a family of its own. The default
        depends on the method, and is printed.
    ref : str, int or list, optional
        The control: its label, or its position from 1. By default, the first.
    reverse : bool
        Whether to subtract the other way round.
    infer : bool
        Whether to show intervals beside the tests, at the confidence level of the means.

    Returns
    -------
    Means
        After `type="response"`, the contrasts of a logged response are ratios.

    See Also
    --------
    pairs, confint, emmeans

    Examples
    --------
    >>> from rstyle.anova import contrast, emmeans, lm
    >>> from rstyle.datasets import load_samara
    >>> means = emmeans(lm("Velocity ~ Load + TreeF", load_samara()), "~ TreeF")
    >>> contrast(means, "dunnett", ref="3")["contrast"].tolist()
    ['TreeF1 - TreeF3', 'TreeF2 - TreeF3']
    """
    source = regrouped(quantities_of(means, "contrast"), by)
    found = contrasts_of(source, method, ref, flag("reverse", reverse))
    if flag("infer", infer):
        found = replace(found, shows_intervals=True, level=source.level)
    return Means(found.adjusted_by(adjust))


def pairs(
    means: Means,
    *,
    by: Names | None = None,
    adjust: Adjust | None = None,
    reverse: bool = False,
    infer: bool = False,
) -> Means:
    """The difference of every pair of marginal means, with Tukey's adjustment by default.

    Parameters
    ----------
    means : Means
    by, adjust, reverse, infer
        As in `contrast`.

    Returns
    -------
    Means

    See Also
    --------
    contrast, cld, confint, TukeyHSD

    Examples
    --------
    >>> from rstyle.anova import emtrends, lm, pairs
    >>> from rstyle.datasets import load_samara
    >>> pairs(emtrends(lm("Velocity ~ Load * TreeF", load_samara()), "~ TreeF", var="Load"))
     contrast        estimate   SE df t.ratio p.value
     TreeF1 - TreeF2    -3.73 1.50 29  -2.490  0.0479
     TreeF1 - TreeF3    -0.82 2.28 29  -0.359  0.9315
     TreeF2 - TreeF3     2.91 2.19 29   1.334  0.3886
    <BLANKLINE>
    P value adjustment: tukey method for comparing a family of 3 estimates
    """
    quantities_of(means, "pairs")
    return contrast(means, "pairwise", by=by, adjust=adjust, reverse=reverse, infer=infer)


def regrid(means: Means) -> Means:
    """Means moved to the response scale for good, so that their contrasts are differences there.

    Standard errors come from the delta method, and intervals are symmetric.

    Parameters
    ----------
    means : Means
        From `emmeans(..., type="response")`.

    Returns
    -------
    Means

    See Also
    --------
    emmeans, pairs

    Examples
    --------
    >>> from rstyle.anova import emmeans, lm, pairs, regrid
    >>> from rstyle.datasets import load_samara
    >>> means = emmeans(lm("sqrt(Velocity) ~ TreeF", load_samara()), "~ TreeF", type="response")
    >>> pairs(regrid(means))["estimate"].round(3).tolist()
    [0.059, 0.283, 0.224]
    """
    source = quantities_of(means, "regrid")
    if (back := source.scale.way_back if source.scale else None) is None:
        raise RStyleError(
            'regrid() needs means of a transformed response, made with type="response".'
        )
    families = []
    for family in (each.written_out() for each in source.families):
        values = family.each.values
        rows = family.rows * back.slope(values)[:, None]
        offsets = back.undo(values) - rows @ family.estimates.values_or_0
        families.append(Family(family.estimates, rows, offsets))
    return Means(
        replace(
            source,
            families=families,
            heading="response" if source.compared is None else "ratio",
            subject=back.column,
            scale=None,
            adjust="none",
            letters=None,
        )
    )


def regrouped(source: Quantities, by: Names | None) -> Quantities:
    if by is None:
        return source
    known = list(source.labels)
    names = [variable_named(name, known, "The table of means") for name in names_in(by, "by")]
    parts = [family.written_out() for family in source.families]
    rows, offsets = np.vstack([f.rows for f in parts]), np.concatenate([f.offsets for f in parts])
    group = np.zeros(len(rows), np.intp)
    for name in reversed(names):
        group = group * len(rows) + pd.factorize(as_labelled(source.labels[name]).codes)[0]
        group = np.unique(group, return_inverse=True)[1]
    order = np.argsort(group, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    return replace(
        source,
        families=[Family(parts[0].estimates, rows[at], offsets[at]) for at in members],
        labels={name: value.take(order) for name, value in source.labels.items()},
        by=tuple(dict.fromkeys(names)),
    )


def contrasts_of(source: Quantities, method: object, ref: object, reverse: bool) -> Quantities:
    own = [name for name in source.labels if name not in source.by]
    groups = [(f, rows) for f, rows in zip(source.families, source.groups)]
    is_own = isinstance(method, Mapping | pd.DataFrame)
    if not is_own:  # nesting can leave a group with one mean, and so nothing to compare
        groups = [(family, rows) for family, rows in groups if len(rows) > 1]
    if not groups or not own:
        raise ComparisonError(
            "There is only one mean in each group, so there is nothing to compare.",
            'Name a factor before any "|", or give a covariate several values with at=. '
            'A nested factor after the "|" takes its outer factor with it.',
        )
    scale = source.scale
    is_logarithm = bool(scale and scale.is_logarithm)
    minus = " / " if is_logarithm and source.back else " - "
    spelt = _spellings({name: source.labels[name] for name in own})
    schemes = [_scheme(_levels(spelt, rows, minus), method, ref, reverse) for _, rows in groups]
    notes = source.notes
    if scale and not (is_logarithm and all(map(_sums_to_0, schemes))):
        notes += (_still_on(scale.name),)
        scale = None
    firsts = np.repeat([rows[0] for _, rows in groups], [len(s.labels) for s in schemes])
    label = "contrast" + "1" * ("contrast" in source.by)
    held = {name: source.labels[name].take(firsts) for name in source.by}
    if scale and scale.undone:  # R's tables of ratios have every group as a level
        held = {name: as_labelled(value) for name, value in held.items()}
    return Quantities(
        [
            family.differences(*s.weights)
            if isinstance(s.weights, tuple)
            else family.combined(s.weights)
            for (family, _), s in zip(groups, schemes)
        ],
        {label: text(name for scheme in schemes for name in scheme.labels)} | held,
        source.by,
        "estimate",
        source.subject,
        notes,
        scale,
        compared="*".join(own),
        adjust=schemes[0].adjust,
        shows_intervals=False,
        shows_tests=True,
    )


def _scheme(levels: Levels, method: object, ref: object, reverse: bool) -> Scheme:
    is_own = isinstance(method, Mapping | pd.DataFrame)
    name = None if is_own else choose("method", method, get_args(Method))
    if name in _WITH_CONTROL:
        return against_control(levels, levels.labels[0] if ref is None else ref, reverse)
    if ref is not None:
        raise RStyleError('ref names the control, so it goes with method="dunnett".')
    if name in REVERSIBLE:
        return REVERSIBLE[name](levels, reverse)
    if reverse:
        raise RStyleError("reverse= is for differences of means, and these contrasts are not.")
    if isinstance(method, Mapping | pd.DataFrame):
        return own_scheme(levels, method)
    return ONE_WAY[str(name)](levels)


def _spellings(labels: Mapping[str, Value]) -> list[list[str]]:
    """Each row's levels: plainly, as R's contrasts have them, and then bracketed if need be."""
    plain, named = [], []
    for name, value in labels.items():
        words = [str(word) for word in as_labelled(value).labels()]
        are_numbers = not any(math.isnan(read_number(word)) for word in set(words))
        plain.append(words)
        named.append([name + word for word in words] if are_numbers else words)
    bare, full = ([" ".join(row) for row in zip(*columns)] for columns in (plain, named))
    return [bare, full, [f"({row})" if set(row) & {*"+-*/"} else row for row in full]]


def _levels(spellings: Sequence[Sequence[str]], rows: Ints, minus: str) -> Levels:
    own = [spelt[rows[0] : rows[-1] + 1] for spelt in spellings]
    return Levels(own[-1], own, minus)


def _sums_to_0(scheme: Scheme) -> bool:
    if isinstance(scheme.weights, tuple):
        return True
    sums, sizes = scheme.weights.sum(axis=1), np.abs(scheme.weights).max(axis=1)
    return bool((np.abs(sums) < 1e-6 * sizes).all())


def _still_on(scale: str) -> str:
    return (
        f"Note: contrasts are still on the {scale} scale. Consider using\n"
        "      regrid() if you want contrasts of back-transformed estimates."
    )
