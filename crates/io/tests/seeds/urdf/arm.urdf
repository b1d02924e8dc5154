<?xml version="1.0"?>
<robot name="arm">
  <link name="base"><collision><geometry><cylinder radius="0.2" length="0.1"/></geometry></collision></link>
  <link name="upper"><collision><origin xyz="0.5 0 0"/><geometry><box size="1 0.1 0.1"/></geometry></collision></link>
  <link name="slider"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="finger"><collision><geometry><capsule radius="0.02" length="0.2"/></geometry></collision></link>
  <link name="tip"/>
  <joint name="shoulder" type="revolute"><parent link="base"/><child link="upper"/>
    <origin xyz="0 0 0.2" rpy="0.1 0.2 0.3"/><axis xyz="0 0 2"/><limit lower="-2" upper="2"/></joint>
  <joint name="reach" type="prismatic"><parent link="upper"/><child link="slider"/><limit upper="1.5"/></joint>
  <joint name="curl" type="continuous"><parent link="slider"/><child link="finger"/>
    <axis xyz="0 1 0"/><mimic joint="shoulder" multiplier="-2" offset="0.5"/></joint>
  <joint name="end" type="fixed"><parent link="finger"/><child link="tip"/><origin xyz="0 0 0.1"/></joint>
</robot>
