"""One core for a file's tests. Each test has profiles and projects of its own, or shares the file's warm sandbox."""
import functools

import pytest

from support.api import Service
from support.box import make_box


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as made:
        yield made


@pytest.fixture(scope="module")
def new_box(service):
    return functools.partial(make_box, service)
