"""Turns a game server's files into drafts. Nothing here needs Django.

    files --reader--> records --mapping--> parts --assembler--> rounds --read_round--> drafts

The way in is `files.FileReader`. `packing` opens archives, and `containers` chooses the reader for each file
inside. A reader knows one format: `delimited`, `workbook`, `sql_dump`, `sqlite_file` or `json_records`.

A mapping makes parts of its records, each with as much of a round as the record shows. There is one for known
headers (`columns`, `grouping` and `table_parts`), one for our own JSON (`own_json`), one for a table of
`roles`, and one for a jq program (`jq_mapping`). A `spool` on disk brings each round's parts together, and
the `assembler` joins them.
"""
