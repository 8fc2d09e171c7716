from trackrecord.client.errors import CliError as CliError
