// The client that shows the live page. It speaks MCP Apps: JSON-RPC through `postMessage`.

const PROTOCOL_VERSION = "2026-01-26";
/** After this a call counts as lost. Repeating it is harmless. */
const PATIENCE_MS = 15_000;
const METHOD_NOT_FOUND = -32601;

/**
 * @typedef {object} HostContext
 * @property {"light" | "dark"} [theme]
 * @property {{ variables?: Record<string, string | undefined> }} [styles]
 * @property {{ height?: number, maxHeight?: number }} [containerDimensions]
 * @property {string} [displayMode]
 * @property {string[]} [availableDisplayModes]
 */

export const host = {
  /** @type {{ serverTools?: object, message?: object, updateModelContext?: object }} */
  offers: {},
  /** @type {HostContext} */
  context: {},
  hasClosedPage: false,
};

/** @type {Map<number, (reply: { result?: unknown, error?: { message: string } }) => void>} */
const awaitedReplies = new Map();
let lastRequest = 0;

/**
 * @param {{ context: () => void, result: (result: any) => void }} on
 */
export async function connectToHost(on) {
  addEventListener("message", ({ source: sender, data: message }) => {
    if (sender !== parent || message?.jsonrpc !== "2.0") return;
    const { id, method, params } = message;
    if (!method) {
      awaitedReplies.get(id)?.(message);
    } else if (method === "ui/notifications/host-context-changed") {
      Object.assign(host.context, params);
      on.context();
    } else if (method === "ui/notifications/tool-result") {
      on.result(params);
    } else if (method === "ping" || method === "ui/resource-teardown") {
      host.hasClosedPage ||= method !== "ping";
      post({ id, result: {} });
    } else if (id !== undefined) {
      post({ id, error: { code: METHOD_NOT_FOUND, message: "This page has no such method." } });
    }
  });
  const { hostCapabilities, hostContext } = await askHost("ui/initialize", {
    appInfo: { name: "thinking-partner", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
    protocolVersion: PROTOCOL_VERSION,
  });
  Object.assign(host, { offers: hostCapabilities ?? {}, context: hostContext ?? {} });
  notifyHost("ui/notifications/initialized", {});
  on.context();
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
export function askHost(method, params) {
  const id = ++lastRequest;
  return new Promise((resolve, reject) => {
    const lost = setTimeout(() => {
      awaitedReplies.delete(id);
      reject(new Error("The client did not answer. It is safe to try again."));
    }, PATIENCE_MS);
    awaitedReplies.set(id, ({ result, error }) => {
      clearTimeout(lost);
      awaitedReplies.delete(id);
      if (error) reject(new Error(`The client refused: ${error.message}`));
      else resolve(result);
    });
    post({ id, method, params });
  });
}

/**
 * @param {string} method
 * @param {object} params
 */
export function notifyHost(method, params) {
  post({ method, params });
}

/**
 * @param {string} name
 * @param {object} given
 */
export async function callTool(name, given) {
  if (!host.offers.serverTools) {
    throw new Error("This client lets no page call tools. Run “broker view” in a terminal.");
  }
  return toolAnswer(await askHost("tools/call", { name, arguments: given }));
}

/**
 * The JSON of a tool's result. A refusal is thrown.
 * @param {{ isError?: boolean, content?: { text?: string }[] }} result
 */
export function toolAnswer({ isError, content }) {
  const text = content?.find((block) => block.text)?.text ?? "";
  if (isError) throw new Error(text.replace(/^Error: /, ""));
  return JSON.parse(text);
}

/** @param {string} text */
export function textBlocks(text) {
  return [{ type: "text", text }];
}

/** @param {object} message */
function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}
