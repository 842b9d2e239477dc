"""The command line of the verbs that need Python."""
