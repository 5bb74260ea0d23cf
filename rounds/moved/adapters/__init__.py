"""The functions and classes of release 1.0 that have no exact counterpart, built on what replaced them."""
