# Evaluates R expressions and writes their printed text and numbers as JSON.
#
#   Rscript answer_in_r.R questions.json answers.json
#
# Each question is asked again with the rows shuffled. Text that then changes is rounding noise,
# and is left out of the answer.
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
  list(rows = I(trimws(rows)), columns = I(colnames(x)), values = I(sprintf("%.15g", as.double(x))))
}

ask <- function(code, data, shuffle = FALSE) {
  if (shuffle) data$d <- data$d[sample(nrow(data$d)), ]
  tryCatch({
    text <- capture.output(print(result <- suppressMessages(eval(str2lang(code), data))))
    list(text = paste(text, collapse = "\n"), numbers = numbers(result))
  }, error = function(e) list(error = conditionMessage(e)))
}

answers <- lapply(read_json(paths[1]), function(draw) {
  data <- lapply(draw$data, as_frame)
  lapply(draw$questions, function(question) {
    answer <- ask(question$r, data)
    if (!question$printed) answer$text <- NULL
    for (attempt in 1:4) {
      if (!is.null(answer$text) && !identical(answer$text, ask(question$r, data, TRUE)$text))
        answer$text <- NULL
    }
    answer[!vapply(answer, is.null, TRUE)]
  })
})
write_json(list(version = R.version.string, answers = answers), paths[2], auto_unbox = TRUE, null = "null")
