# Nodes over all that is known to be reachable, on a floor or among a benchmark's viewpoints. Node 0 is where the robot stands.

geometry_msgs/Point[] positions
float64[] free_m       # How far from each the robot could stand instead, clear of obstacles, drops and unknown floor.
Matrix unseen_m2       # A row for each: the area in sight that has not been seen well, in even sectors anticlockwise from x.
float64[] uncertainty  # From 0 to 1, the geometric uncertainty at each.
int32[] rooms          # Equal for nodes that no doorway parts.
string[] viewpoints    # In a graph world, each node's id. Empty on a robot.

uint32[] edge_starts  # Edge i joins the neighbours edge_starts[i] and edge_ends[i],
uint32[] edge_ends
float64[] edge_m      # by a drive of this length.

float64 max_hop_m  # How far ahead a waypoint may lie.

# The building from above, from which corridors, junctions and doors are read. It has no cells in a graph world.
# A cell is 0 unseen, 1 floor, 2 floor under a lintel, 3 a drop, 4 a low obstacle, or 5 a wall.
uint8[] plan_cells  # A row for each step in x.
uint32 plan_columns
geometry_msgs/Point plan_corner  # Where the first cell starts.
float64 plan_cell_m
