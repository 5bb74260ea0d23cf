"""Works out how an unknown log is laid out, and what its codes mean. Nothing here needs Django.

`layout.work_out_layout` is the way in, and docs/layouts.md describes the steps. From a `sample` of the log,
`flatten` gives every value by its path, and `sources` finds the `cards` among them. `hand_table` groups the
hands into rounds, as a `table` to which `joins` adds the rest. `outcomes` then finds one of the `schemes`,
the banker and the results together. `stakes` and `boxes` find what the amounts follow from, for seated
players and for shared hands, and `labels` the ids and times. `roles` writes all that down, and `choices`
lets the user change it. Values decide where they can, and a field's name where they cannot.

`codes` is for any log, once its layout is known: it finds the type codes.
"""
