# What topic_means.py has R load before each draw.
library(emmeans); library(multcomp); library(sandwich); library(lmtest); library(effectsize)

# A table with columns of labels prints as it is, and its columns of numbers are compared.
with_numbers <- function(table) {
  frame <- if (inherits(table, "emmGrid")) summary(table) else table
  numeric <- vapply(frame, is.numeric, TRUE)
  values <- do.call(cbind, lapply(as.list(frame)[numeric], as.double))
  structure(values, table = table, class = "with_numbers")
}
print.with_numbers <- function(x) print(attr(x, "table"))

# The same model with every factor coded to sum to zero.
summed <- function(fit) {
  codings <- lapply(fit$contrasts, function(each) "contr.sum")
  eval(bquote(update(fit, contrasts = .(codings))))
}

# Dunnett's p-values by mvtnorm, far more precisely than emmeans asks for them.
integrated <- function(contrasts) {
  table <- summary(contrasts, adjust = "none")
  known <- !is.na(table$t.ratio)
  p <- table$p.value
  if (sum(known) < 2) return(p)
  r <- cov2cor(vcov(contrasts)[known, known])
  rule <- mvtnorm::GenzBretz(maxpts = 1e6, abseps = 1e-7)
  p[known] <- sapply(abs(table$t.ratio[known]), function(t) {
    1 - mvtnorm::pmvt(rep(-t, nrow(r)), rep(t, nrow(r)), df = table$df[known][1], corr = r, algorithm = rule)
  })
  p
}
