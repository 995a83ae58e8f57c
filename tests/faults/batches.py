"""Runs the fault harness in batches, each with a seed and a Skerry of its own, and counts what was done."""
import argparse
import contextlib
import json
import os
import traceback
from collections import Counter
from pathlib import Path

from faults import engine
from faults.harness import Harness
from faults.rig import Rig
from support.strict import STRICT_ENV


def run_batch(folder, seed, arguments):
    def report(outcome):
        with open(folder / "faults.jsonl", "a") as journal:
            batch = {"seed": seed, "engine": engine.NAME, "agent": not arguments.idle_agent}
            print(json.dumps({**batch, **outcome}), file=journal)

    try:
        log = open(folder / f"{engine.NAME}-{seed}.log", "x")
    except FileExistsError:
        return True
    with log, contextlib.redirect_stdout(log):
        try:
            with Rig(arguments.restart_engine) as rig:
                Harness(rig, seed, not arguments.idle_agent).run(arguments.faults, report)
        except Exception:
            traceback.print_exc(file=log)
            return False
    return True


def print_totals(folder):
    outcomes = [json.loads(line) for line in open(folder / "faults.jsonl")]
    counts = Counter((outcome["engine"], outcome["fault"], outcome["variant"]) for outcome in outcomes)
    for row, count in sorted(counts.items()):
        print("{:5}  {:8}{:18}{}".format(count, *row))
    print(f"{len(outcomes):5}  in all, {sum(outcome['interrupted'] for outcome in outcomes)} during an operation, "
          f"{sum(outcome['agent'] for outcome in outcomes)} with OpenCode")
    for outcome in outcomes:
        if "finding" in outcome:
            print("{engine} seed {seed}, {fault} during {operations}: {finding}".format(**outcome))


def main():
    parser = argparse.ArgumentParser(prog="tests/faults/run", description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", help="one batch for each; those that have a log are skipped")
    parser.add_argument("--faults", type=int, default=48, help="in each batch (48)")
    parser.add_argument("--restart-engine", action="store_true",
                        help="really restart the lab's engine, rather than cut this Skerry's way to it")
    parser.add_argument("--idle-agent", action="store_true", help="no OpenCode and so no chats, at a third of the cost")
    parser.add_argument("--results", type=Path, default="_build-faults", help="for logs and counts (_build-faults)")
    arguments = parser.parse_args()

    os.environ.update(STRICT_ENV)
    arguments.results.mkdir(exist_ok=True)
    (arguments.results / "faults.jsonl").touch()
    failed = [seed for seed in arguments.seeds if not run_batch(arguments.results, seed, arguments)]
    print_totals(arguments.results)
    if failed:
        parser.exit(1, f"Failed: seeds {failed}; see their logs in {arguments.results}\n")


if __name__ == "__main__":
    main()
