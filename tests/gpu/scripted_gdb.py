#!/usr/bin/python3
"""A scripted cuda-gdb, which acts out a run of live.cu on one warp. No GPU and no gdb is involved.

Its records have the shapes that cuda-gdb's source and public logs give. So have its traps:
`--thread` and a list of threads take the frames to the host, and a breakpoint in the GPU's code sits
on a wrong line of the host's until the module is loaded.

usage: scripted_gdb.py SOURCE [GDB_OPTION...]

The program's first argument is live.cu's mode, or "say", to have cuda-gdb print the second.
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE = sys.argv[1]
LINES = {
    text.split("// @")[1]: number
    for number, text in enumerate(Path(SOURCE).read_text().splitlines(), 1)
    if "// @" in text
}
# The warp's way through the kernel, as stacks with the innermost frame first.
PATH = [["first"], ["call"], ["inner", "call"], ["return", "call"], ["assert"], ["store"], ["end"]]
DEVICE_LINES = {LINES[stack[0]] for stack in PATH}
HOST_CODE, DEVICE_CODE, BAD_LANE = 0x400000, 0x7000000, 5


def say(record: str) -> None:
    print(record, flush=True)


def frame(mark: str, level: int = 0) -> str:
    line = LINES[mark]
    function = "twice" if mark in ("inner", "return") else "count" if line in DEVICE_LINES else "main"
    address = (DEVICE_CODE if line in DEVICE_LINES else HOST_CODE) + 16 * line
    place = f'fullname={json.dumps(SOURCE)},line="{line}"'
    return f'frame={{level="{level}",addr="{address:#x}",func="{function}",{place}}}'


def table(name: str, rows: list[str]) -> str:
    body = ",".join(f"{name}Row={{{row}}}" for row in rows)
    return f',{name}Table={{nr_rows="{len(rows)}",hdr=[],body=[{body}]}}'


@dataclass
class Breakpoint:
    number: int
    line: int = 0
    address: int = 0
    lane: int = 0

    def record(self, loaded: bool) -> str:
        head = f'bkpt={{number="{self.number}",enabled="y"'
        if self.address:
            return f'{head},addr="{self.address:#x}"}}'
        if loaded and self.line not in DEVICE_LINES:
            return f'{head},addr="<PENDING>"}}'
        line = self.line if loaded else LINES["end"]
        return f'{head},addr="{(DEVICE_CODE if loaded else HOST_CODE) + 16 * line:#x}",line="{line}"}}'


class Refusal(Exception):
    pass


class Gdb:
    def __init__(self) -> None:
        self.settings: dict[str, str] = {}
        self.breakpoints: dict[int, Breakpoint] = {}
        self.last_number = 0
        self.loaded = False
        self.host_mark = "wait"
        self.position: int | None = None
        self.lane: int | None = None
        self.frames_lost = False
        self.stop_on_host = False
        self.step_depth = 0
        self.story = self.run()

    def focus(self) -> str:
        seat = f'device="0",sm="0",warp="0",lane="{self.lane}"'
        return f'CudaFocus={{{seat},kernel="0",grid="1",blockIdx="(0,0,0)",threadIdx="({self.lane},0,0)"}}'

    def stack(self, on_host: bool) -> list[str]:
        if on_host or self.position is None:
            return ['frame={level="0",addr="0x7f0000",func="??",from="libcuda.so.1"}', frame(self.host_mark, 1)]
        return [frame(mark, level) for level, mark in enumerate(PATH[self.position])]

    def run(self) -> Iterator[str]:
        """Yield the fields of each stop."""
        launcher = Path(self.settings["exec-wrapper"].split()[1]).read_text()
        mode, text, *_ = shlex.split(launcher[launcher.rindex('"$@"'):])[2:] + ["", ""]
        if mode == "say":
            say(f"&{json.dumps(text + chr(10))}")
            yield 'reason="exited-normally"'
        if mode == "api":
            failure = "Cuda API error detected: cudaFree returned (0x1)"
            if self.settings.get("api_failures") == "stop":
                self.host_mark = "api"
                yield f'reason="signal-received",signal-name="CUDA API ERROR",signal-meaning="{failure}"'
                self.host_mark = "wait"
            elif self.settings.get("api_failures") != "hide":
                say(f'&"warning: {failure}\\n"')
        for on_stub in [one for one in self.breakpoints.values() if one.line in DEVICE_LINES][:1]:
            yield f'reason="breakpoint-hit",bkptno="{on_stub.number}"'
        self.loaded = True
        for one in self.breakpoints.values():
            say(f"=breakpoint-modified,{one.record(loaded=True)}")
        yield from self.kernel(mode)
        self.position = self.lane = None
        if self.step_depth:
            yield 'reason="end-stepping-range"'
        for one in list(self.breakpoints.values()):
            if one.address == HOST_CODE + 16 * LINES["wait"]:
                self.stop_on_host = True
                yield f'reason="breakpoint-hit",bkptno="{one.number}"'
        yield 'reason="exited",exit-code="01"' if mode == "assert" else 'reason="exited-normally"'

    def kernel(self, mode: str) -> Iterator[str]:
        for self.position, (mark, *callers) in enumerate(PATH):
            hit = next((one for one in self.breakpoints.values() if one.line == LINES[mark]), None)
            if mark == "first" and self.settings.get("break_on_launch") == "application":
                self.lane = 0
                yield f'{self.focus()},reason="breakpoint-hit"'
            elif hit:
                self.lane = hit.lane
                yield f'{self.focus()},reason="breakpoint-hit",bkptno="{hit.number}"'
            elif len(callers) < self.step_depth:
                yield f'{self.focus()},reason="end-stepping-range"'
            if (mode, mark) == ("assert", "assert"):
                self.lane = BAD_LANE
                signal = 'signal-name="CUDA_EXCEPTION_12",signal-meaning="Warp Assert"'
                yield f'reason="signal-received",{signal},{self.focus()}'
                return
            if (mode, mark) == ("fault", "store"):
                self.lane = BAD_LANE
                place = f'exception_name="Warp Illegal Address",filename="live.cu",line="{LINES[mark]}"'
                signal = 'signal-name="CUDA_EXCEPTION_14",signal-meaning="Warp Illegal Address"'
                yield f'{place},reason="signal-received",{signal},{self.focus()}'
                yield 'reason="exited-signalled",signal-name="SIGKILL",signal-meaning="Killed"'

    def resume(self, token: str, operation: str, on_host: bool) -> None:
        depth = len(self.stack(on_host))
        if operation not in ("-exec-run", "-exec-continue") and on_host:
            raise Refusal("The script has no steps on the host.")
        if operation == "-exec-finish" and depth == 1:
            raise Refusal('"finish" not meaningful in the outermost frame.')
        if operation == "-exec-run":
            process = subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            say(f'=thread-group-started,id="i1",pid="{process.pid}"\n=thread-created,id="1"')
        self.step_depth = {"-exec-next": depth, "-exec-step": 99, "-exec-finish": depth - 1}.get(operation, 0)
        self.frames_lost = False
        say(f"{token}^running")
        say(f'*stopped,{next(self.story)},thread-id="1"')

    def insert(self, words: list[str]) -> str:
        self.last_number += 1
        one = self.breakpoints[self.last_number] = Breakpoint(self.last_number)
        if "--line" in words:
            one.line = int(words[words.index("--line") + 1])
        else:
            one.address = int(words[-1].removeprefix("*"), 16)
        if "-c" in words:
            one.lane = int(words[words.index("-c") + 1].removeprefix("threadIdx.x == "))
        return "," + one.record(self.loaded)

    def gpu_answer(self, operation: str, words: list[str]) -> str:
        running = self.position is not None
        if operation == "-cuda-focus-switch":
            if not running:
                raise Refusal("Invalid coordinates requested. CUDA focus unchanged.")
            self.lane = int(words[-1].strip("()").split(",")[0])
        if operation == "-cuda-info-kernels":
            row = 'kernel="0",device="0",gridDim="(1,1,1)",blockDim="(32,1,1)",invocation="count(out=...)"'
            return table("InfoCudaKernels", [row] * running)
        if operation == "-cuda-info-threads":
            line = LINES[PATH[self.position or 0][0]]
            ends = 'from_blockIdx="(0,0,0)",from_threadIdx="(0,0,0)",to_blockIdx="(0,0,0)",to_threadIdx="(31,0,0)"'
            row = f'kernel="0",{ends},count="32",filename="live.cu",line="{line}"'
            return table("CoalescedInfoCudaThreads", [row] * running)
        return "" if self.lane is None else "," + self.focus()

    def answer(self, operation: str, words: list[str], on_host: bool) -> str:
        if operation.startswith("-cuda-"):
            return self.gpu_answer(operation, words)
        if operation == "-gdb-set":
            name, *value = words[1:] if words[0] == "cuda" else words
            self.settings[name] = " ".join(value)
        elif operation == "-info-gdb-mi-command":
            return f',command={{exists="{str("cuda" in words[0]).lower()}"}}'
        elif operation == "-break-insert":
            return self.insert(words)
        elif operation == "-break-delete":
            del self.breakpoints[int(words[0])]
        elif operation == "-thread-select":
            self.lane, self.frames_lost = None, False
        elif words == ["console", "thread find ."]:
            self.frames_lost = True
        elif words == ["$_gthread"]:
            return ',value="1"'
        elif operation == "-thread-list-ids":
            return ',thread-ids={thread-id="1"},current-thread-id="1"'
        elif operation == "-stack-list-frames":
            frames = [frame("wait")] if self.stop_on_host else self.stack(on_host)
            return f',stack=[{",".join(frames)}]'
        elif operation == "-stack-list-variables":
            return ",variables=[]" if on_host else f',variables=[{{name="i",type="int",value="{self.lane}"}}]'
        return ""

    def serve(self, line: str) -> None:
        token, command = re.split(r"(?<=\d)(?=-)", line, maxsplit=1) if line[:1].isdigit() else ("", line)
        operation, *words = shlex.split(command) or [""]
        on_host = "--thread" in words or self.lane is None or self.frames_lost
        try:
            if operation.startswith("-exec-"):
                self.resume(token, operation, on_host)
            else:
                say(f"{token}^done{self.answer(operation, words, on_host)}")
        except Refusal as refusal:
            say(f"{token}^error,msg={json.dumps(str(refusal))}")
        say("(gdb) ")


if __name__ == "__main__":
    gdb = Gdb()
    for request in sys.stdin:
        gdb.serve(request)
