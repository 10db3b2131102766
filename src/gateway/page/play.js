// The page's controls, and its talk with the gateway.

import { $, counted, element } from "./dom.js";
import { CutError, packets, ServerError } from "./framing.js";
import { remember, restore } from "./query_history.js";
import { TABLE_FORMAT } from "./result_table.js";
import { RunView } from "./run_view.js";

const GATEWAY = new URL(".", location.href).href; // A proxy may publish it under a path.
const SILENCE_MS = 2000;
const DOUBLE_CLICK_MS = 500;
const [SESSION_NOT_FOUND, SESSION_IS_LOCKED] = [372, 373];

// The refusals that come before a statement runs: of its syntax, its names, its settings, the login or the session.
const BEFORE_RUNNING = [16, 46, 47, 57, 60, 62, 73, 81, 82, 115, 164, 192, 193, 194, 202, 372, 373, 452, 497, 516];
const UNREACHABLE = `The gateway at ${GATEWAY} cannot be reached`;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-"); // `randomUUID` needs HTTPS.

/** The little that the page must know of a statement. */
function describe(sql) {
  const commentOrQuote = /--.*|\/\/.*|#[ !].*|\/\*[^]*?\*\/|(['"`])(?:(?!\1)[^\\]|\\[^])*\1/g;
  const withoutQuotes = (text, quote) => (quote ? ` ${/^["`](\w+)["`]$/.exec(text)?.[1] ?? "''"} ` : " ");
  const words = sql.replace(commentOrQuote, withoutQuotes).trim();
  const reads = /^(\(|(SELECT|WITH|FROM|SHOW|DESC|DESCRIBE|EXISTS|EXPLAIN)\b)/i.test(words);
  const mayWrite = !reads || /^WITH\b[^]*\bINSERT\s+INTO\b/i.test(words);
  const clause = /(?<!(?:\b(?:SELECT|BY|FROM|JOIN|AS)|[,.])\s*)\bFORMAT\s+(\w+)\s*(?:\bSETTINGS\b[^()]*)?[\s;]*$/i;
  return {
    sql,
    mayWrite,
    leavesState: /^(SET|USE|BEGIN|CREATE(\s+OR\s+REPLACE)?\s+TEMPORARY)\b/i.test(words),
    format: mayWrite ? undefined : clause.exec(words)?.[1],
  };
}

// Each login gets a session, so that SET, USE and temporary tables last while the page is open.
let session = {};

function currentSession() {
  const login = new TextEncoder().encode(`${$("user").value}:${$("password").value}`);
  const authorization = `Basic ${btoa(String.fromCharCode(...login))}`;
  if (session.authorization !== authorization) {
    closeSession();
    session = { authorization, id: randomId(), hasState: false, mayLog: true };
  }
  return session;
}

function closeSession() {
  if (!session.hasState) return;
  const target = `${GATEWAY}?session_id=${session.id}&close_session=1`;
  const headers = { Authorization: session.authorization };
  fetch(target, { method: "POST", body: "SELECT 1", headers, keepalive: true }).catch(() => {}); // It also expires.
}

// An EventSource could send no POST, and no password except in its URL.
function post(sql, settings, headers, signal) {
  const { id, authorization, hasState } = currentSession();
  const terms = { session_id: id, session_timeout: 1800, session_check: Number(hasState) };
  const parameters = new URLSearchParams({ ...terms, ...settings });
  if ($("database").value) parameters.set("database", $("database").value);
  const request = { method: "POST", body: sql, headers: { Authorization: authorization, ...headers }, signal };
  return fetch(`${GATEWAY}?${parameters}`, request).catch((cause) => {
    throw new Error(`${UNREACHABLE}. Is it running?`, { cause });
  });
}

/** Tells a slow query from a gateway that has frozen, by a ping after each silence. */
class Watchdog {
  #heard = performance.now();
  #warning;

  constructor(view, signal) {
    Object.assign(this, { view, signal });
    this.#watch();
  }

  hear() {
    this.#heard = performance.now();
    if (!this.#warning) return;
    this.#warning.remove();
    this.#warning = undefined;
    if (!this.signal.aborted) this.view.setState("Running");
  }

  async #watch() {
    while (!this.signal.aborted) {
      await sleep(SILENCE_MS / 4);
      const heard = this.#heard;
      if (this.signal.aborted || performance.now() - heard < SILENCE_MS) continue;
      const ping = await fetch(`${GATEWAY}ping`, { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => undefined);
      if (this.signal.aborted || this.#heard !== heard) continue;
      if (ping?.ok || ping?.headers.has("X-ClickHouse-Exception-Code")) {
        this.hear();
      } else {
        this.#warning ??= this.view.note("warning", `${UNREACHABLE}. Still waiting.`);
        this.view.setState("No answer");
      }
    }
  }
}

// While bytes are at hand, reading never returns to the event loop, and no click or key would be seen.
// A timer would do that too, but is slowed down in a hidden tab.
function letEventsIn() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

async function readRows(statement, view, watchdog, signal) {
  // A browser always offers to take compression, but that of Base64 takes several times as long as the rest.
  const settings = { framing_output_format: "EventStream", enable_http_compression: 0 };
  if ($("level").value !== "none") {
    if (currentSession().mayLog) settings.send_logs_level = $("level").value;
    else view.explainEmptyLog("The log is not available: this user may not ask for it.");
  }
  const response = await post(statement.sql, settings, { "X-ClickHouse-Format": TABLE_FORMAT }, signal);
  for await (const packet of packets(response)) {
    watchdog.hear();
    view.receive(packet);
    await letEventsIn();
    signal.throwIfAborted();
  }
  // A proxy can make a cut response look whole.
  const lacksHeader = response.headers.has("X-ClickHouse-Format") && !view.table.columns && !statement.mayWrite;
  if (lacksHeader || (view.table.rows !== 0 && !view.progress.result_rows && !view.progress.memory_usage)) {
    throw new CutError();
  }
}

/** A statement is sent again only after a refusal that comes before it runs. */
async function showRows(statement, view, watchdog, signal) {
  for (let locked = 0; ; ) {
    try {
      await readRows(statement, view, watchdog, signal);
      break;
    } catch (error) {
      const refusesLog = /^Code: (164|452)\. DB::Exception: (Cannot modify '|Setting )send_logs_level\b/;
      if (session.mayLog && refusesLog.test(error.message) && !/send_logs_level/.test(statement.sql)) {
        session.mayLog = false;
      } else if (error.code === SESSION_IS_LOCKED && ++locked < 30) {
        await sleep(100); // The query before is still being cancelled.
      } else {
        throw error;
      }
    }
  }
  session.hasState ||= statement.leavesState;
}

/** The gateway holds the result until the query has ended, so a file is whole or not there. */
async function download(statement, view, _watchdog, signal) {
  const response = await post(statement.sql, { wait_end_of_query: 1, framing_output_format: "None" }, {}, signal);
  if (!response.ok) throw new ServerError(await response.text(), response.status);
  const blob = await response.blob().catch((cause) => Promise.reject(new CutError(cause)));
  const extension = statement.format.toLowerCase().replace(/withnames.*/, "").replace("tabseparated", "tsv");
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(blob), download: `result.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  view.note("", `The browser has been given ${link.download}, of ${counted(blob.size, "byte")}.`);
}

function offerDownload(statement, view) {
  const button = Object.assign(element("button", "", `Download as ${statement.format}`), { type: "button" });
  button.onclick = () => {
    $("run").focus(); // This button is about to go.
    perform(statement, download);
  };
  view.note("", `The table does not use FORMAT ${statement.format}. A download runs the query again.`, button);
}

function explain(error) {
  if (error instanceof CutError) return `The connection to the gateway at ${GATEWAY} was lost before the query's end.`;
  if (error.code === 0 && error.status >= 502) return `${UNREACHABLE}: a proxy has answered ${error.status}.`;
  if (error.code === 0) return `A proxy at ${GATEWAY} has refused the query with status ${error.status}.`;
  if (error.code !== SESSION_NOT_FOUND) return error.message;
  return "The session has ended, and its settings and temporary tables are gone. The query has not run.";
}

let running; // Its AbortController.

// A button that is `disabled` would lose the focus.
function setRunning(controller) {
  running = controller;
  $("run").setAttribute("aria-disabled", Boolean(running));
  $("cancel").setAttribute("aria-disabled", !running);
}

async function perform(statement, action) {
  if (running) return;
  setRunning(new AbortController());
  const { signal } = running;
  const view = new RunView({ hasTable: action === showRows });
  const watchdog = new Watchdog(view, signal);
  try {
    await action(statement, view, watchdog, signal);
    view.end("Done");
  } catch (error) {
    if (signal.aborted) view.end("Cancelled");
    else view.end("Failed", explain(error));
    if (error.code === SESSION_NOT_FOUND) session.hasState = false;
    const neverRan = error instanceof ServerError && BEFORE_RUNNING.includes(error.code);
    if (statement.mayWrite && (!neverRan || view.progress.written_rows)) {
      view.note("warning", "The statement may have taken effect, wholly or in part. Check before you run it again.");
    }
  }
  running.abort(); // It ends the watchdog, whose warning is then taken down.
  watchdog.hear();
  setRunning(undefined);
  if (statement.format && statement.format.toLowerCase() !== "null") offerDownload(statement, view);
}

let lastStart = { sql: "", time: 0 };

// A quick INSERT has ended before the second click of a double click, or before a held key repeats.
function runQuery() {
  const statement = describe($("sql").value);
  const isRepeat = statement.sql === lastStart.sql && performance.now() - lastStart.time < DOUBLE_CLICK_MS;
  if (running || (isRepeat && statement.mayWrite)) return;
  lastStart = { sql: statement.sql, time: performance.now() };
  remember(statement.sql);
  perform(statement, showRows);
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  runQuery();
};
$("run").onclick = (event) => {
  if (event.detail > 1) event.preventDefault();
};
$("cancel").onclick = () => running?.abort(); // The gateway cancels a query whose client leaves.
document.onkeydown = (event) => {
  if (event.key === "Escape") running?.abort();
  if (event.key !== "Enter") return;
  const isShortcut = event.ctrlKey || event.metaKey;
  if (isShortcut || (event.repeat && event.target !== $("sql"))) event.preventDefault();
  if (isShortcut && !event.repeat) runQuery();
};
addEventListener("pagehide", closeSession);
restore();
