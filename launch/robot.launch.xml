<launch>
  <!-- The three stages, for a robot whose camera driver, TF and Nav2 are running. The parameter file has the last word. -->
  <arg name="camera" default="realsense" description="Whose topics: realsense, zed, zed_legacy, oakd or plain."/>
  <arg name="cameras" default="" description="The cameras' namespaces, with commas between; empty for the driver's usual one."/>
  <arg name="profile" default="auto" description="Presets for a kind of machine: cpu, jetson, desktop or paper."/>
  <arg name="checkpoint" default="" description="Weights for the learned stages; empty for the grounded ones."/>
  <arg name="map" default="" description="A saved map to start with."/>
  <arg name="suggest_only" default="false" description="Show waypoints, and send none to Nav2."/>
  <arg name="namespace" default="/" description="The robot's namespace, which holds its Nav2 and its tf topics."/>
  <arg name="use_sim_time" default="false" description="Take the time from /clock."/>
  <arg name="params_file" default="$(find-pkg-share vln_ros)/config/base.yaml" description="Parameters for the nodes."/>
  <arg name="rviz" default="false" description="Also start RViz."/>

  <group>
    <include file="$(find-pkg-share vln_ros)/launch/check_params_file.launch.py"/>
    <set_remap from="/tf" to="tf"/>
    <set_remap from="/tf_static" to="tf_static"/>
    <set_parameter name="use_sim_time" value="$(var use_sim_time)"/>

    <node pkg="rviz2" exec="rviz2" namespace="$(var namespace)" args="-d $(find-pkg-share vln_ros)/config/vln.rviz" if="$(var rviz)"/>

    <set_parameter name="profile" value="$(var profile)"/>
    <set_parameter name="ros.camera" value="$(var camera)"/>
    <set_parameter name="ros.suggest_only" value="$(var suggest_only)"/>

    <node pkg="vln_ros" exec="perception_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param name="ros.cameras" value="$(var cameras)" type="str"/>
      <param name="ros.initial_map" value="$(var map)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="vln_ros" exec="language_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="vln_ros" exec="policy_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
  </group>
</launch>
