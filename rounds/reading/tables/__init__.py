"""Tables. One with a row for each hand, under headers that we know, needs no profile.

`columns` reads such a header, `grouping` finds each round's rows, and `parts` makes parts of those. They work
on a round's rows at once, which is about twice as fast as a record at a time. Any other table goes to a
mapping `as_records`.
"""
