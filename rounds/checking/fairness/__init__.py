"""The tests of the deal. They need no Django and no database: see `counter.DealCounter`."""
