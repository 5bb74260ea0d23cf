"""Rounds as plain values: how one is read, judged, corrected and counted. Nothing here imports Django."""
