"""Times the page of `jitdump report --flamegraph` in Chromium."""
