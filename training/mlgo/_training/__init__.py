"""From measurements to trees."""
