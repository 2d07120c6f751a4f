# Evaluates R expressions and writes their printed text and numbers as JSON.
#
#   Rscript answer_in_r.R questions.json answers.json
#
# Each question is asked again with the rows shuffled. Text or numbers that then change are
# rounding noise, and are left out of the answer.
suppressMessages({ library(jsonlite); library(splines); library(car); library(MASS) })
options(useFancyQuotes = FALSE, warn = -1, width = 80)
paths <- commandArgs(trailingOnly = TRUE)
set.seed(1)

as_frame <- function(columns) {
  frame <- lapply(columns, function(column) {
    values <- unlist(lapply(column$values, function(v) if (is.null(v)) NA else v))
    if (column$kind == "double") return(as.double(values))
    if (is.null(column$levels)) return(values)
    factor(values, unlist(column$levels), ordered = column$kind == "ordered")
  })
  data.frame(frame, check.names = FALSE)
}

numbers <- function(x) {
  if (inherits(x, c("lm", "nls", "summary.lm", "summary.nls"))) x <- coef(x)
  if (inherits(x, "summary.aov")) x <- x[[1]]
  if (inherits(x, "TukeyHSD")) x <- do.call(rbind, unclass(x))
  if (is.data.frame(x)) x <- as.matrix(x, rownames.force = TRUE)
  if (!is.numeric(x)) return(NULL)
  rows <- if (is.matrix(x)) rownames(x) else names(x)
  columns <- as.character(colnames(x))
  list(rows = I(trimws(rows)), columns = I(columns),
       values = I(sprintf("%.15g", as.double(x))))
}

# Type II sums of squares by refitting: a second opinion on car, which can misjudge a rank.
type_two_by_refitting <- function(fit) {
  stopifnot(fit$df.residual > 0)
  x <- model.matrix(fit)
  frame <- model.frame(fit)
  y <- model.response(frame) - if (is.null(fit$offset)) 0 else fit$offset
  w <- if (is.null(fit$weights)) rep(1, length(y)) else fit$weights
  within <- attr(terms(fit), "factors") > 0
  without <- function(terms) {
    refit <- lm.fit(sqrt(w) * x[, !attr(x, "assign") %in% terms, drop = FALSE], sqrt(w) * y)
    c(sum(refit$residuals^2), -refit$rank)
  }
  gains <- sapply(seq_len(ncol(within)), function(term) {
    relatives <- which(colSums(within[within[, term], , drop = FALSE]) == sum(within[, term]))
    gain <- without(relatives) - without(setdiff(relatives, term))
    if (gain[2] == 0) c(NA, 0) else gain
  })
  unname(rbind(t(gains), c(deviance(fit), fit$df.residual)))
}

# MASS's Box-Cox likelihood, solved for its best power and 95% interval and not read off a grid.
best_power <- function(fit) {
  at <- function(power) boxcox(fit, lambda = c(power, 1), plotit = FALSE, eps = 1e-4)$y[1]
  best <- optimize(at, c(-15, 15), maximum = TRUE, tol = 1e-10)
  end <- function(side) uniroot(function(power) at(power) - best$objective + qchisq(0.95, 1) / 2,
                                best$maximum + c(0, 10 * side), tol = 1e-10)$root
  c(best$maximum, end(-1), end(1))
}

ask <- function(code, data, printed, shuffle = FALSE) {
  if (shuffle) data$d <- data$d[sample(nrow(data$d)), ]
  list2env(data, globalenv())  # step() and update() look for the data there
  tryCatch({
    text <- capture.output({
      result <- suppressMessages(eval(str2lang(code), globalenv()))
      if (printed) print(result)
    })
    list(text = if (printed) paste(text, collapse = "\n"), numbers = numbers(result))
  }, error = function(e) list(error = conditionMessage(e)))
}

agree <- function(a, b) {
  if (!identical(sort(a$rows), sort(b$rows)) || length(a$values) != length(b$values)) return(FALSE)
  in_order <- function(x) {
    values <- matrix(as.double(x$values), max(length(x$rows), 1))
    if (length(x$rows)) values[order(x$rows), ] else values
  }
  x <- in_order(a); y <- in_order(b)
  floor <- 1e-11 * max(abs(x[is.finite(x)]), 0)
  identical(is.na(x), is.na(y)) && all(x == y | abs(x - y) <= 1e-7 * abs(x) + floor, na.rm = TRUE)
}

answers <- lapply(read_json(paths[1]), function(draw) {
  if (!is.null(draw$prelude)) suppressMessages(eval(parse(text = draw$prelude), globalenv()))
  data <- lapply(draw$data, as_frame)
  lapply(draw$questions, function(question) {
    answer <- ask(question$r, data, question$printed)
    for (attempt in seq_len(if (is.null(answer$error)) question$shuffles else 0)) {
      again <- ask(question$r, data, question$printed, shuffle = TRUE)
      if (!identical(answer$text, again$text)) answer$text <- NULL
      if (!is.null(answer$numbers) && !agree(answer$numbers, again$numbers))
        return(list(unsteady = TRUE))
    }
    answer[!vapply(answer, is.null, TRUE)]
  })
})
write_json(list(version = R.version.string, answers = answers), paths[2], auto_unbox = TRUE, null = "null")
