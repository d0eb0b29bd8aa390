// findings.js - search, filters and the list. Only the rows in sight exist, so any number is quick.

const ROW_HEIGHT = 58;

/** @type {{shown: Finding[], chosen: number, kind: Set<string>, state: Set<string>}} */
const listing = { shown: [], chosen: 0, kind: new Set(), state: new Set() };

/** Frames and commands are shared, so each is searched once. @param {string} word */
function wordTest(word) {
	const has = (/** @type {string} */ text) => text.toLowerCase().includes(word);
	const inFrame = allFrames.map((frame) => has(`${frame.name} ${formatPlace(frame)} ${frame.source}`));
	const inProcess = report.processes.map((process) => has(process.command));

	return (/** @type {Finding} */ finding) =>
		has(`${finding.kind} ${finding.message} ${finding.fingerprint}`) ||
		finding.stacks.some((stack) => stack.frames.some((index) => inFrame[index])) ||
		finding.processes.some((index) => inProcess[index]);
}

/** @param {Finding} finding @param {number} index */
function drawRow(finding, index) {
	const place = allFrames[finding.place];
	const row = make("div.row", make("div", drawKind(finding), finding.message),
		make("div.faint", place && `${formatPlace(place)} · ${place.name}`));

	row.style.top = `${index * ROW_HEIGHT}px`;
	row.style.height = `${ROW_HEIGHT}px`;
	row.setAttribute("role", "option");
	row.setAttribute("aria-selected", String(index === listing.chosen));
	row.onclick = () => choose(index);
	return row;
}

function drawRows() {
	const first = Math.floor(byId("list").scrollTop / ROW_HEIGHT);
	const count = Math.ceil(innerHeight / ROW_HEIGHT) + 1;

	byId("rows").replaceChildren(...listing.shown.slice(first, first + count)
		.map((finding, index) => drawRow(finding, first + index)));
}

/** @param {number} index */
function choose(index) {
	const list = byId("list");

	listing.chosen = Math.max(0, Math.min(index, listing.shown.length - 1));

	const finding = listing.shown[listing.chosen];
	const top = listing.chosen * ROW_HEIGHT;
	const nothing = report.findings.length ? "No finding matches." : "No findings to list.";

	list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
	drawRows();
	byId("detail").replaceChildren(...finding ? drawDetail(finding) : [make("p.empty", nothing)]);
	byId("detail").scrollTop = 0;
}

function applyFilters() {
	const tests = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean).map(wordTest);

	for (const facet of ["kind", "state"])
		if (listing[facet].size)
			tests.push((finding) => listing[facet].has(finding[facet]));
	listing.shown = report.findings.filter((finding) => tests.every((test) => test(finding)));
	byId("shown").textContent =
		`${formatCount(listing.shown.length)} of ${plural(report.findings.length, "finding")}`;
	byId("rows").style.height = `${listing.shown.length * ROW_HEIGHT}px`;
	choose(0);
}

/** A button for each value that findings have, unless all have the same. @param {"kind"|"state"} facet */
function drawChips(facet) {
	const counts = new Map();

	for (const finding of report.findings)
		counts.set(finding[facet], (counts.get(finding[facet]) ?? 0) + 1);
	return [...counts.size > 1 ? counts : []].map(([value, count]) => {
		const chip = make("button", `${value} `, make("span.faint", formatCount(count)));

		chip.value = value;
		chip.onclick = () => {
			if (!listing[facet].delete(value))
				listing[facet].add(value);
			chip.setAttribute("aria-pressed", String(listing[facet].has(value)));
			applyFilters();
		};
		return chip;
	});
}

/** @param {KeyboardEvent} event */
function moveByKey(event) {
	const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];

	if (step) {
		event.preventDefault();
		choose(listing.chosen + step);
	}
}

function drawFindings() {
	byId("chips").append(...drawChips("kind"), ...drawChips("state"));
	byId("search").oninput = applyFilters;
	byId("browser").onkeydown = moveByKey;
	byId("list").onscroll = drawRows;
	addEventListener("resize", drawRows);
	applyFilters();
}
