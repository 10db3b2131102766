// The rows of a result, from the bytes of TSV. Its values are already text, so no number loses a digit.

import { $, counted, element, grouped } from "./dom.js";

export const TABLE_FORMAT = "TSVWithNamesAndTypes";

const MAX_ROWS = 1000;
const MAX_CELLS = 20_000;
const MAX_CELL_BYTES = 16_384;
const MAX_SHOWN_BYTES = 1 << 20;
const MAX_MARKS = 20_000;
const [TAB, LINE_FEED] = [9, 10];
const SUMMARY_LABELS = { totals: ["Totals"], extremes: ["Min", "Max"] };

// An escape of TSV, a space at either end, or a character that cannot be seen.
const SPECIAL = /(\\x[0-9A-F]{2}|\\.|^ +|(?<! ) +$|(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/su;
const WRAPPERS = /^(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )*/;

const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function* split(bytes, separator) {
  for (let start = 0, end = 0; end >= 0; start = end + 1) {
    end = bytes.indexOf(separator, start);
    yield bytes.subarray(start, end < 0 ? bytes.length : end);
  }
}

function decodeIfValid(bytes) {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The size of the valid UTF-8 sequence at `start`, or 0. */
function sequenceSize(bytes, start) {
  const [first, second] = [bytes[start], bytes[start + 1]];
  if (first < 0x80) return 1;
  const size = first < 0xc2 || first > 0xf4 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  const lowest = { 0xe0: 0xa0, 0xf0: 0x90 }[first] ?? 0x80;
  const highest = { 0xed: 0x9f, 0xf4: 0x8f }[first] ?? 0xbf;
  for (let i = 1; i < size; ++i) if (bytes[start + i] >> 6 !== 2) return 0;
  return second >= lowest && second <= highest ? size : 0;
}

/** A byte that is not UTF-8 becomes `\xFF`. TSV has doubled each real backslash, so that stands for nothing else. */
function decode(bytes) {
  let text = decodeIfValid(bytes);
  if (text !== undefined) return text;
  text = "";
  let start = 0;
  for (let at = 0; at < bytes.length; ) {
    const size = sequenceSize(bytes, at);
    if (size === 0) {
      if (at > start) text += strictUtf8.decode(bytes.subarray(start, at));
      text += `\\x${bytes[at].toString(16).toUpperCase()}`;
      start = at + 1;
    }
    at += size || 1;
  }
  return text + strictUtf8.decode(bytes.subarray(start));
}

function columnOf(type) {
  const inner = type.replace(WRAPPERS, "");
  return {
    className: /^(U?Int\d|B?Float|Decimal)/.test(inner) ? "number" : "",
    // In any other type, an escaped quote may be all that tells one string from two: ['a\',\'b'].
    plainEscapes: /^JSON\b/.test(inner) ? ["\\'", "\\\\"] : /^(String|FixedString|Enum)/.test(inner) ? ["\\'"] : [],
  };
}

export class ResultTable {
  rows = 0;
  columns; // Once the header has come.
  #names;
  #shownRows = 0;
  #shownBytes = 0;
  #marks = 0;

  constructor() {
    for (const id of ["head", "rows", "summaries", "more"]) $(id).replaceChildren();
  }

  /** A packet holds whole lines. */
  add(kind, bytes) {
    if (kind !== "data") return this.#addSummaries(SUMMARY_LABELS[kind], bytes);
    for (let start = 0, end; (end = bytes.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      if (!this.columns) this.#addHeaderLine(bytes.subarray(start, end));
      else if (++this.rows === this.#shownRows + 1 && this.#hasRoom()) this.#addRow(bytes.subarray(start, end));
    }
    if (this.rows === this.#shownRows) return;
    $("more").textContent = `Showing the first ${grouped(this.#shownRows)} of ${counted(this.rows, "row")}.`;
  }

  #hasRoom() {
    const cells = this.#shownRows * this.columns.length;
    return this.#shownRows < MAX_ROWS && cells < MAX_CELLS && this.#shownBytes < MAX_SHOWN_BYTES;
  }

  #addHeaderLine(line) {
    const fields = [...split(line, TAB)].map(decode);
    if (!this.#names) {
      this.#names = fields;
      return;
    }
    this.columns = fields.map(columnOf);
    const heading = (name, i) => {
      const type = element("small", "", fields[i].replace(/\\(['\\])/g, "$1"));
      return element("th", this.columns[i].className, ...this.#marked(name, ["\\'"]), type);
    };
    $("head").append(element("tr", "", element("th", "label"), ...this.#names.map(heading)));
  }

  #addRow(line) {
    $("rows").append(this.#row(`${++this.#shownRows}`, line));
  }

  // They start with an empty line.
  #addSummaries(labels, bytes) {
    const lines = [...split(bytes, LINE_FEED)].slice(1, -1);
    $("summaries").append(...lines.map((line, i) => this.#row(labels[i], line)));
  }

  #row(label, line) {
    const cells = [...split(line, TAB)].map((field, i) => this.#cell(field, this.columns[i]));
    return element("tr", "", Object.assign(element("th", "label", label), { scope: "row" }), ...cells);
  }

  #cell(field, { className, plainEscapes }) {
    let size = Math.min(field.length, MAX_CELL_BYTES);
    while (size > MAX_CELL_BYTES - 3 && field[size] >> 6 === 2) --size; // Not inside a character.
    this.#shownBytes += size;
    const text = decode(field.subarray(0, size));
    if (text === "\\N") return element("td", className, element("span", "null", "ᴺᵁᴸᴸ"));
    const cell = element("td", className, ...this.#marked(text, plainEscapes));
    const omitted = field.length - size;
    if (omitted !== 0) cell.append(element("span", "omitted", ` … and ${counted(omitted, "byte")}`));
    return cell;
  }

  /** Texts and nodes that show `text`, so that no two values look the same. */
  #marked(text, plainEscapes) {
    return text.split(SPECIAL).map((piece, i) => {
      if (i % 2 === 0) return piece;
      if (plainEscapes.includes(piece)) return piece[1];
      if (piece[0] === " ") return element("span", "space", piece);
      const escape = piece[0] === "\\" ? piece : `\\u{${piece.codePointAt(0).toString(16).toUpperCase()}}`;
      // A column of binary data would need more nodes than a page can lay out.
      return ++this.#marks > MAX_MARKS ? escape : element("span", escape === "\\n" ? "escape line" : "escape", escape);
    });
  }
}
