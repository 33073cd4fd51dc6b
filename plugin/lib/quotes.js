// Whose words a message carries. The host tells the model of a forward or a reply for that turn alone, and
// stores bare text. So we note both on arrival, and attach them as the message enters the host's transcript:
// from there they reach the engine by every route, backfill included.

/** Arrivals that wait for their turn. Few do at once. */
const MAX_WAITING = 200;
/** The engine keeps less still; this only bounds what the transcript gains. */
const MAX_QUOTE_CHARS = 1_000;

/** @param {import("./runtime.js").Runtime} runtime */
export function noteArrival(runtime, ctx) {
  const { ForwardedFrom: forwardedFrom, ReplyToBody: quote } = ctx;
  if (!forwardedFrom && !quote) return;
  const replyTo = quote && { text: quote.slice(0, MAX_QUOTE_CHARS), senderLabel: ctx.ReplyToSender };
  const arrival = { sessionKey: ctx.SessionKey, id: ctx.MessageSid, body: ctx.RawBody, forwardedFrom, replyTo };
  runtime.arrivals = [...(runtime.arrivals ?? []), arrival].slice(-MAX_WAITING);
}

/** Gives what `before_message_write` should answer: the message with its origin, or nothing. */
export function attachQuotes(runtime, message, sessionKey) {
  if (message.role !== "user") return undefined;
  const waiting = (runtime.arrivals ?? []).filter((arrival) => arrival.sessionKey === sessionKey);
  const parts = waiting.filter((arrival) => isPartOf(arrival, message));
  if (parts.length === 0) return undefined;
  const moon = {
    forwardedFrom: parts.find((part) => part.forwardedFrom)?.forwardedFrom,
    replyTo: parts.findLast((part) => part.replyTo)?.replyTo,
  };
  runtime.arrivals = runtime.arrivals.filter((each) => !parts.includes(each));
  return { message: { ...message, __openclaw: { ...message.__openclaw, moon } } };
}

/** Messages that queue behind a busy agent may become one, which has at most one of their ids. */
function isPartOf({ id, body, forwardedFrom }, { content, __openclaw: facts }) {
  if (id && id === facts?.transport?.messageId) return true;
  const text = Array.isArray(content) ? content.map((block) => block.text ?? "").join("\n") : content;
  return Boolean(forwardedFrom && body && text?.includes(body));
}
