"""Speed and memory, as ratios to plain approaches measured in the same run."""
