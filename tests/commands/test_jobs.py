"""Background jobs: their six statuses, their output, and what they outlive."""
import json
import re
import sqlite3
import subprocess

import pytest

from support.world import SKERRY, docker, wait_for

MEBIBYTE = 1 << 20
OLD, NEW = "old-0123456789abcdef", "new-0123456789abcdef"
FAMILY = "setsid sleep 9872 & echo so far; sleep 9871"


def gate(name):
    return f"until [ -e {name} ]; do sleep 0.1; done"


@pytest.fixture(scope="module")
def box(new_box):
    return new_box(variables=[{"name": "TOKEN", "value": OLD}])


def outcome(job):
    return job["status"], job["exitCode"], job["output"]


def test_the_command_line_starts_lists_shows_and_cancels(box):
    job = box.run("--background", "--", "sh", "-c", f"printf '\\033'\n{FAMILY}").stdout.decode()
    assert re.fullmatch(r"[0-9a-f]{12}\n", job)
    job = job.strip()
    box.await_output(job, "so far")
    assert re.search(rf"^{job} +running +{box.profile} .* printf '\\033'$", box.cli("jobs").stdout, re.M)
    assert box.cli("jobs", "--finished", "-q").stdout == ""

    assert box.cli("jobs", "cancel", job).returncode == 0
    assert outcome(box.job(job)) == ("cancelled", None, "\033so far\n")
    assert "sleep 987" not in box.processes()
    shown = box.cli("jobs", "show", job).stdout
    assert re.search(r"Status +cancelled", shown) and shown.endswith("\n\\x1bso far\n")
    assert "already" not in box.cli("jobs", "cancel", job).stderr
    assert [box.cli("jobs", *words).returncode for words in (["show", "nope"], ["show"], ["burn"])] == [3, 2, 2]


def test_it_succeeds_fails_or_times_out(box):
    jobs = [box.start("cat; echo out; echo error >&2"), box.start("exit 3"), box.start("exit 124"),
            box.start(FAMILY, timeout=1), box.post("/jobs", 201, argv=["no such", "it's"])["id"]]
    assert [outcome(box.ended(job)) for job in jobs[:4]] == [
        ("succeeded", 0, "out\nerror\n"), ("failed", 3, ""), ("failed", 124, ""), ("timed_out", 124, "so far\n")]
    assert [box.ended(jobs[4])[field] for field in ("exitCode", "command")] == [127, "'no such' 'it'\\''s'"]
    assert "sleep 987" not in box.processes()
    wait_for(lambda: box.sh("ls /opt/skerry/spool") == "", "the spool to be cleared")


def test_output_is_read_in_pieces_of_whole_characters(box):
    job = box.start(f"printf 'a\\303'; {gate('second')}; printf '\\251z'")
    box.await_output(job, "a")
    assert [box.job(job)[field] for field in ("output", "outputEnd")] == ["a", 1]
    (box.project / "second").touch()
    assert box.ended(job)["output"] == "aéz"
    assert box.job(job, offset=1)["output"] == "éz"
    assert [box.job(job, maxOutput=2)[field] for field in ("output", "outputStart")] == ["z", 3]


def test_the_last_mebibyte_is_stored(box):
    for extra in 0, 1:
        job = box.ended(box.start(f"head -c {MEBIBYTE + extra} /dev/zero | tr '\\0' x"))
        assert (len(job["output"]), job["outputStart"]) == (MEBIBYTE, extra)

    job = box.start(f"yes $TOKEN | head -n 1500000; echo end; {gate('flooded')}")
    box.await_output(job, "end\n")
    assert int(box.sh(f"du -sk /opt/skerry/spool/{job}").split()[0]) < 3 * 1024
    (box.project / "flooded").touch()
    assert set(box.ended(job)["output"].split()[1:]) == {"[secret:TOKEN]", "end"}
    assert "abcdef" not in box.job(job)["output"]
    stored = box.world.state / "jobs" / job
    wait_for(lambda: stored.exists() and stored.read_bytes().endswith(b"end\n"), "the output to be stored")
    assert stored.stat().st_size < MEBIBYTE + 32


def test_jobs_outlive_the_link(box):
    job = box.start(f"echo one; {gate('relinked')}; echo two")
    box.await_output(job, "one")
    box.post("/run", 502, command="kill -KILL $(cut -d ' ' -f 4 /proc/$PPID/stat); sleep 600")
    (box.project / "relinked").touch()
    assert outcome(box.ended(job)) == ("succeeded", 0, "one\ntwo\n")


@pytest.mark.parametrize("leave", ["stop", "kill"])
def test_jobs_and_their_time_limits_go_on_without_skerry(box, service, leave):
    goes_on = box.start(f"echo one; {gate(leave + '-later')}; echo two")
    ends = box.start(f"{gate(leave)}; echo alone; exit 5")
    limited = box.start(f"trap 'touch {leave}-limited; exit' TERM; sleep 600 & wait", timeout=2)
    box.await_output(goes_on, "one")
    getattr(service, leave)()
    box.touch_inside(leave)
    wait_for(lambda: f"{leave}-limited" in docker("exec", box.container(), "ls"), "the time limit")
    service.start()

    assert outcome(box.ended(ends)) == ("failed", 5, "alone\n")
    assert box.ended(limited)["status"] == "timed_out" and (box.project / f"{leave}-limited").exists()
    follower = box.world.spawn(SKERRY, "jobs", "show", "--follow", goes_on, stdout=subprocess.PIPE)
    assert follower.stdout.readline() == b"one\n"
    (box.project / f"{leave}-later").touch()
    assert (follower.stdout.read(), follower.wait(60)) == (b"two\n", 0)


def test_a_secret_that_changed_meanwhile_is_still_masked(new_box, service):
    box = new_box(variables=[{"name": "TOKEN", "value": OLD}])
    job = box.start(f"{gate('go')}; printf %s ${{TOKEN%-*}}; sleep 0.3; echo -${{TOKEN#*-}} {OLD}")
    box.api.call("PUT", box.route + "/variables", {"name": "TOKEN", "value": NEW})
    service.restart()
    (box.project / "go").touch()
    ended = box.ended(job)
    assert ended["output"] == "[secret:TOKEN] [secret:TOKEN]\n" and OLD not in json.dumps(ended)
    service.restart()
    assert box.job(job) == ended
    assert not any(OLD.encode() in path.read_bytes() for path in box.world.state.rglob("*") if path.is_file())


def test_a_job_is_lost_with_its_sandbox_and_keeps_its_output(new_box, service):
    box = new_box()
    for words in ["stop", "-t", "1"], ["rm", "-f"]:
        job = box.start("echo so far; sleep 600")
        box.await_output(job, "so far")
        container = box.container()
        assert "sleep 600" in box.processes()
        docker(*words, container)
        assert outcome(box.ended(job)) == ("lost", None, "so far\n")
        assert box.parts() == [] or not box.is_running()

        # The next command brings the sandbox back, in a new container only if it must, and without the job.
        assert "sleep 600" not in box.processes()
        assert (box.container() == container) == (words[0] == "stop")
        assert outcome(box.job(job)) == ("lost", None, "so far\n")

    job = box.start("echo so far; sleep 600")
    box.await_output(job, "so far")
    service.stop()
    docker("restart", "-t", "1", box.container())
    service.start()
    assert outcome(box.ended(job)) == ("lost", None, "so far\n")


def test_turning_a_profile_off_cancels_its_jobs_and_deleting_it_loses_them(box, new_box):
    other = new_box()
    bystander, job = box.start("sleep 600"), other.start("sleep 600")
    other.edit(enabled=False)
    assert other.ended(job)["status"] == "cancelled"
    other.post("/jobs", 409, command="true")
    other.edit(enabled=True)
    job = other.start("sleep 600")
    other.api.call("DELETE", other.route)
    assert other.ended(job)["status"] == "lost"
    wait_for(lambda: other.parts() == [], "the container to go")
    assert box.job(bystander)["status"] == "running"
    assert box.api.call("POST", f"/jobs/{bystander}/cancel")["status"] == "cancelled"


def test_at_most_64_run_and_they_come_in_pages_and_are_purged(box):
    box.api.call("DELETE", "/jobs")
    jobs = [box.start("exec sleep 600") for _ in range(64)]
    assert "64" in box.post("/jobs", 413, command="true")["error"]
    pages = [box.api.call("GET", f"/jobs?status=running&page={page}") for page in range(1, 6)]
    assert [len(page["jobs"]) for page in pages] == [20, 20, 20, 4, 0] and pages[0]["pages"] == 4
    assert [job["id"] for page in pages for job in page["jobs"]] == jobs[::-1]
    assert box.api.call("GET", "/jobs?profile=general")["total"] == 0

    box.api.call("POST", f"/jobs/{jobs[0]}/cancel")
    assert box.cli("jobs", "purge").stdout == "Deleted 1 finished job\n"
    assert box.api.call("GET", "/jobs")["total"] == 63
    box.edit(enabled=False)
    wait_for(lambda: box.api.call("GET", "/jobs?status=running")["total"] == 0, "all jobs to end")
    box.edit(enabled=True)
    assert box.api.call("DELETE", "/jobs") == {"purged": 63}
    wait_for(lambda: not any((box.world.state / "jobs").iterdir()), "the output to be deleted")


def test_the_last_500_finished_jobs_are_kept(box, service):
    service.stop()
    database = sqlite3.connect(box.world.state / "skerry.db")
    with database:
        database.execute("DELETE FROM records WHERE kind = 'job'")
        database.executemany("INSERT INTO records (kind, id, body) VALUES ('job', ?, ?)", [
            (f"old{n}", json.dumps({"status": "succeeded", "started": n, "ended": n})) for n in range(1, 500)])
    database.close()
    service.start()
    for oldest in "old1", "old2":
        box.ended(box.start("true"))
        listed = box.api.call("GET", "/jobs?status=finished")
        assert (listed["total"], listed["jobs"][-1]["id"]) == (500, oldest)
