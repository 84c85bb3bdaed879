// A second home that shares a project with the first, through a real git remote.

import { join } from "node:path";
import { Home } from "./programs.js";
import { Repository } from "./repository.js";

export const TEAMMATE = { person: "teammate-1", text: "Release on the first Monday of a month" };

/**
 * Has a teammate add a decision to the project of the home's directory, and returns its id.
 * @param {Home} home
 * @returns {string}
 */
export function teammateDecides(home) {
  const remote = join(home.path, "team.git");
  home.run("git", ["init", "--bare", remote]);
  home.broker("share", "--remote", remote, "--yes");
  const theirs = new Home([]);
  try {
    new Repository(theirs, "fieldnotes", TEAMMATE.person);
    theirs.broker("share", "--remote", remote, "--as", "fieldnotes", "--yes");
    theirs.broker("add", "decision", TEAMMATE.text);
    theirs.broker("sync");
  } finally {
    theirs.remove();
  }
  home.broker("sync");
  return home.json("search", TEAMMATE.text).entries[0].id;
}
