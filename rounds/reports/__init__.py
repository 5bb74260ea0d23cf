"""Reports: a `Selection` of rounds goes in, rows come out. The pages, the API and CSV all show these."""
