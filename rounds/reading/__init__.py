"""Turns a game server's files into drafts. Nothing here needs Django.

    files --reader--> records --mapping--> parts --assembler--> rounds --read_round--> drafts

The way in is `files.FileReader`. `packing` opens archives, and `formats` has a reader for each kind of file.

A mapping makes parts of its records, each with as much of a round as the record shows. There is one for the
headers that we know (`tables`), one for our own JSON (in `record_parts`), one for a table of `roles`, and one
for a jq program (`jq_mapping`). A `spool` on disk brings each round's parts together, and the `assembler`
joins them.
"""
