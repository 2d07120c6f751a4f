"""R's linear-model workflow. These names are the public API."""

from ..formulae.errors import (
    ComparisonError,
    ConvergenceError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
)
from .diagnostics.collinearity import vif
from .diagnostics.influence import cooks_distance, hatvalues, rstandard, rstudent
from .inference.adjusted import Anova
from .inference.anova import anova
from .inference.confint import confint
from .inference.inverse import inverse_predict
from .inference.likelihood import AIC, BIC, LogLikelihood, logLik
from .inference.means.contrasts import contrast, pairs, regrid
from .inference.means.letters import cld
from .inference.means.marginal import emmeans, emtrends
from .inference.means.result import Means
from .inference.nesting import is_nested
from .inference.tukey import TukeyHSD, TukeyTable
from .models.accessors import (
    coef,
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
from .models.fit import Fit
from .models.linear.lm import aov, lm
from .models.linear.summary import LinearSummary
from .models.nonlinear.fit import CurveSummary
from .models.nonlinear.nls import nls
from .models.update import update
from .plots.plot import plot, plot_fits, plot_nesting
from .reporting.augment import augment
from .reporting.broom import glance, tidy
from .reporting.equations import Equations, equations
from .reporting.report import Report, report
from .results.single_test import TestResult
from .results.table import Table
from .screening.comparison import Comparison, compare_models
from .screening.screen import Screening, screen
from .selection.criterion import extractAIC
from .selection.single_terms import add1, drop1
from .selection.step import SelectedFit, step

__all__ = [
    "AIC",
    "BIC",
    "Anova",
    "Comparison",
    "ComparisonError",
    "ConvergenceError",
    "CurveSummary",
    "DataError",
    "Equations",
    "Fit",
    "FormulaError",
    "LinearSummary",
    "LogLikelihood",
    "Means",
    "ModelWarning",
    "RStyleError",
    "Report",
    "Screening",
    "SelectedFit",
    "Table",
    "TestResult",
    "TukeyHSD",
    "TukeyTable",
    "add1",
    "anova",
    "aov",
    "augment",
    "cld",
    "coef",
    "compare_models",
    "confint",
    "contrast",
    "cooks_distance",
    "deviance",
    "df_residual",
    "drop1",
    "emmeans",
    "emtrends",
    "equations",
    "extractAIC",
    "fitted",
    "formula",
    "glance",
    "hatvalues",
    "inverse_predict",
    "is_nested",
    "lm",
    "logLik",
    "model_matrix",
    "nls",
    "nobs",
    "pairs",
    "plot",
    "plot_fits",
    "plot_nesting",
    "predict",
    "regrid",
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
