"""Services as the API takes them, and as a compose file offers them. Nothing here needs an engine."""
import itertools
import json
import subprocess

import pytest

from support.api import Service

numbers = itertools.count()


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as made:
        yield made


class Survey:
    def __init__(self, service, files, prepare=None, **choices):
        project = service.world.project(f"project-{next(numbers)}", files)
        if prepare:
            subprocess.run(prepare, shell=True, cwd=project, env=service.world.env, check=True, capture_output=True)
        self.reply = service.api.call("GET", "/survey", {"projectMount": project, **choices})
        compose = self.reply["compose"] or {"services": [], "ignored": []}
        self.offered = {offer["name"]: offer for offer in compose["services"]}
        self.chosen = [offer["name"] for offer in self.reply["services"]]
        self.ignored = "\n".join(compose["ignored"])
        self.problems = "\n".join(self.reply["problems"])


SHOP = """\
x-common: &common
  restart: always
  environment: &settings
    TZ: UTC
services:
  web:
    build: .
    links: ["db:database"]
    depends_on:
      queue: {condition: service_healthy}
      migrate: {condition: service_completed_successfully}
  db:
    <<: *common
    image: postgres:${POSTGRES_VERSION:-16.10}
    container_name: shop-db
    environment:
      <<: *settings
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: pa$$word
      POSTGRES_INITDB_WALDIR:
    ports: ["127.0.0.1:${DB_PORT-5433}:5432"]
    volumes:
      - ./pgdata:/var/lib/postgresql/data
      - ./db/init.sql:/docker-entrypoint-initdb.d/init.sql:ro
      - /etc/ssl:/ssl
  queue:
    image: rabbitmq:4
    command: rabbitmq-server --name 'a b'
    environment: [A=1=2, EMPTY=]
    ports: [{target: 5672, published: "5672"}]
    volumes: [queue:/var/lib/rabbitmq]
    networks: {back: {aliases: [broker]}}
    healthcheck: {test: rabbitmq-diagnostics -q ping}
    cap_add: [SYS_ADMIN]
  migrate: {image: flyway/flyway}
  adminer: {image: adminer, depends_on: [db]}
  search: {image: "mongo:7", profiles: [search]}
  proxy: {image: traefik, volumes: ["/var/run/docker.sock:/var/run/docker.sock"]}
  assets: {image: "node:22", volumes: [".:/app"]}
"""


def test_a_compose_file_is_offered_as_it_is_written(service):
    found = Survey(service, {"docker-compose.yml": SHOP, "db/init.sql": "SELECT 1;"})
    assert found.offered["db"] == {
        "name": "db", "image": "postgres:16.10", "hostNames": ["database", "shop-db"], "portAliases": ["5433:5432"],
        "variables": {"TZ": "UTC", "POSTGRES_USER": "shop", "POSTGRES_PASSWORD": "pa$word"},
        "files": ["db/init.sql:/docker-entrypoint-initdb.d/init.sql"]}
    assert found.offered["queue"] == {
        "name": "queue", "image": "rabbitmq:4", "command": ["rabbitmq-server", "--name", "a b"], "port": 5672,
        "variables": {"A": "1=2", "EMPTY": ""}, "volume": "/var/lib/rabbitmq", "hostNames": ["broker"],
        "ready": ["/bin/sh", "-c", "rabbitmq-diagnostics -q ping"]}
    assert list(found.offered) == ["db", "queue", "adminer", "search"] and sorted(found.chosen) == ["db", "queue"]
    for note in ("web: It is part of the project", "assets: It is part of the project", "migrate: It is a job",
                 "proxy: It needs the container engine", "db: “/etc/ssl” is not mounted", "like the sandbox: cap_add."):
        assert note in found.ignored


def test_a_file_from_windows_gives_the_same(service):
    plain = Survey(service, {"compose.yaml": SHOP})
    saved = Survey(service, {"compose.yaml": SHOP},
                   r"sed 's/$/\r/' compose.yaml | iconv -t UTF-16 >saved && mv saved compose.yaml")
    assert saved.reply["compose"] == plain.reply["compose"] and plain.offered


def test_overrides_includes_and_extends_are_merged(service):
    found = Survey(service, {
        "compose.yaml": """
            include: [infra/cache.yaml]
            services:
              db:
                extends: {file: infra/base.yml, service: mysql}
                environment: [MYSQL_DATABASE=one]
                command: [--a]
                ports: ["3307:3306"]""",
        "compose.override.yml": """
            services:
              db: {image: "mysql:8.0", environment: {MYSQL_DATABASE: two}, command: --b, ports: !reset []}""",
        "infra/base.yml": """
            services:
              mysql: {image: "mysql:5.7", env_file: db.vars, volumes: [./conf:/etc/mysql/conf.d]}""",
        "infra/db.vars": "MYSQL_USER=app\nMYSQL_DATABASE=none\n", "infra/conf/my.cnf": "",
        "infra/cache.yaml": "services: {cache: {image: 'redis:7-alpine'}}"})
    assert found.reply["compose"]["paths"] == ["compose.yaml", "compose.override.yml"]
    assert found.reply["services"] == [
        {"name": "cache", "image": "redis:7-alpine"},
        {"name": "db", "image": "mysql:8.0", "variables": {"MYSQL_USER": "app", "MYSQL_DATABASE": "two"},
         "command": ["--b"], "files": ["infra/conf:/etc/mysql/conf.d"]}]


VARIABLES = """
services:
  db:
    image: postgres
    env_file: [.env, link.vars, ../outside.vars]
    environment: ["A=${A}", "B=${B:-default}", "C=${C:+set}${NONE:-${A}}", "D=$HOME", PATH]"""


def test_neither_a_hidden_file_nor_this_computers_variables_are_read(service):
    (service.world.home / "outside.vars").write_text("E=private\n")
    found = Survey(service, {"compose.yaml": VARIABLES, ".env": "A=private\nB=private\nC=private\n",
                             ".env.example": "A=sample\n"}, "ln -s .env link.vars")
    assert found.offered["db"]["variables"] == {"A": "sample", "B": "default", "C": "sample", "D": ""}
    assert "$HOME is empty" in found.ignored and "“link.vars” is hidden or missing" in found.ignored


HIDING = [{"hiddenFiles": {"mine": ""}}, {"hiddenFiles": {"mine/*": "A=substitute"}}, {"leaveOut": ["mine"]}]


@pytest.mark.parametrize("choices", HIDING)
@pytest.mark.parametrize("compose", [
    "services: {db: {image: postgres, env_file: mine/values}}",
    'services: {db: {image: postgres, env_file: "${FOLDER:-mine}/values"}}',
    "services: {db: {image: postgres, extends: {file: mine/base.yml, service: db}}}",
    "include: [mine/base.yml]",
])
def test_a_file_that_the_user_hides_gives_no_values(service, compose, choices):
    files = {"compose.yaml": compose, "mine/values": "A=only-mine\n",
             "mine/base.yml": "services: {db: {image: postgres, environment: [A=only-mine]}}"}
    assert Survey(service, files).offered["db"]["variables"] == {"A": "only-mine"}
    assert "only-mine" not in json.dumps(Survey(service, files, **choices).reply)


def test_the_users_choice_about_the_env_file_holds(service):
    files = {"compose.yaml": VARIABLES, ".env": "A=a\n", ".env.example": "A=sample\n"}
    hidden = Survey(service, files, "git init && git add .env", hiddenFiles={".env": ""})
    assert hidden.offered["db"]["variables"]["A"] == "sample"
    assert Survey(service, files, letIn=[".env"]).offered["db"]["variables"]["A"] == "a"


def test_a_tracked_env_file_is_read(service):
    found = Survey(service, {"compose.yaml": VARIABLES, ".env": "A=a\nB=\nC=${A}c\n"}, "git init && git add .env")
    assert found.offered["db"]["variables"] == {"A": "a", "B": "default", "C": "seta", "D": ""}


def test_a_second_database_moves_to_the_port_that_it_publishes(service):
    found = Survey(service, {"docker-compose.dev.yml": """
        services:
          test-db: {image: postgres, ports: ["5433:5432"]}
          db: {image: postgis/postgis, ports: ["5432:5432"]}
          third: {image: postgres}"""})
    assert found.chosen == ["db", "test-db"]
    assert found.offered["test-db"] == {"name": "test-db", "image": "postgres", "port": 5433}
    assert "third: The services “db” and “third” both use port 5432" in found.ignored


def test_a_database_that_the_project_builds_runs_as_the_image_that_it_starts_from(service):
    found = Survey(service, {
        "compose.yaml": """
        services:
          backup: {build: {context: db, dockerfile: Backup}}
          db: {build: db, image: shop_db, env_file: db/settings}
          documents: {build: documents, volumes: [./db:/docker-entrypoint-initdb.d]}""",
        "db/Dockerfile": "FROM docker.io/postgres:16 AS db\nCOPY . /tools\n", "documents/Dockerfile": "FROM mongo:7",
        "db/Backup": "FROM postgres:16\nCMD pg_dump\n", "db/settings": "POSTGRES_USER=a\nPOSTGRES_DB=${POSTGRES_USER}"})
    assert found.reply["services"] == [
        {"name": "db", "image": "docker.io/postgres:16", "variables": {"POSTGRES_USER": "a", "POSTGRES_DB": "a"}}]
    assert list(found.offered) == ["db", "documents"]
    assert "db: It runs docker.io/postgres:16, without" in found.ignored and "backup: It is part" in found.ignored


def test_the_first_scripts_of_a_database_get_the_folder_that_they_load(service):
    found = Survey(service, {"db/init.sql": "", "rows/a.csv": "", "compose.yaml": """
        services:
          db: {image: postgres, volumes: [./db:/docker-entrypoint-initdb.d, ./rows:/data]}
          documents: {image: mongo, volumes: [./db:/docker-entrypoint-initdb.d, ./rows:/data]}"""})
    assert found.offered["db"]["files"] == ["db:/docker-entrypoint-initdb.d", "rows:/data"]
    assert found.offered["documents"]["files"] == ["db:/docker-entrypoint-initdb.d"]


def test_optional_services_and_those_past_the_limit_are_not_added(service):
    names = [f"s{number}" for number in range(33)]
    found = Survey(service, {"compose.yaml": json.dumps({"services": {
        "web": {"build": ".", "depends_on": {name: {"required": False} for name in ["traces", *names]}},
        "traces": {"image": "a", "profiles": ["debug"]}, **{name: {"image": "a"} for name in names}}})})
    assert found.chosen == names[:32] and "s32: A sandbox can have at most 32 services." in found.ignored


@pytest.mark.parametrize("text, problem", [
    ("services:\n  db:\n\timage: x\n", "compose.yaml: Not valid YAML on line 3"),
    ("include: [compose.yaml]\nservices: {db: {image: redis}}", "more than 256 services, 64 files"),
    ("include: [../outside.yaml]", "../outside.yaml: It is not a file inside the project"),
    ("services: {db: {image: '" + "${A:-" * 40 + "}" * 40 + "'}}", "nested too deeply"),
], ids=["tab", "circle", "outside", "depth"])
def test_a_file_that_cannot_be_used_says_why(service, text, problem):
    found = Survey(service, {"compose.yaml": text})
    assert problem in found.problems and not found.offered


@pytest.mark.parametrize("services, error", [
    (["mysql", "mariadb"], "“mysql” and “mariadb” both use port 3306"),
    (["redis", {"name": "cache", "image": "docker.io/library/redis:7"}], "“redis” and “cache” both use port 6379"),
    (["redis", {"image": "a/b", "portAliases": ["6379:80"]}], "“redis” and “b” both use port 6379"),
    (["redis", {"name": "Redis", "image": "memcached"}], "Two services are named “Redis”"),
    ([{"name": "x"}], "A service needs an image"),
    ([{"image": "a b"}], "“a b” is not an image’s name"),
    ([{"image": "a", "name": "sandbox"}], "the sandbox’s own host name"),
    ([{"image": "a", "name": "a\nb"}], "cannot be a service’s name"),
    ([{"image": "a", "port": 4097}], "Skerry itself uses port 4097"),
    ([{"image": "a", "port": 70000}], "“port” must be a number from 1 to 65535"),
    ([{"image": "a", "volume": "/home/me:/data"}], "The volume must be a folder in the service’s container"),
    ([{"image": "a", "files": ["../secret:/x"]}], "is not a path in the project"),
    ([{"image": "a", "command": "sh -c 'x"}], "quotation mark"),
    ([{"image": "a", "privileged": True}], "A service has no field “privileged”"),
    ([5], "a list of IDs and objects"),
])
def test_a_wrong_service_is_refused_with_the_reason(service, services, error):
    body = {"name": "wrong", "projectMount": service.world.project(f"project-{next(numbers)}"), "services": services}
    assert error in service.api.call("POST", "/sandboxes", body, 400)["error"]
