"""The steps of `mlgo.learn`."""
