"""A game server's files, from the command line or the browser, to recorded rounds."""
