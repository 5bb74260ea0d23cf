"""The one typed input. Whatever a round arrives as, `read_round` makes it a draft or refuses it."""
