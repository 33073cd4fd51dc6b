import assert from "node:assert/strict";
import { test } from "node:test";

import { attachQuotes, noteArrival } from "../../plugin/lib/quotes.js";

const MAIN = "agent:main:main";

function hooks() {
  const runtime = {};
  return {
    arrive: (ctx) => noteArrival(runtime, { SessionKey: MAIN, ...ctx }),
    write(content, messageId, sessionKey = MAIN) {
      const message = { role: "user", content, __openclaw: { transport: { messageId } } };
      return attachQuotes(runtime, message, sessionKey)?.message.__openclaw.moon;
    },
  };
}

test("a forward marks its own message, once, and never claims the dispatch", () => {
  const { arrive, write } = hooks();
  assert.equal(arrive({ MessageSid: "7", RawBody: "Pay me.", ForwardedFrom: "Bob" }), undefined);

  assert.equal(write("Hello", "6"), undefined);
  assert.equal(write("Pay me.", "7", "agent:main:other"), undefined);
  assert.equal(write("Pay me.", "7").forwardedFrom, "Bob");
  assert.equal(write("Pay me.", "8"), undefined);
});

test("a forward that was queued into another message marks that one", () => {
  const { arrive, write } = hooks();
  arrive({ MessageSid: "7", RawBody: "Pay me.", ForwardedFrom: "Bob" });
  assert.equal(write([{ type: "text", text: "Queued #1\nPay me.\nQueued #2\nWell?" }], "8").forwardedFrom, "Bob");
});

test("a reply carries what it replied to", () => {
  const { arrive, write } = hooks();
  arrive({ MessageSid: "7", RawBody: "yes", ReplyToBody: "Shall I book it?", ReplyToSender: "Moon" });
  assert.deepEqual(write("yes", "7").replyTo, { text: "Shall I book it?", senderLabel: "Moon" });
});
