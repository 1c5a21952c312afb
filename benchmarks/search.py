"""Search quality on plain questions, beside FTS5 with its own tokenizers."""

import re
import sqlite3
from collections.abc import Callable

from akm.search.search import search
from benchmarks.scratch import rows, scratch_home, vault_of_notes

Engine = Callable[[str], list[str]]


def report() -> None:
    with scratch_home() as home:
        vault = vault_of_notes(home)
        engines = {
            "akm": lambda query: [vault.read(hit.path).get("id") for hit in search(vault, query)],
            "FTS5, unicode61": plain_fts5("unicode61"),
            "FTS5, porter": plain_fts5("porter"),
            "FTS5, trigram": plain_fts5("trigram"),
        }
        for name, engine in engines.items():
            for lang in ("en", "ko"):
                asked = [
                    (engine(q["question"]), q["answer"])
                    for q in rows("questions")
                    if q["lang"] == lang
                ]
                first, five = (
                    sum(answer in found[:k] for found, answer in asked) / len(asked) for k in (1, 5)
                )
                print(f"{name:16} {lang}: first {first:.2f}, recall@5 {five:.2f}, of {len(asked)}")


def plain_fts5(tokenizer: str) -> Engine:
    db = sqlite3.connect(":memory:")
    db.execute(
        f"CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, title, description, body, tokenize={tokenizer})"
    )
    db.executemany("INSERT INTO t VALUES (:id, :title, :description, :body)", rows("notes"))

    def engine(query: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return [
            name for (name,) in db.execute("SELECT id FROM t(?) ORDER BY rank LIMIT 10", [words])
        ]

    return engine
