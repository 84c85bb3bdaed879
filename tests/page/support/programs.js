// Runs the real programs, in a home directory that is thrown away.

import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
/** @import { ProjectRecord } from "./record.js" */

/** @param {string} name A variable that `run` sets. */
export function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; start the tests with tests/page/run`);
  return value;
}

export class Home {
  path = realpathSync(mkdtempSync(join(tmpdir(), "page-")));
  /** Where commands run. */
  directory = this.path;
  env = {
    HOME: this.path,
    THINKING_PARTNER_HOME: join(this.path, "data"),
    PATH: setting("PATH"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
  #pages = 0;

  /** @param {ProjectRecord[]} records What its memory holds. */
  constructor(records) {
    const lines = records.flatMap(({ entries }) => entries.map((entry) => JSON.stringify(entry)));
    if (lines.length === 0) return;
    writeFileSync(join(this.path, "entries.jsonl"), `${lines.join("\n")}\n`);
    this.broker("import", "entries.jsonl");
  }

  /**
   * @param {string} program
   * @param {string[]} args
   */
  run(program, args) {
    const { directory: cwd, env } = this;
    return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
  }

  /** @param {...string} args */
  broker(...args) {
    return this.run(join(setting("PROGRAMS"), "broker"), args);
  }

  /** @param {...string} args */
  json(...args) {
    return JSON.parse(this.broker(...args, "--json"));
  }

  /**
   * Runs `broker view`, and returns the page's address.
   * @param {...string} args
   */
  view(...args) {
    const file = join(this.path, `page-${this.#pages++}.html`);
    this.broker("view", "--out", file, ...args);
    return pathToFileURL(file).href;
  }

  remove() {
    this.broker("stop");
    rmSync(this.path, { recursive: true });
  }
}
