// Whatever comes from the server enters the page as text nodes, never as markup.
"use strict";

const FORMAT = "TSVWithNamesAndTypes"; // Its values are already text, so no number loses a digit.
const MAX_ROWS = 1000;
const MAX_LOG_LINES = 500;
const MAX_POINTS = 200;

const $ = (id) => document.getElementById(id);
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const count = new Intl.NumberFormat("en").format;
const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function unescapeField(field) {
  const controls = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", 0: "\0" };
  return field.replace(/\\(.)/gs, (_, letter) => controls[letter] ?? letter);
}

class Chart {
  constructor(figure, format) {
    Object.assign(this, { label: figure.querySelector("b"), line: figure.querySelector("polyline"), format });
    this.values = [];
    this.draw();
  }

  add(value) {
    this.values = [...this.values.slice(1 - MAX_POINTS), value];
    this.draw();
  }

  draw() {
    const top = Math.max(1, ...this.values);
    const steps = Math.max(1, this.values.length - 1);
    this.line.setAttribute("points", this.values.map((value, i) => `${i / steps},${1 - value / top}`).join(" "));
    this.label.textContent = this.values.length ? this.format(this.values.at(-1)) : "";
  }
}

class Table {
  decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  names;
  types;
  rows = 0;

  constructor() {
    for (const id of ["head", "rows", "more"]) $(id).replaceChildren();
  }

  // A packet holds whole lines. The totals and extremes start with an empty one.
  add(kind, base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const lines = this.decoder.decode(bytes).split("\n");
    for (const line of lines.slice(kind === "data" ? 0 : 1, -1)) {
      if (!this.names) this.names = line.split("\t").map(unescapeField);
      else if (!this.types) this.addHead(line.split("\t").map(unescapeField));
      else if (kind !== "data" || ++this.rows <= MAX_ROWS) this.addRow(kind, line.split("\t"));
    }
    if (this.rows > MAX_ROWS) $("more").textContent = `The first ${count(MAX_ROWS)} of ${count(this.rows)} rows.`;
  }

  alignment(column) {
    return /^(Nullable\()?(U?Int\d|B?Float|Decimal)/.test(this.types[column]) ? "number" : "";
  }

  addHead(types) {
    this.types = types;
    const cells = this.names.map((name, i) => element("th", this.alignment(i), name, element("small", "", types[i])));
    $("head").append(element("tr", "", ...cells));
  }

  addRow(kind, fields) {
    const cells = fields.map((field, i) => {
      if (field === "\\N") return element("td", `null ${this.alignment(i)}`, "NULL");
      // The strings inside these are quoted, and keep their escapes.
      const nested = /^(Array|Tuple|Map|Nested)\(/.test(this.types[i]);
      return element("td", this.alignment(i), nested ? field : unescapeField(field));
    });
    $("rows").append(Object.assign(element("tr", kind, ...cells), { title: kind === "data" ? "" : kind }));
  }
}

class Run {
  table = new Table();
  speed = new Chart($("speed"), compact);
  memory = new Chart($("memory"), mebibytes);
  start = performance.now();
  sample = { rows: 0, seconds: 0 };
  lastKind;

  constructor() {
    for (const id of ["error", "log"]) $(id).replaceChildren();
    $("progress").removeAttribute("value");
    this.show("Running");
  }

  seconds() {
    return (performance.now() - this.start) / 1000;
  }

  show(state) {
    const counts = `${count(this.table.rows)} rows, ${compact(this.sample.rows)} read`;
    $("status").textContent = `${state}: ${counts}, ${this.seconds().toFixed(2)} s`;
  }

  receive(kind, body) {
    this.lastKind = kind;
    if (["data", "totals", "extremes"].includes(kind)) this.table.add(kind, body);
    if (kind === "progress") this.onProgress(JSON.parse(body));
    if (kind === "profile_events") this.onEvents(JSON.parse(body));
    if (kind === "log") this.onLog(JSON.parse(body));
    if (kind === "exception") throw new Error(JSON.parse(body).exception);
    this.show("Running");
  }

  onProgress({ read_rows = 0, total_rows_to_read = 0, elapsed_ns }) {
    const now = { rows: Number(read_rows), seconds: elapsed_ns ? elapsed_ns / 1e9 : this.seconds() };
    const seconds = now.seconds - this.sample.seconds;
    if (seconds > 0) this.speed.add((now.rows - this.sample.rows) / seconds);
    if (total_rows_to_read > 0) $("progress").value = now.rows / total_rows_to_read;
    this.sample = now;
  }

  onEvents(events) {
    const hosts = events.filter((event) => event.name === "MemoryTrackerUsage" && event.thread_id === "0");
    if (hosts.length) this.memory.add(hosts.reduce((sum, event) => sum + Number(event.value), 0));
  }

  onLog({ event_time, priority, source, text }) {
    const log = $("log");
    log.append(`${event_time.slice(11, 23)} ${priority} ${source}: ${text}\n`);
    if (log.childNodes.length > MAX_LOG_LINES) log.firstChild.remove();
  }
}

// An EventSource could send no POST, and no password except in its URL. So this reads the same events with fetch.
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    rest += piece.value;
    if (!piece.value.includes("\n")) continue;
    const whole = rest.split("\n\n");
    rest = whole.pop();
    for (const event of whole) yield event.match(/^event: (\w+)\ndata: (.*)$/s).slice(1);
  }
}

function request(signal) {
  const parameters = new URLSearchParams({ framing_output_format: "EventStream" });
  if ($("level").value !== "none") parameters.set("send_logs_level", $("level").value);
  if ($("database").value) parameters.set("database", $("database").value);
  const login = new TextEncoder().encode(`${$("user").value}:${$("password").value}`);
  const headers = { Authorization: `Basic ${btoa(String.fromCharCode(...login))}`, "X-ClickHouse-Format": FORMAT };
  return fetch(`./?${parameters}`, { method: "POST", body: $("sql").value, headers, signal });
}

async function runQuery() {
  const run = new Run();
  const abort = new AbortController();
  $("cancel").onclick = () => abort.abort(); // The gateway cancels a query whose client leaves.
  [$("run").disabled, $("cancel").disabled] = [true, false];
  try {
    const response = await request(abort.signal);
    if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) throw new Error(await response.text());
    for await (const [kind, body] of events(response)) run.receive(kind, body);
    if (run.lastKind !== "progress") throw new Error("The response was cut short.");
    $("progress").value = 1;
    run.show("Done");
  } catch (error) {
    if (!abort.signal.aborted) $("error").textContent = error.message;
    $("progress").value = Math.max(0, $("progress").position);
    run.show(abort.signal.aborted ? "Cancelled" : "Failed");
  }
  [$("run").disabled, $("cancel").disabled] = [false, true];
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  runQuery();
};
$("sql").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("run").click();
};
