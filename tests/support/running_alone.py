"""Marks as `alone` the tests of each file that samples a real program, since load moves shares."""

FOLDERS = {"sampler", "record", "jvm"}
HELPERS_THAT_SAMPLE = {"need_recording", "record", "record_jit"}


def pytest_itemcollected(item):
    if item.path.parent.name in FOLDERS or HELPERS_THAT_SAMPLE & vars(item.module).keys():
        item.add_marker("alone")
