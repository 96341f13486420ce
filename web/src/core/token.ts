/** The caller's token. A cookie would go to every port of this host, which other users may own. */
import { Store, stored } from "./store";

const inTab = stored(() => sessionStorage, "token");
const inBrowser = stored(() => localStorage, "token");

/** A link that is opened in a new tab gets the token from the tabs that are open. */
const tabs = new BroadcastChannel("token");
type Message = { kind: "wanted" | "signed out" } | { kind: "given"; secret: string };

function tell(message: Message): void {
  tabs.postMessage(message);
}

class Token extends Store<string | null> {
  /** Why the server turned the last one down. */
  rejection: string | null = null;

  constructor() {
    super(inTab.read() ?? inBrowser.read());
    tabs.onmessage = (event) => this.hear(event.data);
    if (!this.get()) tell({ kind: "wanted" });
  }

  signIn(secret: string, outlastsTab = false): void {
    this.rejection = null;
    inTab.write(secret);
    if (outlastsTab) inBrowser.write(secret);
    this.set(secret);
  }

  signOut(): void {
    tell({ kind: "signed out" });
    inBrowser.write(null);
    this.forget(null);
  }

  reject(secret: string, reason: string): void {
    if (secret === inBrowser.read()) inBrowser.write(null);
    if (secret === this.get()) this.forget(reason);
  }

  private forget(rejection: string | null): void {
    this.rejection = rejection;
    inTab.write(null);
    this.set(null);
  }

  private hear(message: Message): void {
    const secret = this.get();
    if (message.kind === "wanted" && secret) tell({ kind: "given", secret });
    if (message.kind === "given" && !secret) this.signIn(message.secret);
    if (message.kind === "signed out") this.forget(null);
  }
}

export const token = new Token();
