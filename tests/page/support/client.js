// The official MCP client, over stdio to the real server.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { setting } from "./programs.js";
/** @import { ClientCapabilities } from "@modelcontextprotocol/client" */
/** @import { Home } from "./programs.js" */

/**
 * @param {Home} home
 * @param {{ name: string, cwd: string, capabilities?: ClientCapabilities }} options
 */
export async function connect(home, { name, cwd, capabilities = {} }) {
  const client = new Client({ name, version: "1.0.0" }, { capabilities });
  const command = join(setting("PROGRAMS"), "thinking-partner");
  await client.connect(new StdioClientTransport({ command, cwd, env: home.env }));
  return client;
}

/**
 * Calls a tool as a model would, and returns the object that it answers with.
 * @param {Client} client
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
export async function call(client, name, args) {
  const { content, isError } = await client.callTool({ name, arguments: args });
  if (isError || content[0].type !== "text") throw new Error(JSON.stringify(content));
  return JSON.parse(content[0].text);
}
