"""Refusals of marginal means, their contrasts and their letters."""

import pytest

CASES = [
    (
        'regrid(emmeans(groups, "dose"))',
        'transformed response ... type="response"',
        'same(regrid(emmeans(lm("log(y) ~ a", d), "a", type="response"))["response"], '
        "np.exp(np.log(d.y).groupby(d.a).mean()))",
    ),
    (
        'cld(emmeans(groups, "dose"), sort=False, reversed=True)',
        "leave out sort=False",
        'same(cld(emmeans(groups, "dose"), reversed=True)["emmean"], '
        'sorted(d.groupby("dose").y.mean())[::-1])',
    ),
    (
        'cld(emmeans(lm("y ~ factor(dose)", d[:3]), "dose"))',
        "no",
        'same(cld(emmeans(groups, "dose"))["emmean"], sorted(d.groupby("dose").y.mean()))',
    ),
    (
        'contrast(emmeans(lm("y ~ g", many(300)), "g"), "trt.vs.ctrl", '
        'adjust="dunnett").to_frame()',
        'there are 299 ... adjust="sidak"',
        'len(contrast(emmeans(lm("y ~ g", many(300)), "g"), "trt.vs.ctrl", '
        'adjust="sidak").to_frame()) == 299',
    ),
    (
        'emmeans(m, "~ x * z", at={"x": range(2000), "z": range(2000)})',
        "4,000,000 means ... fewer variables",
        'len(emmeans(m, "~ x", at={"x": range(2000)}).to_frame()) == 2000',
    ),
    (
        'pairs(emmeans(m, "~ x * z", at={"x": range(3), "z": range(900)}))',
        '2,700 means ... "~ a | b"',
        'len(pairs(emmeans(m, "~ x | z", at={"x": range(3), "z": range(9)})).to_frame()) == 27',
    ),
    (
        'emmeans(lm("y ~ a/g", d.assign(g=d.a + d.b)), "g", at={"a": "p", "g": "qu"})',
        "never occur together",
        'same(emmeans(lm("y ~ a/g", d.assign(g=d.a + d.b)), "g", at={"a": "q", "g": '
        '"qu"})["emmean"], 8.1)',
    ),
    (
        'contrast(emmeans(groups, "dose"), "trt.vs.ctrl", ref=["1", "2", "3"])',
        "leave a mean to compare",
        'same(contrast(emmeans(groups, "dose"), "trt.vs.ctrl", ref=["1", "2"])["estimate"], '
        'd.groupby("dose").y.mean() @ [-0.5, -0.5, 1])',
    ),
    (
        'contrast(emmeans(groups, "dose"), {})',
        'is empty ... {"name": [-1, 0, 1]}',
        'same(contrast(emmeans(groups, "dose"), {"name": [-1, 0, 1]})["estimate"], '
        "coef(groups).iloc[2])",
    ),
    (
        'contrast(emmeans(groups, "dose"), {"k": [0, 0, 0]})',
        '"k" has no weight but 0',
        'same(contrast(emmeans(groups, "dose"), {"k": [1, 0, 0]})["estimate"], '
        "coef(groups).iloc[0])",
    ),
    (
        'emtrends(m, "~ 1", 1)',
        'var="x": got 1',
        'same(emtrends(m, "~ 1", "x")["x.trend"], coef(m)["x"])',
    ),
    (
        'emtrends(m, "~ 1", "I(x + z)")',
        "one covariate, or a function of one",
        'same(emtrends(m, "~ 1", "I(2 * x)").to_frame().iloc[0, 1], coef(m)["x"] / 2)',
    ),
    (
        'emtrends(m, "~ 1", "x", delta_var=0)',
        "delta_var must be above 0",
        'same(emtrends(m, "~ 1", "x", delta_var=5)["x.trend"], coef(m)["x"])',
    ),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)
