# The world as perception knows it at one step.

std_msgs/Header header
uint64 episode
uint32 step

BasePose pose
View[] views
NavigationGraph graph
Instance[] instances
CloseUp[] close_ups  # Those that have been asked for in this instruction.
NamedPlace[] named_places
Candidate[] candidates  # In a graph world, the neighbours as the benchmark lists them. Empty on a robot.

# A sample of the Gaussians round the robot. A row: position 3, scale 3, wxyz rotation 4, opacity 1, colour 3,
# semantic code 3, then geometric, semantic and appearance uncertainty.
Matrix value_map

# Geometric, semantic and appearance uncertainty all round, as three equirectangular images one above the other. Each
# runs from 0 to 1, is NaN where the map is empty, and has the world's +y in the middle. Empty unless it was asked for.
Matrix uncertainty_panorama

string place  # In a graph world, the id of the node that the agent stands on. Empty on a robot.
float64 camera_height_m  # How far above `pose` the views were taken.
# Random whenever the map is cleared or loaded, and 1 more after each MapCorrection. 0 where no map outlasts the episode.
uint64 map_id
