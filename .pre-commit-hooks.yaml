- id: trackrecord-verify
  name: trackrecord verify
  description: Checks syntax, lint, types and tests, and holds risky work for a person.
  entry: trackrecord verify
  language: python
  # Used only where the project's own virtual environment lacks them.
  additional_dependencies: [mypy, pytest, ruff]
  types_or: [python, pyi, javascript, jsx, ts, tsx, json, yaml]
  # One run sees all the files, so they get one hash and one verdict.
  require_serial: true
