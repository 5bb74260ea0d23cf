"""Files to drafts. `file.read_drafts` is the short way in, and `file.RoundsFile` the resumable one.

A file is first copied into a spool on disk, which brings each round's rows together and shows how the file
spells dates and numbers. Each round then becomes the object that the API takes, and `read_round` checks it.
"""
