// Another window's process. It sets up or finds the server, says so, and lives until it is killed.
import { findServer } from "../src/discovery";
import { setUpServer } from "../src/own-server";

const { task, host } = JSON.parse(process.argv[2] ?? "");
process.on("message", () => {});
const work =
  task === "find"
    ? findServer([], host)
    : setUpServer(host, () => {}, new AbortController().signal);
work.then(() => process.send?.("done"));
