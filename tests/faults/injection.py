"""The faults. Each is a context: things are broken inside it, and mended after. It yields which variant it is."""
from contextlib import contextmanager

from faults import engine

# The link and the sync. With other arguments, the same program looks after jobs.
KILL_RELAY = """for p in /proc/[0-9]*; do
  read line <$p/cmdline; case $line in /opt/skerry/relay | /opt/skerry/relaysync*) kill -9 ${p#/proc/} ;; esac
done"""


@contextmanager
def kill(rig, ledger, random, subjects):
    rig.service.kill()
    try:
        yield "SIGKILL"
    finally:
        rig.service.start()


@contextmanager
def restart_engine(rig, ledger, random, subjects):
    stops = random.random() < 0.5
    spared = [box.id for box in ledger.boxes if box.keeper and random.random() < box.luck]
    victims = [container["Id"] for container in rig.containers()
               if container["Labels"].get("sandobox.group") not in spared] if stops else []
    ledger.profile.robbed |= stops or not rig.engine.keeps_containers
    rig.engine.down()
    try:
        yield rig.engine.name
    finally:
        if rig.engine.name == "restarted":
            rig.engine.up()
        for container in victims if rig.engine.keeps_containers else []:
            engine.call("POST", f"/containers/{container}/kill")
        if rig.engine.name == "forwarded":
            rig.engine.up()


def containers_of(rig, boxes):
    return sorted(((container, box) for container in rig.containers() for box in boxes
                   if container["Names"][0].startswith(box.container_prefix)), key=lambda pair: pair[0]["Names"])


@contextmanager
def remove_container(rig, ledger, random, subjects):
    candidates = [box for box in ledger.boxes if not box.keeper or random.random() > box.luck]
    candidates.append(ledger.profile)
    victims = containers_of(rig, [box for box in candidates if box in subjects]) or containers_of(rig, candidates)
    victims = victims or containers_of(rig, ledger.boxes)
    container, box = victims[int(random.random() * len(victims))]
    box.robbed = True
    removed = engine.remove(container["Id"])
    sidecar = "io.github.skerry.service" in container["Labels"]
    # Podman refuses while a sidecar depends on it, and Skerry may have been quicker.
    yield ("sidecar" if sidecar else "main") if removed else "only killed"


@contextmanager
def cut_link(rig, ledger, random, subjects):
    linked = [(container, box) for container, box in containers_of(rig, [*ledger.boxes, ledger.profile])
              if container["State"] == "running" and "io.github.skerry.service" not in container["Labels"]]
    for container, _ in [pair for pair in linked if pair[1] in subjects] or linked[:1]:
        engine.run_inside(container["Id"], "sh", "-c", KILL_RELAY)
    yield "relay killed" if linked else "nothing ran"


@contextmanager
def lock_keyring(rig, ledger, random, subjects):
    variant = random.choice(["locked", "locked", "locked, no key in memory", "daemon ended"])
    ended = variant == "daemon ended"
    rig.keyring.stop() if ended else rig.keyring.lock()
    if variant == "locked, no key in memory":
        rig.service.kill()
        rig.service.start()
    try:
        yield variant
    finally:
        rig.keyring.start() if ended else rig.keyring.unlock()


@contextmanager
def fill_disk(rig, ledger, random, subjects):
    variant = random.choice(["full", "full, then SIGKILL"])
    rig.disk.fill(spare_pages=random.choice([0, 0, 1, 2, 4, 6]))
    try:
        yield variant
    finally:
        # What is only in memory then has no chance to reach the disk.
        if variant != "full":
            rig.service.kill()
            rig.service.start()
        rig.disk.empty()


FAULTS = [kill, restart_engine, remove_container, cut_link, lock_keyring, fill_disk]
# These last, so they may also begin before the operations do.
LASTING = [lock_keyring, fill_disk]
# The operations that each is most likely to hurt.
TARGETS = {cut_link: ["chat", "write", "exchange", "run", "job"],
           lock_keyring: ["create", "delete", "rekey", "chat", "change_secret", "delete_profile", "job"],
           fill_disk: ["create", "delete", "edit", "allow", "chat", "exchange", "change_secret", "rename_profile",
                       "job"]}
