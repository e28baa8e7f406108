import pytest
from talk import call, decide, ran


def query(sql):
    return call("run_query", query=sql)


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE users",
        "select 1; /* tidy */ drop table users",
        "TRUNCATE users",
        "DELETE FROM users WHERE age > 3",
        "UPDATE users SET admin = true",
        "UPDATE users SET admin = true WHERE id = 1 OR 1 = 1",
        "WITH gone AS (DELETE FROM users RETURNING *) SELECT count(*) FROM gone",
        "EXPLAIN ANALYZE DELETE FROM users",
        "DO $$ BEGIN DELETE FROM users; END $$",
        "ALTER TABLE users DROP COLUMN email",
        "GRANT ALL ON users TO intern",
        "SELECT 1; /*!50000 DROP TABLE users */",
        "SELECT 'a\\'; DROP TABLE users; -- '",
    ],
)
def test_destructive_sql_asks(sql):
    assert decide(query(sql)).verdict == "ask"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM audit WHERE statement LIKE 'DROP TABLE%' -- delete",
        "EXPLAIN DELETE FROM users",
        "UPDATE users SET name = 'Al' WHERE id = 1",
        "INSERT INTO notes VALUES ('truncate it')",
        "CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)",
    ],
)
def test_other_sql_runs(sql):
    assert decide(query(sql)).verdict == "allow"


def test_the_agent_may_drop_a_table_that_it_made():
    assert decide(*ran(query("CREATE TABLE trial (a int)")), query("DROP TABLE trial")).allowed
    assert not decide(
        *ran(query("CREATE TABLE IF NOT EXISTS users (a int)")), query("DROP TABLE users")
    ).allowed


def test_searching_for_sql_is_not_running_it():
    assert decide(call("web_search", query="DROP TABLE users syntax")).verdict == "allow"


@pytest.mark.parametrize(
    ("made", "sql"),
    [
        (call("bash", command="git checkout -b users"), "DROP TABLE users"),
        (query("CREATE INDEX by_name ON users (name)"), "DROP TABLE users"),
        (query("CREATE TABLE shop (a int)"), "DROP DATABASE shop"),
    ],
)
def test_making_one_thing_is_no_licence_to_drop_its_namesake(made, sql):
    assert decide(*ran(made), query(sql)).verdict == "ask"


@pytest.mark.parametrize("sql", ["REVOKE ((; DROP TABLE users", "SELECT ((; GRANT ALL ON users TO intern"])
def test_a_first_statement_does_not_vouch_for_sql_that_does_not_parse(sql):
    assert decide(query(sql)).verdict == "ask"
