"""The tests of a first course, which need no fitted model: t, F, correlation and one-way tests."""
