"""The site: settings, routes and the `niuniu` command."""
