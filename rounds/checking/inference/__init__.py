"""Works out how an unknown log is laid out, and what its codes mean. Nothing here needs Django.

`layout.work_out_layout` is the way in, and takes the steps that docs/layouts.md describes. From a `sample`,
`flatten` and `texts` give every value by its path, and `places` finds the `cards` among them. `hand_table`
groups the hands into rounds, as a `table` to which `joins` adds the rest. `outcomes` then finds one of the
`schemes`, the banker and the results together. `seated` or `shared` finds the stakes and makes a `guess`,
`labels` gives it the other fields, and `choices` lets the user change them. Values decide where they can, and
names where they cannot.

`codes` is for any log, once its layout is known: it finds the type codes.
"""
