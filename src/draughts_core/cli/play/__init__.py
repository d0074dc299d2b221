"""The ``play`` command."""
