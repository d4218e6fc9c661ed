import type { Terminal } from "@xterm/xterm";
import { noticeLogout } from "@/api/cache";
import { closeTerminal, createTerminal, listTerminals, socketUrl, type TerminalPlace } from "./places";

/** `refused` says that no shell could be had, as against one having ended. */
export type Status = { state: "connecting" | "live" | "down"; message?: string; refused?: boolean };

const GONE =
  "This shell is gone, and so is whatever it was running. Its sandbox may have stopped or restarted.";
const DROPPED = "The connection dropped. Check that Quor and the sandbox are running.";
const REPLACED = "This is a new shell. The old one is gone, and what it was running was not resumed.";

type Listeners = { onStatus: (status: Status) => void; onCreated: (id: string) => void };

/** Joins a screen to a shell on the server. The protocol is described in routes/terminals.py. */
export class Connection {
  private socket?: WebSocket;
  private disposed = false;
  /** Keys typed while it connects. */
  private early: Uint8Array[] | null = [];

  constructor(
    private readonly screen: Terminal,
    private readonly place: TerminalPlace,
    private id: string | null,
    private readonly listeners: Listeners,
  ) {
    screen.onData((text) => this.type(new TextEncoder().encode(text)));
    screen.onBinary((text) => this.type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    screen.onResize(() => this.tell({ type: "resize", ...this.size }));
  }

  /** A shell that has gone is replaced only on request. */
  async connect({ replace }: { replace: boolean }) {
    this.report({ state: "connecting" });
    try {
      const gone = await this.isGone();
      if (gone && !replace) return this.report({ state: "down", message: GONE });
      if (gone || !this.id) {
        this.id = await createTerminal(this.place, this.size);
        if (this.disposed) return await closeTerminal(this.place, this.id);
        this.listeners.onCreated(this.id);
      }
      if (!this.disposed) this.attach(this.id, gone ? REPLACED : undefined);
    } catch (error) {
      noticeLogout(error);
      this.report({ state: "down", message: (error as Error).message, refused: true });
    }
  }

  dispose() {
    this.disposed = true;
    this.socket?.close();
  }

  private get size() {
    return { rows: this.screen.rows, columns: this.screen.cols };
  }

  private async isGone() {
    return this.id !== null && !(await listTerminals(this.place)).includes(this.id);
  }

  private attach(id: string, message?: string) {
    const socket = new WebSocket(socketUrl(this.place, id));
    let ending: string | undefined;
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.screen.reset();
      this.tell({ type: "resize", ...this.size });
      for (const keys of this.early ?? []) socket.send(keys);
      this.report({ state: "live", message });
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") ending = JSON.parse(data).reason;
      else this.screen.write(new Uint8Array(data), () => this.tell({ type: "ack", bytes: data.byteLength }));
    };
    socket.onclose = async ({ reason }) => {
      if (this.disposed) return;
      const told = ending ?? reason;
      this.report({ state: "down", message: told || DROPPED });
      const gone = !ending && (await this.isGone().catch(noticeLogout));
      if (gone && !told && !this.early && this.socket === socket)
        this.report({ state: "down", message: GONE });
    };
  }

  private report(status: Status) {
    this.early = status.state === "connecting" ? [] : null;
    if (!this.disposed) this.listeners.onStatus(status);
  }

  private type(keys: Uint8Array) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(keys);
    else this.early?.push(keys);
  }

  private tell(control: object) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(control));
  }
}
