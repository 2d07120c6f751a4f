"""Record what R makes of code that can stand in a formula, for the tests.

    python tools/record_functions.py

It needs Rscript with the packages car and jsonlite.
"""

import json
from pathlib import Path

import pandas as pd
from questions import ask_r, describe

TARGET = Path(__file__).parents[1] / "tests" / "formulae" / "functions" / "values_from_r.json"
PRELUDE = """
in_full <- function(x) {
  is_words <- is.factor(x) || is.character(x)
  parts <- list(values = I(if (is_words) as.character(x) else sprintf("%.15g", as.double(x))))
  if (is.factor(x)) parts <- c(parts, list(levels = I(levels(x)), ordered = is.ordered(x)))
  if (is.matrix(x)) parts$columns <- ncol(x)
  if (is.matrix(x) && !is.null(colnames(x))) parts$names <- I(colnames(x))
  parts$kind <- if (is_words) "words" else if (is.logical(x)) "logical" else "numbers"
  structure(parts, class = "in_full")
}
print.in_full <- function(x) cat(toJSON(unclass(x), auto_unbox = TRUE))
coding <- function(g) model.matrix(~ g)[, -1, drop = FALSE]
"""
DATA = pd.DataFrame(
    {
        "x": [1.5, 2, 4, 3, 6, 5, 7, 9.25],
        "z": [2, 7, 1, 8, 3, 9, 4, 6],
        "gap": [3, None, 0, 3, None, -2, 8, 1],
        "low": [0, 0, 0, 0, 0, 1, 2, 5],
        "a": list("qpqrpqrr"),
        "f": pd.Categorical(list("uvvuwwuv"), list("wuv")),
        "o": pd.Categorical(list("ijkijkll"), list("lkji"), ordered=True),
    }
)
VALUES = """
round(c(0.5, 1.5, 2.5, -2.5, 2.4, 2.6, NA))
round(c(0.15, 0.25, 0.35, 0.75, 1.25, -0.25, 2.34, 2.36, 7), 1)
round(c(0.125, 0.375, 1.005, 2.675, 3.14159), 2)
round(c(149, 150, 250, 251, -350, 12345), -2)
round(x, 400)
round(x, -400)
signif(c(0.35, 125, 135, 1234.5, -0.000456, 0), 2)
as.integer(c(-1.7, -0.2, 2.9, NA))
as.logical(gap)
as.numeric(o)
as.numeric(x > 3)
rank(gap)
rank(scale(z))
rank(gap, ties.method = "max")
range(gap, na.rm = TRUE)
max(gap)
min(gap)
paste(mean(z > 1), median(1:4))
1 / as.integer(-0.2)
z / scale(x)
diff(z, 2, 3)
diff(z, lag = 7)
cumsum(x)
which(gap > 0)
seq(1, 10, length.out = 4)
seq(-3, 5, length.out = 3)
seq(2, 7, length.out = 1)
seq(10, 1, by = -4)
seq(to = 9, by = 2, length.out = 3)
seq(0, 1, 0.25)
paste(seq(0.5, 3))
paste(seq(1, 2, by = 0.5))
paste(seq(99999, 100001))
paste(-(99999:100001))
paste(-1e5)
paste(0.5:3)
paste(c(0.00001, 123456, 1e15, -1e-4, -0.0001234, 1/3))
rep(c(1, 2), c(2, 0))
rep(a, each = 2, length.out = 5)
ifelse(gap > 1, x, -z)
ifelse(x > 4, "high", a)
ifelse(x > 0, 1, "never")
-(x > 3)
+(x > 3)
-cbind(x, z)
!gap
2^-1^2 + 2^3^2 - 8 / 4 / 2 - 3 - 1
(-7):(-5) %% 3 + 7 %/% 2
a %in% c("p", "r")
f %in% c("w", "none")
z %in% c("2", "9")
factor(z) %in% c(2, 9)
gap %in% c(3, NA)
o > "k"
a < "q"
factor(z) == 2
cbind(x, z) * z
z / cbind(x, z)
cbind(x, z) + cbind(u = z, v = x)
cbind(f, o, x)
cbind(x + 1, z * 2)
cbind(x, z)[, 2]
c(p = 1, q = 2, r = 3)[a]
c(p = 10, q = 20, r = 30)[c(3, 1)]
c("1" = 10, "2" = 20)[c(2, 2, 1)]
x[[2]]
scale(x, center = FALSE)
scale(x, 2, 4)
scale(x, 1, TRUE)
scale(x, 0, 1)
scale(cbind(x, gap), c(1, 2), FALSE)
poly(x, 3)
poly(low, 3)
poly(x, z, degree = 2)
poly(x, z, degree = 2, raw = TRUE)
bs(x, df = 5)
bs(x, df = 5, intercept = TRUE)
bs(x, knots = c(3, 6), df = 5)
bs(x, knots = c(3, 6), degree = 1)
bs(x, knots = c(1.5, 4, 9.25), degree = 2)
bs(low, df = 6)
bs(-low, df = 6)
ns(x, df = 3)
ns(x, df = 3, intercept = TRUE)
ns(x, knots = 4, df = 3, intercept = TRUE)
ns(x, knots = 4, Boundary.knots = c(3, 6))
ns(c(-3, x), knots = 4, Boundary.knots = c(3, 6))
bs(low, df = 4)
ns(low, df = 4)
ns(-low, df = 4)
ns(gap, df = 2)
cut(x, 3)
cut(1000 + x, 2, dig.lab = 7)
cut(-z, 4, right = FALSE)
cut(z, c(1, 4, 9), include.lowest = TRUE)
cut(z, c(1, 4, 9), include.lowest = TRUE, right = FALSE)
cut(z, c(1, 4, 9), right = FALSE)
cut(z, c(1, 4, 9))
cut(z, c(-Inf, 4, Inf))
cut(z, c(-Inf, 4, 8))
cut(z, c(2, 4, Inf))
cut(z, c(0, 4, 9), labels = FALSE)
cut(gap, 2, labels = c("few", "many"), ordered_result = TRUE)
factor(z, levels = c(9, 2, 1))
factor(z, levels = c("9", "2"), labels = "L")
factor(a, levels = c("r", "p"))
interaction(a, f)
interaction(a, f, drop = TRUE, sep = ":")
reorder(a, x, median, decreasing = TRUE)
relevel(f, "v")
as.numeric(as.Date(c("31/01/2024", "01/03/1969"), format = "%d/%m/%Y"))
as.numeric(as.Date("2024 060", format = "%Y %j"))
as.numeric(as.Date(z, origin = "2024-02-27"))
paste(as.Date("2024-02-27") + z)
paste(z + as.Date("2024-02-27"))
paste(seq(as.Date("2024-02-27"), by = 2, length.out = 3))
"""
CODINGS = """
o
C(o, how.many = 2)
C(f, how.many = 1)
C(f, contr.SAS)
C(f, "contr.helmert")
C(factor(z), contr.poly)
C(o, contr.poly, scores = c(0, 1, 3, 9))
C(o, contr.treatment, base = 3)
C(o, contr.sum, 5)
C(o, contr.helmert, 5)
C(o, c(1, -1, 0, 0))
C(o, cbind(first = c(1, -1, 0, 0)))
"""


def main():
    values, codings = (block.strip().split("\n") for block in (VALUES, CODINGS))
    asked = [f"with(d, in_full({code}))" for code in values]
    asked += [f"with(d, in_full(coding({code})))" for code in codings]
    questions = [{"r": code, "printed": True, "shuffles": 0} for code in asked]
    data = describe(DATA)
    reply = ask_r([{"prelude": PRELUDE, "data": {"d": data}, "questions": questions}], "Rscript")
    answers = iter(json.loads(answer["text"]) for answer in reply["answers"][0])
    parts = [f'"version": "{reply["version"]}"', f'"data": {json.dumps(data)}']
    for name, codes in (("values", values), ("codings", codings)):
        lines = (f"{json.dumps(code)}: {json.dumps(next(answers))}" for code in codes)
        parts.append(f'"{name}": {{\n' + ",\n".join(lines) + "\n}")
    TARGET.write_text("{" + ",\n".join(parts) + "}\n", "utf-8")


if __name__ == "__main__":
    main()
