// A host of MCP Apps, as a chat client is one: it calls `show_memory` on the real server, shows
// the page that the tool names, and relays the page's calls. It records all that the page says.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import {
  RESOURCE_MIME_TYPE,
  getToolUiResourceUri,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { isToolVisibilityAppOnly } from "@modelcontextprotocol/ext-apps/app-bridge";
import { isToolVisibilityModelOnly } from "@modelcontextprotocol/ext-apps/app-bridge";
import { buildSync } from "esbuild";
import { connect } from "./client.js";
/** @import { CallToolRequest, Client, Tool } from "@modelcontextprotocol/client" */
/** @import { McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge" */
/** @import { Frame, Page } from "playwright-core" */
/** @import { Home } from "./programs.js" */

/**
 * What can become of a call. A refused one is answered with an error, and a dropped one never.
 * Neither reaches the server. A lost one does, and then an error comes in place of its answer.
 * @typedef {"refuse" | "drop" | "lose"} Mishap
 */

/**
 * @typedef {object} Showing
 * @property {Record<string, unknown>} [input] The model's arguments to `show_memory`.
 * @property {McpUiHostContext} [context]
 * @property {McpUiHostCapabilities} [capabilities]
 */

/** @type {McpUiHostContext} */
const CONTEXT = {
  theme: "light",
  displayMode: "inline",
  availableDisplayModes: ["inline", "fullscreen"],
  containerDimensions: { maxHeight: 4000 },
};

/** @type {McpUiHostCapabilities} */
const CAPABILITIES = { serverTools: {}, message: { text: {} }, updateModelContext: { text: {} } };

const SCRIPT = buildSync({
  entryPoints: [fileURLToPath(new URL("host-page.js", import.meta.url))],
  bundle: true,
  globalName: "host",
  // The bridge logs every message, and the tests take anything on the console for a fault.
  pure: ["console.debug"],
  minify: true,
  write: false,
}).outputFiles[0].text;

export class Host {
  /**
   * What the page has sent, oldest first.
   * @type {Record<"messages" | "contexts" | "sizes" | "modes", any[]>}
   */
  heard = { messages: [], contexts: [], sizes: [], modes: [] };
  /**
   * The calls that reached the server, each with the size of its answer.
   * @type {(CallToolRequest["params"] & { bytes: number })[]}
   */
  calls = [];
  /** @type {Map<string, Mishap>} */
  #mishaps = new Map();

  /**
   * Connects from no project's directory, as Claude Desktop does.
   * @param {Home} home
   * @param {Page} page
   */
  static async start(home, page) {
    const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } };
    const options = { name: "claude-ai", cwd: home.path, capabilities: { extensions } };
    const client = await connect(home, options);
    return new Host(client, (await client.listTools()).tools, page);
  }

  /**
   * @param {Client} client
   * @param {Tool[]} tools
   * @param {Page} page
   */
  constructor(client, tools, page) {
    this.client = client;
    this.tools = tools;
    this.page = page;
  }

  get modelTools() {
    return this.tools.filter((tool) => !isToolVisibilityAppOnly(tool));
  }

  get pageTools() {
    return this.tools.filter((tool) => !isToolVisibilityModelOnly(tool));
  }

  /**
   * Returns the frame that holds the page.
   * @param {Showing} showing
   */
  async show({ input = {}, context, capabilities = CAPABILITIES } = {}) {
    const tool = this.modelTools.find(({ name }) => name === "show_memory");
    const uri = tool && getToolUiResourceUri(tool);
    assert.ok(uri, "the model is offered show_memory, which names a page");
    const [resource] = (await this.client.readResource({ uri })).contents;
    assert.equal(resource.mimeType, RESOURCE_MIME_TYPE);
    assert.ok("text" in resource && resource.text.includes("<head>"));
    const result = await this.client.callTool({ name: tool.name, arguments: input });
    const html = resource.text;
    this.opening = { html, input, result, context: { ...CONTEXT, ...context }, capabilities };

    await this.page.exposeFunction("callTool", this.#relay.bind(this));
    await this.page.exposeFunction("report", this.#record.bind(this));
    await this.page.setContent('<!doctype html><html lang="en"><title>Host</title><body>');
    await this.page.addScriptTag({ content: SCRIPT });
    await this.page.evaluate(`host.start(${JSON.stringify(this.opening)})`);
    await this.page.frameLocator("iframe").locator("main").waitFor({ state: "attached" });
    return /** @type {Frame} */ (this.page.mainFrame().childFrames()[0]);
  }

  /** @param {McpUiHostContext} changes */
  change(changes) {
    return this.page.evaluate(`host.change(${JSON.stringify(changes)})`);
  }

  tearDown() {
    return this.page.evaluate("host.tearDown()");
  }

  /**
   * Lets a mishap befall the page's next call of a tool.
   * @param {string} tool
   * @param {Mishap} mishap
   */
  spoilNext(tool, mishap) {
    this.#mishaps.set(tool, mishap);
  }

  /** @param {CallToolRequest["params"]} params */
  async #relay(params) {
    const allowed = this.pageTools.some(({ name }) => name === params.name);
    if (!allowed) throw new Error(`A page may not call ${params.name}`);
    const mishap = this.#mishaps.get(params.name);
    this.#mishaps.delete(params.name);
    if (mishap === "refuse") throw new Error("The user did not allow this call");
    if (mishap === "drop") return new Promise(() => {});
    const result = await this.client.callTool({ name: params.name, arguments: params.arguments });
    this.calls.push({ ...params, bytes: Buffer.byteLength(JSON.stringify(result)) });
    if (mishap === "lose") throw new Error("The connection was closed");
    return result;
  }

  /**
   * @param {keyof Host["heard"]} kind
   * @param {object} params
   */
  #record(kind, params) {
    this.heard[kind].push(params);
  }
}
