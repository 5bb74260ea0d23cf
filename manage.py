#!/usr/bin/env python
from niuniu_site.cli import main

if __name__ == "__main__":
    main()
