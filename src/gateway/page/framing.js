// Reads a response in one of ClickHouse's framing formats. It needs nothing but `fetch`, in a browser or in Node.
//
//   import { packets } from "http://localhost:8124/framing.js";
//
//   const response = await fetch("http://localhost:8123/?framing_output_format=EventStream", { method: "POST", body });
//   for await (const { kind, value } of packets(response)) console.log(kind, value);

/** The query has failed. `code` is ClickHouse's, or 0 if something else has answered, such as a proxy. */
export class ServerError extends Error {
  name = "ServerError";

  constructor(message, status) {
    super(message.trimEnd());
    this.code = Number(/^Code: (\d+)/.exec(message)?.[1] ?? 0);
    this.status = status;
  }
}

/** The response has ended early, so its rows may not be all, and what became of the query is not known. */
export class CutError extends Error {
  name = "CutError";

  constructor(cause) {
    super("The response was cut short.", { cause });
  }
}

/**
 * Yields each packet of a `fetch` response as `{ kind, value }`. For `data`, `totals` and `extremes` the value is a
 * `Uint8Array`; for `progress`, `log` and `profile_events` it is their JSON, in which numbers are strings.
 * It ends without an error only after a whole response to a query that succeeded. Leaving the loop closes the response.
 */
export async function* packets(response) {
  const type = (response.headers.get("Content-Type") ?? "").toLowerCase();
  const isEventStream = type.startsWith("text/event-stream");
  const isBase64 = type.includes("payload=base64");
  if (!isEventStream && !isBase64 && !type.includes("payload=string")) {
    if (!response.ok) throw new ServerError(await response.text(), response.status);
    await response.body?.cancel();
    throw new TypeError(`Expected a framed response, found "${type}"; set framing_output_format.`);
  }

  const parse = isEventStream ? eventParser(isBase64) : (line) => parseJsonLine(line, isBase64);
  let last;
  let dataPackets = 0;
  let isInsideEvent = false;
  for await (const line of lines(response.body)) {
    isInsideEvent = isEventStream && line.length !== 0;
    const packet = parse(line);
    if (packet?.kind === "exception") throw new ServerError(packet.value, response.status);
    if (!KINDS.includes(packet?.kind)) continue; // Later servers may add kinds.
    if (packet.kind === "data") ++dataPackets;
    yield (last = packet);
  }
  if (isInsideEvent || last?.kind !== "progress" || !endsQuery(last.value, dataPackets, response)) throw new CutError();
}

const PAYLOAD_KINDS = ["data", "totals", "extremes"];
const KINDS = [...PAYLOAD_KINDS, "progress", "log", "profile_events"];
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;

const utf8 = new TextEncoder();
const lenientUtf8 = new TextDecoder();
const strictUtf8 = new TextDecoder("utf-8", { fatal: true });

// Only the last progress has the final counters. But those that are zero are left out, as they may all be after a
// result with no rows. Then only HTTP shows that the body is whole, and a `Response` made of saved bytes cannot.
function endsQuery(progress, dataPackets, response) {
  if (progress.result_rows || progress.result_bytes || progress.memory_usage) return true;
  const headerAndClosingText = 2;
  if (dataPackets > headerAndClosingText) return false;
  return response.type !== "default" || dataPackets === 0 || !progress.read_rows;
}

// Lines stay bytes, since those of JSONEachPacketString need not be UTF-8.
async function* lines(body) {
  if (!body) throw new CutError();
  const reader = body.getReader();
  let pieces = [];
  try {
    for (let chunk; (chunk = await nextChunk(reader)); ) {
      let start = 0;
      for (let end; (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
        const line = concatenate([...pieces, chunk.subarray(start, end)]);
        pieces = [];
        yield line.at(-1) === CARRIAGE_RETURN ? line.subarray(0, -1) : line;
      }
      if (start < chunk.length) pieces.push(chunk.subarray(start));
    }
  } finally {
    reader.cancel().catch(() => {}); // It repeats an error that has been thrown already.
  }
  if (pieces.length !== 0) throw new CutError();
}

// A network error is a TypeError. Any other is the reason for which the caller has aborted.
async function nextChunk(reader) {
  try {
    return (await reader.read()).value;
  } catch (error) {
    throw error instanceof TypeError ? new CutError(error) : error;
  }
}

function concatenate(pieces) {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let size = 0;
  for (const piece of pieces) {
    whole.set(piece, size);
    size += piece.length;
  }
  return whole;
}

// Gives a function that takes each line, and returns a packet for the empty line that ends an event.
function eventParser(isBase64) {
  let kind;
  let data = [];
  return (bytes) => {
    const line = lenientUtf8.decode(bytes);
    if (line.startsWith("event:")) kind = line.slice(6).trim();
    if (line.startsWith("data:")) data.push(line.slice(line[5] === " " ? 6 : 5));
    if (line !== "") return undefined;
    const packet = { kind, value: eventValue(kind, data.join("\n"), isBase64) };
    [kind, data] = [undefined, []];
    return packet;
  };
}

function eventValue(kind, text, isBase64) {
  if (PAYLOAD_KINDS.includes(kind)) return isBase64 ? fromBase64(text) : utf8.encode(text);
  if (kind === "exception") return JSON.parse(text).exception;
  return KINDS.includes(kind) ? JSON.parse(text) : undefined;
}

function parseJsonLine(bytes, isBase64) {
  if (bytes.length === 0) return undefined;
  let text;
  try {
    text = strictUtf8.decode(bytes);
  } catch {
    return parseInvalidUtf8(bytes);
  }
  const object = JSON.parse(text);
  const kind = object.packet;
  if (!PAYLOAD_KINDS.includes(kind)) return { kind, value: object[kind] };
  return { kind, value: isBase64 ? fromBase64(object.data) : utf8.encode(object.data) };
}

// Only a payload can have it. Each byte is parsed as one character, so `\u2028` must first become its three bytes.
function parseInvalidUtf8(bytes) {
  const asBytes = (escapes) => JSON.stringify(toBinaryString(utf8.encode(JSON.parse(`"${escapes}"`)))).slice(1, -1);
  const object = JSON.parse(toBinaryString(bytes).replace(/(?:\\u[0-9a-fA-F]{4})+|\\./g, asBytes));
  return { kind: object.packet, value: fromBinaryString(object.data ?? "") };
}

function fromBase64(text) {
  return Uint8Array.fromBase64 ? Uint8Array.fromBase64(text) : fromBinaryString(atob(text));
}

// A plain loop is many times as fast as `Uint8Array.from` with a callback.
function fromBinaryString(text) {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function toBinaryString(bytes) {
  const mostArguments = 8192;
  let text = "";
  for (let i = 0; i < bytes.length; i += mostArguments) {
    text += String.fromCharCode.apply(null, bytes.subarray(i, i + mostArguments));
  }
  return text;
}
