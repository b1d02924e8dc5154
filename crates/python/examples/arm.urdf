<?xml version="1.0"?>
<!-- Five joints on a pedestal, about a metre long, with z up. -->
<robot name="arm">
  <link name="pedestal">
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.06" length="0.2"/></geometry></collision>
  </link>
  <link name="shoulder">
    <collision><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.052" length="0.12"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0.19"/><geometry><cylinder radius="0.044" length="0.38"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 0 0.16"/><geometry><cylinder radius="0.036" length="0.32"/></geometry></collision>
  </link>
  <link name="wrist">
    <collision><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.028" length="0.1"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.04 0.14 0.1"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="pedestal"/><child link="shoulder"/>
    <origin xyz="0 0 0.2"/><axis xyz="0 0 1"/><limit lower="-2.6" upper="2.6"/>
  </joint>
  <joint name="upper_arm" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/>
    <origin xyz="0 0 0.12"/><axis xyz="0 1 0"/><limit lower="-2.6" upper="2.6"/>
  </joint>
  <joint name="forearm" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/>
    <origin xyz="0 0 0.38"/><axis xyz="0 1 0"/><limit lower="-2.6" upper="2.6"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0 0 0.32"/><axis xyz="0 1 0"/><limit lower="-2.6" upper="2.6"/>
  </joint>
  <joint name="hand" type="revolute">
    <parent link="wrist"/><child link="hand"/>
    <origin xyz="0 0 0.1"/><axis xyz="0 0 1"/><limit lower="-2.6" upper="2.6"/>
  </joint>
</robot>
