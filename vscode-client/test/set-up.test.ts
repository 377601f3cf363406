import assert from "node:assert/strict";
import { test } from "node:test";
import { type Editor, SetUp } from "../src/set-up";

function windowWith(status: Awaited<ReturnType<Editor["serverStatus"]>>, succeeds = true) {
  const done: string[] = [];
  const setUp = new SetUp({
    async build() {
      done.push("build");
      await new Promise(setImmediate);
      return succeeds;
    },
    async restart() {
      await new Promise(setImmediate);
      done.push("restart");
    },
    removeUnused: () => done.push("remove"),
    serverStatus: async () => status,
    inform: (message) => done.push(message),
  });
  return { setUp, done };
}

test("the old server is removed only after the new one has started", async () => {
  const { setUp, done } = windowWith("running");
  await setUp.run();
  assert.deepEqual(done, ["build", "restart", "remove"]);
});

test("a failed set-up leaves the server running, and can be tried again", async () => {
  const { setUp, done } = windowWith("running", false);
  await setUp.run();
  await setUp.run();
  assert.deepEqual(done, ["build", "build"]);
});

test("a window runs one set-up at a time", async () => {
  const { setUp, done } = windowWith("missing");
  await Promise.all([setUp.run(), setUp.run(), setUp.answerOffer("try again")]);
  const refusal = "The tfls server is being set up already.";
  assert.deepEqual(done, ["build", refusal, refusal, "restart", "remove"]);
});

for (const [status, answer, expected] of [
  ["missing", "set up", ["build", "restart", "remove"]],
  ["missing", "try again", ["restart"]],
  ["stopped", "set up", ["restart"]],
  ["running", "set up", ["The tfls server is running already."]],
  ["running", "try again", ["The tfls server is running already."]],
] as const) {
  test(`the offer is answered with "${answer}" when the server is ${status}`, async () => {
    const { setUp, done } = windowWith(status);
    await setUp.answerOffer(answer);
    assert.deepEqual(done, expected);
  });
}
