<launch>
  <!-- One evaluation through the nodes. The arguments are the flags of vln eval. All ends when the bridge has finished. -->
  <arg name="benchmark" default="r2r" description="r2r, reverie, rxr or soon."/>
  <arg name="annotations" description="One split's file."/>
  <arg name="connectivity" description="The folder of navigation graphs."/>
  <arg name="out" description="The folder for the results. Give it again to resume."/>
  <arg name="scans" default="" description="The folder of skyboxes."/>
  <arg name="features" default="" description="Or an HDF5 file of view features."/>
  <arg name="object_features" default="" description="The objects to choose from, as HDF5."/>
  <arg name="bboxes" default="" description="REVERIE's boxes."/>
  <arg name="limit" default="0" description="This many instructions, spread over the split; 0 for all."/>
  <arg name="language" default="" description="Only RxR's instructions in these, such as en or hi,te."/>
  <arg name="checkpoint" default="" description="Weights for the learned agent; empty for the grounded one."/>
  <arg name="encoder" default="google/siglip2-base-patch16-224" description="What made the view features."/>
  <arg name="namespace" default="/benchmark" description="Keeps the run apart from any robot."/>
  <arg name="profile" default="auto" description="Presets for a kind of machine."/>
  <arg name="params_file" default="$(find-pkg-share vln_ros)/config/base.yaml" description="Parameters for the nodes."/>

  <group>
    <let name="vln_has_bridge" value="true"/>
    <include file="$(find-pkg-share vln_ros)/launch/check_params_file.launch.py"/>
    <include file="$(find-pkg-share vln_ros)/launch/end_with_benchmark.launch.py"/>
    <set_remap from="/tf" to="tf"/>
    <set_remap from="/tf_static" to="tf_static"/>
    <set_remap from="/clock" to="clock"/>
    <set_parameter name="use_sim_time" value="true"/>
    <set_parameter name="profile" value="$(var profile)"/>
    <set_parameter name="models.encoder" value="$(var encoder)"/>
    <set_parameter name="learned.task" value="$(var benchmark)"/>
    <set_parameter name="ros.lockstep" value="true"/>
    <set_parameter name="ros.graph_world" value="true"/>
    <set_parameter name="ros.start_timeout_s" value="600.0"/>
    <set_parameter name="ros.silence_timeout_s" value="60.0"/>

    <!-- Only the grounded agent on skyboxes sends it frames. The bridge adds the benchmark's objects to its answers. -->
    <node pkg="vln_ros" exec="perception_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param from="$(var params_file)"/>
      <remap from="vln/observation" to="vln/perceived"/>
    </node>
    <node pkg="vln_ros" exec="language_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="vln_ros" exec="policy_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="vln_ros" exec="benchmark_bridge_node" namespace="$(var namespace)" output="screen">
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param name="job.benchmark" value="$(var benchmark)"/>
      <param name="job.annotations" value="$(var annotations)" type="str"/>
      <param name="job.connectivity" value="$(var connectivity)" type="str"/>
      <param name="job.out" value="$(var out)" type="str"/>
      <param name="job.scans" value="$(var scans)" type="str"/>
      <param name="job.features" value="$(var features)" type="str"/>
      <param name="job.object_features" value="$(var object_features)" type="str"/>
      <param name="job.bboxes" value="$(var bboxes)" type="str"/>
      <param name="job.language" value="$(var language)" type="str"/>
      <param name="job.limit" value="$(var limit)"/>
      <param from="$(var params_file)"/>
    </node>
  </group>
</launch>
