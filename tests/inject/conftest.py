import pytest

from support.perf import perf_builds
from support.stories import Story


@pytest.fixture
def story(tmp_path, images):
    return Story(tmp_path, images)


@pytest.fixture(params=perf_builds(), ids=lambda program: program.split("/")[-1])
def reader(request):
    """Runs a test once for each build of perf."""
    return request.param
