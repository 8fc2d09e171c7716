"""How the command explains mistakes in a command line."""

import typer

from trackrecord_cli.output import printable


def explain(mistake: typer.TyperException) -> str:
    """One line, except for a group named without a command, which gets its help."""
    message = mistake.format_message()
    context = getattr(mistake, "ctx", None)
    if context and message == context.get_help():
        return message
    cause = printable(" ".join(message.replace("Value error, ", "").split()))
    if not cause.endswith((".", "?")):
        cause += "."
    return f"Error: {cause} See `{context.command_path if context else 'trackrecord'} --help`."
