"""Disputes and corrections: how a recorded round is questioned and put right."""
