# Times the jobs in a JSON request, by the method of measure.py, and prints the results as JSON.
suppressMessages({ library(jsonlite); library(splines); library(car); library(MASS) })
options(warn = -1)
request <- read_json(commandArgs(trailingOnly = TRUE)[1])

d <- list()
for (column in request$columns) {
  values <- readBin(column$file, "double", request$rows)
  if (!is.null(column$levels)) {
    levels <- unlist(column$levels)
    values <- if (column$text) levels[values] else factor(levels[values], levels)
  }
  d[[column$name]] <- values
}
d <- as.data.frame(d)

# Printing goes to a file that discards it, which is R's quickest way to produce the text.
discard <- file(nullfile(), "w")
shown <- function(x) { sink(discard); print(x); sink(); x }

elapsed <- function(work, calls) {
  start <- Sys.time()
  for (call in seq_len(calls)) work()
  as.double(Sys.time() - start, units = "secs") / calls
}

results <- suppressMessages(lapply(request$jobs, function(job) {
  eval(parse(text = job$setup), globalenv())
  work <- eval(parse(text = paste("function() {", job$work, "}")), globalenv())
  before <- sum(gc(reset = TRUE)[, 2])
  result <- work()
  usage <- gc()
  megabytes <- sum(usage[, ncol(usage)]) - before
  once <- elapsed(work, 1)
  if (once < 0.1) once <- elapsed(work, 3)  # by now the function is compiled
  calls <- max(1, floor(0.2 / once))
  times <- if (once > 1) c(once, replicate(2, elapsed(work, 1))) else replicate(5, elapsed(work, calls))
  list(seconds = median(times), bytes = megabytes * 2^20, check = eval(parse(text = job$check)))
}))
cat(toJSON(results, auto_unbox = TRUE, digits = NA))
