import assert from "node:assert/strict";
import { chmodSync, symlinkSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";

import { programArchitecture } from "../../src/elf";
import { findPrograms, mayRun } from "../../src/programs";
import { folderWith } from "./scratch";

/** An ELF64 header, two segments and one dynamic entry. By default, an aarch64 program. */
function elf({ type = 2, machine = 183, interpreter = false, tag = 0, value = 0 } = {}): Buffer {
  const bytes = Buffer.alloc(192);
  bytes.write("\x7fELF\x02\x01", "latin1");
  bytes.writeUInt16LE(type, 16);
  bytes.writeUInt16LE(machine, 18);
  bytes.writeUInt32LE(64, 32);
  bytes.writeUInt16LE(2, 56);
  bytes.writeUInt32LE(interpreter ? 3 : 1, 64);
  bytes.writeUInt32LE(2, 120);
  bytes.writeUInt32LE(176, 128);
  bytes.writeUInt32LE(16, 152);
  bytes.writeUInt32LE(tag, 176);
  bytes.writeUInt32LE(value, 184);
  return bytes;
}

const files: [string, Buffer, string | undefined][] = [
  ["a fixed-address program", elf(), "aarch64"],
  ["a program for a PC", elf({ machine: 62 }), "x86-64"],
  ["a static PIE", elf({ type: 3, tag: 0x6ffffffb, value: 0x08000001 }), "aarch64"],
  ["a PIE from an old linker", elf({ type: 3, interpreter: true }), "aarch64"],
  ["a plug-in", elf({ type: 3 }), undefined],
  ["a library with an interpreter", elf({ type: 3, interpreter: true, tag: 14 }), undefined],
  ["an object file", elf({ type: 1 }), undefined],
  ["a cubin", elf({ machine: 190 }), undefined],
  ["a file cut short", elf({ type: 3, interpreter: true }).subarray(0, 100), undefined],
  ["a script", Buffer.from("#!/bin/sh\n"), undefined],
  ["an empty file", Buffer.alloc(0), undefined],
];
for (const [name, file, architecture] of files) {
  test(`${name} is ${architecture ?? "not a program"}`, async () => {
    assert.equal(await programArchitecture(join(folderWith({ file }), "file")), architecture);
  });
}

test("a real program is recognised", { skip: process.platform !== "linux" }, async () => {
  assert.match((await programArchitecture("/bin/sh")) ?? "", /^(x86-64|aarch64)$/);
});

async function namesIn(root: string, limits?: Parameters<typeof findPrograms>[1]) {
  return (await findPrograms(root, limits)).map(({ path }) => relative(root, path));
}

test("the workspace's own programs are found, newest first", async () => {
  const root = folderWith({
    ".gitignore": "build/",
    old: elf(),
    "build/deep/new": elf(),
    "build/data": elf(),
    "build/libx.so": elf({ type: 3 }),
    "build/CMakeFiles/3.25.1/CompilerIdC/a.out": elf(),
    ".cache/tool": elf(),
    "node_modules/tool": elf(),
    "venv/pyvenv.cfg": "",
    "venv/bin/python": elf(),
  });
  utimesSync(join(root, "old"), 1, 1);
  chmodSync(join(root, "build/data"), 0o644);
  assert.deepEqual(await namesIn(root), ["build/deep/new", "old"]);
});

test("a linked build folder is searched, and no other link", async () => {
  const root = folderWith({});
  const disk = folderWith({ app: elf() });
  symlinkSync(disk, join(root, "build"));
  symlinkSync(disk, join(root, "sysroot"));
  symlinkSync(disk, join(disk, "build"));
  assert.deepEqual(await namesIn(root), ["build/app"]);
});

test("a search that hits its limit has been through the build folders", async () => {
  const root = folderWith({ "assets/tool": elf(), "build/a/b/app": elf() });
  assert.deepEqual(await namesIn(root, { entries: 5, milliseconds: 60_000 }), ["build/a/b/app"]);
});

test("on Windows a program needs no run bit", () => {
  assert.equal(mayRun("build/app", 0o666, "win32"), true);
  assert.equal(mayRun("build/main.o", 0o666, "win32"), false);
  assert.equal(mayRun("build/app", 0o666, "linux"), false);
});
