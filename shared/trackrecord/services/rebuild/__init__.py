"""Recomputing what is derived from the evidence, beside a running service."""
