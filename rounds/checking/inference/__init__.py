"""Works out how an unknown log is laid out, and what its codes mean. Nothing here needs Django.

`layout.infer_layout` is the way in. `fields` lists every value in the records, and `hand_table` joins them
into a row for each hand, starting from the `cards`. `outcomes` then finds the banker and the results,
`stakes` what the amounts follow from, and `labels` the ids and times. `mapping_text` writes all that as a jq
program. Values decide every step. A field's name only breaks a tie.

`codes` is for any log, once its layout is known: it finds the type codes and each table's base stake.
"""
