"""Marks as `alone` each test that checks a measured share, since load moves shares."""

import inspect


def pytest_itemcollected(item):
    if "approx(" in inspect.getsource(item.function):
        item.add_marker("alone")
