"""From a log to findings, with nothing recorded. Nothing here needs Django.

`check.check_files` is the way in. `learning` works out how the log is read, with `inference` for an unknown
layout. `drafts` reads each round once, `diagnosis` settles the rules, and the pass then judges each round
once and sums it into `findings`. `fairness` tests the deal.
"""
