"""Turns a game server's files into drafts. Nothing here needs Django.

The way in is `files.FileReader`, or for a small program `files.read_drafts`.

`packing` opens archives, and `containers` chooses the reader for each file inside. A reader gives table rows
or JSON records. These become rounds by their columns (`grouping`, `table_rounds`, `plain_rows`), as our own
JSON (`json_rounds`), or through a profile's jq program (`mapping`, `mapped_rounds`). On the way they wait in
a `spool` on disk, which brings the parts of each round together. `read_round` then checks every round.
"""
