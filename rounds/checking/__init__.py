"""From an unknown log to an audit report, with nothing recorded.

`check.check_files` is the way in. Where nobody knows the layout, it gives the `first_records` to `inference`.
An `examination` then reads the log in a `survey`, which works out its codes, has `diagnosis` fit the rules,
and judges every round. `causes` sorts the faults, `findings` holds the result, and `report` and `wording` put
it on a page.
"""
