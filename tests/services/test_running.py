"""Services of the catalogue, of a compose file and of any image beside the real agent, and undo of their data."""
import pytest

from support.api import Service, skerry
from support.world import docker, inspect, wait_for

NAME = "services"

# As most official images do, it starts as root, takes over its folder and becomes another user.
DROPS_ROOT = r"""FROM node:24-trixie-slim
RUN install -d -o node -g node /store && printf '%s\n' 'set -e' \
 '[ "$(id -u)" != 0 ] || { chown -R node /store; exec setpriv --reuid node --regid node --clear-groups "$@"; }' \
 'exec "$@"' >/start
VOLUME /store
EXPOSE 7001
ENTRYPOINT ["sh", "/start"]
CMD ["sh", "/server/start"]
"""

COUNTER = """const fs = require("fs");
for (const folder of ["/store", "/extra"]) fs.appendFileSync(folder + "/starts", process.env.MARK);
require("http").createServer((request, reply) => reply.end(["/store/starts", "/extra/starts", "/server/.env"]
  .map(path => fs.readFileSync(path)).join())).listen(7001);
"""

COMPOSE = """
services:
  app: {build: ., depends_on: [counter]}
  db:
    image: postgres:17
    environment: {POSTGRES_USER: shop, POSTGRES_PASSWORD: "it's", POSTGRES_DB: orders}
    ports: ["5433:5432"]
  cache:
    image: redis:8
    command: redis-server --requirepass "two words" --port 6380
  documents:
    image: mongo:8.0
    environment: [MONGO_INITDB_ROOT_USERNAME=admin, MONGO_INITDB_ROOT_PASSWORD=p@ss, MONGO_INITDB_DATABASE=shop]
  counter:
    image: lab-drops-root
    hostname: counter.internal
    environment: {MARK: x}
    volumes: [extra:/extra, ./server:/server]
"""


@pytest.fixture(scope="module")
def api(shared_world, model):
    docker("pull", "node:24-trixie-slim")
    docker("build", "--tag", "lab-drops-root", "-", input=DROPS_ROOT, env={**shared_world.env, "DOCKER_BUILDKIT": "0"})
    project = shared_world.project(files={"compose.yaml": COMPOSE, "server/start": "exec node /server/counter.js",
                                          "server/counter.js": COUNTER, "server/.env": "TOKEN=private"})
    with Service(shared_world) as service:
        offered = service.api.call("GET", "/survey", {"projectMount": project})["services"]
        service.api.create(NAME, project, providers=[model.provider], services=["mariadb", *offered],
                           permissions={"bash": "allow"})
        service.api.world = shared_world
        yield service.api


def fetch(api, address):
    return api.exec(NAME, f"""node -e 'fetch("{address}").then(reply => reply.text()).then(console.log)'""")


def test_services_run_confined_and_answer_where_the_project_expects_them(api):
    sidecars = api.info(NAME)["sidecars"]
    assert sorted(sidecars) == ["cache", "counter", "db", "documents", "mariadb"]
    for container in map(inspect, sidecars.values()):
        assert container["HostConfig"]["CapDrop"] == ["ALL"] and not container["HostConfig"]["CapAdd"]
        assert {mount["Type"] for mount in container["Mounts"]} == {"volume"}

    assert api.exec(NAME, "psql -Atc 'SELECT user, current_database ()' -h localhost -p 5433") == "shop|orders"
    # The hidden .env arrives empty.
    assert fetch(api, "http://counter.internal:7001") == "x,x,"


def test_undo_brings_back_the_databases_and_names_what_it_does_not_cover(api):
    redis = "redis-cli -p $REDIS_PORT"
    api.exec(NAME, f"""set -e
        psql -c "CREATE TABLE t AS SELECT 'Zoë' AS name"
        {redis} set key value
        mysql sandbox -e "CREATE TABLE t (id SERIAL, data BLOB); INSERT INTO t (data) VALUES (x'00ff27');
                          CREATE VIEW v AS SELECT hex(data) FROM t; CREATE USER reader IDENTIFIED BY 'r'"
        mongosh --quiet "$MONGODB_URI" --eval 'db.t.insertOne({{n: 1}}); db.t.createIndex({{n: 1}})'""")
    api.chat(NAME, f"""bash psql -c 'DROP TABLE t' && {redis} flushall """
                   """&& mysql sandbox -e 'DROP TABLE t; DROP USER reader; CREATE DATABASE junk' """
                   """&& mongosh --quiet "$MONGODB_URI" --eval 'db.t.drop(); db.junk.insertOne({})'""")
    wait_for(lambda: api.call("GET", f"/sandboxes/{NAME}/checkpoints")[-1]["kind"] == "idle", "the turn to end")

    undone = skerry(api.world, "undo", NAME)
    assert undone.returncode == 0, undone.stderr
    for label in "PostgreSQL data (db)", "Redis data (cache)", "MariaDB data", "MongoDB data (documents)":
        assert label in undone.stdout
    assert "Data of the service “counter”" in undone.stderr and "Undo does not cover" in undone.stderr
    assert api.exec(NAME, f"""psql -Atc 'TABLE t'; {redis} get key
        mysql -N sandbox -e "SELECT * FROM v; SHOW DATABASES LIKE 'junk'"; mysql -N -ureader -pr -e 'SELECT 7'
        mongosh --quiet "$MONGODB_URI" --eval 'db.getCollectionNames() + db.t.findOne().n + db.t.getIndexes()[1].name'
        """).split() == ["Zoë", "value", "00FF27", "7", "t1n_1"]


def test_a_service_that_cannot_run_says_why_and_the_others_keep_their_data(api):
    counter = next(entry for entry in api.info(NAME)["spec"]["services"] if "counter" in str(entry))
    others = [entry for entry in api.info(NAME)["spec"]["services"] if entry != counter]
    api.stop(NAME)

    def refusal(*services):
        status, reply = api.request("PATCH", f"/sandboxes/{NAME}", {"services": [*others, *services]})
        assert status >= 400
        return reply["error"]

    assert "“counter” and “twin” both use port 7001" in refusal(counter, {"name": "twin", "image": "lab-drops-root"})
    assert "has no user “nobody-at-all”" in refusal({**counter, "user": "nobody-at-all"})
    assert "“gone” is not a file of the project" in refusal({**counter, "files": ["gone:/gone"]})

    api.edit(NAME, services=[*others, {**counter, "variables": {"MARK": "y"}}])
    api.start(NAME)
    assert fetch(api, "http://counter:7001") == "xy,xy,"
    assert api.exec(NAME, "psql -Atc 'SELECT 1' -p 5433") == "1"


def test_a_service_that_stops_at_once_fails_create_with_its_log(api):
    body = {"name": "as-root", "projectMount": api.world.project("as-root"),
            "services": [{"image": "lab-drops-root", "user": "root"}]}
    status, reply = api.request("POST", "/sandboxes", body)
    assert status >= 400 and "lab-drops-root did not start. Its log says:" in reply["error"]
    assert "Operation not permitted" in reply["error"] and "without root’s rights" in reply["error"]
