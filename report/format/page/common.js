// common.js - the data that html.c wrote, and what every view needs to show it.
// The program's text reaches the page only as text nodes and attribute values.

/**
 * @typedef {{name: string, path: string, line: number, offset: number, source: string,
 *            user: boolean, inlined: boolean, entry: boolean}} Frame
 * @typedef {{size: number, request: number, offset: number, length: number, guarded: boolean,
 *            touched: boolean, data: string}} Block
 * @typedef {{holder: string, name: string, size: number, site?: number}} Link
 * @typedef {{class: string, bytes: number, held: number, heldBlocks: number, cycle: number,
 *            omitted: number, chain: Link[]}} Leak
 * @typedef {{heading: string, alloc: boolean, frames: number[]}} Stack
 * @typedef {{kind: string, state: string, message: string, count: number, fingerprint: string,
 *            processes: number[], place?: number, block?: Block, leak?: Leak, stacks: Stack[],
 *            rerun: string}} Finding
 */

/** @param {string} id */
const byId = (id) => document.getElementById(id);

const report = JSON.parse(byId("data").textContent);

/** @type {Frame[]} */
const allFrames = report.frames.map(([name, path, line, offset, source, user, inlined, entry]) =>
	({ name: name || "???", path, line, offset, source, user, inlined, entry }));

/**
 * @param {string} tag "div", or with classes "div.row.chosen"
 * @param {...(Node|string|false|undefined)} children what is empty is left out
 * @returns {HTMLElement}
 */
function make(tag, ...children) {
	const [name, ...classes] = tag.split(".");
	const element = document.createElement(name);

	element.classList.add(...classes.filter(Boolean));
	element.append(...children.filter(Boolean));
	return element;
}

/** @type {(value: number) => string} */
const formatCount = new Intl.NumberFormat("en").format;

/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
function formatBytes(bytes) {
	const units = ["B", "KiB", "MiB", "GiB", "TiB"];
	const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);

	return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** @param {Frame} frame */
function formatPlace(frame) {
	if (frame.entry)
		return "";
	return frame.line ? `${frame.path}:${frame.line}` : `${frame.path}+0x${frame.offset.toString(16)}`;
}
