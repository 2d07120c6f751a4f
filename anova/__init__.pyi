# The public API. Editors read this file, and so does __init__.py.

from .diagnostics.autocorrelation import Autocorrelations, Box_test, acf, pacf
from .diagnostics.boxcox import BoxCox, boxcox
from .diagnostics.checks.check import ModelCheck, check_model
from .diagnostics.collinearity import vif
from .diagnostics.deletion import (
    InfluenceMeasures,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    influence_measures,
)
from .diagnostics.influence import cooks_distance, hatvalues, rstandard, rstudent
from .diagnostics.newey_west import NeweyWest
from .diagnostics.outliers import outlierTest
from .diagnostics.robust import vcovCL, vcovHC
from .diagnostics.serial import dwtest, runs_test
from .diagnostics.shape import resettest, shapiro_test
from .diagnostics.spread import bartlett_test, bptest, leveneTest
from .errors import (
    ComparisonError,
    ConvergenceError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
)
from .inference.adjusted import Anova
from .inference.alias import Aliases, alias
from .inference.anova import anova
from .inference.classical.correlation import cor_test
from .inference.classical.one_way import kruskal_test, oneway_test
from .inference.classical.pairwise import PairwiseTable, p_adjust, pairwise_t_test
from .inference.classical.two_samples import t_test, var_test
from .inference.coeftest import coeftest
from .inference.confint import confint
from .inference.delta import deltaMethod
from .inference.effect_sizes import eta_squared, omega_squared
from .inference.hypothesis import linearHypothesis
from .inference.intervals import Intervals, intervals
from .inference.inverse import inverse_predict
from .inference.likelihood import AIC, BIC, LogLikelihood, logLik
from .inference.means.contrasts import contrast, pairs, regrid
from .inference.means.letters import cld
from .inference.means.marginal import emmeans
from .inference.means.result import Means
from .inference.means.trends import emtrends
from .inference.model_tables import model_tables
from .inference.nesting import is_nested
from .inference.sphericity import sphericity
from .inference.tukey import TukeyHSD, TukeyTable
from .models.accessors import (
    coef,
    deviance,
    df_residual,
    fitted,
    formula,
    nobs,
    predict,
    resid,
    residuals,
    sigma,
    summary,
    vcov,
)
from .models.aov import aov
from .models.fit import Fit
from .models.gls.gls import gls
from .models.gls.summary import GlsSummary
from .models.linear.lm import lm
from .models.linear.summary import LinearSummary
from .models.linear.summary_lm import summary_lm
from .models.matrices import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    model_matrix,
)
from .models.nonlinear.fit import CurveSummary
from .models.nonlinear.nls import nls
from .models.strata.summary import StrataTable
from .models.update import update
from .plots.course import avPlots, crPlots, interaction_plot, qqnorm, residualPlots
from .plots.plot import plot, plot_fits, plot_nesting
from .reporting.augment import augment
from .reporting.broom import glance, tidy
from .reporting.equations import Equations, equations
from .reporting.fit_report import FitReport
from .reporting.report import Report, report
from .reporting.side_by_side import RegressionTable, regression_table
from .results.effect_table import EffectSizes
from .results.single_test import TestResult
from .results.table import Table
from .results.term_tables import ModelTables
from .screening.comparison import Comparison, compare_models
from .screening.screen import Screening, screen
from .selection.criterion import extractAIC
from .selection.single_terms import add1, drop1
from .selection.step import SelectedFit, step

__all__ = [
    "AIC",
    "BIC",
    "Aliases",
    "Anova",
    "Autocorrelations",
    "BoxCox",
    "Box_test",
    "Comparison",
    "ComparisonError",
    "ConvergenceError",
    "CurveSummary",
    "DataError",
    "EffectSizes",
    "Equations",
    "Fit",
    "FitReport",
    "FormulaError",
    "GlsSummary",
    "InfluenceMeasures",
    "Intervals",
    "LinearSummary",
    "LogLikelihood",
    "Means",
    "ModelCheck",
    "ModelTables",
    "ModelWarning",
    "NeweyWest",
    "PairwiseTable",
    "RStyleError",
    "RegressionTable",
    "Report",
    "Screening",
    "SelectedFit",
    "StrataTable",
    "Table",
    "TestResult",
    "TukeyHSD",
    "TukeyTable",
    "acf",
    "add1",
    "alias",
    "anova",
    "aov",
    "augment",
    "avPlots",
    "bartlett_test",
    "boxcox",
    "bptest",
    "check_model",
    "cld",
    "coef",
    "coeftest",
    "compare_models",
    "confint",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "contrast",
    "cooks_distance",
    "cor_test",
    "covratio",
    "crPlots",
    "deltaMethod",
    "deviance",
    "df_residual",
    "dfbeta",
    "dfbetas",
    "dffits",
    "drop1",
    "dwtest",
    "emmeans",
    "emtrends",
    "equations",
    "eta_squared",
    "extractAIC",
    "fitted",
    "formula",
    "glance",
    "gls",
    "hatvalues",
    "influence_measures",
    "interaction_plot",
    "intervals",
    "inverse_predict",
    "is_nested",
    "kruskal_test",
    "leveneTest",
    "linearHypothesis",
    "lm",
    "logLik",
    "model_matrix",
    "model_tables",
    "nls",
    "nobs",
    "omega_squared",
    "oneway_test",
    "outlierTest",
    "p_adjust",
    "pacf",
    "pairs",
    "pairwise_t_test",
    "plot",
    "plot_fits",
    "plot_nesting",
    "predict",
    "qqnorm",
    "regression_table",
    "regrid",
    "report",
    "resettest",
    "resid",
    "residualPlots",
    "residuals",
    "rstandard",
    "rstudent",
    "runs_test",
    "screen",
    "shapiro_test",
    "sigma",
    "sphericity",
    "step",
    "summary",
    "summary_lm",
    "t_test",
    "tidy",
    "update",
    "var_test",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
]
