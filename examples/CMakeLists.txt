cmake_minimum_required(VERSION 3.13)
project(toyjit C)

find_package(jitwriter REQUIRED)

add_executable(toyjit toyjit.c source.c compiler.c assembly.c emit_x86_64.c emit_aarch64.c)
target_link_libraries(toyjit PRIVATE jitwriter::jitwriter)
