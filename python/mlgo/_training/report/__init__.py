"""One self-contained HTML page about a `.mlgo` file."""
