"""The auditors' screens: queues, searches, the case screen, and acting on many rounds at once."""
