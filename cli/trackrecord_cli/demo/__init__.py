"""A seeded simulation of a team and a marketplace, played through the real HTTP API and the jobs."""

from trackrecord_cli.demo.script import play

__all__ = ["play"]
