// common.js - the data that html.c wrote, and what every view needs to show it.
// The program's text reaches the page only as text nodes and attribute values.

/**
 * @typedef {{name: string, path: string, line: number, offset: number, module: string,
 *            source: string, user: boolean, inlined: boolean, entry: boolean, label?: string}} Frame
 * @typedef {{size: number, request: number, guarded: boolean, data: string, offset: number,
 *            start: number, length: number, intact: string,
 *            use: "none"|"read"|"write"|"damage"}} Block
 *   offset is that of the first bad byte, and start that of the access. intact has a "1" or a "0"
 *   for each byte from start on, as far as is known.
 * @typedef {{class: "definite"|"indirect"|"possible"|"reachable"|"growth", bytes: number}} Leak
 * @typedef {{heading: string, alloc: boolean, bystander: boolean, frames: number[], marked?: number}} Stack
 * @typedef {{kind: string, state: "gating"|"advisory"|"baseline"|"fixed", message: string,
 *            count: number, fingerprint: string, cause?: number, processes: number[],
 *            place?: number, block?: Block, leak?: Leak, stacks: Stack[], facts: string,
 *            advice: string, id: string}} Finding
 */

/** @param {string} id */
const byId = (id) => document.getElementById(id);

const report = JSON.parse(byId("data").textContent);

/** @type {Frame[]} */
const allFrames = report.frames.map(([name, path, line, offset, module, source, user, inlined, entry]) =>
	({ name, path, line, offset, module, source, user, inlined, entry }));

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

const LONG_NAME = 40;

/** Of a long C++ name, only the function and its scope. @param {string} name */
function briefName(name) {
	if (name.length <= LONG_NAME)
		return name;

	// An operator's own brackets and blanks would be taken for syntax.
	const operator = name.match(/\boperator(\(\)|[^\w\s(]+| [\w:\[\]]+)/)?.[0] ?? "operator";
	let rest = name.replace(operator, "operator");

	for (let before; rest !== before;)
		[before, rest] = [rest, rest.replace(/ ?<[^<>]*>|\([^()]*\)( const| volatile| &&?)*| \[clone [^\]]*\]/g, "")];
	return rest.split(" ").at(-1).split("::").slice(-2).join("::").replace(/\boperator$/, () => operator) || name;
}

/** Its function, or without symbols its module. @param {Frame} frame */
const frameLabel = (frame) => frame.label ??= briefName(frame.name) || `[${frame.module || "unknown"}]`;

/**
 * @template Item, Key
 * @param {Iterable<Item>} items @param {(item: Item) => Key} keyOf
 * @returns {Map<Key, Item[]>} in order of first appearance
 */
function groupBy(items, keyOf) {
	const groups = new Map();

	for (const item of items) {
		const key = keyOf(item);

		if (!groups.has(key))
			groups.set(key, []);
		groups.get(key).push(item);
	}
	return groups;
}

/** @template Item @param {Item[]} items @param {(item: Item) => number} valueOf */
const sumOf = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Numbers go from the largest down, and text from A up. Equal items keep their order.
 * @template Item
 * @param {Item[]} items @param {(item: Item) => number|string} keyOf
 */
function sortBy(items, keyOf) {
	return items.map((item) => ({ item, key: keyOf(item) }))
		.sort((a, b) => typeof a.key === "number" ? b.key - a.key : collator.compare(a.key, b.key))
		.map(({ item }) => item);
}
