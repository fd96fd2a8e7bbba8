"""All that an enemy does besides chase and hit. A room with no such enemy runs none of it."""
