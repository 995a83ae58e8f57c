"""Records that are written straight into the database."""
import contextlib
import json
import sqlite3

from support.api import Service


def add_sandboxes_of_another_engine(world, count):
    """Without the cost of containers. Their names and IDs are box-000 and onwards."""
    Service(world).stop()
    with contextlib.closing(sqlite3.connect(world.state / "skerry.db")) as database, database:
        for number in range(count):
            name = f"box-{number:03}"
            record = {"id": name, "spec": {"name": name, "projectMount": f"/srv/{name}"}, "image": "skerry:none",
                      "engineId": "another", "engineAddress": "unix:///another.sock", "generation": "1",
                      "created": number + 1}
            database.execute("INSERT INTO records VALUES ('sandbox', ?, ?)", (name, json.dumps(record)))


def edit_record(world, kind, record_id, change):
    """Lets change() alter a stored record, while no Skerry runs."""
    with contextlib.closing(sqlite3.connect(world.state / "skerry.db")) as database, database:
        [(body,)] = database.execute("SELECT body FROM records WHERE kind = ? AND id = ?", (kind, record_id))
        change(record := json.loads(body))
        database.execute("UPDATE records SET body = ? WHERE kind = ? AND id = ?", (json.dumps(record), kind, record_id))
