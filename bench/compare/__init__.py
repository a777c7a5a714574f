"""Whether `jitdump compare` gives the right verdicts, and how the views grow with the samples."""
