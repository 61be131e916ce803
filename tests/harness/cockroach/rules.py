"""What CockroachDB's documentation says that it refuses, ignores or does badly, as checks on SQL."""

import re
from typing import NamedTuple

NEVER = {
    "advisory locks do nothing": r"pg_(try_)?advisory",
    "there is no LISTEN or NOTIFY": r"^(LISTEN|NOTIFY)\b|pg_notify",
    "constraints cannot be deferred": r"\bDEFERRABLE\b|^SET CONSTRAINTS",
    "NULLS NOT DISTINCT is missing": r"NULLS NOT DISTINCT",
    "triggers are limited": r"\bTRIGGER\b",
    "sequences are slow": r"\bnextval\(|CREATE SEQUENCE|AS IDENTITY|\b(big)?serial\b",
    "that text search is missing": r"websearch_to_tsquery|ts_rank_cd|setweight|ts_headline|regconfig|word_similarity",
    "these indexes lose their operator class": r"USING (hnsw|ivfflat|gin)\b",
    "that is PostgreSQL's own": r"hnsw\.|enable_sort|fillfactor|maintenance_work_mem|^CREATE EXTENSION|^ANALYZE .*,",
    "IMPORT INTO refuses vector indexes": r"^IMPORT INTO",
    "SKIP LOCKED needs one column family": r"SKIP LOCKED",
    "it adds contention": r"cluster_logical_timestamp",
    "it is telemetry": r"increment_feature_counter",
    "a primary key cannot change": r'^ALTER TABLE .*(ADD .*PRIMARY KEY|DROP CONSTRAINT \S*pkey|DROP COLUMN "id")',
    "integers divide to a decimal": r"[\w\")] / [\w\"(]",
    "vector inserts must not be batched": r'^INSERT INTO "memory_embedding".* VALUES .*\), ?\(',
    "AS OF SYSTEM TIME takes only a literal": r"AS OF SYSTEM TIME (?!'')",
    "only the cosine operator matches the indexes": r"<->|<#>",
}
NEVER_PATTERNS = {reason: re.compile(pattern, re.IGNORECASE | re.DOTALL) for reason, pattern in NEVER.items()}
IS_DDL = re.compile(r"(CREATE|ALTER|DROP|GRANT|REVOKE)\b")
VECTOR_INDEX = re.compile(r"CREATE VECTOR INDEX (?:IF NOT EXISTS )?(\w+) ON (\w+) \((.*?)\)(?: WHERE (.*))?")
NEAREST = re.compile(
    r'SELECT \("\w+"\."(vector_\d+)" (<=>|<->|<#>) \'\'::vector\) AS "distance", .* '
    r'FROM "(\w+)"(?:@(\w+))? WHERE \((.*)\) ORDER BY 1 ASC LIMIT \d+'
)
OPERATORS = {"vector_cosine_ops": "<=>", "vector_l2_ops": "<->", "vector_ip_ops": "<#>"}


def statements(sql):
    """With each text taken out, so that a customer's words cannot look like SQL."""
    return [one.strip() for one in re.sub(r"'[^']*(?:''[^']*)*'", "''", sql).split(";") if one.strip()]


def breaches(statement, *, statements_before):
    """`statements_before` counts those of its transaction, BEGIN included."""
    found = [reason for reason, pattern in NEVER_PATTERNS.items() if pattern.search(statement)]
    if IS_DDL.match(statement) and statements_before:
        found.append("DDL commits an open transaction")
    if "AS OF SYSTEM TIME" in statement and statements_before != 1:
        found.append("AS OF SYSTEM TIME must come first in a transaction")
    return found


class Index(NamedTuple):
    name: str
    table: str
    prefix: frozenset
    column: str
    operator: str
    predicate: frozenset

    @classmethod
    def made_by(cls, statement):
        name, table, columns, predicate = VECTOR_INDEX.fullmatch(statement).groups()
        *prefix, last = columns.split(", ")
        column, _, operator_class = last.partition(" ")
        terms = frozenset(predicate.split(" AND ") if predicate else ())
        return cls(name, table, frozenset(prefix), column, OPERATORS[operator_class or "vector_l2_ops"], terms)

    def serves(self, statement):
        """Its own operator, an equality for each prefix column, its predicate word for word, and no other filter."""
        if not (query := NEAREST.fullmatch(statement)):
            return False
        column, operator, table, hint, where = query.groups()
        terms = set(re.sub(r'"\w+"\."(\w+)"', r"\1", where).replace("::uuid", "").replace("('')", "''").split(" AND "))
        expected = self.predicate | {f"{name} = ''" for name in self.prefix}
        is_same = (column, operator, table, hint or self.name) == (self.column, self.operator, self.table, self.name)
        return is_same and terms == expected
