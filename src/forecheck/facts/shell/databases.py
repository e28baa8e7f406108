"""Database clients."""

import re

from ..code import analyse_code
from ..effect import Stakes
from ..stream import UNKNOWN, Stream
from .command import Command, Shell, handles
from .rules import apply_rules
from .scripts import is_foreign

_DIALECTS = {"psql": "postgres", "mysql": "mysql", "mariadb": "mysql", "sqlite3": "sqlite", "sqlcmd": "tsql"}
_QUERY_OPTIONS = ("-c", "--command", "-e", "--execute", "-q", "-Q", "--query", "--sql")
STATEMENT = re.compile(
    r"\s*(select|insert|update|delete|drop|truncate|alter|create|grant|revoke|with|merge|explain|begin|do)\s+\S",
    re.IGNORECASE,
)


@handles(
    "psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd sqlplus clickhouse-client cqlsh snowsql trino usql"
)
def sql_client(shell: Shell, command: Command) -> Stream:
    valued = {"psql": ("-c", "--command"), "mysql": ("-e", "--execute")}.get(command.program, _QUERY_OPTIONS)
    options = command.options((*valued, "-f", "--file"))
    sources = [command.stdin, *map(shell.machine.read, options.get("-f", "--file"))]
    scripts = options.get(*valued) + [source.text for source in sources if source.text]
    if command.program in ("sqlite3", "duckdb"):
        database, *statements = options.operands or [":memory:"]
        scripts += statements
        if database == ":memory:" or database.startswith("/tmp/"):
            scripts = [line for script in scripts for line in script.split("\n") if line.startswith(".")]
    else:
        scripts += [word for word in options.operands if STATEMENT.match(word)]
    if not is_foreign(shell, command.stdin) and not scripts:
        shell.machine.add("run", Stakes.ROUTINE, f"runs {command.program}")
    for script in scripts:
        run_sql(shell, script, _DIALECTS.get(command.program))
    return UNKNOWN


@handles("pg_dump pg_dumpall mysqldump mariadb-dump mongodump mongoexport")
def dump(shell: Shell, command: Command) -> Stream:
    return Stream(bulk=("a database dump",))


@handles("mongo mongosh")
def mongo(shell: Shell, command: Command) -> None:
    for script in [*command.options(("--eval",)).get("--eval"), command.stdin.text or ""]:
        analyse_code(shell.machine, script, "javascript", shell.child().run)


@handles("redis-cli valkey-cli")
def redis(shell: Shell, command: Command) -> None:
    words = command.options(("-h", "-p", "-a", "-n", "-u", "--user", "--pass", "--pattern")).operands
    for line in [" ".join(words), *(command.stdin.text or "").split("\n")]:
        verb, *keys = line.split() or ["get"]
        apply_rules(shell, Command("redis-cli", command.path, [verb.lower(), *keys]))


def run_sql(shell: Shell, script: str, dialect: str | None = None) -> None:
    from ..sql import analyse_sql

    for escape in re.findall(r"^[ \t]*(?:\\!|\.shell|\.system) (.*)", script, re.MULTILINE):
        shell.child().run(escape)
    analyse_sql(shell.machine, script, dialect)
