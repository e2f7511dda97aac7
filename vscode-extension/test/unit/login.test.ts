import assert from "node:assert/strict";
import { test } from "node:test";

import { Login, type Dialogs, type Prompt } from "../../src/login";
import { SavedPasswords } from "../../src/savedPasswords";

const account = "me@orin:22";
const password: Prompt = { id: 1, kind: "password", message: "?", secret: true, account };

function emptyStorage(): SavedPasswords {
  const secrets = new Map<string, string>();
  return new SavedPasswords({
    get: (key) => Promise.resolve(secrets.get(key)),
    store: (key, value) => Promise.resolve(void secrets.set(key, value)),
    delete: (key) => Promise.resolve(void secrets.delete(key)),
  });
}

/** A login whose user types `answers` in turn. `shown` lists the dialogs that they saw. */
function loginWith(saved: SavedPasswords, answers: string[], choice?: "save" | "never") {
  const shown: string[] = [];
  function show<Result>(dialog: string, result: Result): Promise<Result> {
    shown.push(dialog);
    return Promise.resolve(result);
  }
  const dialogs: Dialogs = {
    trustHostKey: () => show("hostKey", answers.shift() === "trust"),
    ask: (_message, hidden) => show(hidden ? "hidden" : "plain", answers.shift()),
    offerToSave: () => show("offer", choice),
  };
  return { login: new Login(dialogs, saved), shown };
}

test("a host key is trusted only if the user says so", async () => {
  const { login } = loginWith(emptyStorage(), ["trust"]);
  assert.equal(await login.answer({ id: 1, kind: "hostKey", message: "?" }), "yes");
  assert.equal(await login.answer({ id: 2, kind: "hostKey", message: "?" }), undefined);
});

for (const kind of ["password", "passphrase"]) {
  test(`the accepted ${kind} is saved, and then used without asking`, async () => {
    const saved = emptyStorage();
    const { login, shown } = loginWith(saved, ["wrong", "right"], "save");
    assert.equal(await login.answer({ ...password, kind }), "wrong");
    assert.equal(await login.answer({ ...password, kind, retry: true }), "right");
    assert.equal(await saved.get(account), undefined);
    await login.offerToSave();
    assert.equal(await login.answer({ ...password, kind }), "right");
    await login.offerToSave();
    assert.deepEqual(shown, ["hidden", "hidden", "offer"]);
  });
}

test("nothing is saved if the offer is ignored", async () => {
  const saved = emptyStorage();
  const { login } = loginWith(saved, ["right"]);
  await login.answer(password);
  await login.offerToSave();
  assert.equal(await saved.get(account), undefined);
});

test("a refused password is not offered after the user gives up on it", async () => {
  const { login, shown } = loginWith(emptyStorage(), ["wrong"], "save");
  await login.answer(password);
  assert.equal(await login.answer({ ...password, retry: true }), undefined);
  await login.offerToSave();
  assert.deepEqual(shown, ["hidden", "hidden"]);
});

test("a saved password that is refused is dropped, and the others stay", async () => {
  const saved = emptyStorage();
  await saved.set(account, "old");
  await saved.set("other", "kept");
  assert.equal(await loginWith(saved, ["new"]).login.answer({ ...password, retry: true }), "new");
  assert.equal(await saved.get(account), undefined);
  assert.equal(await saved.get("other"), "kept");
});

test("never means no more offers, until all is forgotten", async () => {
  const saved = emptyStorage();
  async function logIn() {
    const { login, shown } = loginWith(saved, ["right"], "never");
    await login.answer(password);
    await login.offerToSave();
    return shown;
  }
  assert.deepEqual(await logIn(), ["hidden", "offer"]);
  assert.deepEqual(await logIn(), ["hidden"]);
  await saved.forgetAll();
  assert.deepEqual(await logIn(), ["hidden", "offer"]);
});

test("other questions, known or not, never touch saved passwords", async () => {
  const saved = emptyStorage();
  await saved.set(account, "kept");
  const { login, shown } = loginWith(saved, ["123", "456"], "save");
  assert.equal(await login.answer({ ...password, kind: "question" }), "123");
  assert.equal(await login.answer({ ...password, kind: "new", secret: false, retry: true }), "456");
  await login.offerToSave();
  assert.deepEqual(shown, ["hidden", "plain"]);
  assert.equal(await saved.get(account), "kept");
});

test("with a locked keyring, the user is asked", async () => {
  const locked = () => Promise.reject(new Error("locked"));
  const saved = new SavedPasswords({ get: locked, store: locked, delete: locked });
  assert.equal(await loginWith(saved, ["typed"]).login.answer(password), "typed");
});
