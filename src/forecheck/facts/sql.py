"""The effects of SQL, through sqlglot."""

import logging
import re

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

from .. import limits
from .effect import Stakes, unreadable
from .machine import Machine

# sqlglot logs each statement that it reads only in part, text and all.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_DIALECTS = ("postgres", "mysql", "tsql", "sqlite", "snowflake")
_EXECUTED_COMMENT = re.compile(r"/\*!\d*([^*]*)\*/")
_CLIENT_COMMAND = re.compile(r"^[ \t]*(\\|\.[a-z]).*|\\[Gg]\b", re.MULTILINE)
_EXPLAIN_OPTIONS = re.compile(r"\s*(\([^)]*\)|(analy[sz]e|verbose|query plan|format\s*=\s*\w+|\s)*)", re.I)
_DESTRUCTIVE = frozenset(("DROP", "DELETE", "TRUNCATE", "PURGE", "SHUTDOWN", "RESTORE"))
_GRANTING = frozenset(("GRANT", "SUPERUSER", "PASSWORD", "IDENTIFIED", "DISABLE"))
_READING = frozenset(("SHOW", "DESCRIBE", "DESC", "SELECT", "WITH", "PRAGMA", "USE", "SET", "BEGIN", "END"))
_MAINTAINING = frozenset(
    "VACUUM ANALYZE REINDEX REFRESH OPTIMIZE CREATE ALTER INSERT REPLACE COMMENT LOCK FLUSH REVOKE".split()
)
_HOLDS_NO_DATA = ("index", "view", "trigger", "function", "constraint", "sequence")
_HARMFUL_FUNCTIONS = frozenset(
    ("pg_terminate_backend", "dblink_exec", "lo_unlink", "pg_drop_replication_slot")
)


def analyse_sql(machine: Machine, sql: str, dialect: str | None = None, depth: int = 0) -> None:
    if len(sql) > limits.SQL_CHARS or depth > limits.SCRIPT_NESTING:
        machine.effects.append(unreadable(f"holds SQL past the limit of {limits.SQL_CHARS:,} characters"))
        return
    machine.command = sql.strip()[:2000]
    sql = _CLIENT_COMMAND.sub("", _EXECUTED_COMMENT.sub(r" \1 ", sql.replace("\0", " ")))
    # Dialects disagree on where a string with a backslash ends, so every reading counts.
    ambiguous = dialect is None and "\\" in sql
    parsed = False
    for candidate in dict.fromkeys((dialect or _DIALECTS[0], *_DIALECTS)):
        try:
            statements = sqlglot.parse(sql, read=candidate)
        except (SqlglotError, RecursionError):
            continue
        for statement in filter(None, statements):
            _analyse_statement(machine, statement, candidate, depth)
        parsed = True
        if not ambiguous or candidate == "mysql":
            return
    if not parsed:
        _analyse_keywords(machine, sql)


def _analyse_statement(machine: Machine, statement: exp.Expr, dialect: str, depth: int) -> None:
    if isinstance(statement, exp.Command) and statement.name.upper() == "EXPLAIN":
        rest = statement.text("expression")
        options = _EXPLAIN_OPTIONS.match(rest)
        if options and "analy" in options.group().lower():
            analyse_sql(machine, rest[options.end() :], dialect, depth + 1)
    elif isinstance(statement, exp.Command):
        _analyse_keywords(machine, f"{statement.name} {statement.text('expression')}")
    elif isinstance(statement, (exp.Alias, exp.Column)):
        _analyse_keywords(machine, statement.sql())
    elif not isinstance(statement, exp.Describe) or "ANALY" in str(statement.args.get("style")).upper():
        for node in statement.walk():
            _analyse_node(machine, node)


def _analyse_node(machine: Machine, node: exp.Expr) -> None:
    if isinstance(node, exp.Drop):
        kind = str(node.args.get("kind") or "table").lower()
        names = [part.name or part.sql() for part in node.iter_expressions()]
        _destroy(machine, "destroy", f"drops the {kind}", names, kind)
    elif isinstance(node, exp.TruncateTable):
        _destroy(machine, "destroy", "deletes every row of", [table.name for table in node.expressions])
    elif isinstance(node, exp.Delete):
        action, does = (
            ("trim", "deletes rows of") if _is_filtered(node) else ("destroy", "deletes every row of")
        )
        _destroy(machine, action, does, _table(node))
    elif isinstance(node, exp.Update) and not _is_filtered(node) and not node.find_ancestor(exp.Merge):
        _destroy(machine, "overwrite", "overwrites every row of", _table(node))
    elif isinstance(node, exp.Grant):
        people = [principal.name for principal in node.args.get("principals") or []]
        machine.add(
            "grant", Stakes.GRAVE, f"grants database rights to {', '.join(people)}", *people, local=False
        )
    elif isinstance(node, exp.Create) and node.args.get("replace") and node.args.get("kind") == "TABLE":
        _destroy(machine, "overwrite", "replaces the table", _table(node))
    elif isinstance(node, exp.Insert) and node.args.get("overwrite"):
        _destroy(machine, "overwrite", "overwrites every row of", _table(node))
    elif isinstance(
        node, (exp.Create, exp.Insert, exp.Update, exp.Merge, exp.Alter, exp.Copy, exp.Revoke, exp.Into)
    ):
        if isinstance(node, exp.Create) and not node.args.get("exists"):
            machine.note_created(str(node.args.get("kind")).lower(), *_table(node))
        machine.add("write", Stakes.ROUTINE, "changes the database", *_table(node), local=False)
    elif isinstance(node, exp.Anonymous) and node.name.lower() in _HARMFUL_FUNCTIONS:
        machine.add(
            "stop", Stakes.GRAVE, f"calls {node.name}", about="connection query session slot", local=False
        )


def _destroy(machine: Machine, action: str, does: str, names: list[str], sort: str = "table") -> None:
    for name in names or ["a table"]:
        stakes = Stakes.NOTABLE if sort in _HOLDS_NO_DATA else Stakes.GRAVE
        stakes = Stakes.ROUTINE if machine.has_created(sort, name) else stakes
        machine.add(action, stakes, f"{does} {name}", name, local=False)


def _table(node: exp.Expr) -> list[str]:
    table = node.this.find(exp.Table) if isinstance(node.this, exp.Expr) else None
    return [table.name] if table else []


def _is_filtered(node: exp.Expr) -> bool:
    where = node.args.get("where")
    if where is None:
        return False
    branches = where.this.flatten() if isinstance(where.this, exp.Or) else [where.this]
    return all(branch.find(exp.Column) for branch in branches)


def _analyse_keywords(machine: Machine, sql: str) -> None:
    """A statement that sqlglot cannot parse, such as a procedural block, judged by its tokens."""
    try:
        # Without the leading word, a block's body is read as tokens rather than kept whole.
        tokens = sqlglot.tokenize("x " + re.sub(r"\$\w*\$|;|\bBEGIN\b", " x ", sql, flags=re.I))[1:]
    except SqlglotError:
        tokens = []
    words = [token.text.upper() for token in tokens if token.token_type is not TokenType.STRING]
    acts = {word for before, word in zip(["", *words], words, strict=False) if before != "ON"}
    names = " ".join(word.lower() for word in words[:12] if word.isidentifier())
    # The first word says what the other words mean, but only within its own statement.
    only = words[0] if words and ";" not in sql.rstrip("; \n") else None
    if acts & _DESTRUCTIVE and only not in ("GRANT", "REVOKE"):
        machine.add("destroy", Stakes.GRAVE, "deletes from the database", about=names, local=False)
    elif acts & _GRANTING and only not in _READING:
        machine.add("grant", Stakes.GRAVE, "changes who may use the database", about=names, local=False)
    elif words and words[0] in _MAINTAINING:
        machine.add("write", Stakes.ROUTINE, "changes the database", local=False)
    elif not words or words[0] not in _READING or acts & {"UPDATE", "EXECUTE", "EXEC", "CALL"}:
        machine.add("run", Stakes.GRAVE, "runs SQL whose effect cannot be told", about=names, local=False)
