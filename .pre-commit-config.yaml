# The project's own hook, from the environment that tools/test.py sets up.
repos:
  - repo: local
    hooks:
      - id: textlint-unicode
        name: textlint-unicode
        entry: .venv/bin/textlint-unicode check
        language: system
        require_serial: true
        exclude: ^examples/
