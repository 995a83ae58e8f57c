"""The five rules as properties, under random changes on both sides at once and every kind of interruption.

SKERRY_MODEL_OPERATIONS sets how many changes are made in all, and SKERRY_MODEL_SEED the first seed. A seed fixes the
changes, but not how they interleave with the sync.
"""
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support.actors import TOKEN, Actor, first_files
from support.rig import CONFLICT, Gone, Rig, read_tree, write
from support.world import wait_for

OPERATIONS = int(os.environ.get("SKERRY_MODEL_OPERATIONS", 8000))
FIRST_SEED = int(os.environ.get("SKERRY_MODEL_SEED", 1))
PER_SEED = 400


def relays(rig):
    return [int(pid) for task in Path(f"/proc/{rig.driver.pid}/task").iterdir()
            for pid in (task / "children").read_text().split()]


def settle(rig):
    for _ in range(20):
        answer = rig.tell("after")
        if not answer["pending"] and not answer["awake"]:
            break
    assert not (answer["pending"] or answer.get("error")), answer
    project, copy = (read_tree(root) for root in (rig.project, rig.copy))
    assert project == copy
    return project


def tokens(contents):
    return {token for content in contents for token in TOKEN.findall(content or b"")}


def undo_everything(rig, tree):
    tree = dict(tree)
    for path, before, _ in reversed(rig.writes()):
        tree[path] = before
    return {path: version for path, version in tree.items() if version is not None}


@contextmanager
def syncing(rig, seed, interrupted):
    """Keeps the sync running. With `interrupted`, it or one of its relays is killed every few milliseconds."""
    done, failures, chance = threading.Event(), [], random.Random(seed)

    def run():
        while not done.is_set():
            try:
                error = rig.tell("run").get("error")
                assert interrupted or error is None, error
            except Gone:
                status = rig.driver.wait()
                rig.kill()
                if status != -signal.SIGKILL:
                    failures.append(status)
            except AssertionError as failure:
                failures.append(failure)

    def interrupt():
        while interrupted and not done.wait(chance.uniform(0.002, 0.04)):
            with suppress(OSError, AttributeError, IndexError):
                os.kill(rig.driver.pid if chance.random() < 0.15 else chance.choice(relays(rig)), signal.SIGKILL)

    threads = [threading.Thread(target=work) for work in (run, interrupt)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert not failures
    if rig.driver is not None and interrupted:
        rig.kill()


def play(root, seed, both_write, interrupted):
    with Rig(root, first_files()) as rig:
        start = settle(rig)
        user, agent = Actor("user", rig.project, root / "bin1", seed), Actor("agent", rig.copy, root / "bin2", seed)
        chance = random.Random(seed)
        with syncing(rig, seed, interrupted):
            for _ in range(PER_SEED):
                (chance.choice([user, agent]) if both_write else agent).step()
                time.sleep(chance.choice([0, 0, 0.0002, 0.002]))
        end = settle(rig)
        user.empty_bin()
        agent.empty_bin()

        present = tokens(content for _, content in end.values())
        saved = tokens(before[1] for _, before, _ in rig.writes() if before)
        kept = tokens(rig.content(oid) for oid, in rig.query("SELECT oid FROM waiting WHERE mode"))
        assert user.written - user.destroyed - present - saved == set(), f"seed {seed}: the user's edits are lost"
        assert agent.written - agent.destroyed - user.destroyed - present - saved - kept == set(), f"seed {seed}"
        if not both_write:
            assert undo_everything(rig, end) == start, f"seed {seed}"
            assert interrupted or not rig.waiting(CONFLICT), f"seed {seed}"
    shutil.rmtree(root)


@pytest.mark.parametrize("interrupted", [False, True], ids=["steady", "interrupted"])
@pytest.mark.parametrize("both_write", [False, True], ids=["agent", "both"])
def test_both_sides_converge_and_nothing_is_lost(tmp_path, both_write, interrupted):
    for seed in range(FIRST_SEED, FIRST_SEED + OPERATIONS // PER_SEED // 4):
        play(tmp_path / str(seed), seed, both_write, interrupted)


def change_both_sides(rig):
    write(rig.copy, {"a": "agent's a", "b/new": "new", "conflict": "agent's"})
    (rig.copy / "c/d").unlink()
    (rig.copy / "c").rmdir()
    (rig.copy / "c").symlink_to("b")
    write(rig.project, {"b/a": "user's", "conflict": "user's"})


@pytest.mark.lab
@pytest.mark.parametrize("calls", ["renameat,renameat2,unlinkat,symlinkat,fchmod,utimensat",
                                   "sendto,sendmsg", "pwrite64"])
def test_a_kill_at_any_step_loses_nothing(tmp_path, calls):
    """The first are the relays' steps, the others Skerry's as it asks for them and writes its journal."""
    kills = 0
    for call in calls.split(","):
        for number in range(1, 1000, 1 if call != "pwrite64" else 5):
            with Rig(tmp_path / f"{call}-{number}", first_files()) as rig:
                start = settle(rig)
                rig.kill()
                change_both_sides(rig)
                rig.start("strace", "-f", "-qq", "-o", os.devnull, "-e", f"trace={call}", "-e",
                          f"inject={call}:signal=KILL:when={number}",
                          env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
                was_killed = True
                with suppress(Gone):
                    was_killed = bool(rig.tell("after").get("error"))
                rig.driver.communicate()
                rig.driver = None

                end = settle(rig)
                assert {path: content for path, (_, content) in end.items() if content} == {
                    "a": b"agent's a", "b/a": b"user's", "b/b/c": start["b/b/c"][1], "b/new": b"new", "c": b"b",
                    "conflict": b"user's"}, f"{call} {number}"
                assert rig.waiting(CONFLICT) == {"conflict": b"agent's"}, f"{call} {number}"
                assert undo_everything(rig, end) == {**start, "b/a": end["b/a"], "conflict": end["conflict"]}
            if not was_killed:
                break
            kills += 1
    assert kills >= 5


@pytest.mark.lab
def test_a_save_just_as_the_file_is_swapped_outlives_a_kill(tmp_path):
    with Rig(tmp_path, first_files()) as rig:
        settle(rig)
        rig.kill()
        write(rig.copy, {"a": "agent's"})
        rig.start("strace", "-f", "-qq", "-o", os.devnull, "-e", "trace=renameat2", "-e",
                  "inject=renameat2:delay_exit=60s", env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
                  start_new_session=True)
        rig.driver.stdin.write(b"after\n")
        wait_for(lambda: (rig.project / "a").read_text() == "agent's", "the swap")
        os.killpg(rig.driver.pid, signal.SIGKILL)
        rig.kill()

        # This is where a program that had opened the file a moment earlier would write.
        [aside] = rig.project.glob(".skerry-draft-*")
        aside.write_text("user's")
        assert [content for path, (_, content) in settle(rig).items() if "recovered" in path] == [b"user's"]


@contextmanager
def small_disk(folder):
    """Gives a function that fills it up, or frees it again."""
    folder.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=60m", "tmpfs", folder], check=True)
    try:
        yield lambda size: subprocess.run(["mount", "-o", f"remount,size={size}", folder], check=True)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.lab
@pytest.mark.parametrize("full", ["journal", "project", "copy"])
def test_a_full_disk_changes_nothing_and_says_so(tmp_path, full):
    big = {"a": os.urandom(3 << 20)}
    with small_disk(tmp_path / full) as resize, Rig(tmp_path, first_files()) as rig:
        start = settle(rig)
        resize("2m")
        source, other = (rig.project, rig.copy) if full == "copy" else (rig.copy, rig.project)
        write(source, big)
        answer = rig.tell("after")
        assert any(cause in (answer.get("error") or answer["problem"]) for cause in ("disk is full", "No space left"))
        assert read_tree(other) == start
        resize("60m")
        end = settle(rig)
        assert end["a"][1] == big["a"] and (full == "copy" or undo_everything(rig, end) == start)


def test_changes_are_found_after_the_queue_of_events_overflowed(tmp_path):
    with Rig(tmp_path, first_files()) as rig:
        settle(rig)
        for relay in relays(rig):
            os.kill(relay, signal.SIGSTOP)
        for root in (rig.project, rig.copy):
            for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
                os.chmod(root / "b" / "ab"[number % 2], 0o755)
        change_both_sides(rig)
        for relay in relays(rig):
            os.kill(relay, signal.SIGCONT)
        assert settle(rig)["b/new"][1] == b"new"


@pytest.mark.lab
@pytest.mark.parametrize("limit", ["max_inotify_watches=3", "max_inotify_instances=0"])
def test_changes_are_found_without_enough_watches(tmp_path, limit):
    name, value = limit.split("=")
    with Rig(tmp_path, first_files()) as rig:
        rig.start("unshare", "--map-root-user", "sh", "-c", f'echo {value} >/proc/sys/user/{name} && exec "$@"', "sh")
        settle(rig)
        write(rig.copy, {"b/b/new": "new"})
        wait_for(lambda: rig.tell("look")["awake"], "a relay to scan unasked")
        change_both_sides(rig)
        assert {"b/b/new", "b/new"} <= set(settle(rig))
