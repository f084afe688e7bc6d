# Parameters for the three nodes on a robot. Copy this file, and pass the copy as params_file:=FILE.
# The values here are the defaults. Any other setting may be added; an unknown one stops the nodes from starting.
/**:
  ros__parameters:
    robot:
      radius_m: 0.18
      height_m: 1.2
      step_m: 0.05
    # perception:  # A checkpoint brings the range that it was trained with, unless you set one.
    #   min_depth_m: 0.2
    #   max_depth_m: 8.0
    ros:
      world_frame: map
      odom_frame: odom
      base_frame: base_link
      spin_action: spin
