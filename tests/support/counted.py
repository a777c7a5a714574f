"""The corpus's recordings that come with the right number of samples for each function."""

from support import corpus

WITH_COUNTS = """dotnet dotnet-arch-ts erlang java lli14 node20 node20-attach node20-children
    node20-clean-lines node20-dwarf node20-no-callgraph node20-no-kmono node20-perf612 node20-pidns
    node20-pipe node20-reuse node20-sigkill node20-threads-dir node20-two-events node20-workers
    node20-zstd php php-fork""".split()


def expected_counts(name):
    rows = (row.split("\t") for row in corpus(f"recordings/{name}/expected.tsv").read_text().splitlines())
    return {function: int(count) for count, function in rows}
