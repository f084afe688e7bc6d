# A second look at a box that language asked about.

Box box
Crop[] crops  # From different places, best first. None if the map has no picture of it.
uint8[] jpeg  # The first of them, for people.
