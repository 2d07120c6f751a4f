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

# Dunnett's p-values for up to three contrasts, from mvtnorm's exact chance below each corner.
integrated <- function(contrasts) {
  table <- summary(contrasts, adjust = "none")
  known <- !is.na(table$t.ratio)
  p <- table$p.value
  if (sum(known) < 2) return(p)
  r <- cov2cor(vcov(contrasts)[known, known])
  signs <- as.matrix(expand.grid(rep(list(c(1, -1)), nrow(r))))
  below <- function(upper) {
    mvtnorm::pmvt(rep(-Inf, nrow(r)), upper, df = table$df[known][1], corr = r, algorithm = mvtnorm::TVPACK(1e-12))
  }
  p[known] <- sapply(abs(table$t.ratio[known]), function(t) {
    1 - sum(apply(signs, 1, function(corner) prod(corner) * below(unname(corner) * t)))
  })
  p
}
