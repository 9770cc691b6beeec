// Clicks through two reports: that of the committed results, and that of awkward.toml with --diff.
// A console error, a dialog, a request outside the report or a page wider than a phone fails it.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const [shipped, awkward] = process.argv.slice(2).map((folder) => pathToFileURL(`${folder}/`).href);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
const page = await browser.newPage({ offline: true });

/** @type {string[]} */
const problems = [];
const complain = (/** @type {unknown} */ what) => problems.push(`${page.url()}: ${what}`);
page.on("console", (message) => ["error", "warning"].includes(message.type()) && complain(message.text()));
page.on("pageerror", complain);
page.on("dialog", (dialog) => complain(`a dialog says ${dialog.message()}`) && dialog.dismiss());
page.on("requestfailed", (request) => complain(`cannot load ${request.url()}`));
page.on("request", (request) => {
  if (![shipped, awkward].some((top) => request.url().startsWith(top))) complain(`asks for ${request.url()}`);
});

/** Tries each table, and checks the links, the plots and the layout on a dark phone. */
async function inspect() {
  for (const table of await page.locator(".sortable").all()) {
    const heading = table.locator("th").first();
    await heading.click();
    assert.equal(await heading.getAttribute("aria-sort"), "ascending");
    await table.locator("input").fill("nowhere-to-be-found");
    assert.equal(await table.locator("tbody tr:not([hidden])").count(), 0);
    await table.locator("input").fill("");
  }
  const links = await page.evaluate(() => [...document.links].map((link) => link.href));
  for (const url of links.map((link) => new URL(link))) {
    const text = readFileSync(url, "utf8");
    if (url.hash) assert(text.includes(`id="${url.hash.slice(1)}"`), `${url} leads nowhere`);
    if (!url.pathname.endsWith(".svg")) continue;
    const faults = (/** @type {string} */ svg) =>
      new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("parsererror").length;
    assert.equal(await page.evaluate(faults, text), 0, `${url} is not XML`);
  }

  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  assert.notEqual(await paper(), light);
  if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) complain("is wider than a phone");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 1280, height: 800 });
}

/** @param {string} top */
async function visit(top) {
  await page.goto(`${top}index.html`);
  await inspect();
  const rungs = await page.locator(".family h3 a").all();
  assert.equal(rungs.length + 1, readdirSync(new URL(top)).filter((file) => file.endsWith(".html")).length);
  for (const rung of rungs) {
    const title = await rung.textContent();
    await rung.click();
    await page.waitForURL((url) => url.href !== `${top}index.html`);
    assert.equal(await page.locator("h1").textContent(), title);
    await inspect();
    await page.locator("header a").first().click();
    await page.waitForURL(`${top}index.html`);
  }
  console.log(`clicked through ${rungs.length + 1} pages`);
}

/**
 * The distinct entries that a column of the cells shows, from the top.
 * @param {string} name
 */
async function column(name) {
  const place = (await page.locator("#cells th button").allTextContents()).indexOf(name) + 1;
  return [...new Set(await page.locator(`#cells tr:not([hidden]) td:nth-child(${place})`).allTextContents())];
}

async function tryAwkward() {
  await page.goto(`${awkward}awkward.html`);
  assert.equal(await page.locator("h1").textContent(), "<script>alert(1)</script>");
  const sort = (/** @type {string} */ name) => page.locator("#cells th button").getByText(name, { exact: true }).click();
  await sort("huge");
  assert.deepEqual((await column("a")).slice(0, 4), ["12", "11", "10", "9"]);
  await sort("quarter");
  assert.deepEqual((await column("quarter")).slice(0, 5), ["-1/2", "-1/4", "0", "1/4", "1/2"]);
  await sort("quarter");
  assert.equal((await column("quarter"))[0], "3");
  for (const [filter, ...kept] of [
    ["a=1", "1"],
    ["quarter >= 5/2 a!=11", "12", "10"],
    ["odd<2", "1", "-1"],
    ["odd=None a>8", "12", "10"],
    ["pair=[2, 1]", "2"],
    ["BROKEN new", "12"],
  ]) {
    await page.locator("#cells input").fill(filter);
    assert.deepEqual(await column("a"), kept, filter);
  }
  await page.locator("figcaption a").first().click();
  await page.waitForURL(/\.svg$/);
  assert.equal(await page.locator("text", { hasText: "</svg><b>" }).count(), 1);
}

try {
  await visit(shipped);
  await visit(awkward);
  await tryAwkward();
} finally {
  await browser.close();
  problems.forEach((problem) => console.error(problem));
}
process.exitCode = problems.length > 0 ? 1 : 0;
