# A box along the world's axes.

geometry_msgs/Point position  # Its centre.
geometry_msgs/Vector3 size_m
