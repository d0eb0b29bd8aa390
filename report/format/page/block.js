// block.js - the picture of a block: header, fences, data and the bytes that were touched.

const HEADER_BYTES = 32;
// The end of the header, and the least that follows the data.
const FENCE_BYTES = 4;
// Bytes drawn on each side of a boundary; longer stretches are left out.
const CONTEXT_BYTES = 3;

/** @param {Block} block @param {boolean} freed @param {number} offset */
function zoneAt(block, freed, offset) {
	if (offset < -HEADER_BYTES)
		return { style: "outside", label: "before the block", fill: "" };
	if (offset < -FENCE_BYTES)
		return { style: "header", label: "header", fill: "" };
	if (offset < 0)
		return { style: "fence", label: "fence", fill: "fd" };
	if (offset >= block.size)
		return { style: "fence", label: block.guarded ? "fence or guard page" : "fence", fill: "fd" };
	if (freed)
		return { style: "freed", label: `freed data, ${plural(block.size, "byte")}`, fill: "dd" };
	return { style: "data", label: `data, ${plural(block.size, "byte")}`,
		fill: block.data.substr(2 * offset, 2) };
}

/** The offsets worth a cell, ascending. @param {Block} block @param {number} badEnd */
function offsetsToDraw(block, badEnd) {
	const low = Math.min(-HEADER_BYTES, block.offset);
	const high = Math.max(block.size + FENCE_BYTES, badEnd);
	const offsets = new Set([low, -HEADER_BYTES, -FENCE_BYTES - 1, -FENCE_BYTES, high - 1]);

	for (const boundary of [0, block.size, block.offset, badEnd])
		for (let step = -CONTEXT_BYTES; step < CONTEXT_BYTES; step++)
			offsets.add(boundary + step);
	for (let offset = 0; offset < block.data.length / 2; offset++)
		offsets.add(offset);
	return [...offsets].filter((offset) => offset >= low && offset < high).sort((a, b) => a - b);
}

/** @param {Finding} finding */
function drawBlock(finding) {
	const { block } = finding;
	const freed = finding.kind === "use-after-free" || finding.kind === "double-free";
	const marked = block.touched || block.offset !== 0;
	const badEnd = block.offset + (marked ? Math.max(block.length, 1) : 0);
	const isBad = (/** @type {number} */ offset) => offset >= block.offset && offset < badEnd;
	const picture = make("div.panel.block");
	const offsets = offsetsToDraw(block, badEnd);
	let cells;
	let label;

	offsets.forEach((offset, index) => {
		const zone = zoneAt(block, freed, offset);
		const cell = make(isBad(offset) ? "div.cell.bad" : "div.cell",
			isBad(offset) ? "×" : zone.fill || "·");

		if (zone.label !== label) {
			label = zone.label;
			cells = make("div.cells");
			picture.append(make(`div.zone.${zone.style}`, label, cells));
		}
		cell.title = `offset ${offset}`;
		if (offset === block.offset || ((offset === 0 || offset === block.size) &&
			Math.abs(offset - block.offset) > 1))
			cell.dataset.offset = formatCount(offset);
		cells.append(cell);
		if (offsets[index + 1] > offset + 1)
			cells.append(make(isBad(offset + 1) ? "div.cell.bad" : "div.cell", "…"));
	});
	return picture;
}
