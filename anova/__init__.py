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
from .compare.adjusted import Anova
from .compare.anova import anova
from .compare.likelihood import AIC, BIC, extractAIC, logLik
from .compare.nesting import is_nested
from .compare.single_terms import add1, drop1
from .compare.step import step
from .compare.tukey import TukeyHSD
from .linear.influence import cooks_distance, hatvalues, rstandard, rstudent, vif
from .linear.lm import aov, lm, update
from .broom import augment, glance, tidy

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
    "confint",
    "cooks_distance",
    "deviance",
    "df_residual",
    "drop1",
    "extractAIC",
    "fitted",
    "formula",
    "glance",
    "hatvalues",
    "is_nested",
    "lm",
    "logLik",
    "model_matrix",
    "nobs",
    "predict",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
    "sigma",
    "step",
    "summary",
    "tidy",
    "update",
    "vcov",
    "vif",
]
