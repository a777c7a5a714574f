"""Times show, check, stats and diff on dumps of a million loads, beside `cp` of the same dump."""
