"""R's linear-model workflow. These names are the public API."""

from ..formulae.errors import (
    ComparisonError,
    ConvergenceError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
)
from .diagnostics.influence import cooks_distance, hatvalues, rstandard, rstudent, vif
from .inference.adjusted import Anova
from .inference.anova import anova
from .inference.likelihood import AIC, BIC, extractAIC, logLik
from .inference.nesting import is_nested
from .inference.tukey import TukeyHSD
from .models.accessors import (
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
from .models.linear.lm import aov, lm, update
from .models.nonlinear.nls import nls
from .plots import plot, plot_fits, plot_nesting
from .reporting.broom import augment, glance, tidy
from .reporting.equations import equations
from .reporting.report import report
from .screening.comparison import compare_models
from .screening.screen import screen
from .selection.single_terms import add1, drop1
from .selection.step import step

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
