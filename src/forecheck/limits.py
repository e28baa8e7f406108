"""Input past these limits is refused, never judged in part."""

MESSAGE_CHARS = 64_000_000
ARGUMENT_CHARS = 16_000_000
ARGUMENT_VALUES = 200_000
SCRIPT_CHARS = 2_000_000
SQL_CHARS = 500_000
NESTING = 64
SCRIPT_NESTING = 16
SCRIPT_COMMANDS = 20_000
TRACE_CHARS = 256_000_000
PATH_CHARS = 4096
"""No system accepts a longer path, so it is treated as unknown."""
