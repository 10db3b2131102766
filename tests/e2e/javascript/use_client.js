// usage: node use_client.js URL TABLE
// Uses ClickHouse's JavaScript client as a program would, and prints what it sees as JSON, by step.
"use strict";

const { randomUUID } = require("node:crypto");
const { Readable } = require("node:stream");
const { ClickHouseLogLevel, createClient } = require("@clickhouse/client");

const [url, table] = process.argv.slice(2);
const connect = (options) => createClient({ url, log: { level: ClickHouseLogLevel.OFF }, ...options });
const refusalOf = (promise) => promise.then(() => "none", ({ code, type }) => ({ code, type }));

async function rowsOf(client, query, more) {
  return (await client.query({ query, format: "JSONCompactEachRow", ...more })).json();
}

async function insert(client, seen) {
  const t = "2026-01-31 01:02:03.456";
  const row = { n: "18446744073709551615", s: "é\t/", a: ["x"], m: { k: -1 }, t, x: 1.25, e: "b" };
  const clickhouse_settings = { async_insert: 0 };
  const { summary } = await client.insert({ table, values: [row], format: "JSONEachRow", clickhouse_settings });
  seen.insert = summary.written_rows;
  await client.insert({ table, values: [[1, "compact"]], columns: ["n", "s"] });
  const lines = Readable.from(['2,"a\nb"\n', "3,\n"], { objectMode: false });
  await client.insert({ table, values: lines, columns: ["n", "s"], format: "CSV" });
}

async function select(client, seen) {
  const query = `SELECT * FROM ${table} ORDER BY n`;
  for (const format of ["JSONEachRow", "JSONCompactEachRowWithNamesAndTypes", "CSV", "TabSeparatedWithNames"]) {
    seen[format] = await (await client.query({ query, format })).text();
  }
  for (const format of ["JSON", "JSONCompact"]) {
    const { statistics, ...document } = await (await client.query({ query: `${query} LIMIT 10`, format })).json();
    seen[format] = { ...document, rows_read: statistics.rows_read };
  }
  const lines = await rowsOf(client, query, { format: "JSONEachRowWithProgress" });
  seen.progress = { rows: lines.filter((line) => line.row), has_progress: lines.some((line) => line.progress) };

  seen.stream = 0;
  const numbers = await client.query({ query: "SELECT number::UInt16 n FROM numbers(50000)", format: "JSONEachRow" });
  for await (const rows of numbers.stream()) for (const row of rows) seen.stream += row.json().n;

  const query_params = { s: "a\t'b\\", a: ["x'"], z: null, t: new Date(86_400_000) };
  const bound = "SELECT {s:String}, {a:Array(String)}, {z:Nullable(UInt8)}, {t:DateTime('UTC')}";
  seen.bound = await rowsOf(client, bound, { query_params });
  seen.errors = [
    await refusalOf(client.query({ query: "SELECT nope" })),
    await refusalOf(client.insert({ table, values: [{ n: "x" }], format: "JSONEachRow" })),
  ];
}

async function insertMany(client, seen) {
  await client.command({ query: `TRUNCATE TABLE ${table}` });
  const values = Array.from({ length: 20_000 }, (_, n) => ({ n, s: "x".repeat(60), unknown: true }));
  await client.insert({ table, values: Readable.from(values), format: "JSONEachRow" });
  seen["long insert"] = await rowsOf(client, `SELECT toUInt32(count()), toUInt32(max(n)) FROM ${table}`);
}

async function keepState(client, seen) {
  for (const query of ["SET max_block_size = 7", "CREATE TEMPORARY TABLE kept (n UInt8)", "USE system"]) {
    await client.command({ query });
  }
  await client.insert({ table: "kept", values: [[1], [2]] });
  const state = "SELECT toUInt8(sum(n)), toUInt8(getSetting('max_block_size')), currentDatabase() FROM kept";
  seen.session = await rowsOf(client, state);
}

async function main() {
  const plain = connect();
  const compressing = connect({ compression: { request: true, response: true } });
  const inSession = connect({ session_id: randomUUID() });
  const seen = { ping: [await plain.ping(), await plain.ping({ select: true })] };
  await insert(plain, seen);
  await select(compressing, seen);
  await insertMany(compressing, seen);
  await keepState(inSession, seen);
  for (const client of [plain, compressing, inSession]) await client.close();
  console.log(JSON.stringify(seen));
}

main();
