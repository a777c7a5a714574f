import pytest

from support.perf import perf_builds, unwinder_of
from support.stories import Story


@pytest.fixture
def story(tmp_path, images):
    return Story(tmp_path, images)


@pytest.fixture(params=perf_builds(), ids=lambda program: program.strip("/").replace("/", "-"))
def reader(request):
    """Runs a test once for each build of perf."""
    return request.param


@pytest.fixture
def libdw_reader():
    builds = [program for program in perf_builds() if unwinder_of(program) == "libdw"]
    return builds[0] if builds else pytest.skip("no perf that unwinds with libdw (JITDUMP_PERF_BUILDS)")
