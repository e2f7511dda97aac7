import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { readSshHosts } from "../../src/sshHosts";
import { folderWith } from "./scratch";

function hostsOf(config: string, others: Record<string, string> = {}) {
  const home = folderWith({ "elsewhere/config": config, ...others });
  return readSshHosts(join(home, "elsewhere/config"), home);
}

async function aliasesOf(config: string, others?: Record<string, string>) {
  return (await hostsOf(config, others)).map(({ alias }) => alias);
}

test("Host lines are read in every spelling", async () => {
  const config = `\uFEFFHost a b\r\n  hOsT=c\r\nHOST = "d" 'e'\nHost\tf # g\n#Host h\nHost a i#j`;
  assert.deepEqual(await aliasesOf(config), ["a", "b", "c", "d", "e", "f", "i#j"]);
});

test("patterns, negations and other keywords are not hosts", async () => {
  const config = `Host * orin-? !nano "" xavier\nHostName x\nHostKeyAlias y\nMatch host z\nHost`;
  assert.deepEqual(await aliasesOf(config), ["xavier"]);
});

test("a host takes the first user and address of its own blocks", async () => {
  const config =
    "User top\nHost a\nUser one\nMatch all\nHostName no\nHost a\nUser two\nHostName yes";
  assert.deepEqual(await hostsOf(config), [{ alias: "a", user: "one", hostName: "yes" }]);
});

test("Include starts in ~/.ssh, and takes wildcards, quotes and ~", async () => {
  const aliases = await aliasesOf(`Host a\nInclude *.d/[!x]?.conf "~/my hosts" missing\nHost z`, {
    ".ssh/lab.d/20.conf": "Host c",
    ".ssh/lab.d/10.conf": "Host b",
    ".ssh/lab.d/x0.conf": "Host excluded",
    ".ssh/lab.d/.0.conf": "Host hidden",
    ".ssh/lab.d/30-conf": "Host unmatched",
    "my hosts": "Host d",
  });
  assert.deepEqual(aliases, ["a", "b", "c", "d", "z"]);
});

test("cycles, folders and broken patterns in an Include do no harm", async () => {
  const others = { ".ssh/loop": "Host a\nInclude loop ~/elsewhere/config" };
  assert.deepEqual(await aliasesOf("Include loop ~ [\nHost b", others), ["a", "b"]);
});

test("a missing configuration has no hosts", async () => {
  const home = folderWith({});
  assert.deepEqual(await readSshHosts(join(home, "config"), home), []);
});
