"""Times `jitdump inject` and `jitdump report` beside their peers."""
