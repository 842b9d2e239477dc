"""From measurements to trees. Import its functions from `mlgo` itself."""
