// What the browser keeps between visits: the form without its password, and the last queries.

import { $, element } from "./dom.js";

const KEY = `colwire ${location.pathname}`;
const FIELDS = ["sql", "user", "database", "level"];
const MAX_QUERIES = 50;
const MAX_QUERY_LENGTH = 50_000;

// Storage can be turned off or full. The page then works without it.
function load() {
  try {
    return { queries: [], ...JSON.parse(localStorage.getItem(KEY)) };
  } catch {
    return { queries: [] };
  }
}

function save(changes) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...load(), ...changes }));
  } catch {}
}

function mayKeep(sql) {
  const password = $("password").value;
  const hasPassword = /\bIDENTIFIED\b|\bPASSWORD\s*=?\s*'/i.test(sql) || (password && sql.includes(`'${password}`));
  return !hasPassword && sql.length <= MAX_QUERY_LENGTH;
}

function saveForm() {
  const values = Object.fromEntries(FIELDS.map((id) => [id, $(id).value]));
  save(mayKeep(values.sql) ? values : { ...values, sql: "" });
}

function showQueries() {
  const item = (sql) => {
    const button = Object.assign(element("button", "", sql), { type: "button", title: sql });
    button.onclick = () => {
      $("sql").value = sql;
      $("sql").focus();
      saveForm();
    };
    return element("li", "", button);
  };
  const { queries } = load();
  $("queries").replaceChildren(...queries.map(item));
  $("history").hidden = queries.length === 0;
}

export function remember(sql) {
  saveForm();
  if (!sql.trim() || !mayKeep(sql)) return;
  save({ queries: [sql, ...load().queries.filter((other) => other !== sql)].slice(0, MAX_QUERIES) });
  showQueries();
}

export function restore() {
  const kept = load();
  for (const id of FIELDS) $(id).value = kept[id] ?? $(id).value;
  $("form").addEventListener("input", saveForm);
  $("forget").onclick = () => {
    save({ queries: [], sql: undefined });
    showQueries();
    $("sql").focus();
  };
  showQueries();
}
