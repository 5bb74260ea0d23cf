"""The admin's stock screens show times in UTC, while rounds are in their source's zone. So they say which."""
