// filter.js - which findings the address selects, and in what order.

/** Parameters of the address. With none of them, every finding is listed. */
const NO_FILTERS = { q: "", kind: "", state: "", under: "" };

/** @type {Object<string, (paths: Finding[]) => number|string>} */
const SORT_KEYS = {
	bytes: (paths) => sumOf(paths, ({ leak }) => leak?.bytes ?? 0),
	count: (paths) => sumOf(paths, ({ count }) => count),
	kind: ([{ kind }]) => kind,
	place: ([{ place }]) => place === undefined ? "" : formatPlace(allFrames[place]),
};

// A link names a finding by its fingerprint, so it also holds in the next run's page.
for (const [fingerprint, alike] of groupBy(report.findings, (finding) => finding.fingerprint))
	alike.forEach((finding, index) => { finding.id = index ? `${fingerprint}-${index + 1}` : fingerprint; });

/** The values chosen for a parameter that may have several. @param {"kind"|"state"} facet */
const chosenValues = (facet) => address[facet]?.split(" ") ?? [];

/** Frames and commands are shared, so each is searched once. @param {string} word */
function wordTest(word) {
	const has = (/** @type {string} */ text) => text.toLowerCase().includes(word);
	const inFrame = allFrames.map((frame) =>
		has(`${frame.name} ${formatPlace(frame)} ${frame.module} ${frame.source}`));
	const inProcess = report.processes.map((process) => has(process.command));

	return (/** @type {Finding} */ finding) =>
		has(`${finding.kind} ${finding.message} ${finding.fingerprint}`) ||
		finding.stacks.some((stack) => stack.frames.some((index) => inFrame[index])) ||
		finding.processes.some((index) => inProcess[index]);
}

/** @returns {Finding[][]} a row for each cause, with the paths to it that pass the filters */
function selectRows() {
	const tests = (address.q ?? "").toLowerCase().split(/\s+/).filter(Boolean).map(wordTest);
	const box = leakBox(address.under);

	for (const facet of ["kind", "state"]) {
		const values = chosenValues(facet);

		if (values.length)
			tests.push((finding) => values.includes(finding[facet]));
	}

	const findings = (box ? itemsUnder(box).map((item) => item.finding) : report.findings)
		.filter((finding) => tests.every((test) => test(finding)));
	const rows = [...groupBy(findings, (finding) => !address.paths && finding.cause || finding).values()];

	return Object.hasOwn(SORT_KEYS, address.sort) ? sortBy(rows, SORT_KEYS[address.sort]) : rows;
}

/** @param {string} value @param {boolean} pressed @param {Address} changes @param {...(Node|string)} label */
function drawChip(value, pressed, changes, ...label) {
	const chip = Object.assign(make("button", ...label), { value, ariaPressed: String(pressed) });

	chip.onclick = () => {
		go({ ...changes, finding: "" });
		[...byId("chips").children].find((drawn) => drawn.value === value)?.focus();
	};
	return chip;
}

/** A button for each value that findings have, unless all have the same. @param {"kind"|"state"} facet */
function drawFacet(facet) {
	const chosen = chosenValues(facet);
	const groups = groupBy(report.findings, (finding) => finding[facet]);

	return [...new Set([...groups.size > 1 ? groups.keys() : [], ...chosen])].map((value) => {
		const pressed = chosen.includes(value);
		const next = pressed ? chosen.filter((other) => other !== value) : [...chosen, value];

		return drawChip(value, pressed, { [facet]: next.join(" ") },
			`${facet === "state" && STATES[value]?.word || value} `,
			make("span.faint", formatCount(groups.get(value)?.length ?? 0)));
	});
}

/** Makes the controls agree with the address. @param {Finding[][]} rows */
function drawFilters(rows) {
	const box = leakBox(address.under);
	const shown = sumOf(rows, (paths) => paths.length);
	const grouped = rows.length < shown;

	// Setting an equal value would end the composition of a character.
	if (byId("search").value !== (address.q ?? ""))
		byId("search").value = address.q ?? "";
	byId("sort").value = Object.hasOwn(SORT_KEYS, address.sort) ? address.sort : "";
	byId("chips").replaceChildren(
		...box ? [drawChip("under", true, { under: "" }, `under ${box.name} ×`)] : [],
		...drawFacet("kind"), ...drawFacet("state"),
		...grouped || address.paths ? [drawChip("paths", !!address.paths,
			{ paths: address.paths ? "" : "all" }, "every path")] : []);
	byId("shown").textContent = `${formatCount(shown)} of ${plural(report.findings.length, "finding")}` +
		(grouped ? `, ${plural(rows.length, "cause")}` : "");
}

function listenToFilters() {
	// One search is one step back, however many keys it took.
	let typing = false;

	byId("search").oninput = () => {
		go({ q: byId("search").value, finding: "" }, typing ? "replace" : "push");
		typing = true;
	};
	byId("search").onblur = () => { typing = false; };
	addEventListener("hashchange", () => { typing = false; });
	byId("sort").onchange = () => go({ sort: byId("sort").value, finding: "" });
}
