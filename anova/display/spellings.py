"""What users of statsmodels, scikit-learn, scipy and pandas try first, and what to write here."""

from __future__ import annotations

_OURS = {
    ("params", "coef", "coef_"): "coef(m)",
    ("intercept_",): 'coef(m)["(Intercept)"]',
    ("bse",): 'summary(m)["Std. Error"]',
    ("tvalues",): 'summary(m)["t value"]',
    ("pvalues",): 'summary(m)["Pr(>|t|)"]',
    ("rsquared", "score", "r_squared"): "summary(m).r_squared",
    ("rsquared_adj", "adj_r_squared"): "summary(m).adj_r_squared",
    ("fvalue",): "summary(m).fstatistic",
    ("f_pvalue",): "summary(m).overall_test.p_value",
    ("conf_int", "confint"): "confint(m)",
    ("cov_params", "vcov"): "vcov(m)",
    ("fittedvalues", "fitted"): "fitted(m)",
    ("resid",): "residuals(m)",
    ("ssr", "rss"): "deviance(m)",
    ("df_resid",): "df_residual(m)",
    ("nobs",): "nobs(m)",
    ("llf",): "logLik(m)",
    ("aic",): "AIC(m)",
    ("bic",): "BIC(m)",
    ("anova",): "anova(m)",
    ("plot",): "plot(m)",
    ("get_prediction",): 'predict(m, new, interval="confidence")',
    ("get_influence",): "augment(m)",
    ("fit",): 'just m = lm("y ~ x", data), which has fitted the model already',
    ("pvalue",): "test.p_value",
    ("loc", "at"): 'table["row", "column"], or table.to_frame().loc',
    ("iloc",): "table.to_frame().iloc",
    ("to_csv",): "table.to_frame().to_csv",
    ("values", "to_numpy"): "table.to_frame().to_numpy()",
}
SPELLINGS = {theirs: ours for names, ours in _OURS.items() for theirs in names}
