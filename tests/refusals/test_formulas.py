"""Refusals of the functions and the indexing in a formula."""

import pytest

CASES = [
    (
        'lm("y ~ x", d.assign(x=d.x + 1j))',
        "x holds complex numbers ... real part",
        'nobs(lm("y ~ x", d.assign(x=np.real(d.x + 1j)))) == 12',
    ),
    (
        'lm("y ~ x", {"y": [1, 2, 4], "x": pd.Series([1, 2, 10**400], dtype=object)})',
        "x holds a number too large",
        'nobs(lm("y ~ x", {"y": [1, 2, 4], "x": [1, 2, 10**40]})) == 3',
    ),
    (
        'lm("y ~ as.Date(t, format = \'%d/%m/%Y\')", {"y": [1, 2], "t": ["01/02/2020", '
        '"2020-02-03"]})',
        '"2020-02-03" cannot be read with the format "%d/%m/%Y"',
        'same(coef(lm("y ~ as.Date(t, format = \'%d/%m/%Y\')", {"y": [1, 2], "t": '
        '["01/02/2020", "03/02/2020"]})).iloc[1], 0.5)',
    ),
    (
        'lm("y ~ g * h", many(400).assign(h=lambda t: t.g[::-1].to_numpy()))',
        "160,000 columns ... g:h alone makes 159,201",
        'len(coef(lm("y ~ g * x", many(4)))) == 8',
    ),
    (
        'lm("y ~ My.X", d.assign(**{"my x": d.x, "my-x": d.z}))',
        '"my x" or "my-x" ... Spell it exactly',
        'same(fitted(lm("y ~ `my x`", d.assign(**{"my x": d.x, "my-x": d.z}))), fitted(lm("y '
        '~ x", d)))',
    ),
    (
        'lm("y ~ ordered(g)", many(600))',
        "factor has 600 ... factor(x, ordered = FALSE)",
        'len(coef(lm("y ~ factor(ordered(g), ordered = FALSE)", many(600)))) == 600',
    ),
    (
        'lm("y ~ a", d, contrasts={"a": contr_sum(3).to_numpy()[:, :1]})',
        "has 3 rows, but a has 2 levels",
        'same(coef(lm("y ~ a", d, contrasts={"a": [[1], [-1]]})).iloc[0], '
        'd.groupby("a").y.mean().mean())',
    ),
    (
        'lm("y ~ C(factor(g), cbind(1:4, 4:1))", many(4))',
        "repeat each other or the mean ... Remove one",
        'len(coef(lm("y ~ C(factor(g), cbind(1:4))", many(4)))) == 4',
    ),
    (
        'lm("y ~ x[g]", d.assign(g=pd.Categorical(d.a.where(d.x > 1))))',
        "g is missing in some rows ... Drop",
        'nobs(lm("y ~ x[g]", d.assign(g=pd.Categorical(d.a.where(d.x > 1))).dropna())) == 11',
    ),
    ('lm("y ~ x[, 1]", d)', "x has no columns", 'same_fit("y ~ cbind(x, z)[, 1]", "y ~ x")'),
    (
        'lm("y ~ cbind(x, z)[, 3]", d)',
        "numbered from 1 to 2",
        'same_fit("y ~ cbind(x, z)[, 2]", "y ~ z")',
    ),
    (
        'lm("y[1:5] ~ cbind(x, z)[1:5, 2]", d)',
        "row and column at once ... x[, 2][1:5]",
        'same(coef(lm("y[1:5] ~ cbind(x, z)[, 2][1:5]", d)), coef(lm("y ~ z", d[:5])))',
    ),
    (
        'lm("y ~ x", d, subset="c(-1, 2)")',
        "all positive, to keep, or all negative",
        'same(coef(lm("y ~ x", d, subset="c(-1, -2)")), coef(lm("y ~ x", d[2:])))',
    ),
    (
        'lm("y ~ poly(x, 2, TRUE)", d)',
        "poly(x, 2, raw = TRUE)",
        'same_fit("y ~ poly(x, 2, raw = TRUE)", "y ~ x + I(x^2)")',
    ),
    (
        'lm("y ~ poly(t, 2)", gappy)',
        "missing or infinite ... dropna ... raw = TRUE",
        'same(fitted(lm("y ~ poly(t, 2, raw = TRUE)", gappy)), fitted(lm("y ~ poly(t, 2)", '
        'gappy.dropna(subset="t"))))',
    ),
    ('lm("y ~ ns(x, df = 0)", d)', "1 or more", 'same_fit("y ~ ns(x, df = 1)", "y ~ x")'),
    (
        'lm("y ~ ns(x, df = 2, Boundary.knots = c(20, 30))", d)',
        "No values lie between the boundary knots",
        'same_fit("y ~ ns(x, df = 2, Boundary.knots = c(1, 12))", "y ~ ns(x, 2)")',
    ),
    (
        'lm("y ~ C(factor(dose), contr.poly, 0)", d)',
        "how.many must be at least 1",
        'same_fit("y ~ C(factor(dose), contr.poly, 1)", "y ~ dose")',
    ),
    (
        'lm("y ~ as.logical(a)", d)',
        'not "p" or "q" ... x == "yes"',
        'same_fit("y ~ I(a == \'q\')", "y ~ a")',
    ),
    (
        'lm("y ~ as.Date(t)", d.assign(t=pd.to_timedelta(d.x, "D")))',
        "not a date ... origin",
        "same(fitted(lm(\"y ~ as.Date(t, origin = '2020-01-01')\", "
        'd.assign(t=pd.to_timedelta(d.x, "D")))), fitted(lm("y ~ x", d)))',
    ),
    (
        "lm(\"y ~ factor(a, c('p', 'q', 'p'))\", d)",
        "listed twice",
        "same_fit(\"y ~ factor(a, c('q', 'p'))\", \"y ~ a\")",
    ),
    (
        "lm(\"y ~ relevel(ordered(a), 'q')\", d)",
        "no baseline ... factor(x, ordered = FALSE)",
        "same(coef(lm(\"y ~ relevel(factor(ordered(a), ordered = FALSE), 'q')\", d)).iloc[0], "
        'd.y[d.a == "q"].mean())',
    ),
    (
        'lm("y ~ cut(x, 2, dig.lab = 0)", d)',
        "from 1 to 22",
        'same_fit("y ~ cut(x, 2, dig.lab = 1)", "y ~ I(x > 6)")',
    ),
    (
        'lm("y ~ poly(x, deg = 2, degree = 3)", d)',
        "poly() is given degree twice",
        'same_fit("y ~ poly(x, deg = 2)", "y ~ x + I(x^2)")',
    ),
    (
        'lm("y ~ I(t > quantile(t, 0.5))", gappy)',
        "missing values ... na.rm = TRUE",
        'same(fitted(lm("y ~ I(t > quantile(t, 0.5, na.rm = TRUE))", gappy)), fitted(lm("y ~ '
        'I(t > 5)", gappy)))',
    ),
    (
        'lm("y ~ seq(1, 2, length.out = -1)", d)',
        "cannot be negative",
        'same_fit("y ~ seq(1, 2, length.out = 12)", "y ~ I(1:12)")',
    ),
    (
        'lm("y ~ rep(1:3, 4, length.out = 12)", d)',
        "not both",
        'same_fit("y ~ rep(1:3, length.out = 12)", "y ~ dose")',
    ),
    (
        'lm("y ~ rep(1:2, c(5, 4, 3))", d)',
        "a count for each value",
        'same_fit("y ~ rep(1:2, c(5, 7))", "y ~ a")',
    ),
    (
        'lm("y ~ x + offset(a)", d)',
        "offset(a)",
        'same(coef(lm("y ~ x + offset(z)", d)), coef(lm("I(y - z) ~ x", d)))',
    ),
    (
        "lm(\"y ~ I(ordered(a) > 'o')\", d)",
        'one of the levels: "p" or "q"',
        'same_fit("y ~ I(ordered(a) > \'p\')", "y ~ a")',
    ),
    (
        'lm("y ~ I(t > \'soon\')", d.assign(t=pd.to_timedelta(d.x, "D")))',
        '"soon" is not a duration such as "2 days"',
        'same(fitted(lm("y ~ I(t > \'2 days\')", d.assign(t=pd.to_timedelta(d.x, "D")))), '
        'fitted(lm("y ~ I(x > 2)", d)))',
    ),
    (
        'lm("y ~ factor(g)", {"y": np.arange(120000), "g": np.arange(120000) // 2})',
        "at most 50,000 levels",
        'same(coef(lm("y ~ g", {"y": np.arange(120000), "g": np.arange(120000) // 2})), [0.5, 2])',
    ),
    (
        'lm("y ~ t", {"y": [1, 2], "t": [pd.Timestamp("2020-01-01"), '
        'pd.Timestamp("2020-01-02", tz="UTC")]})',
        "time zone",
        'nobs(lm("y ~ t", {"y": [1, 2], "t": pd.date_range("2020-01-01", periods=2, '
        'tz="UTC")})) == 2',
    ),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)
