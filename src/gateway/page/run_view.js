// How one query looks while it runs, and after: its state and clock, its charts, its log and its rows.

import { $, counted, element } from "./dom.js";
import { ResultTable } from "./result_table.js";

const MAX_LOG_LINES = 500;
const MAX_POINTS = 200;
const REDRAW_MS = 100;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

class Chart {
  #values = [];

  constructor(figure, format) {
    Object.assign(this, { figure, format });
    this.draw();
  }

  add(value) {
    this.#values = [...this.#values.slice(1 - MAX_POINTS), value];
  }

  draw() {
    const values = this.#values;
    this.figure.hidden = values.length < 3 || !values.some((value) => value > 0); // Fewer points show no course.
    if (this.figure.hidden) return;
    const top = Math.max(...values);
    const points = values.map((value, i) => `${i / (values.length - 1)},${1 - value / top}`);
    this.figure.querySelector("polyline").setAttribute("points", points.join(" "));
    this.figure.querySelector("b").textContent = this.format(values.at(-1));
  }
}

class Log {
  #waiting = [];

  constructor() {
    $("log").replaceChildren();
  }

  add({ event_time, priority, source, text }) {
    this.#waiting.push(`${event_time.slice(11, 23)} ${priority} ${source}: ${text}\n`);
  }

  /** It follows new lines, unless its reader has scrolled back. */
  draw() {
    if (this.#waiting.length === 0) return;
    const log = $("log");
    const follows = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    log.append(...this.#waiting.splice(0).slice(-MAX_LOG_LINES));
    while (log.childNodes.length > MAX_LOG_LINES) log.firstChild.remove();
    if (follows) log.scrollTop = log.scrollHeight;
  }
}

export class RunView {
  table;
  progress = {};
  #speed = new Chart($("speed"), compact);
  #memory = new Chart($("memory"), mebibytes);
  #log = new Log();
  #start = performance.now();
  #sample = { rows: 0, seconds: 0 };
  #timer = setInterval(() => this.#draw(), REDRAW_MS);

  /** A download has no table of its own, and leaves the last one in place. */
  constructor({ hasTable }) {
    if (hasTable) this.table = new ResultTable();
    for (const id of ["error", "notes"]) $(id).replaceChildren();
    $("progress").removeAttribute("value");
    this.explainEmptyLog($("level").value === "none" ? "The log is turned off." : "The server has sent no log.");
    this.setState("Running");
  }

  explainEmptyLog(text) {
    $("log").dataset.empty = text;
  }

  setState(state) {
    $("state").textContent = document.body.dataset.state = state;
    this.#draw();
  }

  /** Returns the note's element. */
  note(className, ...children) {
    return $("notes").appendChild(element("p", className, ...children));
  }

  receive({ kind, value }) {
    if (kind === "progress") this.#onProgress(value);
    else if (kind === "profile_events") this.#onEvents(value);
    else if (kind === "log") this.#log.add(value);
    else this.table.add(kind, value);
  }

  end(state, error = "") {
    clearInterval(this.#timer);
    $("error").textContent = error;
    $("progress").value = state === "Done" ? 1 : Math.max(0, $("progress").position);
    this.setState(state);
  }

  #seconds() {
    return (performance.now() - this.#start) / 1000;
  }

  #draw() {
    const isDone = document.body.dataset.state === "Done";
    const [read, written] = [Number(this.progress.read_rows ?? 0), Number(this.progress.written_rows ?? 0)];
    const counts = [
      this.table?.columns && counted(this.table.rows, "row") + (isDone ? "" : " so far"),
      written && counted(written, "row") + (isDone ? " written" : " written so far"),
      read && read !== written && `${compact(read)} read`,
      `${this.#seconds().toFixed(2)} s`,
    ];
    $("counts").textContent = counts.filter(Boolean).join(", ");
    for (const part of [this.#speed, this.#memory, this.#log]) part.draw();
  }

  #onProgress(progress) {
    const { read_rows = 0, total_rows_to_read = 0, elapsed_ns } = (this.progress = progress);
    const now = { rows: Number(read_rows), seconds: elapsed_ns ? elapsed_ns / 1e9 : this.#seconds() };
    if (total_rows_to_read > 0) $("progress").value = now.rows / total_rows_to_read;
    const seconds = now.seconds - this.#sample.seconds;
    if (seconds < 0.05) return; // The last packet can follow another at once, and would show a speed of zero.
    this.#speed.add((now.rows - this.#sample.rows) / seconds);
    this.#sample = now;
  }

  #onEvents(events) {
    const hosts = events.filter((event) => event.name === "MemoryTrackerUsage" && event.thread_id === "0");
    if (hosts.length) this.#memory.add(Math.max(0, hosts.reduce((sum, event) => sum + Number(event.value), 0)));
  }
}
