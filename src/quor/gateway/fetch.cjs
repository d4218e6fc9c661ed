// Loaded into every Node program in a sandbox, because Node's own fetch ignores the proxy variables.
// It does nothing until the first fetch, and leaves a dispatcher that the program chose itself alone.
"use strict";

const DISPATCHER = Symbol.for("undici.globalDispatcher.1");
const direct = globalThis.fetch;

function connect({ hostname, port, protocol }, done) {
  const secure = protocol === "https:";
  const host = hostname.replace(/^\[|\]$/g, "");
  const target = `${host.includes(":") ? `[${host}]` : host}:${port || (secure ? 443 : 80)}`;
  const proxy = new URL(process.env.HTTPS_PROXY);
  require("node:http")
    .request({ host: proxy.hostname, port: proxy.port, method: "CONNECT", path: target, headers: { host: target } })
    .on("error", done)
    .on("connect", (response, socket) => {
      if (response.statusCode !== 200) {
        socket.destroy();
        return done(new Error(response.statusMessage));
      }
      if (!secure) return done(null, socket);
      const servername = require("node:net").isIP(host) ? undefined : host;
      const tunnel = require("node:tls").connect({ socket, host, servername, ALPNProtocols: ["http/1.1"] });
      tunnel.once("error", done).once("secureConnect", () => done(null, tunnel.off("error", done)));
    })
    .end();
}

if (direct && process.env.HTTPS_PROXY) {
  let agent;
  globalThis.fetch = function fetch(input, options) {
    void Response; // loads the library, which then sets its default dispatcher
    const Agent = globalThis[DISPATCHER].constructor;
    if (Agent.name !== "Agent") return direct(input, options);
    agent ??= new Agent({ connect });
    return direct(input, { dispatcher: agent, ...options });
  };
}
