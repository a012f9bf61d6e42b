// node ts1.mjs [http|sse PORT]
import * as sdk from "@modelcontextprotocol/sdk/server/mcp.js";
import { notes } from "./notes.mjs";

const [transport, port] = process.argv.slice(2);
if (transport) {
  const { createMcpExpressApp } = await import("@modelcontextprotocol/sdk/server/express.js");
  const app = createMcpExpressApp();
  if (transport === "http") {
    const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
    app.post("/mcp", async (request, response) => {
      const stateless = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await notes(sdk).connect(stateless);
      await stateless.handleRequest(request, response, request.body);
    });
  } else {
    const { SSEServerTransport } = await import("@modelcontextprotocol/sdk/server/sse.js");
    const streams = {};
    app.get("/sse", async (request, response) => {
      const stream = new SSEServerTransport("/messages", response);
      streams[stream.sessionId] = stream;
      await notes(sdk).connect(stream);
    });
    app.post("/messages", (request, response) =>
      streams[request.query.sessionId].handlePostMessage(request, response, request.body),
    );
  }
  app.listen(Number(port), "127.0.0.1");
} else {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  await notes(sdk).connect(new StdioServerTransport());
}
