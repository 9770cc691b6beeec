// Sorts and filters each `.sortable` table. Without it the tables still read.

const collator = new Intl.Collator("en", { numeric: true });

/** @type {Record<string, (order: number) => boolean>} */
const RELATIONS = {
  "=": (order) => order === 0,
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/**
 * An integer, a decimal or a fraction as a number; NaN for anything else.
 * @param {string} text
 * @returns {number}
 */
function numberIn(text) {
  const [above, below = "1"] = text.split("/");
  return text === "" ? NaN : Number(above) / Number(below);
}

/**
 * The order of two entries of a column. Among numbers, `None` comes first.
 * @param {string} a
 * @param {string} b
 * @param {boolean} numeric
 * @returns {number}
 */
function compare(a, b, numeric) {
  if (!numeric) return collator.compare(a, b) || Number(a > b) - Number(a < b);
  const [x, y] = [numberIn(a), numberIn(b)];
  if (isNaN(x) || isNaN(y)) return Number(isNaN(y)) - Number(isNaN(x)) || collator.compare(a, b);
  // Integers past 2^53 can share a float.
  return x - y || (/^-?\d+$/.test(a) && /^-?\d+$/.test(b) ? Number(BigInt(a) - BigInt(b)) : 0);
}

/**
 * One term of a filter: a comparison such as `n>=7`, or text to find in any column.
 * @param {string} term
 * @param {string[]} names
 * @param {boolean[]} numeric
 * @returns {(entries: string[]) => boolean}
 */
function testOf(term, names, numeric) {
  const [, name = "", relation = "=", wanted = ""] = /^(.+?)([=!<>]=|[=<>])(.*)$/.exec(term) ?? [];
  const column = names.indexOf(name);
  if (column < 0) return (entries) => entries.some((entry) => entry.toLowerCase().includes(term.toLowerCase()));
  const ordered = numeric[column] && /[<>]/.test(relation);
  return (entries) =>
    !(ordered && isNaN(numberIn(entries[column]))) &&
    RELATIONS[relation](compare(entries[column], wanted, numeric[column]));
}

/** @param {HTMLTableElement} table */
function enliven(table) {
  const headings = [...table.rows[0].cells];
  const names = headings.map((heading) => heading.firstChild?.textContent ?? "");
  const numeric = headings.map((heading) => heading.classList.contains("number"));
  const body = table.tBodies[0];
  // Spaces part the terms of a filter, so a list is matched without its own.
  const read = (/** @type {Element} */ cell) => (cell.textContent ?? "").replaceAll(", ", ",");
  const rows = [...body.rows].map((row) => ({ row, entries: [...row.cells].map(read) }));

  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * compare(a.entries[column], b.entries[column], numeric[column]));
      body.replaceChildren(...rows.map(({ row }) => row));
    }),
  );

  const example = Math.max(numeric.indexOf(true), 0);
  const input = Object.assign(document.createElement("input"), { type: "search", ariaLabel: "Filter the rows" });
  input.placeholder = `Filter by any text, or as in ${names[example]}=${rows[0].entries[example]}`;
  const count = document.createElement("output");
  input.addEventListener("input", () => {
    const terms = input.value.replace(/\s*([=!<>]=|[=<>,])\s*/g, "$1").split(/\s+/).filter(Boolean);
    const tests = terms.map((term) => testOf(term, names, numeric));
    for (const { row, entries } of rows) row.hidden = !tests.every((test) => test(entries));
    count.value = terms.length > 0 ? `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows` : "";
  });
  table.closest(".sortable")?.prepend(input, count);
}

for (const table of document.querySelectorAll("table")) {
  if (table.closest(".sortable") && table.rows.length > 1) enliven(table);
}
