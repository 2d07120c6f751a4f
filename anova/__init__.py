"""R's linear-model workflow. These names are the public API."""

from ..formulae.errors import (
    ComparisonError,
    ConvergenceError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
)
from .accessors import (
    coef,
    confint,
    deviance,
    df_residual,
    fitted,
    formula,
    model_matrix,
    nobs,
    predict,
    resid,
    residuals,
    sigma,
    summary,
    vcov,
)
from .broom import augment, glance, tidy
from .compare.adjusted import Anova
from .compare.anova import anova
from .compare.likelihood import AIC, BIC, extractAIC, logLik
from .compare.nesting import is_nested
from .compare.single_terms import add1, drop1
from .compare.step import step
from .compare.tukey import TukeyHSD
from .linear.influence import cooks_distance, hatvalues, rstandard, rstudent, vif
from .linear.lm import aov, lm, update
from .nonlinear.comparison import compare_models
from .nonlinear.nls import nls
from .nonlinear.screen import screen
from .plots import plot, plot_fits, plot_nesting
from .teach.equations import equations
from .teach.report import report

__all__ = [
    "AIC",
    "BIC",
    "Anova",
    "ComparisonError",
    "ConvergenceError",
    "DataError",
    "FormulaError",
    "ModelWarning",
    "RStyleError",
    "TukeyHSD",
    "add1",
    "anova",
    "aov",
    "augment",
    "coef",
    "compare_models",
    "confint",
    "cooks_distance",
    "deviance",
    "df_residual",
    "drop1",
    "equations",
    "extractAIC",
    "fitted",
    "formula",
    "glance",
    "hatvalues",
    "is_nested",
    "lm",
    "logLik",
    "model_matrix",
    "nls",
    "nobs",
    "plot",
    "plot_fits",
    "plot_nesting",
    "predict",
    "report",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
    "screen",
    "sigma",
    "step",
    "summary",
    "tidy",
    "update",
    "vcov",
    "vif",
]
