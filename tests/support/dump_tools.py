"""Runs the commands for dumps and reads their JSON."""

import json

from support import jitdump


def tool(command, *arguments, **options):
    return json.loads(jitdump(command, "--json", *arguments, **options).stdout)


def records(path, *arguments, kind=None):
    return tool("show", *(("--kind", kind) if kind else ()), *arguments, path)["records"]


def names(path, *arguments):
    return [load["name"] for load in records(path, *arguments, kind="load")]


def findings(path, *arguments, status=None):
    """The offsets of the cases of each finding, by its name."""
    found = tool("check", *arguments, path, status=status)["warnings"]
    return {one["name"]: [case["offset"] for case in one["cases"]] for one in found}


def source_at(path, address, *arguments, time="end"):
    """(file, line) of the code at an address, or None if it has no line."""
    (code,) = tool("show", "--address", hex(address), "--time", time, *arguments, path)["code"]
    return (code["source"]["file"], code["source"]["line"]) if "source" in code else None
