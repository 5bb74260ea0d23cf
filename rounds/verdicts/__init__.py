"""What was found in a log, as its owner reads it: on a page, in a file and in the terminal."""
