// block.js - the picture of a block: header, fences, data and the bytes that were touched.

const HEADER_BYTES = 32;
// The end of the header, and the least that follows the data.
const FENCE_BYTES = 4;
// Bytes drawn on each side of a boundary.
const CONTEXT_BYTES = 2;
// An access up to this long is drawn byte by byte.
const WHOLE_ACCESS_BYTES = 24;

const MARK_SIGNS = { bad: "×", unsure: "?", pointer: "▲" };
const FILL_WORDS = { fd: "intact fence", dd: "freed", "·": "any value", "…": "bytes left out" };

/** @param {Finding} finding @param {number} offset */
function zoneAt({ block, kind }, offset) {
	if (offset < -HEADER_BYTES)
		return { style: "outside", label: "before", fill: "·" };
	if (offset < -FENCE_BYTES)
		return { style: "header", label: "header", fill: "·" };
	if (offset < 0)
		return { style: "fence", label: "fence", fill: "fd" };
	if (offset >= block.size + FENCE_BYTES)
		return { style: "outside", label: "beyond", fill: "·" };
	if (offset >= block.size)
		return { style: "fence", label: block.guarded ? "fence or guard" : "fence", fill: "fd" };
	if (kind === "use-after-free" || kind === "double-free")
		return { style: "freed", label: `freed data, ${plural(block.size, "byte")}`, fill: "dd" };
	return { style: "data", label: `data, ${plural(block.size, "byte")}`,
		fill: block.data.substr(2 * offset, 2) || "·" };
}

/** @param {Finding} finding @param {number} offset @returns {""|"bad"|"within"|"unsure"|"pointer"} */
function markAt({ block, kind }, offset) {
	const index = offset - block.start;

	if (block.use === "none")
		return kind === "invalid-free" && offset === block.offset ? "pointer" : "";
	if (index < 0 || index >= Math.max(block.length, 1))
		return "";
	// The first and last bytes of damage are certain, since they are what its length is measured by.
	if (block.use === "damage" && index > 0 && index < block.length - 1)
		return { 0: "bad", 1: "" }[block.intact[index]] ?? "unsure";
	if (block.use === "damage" || kind === "use-after-free" || kind === "uninitialized")
		return "bad";
	return offset < 0 || offset >= block.size ? "bad" : "within";
}

/** @param {Finding} finding */
function markWords({ block, kind }) {
	const verb = block.use === "read" ? "read" : "written";
	const fault = { "use-after-free": `${verb} after the free`, "uninitialized": "used, but never written" };

	return { bad: block.use === "damage" ? "damaged" : fault[kind] ?? `${verb} out of bounds`,
		within: `${verb} within the block`, unsure: "perhaps damaged", pointer: "the pointer that was released" };
}

/** The offsets worth a cell, ascending. Those left out are marked like their neighbours.
 * @param {Finding} finding */
function offsetsToDraw(finding) {
	const { block } = finding;
	const end = block.start + Math.max(block.length, 1);
	const low = Math.min(-HEADER_BYTES, block.start);
	const high = Math.max(block.size + FENCE_BYTES, end);
	const offsets = new Set([low, -HEADER_BYTES, -FENCE_BYTES - 1, high - 1]);
	const add = (/** @type {number} */ first, /** @type {number} */ count) => {
		for (let step = 0; step < count; step++)
			offsets.add(first + step);
	};

	add(-FENCE_BYTES, FENCE_BYTES + block.data.length / 2);
	add(block.size, FENCE_BYTES + 1);
	add(block.start, block.length <= WHOLE_ACCESS_BYTES ? block.length : 0);
	for (const boundary of [0, block.size, block.start, block.offset, end])
		add(boundary - CONTEXT_BYTES, 2 * CONTEXT_BYTES);
	for (let offset = block.start; offset <= block.start + block.intact.length; offset++)
		if (markAt(finding, offset - 1) !== markAt(finding, offset))
			add(offset - 1, 2);
	// An ellipsis is no shorter than one byte.
	for (const offset of [...offsets])
		if (offsets.has(offset + 2))
			offsets.add(offset + 1);
	return [...offsets].filter((offset) => offset >= low && offset < high).sort((a, b) => a - b);
}

/** Explains what the picture shows, and no more. @param {Finding} finding @param {HTMLElement} picture */
function drawLegend(finding, picture) {
	const plain = [...picture.querySelectorAll(".cell")].map((cell) => cell.textContent);
	const marks = Object.entries(markWords(finding)).filter(([mark]) => picture.querySelector(`.${mark}`))
		.map(([mark, words]) => make("span", make(`span.cell.${mark}`, MARK_SIGNS[mark] ?? "·"), words));
	const fills = Object.entries(FILL_WORDS).filter(([fill]) => plain.includes(fill)).map(([fill, words]) =>
		make("span", make(`span.cell.${{ fd: "fence", dd: "freed" }[fill] ?? ""}`, fill), words));

	return make("div.legend", ...marks, ...fills);
}

/** @param {Finding} finding */
function drawBlock(finding) {
	const { block } = finding;
	const picture = make("div.block");
	const offsets = offsetsToDraw(finding);
	const numbered = [block.offset];
	let cells;
	let label;

	// Numbers under neighbouring cells would run together.
	for (const offset of [0, block.size, block.start, block.start + Math.max(block.length - 1, 0)])
		if (numbered.every((other) => Math.abs(other - offset) > String(offset).length / 3))
			numbered.push(offset);
	offsets.forEach((offset, index) => {
		const zone = zoneAt(finding, offset);
		const mark = markAt(finding, offset);
		const cell = make(`div.cell.${mark}`, MARK_SIGNS[mark] ?? zone.fill);
		const omitted = offsets[index + 1] - offset - 1;

		if (zone.label !== label) {
			label = zone.label;
			cells = make("div.cells");
			picture.append(make(`div.zone.${zone.style}`, label, cells));
		}
		cell.title = `offset ${offset}`;
		if (numbered.includes(offset))
			cell.dataset.offset = formatCount(offset);
		cells.append(cell);
		if (omitted > 0)
			cells.append(Object.assign(make(`div.cell.${markAt(finding, offset + 1)}`, "…"),
				{ title: plural(omitted, "byte") }));
	});
	return make("div.panel", picture, drawLegend(finding, picture));
}
