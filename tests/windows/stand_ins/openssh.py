#!/usr/bin/python3
"""Does the work of openssh.cpp with this machine's real OpenSSH, and answers as Windows' own does.

The argument is the Windows path of a request: a program's name and its arguments, or "ssh-agent" and a
message, with a NUL after each word. The reply appears beside it, and starts with a byte for the status.
"""
import os
import socket
import subprocess
import sys

PROFILE = "C:\\users\\" + os.environ["USER"]


def unix_path(word):
    if word[1:3] not in (":\\", ":/"):
        return word
    return os.path.join(os.environ["WINEPREFIX"], "drive_c", word[3:].replace("\\", "/"))


def windows_line(line):
    """ssh would name the files of this machine's account."""
    name = line.split(" ")[0]
    if name == "userknownhostsfile":
        return f"{name} {PROFILE}/.ssh/known_hosts {PROFILE}/.ssh/known_hosts2"
    if name == "globalknownhostsfile":
        return f"{name} __PROGRAMDATA__\\ssh/ssh_known_hosts __PROGRAMDATA__\\ssh/ssh_known_hosts2"
    return line.replace(unix_path("C:/"), "C:/")


def run(program, words):
    if program == "ssh" and "-F" not in words:
        words = ["-F", PROFILE + "/.ssh/config", *words]
    result = subprocess.run([program, *map(unix_path, words)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            stdin=subprocess.DEVNULL, env={"PATH": "/usr/bin:/bin"}, encoding="utf-8")
    text = "".join(windows_line(line) + "\r\n" for line in result.stdout.splitlines())
    return bytes([result.returncode]) + text.encode()


def ask_agent(message):
    with socket.socket(socket.AF_UNIX) as agent:
        agent.connect(os.environ["CUDAP_TEST_AGENT"])
        agent.sendall(message)
        length = agent.recv(4, socket.MSG_WAITALL)
        return b"\0" + length + agent.recv(int.from_bytes(length, "big"), socket.MSG_WAITALL)


def main():
    path = unix_path(sys.argv[1])
    with open(path, "rb") as request:
        program, rest = request.read().split(b"\0", 1)
    reply = ask_agent(rest) if program == b"ssh-agent" else run(program.decode(), rest.decode().split("\0")[:-1])
    with open(path + ".draft", "wb") as draft:
        draft.write(reply)
    os.rename(path + ".draft", path + ".reply")


main()
