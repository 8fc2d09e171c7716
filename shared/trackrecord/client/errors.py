"""An error that a user can act on. It lives here because saved credentials and files raise it too."""


class CliError(Exception):
    """Printed as one line, without a traceback."""
