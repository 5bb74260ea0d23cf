"""From an unknown log to an audit report, with nothing recorded.

`check.check_files` is the way in. `survey` reads the log while it works out its codes, and asks `inference`
for the layout where nobody knows it. Then `diagnosis` fits the rules, every round is judged under them, and
`causes` sorts the faults. `findings` holds the result, and `report` and `wording` put it on a page.
"""
