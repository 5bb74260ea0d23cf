"""The reports as pages, with charts and with tables that sort."""
