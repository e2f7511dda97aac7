import type { SecretStorage } from "vscode";

/** `null` records that the user never wants this account's password saved. */
type Entry = string | null;

const key = "passwords";

/**
 * Passwords and passphrases by account. They share one secret, because the secret storage of older
 * VS Code releases cannot list its keys, and so could not forget them all.
 */
export class SavedPasswords {
  constructor(private readonly secrets: Pick<SecretStorage, "get" | "store" | "delete">) {}

  async get(account: string): Promise<Entry | undefined> {
    return (await this.load()).get(account);
  }

  async set(account: string, entry: Entry): Promise<void> {
    await this.store((await this.load()).set(account, entry));
  }

  async forget(account: string): Promise<void> {
    const entries = await this.load();
    if (entries.delete(account)) await this.store(entries);
  }

  async forgetAll(): Promise<void> {
    await this.secrets.delete(key);
  }

  private async load(): Promise<Map<string, Entry>> {
    try {
      return new Map(JSON.parse((await this.secrets.get(key)) ?? "[]") as [string, Entry][]);
    } catch {
      return new Map(); // A locked keyring must not stop a login. The error may quote a secret.
    }
  }

  private async store(entries: Map<string, Entry>): Promise<void> {
    await this.secrets.store(key, JSON.stringify([...entries]));
  }
}
