"""Every public function, on every kind of fit: the right answer, or a clear refusal.

Each kind is made to fit the same two nested linear models, so its right answer is that of `lm`,
which other tests hold to R's. A new kind of fit joins KINDS, and a new function joins CALLS.
"""

import contextlib
import copy
import inspect
import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rstyle.anova
from rstyle.anova import Fit, RStyleError, aov, gls, lm, nls, step
from rstyle.anova.models.capabilities import FittedModel
from rstyle.anova.models.fit import inside

API = {name: getattr(rstyle.anova, name) for name in rstyle.anova.__all__}
_rng = np.random.default_rng(0)
DATA = pd.DataFrame({"x": _rng.uniform(1, 9, 24), "g": list("ab" * 12), "z": _rng.normal(size=24)})
DATA["y"] = 5 + 2 * DATA.x + 3 * (DATA.g == "b") + _rng.normal(size=24)
DATA["pair"] = np.arange(24) // 2
NEW = {"x": [2, 7], "g": ["a", "b"]}

# What each function is asked, of the small fit s and the large fit m. Each gives numbers.
CALLS = {
    **{
        name: [f"{name}(m).p_value"]
        for name in (
            *("Box_test", "bartlett_test", "boxcox", "bptest", "dwtest", "leveneTest"),
            *("resettest", "runs_test", "shapiro_test"),
        )
    },
    **{
        name: [f"{name}(m).to_frame()"]
        for name in ("acf", "pacf", "influence_measures", "outlierTest")
    },
    **{name: [f"{name}(m)"] for name in ("covratio", "dfbeta", "dfbetas", "dffits")},
    **{
        name: [f"{name}(m).axes[0].collections[0].get_offsets()"]
        for name in ("avPlots", "crPlots", "qqnorm", "residualPlots")
    },
    "regression_table": ["regression_table(s, m).to_frame().loc['AIC']"],
    "check_model": ["check_model(m).to_frame()['p_value']"],
    "AIC": ["AIC(m)", "AIC(s, m)"],
    "Anova": ["Anova(m).to_frame()"],
    "BIC": ["BIC(m)"],
    "TukeyHSD": ["TukeyHSD(m).to_frame()"],
    "add1": ["add1(m, '~ . + z').to_frame()"],
    "anova": ["anova(m).to_frame()", "anova(s, m).to_frame()"],
    "augment": ["augment(m)[['.fitted', '.resid']]"],
    "coef": ["coef(m)"],
    "confint": ["confint(m)"],
    "cooks_distance": ["cooks_distance(m)"],
    "deviance": ["deviance(m)"],
    "df_residual": ["df_residual(m)"],
    "drop1": ["drop1(m).to_frame()"],
    "emmeans": [
        "emmeans(m, '~ g').to_frame().iloc[:, 1:]",
        "confint(pairs(emmeans(m, 'g')))['lower.CL']",
    ],
    "emtrends": ["emtrends(m, '~ g', 'x').to_frame().iloc[:, 1:]"],
    "alias": ["alias(m).to_frame().shape"],
    "coeftest": ["coeftest(m).to_frame()"],
    "deltaMethod": ["deltaMethod(m, 'p/q', parameterNames=['o', 'p', 'q']).to_frame()"],
    "linearHypothesis": ["linearHypothesis(m, [0, 1, -1], test='F')[2, 'F']"],
    "eta_squared": ["eta_squared(m).to_frame().iloc[:, -4:]"],
    "omega_squared": ["omega_squared(m).to_frame().iloc[:, -4:]"],
    "model_tables": ["model_tables(fit('g'), se=True)['g']"],
    "summary_lm": ["summary_lm(m).to_frame()"],
    "vcovHC": ["vcovHC(m)", "confint(m, vcov=vcovHC)"],
    "vcovCL": ["vcovCL(m, [row // 3 for row in range(24)], 'HC1')"],
    "NeweyWest": ["NeweyWest(m)"],
    "equations": ["equations(s).to_frame()"],
    "extractAIC": ["extractAIC(m)"],
    "fitted": ["fitted(m)"],
    "formula": ["formula(m).startswith('y ~ ')"],
    "glance": ["glance(m)['nobs']"],
    "hatvalues": ["hatvalues(m)"],
    "inverse_predict": ["inverse_predict(s, [12, 18])"],
    "is_nested": ["is_nested(s, m)"],
    "logLik": ["logLik(m)", "logLik(m, REML=True)"],
    "model_matrix": ["model_matrix(m)"],
    "nobs": ["nobs(m)"],
    "plot": ["plot(m, 1).axes[0].collections[0].get_offsets()"],
    "plot_fits": ["plot_fits(m).axes[0].lines[0].get_xydata()"],
    "plot_nesting": ["len(plot_nesting(s, m).axes[0].texts)"],
    "predict": ["predict(m, NEW)", "predict(m, NEW, interval='prediction', se_fit=True)"],
    "report": ["report(s, m).F", "report(m).to_frame().iloc[:, :3]"],
    "resid": ["resid(m)"],
    "residuals": ["residuals(m)"],
    "rstandard": ["rstandard(m)"],
    "rstudent": ["rstudent(m)"],
    "sigma": ["sigma(m)"],
    "step": ["step(m, trace=0).anova['AIC']"],
    "summary": ["summary(m).to_frame().iloc[-1, -1]"],
    "tidy": ["tidy(m)['p.value'].iloc[-1]"],
    "update": ["coef(update(m, subset='x > 3'))"],
    "vcov": ["vcov(m)"],
    "vif": ["vif(m)"],
}
# These have no answer for lm: the one kind that each serves, and a call that works.
OF_ONE_KIND = {
    "intervals": ("gls", "intervals(gls('y ~ x', DATA))"),
    "sphericity": ("strata", "sphericity(aov('y ~ g + Error(pair)', DATA))"),
}


class Unknown(FittedModel):
    """A kind that no function has heard of, and that claims no capability."""

    description = "a fit of an unknown kind"

    def __init__(self, fit):
        self.origin, self.frame, self.tree = fit.origin, fit.frame, fit.tree

    def blocks(self):
        return ["An unknown kind"]

    def figures(self):
        return {}

    summary = refit = changed_formula = None


def curve(right):
    if right == "x":
        return nls("y ~ a + b * x", DATA, {"a": 1, "b": 1})
    return nls("y ~ a + b * x + c * (g == 'b')", DATA, {"a": 1, "b": 1, "c": 1})


NEEDS_TERMS = {
    *("anova(m).to_frame()", "logLik(m, REML=True)"),
    *("Anova", "TukeyHSD", "add1", "drop1", "extractAIC", "is_nested", "model_matrix"),
    *("emmeans", "emtrends", "alias", "eta_squared", "omega_squared", "model_tables", "summary_lm"),
    *("bartlett_test", "boxcox", "bptest", "check_model", "dwtest", "leveneTest", "resettest"),
    *("avPlots", "crPlots", "residualPlots"),
    *("plot_nesting", "step", "vif"),
}
NEEDS_INDEPENDENCE = {
    *("Anova", "TukeyHSD", "add1", "drop1", "extractAIC", "is_nested", "plot_nesting"),
    *("report(s, m).F", "avPlots", "crPlots", "residualPlots"),
    *("boxcox", "bptest", "check_model", "dwtest", "resettest"),
    *("cooks_distance", "covratio", "dfbeta", "dfbetas", "dffits", "hatvalues", "rstandard"),
    *("deviance", "influence_measures", "outlierTest", "rstudent", "step", "vif"),
    *("NeweyWest", "model_tables", "summary_lm", "vcovCL", "vcovHC"),
}
STRATA_HAVE = {
    *("coef", "confint", "emmeans", "emtrends", "formula", "glance", "model_matrix", "nobs"),
    *("summary", "tidy", "update", "vcov", "alias", "coeftest", "deltaMethod", "eta_squared"),
    *("linearHypothesis", "model_tables", "omega_squared"),
}
# How to fit "y ~ <right>", the functions or calls that must be refused, and those whose right
# answer is not lm's, which the kind's own tests hold to R's.
KINDS = {
    "aov": (lambda right: aov(f"y ~ {right}", DATA), set(), {"summary", "tidy"}),
    "step": (lambda right: step(lm(f"y ~ {right}", DATA), trace=0), set(), {"model_tables"}),
    "pickled": (
        lambda right: pickle.loads(pickle.dumps(lm(f"y ~ {right}", DATA))),
        {"add1", "update"},
        set(),
    ),
    "nls": (curve, NEEDS_TERMS, set()),
    "gls": (
        lambda right: gls(f"y ~ {right}", DATA, correlation="corAR1(0, fixed = TRUE)", method="ML"),
        NEEDS_INDEPENDENCE,
        # Under ML, sigma squared is RSS/n. Omega squared comes from the F tests alone, and the
        # residuals are standardised without leverages.
        {"anova", "sigma", "omega_squared", "qqnorm"},
    ),
    # Each row is a unit of its own, so that there is one stratum.
    "strata": (
        lambda right: aov(f"y ~ {right} + Error(factor(z))", DATA),
        set(CALLS) - STRATA_HAVE,
        {"summary", "tidy", "omega_squared", "regression_table"},
    ),
    "unknown": (
        lambda right: Fit(Unknown(inside(lm(f"y ~ {right}", DATA)))),
        set(CALLS) - {"formula", "glance", "nobs", "summary", "update"},
        {"summary", "update"},
    ),
}


def ask(code, fitter):
    return np.asarray(
        eval(code, {**API, "NEW": NEW, "fit": fitter, "s": fitter("x"), "m": fitter("x + g")}),
        float,
    )


def plain(right):
    return lm(f"y ~ {right}", DATA)


def test_every_function_of_a_fit_is_asked():
    of_fits = {
        name
        for name, thing in API.items()
        if inspect.isfunction(thing)
        and re.search(r"AnyFit|: 'Fit\[|: 'View", str(inspect.signature(thing)))
    }
    assert of_fits <= {*CALLS, *OF_ONE_KIND, "var_test"}  # which takes fits to different rows


@pytest.mark.parametrize(
    ("kind", "name", "code"),
    [
        (kind, name, code)
        for kind, (_, _, own) in KINDS.items()
        for name, codes in CALLS.items()
        for code in codes
        if not {name, code} & own
    ],
)
def test_answer_or_refusal(kind, name, code):
    fitter, refused, _ = KINDS[kind]
    if {name, code} & refused:
        with pytest.raises(RStyleError, match=r"needs .+, but this is |pickle|cannot be used"):
            ask(code, fitter)
    else:
        assert ask(code, fitter) == approx(ask(code, plain), rel=1e-5, abs=1e-7, nan_ok=True)


@pytest.mark.parametrize("name", OF_ONE_KIND)
def test_a_function_of_one_kind_refuses_the_others(name):
    for kind in KINDS.keys() - {OF_ONE_KIND[name][0]}:
        with pytest.raises(RStyleError, match=r"needs .+, but this is "):
            API[name](KINDS[kind][0]("x"))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("given", [None, [], DATA])
def test_what_is_not_a_fit_is_refused(name, given):
    with pytest.raises(RStyleError):
        ask(CALLS[name][0], lambda right: given)


def spoil(thing, depth=0):
    """Edit all that can be reached through public names."""
    if isinstance(thing, pd.Series | pd.DataFrame):
        for axis in thing.axes:
            axis.name = "spoilt"
        thing.iloc[:] = thing.iloc[::-1].to_numpy()
    elif isinstance(thing, np.ndarray) and thing.flags.writeable:
        thing *= 100
    elif isinstance(thing, list | dict):
        thing.clear()
    elif type(thing).__module__.startswith("rstyle.") and depth < 2:
        for name in public_names(thing):
            with contextlib.suppress(RStyleError):  # not every kind has every part
                value = getattr(thing, name)
                spoil(value() if name in ("summary", "predict", "to_frame") else value, depth + 1)


def public_names(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


@pytest.mark.parametrize("kind", ["lm", *(kind for kind in KINDS if kind != "unknown")])
def test_a_fit_is_small_documented_and_cannot_be_changed(kind):
    fitter, refused, _ = KINDS.get(kind, (plain, set(), set()))
    fit = fitter("x + g")
    names = public_names(fit)
    assert len(names) <= 20
    assert all(getattr(type(fit), name).__doc__ for name in names)
    assert ("anova" in names) == (kind == "step")

    def state():
        answers = [str(fit), str(fit.summary())]
        for name in {"coef", "residuals", "rstandard", "vcov", "augment"} - refused:
            answers.append(API[name](fit).to_csv())
        return answers

    before = state()
    spoil(fit)
    for name in {"coef", "fitted", "hatvalues", "vcov", "augment", "model_matrix"} - refused:
        spoil(API[name](fit))
    for name in ("sigma", "summary"):
        with pytest.raises(AttributeError, match="cannot be changed"):
            setattr(fit, name, 1)
    assert state() == before
    assert DATA.index.name is None
    assert str(copy.deepcopy(fit)) == str(fit)


# A call that works, for each function that CALLS does not have.
OTHER_CALLS = {
    **{name: f"{name}(3)" for name in API if name.startswith("contr_")},
    **{
        name: f"{name}('y ~ g', data=DATA)"
        for name in ("t_test", "var_test", "oneway_test", "kruskal_test", "pairwise_t_test")
    },
    "interaction_plot": "interaction_plot('y ~ g * I(x > 4)', data=DATA)",
    "cor_test": "cor_test('~ y + x', data=DATA)",
    "p_adjust": "p_adjust([0.1, 0.2])",
    **{name: f"{name}(emmeans(m, '~ g'))" for name in ("pairs", "contrast", "cld")},
    "lm": "lm('y ~ x', DATA)",
    "aov": "aov('y ~ g', DATA)",
    "gls": "gls('y ~ x', DATA)",
    **{name: call for name, (_, call) in OF_ONE_KIND.items()},
    "nls": "nls('y ~ a * x', DATA, {'a': 1})",
    "compare_models": "compare_models(DATA.x, DATA.y)",
    "screen": "screen(DATA.x, DATA[['y']])",
}


NONSENSE = {"text": "banana", "number": -7.5, "object": object()}
TAKE_ANY_NUMBER = {"rhs", "mu", "lower", "upper", "start"}


@pytest.mark.parametrize(
    ("name", "option", "kind"),
    [
        (name, option.name, kind)
        for name, thing in API.items()
        if inspect.isfunction(thing)
        for option in inspect.signature(thing).parameters.values()
        if option.default is not option.empty
        for kind in NONSENSE
        if not (kind == "number" and option.name in TAKE_ANY_NUMBER)
        if (name, option.name, kind) != ("deltaMethod", "func", "text")  # a label
    ],
)
def test_no_option_takes_nonsense(name, option, kind):
    def with_nonsense(*arguments, **options):
        bound = inspect.signature(API[name]).bind(*arguments, **options)
        bound.arguments[option] = NONSENSE[kind]
        return API[name](*bound.args, **bound.kwargs)

    code = OTHER_CALLS.get(name) or CALLS[name][0]
    names = {**API, name: with_nonsense, "fit": plain, "s": plain("x"), "m": plain("x + g")}
    with pytest.raises(RStyleError), warnings.catch_warnings(action="ignore"):
        eval(code, names | {"DATA": DATA, "NEW": NEW})
