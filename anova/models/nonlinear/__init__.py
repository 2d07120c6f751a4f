"""One curve: its formula and exact derivatives, its optimum, and its profile intervals."""
