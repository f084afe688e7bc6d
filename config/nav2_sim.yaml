# Nav2 Jazzy for the simulated robot, in any namespace (docs/simulator.md). What is not here has Nav2's default.
# Nav2 is given no map: it knows what the scan has shown, within 8 m. Keep each robot_radius at robot.radius_m.
/**/lifecycle_manager:
  ros__parameters:
    autostart: true
    node_names: [controller_server, planner_server, behavior_server, bt_navigator]
    bond_timeout: 20.0  # It may share a few cores with the models.

/**/bt_navigator:
  ros__parameters:
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator
    error_code_names: [compute_path_error_code, follow_path_error_code]
    bt_loop_duration: 50
    default_server_timeout: 1000
    wait_for_service_timeout: 10000

/**/planner_server:
  ros__parameters:
    expected_planner_frequency: 0.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      tolerance: 0.25

/**/controller_server:
  ros__parameters:
    controller_frequency: 20.0
    failure_tolerance: 0.3
    enable_stamped_cmd_vel: false
    speed_limit_topic: global_costmap/speed_limit
    progress_checker_plugins: [progress_checker]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.25
    goal_checker_plugins: [goal_checker]
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.15
      yaw_goal_tolerance: 0.25
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5
      rotate_to_heading_angular_vel: 1.0
      lookahead_dist: 0.45
      approach_velocity_scaling_dist: 0.4
      min_approach_linear_velocity: 0.15
      regulated_linear_scaling_min_radius: 0.5
      regulated_linear_scaling_min_speed: 0.15
      use_cost_regulated_linear_velocity_scaling: false
      max_allowed_time_to_collision_up_to_carrot: 0.4
      transform_tolerance: 0.5

/**/behavior_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    transform_tolerance: 0.5
    cycle_frequency: 20.0
    behavior_plugins: [spin, backup, wait]
    spin:
      plugin: nav2_behaviors::Spin
    backup:
      plugin: nav2_behaviors::BackUp
    wait:
      plugin: nav2_behaviors::Wait

/**/global_costmap:
  ros__parameters:
    global_frame: map
    width: 16
    height: 16
    resolution: 0.05
    rolling_window: true
    robot_radius: 0.18
    update_frequency: 2.0
    transform_tolerance: 0.5
    filters: [vln_keepout, vln_speed]
    vln_keepout: {plugin: "nav2_costmap_2d::KeepoutFilter", filter_info_topic: vln/keepout_filter_info}
    vln_speed: {plugin: "nav2_costmap_2d::SpeedFilter", filter_info_topic: vln/speed_filter_info}
    plugins: [obstacles, inflation]
    obstacles:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: scan
      scan: {topic: scan, data_type: LaserScan, marking: true, clearing: true, inf_is_valid: true, max_obstacle_height: 2.0, obstacle_max_range: 3.5, raytrace_max_range: 3.8}
    inflation:
      plugin: nav2_costmap_2d::InflationLayer
      inflation_radius: 0.6
      cost_scaling_factor: 4.0

/**/local_costmap:
  ros__parameters:
    global_frame: odom
    width: 3
    height: 3
    resolution: 0.05
    rolling_window: true
    robot_radius: 0.18
    publish_frequency: 2.0
    transform_tolerance: 0.5
    filters: [vln_keepout]
    vln_keepout: {plugin: "nav2_costmap_2d::KeepoutFilter", filter_info_topic: vln/keepout_filter_info}
    plugins: [obstacles, inflation]
    obstacles:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: scan
      scan: {topic: scan, data_type: LaserScan, marking: true, clearing: true, inf_is_valid: true, max_obstacle_height: 2.0}
    inflation:
      plugin: nav2_costmap_2d::InflationLayer
