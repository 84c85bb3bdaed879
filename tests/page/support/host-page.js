// The browser's half of the test host: the official bridge, and the frame that it talks to.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
/** @import { CallToolResult } from "@modelcontextprotocol/client" */
/** @import { McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge" */

/** What the specification allows a page that declares no policy. */
const DEFAULT_POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

/**
 * @typedef {object} Opening
 * @property {string} html
 * @property {Record<string, unknown>} input
 * @property {CallToolResult} result
 * @property {McpUiHostContext} context
 * @property {McpUiHostCapabilities} capabilities
 */

/**
 * Set by host.js.
 * @type {{ callTool(params: object): Promise<CallToolResult>, report(kind: string, params: object): Promise<void> }}
 */
const node = /** @type {any} */ (window);

const frame = document.createElement("iframe");
/** @type {AppBridge} */
let bridge;
/** @type {McpUiHostContext} */
let context;
let contentHeight = 0;

/** @param {Opening} opening */
export async function start({ html, input, result, capabilities, ...opening }) {
  context = opening.context;
  const info = { name: "test-host", version: "1.0.0" };
  bridge = new AppBridge(null, info, capabilities, { hostContext: context });
  bridge.oncalltool = (params) => node.callTool(params);
  bridge.onmessage = (params) => node.report("messages", params).then(() => ({}));
  bridge.onupdatemodelcontext = (params) => node.report("contexts", params).then(() => ({}));
  bridge.onsizechange = (params) => {
    contentHeight = params.height ?? contentHeight;
    layOut();
    node.report("sizes", params);
  };
  bridge.onrequestdisplaymode = async (params) => {
    await node.report("modes", params);
    if (context.availableDisplayModes?.includes(params.mode)) {
      const containerDimensions =
        params.mode === "inline" ? opening.context.containerDimensions : { height: innerHeight };
      change({ displayMode: params.mode, containerDimensions });
    }
    return { mode: context.displayMode ?? "inline" };
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    await bridge.sendToolResult(result);
  };

  frame.title = "thinking-partner";
  frame.sandbox.add("allow-scripts");
  frame.style.cssText = "display: block; border: 0";
  document.body.style.margin = "0";
  document.body.append(frame);
  layOut();
  const view = /** @type {Window} */ (frame.contentWindow);
  await bridge.connect(new PostMessageTransport(view, view));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${DEFAULT_POLICY}">`;
  frame.srcdoc = html.replace("<head>", `<head>${policy}`);
}

/** @param {McpUiHostContext} changes */
export function change(changes) {
  context = { ...context, ...changes };
  layOut();
  bridge.setHostContext(context);
}

export function tearDown() {
  return bridge.teardownResource({});
}

/** A fixed dimension is the host's to choose. A flexible height is the page's, up to the limit. */
function layOut() {
  /** @type {{ width?: number, height?: number, maxHeight?: number }} */
  const { width, height, maxHeight = Infinity } = context.containerDimensions ?? {};
  frame.style.width = width ? `${width}px` : "100%";
  frame.style.height = `${height ?? Math.min(contentHeight || 150, maxHeight)}px`;
  document.documentElement.style.colorScheme = context.theme ?? "light";
}
