"""What the add-on can make: primitives, materials, seats, zones and prefab instances."""
