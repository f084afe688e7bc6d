<launch>
  <!-- The three stages and a simulated robot. -->
  <arg name="namespace" default="/sim" description="Keeps the simulated robot apart from any real one."/>
  <arg name="profile" default="auto" description="Presets for a kind of machine."/>
  <arg name="checkpoint" default="" description="Weights for the learned stages; empty for the grounded ones."/>
  <arg name="params_file" default="$(find-pkg-share vln_ros)/config/base.yaml" description="Parameters for the nodes."/>
  <arg name="rviz" default="false" description="Also start RViz."/>
  <arg name="seed" default="0" description="Chooses the generated house."/>
  <arg name="scene" default="" description="A glTF or OBJ file to use instead."/>
  <arg name="x" default="0.0" description="Where the robot starts in that file, in metres."/>
  <arg name="y" default="0.0" description="Where, along y."/>
  <arg name="yaw" default="0.0" description="Which way it faces there, in radians."/>
  <arg name="real_time" default="false" description="Let the world run on the clock, and not in lockstep."/>
  <arg name="nav2" default="false" description="In real time, and driven by the Nav2 Jazzy that is installed."/>
  <arg name="nav2_params_file" default="$(find-pkg-share vln_ros)/config/nav2_sim.yaml" description="Parameters for that."/>

  <group>
    <let name="vln_has_bridge" value="true"/>
    <include file="$(find-pkg-share vln_ros)/launch/check_params_file.launch.py"/>
    <let name="vln_lockstep" value="true"/>
    <let name="vln_lockstep" value="false" if="$(var real_time)"/>
    <let name="vln_lockstep" value="false" if="$(var nav2)"/>
    <set_remap from="/clock" to="clock"/>
    <set_parameter name="seed" value="$(var seed)"/>
    <set_parameter name="ros.lockstep" value="$(var vln_lockstep)"/>
    <set_parameter name="ros.autosave" value="false"/>
    <!-- A simulated robot comes to no harm while a stage is slow, so there is no hurry. -->
    <set_parameter name="ros.start_timeout_s" value="300.0"/>
    <set_parameter name="ros.silence_timeout_s" value="30.0"/>

    <include file="$(find-pkg-share vln_ros)/launch/robot.launch.xml">
      <arg name="use_sim_time" value="$(var vln_lockstep)"/>
      <arg name="camera" value="plain"/>
    </include>

    <node pkg="vln_ros" exec="sim_bridge_node" namespace="$(var namespace)" output="screen">
      <param name="use_sim_time" value="$(var vln_lockstep)"/>
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param name="real_time" value="$(var real_time)"/>
      <param name="nav2" value="$(var nav2)"/>
      <param name="scene" value="$(var scene)" type="str"/>
      <param name="start.x_m" value="$(var x)"/>
      <param name="start.y_m" value="$(var y)"/>
      <param name="start.yaw_rad" value="$(var yaw)"/>
      <param from="$(var params_file)"/>
      <remap from="/tf" to="tf"/>
    </node>
  </group>

  <group if="$(var nav2)">
    <set_remap from="/tf" to="tf"/>
    <set_remap from="/tf_static" to="tf_static"/>
    <node pkg="nav2_controller" exec="controller_server" namespace="$(var namespace)" output="screen">
      <param from="$(var nav2_params_file)"/>
    </node>
    <node pkg="nav2_planner" exec="planner_server" namespace="$(var namespace)" output="screen">
      <param from="$(var nav2_params_file)"/>
    </node>
    <node pkg="nav2_behaviors" exec="behavior_server" namespace="$(var namespace)" output="screen">
      <param from="$(var nav2_params_file)"/>
    </node>
    <node pkg="nav2_bt_navigator" exec="bt_navigator" namespace="$(var namespace)" output="screen">
      <param from="$(var nav2_params_file)"/>
    </node>
    <node pkg="nav2_lifecycle_manager" exec="lifecycle_manager" namespace="$(var namespace)" output="screen">
      <param from="$(var nav2_params_file)"/>
    </node>
  </group>
</launch>
