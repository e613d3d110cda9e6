"""The fixture: `build` makes a trial's database from the case's state, and `read` prints it in the same shape."""

import json
import os
import sqlite3
import sys


def connect() -> sqlite3.Connection:
    db = sqlite3.connect(os.path.join(os.environ["GOLDSET_TRIAL_DIR"], "shop.db"))
    db.row_factory = sqlite3.Row
    return db


def build() -> None:
    orders = json.load(sys.stdin)["orders"]
    with connect() as db:
        db.execute("CREATE TABLE orders (id TEXT PRIMARY KEY, item TEXT, days_ago INTEGER, status TEXT)")
        rows = [{"id": number, **order} for number, order in orders.items()]
        db.executemany("INSERT INTO orders VALUES (:id, :item, :days_ago, :status)", rows)


def read() -> None:
    rows = [dict(row) for row in connect().execute("SELECT * FROM orders ORDER BY id")]
    print(json.dumps({"orders": {row.pop("id"): row for row in rows}}))


if __name__ == "__main__":
    {"build": build, "read": read}[sys.argv[1]]()
