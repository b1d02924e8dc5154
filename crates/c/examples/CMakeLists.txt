cmake_minimum_required(VERSION 3.16)
project(frames CXX)

find_package(lanecast 0.1 REQUIRED)

add_executable(frames frames.cpp)
target_compile_features(frames PRIVATE cxx_std_17)
target_link_libraries(frames PRIVATE lanecast::lanecast)

add_executable(frames_static frames.cpp)
target_compile_features(frames_static PRIVATE cxx_std_17)
target_link_libraries(frames_static PRIVATE lanecast::static)
