"""Errors that a user can act on."""


class CliError(Exception):
    """Printed as one line, without a traceback."""
