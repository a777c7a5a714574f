from writer.programs import mode, start, target  # noqa: F401
