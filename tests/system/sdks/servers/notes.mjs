// The same small server for both major versions of the official TypeScript SDK.
import { z } from "zod";

export function notes({ McpServer, ResourceTemplate }) {
  const server = new McpServer({ name: "notes", version: "1.0.0" }, { instructions: "Keeps notes." });
  const annotations = { readOnlyHint: true, openWorldHint: false };
  const text = (value) => ({ type: "text", text: String(value) });
  const contents = (uri) => ({ contents: [{ uri: uri.href, text: "first, second" }] });
  server.registerTool(
    "get_note",
    { description: "Return the note with this title.", inputSchema: z.object({ title: z.string() }), annotations },
    ({ title }) => ({ content: [text(`The note ${title}`)] }),
  );
  server.registerTool(
    "count_notes",
    { description: "Count the notes, up to a limit.", inputSchema: z.object({ limit: z.number().int() }), annotations },
    ({ limit }) => ({ content: [text(Math.min(limit, 3))] }),
  );
  server.registerPrompt("summary", { description: "Summarise the notes." }, () => ({
    messages: [{ role: "user", content: text("Summarise the notes.") }],
  }));
  server.registerResource("index", "notes://index", {}, contents);
  server.registerResource("note", new ResourceTemplate("notes://note/{title}", { list: undefined }), {}, contents);
  return server;
}
