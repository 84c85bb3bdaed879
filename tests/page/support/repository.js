// A real git repository inside a home.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
/** @import { Home } from "./programs.js" */

export class Repository {
  /**
   * Makes the repository, and runs the home's later commands in it.
   * @param {Home} home
   * @param {string} name
   * @param {string} user
   */
  constructor(home, name, user = "tester") {
    /** @type {Home} */
    this.home = home;
    /** @type {string} */
    this.path = join(home.path, name);
    mkdirSync(this.path);
    home.directory = this.path;
    this.git("init", "--initial-branch", "main");
    this.git("config", "user.name", user);
    this.git("config", "user.email", `${user}@example.invalid`);
    this.commit("README.md", `# ${name}\n`);
  }

  /** @param {...string} args */
  git(...args) {
    return this.home.run("git", ["-C", this.path, ...args]).trim();
  }

  /**
   * @param {string} file
   * @param {string} content
   */
  commit(file, content) {
    mkdirSync(dirname(join(this.path, file)), { recursive: true });
    writeFileSync(join(this.path, file), content);
    this.git("add", file);
    this.git("commit", "--message", `Write ${file}`);
  }
}
