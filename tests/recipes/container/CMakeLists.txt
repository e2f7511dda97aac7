cmake_minimum_required(VERSION 3.10)
project(app CXX)
add_executable(app app.cpp)
