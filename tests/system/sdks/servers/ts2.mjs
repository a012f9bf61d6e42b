// node ts2.mjs [http PORT]
import { createServer } from "node:http";
import * as sdk from "@modelcontextprotocol/server";
import { notes } from "./notes.mjs";

const [transport, port] = process.argv.slice(2);
if (transport) {
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  createServer(toNodeHandler(sdk.createMcpHandler(() => notes(sdk)))).listen(Number(port), "127.0.0.1");
} else {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => notes(sdk));
}
