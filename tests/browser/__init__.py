"""A package, so that its browser and servers stop as soon as its tests are over."""
