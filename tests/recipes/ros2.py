#!/usr/bin/python3
"""Stands in for `ros2 launch PACKAGE FILE`. It starts two nodes as that does, through asyncio."""
import asyncio
import os
import sys


async def run(package, node):
    workspace = os.environ["COLCON_PREFIX_PATH"]
    path = os.path.join(workspace, package, "lib", package, node)
    process = await asyncio.create_subprocess_exec(path, "--ros-args", "-r", "__node:=" + node)
    await process.wait()


async def launch(package):
    await asyncio.gather(run(package, "talker"), run(package, "listener"))


asyncio.run(launch(sys.argv[2]))
