// What the page's modules share. Whatever comes from the server enters the page as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

export const grouped = new Intl.NumberFormat("en").format;

/** "1 row", "2,000 rows". */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
