"""A pytest plugin that reports in the Test Anything Protocol, from which `meson test` learns each test's result."""
import sys
from collections import defaultdict

import pytest

phases = defaultdict(list)


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """pytest's own report goes to standard error, which Meson shows for a failure."""
    sys.stdout = sys.stderr


def pytest_runtest_logreport(report):
    phases[report.nodeid].append(report)


def pytest_runtest_logfinish(nodeid):
    """A test passes if its set-up, call and tear-down all do, so one that is skipped fails."""
    passed = all(report.passed for report in phases[nodeid])
    name = nodeid.partition("::")[2].replace("#", "")  # It would begin a directive.
    print(f"{'ok' if passed else 'not ok'} {len(phases)} {name}", file=sys.__stdout__, flush=True)


def pytest_sessionfinish():
    print(f"1..{len(phases)}", file=sys.__stdout__, flush=True)
