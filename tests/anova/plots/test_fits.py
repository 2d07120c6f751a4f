"""A line must describe the points beside it."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ComparisonError, DataError, fitted, lm, nls, plot_fits, predict, residuals


def points(panel):
    return np.concatenate([np.asarray(each.get_offsets()) for each in panel.collections])


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_points_are_adjusted_to_what_is_held_and_it_is_said(d):
    fit = lm("y ~ x + z", d)
    panel = plot_fits(fit).axes[0]
    x, y = points(panel).T
    assert y - np.interp(x, *panel.lines[0].get_data()) == approx(residuals(fit).to_numpy())
    assert "at z = 4.75\n(points adjusted" in panel.get_title()


@pytest.mark.parametrize("made", [np.square, np.log, np.sqrt, lambda x: ((x - 6) ** 3).round(1)])
def test_a_column_made_from_x_follows_it(d, made):
    fit = lm("y ~ x + x2", d.assign(x2=made(d.x), y=d.y + 9 * made(d.x)))
    panel = plot_fits(fit).axes[0]
    assert np.interp(d.x, *panel.lines[0].get_data()) == approx(
        fitted(fit).to_numpy(), rel=5e-3, abs=0.2
    )
    assert points(panel)[:, 1] == approx((d.y + 9 * made(d.x)).to_numpy())
    assert "x2 following x" in panel.get_title()


@pytest.mark.parametrize("zero", [[], [0.0]])
def test_curve_over_decades(zero):
    x = np.repeat([*zero, *np.geomspace(1e-9, 1e-4, 11)], 2)
    data = {"x": x, "y": 95 / (1 + x / 1e-8) + np.sin(np.arange(len(x)))}
    fit = nls("y ~ top/(1 + x/E)", data, {"top": 100, "E": 1e-8})
    panel = plot_fits(fit).axes[0]
    assert panel.get_xscale() == ("symlog" if zero else "log")
    assert panel.get_xlim()[0] < x.min()
    assert np.interp(x, *panel.lines[0].get_data()) == approx(fitted(fit).to_numpy(), abs=0.1)
    assert plot_fits(lm("y ~ x", data)).axes[0].get_xscale() == "linear"


def test_choices_do_not_depend_on_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": np.repeat([1, 2, 3, 4], 600), "z": rng.normal(size=2400)})
    data["y"] = data.x + rng.normal(size=2400)
    panels = [
        plot_fits(lm("y ~ x + z", rows)).axes[0]
        for rows in (data, data.sample(frac=1, random_state=0))
    ]
    assert [panel.get_xlabel() for panel in panels] == ["x", "x"]
    assert panels[0].lines[0].get_xydata() == approx(panels[1].lines[0].get_xydata())


def test_rows_of_weight_zero_are_not_drawn(d):
    panel = plot_fits(lm("y ~ x", d, weights="as.numeric(x < 10)")).axes[0]
    assert points(panel)[:, 0].max() == panel.lines[0].get_xdata().max() == 9


@pytest.mark.parametrize(("bands", "interval"), [(True, "confidence"), ("pred", "prediction")])
def test_bands_are_those_of_predict(d, bands, interval):
    fit = lm("y ~ x", d, weights="1/x")
    panel = plot_fits(fit, bands=bands, level=0.8).axes[0]
    corners = panel.collections[1].get_paths()[0].vertices
    weights = "1/x" if interval == "prediction" else None
    end = predict(fit, {"x": 12}, interval=interval, level=0.8, weights=weights).iloc[0]
    at_end = corners[corners[:, 0] == 12, 1]
    assert (at_end.min(), at_end.max()) == approx((end.lwr, end.upr))
    assert f"80% {interval} bands" in panel.get_title()


@pytest.mark.parametrize(
    ("response", "undo"),
    [
        ("log(y)", np.exp),
        ("log(y + 1, 2)", lambda v: 2**v - 1),
        ("log1p(y/10)", lambda v: 10 * np.expm1(v)),
        ("sqrt(y)", np.square),
        ("I(-100/y)", lambda v: -100 / v),
        ("I((y^0.3 - 1)/0.3)", lambda v: (0.3 * v + 1) ** (1 / 0.3)),
        ("I(20 - 2 * y * 3)", lambda v: (20 - v) / 6),
    ],
)
def test_transformed_response_is_drawn_on_its_own_scale(d, response, undo):
    fit = lm(f"{response} ~ x", d)
    panel = plot_fits(fit).axes[0]
    x, y = panel.lines[0].get_data()
    assert y == approx(undo(predict(fit, {"x": x}).to_numpy()))
    assert points(panel)[:, 1] == approx(d.y.to_numpy())
    assert panel.get_ylabel() == "y"
    assert plot_fits(fit, original_scale=False).axes[0].get_ylabel() != "y"


@pytest.mark.parametrize("response", ["I((y - 8)^2)", "I(y/x)", "abs(y)"])
def test_response_that_cannot_be_undone_stays_as_it_is(d, response):
    assert plot_fits(lm(f"{response} ~ x", d)).axes[0].get_ylabel() == response


def test_overlay_names_each_fit_by_what_differs(d):
    everyone = lm("y ~ x", d)
    for other, names in (
        (lm("y ~ x", d.drop(11)), ["all 12 rows", "without row 11"]),
        (lm("y ~ x", d, subset="x < 6"), ["all 12 rows", "x < 6"]),
        (lm("y ~ x", d, weights="1/x"), ["unweighted", "weights = 1/x"]),
        (lm("log(y) ~ x", d), ["y ~ x", "log(y) ~ x"]),
    ):
        figure = plot_fits(everyone, other, overlay=True)
        assert legend(figure) == names
        assert len(figure.axes) == 1
        assert len(figure.axes[0].lines) == 2
        assert len(points(figure.axes[0])) == 12


def test_different_responses_cannot_share_an_axis(d):
    with pytest.raises(ComparisonError, match="y and z"):
        plot_fits(lm("y ~ x", d), lm("z ~ x", d))


def test_a_measurement_as_by_is_shown_at_typical_values(d):
    fit = lm("y ~ x * z", d)
    figure = plot_fits(fit, by="z")
    assert legend(figure) == ["1", "5", "9"]
    for z, line, near in zip((1, 5, 9), figure.axes[0].lines, figure.axes[0].collections):
        x, y = np.asarray(near.get_offsets()).T
        assert line.get_ydata() == approx(predict(fit, {"x": line.get_xdata(), "z": z}).to_numpy())
        theirs = d.z.set_axis(d.x)[x].to_numpy()
        assert abs(theirs - z) == approx(abs(theirs[:, None] - [1, 5, 9]).min(axis=1))
        own = residuals(fit).set_axis(d.x)[x].to_numpy()
        assert y == approx(predict(fit, {"x": x, "z": z}).to_numpy() + own)


def test_a_function_that_learns_is_not_drawn_wrongly(d):
    def centred(x):
        return x - x.mean()

    with pytest.raises(DataError, match="whole column"):
        plot_fits(lm("y ~ centred(z)", d))


def test_a_prediction_band_does_not_depend_on_the_unit_of_the_weights(d):
    def band(weights):
        fit = lm("y ~ x", d.assign(w=weights), weights="w")
        panel = plot_fits(fit, bands="prediction").axes[0]
        assert "median weight" in panel.get_title()
        return panel.collections[-1].get_paths()[0].vertices

    plain = plot_fits(lm("y ~ x", d), bands="prediction").axes[0]
    assert band(400.0) == approx(plain.collections[-1].get_paths()[0].vertices)
